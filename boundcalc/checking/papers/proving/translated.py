"""Proofs of a link as it stands in the formula language: from the premises that bear on it, or from all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.checking.claims import verdict_on
from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.proving.lowering import Lowering, without_idle
from boundcalc.checking.papers.proving.narrowing import Attempts, NarrowProver
from boundcalc.checking.papers.settings import Grounding, LinkSetting, connected
from boundcalc.checking.time_limit import within
from boundcalc.errors import BoundcalcError, ContradictionError, UndefinedError
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.declared.statements import Declaration, is_scalar
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading
from boundcalc.objects.decide import only_proved
from boundcalc.prover.verdict import Grounds, Verdict
from boundcalc.syntax.document.terms import PaperTerm, latex, node, walk
from boundcalc.syntax.document.translation.translator import has_other_order, is_order, is_order_symbol

NARROW = 0.6  # in shares of a link's time: a search with few premises
GLANCE, _HOPEFUL = 0.3, 1.5  # in such shares: a first look, and a search among the laws that may well succeed
_EUCLIDEAN = r"\|\cdot\| \text{ to be the Euclidean norm}"


@dataclass(frozen=True)
class LinkProof:
    """`needs` has, as LaTeX, what it takes for granted."""

    verdict: Verdict
    statements: tuple[PaperStatement, ...]
    needs: tuple[str, ...]


def credited(
    setting: LinkSetting,
    verdict: Verdict,
    premises: list[Grounding],
    ranges: Mapping[sp.Basic, str],
    is_translated: bool = True,
) -> LinkProof:
    """With the statements of the paper, and the usual ranges, that the verdict's facts came from.

    A translation takes a norm with no subscript for the Euclidean one.
    """
    stated = {fact for each in premises for fact in each.facts.facts}
    needs = tuple(dict.fromkeys(text for fact, text in ranges.items() if fact in verdict.uses and fact not in stated))
    is_plain = any(part[:2] == ("norm", "") for part in walk(setting.term))
    needs += (_EUCLIDEAN,) * (is_plain and is_translated and has_dual_norm(setting))
    used = [each.statement for each in _used(premises, verdict)]
    needs += tuple(uniformity(used))
    is_expanded = any(each.role != "assumed" or each.term.value == "=" for each in used)
    return LinkProof(verdict, (*used, *(setting.expanded if is_expanded else setting.in_claim)), needs)


def uniformity(premises: Sequence[PaperStatement]) -> Iterator[str]:
    """An order that is stated for all x may hide a dependence on x, or hold only near a limit."""
    for each in premises:
        if is_order(each.term) and (variables := [latex(x) for x in each.variables if x in walk(each.term)]):
            yield rf"{latex(each.term)} \text{{ with one constant for all }} {', '.join(variables)}"


def is_one_sided(link: PaperTerm) -> bool:
    """Whether it is an a ≲ b that may say nothing of |a|, since a side is written as one that may be negative."""

    def is_signed(term: PaperTerm, with_logarithms: bool) -> bool:
        if term.kind in ("sum", "product", "guess", "fraction", "mean", "operator"):
            return any(
                is_signed(x, with_logarithms) for x in term.parts[: None if term.kind in ("sum", "product") else 1]
            )
        return term.kind == "negative" or (with_logarithms and term.value == r"\log")

    if link.value not in ("<~", ">~"):
        return False
    small, large = link.parts[:: 1 if link.value == "<~" else -1]
    return is_signed(small, True) or is_signed(large, False)


def claims_a_gain(link: PaperTerm) -> bool:
    """Whether an O stands as in a ≥ O(g) or a ≤ (1 − O(g)) b. Ω is meant there, as any O would say next to nothing."""

    def tightens(term: PaperTerm, is_upper: bool) -> bool:
        kind, _, parts = term
        if is_order_symbol(term):
            return not is_upper
        is_inverse = kind == "power" and parts[1].kind == "negative"
        turned = 1 if kind == "fraction" else 0 if kind == "negative" or is_inverse else None
        return any(tightens(part, is_upper != (at == turned)) for at, part in enumerate(parts))

    return link.value in ("<", "<=", ">", ">=") and tightens(link.parts[1], "<" in link.value)


def has_dual_norm(setting: LinkSetting) -> bool:
    """Whether ‖v‖_* is written in the link or a premise. The norm with no subscript may then be any."""
    terms = node("list", setting.term, *(fact.term for fact in setting.question.facts))
    duals = (part for part in walk(terms) if part[:2] == ("norm", "*"))
    return any(setting.translator.kinds.shape(each.parts[0]) != "matrix" for each in duals)


class TranslatedProver:
    """`seconds` is one share of a link's time. `cause` says what stood in the way, if anything did."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.cause = seconds, ""
        self.attempts: Attempts = {}

    def narrowly(self, setting: LinkSetting, with_laws: bool) -> LinkProof | None:
        """The hypotheses alone are tried first, so that a proof rests on no open link without need."""
        if is_order(setting.term):
            return None
        everything, ranges = setting.serving, setting.serving_ranges

        def proof(premises: list[Grounding], ranges: Sequence[sp.Basic], share: float = NARROW) -> Verdict | None:
            known = setting.assumptions(premises, ranges)
            return NarrowProver(known, self.seconds * share, self.attempts).proof(setting.reading, with_laws)

        for premises in [each for each in everything if each.statement.is_hypothesis], everything:
            if (verdict := proof(premises, list(ranges))) is not None:
                found = credited(setting, verdict, premises, ranges)
                outright = proof(_used(premises, verdict, True), [], GLANCE) if found.needs else None
                return found if outright is None else credited(setting, outright, premises, {})
        return None

    def widely(self, setting: LinkSetting) -> LinkProof | None:
        is_misread = has_other_order(setting.term) or any(is_order(each.term) for each in setting.in_claim)
        if is_misread or (is_order(setting.term) and claims_a_gain(setting.term)):
            return None
        premises = [
            x for x in setting.serving if not (has_other_order(x.statement.term) or is_one_sided(x.statement.term))
        ]
        ranges = setting.serving_ranges
        if (verdict := self._proof(setting, premises, list(ranges), _share(setting, premises))) is None:
            return None
        found = credited(setting, verdict, premises, ranges)
        outright = self._proof(setting, _used(premises, verdict, True), [], GLANCE) if found.needs else None
        return found if outright is None else credited(setting, outright, premises, {})

    def rules_out(self, setting: LinkSetting, needs: Sequence[str]) -> bool:
        """Whether the hypotheses contradict the usual ranges among these, as λ + 1 < 0 does λ > 0."""
        hypotheses = [each for each in setting.serving if each.statement.is_hypothesis]
        usual = setting.serving_ranges if needs and hypotheses else {}
        ranges = [fact for fact, text in usual.items() if text in needs and is_scalar(fact)]
        known = setting.assumptions(hypotheses, ranges)
        known = connected(Assumptions(tuple(filter(is_scalar, known.facts)), known.integers), sp.Tuple(*ranges))
        if len(known.facts) == len(ranges):
            return False
        try:
            within(3 * self.seconds, lambda: verdict_on(Reading(ranges[0], ()), known, self.seconds), lambda: None)
        except BoundcalcError as error:
            return isinstance(error, ContradictionError)
        return False

    def _proof(
        self, setting: LinkSetting, premises: list[Grounding], ranges: Sequence[sp.Basic], share: float = 1
    ) -> Verdict | None:
        try:
            seconds = self.seconds * share
            return within(
                3 * seconds + self.seconds, lambda: self._attempt(setting, premises, ranges, seconds), lambda: None
            )
        except ContradictionError:
            self.cause = "its premises contradict each other"
            hypotheses = [each for each in premises if each.statement.is_hypothesis]
            fewer = hypotheses if hypotheses != premises else []
            return self._proof(setting, fewer, ranges, share) if premises else None
        except UndefinedError:
            self.cause = "a part of it has no value for some values that the premises allow"
        except BoundcalcError as error:
            self.cause = str(error).rstrip(".")
        return None

    def _attempt(
        self, setting: LinkSetting, premises: list[Grounding], ranges: Sequence[sp.Basic], seconds: float
    ) -> Verdict | None:
        reading, known = setting.reading, setting.assumptions(premises, ranges)
        parts = [reading.expr, *(need.condition for need in reading.domain)]
        known, lowering = connected(known, sp.Tuple(*parts)), Lowering(known.facts)
        claim, *needs = map(lowering.lowered, parts)
        sides = [side.free_symbols & set(lowering.atoms.values()) for side in claim.args]
        has_atoms = bool(lowering.atoms)
        whole = sp.Tuple(claim, *needs)
        numeric = connected(
            without_idle(lowering.facts(known), whole.free_symbols, set(lowering.atoms.values())), whole
        )
        bounded = {x for fact in numeric.facts if fact in lowering.origins for x in fact.free_symbols}
        is_algebra = len(sides) == 2 and sides[0] ^ sides[1] <= bounded and is_scalar(*needs)
        if is_order(setting.term):
            numeric = Assumptions(tuple(filter(is_scalar, known.facts)), known.integers)
            verdict = verdict_on(reading, known if has_atoms else numeric, 2 * seconds)
            if verdict.status != "proved" or (grounds := verdict.grounds) is None:
                return None
            uses = (known if has_atoms else numeric).facts  # to thin them out would cost many times the proof
            return replace(verdict, grounds=Grounds(lambda: (grounds.found[0], uses), lambda: uses))
        if is_algebra and not any(
            word in ("vector", "matrix") for x in claim.free_symbols for word in setting.scope.kinds.get(x.name, ())
        ):
            domain = tuple(replace(old, condition=new) for old, new in zip(reading.domain, needs, strict=True))
            with suppress(*[UndefinedError] * has_atoms):  # the laws may know more of a quantity's sign
                verdict = verdict_on(
                    Reading(claim, domain) if has_atoms else reading, numeric, 2 * min(seconds, self.seconds)
                )
                if verdict.status == "proved" and lowering.is_finite:
                    return _raised(verdict, reading.expr, lowering)
            others = (fact for fact in known.facts if not is_scalar(fact) and not isinstance(fact, Declaration))
            if not has_atoms and not any(fact.free_symbols & reading.expr.free_symbols for fact in others):
                return None
        return only_proved(reading, known, Budget(1000 * seconds))


def _raised(verdict: Verdict, claim: sp.Basic, lowering: Lowering) -> Verdict:
    """The verdict on the lowered claim, for the claim and the facts as they were."""
    uses = tuple(lowering.origins[fact] for fact in verdict.uses if fact in lowering.origins)
    names = "; ".join(f"{x} is {to_text(atom)}" for atom, x in lowering.atoms.items())
    grounds = Grounds(lambda: (verdict.proof, uses), lambda: uses)  # type: ignore[arg-type, return-value]
    return replace(verdict, claim=claim, detail=names and f"In the proof, {names}.", grounds=grounds)


def _share(setting: LinkSetting, premises: list[Grounding]) -> float:
    """Little time if one side alone has an object of which nothing is known, since such a link seldom holds."""
    claim = setting.reading.expr
    if is_scalar(claim) or not claim.is_Relational:
        return 1
    known = {x for each in premises for fact in each.facts.facts for x in fact.free_symbols}
    lonely = (claim.lhs.free_symbols ^ claim.rhs.free_symbols) - known
    return GLANCE if any(setting.scope.kinds.get(x.name) for x in lonely) else _HOPEFUL


def _used(premises: list[Grounding], verdict: Verdict, and_hypotheses: bool = False) -> list[Grounding]:
    """Of several premises that give one fact, a hypothesis is preferred, and then the earliest."""
    found, wanted = list[Grounding](), set(verdict.uses)
    for each in sorted(premises, key=lambda each: not each.statement.is_hypothesis):
        if wanted & set(each.facts.facts) or (and_hypotheses and each.statement.is_hypothesis):
            found.append(each)
            wanted -= set(each.facts.facts)
    return found
