"""Powers, logarithms, absolute values and norms of polynomials, and the rule of signs on them.

A root or a logarithm of a product is split only at factors whose sign is known.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from fractions import Fraction

from sympy.ntheory import factorint

from boundcalc.checking.papers.proving.signs import NONNEGATIVE, POSITIVE, UNSIGNED, PlainSign
from boundcalc.checking.papers.rewriting.forms.monomials import (
    Atom,
    BoundVariable,
    Closed,
    Ratio,
    WordMonomial,
    merged,
    spelled,
    times,
    variables_of,
)
from boundcalc.checking.papers.rewriting.forms.polynomials import (
    Polynomial,
    Ring,
    TooLarge,
    Unconformable,
    as_number,
    constant,
    of_atom,
    of_monomial,
    scaled,
    shape_of,
    single,
    terms_of,
    total,
)

Powers = frozenset[tuple[Atom, Ratio]]
_HIGHEST_EXPANDED, _HIGHEST, _LARGEST_FACTORED = 6, 1000, 10**12


class ElementaryRing(Ring):
    """`sign_of_name` says what is known of the atom of a name."""

    def __init__(self, sign_of_name: Callable[[Atom], PlainSign]) -> None:
        super().__init__()
        self._sign_of_name = sign_of_name

    def sign_of_power(self, atom: Atom, exponent: Ratio) -> int:
        """Wherever it has a value."""
        if atom[0] in ("exp", "prime", "pi", "!", r"\cosh"):
            return POSITIVE
        if atom[0] == "name":
            level, uses = self._sign_of_name(atom)
            self.used.update(uses)
        elif atom[0] == "bracket":
            level = self.sign(atom[1])
        elif atom[0] in (r"\sup", r"\prod", "max", "^"):
            level = self._sign_of_compound(atom)
        else:
            is_square = atom[0] == "word" and len(atom[1]) == 1 and len(next(iter(atom[1]))) == 2
            level = NONNEGATIVE if is_square or atom[0] in ("abs", "norm", "indicator") else UNSIGNED
        is_even = exponent.numerator % 2 == 0 or exponent.denominator % 2 == 0
        level = max(level, NONNEGATIVE if is_even else UNSIGNED)
        return POSITIVE if level and exponent < 0 else level

    def _sign_of_compound(self, atom: Atom) -> int:
        """A product of positive numbers may be 0 if it is endless."""
        if atom[0] in ("max", "^"):
            return max(map(self.sign, atom[1] if atom[0] == "max" else atom[1:2]))
        (span,), (((_, body), _),), _ = next(iter(atom[1]))
        is_endless = atom[0] == r"\prod" and (span.over[0] != "from" or "infty" in spelled(span.over))
        return min(self.sign(body), NONNEGATIVE if is_endless else POSITIVE)

    def sign_of_term(self, monomial: WordMonomial, coefficient: Ratio) -> int:
        """A sum may be empty, and an integral may run backwards."""
        if coefficient < 0 or monomial.word or any(each.kind == "integral" for each in monomial.ranges):
            return UNSIGNED
        highest = NONNEGATIVE if monomial.ranges else POSITIVE
        return min([highest, *(self.sign_of_power(*each) for each in monomial.powers)])

    def sign(self, polynomial: Polynomial) -> int:
        levels = [self.sign_of_term(*term) for term in terms_of(polynomial)]
        return UNSIGNED if UNSIGNED in levels else max(levels, default=NONNEGATIVE)

    def content(
        self, polynomial: Polynomial, least: int, *running: BoundVariable
    ) -> tuple[Fraction, Powers, Polynomial]:
        """A positive number and the powers of at least this sign that divide every term; and the quotient."""
        terms = list(terms_of(polynomial))
        if not terms:
            return Fraction(1), frozenset(), polynomial
        number = Fraction(math.gcd(*(c.numerator for _, c in terms)), math.lcm(*(c.denominator for _, c in terms)))
        own = {*running, *(each.variable for x, _ in terms for each in x.ranges)}
        atoms = {atom for x, _ in terms for atom, _ in x.powers if own.isdisjoint(variables_of(atom))}
        lowest = merged((atom, min(dict(x.powers).get(atom, 0) for x, _ in terms)) for atom in atoms)
        is_plain = {atom for x, _ in terms if not x.ranges for atom, to in x.powers if to < 0}
        common = frozenset(
            (atom, to)
            for atom, to in lowest
            if atom[0] != "indicator"
            and (not least or self.sign_of_power(atom, 1) >= least)
            and (to > 0 or atom in is_plain or self.sign_of_power(atom, 1) == POSITIVE)  # a sum may be empty
        )
        divisor = WordMonomial(powers=merged((atom, -to) for atom, to in common))
        return number, common, total(self.reduced(times(x, divisor), c / number) for x, c in terms)

    def _powers(self, powers: Powers, exponent: Ratio = 1) -> Polynomial:
        return self.reduced(WordMonomial(powers=merged((atom, to * exponent) for atom, to in powers)))

    def power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        """Of a number."""
        if (to := as_number(exponent)) is None:
            is_positive = self.sign(base) == POSITIVE
            return self.exp(self.product(exponent, self.log(base))) if is_positive else of_atom(("^", base, exponent))
        if not -_HIGHEST <= to <= _HIGHEST:
            raise TooLarge
        term = single(base)
        if to.denominator == 1 and term:
            return scaled(self._powers(term[0].powers, to), Fraction(term[1]) ** int(to))
        if to.denominator == 1 and 0 <= to <= _HIGHEST_EXPANDED:
            return self.product(*[base] * int(to))
        if not base or to > _HIGHEST_EXPANDED:
            return of_atom(("^", base, exponent))
        is_signed = term and all(self.sign_of_power(atom, 1) for atom, _ in term[0].powers)
        least = UNSIGNED if to.denominator == 1 else NONNEGATIVE if is_signed and term and term[1] > 0 else POSITIVE
        number, common, rest = self.content(base, least)
        outside = self.product(self._powers(_primes(number), to), self._powers(common, to))
        if to.denominator == 1 and spelled(scaled(rest, -1)) < spelled(rest):
            outside, rest = scaled(outside, -1 if to % 2 else 1), scaled(rest, -1)
        return self.product(outside, self._power_of_primitive(rest, to))

    def _power_of_primitive(self, base: Polynomial, exponent: Ratio) -> Polynomial:
        term = single(base)
        if term and term[1] == 1 and all(to % 2 == 0 for _, to in term[0].powers):
            sizes = (self.power(self.abs(of_atom(atom)), constant(to * exponent)) for atom, to in term[0].powers)
            return self.product(*sizes)
        if term and term[1] == 1 and [to for _, to in term[0].powers] == [1]:
            return self._powers(term[0].powers, exponent)
        return self._powers(frozenset({(("bracket", base), exponent)}))

    def exp(self, exponent: Polynomial) -> Polynomial:
        def factor(monomial: Closed, coefficient: Ratio) -> Polynomial:
            for atom, _ in next(iter(monomial)).powers:
                if atom[0] == "log" and of_atom(atom) == {(monomial, 1)}:
                    return self.power(atom[1], constant(coefficient))
            return self._powers(frozenset({(("exp", monomial), coefficient)}))

        return self.product(*(factor(*term) for term in exponent))

    def log(self, argument: Polynomial) -> Polynomial:
        def of_positive(atom: Atom) -> Polynomial:
            if atom[0] == "exp":
                return frozenset({(atom[1], 1)})
            inside = constant(atom[1]) if atom[0] == "prime" else atom[1] if atom[0] == "bracket" else of_atom(atom)
            return of_atom(("log", inside))

        number, common, rest = self.content(argument, POSITIVE)
        parts = [scaled(of_positive(atom), to) for atom, to in merged(_primes(number), common)]
        return total([*parts, *[of_atom(("log", rest))] * (as_number(rest) != 1)])

    def _size_of_content(self, polynomial: Polynomial) -> tuple[Polynomial, frozenset[Polynomial]]:
        """The absolute value of what its terms share, and the quotient with both signs."""
        number, common, rest = self.content(polynomial, UNSIGNED)
        sizes = (
            (atom if self.sign_of_power(atom, to) else ("abs", _both_signs(of_atom(atom))), to) for atom, to in common
        )
        return scaled(self._powers(frozenset(sizes)), number), _both_signs(rest)

    def abs(self, number: Polynomial) -> Polynomial:
        size, signs = self._size_of_content(number)
        return self.product(size, next(filter(self.sign, signs), of_atom(("abs", signs))))

    def inner_product(self, one: Polynomial, other: Polynomial, label: Hashable = None) -> Polynomial:
        """A labelled one is given by a symmetric matrix, and that of two matrices by the trace."""
        if not one or not other:
            return constant(0)
        shapes = {shape_of(one), shape_of(other)}
        if shapes == {"matrix"} and label in (None, "F"):
            return self.trace(self.conformable_product(self.transposed(one), other), ("size", one, other))
        if shapes != {"vector"}:
            raise Unconformable
        gram = [] if label is None else [of_atom(("gram", label), "matrix")]
        return self.conformable_product(self.transposed(one), *gram, other)

    def norm(self, operand: Polynomial, label: Hashable, is_hilbert: bool = False) -> Polynomial:
        """Any norm is homogeneous, and one of a Hilbert space is the root of its inner product."""
        if operand and shape_of(operand) not in ("vector", "matrix"):
            raise Unconformable
        size, signs = self._size_of_content(operand)
        if not is_hilbert or not operand:
            return self.product(size, of_atom(("norm", label, signs))) if operand else operand
        rest = next(iter(signs))
        return self.product(size, self.power(self.inner_product(rest, rest, label), constant(Fraction(1, 2))))


def _both_signs(polynomial: Polynomial) -> frozenset[Polynomial]:
    return frozenset({polynomial, scaled(polynomial, -1)})


def _primes(number: Ratio) -> Powers:
    if max(number.numerator, number.denominator) > _LARGEST_FACTORED:
        raise TooLarge
    above, below = factorint(number.numerator), factorint(number.denominator)
    return merged(
        ((("prime", int(p)), to) for p, to in above.items()),
        ((("prime", int(p)), -to) for p, to in below.items()),
    )


def without_denominators(ring: ElementaryRing, polynomial: Polynomial, keep_sign: bool) -> Polynomial:
    """Times the sums that it is divided by, outside all its own sums."""
    for _ in range(3):
        outer = (pair for x, _ in terms_of(polynomial) if not x.ranges for pair in x.powers)
        below = [(to, spelled(atom), atom) for atom, to in outer if atom[0] == "bracket" and to < 0]
        below = [each for each in below if not keep_sign or ring.sign_of_power(each[2], each[0])]
        if not below:
            break
        to, _, atom = min(below, key=lambda each: each[:2])
        polynomial = ring.product(polynomial, of_monomial(WordMonomial(powers=frozenset({(atom, -to)}))))
    return polynomial
