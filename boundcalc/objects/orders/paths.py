"""Paths: a formula in t for each symbol, along which statements hold for all large integers t.

A claim with a constant is false if, on a path that keeps the fixed symbols still, the assumptions hold and the claim
fails for all large t, whatever the constant is. A claim for large n is false if that is so with n = t and all else
still. Declared objects come from the stock families, whose parameters move like any other symbol.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.algebra.predicates import ordered
from boundcalc.algebra.regions import Region
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.declared.statements import Declaration, is_scalar
from boundcalc.expressions.printing.formats import to_text
from boundcalc.objects.orders.limits import hold_eventually, without_implications
from boundcalc.objects.orders.lowering import Problem
from boundcalc.objects.orders.search.divergence import proposed_paths
from boundcalc.objects.orders.search.paths import Sampler, T
from boundcalc.objects.search.families import StockFamily
from boundcalc.objects.terms import at_most, below, each_of, equal, opposite, put, relations_of
from boundcalc.objects.unification import FAILURES
from boundcalc.objects.witnesses.confirmation import Judge, is_well_formed, needs_as_statements
from boundcalc.objects.witnesses.display import objects_in_words, objects_of
from boundcalc.objects.witnesses.refutation import Refuter, Witness

Path = dict[sp.Symbol, sp.Expr]
_MOST_FAMILIES = 8


@dataclass(frozen=True)
class Course:
    """What a path must do: meet the `facts`, and fail the `claim` for every positive value of `constant`."""

    facts: Sequence[sp.Basic]
    integers: frozenset[str]
    held: Collection[sp.Symbol]
    driven: sp.Symbol | None = None
    claim: sp.Basic = sp.false
    constant: sp.Symbol | None = None

    @property
    def symbols(self) -> list[sp.Symbol]:
        found = sp.Tuple(self.claim, *self.facts).free_symbols - {self.constant}
        return list(ordered(found | {self.driven} if self.driven else found))

    def paths(self, draws: int, budget: Budget) -> Iterator[Path]:
        """The paths that are proposed, and pass."""
        quantified = [fact for fact in self.facts if not is_scalar(fact)]
        held = {*self.held}.union(*(fact.free_symbols for fact in quantified)) - {self.driven}
        plain, hints = [fact for fact in self.facts if is_scalar(fact)], _hints(self.claim)
        sampler = Sampler(plain, self.symbols, self.integers, held, self.driven, hints)
        for path in proposed_paths(sampler, self.claim, self.constant, draws):
            with suppress(*FAILURES):
                if self.admits(path, budget):
                    yield path

    def admits(self, path: Path, budget: Budget) -> bool:
        whole = Region((), frozenset([T]))
        if set(path) != set(self.symbols) or any(value.free_symbols - {T} for value in path.values()):
            return False
        if self.driven and path[self.driven] != T:
            return False
        for x, value in path.items():
            if x in self.held and x != self.driven and value.has(T):
                return False
            if x.name in self.integers and not whole.is_integer(value):
                return False
        statements = [put(statement, path) for statement in (*self.facts, opposite(self.claim))]
        still, judge = [each for each in statements if not each.free_symbols], Judge(budget)
        values = [at_most(value, value + 1) for value in path.values()]  # each has a value
        if not all(map(judge.truth, [*(each for each in values if not each.free_symbols), *still])):
            return False
        known = Assumptions((below(0, self.constant),) if self.constant else ())
        return hold_eventually([each for each in (*values, *statements) if each.free_symbols], T, known)


def _hints(claim: sp.Basic) -> list[sp.Basic]:
    """Where a logarithm or a difference in the claim is 0."""
    sums = [term for term in claim.atoms(sp.Add) if any(part.could_extract_minus_sign() for part in term.args)]
    ones = [term.args[0] for term in claim.atoms(sp.log)]
    return sorted([*(equal(term, 0) for term in sums), *(equal(term, 1) for term in ones)], key=sp.default_sort_key)


@dataclass(frozen=True)
class Refutation:
    """The path in the user's terms: `witness` by name, and `lines` for a person to check."""

    witness: dict[str, Any]
    lines: list[str]
    point: dict[str, sp.Expr] | None


def refutation(problem: Problem, known: Assumptions, draws: int, budget: Budget) -> Refutation | None:
    """A path that meets `known`, and on which the claim fails."""
    domain = [need.condition for need in problem.domain]
    if not is_scalar(problem.claim):
        domain += needs_as_statements(problem.claim, known)
    refuter = Refuter(problem.claim, known, domain)
    claim, facts = without_implications(refuter.claim), [*refuter.assumptions.facts, *domain]
    families: Iterator[StockFamily | None] = iter([None])
    if not is_scalar(claim, *facts):
        families, draws = islice(refuter.families, _MOST_FAMILIES), draws // 4
    for family in families:
        with suppress(*FAILURES):
            if family is not None:
                if problem.large in family.integers:
                    continue
                facts, claim = refuter.problem(family)
                facts += _is_a_law(family)
            parts = [part for fact in facts for part in each_of(without_implications(fact)) if part is not sp.true]
            constant = problem.constant if claim.has(problem.constant) else None
            course = Course(parts, refuter.assumptions.integers, problem.fixed, problem.large, claim, constant)
            if problem.large or (family and problem.fixed & problem.objects):
                course = replace(course, held=course.symbols)
            for path in course.paths(draws, budget) if is_scalar(claim) else ():
                if found := _shown(problem, known, course, path, family):
                    return found
    return None


def _is_a_law(family: StockFamily) -> list[sp.Basic]:
    laws = [family.model.probabilities, *family.model.weights.values()]
    return [fact for law in laws for fact in (equal(sp.Add(*law), 1), *(below(0, p) for p in law))]


def _shown(
    problem: Problem, known: Assumptions, course: Course, path: Path, family: StockFamily | None
) -> Refutation | None:
    t = problem.large or problem.parameter
    values = {x: put(value, {T: t}) for x, value in path.items()}
    objects, lines, claim = dict[str, Any](), [], put(course.claim, values)
    if family is not None:
        model = family.model.with_values(dict.fromkeys(family.parameters, sp.S.Zero) | values)
        if not all(is_well_formed(each, model) for each in sp.Tuple(*known.facts).atoms(Declaration)):
            return None
        values = {x: value for x, value in values.items() if x not in family.parameters} | family.integers
        witness = Witness(model, values, claim)
        objects, lines = objects_of(witness), objects_in_words(witness, sp.Tuple(problem.claim, *known.facts))
    named = {x.name: values[x] for x in ordered(values)}
    listed = ", ".join(f"{name} = {to_text(value)}" for name, value in named.items() if name != t.name)
    moves = any(value.has(T) for value in path.values())
    if problem.large:
        opening = f"it fails for all large {t}" + f" at {listed}" * bool(listed)
    else:
        opening = f"path, as the integer {t} grows: {listed}" if moves else f"point: {listed}" * bool(listed)
    return Refutation(named | objects, [opening, *lines, _failure(problem, claim)], None if moves else named)


def _failure(problem: Problem, claim: sp.Basic) -> str:
    relations = list(relations_of(claim))
    if len(relations) == 1 and (sides := problem.sides(claim)) and sides[1] != 0 and sides[1].is_negative is not True:
        t = problem.large or problem.parameter
        ratio = (sides[0] / sides[1]).xreplace({t: sp.Symbol(t.name, positive=True)})
        return f"there the ratio of the sides is {to_text(sp.expand_mul(ratio))}, and no constant makes the claim true"
    whatever = f", which fails whatever {problem.constant} > 0 is" * claim.has(problem.constant)
    return f"there it says {to_text(claim)}{whatever}"
