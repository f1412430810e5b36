"""What a term depends on without showing it as a name, and which letters run under an operator."""

from __future__ import annotations

import re
from collections.abc import Iterable

from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, NameTraits, is_estimate

_WORDS = re.compile(
    r"\\mathrm\{\w+\}|^F$|\\(?:infty|math(?:cal|bf|bb)|hat|bar|tilde|top|ell|[Ss]igma|[Ll]ambda|[Gg]amma|theta|p[hs]i)"
)


def spelled_by(subscript: str, stems: Iterable[str]) -> frozenset[str]:
    """A norm's subscript is kept as text, so it may depend on any stem that it spells."""
    letters = _WORDS.sub(" ", subscript)
    return frozenset(stem for stem in stems if stem in (letters if len(stem) == 1 else subscript))


def hidden_in(term: PaperTerm, stems: frozenset[str], traits: NameTraits) -> frozenset[str]:
    """Those of the stems on which it depends through the definition of another name, or a norm's subscript."""
    subscripts = {part.value for part in walk(term) if part.kind == "norm"}
    spelled = frozenset[str]().union(*(spelled_by(each, {*stems, *traits.mentions}) for each in subscripts))
    return stems & (spelled | traits.behind((stems_in(term) | spelled) - stems))


def is_plainly_random(stem: str, traits: NameTraits) -> bool:
    """Whether it is a random variable even where an operator or a "for all" binds it."""
    return is_estimate(stem) or stem in traits.random or stem[0] in "XYZ"


def is_drawn_afresh(step: PaperTerm, t: PaperTerm, traits: NameTraits) -> bool:
    """Whether a recurrence in t has a name that may be another at each step, as ξ in x_{t+1} = x_t + ξ and i in f_i."""
    later = PaperTerm("sum", "", (t, PaperTerm("number", "1")))
    if step.kind != "relation" or not any(x.kind == "name" and later in x.parts for x in walk(step.parts[0])):
        return False
    timeless = {x.value for x in walk(step.parts[1]) if x.kind == "name" and t not in walk(x)} & stems_in(step)
    return not (timeless - stems_in(step.parts[0])).isdisjoint({*traits.random, "i", "j"})


def running_in(where: PaperTerm) -> list[PaperTerm]:
    """In ‖u‖ ≤ 1, ‖v‖ ≤ 1, the second condition says nothing of u, so it has a variable of its own."""
    variables = variables_in(where)
    for part in where.parts[1:]:
        if stems_in(part).isdisjoint(x.value for x in variables):
            variables += variables_in(part)
    return variables


def is_over_integers(where: PaperTerm) -> bool:
    """Whether an index is bounded by inequalities, which any other letter would meet with all real numbers."""
    has_order = any(part.value in ORDERS for part in walk(where))
    return has_order and any(is_letter(x) and x.value in INDEX_LETTERS for x in variables_in(where))
