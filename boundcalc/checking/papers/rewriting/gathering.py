"""Bringing each side of a link under one mean, sum or supremum, so that their bodies can be compared.

c·E[a] + E[b] becomes E[c·a + b]. This only proposes: that each side keeps its value is shown apart, by algebra.
"""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.syntax.document.terms import PaperTerm, node

_OPERATORS = {("mean", "E"), *(("operator", each) for each in (r"\sum", r"\sup", r"\inf", r"\max", r"\min"))}
_LINEAR = ("sum", "negative", "product", "fraction", "guess")


def gathered(one: PaperTerm, other: PaperTerm) -> Iterator[tuple[PaperTerm, PaperTerm]]:
    """Both under the first operator that they share, unless they stand so already."""
    if any(part[:2] == ("mean", "E") for side in (one, other) for part in outer_parts(side)):
        one, other = _as_means(one), _as_means(other)
    (first, named), (second, subscripts) = _unnested(one), _unnested(other)
    if named and subscripts and one.parts[1:] != other.parts[1:]:
        where = (PaperTerm("list", "", subscripts), other.parts[2])
        yield other._replace(parts=(first, *where)), other._replace(parts=(second, *where))
    heads = {_head(part) for part in outer_parts(other) if part[:2] in _OPERATORS}
    operator = next((part for part in outer_parts(one) if part[:2] in _OPERATORS and _head(part) in heads), None)
    if operator is None:
        return

    def stripped(term: PaperTerm) -> PaperTerm:
        if _head(term) == _head(operator):
            return term.parts[0]
        return term._replace(parts=tuple(map(stripped, term.parts))) if term.kind in _LINEAR else term

    first, second = (operator._replace(parts=(stripped(side), *operator.parts[1:])) for side in (one, other))
    if (first, second) != (one, other) and first.parts[0] != one and second.parts[0] != other:
        yield first, second


def _as_means(term: PaperTerm) -> PaperTerm:
    if term[:2] == ("mean", "P"):
        return PaperTerm("mean", "E", (node("indicator", term.parts[0]), *term.parts[1:]))
    return term._replace(parts=tuple(map(_as_means, term.parts))) if term.kind in _LINEAR else term


def _unnested(term: PaperTerm) -> tuple[PaperTerm, tuple[PaperTerm, ...]]:
    """The body of means with subscripts, one within another, and all that these name."""
    if term[:2] != ("mean", "E") or not term.parts[1].parts or term.parts[2].parts:
        return term, ()
    body, named = _unnested(term.parts[0])
    return body, term.parts[1].parts + named


def _head(term: PaperTerm) -> PaperTerm:
    return term._replace(parts=term.parts[1:])
