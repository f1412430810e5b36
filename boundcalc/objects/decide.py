"""Deciding a claim about declared objects.

"Proved" takes a proof that the claim has a value and holds, and an example of objects that meet the assumptions, so
that the proof is not vacuous. "Refuted" takes a witness. The cheap searches of each kind come before the dear ones.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.errors import ContradictionError, UndefinedError
from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.declared.statements import FUNCTION_PROPERTIES, KINDS, Declaration, Member, is_scalar
from boundcalc.expressions.declared.terms import Apply, ClassSup, Mean, Variance
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading
from boundcalc.objects.premises import context_of
from boundcalc.objects.proofs import ASSUMED, LawProof
from boundcalc.objects.proving import LawProver
from boundcalc.objects.search.rounds import QUICK, SIDE, THOROUGH
from boundcalc.objects.terms import at_most
from boundcalc.objects.unification import FAILURES
from boundcalc.objects.witnesses.confirmation import needs_as_statements
from boundcalc.objects.witnesses.display import objects_in_words, objects_of, sides_of
from boundcalc.objects.witnesses.refutation import Refuter, Witness
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.verdict import Grounds, Verdict, written

# The effort of each search for a proof, its most work, and the work of the search for a witness that follows it.
_ROUNDS = ((QUICK, math.inf, 300), (THOROUGH, 3000, 1500), (THOROUGH, math.inf, 5000))
_USES_WORK, _MOST_THINNED, _EXAMPLE_WORK = 3000, 10, 15_000


def decide_declared(reading: Reading, assumptions: Assumptions, seconds: float, example: bool = True) -> Verdict:
    """The verdict. Without `example`, assumptions that are not found to contradict each other are taken to be met."""
    claim, budget = reading.expr, Budget.worth(seconds)
    domain = [need.condition for need in reading.domain]
    refuter = Refuter(claim, assumptions, [*domain, *needs_as_statements(claim, assumptions)])
    finished = -1  # the greatest effort at which the search has come to its own end
    for effort, most, work in _ROUNDS:
        share = budget.share(min(most, budget.work * 0.6))
        if effort > finished and (proof := proof_of(claim, domain, assumptions, share, effort)):
            if not has_example(assumptions, budget, is_needed=example) and example:
                detail = "The claim follows from the assumptions, but no objects were found that meet them all."
                return Verdict("unknown", claim, "a proof that might be vacuous or incomplete", detail=detail)
            grounds = Grounds(partial(_grounds, proof, claim, domain, assumptions))
            return Verdict("proved", claim, _method(proof), detail=_convention(claim, assumptions), grounds=grounds)
        finished = effort if share.work > 0 else finished
        if witness := refuter.search(budget.share(work)):
            return _refuted(claim, assumptions, witness)
    has_example(assumptions, budget)
    _require_value(reading, assumptions, budget)
    limit = f", within the limit of {seconds:g} s" if budget.work <= 0 or budget.seconds <= 0 else ""
    detail = "The laws of the objects did not give it, and it held of every stock object that was tried."
    return Verdict("unknown", claim, f"neither a proof nor a witness was found{limit}", detail=detail)


def only_proved(reading: Reading, assumptions: Assumptions, budget: Budget) -> Verdict | None:
    """The verdict "proved", or nothing. No objects are looked for, so that a failure is cheap.

    It is an error if the assumptions that the proof needs are found to contradict each other.
    """
    claim, domain = reading.expr, [need.condition for need in reading.domain]
    if (proof := proof_of(claim, domain, assumptions, budget)) is None:
        return None
    grounds = Grounds(partial(_grounds, proof, claim, domain, assumptions))
    needed = tuple(fact for fact in grounds.uses() if fact in assumptions.facts)
    if not all(map(_is_kind, needed)):
        _require_consistent(Assumptions(needed, assumptions.integers), Budget(300))
    return Verdict("proved", claim, _method(proof), detail=_convention(claim, assumptions), grounds=grounds)


def proved_by_laws(reading: Reading, assumptions: Assumptions, seconds: float) -> Verdict | None:
    """A short second try at a scalar claim that the prover has left open."""
    budget = Budget.worth(seconds / 4)
    verdict = only_proved(reading, assumptions, budget.share(_USES_WORK))
    return verdict if verdict is not None and has_example(assumptions, budget) else None


def proof_of(
    claim: sp.Basic, domain: Sequence[sp.Basic], assumptions: Assumptions, budget: Budget, effort: int = THOROUGH
) -> LawProof | None:
    """A proof of the claim, and of what it needed as it was written. No counterexample is looked for."""
    with budget.in_use(), suppress(*FAILURES):
        context, prover = context_of(assumptions, claim, *domain), LawProver(budget)
        if claim.has(sp.oo, -sp.oo) and _compares_with_infinity(claim):
            return None
        needed = [prover.prove(need, context, effort) for need in domain]
        if None not in needed and (proof := prover.prove(claim, context, effort)):
            return LawProof(claim, "", parts=(proof,), hidden=tuple(filter(None, needed)))
    return None


def _compares_with_infinity(claim: sp.Basic) -> bool:
    """Whether it asks about the finiteness of a supremum over a class, which a proof would take for granted."""
    relations = (part for part in sp.preorder_traversal(claim) if part.is_Relational)
    return any(part.has(ClassSup) and {sp.oo, -sp.oo} & set(part.args) for part in relations)


def has_example(assumptions: Assumptions, budget: Budget, is_needed: bool = False) -> bool:
    """Whether objects were found that meet the assumptions. It is an error if it is proved that there are none."""
    groups = _groups(assumptions)
    for work, effort in (600, QUICK), (3000, THOROUGH):
        groups = [group for group in groups if not group.search(budget.share(work))]
        for group in groups:
            _require_consistent(group.assumptions, budget.share(1500), effort)
    return all(is_needed and group.search(budget.share(_EXAMPLE_WORK)) for group in groups)


def _groups(assumptions: Assumptions) -> list[Refuter]:
    """A search for each set of assumptions that shares no symbol, mean of its own or class with the others."""
    groups: list[list[sp.Basic]] = []
    for fact in assumptions.facts:
        near = [group for group in groups if any(_subjects(fact) & _subjects(other) for other in group)]
        groups = [*(group for group in groups if group not in near), [*(f for group in near for f in group), fact]]
    said = (group for group in groups if not all(_is_kind(fact) for fact in group))
    return [Refuter(sp.false, Assumptions(tuple(group), assumptions.integers)) for group in said]


def _subjects(fact: sp.Basic) -> set[sp.Basic]:
    labels = {term.args[1] for term in fact.atoms(Mean, Member) if term.args[1].name}
    return fact.free_symbols | labels


def _is_kind(fact: sp.Basic) -> bool:
    return isinstance(fact, Declaration) and fact.word in (*KINDS, "independent", "fixed")


def _require_consistent(assumptions: Assumptions, budget: Budget, effort: int = THOROUGH) -> None:
    """The laws are also tried at a few points of each function, since none may occur."""
    functions = {
        each.symbols[0]: each for each in assumptions.facts if getattr(each, "word", "") in FUNCTION_PROPERTIES
    }
    probes = [Apply(f, point) for f, each in functions.items() for point in _inside(*each.args[3][:2])]
    known = assumptions & Assumptions(tuple(at_most(probe, probe + 1) for probe in probes))
    if proof := proof_of(sp.false, (), known, budget, effort):
        used = {fact for step in proof.walk(hidden=True) for fact in step.uses}
        blamed = [to_text(fact) for fact in assumptions.facts if fact in used]
        raise ContradictionError(f"The assumptions contradict each other: no objects have {' and '.join(blamed)}.")


def _inside(lower: sp.Expr, upper: sp.Expr) -> list[sp.Expr]:
    if lower.is_infinite:
        return [sp.S.One, sp.Integer(2)] if upper.is_infinite else [upper - 1, upper - 2]
    return [lower + 1, lower + 2] if upper.is_infinite else [(2 * lower + upper) / 3, (lower + 2 * upper) / 3]


def _require_value(reading: Reading, assumptions: Assumptions, budget: Budget) -> None:
    """Raise UndefinedError if objects are found at which a part of the claim has no value."""
    wanted = [(need.condition, need.place) for need in reading.domain]
    wanted += [(need, "A part of the claim") for need in needs_as_statements(reading.expr, assumptions)]
    for place, (need, part) in enumerate(wanted):
        earlier = [each for each, _ in wanted[:place]]
        if proof_of(need, (), assumptions, budget.share(300), SIDE):
            continue
        if witness := Refuter(need, assumptions, earlier).search(budget.share(600)):
            where = "; ".join(filter(None, [written(_named(witness)), *objects_in_words(witness, need)]))
            raise UndefinedError(f"{part} has no real value at {where}, which the assumptions allow.")


def _named(witness: Witness) -> dict[str, sp.Expr]:
    return {x.name: value for x, value in witness.point.items()}


def _refuted(claim: sp.Basic, assumptions: Assumptions, witness: Witness) -> Verdict:
    method = "a witness, checked again in exact and interval arithmetic"
    detail = "\n  ".join([*objects_in_words(witness, sp.Tuple(claim, *assumptions.facts)), *sides_of(witness.claim)])
    return Verdict("refuted", claim, method, _named(witness), detail, objects_of(witness))


def _convention(claim: sp.Basic, assumptions: Assumptions) -> str:
    whole = sp.Tuple(claim, *assumptions.facts)
    kinds = ["each expectation"] * whole.has(Mean, Variance) + ["each supremum over a class"] * whole.has(ClassSup)
    return f"{' and '.join(kinds).capitalize()} that is written is taken to be finite." if kinds else ""


def _method(proof: LawProof) -> str:
    steps = list(proof.walk())
    names = [step.rule for step in steps if step.is_law and step.rule != ASSUMED]
    names += [word for step in steps if step.scalar for word in step.scalar.method]
    return "; ".join(dict.fromkeys(names)) or "linearity and signs"


def _grounds(
    proof: LawProof, claim: sp.Basic, domain: Sequence[sp.Basic], assumptions: Assumptions
) -> tuple[Deduction, tuple[sp.Basic, ...]]:
    """An assumption is called unneeded only if the claim has been proved again without it."""
    kinds, integers = tuple(filter(_is_kind_only, assumptions.facts)), assumptions.integers
    facts, budget = [fact for fact in assumptions.facts if fact not in kinds], Budget(4 * _USES_WORK)

    def suffice(kept: list[sp.Basic], work: float = _USES_WORK) -> bool:
        nonlocal proof
        again = proof_of(claim, domain, Assumptions((*kinds, *kept), integers), budget.share(work))
        proof = again or proof
        return again is not None

    named = {fact for step in proof.walk(hidden=True) for fact in step.uses}
    symbols = claim.free_symbols.union(*(fact.free_symbols for fact in named if not is_scalar(fact)))
    guesses = [
        [
            fact
            for fact in facts
            if (fact in named and not is_scalar(fact)) or (is_scalar(fact) and fact.free_symbols <= symbols)
        ],
        [fact for fact in facts if fact in named or fact.free_symbols <= symbols],
    ]
    facts = next((guess for guess in guesses if guess == facts or suffice(guess)), facts)
    for fact in [fact for fact in facts if is_scalar(fact)][:_MOST_THINNED]:
        facts = fewer if suffice(fewer := [other for other in facts if other != fact], 300) else facts
    reached = claim.free_symbols.union(*(fact.free_symbols for fact in facts))
    kept = [fact for fact in assumptions.facts if fact in facts or (fact in kinds and fact.free_symbols <= reached)]
    whole = [sp.Contains(x, sp.S.Integers, evaluate=False) for x in map(real, sorted(integers)) if x in reached]
    tree = proof.parts[0].told()
    return Deduction(tree.statement, tree.rule, tree.reason, tree.formulas, tree.premises, (*kept, *whole)), (
        *kept,
        *whole,
    )


def _is_kind_only(fact: sp.Basic) -> bool:
    """Leaving one of these out would change what the claim means."""
    return isinstance(fact, Declaration) and fact.word in (*KINDS, "subroot")
