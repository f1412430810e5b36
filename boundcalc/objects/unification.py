"""The values of a variable at which a pattern is a given term. A refutation of a paper's link must meet them all."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import sympy as sp

from boundcalc.algebra.factoring import Unwieldy
from boundcalc.algebra.solving import collected
from boundcalc.errors import BoundcalcError
from boundcalc.expressions.declared.terms import Apply, Element
from boundcalc.objects.terms import (
    Unsupported,
    put,
)

FAILURES = (Unsupported, Unwieldy, BoundcalcError)


def solved(gap: sp.Expr, term: sp.Expr) -> tuple[sp.Expr, sp.Expr] | None:
    """The value of `term` at which `gap` is 0, and its coefficient, if `gap` is linear in it."""
    z = sp.Symbol("<z>", real=True)
    parts = collected(put(gap, {term: z}), z)
    return (-parts.get(sp.S.One, sp.S.Zero) / parts[z], parts[z]) if z in parts and set(parts) <= {1, z} else None


def matches(pattern: sp.Basic, target: sp.Basic, x: sp.Symbol) -> Iterator[sp.Expr]:
    if x not in pattern.free_symbols:
        return
    is_arithmetic = (pattern.is_Add or pattern.is_Mul) and isinstance(target, sp.Expr)
    if pattern == x:
        yield target
    elif is_arithmetic and (found := solved(pattern - target, x)):
        yield sp.expand_mul(found[0])
    elif is_arithmetic:
        for part, other in product(pattern.args, pattern.func.make_args(target)):
            yield from matches(part, other, x)
    elif pattern.func == target.func and len(pattern.args) == len(target.args):
        is_alike = not isinstance(pattern, Apply | Element) or pattern.args[0] in (target.args[0], x)
        for part, other in zip(pattern.args, target.args, strict=True) if is_alike else ():
            yield from matches(part, other, x)
