"""Which of a paper's facts still hold under its operators, and what each operator says of its variable."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.dependence import hidden_in, running_in
from boundcalc.syntax.document.building import ONE
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in
from boundcalc.syntax.document.translation.kinds import Kinds, NameTraits
from boundcalc.syntax.document.translation.names import Untranslatable
from boundcalc.syntax.document.translation.operators import integer_range


@dataclass(frozen=True)
class Enclosing:
    """`moving` has the stems that the operators around a place may move, and `ranges` the conditions on them."""

    moving: frozenset[str] = frozenset()
    ranges: tuple[PaperTerm, ...] = ()
    is_under_mean: bool = False
    is_under_derivative: bool = False

    def admits(self, fact: PaperStatement, traits: NameTraits) -> bool:
        """What holds at one point says nothing of a derivative, and what holds on an event nothing of a mean."""
        if (self.is_under_derivative and fact.role != "formula") or (self.is_under_mean and fact.on_event):
            return False
        stems = fact.stems - stems_in(node("list", *fact.variables))
        others = self.moving.difference(x.value for x in fact.variables)
        is_hidden = others and hidden_in(node("list", fact.term, *fact.conditions), others, traits)
        return self.moving.isdisjoint(stems | traits.behind(stems)) and not is_hidden

    def moves(self, stem: str, kinds: Kinds) -> bool:
        is_random = self.is_under_mean and not kinds.is_parameter(stem)
        return is_random or not self.moving.isdisjoint(kinds.traits.behind(frozenset({stem})) | {stem})

    def within(self, term: PaperTerm) -> Enclosing:
        """Of the body of an operator or a mean."""
        body, where, _ = term.parts
        if term.kind == "mean":
            drawn = (each.parts[0] for each in where.parts if each.kind == "relation")
            return replace(self._moved(stems_in(node("list", *drawn))), is_under_mean=True)
        variables = running_in(where)
        own = frozenset(x.value for x in variables)
        if not own or (term.value not in (r"\sum", r"\prod", r"\int") and not own <= stems_in(body)):
            return self._moved(own | stems_in(body))  # a supremum over θ may move the parts of θ
        if len(variables) > 1 or not is_letter(variables[0]):
            return self._moved(own)
        moved = self._moved(own | (stems_in(where) & set("ijkl")) - self.moving)
        return replace(moved, ranges=(*moved.ranges, *_conditions(term, variables[0])))

    def _moved(self, stems: frozenset[str]) -> Enclosing:
        kept = tuple(each for each in self.ranges if stems.isdisjoint(stems_in(each)))
        return replace(self, moving=self.moving | stems, ranges=kept)


def _conditions(operator: PaperTerm, x: PaperTerm) -> Iterator[PaperTerm]:
    if operator.kind == "binder" and "lim" in operator.value:
        return
    with suppress(Untranslatable):
        ends = integer_range(operator, x) if operator.value != r"\int" else None
        if ends is not None and not any(x.value in stems_in(end) for end in ends):
            yield PaperTerm("property", "integer", (x,))
            limits = PaperTerm("relation", ">=", (x, ends[0])), PaperTerm("relation", "<=", (x, ends[1]))
            yield from (each for each in limits if each.parts[1].value != r"\infty")
            yield from [PaperTerm("relation", "in", (x, PaperTerm("bracket", "[]", ends[1:])))] * (ends[0] == ONE)
    is_run = bool(operator.parts[2].parts) or any(
        each.kind in ("number", "unknown") for each in operator.parts[1].parts
    )
    for each in operator.parts[1].parts:
        for part in each.parts if each.kind == "and" else (each,):
            if part.kind == "relation" and (part.value != "=" or not (is_run or part.parts[0] == x)):
                yield part


def is_labelled_bracket(term: PaperTerm) -> bool:
    """⟨x, y⟩_V is a function of x and y, and none of ⟨x, y⟩."""
    return term.kind == "subscript" and term.parts[0].kind == "bracket"


def parts_with_scopes(term: PaperTerm, around: Enclosing) -> Iterator[tuple[int, Enclosing]]:
    """The places of the parts in which an equal term may be put, each with what is around it."""
    if term.kind in ("operator", "binder", "mean"):
        yield 0, around.within(term)
    elif term.kind == "derivative":
        yield 0, replace(around, is_under_derivative=True)
    elif term.kind == "norm" and r"\psi" in term.value:  # an Orlicz norm is made of means
        yield 0, replace(around, is_under_mean=True)
    elif term.kind == "subscript" and term.parts[1].kind in ("relation", "and"):  # it binds, as in (aᵢ)ᵢ₌₁
        yield 0, around.within(PaperTerm("binder", "", (term.parts[0], node("list"), node("list"))))
    elif term.kind not in ("unknown", "property"):
        yield from ((at, around) for at in range(term.kind == "call", len(term.parts)))
