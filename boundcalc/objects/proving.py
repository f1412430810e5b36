"""Proving a statement about declared objects: natural deduction for its form, and the laws for what is left.

A proof shows that the statement has a value and is true. The laws are tried in rounds, the cheap ones first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.expressions.declared.statements import FUNCTION_PROPERTIES, Declaration, ForAll, Implication, Quantifier
from boundcalc.expressions.declared.terms import Probability, Variance
from boundcalc.objects.context import Context
from boundcalc.objects.definedness import needs
from boundcalc.objects.ground.closing import closed
from boundcalc.objects.ground.identities import is_identity
from boundcalc.objects.ground.induction import by_increments, by_induction
from boundcalc.objects.ground.saturation import Saturation, SideProver, until_failure
from boundcalc.objects.ground.splitting import by_domination
from boundcalc.objects.ground.tactics import (
    by_lemmas,
    by_parts,
    chained,
    continued,
    for_any_exponent,
    in_the_limit,
    through_a_law,
)
from boundcalc.objects.laws.functions import between_points
from boundcalc.objects.laws.sums import is_a_cut
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import OPERATORS
from boundcalc.objects.premises import assuming
from boundcalc.objects.proofs import ALGEBRA, ASSUMED, LawProof
from boundcalc.objects.scalars import with_closed_forms
from boundcalc.objects.search.recursions import ends_as_a_sum, follows_a_recursion, has_weighted_step
from boundcalc.objects.search.rounds import (
    AFTER_DIRECT_LAWS,
    AFTER_THE_GOAL,
    INEQUALITIES,
    QUICK,
    SIDE,
    STEP,
    THOROUGH,
    at_each_point,
    rounds,
)
from boundcalc.objects.terms import atoms_of, every, opposite, put
from boundcalc.objects.unification import FAILURES

_MOST_NESTED, _MOST_LINKS = 5, {QUICK: 0, SIDE: 4, STEP: 12, THOROUGH: 10}
_SIDE_WORK, _STEP_WORK, _LEMMA_WORK, _MOST_LEMMAS = 1500, 2000, 4000, 3
Attempt = Callable[[], LawProof | None]


class LawProver:
    """Proves statements within one budget, whose `Exhausted` it lets through."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._known: dict[tuple[sp.Basic, Context], tuple[int, LawProof | None]] = {}
        self._nested = self._depth = 0
        self._constants: frozenset[sp.Basic] = frozenset()

    def prove(self, statement: sp.Basic, context: Context, effort: int = THOROUGH) -> LawProof | None:
        tried, proof = self._known.get((statement, context), (-1, None))
        if proof is None and tried < effort and self._nested < 3 * _MOST_NESTED:
            self._known[statement, context] = effort, None  # so that no statement is used in its own proof
            self._nested += 1
            try:
                with suppress(*FAILURES):
                    proof = self._of_any_form(statement, context, effort)
            finally:
                self._nested -= 1
            self._known[statement, context] = effort, proof
        return proof

    def with_values(
        self, statement: sp.Basic, context: Context, effort: int
    ) -> tuple[Context, tuple[LawProof, ...]] | None:
        """The context with what the statement needs in order to have a value, and the proofs of that."""
        known, proofs = context, []
        for need, where in dict.fromkeys(needs(statement, context)):
            if not where.is_evident(plain := normal(need, where)):
                if (proof := self._ground(need, known if where is context else where, effort)) is None:
                    return None
                proofs.append(proof)
                known = known.given(plain) if where is context else known
        return known, tuple(proofs)

    def _all(self, statement: sp.Basic, rule: str, reason: str, goals: Iterable[tuple], effort: int) -> LawProof | None:
        parts = []
        for goal, context in goals:
            if (proof := self.prove(goal, context, effort)) is None:
                return None
            parts.append(proof)
        return LawProof(statement, rule, reason, parts=tuple(parts))

    def _of_any_form(self, statement: sp.Basic, context: Context, effort: int) -> LawProof | None:
        if isinstance(statement, sp.And):
            return self._all(statement, "each part", "Take each part.", ((p, context) for p in statement.args), effort)
        if isinstance(statement, ForAll):
            variable, domain, body = statement.args
            inner, x = context.fresh(variable.name, bool(variable.is_integer))
            domain, body = put(domain, {variable: x}), put(body, {variable: x})
            proof = self._under(domain, body, inner, effort, almost_surely=False)
            words = "Take any {0}." if domain is sp.true else "Take any {0} with {1}."
            return proof and LawProof(statement, "any value", words, (x, domain), (proof,))
        if isinstance(statement, Implication):
            hypothesis, body = statement.args
            proof = self._under(hypothesis, body, context, effort, context.is_almost_sure(hypothesis, body))
            return proof and LawProof(statement, "a hypothesis", "Suppose that {0}.", statement.args[:1], (proof,))
        if isinstance(statement, Declaration):
            return self._declared(statement, context, effort)
        if statement.has(Quantifier, Implication) and isinstance(statement, sp.Or):
            ground = [part for part in statement.args if not isinstance(part, Quantifier | Implication | sp.And)]
            denied = every(*map(opposite, ground))
            attempts = (
                self._under(denied, part, context, effort, False) for part in statement.args if part not in ground
            )
            if proof := next(filter(None, attempts), None):
                return LawProof(statement, "a hypothesis", "Suppose that {0}.", (denied,), (proof,))
        if (found := self.with_values(statement, context, effort)) is None:
            return None
        proof = self._ground(statement, found[0], effort)
        return proof and replace(proof, hidden=proof.hidden + found[1])

    def _under(
        self, hypothesis: sp.Basic, body: sp.Basic, context: Context, effort: int, almost_surely: bool
    ) -> LawProof | None:
        if (found := self.with_values(hypothesis, context, effort)) is None:
            return None
        proof = self.prove(body, assuming(found[0], hypothesis, almost_surely), effort)
        return proof and replace(proof, hidden=proof.hidden + found[1])

    def _declared(self, declaration: Declaration, context: Context, effort: int) -> LawProof | None:
        if declaration in context.declarations:
            return LawProof(declaration, ASSUMED, "This is assumed.", uses=(declaration,))
        if declaration.word not in FUNCTION_PROPERTIES:
            return None
        inner, points = context, []
        for stem in "xyz"[: 3 if declaration.word in ("convex", "concave") else 2]:
            inner, point = inner.fresh(stem)
            points.append(point)
        goals = ((Implication(each.guard, each.conclusion), inner) for each in between_points(declaration, points))
        return self._all(declaration, "the definition", "By its definition, at any points.", goals, effort)

    def _ground(self, written: sp.Basic, context: Context, effort: int) -> LawProof | None:
        """For a statement that has a value."""
        goal = with_closed_forms(normal(written, context), context)
        if context.is_evident(goal):
            return LawProof(
                written, ALGEBRA, "This is evident" + (" once it is multiplied out." if goal != written else ".")
            )
        if is_identity(goal, context):
            return LawProof(written, ALGEBRA, "The two sides are the same once they are multiplied out.")
        for attempt in self._attempts(written, goal, context, effort):
            with suppress(*FAILURES):
                if proof := attempt():
                    return proof if proof.statement == written else _as_written(written, proof)
        return None

    def _attempts(self, written: sp.Basic, goal: sp.Basic, context: Context, effort: int) -> Iterator[Attempt]:
        """The ways to prove a ground goal, in the order in which they are tried."""
        step, afresh = self._aside(STEP, _STEP_WORK), self._aside(THOROUGH, _LEMMA_WORK)
        brief, is_thorough = self._aside(SIDE, _SIDE_WORK), effort == THOROUGH
        is_deep, is_recursive = is_thorough and self._depth < _MOST_LEMMAS, follows_a_recursion(written, context)
        if is_thorough:
            yield partial(continued, written, context, brief)
        if is_thorough and is_recursive:
            yield partial(by_induction, written, context, step)
        known = Saturation(written, goal, context, self.budget, stated=not self._depth)
        close = partial(closed, goal, known.facts, context, self.budget)
        chained_on = -1
        is_early = ends_as_a_sum(goal) or (goal.has(sp.Sum) and has_weighted_step(context))
        telescopes = AFTER_DIRECT_LAWS if is_early else AFTER_THE_GOAL if ends_as_a_sum(written) else ""
        for stage in self.rounds(written, known, effort):
            if stage is None:
                yield close
            elif is_deep and len(known.facts) > chained_on:
                chained_on = len(known.facts)
                yield partial(chained, goal, known, iter(range(_MOST_LINKS[SIDE])))
            if is_deep and stage == AFTER_DIRECT_LAWS:
                yield partial(for_any_exponent, written, context, afresh, brief)
                yield partial(by_domination, written, context, brief)
                if any(map(is_a_cut, known.facts)):
                    yield partial(through_a_law, goal, known, afresh, expanding=True)
            if is_thorough and not self._depth and stage == telescopes:
                yield partial(by_increments, written, context, step)
            if is_deep and stage == AFTER_THE_GOAL:
                yield partial(by_parts, written, context, brief)
                yield partial(in_the_limit, written, context, brief)
                yield partial(by_lemmas, written, context, afresh, brief)
                yield partial(through_a_law, goal, known, afresh, expanding=True)
        if effort > QUICK:
            yield partial(by_parts, written, context, partial(self.prove, effort=effort))
        yield partial(chained, goal, known, iter(range(_MOST_LINKS[effort] if atoms_of(goal) else 1)))
        if is_thorough and not is_recursive and not self._depth:
            yield partial(by_induction, written, context, step)
        if is_deep and isinstance(written, INEQUALITIES):
            again = until_failure(at_each_point(written, known, self._constants))
            nested = [each for each in again if any(side.has(*OPERATORS, Probability) for side, _ in each.side_goals)]
            if known.admit(nested[:2], afresh, False, again=True):
                yield close
        if is_deep:
            yield partial(through_a_law, goal, known, afresh)

    def _aside(self, effort: int, work: float) -> SideProver:
        """A prover for statements that the search has made up. None of them may take all of the budget."""

        def prove(statement: sp.Basic, context: Context) -> LawProof | None:
            outer, self.budget, self._depth = self.budget, self.budget.share(work / (1 + self._depth)), self._depth + 1
            try:
                with self.budget.in_use():
                    return self.prove(statement, context, effort)
            finally:
                self.budget, self._depth = outer, self._depth - 1
            outer.spend(0)
            return None

        return prove

    def rounds(self, written: sp.Basic, known: Saturation, effort: int) -> Iterator[str | None]:
        def side(level: int, goal: sp.Basic, context: Context) -> LawProof | None:
            outer, self._constants = self._constants, self._constants.union(atoms_of(known.goal))
            try:
                return self._aside(level, _SIDE_WORK)(goal, context)
            finally:
                self._constants = outer

        is_shallow = self._nested < _MOST_NESTED + self._depth
        return rounds(written, known, effort, lambda level: partial(side, level), self._constants, is_shallow)


def _as_written(written: sp.Basic, proof: LawProof) -> LawProof:
    if len(atoms_of(proof.statement)) == len(atoms_of(written)) and not written.has(Variance):
        return replace(proof, statement=written)
    words = "Multiply out, by linearity."
    return LawProof(written, "linearity", words, parts=(proof,))
