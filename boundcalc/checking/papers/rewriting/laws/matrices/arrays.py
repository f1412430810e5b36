"""Arithmetic on matrices that are written out, whose entries may be blocks."""

from __future__ import annotations

from collections.abc import Iterable

from boundcalc.checking.papers.rewriting.forms.normal_form import CONFORM
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, because, identity
from boundcalc.syntax.document.terms import PaperTerm, node, walk
from boundcalc.syntax.document.translation.matrices import is_capital

Rows = list[tuple[PaperTerm, ...]]


def _rows(term: PaperTerm) -> Rows | None:
    """Dots, and whatever else is not understood, may stand for any number of entries."""
    is_whole = term.kind == "array" and all(x.kind != "unknown" for x in walk(term))
    return [row.parts for row in term.parts] if is_whole else None


def _array(rows: Iterable[Iterable[PaperTerm]]) -> PaperTerm:
    return node("array", *(node("list", *row) for row in rows))


@identity("the arithmetic of arrays")
def _of_arrays(term: PaperTerm, site: LawSite) -> PaperTerm | Replacement | None:
    if all(x.kind != "array" for x in term.parts) or (found := _value(term, site)) is None:
        return None
    entries = [x for each in term.parts for row in _rows(each) or () for x in row]
    has_blocks = any(site.kinds.shape(x) != "scalar" or any(map(is_capital, walk(x))) for x in entries)
    if found.kind == "array" and len(found.parts) == 1 == len(found.parts[0].parts):
        found = found.parts[0].parts[0]
    return Replacement(found, because(presumed=[CONFORM] * has_blocks))


def _value(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    shape, arrays = site.kinds.shape, [rows for x in term.parts if (rows := _rows(x))]
    names = (x for each in term.parts if each.kind == "array" for x in walk(each))
    if term.kind in ("product", "transpose") and any(is_capital(x) and shape(x) == "scalar" for x in names):
        return None  # A₁₂ may be a block
    if term.kind == "product":
        return _product(term, site)
    if not arrays or (len(arrays) < len(term.parts)) or len({(len(x), len(x[0])) for x in arrays}) > 1:
        return None
    if term.kind in ("sum", "negative"):
        return _array((node(term.kind, *x) for x in zip(*rows, strict=True)) for rows in zip(*arrays, strict=True))
    if term.kind == "transpose":
        return _array(
            (x if shape(x) == "scalar" else node("transpose", x) for x in row) for row in zip(*arrays[0], strict=True)
        )
    return None


def _product(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    numbers = [x for x in term.parts if x.kind != "array"]
    arrays = [_rows(x) or [] for x in term.parts if x.kind == "array"]
    if not all(arrays) or any(site.kinds.shape(x) != "scalar" or any(map(is_capital, walk(x))) for x in numbers):
        return None
    found = [tuple(node("product", *numbers, x) for x in row) for row in arrays[0]]
    for other in arrays[1:]:
        if len(found[0]) != len(other):
            return None
        columns = list(zip(*other, strict=True))
        found = [
            tuple(node("sum", *(node("product", *pair) for pair in zip(row, each, strict=True))) for each in columns)
            for row in found
        ]
    return _array(found)
