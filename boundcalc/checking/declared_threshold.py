"""The sharp constant of a claim about declared objects. The search is the same; a counterexample is a witness."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy as sp

from boundcalc.algebra.budget import Exhausted
from boundcalc.checking.claims import verdict_on
from boundcalc.checking.threshold import Threshold
from boundcalc.errors import ContradictionError, UndefinedError
from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.declared.statements import is_scalar
from boundcalc.expressions.reading import Reading
from boundcalc.objects.terms import put
from boundcalc.objects.unification import FAILURES
from boundcalc.objects.witnesses.confirmation import Judge, needs_as_statements
from boundcalc.objects.witnesses.refutation import Refuter, Witness
from boundcalc.prover.consistency import Premises, truth_at

_QUICK, _THOROUGH = 120, 900


class DeclaredThreshold(Threshold):
    def prepare(self, claim: sp.Basic, assumptions: Assumptions) -> None:
        own = tuple(fact for fact in assumptions.facts if is_scalar(fact) and fact.free_symbols == {real(self.name)})
        self.setting = Premises(Assumptions(own, assumptions.integers), real(self.name))
        self.refuter = self._refuter(self.reading, assumptions)

    @staticmethod
    def _refuter(reading: Reading, assumptions: Assumptions) -> Refuter:
        domain = [*(need.condition for need in reading.domain), *needs_as_statements(reading.expr, assumptions)]
        return Refuter(reading.expr, assumptions, domain)

    def at(self, value: sp.Expr) -> tuple[Reading, Assumptions]:
        rule = {real(self.name): value}
        if not self.setting.allows(rule):
            raise ContradictionError(f"The assumptions rule out {self.name} = {value}.")
        domain = tuple(replace(need, condition=put(need.condition, rule)) for need in self.reading.domain)
        reading = Reading(put(self.reading.expr, rule), domain, self.reading.names - {self.name})
        facts = (put(fact, rule) for fact in self.assumptions.facts if fact not in self.setting.assumptions.facts)
        return reading, Assumptions(tuple(facts), self.assumptions.integers - {self.name})

    def verdict(self, value: Fraction, share: float) -> tuple[str, Any]:
        seconds = self.budget.work / 1000 * share
        if seconds <= 0 or self.budget.seconds <= 0:
            raise Exhausted
        status = "unknown"
        with suppress(UndefinedError, ContradictionError):
            status = verdict_on(*self.at(sp.Rational(value)), seconds).status
        self.budget.spend(1000 * seconds if status == "unknown" else 500)
        return status, next(self.counterexamples(value, True), None) if status == "refuted" else None

    def counterexamples(self, value: Fraction, thorough: bool) -> Iterator[Any]:
        refuter = self._refuter(*self.at(sp.Rational(value)))
        found = refuter.search(self.budget.share(_THOROUGH if thorough else _QUICK))
        self.budget.spend(0)
        yield from [] if found is None else [found]

    def _moved(self, witness: Witness, value: Fraction) -> dict[sp.Symbol, sp.Expr]:
        return {**witness.point, real(self.name): sp.Rational(value)}

    def fails(self, point: Any, value: Fraction) -> bool:
        if real(self.name) not in self.refuter.claim.free_symbols:
            return self.is_refuted(point, value)
        self.budget.spend(2)
        with suppress(*FAILURES):
            claim = point and point.model.surely(put(self.refuter.claim, self._moved(point, value)))
            return bool(point) and is_scalar(claim) and truth_at(claim, {}) is False
        return False

    def is_refuted(self, point: Any, value: Fraction) -> bool:
        with suppress(*FAILURES):
            return bool(point and self.refuter.checked(point.model, self._moved(point, value), Judge(self.budget)))
        return False
