"""A model of the assumptions in which a claim is false: proposed by the search, and confirmed here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.algebra.predicates import ordered
from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.binders import BINDERS
from boundcalc.expressions.declared.statements import Declaration, ForAll, Implication, OnEvent
from boundcalc.expressions.declared.terms import Element
from boundcalc.objects.context import Context
from boundcalc.objects.search.examples import Point, candidates, sampled
from boundcalc.objects.search.families import Stock, StockFamily
from boundcalc.objects.terms import each_of, every, mapped, opposite, put
from boundcalc.objects.unification import FAILURES
from boundcalc.objects.witnesses.confirmation import Judge, definition, is_well_formed, needs_as_statements
from boundcalc.objects.witnesses.model import Model
from boundcalc.objects.witnesses.recursions import Recursion, recursions_in

_RETRIES, _FAMILY_WORK, _MOST_UNROLLED = 3, 1400, 6


@dataclass(frozen=True)
class Witness:
    """The objects, the values of the other symbols, and the claim with all of them put in."""

    model: Model
    point: Point
    claim: sp.Basic


def _random_in(fact: sp.Basic) -> Iterator[sp.Symbol]:
    return (x for each in fact.atoms(Declaration) if each.word == "random" for x in each.symbols)


def _with_readings(statement: sp.Basic, context: Context) -> sp.Basic:
    """With each hypothesis that is read at one outcome marked so: with numbers in, its conclusion may not be random."""
    if not statement.has(Implication):
        return statement
    marked = mapped(statement, lambda part: _with_readings(part, context))
    if isinstance(statement, Implication) and all(map(context.is_random, statement.args)):
        return Implication(OnEvent(marked.args[0]), marked.args[1])
    return marked


class Refuter:
    """Walks through the stock of families once. `domain` is what the claim needs in order to have a value."""

    def __init__(self, claim: sp.Basic, assumptions: Assumptions, domain: Sequence[sp.Basic] = ()) -> None:
        self.assumptions, self.claim = assumptions, claim
        self._open()
        self.domain = domain
        self.families: Iterator[StockFamily] = self._with_recursions(Stock(self.assumptions, self.claim))
        self._interrupted: StockFamily | None = None

    def _open(self) -> None:
        """The variable of an outermost `for all` becomes a symbol, to be shown with the others."""
        while isinstance(self.claim, ForAll):
            variable, domain, body = self.claim.args
            taken = self.assumptions.names.union(x.name for x in self.claim.free_symbols)
            x = real(
                next(name for name in (variable.name + "_1" * k for k in range(len(taken) + 1)) if name not in taken)
            )
            integers = frozenset([x.name] * bool(variable.is_integer))
            self.assumptions &= Assumptions(each_of(put(domain, {variable: x})), integers)
            self.claim = put(body, {variable: x})

    @cached_property
    def _recursion(self) -> Recursion | None:
        """The first one, where nothing is random. The stock serves better for an inequality between two sequences."""
        if any(x for fact in self.assumptions.facts for x in _random_in(fact)):
            return None
        found = recursions_in(self._statements)
        return next(
            (each for each in found if isinstance(each.fact.args[2], sp.Eq) or not each.step.has(Element)), None
        )

    def _with_recursions(self, stock: Stock) -> Iterator[StockFamily]:
        """After a family, the same with a sequence that is defined by its recursion, from a free first term."""
        seen, first = set(), real("<first>")
        for family in stock:
            yield family
            with suppress(*FAILURES):
                last = int(max([1, *family.integers.values()])) + min(stock.reach, 2)
                recursion = self._recursion
                if (
                    recursion
                    and recursion.sequence in stock.sequences
                    and 0 <= last - recursion.start <= _MOST_UNROLLED
                ):
                    model = recursion.unrolled(family.model, first, last).with_values(family.integers)
                    if (key := (*model.objects.values(), *family.integers.values())) not in seen:
                        seen.add(key)
                        yield replace(family, model=model, parameters=(*family.parameters, first))

    def _statements_for(self, model: Model) -> list[sp.Basic]:
        recursion = self._recursion if model.recursive is not None else None
        return recursion.continued(self._statements, model) if recursion else self._statements

    def search(self, budget: Budget) -> Witness | None:
        """Go on through the families until one gives a witness, or the budget ends."""
        with budget.in_use():
            while family := self._interrupted or next(self.families, None):
                self._interrupted = family
                budget.spend(10)
                with (share := budget.share(_FAMILY_WORK)).in_use(), suppress(*FAILURES):
                    if witness := self._within(family, share):
                        return witness
                budget.spend(0)
                self._interrupted = None
        return None

    @cached_property
    def _statements(self) -> list[sp.Basic]:
        """All that a witness must meet.

        Putting numbers in may give a body a value where it had none, as in 0 · log(u), so it must have one already.
        """
        random = (x for each in self.assumptions.facts for x in _random_in(each))
        context = Context(random=frozenset(random))
        facts = [_with_readings(part, context) for fact in self.assumptions.facts for part in each_of(fact)]
        binding = (part for part in (*facts, self.claim) if part.has(*BINDERS))
        wanted = (need for part in binding for need in needs_as_statements(part, self.assumptions, throughout=True))
        facts += [*self.domain, *(need for need in wanted if need.has(ForAll))]
        return [definition(fact) if isinstance(fact, Declaration) else fact for fact in dict.fromkeys(facts)]

    def problem(self, family: StockFamily) -> tuple[list[sp.Basic], sp.Basic]:
        """The scalar facts and the scalar claim, in the family's parameters and the other symbols."""
        model, counts = family.model, family.integers
        facts = [*family.conditions, *(model.surely(put(fact, counts)) for fact in self._statements_for(model))]
        return facts, model.surely(put(self.claim, counts))

    def _within(self, family: StockFamily, budget: Budget) -> Witness | None:
        (facts, claim), judge = self.problem(family), Judge(budget)
        symbols = ordered(sp.Tuple(claim, *facts).free_symbols)
        integers = frozenset(x for x in symbols if x.name in self.assumptions.integers)
        for _ in range(_RETRIES):
            misses = list(judge.misses)
            wanted = every(*(sampled(part, misses) for part in (*facts, opposite(claim))))
            for point in candidates(wanted, symbols, integers, budget):
                with suppress(*FAILURES):
                    if witness := self.confirmed(family, point, judge):
                        return witness
                if judge.misses != misses:
                    break
            if judge.misses == misses:
                break
        return None

    def confirmed(self, family: StockFamily, point: Point, judge: Judge) -> Witness | None:
        """Everything is read again, from the statements as they were given and a model that holds only numbers."""
        spare = dict.fromkeys(family.parameters, sp.S.Zero) | point
        model = family.model.with_values(spare)
        names = sp.Tuple(self.claim, *self.assumptions.facts, *self.domain).free_symbols - model.objects.keys()
        values = {x: family.integers.get(x, point.get(x, sp.S.One)) for x in ordered(names)}
        return self.checked(model, values, judge)

    def checked(self, model: Model, values: Point, judge: Judge) -> Witness | None:
        if not all(values[x].is_Integer for x in values if x.name in self.assumptions.integers):
            return None
        laws = [model.probabilities, *model.weights.values()]
        if not all(p.is_Rational and p >= 0 and sum(law) == 1 for law in laws for p in law) or 0 in laws[0]:
            return None
        declarations = sp.Tuple(*self.assumptions.facts).atoms(Declaration)
        if not all(is_well_formed(each, model) for each in declarations):
            return None
        claim = model.surely(put(self.claim, values))
        facts = sorted(
            (model.surely(put(fact, values)) for fact in self._statements_for(model)), key=lambda fact: fact.has(ForAll)
        )
        if sp.Tuple(claim, *facts).free_symbols:
            return None
        if judge.truth(claim) is False and all(judge.truth(fact) for fact in facts):
            return Witness(model, values, claim)
        return None
