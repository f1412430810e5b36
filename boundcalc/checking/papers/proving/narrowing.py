"""A proof of a link from the few premises that bear on it.

A prover's work grows quickly with its premises, and most links need only signs and a definition or two. So the goal is
first stripped of what its sides share, and each chain of earlier links is replaced by its two ends. The goal is then
tried as algebra: with defined names left as they are, then with those of one side put in, then with all. Last come the
laws, with the facts on the goal's own objects. Each derived fact keeps the premises that it came from.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.checking.claims import verdict_on
from boundcalc.checking.papers.proving.lowering import Lowering
from boundcalc.checking.papers.proving.signs import NONNEGATIVE, ORDERS, POSITIVE, PlainSign, SignTable
from boundcalc.checking.papers.proving.splitting import reduced, termwise
from boundcalc.checking.time_limit import within
from boundcalc.errors import BoundcalcError, RefereeWarning
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.binders import BINDERS
from boundcalc.expressions.declared.statements import (
    KINDS,
    Declaration,
    ForAll,
    Implication,
    Member,
    OnEvent,
    is_scalar,
)
from boundcalc.expressions.declared.terms import DeclaredTerm
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading
from boundcalc.objects.decide import only_proved
from boundcalc.objects.terms import put
from boundcalc.objects.unification import FAILURES
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.verdict import Grounds, Verdict

Origins = dict[sp.Basic, frozenset[sp.Basic]]  # each fact, with the premises that it follows from
Attempts = dict[tuple[sp.Basic, Assumptions], Verdict | None]
_DEEPEST, _SHORT = 4, 10  # definitions within definitions; the nodes of a fact that is tried first
_LARGEST = 60  # the nodes of an inequality with every definition put in


@dataclass(frozen=True)
class _Shown:
    verdicts: tuple[Verdict, ...]
    uses: frozenset[sp.Basic]

    def __add__(self, other: _Shown) -> _Shown:
        return _Shown(self.verdicts + other.verdicts, self.uses | other.uses)


class NarrowProver:
    """`seconds` is the worth of one search. `attempts` remembers the searches of one link, so that none is repeated."""

    def __init__(self, known: Assumptions, seconds: float, attempts: Attempts) -> None:
        self._known, self._seconds, self._attempts = known, seconds, attempts
        self._signs, self._lowering = SignTable(filter(_is_finite, known.facts)), Lowering(known.facts)
        self._facts = _with_ends_of_chains(known.facts)
        self._declarations = [fact for fact in known.facts if isinstance(fact, Declaration)]
        self._vectors = {x for each in self._declarations if each.word in ("vector", "matrix") for x in each.symbols}
        self._objects = {x for each in self._declarations if each.word in KINDS for x in each.symbols}

    def proof(self, reading: Reading, with_laws: bool) -> Verdict | None:
        with suppress(*FAILURES):
            return self._proof(reading, with_laws)
        return None

    def _proof(self, reading: Reading, with_laws: bool) -> Verdict | None:
        claim, shown = reading.expr, _Shown((), frozenset())
        if not claim.is_Relational or not (_is_finite(claim) or is_scalar(claim)):
            return None
        self._detach(claim)
        for need in dict.fromkeys(each.condition for each in reading.domain):
            if (found := self._learned(need, with_laws)) is None:
                return None
            shown += found
        if self._is_numeric(claim):
            found = self._continued(claim) or self._goal(claim, with_laws)
        else:
            found = self._by_laws(claim) if with_laws else None
        return None if found is None else self._verdict(claim, found + shown)

    def domain(self, reading: Reading) -> tuple[frozenset[sp.Basic], list[sp.Basic]] | None:
        """The premises by which the link has a value, and what else it needs for one; or nothing, if that is false."""
        uses, wanting = frozenset[sp.Basic](), []
        for need in dict.fromkeys(_without_idle_quantifiers(each.condition) for each in reading.domain):
            with suppress(*FAILURES):
                if found := self._learned(need, with_laws=False):
                    uses |= found.uses
                    continue
                if need is sp.false or (need.is_Relational and self._need(need.negated, with_laws=False)):
                    return None
            wanting.append(need)
        return uses, wanting

    def _learned(self, need: sp.Basic, with_laws: bool) -> _Shown | None:
        if (found := self._need(need, with_laws)) is not None:
            is_local = any(isinstance(fact, OnEvent) for fact in found.uses) and need.free_symbols & self._objects
            self._facts.setdefault(OnEvent(need) if is_local else need, found.uses)
            if not is_local and isinstance(need, sp.Gt | sp.Ge) and need.rhs == 0:
                self._signs.learn(need.lhs, PlainSign(POSITIVE if isinstance(need, sp.Gt) else NONNEGATIVE, found.uses))
        return found

    def _detach(self, claim: sp.Basic) -> None:
        """Modus ponens, for each implication that concludes something of the claim's own quantities."""
        for fact in [each for each in self._facts if isinstance(each, Implication)]:
            hypothesis, conclusion = fact.args
            if not conclusion.is_Relational or not conclusion.atoms(DeclaredTerm) & claim.atoms(DeclaredTerm):
                continue
            uses = self._facts[fact]
            for condition in sp.And.make_args(hypothesis):
                found = self._need(condition, with_laws=False)
                if found is None or any(isinstance(each, OnEvent) for each in found.uses):
                    break
                uses |= found.uses
            else:
                del self._facts[fact]
                self._facts[conclusion] = uses

    def _need(self, need: sp.Basic, with_laws: bool) -> _Shown | None:
        if need in self._facts:
            return _Shown((), self._facts[need])
        if _is_finite(need) and (uses := self._signs.showing(need)) is not None:
            return _Shown((), uses)
        return self._by_algebra(need) or (self._by_laws(need) if with_laws and not is_scalar(need) else None)

    def _continued(self, claim: sp.Basic) -> _Shown | None:
        """a ≤ c follows from b ≤ c, where the latest bound on a is b."""
        if not isinstance(claim, sp.Le | sp.Ge) or not _is_finite(claim) or claim.gts.has(claim.lts):
            return None
        bounds = [fact for fact in self._facts if _sides(fact)[:1] == (claim.lts,) and not isinstance(fact, sp.Eq)]
        for fact in (each for each in bounds[-1:] if _is_finite(each) and not _sides(each)[1].has(claim.lts)):
            if found := self._goal(sp.Le(_sides(fact)[1], claim.gts, evaluate=False), with_laws=False):
                return found + _Shown((), self._facts[fact])
        return None

    def _goal(self, claim: sp.Basic, with_laws: bool) -> _Shown | None:
        goal, uses = reduced(claim, self._signs) if _is_finite(claim) else (claim, frozenset[sp.Basic]())
        found = self._by_algebra(goal)
        if found is None and with_laws and not is_scalar(goal):
            found = self._termwise(goal) or self._by_laws(goal)
        return found and found + _Shown((), uses)

    def _termwise(self, goal: sp.Basic) -> _Shown | None:
        shown = None
        for each in termwise(goal):
            if (found := self._goal(each, True)) is None:
                return None
            shown = found if shown is None else shown + found
        return shown

    def _is_numeric(self, statement: sp.Basic) -> bool:
        lowered = self._lowering.lowered(statement)
        is_real = is_scalar(statement) or (_is_finite(statement) and is_scalar(lowered))
        return is_real and self._vectors.isdisjoint(lowered.free_symbols)

    def _by_algebra(self, goal: sp.Basic) -> _Shown | None:
        if not self._is_numeric(goal):
            return None
        for each, facts, uses in self._algebraic_forms(self._lowering.lowered(goal)):
            if found := self._search(each, facts, self._scalar_verdict):
                return found + _Shown((), uses)
        return None

    def _algebraic_forms(self, goal: sp.Basic) -> Iterator[tuple[sp.Basic, Origins, frozenset[sp.Basic]]]:
        telling = (fact for fact in self._facts if self._signs.showing(fact) is None and self._is_numeric(fact))
        facts = {self._lowering.lowered(fact): self._facts[fact] for fact in telling}
        atoms = {x: atom for atom, x in self._lowering.atoms.items()}
        definitions = {
            fact.lhs: fact
            for fact in reversed(facts)
            if isinstance(fact, sp.Eq) and fact.lhs.is_Symbol and not fact.rhs.has(fact.lhs)
        }
        choices = [_no_names] * bool(_one_sided(goal) & atoms.keys()) + [_one_sided, _all_names]
        for choice in choices:
            form, known, uses = goal, facts, frozenset[sp.Basic]()
            for _ in range(_DEEPEST):
                values = {x: definitions[x].rhs for x in choice(form) if x in definitions}
                uses = uses.union(*(facts[definitions[x]] for x in values))
                form, known = put(form, values), _substituted(known, values, definitions, facts)
            if choice is _all_names and _size(form) > _LARGEST and not isinstance(form, sp.Eq):
                return
            own = {fact: known[fact] for fact in known if fact.free_symbols and fact.free_symbols <= form.free_symbols}
            signs: Origins = {}
            for x in sorted(form.free_symbols, key=str):
                if x in definitions and x not in {*atoms, *self._objects} and goal.is_Relational and 0 not in goal.args:
                    self._find_sign(x)
                signs |= {self._lowering.lowered(f): u for f, u in self._signs.fact_on(atoms.get(x, x)).items()}
            short = {fact: each for fact, each in own.items() if _is_short(fact)}
            for chosen in short, own:
                bounded = {x for fact in chosen if 0 not in fact.args for x in fact.free_symbols}
                is_sign = form.is_Relational and 0 in form.args
                if is_sign or _one_sided(form) & atoms.keys() <= bounded or _is_identity(form):
                    yield form, chosen | signs, uses

    def _find_sign(self, name: sp.Symbol) -> None:
        if not self._signs.of(name).level and (found := self._by_algebra(sp.Gt(name, 0, evaluate=False))):
            self._signs.learn(name, PlainSign(POSITIVE, found.uses))

    def _by_laws(self, goal: sp.Basic) -> _Shown | None:
        objects = goal.free_symbols & self._objects
        facts = {
            fact: uses
            for fact, uses in self._facts.items()
            if objects >= fact.free_symbols & self._objects != set()
            and not _leads_to(fact, goal)
            and not isinstance(fact, Implication | sp.Or)
        }
        reached = goal.free_symbols.union(*(fact.free_symbols for fact in facts))
        for fact, uses in self._facts.items():
            if fact.free_symbols <= reached and (isinstance(fact, Member) or is_scalar(fact) and _is_short(fact)):
                facts.setdefault(fact, uses)
        for x in sorted(reached - self._objects, key=str):
            facts |= self._signs.fact_on(x)
        facts |= {each: frozenset({each}) for each in self._declarations if each.free_symbols <= reached}
        return self._search(goal, facts, self._law_verdict)

    def _scalar_verdict(self, goal: sp.Basic, known: Assumptions) -> Verdict | None:
        """The goal comes without its domain, so the referee may well find a point where it has no value."""
        with warnings.catch_warnings(action="ignore", category=RefereeWarning):
            verdict = within(4 * self._seconds, lambda: verdict_on(Reading(goal), known, self._seconds), lambda: None)
        return verdict if verdict is not None and verdict.status == "proved" else None

    def _law_verdict(self, goal: sp.Basic, known: Assumptions) -> Verdict | None:
        budget = Budget(1500 * self._seconds)
        return within(6 * self._seconds, lambda: only_proved(Reading(goal), known, budget), lambda: None)

    def _search(
        self, goal: sp.Basic, facts: Origins, prove: Callable[[sp.Basic, Assumptions], Verdict | None]
    ) -> _Shown | None:
        names = {x.name for each in (goal, *facts) for x in each.free_symbols}
        key = goal, Assumptions(tuple(facts), self._known.integers & names)
        if key not in self._attempts:
            self._attempts[key] = None
            with suppress(BoundcalcError):
                self._attempts[key] = prove(*key)
        if (verdict := self._attempts[key]) is None:
            return None
        return _Shown((verdict,), frozenset().union(*(facts.get(fact, ()) for fact in verdict.uses)))

    def _verdict(self, claim: sp.Basic, shown: _Shown) -> Verdict:
        uses = tuple(fact for fact in self._known.facts if fact in shown.uses)
        method = "; ".join(dict.fromkeys(word for each in shown.verdicts for word in each.method.split("; ")))
        named = frozenset().union(*(each.claim.free_symbols for each in shown.verdicts))
        names = "; ".join(f"{x} is {to_text(atom)}" for atom, x in self._lowering.atoms.items() if x in named)
        notes = dict.fromkeys([names and f"In the proof, {names}.", *(each.detail for each in shown.verdicts)])

        def grounds() -> tuple[Deduction, tuple[sp.Basic, ...]]:
            proofs = tuple(proof for each in shown.verdicts if (proof := each.proof) is not None)
            reason = "Leave out what its sides share, and put in the definitions. It is then enough to show this."
            return Deduction(claim, "monotonicity", reason, premises=proofs, where=uses), uses

        detail = " ".join(filter(None, notes))
        return Verdict("proved", claim, method, detail=detail, grounds=Grounds(grounds, lambda: uses))


def _without_idle_quantifiers(need: sp.Basic) -> sp.Basic:
    while isinstance(need, ForAll) and not need.args[2].has(need.args[0]) and need.args[1] is not sp.false:
        if need.args[1].free_symbols & need.args[2].free_symbols:
            break
        need = need.args[2]
    return need


def _is_finite(statement: sp.Basic) -> bool:
    """Whether it has no series, integral or extremum of numbers, which may be infinite."""
    return not statement.has(sp.oo, -sp.oo) and all(isinstance(term, sp.Sum) for term in statement.atoms(*BINDERS))


def _size(expr: sp.Basic) -> int:
    return sum(1 for _ in sp.preorder_traversal(expr))


def _is_short(fact: sp.Basic) -> bool:
    return _size(fact) <= _SHORT


def _no_names(goal: sp.Basic) -> set[sp.Basic]:
    return set()


def _all_names(goal: sp.Basic) -> set[sp.Basic]:
    return set(goal.free_symbols)


def _one_sided(goal: sp.Basic) -> set[sp.Basic]:
    return goal.lhs.free_symbols ^ goal.rhs.free_symbols if goal.is_Relational else goal.free_symbols


def _is_identity(goal: sp.Basic) -> bool:
    return goal.is_Relational and sp.expand_mul(goal.lhs - goal.rhs) == 0


def _substituted(
    known: Origins, values: Mapping[sp.Basic, sp.Basic], definitions: Mapping[sp.Basic, sp.Basic], facts: Origins
) -> Origins:
    spent = {definitions[x] for x in values}
    return {
        put(fact, values): uses.union(*(facts[definitions[x]] for x in fact.free_symbols & values.keys()))
        for fact, uses in known.items()
        if fact not in spent
    }


def _sides(fact: sp.Basic) -> tuple[sp.Basic, ...]:
    """The smaller side first, or nothing if it is no step of a chain."""
    fact = fact.args[0] if isinstance(fact, OnEvent) else fact
    sides = (fact.lts, fact.gts) if isinstance(fact, ORDERS) else fact.args if isinstance(fact, sp.Eq) else ()
    return sides if all(side.free_symbols for side in sides) else ()


def _leads_to(fact: sp.Basic, goal: sp.Basic) -> bool:
    """Whether it is the link before the goal."""
    return bool(_sides(fact)) and _sides(fact)[1:] == _sides(goal)[:1] and not _sides(fact)[1].is_Symbol


def _with_ends_of_chains(facts: tuple[sp.Basic, ...]) -> Origins:
    """With a ≤ c in place of a ≤ b and b ≤ c, where b is more than a name."""
    found: Origins = {}
    for fact in (each for each in facts if not isinstance(each, Declaration)):
        sides, uses = _sides(fact), frozenset({fact})
        before = [each for each in found if sides and not sides[0].is_Symbol and _sides(each)[1:] == sides[:1]]
        if before and _sides(before[-1])[0] != sides[1]:
            is_local = any(isinstance(each, OnEvent) for each in (before[-1], fact))
            uses |= found[before[-1]] if isinstance(before[-1], sp.Eq) else found.pop(before[-1])
            is_equation = isinstance(before[-1], sp.Eq) and isinstance(fact, sp.Eq)
            fact = (sp.Eq if is_equation else sp.Le)(_sides(before[-1])[0], sides[1], evaluate=False)
            fact = OnEvent(fact) if is_local else fact
        found[fact] = uses
    return found
