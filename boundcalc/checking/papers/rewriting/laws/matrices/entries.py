"""Subvectors, the vectors of the standard basis, and the largest entry of a matrix."""

from __future__ import annotations

import re
from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.norms import HOELDER, at_most, inner_products
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, Rewritten, because, identity, law
from boundcalc.syntax.document.building import ONE, TWO, ZERO, combined, equation, norm_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.linear import has_entries
from boundcalc.syntax.document.translation.matrices import factors_in, is_capital
from boundcalc.syntax.document.translation.shapes import index_set

_MAX, _PARTS = r"\infty", "the norms of a subvector"
_ORDERS = ("1", "2", _MAX)
_REST = re.compile(r"(?:\\\{1,?(?:2,)?\\dots,?([a-z])\\\}|\[([a-z])\])\\setminus(.+)")


@law
def _of_subvectors(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """x_S may also be what an algorithm makes of a sample S, but then nobody writes x at the complement of S."""
    for norm in dict.fromkeys(x for x in outer_parts(goal) if x.kind == "norm" and x.value in _ORDERS):
        (part,), label = norm.parts, norm.value
        if (part.kind, len(part.parts)) not in (("name", 1), ("subscript", 2)) or "^{()}" in part.value:
            continue
        whole, members = part._replace(parts=()) if part.kind == "name" else part.parts[0], part.parts[-1]
        if not index_set(members) or site.kinds.shape(part) != "vector" or any(map(is_capital, factors_in(whole))):
            continue
        if site.kinds.shape(whole) == "matrix" or not has_entries(site.kinds, whole):
            continue
        for others, grounds in _complements(members, whole, site) if label != _MAX else ():
            sizes = [norm_of(x, label) for x in (whole, part, part._replace(parts=(*part.parts[:-1], others)))]
            sizes = [node("power", x, TWO) for x in sizes] if label == "2" else sizes
            yield grounds, equation(sizes[0], node("sum", *sizes[1:]))
        if any(
            fact.is_definition and fact.term.parts[0][:2] == part[:2] and fact.term.parts[0].parts
            for fact in site.facts()
        ):
            continue
        grounds = because(_PARTS, presumed=[rf"{latex(part)} \text{{ to be a subvector of }} {latex(whole)}"])
        yield grounds, at_most(norm, norm_of(whole, label))
        count = PaperTerm("bracket", "|", (members,))
        root = PaperTerm("function", r"\sqrt", (count,))
        for vector in part, whole:
            yield grounds, at_most(norm_of(part, "1"), node("product", root, norm_of(vector, "2")))
            yield grounds, at_most(norm_of(part, "1"), node("product", count, norm_of(vector, _MAX)))


def _complements(members: PaperTerm, whole: PaperTerm, site: LawSite) -> Iterator[tuple[PaperTerm, Rewritten]]:
    """The ways to write the other indices of the whole."""
    marked = [node("power", members, PaperTerm("name", "c"))] if members.kind == "name" else []
    grounds = because(_PARTS, presumed=[rf"{latex(members)} \text{{ to be a set of indices of }} {latex(whole)}"])
    yield from ((x, grounds) for x in marked)
    for fact in site.facts() if marked else ():
        if fact.term.value not in ("=", ":=") or fact.conditions or fact.variables:
            continue
        name, value = fact.term.parts
        rest = _REST.fullmatch(latex(value).replace(" ", "")) if is_letter(name) and is_capital(name) else None
        if value in marked and is_letter(name):
            yield name, because(_PARTS, fact)
        elif rest and rest[3] == latex(members).replace(" ", ""):
            length = PaperTerm("name", rest[1] or rest[2])
            sizes = {each for x in factors_in(whole) for each in site.kinds.sizes(x)}
            needs = [rf"{latex(whole)} \text{{ to have }} {length.value} \text{{ entries}}"] * (not sizes)
            yield from [(name, because(_PARTS, fact, presumed=needs))] * (sizes <= {length})


@law
def _of_zero_norms(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A function may have the norm 0 and not be 0."""
    for fact in (x for x in site.facts() if goal.value == "=" == x.term.value and not x.conditions and not x.variables):
        norm, size = fact.term.parts
        is_norm = norm.kind == "norm" and norm.value in (*_ORDERS, "F", *[""] * site.is_euclidean)
        is_fixed = fact.stems.isdisjoint(site.kinds.traits.random)
        if size == ZERO and is_norm and is_fixed and has_entries(site.kinds, *norm.parts):
            yield because(fact), equation(norm.parts[0], ZERO)


@identity("the standard basis")
def _of_basis_vectors(term: PaperTerm, site: LawSite) -> Replacement | None:
    """An eᵢ of which the paper says anything, and an eₖ or eₜ, may be an error or an eigenvector."""
    if term.kind not in ("product", "norm", "bracket"):
        return None
    shape, traits = site.kinds.shape, site.kinds.traits

    def is_basic(x: PaperTerm) -> bool:
        if x.kind != "name" or x.value not in ("e", r"\mathbf{e}") or len(x.parts) != 1 or shape(x) != "vector":
            return False
        sides = [side for fact in site.facts() if fact.is_hypothesis for side in fact.term.parts]
        is_told = any(y.value == x.value and y.parts for side in sides for y in walk(side) if not is_definiens(side))
        is_told |= any(y.value == x.value for side in sides if side.kind == "sum" for y in side.parts)  # as noise is
        is_free = x.value not in {*traits.random, *traits.mentions, *site.kinds.bound} and not is_told
        return is_free and bool(re.fullmatch("[ij1-9]", latex(x.parts[0])))

    def is_definiens(side: PaperTerm) -> bool:
        return any(fact.is_definition and fact.term.parts[1] == side for fact in site.facts())

    def result(value: PaperTerm, *basis: PaperTerm) -> Replacement:
        needs = (rf"{latex(x)} \text{{ to be a vector of the standard basis}}" for x in basis)
        return Replacement(value, because(presumed=needs))

    if term.kind == "norm":
        return result(ONE, *term.parts) if term.value in _ORDERS and is_basic(*term.parts) else None
    numbers = [x for x in term.parts if shape(x) == "scalar"]
    factors = [x for x in term.parts if shape(x) != "scalar"]
    if term[:2] == ("bracket", "⟨") and [shape(x) for x in term.parts] == ["vector"] * 2:
        factors[0] = node("transpose", factors[0])
    elif term.kind != "product" or not re.fullmatch("rm*v", "".join(shape(x)[0] for x in factors)):
        return None
    first, *middle, last = factors
    first = first.parts[0] if first.kind == "transpose" else node("transpose", first)
    if is_basic(first) and is_basic(last) and (middle or first == last):
        entry = (
            node("subscript", combined("product", middle), node("list", *first.parts, *last.parts)) if middle else ONE
        )
        return result(combined("product", [*numbers, entry]), first, last)
    for basic, rest in (first, [*middle, last]), (last, [*(node("transpose", x) for x in middle[::-1]), first]):
        if is_basic(basic):
            return result(
                combined("product", [*numbers, node("subscript", combined("product", rest), *basic.parts)]), basic
            )
    return None


@law
def _of_largest_entries(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """‖Mv‖_∞ ≤ max |Mⱼₖ| ‖v‖₁, and |uᵀMv| ≤ max |Mⱼₖ| ‖u‖₁ ‖v‖₁."""
    parts, shape = list(dict.fromkeys(outer_parts(goal))), site.kinds.shape
    norms = dict.fromkeys(x for x in walk(goal) if x[:2] == ("norm", "1"))
    vectors = [x.parts[0] for x in norms if shape(x.parts[0]) == "vector"][:2]
    stated = (x for fact in site.facts() if vectors and not fact.variables for x in fact.term.parts)
    for term in dict.fromkeys((*parts, *stated)) if vectors else ():
        if not (found := _largest_entry(term, site)):
            continue
        largest, matrix, grounds = found
        sizes = term.parts[0].parts[1:] if term != largest else ()
        rest, running = node("list", *sizes), stems_in(term.parts[1])
        is_fixed = not running & stems_in(rest) and not hidden_in(rest, running, site.kinds.traits)
        if sizes and is_fixed and all(x[:2] == ("norm", "1") for x in sizes):
            yield grounds, equation(term, node("product", largest, *sizes))
        for v in vectors:
            image = node("product", matrix, v)
            yield grounds, at_most(norm_of(image, _MAX), node("product", largest, norm_of(v, "1")))
            for u in vectors if any(inner_products(x, site.kinds) for x in parts) else ():
                value = PaperTerm("bracket", "⟨", (u, image))
                for small in value, node("negative", value), PaperTerm("bracket", "|", (value,)):
                    yield grounds, at_most(small, node("product", largest, norm_of(u, "1"), norm_of(v, "1")))


def _largest_entry(term: PaperTerm, site: LawSite) -> tuple[PaperTerm, PaperTerm, Rewritten] | None:
    """Without the factors that may follow it under the maximum, and with its matrix."""
    if term[:2] != ("operator", r"\max") or term.parts[2].parts or len(set(indices := term.parts[1].parts)) != 2:
        return None
    size = term.parts[0].parts[0] if term.parts[0].kind == "product" else term.parts[0]

    def whole(x: PaperTerm) -> PaperTerm:
        if x.kind in ("sum", "negative"):
            return x._replace(parts=tuple(map(whole, x.parts)))
        is_entry = x.kind == "subscript" and x.parts[1] == node("list", *indices)
        found = x.parts[0] if is_entry else x._replace(parts=()) if x.kind == "name" and x.parts == indices else ZERO
        if site.kinds.shape(found) != "matrix" or not set(indices).isdisjoint(walk(found)):
            raise LookupError
        return found

    if size[:2] != ("bracket", "|") or len(size.parts) != 1 or not all(map(is_letter, indices)):
        return None
    try:
        matrix = whole(*size.parts)
    except LookupError:
        return None
    needs = rf"\text{{an index without limits to run over all entries of }} {latex(matrix)}"
    return term._replace(parts=(size, *term.parts[1:])), matrix, because(HOELDER, presumed=[needs])
