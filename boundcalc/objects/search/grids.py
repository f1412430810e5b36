"""Grids on which a sum may be a Riemann sum of an integral. The law of `laws/integrals.py` checks what is proposed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import sympy as sp

from boundcalc.expressions.declared.terms import Apply
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator
from boundcalc.objects.terms import below
from boundcalc.objects.unification import matches

_MOST_POINTS = 2


@dataclass(frozen=True)
class Grid:
    """The cell of index j lies between `node` at j and at j + 1. `way` is 1 if the nodes rise, and −1 if they fall.

    The function is taken at the node of index j + `tag`, where `tag` is 0 or 1. A `width` is a shorter way to write
    the length of a cell, as a[j] is where the nodes are the partial sums of a.
    """

    node: sp.Expr
    way: int
    tag: int
    width: sp.Expr | None = None


def grids(total: Operator, term: sp.Expr, integral: Operator, integrand: sp.Expr) -> Iterator[Grid]:
    """Those whose nodes are the points at which the term takes a function of the integrand."""
    (j,), (x,) = total.variables, integral.variables
    pairs = product(*(sorted(part.atoms(Apply), key=sp.default_sort_key) for part in (integrand, term)))
    points = dict.fromkeys(point for pattern, target in pairs for point in matches(pattern, target, x))
    for point in [point for point in points if point.has(j)][:_MOST_POINTS]:
        step = _tidy(total.at(point, j + 1) - point)
        ways = [way for way in (1, -1) if total.inside.is_evident(below(0, way * step))] or [-1, 1]
        width = term / integral.at(integrand, point) if point.has(sp.Sum) else None
        yield from (Grid(total.at(point, j - tag), way, tag, width) for way, tag in product(ways, (0, 1)))


def ratio_of(term: sp.Expr, area: sp.Expr, total: Operator) -> sp.Expr:
    """The term of a series over the area of its cell, with what cancels taken out."""
    return _tidy(term) / _tidy(normal(area, total.inside))


def _tidy(expr: sp.Expr) -> sp.Expr:
    return sp.factor_terms(sp.expand_power_exp(expr))
