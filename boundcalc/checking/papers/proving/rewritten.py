"""Proofs of a link by rewriting, as a whole or part by part, with the conditions under which it has a value."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.checking.papers import usual
from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.premises.questions import Question
from boundcalc.checking.papers.proving.narrowing import NarrowProver
from boundcalc.checking.papers.proving.signs import POSITIVE, UNSIGNED, PlainSign, SignTable, sign_of_every_term
from boundcalc.checking.papers.proving.translated import GLANCE, LinkProof, TranslatedProver, credited, has_dual_norm
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.checking.papers.rewriting.descent import Descent, Subgoal
from boundcalc.checking.papers.rewriting.domain import one_sided_conditions
from boundcalc.checking.papers.rewriting.forms.operators import CONVERGES
from boundcalc.checking.papers.rewriting.laws.site import Rewritten, because
from boundcalc.checking.papers.rewriting.proving import Rewriter
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.checking.papers.settings import LinkSetting
from boundcalc.errors import BoundcalcError
from boundcalc.expressions.assumptions import real
from boundcalc.expressions.binders import BINDERS
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.verdict import Grounds, Verdict
from boundcalc.syntax.document.terms import PaperTerm, latex, stems_in, walk
from boundcalc.syntax.document.translation.translator import is_order

_DEEPEST, _MOST_TRANSLATED = 12, 3
_SHARES = 3  # of a link's time, for all its goals
_FINITE = r"\text{that each series, integral and supremum is finite}"
_RANGE = PaperPremise("", "", 0)


class RewritingProver:
    def __init__(self, setting: LinkSetting, translated: TranslatedProver) -> None:
        self._setting, self._translated = setting, translated
        self._question, self._kinds = setting.question, setting.translator.kinds
        self._facts = [fact for fact in self._question.facts if fact.role != "noted"]
        self._premises, self._ranges = setting.serving, setting.serving_ranges
        self._symbols = {term: real(name) for name, term in setting.translator.written.items()}
        self._is_euclidean = not has_dual_norm(setting)
        self._verdicts: list[Verdict] = []
        self._translations = 0
        self._share = Budget.worth(translated.seconds).work  # for one goal
        self._budget = Budget(_SHARES * self._share)

    def as_a_whole(self) -> LinkProof | None:
        return self._with_fewest_ranges(lambda signs: self._rewritten(Subgoal(self._question.claim), signs))

    def by_parts(self) -> LinkProof | None:
        def prove(signs: SignTable) -> Rewritten | None:
            claim = self._question.claim
            for form, grounds in chain([(claim, Rewritten())], self._rewriter(Enclosing(), signs).aligned(claim)):
                if found := self._by_parts(Subgoal(form), signs, 0):
                    return found + grounds
            return None

        return self._with_fewest_ranges(prove)

    def _with_fewest_ranges(self, prove: Callable[[SignTable], Rewritten | None]) -> LinkProof | None:
        def attempt(ranges: list[sp.Basic]) -> Rewritten | None:
            return prove(self._signs(ranges))

        if is_order(self._question.claim) or (found := attempt(list(self._ranges))) is None:
            return None
        if not found.reasons.isdisjoint(self._ranges) and not self._verdicts:
            found = attempt([]) or found
        return self._with_values(found + self._hidden_domain())

    def _signs(self, ranges: list[sp.Basic]) -> SignTable:
        hypotheses = [each for each in self._premises if each.statement.is_hypothesis]
        return SignTable(self._setting.assumptions(hypotheses, ranges).facts)

    def _hidden_domain(self) -> Rewritten:
        """The translation gives the conditions for a value, but not those inside its unknown quantities."""
        found, written = Rewritten(), self._setting.translator.written
        unknowns = (written[name] for name in self._setting.unknowns if name in written)
        hidden = {part for each in unknowns for part in walk(each)}
        if not (conditions := one_sided_conditions(self._question.claim, hidden, self._kinds)):
            return found
        signs = self._signs([])
        for condition in conditions:
            relation = condition.relation._replace(value=condition.relation.value.replace("!=", ">"))
            shown = self._rewritten(Subgoal(relation, condition.around), signs)
            found += shown or Rewritten(presumed=(latex(condition.relation),))
        return found

    def _rewritten(self, goal: Subgoal, signs: SignTable, with_facts: bool = True) -> Rewritten | None:
        return self._rewriter(goal.around, signs, with_facts).proof(goal.relation)

    def _rewriter(self, place: Enclosing, signs: SignTable, with_facts: bool = True) -> Rewriter:
        def sign_of(name: PaperTerm, around: Enclosing) -> PlainSign:
            x = self._symbols.get(name)
            is_fixed = x is not None and not any(around.moves(stem, self._kinds) for stem in stems_in(name))
            found = signs.of(x) if is_fixed else PlainSign(UNSIGNED)
            return found if found.level or not name.parts else self._sign_of_family(name, around)

        facts = self._facts_within(place) if with_facts else _of_ranges(place)
        return Rewriter(facts, self._kinds, sign_of, place, self._is_euclidean, self._budget.share(self._share))

    def _sign_of_family(self, name: PaperTerm, around: Enclosing) -> PlainSign:
        """What is stated of every term of a sequence, or else is usual for it."""
        facts = [fact for fact in self._facts if name.value in fact.stems]
        for fact in (each for each in facts if around.admits(each, self._kinds.traits)):
            if level := sign_of_every_term(name, fact):
                return PlainSign(level, frozenset({fact}))
        text = usual.for_every_term(name, facts, self._kinds) if not around.moves(name.value, self._kinds) else ""
        return PlainSign(POSITIVE, frozenset({because(presumed=[text])})) if text else PlainSign(UNSIGNED)

    def _facts_within(self, around: Enclosing) -> list[PaperStatement]:
        return [*(fact for fact in self._facts if around.admits(fact, self._kinds.traits)), *_of_ranges(around)]

    def _by_parts(self, goal: Subgoal, signs: SignTable, depth: int) -> Rewritten | None:
        """The parts are rewritten on the way down, and the last of them translated."""
        if depth and (found := self._rewritten(goal, signs)):
            return found
        plain = Rewritten()

        def is_plain(side: Subgoal) -> bool:
            nonlocal plain
            found = self._rewritten(side, signs, with_facts=False)
            plain += found or Rewritten()
            return found is not None

        steps = list(Descent(self._kinds, is_plain).steps(goal)) if depth < _DEEPEST else []
        for parts in steps:
            for part in parts:
                if (found := self._by_parts(part, signs, depth + 1)) is None:
                    break
                plain += found
            else:
                return plain
        is_new = goal.around != Enclosing() and self._setting.has_unknown
        return self._in_translation(goal) if is_new and all(len(parts) > 1 for parts in steps) else None

    def _in_translation(self, goal: Subgoal) -> Rewritten | None:
        self._translations += 1
        with suppress(BoundcalcError):
            if self._translations <= _MOST_TRANSLATED:
                part = LinkSetting(self._question_on(goal))
                if found := self._translated.narrowly(part, with_laws=True):
                    self._verdicts.append(found.verdict)
                    return Rewritten(frozenset(found.statements), found.needs)
        return None

    def _question_on(self, goal: Subgoal) -> Question:
        traits = self._kinds.traits.copy()
        traits.shapes = dict(self._kinds.shapes)
        stems = stems_in(goal.relation).union(*(fact.stems for fact in self._facts))
        traits.varying = frozenset(stem for stem in stems if goal.around.moves(stem, self._kinds))
        return replace(self._question, claim=goal.relation, facts=tuple(self._facts_within(goal.around)), traits=traits)

    def _with_values(self, found: Rewritten) -> LinkProof | None:
        setting, claim = self._setting, self._setting.reading.expr
        for ranges in [], list(self._ranges):
            known = setting.assumptions(self._premises, ranges)
            prover = NarrowProver(known, self._translated.seconds * GLANCE, self._translated.attempts)
            if (domain := prover.domain(setting.reading)) is None:
                return None
            needed, wanting = domain
            if not wanting:
                break
        known = setting.assumptions(self._premises, list(self._ranges))
        uses = tuple(fact for fact in known.facts if fact in found.reasons or fact in needed)
        proof = credited(
            setting, self._verdict(claim, found.reasons, uses), self._premises, self._ranges, is_translated=False
        )
        is_finite = all(isinstance(each, sp.Sum) and not each.has(sp.oo) for each in claim.atoms(*BINDERS))
        is_finite |= CONVERGES in found.presumed and all(
            isinstance(x, sp.Sum | sp.Integral) for x in claim.atoms(*BINDERS)
        )
        needs = (*proof.needs, *map(setting.for_a_value, wanting), *found.presumed, *[_FINITE] * (not is_finite))
        statements = (*proof.statements, *(fact for fact in self._facts if fact in found.reasons))
        return LinkProof(proof.verdict, statements, tuple(dict.fromkeys(needs)))

    def _verdict(self, claim: sp.Basic, reasons: frozenset[Hashable], uses: tuple[sp.Basic, ...]) -> Verdict:
        laws = sorted(each for each in reasons if isinstance(each, str))
        facts = [latex(fact.term) for fact in self._facts if fact in reasons]
        parts = tuple(proof for each in self._verdicts if (proof := each.proof) is not None)
        words = "Leave out what the sides share, and compare them at any one point of each sum, mean and supremum. "
        words *= bool(parts)
        words += f"Use {' and '.join([*facts, *laws])}. " if facts or laws else ""
        words += "Multiply out. What is left is " + ("0." if isinstance(claim, sp.Eq) else "plainly of the right sign.")
        reason = (words.rpartition("Multiply")[0] if parts else words).replace("{", "{{").replace("}", "}}").strip()
        method = "; ".join(dict.fromkeys(["multiplying out", *laws, *(each.method for each in self._verdicts)]))
        proof = Deduction(claim, "rewriting", reason, premises=parts, where=uses)
        return Verdict("proved", claim, method, grounds=Grounds.of(proof, uses))


def _of_ranges(around: Enclosing) -> list[PaperStatement]:
    return [PaperStatement(each, "assumed", _RANGE) for each in around.ranges]
