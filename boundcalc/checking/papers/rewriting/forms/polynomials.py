"""Polynomials whose matrices do not commute, reduced by rewriting words.

A row times a vector becomes a number. The empty word is the identity. A word with a known value is replaced by it, and
P⁻¹P = I is used to remove the longest word of P beside P⁻¹. Rules are not completed, as in a Gröbner basis, so equal
polynomials may stay unlike. Unequal ones never become alike.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from boundcalc.checking.papers.rewriting.forms.monomials import (
    Atom,
    Closed,
    Letter,
    Ratio,
    Word,
    WordMonomial,
    closed,
    lean,
    merged,
    opened,
    shapes_of,
    spelled,
    times,
)

Polynomial = frozenset[tuple[Closed, Ratio]]
ZERO: Polynomial = frozenset()
_MOST_STEPS = 6000
_CONFORMABLE = re.compile("r?(?:m|vr)*v?")


class TooLarge(Exception):
    """Multiplying out would take too long."""


class Unconformable(Exception):
    """The shapes do not fit, so the notation means something else."""


def of_monomial(monomial: WordMonomial, coefficient: Ratio = 1) -> Polynomial:
    return frozenset({(closed(monomial), lean(coefficient))}) if coefficient else ZERO


def constant(value: Ratio) -> Polynomial:
    return of_monomial(WordMonomial(), value)


def of_atom(atom: Atom, shape: str = "scalar") -> Polynomial:
    if shape == "scalar":
        return of_monomial(WordMonomial(powers=frozenset({(atom, 1)})))
    return of_monomial(WordMonomial(word=(Letter(atom, "matrix" if shape == "matrix" else "vector", shape == "row"),)))


def total(polynomials: Iterable[Polynomial]) -> Polynomial:
    sums: dict[Closed, Ratio] = {}
    for monomial, coefficient in (term for each in polynomials for term in each):
        sums[monomial] = sums.get(monomial, 0) + coefficient
    return frozenset((monomial, lean(value)) for monomial, value in sums.items() if value)


def scaled(polynomial: Polynomial, factor: Ratio) -> Polynomial:
    return frozenset((monomial, lean(c * factor)) for monomial, c in polynomial) if factor else ZERO


def difference(one: Polynomial, other: Polynomial) -> Polynomial:
    return total([one, scaled(other, -1)])


def terms_of(polynomial: Polynomial) -> Iterator[tuple[WordMonomial, Ratio]]:
    return ((opened(monomial), coefficient) for monomial, coefficient in polynomial)


def as_number(polynomial: Polynomial) -> Ratio | None:
    terms = dict(polynomial)
    return terms.get(closed(WordMonomial()), 0) if terms.keys() <= {closed(WordMonomial())} else None


def single(polynomial: Polynomial) -> tuple[WordMonomial, Ratio] | None:
    """Its one term, if that is under no sum."""
    term = next(terms_of(polynomial)) if len(polynomial) == 1 else None
    return term if term and not term[0].ranges else None


def shape_of(polynomial: Polynomial) -> str:
    """A polynomial with a number among its vectors is "mixed". A multiple of the identity looks like a number."""

    def shape(word: str) -> str:
        return "scalar" if not word else "row" if word[0] == "r" else "vector" if word[-1] == "v" else "matrix"

    shapes = {shape(shapes_of(next(iter(monomial)).word)) for monomial, _ in polynomial}
    shapes -= {"scalar"} if "matrix" in shapes else set()
    return "mixed" if len(shapes) > 1 else shapes.pop() if shapes else "scalar"


class Ring:
    """`rules` has the value of each word that has a shorter one, and why. `used` gathers the reasons that served."""

    def __init__(self) -> None:
        self.rules: dict[Word, tuple[Polynomial, Hashable]] = {}
        self.used: set[Hashable] = set()
        self._steps = 0

    def product(self, *factors: Polynomial) -> Polynomial:
        def pair(one: Polynomial, other: Polynomial) -> Polynomial:
            right = list(terms_of(other))
            return total(self.reduced(times(x, y), a * b) for x, a in terms_of(one) for y, b in right)

        return reduce(pair, factors) if factors else constant(1)

    def conformable_product(self, *factors: Polynomial) -> Polynomial:
        found = self.product(*factors)
        if not all(_CONFORMABLE.fullmatch(shapes_of(next(iter(each)).word)) for each, _ in found):
            raise Unconformable
        return found

    def without_inverse_pairs(self, factors: list[Polynomial]) -> list[Polynomial]:
        """P⁻¹P is seen best before P is multiplied out with what follows it, and so is PᵗP = PPᵗ."""
        for at, pair in enumerate(pairwise(factors)):
            if any(other == of_atom(("inverse", one), "matrix") for one, other in (pair, pair[::-1])):
                return self.without_inverse_pairs(factors[:at] + factors[at + 2 :])
            word = term[0].word if (term := single(pair[0])) else ()
            if [(x.atom[:2], x.is_transposed) for x in word] == [(("power", pair[1]), False)]:
                return self.without_inverse_pairs([*factors[:at], *pair[::-1], *factors[at + 2 :]])
        return factors

    def reduced(self, monomial: WordMonomial, coefficient: Ratio = 1) -> Polynomial:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooLarge
        for atom, exponent in monomial.powers:
            if (value := self._simpler_power(atom, exponent)) is not None:
                rest = monomial._replace(powers=monomial.powers - {(atom, exponent)})
                return self._around(rest, value, (), coefficient)
        if not (word := monomial.word):
            return of_monomial(monomial, coefficient)
        for start, end, value in self._rewritings(word):
            return self._around(monomial._replace(word=word[:start]), value, word[end:], coefficient)
        if inner := re.search("rm*v", shapes_of(word)):
            number = self._contracted(word[inner.start() : inner.end()])
            return self._around(monomial._replace(word=word[: inner.start()]), number, word[inner.end() :], coefficient)
        return of_monomial(monomial, coefficient)

    def _around(self, left: WordMonomial, middle: Polynomial, right: Word, factor: Ratio) -> Polynomial:
        return total(
            self.reduced(times(times(left, x), WordMonomial(word=right)), factor * c) for x, c in terms_of(middle)
        )

    def _simpler_power(self, atom: Atom, exponent: Ratio) -> Polynomial | None:
        def power(base: Atom, to: Ratio) -> Polynomial:
            return of_monomial(WordMonomial(powers=merged([(base, to)])))

        if atom[0] == "prime" and not 0 < exponent < 1:
            return scaled(power(atom, exponent % 1), Fraction(atom[1]) ** (exponent // 1))
        if atom[0] == "indicator" and exponent > 0 and exponent != 1:
            return of_atom(atom)
        if atom[0] == "bracket" and exponent >= 1:
            return self.product(power(atom, exponent - 1), atom[1])
        if atom[0] == "abs" and exponent % 2 == 0:
            inside = min(atom[1], key=spelled)
            if (term := single(inside)) is not None:
                return of_monomial(WordMonomial(powers=merged((base, to * exponent) for base, to in term[0].powers)))
            return self.product(*[inside] * int(exponent)) if exponent > 0 else None
        return None

    def _rewritings(self, word: Word) -> Iterator[tuple[int, int, Polynomial]]:
        for start, letter in enumerate(word):
            for end in range(start + 1, len(word) + 1) if self.rules else ():
                if word[start:end] in self.rules and not self._stays_apart(word[start:end]):
                    value, reason = self.rules[word[start:end]]
                    self.used.add(reason)
                    yield start, end, value
            if (merger := self._of_root(word[start : start + 2])) is not None:
                yield start, start + 2, merger
            if letter.atom[0] != "inverse" or (split := _leading(letter.atom[1])) is None:
                continue
            lead, factor, rest = split
            inverse = of_monomial(WordMonomial(word=(letter,)))
            if word[start + 1 : start + 1 + len(lead)] == lead:
                value = difference(constant(1), self.product(inverse, rest))
                yield start, start + 1 + len(lead), self.product(factor, value)
            if start >= len(lead) and word[start - len(lead) : start] == lead:
                value = difference(constant(1), self.product(rest, inverse))
                yield start - len(lead), start + 1, self.product(factor, value)

    def _stays_apart(self, word: Word) -> bool:
        """Even if they have names, zzᵀ and UDUᵀ with UᵀU = I do, so that their ends may meet other factors."""
        is_conjugate = len(word) > 2 and self.rules.get((word[-1], word[0]), (ZERO,))[0] == constant(1)
        return is_conjugate or shapes_of(word) == "vr"

    def _of_root(self, pair: Word) -> Polynomial | None:
        """Two powers of one matrix, of which one is a root, as a single power or with the root last."""
        if len(pair) < 2 or not any(x.atom[0] in ("root", "inverse") for x in pair):
            return None
        (base, one), (other_base, other) = map(_as_power, pair)
        if base != other_base or not (one % 2 or other % 2):
            return None
        root = of_atom(("root", base), "matrix")
        values = {0: constant(1), 1: root, 2: base, -1: self.inverse(root), -2: self.inverse(base)}
        is_unordered = one % 2 and not other % 2
        return values.get(one + other, of_monomial(WordMonomial(word=pair[::-1])) if is_unordered else None)

    def _contracted(self, word: Word) -> Polynomial:
        """A number is its own transpose."""
        mirrored = tuple(self._transposed(letter) for letter in reversed(word))
        return of_atom(("word", frozenset({word, mirrored})))

    def _transposed(self, letter: Letter) -> Letter:
        if letter.atom[0] == "inverse":
            return letter._replace(atom=("inverse", self.transposed(letter.atom[1])))
        flipped = letter._replace(is_transposed=not letter.is_transposed)
        value, reason = self.rules.get((flipped,), (ZERO, None))
        if value == of_monomial(WordMonomial(word=(letter,))):
            self.used.add(reason)
            return letter
        return letter if letter.atom[0] in ("gram", "root") else flipped

    def transposed(self, polynomial: Polynomial) -> Polynomial:
        return total(
            self.reduced(x._replace(word=tuple(map(self._transposed, reversed(x.word)))), c)
            for x, c in terms_of(polynomial)
        )

    def inverse(self, matrix: Polynomial) -> Polynomial:
        """The factors of a product need not be square, so only orthogonal ones are taken out."""
        for word, (value, reason) in self.rules.items():
            other, why = self.rules.get(word[::-1], (ZERO, None))
            is_outer = any(x.word[:1] + x.word[-1:] == word for x, _ in terms_of(matrix))
            if is_outer and value == other == constant(1) and shapes_of(word) == "mm":
                left, right = (of_monomial(WordMonomial(word=(x,))) for x in word)
                if _letters(inside := self.product(right, matrix, left)) < _letters(matrix) and _letters(inside):
                    self.used |= {reason, why}
                    return self.product(left, self.inverse(inside), right)
        if (term := single(matrix)) is None:
            return of_atom(("inverse", matrix), "matrix")
        (_, powers, word), coefficient = term
        factor = self.reduced(WordMonomial(powers=merged((atom, -to) for atom, to in powers)), Fraction(1, coefficient))
        if len(word) == 1 and word[0].atom[0] == "inverse":
            return self.product(factor, word[0].atom[1])
        return self.product(factor, of_atom(("inverse", of_monomial(WordMonomial(word=word))), "matrix"))

    def without_outer_inverses(self, matrix: Polynomial) -> Polynomial:
        """Multiplied by P on each side on which a term has P⁻¹. So it is 0 only if the matrix is."""
        for end in 0, -1:
            letters = (x.word[end] for x, _ in terms_of(matrix) if x.word and not x.ranges)
            if inverted := [letter.atom[1] for letter in letters if letter.atom[0] == "inverse"]:
                factors = min(inverted, key=spelled), matrix
                matrix = self.product(*factors[:: end or 1])
        return matrix

    def trace(self, matrix: Polynomial, size: Atom) -> Polynomial:
        """It is cyclic. `size` stands for the trace of the identity, which no other operand need share."""
        return total(
            self._around(x._replace(word=()), self._trace_of(x.word) if x.word else of_atom(size), (), c)
            for x, c in terms_of(matrix)
        )

    def _trace_of(self, word: Word) -> Polynomial:
        turns = [word[at:] + word[:at] for at in range(len(word))]
        if (row := shapes_of(word).find("r")) >= 0:
            return self.reduced(WordMonomial(word=turns[row]))
        for turn in turns:
            shorter = self.reduced(WordMonomial(word=turn))
            if all(0 < len(x.word) < len(word) for x, _ in terms_of(shorter)):  # a turn may change the size of I
                return self.trace(shorter, ())
        mirrored = (tuple(map(self._transposed, reversed(turn))) for turn in turns)
        return of_atom(("trace", frozenset({*turns, *mirrored})))


def _letters(polynomial: Polynomial) -> int:
    return sum(len(x.word) for x, _ in terms_of(polynomial))


def _as_power(letter: Letter) -> tuple[Polynomial, int]:
    """A base, and twice the exponent."""
    kind, inside = letter.atom[0], letter.atom[-1]
    if (
        kind == "inverse"
        and (term := single(inside))
        and len(term[0].word) == 1
        and not term[0].powers
        and term[1] == 1
    ):
        base, exponent = _as_power(term[0].word[0])
        return base, -exponent
    if kind in ("root", "inverse"):
        return inside, 1 if kind == "root" else -2
    return of_monomial(WordMonomial(word=(letter,))), 2


def _leading(matrix: Polynomial) -> tuple[Word, Polynomial, Polynomial] | None:
    """Its longest word, the reciprocal of that word's coefficient if that surely is not 0, and its other terms."""
    monomial, coefficient = max(matrix, key=lambda term: (len(next(iter(term[0])).word), spelled(term[0])))
    (ranges, powers, word), rest = next(iter(monomial)), matrix - {(monomial, coefficient)}
    if ranges or not word or any(to > 0 for _, to in powers) or any(x.word == word for x, _ in terms_of(rest)):
        return None
    return (
        word,
        of_monomial(WordMonomial(powers=merged((atom, -to) for atom, to in powers)), Fraction(1, coefficient)),
        rest,
    )
