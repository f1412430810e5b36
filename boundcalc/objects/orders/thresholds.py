"""Claims for large n.

The other symbols stay still while n grows, and the threshold may depend on them. But an assumption such as r ≤ 1/n ties
r to n, and with r still the claim could hold for lack of any large n. So such a symbol is taken to move with n, and the
threshold may not depend on it; and a path is asked for on which the assumptions let n grow.

If a ≤ C·b·n^(−δ), with b ≥ 0 and δ > 0, then a ≤ b from n = C^(1/δ) on. Likewise with 1/log n, from exp(C) on.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.errors import ContradictionError, UndefinedError
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.constructors import build
from boundcalc.expressions.declared.statements import is_scalar
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading
from boundcalc.objects.orders.constants import TERMS_WORK, ConstantSearch, Found, needed
from boundcalc.objects.orders.domination import estimate, largest
from boundcalc.objects.orders.factors import power
from boundcalc.objects.orders.ground import Ground
from boundcalc.objects.orders.limits import hold_eventually
from boundcalc.objects.orders.lowering import Problem
from boundcalc.objects.orders.paths import Course, Path
from boundcalc.objects.orders.search import guesses
from boundcalc.objects.terms import at_most, each_of, opposite
from boundcalc.objects.unification import FAILURES
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.facts import proves

_STARTS = (sp.S.One, sp.Integer(3))
_DRAWS = 60


class Growth:
    """What the facts say as n grows: which symbols are `moving`, and the facts on those that are `still`."""

    def __init__(self, problem: Problem, n: sp.Symbol, budget: Budget) -> None:
        self.problem, self.n, self.budget = problem, n, budget
        self.known = problem.assumptions(problem.late.get(n, ()))
        ties = [fact for fact in self.known.facts if n in fact.free_symbols]
        ground = Ground(self.known, [n], (), budget, every_fact=True)
        self.facts, atoms = ground.facts, ground.abstraction.atoms
        free = self._without({n, *atoms})
        self.moving = {n} | {x for x, atom in atoms.items() if n in atom.free_symbols}
        self.is_complete = all(fact in self.facts or not is_scalar(fact) for fact in ties)
        binding = [f for f in self.facts if n not in f.free_symbols or not hold_eventually([f], n, free)]
        while more := {x for f in binding if f.free_symbols & self.moving for x in self._tied(f)} - self.moving:
            self.moving |= more
        self.still = self._without(self.moving | set(atoms))

    def _without(self, symbols: set[sp.Symbol]) -> Assumptions:
        facts = (f for f in self.known.facts if is_scalar(f) and f.free_symbols.isdisjoint(symbols))
        return Assumptions(tuple(facts), self.known.integers)

    def _tied(self, fact: sp.Basic) -> set[sp.Symbol]:
        """A symbol that stands alone on one side is the one that the fact bounds."""
        sides = [side.args[0] if isinstance(side, sp.Abs) else side for side in fact.args] if fact.is_Relational else []
        bare = {side for side in sides if side.is_Symbol} - {self.n} - self.problem.fixed
        return bare or fact.free_symbols - self.problem.fixed

    def path(self, is_still: bool = False) -> Path | None:
        """A path on which n = t and the facts near n hold. It is an error if one of them bounds n."""
        facts, reached = self.facts, {self.n}
        while more := {x for f in facts if f.free_symbols & reached for x in f.free_symbols} - reached:
            reached |= more
        facts = [fact for fact in facts if fact.free_symbols <= reached]
        course = Course(facts, self.known.integers, reached if is_still else reached - self.moving, self.n)
        if self.is_complete and (found := next(course.paths(_DRAWS, self.budget), None)):
            return found
        for fact in facts:
            if fact.free_symbols & self.moving == {self.n} and hold_eventually([opposite(fact)], self.n, self.still):
                said = to_text(fact if (origin := self.problem.origins.get(fact)) is None else origin)
                raise ContradictionError(
                    f"The assumptions do not let {self.n} be large: {said} fails for large values."
                )
        return None


class ThresholdSearch:
    """The ways to a proof that a plain claim holds for large n. `known` holds from `start` on, if there is one."""

    def __init__(self, growth: Growth, search: ConstantSearch, known: Assumptions) -> None:
        self.growth, self.search, self.known, self.n = growth, search, known, growth.n
        self.start = [growth.problem.starts[self.n]] if self.n in growth.problem.starts else []

    def beyond(self, *ends: sp.Expr) -> tuple[sp.Expr, Assumptions]:
        """The largest of these and of the assumed threshold, and what is known from there on."""
        ground = Ground(self.growth.still, list(ends), (), self.search.budget)
        own = largest(ends, ground)
        threshold = build(sp.Max, [own, *self.start]) if self.start else own
        return threshold, self.known & Assumptions(tuple(at_most(end, self.n) for end in (*ends, *self.start)))

    def _may_be_threshold(self, end: sp.Expr) -> bool:
        is_still = end.free_symbols.isdisjoint(self.growth.moving | self.growth.problem.objects) and is_scalar(end)
        return is_still and proves(at_most(end, end + 1), self.growth.still)  # which shows that it has a value

    def require_value(self) -> None:
        """Raise UndefinedError if a part of the claim is found to have no value for any large n."""
        for need in self.growth.problem.domain:
            is_own = need.condition.free_symbols & self.growth.moving == {self.n}
            if is_own and hold_eventually([opposite(need.condition)], self.n, self.growth.still):
                raise UndefinedError(f"{need.place} has no real value for large {self.n}.")

    def by_limits(self, reading: Reading) -> Found | None:
        """A proof with no threshold."""
        n, still = self.n, self.growth.still
        statements = [*(need.condition for need in reading.domain if n in need.condition.free_symbols), reading.expr]
        constant = Reading(sp.true, tuple(need for need in reading.domain if n not in need.condition.free_symbols))

        def suffice(known: Assumptions) -> bool:
            return hold_eventually(statements, n, known) and self.search.plain(constant, known, 5).status == "proved"

        whole = sp.Tuple(reading.expr, *(need.condition for need in reading.domain))
        if whole.free_symbols & self.growth.moving <= {n} and suffice(still):
            reason = "Expand the difference of the sides as {0} grows: its leading term has the right sign."
            tree = Deduction(reading.expr, "asymptotic expansion", reason, (n,))
            return Found(tree.rule, lambda: tree, needed(still, whole, suffice))
        return None

    def at_a_guess(self, reading: Reading) -> Found | None:
        statements = [*(need.condition for need in reading.domain), reading.expr]
        for ends in (*guesses.thresholds(statements, self.n), *([[]] if self.start else ())):
            if all(map(self._may_be_threshold, ends)):
                threshold, known = self.beyond(_STARTS[0], *ends)
                if (verdict := self.search.trial(reading, known)).status == "proved":
                    return replace(Found.of(verdict), threshold=threshold)
        return None

    def term_by_term(self, reading: Reading) -> Found | None:
        for start in _STARTS:
            known = self.beyond(start)[1]
            if (found := self._rates(reading.expr, known, self.search.budget.share(TERMS_WORK))) is None:
                continue
            ends, trees = found
            if not all(map(self._may_be_threshold, ends)):
                return None
            (threshold, beyond), domain = self.beyond(start, *ends), Reading(sp.true, reading.domain)
            if self.search.trial(domain, known).status != "proved":
                continue
            second = self.search.trial(reading, beyond)
            if second.status != "unknown":
                return replace(Found.of(second), threshold=threshold) if second.status == "proved" else None

            def suffice(fewer: Assumptions, ends: list[sp.Expr] = ends, domain: Reading = domain) -> bool:
                again = self._rates(reading.expr, fewer, Budget(TERMS_WORK))
                return bool(again and again[0] == ends) and self.search.plain(domain, fewer, 3).status == "proved"

            reason = "From that threshold on, the factor in front of each larger side below is at most 1."
            tree = Deduction(reading.expr, "a rate of decay", reason, (), tuple(trees))
            uses = needed(known, sp.Tuple(reading.expr, *(need.condition for need in reading.domain)), suffice)
            return Found(tree.rule, lambda tree=tree: tree, uses, threshold=threshold)  # type: ignore[misc]
        return None

    def _rates(
        self, claim: sp.Basic, known: Assumptions, budget: Budget
    ) -> tuple[list[sp.Expr], list[Deduction]] | None:
        names = sp.Tuple(claim, *known.facts).free_symbols
        with budget.in_use(), suppress(*FAILURES):
            ground = Ground(known, each_of(claim), names - self.growth.moving - self.growth.problem.objects, budget)
            found = [next(self._rates_of(part, ground), None) for part in ground.terms]
            if None not in found:
                pairs = list(filter(None, found))
                return [end for end, _ in pairs], [tree.substitute(ground.abstraction.atoms) for _, tree in pairs]
        return None

    def _rates_of(self, relation: sp.Basic, ground: Ground) -> Iterator[tuple[sp.Expr, Deduction]]:
        n = self.n
        if not isinstance(relation, sp.Le | sp.Lt | sp.Ge | sp.Gt) or not ground.holds(at_most(1, n)):
            return
        low = relation.lts
        low = low.args[0] if isinstance(low, sp.Abs) and ground.is_nonnegative(low.args[0]) else low
        terms = sp.Add.make_args(relation.gts - low)
        large = sp.Add(*filter(ground.is_nonnegative, terms))
        small, is_strict = large - sp.Add(*terms), isinstance(relation, sp.Lt | sp.Gt)
        if is_strict and not ground.is_positive(large):
            return
        for delta in filter(ground.is_constant, guesses.decays(relation, n)):
            if found := estimate(small, large * power(n, -delta), ground):
                yield power(found.constant * (1 + is_strict), 1 / delta), found.proof
        if ground.holds(at_most(3, n)) and (found := estimate(small, large / sp.log(n), ground)):
            yield build(sp.exp, [found.constant * (1 + is_strict)]), found.proof
