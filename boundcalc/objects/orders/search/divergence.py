"""Paths on which a claim seems to fail whatever its constant is, each made as simple as it can be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy as sp

from boundcalc.algebra.budget import charge
from boundcalc.objects.orders.search.numerics import NO_VALUE, compiled, mp, truth
from boundcalc.objects.orders.search.paths import FAR, Recipe, Sampler, T
from boundcalc.objects.terms import put, relations_of
from boundcalc.objects.unification import FAILURES

_GROWTH, _MOST_PROPOSED, _FEW = 1.08, 6, 100
_SIMPLEST = (sp.S.One, sp.Integer(2), sp.S.Half, sp.Integer(3), T, 1 / T)


def _fails(claim: sp.Basic, constant: sp.Symbol | None, points: list[dict[sp.Symbol, Any]]) -> bool:
    """Whether the claim is false at the far point with a constant that is too large for the near one."""
    near, far = points
    if constant is None:
        return all(truth(compiled(claim), point) is False for point in points)
    if truth(compiled(claim), far | {constant: mp.mpf(10) ** 20}) is False:
        return True
    for relation in relations_of(claim):
        with suppress(*NO_VALUE):
            left, right = (compiled(side) for side in relation.args)
            enough = _GROWTH * left(near | {constant: 1}) / right(near | {constant: 1})
            if relation.has(constant) and enough > 0 and truth(compiled(relation), far | {constant: enough}) is False:
                return truth(compiled(claim), far | {constant: enough}) is False
    return False


def proposed_paths(sampler: Sampler, claim: sp.Basic, constant: sp.Symbol | None, draws: int) -> Iterator[Recipe]:
    """Each symbol as a formula in t alone."""
    seen: list[Recipe] = []
    for relation in relations_of(claim) if constant is not None else ():
        sampler.aim_past(put(relation, {constant: sp.S.One}))
    for place in _places(sampler, draws):
        found = sampler.draw(FAR, (0.35, 0.6, 0.85)[place % 3])
        is_blind = sampler.driven is not None and place == draws - 1 > _FEW  # it may turn false too late to be seen
        if found is None or not (is_blind or _fails(claim, constant, found[1])):
            continue
        for recipe in _simplified(sampler, found[0], claim, constant), found[0]:
            path: Recipe = {}
            with suppress(*FAILURES):
                for x, value in recipe.items():
                    path[x] = put(value, path).replace(sp.ceiling, sp.ceiling)
            if len(path) == len(recipe) and path not in seen:
                seen.append(path)
                yield path
        if len(seen) >= _MOST_PROPOSED:
            return


def _places(sampler: Sampler, draws: int) -> range:
    """Few symbols need few draws, and the last draw is always made."""
    free = len(sampler.symbols) - (sampler.driven is not None)
    return range(max(draws - 1 - 150 * free**2, 0), draws)


def _simplified(sampler: Sampler, recipe: Recipe, claim: sp.Basic, constant: sp.Symbol | None) -> Recipe:
    for x in [x for x in recipe if x != sampler.driven] * 2:
        for value in _SIMPLEST:
            if value == recipe[x] or (x in sampler.held and value.has(T)):
                break
            charge(0.5)
            is_allowed = x.name not in sampler.integers or value.is_Integer or value == T
            points = sampler.replayed(recipe | {x: value}, FAR) if is_allowed else None
            if points and _fails(claim, constant, points):
                recipe = recipe | {x: value}
                break
    return recipe
