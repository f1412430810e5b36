"""The laws of norms, inner products and indicators, on the terms that occur in a link."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import combinations, permutations

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, because, law
from boundcalc.syntax.document.building import INFINITY, ONE, TWO, ZERO
from boundcalc.syntax.document.notation.means import is_event
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, walk
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.shapes import is_linear_operator

IsMet = Callable[[PaperTerm], bool]
TRIANGLE, SQUARE = "the triangle inequality", "the sign of a square"
HOELDER, OPERATOR = "Hölder's inequality", "the operator norm"
_DUALS = {("2", "2"), ("", "*"), ("1", r"\infty")}
_EUCLIDEAN_DUALS = {("", ""), ("", "2")}
_OPERATOR_NORMS = (r"\mathrm{op}", "2", "F", "")
_IS_NORM = re.compile(r"[1-9]?|\\infty|\\ell_\{(?:[1-9]|\\infty)\}|F|\*|\\mathrm\{op\}|\\mathcal *\{?[A-Z]\}?")
_MAY_BE_NORM = re.compile(r"[pqn]|[^0/]*[A-Z][^0/]*|\\psi.*")
_ORDERS, _MOST_NORMS = ("p", "q", "r"), 6


@law
def _of_norms(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    kinds, is_met, is_euclidean = site.kinds, site.is_met, site.is_euclidean
    parts = list(dict.fromkeys(outer_parts(goal)))
    sizes = [x for x in parts if x.kind == "norm" and _IS_NORM.fullmatch(x.value) or _is_absolute_value(x, kinds)]
    labels = {x.value for x in walk(goal) if x.kind == "norm"}
    for size in sizes[:_MOST_NORMS]:
        yield from _of_one_norm(size, kinds, labels if is_euclidean or size.value else labels - {"2", "F"}, is_met)
    for size in (x for x in parts if x.kind == "norm" and x not in sizes and _MAY_BE_NORM.fullmatch(x.value)):
        if size.parts[0].kind == "sum" and (needs := _needs_of_norm(size.value, site)) is not None:
            grounds = because(TRIANGLE, presumed=needs)
            yield grounds, at_most(size, node("sum", *(size._replace(parts=(x,)) for x in size.parts[0].parts)))
    for one, other in combinations(sizes[:_MOST_NORMS], 2):
        if one[:2] == other[:2] and kinds.shape(one.parts[0]) == kinds.shape(other.parts[0]):
            for second in other.parts[0], node("negative", other.parts[0]):
                whole = one._replace(parts=(node("sum", one.parts[0], second),))
                yield TRIANGLE, at_most(whole, node("sum", one, other))
                yield from ((TRIANGLE, at_most(x, node("sum", whole, y))) for x, y in ((one, other), (other, one)))
    for matrix, vector in permutations(sizes[:_MOST_NORMS], 2):
        if matrix.value == r"\mathrm{op}" and vector[:2] == ("norm", "2") and kinds.shape(vector.parts[0]) == "vector":
            image = vector._replace(parts=(node("product", matrix.parts[0], vector.parts[0]),))
            if kinds.shape(matrix.parts[0]) == "matrix":
                yield OPERATOR, at_most(image, node("product", matrix, vector))
    if any(x.kind == "transpose" or x.value == "⟨" for x in parts):
        stated = (fact.term.parts[0] for fact in site.facts() if fact.term.value in ("=", "<=", "<"))
        labels |= {x.value for x in stated if x.kind == "norm" and x.parts[0] in parts}
    for part in parts:
        if part.kind == "indicator" or part[:2] == ("mean", "P") and is_event(part.parts[0]):
            yield "an event's indicator is at most 1", at_most(part, PaperTerm("number", "1"))
        yield from _of_inner_product(part, kinds, labels, _DUALS | _EUCLIDEAN_DUALS if is_euclidean else _DUALS)
        if part.kind == "power" and part.parts[1] == TWO and part.parts[0][:2] == ("norm", "2"):
            yield from _of_cross_term(part.parts[0].parts[0], kinds, labels)
        if part.kind == "power" and part.parts[1].value in ("2", "4") and kinds.shape(part) == "scalar":
            yield SQUARE, at_most(ZERO, part)
            yield from _of_squared_sum(part, kinds)


def _is_at_least_one(order: PaperTerm, site: LawSite) -> bool:
    """It may be ∞, so the ways to state this are looked for as they stand."""
    for least in ONE, TWO:
        bounds = [PaperTerm("relation", x, (order, least)) for x in (">=", ">")]
        bounds += [PaperTerm("relation", x, (least, order)) for x in ("<=", "<")]
        spans = (PaperTerm("bracket", x, (least, INFINITY)) for x in ("[]", "[)", "(]", "()"))
        if any(map(site.is_met, (*bounds, *(PaperTerm("relation", "in", (order, x)) for x in spans)))):
            return True
    return False


def _needs_of_norm(label: str, site: LawSite) -> list[str] | None:
    """Nothing is presumed of an order p, since ‖·‖ₚ is no norm for p < 1."""
    order = re.fullmatch(r"(?:\\?\w+[_^])?\{?([pqr])\}?(?:\(.*\))?", label)
    if r"\frac" in label or (order and not _is_at_least_one(PaperTerm("name", order[1]), site)):
        return None
    return [rf"\|\cdot\|_{{{label}}} \text{{ to be a norm}}"] * (label not in _ORDERS)


@law
def _of_conjugate_orders(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Where 1/p + 1/q = 1 is stated, and one of them is at least 1, so is the other."""
    parts = list(dict.fromkeys(outer_parts(goal)))
    for pair in combinations(sorted({x.value for x in parts if x.kind == "norm"}.intersection(_ORDERS)), 2):
        orders = [PaperTerm("name", x) for x in pair]
        sums = [node("sum", *each) for each in permutations(node("fraction", ONE, x) for x in orders)]
        is_conjugate = any(site.is_met(PaperTerm("relation", "=", (x, ONE))) for x in sums)
        if is_conjugate and any(_is_at_least_one(x, site) for x in orders):
            yield from (each for x in parts for each in _of_inner_product(x, site.kinds, set(pair), {pair}))


def _is_absolute_value(term: PaperTerm, kinds: Kinds) -> bool:
    return term[:2] == ("bracket", "|") and len(term.parts) == 1 and kinds.shape(term.parts[0]) == "scalar"


def at_most(small: PaperTerm, large: PaperTerm) -> PaperTerm:
    return PaperTerm("relation", "<=", (small, large))


def _of_one_norm(size: PaperTerm, kinds: Kinds, labels: set[str], is_met: IsMet) -> Iterator[Law]:
    def of(term: PaperTerm, label: str = size.value) -> PaperTerm:
        return PaperTerm(size.kind, label, (term,))

    (inside,) = size.parts
    if size.kind == "bracket" and inside.kind != "name":
        yield from (("|x| ≥ ±x", at_most(each, size)) for each in (inside, node("negative", inside)))
    if inside.kind == "sum":
        yield TRIANGLE, at_most(size, node("sum", *map(of, inside.parts)))
    if inside[:2] in (("operator", r"\sum"), ("mean", "E"), ("operator", r"\int")):
        bound = inside._replace(parts=(of(inside.parts[0]), *inside.parts[1:]))
        if inside.value != r"\int" or runs_forward(inside, is_met):
            yield TRIANGLE, at_most(size, bound)
    is_product = size.kind == "norm" and inside.kind == "product" and size.value in _OPERATOR_NORMS
    for at in range(1, len(inside.parts) if is_product else 0):
        first, rest = (
            each[0] if len(each) == 1 else node("product", *each) for each in (inside.parts[:at], inside.parts[at:])
        )
        if kinds.shape(first) == "matrix" and kinds.shape(rest) in ("vector", "matrix"):
            for label in sorted(labels.intersection(_OPERATOR_NORMS) - ({""} if size.value else set())):
                yield OPERATOR, at_most(size, node("product", of(first, label), of(rest)))


def _of_cross_term(vector: PaperTerm, kinds: Kinds, labels: set[str]) -> Iterator[Law]:
    """Those on what ‖u + v‖² multiplies out to."""
    if vector.kind == "sum" and [kinds.shape(x) for x in vector.parts] == ["vector"] * 2:
        u, v = (x.parts[0] if x.kind == "negative" else x for x in vector.parts)
        yield from ((SQUARE, at_most(ZERO, PaperTerm("bracket", "⟨", (x, x)))) for x in (u, v))
        factors = v.parts if v.kind == "product" else (v,)
        yield from _of_inner_product(node("product", node("transpose", u), *factors), kinds, labels, _DUALS)


def _of_squared_sum(square: PaperTerm, kinds: Kinds) -> Iterator[Law]:
    """‖Σ xᵢ‖² ≤ n Σ ‖xᵢ‖², and ‖E x‖² ≤ E ‖x‖²."""
    norm, exponent = square.parts
    if norm.kind == "norm" and _IS_NORM.fullmatch(norm.value) and exponent == TWO:
        (inside,) = norm.parts
        factors = [x for x in inside.parts if kinds.shape(x) != "scalar"] if inside.kind == "product" else [inside]
        if len(factors) == 1 and is_linear_operator(whole := factors[0]):
            squares, count = (
                whole._replace(parts=(body, *whole.parts[1:]))
                for body in (node("power", norm._replace(parts=whole.parts[:1]), TWO), PaperTerm("number", "1"))
            )
            bound = squares if whole.kind == "mean" else node("product", count, squares)
            if whole.kind == "mean" or any(is_letter(x) for x in whole.parts[2].parts):
                yield "Jensen's inequality", at_most(node("power", norm._replace(parts=(whole,)), TWO), bound)


def runs_forward(integral: PaperTerm, is_met: IsMet) -> bool:
    """Whether it is over a set or from a lower end to a higher one. Under dW, with a capital, steps may be negative."""
    where, over = integral.parts[1].parts[0], integral.parts[2].parts
    if not over:
        return True
    x, lower = where.parts
    is_endless = INFINITY in over or lower == node("negative", INFINITY)
    return x.value.islower() and (is_endless or is_met(at_most(lower, over[0])))


def inner_products(term: PaperTerm, kinds: Kinds) -> list[tuple[PaperTerm, ...]]:
    """The pairs of vectors of which it is the inner product, but for a factor."""
    pairs = [term.parts] if term[:2] == ("bracket", "⟨") and len(term.parts) == 2 else []
    factors = term.parts if term.kind == "product" else ()
    vectors = [x for x in factors if kinds.shape(x) != "scalar"]
    for at in range(1, len(vectors)):
        pairs.append((node("transpose", node("product", *vectors[:at])), node("product", *vectors[at:])))
    return [pair for pair in pairs if kinds.shape(pair[0]) == kinds.shape(pair[1]) == "vector"]


def _of_inner_product(term: PaperTerm, kinds: Kinds, labels: set[str], duals: set[tuple[str, str]]) -> Iterator[Law]:
    is_square = term.kind == "power" and term.parts[1] == TWO
    base = term.parts[0] if is_square else term
    for one, other in inner_products(base.parts[0] if is_square and _is_absolute_value(base, kinds) else base, kinds):
        value = PaperTerm("bracket", "⟨", (one, other))
        yield from [(SQUARE, at_most(ZERO, value._replace(parts=(one, one))))] * (not is_square)
        for label, dual in sorted({pair[::step] for pair in duals if labels.issuperset(pair) for step in (1, -1)}):
            bound = node("product", PaperTerm("norm", label, (one,)), PaperTerm("norm", dual, (other,)))
            if is_square:
                yield HOELDER, at_most(node("power", value, TWO), node("power", bound, TWO))
            for small in () if is_square else (value, node("negative", value), PaperTerm("bracket", "|", (value,))):
                yield HOELDER, at_most(small, bound)
