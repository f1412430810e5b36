"""Goals that are enough for a link, by congruence and monotonicity: its sides with what they share taken away.

Under a sum, a mean or a supremum, the bodies are compared at any one point. There a vector that varied is a fixed one,
and the laws of the formula language apply to it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_over_integers, running_in
from boundcalc.checking.papers.rewriting.gathering import gathered
from boundcalc.checking.papers.rewriting.laws.events import for_inclusion
from boundcalc.checking.papers.rewriting.laws.norms import runs_forward
from boundcalc.checking.papers.rewriting.scopes import Enclosing, is_labelled_bracket, parts_with_scopes
from boundcalc.syntax.document.building import ONE, ZERO, as_read, combined
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import Kinds, NameTraits, has_drawn_norm

_MONOTONE = {"operator": (r"\sum", r"\sup", r"\inf", r"\max", r"\min"), "mean": ("E", "M")}
_OF_EVENTS = (("mean", "P"), ("indicator", ""))
_INCREASING = (r"\sqrt", r"\exp", r"\log")


class Subgoal(NamedTuple):
    relation: PaperTerm
    around: Enclosing = Enclosing()


class Descent:
    """`is_plain` says whether a subgoal holds by algebra alone, and notes why."""

    def __init__(self, kinds: Kinds, is_plain: Callable[[Subgoal], bool]) -> None:
        self._kinds, self._is_plain = kinds, is_plain

    def steps(self, goal: Subgoal) -> Iterator[list[Subgoal]]:
        """Each is a list of goals that together give this one."""
        (_, sign, sides), around = goal
        if sign not in ("=", "<=", ">="):
            return
        small, large = map(as_read, sides[:: -1 if sign == ">=" else 1])
        sign = "=" if sign == "=" else "<="

        def compared(one: PaperTerm, other: PaperTerm, place: Enclosing = around) -> Subgoal:
            return Subgoal(PaperTerm("relation", sign, (one, other)), place)

        ones, others = _without_common(_summands(small), _summands(large), lambda _: True)
        if len(ones) != len(_summands(small)):
            yield [compared(combined("sum", ones), combined("sum", others))]
        elif len(ones) == len(others) > 1:
            yield [compared(*pair) for pair in zip(ones, others, strict=True)]
        elif small.kind == large.kind == "negative":
            yield [compared(large.parts[0], small.parts[0])]
        elif found := self._without_factors(small, large, sign, around):
            yield [compared(*found)]
        elif sign == "<=" and small[:2] == large[:2] in _OF_EVENTS and small.parts[1:] == large.parts[1:]:
            inside = around.within(small) if small.kind == "mean" else around
            if (enough := for_inclusion(small.parts[0], large.parts[0], inside, self._kinds)) is not None:
                yield [Subgoal(*each) for each in enough]
        elif (
            small[:2] == large[:2]
            and len(small.parts) == len(large.parts)
            and (pair := _on_one_variable(small, large, self._kinds.traits))
        ):
            scopes = dict(parts_with_scopes(pair[0], around))
            places = [at for at, (a, b) in enumerate(zip(pair[0].parts, pair[1].parts, strict=True)) if a != b]
            is_monotone = sign == "=" or self._is_monotone(pair[0], places, around)
            if places and scopes.keys() >= set(places) and self._is_of_its_parts(small) and is_monotone:
                yield [compared(pair[0].parts[at], pair[1].parts[at], scopes[at]) for at in places]
        if sign == "<=":
            yield from ([each] for each in self._at_each_point(small, large, around))
        for pair in gathered(small, large):
            equations = (PaperTerm("relation", "=", each) for each in zip((small, large), pair, strict=True))
            if all(self._is_plain(Subgoal(each, around)) for each in equations):
                yield [compared(*pair)]

    def _at_each_point(self, small: PaperTerm, large: PaperTerm, around: Enclosing) -> Iterator[Subgoal]:
        """A supremum, or a mean, is at most a bound that does not vary and that holds at each of its points."""
        for side, other, extrema in (small, large, (r"\sup", r"\max")), (large, small, (r"\inf", r"\min")):
            if side[:2] == ("mean", "E") or (side.kind == "operator" and side.value in extrema):
                inside, body = around.within(side), side.parts[0]
                own = Enclosing().within(side)
                is_fixed = not any(own.moves(stem, self._kinds) for stem in stems_in(other))
                is_fixed &= side.kind != "mean" or stems_in(other).isdisjoint(x.value for x in side.parts[1].parts)
                is_fixed &= not hidden_in(other, own.moving, self._kinds.traits)
                is_fixed &= not any(part.kind in ("unknown", "mean") or has_drawn_norm(part) for part in walk(other))
                if is_fixed and self._kinds.shape(body) == "scalar":
                    yield Subgoal(
                        PaperTerm("relation", "<=", (body, other) if side is small else (other, body)), inside
                    )

    def _is_of_its_parts(self, term: PaperTerm) -> bool:
        """Whether their normal forms fix its value. Identities of two sizes have one such form, but not one trace."""
        shape = self._kinds.shape
        has_size = shape(term) == "scalar" and any(shape(part) == "matrix" for part in term.parts)
        return not (has_size or term.kind == "derivative" or is_labelled_bracket(term))

    def _is_nonnegative(self, term: PaperTerm, around: Enclosing) -> bool:
        return self._is_plain(Subgoal(PaperTerm("relation", ">=", (term, ZERO)), around))

    def _without_factors(
        self, small: PaperTerm, large: PaperTerm, sign: str, around: Enclosing
    ) -> tuple[PaperTerm, PaperTerm] | None:
        def may_go(factor: PaperTerm) -> bool:
            return self._kinds.shape(factor) == "scalar" and (sign == "=" or self._is_nonnegative(factor, around))

        ones, others = _without_common(_factors(small), _factors(large), may_go)
        for end in (0, -1) if sign == "=" else ():  # a matrix may go only from an end
            while len(ones) > 1 < len(others) and ones[end] == others[end]:
                del ones[end], others[end]
        return (combined("product", ones), combined("product", others)) if len(ones) != len(_factors(small)) else None

    def _is_monotone(self, term: PaperTerm, places: list[int], around: Enclosing) -> bool:
        (kind, value, parts), scopes = term, dict(parts_with_scopes(term, around))
        if any(self._kinds.shape(part) != "scalar" for part in parts[:1]) or 0 not in scopes:
            return False
        if kind == "power":
            if parts[0] == PaperTerm("constant", "e"):
                return True
            is_base = places == [0] and self._is_nonnegative(parts[1], scopes[0])
            return is_base and self._is_nonnegative(parts[0], scopes[0])
        if kind == "operator" and value in (r"\prod", r"\int"):
            if value == r"\int":
                return runs_forward(term, lambda condition: self._is_plain(Subgoal(condition, around)))
            return self._is_nonnegative(parts[0], scopes[0])
        return value in _MONOTONE.get(kind, ()) or (kind == "function" and value in (*_INCREASING, r"\max", r"\min"))


def _summands(term: PaperTerm) -> list[PaperTerm]:
    term = as_read(term)
    return [each for part in term.parts for each in _summands(part)] if term.kind == "sum" else [term]


def _factors(term: PaperTerm) -> list[PaperTerm]:
    term = as_read(term)
    if term.kind == "fraction" and term.parts[0] != ONE:
        return [*_factors(term.parts[0]), node("fraction", ONE, term.parts[1])]
    return [each for part in term.parts for each in _factors(part)] if term.kind == "product" else [term]


def _without_common(
    ones: list[PaperTerm], others: list[PaperTerm], may_go: Callable[[PaperTerm], bool]
) -> tuple[list[PaperTerm], list[PaperTerm]]:
    for part in list(ones):
        if part in others and part not in (ZERO, ONE) and may_go(part):
            ones.remove(part)
            others.remove(part)
    return ones, others


def _on_one_variable(one: PaperTerm, other: PaperTerm, traits: NameTraits) -> tuple[PaperTerm, PaperTerm] | None:
    """With the second operator's variable renamed to the first's."""
    if one.kind not in ("operator", "binder") or one.parts[1] == other.parts[1]:
        return one, other
    variables = running_in(one.parts[1]), running_in(other.parts[1])
    if not one.parts[2].parts and is_over_integers(one.parts[1]) != is_over_integers(other.parts[1]):
        return None
    with suppress(LookupError, ValueError):
        (x,), (y,) = variables
        if hidden_in(other, frozenset({x.value, y.value}), traits):
            return None
        if is_letter(x) and is_letter(y) and x.value not in stems_in(other) and y.value in stems_in(other.parts[0]):
            return one, other._replace(parts=(*(substituted(each, {y: x}) for each in other.parts[:2]), other.parts[2]))
    return None
