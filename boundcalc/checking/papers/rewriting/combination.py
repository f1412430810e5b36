"""Showing that a polynomial is 0, or not negative, as a combination of others that are.

One term at a time is cancelled by a multiple of a known polynomial, as in polynomial division. The multiplier is a
monomial, which must have a value, and for an inequality must not be negative.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from boundcalc.checking.papers.proving.signs import NONNEGATIVE, POSITIVE
from boundcalc.checking.papers.rewriting.forms.elementary import ElementaryRing, without_denominators
from boundcalc.checking.papers.rewriting.forms.monomials import (
    Closed,
    Ratio,
    Word,
    WordMonomial,
    merged,
    spelled,
    variables_of,
)
from boundcalc.checking.papers.rewriting.forms.polynomials import Polynomial, difference, of_monomial, shape_of

SIGNS = {"=": "=", ":=": "=", "<=": ">=", ">=": ">=", "<": ">", ">": ">"}  # of the larger side less the smaller
_MOST_USED, _MOST_TRIED, _MOST_ADDED = 4, 40, 3


class KnownGap(NamedTuple):
    """A polynomial that is 0 if the sign is "=", and else a number that is at least 0 or above it."""

    polynomial: Polynomial
    sign: str
    reason: Hashable


def combination(ring: ElementaryRing, goal: Polynomial, sign: str, known: Sequence[KnownGap]) -> list[KnownGap] | None:
    """The known ones by which the goal is 0, at least 0 or above it, as the sign is "=", ">=" or ">"."""
    if sign != "=" and shape_of(goal) != "scalar":
        return None
    usable = [gap for gap in known if gap.sign == "=" or (sign != "=" and shape_of(gap.polynomial) == "scalar")]
    tried: set[Polynomial] = set()

    def is_settled(rest: Polynomial, sign: str) -> bool:
        return not rest if sign == "=" else ring.sign(rest) >= (POSITIVE if sign == ">" else NONNEGATIVE)

    def search(rest: Polynomial, sign: str, left: Sequence[KnownGap], depth: int) -> list[KnownGap] | None:
        if is_settled(rest, sign) or (not depth and is_settled(without_denominators(ring, rest, sign != "="), sign)):
            return []
        if depth == _MOST_USED or rest in tried or len(tried) > _MOST_TRIED:
            return None
        tried.add(rest)
        hard = [term for term in rest if sign == "=" or not ring.sign(frozenset({term}))]
        # The complement of an event is 1 less its indicator, so what is hard there may be a mere constant.
        events = [
            x for x in rest if x not in hard and any(atom[0] == "indicator" for atom, _ in next(iter(x[0])).powers)
        ]
        options = [
            (difference(rest, multiple), gap, ">=" if is_positive and sign == ">" else sign)
            for terms in (hard, events)
            for term in sorted(terms, key=lambda term: (-len(spelled(term[0])), spelled(term[0])))[:2]
            for gap in left
            for multiple, is_positive in _multiples(ring, gap, *term)
        ]
        for smaller, gap, wanted in sorted(options, key=lambda option: len(option[0])):
            if len(smaller) <= len(rest) + _MOST_ADDED:
                found = search(smaller, wanted, [each for each in left if each is not gap], depth + 1)
                if found is not None:
                    return [gap, *found]
        return None

    found = search(goal, sign, usable, 0)
    return [] if found is None and sign == "=" and not ring.without_outer_inverses(goal) else found


def _multiples(
    ring: ElementaryRing, gap: KnownGap, target: Closed, coefficient: Ratio
) -> Iterator[tuple[Polynomial, bool]]:
    """Each multiple of the gap that has this term, and whether it is above 0."""
    for term, own in sorted(gap.polynomial, key=lambda each: spelled(each[0])):
        divisor = min(term, key=spelled)
        for variant in (each for each in target if each.ranges == divisor.ranges and divisor != WordMonomial()):
            powers = merged(variant.powers, ((atom, -to) for atom, to in divisor.powers))
            if not _divides(ring, divisor, variant) or variables_of(powers) & {
                each.variable for each in variant.ranges
            }:
                continue
            factor = WordMonomial(powers=powers)
            level = ring.sign_of_term(factor, Fraction(coefficient, own)) if gap.sign != "=" else NONNEGATIVE
            if not level:
                continue
            for before, after in _around(divisor.word, variant.word, shape_of(gap.polynomial) == "scalar"):
                left = of_monomial(factor._replace(word=before), Fraction(coefficient, own))
                multiple = ring.product(left, gap.polynomial, of_monomial(WordMonomial(word=after)))
                yield multiple, gap.sign == ">" and level == POSITIVE


def _divides(ring: ElementaryRing, divisor: WordMonomial, multiple: WordMonomial) -> bool:
    """Whether the quotient has a value. It is of use only if the two share a factor."""
    exponents = dict(multiple.powers)
    is_akin = bool(divisor.word or divisor.ranges) or any(atom in exponents for atom, _ in divisor.powers)
    return is_akin and all(
        exponents.get(atom, 0) >= to or to < 0 or exponents.get(atom, 0) < 0 or ring.sign_of_power(atom, to) == POSITIVE
        for atom, to in divisor.powers
    )


def _around(part: Word, word: Word, is_number: bool) -> list[tuple[Word, Word]]:
    if not part:
        return [(word, ())] * is_number
    return [(word[:at], word[at + len(part) :]) for at in range(len(word)) if word[at : at + len(part)] == part]
