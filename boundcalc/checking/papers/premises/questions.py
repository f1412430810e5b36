"""All that is needed to judge one link, apart from the rest of the paper, so that links can be judged side by side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from boundcalc.checking.papers.premises.hypotheses import of_members
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.syntax.document.building import ZERO
from boundcalc.syntax.document.terms import PaperTerm, stems_in, walk
from boundcalc.syntax.document.translation.kinds import NameTraits

MOST_HYPOTHESES, MOST_RESULTS = 24, 8
_EITHER = (r"\pm", r"\mp")


@dataclass(frozen=True)
class Question:
    """`described` and `vague` are as in `Knowledge`.

    If `is_wish`, the paper may not assert the link as it stands, or gives a reason for it that was not read. Unless
    `is_complete`, a hypothesis that bears on it was not read, or was left out.
    """

    claim: PaperTerm
    facts: tuple[PaperStatement, ...]
    traits: NameTraits
    introduced: frozenset[str]
    described: frozenset[str]
    vague: frozenset[str]
    is_given: bool
    is_wish: bool
    is_complete: bool


def question_of(
    claim: PaperTerm, known: Knowledge, assumed: Knowledge, mentioned: set[str], is_given: bool, is_wish: bool
) -> Question:
    """`mentioned` has more stems to count as described: those of the words that follow, or of other scopes."""
    traits = known.traits.copy()
    traits.shapes |= assumed.traits.shapes
    traits.functions |= known.functions
    traits.random |= assumed.traits.random
    traits.regular |= assumed.traits.regular
    traits.parameters |= assumed.traits.parameters
    facts = [] if is_given else [*known.facts, *assumed.facts]
    unsettled = [fact for fact in facts if _has_either_sign(fact.term)]
    facts = [fact for fact in facts if fact not in unsettled]
    introduced = frozenset({*known.introduced, *assumed.introduced})
    chosen, is_complete = _bearing_on(claim, facts, known.cited)
    chosen += (
        of_members(known, [claim, *(fact.term for fact in facts if fact.role == "assumed"), *(f.term for f in chosen)])
        if facts
        else []
    )
    described = known.described | mentioned
    vague = frozenset(known.vague).union(*(fact.stems for fact in unsettled))
    return Question(
        claim, tuple(chosen), traits, introduced, frozenset(described), vague, is_given,
        is_wish, is_complete and not known.is_blind,
    )  # fmt: skip


def _has_either_sign(statement: PaperTerm) -> bool:
    """Each statement with ± chooses its own sign, so that x = ±1 and y = ±1 do not give x = y."""
    return statement.value != "in" and any(part.kind == "token" and part.value in _EITHER for part in walk(statement))


def _bearing_on(
    claim: PaperTerm, facts: list[PaperStatement], cited: list[PaperStatement]
) -> tuple[list[PaperStatement], bool]:
    """The results that are cited or share most with the claim, and the hypotheses on their names.

    A chain counts as one result, and the latest come first among equals.
    Also says whether these are all the hypotheses connected with the claim.
    """
    stems, pieces = stems_in(claim) | _orders(claim), _pieces(claim)
    stems |= {re.sub(r"\^\{(?:\\prime ?)+\}$|^\\dot\{(.*)\}$", r"\1", stem) for stem in stems}  # f′ is known from f
    reached = stems.union(
        *(fact.stems for fact in facts if fact.role in ("defined", "formula") and stems_in(fact.term.parts[0]) & stems)
    )
    results = [fact for fact in facts if not fact.is_hypothesis]
    chosen = [fact for fact in results if fact in cited][-MOST_RESULTS // 2 :]
    chains = {fact: chain for chain in chains_in(results) for fact in chain}
    for _ in range(MOST_RESULTS - len(chosen)):
        scored = [
            (len(_pieces(fact.term) & pieces) * 2 + len(fact.stems & reached) / (1 + len(fact.stems)), at)
            for at, fact in enumerate(results)
            if fact not in chosen
            and (_pieces(fact.term) & pieces or (fact.stems & reached and len(fact.stems - reached) < 3))
        ]
        if not scored:
            break
        chain = chains[results[max(scored)[1]]]
        chosen += [fact for fact in chain if fact not in chosen]
        pieces |= {chain[0].term.parts[0], chain[-1].term.parts[-1]}
    near: list[PaperStatement] = []
    for start in stems, stems.union(*(fact.stems for fact in chosen)):
        reached = start
        while more := [
            fact for fact in reversed(facts) if fact.is_hypothesis and fact not in near and (fact.stems & reached)
        ]:
            near += more
            reached = reached.union(*(fact.stems for fact in more))
        if start is stems:
            is_complete = len(near) <= MOST_HYPOTHESES
    kept = {*chosen, *near[:MOST_HYPOTHESES]}
    return [fact for fact in facts if fact in kept], is_complete


def chains_in(facts: Sequence[PaperStatement]) -> list[list[PaperStatement]]:
    """Runs of relations of one direction, in which each link starts from the side at which the one before it ends."""
    chains: list[list[PaperStatement]] = []
    for fact in facts:
        before = chains[-1] if chains else []
        if before and fact.role == "link" and _continues(before, fact):
            before.append(fact)
        else:
            chains.append([fact])
    return chains


def _continues(chain: list[PaperStatement], fact: PaperStatement) -> bool:
    signs = {each.term.value for each in (*chain, fact)}
    is_one_way = signs <= {"=", "<", "<="} or signs <= {"=", ">", ">="}
    return is_one_way and chain[-1].term.parts[1] == fact.term.parts[0] and chain[0].role != "formula"


def worth_trying(question: Question) -> list[PaperStatement]:
    """The premises of a proof. Each costs time, so a result is tried only if it has much to do with the claim.

    The links that lead up to it in its own chain serve only to reach what is known of their left sides.
    """
    facts = [fact for fact in question.facts if fact.role != "noted"]
    chain, side = list[PaperStatement](), question.claim.parts[0]
    for fact in reversed([fact for fact in facts if fact.role == "link"]):
        if fact.term.parts[1] != side:
            break
        chain.append(fact)
        side = fact.term.parts[0]
    others = [fact for fact in facts if fact not in chain]
    stems, pieces = stems_in(question.claim) | _orders(question.claim), _pieces(question.claim)
    bounds = (fact for fact in others if fact.role != "formula" and (fact.is_hypothesis or ZERO not in fact.term.parts))
    elsewhere = {piece for fact in bounds for piece in fact.term.parts}
    while chain and chain[-1].term.parts[0] not in elsewhere:
        chain.pop()
    stems |= question.traits.behind(stems)
    near = [f for f in others if not f.is_hypothesis and (_pieces(f.term) & pieces or f.stems <= stems)]
    sides = {side for fact in near for side in fact.term.parts}
    for fact in [f for f in others if not f.is_hypothesis] * 2:  # a chain elsewhere serves whole
        if fact not in near and not sides.isdisjoint(fact.term.parts):
            near.append(fact)
            sides.update(fact.term.parts)
    stems = stems.union(*(fact.stems for fact in (*near, *chain)))
    return [fact for fact in facts if (fact.is_hypothesis and _is_about(fact, stems)) or fact in near or fact in chain]


def _is_about(hypothesis: PaperStatement, stems: frozenset[str]) -> bool:
    """Whether it has no sum or mean of things that the link does not speak of."""
    own = stems | {x.value for x in hypothesis.variables}
    large = (part for part in walk(hypothesis.term) if part.kind in ("mean", "operator", "unknown"))
    return hypothesis.role != "assumed" or all(stems_in(part) <= own for part in large)


def _orders(relation: PaperTerm) -> set[str]:
    """Those of its norms, as p in ‖x‖ₚ, which are text in the tree."""
    labels = " ".join(part.value for part in walk(relation) if part.kind == "norm")
    return set(re.findall(r"(?<![a-z\\])[pqr](?![a-z])", labels))


def _pieces(relation: PaperTerm) -> set[PaperTerm]:
    """Its sides, and the quantities in it that are more than a letter."""
    quantities = (
        part
        for part in walk(relation)
        if part.kind in ("mean", "call", "norm", "operator", "unknown") or (part.kind == "name" and part.parts)
    )
    return {*quantities, *(side for side in relation.parts if side.kind != "number")}
