"""What is left to show of a link once the common parts of its sides are gone. It is enough for the link."""

from __future__ import annotations

from boundcalc.syntax.document.building import as_read
from boundcalc.syntax.document.terms import PaperTerm, node

_INCREASING = (r"\sqrt", r"\exp", r"\log")


def remainder(relation: PaperTerm) -> PaperTerm:
    left, right = sides = tuple(map(as_read, relation.parts))
    if relation.value not in ("=", "<=", ">="):
        return relation
    smaller = (
        _cancelled(left, right, "sum") or _cancelled(left, right, "product", relation.value == "=") or _inside(*sides)
    )
    return remainder(relation._replace(parts=smaller)) if smaller else relation._replace(parts=sides)


def _operands(term: PaperTerm, kind: str) -> list[PaperTerm]:
    term = as_read(term)
    return [each for part in term.parts for each in _operands(part, kind)] if term.kind == kind else [term]


def _cancelled(left: PaperTerm, right: PaperTerm, kind: str, any_sign: bool = True) -> tuple[PaperTerm, ...] | None:
    ones, others, count = _operands(left, kind), _operands(right, kind), 0
    for part in list(ones):
        if (
            (part in others and part.kind != "number" or part in others and len(ones) + len(others) > 2)
            and (any_sign or _is_nonnegative(part))
            and (kind == "sum" or part.kind in ("norm", "number") or _is_number(ones + others))
        ):
            ones.remove(part)
            others.remove(part)
            count += 1
    empty = PaperTerm("number", "0" if kind == "sum" else "1")
    sides = tuple(node(kind, *parts) if len(parts) > 1 else (*parts, empty)[0] for parts in (ones, others))
    return sides if count and (ones or others) else None


def _is_number(factors: list[PaperTerm]) -> bool:
    return not any(part.kind in ("transpose", "unknown") for part in factors)


def _is_nonnegative(term: PaperTerm) -> bool:
    if term.kind == "power":
        return term.parts[1] == PaperTerm("number", "2") or _is_nonnegative(term.parts[0])
    if term.kind == "fraction":
        return all(_is_nonnegative(part) or part == PaperTerm("name", "n") for part in term.parts)
    return (
        term.kind in ("number", "constant", "norm", "indicator")
        or term.value in ("|", r"\sqrt", r"\exp", "P", "Var")
        and term.kind != "name"
    )


def _inside(left: PaperTerm, right: PaperTerm) -> tuple[PaperTerm, ...] | None:
    if left.kind == right.kind == "function" and left.value == right.value and left.value in _INCREASING:
        return left.parts[0], right.parts[0]
    if left.kind == right.kind == "power" and left.parts[0] == right.parts[0] == PaperTerm("constant", "e"):
        return left.parts[1], right.parts[1]
    return None
