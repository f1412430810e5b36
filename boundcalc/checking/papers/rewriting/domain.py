"""The conditions under which the quotients, roots and logarithms of a link have values."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from boundcalc.checking.papers.rewriting.descent import Subgoal
from boundcalc.checking.papers.rewriting.scopes import Enclosing, parts_with_scopes
from boundcalc.syntax.document.building import ZERO
from boundcalc.syntax.document.terms import PaperTerm, stems_in
from boundcalc.syntax.document.translation.kinds import Kinds


def one_sided_conditions(link: PaperTerm, among: Collection[PaperTerm], kinds: Kinds) -> list[Subgoal]:
    """Those of these parts that only one side needs. Where they fail, that side alone has no value."""

    def conditions(term: PaperTerm, around: Enclosing) -> Iterator[Subgoal]:
        if (
            term in among
            and (found := _condition(term))
            and stems_in(found)
            and kinds.shape(found.parts[0]) == "scalar"
        ):
            yield Subgoal(found, around)
        for at, scope in parts_with_scopes(term, around) if term.kind != "cases" else ():
            yield from conditions(term.parts[at], scope)

    left, right = ({each.relation: each for each in conditions(side, Enclosing())} for side in link.parts)
    return [each for relation, each in (left | right).items() if (relation in left) != (relation in right)]


def _condition(term: PaperTerm) -> PaperTerm | None:
    kind, value, parts = term
    if kind == "fraction":
        return PaperTerm("relation", "!=", (parts[1], ZERO))
    if kind == "function" and value in (r"\sqrt", r"\log"):
        return PaperTerm("relation", ">=" if value == r"\sqrt" else ">", (parts[0], ZERO))
    if kind == "power" and parts[1].kind in ("negative", "fraction") and not stems_in(parts[1]):
        is_whole = parts[1].parts[0].value.isdecimal() and parts[1].kind == "negative"
        return PaperTerm(
            "relation", "!=" if is_whole else ">" if parts[1].kind == "negative" else ">=", (parts[0], ZERO)
        )
    return None
