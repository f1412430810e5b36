"""The laws of suprema and infima, and of the sums that they bound. Each one in the link is taken to be finite."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, permutations, product

from boundcalc.checking.papers.rewriting.descent import Descent, Subgoal
from boundcalc.checking.papers.rewriting.equations import matched, outer_parts
from boundcalc.checking.papers.rewriting.instantiation import Instantiation
from boundcalc.checking.papers.rewriting.laws.points import (
    DIRECTIONS,
    at_point,
    conditions_at,
    conditions_on,
    depends_on,
    ends_of,
    factors_of,
    is_finite,
    membership,
    sole_variable,
    unwritten_start,
)
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, is_fixed, over, range_of, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because, law
from boundcalc.syntax.document.building import INFINITY, ONE, TWO, ZERO, combined, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds, runs_over_integers
from boundcalc.syntax.document.translation.matrices import is_capital

_MOST_EXTREMA, _MOST_POINTS = 4, 4
_EACH_TERM, _SUM = "an extremum bounds each of its terms", ("operator", r"\sum")
_QUANTITIES = ("call", "name", "operator", "norm", "bracket", "mean", "product")


@law
def _of_extrema(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    kinds, parts = site.kinds, list(dict.fromkeys(outer_parts(goal)))
    extrema = [part for part in parts if part.kind == "operator" and part.value in DIRECTIONS]
    extrema = [each for each in extrema if kinds.shape(each.parts[0]) == "scalar" and is_explicit(each)][:_MOST_EXTREMA]
    sums = [part for part in parts if part[:2] == _SUM and kinds.shape(part) == "scalar"][:_MOST_EXTREMA]
    for extremum in extrema:
        sign = DIRECTIONS[extremum.value]
        for value, grounds in _terms_among(extremum, parts, site):
            yield grounds + because(_EACH_TERM), relation(sign, value, extremum)
        if _may_exchange(extremum, inner := extremum.parts[0], kinds):
            yield _EACH_TERM, relation(sign, extremum, over(inner, over(extremum, inner.parts[0])))
        if sign == ">=" and _is_nonnegative(extremum, site):
            yield _EACH_TERM, relation(sign, extremum, ZERO)
        yield from _at_optimiser(extremum, goal, site)
    for one, other in combinations(extrema, 2):
        if one.value == other.value and one.parts[1:] == other.parts[1:]:
            yield from (("the subadditivity of a supremum", each) for each in _of_two_extrema(one, other))
    has_root = any(part.value == r"\sqrt" for part in parts)
    for total in sums:
        if has_root and total.parts[0].value == r"\sqrt" and (x := sole_variable(total, site)) and is_finite(total, x):
            bound = PaperTerm(
                "function", r"\sqrt", (node("product", over(total, ONE), over(total, total.parts[0].parts[0])),)
            )
            yield "the Cauchy–Schwarz inequality", relation("<=", total, bound)
        for value, grounds in _terms_among(total, parts, site):
            if not grounds.presumed and _is_nonnegative(total, site):
                yield grounds + because("a sum is at least one of its terms"), relation("<=", value, total)
    for one, other in (*permutations(extrema, 2), *permutations(sums, 2)):
        yield from _over_more(one, other, site)
    for total, extremum in product(sums, extrema):
        for grounds, small, large in _by_extremum(total, extremum, site):
            yield grounds, relation("<=", small, large)
            yield from ((grounds, each) for each in _under_functions(small, large, total, parts, site))


def _may_exchange(extremum: PaperTerm, inner: PaperTerm, kinds: Kinds) -> bool:
    if inner[:2] not in (("mean", "E"), ("operator", r"\sum")) or not is_explicit(over(extremum, inner.parts[0])):
        return False
    if not running(extremum).isdisjoint(range_of(inner, kinds)):
        return False
    if inner.kind == "mean":
        drawn = stems_in(inner.parts[1])
        return is_fixed(extremum, kinds) and drawn.isdisjoint(range_of(extremum, kinds) - set("ijklmn"))
    return is_explicit(inner) and running(inner).isdisjoint(range_of(extremum, kinds) | running(extremum))


def _of_two_extrema(one: PaperTerm, other: PaperTerm) -> Iterator[PaperTerm]:
    sign = DIRECTIONS[one.value]
    yield relation(sign, over(one, node("sum", one.parts[0], other.parts[0])), node("sum", one, other))
    for whole, part in (one, other), (other, one):
        rest = over(whole, node("sum", whole.parts[0], node("negative", part.parts[0])))
        yield relation(sign, whole, node("sum", rest, part))
    largest = over(one._replace(value=r"\sup"), _size(node("sum", one.parts[0], node("negative", other.parts[0]))))
    gap = node("sum", one, node("negative", other))
    yield from (relation("<=", each, largest) for each in (gap, node("negative", gap), _size(gap)))


def _inside(operator: PaperTerm, site: LawSite) -> LawSite:
    return site.at(site.around.within(operator))


def _is_nonnegative(operator: PaperTerm, site: LawSite) -> bool:
    return _inside(operator, site).is_met(relation(">=", operator.parts[0], ZERO))


def _terms_among(operator: PaperTerm, parts: list[PaperTerm], site: LawSite) -> Iterator[tuple[PaperTerm, Rewritten]]:
    """Its body at each point of its range at which that has one of these parts."""
    body, x = operator.parts[0], sole_variable(operator, site)
    if x is None:
        return
    patterns = [
        each for each in outer_parts(body) if each.kind in _QUANTITIES and each.parts and x.value in stems_in(each)
    ]
    patterns += [each for each in walk(body) if each.kind == "call" and x in each.parts][:2]
    found = (
        matched(pattern, part, [x]) for pattern in dict.fromkeys(patterns) for part in parts if part[:1] == pattern[:1]
    )
    for point in list(dict.fromkeys(values[x] for values in found if values))[:_MOST_POINTS]:
        with suppress(LookupError):
            is_unlike = site.kinds.shape(point) == "matrix" != site.kinds.shape(x) and not _is_argument(x, body)
            if is_unlike or _may_be_drawn(point, x, body):
                continue
            if (grounds := _in_range(operator, x, point, site)) is not None:
                yield at_point(body, x, point, site.kinds), grounds


def _may_be_drawn(point: PaperTerm, x: PaperTerm, body: PaperTerm) -> bool:
    """A mean that does not name its draws may run over an iterate wₜ, or over an index J."""
    names = (each for each in walk(point) if each.kind == "name" and each != x)
    is_doubtful = any(any(map(stems_in, each.parts)) or is_capital(each) > is_capital(x) for each in names)
    means = (each for each in walk(body) if each.kind == "mean" and each.value != "M" and not each.parts[1].parts)
    return is_doubtful and any(x.value in stems_in(each) for each in means)


def _is_argument(x: PaperTerm, term: PaperTerm) -> bool:
    """Whether it stands only in calls, so that a matrix may stand for it."""
    return term != x and (term.kind == "call" or all(_is_argument(x, part) for part in term.parts))


def _in_range(operator: PaperTerm, x: PaperTerm, point: PaperTerm, site: LawSite) -> Rewritten | None:
    """Where the paper says nothing, θ̂ is presumed to be in Θ, and xᵢ in 𝒳. The best function f* is often outside ℱ."""
    conditions = conditions_at(operator, x, point, site)
    is_listed = runs_over_integers(operator, x) or any(each.value == "in" for each in conditions)
    if operator[:2] == _SUM and not is_listed:
        return None  # a sum over λ > 0 runs over some unnamed values only
    is_akin = point.kind == "name" and _letter(point.value) == _letter(x.value)
    if not conditions and x.value in INDEX_LETTERS:
        return Rewritten() if is_letter(point) and point.value in INDEX_LETTERS else None
    if not conditions:
        need = rf"{latex(point)} \text{{ to be among the values of }} {latex(x)}"
        return because(presumed=[need]) if is_akin and operator[:2] != _SUM else None
    if (
        (first := operator.parts[1].parts[0]).value == "in"
        and len(operator.parts[1].parts) == 1
        and first.parts[0] == x
    ):
        member = relation("in", point, first.parts[1])
        if (found := membership(member, site)) is not None:
            return found
        is_universe = is_akin and is_letter(members := first.parts[1]) and _is_capital_of(members.value, x.value)
        stated = (fact.term for fact in site.facts() if fact.term.value in ("in", r"\notin"))
        is_placed = any(each.parts[0].value == point.value and r"\mathbb" not in latex(each) for each in stated)
        is_placed |= point.value in site.around.moving or (x.value in ("f", "g", "h") and _is_starred(point))
        if is_universe and not is_placed and site.kinds.traits.mentions.keys().isdisjoint({members.value, point.value}):
            return because(presumed=[latex(member)])
    return Rewritten() if all(map(site.is_met, conditions)) else None


def _is_starred(name: PaperTerm) -> bool:
    return any(star in latex(name) for star in ("*", r"\star", r"\ast"))


def _letter(stem: str) -> str:
    """Without its accents and labels."""
    return stem.split("^")[0].rstrip("}").rpartition("{")[2]


def _is_capital_of(members: str, stem: str) -> bool:
    return "^" not in members and r"\hat" not in members and _letter(members) != stem == _letter(members).lower()


def _over_more(one: PaperTerm, other: PaperTerm, site: LawSite) -> Iterator[Law]:
    """The second runs over all that the first does."""
    sign = DIRECTIONS.get(one.value, "<=")
    if sign != DIRECTIONS.get(other.value, "<=") or one.parts[1:] == other.parts[1:]:
        return
    x, y = sole_variable(one, site), sole_variable(other, site)
    if x is None or y is None or (x != y and depends_on(other, x, site.kinds)):
        return
    with suppress(LookupError):
        body = at_point(other.parts[0], y, x, site.kinds)
        if stems_in(body) != stems_in(one.parts[0]) or x.value in stems_in(node("list", *one.parts[1:2])) - running(
            one
        ):
            return
        own = conditions_on(one, x)
        start = [] if unwritten_start(one, x) else unwritten_start(other, y)
        wanted = [at_point(each, y, x, site.kinds) for each in conditions_on(other, y) + start]
        inside = site.at(replace(around := site.around.within(one), ranges=(*around.ranges, *own)))
        is_bare = not wanted and not (x == y and x.value in INDEX_LETTERS and x in one.parts[1].parts)
        is_within = not is_bare and all(_is_implied(each, own, inside) for each in wanted)
        if is_within and (one[:2] != _SUM or _is_nonnegative(other, site)):
            yield "a larger range", relation(sign, over(one, body), other)


def _is_implied(condition: PaperTerm, known: list[PaperTerm], site: LawSite) -> bool:
    """That an index letter is an integer goes without saying only where it does not run over a set."""
    if condition.kind == "property":
        return condition in known
    return (condition.value in ("<=", ">=") and condition._replace(value="=") in known) or site.is_met(condition)


def _by_extremum(
    total: PaperTerm, extremum: PaperTerm, site: LawSite
) -> Iterator[tuple[Rewritten, PaperTerm, PaperTerm]]:
    """Pairs of a smaller and a larger quantity, from putting the extremum for its term in each term of the sum."""
    x, kinds, inside = sole_variable(total, site), site.kinds, _inside(total, site)
    if x is None or depends_on(extremum, x, kinds):
        return
    body, is_upper = total.parts[0], DIRECTIONS[extremum.value] == "<="
    y = sole_variable(extremum, site)
    is_alike = y is not None and None is not _range_of(total, x, x, kinds) == _range_of(extremum, y, x, kinds)
    terms = list(_terms_among(extremum, list(outer_parts(body)), inside))
    with suppress(LookupError):
        terms = [(at_point(extremum.parts[0], y, x, kinds), Rewritten())] if y and is_alike else terms
    for value, grounds in terms:
        grounds += because("a sum is bounded through its extreme term")
        sized = value.parts[0] if value[:2] == ("bracket", "|") and len(value.parts) == 1 and is_upper else None
        term = _replaced(body, node("power", sized or value, TWO), node("power", value, TWO))
        if (bound := _replaced(term, value, extremum)) != term:
            pair = (value, extremum)[:: 1 if is_upper else -1]
            if _follows((term, bound)[:: 1 if is_upper else -1], pair, inside):
                yield (grounds, total, over(total, bound)) if is_upper else (grounds, over(total, bound), total)
            is_attained = is_alike and (
                extremum.value in (r"\max", r"\min") or INFINITY not in (ends_of(total, x) or [INFINITY])
            )
            if is_attained and not depends_on(bound, x, kinds) and _is_nonnegative(total, site):
                yield grounds, bound, total
        if sized and (weight := _quotient(body, sized, kinds)):
            bound = over(total, node("product", _size(weight), extremum))
            smaller = total, node("negative", total), over(total, _size(body)), _size(total)
            yield from ((grounds, each, bound) for each in smaller)


def _size(term: PaperTerm) -> PaperTerm:
    return PaperTerm("bracket", "|", (term,))


def _quotient(term: PaperTerm, divisor: PaperTerm, kinds: Kinds) -> PaperTerm | None:
    """Its other factors, if all are numbers and it has those of the divisor."""
    factors, wanted = Counter(factors_of(term)), Counter(factors_of(divisor))
    is_plain = wanted <= factors and all(kinds.shape(each) == "scalar" for each in factors)
    return combined("product", (factors - wanted).elements()) if is_plain else None


def _range_of(operator: PaperTerm, x: PaperTerm, name: PaperTerm, kinds: Kinds) -> list[PaperTerm] | None:
    """What it asks of its variable, under that name."""
    with suppress(LookupError):
        conditions = [at_point(each, x, name, kinds) for each in conditions_on(operator, x)]
        return conditions if conditions or x == name or x.value in INDEX_LETTERS else None
    return None


def _replaced(term: PaperTerm, old: PaperTerm, new: PaperTerm) -> PaperTerm:
    """Wherever it is an operand of arithmetic."""
    if term == old:
        return new
    is_arithmetic = term.kind in ("sum", "negative", "product", "fraction", "power", "function", "guess")
    return term._replace(parts=tuple(_replaced(part, old, new) for part in term.parts)) if is_arithmetic else term


def _follows(wanted: tuple[PaperTerm, ...], known: tuple[PaperTerm, ...], site: LawSite) -> bool:
    """Whether the one pair is in order by monotonicity, if the other is."""
    descent = Descent(site.kinds, lambda goal: site.at(goal.around).is_met(goal.relation))

    def follows(goal: Subgoal) -> bool:
        if goal.relation.parts[0] == goal.relation.parts[1] or goal.relation == relation("<=", *known):
            return True
        return any(all(map(follows, goals)) for goals in descent.steps(goal))

    return follows(Subgoal(relation("<=", *wanted), site.around))


def _under_functions(
    small: PaperTerm, large: PaperTerm, total: PaperTerm, parts: list[PaperTerm], site: LawSite
) -> Iterator[PaperTerm]:
    """The same under each root or logarithm that the sum stands in."""
    if total not in (small, large):
        return
    for part in parts:
        is_root = part.value == r"\sqrt" or (part.kind == "power" and part.parts[1].kind in ("fraction", "guess"))
        if (is_root or part.value == r"\log") and _replaced(part, total, ZERO) != part:
            pair = _replaced(part, total, small), _replaced(part, total, large)
            has_value = small == total or site.is_met(relation(">=" if is_root else ">", pair[0].parts[0], ZERO))
            if has_value and _follows(pair, (small, large), site):
                yield relation("<=", *pair)


def _at_optimiser(extremum: PaperTerm, goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A minimum is the value at a stated minimiser."""
    sign = r"\mathrm{argmax}" if DIRECTIONS[extremum.value] == "<=" else r"\mathrm{argmin}"
    for fact in site.facts():
        if fact.term.value not in ("=", ":=", "in") or fact.term.parts[1][:2] != ("binder", sign):
            continue
        names = (each for each in walk(goal) if each.kind == "name" and stems_in(each) <= stems_in(goal))
        found = (matched(fact.term.parts[0], name, fact.variables) for name in dict.fromkeys(names))
        for values in [each for each in found if each is not None][:_MOST_POINTS] if fact.variables else [{}]:
            at_values = Instantiation(fact, {x: x for x in fact.variables} | values, goal, site.around, site.kinds)
            with suppress(LookupError):
                point, best = at_values.of(fact.term).parts
                x = (
                    sole_variable(least := best._replace(kind="operator", value=extremum.value), site)
                    if best.parts[1].parts
                    else None
                )
                if x and at_values.is_faithful() and at_values.meets_conditions(site.holds):
                    value = at_point(best.parts[0], x, point, site.kinds)
                    yield because("the value at an optimiser", fact), relation("=", least, value)
