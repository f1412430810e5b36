"""One event within others, and what follows for their probabilities and indicators."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.laws.applying import laws_on
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, is_fixed, over, range_of, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because, law
from boundcalc.checking.papers.rewriting.outcomes.inequalities import is_inequality, signed_parts, slack
from boundcalc.checking.papers.rewriting.outcomes.tableaux import as_formula, impossible, stated_on
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.building import ONE, ZERO, relation
from boundcalc.syntax.document.notation.means import is_event
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, node, stems_in
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.operators import nested

INCLUSION, UNION_BOUND = "one event within another", "the union bound"
_MOST_EVENTS, _MOST_TRIED = 4, 6


class Measured(NamedTuple):
    """A `term` that is at least the measure of the `event`, and equal to it if it `is_exact`.

    The `measure` is a probability or an indicator, without its event.
    """

    term: PaperTerm
    event: PaperTerm
    measure: PaperTerm

    @property
    def is_exact(self) -> bool:
        return self.term.kind == "product" or self.term.parts[0] == self.event


def measured(term: PaperTerm, kinds: Kinds) -> Measured | None:
    if term.kind == "indicator" or (term[:2] == ("mean", "P") and _may_be_event(term.parts[0], kinds)):
        return Measured(term, term.parts[0], over(term, ZERO))
    if term[:2] == ("operator", r"\sum") and is_explicit(term := nested(term)):
        inner = measured(term.parts[0], kinds)
        if inner and (inner.measure.kind == "indicator" or may_leave(term, inner.measure, kinds)):
            return Measured(term, node("some", over(term, inner.event)), inner.measure)
    return None


def on_its_condition(probability: PaperTerm, kinds: Kinds) -> Measured | None:
    """P(A | B) is at least P(A ∩ B), if B is an event."""
    event, law, given = probability.parts
    if len(given.parts) != 1 or not (_may_be_event(event, kinds) and _may_be_event(given.parts[0], kinds)):
        return None
    measure = probability._replace(parts=(ZERO, law, node("list")))
    return Measured(probability, node("and", event, given.parts[0]), measure)


def may_leave(operator: PaperTerm, probability: PaperTerm, kinds: Kinds) -> bool:
    """Whether it has one range inside the probability and outside it, and the law does not vary with its letters."""
    return is_fixed(operator, kinds) and running(operator).isdisjoint(range_of(probability, kinds))


def _may_be_event(term: PaperTerm, kinds: Kinds) -> bool:
    """P(x) may be a density, and P(s, a) a matrix."""
    if term.kind in ("and", "or", "power", "guess") or term[:2] in (("operator", r"\bigcup"), ("operator", r"\bigcap")):
        return term.kind == "operator" or _may_be_event(term.parts[0], kinds)
    is_named = term.value in kinds.traits.events or re.match(r"[A-H]|\\mathcal|\\Omega", term.value)
    return is_event(term) or (term.kind == "name" and bool(is_named))


def by_side(comparison: PaperTerm, kinds: Kinds) -> tuple[list[Measured], list[Measured]]:
    """The measures that should be small for it to hold, and those that should be large. This only guides a search."""
    sides: tuple[list[Measured], list[Measured]] = [], []
    for part, sign in dict.fromkeys(signed_parts(slack(comparison), lambda _: True)):
        factors = [x for x in part.parts if x.kind == "indicator"] if part.kind == "product" else []
        if len(factors) > 1:
            both = node("and", *(x.parts[0] for x in factors))
            sides[sign > 0].append(Measured(node("product", *factors), both, over(factors[0], ZERO)))
        elif found := measured(part, kinds):
            sides[sign > 0].append(found)
    return sides


def inside(measure: PaperTerm, site: LawSite) -> LawSite:
    return site.at(site.around.within(measure)) if measure.kind == "mean" else site


@law
def _of_events(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    small, large = by_side(goal, site.kinds)
    for each in (*small, *large):
        yield "a probability is not negative", relation("<=", ZERO, each.term)
        if each.is_exact:
            yield "an event's indicator is at most 1", relation("<=", each.term, ONE)
    conditional = (each.term for each in list(large) if each.term.kind == "mean" and goal.value in ORDERS)
    large += filter(None, (on_its_condition(each, site.kinds) for each in conditional))
    for measure in dict.fromkeys(each.measure for each in (*small, *large)):
        ones, others = ([x for x in side if x.measure == measure][:_MOST_EVENTS] for side in (small, large))
        if goal.value in ORDERS:
            yield from _of_inclusions([x for x in ones if x.is_exact], others, site)
        elif all(each.is_exact for each in (*ones, *others)):
            whole, parts = sorted((ones, others), key=len)
            yield from _of_partition(whole, parts, site)


def _of_inclusions(ones: list[Measured], others: list[Measured], site: LawSite) -> Iterator[Law]:
    """Among the link's own events, and else with those whose probabilities the paper has bounded."""
    shared = [each for each in ones if each in others]
    ones, others = ([each for each in side if each not in shared] for side in (ones, others))
    if not ones and not others:
        return
    tries = [([one], others) for one in ones if others] + [
        ([one], [x]) for one in ones for x in others[1:] + others[:1]
    ]
    tries += [(ones, others)] * (len(ones) != 1 < len(ones) + len(others))
    keys = dict.fromkeys((tuple(a), tuple(b)) for a, b in tries)
    yield from (found := [x for each in islice(keys, _MOST_TRIED) if (x := _bonferroni(*each, site))])
    measure = (*ones, *others)[0].measure
    if found or measure.kind != "mean":
        return
    likely, unlikely = dict[Measured, Law](), dict[Measured, Law]()
    events = node("list", *(x for each in (*ones, *others) for x in _alike(each)))
    for fact, bound in stated_on(events, site):
        above, below = by_side(bound, site.kinds) if bound.value in ORDERS else ([], [])
        for each in (*above, *below) if len(above) + len(below) == 1 else ():
            if each.measure == measure and each.is_exact and stems_in(each.event) & stems_in(events):
                (unlikely if above else likely)[each] = because(fact), bound
    stated = likely | unlikely
    choices = [[each] for each in reversed(stated) if each not in (*ones, *others)]
    choices = (
        choices[:3] + [list(each) for each in combinations(list(stated)[-3:], 2)] + [[*stated]] * (len(stated) == 3)
    )
    yield from stated.values()
    for chosen in choices:
        first, second = ([x for x in chosen if x in side] for side in (likely, unlikely))
        if bound_found := _bonferroni([*ones[:1], *first], [*others[: not ones], *second], site):
            yield bound_found
            return


def _alike(each: Measured) -> Iterator[PaperTerm]:
    """Probabilities at the same level, at which a bound for all levels may be taken."""
    yield each.term
    if each.event.kind == "relation" and each.event.value in ORDERS:
        yield from (over(each.measure, each.event._replace(value=sign)) for sign in ORDERS)


def _is_covered(ones: Sequence[Measured], others: Sequence[Measured], site: LawSite) -> Rewritten | None:
    """Why one of the others happens whenever all the first do."""
    events = [as_formula(x.event, site.kinds, holds) for side, holds in ((ones, True), (others, False)) for x in side]
    return impossible(events, inside((*ones, *others)[0].measure, site), laws_on)


def _total(measures: Sequence[Measured]) -> PaperTerm:
    return node("sum", ZERO, *(each.term for each in measures))


def _bonferroni(ones: Sequence[Measured], others: Sequence[Measured], site: LawSite) -> Law | None:
    if (grounds := _is_covered(ones, others, site)) is None:
        return None
    is_plain = len(ones) == len(others) == 1 and others[0].is_exact
    small, large = node("sum", ONE, _total(ones)), node("sum", PaperTerm("number", str(len(ones))), _total(others))
    return because(INCLUSION if is_plain else UNION_BOUND) + grounds, relation("<=", small, large)


def _of_partition(whole: list[Measured], parts: list[Measured], site: LawSite) -> Iterator[Law]:
    """With no whole, it is the sure event."""
    if len(whole) > 1 or len(whole) + len(parts) < 2:
        return
    grounds, apart = because("the additivity of a probability"), combinations(parts, 2)
    for sides in (whole, parts), *(([x], whole) for x in parts if whole), *((pair, ()) for pair in apart):
        if (found := _is_covered(sides[0], sides[1], site)) is None:
            return
        grounds += found
    yield grounds, relation("=", _total(whole) if whole else ONE, _total(parts))


def for_inclusion(
    one: PaperTerm, other: PaperTerm, around: Enclosing, kinds: Kinds
) -> list[tuple[PaperTerm, Enclosing]] | None:
    """Each with the operators around it; or nothing, if the events are not of one form.

    Of a conjunction, conditions may be dropped. Unions, or intersections, over one range are compared term by term.
    """
    if one[:2] in (("operator", r"\bigcup"), ("operator", r"\bigcap")) and one[:2] == other[:2]:
        inside = around.within(one)
        is_alike = one.parts[1:] == other.parts[1:] and inside == around.within(other)
        return for_inclusion(one.parts[0], other.parts[0], inside, kinds) if is_alike else None
    given, wanted = _conditions(one), _conditions(other)
    given, wanted = [x for x in given if x not in wanted], [x for x in wanted if x not in given]
    if not wanted:
        return []
    if len(given) != len(wanted) or not all(is_inequality(each, kinds) for each in (*given, *wanted)):
        return None
    pairs = list(zip(given, wanted, strict=True))
    if any("=" in a.value and "=" not in b.value for a, b in pairs):
        return None
    return [(PaperTerm("relation", "<=", (slack(a), slack(b))), around) for a, b in pairs]


def _conditions(event: PaperTerm) -> list[PaperTerm]:
    is_conjunction = event.kind in ("and", "list") and all(part.kind == "relation" for part in event.parts)
    return list(event.parts) if is_conjunction and event.parts else [event]
