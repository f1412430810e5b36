"""Powers whose exponent is a symbol, of a base that is an atom or is random.

z3 takes each such power for an unknown, and knows little of it unless the base is evidently positive. These laws relate
the powers that occur, where a base may also be 0. As everywhere, 0⁰ is 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, permutations

import sympy as sp

from boundcalc.expressions.constructors import build
from boundcalc.objects.abstraction import is_symbolic_power
from boundcalc.objects.context import Context
from boundcalc.objects.laws.instance import DIRECT, Instance, Occurrences, law
from boundcalc.objects.terms import (
    absolute,
    at_most,
    atoms_of,
    below,
    between,
    equal,
    every,
    gap_of,
    is_atom,
    is_unbounded,
    put,
)
from boundcalc.objects.unification import FAILURES, solved

_MOST_POWERS, _NAME = 6, "the laws of powers"


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    return build(sp.Pow, [base, exponent])


def seems_zero(expr: sp.Expr, context: Context) -> bool:
    """A guess at whether an exponent is 0, as 1/p + 1/q − 1 may be by an assumption. A law still asks it in a guard."""
    if (value := sp.cancel(expr)).is_number:
        return value == 0
    for fact in (each.statement for each in context.premises if isinstance(each.statement, sp.Eq)):
        shared = sorted(fact.free_symbols & value.free_symbols, key=sp.default_sort_key)
        for x in shared if not atoms_of(fact) else ():
            with suppress(*FAILURES):
                if found := solved(sp.expand(sp.together(gap_of(fact)).as_numer_denom()[0]), x):
                    value = sp.cancel(put(value, {x: found[0]}))
                    break
    return value == 0


def _outer_powers(expr: sp.Basic) -> Iterator[sp.Expr]:
    if not is_atom(expr) and not is_unbounded(expr) and not isinstance(expr, sp.Piecewise):
        if is_symbolic_power(expr):
            yield expr
        yield from (each for part in expr.args for each in _outer_powers(part))


def powers_in(occurring: Occurrences) -> list[sp.Expr]:
    """Those of the goal and of the facts, outside every atom."""
    context = occurring.context
    statements = [occurring.goal, *(each.statement for each in context.premises if each.is_ground)]
    found = dict.fromkeys(each for statement in statements for each in _outer_powers(statement))
    return [each for each in found if not each.base.is_number][:_MOST_POWERS]


def is_of_an_object(term: sp.Expr, context: Context) -> bool:
    return bool(atoms_of(term.base)) or context.is_random(term.base)


@law(DIRECT)
def symbolic_powers(occurring: Occurrences) -> Iterator[Instance]:
    context, found = occurring.context, powers_in(occurring)
    of_objects = [each for each in found if is_of_an_object(each, context)]
    own = [each for each in of_objects if not context.is_integer(each.exp)]
    yield from relating(own, found, context)
    yield from _whole_powers([each for each in of_objects if each not in own], context)
    for first, second in combinations(own, 2):
        (x, p), (y, q) = first.args, second.args
        if x != y and seems_zero(1 / p + 1 / q - 1, context):
            guard = every(at_most(0, x), at_most(0, y), below(1, p), below(1, q), equal(p + q, p * q))
            yield Instance("Young's inequality", at_most(x * y, first / p + second / q), guard)
            scales = [each for each in found if each not in own and context.is_evident(below(0, each.base))]
            (a, a_p), (b, b_q) = _scale(p, scales), _scale(q, scales)
            if (a, b) != (1, 1):
                yield Instance("Young's inequality", at_most(a * x * b * y, a_p * first / p + b_q * second / q), guard)
    for whole in of_objects:
        p = whole.exp
        for first, second in combinations([each for each in of_objects if each != whole and each.exp == p], 2):
            x, y, z = (absolute(each.base) if _is_even(p, context) else each.base for each in (first, second, whole))
            inside = every(at_most(0, x), at_most(0, y), at_most(0, z), at_most(z, x + y))
            convex = at_most(whole, power(sp.Integer(2), p - 1) * (first + second))
            yield Instance("the convexity of a power", convex, every(inside, at_most(1, p)))
            small = every(inside, below(0, p), at_most(p, 1))
            yield Instance("the subadditivity of a power", at_most(whole, first + second), small)
            if occurring.goal.has(factor := power(sp.Integer(2), p)):
                larger = at_most(whole, factor * build(sp.Max, [first, second]))
                yield Instance("the monotonicity of a power", larger, every(inside, below(0, p)))


def _is_even(exponent: sp.Expr, context: Context) -> bool:
    return context.is_integer(sp.expand_mul(exponent / 2))


def _whole_powers(terms: list[sp.Expr], context: Context) -> Iterator[Instance]:
    """For an integer k ≥ 0 and whole m, n ≥ 1: if |xᵐ| ≤ yⁿ, then |xᵐᵏ| ≤ yⁿᵏ. An even power is not negative."""
    for first, second in permutations(terms, 2):
        (x, a), (y, b) = first.args, second.args
        if x != y and (ratio := sp.cancel(a / b)).is_Rational and ratio > 0 and max(ratio.p, ratio.q) <= 4:
            m, n, k = ratio.p, ratio.q, sp.expand_mul(a / ratio.p)
            if context.is_integer(k):
                size = absolute(y**n) if _is_even(k, context) else y**n
                guard = every(at_most(0, k), at_most(-size, x**m), at_most(x**m, size))
                yield Instance("the monotonicity of a power", between(-second, first, second), guard)
    for term in (each for each in terms if len(terms) > 1 and _is_even(each.exp, context)):
        yield Instance(_NAME, at_most(0, term))


def _scale(p: sp.Expr, powers: list[sp.Expr]) -> tuple[sp.Expr, sp.Expr]:
    """c and cᵖ, made of those of these powers of positive numbers whose exponent is p or −p."""
    chosen = [each for each in powers if each.exp in (p, -p)]
    return sp.Mul(*(each.base if each.exp == p else 1 / each.base for each in chosen)), sp.Mul(*chosen)


def relating(terms: Iterable[sp.Expr], others: Iterable[sp.Expr], context: Context) -> Iterator[Instance]:
    """What is true of each of these powers alone, and beside another power."""
    own = [each for each in terms if each.is_Pow and each.exp.free_symbols]
    every_power = list(dict.fromkeys([*own, *others]))
    for term in (each for each in own if atoms_of(each.base)):
        x, a = term.args
        yield Instance(_NAME, at_most(0, term), at_most(0, x))
        yield Instance(_NAME, at_most(term, 1), every(at_most(0, x), at_most(x, 1), at_most(0, a)))
        yield Instance(_NAME, at_most(1, term), every(at_most(1, x), at_most(0, a)))
    for first, second in permutations(every_power, 2):
        if first in own or second in own:
            yield from _of_two(first, second, every_power, context)


def _of_two(first: sp.Expr, second: sp.Expr, others: list[sp.Expr], context: Context) -> Iterator[Instance]:
    (x, a), (y, b) = first.args, second.args
    if seems_zero(a - b, context):
        guard = every(at_most(0, x), at_most(x, y), at_most(0, a), *[equal(a, b)] * (a != b))
        yield Instance("the monotonicity of a power", at_most(first, second), guard)
    elif x == y:
        step = sp.cancel(a - b)
        rests = [(step, power(x, step))] if step.is_Rational and 0 < step <= 4 else []
        rests += [(c.exp, c) for c in others if c.base == x and seems_zero(step - c.exp, context)]
        for c, rest in rests:
            yield Instance(_NAME, equal(first, second * rest), every(at_most(0, x), equal(a, b + c)))
        if seems_zero(a + b - 1, context):
            yield Instance(_NAME, equal(x, first * second), every(at_most(0, x), equal(a + b, 1)))
    elif seems_zero(a * b - 1, context):
        inverse = every(at_most(0, x), at_most(0, y), below(0, a), equal(a * b, 1))
        yield Instance("the monotonicity of a power", at_most(first, y), every(inverse, at_most(x, second)))
        yield Instance("the monotonicity of a power", at_most(y, first), every(inverse, at_most(second, x)))
