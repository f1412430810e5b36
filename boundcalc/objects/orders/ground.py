"""The ground facts of a problem as facts about numbers, and the signs that follow from them.

Each mean, norm, finite sum or application is a symbol, as in `objects.abstraction`. A fact with a quantifier, or with a
term that may be infinite, is left out, which only weakens what is known.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.algebra.definedness import needs
from boundcalc.algebra.predicates import condition_of, ordered
from boundcalc.algebra.regions import plain_problem
from boundcalc.algebra.signs import is_evident, pruned
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.constructors import build
from boundcalc.expressions.declared.statements import OnEvent, is_scalar
from boundcalc.expressions.declared.terms import Norm
from boundcalc.expressions.special import kl
from boundcalc.objects.abstraction import Abstraction
from boundcalc.objects.decide import proof_of
from boundcalc.objects.orders.search.paths import SamplePoints, Sampler
from boundcalc.objects.orders.sums import SumBound, bounds_of
from boundcalc.objects.premises import context_of
from boundcalc.objects.scalars import scalar_assumptions
from boundcalc.objects.search.comparisons import scalar_majorants
from boundcalc.objects.search.rounds import SIDE
from boundcalc.objects.terms import Unsupported, at_most, below, each_of, is_unbounded
from boundcalc.objects.unification import FAILURES
from boundcalc.prover.facts import proves

_SIGN_WORK, _TERM_WORK = 150, 500


class Ground:
    """`terms` are those that were given, on symbols. A constant may depend on the symbols in `fixed`.

    Only the facts that bear on the terms are kept, unless `every_fact` is asked for.
    """

    def __init__(
        self,
        assumptions: Assumptions,
        terms: Sequence[sp.Basic],
        fixed: Collection[sp.Symbol],
        budget: Budget,
        every_fact: bool = False,
    ) -> None:
        self.abstraction, self.fixed, self.budget = Abstraction(), frozenset(fixed), budget
        self.terms, facts = list(map(self._lowered, terms)), list[sp.Basic]()
        for fact in assumptions.facts:
            with suppress(*FAILURES):
                facts += each_of(self._lowered(fact.args[0] if isinstance(fact, OnEvent) else fact))
        reached = sp.Tuple(*self.terms, *(facts if every_fact else ())).free_symbols
        self.laws = {} if every_fact else self._sizes_of_sums(assumptions)
        facts += self.laws
        while more := {x for fact in facts if fact.free_symbols & reached for x in fact.free_symbols} - reached:
            reached |= more
        facts = [fact for fact in facts if fact.free_symbols <= reached]
        for symbol, atom in self.abstraction.atoms.items():
            is_wanted = symbol in reached and isinstance(atom, sp.Expr)
            if is_wanted and proof_of(at_most(0, atom), (), assumptions, budget.share(_SIGN_WORK), SIDE):
                facts.append(at_most(0, symbol))
        self.facts, self.symbols = facts, ordered(reached)
        self.assumptions = Assumptions(tuple(facts), assumptions.integers)
        self.region = pruned(plain_problem(self.assumptions)[0])
        self.samples = SamplePoints(Sampler(facts, self.symbols, assumptions.integers))
        self._known: dict[sp.Basic, bool] = {}
        if not every_fact and (logarithms := dict.fromkeys(self._logarithms(), "the monotonicity of log")):
            self.laws |= logarithms
            self.facts = [*facts, *logarithms]

    def _logarithms(self) -> Iterator[sp.Basic]:
        """log x ≤ log U, for each fact 0 < x ≤ U where the terms hold log x, and U is a power."""
        wanted = {log.args[0] for log in sp.Tuple(*self.terms).atoms(sp.log)}
        for fact in self.facts:
            if isinstance(fact, sp.Le | sp.Lt | sp.Ge | sp.Gt) and fact.lts in wanted and fact.gts.has(sp.Pow, sp.exp):
                powers = [factor.as_base_exp() for factor in sp.Mul.make_args(fact.gts)]
                if all(map(self.is_positive, (fact.lts, *(base for base, _ in powers)))):
                    logs = (exponent * build(sp.log, [base]) for base, exponent in powers)
                    yield at_most(build(sp.log, [fact.lts]), sp.Add(*logs))

    def _sizes_of_sums(self, assumptions: Assumptions) -> dict[sp.Basic, str]:
        """Bounds on the sums, each with the name of its law."""
        found = {}
        for symbol, atom in self.abstraction.atoms.items():
            if isinstance(atom, sp.Sum):
                with suppress(*FAILURES):
                    for bound in self._bounds_on(atom, assumptions):
                        found[at_most(*(symbol, bound.value)[:: bound.side])] = bound.rule
        return found

    def _bounds_on(self, total: sp.Expr, assumptions: Assumptions) -> Iterator[SumBound]:
        """A sum of declared terms has the upper bound of each sum of scalars that is proved to be above it."""
        context = context_of(assumptions, total)
        if is_scalar(total):
            yield from (found := bounds_of(total, context))
            if not found and proves(at_most(1, total), scalar_assumptions(context)):
                yield SumBound(sp.S.One, -1, "a term of a sum")
            return
        for larger in scalar_majorants(total, context):
            upper = [bound for bound in bounds_of(larger, context) if bound.side > 0]
            if upper and proof_of(at_most(total, larger), (), assumptions, self.budget.share(_TERM_WORK), SIDE):
                yield from upper

    def _lowered(self, expr: sp.Basic) -> sp.Basic:
        if expr.has(sp.oo, -sp.oo, kl) and expr.replace(_is_maximum_norm, lambda _: sp.Dummy()).has(sp.oo, -sp.oo, kl):
            raise Unsupported
        if any(map(is_unbounded, sp.preorder_traversal(expr))):
            raise Unsupported
        return self.abstraction.lowered(expr)

    def holds(self, claim: sp.Basic) -> bool:
        """Whether the claim is proved. Its terms must have values."""
        if claim not in self._known:
            self.budget.spend(1)
            self._known[claim] = is_evident(condition_of(claim), self.region) or (
                self.samples.allow(claim) and proves(claim, self.assumptions)
            )
        return self._known[claim]

    def has_value(self, expr: sp.Expr) -> bool:
        return all(self.holds(need.as_sympy()) for need, _ in needs(expr, self.region))

    def is_nonnegative(self, expr: sp.Expr) -> bool:
        return bool(expr >= 0) if expr.is_Rational else self.holds(at_most(0, expr))

    def is_positive(self, expr: sp.Expr) -> bool:
        return bool(expr > 0) if expr.is_Rational else self.holds(below(0, expr))

    def is_fixed(self, expr: sp.Basic) -> bool:
        return expr.free_symbols <= self.fixed

    def is_constant(self, expr: sp.Expr) -> bool:
        """Whether it is fixed and positive."""
        return self.is_fixed(expr) and self.is_positive(expr)


def _is_maximum_norm(term: sp.Basic) -> bool:
    return isinstance(term, Norm) and term.args[1] == sp.oo
