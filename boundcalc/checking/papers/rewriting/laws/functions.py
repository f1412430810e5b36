"""What is stated of a function, at the arguments of a link: convexity, monotonicity, a Lipschitz constant, a metric."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.premises.properties.consequences import ANY_POINT
from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import instances, matched, outer_parts
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because, law
from boundcalc.checking.papers.rewriting.outcomes.inequalities import replaced
from boundcalc.checking.papers.rewriting.outcomes.tableaux import ends_of, follows
from boundcalc.syntax.document.building import NONE, ONE, TWO, ZERO, larger_first, less, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, latex, node, stems_in, substituted
from boundcalc.syntax.document.translation.kinds import is_count

_DOT = PaperTerm("token", r"\cdot")
_CURVATURES = {"convex": "<=", "concave": ">=", "strongly convex": "<="}  # how a value compares with a chord's
_TRENDS = {"nondecreasing": "<=", "strictly increasing": "<=", "nonincreasing": ">=", "strictly decreasing": ">="}
_MOST_CALLS = 4


@law
def _of_functions(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    parts = list(dict.fromkeys(outer_parts(goal)))
    calls = [x for x in parts if x.kind == "call"] + [x.parts[0] for x in parts if _is_gradient(x)]
    for function in dict.fromkeys(x.parts[0] for x in calls):
        own = list(dict.fromkeys(x for x in calls if x.parts[0] == function))[:_MOST_CALLS]
        for fact in (fact for fact in site.facts() if function.value in stems_in(fact.term)):
            if fact.term.kind == "relation":
                yield from _of_changes(fact, own, site)
                yield from _of_minimiser(fact, own, site)
            elif (said := _said_of(function, fact, site)) and all(site.kinds.shape(x) == "scalar" for x in own):
                found = _of_metric(own) if said.value == "metric" else _of_property(said, own, parts, site)
                yield from ((because(fact) + grounds, each) for grounds, each in found)


def _said_of(function: PaperTerm, fact: PaperStatement, site: LawSite) -> PaperTerm | None:
    """The property, at the function's own indices."""
    if fact.term.kind != "property" or (values := matched(fact.term.parts[0], function, fact.variables)) is None:
        return None
    is_met = all(site.is_met(substituted(each, values)) for each in fact.conditions)
    return substituted(fact.term, values) if is_met else None


def _is_gradient(term: PaperTerm) -> bool:
    return term[:2] == ("derivative", r"\nabla") and term.parts[0].kind == "call" and term.parts[1:] == (NONE, NONE)


def _of_changes(fact: PaperStatement, calls: list[PaperTerm], site: LawSite) -> Iterator[Law]:
    """A bound on |f(u) − f(v)| for all u and v, at each pair of arguments and with either sign."""
    if fact.term.value not in ORDERS or len(fact.variables) < 2:
        return
    size = larger_first(fact.term)[1]
    for one, other in permutations(calls, 2) if size.value == "|" or size.kind == "norm" else ():
        change = size._replace(parts=(less(one, other),))
        for each in instances(fact, change, site.around, site.kinds, site.holds):
            if larger_first(each)[1] == change:
                bound, grounds = _in_own_norm(larger_first(each)[0], fact, site)
                yield grounds, relation("<=", change, bound)
                if size.kind == "bracket" and site.kinds.shape(one) == "scalar":
                    yield grounds, relation("<=", change.parts[0], bound)


def _in_own_norm(bound: PaperTerm, fact: PaperStatement, site: LawSite) -> tuple[PaperTerm, Rewritten]:
    """A function of vectors that is called Lipschitz, with no norm named, is so in the Euclidean one, and so in ℓ₁."""
    distance = bound.parts[-1] if bound.kind == "product" and ANY_POINT in fact.variables else ZERO
    is_unnamed = distance[:2] in (("bracket", "|"), ("norm", "")) and site.kinds.shape(distance.parts[0]) == "vector"
    if not is_unnamed or site.kinds.norms not in ({"1"}, {"2"}):
        return bound, because(fact)
    norm = PaperTerm("norm", min(site.kinds.norms), distance.parts)
    need = rf"\text{{the Lipschitz constant to be for }} {latex(norm._replace(parts=(_DOT,)))}"
    return replaced(bound, distance, norm), because(fact, presumed=[need])


def _of_minimiser(fact: PaperStatement, calls: list[PaperTerm], site: LawSite) -> Iterator[Law]:
    """With a strongly convex term, a convex sum grows as a square does from its least point in a convex set."""
    if (
        fact.term.value != "<="
        or len(fact.variables) != 1
        or is_count(z := fact.variables[0], fact.term, site.kinds.traits)
    ):
        return
    least, value = fact.term.parts
    terms, point = value.parts if value.kind == "sum" else (value,), (matched(value, least, [z]) or {z: z})[z]
    sets = [x.parts[1] for x in fact.conditions if x[:2] == ("relation", "in") and x.parts[0] == z]
    if z.value in stems_in(point) or len(sets) != len(fact.conditions) or any(x.kind != "name" for x in sets):
        return
    if any(x.value in site.kinds.traits.mentions or r"\mathbb" in x.value for x in sets):
        return  # a set that is known is not presumed to be convex
    stated = {x.term.parts[0]: x for x in site.facts() if _CURVATURES.get(x.term.value) == "<=" and not x.conditions}
    reasons = [stated.get(x.parts[0]) if x.kind == "call" and x.parts[1:] == (z,) else None for x in terms]
    strong = [x.term for x in reasons if x and x.term.value == "strongly convex"]
    if not all(reasons) or not strong or not all(site.is_met(relation("in", point, each)) for each in sets):
        return
    grounds = because(fact, *reasons, presumed=(rf"{latex(each)} \text{{ to be convex}}" for each in sets))
    for each in instances(fact, node("list", *calls), site.around, site.kinds, site.holds):
        if each.parts[0] == least and (other := matched(value, each.parts[1], [z])):
            yield grounds, relation("<=", node("sum", least, _growth(strong[0], less(other[z], point))), each.parts[1])


def _growth(said: PaperTerm, step: PaperTerm) -> PaperTerm:
    _, modulus, norm = said.parts
    return node("product", node("fraction", modulus, TWO), node("power", PaperTerm("norm", norm.value, (step,)), TWO))


def _of_metric(calls: list[PaperTerm]) -> Iterator[tuple[Rewritten, PaperTerm]]:
    calls = [each for each in calls if len(each.parts) == 3]
    points = list(dict.fromkeys(x for each in calls for x in each.parts[1:]))

    def distance(one: PaperTerm, other: PaperTerm) -> PaperTerm:
        """As the link has it, since it is symmetric."""
        turned = node("call", calls[0].parts[0], other, one)
        return turned if turned in calls else node("call", calls[0].parts[0], one, other)

    for each in calls:
        function, x, y = each.parts
        yield because(), relation("<=", ZERO, each)
        yield because(), relation("=", each, node("call", function, y, x))
        for between in (z for z in points if z not in (x, y)):
            legs = node("sum", distance(x, between), distance(between, y))
            yield because("the triangle inequality"), relation("<=", each, legs)


def _of_property(
    said: PaperTerm, calls: list[PaperTerm], parts: list[PaperTerm], site: LawSite
) -> Iterator[tuple[Rewritten, PaperTerm]]:
    if said.value == "nonnegative":
        yield from ((because(), relation("<=", ZERO, each)) for each in calls)
    if said.value == "values":
        yield from ((because(), relation("<=", *x)) for y in calls for x in ((said.parts[1], y), (y, said.parts[2])))
    calls = [each for each in calls if len(each.parts) == 2]
    is_monotone = said.value in _TRENDS and not said.parts[0].parts  # an increasing fₙ may be so in n
    for one, other in permutations(calls, 2):
        if is_monotone and (grounds := follows(relation("<=", one.parts[1], other.parts[1]), site)):
            yield grounds, relation(_TRENDS[said.value], one, other)
        if (gradient := PaperTerm("derivative", r"\nabla", (one, NONE, NONE))) in parts:
            yield from _by_tangent(said, gradient, other, site)
    for each in calls if said.value in _CURVATURES else ():
        for grounds, chord in _chords(each, site):
            yield because("Jensen's inequality") + grounds, relation(_CURVATURES[said.value], each, chord)


def _by_tangent(
    said: PaperTerm, gradient: PaperTerm, value: PaperTerm, site: LawSite
) -> Iterator[tuple[Rewritten, PaperTerm]]:
    """A convex function lies above its tangents. A strongly convex or a smooth one parts from them as a square does."""
    base, shape = gradient.parts[0], site.kinds.shape
    step = less(value.parts[1], base.parts[1])
    if not shape(gradient) == shape(value.parts[1]) == shape(base.parts[1]) == "vector":
        return
    tangent = node("sum", base, PaperTerm("bracket", "⟨", (gradient, step)))
    if said.value in ("strongly convex", "smooth"):
        tangent = node("sum", tangent, _growth(said, step))
    if sign := (_CURVATURES | {"smooth": ">="}).get(said.value):
        yield because(), relation(sign, tangent, value)


def _chords(call: PaperTerm, site: LawSite) -> Iterator[tuple[Rewritten, PaperTerm]]:
    """Where its argument is an average of points, the same average of the function's values."""
    (function, point), kinds = call.parts, site.kinds

    def at(x: PaperTerm) -> PaperTerm:
        return node("call", function, x)

    if point[:2] == ("mean", "E") and all(map(kinds.is_parameter, stems_in(function))):
        yield from [(because(), over(point, at(point.parts[0])))] * stems_in(function).isdisjoint(
            stems_in(point.parts[1])
        )
    factor, inner = _weighted(point)
    if inner[:2] == ("operator", r"\sum") and is_explicit(inner) and (ends := ends_of(inner)) is not None:
        own = running(inner)
        is_apart = own.isdisjoint(stems_in(function)) and not hidden_in(function, own, kinds.traits)
        count = node("sum", less(ends[1], ends[0]), ONE)
        if is_apart and kinds.shape(factor) == "scalar" and _is_unit(node("product", factor, count), site):
            is_some = relation(">=", ends[1], ends[0])
            grounds = follows(is_some, site) or because(presumed=[latex(is_some)])
            yield grounds, node("product", factor, over(inner, at(inner.parts[0])))
    elif inner.kind == "sum" and kinds.shape(factor) == "scalar":
        terms = [(node("product", factor, weight), x) for weight, x in map(_weighted, inner.parts)]
        if all(kinds.shape(w) == "scalar" for w, _ in terms) and _is_unit(node("sum", *(w for w, _ in terms)), site):
            signs = [follows(relation(">=", weight, ZERO), site) for weight, _ in terms]
            if all(signs):
                yield because(*signs), node("sum", *(node("product", weight, at(x)) for weight, x in terms))


def _is_unit(total: PaperTerm, site: LawSite) -> bool:
    return all(site.is_met(relation(sign, total, ONE)) for sign in ("<=", ">="))


def _weighted(term: PaperTerm) -> tuple[PaperTerm, PaperTerm]:
    """Its coefficient, and its last factor."""
    if term.kind == "fraction":
        return node("fraction", ONE, term.parts[1]), term.parts[0]
    return (node("product", *term.parts[:-1]), term.parts[-1]) if term.kind == "product" else (ONE, term)


@law
def _by_cases(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A link with an indicator, or a function defined by cases, holds if it does in each case."""
    splits = {x for x in outer_parts(goal) if x.kind == "cases" or x.kind == "indicator" and x.parts[0].value in ORDERS}
    if 0 < len(splits) < 3 and not any(x.kind in ("mean", "operator") for x in outer_parts(goal)):
        signs = ("<=", ">=") if goal.value == "=" else (goal.value,)
        found = [follows(goal._replace(value=sign), site) for sign in signs]
        yield from [(because("a split into cases", *found), goal)] * all(found)
