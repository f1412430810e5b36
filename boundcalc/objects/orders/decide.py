"""Deciding a claim that has an order, or has one among its assumptions.

"Proved" holds for every value of the assumed constants, and takes a point that meets the assumptions, and a path on
which they let each large symbol grow. "Refuted" takes a path, or a point, with one value of each assumed constant.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.errors import ContradictionError
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.declared.statements import Declaration, Dominated, is_scalar
from boundcalc.expressions.declared.terms import BigO
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading
from boundcalc.objects.orders.constants import ConstantSearch, Facts, Found, Plain
from boundcalc.objects.orders.lowering import Problem
from boundcalc.objects.orders.paths import refutation
from boundcalc.objects.orders.thresholds import Growth, ThresholdSearch
from boundcalc.objects.terms import Unsupported, below, either, equal
from boundcalc.objects.unification import FAILURES
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.verdict import Grounds, Verdict

_FEW_DRAWS, _MANY_DRAWS, _PATH_WORK = 60, 900, 2500
_LIMIT_CONSTANTS = tuple(map(sp.Integer, (1, 2, 8, 1024)))
_VACUOUS = "a proof that might be vacuous or incomplete"


def decide_orders(reading: Reading, assumptions: Assumptions, seconds: float, plain: Plain) -> Verdict:
    """The verdict. `plain` decides claims that have no order."""
    try:
        problem = Problem(reading, assumptions)
    except Unsupported as cause:
        return Verdict("unknown", reading.expr, "no law of orders speaks of it", detail=str(cause))
    budget = Budget.worth(seconds)
    with budget.in_use(), suppress(Unsupported):
        if (verdict := _Decision(problem, plain, budget).verdict()) is not None:
            return verdict
    limit = f", within the limit of {seconds:g} s" if budget.work <= 0 or budget.seconds <= 0 else ""
    wanted = "threshold" if problem.large else "constant" if problem.claim.has(problem.constant) else "proof"
    return Verdict("unknown", reading.expr, f"neither a {wanted} nor a path that refutes it was found{limit}")


class _Decision:
    def __init__(self, problem: Problem, plain: Plain, budget: Budget) -> None:
        self.problem, self.budget, self._plain = problem, budget, plain
        self.search = ConstantSearch(problem, self.plain, budget)
        self.weak: dict[sp.Basic, sp.Basic] = {}  # "n is small, or a fact holds", with that fact
        for n, facts in problem.late.items():
            self.weak |= {either(below(n, problem.starts[n]), fact): fact for fact in facts if n != problem.large}
        self.known = problem.assumptions([*self.weak, *problem.late.get(problem.large, ())])

    def plain(self, reading: Reading, known: Assumptions, seconds: float) -> Verdict:
        with Budget(float("inf")).charged():  # it has a budget of its own
            return self._plain(reading, known, seconds)

    def verdict(self) -> Verdict | None:
        problem = self.problem
        has_constant = problem.claim.has(problem.constant)
        if problem.large or problem.late or has_constant:
            start = Reading(
                sp.true, tuple(need for need in problem.domain if problem.large not in need.condition.free_symbols)
            )
            if (verdict := self._explained(start, self.known)).status != "proved":
                return replace(verdict, status="unknown", claim=problem.as_read, counterexample=None, witness=None)
        self.growths = {n: Growth(problem, n, self.budget) for n in (*problem.late, problem.large) if n is not None}
        if stuck := [n for n, growth in self.growths.items() if growth.path() is None]:
            detail = f"No path was found on which the assumptions hold and {stuck[0]} grows."
            return Verdict("unknown", problem.as_read, _VACUOUS, detail=detail)
        if not problem.large and not has_constant:
            return self._without_order()
        steps = self._for_large() if problem.large else self._with_constant()
        found = next(filter(lambda each: each is not None, steps), None)
        return self._proved(found) if isinstance(found, Found) else found

    def _explained(self, reading: Reading, known: Assumptions) -> Verdict:
        """A contradiction is reported with the meaning of each name that the user did not write."""
        try:
            return self.plain(reading, known, self.budget.worth_in_seconds)
        except ContradictionError as error:
            meanings = [line for x, line in self._meanings().items() if x.name in str(error)]
            raise ContradictionError(" ".join([str(error), *meanings])) from None

    def _meanings(self) -> dict[sp.Symbol, str]:
        found = {x: f"{x} is the constant of {to_text(fact)}." for x, fact in self.problem.meanings.items()}
        found |= {x: f"{x} is the quantity {to_text(term)}." for x, term in self.problem.quantities.items()}
        return found | {x: f"What is assumed for large {n} holds from {x} on." for n, x in self.problem.starts.items()}

    def _pinned(self) -> Assumptions | None:
        """Facts under which those for large n hold whatever n is: their other symbols have values that suit them."""
        problem, pins = self.problem, []
        for n, facts in problem.late.items():
            if n != problem.large and not all(problem.is_quantified(fact, n) for fact in facts):
                symbols = sp.Tuple(*facts).free_symbols - {n}
                path = self.growths[n].path(is_still=True) if is_scalar(*facts) else None
                if path is None or not symbols <= path.keys():
                    return None
                pins += [equal(x, path[x]) for x in sorted(symbols, key=str)]
        return problem.assumptions([*pins, *problem.late.get(problem.large, ())])

    def _without_order(self) -> Verdict | None:
        reading = self.problem.at(sp.S.One)
        verdict = self._explained(reading, self.known)
        if verdict.status == "proved":
            has_order = self.problem.as_read.has(Dominated, BigO)  # its right side was 0
            return self._proved(replace(Found.of(verdict), constant=sp.S.One if has_order else None))
        if verdict.status == "refuted" and self.problem.late:
            with suppress(ContradictionError):
                if (known := self._pinned()) is not None:
                    verdict = self.plain(reading, known, self.budget.worth_in_seconds)
                    return self._noted(verdict, verdict.counterexample) if verdict.status == "refuted" else None
            return None
        return self._noted(verdict, verdict.counterexample)

    def _noted(self, verdict: Verdict, shown: dict | None) -> Verdict:
        notes = [line for x, line in self._meanings().items() if x.name in (shown or ())]
        return replace(verdict, claim=self.problem.as_read, detail="\n  ".join(filter(None, [verdict.detail, *notes])))

    def _refuted(self, draws: int) -> Verdict | None:
        budget = self.budget.share(_PATH_WORK)
        with budget.in_use(), suppress(*FAILURES):
            if (known := self._pinned()) and (found := refutation(self.problem, known, draws, budget)):
                method, detail = "a path, checked again by asymptotic expansion", "\n  ".join(filter(None, found.lines))
                verdict = Verdict("refuted", self.problem.as_read, method, None, detail, found.witness)
                return self._noted(verdict, found.witness)
        return None

    def _with_constant(self) -> Iterator[Found | Verdict | None]:
        yield self._refuted(_FEW_DRAWS) if is_scalar(self.problem.claim, *self.known.facts) else None
        yield self.search.term_by_term(self.known)
        if is_elementary := is_scalar(self.problem.claim):
            yield self._refuted(_MANY_DRAWS)
        yield self.search.by_guesses(self.known)
        yield None if is_elementary else self._refuted(_MANY_DRAWS)

    def _for_large(self) -> Iterator[Found | Verdict | None]:
        problem = self.problem
        search = ThresholdSearch(self.growths[problem.large], self.search, self.known)
        has_constant = problem.claim.has(problem.constant)
        search.require_value()
        yield self._refuted(_FEW_DRAWS)
        for start in (1, 3, 16) if has_constant else ():
            threshold, known = search.beyond(sp.Integer(start))
            with suppress(*FAILURES):  # the claim may have no value so early
                found = self.search.term_by_term(known)
                yield found and replace(found, threshold=threshold)
        for constant in _LIMIT_CONSTANTS if has_constant else [None]:
            reading = problem.at(constant or sp.S.One)
            if (limit := search.by_limits(reading)) or not has_constant:
                yield None if limit else self._refuted(_MANY_DRAWS)
                found = self._explicit(search, reading) or limit
                yield found and replace(found, constant=constant)
        if has_constant:
            yield self._refuted(_MANY_DRAWS)
            threshold, known = search.beyond(sp.Integer(3))
            with suppress(*FAILURES):
                found = self.search.by_guesses(known)
                yield found and replace(found, threshold=threshold)

    def _explicit(self, search: ThresholdSearch, reading: Reading) -> Found | None:
        for way in search.at_a_guess, search.term_by_term:
            with self.budget.in_use(), suppress(*FAILURES):
                if found := way(reading):
                    return found
        return None

    def _proved(self, found: Found) -> Verdict:
        problem, numbers = self.problem, sp.Tuple(*(x for x in (found.constant, found.threshold) if x is not None))
        notes = [line for x, line in self._meanings().items() if x in numbers.free_symbols]

        def uses() -> Facts:
            lowered = found.uses()
            origins = {problem.origins.get(self.weak.get(fact, fact)) for fact in lowered}
            fixed = found.constant.free_symbols if found.constant is not None else set()
            origins |= {f for f in problem.given.facts if _fixes(f, fixed)}
            origins |= {f for f in problem.given.facts if is_scalar(f) and f.free_symbols <= numbers.free_symbols}
            whole = [fact for fact in lowered if isinstance(fact, sp.Contains)]
            return *(fact for fact in problem.given.facts if fact in origins), *whole

        def grounds() -> tuple[Deduction, Facts]:
            used = uses()
            return self._told(found, used), used

        detail = "\n  ".join(filter(None, [*notes, found.detail]))
        verdict = Verdict("proved", problem.as_read, found.method, detail=detail, grounds=Grounds(grounds, uses))
        return replace(verdict, constant=found.constant, threshold=found.threshold)

    def _told(self, found: Found, used: Facts) -> Deduction:
        problem, sentences, formulas = self.problem, list[str](), list[sp.Basic]()

        def say(sentence: str, *parts: sp.Basic) -> None:
            sentences.append(sentence.format(*(f"{{{len(formulas) + k}}}" for k in range(len(parts)))))
            formulas.extend(parts)

        for x, fact in problem.meanings.items():
            if any(each.has(fact) for each in (*used, problem.as_read)):
                say("Let {} be the constant of {}.", x, fact)
        for x, term in problem.quantities.items():
            say("Let {} be the quantity {}.", x, term)
        for n, x in problem.starts.items():
            say("Let what is assumed for large {} hold from {} on.", n, x)
        if found.constant is not None:
            say("Take the constant {}.", found.constant)
        if found.threshold is not None:
            say("Let {}.", sp.Ge(problem.large, found.threshold, evaluate=False))
        tree = found.tree()
        if tree is not None and not sentences and not problem.large:
            return replace(tree, where=used)
        reason = " ".join(sentences) or "Hold the other symbols still."
        premises = (replace(tree, where=None),) if tree else ()
        return Deduction(problem.as_read, "naming the constants", reason, tuple(formulas), premises, used)


def _fixes(fact: sp.Basic, symbols: set[sp.Symbol]) -> bool:
    return isinstance(fact, Declaration) and fact.word == "fixed" and fact.symbols[0] in symbols
