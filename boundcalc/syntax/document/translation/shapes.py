"""Which names of a link are numbers, vectors and matrices, by what the paper declares and by how they are used."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.terms import OPAQUE, PaperTerm, is_letter, latex, node, walk
from boundcalc.syntax.document.translation.matrices import (
    beside_adjoints,
    dotted_vectors,
    entries_in,
    factors_in,
    is_capital,
    is_written_as_matrix,
    matrix_arguments,
    out_of_order,
    used_as_matrices,
)

Family = tuple[str, int]  # a stem, and its number of indices
LOEWNER = signs.commands("prec preceq succ succeq succcurlyeq")
_MATRICES = signs.commands("Sigma") | set("ABHMPQ")
_IDENTITY = PaperTerm("name", "I")
_SUREST_FIRST = {"array": 0, "transpose": 1, "norm": 2, "sum": 4, "relation": 4}  # as signs of a shape
_OF_A_MATRIX = re.compile(r"\\lambda_.*(?:max|min)")
_COVARIANCE = re.compile(r"\\mathrm\{[Cc]ov\}|\\Cov")
_VECTOR = re.compile(r"(?<![A-Za-z^])(?<!\^\{)(?:[uvwxyz]|\\(?:beta|theta|vec|mathbf))(?![a-z])")


def family_of(name: PaperTerm) -> Family:
    return name.value, len(name.parts)


def values_of(function: PaperTerm) -> Family:
    """The key for the shape of its values. Those of fᵢ may be the entries of those of f."""
    return function.value, -3 - len(function.parts)


def is_linear_operator(term: PaperTerm) -> bool:
    return term[:2] in (("operator", r"\sum"), ("mean", "E"))


def is_identity(term: PaperTerm) -> bool:
    """Whether it is written as the identity matrix is."""
    is_sized = len(term.parts) < 2 and all(x.kind == "product" or x.value in "nmdpkrN" for x in term.parts)
    return term.kind == "name" and term.value in ("I", r"\mathbf{I}", r"\mathrm{I}", r"\mathrm{Id}") and is_sized


class Shapes:
    """The link is the first of the `terms`. `matrices` has the stems that may be matrices, by their use elsewhere."""

    def __init__(
        self,
        terms: Sequence[PaperTerm],
        declared: Mapping[Family, str],
        numbers: Set[str],
        random: Set[str],
        matrices: Set[str],
    ) -> None:
        self._declared, self._numbers, self._random, self._matrices = declared, numbers, random, matrices
        parts = [part for term in terms for part in walk(term)]
        parts.sort(key=lambda part: _SUREST_FIRST.get(part.kind, 3))
        self.shapes: dict[Family, str] = {family_of(x): "vector" for x in dotted_vectors(terms[0])} | dict(declared)
        known = dict(self.shapes)
        self._learn_from(parts)
        if misfits := {
            self._key(x): "matrix" for part in parts for x in self._misfits(part) if family_of(x) not in known
        }:
            self.shapes = known | misfits
            self._learn_from(parts)
        self._keep_order(terms, parts)

    def _learn_from(self, parts: list[PaperTerm]) -> None:
        """A sum is taken for a matrix last, since a vector that is not yet known makes Ax look like one."""
        for shapes in ("vector",), ("vector", "matrix"):
            for _ in range(3):
                before = len(self.shapes)
                for part in parts:
                    self._learn(part)
                    self._learn_from_sum(part, shapes)
                if len(self.shapes) == before:
                    break

    def _learn_from_sum(self, term: PaperTerm, shapes: tuple[str, ...]) -> None:
        if term.kind == "sum" or (term.kind == "relation" and term.value in ("=", ":=", *LOEWNER)):
            has_vector = any(
                self.shape(x) == "vector" and not is_capital(x) for x in _summands(node("sum", *term.parts))
            )
            found = set(map(self.shape, term.parts))
            shape = "vector" if has_vector else "matrix" if "matrix" in found else self.shape(node("sum", *term.parts))
            for part in term.parts if shape in shapes else ():
                self._require(part, shape)

    def _misfits(self, term: PaperTerm) -> list[PaperTerm]:
        """The capitals that were taken for vectors, and stand where only a matrix can: Wᵢx, Wᵢ − A, Wᵢ⁻¹, tr WᵢᵀWⱼ."""
        suspects: Sequence[PaperTerm] = ()
        if term.kind == "product" and not self._is_pointwise(term):
            suspects = [x for x, following in pairwise(term.parts) if self.shape(following) in ("vector", "matrix")]
        elif term.kind == "sum" and any(self.shape(x) == "matrix" and _is_capital(x) for x in term.parts):
            suspects = term.parts
        elif term.kind == "power" and term.parts[1].kind == "negative":
            suspects = term.parts[:1]
        elif term.kind == "trace" and self.shape(term.parts[0]) == "scalar":
            suspects = list(factors_in(term.parts[0]))
        names = (x for each in suspects for x in _summands(each))
        return [x for x in names if is_capital(x) and self.shape(x) == "vector"]

    def _keep_order(self, terms: Sequence[PaperTerm], parts: list[PaperTerm]) -> None:
        """Takes for matrices the factors that might not commute."""
        numbers = {*self._numbers, *self._random}
        suspects = {*self._matrices, *beside_adjoints(parts)} - numbers
        suspects = suspects.union(*map(used_as_matrices, terms)).difference(self._numbers)
        suspects |= {stem for (stem, _), shape in self.shapes.items() if shape == "matrix"}
        barred = (x for part in parts if part[:2] == ("bracket", "|") for each in part.parts for x in factors_in(each))
        square = (suspects - numbers) & _MATRICES - {"M", "P"}
        determinants = {x for x in barred if (_is_covariance(x) if x.parts else is_letter(x) and x.value in square)}
        rooted = _under_one_root(parts, numbers)
        if factors := out_of_order(parts, suspects, numbers | set("CKLNT")) | determinants | rooted:
            for factor in factors - entries_in(terms[0]) - self._numbers_among(factors, parts):
                self.shapes.setdefault(family_of(factor) if factor.kind == "name" else (latex(factor), -1), "matrix")
            self._learn_from(parts)

    def _numbers_among(self, factors: set[PaperTerm], parts: list[PaperTerm]) -> set[PaperTerm]:
        """The values of a density, as P(x) is beside P(y | x), and the bounds on norms, as in ‖w‖ ≤ B_w."""
        densities = {x.parts[0].value for x in parts if x.kind == "call" and r"\mid" in latex(x)} & set("PQ")
        bounds = {x.parts[1] for x in parts if x[:2] == ("relation", "<=") and x.parts[0].kind == "norm"}
        return bounds | {x for x in factors if x.kind == "call" and x.parts[0].value in densities}

    def shape(self, term: PaperTerm) -> str:
        """scalar, vector, row or matrix."""
        kind, _, parts = term
        if kind == "name":
            own = self.shapes.get((latex(term), -1)) if term.parts else None
            return own or self.shapes.get(family_of(term), "vector" if self.restriction(term) else "scalar")
        if kind in ("call", *OPAQUE):
            return self.shapes.get((latex(term), -1)) or self._usual_shape(term)
        if term[:2] == ("mean", "Var"):
            return "scalar" if self.shape(parts[0]) == "scalar" else "matrix"
        if kind == "transpose":
            return {"vector": "row", "row": "vector", "scalar": "row"}.get(inner := self.shape(parts[0]), inner)
        if kind == "sum":
            return next((each for each in map(self.shape, parts) if each != "scalar"), "scalar")
        if kind == "product":
            shapes = [each for each in map(self.shape, parts) if each != "scalar"]
            word = re.sub("rm*v", "", "".join(each[0] for each in shapes))
            return (
                "scalar"
                if not word
                else "row"
                if re.fullmatch("rm*", word)
                else "vector"
                if word[-1] == "v"
                else "matrix"
            )
        if matrix_arguments(term) and self.shape(parts[-1]) == "matrix":
            return "matrix"
        if kind == "subscript" and self.shape(parts[0]) == "matrix":
            is_pair = parts[1].kind == "list" and not any(map(is_capital, walk(parts[1])))
            return "scalar" if is_pair or parts[1].kind == "number" else "matrix"
        if kind == "subscript":
            return "vector" if self.shape(parts[0]) == "vector" and index_set(parts[1]) else "scalar"
        is_linear = (
            kind in ("negative", "fraction", "guess", "power")
            or is_linear_operator(term)
            or term[:2] == ("operator", r"\int")
        )
        return self.shape(parts[0]) if is_linear else "scalar"

    def _usual_shape(self, term: PaperTerm) -> str:
        """A function's values are alike at arguments that are alike."""
        if term.kind == "call":
            return self.shapes.get(values_of(term.parts[0])) or self.shapes.get(self._signature(term), "scalar")
        if term.kind == "hadamard" or (term.kind == "derivative" and term.value == "d"):
            return self.shape(term.parts[0])
        if term[:2] == ("derivative", r"\nabla") and self.shape(term.parts[0]) == "scalar":
            return "matrix" if term.parts[2].parts else "vector"
        if term.kind == "array":
            has_block = any(self.shape(x) == "matrix" for row in term.parts for x in row.parts)
            is_wide = len(term.parts) > 1 and len(term.parts[0].parts) > 1
            return "matrix" if has_block or is_wide else "scalar"
        return "matrix" if term.kind == "tensor" or term.value == r"\nabla" else "scalar"

    def _signature(self, call: PaperTerm) -> Family:
        arguments = ("·" if latex(x) == r"\cdot" else self.shape(x) for x in call.parts[1:])
        return " ".join([call.parts[0].value, *arguments]), -2

    def restriction(self, name: PaperTerm) -> tuple[PaperTerm, bool] | None:
        """The index set of β_S, and whether it is complemented, if β is a vector."""
        is_part = len(name.parts) == 1 and self.shapes.get((name.value, 0)) == "vector"
        return index_set(name.parts[0]) if is_part else None

    def _learn(self, term: PaperTerm) -> None:
        if term.kind == "norm" or term.kind == "transpose" or (term.kind == "bracket" and term.value == "⟨"):
            for part in term.parts:
                is_matrix = (term.kind == "transpose" or term.value == "*") and _is_capital(part)
                is_matrix |= (
                    term.kind == "transpose"
                    and any(map(self._is_block, factors_in(part)))
                    and all(map(is_capital, factors_in(part)))
                )
                is_matrix |= (
                    term.value == "⟨"
                    and any(self.shape(x) == "matrix" for x in term.parts)
                    and not _is_small_vector(part)
                )
                is_matrix |= term.value in ("F", r"\mathrm{F}", r"\mathrm{op}")
                is_matrix |= term.kind == "norm" and all(
                    x.value in _MATRICES and is_letter(x) for x in factors_in(part)
                )
                is_matrix |= any(map(_is_covariance, _summands(part)))
                for x in part.parts if self._is_pointwise(part) else (part,):
                    self._require(x, "matrix" if is_matrix else "vector")
        elif term.kind == "trace":
            for part in factors_in(term.parts[0]):
                self._require(part, "matrix") if (_is_capital(part) and part.value not in "CLT") or is_identity(
                    part
                ) else None
        elif term.kind == "subscript" and term.parts[0].kind == "product" and latex(term.parts[1]) in set("ijk"):
            if _is_capital(term.parts[0].parts[0]) and _is_small_vector(term.parts[0].parts[-1]):  # as in (Ax)ᵢ
                self._require(term.parts[0], "vector")
        elif term.kind == "array":
            for x in (x for row in term.parts for entry in row.parts for x in factors_in(entry)):
                self._require(x, "matrix") if _is_capital(x) else None
        elif term.kind == "call" and _OF_A_MATRIX.search(latex(term.parts[0])):
            self._require(term.parts[-1], "matrix") if _is_capital(term.parts[-1]) else None
        elif term[:2] == ("mean", "Var") or (term.kind == "call" and _COVARIANCE.fullmatch(term.parts[0].value)):
            self._learn_from_images(term.parts[:1] if term.kind == "mean" else term.parts[1:])
        elif term.kind in ("hadamard", "tensor"):
            for part in term.parts:
                self._require(part, "matrix" if _is_capital(part) else "vector")
        elif term.kind == "product":
            for factor in term.parts[:-1]:  # as in (I - ηH)x
                summands = factor.parts * (factor.kind == "sum")
                if any(map(is_identity, summands)) and any(_is_capital(x) and not is_identity(x) for x in summands):
                    self._require(factor, "matrix")
            for factor in term.parts[:-1] if self.shape(term.parts[-1]) == "vector" else ():
                if self.shape(factor) == "scalar" and any(map(self._may_act, factors_in(factor))):
                    self._require(factor, "matrix")
                for x in (x for each in factors_in(factor) for x in matrix_arguments(each)):
                    self._require(x, "matrix") if x.value not in {*self._numbers, *self._random} else None
                if is_letter(factor) and factor.value in ("f", "g"):  # a product of functions
                    self._require(factor, "vector")
            shapes = [self.shape(part) for part in term.parts]
            for at, part in enumerate(term.parts[1:], 1):
                if shapes[at - 1] in ("row", "matrix") and shapes[at] == "scalar" and part.kind != "number":
                    is_square = shapes[at - 1] == "matrix" and "row" not in shapes[:at] and part.value != "Y"
                    is_matrix = _is_capital(part) and (at + 1 < len(shapes) or is_square)
                    if "row" in shapes[:at] or term.parts[at - 1].kind == "transpose" or is_matrix:
                        self._require(part, "matrix" if is_matrix else "vector")
                        shapes[at] = self.shape(part)
            if shapes[-2:] == ["matrix", "scalar"] and all(map(_is_small_vector, _summands(term.parts[-1]))):
                self._require(term.parts[-1], "vector")

    def _learn_from_images(self, arguments: Sequence[PaperTerm]) -> None:
        """In Var(AZ + b) and Cov(Y, AZ), with a matrix A, each argument is a vector."""
        for x in (x for each in arguments for x in _summands(each) if x.kind == "product"):
            if self.shape(x.parts[-2]) == "matrix" and x.parts[-1].value in {*"WXYZ", *self._random}:
                for part in x.parts[-1], *arguments:
                    self._require(part, "vector")

    def _is_pointwise(self, term: PaperTerm) -> bool:
        """Whether it is a product of random variables, as in ‖XY‖₂, of which none is said to be a vector."""
        is_plain = (
            _is_capital(x) and x.value in self._random and family_of(x) not in self._declared for x in term.parts
        )
        return term.kind == "product" and all(is_plain)

    def _key(self, name: PaperTerm) -> Family:
        """A block has a shape of its own, as X₋ⱼ has beside the column Xⱼ."""
        return (latex(name), -1) if self._is_block(name) and family_of(name) not in self._declared else family_of(name)

    def _is_block(self, name: PaperTerm) -> bool:
        """Whether it is written as X_S, X₋ⱼ and Σ_{A,B} are, of a capital that is not known to be a vector."""
        has_set = any(
            x.kind == "negative" and is_letter(x.parts[0]) or is_letter(x) and x.value in "ABIJS" for x in name.parts
        )
        return is_capital(name) and has_set and self.shapes.get((name.value, 0)) != "vector"

    def _may_act(self, factor: PaperTerm) -> bool:
        """Whether a quantity before a vector may be a matrix, as W, Wᵢ and W(t) may."""
        name = factor.parts[0] if factor.kind == "call" else factor
        if is_written_as_matrix(factor):
            return True
        if not is_capital(name) or name.value in self._numbers:
            return False
        numbers = "CLKBNT" + "Y" * bool(name.parts) + "FPQR" * (factor.kind == "call")
        return name.value in self._matrices - {"Y"} or not re.search(rf"(?<![a-z\\])[{numbers}]", name.value)

    def _require(self, term: PaperTerm, shape: str) -> None:
        if term.kind == "name":
            if index_set(term.parts[0]) if len(term.parts) == 1 and shape == "vector" else False:
                self.shapes.setdefault((term.value, 0), shape)
            elif (term.value not in self._numbers or term.parts) and (shape == "matrix" or term != _IDENTITY):
                self.shapes.setdefault(self._key(term) if shape == "matrix" else family_of(term), shape)
        elif term.kind in ("call", *OPAQUE):
            if self.shape(term) == "scalar":
                self.shapes[latex(term), -1] = shape
                self.shapes |= {self._signature(term): shape} if term.kind == "call" else {}
        elif term.kind == "product" and self.shape(term) == "scalar" and any(map(is_identity, term.parts)):
            self._require(next(filter(is_identity, term.parts)), "matrix") if shape == "matrix" else None
        elif term.kind == "product" and self.shape(term) != shape:
            sizes = (x.kind in ("norm", "number") or x[:2] == ("bracket", "|") for x in term.parts)
            self._require(
                [term.parts[-1], *(x for x, is_size in zip(term.parts, sizes, strict=True) if not is_size)][-1], shape
            )
        elif term.kind == "sum":
            for part in term.parts:
                self._require(part, shape)
        elif (
            term.kind in ("negative", "fraction", "guess", "subscript")
            or is_linear_operator(term)
            or term[:2] == ("operator", r"\int")
            or term.kind == "power"
            and shape == "matrix"
        ):
            self._require(term.parts[0], shape)


def _under_one_root(parts: list[PaperTerm], numbers: Set[str]) -> set[PaperTerm]:
    """The capitals of (AB)^{1/2}, which is not the product of the roots if they are matrices."""
    found = set[PaperTerm]()
    for root in parts:
        is_power = root.kind == "power" and any(x.kind == "fraction" or "." in x.value for x in walk(root.parts[1]))
        if (is_power or root[:2] == ("function", r"\sqrt")) and root.parts[0].kind == "product":
            factors = set(factors_in(root.parts[0]))
            if len(factors) > 1 and all(is_capital(x) and x.value not in {*numbers, *"CKLNT"} for x in factors):
                found |= factors
    return found


def _is_small_vector(term: PaperTerm) -> bool:
    return term.kind == "name" and not is_capital(term) and bool(_VECTOR.search(term.value))


def _is_covariance(term: PaperTerm) -> bool:
    return term.kind == "name" and r"\Sigma" in term.value and len(term.parts) < 2


def _summands(term: PaperTerm) -> list[PaperTerm]:
    return [x for part in term.parts for x in _summands(part)] if term.kind in ("sum", "negative") else [term]


def _is_capital(term: PaperTerm) -> bool:
    """Whether it looks like a matrix: a capital without an index, perhaps under a power, or a sum with one."""
    if term.kind == "name":
        return not term.parts and is_capital(term)
    return term.kind in ("power", "transpose", "sum", "product", "negative") and any(map(_is_capital, term.parts))


def index_set(index: PaperTerm) -> tuple[PaperTerm, bool] | None:
    is_complement = index.kind == "power" and latex(index.parts[1]) in ("c", "C", r"\mathrm{c}", r"\complement")
    name = index.parts[0] if is_complement else index
    return (name, is_complement) if name.kind == "name" and re.search("[SIJ](?![a-z])", name.value) else None
