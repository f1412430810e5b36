"""The usual constants of a paper's trees, and short ways to build a tree and to take one apart."""

from __future__ import annotations

from collections.abc import Iterable

from boundcalc.syntax.document.terms import PaperTerm, node

ZERO, ONE, TWO = (PaperTerm("number", each) for each in "012")
INFINITY, NONE = PaperTerm("constant", r"\infty"), node("list")


def relation(sign: str, left: PaperTerm, right: PaperTerm) -> PaperTerm:
    return PaperTerm("relation", sign, (left, right))


def sum_of(terms: Iterable[PaperTerm]) -> PaperTerm:
    return combined("sum", terms)


def product_of(*factors: PaperTerm) -> PaperTerm:
    return combined("product", factors)


def combined(kind: str, parts: Iterable[PaperTerm]) -> PaperTerm:
    """Their sum or product."""
    parts = tuple(parts)
    return node(kind, *parts) if len(parts) > 1 else parts[0] if parts else ZERO if kind == "sum" else ONE


def less(one: PaperTerm, other: PaperTerm) -> PaperTerm:
    return node("sum", one, node("negative", other))


def square(term: PaperTerm) -> PaperTerm:
    return node("power", term, TWO)


def exponential(exponent: PaperTerm) -> PaperTerm:
    return PaperTerm("function", r"\exp", (exponent,))


def mean_of(body: PaperTerm, kind: str = "E") -> PaperTerm:
    return PaperTerm("mean", kind, (body, NONE, NONE))


def norm_of(term: PaperTerm, label: str) -> PaperTerm:
    return PaperTerm("norm", label, (term,))


def equation(one: PaperTerm, other: PaperTerm) -> PaperTerm:
    return relation("=", one, other)


def smaller_first(inequality: PaperTerm) -> tuple[PaperTerm, ...]:
    return inequality.parts[:: 1 if "<" in inequality.value else -1]


def larger_first(inequality: PaperTerm) -> tuple[PaperTerm, ...]:
    return smaller_first(inequality)[::-1]


def as_read(term: PaperTerm) -> PaperTerm:
    """Without the mark of a reading that might be disputed."""
    return as_read(term.parts[0]) if term.kind == "guess" else term


def outer_factors(term: PaperTerm) -> tuple[PaperTerm, ...]:
    return term.parts if term.kind == "product" else (term,)
