"""Suprema, infima and minima: each is a bound on every term, and one over finitely many terms is attained.

For the conjugate f*(v) = sup (u v − f(u)), the bound on a term is the Fenchel–Young inequality. That the conjugate
increases and is convex follows from this and from `comparison.py`.
"""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp

from boundcalc.expressions.binders import BINDERS, ArgMin, Inf, MinOver, Sup
from boundcalc.expressions.declared.statements import Member
from boundcalc.expressions.declared.terms import Apply, ClassSup, Indicator, Mean
from boundcalc.objects.laws.instance import DIRECT, POINTWISE, Instance, Occurrences, law
from boundcalc.objects.operators import Operator, opened
from boundcalc.objects.search.matching import points_for
from boundcalc.objects.terms import (
    at_most,
    atoms_of,
    below,
    each_of,
    equal,
    every,
    gap_of,
    has_infinite_part,
    is_atom,
    mapped,
    put,
)
from boundcalc.objects.unification import solved


@law(DIRECT)
def each_term(occurring: Occurrences) -> Iterator[Instance]:
    for term in occurring.of(Sup | Inf | MinOver | ClassSup):
        operator, body = opened(term, occurring.context)
        for point in points_for(operator, body, occurring):
            if is_allowed(operator, body, point):
                value = operator.at(body, *point)
                sides = (value, term) if isinstance(term, Sup | ClassSup) else (term, value)
                yield Instance(_name(operator, body), at_most(*sides), operator.holds(*point))


def is_allowed(operator: Operator, body: sp.Basic, point: tuple[sp.Expr, ...]) -> bool:
    """Whether the point may stand for the variables. A random one would change the meaning of a mean in the body."""
    context = operator.outside
    return not sp.Tuple(*point).has(*operator.variables) and all(
        context.may_stand_for(
            x, value, sp.Tuple(body, *operator.scope[: operator.head is ClassSup]), x in operator.inside.integers
        )
        for x, value in zip(operator.variables, point, strict=True)
    )


def _name(operator: Operator, body: sp.Expr) -> str:
    (u, *_), terms = operator.variables, sp.Add.make_args(body)
    if operator.head is Sup and any(isinstance(-term, Apply) and (-term).args[1:] == (u,) for term in terms):
        return "the Fenchel–Young inequality"
    return "the definition of " + ("a supremum" if operator.head in (Sup, ClassSup) else "an infimum or a maximum")


@law(DIRECT)
def attained(occurring: Occurrences) -> Iterator[Instance]:
    for term in occurring.of(MinOver):
        operator, body = opened(term, occurring.context)
        if operator.is_finite and is_allowed(operator, body, (place := operator.like(ArgMin).of(body),)):
            conclusion = every(equal(term, operator.at(body, place)), operator.holds(place))
            yield Instance("the choice of an index that attains the extremum", conclusion, at_most(*operator.ends))


@law(POINTWISE)
def passing_to_the_supremum(occurring: Occurrences) -> Iterator[Instance]:
    """A supremum over a class is a limit of its terms. So it meets each closed condition that all of them meet."""
    goal = occurring.goal
    if not isinstance(goal, sp.Le | sp.Ge) or goal.has(sp.oo, -sp.oo) or has_infinite_part(goal):
        return
    for term in (atom for atom in atoms_of(goal) if isinstance(atom, ClassSup)):
        operator, body = opened(term, occurring.context)
        if term not in occurring.finite and not all(isinstance(part, Member) for part in each_of(term.args[2])):
            continue  # no member need meet its condition
        context, z = operator.inside.fresh("z")
        sides = [context.lowered(side).xreplace({context.lowered(term): z}) for side in goal.args]
        if not all(_is_continuous(side, z) for side in sides):
            continue
        if (line := solved(gap_of(goal), term)) and occurring.context.is_evident(below(line[1], 0)):
            continue  # the monotonicity of a supremum says the same
        if line is None or len(atoms_of(goal)) == 1:
            each = _with_a_term(goal, term, body)
            yield Instance("passing to the supremum", goal, side_goals=((each, operator.inside),))


def _with_a_term(expr: sp.Basic, atom: sp.Basic, body: sp.Expr) -> sp.Basic:
    """With the body in place of the atom, but not inside another atom."""
    if expr == atom or is_atom(expr) or not expr.has(atom):
        return body if expr == atom else expr
    return mapped(expr, lambda part: _with_a_term(part, atom, body))


def _is_continuous(expr: sp.Basic, z: sp.Symbol) -> bool:
    """Whether it is continuous in z on the whole line."""
    if expr == z or z not in expr.free_symbols:
        return not expr.has(*BINDERS)
    is_power = expr.is_Pow and expr.exp.is_Integer and expr.exp > 0
    is_total = is_power or isinstance(expr, sp.Add | sp.Mul | sp.Abs | sp.Max | sp.Min | sp.exp)
    return is_total and all(_is_continuous(part, z) for part in expr.args)


@law(POINTWISE)
def below_the_average(occurring: Occurrences) -> Iterator[Instance]:
    for term in occurring.of(MinOver):
        operator, body = opened(term, occurring.context)
        if operator.is_finite and term in atoms_of(occurring.goal):
            total = operator.like(sp.Sum)
            conclusion = at_most(total.size * term, total.of(body))
            yield Instance("comparing an extremum with the average", conclusion, at_most(*operator.ends))


@law(DIRECT)
def extremum_under_a_mean(occurring: Occurrences) -> Iterator[Instance]:
    """F at a finite extremum is one of the values of F, and so at most their sum if none is negative."""
    for mean, bodies in occurring.bodies(Mean).items():
        for body in bodies if mean.is_expectation else ():
            terms = [atom for atom in atoms_of(body) if isinstance(atom, MinOver) and mean.varies(atom)]
            if len(terms) == 1 and not body.has(Indicator, Mean) and not mean.varies(terms[0].args[1]):
                operator, term = opened(terms[0], mean.inside)
                value = put(body, {terms[0]: term})
                if operator.is_finite and operator.inside.is_evident(at_most(0, value)):
                    conclusion = at_most(mean.of(body), operator.like(sp.Sum).of(mean.of(value)))
                    name, has_value = "bounding a maximum by the sum", ((at_most(0, value), operator.inside),)
                    is_steep = body.has(sp.exp) or body.is_Pow
                    yield Instance(name, conclusion, at_most(*operator.ends), has_value, expands=is_steep)
