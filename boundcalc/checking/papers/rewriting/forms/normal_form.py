"""The normal form of a paper's term: a polynomial in the parts that are no algebra.

Such a part is an atom, which is told from others by the normal forms of its own parts. Where the shapes of a term do
not fit, its notation means something else, and it is an atom just as it is written.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import product

from boundcalc.checking.papers.proving.signs import POSITIVE, UNSIGNED, PlainSign
from boundcalc.checking.papers.rewriting.dependence import spelled_by
from boundcalc.checking.papers.rewriting.forms.derivatives import DerivativeForms
from boundcalc.checking.papers.rewriting.forms.elementary import ElementaryRing
from boundcalc.checking.papers.rewriting.forms.monomials import (
    Atom,
    Ratio,
    Word,
    WordMonomial,
    spelled,
    times,
    variables_of,
)
from boundcalc.checking.papers.rewriting.forms.places import CHANCE, Place
from boundcalc.checking.papers.rewriting.forms.polynomials import (
    Polynomial,
    TooLarge,
    Unconformable,
    as_number,
    constant,
    difference,
    of_atom,
    scaled,
    shape_of,
    terms_of,
    total,
)
from boundcalc.checking.papers.rewriting.scopes import is_labelled_bracket
from boundcalc.syntax.document.building import TWO
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, latex, node, walk
from boundcalc.syntax.document.translation.kinds import Kinds, is_identity
from boundcalc.syntax.document.translation.matrices import factors_in, is_capital, is_exponential

_EUCLIDEAN, _HIGHEST_POWER = ("2", r"\ell_{2}"), 4
_NO_NORM = re.compile(r"(?<![1-9])0|/")  # the count of entries, which is not homogeneous
_SPACE = re.compile(r"\\mathcal *\{?[A-Z]\}?|H")
_STEPS = re.compile(r"(?:[a-zKNT\d +-]|\\tau|\\ell)+")  # an exponent that is no mark of an adjoint
CONFORM = r"\text{that the blocks are of sizes that fit}"
_SIZED = ("sum", "negative", "product", "power", "transpose", "guess")  # these are as large as a part


class NormalForms(DerivativeForms):
    """`sign_of` says what is known of a name, and `is_euclidean` whether a norm with no subscript is that one.

    Raises `TooLarge` where a term has ∞ as an operand.
    """

    def __init__(self, kinds: Kinds, sign_of: Callable[[PaperTerm], PlainSign], is_euclidean: bool = True) -> None:
        self._euclidean = (*_EUCLIDEAN, *[""] * is_euclidean)
        self._names = {}  # those that depend on nothing
        self._known: dict[PaperTerm, Polynomial] = {}  # of the terms under no operator

        def sign_of_name(atom: Atom) -> PlainSign:
            return sign_of(self._names[atom]) if atom in self._names else PlainSign(UNSIGNED)

        super().__init__(kinds, ElementaryRing(sign_of_name))

    def gap(self, relation: PaperTerm) -> Polynomial:
        """The larger side less the smaller."""
        left, right = (self.of(side, Place()) for side in relation.parts)
        return difference(left, right) if relation.value in (">", ">=") else difference(right, left)

    def of(self, term: PaperTerm, place: Place) -> Polynomial:
        if place.bound or place.points:
            return self._multiplied_out(term, place)
        if term not in self._known:
            self._known[term] = self._multiplied_out(term, place)
        return self._known[term]

    def _multiplied_out(self, term: PaperTerm, place: Place) -> Polynomial:
        try:
            return self._of(term, place)
        except Unconformable:
            is_linear = term.kind in ("product", "fraction", "power", "function", "hadamard", "tensor", "transpose")
            has_matrix = is_linear and any(self.kinds.shape(part) != "scalar" for part in term.parts)
            shape = self.kinds.shape(term)
            return of_atom(
                ("written", self.as_written(term, place)), "matrix" if has_matrix and shape == "scalar" else shape
            )

    def as_written(self, term: PaperTerm, place: Place) -> Hashable:
        chance = place.meaning(CHANCE, self.kinds.traits) if term.kind in ("unknown", "mean", "indicator") else ""
        return term.kind, self._value(term, place), chance, tuple(self.as_written(part, place) for part in term.parts)

    def _value(self, term: PaperTerm, place: Place) -> Hashable:
        if term.kind == "norm":
            return self._label(term.value, place)
        return place.meaning(term.value, self.kinds.traits) if term.kind == "name" else term.value

    def _part(self, term: PaperTerm, place: Place) -> Hashable:
        """An argument. Multiples of the identity may differ in size."""
        if term.kind in ("list", "relation", "and", "or"):
            return term.kind, term.value, tuple(self._part(part, place) for part in term.parts)
        if term.kind == "token" or any(part.value == r"\infty" for part in (term, *term.parts)):
            return self.as_written(term, place)
        found = self.of(term, place)
        is_identity = shape_of(found) == "scalar" != self.kinds.shape(term)
        return self.as_written(term, place) if is_identity else found

    def _opaque(self, term: PaperTerm, place: Place, shape: str = "") -> Polynomial:
        parts = tuple(self._part(part, place) for part in term.parts)
        return of_atom(("applied", term.kind, self._value(term, place), parts), shape or self.kinds.shape(term))

    def _number(self, term: PaperTerm, place: Place) -> Polynomial:
        found = self.of(term, place)
        if shape_of(found) != "scalar" or self.kinds.shape(term) != "scalar":
            raise Unconformable
        return found

    def _of(self, term: PaperTerm, place: Place) -> Polynomial:
        (kind, value, parts), ring = term, self.ring
        if kind == "number":
            return constant(Fraction(value))
        if kind == "constant":
            if value == r"\infty":
                raise TooLarge
            return ring.exp(constant(1)) if value == "e" else of_atom(("pi",))
        if kind == "guess" or (kind == "bracket" and value == "[]" and len(parts) == 1 and parts[0].kind == "number"):
            return self.of(parts[0], place)
        if kind == "sum":
            return total(self.of(part, place) for part in parts)
        if kind == "negative":
            return scaled(self.of(parts[0], place), -1)
        if kind == "product":
            return ring.conformable_product(*ring.without_inverse_pairs([self.of(part, place) for part in parts]))
        if kind == "fraction":
            return ring.product(self.of(parts[0], place), ring.power(self._number(parts[1], place), constant(-1)))
        if kind == "indicator":
            return self.indicator(parts[0], place)
        if kind == "call":
            arguments = tuple(self._part(part, place) for part in parts[1:])
            return of_atom(("call", self._atom_of(parts[0], place), arguments), self.kinds.shape(term))
        rule = {
            "name": self._name,
            "power": self._power,
            "function": self._function,
            "bracket": self._bracket,
            "subscript": self._subscript,
            "norm": self._norm,
            "transpose": self._transpose,
            "trace": self._trace,
            "array": self._array,
            "hadamard": self._multilinear,
            "tensor": self._multilinear,
            "derivative": self.derivative,
            "operator": self.operator,
            "binder": self.operator,
            "mean": self.mean,
        }.get(kind)
        if rule is None:
            raise Unconformable
        return rule(term, place)

    def _atom_of(self, name: PaperTerm, place: Place) -> Atom:
        indices = tuple(self._part(part, place) for part in name.parts)
        atom = ("name", place.meaning(name.value, self.kinds.traits), indices)
        if atom[1] == name.value:
            self._names[atom] = name._replace(parts=(DOTS,) * len(name.parts)) if variables_of(atom) else name
        return atom

    def _name(self, term: PaperTerm, place: Place) -> Polynomial:
        shape = self.kinds.shape(term)
        if shape == "matrix" and is_identity(term) and term.value not in place.bound:
            self.presumed[rf"{latex(term)} \text{{ to be the identity}}"] = None
            return constant(1)
        return of_atom(self._atom_of(term, place), shape)

    def _power(self, term: PaperTerm, place: Place) -> Polynomial:
        if self.kinds.shape(term.parts[0]) == "scalar":
            return self.ring.power(*(self._number(part, place) for part in term.parts))
        base, exponent = self.of(term.parts[0], place), as_number(self.of(term.parts[1], place))
        if shape_of(base) == "matrix" and exponent in (Fraction(1, 2), Fraction(-1, 2)):
            self.presumed[rf"{latex(term.parts[0])} \text{{ to be positive {'semi' * (exponent > 0)}definite}}"] = None
            root = of_atom(("root", base), "matrix")
            return root if exponent > 0 else self.ring.inverse(root)
        is_step = any(map(is_identity, term.parts[0].parts)) and _STEPS.fullmatch(latex(term.parts[1]))
        if shape_of(base) == "matrix" and exponent is None and is_step:
            whole = self._number(term.parts[1], place)  # of any other base, it may be a label or a transpose
            steps = next((c for x, c in terms_of(whole) if x == WordMonomial() and c in (1, 2)), 0)
            rest = of_atom(("power", base, difference(whole, constant(steps))), "matrix")
            return self.ring.product(*[base] * int(steps), rest)
        if shape_of(base) != "matrix" or exponent is None or exponent.denominator != 1:
            return self._opaque(term, place)
        if not 0 < abs(int(exponent)) <= _HIGHEST_POWER or (exponent == 1 and term.parts[0].kind == "name"):
            return self._opaque(term, place)
        if exponent < 0:
            self.presumed[rf"{latex(term.parts[0])} \text{{ to be invertible}}"] = None
            base = self.ring.inverse(base)
        return self.ring.conformable_product(*[base] * abs(int(exponent)))

    def _function(self, term: PaperTerm, place: Place) -> Polynomial:
        shapes = {self.kinds.shape(part) for part in term.parts} - {"scalar"}
        if shapes:
            return self._opaque(term, place, shapes.pop() if len(shapes) == 1 else "matrix")
        ring, arguments = self.ring, [self._number(part, place) for part in term.parts]
        if term.value in (r"\max", r"\min"):
            sign = 1 if term.value == r"\max" else -1
            return scaled(of_atom(("max", frozenset(scaled(each, sign) for each in arguments))), sign)
        if term.value == r"\sqrt":
            return ring.power(arguments[0], constant(Fraction(1, 2)))
        if term.value in (r"\exp", r"\log"):
            return (ring.exp if term.value == r"\exp" else ring.log)(arguments[0])
        return of_atom((term.value, tuple(arguments)))

    def _bracket(self, term: PaperTerm, place: Place) -> Polynomial:
        if term.value == "⟨" and len(term.parts) == 2:
            return self.ring.inner_product(*(self.of(part, place) for part in term.parts))
        if term.value == "|" and len(term.parts) == 1 and self.kinds.shape(term.parts[0]) == "scalar":
            return self.ring.abs(self._number(term.parts[0], place))
        return self._opaque(term, place)

    def _label(self, subscript: str, place: Place) -> Hashable:
        stems = sorted(spelled_by(subscript, {*place.bound, *self.kinds.traits.mentions}))
        is_plain = re.fullmatch(r"[\d,*F]*|\\infty|\\mathrm\{op\}", subscript)
        return subscript if is_plain else (subscript, *(place.meaning(x, self.kinds.traits) for x in (*stems, CHANCE)))

    def _norm(self, term: PaperTerm, place: Place) -> Polynomial:
        operand, subscript = self.of(term.parts[0], place), term.value
        if _NO_NORM.search(subscript):
            return self._opaque(term, place)
        if subscript in self._euclidean and shape_of(operand) == "vector":
            return self.ring.norm(operand, None, is_hilbert=True)
        is_hilbert = subscript == "F" and shape_of(operand) == "matrix"
        is_hilbert |= bool(_SPACE.fullmatch(subscript)) and "H" in subscript and shape_of(operand) == "vector"
        return self.ring.norm(operand, self._label(subscript, place), is_hilbert)

    def _subscript(self, term: PaperTerm, place: Place) -> Polynomial:
        operand, index = term.parts
        if operand[:2] == ("bracket", "⟨") and len(operand.parts) == 2 and _SPACE.fullmatch(latex(index)):
            one, other = (self.of(part, place) for part in operand.parts)
            return self.ring.inner_product(one, other, self._label(latex(index), place))
        if is_labelled_bracket(term):
            items = node("list", PaperTerm("token", operand.value), *operand.parts)
            return self._opaque(term._replace(parts=(items, index)), place, self.kinds.shape(term))
        if index.kind in ("relation", "and"):
            raise Unconformable
        found = self.of(operand, place)
        if shape_of(found) == "matrix" and index.kind != "list":  # as in (A)ₖ, the best of rank k
            return self._opaque(term, place)
        if not all(x.word for x, _ in terms_of(found)) or not all(x.kind in ("name", "list") for x in walk(index)):
            return self._opaque(term, place)
        shape, entry = self.kinds.shape(term), self._part(index, place)
        return self._wordwise([found], lambda words: of_atom(("entry", words, entry), shape))

    def _wordwise(self, operands: list[Polynomial], value: Callable[[tuple[Word, ...]], Polynomial]) -> Polynomial:
        """The multilinear map that has these values on words."""

        def term(choice: tuple[tuple[WordMonomial, Ratio], ...]) -> Polynomial:
            ((image, _),) = terms_of(value(tuple(x.word for x, _ in choice)))
            coefficient: Ratio = 1
            for x, c in choice:
                image, coefficient = times(image, x._replace(word=())), coefficient * c
            return self.ring.reduced(image, coefficient)

        return total(map(term, product(*(list(terms_of(each)) for each in operands))))

    def _multilinear(self, term: PaperTerm, place: Place) -> Polynomial:
        """Both products are associative, and Hadamard's commutes."""
        operands = [self.of(part, place) for part in term.parts]
        shapes = set(map(shape_of, operands))
        if not all(x.word for each in operands for x, _ in terms_of(each)) or not shapes <= {"vector", "matrix"}:
            raise Unconformable

        def value(words: tuple[Word, ...]) -> Polynomial:
            factors = [x for word in words for x in (word[0].atom[1] if _is_lone(word, term.kind) else (word,))]
            if term.kind == "tensor":
                return of_atom((term.kind, tuple(factors)), "matrix")
            return of_atom(
                (term.kind, tuple(sorted(factors, key=spelled))), "vector" if shapes == {"vector"} else "matrix"
            )

        return self._wordwise(operands, value)

    def _array(self, term: PaperTerm, place: Place) -> Polynomial:
        """Whatever its shape, it is no number. Where its entries may be blocks, their forms do not show their sizes."""
        if any(x.kind == "unknown" for x in walk(term)):
            raise Unconformable
        rows = tuple(tuple(self.of(x, place) for x in row.parts) for row in term.parts)
        if any(self.kinds.shape(x) != "scalar" for x in walk(term) if x.kind == "name"):
            self.presumed[CONFORM] = None
        return of_atom(("array", rows), shape if (shape := self.kinds.shape(term)) != "scalar" else "matrix")

    def _transpose(self, term: PaperTerm, place: Place) -> Polynomial:
        found = self.of(term.parts[0], place)
        if self.kinds.shape(term.parts[0]) == "scalar" or shape_of(found) == "mixed":
            raise Unconformable
        return self.ring.transposed(found)

    def _trace(self, term: PaperTerm, place: Place) -> Polynomial:
        (operand,) = term.parts
        found, has_vectors = self.of(operand, place), any(self.kinds.shape(x) != "scalar" for x in walk(operand))
        has_capital = any(is_capital(x) and self.kinds.shape(x) == "scalar" for x in factors_in(operand))
        if self.kinds.shape(operand) == "scalar" == shape_of(found) and has_vectors and not has_capital:
            return found
        if self.kinds.shape(operand) != "matrix":
            raise Unconformable
        return self.ring.trace(found, self._rows(operand, 0, place))

    def _is_orthogonal(self, matrix: PaperTerm, place: Place) -> bool:
        factors = self.of(matrix, place), self.of(node("transpose", matrix), place)
        return self.ring.product(*factors) == self.ring.product(*factors[::-1]) == constant(1)

    def _rows(self, matrix: PaperTerm, axis: int, place: Place) -> Atom:
        """How many it has, or how many columns along axis 1. That is said of the simplest part that has as many."""
        parts = [x for x in matrix.parts if self.kinds.shape(x) != "scalar"] if matrix.kind in _SIZED else []
        parts = [x for x in parts if not (is_identity(x) and is_letter(x))]
        while (
            matrix.kind == "product" and len(parts) > 1 and self.ring.rules and self._is_orthogonal(parts[-axis], place)
        ):
            del parts[-axis]
        is_label = matrix.kind == "power" and matrix.parts[1].kind not in ("number", "negative")
        if parts and not is_label and self.kinds.shape(parts[-axis]) == "matrix":
            return self._rows(parts[-axis], 1 - axis if matrix.kind == "transpose" else axis, place)
        sizes = matrix.parts * 2 if is_identity(matrix) else self.kinds.sizes(matrix)
        if len(sizes) == 2 and is_letter(sizes[axis]) and sizes[axis].value not in place.bound:
            return self._atom_of(sizes[axis], place)
        return "size", axis, self.as_written(matrix, place)

    def indicator(self, event: PaperTerm, place: Place) -> Polynomial:
        kind, value, parts = event
        if kind in ("and", "list") and all(part.kind == "relation" for part in parts):
            return self.ring.product(*(self.indicator(part, place) for part in parts))
        if kind == "operator" and value in (r"\bigcup", r"\bigcap"):
            return of_atom(("indicator", self.operator(event, place)))
        if kind != "relation" or value not in ("<", "<=", ">", ">=", "=", "!="):
            return of_atom(("indicator", self.as_written(node("indicator", event), place)))
        try:
            gap = difference(*(self._number(side, place) for side in self._in_same_order(*parts)))
        except (Unconformable, TooLarge):
            return of_atom(("indicator", self.as_written(event, place)))
        gap = self.ring.content(scaled(gap, -1) if value in ("<", "<=") else gap, POSITIVE)[2]
        if value in ("=", "!="):
            found = of_atom(("indicator", "=", frozenset({gap, scaled(gap, -1)})))
        else:
            found = of_atom(("indicator", ">", gap if value in ("<", ">") else scaled(gap, -1)))
        return found if value in ("=", "<", ">") else difference(constant(1), found)

    def _in_same_order(self, *sides: PaperTerm) -> tuple[PaperTerm, ...]:
        """Two exponentials compare as their exponents do, and two squares as the absolute values of their bases."""
        if any(self.kinds.shape(part) != "scalar" for side in sides for part in side.parts):
            return sides
        if all(map(is_exponential, sides)):
            return tuple(side.parts[-1] for side in sides)
        if all(side.kind == "power" and side.parts[1] == TWO for side in sides):
            return tuple(PaperTerm("bracket", "|", side.parts[:1]) for side in sides)
        return sides


def _is_lone(word: Word, kind: str) -> bool:
    return len(word) == 1 and word[0].atom[0] == kind and not word[0].is_transposed
