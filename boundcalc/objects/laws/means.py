"""The inequalities of Jensen, of Cauchy and Schwarz, and of Hölder, for finite sums and for means alike."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

import sympy as sp

from boundcalc.algebra.shapes.composition import Shape
from boundcalc.expressions.declared.terms import Apply, Indicator, Mean
from boundcalc.objects.laws.comparison import is_constant, range_of
from boundcalc.objects.laws.instance import POINTWISE, Instance, Occurrences, law
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator, opened
from boundcalc.objects.scalars import is_curved
from boundcalc.objects.shapes import SHAPES, has_shape, in_range
from boundcalc.objects.terms import absolute, at_most, atoms_of, below, between, equal, every, is_unbounded, put, root
from boundcalc.objects.unification import solved

_CURVED = (Apply, sp.exp, sp.log, sp.Pow, sp.Abs)


def linear_bodies(occurring: Occurrences) -> Iterator[tuple[Operator, list[sp.Expr]]]:
    found = occurring.bodies(sp.Sum | Mean, as_written=True)
    return ((operator, bodies) for operator, bodies in found.items() if operator.is_linear)


@law(POINTWISE)
def cauchy_schwarz(occurring: Occurrences) -> Iterator[Instance]:
    """The square of the operator at r is at most its product at p and q, where r² = p q and neither is negative."""
    for operator, bodies in linear_bodies(occurring):
        for p, q in combinations([*bodies, sp.S.One], 2):
            for r in dict.fromkeys([*bodies, sp.S.One, *_roots(p * q)]):
                if r in (p, q) and not isinstance(r, Indicator):
                    continue
                if magnitude(r, r) == magnitude(p, q) and occurring.has_all(operator.of(r)):
                    conclusion = at_most(operator.of(r) ** 2, operator.of(p) * operator.of(q))
                    roots = [root(operator.of(body)) for body in (p, q)]
                    if all(normal(each, occurring.context) in occurring.goal.atoms(sp.Pow) for each in roots):
                        conclusion = at_most(absolute(operator.of(r)), sp.Mul(*roots))
                    signs = tuple((at_most(0, body), operator.inside) for body in (p, q))
                    yield Instance("the Cauchy–Schwarz inequality", conclusion, side_goals=signs)


def magnitude(*factors: sp.Expr) -> dict[sp.Expr, sp.Expr]:
    """The absolute value of a product, as the exponent of each |base|. A power of an indicator is the indicator."""
    found, pending = dict[sp.Expr, sp.Expr](), [(factor, sp.S.One) for factor in factors]
    while pending:
        factor, power = pending.pop()
        base, exponent = factor.as_base_exp()
        if factor.is_Mul or isinstance(factor, sp.Abs):
            pending += [(part, power) for part in factor.args]
        elif exponent != 1 and not any(map(is_unbounded, sp.preorder_traversal(factor))):
            pending.append((base, power * exponent))
        else:
            factor = -factor if factor.is_Add and factor.could_extract_minus_sign() else factor
            found[factor] = sp.expand_mul(found.get(factor, 0) + power)
    return {
        base: sp.S.One if isinstance(base, Indicator) and power.is_positive else power
        for base, power in found.items()
        if power != 0 and base not in (1, -1)
    }


def _roots(square: sp.Expr) -> list[sp.Expr]:
    """A guess at a root, which the caller checks."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(square)]
    return [sp.Mul(*(base ** (1 if isinstance(base, Indicator) else power / 2) for base, power in powers))]


@law(POINTWISE)
def cauchy_schwarz_with_a_new_square(occurring: Occurrences) -> Iterator[Instance]:
    """For a body u·v, where v² is a body and u² is not; or where both are exponentials, of which a fact may speak."""
    for operator, bodies in linear_bodies(occurring):
        for body in bodies:
            factors = [factor for factor in sp.Mul.make_args(body) if operator.varies(factor)]
            for v in factors if len(factors) > 1 else ():
                u = sp.Mul(*(factor for factor in sp.Mul.make_args(body) if factor != v))
                if occurring.has_all(operator.of(v**2)) and not occurring.has_all(operator.of(u**2)):
                    conclusion = at_most(operator.of(body) ** 2, operator.of(u**2) * operator.of(v**2))
                    yield Instance("the Cauchy–Schwarz inequality", conclusion)
            if len(factors) == 2 and body.has(sp.exp) and _speaks_of_every_exponent(occurring):
                u, v = factors[0], body / factors[0]
                if isinstance(u, sp.exp) and isinstance(v, sp.exp) and operator.of(body) in atoms_of(occurring.goal):
                    conclusion = at_most(operator.of(body) ** 2, operator.of(u**2) * operator.of(v**2))
                    yield Instance("the Cauchy–Schwarz inequality", conclusion)


def _speaks_of_every_exponent(occurring: Occurrences) -> bool:
    return any(not each.is_ground and each.statement.has(sp.exp) for each in occurring.context.premises)


@law(POINTWISE)
def holder_as_the_goal_shows(occurring: Occurrences) -> Iterator[Instance]:
    """For |r| = pˢ·q¹⁻ˢ, with 0 < s < 1 and neither p nor q negative. The goal shows s, as the exponent of a term."""
    found = sorted((each for each in occurring.goal.atoms(sp.Pow) if not each.exp.is_Integer), key=sp.default_sort_key)
    for operator, bodies in linear_bodies(occurring):
        powers = [each for each in found if is_constant(each.exp, operator)]
        plain = [body for body in bodies if not body.has(Indicator)]
        for p, q in permutations(plain, 2):
            for s in (each.exp for each in powers if each.base == operator.of(p) and each.exp != sp.S.Half):
                t = next((each.exp for each in powers if each.base == operator.of(q)), 1 - s)
                ours, theirs = magnitude(p), magnitude(q)
                wanted = {x: sp.cancel(s * ours.get(x, 0) + t * theirs.get(x, 0)) for x in ours | theirs}
                for r in (r for r in plain if magnitude(r) == wanted):
                    conclusion = at_most(absolute(operator.of(r)), operator.of(p) ** s * operator.of(q) ** t)
                    guard = every(below(0, s), below(0, t), equal(s + t, 1))
                    signs = tuple((at_most(0, body), operator.inside) for body in (p, q))
                    yield Instance("Hölder's inequality", conclusion, guard, signs)


@law(POINTWISE)
def chord(occurring: Occurrences) -> Iterator[Instance]:
    """A convex F lies below its chord over an interval that holds every y, and a concave one above it."""
    for operator, bodies in linear_bodies(occurring):
        for body, y in ((body, y) for body, y in permutations(bodies, 2) if body.has(y)):
            context, z = operator.outside.fresh("z")
            outer, (a, b) = put(body, {y: z}), range_of(y, operator)
            if a is None or b is None or operator.varies(outer) or not outer.has(sp.exp, sp.log, Apply):
                continue
            if any(z in atom.free_symbols and not isinstance(atom, Apply) for atom in atoms_of(outer)):
                continue
            there = context.given(between(a, z, b))
            value = (b - a) * operator.of(body)
            line = operator.of(b - y) * put(outer, {z: a}) + operator.of(y - a) * put(outer, {z: b})
            for shape, sides in (Shape.CONVEX, (value, line)), (Shape.CONCAVE, (line, value)):
                if has_shape(outer, z, shape, there):
                    goals = (between(a, y, b), operator.inside), (at_most(outer, outer), there)
                    yield Instance("the chord of a convex or concave function", at_most(*sides), side_goals=goals)


@law(POINTWISE)
def jensen(occurring: Occurrences) -> Iterator[Instance]:
    """For a body w·F(y), with weights w ≥ 0 and F convex or concave on an interval that holds every y."""
    for operator, bodies in linear_bodies(occurring):
        for body in bodies:
            for weight in [sp.S.One, *(other for other in bodies if other in sp.Mul.make_args(body) and other != body)]:
                for inner in _arguments(body / weight, operator, [each / weight for each in bodies]):
                    yield from _jensen(operator, weight, body / weight, inner)


@law(POINTWISE)
def jensen_from_outside(occurring: Occurrences) -> Iterator[Instance]:
    """For F(E[y]) in the goal, or F at an average, where the mean of F(y) does not occur in just that form."""
    calls = (part for part in sp.preorder_traversal(occurring.goal) if isinstance(part, _CURVED))
    for call in dict.fromkeys(call for call in calls if not any(isinstance(x, sp.Dummy) for x in call.free_symbols)):
        argument = call.args[-1 if isinstance(call, Apply) else 0]
        terms = [atom for atom in atoms_of(argument) if isinstance(atom, sp.Sum | Mean)]
        pairs = [opened(term, occurring.context) for term in terms]
        if len({operator for operator, _ in pairs}) != 1 or not (operator := pairs[0][0]).is_linear:
            continue
        inner = put(argument, {term: operator.size * body for term, (_, body) in zip(terms, pairs, strict=True)})
        is_average = operator.head is Mean or not inner.has(operator.size)
        body = put(call, {argument: inner})
        if is_average and not (body.has(inner) and operator.of(body) in occurring.atoms):
            yield from _jensen(operator, sp.S.One, body, inner, (call, argument))


def _arguments(body: sp.Expr, operator: Operator, others: list[sp.Expr]) -> list[sp.Expr]:
    """Guesses at y: the other bodies, and the largest parts that vary."""
    parts = [part for part in sp.preorder_traversal(body) if isinstance(part, sp.Expr) and operator.varies(part)]
    parts = [part for part in parts if part not in operator.variables and not part.atoms(sp.Dummy) & part.free_symbols]
    heads = {term.args[0] for term in body.atoms(Apply)}
    found = [each for each in dict.fromkeys([*others, *parts[1:3], *parts[-1:]]) if each not in heads]
    return [each for each in found if each != body and operator.varies(each)]


def _jensen(operator: Operator, weight: sp.Expr, body: sp.Expr, inner: sp.Expr, call: tuple = ()) -> Iterator[Instance]:
    """`call` is F at some argument, and that argument, if the body was made by putting `inner` for it."""
    context, z = operator.outside.fresh("z")
    outer = put(call[0], {call[1]: z}) if call else _outer_function(body, inner, z)
    if outer is None or operator.varies(outer):
        return
    if not atoms_of(outer) and solved(outer, z):
        return  # a line, of which linearity says more
    if any(z in atom.free_symbols and not isinstance(atom, Apply) for atom in atoms_of(outer)):
        return
    total, signs = operator.of(weight), [(at_most(0, weight), operator.inside)] * (weight != 1)
    at_mean, mean = total * put(outer, {z: operator.of(weight * inner) / total}), operator.of(weight * body)
    for interval in _intervals(outer, z, operator):
        for shape, sides in (Shape.CONVEX, (at_mean, mean)), (Shape.CONCAVE, (mean, at_mean)):
            there = context.given(interval)
            if has_shape(outer, z, shape, there) or is_curved(outer, z, shape, there):
                # F has a value on all of the interval, or a pole could lie between two of the points.
                goals = [*signs, (put(interval, {z: inner}), operator.inside), (at_most(outer, outer), there)]
                yield Instance("Jensen's inequality", at_most(*sides), below(0, total), tuple(goals))


def _outer_function(body: sp.Expr, inner: sp.Expr, z: sp.Symbol) -> sp.Expr | None:
    """F(z), with F(inner) equal to the body wherever both have values."""
    (base, power), (other, step) = _as_power(body), _as_power(inner)
    if base is not None and base == other:
        return z ** (power / step)
    outer = put(body, {inner: z})
    return outer if outer.has(z) else None


def _as_power(expr: sp.Expr) -> tuple[sp.Expr | None, sp.Expr]:
    """A base that is never negative, if there is one, and its exponent."""
    base, power = expr.as_base_exp()
    if base is sp.E or isinstance(base, sp.Abs):
        return base, power
    return absolute(base) if power.is_Integer and power % 2 == 0 else None, power


def _intervals(outer: sp.Expr, z: sp.Symbol, operator: Operator) -> list[sp.Basic]:
    declared = (each for term in outer.atoms(Apply) for each in operator.outside.declared(term.args[0], *SHAPES))
    ranges = sorted((in_range(each, z) for each in declared), key=sp.default_sort_key)
    return list(dict.fromkeys([sp.true, at_most(0, z), below(0, z), *ranges, every(at_most(0, z), at_most(z, 1))]))
