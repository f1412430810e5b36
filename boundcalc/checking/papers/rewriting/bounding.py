"""Putting a stated bound in the place of what it bounds, wherever a link is monotone in that place.

If a ≤ b, then E√a ≤ c follows from E√b ≤ c. The new link has a value wherever the old one has.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.equations import Equation
from boundcalc.checking.papers.rewriting.laws.site import LawSite
from boundcalc.checking.papers.rewriting.scopes import parts_with_scopes
from boundcalc.syntax.document.building import ONE, ZERO, smaller_first
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, node, stems_in

_INCREASING = {
    *(("operator", each) for each in (r"\sum", r"\sup", r"\inf", r"\max", r"\min")),
    *(("function", each) for each in (r"\exp", r"\sqrt", r"\log", r"\max", r"\min")),
    *(("mean", each) for each in "EM"),
    *((each, "") for each in ("sum", "guess", "product", "fraction", "power")),
}
Bound = tuple[Equation, bool]  # a quantity with its bound, and whether that is above it


def bounds_in(facts: Sequence[PaperStatement]) -> Iterator[Bound]:
    for fact in facts:
        if fact.term.kind == "relation" and fact.term.value in ORDERS:
            small, large = smaller_first(fact.term)
            for pattern, value, is_above in (small, large, True), (large, small, False):
                if stems_in(pattern) and pattern not in fact.variables:
                    yield Equation(pattern, value, fact, True), is_above


def by_bounds(link: PaperTerm, bounds: Sequence[Bound], site: LawSite) -> Iterator[tuple[PaperStatement, PaperTerm]]:
    """For each bound that fits somewhere, its statement, and a link that is enough for this one."""
    if link.value not in ORDERS or any(site.kinds.shape(side) != "scalar" for side in link.parts):
        return

    def moved(term: PaperTerm, here: LawSite, bound: Bound, is_up: bool) -> PaperTerm:
        """One that is no smaller, or no larger."""
        equation, is_above = bound
        if not equation.may_fit(term):
            return term
        if is_above == is_up and (value := equation.at(term, link, here.around, here.kinds, here.holds)) is not None:
            return value if here.kinds.shape(value) == "scalar" else term
        if term[:2] not in _INCREASING and term.kind != "negative":
            return term
        scopes = list(parts_with_scopes(term, here.around))
        if all(here.kinds.shape(term.parts[at]) == "scalar" for at, _ in scopes):
            for at, scope in scopes:
                is_rising = is_up != (term.kind == "negative" or (term.kind == "fraction" and at == 1))
                old, new = term.parts[at], moved(term.parts[at], here.at(scope), bound, is_rising)
                if new != old and all(map(here.is_met, _conditions(term, at, old if is_rising else new, is_rising))):
                    term = term._replace(parts=(*term.parts[:at], new, *term.parts[at + 1 :]))
        return term

    is_left_smaller = "<" in link.value
    for bound in bounds:
        left, right = link.parts
        sides = moved(left, site, bound, is_left_smaller), moved(right, site, bound, not is_left_smaller)
        if sides != link.parts:
            yield bound[0].fact, link._replace(parts=sides)


def _conditions(term: PaperTerm, at: int, least: PaperTerm, is_rising: bool) -> list[PaperTerm]:
    """Under which the term is monotone in that part, from the lesser of its two values on, and keeps a value."""

    def above(quantity: PaperTerm, sign: str = ">=", level: PaperTerm = ZERO) -> PaperTerm:
        return PaperTerm("relation", sign, (quantity, level))

    others = term.parts[:at] + term.parts[at + 1 :]
    if term.kind == "product":
        return [above(node("product", *others))]
    if term.kind == "fraction":
        return [above(others[0]), *[above(least, ">")] * at]
    if term.kind == "power" and at:
        return [] if others[0][:2] == ("constant", "e") else [above(others[0], level=ONE)]
    if term.kind == "power":
        return [above(least), above(others[0])]
    if term.value in (r"\sqrt", r"\log") and not is_rising:
        return [above(least, ">=" if term.value == r"\sqrt" else ">")]
    return []
