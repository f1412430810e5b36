"""A link and its premises in the formula language, with the place in the paper of each fact."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import sympy as sp

from boundcalc.checking.papers import usual
from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.premises.properties.copies import COPIES, of_copies
from boundcalc.checking.papers.premises.questions import Question, worth_trying
from boundcalc.checking.papers.proving.signs import SignTable
from boundcalc.checking.papers.rewriting.equations import Equation, equations_in
from boundcalc.errors import BoundcalcError
from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.declared.statements import Declaration, OnEvent, is_scalar
from boundcalc.expressions.declared.terms import Apply, Mean
from boundcalc.expressions.printing.formats import to_latex
from boundcalc.expressions.reading import Reading
from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.translator import Translator, is_order
from boundcalc.syntax.reader import read_assumptions, read_claim

_HAS_VALUE = r"\text{that each quotient, root and logarithm has a value}"
_DEEPEST, _LARGEST = 4, 600  # definitions within definitions; the nodes of a tree once they are put in


@dataclass(frozen=True)
class Grounding:
    """One statement of the paper as facts. A loose one says less than the paper does."""

    statement: PaperStatement
    facts: Assumptions
    is_loose: bool


class LinkSetting:
    """Raises `BoundcalcError` if the claim cannot be read. A premise that cannot is put in `unread`.

    The definitions of functions by elementary formulas are put in; `deep` puts in all the others too.
    """

    def __init__(self, question: Question, deep: bool = False) -> None:
        self.question = question
        formulas = [
            each
            for each in equations_in(question.facts[::-1])
            if each.fact.role == "formula" and each.pattern == each.fact.term.parts[0]
            if deep or _is_elementary(each.fact)
        ]
        self.expanded: list[PaperStatement] = []
        claim = self._expanded(question.claim, formulas)
        self.in_claim = list(self.expanded)
        facts = [(fact, self._expanded(fact.term, formulas)) for fact in question.facts if fact.role != "formula"]
        terms = [part for fact, term in facts if term.kind != "property" for part in (term, *fact.conditions)]
        variables = [x for fact, term in facts for x in _quantified(fact, term)]
        defined = [fact.term for fact in question.facts if fact.role == "formula" and fact.term.parts[0].kind == "name"]
        written = [question.claim, *(each for each in defined if each.parts[0].value in stems_in(question.claim))]
        self.translator = translator = Translator(Kinds(claim, terms, variables, question.traits, written))
        self.term, text = claim, translator.statement(claim)
        self.is_loose, self.is_guess, self.has_unknown = (
            translator.is_loose,
            translator.is_guess,
            translator.has_unknown,
        )
        self.unknowns = dict(translator.unknowns)
        self._unread: list[PaperStatement] = []
        texts = [each for fact, term in facts if term.kind != "property" for each in self._texts(fact, term)]
        for fact in (fact for fact, term in facts if term[:2] == ("property", COPIES)):
            for copied, source in of_copies(fact, claim, facts, translator.kinds):
                texts += [(source, text, is_loose) for _, text, is_loose in self._texts(copied, copied.term)[:1]]
        said = [
            (fact, each, False)
            for fact, term in facts
            if term.kind == "property" and term.value != COPIES
            for each in translator.properties(term)
        ]
        self.scope = translator.scope(frozenset(each.split()[0] for _, each, _ in said if each.endswith(" subroot")))
        with warnings.catch_warnings(action="ignore"):
            self.reading: Reading = read_claim(text, self.scope)
        self.reading = replace(self.reading, assumptions=Assumptions((), self.reading.assumptions.integers))
        self._texts_to_read, self._read_once = [*said, *texts], cache(self._read)

    @cached_property
    def groundings(self) -> list[Grounding]:
        return [found for each in self._texts_to_read if (found := self._read_once(*each))]

    @cached_property
    def serving(self) -> list[Grounding]:
        """The premises that a proof may use. Reading them takes time, and the others are seldom needed."""
        statements = worth_trying(self.question)
        return [found for each in self._texts_to_read if each[0] in statements and (found := self._read_once(*each))]

    @cached_property
    def serving_ranges(self) -> Mapping[sp.Basic, str]:
        return self.usual_ranges(self.serving)

    @property
    def unread(self) -> list[PaperStatement]:
        return self._unread + [each[0] for each in self._texts_to_read if self._read_once(*each) is None]

    def _expanded(self, term: PaperTerm, definitions: Sequence[Equation]) -> PaperTerm:
        for _ in range(_DEEPEST):
            before = term
            for each in definitions if term.kind != "property" else ():
                new = each.applied(term, self.question.traits, lambda condition, around: condition in around.ranges)
                if new != term and sum(1 for _ in walk(new)) < _LARGEST:
                    term = new
                    self.expanded += [each.fact] * (each.fact not in self.expanded)
            if term == before:
                break
        return term

    def _texts(self, fact: PaperStatement, term: PaperTerm) -> list[tuple[PaperStatement, str, bool]]:
        """Its instance at the letters as they stand, and the statement for all values where they are arguments."""
        if is_order(term) and not is_order(self.term):
            self._unread.append(fact)
            return []
        texts = []
        try:
            for variables in dict.fromkeys([_quantified(fact, term), ()]):
                is_idle = not variables and any(x.value not in stems_in(self.term) for x in _quantified(fact, term))
                if not is_idle:
                    text = self.translator.statement(term, fact.conditions, variables)
                    texts.append((fact, text, self.translator.is_loose or self.translator.is_guess))
        except BoundcalcError:
            self._unread.append(fact)
        return texts

    def _read(self, fact: PaperStatement, text: str, is_loose: bool) -> Grounding | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                found = read_assumptions(text, self.scope)
        except BoundcalcError:
            return None
        facts = [each for each in found.facts if not _is_kind(each)]
        if fact.on_event:
            facts = [OnEvent(each) if self._is_random(each) else each for each in facts]
        return Grounding(fact, Assumptions(tuple(facts), found.integers), is_loose)

    def _is_random(self, fact: sp.Basic) -> bool:
        return not is_scalar(self.reading.expr) and any(
            "random" in self.scope.kinds.get(x.name, ()) for x in fact.free_symbols
        )

    def assumptions(self, groundings: Sequence[Grounding], ranges: Sequence[sp.Basic] = ()) -> Assumptions:
        """With the kind of each name that occurs."""
        facts = tuple(dict.fromkeys([*(fact for each in groundings for fact in each.facts.facts), *ranges]))
        whole = sp.Tuple(self.reading.expr, *facts, *(need.condition for need in self.reading.domain))
        names = {x.name for x in whole.free_symbols}
        integers = self.translator.integers.union(
            self.reading.assumptions.integers, *(each.facts.integers for each in groundings)
        )
        pairs = ((name, word) for name in sorted(names) for word in sorted(self.scope.kinds.get(name, ())))
        kinds = tuple(
            Declaration(word, [real(name)]) for name, word in pairs if not (word == "random" and is_scalar(whole))
        )
        return Assumptions(
            (*kinds, *facts), frozenset(name for name in integers & names if not self.scope.kinds.get(name))
        )

    def usual_ranges(self, groundings: Sequence[Grounding]) -> dict[sp.Basic, str]:
        """Those of the table, and the signs without which a single quantity leaves the link with no value."""
        facts = [fact for each in groundings if each.statement.is_hypothesis for fact in each.facts.facts]
        needs = [need.condition for need in self.reading.domain]
        ranges: dict[sp.Basic, str] = {}
        stated = set[sp.Basic]()
        for x in sorted(sp.Tuple(self.reading.expr, *needs, *facts).free_symbols, key=str):
            name = self.translator.written.get(x.name)
            if name is not None and (
                usual.has_stated_range(name, self.question.facts) or name.value in self.question.traits.varying
            ):
                stated.add(x)
            elif name is not None and not self.scope.kinds.get(x.name):
                ranges |= {fact: text.replace("{}", latex(name)) for fact, text in usual.usual_range(name, x)}
        for quantity, is_strict in (pair for need in needs for pair in usual.for_a_value(need)):
            if (
                quantity not in stated
                and not (quantity.is_Symbol and self._is_random(quantity))
                and not any(quantity in fact.args for fact in ranges if isinstance(fact, sp.Gt) or fact.rhs == 1)
            ):
                fact = (sp.Gt if is_strict else sp.Ge)(quantity, 0, evaluate=False)
                if SignTable([]).showing(fact) is None:
                    ranges[fact] = self.for_a_value(fact)
        return ranges

    def for_a_value(self, condition: sp.Basic) -> str:
        """As LaTeX; or in words, where the translation has given its names arguments that the paper does not."""
        written = self.translator.written
        heads = (written.get(str(each.args[0])) for each in condition.atoms(Apply))
        is_own = all(x.name in written for x in condition.free_symbols) and all(x and x.kind == "name" for x in heads)
        is_own &= not any(each.args[2] for each in condition.atoms(Mean))
        return self.latex(condition) if is_own else _HAS_VALUE

    def latex(self, expr: sp.Basic) -> str:
        """In the paper's own names."""
        text = to_latex(expr)
        for x in sorted(expr.free_symbols, key=lambda x: -len(x.name)):
            term = self.translator.written.get(x.name)
            if term is not None and (term.kind != "name" or len(to_latex(x)) > 8):
                text = text.replace(to_latex(x), latex(term))
        return text


def connected(known: Assumptions, claim: sp.Basic) -> Assumptions:
    """The facts that share a symbol with the claim, directly or through others."""
    reached, near = set(claim.free_symbols), set[sp.Basic]()
    while more := [fact for fact in known.facts if fact not in near and fact.free_symbols & reached]:
        near.update(more)
        reached.update(*(fact.free_symbols for fact in more))
    return Assumptions(tuple(fact for fact in known.facts if fact in near), known.integers)


def _is_kind(fact: sp.Basic) -> bool:
    return isinstance(fact, Declaration) and fact.word in ("function", "sequence", "random")


def _is_elementary(fact: PaperStatement) -> bool:
    return not fact.conditions and all(
        part.kind not in ("operator", "mean", "unknown", "call") for part in walk(fact.term.parts[1])
    )


def _quantified(fact: PaperStatement, term: PaperTerm) -> tuple[PaperTerm, ...]:
    """The variables that stand in an index or an argument, where other values can be matched with them."""
    places = (
        part for each in walk(term) if each.kind in ("name", "call") for part in each.parts[each.kind == "call" :]
    )
    inside = stems_in(node("list", *places))
    return tuple(x for x in fact.variables if x.value in inside)
