"""A proof of a link by rewriting.

The paper's equations are put in, best first by the number of terms that are left, until the two sides are the same
polynomial or differ by a combination of the premises and of the laws of norms.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain, islice
from typing import Any

from boundcalc.algebra.budget import Budget, Exhausted
from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.proving.signs import PlainSign
from boundcalc.checking.papers.rewriting.bounding import bounds_in, by_bounds
from boundcalc.checking.papers.rewriting.combination import SIGNS, KnownGap, combination
from boundcalc.checking.papers.rewriting.consequences import consequences
from boundcalc.checking.papers.rewriting.equations import equations_in, instances, outer_parts
from boundcalc.checking.papers.rewriting.forms.monomials import Word
from boundcalc.checking.papers.rewriting.forms.normal_form import NormalForms
from boundcalc.checking.papers.rewriting.forms.places import Place
from boundcalc.checking.papers.rewriting.forms.polynomials import Polynomial, TooLarge, as_number, single, terms_of
from boundcalc.checking.papers.rewriting.laws.applying import Identities, laws_on
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Rewritten
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.terms import PaperTerm, is_letter, stems_in, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds
from boundcalc.syntax.document.translation.translator import is_order

_MOST_FORMS, _MOST_COMBINED, _LARGEST = 24, 4, 500  # forms of a link; those tried with premises; the nodes of one
_MOST_ALIGNED = 2
_NODES_A_UNIT, _GRACE = 10, 200  # of work; what may be overspent on the forms that have been found
_SHORT = 25  # the nodes of a fact that may meet a condition
_INTERVALS = ("[]", "[)", "(]", "()")
FAILURES = (TooLarge, ZeroDivisionError, RecursionError)


class Rewriter:
    """It shows that a link holds wherever its sides have values, at any point of the operators `around` it.

    `is_euclidean` says whether a norm with no subscript is the Euclidean one. Once the `budget` is spent, a link is
    tried only as it stands.
    """

    def __init__(
        self,
        facts: Sequence[PaperStatement],
        kinds: Kinds,
        sign_of: Callable[[PaperTerm, Enclosing], PlainSign],
        around: Enclosing,
        is_euclidean: bool,
        budget: Budget,
    ) -> None:
        self._budget = budget
        facts = [fact for fact in facts if not is_order(fact.term)]
        self._stated = {fact.term: fact for fact in facts if not fact.conditions and not fact.variables}
        self._facts = [f for f in facts if f.term.kind == "relation" and f.term.value in SIGNS]
        self._kinds, self._sign_of, self._around, self._is_euclidean = kinds, sign_of, around, is_euclidean
        self._site = LawSite(kinds, around, is_euclidean, facts, self.holds)
        self._laws_on = cache(lambda form: list(laws_on(form, self._site)))
        identities = Identities(self._site)
        self._by_identities = cache(lambda form: list(identities.on(form)))
        self._derived: dict[Hashable, Rewritten] = {}
        self._met: dict[tuple[PaperTerm, Enclosing], bool] = {}
        self._conditions: set[Hashable] = set()  # the reasons why the conditions of facts hold

    def normal_forms(self) -> NormalForms:
        forms = self._plain_forms(self._around)
        forms.ring.rules = self._rules
        return forms

    def _plain_forms(self, around: Enclosing) -> NormalForms:
        return NormalForms(self._kinds, lambda name: self._sign_of(name, around), self._is_euclidean)

    @cached_property
    def _rules(self) -> dict[Word, tuple[Polynomial, Hashable]]:
        """One for each word that is stated to be something shorter, as UᵀU is."""
        forms = self._plain_forms(self._around)
        rules: dict[Word, tuple[Polynomial, Hashable]] = {}
        for fact in self._stated.values():
            has_matrix = fact.term.value == "=" and self._kinds.shape(fact.term.parts[0]) != "scalar"
            with suppress(*FAILURES):
                for side, other in (fact.term.parts, fact.term.parts[::-1]) * (has_matrix and not fact.on_event):
                    term, value = single(forms.of(side, Place())), forms.of(other, Place())
                    if (
                        side.kind == "product"
                        and other.kind == "name"
                        and len(side.parts) > 2
                        and as_number(value) is None
                    ):
                        continue  # a factorisation is put in for its name, which this would undo
                    if term and term[1] == 1 and not term[0].powers and _is_shorter(term[0].word, value):
                        rules[term[0].word] = (
                            value,
                            (fact, Rewritten(frozenset(forms.ring.used), tuple(forms.presumed))),
                        )
        return rules

    def holds(self, condition: PaperTerm, around: Enclosing) -> bool:
        if (key := (condition, around)) not in self._met:
            self._met[key] = False  # so that no fact serves to meet its own condition
            self._met[key] = self._holds(condition, around)
        return self._met[key]

    def _holds(self, condition: PaperTerm, around: Enclosing) -> bool:
        if condition in around.ranges:
            return True
        if (fact := self._stated.get(condition)) is not None and around.admits(fact, self._kinds.traits):
            self._conditions.add(fact)
            return True
        if condition[:2] == ("property", "integer"):
            (x,) = condition.parts
            return (x.kind == "number" and x.value.isdecimal()) or (is_letter(x) and x.value in INDEX_LETTERS)
        if condition.value == "in" and (ends := condition.parts[1]).value in _INTERVALS and len(ends.parts) == 2:
            sides = (ends.parts[0], condition.parts[0]), (condition.parts[0], ends.parts[1])
            signs = ("<=" if each in "[]" else "<" for each in ends.value)
            return all(self.holds(PaperTerm("relation", *each), around) for each in zip(signs, sides, strict=True))
        if condition.kind != "relation" or SIGNS.get(condition.value, "=") == "=":
            return False
        forms = self._plain_forms(around)
        with suppress(*FAILURES):
            ranges = (each for each in around.ranges if each.kind == "relation" and each.value in SIGNS)
            known = [KnownGap(forms.gap(each), SIGNS[each.value], None) for each in ranges]
            gap, sign = forms.gap(condition), SIGNS[condition.value]
            if (needed := combination(forms.ring, gap, sign, known)) is None:
                needed = combination(forms.ring, gap, sign, [*known, *self._bearing_on(condition, around, forms)])
            if needed is not None:
                self._conditions |= {_grounds(forms), *(each.reason for each in needed if each.reason)}
                return True
        return False

    def _bearing_on(self, condition: PaperTerm, around: Enclosing, forms: NormalForms) -> Iterator[KnownGap]:
        """The short facts on its own names."""
        for fact in self._facts:
            is_short = fact.stems and fact.stems <= stems_in(condition) and _size(fact.term) < _SHORT
            if is_short and around.admits(fact, self._kinds.traits):
                for each in instances(fact, condition, around, self._kinds, self.holds):
                    yield from _known(fact, each, forms)

    def proof(self, claim: PaperTerm) -> Rewritten | None:
        if claim.value not in SIGNS or is_order(claim):
            return None
        hypotheses = [fact for fact in self._facts if fact.is_hypothesis]
        for facts in dict.fromkeys(map(tuple, ([], hypotheses, self._with_consequences(claim)))):
            with suppress(*FAILURES):
                if found := self._from(claim, facts, self.normal_forms()):
                    return found
        return None

    def aligned(self, claim: PaperTerm) -> Iterator[tuple[PaperTerm, Rewritten]]:
        """Links that are enough for this one, and whose sides stand under the same operators where its own do not."""
        has_operator = any(part.kind in ("operator", "mean") for part in outer_parts(claim))
        if claim.value in SIGNS and has_operator and not is_order(claim) and not _is_aligned(claim):
            with suppress(*FAILURES):
                forms = self.forms(claim, self._with_consequences(claim), self.normal_forms())
                for form, used in islice((each for each in forms if _is_aligned(each[0])), _MOST_ALIGNED):
                    yield form, self._credited(used, has_conditions=True)

    def _with_consequences(self, claim: PaperTerm) -> list[PaperStatement]:
        derived = consequences(self._facts, claim, self._kinds.traits)
        self._derived |= derived.items()
        return [*self._facts, *derived]

    def _from(self, claim: PaperTerm, facts: Sequence[PaperStatement], forms: NormalForms) -> Rewritten | None:
        sign = SIGNS[claim.value]
        found: list[tuple[bool, int, int, PaperTerm, frozenset[Hashable]]] = []
        for form, used in self.forms(claim, facts, forms):
            if combination(forms.ring, gap := forms.gap(form), sign, []) is not None:
                return self._confirmed(form, [], used)
            found.append((bool(used), len(gap), len(found), form, used))
        for *_, form, used in sorted(found)[:_MOST_COMBINED]:
            if used and self._budget.work <= -_GRACE:
                break
            relations = [
                (fact, each) for fact in facts for each in instances(fact, form, self._around, self._kinds, self.holds)
            ]
            laws = [each for each in self._laws_on(form) if sign != "=" or each[1].value == "="]
            known = [gap for why, each in (*relations, *laws) for gap in _known((why, each), each, forms)]
            self._spend(form, *(each for _, each in (*relations, *laws)))
            if needed := combination(forms.ring, forms.gap(form), sign, known):
                return self._confirmed(form, [gap.reason for gap in needed], used)
        return None

    def forms(
        self, claim: PaperTerm, facts: Sequence[PaperStatement], forms: NormalForms
    ) -> Iterator[tuple[PaperTerm, frozenset[Hashable]]]:
        """The claim with equations put in, each with the facts that it took."""
        equations, bounds, seen = list(equations_in(facts)), list(bounds_in(facts)), {claim}
        pending: list[tuple[int, int, PaperTerm, frozenset[Hashable]]] = [(0, 0, claim, frozenset())]
        yield claim, frozenset()
        while pending and self._budget.work > 0:
            *_, form, used = heapq.heappop(pending)
            stated = ((each.fact, each.within(form, self._around, self._kinds, self.holds)) for each in equations)
            for reason, new in chain(self._by_identities(form), stated, by_bounds(form, bounds, self._site)):
                if new not in seen and _size(new) < _LARGEST and (known := _known(reason, new, forms)):
                    seen.add(new)
                    self._spend(new)
                    yield new, used | {reason}
                    if len(seen) > _MOST_FORMS:
                        return
                    heapq.heappush(pending, (len(known[0].polynomial), len(seen), new, used | {reason}))

    def _spend(self, *relations: PaperTerm) -> None:
        with suppress(Exhausted):
            self._budget.spend(sum(map(_size, relations)) / _NODES_A_UNIT)

    def _confirmed(self, form: PaperTerm, premises: list[Any], used: frozenset[Hashable]) -> Rewritten | None:
        """It is done again with only what it needed, so that nothing else is listed."""
        forms = self.normal_forms()
        known = [KnownGap(forms.gap(each), SIGNS[each.value], why) for why, each in premises]
        if combination(forms.ring, forms.gap(form), SIGNS[form.value], known) is None:
            return None
        reasons = used | {why for why, _ in premises}
        is_plain = all(isinstance(x, PaperStatement) and not x.conditions and x.term.value == "=" for x in used)
        has_conditions = not is_plain or any(not isinstance(x, PaperStatement) or x.conditions for x, _ in premises)
        return _flattened(self._credited(reasons, has_conditions) + _grounds(forms))

    def _credited(self, reasons: frozenset[Hashable], has_conditions: bool) -> Rewritten:
        stated = frozenset(self._derived.get(each, each) for each in reasons)
        return _flattened(Rewritten(stated | (self._conditions if has_conditions else set())))


def _is_aligned(link: PaperTerm) -> bool:
    left, right = ({x[:2] for x in outer_parts(side) if x.kind in ("operator", "mean")} for side in link.parts)
    return bool(left) and left == right


def _grounds(forms: NormalForms) -> Rewritten:
    return Rewritten(frozenset(forms.ring.used), tuple(forms.presumed))


def _flattened(found: Rewritten) -> Rewritten:
    """A reason may be a pair of reasons, or have grounds of its own."""
    result = Rewritten(frozenset(), found.presumed)
    for each in found.reasons:
        if isinstance(each, tuple | Rewritten):
            result += _flattened(Rewritten(frozenset(each)) if isinstance(each, tuple) else each)
        else:
            result += Rewritten(frozenset({each}))
    return result


def _known(reason: Hashable, relation: PaperTerm, forms: NormalForms) -> list[KnownGap]:
    """Nothing, if it cannot be multiplied out, or if the name of an event has taken its place."""
    with suppress(ZeroDivisionError):
        if relation.kind == "relation" and _is_finite(relation):
            return [KnownGap(forms.gap(relation), SIGNS[relation.value], reason)]
    return []


def _size(term: PaperTerm) -> int:
    return sum(1 for _ in walk(term))


def _is_finite(relation: PaperTerm) -> bool:
    """Whether ∞ stands only in the limits of operators."""
    inner = relation.parts[:1] if relation.kind in ("operator", "binder") else relation.parts
    return relation[:2] != ("constant", r"\infty") and all(map(_is_finite, inner))


def _is_shorter(word: Word, value: Polynomial) -> bool:
    """A transpose counts as longer than its matrix."""
    is_symmetry = len(word) == 1 and word[0].is_transposed and word[0].shape == "matrix"
    is_symmetry = is_symmetry and [x.word for x, _ in terms_of(value)] == [(word[0]._replace(is_transposed=False),)]
    return is_symmetry or (len(word) > 1 and all(len(x.word) < len(word) and not x.ranges for x, _ in terms_of(value)))
