"""A monotone function against its integral: between its values at the ends, and beside its Riemann sums."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

import sympy as sp

from boundcalc.objects.laws.comparison import is_constant
from boundcalc.objects.laws.extrema import is_allowed
from boundcalc.objects.laws.instance import DIRECT, Instance, Occurrences, law
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator, opened
from boundcalc.objects.search.grids import Grid, grids, ratio_of
from boundcalc.objects.shapes import direction
from boundcalc.objects.terms import at_most, atoms_of, below, between, binder, either, equal, every, parts_of
from boundcalc.objects.unification import FAILURES

_NAME = "comparing a monotone function with its integral"
_MOST_PAIRED = 3


def _monotone(occurring: Occurrences) -> list[tuple[sp.Expr, Operator, sp.Expr, int]]:
    found = ((term, *opened(term, occurring.context)) for term in occurring.of(sp.Integral))
    fixed = [each for each in found if each[1].is_finite and not occurring.context.is_random(sp.Tuple(*each[1].scope))]
    return [(*each, side) for each in fixed if (side := direction(each[2], each[1]))]


def _over(operator: Operator, body: sp.Expr, lower: sp.Expr, upper: sp.Expr) -> sp.Expr:
    inner, (variable, *_) = parts_of(operator.of(body))
    return binder(sp.Integral, inner, variable, lower, upper)


@law(DIRECT)
def at_the_ends(occurring: Occurrences) -> Iterator[Instance]:
    for term, operator, body, side in _monotone(occurring):
        a, b = operator.ends
        least, most = ((b - a) * operator.at(body, end) for end in (a, b)[::side])
        yield Instance(_NAME, between(least, term, most), at_most(a, b))


@law(DIRECT)
def additivity(occurring: Occurrences) -> Iterator[Instance]:
    for (whole, operator, body, _), (part, second, other, _) in permutations(_monotone(occurring), 2):
        (a, b), (c, d) = operator.ends, second.ends
        if body == other and occurring.context.is_evident(every(at_most(a, c), at_most(c, d), at_most(d, b))):
            rest = (_over(operator, body, *ends) for ends in ((a, c), (d, b)) if ends[0] != ends[1])
            yield Instance("splitting the range", equal(whole, part + sp.Add(*rest)))


@law(DIRECT)
def beside_the_sum(occurring: Occurrences) -> Iterator[Instance]:
    """Over [a, b] with integer ends, the integral lies between the sums over a ≤ k < b and over a < k ≤ b."""
    context = occurring.context
    for (term, operator, body, side), total in product(_monotone(occurring), occurring.of(sp.Sum)[:1]):
        a, b = operator.ends
        if context.is_integer(a) and context.is_integer(b):
            summation, _ = opened(total, context)
            inner, (variable, *_) = parts_of(summation.of(operator.at(body, *summation.variables)))
            sums = [binder(sp.Sum, inner, variable, a + shift, b - 1 + shift) for shift in (0, 1)][::side]
            yield Instance(_NAME, between(sums[0], term, sums[1]), at_most(a, b))


@law(DIRECT)
def riemann_sums(occurring: Occurrences) -> Iterator[Instance]:
    """On any monotone grid, the lower sum is at most the integral, and the upper sum at least that."""
    context, wanted = occurring.context, atoms_of(occurring.goal)
    for whole, series in product(occurring.of(sp.Integral)[:_MOST_PAIRED], occurring.of(sp.Sum)[:_MOST_PAIRED]):
        if whole not in wanted and series not in wanted:
            continue
        (operator, body), (total, term) = opened(whole, context), opened(series, context)
        if context.is_random(sp.Tuple(*operator.scope, *total.scope)) or total.ends[0].is_infinite:
            continue
        for grid in grids(total, term, operator, body):
            if is_allowed(operator, body, (grid.node,)) and not context.is_random(grid.node):
                with suppress(*FAILURES):
                    yield from _on_a_grid(operator, body, total, term, grid)


def _on_a_grid(operator: Operator, body: sp.Expr, total: Operator, term: sp.Expr, grid: Grid) -> Iterator[Instance]:
    """Of the grid's span and the integral's range, one holds the other.

    The integrand is monotone on the larger, and unless they are the same it is not negative there.
    """
    context, (j,), (first, last) = operator.outside, total.variables, total.ends
    low, high = (grid.node, total.at(grid.node, j + 1))[:: grid.way]
    width = high - low if grid.width is None else grid.width
    area, (a, b) = width * operator.at(body, total.at(grid.node, j + grid.tag)), operator.ends
    cells = (every(at_most(0, width), sp.true if grid.width is None else equal(width, high - low)), total.inside)
    least_at_tag = -grid.way if grid.tag else grid.way  # the direction of a function that is least at the tag
    has_lower_sum, sign = direction(body, operator) == least_at_tag, (at_most(0, body), operator.inside)
    if not total.is_finite:  # each partial sum is a lower sum
        if has_lower_sum and is_constant(scale := ratio_of(term, area, total), total):
            each = every(between(a, low, b), between(a, high, b), at_most(term, scale * area))
            goals = cells, (each, total.inside), sign, (below(0, scale), context)
            yield Instance(_NAME, at_most(total.of(term), scale * operator.of(body)), side_goals=goals)
        return
    c, d = (normal(total.at(grid.node, k), context) for k in (first, last + 1)[:: grid.way])
    span, there = opened(_over(operator, body, c, d), context)
    # With no cell the nodes need have no value, and j/n would still cancel to 0 and 1 at the ends.
    guard = either(at_most(first, last), every(equal(first, last + 1), equal(c, d)))
    options = []
    if has_lower_sum:
        inside = every(between(a, c, sp.oo), between(-sp.oo, d, b))
        options.append((at_most(total.of(area), operator.of(body)), inside, sign))
    if operator.is_finite and direction(there, span) == -least_at_tag:
        covers = every(at_most(c, a), at_most(b, d))
        options.append((at_most(operator.of(body), total.of(area)), covers, (at_most(0, there), span.inside)))
    same = every(*(equal(*ends) for ends in ((a, c), (b, d)) if ends[0] != ends[1]))
    for conclusion, nested, no_loss in options:
        if same is sp.true or (operator.is_finite and atoms_of(same)):
            yield Instance(_NAME, conclusion, guard, (cells, (same, context)))
        yield Instance(_NAME, conclusion, guard, (cells, (nested, context), no_loss))


@law(DIRECT)
def wider_range(occurring: Occurrences) -> Iterator[Instance]:
    """An integrand that is not negative has a larger integral over a larger range."""
    found = [(term, *opened(term, occurring.context)) for term in occurring.of(sp.Integral)[:_MOST_PAIRED]]
    for (whole, operator, body), (part, second, other) in permutations(found, 2):
        (a, b), (c, d) = operator.ends, second.ends
        if body == other and (c is not -sp.oo or a == c) and (d is not sp.oo or b == d):
            ends = (between(a, c, sp.oo) if a != c else sp.true), (between(-sp.oo, d, b) if b != d else sp.true)
            goals = (every(*ends), occurring.context), (at_most(0, body), operator.inside)
            yield Instance("extending the range", at_most(part, whole), side_goals=goals)
