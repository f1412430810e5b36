"""The rule of signs: what is plainly positive or not negative, wherever it has a value, and by which facts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy as sp

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.expressions.declared.statements import ForAll
from boundcalc.expressions.declared.terms import Apply, DeclaredTerm, Indicator, Mean, Norm, Probability, Variance
from boundcalc.syntax.document.building import smaller_first
from boundcalc.syntax.document.terms import PaperTerm
from boundcalc.syntax.document.translation.kinds import family_of

UNSIGNED, NONNEGATIVE, POSITIVE = range(3)
ORDERS = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
_PASSES = 3


class PlainSign(NamedTuple):
    level: int
    uses: frozenset[Any] = frozenset()


class SignTable:
    """Of two facts that give one sign, the earlier is used."""

    def __init__(self, facts: Iterable[sp.Basic]) -> None:
        self._signs: dict[sp.Basic, PlainSign] = {}
        self._nonnegative_functions: dict[sp.Basic, sp.Basic] = {}
        for fact in [*facts] * _PASSES:
            if isinstance(fact, ORDERS):
                level, uses = self.of(fact.lts)
                is_strict = isinstance(fact, sp.Lt | sp.Gt) and level > UNSIGNED
                self.learn(fact.gts, PlainSign(POSITIVE if is_strict else level, uses | {fact}))
            elif isinstance(fact, sp.Eq):
                for side, other in fact.args, fact.args[::-1]:
                    level, uses = self.of(other)
                    self.learn(side, PlainSign(level, uses | {fact}))
            elif isinstance(fact, sp.Ne) and fact.rhs == 0 and (sign := self.of(fact.lhs)).level:
                self.learn(fact.lhs, PlainSign(POSITIVE, sign.uses | {fact}))
            elif (function := _nonnegative_function(fact)) is not None:
                self._nonnegative_functions.setdefault(function, fact)

    def learn(self, quantity: sp.Basic, sign: PlainSign) -> None:
        if isinstance(quantity, sp.Symbol | DeclaredTerm) and sign.level > self.of(quantity).level:
            self._signs[quantity] = sign

    def of(self, expr: sp.Basic) -> PlainSign:
        if expr in self._signs:
            return self._signs[expr]
        if expr.is_Rational or expr in (sp.E, sp.pi):
            return PlainSign(POSITIVE if expr.is_positive else NONNEGATIVE if expr.is_zero else UNSIGNED)
        if isinstance(expr, sp.exp):
            return PlainSign(POSITIVE if not expr.has(sp.oo, -sp.oo, sp.Sum) else NONNEGATIVE)
        if isinstance(expr, Norm | Probability | Variance | Indicator):
            return PlainSign(NONNEGATIVE)
        if isinstance(expr, Apply) and expr.args[0] in self._nonnegative_functions:
            return PlainSign(NONNEGATIVE, frozenset({self._nonnegative_functions[expr.args[0]]}))
        if isinstance(expr, Mean | sp.Sum):
            level, uses = self.of(expr.args[0])
            return PlainSign(min(level, NONNEGATIVE), uses)
        if isinstance(expr, sp.Pow | sp.Abs):
            is_even = isinstance(expr, sp.Abs) or (expr.exp.is_Integer and expr.exp.is_even)
            base = self.of(expr.args[0])
            return PlainSign(NONNEGATIVE) if is_even and base.level < POSITIVE else base
        if not isinstance(expr, sp.Add | sp.Mul | sp.Min | sp.Max):
            return PlainSign(UNSIGNED)
        signs = [self.of(part) for part in expr.args]
        if isinstance(expr, sp.Max):
            return max(signs, key=lambda sign: sign.level)
        least, most = min(sign.level for sign in signs), max(sign.level for sign in signs)
        level = most if isinstance(expr, sp.Add) and least > UNSIGNED else least
        return PlainSign(level, frozenset().union(*(sign.uses for sign in signs)))

    def showing(self, condition: sp.Basic) -> frozenset[sp.Basic] | None:
        """The facts by which a comparison with 0 is plain, if it is."""
        if isinstance(condition, sp.Or):
            return next((uses for part in condition.args if (uses := self.showing(part)) is not None), None)
        if isinstance(condition, ORDERS) and condition.lts == 0:
            wanted, sign = POSITIVE if isinstance(condition, sp.Lt | sp.Gt) else NONNEGATIVE, self.of(condition.gts)
        elif isinstance(condition, sp.Ne) and condition.rhs == 0:
            wanted, sign = POSITIVE, self.of(condition.lhs)
        else:
            return None
        return sign.uses if sign.level >= wanted else None

    def fact_on(self, quantity: sp.Basic) -> dict[sp.Basic, frozenset[sp.Basic]]:
        """Its sign as a fact, with the facts that give it; or nothing."""
        level, uses = self.of(quantity)
        return {(sp.Gt if level == POSITIVE else sp.Ge)(quantity, 0, evaluate=False): uses} if level else {}


def sign_of_every_term(name: PaperTerm, fact: PaperStatement) -> int:
    """The sign that a statement such as "aᵢ > 0 for all i" gives to each term of this name's sequence."""
    if fact.term.value not in ("<", "<=", ">", ">=") or fact.conditions or fact.on_event or fact.span:
        return UNSIGNED
    small, large = smaller_first(fact.term)
    is_every = large.kind == "name" and len(set(large.parts) & set(fact.variables)) == len(large.parts)
    if not is_every or family_of(large) != family_of(name) or small.kind != "number":
        return UNSIGNED
    return POSITIVE if "=" not in fact.term.value or float(small.value) else NONNEGATIVE


def _nonnegative_function(fact: sp.Basic) -> sp.Basic | None:
    """The function of which the fact says that it is nowhere negative."""
    variables = []
    while isinstance(fact, ForAll) and fact.args[1] is sp.true:
        variables.append(fact.args[0])
        fact = fact.args[2]
    for part in sp.And.make_args(fact) if variables else ():
        if isinstance(part, ORDERS) and part.lts.is_Rational and part.lts >= 0 and isinstance(part.gts, Apply):
            function, *arguments = part.gts.args
            if arguments == variables:
                return function
    return None
