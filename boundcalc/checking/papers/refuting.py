"""When a counterexample may be called a refutation.

A paper says more of its symbols than can be read, so most counterexamples only show that a fact is missing. A quantity
is *free* if all that the paper says of it was read. A link among free quantities is refuted by any counterexample that
meets the premises. Any other quantity must stand on both sides, as it does in a step of algebra and not in one that
bounds it; and the link must fail both where such quantities are small and where they are large, and also where they
are equal, so that no order or bound among them that was stated in words can be what the step uses. Where a
hypothesis or a term was not read, no quantity is free, and only an equation can be refuted.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product

import sympy as sp

from boundcalc.checking.claims import verdict_on
from boundcalc.checking.papers import usual
from boundcalc.checking.papers.premises.questions import worth_trying
from boundcalc.checking.papers.proving.lowering import Lowering, without_idle
from boundcalc.checking.papers.settings import Grounding, LinkSetting, connected
from boundcalc.errors import BoundcalcError, ContradictionError
from boundcalc.expressions.assumptions import Assumptions
from boundcalc.expressions.binders import BINDERS
from boundcalc.expressions.declared.statements import ForAll, is_scalar
from boundcalc.expressions.declared.terms import DeclaredTerm, Indicator
from boundcalc.expressions.printing.formats import to_text
from boundcalc.expressions.reading import Reading, Requirement
from boundcalc.objects.terms import each_of, put
from boundcalc.objects.unification import FAILURES, matches
from boundcalc.prover.verdict import Verdict
from boundcalc.syntax.document.terms import OPAQUE, PaperTerm, is_letter, latex, stems_in, walk
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.translator import is_order

_LEAST_COUNT = 3  # that log n is below 1 at n = 2 is no finding


class LinkRefutation:
    """`problem` has the refuted claim among numbers, its hypotheses, and what each new symbol stands for."""

    def __init__(self, setting: LinkSetting) -> None:
        self.setting, self.question = setting, setting.question
        self.problem: tuple[Reading, Assumptions, dict[sp.Symbol, sp.Basic]] | None = None
        self._lowering = Lowering()

    @cached_property
    def _unsure(self) -> frozenset[str]:
        loose = (each.statement for each in self.setting.groundings if each.is_loose)
        facts = (*self.setting.unread, *(fact for fact in loose if fact.role in ("assumed", "defined", "noted")))
        return self.question.described.union(*(fact.stems for fact in facts))

    @cached_property
    def _is_wholly_read(self) -> bool:
        return self.question.is_complete and not self.setting.has_unknown and not self._vague

    @cached_property
    def _vague(self) -> frozenset[str]:
        stems = stems_in(self.setting.term)
        return self.question.vague & (stems | self.question.traits.behind(stems))

    @cached_property
    def _is_refutable(self) -> bool:
        term = self.setting.term
        left, right = map(stems_in, term.parts)
        is_algebra = term.value == "=" and not is_order(term) and r"\dots" not in latex(term)
        if self.question.is_wish or self.setting.is_guess or not (self._is_wholly_read or is_algebra):
            return False
        if {r"\epsilon", r"\varepsilon"} <= left.union(right, *(fact.stems for fact in self.question.facts)):
            return False  # the two may be meant for one
        indices = {stem for x in walk(term) if x.kind == "name" for index in x.parts for stem in stems_in(index)}
        if "i" in (left | right) - indices - self.question.introduced:
            return False  # it may be the imaginary unit
        if any(stem.strip("{")[0] in "CcKL" for stem in self._vague):
            return False  # a constant may change from line to line
        return not is_order(term) or left <= right | {"n"}

    @cached_property
    def _bound(self) -> list[PaperTerm] | None:
        """The quantities that are not free, if each of them stands on both sides."""
        term = self.setting.term
        bound = [x for x in self._quantities(term) if not (self._is_wholly_read and self._is_free(x))]
        left, right = (set(self._quantities(side)) for side in term.parts)
        return bound if all(x in left and x in right for x in bound) else None

    def among_numbers(self, seconds: float) -> Verdict | None:
        """With a number for each quantity."""
        with suppress(BoundcalcError):
            if self._is_refutable and self._bound is not None:
                return self._among_numbers(self._bound, seconds)
        return None

    def among_objects(self, seconds: float) -> Verdict | None:
        """With a function, a sequence, a vector or a law for each name. This is the dearer search."""
        setting = self.setting
        with suppress(BoundcalcError):
            if self._is_refutable and self._bound is None and self._is_wholly_read and not setting.is_loose:
                is_free = all(map(self._is_free_stem, stems_in(setting.term))) and self._are_declared(setting.term)
                return self._among_objects(seconds) if is_free and self._are_surely_matrices(setting.term) else None
        return None

    def _quantities(self, term: PaperTerm) -> Iterator[PaperTerm]:
        """The names, and the largest parts that are no arithmetic on them."""
        is_plain_sum = term.kind == "operator" and all(map(_is_arithmetic, walk(term)))
        if is_plain_sum:
            yield from (part for part in walk(term) if part.kind == "name" and part.value in stems_in(term))
        elif (
            term.kind == "name"
            or not _is_arithmetic(term)
            or term.kind == "operator"
            or self.setting.translator.kinds.shape(term) != "scalar"
        ):
            yield term
        else:
            for part in term.parts[term.kind == "call" :]:
                yield from self._quantities(part)

    def _is_free(self, quantity: PaperTerm) -> bool:
        is_number = quantity.kind == "name" and self.setting.translator.kinds.shape(quantity) == "scalar"
        is_named = is_number and all(part.kind == "number" for part in quantity.parts)
        is_stated = quantity.value in self.question.introduced or (is_letter(quantity) and "{" not in quantity.value)
        return is_named and is_stated and self._is_free_stem(quantity.value)

    def _is_free_stem(self, stem: str) -> bool:
        stems = self.question.traits.behind(frozenset({stem})) | {stem}
        definitions = (
            fact for fact in self.question.facts if fact.role == "defined" and fact.term.parts[0].value in stems
        )
        is_counted = stem in usual.COUNTS and stems == {stem}
        is_sure = self._unsure.isdisjoint(stems) or (is_counted and stem == "n")
        return is_sure and all(_is_arithmetic(part) for fact in definitions for part in walk(fact.term))

    def _are_declared(self, term: PaperTerm) -> bool:
        """Whether each function and sequence was introduced, and so is an arbitrary one of its kind."""
        names = (part.parts[0] if part.kind == "call" else part for part in walk(term) if part.kind in ("call", "name"))
        heads = {part.parts[0].value for part in walk(term) if part.kind == "call"}
        wanted = {x.value for x in names if x.parts or x.value in heads or "{" in x.value}
        return wanted <= self.question.introduced and not any(
            fact.role == "formula" and fact not in self.setting.expanded and fact.stems & wanted
            for fact in self.question.facts
        )

    def _are_surely_matrices(self, term: PaperTerm) -> bool:
        """Whether each name that was taken for a matrix is said to be one, or is transposed. Else it is in doubt."""
        turned = {x for part in walk(term) if part.kind == "transpose" for x in part.parts}
        names = (x for x in walk(term) if x.kind == "name" and self.setting.translator.kinds.shape(x) == "matrix")
        return all(x in turned or self.question.traits.shapes.get(family_of(x)) == "matrix" for x in names)

    def _cautious(self, symbols: set[sp.Symbol]) -> list[sp.Basic]:
        """The usual ranges, narrowed: a count is not tiny, and what was never introduced is positive."""
        setting, facts = self.setting, list(self.setting.usual_ranges(self.setting.groundings))
        for x in sorted(symbols, key=str):
            name = setting.translator.written.get(x.name)
            if name is None or setting.scope.kinds.get(x.name) or usual.has_stated_range(name, self.question.facts):
                continue
            if name.value in usual.COUNTS and is_letter(name):
                facts.append(x >= _LEAST_COUNT)
            elif name.value not in self.question.introduced:
                facts.append(x > 0)
        return facts

    def _counts(self, symbols: set[sp.Symbol]) -> frozenset[str]:
        written = self.setting.translator.written
        names = (
            x.name
            for x in symbols
            if x.name in written and is_letter(written[x.name]) and written[x.name].value in "nmdNk"
        )
        return frozenset(
            name
            for name in names
            if not self.setting.scope.kinds.get(name) and written[name].value not in self.question.traits.mentions
        )

    def _bearing(self) -> list[Grounding]:
        """The hypotheses, what is noted in passing, and the results that a proof could have used."""
        useful, groundings = worth_trying(self.question), self.setting.groundings
        return [each for each in groundings if each.statement in useful or each.statement.role not in ("link", "lemma")]

    def _among_objects(self, seconds: float) -> Verdict | None:
        setting = self.setting
        symbols = setting.reading.expr.free_symbols
        known = connected(setting.assumptions(self._bearing(), self._cautious(symbols)), setting.reading.expr)
        verdict = verdict_on(setting.reading, replace(known, integers=known.integers | self._counts(symbols)), seconds)
        return verdict if verdict.status == "refuted" else None

    def _among_numbers(self, bound: list[PaperTerm], seconds: float) -> Verdict | None:
        setting, claim = self.setting, self._lowering.lowered(self.setting.reading.expr)
        needs = [self._lowering.lowered(need.condition) for need in setting.reading.domain]
        if not all(map(is_scalar, needs)):
            return None
        lonely = claim.lhs.free_symbols ^ claim.rhs.free_symbols if claim.is_Relational else set()
        if any(x in lonely and atom.has(*BINDERS) for atom, x in self._lowering.atoms.items()):
            return None  # a sum or an integral is no free number
        own = sp.Tuple(claim, *needs).free_symbols
        stated = setting.assumptions(self._bearing(), self._cautious(setting.reading.expr.free_symbols))
        atoms = list(self._lowering.atoms)
        stated = stated.given(*(each for fact in stated.facts for each in _instances(fact, atoms)))
        lowered = without_idle(self._lowering.facts(stated), own, set(self._lowering.atoms.values()))
        facts = list(connected(lowered, sp.Tuple(claim, *needs)).facts)
        if any(isinstance(atom, Indicator) and x in own for atom, x in self._lowering.atoms.items()):
            return None
        names = {name for name, term in setting.translator.written.items() if term in bound}
        defined = {fact.lhs for fact in facts if isinstance(fact, sp.Eq)}
        unsure = [x for x in sorted(own - defined, key=str) if x.name in names or x in self._lowering.atoms.values()]
        whole = stated.integers | self._counts(own)
        known = Assumptions(tuple(dict.fromkeys([*facts, *needs])), whole)
        reading, found = Reading(claim, tuple(Requirement(need, "A part of the link") for need in needs)), None
        for region in _regions([x for x in unsure if x.name not in whole], isinstance(claim, sp.Eq)):
            with suppress(ContradictionError):
                verdict = verdict_on(reading, known.given(*region), seconds)
                if verdict.status != "refuted":
                    return None
                found = verdict if found is None else found
        meanings = {x: atom for atom, x in self._lowering.atoms.items()}
        hypotheses = setting.assumptions(
            [each for each in setting.groundings if each.statement.is_hypothesis],
            list(setting.usual_ranges(self.setting.groundings)),
        )
        plain = Assumptions(tuple(fact for fact in hypotheses.facts if is_scalar(fact)), hypotheses.integers)
        self.problem = reading, plain.given(*needs, *(x >= 0 for x in unsure)), meanings
        return None if found is None else _restored(found, setting.reading.expr, own, meanings)


def _instances(fact: sp.Basic, quantities: list[sp.Basic]) -> Iterator[sp.Basic]:
    """What a "for all" says of these quantities. Its range is passed over, which can only cost a counterexample."""
    if not isinstance(fact, ForAll):
        return
    x, _, body = fact.args
    pairs = product(sorted(body.atoms(DeclaredTerm), key=sp.default_sort_key), quantities)
    for value in dict.fromkeys(value for pair in pairs for value in matches(*pair, x)):
        with suppress(*FAILURES):
            for each in each_of(put(body, {x: value})):
                yield from _instances(each, quantities) if isinstance(each, ForAll) else [each]


def _is_arithmetic(term: PaperTerm) -> bool:
    if term.kind == "name":
        return all(part.kind == "number" for part in term.parts)
    if term.kind == "call":
        return term.parts[0].value in ("O", r"\mathcal{O}", r"\Gamma")
    is_plain = term.kind not in (*OPAQUE, "trace", "mean", "norm", "indicator", "subscript", "transpose")
    return is_plain and term.value != "⟨" and not (term.kind == "relation" and term.value == "in")


def _regions(unsure: list[sp.Symbol], is_equation: bool) -> list[list[sp.Basic]]:
    equal = [] if is_equation else [sp.Eq(x, unsure[0], evaluate=False) for x in unsure[1:]]
    small, large = [each for x in unsure for each in (x > 0, x < 1)], [x > 1 for x in unsure]
    return [[*small, *equal], [*large, *equal]] if unsure else [[]]


def _restored(verdict: Verdict, claim: sp.Basic, own: set[sp.Symbol], atoms: Mapping[sp.Symbol, sp.Basic]) -> Verdict:
    """In the link's own quantities, and without those that only the premises have."""
    names = {x.name: to_text(atoms.get(x, x)) for x in own}
    point = {names[name]: value for name, value in (verdict.counterexample or {}).items() if name in names}
    return replace(verdict, claim=claim, counterexample=point)
