"""Bounds on the probability of an event, and means written with tails and indicators."""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.inequalities import (
    ONE,
    TWO,
    ZERO,
    is_inequality,
    larger_first,
    replaced,
    slack,
)
from boundcalc.checking.papers.rewriting.laws.events import UNION_BOUND, by_side, inside, may_leave, measured
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, relation, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, because, identity, law
from boundcalc.checking.papers.rewriting.subgaussian import mean_bounds, tail_bounds
from boundcalc.checking.papers.rewriting.tableaux import (
    as_formula,
    ends_of,
    follows,
    is_countable,
    members_of,
    stated_on,
    without_extremum,
)
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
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


@identity("the layer-cake formula")
def _layer_cake(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The integral of P(Y > t) over t > 0 is the mean of the positive part of Y."""
    if term[:2] != ("operator", r"\int") or [x.value for x in term.parts[2].parts] != [r"\infty"]:
        return None
    each, (start,) = measured(term.parts[0], site.kinds), term.parts[1].parts
    if each is None or start.parts[1:] != (ZERO,) or not is_inequality(each.event, site.kinds):
        return None
    (size, level), own = larger_first(each.event), frozenset({start.parts[0].value})
    rest = over(each.measure, size)
    if level != start.parts[0] or not level.value.islower() or own & stems_in(rest):
        return None
    if hidden_in(rest, own, site.kinds.traits):
        return None
    grounds = follows(relation(">=", size, ZERO), inside(each.measure, site))
    value = size if grounds else PaperTerm("function", r"\max", (size, ZERO))
    return Replacement(over(rest._replace(value="E"), value) if rest.kind == "mean" else value, grounds or because())


@identity("a sum over the values of a variable")
def _over_values(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Σₐ 1{A = a} f(a) is f(A), and Σₐ P(A = a) is 1, if A is in the range."""
    if term[:2] != ("operator", r"\sum") or len(own := running(term)) != 1 or not is_explicit(term):
        return None
    body, x = term.parts[0], PaperTerm("name", min(own))
    for factor in body.parts if body.kind == "product" else (body,):
        if (each := measured(factor, site.kinds)) is None or each.event[:2] != ("relation", "="):
            continue
        value = each.event.parts[each.event.parts[0] == x]
        if x not in each.event.parts or own & stems_in(value) or hidden_in(body, own, site.kinds.traits):
            continue
        if factor.kind == "mean" and (factor != body or not may_leave(term, factor, site.kinds)):
            continue
        rest = replaced(body, factor, ONE)
        if any(part.kind in ("mean", "unknown", "derivative") and own & stems_in(part) for part in walk(rest)):
            continue  # written under a mean, the value would be drawn with the rest
        members, ends = members_of(term), ends_of(term)
        if members is None and ends is not None and ends[0] == ONE and is_letter(ends[1]):
            members = PaperTerm("bracket", "[]", ends[1:])
        if members is not None and not stems_in(value) <= _fixed(value, site):
            is_member = relation("in", value, members)
            is_known = inside(each.measure, site).is_met(is_member)
            try:
                return Replacement(substituted(rest, {x: value}), because(presumed=[latex(is_member)] * (not is_known)))
            except LookupError:
                return None
    return None


@identity("the largest entry")
def _largest_entry(term: PaperTerm, site: LawSite) -> Replacement | None:
    """In a link on probabilities that runs over the entries vⱼ, or over Xⱼᵀu for Xᵀu, these are taken to be all."""
    if term.kind != "relation" or not any(part[:2] == ("mean", "P") for part in outer_parts(term)):
        return None
    for norm in (x for x in walk(term) if x[:2] == ("norm", r"\infty")):
        vector = norm.parts[0]
        is_image = vector.kind == "product" and len(vector.parts) == 2 and vector.parts[0].kind == "transpose"
        name = vector.parts[0].parts[0] if is_image else vector
        for operator in (x for x in walk(term) if x.kind == "operator" and is_letter(name) and len(running(x)) == 1):
            own, ends = running(operator), ends_of(operator)
            size = PaperTerm(
                "bracket", "|", (replaced(vector, name, name._replace(parts=(PaperTerm("name", min(own)),))),)
            )
            counts = site.kinds.traits.dimensions.get((name.value, 0), ())[-1:]
            is_whole = ends is not None and ends[0] == ONE and counts in ((), ends[1:])
            is_free = stems_in(node("list", norm, *operator.parts[1:])) - own <= stems_in(term) and not own & stems_in(
                norm
            )
            if is_whole and is_free and size in walk(operator.parts[0]):
                maximum = over(operator._replace(value=r"\max"), size)
                return Replacement(
                    _swapped(term, norm, maximum), because(presumed=[latex(relation("=", norm, maximum))])
                )
    return None


def _swapped(term: PaperTerm, old: PaperTerm, new: PaperTerm) -> PaperTerm:
    """Under means too, but under no other operator."""
    if term == old or term.kind in ("operator", "binder"):
        return new if term == old else term
    return term._replace(parts=tuple(_swapped(part, old, new) for part in term.parts))
