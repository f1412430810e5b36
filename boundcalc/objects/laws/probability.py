"""Random variables: the range of a probability, Markov's inequality, the union bound, and independence."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import sympy as sp

from boundcalc.algebra.shapes.composition import Shape
from boundcalc.expressions.binders import MinOver
from boundcalc.expressions.declared.statements import Exists, ForAll
from boundcalc.expressions.declared.terms import Apply, ClassSup, Element, Indicator, Mean, Probability, Variance
from boundcalc.objects.context import Context
from boundcalc.objects.laws.comparison import compared
from boundcalc.objects.laws.instance import DIRECT, POINTWISE, Instance, Occurrences, law
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator, opened
from boundcalc.objects.search.matching import markov_functions
from boundcalc.objects.shapes import has_shape
from boundcalc.objects.terms import (
    at_most,
    atoms_of,
    between,
    binder,
    closed_parts,
    each_of,
    equal,
    every,
    gap_of,
    has_finite_range,
    has_infinite_part,
    opposite,
    parts_of,
    put,
)
from boundcalc.objects.unification import solved


def _expectations(occurring: Occurrences) -> Iterator[tuple[Operator, sp.Expr]]:
    return ((op, body) for op, bodies in occurring.bodies(Mean).items() for body in bodies)


@law(DIRECT)
def probabilities(occurring: Occurrences) -> Iterator[Instance]:
    for term in occurring.of(Indicator):
        yield Instance("the range of an indicator", every(at_most(0, term), equal(term**2, term)))
    for operator, body in _expectations(occurring):
        if isinstance(body, Indicator):
            yield Instance("the range of a probability", between(sp.S.Zero, operator.of(body), sp.S.One))


@law(DIRECT)
def union_bound(occurring: Occurrences) -> Iterator[Instance]:
    for operator, body in _expectations(occurring):
        if not isinstance(body, Indicator):
            continue

        def chance(event: sp.Basic, operator: Operator = operator) -> sp.Expr:
            return operator.of(Indicator(event))

        event = body.args[0]
        if isinstance(event, Exists) and event.args[0].is_integer:
            variable, domain, each = event.args
            if (ends := _ends(variable, domain)) is not None and not operator.varies(sp.Tuple(*ends)):
                yield Instance(
                    "the union bound",
                    at_most(chance(event), binder(sp.Sum, chance(each), variable, *ends)),
                    expands=True,
                )
        elif isinstance(event, sp.Ge | sp.Gt):
            value, level = event.args
            if isinstance(value, sp.Abs):
                sides = (chance(event.func(side * value.args[0], level, evaluate=False)) for side in (1, -1))
                yield Instance("the union bound", at_most(chance(event), sp.Add(*sides)))
            elif isinstance(value, sp.Max):
                parts = (chance(event.func(part, level, evaluate=False)) for part in value.args)
                yield Instance("the union bound", at_most(chance(event), sp.Add(*parts)))
            elif isinstance(value, MinOver) and not operator.varies(value.args[1]) and has_finite_range(value):
                each = opposite(event.func(value.body, level, evaluate=False))
                total = binder(sp.Sum, chance(each), *value.args[1])
                yield Instance("the union bound", at_most(1 - chance(event), total), expands=True)


def _ends(variable: sp.Symbol, domain: sp.Basic) -> tuple[sp.Expr, sp.Expr] | None:
    """The limits of a range that holds every integer of the domain."""
    lower, upper = None, sp.oo
    for part in each_of(domain):
        if isinstance(part, sp.Le | sp.Ge | sp.Lt | sp.Gt) and sum(side.has(variable) for side in part.args) == 1:
            strict = isinstance(part, sp.Lt | sp.Gt)
            if part.gts == variable:
                lower = sp.floor(part.lts) + 1 if strict else part.lts
            elif part.lts == variable:
                upper = sp.ceiling(part.gts) - 1 if strict else part.gts
    return None if lower is None else (lower, upper)


@law(POINTWISE)
def markov(occurring: Occurrences) -> Iterator[Instance]:
    """g(c)·1{v ≥ c} ≤ g(v) at each outcome. With g a square it is Chebyshev's, and with an exponential Chernoff's."""
    for operator, bodies in occurring.bodies(Mean, as_written=True).items():
        for body in bodies:
            if isinstance(body, Indicator) and isinstance(body.args[0], sp.Ge | sp.Gt):
                for event, height, function in markov_functions(body, bodies, operator):
                    name = "Markov's inequality" + " for an exponential (Chernoff's bound)" * function.has(sp.exp)
                    yield compared(occurring, operator, height * event, function, name)


@law(DIRECT)
def independence(occurring: Occurrences) -> Iterator[Instance]:
    context = occurring.context
    for operator, body in _expectations(occurring):
        if not operator.is_expectation:
            continue
        factors = sp.Mul.make_args(body)
        for some in (some for size in range(1, min(len(factors) // 2, 3) + 1) for some in combinations(factors, size)):
            first, second = sp.Mul(*some), sp.Mul(*(factor for factor in factors if factor not in some))
            if (found := _independent(first, second, context)) is not None:
                product = equal(Mean(body), Mean(first) * Mean(second))
                yield Instance("independence", product, found[1], uses=(found[0],))
        yield from _of_a_sequence(body, operator)
        yield from _of_all_terms(body, operator)


def _sources(expr: sp.Basic, context: Context) -> set[sp.Basic] | None:
    """The random symbols and terms of random sequences that it is a function of, if those are all."""
    if not context.is_random(expr):
        return set()
    if expr.is_Symbol:
        return {expr}
    if isinstance(expr, Mean | Probability | Variance):
        return None  # a mean of its own, which may depend on anything
    if isinstance(expr, Element) and expr.args[0].is_Symbol and not any(map(context.is_random, expr.args[1:])):
        return {expr}
    parts = [_sources(part, context) for part in expr.args]
    return None if None in parts else set().union(*filter(None, parts))


def _symbol(source: sp.Basic) -> sp.Basic:
    return source.args[0] if source.args else source


def _independent(first: sp.Expr, second: sp.Expr, context: Context) -> tuple[sp.Basic, sp.Basic] | None:
    """A declaration by which the two are independent, and the condition on indices under which they are."""
    ones, others = _sources(first, context), _sources(second, context)
    if not ones or not others:
        return None
    left, right = set(map(_symbol, ones)), set(map(_symbol, others))
    for declaration in context.declared(min(left, key=sp.default_sort_key), "independent"):
        if not left | right <= set(declaration.symbols):
            continue
        if left.isdisjoint(right):
            return declaration, sp.true
        indices = [source.args[1:] for source in ones | others]
        if len(declaration.symbols) == 1 and all(len(index) == 1 and not index[0].atoms(sp.Dummy) for index in indices):
            apart = (sp.Ne(a.args[1], b.args[1], evaluate=False) for a in ones for b in others)
            return declaration, every(*apart)
    return None


@law(POINTWISE)
def conditional_jensen(occurring: Occurrences) -> Iterator[Instance]:
    """E F(x, E y) ≤ E F(x, y), where y is independent of x and F is convex in it, as in a symmetrisation.

    It also holds with a supremum over a fixed class inside each mean, where y may depend on the member. But all members
    must be averaged over the same variables: one may not keep a term of a sequence that another averages.
    """
    if not any(each.word == "independent" for each in occurring.context.declarations):
        return
    name = "Jensen's inequality, by independence"
    for mean, body in _expectations(occurring):
        if not mean.is_expectation or body.is_Mul or has_infinite_part(body):
            continue
        if not isinstance(body, ClassSup):
            for value, way, goals, uses in _with_a_part_averaged(body, mean.inside):
                yield Instance(name, at_most(*(Mean(value), Mean(body))[::way]), side_goals=goals, uses=uses)
        elif not mean.varies(body.args[2]):
            supremum, term = opened(body, mean.inside)
            for value, way, goals, uses in _with_a_part_averaged(term, supremum.inside):
                is_one_split = not supremum.varies(goals[0][0])
                if way == 1 and is_one_split and occurring.has_all(smaller := Mean(supremum.of(value))):
                    yield Instance(name, at_most(smaller, Mean(body)), side_goals=goals, uses=uses)


def _with_a_part_averaged(body: sp.Expr, context: Context) -> Iterator[tuple[sp.Expr, int, tuple, tuple]]:
    """F(x, E y); 1 if F is convex in y and −1 if concave; the side goals; and the declaration of independence.

    The first side goal says that x and y hold different terms of a sequence.
    """
    inside, z = context.fresh("z")
    calls = (atom for atom in closed_parts(body) if isinstance(atom, Apply | sp.Sum) and atom != body)
    for y in dict.fromkeys([*sorted(_sources(body, context) or (), key=sp.default_sort_key), *calls]):
        if any(isinstance(x, sp.Dummy) for x in y.free_symbols):
            continue
        outer = put(body, {mean: mean for mean in body.atoms(Mean)} | {y: z})
        if any(mean.has(z) for mean in outer.atoms(Mean)) or not (found := _independent(y, outer, context)):
            continue
        centre = _value_of(Mean(y), context)
        for shape, way in (Shape.CONVEX, 1), (Shape.CONCAVE, -1):
            if has_shape(outer, z, shape, inside):
                goals = (found[1], context), (equal(Mean(y), centre), context), (at_most(outer, outer), inside)
                yield put(outer, {z: centre}), way, goals, (found[0],)


def _value_of(mean: sp.Expr, context: Context) -> sp.Expr:
    """A guess at a constant that the mean equals, by an assumption; or the mean itself."""
    equations = (each for each in context.finite_facts() if isinstance(each, sp.Eq) and mean in atoms_of(each))
    values = (found[0] for each in equations if (found := solved(gap_of(each), mean)))
    return next((value for value in values if not context.is_random(value)), mean)


def _termwise(term: sp.Expr, mean: Operator) -> tuple[Operator, sp.Expr, sp.Basic] | None:
    """Of a finite sum or product whose i-th term depends on the i-th variable of one independent sequence alone."""
    if not isinstance(term, sp.Sum | sp.Product) or mean.varies(parts_of(term)[1]):
        return None
    operator, body = opened(term, mean.inside)
    sources = _sources(body, operator.inside) or set()
    if not operator.is_finite or len(sources) != 1 or (source := sources.pop()).args[1:] != operator.variables:
        return None
    alone = [each for each in mean.outside.declared(_symbol(source), "independent") if len(each.symbols) == 1]
    return (operator, body, alone[0]) if alone else None


def _of_a_sequence(body: sp.Expr, mean: Operator) -> Iterator[Instance]:
    if (found := _termwise(body, mean)) and isinstance(body, sp.Product):
        operator, factor, declaration = found
        yield Instance("independence", equal(Mean(body), operator.of(Mean(factor))), uses=(declaration,), expands=True)
    elif isinstance(body, sp.exp):
        factors = sp.Mul.make_args(body.exp)
        scale, total = sp.Mul(*(x for x in factors if not mean.varies(x))), sp.Mul(*filter(mean.varies, factors))
        if isinstance(total, sp.Sum) and (found := _termwise(total, mean)):
            operator, term, declaration = found
            product = operator.like(sp.Product).of(Mean(sp.exp(scale * term)))
            yield Instance("independence", equal(Mean(body), product), uses=(declaration,), expands=True)
    else:
        sums = (body.base,) * 2 if body.is_Pow and body.exp == 2 else sp.Mul.make_args(body)
        both = [_termwise(total, mean) for total in sums if isinstance(total, sp.Sum)]
        if len(sums) == len(both) == 2 and both[0] and both[1] and both[0][::2] == both[1][::2]:
            (operator, g, declaration), h = both[0], both[1][1]
            covariances = operator.of(Mean(g * h) - Mean(g) * Mean(h))
            value = Mean(sums[0]) * Mean(sums[1]) + covariances
            yield Instance("independence", equal(Mean(body), value), uses=(declaration,), expands=True)


def _of_all_terms(body: sp.Expr, mean: Operator) -> Iterator[Instance]:
    """The probability that each of finitely many independent events happens, as when a minimum exceeds a level."""
    event = body.args[0] if isinstance(body, Indicator) else None
    if isinstance(event, sp.Ge | sp.Gt) and isinstance(least := event.lhs, MinOver) and not mean.varies(event.rhs):
        each, limits, chance = event.func(least.body, event.rhs, evaluate=False), least.args[1], Mean(body)
    elif isinstance(event, Exists) and event.args[0].is_integer and (ends := _ends(*event.args[:2])):
        if len(each_of(event.args[1])) != 2:  # so the range is just that between the ends
            return
        each, limits, chance = opposite(event.args[2]), (event.args[0], *ends), sp.S.One - Mean(body)
    else:
        return
    if found := _termwise(binder(sp.Product, Indicator(each), *limits), mean):
        operator, factor, declaration = found
        yield Instance("independence", equal(chance, operator.of(Mean(factor))), uses=(declaration,), expands=True)


@law(DIRECT)
def mean_from_tails(occurring: Occurrences) -> Iterator[Instance]:
    """Where a fact speaks of every tail of V: E[Vᵖ] is the integral of p·tᵖ⁻¹·P(V > t) over t ≥ 0, for V ≥ 0."""
    context = occurring.context
    for premise in (premise for premise in context.premises if isinstance(premise.statement, ForAll)):
        t = premise.statement.args[0]
        for event in sorted((each.args[0] for each in premise.statement.atoms(Probability)), key=sp.default_sort_key):
            if t.is_integer or not isinstance(event, sp.Ge | sp.Gt | sp.Le | sp.Lt) or event.lts != t:
                continue
            value = event.gts
            if any(isinstance(x, sp.Dummy) for x in value.free_symbols):
                continue
            for p in range(1, 5):
                if normal(Mean(value**p), context) in occurring.finite:
                    total = binder(sp.Integral, p * t ** (p - 1) * Probability(event), t, sp.S.Zero, sp.oo)
                    sign = ((at_most(0, value), context.at_every_outcome()),)
                    yield Instance(
                        "integrating the tail", at_most(Mean(value**p), total), side_goals=sign, expands=True
                    )


@law(POINTWISE)
def tail_integral(occurring: Occurrences) -> Iterator[Instance]:
    """The integral of P(X > t) over t ≥ 0 is the mean of max(X, 0), by Tonelli's theorem."""
    for term in occurring.of(sp.Integral):
        operator, body = opened(term, occurring.context)
        (t,), mean = operator.variables, body
        if operator.scope == (0, sp.oo) and isinstance(mean, Mean) and not mean.label:
            event = mean.args[0].args[0] if isinstance(mean.args[0], Indicator) else None
            if isinstance(event, sp.Ge | sp.Gt) and event.rhs == t and not event.lhs.has(t):
                sign = ((at_most(0, event.lhs), occurring.context.at_every_outcome()),)
                if Mean(event.lhs) in occurring.finite:
                    yield Instance("integrating the tail", equal(term, Mean(event.lhs)), side_goals=sign)
