"""Sets in set-builder notation. As a quantity each is an unknown term, since it binds names without saying which."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation.parser import parse
from boundcalc.syntax.document.passages import formula_of
from boundcalc.syntax.document.terms import PaperTerm, latex


@lru_cache(maxsize=1024)
def set_builder(term: PaperTerm) -> tuple[PaperTerm, tuple[PaperTerm, ...]] | None:
    """The element and the conditions of {f_θ : θ ∈ Θ}. The element may be a relation, as x ∈ A and x ↦ wᵀx are."""
    if term.kind != "unknown" or not term.parts or (term.parts[0].value, term.parts[-1].value) != (r"\{", r"\}"):
        return None
    texts, marks, depth = [each.text for each in formula_of(latex(term)).tokens][1:-1], list[int](), 0
    for at, text in enumerate(texts):
        marks += [at] * (depth == 0 and text in (":", r"\mid"))
        if (depth := depth + signs.depth_change(text)) < 0:
            return None
    with suppress(BoundcalcError):
        if len(marks) == 1:
            element, conditions = parse(texts[: marks[0]]), parse(texts[marks[0] + 1 :])
            return element, conditions.parts if conditions.kind == "list" else (conditions,)
    return None
