"""The reasons that a step gives: displays and statements that it cites by their labels, and relations in its margin.

What is cited may have left the facts, as links do when their section ends. It is taken up again if its scope is still
open, its names are the same ones, and the hypotheses that it may rest on are still in force.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from boundcalc.checking.papers.premises.formulas import has_others, inline_term, relations_in, source_of
from boundcalc.checking.papers.premises.hypotheses import as_remark
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.wording import prose, qualifiers, stance
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.syntax.document.displays import DisplayLayout, RelationSign
from boundcalc.syntax.document.passages import MathPassage, Sentence
from boundcalc.syntax.document.sources import joined
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex

_REFERENCE = re.compile(r"\\(?:eq|c|C|auto)?ref *\{([^{}]*)\}")
_BARE = re.compile(r"(?:by|from|because)?(?: ?(?:,|and))*")
_MARK = r"(\*+|\\(?:dagger|ddagger|star|ast))"


@dataclass(frozen=True)
class _Labelled:
    fact: PaperStatement
    scope: object  # the innermost environment around it, or None
    places: dict[str, int | None]  # where each of its names was introduced
    hypotheses: tuple[PaperStatement, ...]


class Citations:
    def __init__(self) -> None:
        self._labelled: dict[str, list[_Labelled]] = {}

    def record(self, labels: Iterable[str], facts: Sequence[PaperStatement], known: Knowledge, scope: object) -> None:
        for label in labels:
            self._labelled[label] = [
                _Labelled(
                    fact,
                    scope,
                    {stem: known.introduced.get(stem) for stem in fact.stems},
                    tuple(f for f in known.facts if f.is_hypothesis and (f.is_case or f.stems & fact.stems)),
                )
                for fact in facts
                if fact.role != "noted"
            ]

    def lost_definitions(self, labels: Iterable[str], known: Knowledge) -> Iterator[PaperStatement]:
        """Those of the running text of an earlier chapter, none of whose names has been given another meaning."""
        for each in (each for label in labels for each in self._labelled.get(label, ())):
            is_free = all(known.introduced.get(stem) is None for stem in each.places)
            if (
                each.fact.is_definition
                and each.scope is None
                and is_free
                and not any(f.is_case for f in each.hypotheses)
            ):
                yield each.fact

    def recall(
        self, labels: Iterable[str], known: Knowledge, scopes: Sequence[object], barred: Sequence[PaperStatement]
    ) -> Iterator[PaperStatement]:
        """The cited facts, which are then among those known. `barred` has what is being proved."""
        for each in (each for label in labels for each in self._labelled.get(label, ())):
            if any(fact.source == each.fact.source for fact in barred):
                continue
            if found := [fact for fact in known.facts if fact.source == each.fact.source and fact.role != "noted"]:
                yield from found
            elif (
                not each.fact.is_hypothesis
                and any(scope is each.scope for scope in (None, *scopes))
                and all(known.introduced.get(stem) == place for stem, place in each.places.items())
                and all(fact in known.facts for fact in each.hypotheses)
            ):
                known.add(each.fact)
                yield each.fact


def labels_of(display: MathPassage) -> list[str]:
    """Its labels, and a tag such as (∗)."""
    text = joined(each.text for each in display.tokens)
    tags = re.findall(rf"\\tag\*?\{{[($]*{_MARK}[)$]*\}}", text)
    return [*re.findall(r"\\label *\{([^{}]*)\}", text), *(f"({each})" for each in tags)]


def cited_in(sentence: Sentence) -> Iterator[str]:
    """In its words, and in the tags and signs of its displays."""
    for item in sentence:
        if isinstance(item, str):
            found = [item[1:]] * item.startswith("@")
        else:
            text = joined(each.text for each in item.tokens)
            found = _REFERENCE.findall(text) + [text.strip()] * bool(re.fullmatch(rf"\({_MARK}\)", text.strip()))
        yield from (label.strip() for each in found for label in each.split(","))


def in_margin(display: MathPassage, layout: DisplayLayout, sign: RelationSign) -> Iterator[MathPassage]:
    """The bare remarks at the end of this sign's row. Each may be a condition, so it serves no other row."""
    places = {id(token): at for at, token in enumerate(display.tokens)}
    rows = sorted((places.get(id(each.token), -1), each.row) for chain in layout.chains for each in chain.signs)
    for remark in (each for each in layout.remarks if _BARE.fullmatch(prose.words_of(each))):
        for formula in (each for each in remark if isinstance(each, MathPassage)):
            place = max((places.get(id(token), -1) for token in formula.tokens), default=-1)
            if [row for at, row in rows if 0 <= at < place][-1:] == [sign.row]:
                tokens = dropwhile(lambda each: each.text in (r"\because", "}", "~", " "), formula.tokens)
                yield replace(formula, tokens=tuple(tokens))


def in_explanation(sentence: Sentence) -> Iterator[MathPassage]:
    """The reasons in a sentence that explains the display before it, as "the last step uses x > 0" does."""
    clauses = prose.clauses_in(sentence, False)
    if not any(each.mode or each.formula.is_display for each in clauses):
        reasons = (each for each in clauses if stance.is_reason(each) and stance.looks_back(each))
        yield from (each.formula for each in reasons if not qualifiers.unread_qualifiers(each))


def restates(reason: PaperTerm, step: PaperTerm) -> bool:
    """Whether they have the same terms, up to their order and their side."""

    def signed(term: PaperTerm, sign: int) -> Iterator[tuple[PaperTerm, int]]:
        if term.kind in ("sum", "negative"):
            yield from (x for part in term.parts for x in signed(part, -sign if term.kind == "negative" else sign))
        elif term[:2] != ("number", "0"):
            yield term, sign

    def terms(relation: PaperTerm, sign: int) -> Counter[tuple[PaperTerm, int]]:
        return Counter((*signed(relation.parts[0], sign), *signed(relation.parts[1], -sign)))

    return terms(reason, 1) in (terms(step, 1), terms(step, -1))


def restatements(step: PaperTerm, clause: prose.Clause, layout: DisplayLayout, known: Knowledge) -> set[PaperPremise]:
    """The remarks beside or behind a display that only say its step again."""
    beside = (each for remark in layout.remarks for each in remark if isinstance(each, MathPassage))
    behind = takewhile(lambda each: not each.is_display, clause.following)
    terms = ((each, inline_term(each, known)) for each in (*beside, *behind))
    return {source_of(latex(x), each) for each, x in terms if x and any(restates(r, step) for r in relations_in(x))}


def as_reasons(formulas: Iterable[MathPassage], known: Knowledge) -> Iterator[PaperStatement]:
    """They are not checked. An equation such as p = 2 may only pick a value in a cited result."""
    for formula in formulas:
        term = inline_term(formula, known)
        for relation in relations_in(term) if term is not None and not has_others(term) else ():
            if relation.value != "=" or not is_letter(relation.parts[0]):
                yield as_remark(known, relation, source_of(latex(relation), formula))
