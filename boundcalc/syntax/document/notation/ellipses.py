"""Sums, products and extrema that are written with dots.

The terms on the two sides of the dots are anti-unified (generalised to their most specific common pattern). The dots
are read only if the terms differ in one integer alone, and each like term next to them goes on in steps of one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.notation.cursor import NotUnderstood
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, node, walk

Index = tuple[str, int]  # a letter, or none, plus an integer
_FIRST_ENDS, _LAST_ENDS = frozenset("ijklst") | {r"\ell"}, frozenset("dmnprKLMNT")


def folded(sign: str, terms: Sequence[PaperTerm]) -> list[PaperTerm]:
    """The terms, with each run around dots as one operator."""
    if DOTS not in terms:
        return list(terms)
    at = terms.index(DOTS)
    if not 0 < at < len(terms) - 1:
        raise NotUnderstood
    left, right = terms[at - 1], terms[at + 1]
    used = {part.value for term in terms for part in walk(term)}
    index = PaperTerm("name", next((each for each in "ijklm" if each not in used), ""))
    if not index.value or not (pairs := list(_differences(left, right))):
        raise NotUnderstood
    first, last = pairs[0]
    if any((a[0], b[0], a[1] - b[1]) != (first[0], last[0], first[1] - last[1]) for a, b in pairs):
        raise NotUnderstood
    body, step = _pattern(left, right, index, first), _direction(first, last)
    if sign == r"\prod" and not _commutes(body):
        raise NotUnderstood
    start, first = _extended(terms, at - 1, -1, first, -step, pairs)
    end, last = _extended(terms, at + 1, 1, last, step, [(b, a) for a, b in pairs])
    if start and body.kind == "power" and not first[0] and _is_skipping(terms[start - 1], body.parts[0], first[1]):
        raise NotUnderstood
    lower, upper = map(_term, (first, last)[::step])
    where = node("list", PaperTerm("relation", "=", (index, lower)))
    return folded(
        sign, [*terms[:start], PaperTerm("operator", sign, (body, where, node("list", upper))), *terms[end + 1 :]]
    )


def series(terms: Sequence[PaperTerm]) -> list[PaperTerm]:
    """A sum that ends with dots, as a series. Dots that show no rule may hide other terms each time."""
    with suppress(NotUnderstood):
        if len(terms) > 2 and DOTS not in terms[:-1] and (pairs := list(_differences(terms[-3], terms[-2]))):
            indices = (x for part in walk(terms[-2]) if part.kind == "name" for x in part.parts)
            if any(x.kind == "number" for x in indices) and all(not a[0] and b == ("", a[1] + 1) for a, b in pairs):
                *others, run = folded(r"\sum", [*terms[:-2], DOTS, terms[-2]])
                return [*others, run._replace(parts=(*run.parts[:2], node("list", PaperTerm("constant", r"\infty"))))]
    raise BoundcalcError("it does not say which terms its last dots stand for")


def _is_skipping(before: PaperTerm, base: PaperTerm, exponent: int) -> bool:
    """Whether the powers go up by more than one, as in 1 + x² + … and x + x³ + …"""
    return (before == PaperTerm("number", "1") and exponent > 1) or (before == base and exponent > 2)


def bridged(sides: list[PaperTerm], relations: list[str]) -> tuple[list[PaperTerm], list[str]]:
    """a_1 < … < a_n gives a_1 ≤ a_n, and c_1 = … = c_n = b gives c_i = b."""
    if DOTS not in sides[1:-1]:
        return sides, relations
    at = sides.index(DOTS, 1)
    sign = relations[at]
    if sign != relations[at - 1] or sign not in ("=", "<", "<=", ">", ">="):
        return sides, relations
    first, last = sides[at - 1], sides[at + 1]
    is_family = first.kind == "name" and first[:2] == last[:2] and len(first.parts) == len(last.parts) == 1
    if is_family and relations == ["="] * 3 and at == 1 and first.parts[0].value == "1" and is_letter(last.parts[0]):
        index = PaperTerm("name", "i")
        if index not in walk(sides[3]) and last.parts[0].value in "nmN":
            return [first._replace(parts=(index,)), sides[3]], ["="]
    weak = sign if sign.endswith("=") else sign + "="
    return bridged([*sides[:at], *sides[at + 1 :]], [*relations[: at - 1], weak, *relations[at + 1 :]])


def counted(items: Sequence[PaperTerm]) -> tuple[PaperTerm, PaperTerm] | None:
    """The ends of a list such as 1, 2, …, n."""
    if items.count(DOTS) != 1 or not 0 < (at := items.index(DOTS)) < len(items) - 1:
        return None
    for run in items[:at], items[at + 1 :]:
        for a, b in zip(map(_index, run), map(_index, run[1:]), strict=False):
            if a is None or b != (a[0], a[1] + 1):
                return None
    first, last = _index(items[0]), _index(items[-1])
    is_downward = first and last and (first[1] > last[1] if first[0] == last[0] else not last[0])
    return None if is_downward else (items[0], items[-1])


def _index(term: PaperTerm) -> Index | None:
    if term.kind == "number" and term.value.isdecimal() and len(term.value) < 10:
        return "", int(term.value)
    if is_letter(term):
        return term.value, 0
    if term.kind == "sum" and len(term.parts) == 2 and is_letter(term.parts[0]):
        is_negative = term.parts[1].kind == "negative"
        shift = _index(term.parts[1].parts[0] if is_negative else term.parts[1])
        if shift and not shift[0]:
            return term.parts[0].value, -shift[1] if is_negative else shift[1]
    return None


def _term(index: Index) -> PaperTerm:
    letter, shift = index
    number = PaperTerm("number", str(abs(shift)))
    number = node("negative", number) if shift < 0 else number
    if not letter:
        return number
    return node("sum", PaperTerm("name", letter), number) if shift else PaperTerm("name", letter)


def _differences(left: PaperTerm, right: PaperTerm, is_index: bool = False) -> Iterator[tuple[Index, Index]]:
    """Two letters may differ only in an index."""
    if left == right:
        return
    a, b = _index(left), _index(right)
    if a and b and (is_index or not (a[0] and b[0]) or a[0] == b[0]):
        yield a, b
    elif left[:2] == right[:2] and len(left.parts) == len(right.parts) and left.kind != "unknown":
        for one, other in zip(left.parts, right.parts, strict=True):
            yield from _differences(one, other, is_index or left.kind == "name")
    else:
        raise NotUnderstood


def _pattern(left: PaperTerm, right: PaperTerm, index: PaperTerm, first: Index) -> PaperTerm:
    if left == right:
        return left
    if (own := _index(left)) and _index(right):
        return _term((index.value, own[1] - first[1]))
    return left._replace(
        parts=tuple(_pattern(a, b, index, first) for a, b in zip(left.parts, right.parts, strict=True))
    )


def _direction(first: Index, last: Index) -> int:
    if first[0] == last[0]:
        return 1 if first[1] < last[1] else -1
    for step, (low, high) in (1, (first[0], last[0])), (-1, (last[0], first[0])):
        if not low or (low in _FIRST_ENDS and high in _LAST_ENDS):
            return step
    raise NotUnderstood


def _extended(
    terms: Sequence[PaperTerm], at: int, outwards: int, end: Index, step: int, pairs: list[tuple[Index, Index]]
) -> tuple[int, Index]:
    """The outermost term of the run on one side of the dots, and its index."""
    inner, distance = terms[at], 1
    while 0 <= at + outwards < len(terms):
        term = terms[at + outwards]
        one, other = (each.parts[0] if each.kind == "negative" else each for each in (inner, term))
        try:
            found = list(_differences(one, other))
        except NotUnderstood:
            break
        if [a for a, _ in found] != [a for a, _ in pairs]:
            break
        if term.kind != inner.kind and "negative" in (term.kind, inner.kind):
            raise NotUnderstood
        if any(b != (a[0], a[1] + step * distance) for a, b in found):
            raise NotUnderstood
        at, distance = at + outwards, distance + 1
    return at, (end[0], end[1] + step * (distance - 1))


def _commutes(body: PaperTerm) -> bool:
    """Whether it is surely a number. A bare index is refused too, since `1 \\dots n` is a list."""

    def is_number(term: PaperTerm) -> bool:
        if term.kind == "name":
            return term.value.islower() and r"\mathbf" not in term.value
        is_size = term.kind == "norm" or term[:2] in (("bracket", "|"), ("mean", "P"))
        is_algebra = term.kind in ("number", "constant", "sum", "negative", "product", "fraction", "power", "function")
        return is_size or (is_algebra and all(map(is_number, term.parts)))

    return _index(body) is None and is_number(body)
