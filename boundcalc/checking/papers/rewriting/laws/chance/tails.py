"""Bounds on the probability of an event: the union bound, and those of Markov, Chebyshev and Chernoff."""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.chance.subgaussian import mean_bounds, tail_bounds
from boundcalc.checking.papers.rewriting.laws.events import UNION_BOUND, by_side, inside, may_leave, measured
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, because, law
from boundcalc.checking.papers.rewriting.outcomes.inequalities import is_inequality, slack
from boundcalc.checking.papers.rewriting.outcomes.tableaux import (
    as_formula,
    follows,
    is_countable,
    stated_on,
    without_extremum,
)
from boundcalc.syntax.document.building import ONE, TWO, ZERO, larger_first, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, node, stems_in, walk
from boundcalc.syntax.document.translation.matrices import is_exponential

MARKOV = "Markov's inequality"


@law
def _of_tails(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A probability that should be large has a complement that should be small."""
    if goal.value not in ORDERS:
        return
    for part in dict.fromkeys(outer_parts(goal)):
        if part[:2] == ("mean", "E"):
            yield from mean_bounds(part, site)
    for side, holds in zip(by_side(goal, site.kinds), (True, False), strict=True):
        for each in side:
            if each.is_exact:
                small = each.term if holds else node("sum", ONE, node("negative", each.term))
                bounds = _bounds(as_formula(each.event, site.kinds, holds), each.measure, goal, site)
            else:
                small, bounds = each.term, _termwise(each.term, goal, site) if holds else iter(())
            yield from ((why, relation("<=", small, bound)) for why, bound in bounds)


def _bounds(event: PaperTerm, measure: PaperTerm, goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Terms that are at least the measure of the event, each with its grounds."""
    unions = [(event, because())]
    if is_inequality(event, site.kinds):
        unions = list(without_extremum(event, inside(measure, site)))
        if measure.kind == "mean":
            yield from _by_markov(event, measure, goal, site)
            yield from tail_bounds(event, measure, inside(measure, site))
        elif any(map(is_exponential, outer_parts(goal))):
            yield "the Chernoff bound", PaperTerm("function", r"\exp", (slack(event),))
    for union, grounds in unions:
        if union.kind == "some" and measure.kind == "mean" and _is_plain(union.parts[0].parts[0]):
            (operator,) = union.parts
            if is_countable(operator) and may_leave(operator, measure, site.kinds):
                total = over(operator._replace(value=r"\sum"), over(measure, operator.parts[0]))
                yield because(UNION_BOUND) + grounds, total
                yield from ((because(UNION_BOUND, grounds, why), x) for why, x in _termwise(total, goal, site))


def _is_plain(formula: PaperTerm) -> bool:
    """Whether it is also a term of a paper."""
    return not any(part.kind in ("some", "all", "not") for part in walk(formula))


def _termwise(total: PaperTerm, goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Bounds on a sum of probabilities, from one on each."""
    term, site = total.parts[0], site.at(site.around.within(total))
    if (each := measured(term, site.kinds)) is None or not each.is_exact:
        return
    for fact, bound in stated_on(term, site):
        if bound.value in ORDERS and larger_first(bound)[1] == term:
            yield because(fact), over(total, larger_first(bound)[0])
    for why, bound in _bounds(as_formula(each.event, site.kinds), each.measure, goal, site):
        yield why, over(total, bound)


def _by_markov(event: PaperTerm, probability: PaperTerm, goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """The means of functions that are at least the indicator. Their exponents are those of the means at hand."""
    terms = node("list", goal, *(fact.term for fact in site.facts()))
    means = [
        x for x in walk(terms) if x.kind == "mean" and x.value in ("E", "Var") and x.parts[1:] == probability.parts[1:]
    ]
    bodies = [x.parts[0] for x in means if not stems_in(x).isdisjoint(stems_in(event) - _fixed(event, site))]
    (large, level), mean, site = larger_first(event), probability._replace(value="E"), inside(probability, site)
    exponents = (x.parts[-1] for body in bodies for x in outer_parts(body) if is_exponential(x))
    rates = sorted({stem for each in exponents for stem in _fixed(each, site)})
    for rate in [ONE, *(PaperTerm("name", stem) for stem in rates[:4])] * bool(bodies):
        if (grounds := follows(relation(">=", rate, ZERO), site)) is not None:
            growth = PaperTerm("function", r"\exp", (node("product", rate, slack(event)),))
            yield because("the Chernoff bound") + grounds, over(mean, growth)
    if not bodies or (grounds := follows(relation(">", level, ZERO), site)) is None:
        return
    size, grounds = PaperTerm("bracket", "|", (large,)), grounds + because(MARKOV)
    if (is_signed := follows(relation(">=", large, ZERO), site)) is not None:
        size, grounds = large, grounds + is_signed
    yield grounds, over(mean, node("fraction", size, level))
    for power in dict.fromkeys([TWO, *(x.parts[1] for x in bodies if x.kind == "power" and not is_exponential(x))]):
        if (is_raised := follows(relation(">=", power, ZERO), site)) is not None:
            yield grounds + is_raised, over(mean, node("fraction", *(node("power", x, power) for x in (size, level))))


def _fixed(term: PaperTerm, site: LawSite) -> set[str]:
    return set(filter(site.kinds.is_parameter, stems_in(term)))
