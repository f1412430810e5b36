"""The relations that a property stands for, and the terms that they are built from."""

from __future__ import annotations

from typing import NamedTuple

from boundcalc.syntax.document.terms import PaperTerm, walk

ANY_POINT = PaperTerm("name", r"u^{\circ}")  # unlike any name of a paper


class Consequence(NamedTuple):
    """The term holds for all values of the variables that meet the conditions."""

    term: PaperTerm
    variables: tuple[PaperTerm, ...] = ()
    conditions: tuple[PaperTerm, ...] = ()


def is_constant(term: PaperTerm) -> bool:
    """Whether it is a quantity, and no order such as O(1)."""
    return all(part.kind not in ("unknown", "call", "relation", "list", "and", "array") for part in walk(term))


def relation_of(left: PaperTerm, sign: str, right: PaperTerm) -> PaperTerm:
    return PaperTerm("relation", sign, (left, right))
