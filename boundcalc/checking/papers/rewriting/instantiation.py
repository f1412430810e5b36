"""At which values a statement "for all x" may be used, and what it then says."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_drawn_afresh, is_plainly_random, running_in
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds, is_count, outside_means

Values = dict[PaperTerm, PaperTerm]
Holds = Callable[[PaperTerm, Enclosing], bool]  # whether a condition is known to hold within these operators
_INDICES = frozenset("ijklmnt")
ARITHMETIC = ("number", "constant", "sum", "negative", "product", "fraction", "power", "function", "guess")


@dataclass(frozen=True)
class Instantiation:
    """Of a fact, at the place in a link that has `around` it."""

    fact: PaperStatement
    values: Values
    link: PaperTerm
    around: Enclosing
    kinds: Kinds

    def is_faithful(self) -> bool:
        """Whether writing the values for the variables reaches all that depends on them, and nothing else."""
        changed = {x: value for x, value in self.values.items() if x != value}
        whole, traits = node("list", self.fact.term, *self.fact.conditions), self.kinds.traits
        running = (running_in(part.parts[1]) for part in walk(whole) if part.kind in ("operator", "binder"))
        bound = frozenset(x.value for each in running for x in each)
        return (
            not hidden_in(whole, frozenset(x.value for x in changed), traits)
            and not hidden_in(node("list", *changed.values()), bound, traits)
            and not any(self._is_implicit(x) for x in self.values if x in changed or x.value in self.around.moving)
            and not any(is_drawn_afresh(self.fact.term, x, traits) for x in changed)
            and not any(self._is_of_other_kind(x, value) for x, value in changed.items())
        )

    def meets_conditions(self, holds: Holds) -> bool:
        """A statement on a mean needs them almost surely, and not only on an event."""
        has_mean = any(part.kind == "mean" for part in walk(self.fact.term)) and self.fact.role != "formula"
        around = replace(self.around, is_under_mean=True) if has_mean else self.around
        return all(holds(substituted(each, self.values), around) for each in self.fact.conditions)

    def _is_implicit(self, x: PaperTerm) -> bool:
        """In V(π, s) = E[R | s], the mean depends on π, although nothing in it says so."""
        body = self.fact.term.parts[1]
        is_plain = all(part.kind in ARITHMETIC or is_letter(part) for part in walk(body))
        return self.fact.role == "formula" and x.value not in stems_in(body) and not is_plain

    def _is_of_other_kind(self, x: PaperTerm, value: PaperTerm) -> bool:
        """A law of numbers or of vectors need not be one of matrices, nor one of integers a law of fractions."""

        def computes_with(term: PaperTerm) -> bool:
            return term == x or (term.kind != "call" and any(map(computes_with, term.parts)))

        is_unlike = self.kinds.shape(value) == "matrix" != self.kinds.shape(x)
        is_broken = is_count(x, self.fact.term, self.kinds.traits) and not self._is_whole(value)
        return self.fact.role != "formula" and (is_broken or (is_unlike and computes_with(self.fact.term)))

    def _is_whole(self, value: PaperTerm) -> bool:
        if value.kind in ("sum", "negative", "product", "guess"):
            return all(map(self._is_whole, value.parts))
        if value.kind == "name":
            is_stated = PaperTerm("property", "integer", (value,)) in self.around.ranges
            return is_stated or value.value in INDEX_LETTERS | self.kinds.traits.counted | set("dKMNT")
        return value.value.isdecimal() if value.kind == "number" else value[:2] in (("bracket", "⌊"), ("bracket", "⌈"))

    def of(self, term: PaperTerm) -> PaperTerm:
        """In L(θ) = E[ℓ(θ)], the mean holds θ fixed. So where θ may be random, that mean is a conditional one."""
        values = {x: x for x in self.fact.variables} | self.values

        def conditioned(part: PaperTerm) -> PaperTerm:
            inside = stems_in(part) if part.kind == "mean" else ()
            held = [x for x, value in values.items() if x.value in inside and self._may_be_drawn(x, value, part)]
            part = part._replace(parts=tuple(map(conditioned, part.parts)))
            return part._replace(parts=(*part.parts[:2], node("list", *part.parts[2].parts, *held))) if held else part

        return substituted(conditioned(term), self.values)

    def _may_be_drawn(self, x: PaperTerm, value: PaperTerm, mean: PaperTerm) -> bool:
        """Whether the mean would run over the value too, if that were written in it.

        A definition such as R(f) = E[ℓ(f, Z)] is meant for an estimate too, with a fresh Z.
        """
        kinds, traits = self.kinds, self.kinds.traits
        stems = {stem for stem in outside_means(value) if not kinds.is_parameter(stem)}
        if self.around.is_under_mean:
            return bool(stems) or not stems_in(value) <= _INDICES
        if mean.value == "M" or (is_plainly_random(x.value, traits) and x.value not in "fgh"):
            return False
        if self.fact.role == "formula":
            drawn = {each for each in walk(mean) if each.kind == "name" and each.value in stems}
            return not drawn.difference(self.fact.variables).isdisjoint(walk(value))
        fixed = ({x.value} | outside_means(self.link) | self.around.moving) - self.fact.stems - {"?"}
        return not stems <= fixed or any(is_plainly_random(s, traits) for s in stems | traits.behind(frozenset(stems)))
