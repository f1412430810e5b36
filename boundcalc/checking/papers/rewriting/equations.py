"""Using what a paper has stated: its instances on the terms of a link, and its equations as rules of rewriting."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.instantiation import Holds, Instantiation, Values
from boundcalc.checking.papers.rewriting.scopes import Enclosing, is_labelled_bracket, parts_with_scopes
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import Kinds, NameTraits, is_identity

_QUANTITIES = ("name", "call", "norm", "mean", "operator", "derivative", "bracket")
_OF_ANY_SIZE = ("trace", "norm", "bracket", "call")


def matched(pattern: PaperTerm, term: PaperTerm, variables: Sequence[PaperTerm]) -> Values | None:
    """The values of the variables that make the pattern this term."""
    values: Values = {}

    def fits(one: PaperTerm, other: PaperTerm) -> bool:
        one, other = (each.parts[0] if each.kind == "guess" else each for each in (one, other))
        if one in variables:
            return values.setdefault(one, other) == other
        return one[:2] == other[:2] and len(one.parts) == len(other.parts) and all(map(fits, one.parts, other.parts))

    with suppress(LookupError):
        if fits(pattern, term) and (not values or _plain(substituted(pattern, values)) == _plain(term)):
            return values
    return None


@lru_cache(maxsize=65_536)
def _all_stems(term: PaperTerm) -> frozenset[str]:
    return frozenset({term.value} if term.kind == "name" else ()).union(*map(_all_stems, term.parts))


def _plain(term: PaperTerm) -> PaperTerm:
    return _plain(term.parts[0]) if term.kind == "guess" else term._replace(parts=tuple(map(_plain, term.parts)))


@dataclass(frozen=True)
class Equation:
    """`is_conditional` says whether an instance must meet the fact's conditions."""

    pattern: PaperTerm
    value: PaperTerm
    fact: PaperStatement
    is_conditional: bool

    def applied(self, term: PaperTerm, traits: NameTraits, holds: Holds) -> PaperTerm:
        """With the value in place of each outermost part that the pattern fits."""
        return self.within(term, Enclosing(), Kinds(term, [], [], traits), holds) if self.may_fit(term) else term

    def within(self, term: PaperTerm, around: Enclosing, kinds: Kinds, holds: Holds) -> PaperTerm:
        """The same, for a term that stands under these operators."""

        def visit(part: PaperTerm, around: Enclosing, is_quantity: bool = True) -> PaperTerm:
            if not self.may_fit(part):
                return part
            if is_quantity and (value := self.at(part, term, around, kinds, holds)) is not None:
                return node("sum", value) if around.is_under_derivative else value  # and so is no call
            scopes, is_labelled = parts_with_scopes(part, around), is_labelled_bracket(part)
            inner = {at: visit(part.parts[at], scope, not is_labelled) for at, scope in scopes}
            if part.kind in _OF_ANY_SIZE and any(_has_no_size(each, kinds) for each in inner.values()):
                return part  # UᵀU = I says nothing of its trace
            return part._replace(parts=tuple(inner.get(at, each) for at, each in enumerate(part.parts)))

        return visit(term, around)

    def at(self, part: PaperTerm, link: PaperTerm, around: Enclosing, kinds: Kinds, holds: Holds) -> PaperTerm | None:
        """The value for this part of a link, if the pattern fits it as a whole."""
        values = matched(self.pattern, part, self.fact.variables)
        if values is not None and around.admits(self.fact, kinds.traits):
            at_values = Instantiation(self.fact, values, link, around, kinds)
            with suppress(LookupError):
                is_same = at_values.of(self.pattern) == substituted(self.pattern, values)
                is_valid = is_same and at_values.is_faithful() and self._is_whole(values, around)
                if is_valid and (not self.is_conditional or at_values.meets_conditions(holds)):
                    return at_values.of(self.value)
        return None

    def may_fit(self, term: PaperTerm) -> bool:
        return stems_in(self.pattern).difference(x.value for x in self.fact.variables) <= _all_stems(term)

    def _is_whole(self, values: Values, around: Enclosing) -> bool:
        is_whole = all(x in values or x.value not in stems_in(self.value) for x in self.fact.variables)
        if around.is_under_derivative:  # ∇f(2x) is not the gradient of the body of f at 2x
            calls = [part for part in walk(self.value) if part.kind == "call"]
            is_whole &= self.pattern == self.fact.term.parts[0]
            is_whole &= all(x.kind == "name" and x.value not in self.fact.stems for x in values.values())
            is_whole &= all(not stems_in(call).isdisjoint(x.value for x in values) for call in calls)
            is_whole &= all(map(self._has_same_gradient, calls))
        return is_whole

    def _has_same_gradient(self, call: PaperTerm) -> bool:
        """The gradient of a call on letters is the function's own, with no chain rule: not so in h(x) = f(x, x)."""
        own, arguments = self.pattern.parts[1:], call.parts[1:]
        if self.pattern.kind != "call" or arguments == own or any(each.kind != "name" for each in arguments):
            return True
        return len(own) == 1 and sum(own[0].value in stems_in(each) for each in arguments) == 1


def _has_no_size(term: PaperTerm, kinds: Kinds) -> bool:
    """Whether its only matrix is a plain I."""
    matrices = [x for x in walk(term) if x.kind in ("name", "call", "unknown") and kinds.shape(x) != "scalar"]
    return bool(matrices) and all(is_identity(x) and is_letter(x) for x in matrices)


def equations_in(facts: Sequence[PaperStatement]) -> Iterator[Equation]:
    """Each from left to right, and then back. A name that has one definition is used only where that defines it."""
    stated = [fact for fact in facts if fact.term[:2] in (("relation", "="), ("relation", ":="))]
    heads = [_head(fact.term.parts[0]) for fact in stated]
    for step in 1, -1:
        for fact, head in zip(stated, heads, strict=True):
            pattern, value = fact.term.parts[::step]
            is_sole = step == 1 and fact.role == "formula" and heads.count(head) == 1
            if stems_in(pattern) and pattern not in (*fact.variables, *walk(value)):
                yield Equation(pattern, value, fact, not is_sole)


def _head(term: PaperTerm) -> str:
    return term.parts[0].value if term.kind == "call" else term.value


def instances(
    fact: PaperStatement, goal: PaperTerm, around: Enclosing, kinds: Kinds, holds: Holds
) -> Iterator[PaperTerm]:
    """Those in which one of its quantities is one of the goal's, and the one at its own letters."""
    found: list[Values] = [{}]
    patterns = [x for x in walk(fact.term) if x.kind in _QUANTITIES and not is_letter(x)] if fact.variables else []
    for pattern in dict.fromkeys(x for x in patterns if not stems_in(x).isdisjoint(v.value for v in fact.variables)):
        found += filter(None, (matched(pattern, part, fact.variables) for part in outer_parts(goal)))
    for values in dict.fromkeys(frozenset(each.items()) for each in found):
        at_values = Instantiation(fact, {x: x for x in fact.variables} | dict(values), goal, around, kinds)
        with suppress(LookupError):
            if at_values.is_faithful() and at_values.meets_conditions(holds):
                yield at_values.of(fact.term)


def outer_parts(term: PaperTerm) -> Iterator[PaperTerm]:
    """The parts that stand under no operator, and in no case, where they might have no value."""
    yield term
    for at, scope in parts_with_scopes(term, Enclosing()):
        if scope == Enclosing() and term.kind != "cases":
            yield from outer_parts(term.parts[at])
