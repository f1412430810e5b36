"""Numbers for a family of models at which the facts seem to hold and the claim to fail.

Simple numbers are drawn by the thousand and tried in floats, and z3 is asked where that finds none. A `for all` is
stood in for by a few of its instances, to which the points where an earlier candidate failed are added.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.algebra.definedness import is_algebraic
from boundcalc.algebra.predicates import TRUE, condition_of, ordered
from boundcalc.algebra.regions import Region
from boundcalc.expressions.binders import BINDERS, Sup
from boundcalc.expressions.declared.statements import Exists, ForAll, Implication
from boundcalc.objects.context import Context
from boundcalc.objects.scalars import with_closed_forms
from boundcalc.objects.terms import decided, each_of, either, every, gap_of, mapped, opposite, put
from boundcalc.objects.unification import FAILURES, solved
from boundcalc.prover.rules.smt import find_point
from boundcalc.prover.search.sampling import values_of

Point = dict[sp.Symbol, sp.Expr]
_NUMBERS = tuple(
    map(
        sp.Rational,
        [
            "1",
            "0",
            "2",
            "1/2",
            "-1",
            "3",
            "1/4",
            "4",
            "-2",
            "3/4",
            "10",
            "1/10",
            "-1/2",
            "9/10",
            "100",
            "1/100",
            "-10",
            "3/2",
            "-3",
            "10000",
        ],
    )
)
_FLOATS, _DRAWS, _SLACK = np.array(_NUMBERS, dtype=float), 6000, 1e-11
_SCALES = (sp.Integer(100), sp.Rational(1, 100))
_SCALED = tuple(scale * x for scale in (1, *_SCALES) for x in _NUMBERS)
_SCALED_FLOATS = np.array(_SCALED, dtype=float)
_REALS = tuple(map(sp.Rational, ["-10", "-1", "-1/100", "0", "1/100", "1/2", "1", "3", "20"]))
_INTEGERS = tuple(map(sp.Integer, (-1, 0, 1, 2, 3, 4, 5, 6, 13, 101)))


def sampled(statement: sp.Basic, extra: Sequence[sp.Expr], near: sp.Expr | None = None) -> sp.Basic:
    """The statement with each quantifier over a few points. A variable inside another takes the next points."""
    if isinstance(statement, ForAll | Exists):
        variable, domain, body = statement.args
        points = sorted(
            {
                *(_INTEGERS if variable.is_integer else _REALS),
                *(x for x in extra if x.is_Integer or not variable.is_integer),
            }
        )
        if near in points and not variable.is_integer:
            points = (
                [x for x in points if x > near][:1]
                + [x for x in extra if x in points][-2:]
                + points[-1:] * (near == points[0])
            )
        cases = []
        for point in points:
            with suppress(*FAILURES):
                inside = decided(put(domain, {variable: point}))
                if inside is not sp.false:
                    case = sampled(put(body, {variable: point}), extra, None if variable.is_integer else point)
                    cases.append(
                        either(opposite(inside), case) if isinstance(statement, ForAll) else every(inside, case)
                    )
        return (every if isinstance(statement, ForAll) else either)(*cases)
    if isinstance(statement, Implication):
        return either(opposite(sampled(statement.args[0], extra)), sampled(statement.args[1], extra))
    return mapped(statement, lambda part: sampled(part, extra)) if isinstance(statement, sp.And | sp.Or) else statement


def _seems(statement: sp.Basic, symbols: Sequence[sp.Symbol], points: np.ndarray) -> np.ndarray:
    if statement in (sp.true, sp.false):
        return np.full(points.shape[1], bool(statement))
    if isinstance(statement, sp.And | sp.Or):
        parts = [_seems(part, symbols, points) for part in statement.args]
        return (np.all if isinstance(statement, sp.And) else np.any)(parts, axis=0)
    left, right = (values_of(side, symbols, points) for side in statement.args)
    tie = (left == right) | (
        np.isfinite(left - right) & (abs(left - right) <= _SLACK * np.maximum(abs(left), abs(right)) + 1e-14)
    )
    less, more = (left < right) & ~tie, (left > right) & ~tie
    return {"<": less, ">": more, "==": tie, "!=": less | more, "<=": less | tie, ">=": more | tie}[statement.rel_op]


def candidates(wanted: sp.Basic, symbols: Sequence[sp.Symbol], integers: frozenset, budget: Budget) -> Iterator[Point]:
    """Points at which a scalar statement without quantifiers seems to hold."""
    plain = every(*(part for part in each_of(wanted) if not part.has(*BINDERS)))
    parameters = ordered(x for term in wanted.atoms(Sup) for x in term.free_symbols if x.name.startswith("<"))
    if parameters:  # the solver closes the conjugate of a function that has numbers in it
        shapes = dict.fromkeys(tuple(p[x] for x in parameters) for p in _points(plain, symbols, integers, budget, 50))
        for values in islice(shapes, 2):
            fixed = dict(zip(parameters, values, strict=True))
            with suppress(*FAILURES):
                budget.spend(150)
                closed = _closed(put(wanted, fixed), integers)
                rest = [x for x in symbols if x not in fixed]
                yield from (point | fixed for point in _points(closed, rest, integers, budget, 3))
    else:
        yield from _points(wanted, symbols, integers, budget, 3)


def _closed(wanted: sp.Basic, integers: frozenset) -> sp.Basic:
    bounds = (part for part in each_of(wanted) if part.is_Relational and len(part.free_symbols) == 1)
    context = Context(integers=integers).given(every(*(part for part in bounds if not part.has(*BINDERS))))
    return with_closed_forms(wanted, context)


def _points(
    wanted: sp.Basic, symbols: Sequence[sp.Symbol], integers: frozenset, budget: Budget, most: int
) -> Iterator[Point]:
    parts, known = [decided(part) for part in each_of(wanted)], dict[sp.Symbol, sp.Expr]()
    for place, part in enumerate(parts):  # no draw lies on an equation, so each is solved for a symbol
        for x in ordered(part.free_symbols - integers) if isinstance(part := parts[place], sp.Eq) else ():
            with suppress(*FAILURES):
                if not part.has(*BINDERS) and (found := solved(sp.expand_mul(gap_of(part)), x)) and not found[0].has(x):
                    parts = [put(each, {x: found[0]}) for each in (*parts[:place], sp.true, *parts[place + 1 :])]
                    known = {y: put(value, {x: found[0]}) for y, value in known.items()} | {x: found[0]}
                    break
    free = ordered(set(symbols) - known.keys())
    for point in islice(_drawn(parts, free, integers, budget), most):
        with suppress(*FAILURES):
            yield point | {x: put(value, point) for x, value in known.items()}
    with suppress(*FAILURES):
        condition = condition_of(wanted)
        if condition != TRUE and len(symbols) <= 14 and all(is_algebraic(leaf.expr) for leaf in condition.leaves()):
            model = find_point(condition, Region((), integers), budget, 40, bool(integers)).point
            yield from [{x: model.get(x, sp.S.One) for x in symbols}] if model else []


def _drawn(parts: list[sp.Basic], symbols: list[sp.Symbol], integers: frozenset, budget: Budget) -> Iterator[Point]:
    """The cheap conditions thin the draws first; those that a symbol alone must meet choose its values."""
    random, choices = np.random.default_rng(0), np.zeros((len(symbols), _DRAWS), dtype=int)
    skew, scalable = random.choice([1, 2, 4], _DRAWS), list[int]()
    with np.errstate(all="ignore"):
        for row, x in enumerate(symbols):
            own = every(*(part for part in parts if part.free_symbols == {x} and not part.has(*BINDERS)))
            allowed = np.flatnonzero(_seems(own, [x], _FLOATS[None]) & ((_FLOATS % 1 == 0) | (x not in integers)))
            if not allowed.size:
                return
            in_all_units = _SCALED_FLOATS.reshape(-1, len(_NUMBERS))[:, allowed].reshape(1, -1)
            scalable += [row] * bool(x not in integers and _seems(own, [x], in_all_units).all())
            choices[row] = allowed[(random.random(_DRAWS) ** skew * allowed.size).astype(int)]
        choices = choices[:, np.argsort(choices.sum(axis=0), kind="stable")]
        choices = np.hstack([choices, _rescaled(choices, scalable)])
        for part in sorted(parts, key=lambda part: part.has(*BINDERS)):
            if part.has(*BINDERS):
                choices = choices[:, :: max(1, choices.shape[1] // 40)]
            budget.spend(100 if part.has(*BINDERS) else 3)
            choices = choices[:, _seems(part, symbols, _SCALED_FLOATS[choices])]
            if not choices.shape[1]:
                return
    for column in dict.fromkeys(map(tuple, choices.T[:50])):
        yield {x: _SCALED[place] for x, place in zip(symbols, column, strict=True)}


def _rescaled(choices: np.ndarray, rows: list[int]) -> np.ndarray:
    """Some of the draws again, in other units: a claim that is not homogeneous often fails only there."""
    again = choices[:, : _DRAWS // 2 * bool(rows)].copy()
    again[rows] += len(_NUMBERS) * (1 + np.arange(again.shape[1]) % len(_SCALES))
    return again
