"""How the norms of vectors and matrices compare: those of several orders, weighted ones, and those of products."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.norms import HOELDER, OPERATOR, at_most, inner_products
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, because, identity, law
from boundcalc.syntax.document.building import ONE, ZERO, equation, norm_of, square
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, walk
from boundcalc.syntax.document.translation.linear import has_entries
from boundcalc.syntax.document.translation.matrices import factors_in

_MAX, _OP = r"\infty", r"\mathrm{op}"
_ORDERS = ("1", "2", _MAX)  # the largest norm first
_HILBERT = re.compile(r"\\mathcal *\{?H\}?")
_MOST = 6


def _norms_in(goal: PaperTerm) -> list[PaperTerm]:
    return [x for x in dict.fromkeys(outer_parts(goal)) if x.kind == "norm"][:_MOST]


def _with_square(small: PaperTerm, large: PaperTerm, goal: PaperTerm) -> Iterator[PaperTerm]:
    """An inequality whose smaller side is not negative, and its square if the link has one of that side."""
    yield at_most(small, large)
    yield from [at_most(square(small), square(large))] * (square(small) in walk(goal))


@law
def _of_orders(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    norms, kinds = _norms_in(goal), site.kinds
    orders = [x for x in _ORDERS if any(each.value == x for each in norms)]
    for x in dict.fromkeys(each.parts[0] for each in norms if each.value in orders and len(orders) > 1):
        if kinds.shape(x) != "vector" or not has_entries(kinds, x):
            continue
        size = next((each[0] for each in map(kinds.sizes, _terms_of(x)) if len(each) == 1), None)
        for low, high in combinations(orders, 2):
            bounds = [(norm_of(x, high), norm_of(x, low))]
            if size is not None and size in walk(goal):
                factor = size if "2" not in (low, high) else PaperTerm("function", r"\sqrt", (size,))
                bounds.append((norm_of(x, low), node("product", factor, norm_of(x, high))))
            yield from (("the order of the norms", each) for pair in bounds for each in _with_square(*pair, goal))


def _terms_of(vector: PaperTerm) -> list[PaperTerm]:
    return [x for part in vector.parts for x in _terms_of(part)] if vector.kind in ("sum", "negative") else [vector]


@law
def _of_entrywise_products(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    for norm in (x for x in _norms_in(goal) if x.value in _ORDERS):
        for product in (x for x in factors_in(norm.parts[0]) if x.kind == "hadamard"):
            if [site.kinds.shape(x) for x in product.parts] != ["vector"] * 2:
                continue
            pairs = [(norm.value, _MAX), (_MAX, norm.value), *[("2", "2")] * (norm.value == "1")]
            for labels in dict.fromkeys(pairs):
                sides = norm_of(product, norm.value), node("product", *map(norm_of, product.parts, labels))
                is_sharp = len(set(labels)) == 1 == len(set(product.parts))
                yield from ((HOELDER, x) for x in ([equation(*sides)] if is_sharp else _with_square(*sides, goal)))


@law
def _of_signs(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    for signs in dict.fromkeys(x for x in outer_parts(goal) if x.kind == "call" and len(x.parts) == 2):
        name, x = signs.parts
        if (
            name.value in (r"\mathrm{sgn}", r"\mathrm{sign}")
            and site.kinds.shape(signs) == site.kinds.shape(x) == "vector"
        ):
            yield "the vector of signs", equation(PaperTerm("bracket", "⟨", (signs, x)), norm_of(x, "1"))
            yield "the vector of signs", at_most(norm_of(signs, _MAX), ONE)


@law
def _of_matrices(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    norms, shape = _norms_in(goal), site.kinds.shape
    matrices = [x for x in norms if x.value in (_OP, "2", "F") and shape(x.parts[0]) == "matrix"]
    for norm in matrices:
        (inside,) = norm.parts
        if norm.value != "F" and any(x.value == "F" for x in matrices):
            yield from ((OPERATOR, x) for x in _with_square(norm, norm_of(inside, "F"), goal))
        if inside.kind == "product" and [shape(x) for x in inside.parts] == ["vector", "row"]:
            sizes = norm_of(inside.parts[0], "2"), norm_of(node("transpose", inside.parts[1]), "2")
            yield OPERATOR, equation(norm, node("product", *sizes))
        if inside.kind == "product" and norm.value == "F" and [shape(x) for x in inside.parts] == ["matrix"] * 2:
            for label in sorted({x.value for x in matrices}):
                yield OPERATOR, at_most(norm, node("product", *map(norm_of, inside.parts, ("F", label))))
        if inside.kind == "transpose":
            yield OPERATOR, equation(norm, norm_of(inside.parts[0], norm.value))
        for vector in (
            x for x in norms if x.value == "2" and shape(x.parts[0]) == "vector" and square(x) in walk(goal)
        ):
            image = norm_of(node("product", inside, *vector.parts), "2")
            yield OPERATOR, at_most(square(image), square(node("product", norm, vector)))
    for part in dict.fromkeys(outer_parts(goal)) if matrices else ():
        for value, bound in _bilinear(part, matrices, site):
            yield from ((HOELDER, at_most(x, bound)) for x in (value, node("negative", value)))
            yield HOELDER, at_most(PaperTerm("bracket", "|", (value,)), bound)


def _bilinear(term: PaperTerm, norms: list[PaperTerm], site: LawSite) -> Iterator[tuple[PaperTerm, PaperTerm]]:
    """⟨A, B⟩, tr AB or xᵀAy, with a bound on its size."""
    if term[:2] == ("bracket", "⟨") and [site.kinds.shape(x) for x in term.parts] == ["matrix"] * 2:
        yield term, node("product", *(norm_of(x, "F") for x in term.parts))
    factors = term.parts[0].parts if term.kind == "trace" and term.parts[0].kind == "product" else ()
    if [site.kinds.shape(x) for x in factors] == ["matrix"] * 2:
        yield term, node("product", *(norm_of(x.parts[0] if x.kind == "transpose" else x, "F") for x in factors))
    for pair in inner_products(term, site.kinds):
        for one, other in permutations(pair):
            for norm in (x for x in norms if other.kind == "product" and other.parts[:1] == x.parts):
                rest = node("product", *other.parts[1:])
                yield PaperTerm("bracket", "⟨", pair), node("product", norm, norm_of(one, "2"), norm_of(rest, "2"))


@law
def _of_long_products(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """The norm of a product is at most the product of the norms."""
    norms, shape = _norms_in(goal), site.kinds.shape
    for norm in (x for x in norms if x.value in ("", _OP, *_ORDERS) and x.parts[0].kind == "product"):
        *first, last = norm.parts[0].parts
        labels = {x.value for x in norms if shape(x.parts[0]) == "matrix"}
        if {shape(x) for x in first} != {"matrix"} or shape(last) not in ("vector", "matrix"):
            continue
        for label in sorted(labels & ({"2", _OP} if norm.value in ("2", _OP) else {norm.value})):
            needs = [rf"\|\cdot\|_{{{label}}} \text{{ of a matrix to be the induced norm}}"] * (label in ("1", _MAX))
            sizes = (norm_of(x, label) for x in first)
            yield because(OPERATOR, presumed=needs), at_most(norm, node("product", *sizes, norm_of(last, norm.value)))


@law
def _of_eigenvalues(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A quadratic form lies between the extreme eigenvalues."""
    parts = list(dict.fromkeys(outer_parts(goal)))
    for call in (x for x in parts if x.kind == "call" and len(x.parts) == 2):
        name, matrix = call.parts
        if not (end := re.fullmatch(r"\{?\\lambda_\W*(?:mathrm\W*)?(min|max)[ }]*", latex(name))):
            continue
        grounds = because("Rayleigh's bound", presumed=[rf"{latex(matrix)} \text{{ to be symmetric}}"])
        for x in (each.parts[0] for each in parts if each.kind == "norm" and each.value in ("", "2")):
            if (site.kinds.shape(matrix), site.kinds.shape(x)) == ("matrix", "vector"):
                sides = node("product", call, node("transpose", x), x), node("product", node("transpose", x), matrix, x)
                yield grounds, at_most(*sides[:: 1 if end[1] == "min" else -1])


@identity("a weighted norm")
def _as_quadratic_forms(link: PaperTerm, site: LawSite) -> Replacement | None:
    """‖x‖_A is the root of xᵀAx, where the link or a fact has that matrix or its inverse."""
    labels = {x.value for x in walk(link) if x.kind == "norm"} if link.kind == "relation" else set()
    if labels <= {"", "F", "*", _OP, *_ORDERS}:
        return None
    parts = (x for term in (link, *(fact.term for fact in site.facts())) for x in walk(term))
    named = [x for x in parts if x.kind == "name" and site.kinds.shape(x) == "matrix"]
    matrices = {_spelling(latex(x)): x for name in named for x in (name, node("power", name, node("negative", ONE)))}
    needs: dict[str, None] = {}

    def visit(term: PaperTerm) -> PaperTerm:
        term = term if term.kind == "unknown" else term._replace(parts=tuple(map(visit, term.parts)))
        matrix = matrices.get(_spelling(term.value)) if term.kind == "norm" else None
        if matrix is None or site.kinds.shape(term.parts[0]) != "vector":
            return term
        needs[_weighted(term.value)] = None
        return PaperTerm("function", r"\sqrt", (node("product", node("transpose", *term.parts), matrix, *term.parts),))

    return Replacement(visit(link), because(presumed=needs))


@law
def _of_weighted_norms(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """The dual of ‖x‖_A is ‖x‖_{A⁻¹}, and a Hilbert space is its own dual."""
    norms = [x for x in _norms_in(goal) if x.value not in ("", *_ORDERS) and site.kinds.shape(x.parts[0]) == "vector"]
    parts, labels = list(dict.fromkeys(outer_parts(goal))) if norms else [], {x.value for x in norms}
    duals = [(a, b) for a, b in permutations(sorted(labels), 2) if _spelling(b) == _spelling(a) + "^-1" and _is_name(a)]
    for pair in (each for x in parts for each in inner_products(x, site.kinds)) if duals else ():
        for a, b in duals:
            for one, other in permutations(pair):
                bound = node("product", norm_of(one, a), norm_of(other, b))
                laws = _on_size(PaperTerm("bracket", "⟨", pair), bound)
                yield from ((because(HOELDER, presumed=[_weighted(a)]), x) for x in laws)
    for x in (x for x in parts if x.kind == "subscript" and x.parts[0][:2] == ("bracket", "⟨")):
        if _HILBERT.fullmatch(label := latex(x.parts[1])) and len(x.parts[0].parts) == 2:
            yield from (
                (HOELDER, each) for each in _on_size(x, node("product", *(norm_of(y, label) for y in x.parts[0].parts)))
            )


def _on_size(value: PaperTerm, bound: PaperTerm) -> Iterator[PaperTerm]:
    yield from (at_most(x, bound) for x in (value, node("negative", value), PaperTerm("bracket", "|", (value,))))
    yield at_most(square(value), square(bound))


def _spelling(text: str) -> str:
    return re.sub(r"[{}\s]", "", text)


def _is_name(label: str) -> bool:
    return bool(re.fullmatch(r"(?:\\(?:bar|hat|tilde|mathbf))*\\?[A-Z][a-z]*(?:_(?:\w|t[+-]1))?", _spelling(label)))


def _weighted(label: str) -> str:
    return rf"\|x\|_{{{label}}}^2 \text{{ to be the quadratic form of a positive definite matrix }} {label}"


@identity("the inner product of the space")
def _of_one_space(link: PaperTerm, site: LawSite) -> Replacement | None:
    """Where each norm is that of one Hilbert space, so is an inner product without a subscript."""
    labels = {x.value for x in walk(link) if x.kind == "norm"} if link.kind == "relation" else set()
    if len(labels) != 1 or not _HILBERT.fullmatch(label := labels.pop()):
        return None

    def labelled(term: PaperTerm) -> PaperTerm:
        if term[:2] == ("bracket", "⟨") and len(term.parts) == 2:
            return node("subscript", term, PaperTerm("name", label))
        return term if term.kind in ("subscript", "unknown") else term._replace(parts=tuple(map(labelled, term.parts)))

    needs = rf"\langle \cdot, \cdot \rangle \text{{ to be the inner product of }} {label}"
    return Replacement(labelled(link), because(presumed=[needs]))


@law
def _of_stated_sizes(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """What is stated of a norm holds of its square, and a subspace is orthogonal to its complement."""
    parts, shape = set(outer_parts(goal)), site.kinds.shape
    if not any(x.kind in ("norm", "transpose") or x.value == "⟨" for x in parts):
        return
    facts = [x for x in site.facts() if x.term.kind == "relation" and not x.conditions and not x.variables]
    for fact in (x for x in facts if x.term.value in ("=", "<=", "<") and x.term.parts[0].kind == "norm"):
        norm, size = fact.term.parts
        if norm.parts[0] in parts and shape(size) == "scalar":
            sign = "=" if fact.term.value == "=" else "<="
            for power in [x for x in "24" if x == "2" or size == ONE]:
                powers = tuple(node("power", x, PaperTerm("number", power)) for x in (norm, size))
                yield because(fact), PaperTerm("relation", sign, powers)
    members = [
        x for x in facts if x.term.value == "in" and x.term.parts[0] in parts and shape(x.term.parts[0]) == "vector"
    ]
    for one, other in permutations(members, 2):
        (u, space), (v, complement) = one.term.parts, other.term.parts
        if is_letter(space) and _spelling(latex(complement)) == _spelling(rf"({space.value})^\perp"):
            value, labels = PaperTerm("bracket", "⟨", (u, v)), {x.value for x in parts if x.kind == "norm"}
            if len(labels) == 1 and _HILBERT.fullmatch(label := min(labels)):
                needs = rf"{latex(complement)} \text{{ to be the complement in }} {label}"
                yield (
                    because(one, other, presumed=[needs]),
                    equation(node("subscript", value, PaperTerm("name", label)), ZERO),
                )
            elif labels <= {"", "2"}:
                yield because(one, other), equation(value, ZERO)
