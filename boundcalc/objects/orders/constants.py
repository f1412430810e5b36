"""Finding the constant of a claim, with a proof at that constant: term by term, or by the prover at a guess."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.algebra.predicates import ordered
from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.declared.statements import KINDS, Declaration, is_scalar
from boundcalc.expressions.reading import Reading, Requirement
from boundcalc.objects.decide import proof_of
from boundcalc.objects.orders.domination import estimate, largest
from boundcalc.objects.orders.factors import CASE
from boundcalc.objects.orders.ground import Ground
from boundcalc.objects.orders.lowering import Problem
from boundcalc.objects.orders.search import guesses
from boundcalc.objects.terms import below, each_of, every
from boundcalc.objects.unification import FAILURES
from boundcalc.objects.witnesses.confirmation import needs_as_statements
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.facts import proves
from boundcalc.prover.verdict import Verdict

Plain = Callable[[Reading, Assumptions, float], Verdict]  # decides a claim that has no order
Facts = tuple[sp.Basic, ...]
TERMS_WORK = 3000
_TRIAL_SECONDS, _TRIAL_WORK, _MOST_UNKNOWN, _MOST_THINNED = 2, 700, 2, 12


@dataclass(frozen=True)
class Found:
    """A proof of the lowered claim. `tree` and `uses` are worked out when they are asked for."""

    method: str
    tree: Callable[[], Deduction | None]
    uses: Callable[[], Facts]
    constant: sp.Expr | None = None
    threshold: sp.Expr | None = None
    detail: str = ""

    @classmethod
    def of(cls, verdict: Verdict) -> Found:
        return cls(verdict.method, lambda: verdict.proof, lambda: verdict.uses, detail=verdict.detail)


def needed(known: Assumptions, claim: sp.Basic, suffice: Callable[[Assumptions], bool]) -> Callable[[], Facts]:
    """An assumption is called unneeded only if the proof is found again without it."""

    def find() -> Facts:
        reached = set(claim.free_symbols)
        while more := {x for f in known.facts if f.free_symbols & reached for x in f.free_symbols} - reached:
            reached |= more
        facts = [fact for fact in known.facts if fact.free_symbols <= reached]
        kinds = (*KINDS, "subroot")  # leaving one out would change what the claim means
        for fact in [f for f in facts[::-1] if not (isinstance(f, Declaration) and f.word in kinds)][:_MOST_THINNED]:
            fewer = [other for other in facts if other != fact]
            with Budget(TERMS_WORK).in_use(), suppress(*FAILURES):
                facts = fewer if suffice(Assumptions(tuple(fewer), known.integers)) else facts
        whole = (x for x in map(real, sorted(known.integers)) if x in reached)
        return *facts, *(sp.Contains(x, sp.S.Integers, evaluate=False) for x in whole)

    return cache(find)


class ConstantSearch:
    """The ways to a proof of one problem's claim."""

    def __init__(self, problem: Problem, plain: Plain, budget: Budget) -> None:
        self.problem, self.plain, self.budget = problem, plain, budget
        self.fixed = problem.fixed - problem.objects

    def trial(self, reading: Reading, known: Assumptions, seconds: float = _TRIAL_SECONDS) -> Verdict:
        """The plain verdict, within a short time."""
        self.budget.spend(100)
        return self.plain(reading, known, min(seconds, self.budget.worth_in_seconds))

    def _plain_parts(self, known: Assumptions) -> Reading:
        """That the claim has a value, and the parts of it that have no constant."""
        problem, domain = self.problem, list(self.problem.domain)
        if not is_scalar(problem.claim):
            domain += [Requirement(need, "A part of the claim") for need in needs_as_statements(problem.claim, known)]
        parts = [part for part in each_of(problem.claim) if not part.has(problem.constant)]
        return Reading(every(*parts, *problem.signs), tuple(domain))

    def estimates(self, known: Assumptions) -> tuple[sp.Expr, list[Deduction]] | None:
        """The constant that the laws give, and a proof of each part that holds it, where the claim has a value."""
        problem, budget = self.problem, self.budget.share(TERMS_WORK)
        pairs = [problem.sides(part) for part in each_of(problem.claim) if part.has(problem.constant)]
        with budget.in_use(), suppress(*FAILURES):
            if None not in pairs:
                ground = Ground(known, [sp.Tuple(*pair) for pair in filter(None, pairs)], self.fixed, budget)
                found = []
                for a, b in (pair.args for pair in ground.terms):
                    if (each := estimate(a, b, ground)) is None:
                        return None
                    found.append(each)
                trees = [each.proof.substitute(ground.abstraction.atoms) for each in found]
                return largest((each.constant for each in found), ground), trees
        return None

    def term_by_term(self, known: Assumptions) -> Found | None:
        """The laws give the constant, and the prover is asked for a second opinion on it."""
        if (found := self.estimates(known)) is None:
            return None
        (constant, trees), rest = found, self._plain_parts(known)
        reading = self.problem.at(constant)
        second = self.trial(reading, known)
        if second.status == "refuted":
            return None
        if second.status == "unknown" and self.plain(rest, known, self.budget.worth_in_seconds).status != "proved":
            return None
        if second.status == "proved" and (rest.expr is not sp.true or not is_scalar(reading.expr)):
            return replace(Found.of(second), constant=constant)

        def suffice(fewer: Assumptions) -> bool:
            again = ConstantSearch(self.problem, self.plain, Budget(TERMS_WORK)).estimates(fewer)
            return bool(again and again[0] == constant) and self.plain(rest, fewer, _TRIAL_SECONDS).status == "proved"

        tree = (
            trees[0] if len(trees) == 1 else Deduction(reading.expr, "each part", "Take each part.", (), tuple(trees))
        )
        rules = dict.fromkeys(
            step.rule for each in trees for step in each.walk() if step.rule not in ("an assumption", CASE)
        )
        uses = needed(known, sp.Tuple(reading.expr, *(need.condition for need in rest.domain)), suffice)
        if second.status == "proved":
            return Found("; ".join(rules), lambda: tree, uses, constant)
        detail = "It rests on the laws of orders: the prover alone did not soon prove the claim with this constant."
        return Found("; ".join(rules), lambda: tree, uses, constant, detail=detail)

    def by_guesses(self, known: Assumptions) -> Found | None:
        """A guess that is refuted costs little, and leads to the next."""
        problem, unknown, laws = self.problem, 0, self.budget.share(TERMS_WORK)
        reached = set(problem.claim.free_symbols)
        for _ in known.facts:
            reached = reached.union(*(fact.free_symbols for fact in known.facts if fact.free_symbols & reached))
        assumed = [x for x in ordered(problem.meanings) if x in reached]
        for constant in guesses.constants(assumed, self.fixed & reached, known.facts):
            reading = problem.at(constant)
            if not proves(below(0, constant), _about(known, constant)):
                continue
            if not is_scalar(reading.expr, *known.facts):  # a search for a witness would be dear
                if laws.work <= 0:
                    break
                if not proof_of(reading.expr, (), known, laws.share(_TRIAL_WORK)):
                    continue
            verdict = self.trial(reading, known)
            if verdict.status == "proved":
                return replace(Found.of(verdict), constant=constant)
            if (unknown := unknown + (verdict.status == "unknown")) >= _MOST_UNKNOWN:
                break
        return None


def _about(known: Assumptions, constant: sp.Expr) -> Assumptions:
    facts: Sequence[sp.Basic] = [f for f in known.facts if is_scalar(f) and f.free_symbols <= constant.free_symbols]
    return Assumptions(tuple(facts), known.integers)
