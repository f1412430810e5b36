"""Superscripts that count the steps of an iteration, as in w^{t+1} = w^t − η g, and so are no powers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.displays import layout_of
from boundcalc.syntax.document.notation.parser import parse
from boundcalc.syntax.document.passages import MathPassage, Passage
from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, walk

_TIME = re.compile(r"([stk])(?: [-+] \d)?")


def iterates_in(passages: Sequence[Passage]) -> frozenset[str]:
    """The stems that have such a recursion, and those that are equated or stand as vectors with the same letter."""
    recursive, others = dict[str, str](), set[tuple[str, str]]()
    for sides, is_equation in _chains(passages):
        others.update(*map(_as_vectors, sides))
        if not is_equation or (left := _timed(sides[0])) is None:
            continue
        others.add(left)
        if _is_update(left, sides[1]):
            recursive[left[0]] = left[1]
    return frozenset(stem for stem, time in others if time in recursive.values())


def _is_update(iterate: tuple[str, str], value: PaperTerm) -> bool:
    """As w^t − η g is, and w^t e^{−η ℓ^t}; but not q^t q."""
    value = value.parts[0] if value.kind == "fraction" and value.parts[0].kind == "product" else value
    if value.kind not in ("sum", "product") or _timed(value.parts[0]) != iterate:
        return False
    others = stems_in(node("list", *value.parts[1:]))
    return value.kind == "sum" or (iterate[1] in others and iterate[0] not in others)


def _timed(term: PaperTerm) -> tuple[str, str] | None:
    """The stem and the letter of w^t or w^{t+1}."""
    time = _TIME.fullmatch(latex(term.parts[1])) if term.kind == "power" and term.parts[0].kind == "name" else None
    return (term.parts[0].value, time[1]) if time else None


def _as_vectors(term: PaperTerm) -> Iterator[tuple[str, str]]:
    """The small letters that are whole terms in a norm, under a transpose or in a product of vectors."""
    for part in walk(term):
        for operand in part.parts if part.kind in ("norm", "transpose", "hadamard") or part.value == "⟨" else ():
            for each in operand.parts if operand.kind == "sum" else (operand,):
                if (found := _timed(each.parts[0] if each.kind == "negative" else each)) and found[0].islower():
                    yield found


def _chains(passages: Sequence[Passage]) -> Iterator[tuple[list[PaperTerm], bool]]:
    """The sides of each that has such a superscript, and whether it starts with an equation."""
    for formula in (item for each in passages if isinstance(each, tuple) for item in each):
        if isinstance(formula, MathPassage) and re.search(r"\^\{?[stk]", "".join(t.text for t in formula.tokens)):
            for chain in layout_of(formula).chains:
                with suppress(BoundcalcError):
                    sides = [parse([each.text for each in side]) for side in chain.sides]
                    yield sides, bool(chain.signs) and chain.signs[0].relation in ("=", ":=")


def with_iterates(term: PaperTerm, stems: Collection[str]) -> PaperTerm:
    """w^t as w^{(t)}, for each of these stems."""
    term = term._replace(parts=tuple(with_iterates(part, stems) for part in term.parts))
    if term.kind == "name" and term.value.endswith("^{0}") and term.value[:-4] in stems:
        return PaperTerm("name", term.value[:-4] + "^{()}", (*term.parts, PaperTerm("number", "0")))
    if term.kind == "power" and term.parts[0].kind == "name" and term.parts[0].value in stems:
        name, time = term.parts
        if _TIME.fullmatch(latex(time)) and "^" not in name.value:
            return PaperTerm("name", name.value + "^{()}", (*name.parts, time))
    return term
