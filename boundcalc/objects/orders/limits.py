"""Whether a statement holds for all large values of one symbol, by the signs of leading terms.

The other symbols are held still, and each sign that their facts leave open is followed as a case.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp

from boundcalc.algebra.budget import charge
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.declared.statements import Implication, is_scalar
from boundcalc.objects.terms import either, mapped, opposite, put
from boundcalc.objects.unification import FAILURES
from boundcalc.solver.rates.cases import in_every_case

_LARGE = sp.Symbol("<large>", positive=True)


def without_implications(statement: sp.Basic) -> sp.Basic:
    if isinstance(statement, Implication):
        return without_implications(either(opposite(statement.args[0]), statement.args[1]))
    return mapped(statement, without_implications) if isinstance(statement, sp.And | sp.Or) else statement


def hold_eventually(statements: Sequence[sp.Basic], x: sp.Symbol, known: Assumptions) -> bool:
    """Whether each is proved to, wherever `known` holds. That must not speak of x, and parts without x need values."""
    try:
        parts = [without_implications(statement) for statement in statements]
        if not is_scalar(*parts):
            return False
        charge(10 * len(parts))
        signed = {y: known.symbol(y.name) for part in parts for y in part.free_symbols} | {x: _LARGE}
        parts = [put(part, signed) for part in parts]
        cases = in_every_case(lambda calculus: all(map(calculus.holds, parts)), _LARGE, known)
    except FAILURES:
        return False
    return all(case.answer is True for case in cases)
