"""Vectors and matrices.

The formula language has them only as fixed objects. Where one is random or varies with a bound variable, an inner
product is multiplied out by hand, into unknown products of its simplest vectors, and a norm is an unknown quantity
that is not negative.
"""

from __future__ import annotations

import re
from contextlib import suppress

from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.matrices import factors_in, is_capital
from boundcalc.syntax.document.translation.names import Namer, Untranslatable
from boundcalc.syntax.document.translation.shapes import family_of, index_set

_ORDERS = {"": "2", r"\infty": "oo", r"\ell_{1}": "1", r"\ell_{2}": "2", r"\ell_{\infty}": "oo"}
_FUNCTION = re.compile(r"(?<![A-Za-z])(?:[fghpq]|(?:var)?phi|psi|rho)(?![a-z])")
_MOST_TERMS = 6


def linear(namer: Namer, term: PaperTerm) -> str:
    """The text of a vector, a row or a matrix, or of a product of them."""
    kinds, (kind, _, parts) = namer.kinds, term
    shapes = [kinds.shape(part) for part in parts]
    if kind == "sum" and len(set(shapes)) == 1:
        return f"({' + '.join(linear(namer, part) for part in parts)})"
    if kind in ("negative", "guess"):
        namer.is_guess |= kind == "guess"
        return f"({'-' * (kind == 'negative')}{linear(namer, parts[0])})"
    if kind == "fraction" and shapes[1] == "scalar":
        return f"({linear(namer, parts[0])}/{namer.number(parts[1])})"
    if kind == "transpose" and shapes[0] != "scalar":
        return f"transpose({linear(namer, parts[0])})"
    if kind == "product" and re.fullmatch(
        "(?:rm*v)*(?:r?m*|m*v)", "".join(each[0] for each in shapes if each != "scalar")
    ):
        pairs = zip(parts, shapes, strict=True)
        return (
            f"({'*'.join(namer.number(part) if shape == 'scalar' else linear(namer, part) for part, shape in pairs)})"
        )
    if found := index_set(parts[-1]) if kind == "subscript" or term in kinds.subvectors else None:
        whole = PaperTerm("name", term.value) if kind == "name" else parts[0]
        return f"({linear(namer, whole)})[{'not ' * found[1]}{_fixed(namer, found[0], 'index set')}]"
    if (shape := kinds.shape(term)) == "scalar":
        raise Untranslatable
    if shape == "row":
        return f"transpose({_fixed(namer, node('transpose', term), 'vector')})"
    return _fixed(namer, term, shape)


def _fixed(namer: Namer, term: PaperTerm, kind: str) -> str:
    stems = stems_in(term)
    if not stems.isdisjoint(namer.bound) or namer.hidden(stems) or namer.is_random(term):
        raise Untranslatable
    if term.kind == "name":
        namer.is_loose |= bool(term.parts) or term.value == "I"
        return namer.name((kind, term), term, kind)
    namer.is_loose = namer.has_unknown = True
    name = namer.name((kind, term), f"U{len(namer.unknowns) + 1}", kind)
    namer.unknowns[name], namer.written[name] = latex(term), term
    return name


def norm(namer: Namer, term: PaperTerm) -> str:
    (inside,), order = term.parts, _ORDERS.get(term.value, term.value)
    is_plain = len(namer.kinds.norms) < 2 or has_entries(namer.kinds, inside)
    if re.fullmatch("oo|[1-9]", order) and namer.kinds.shape(inside) == "vector" and is_plain:
        with suppress(Untranslatable):
            namer.is_loose |= not term.value
            return f"norm({linear(namer, inside)}, {order})"
    term = term._replace(value=order) if term.value else term
    letters = re.findall(r"\\[A-Za-z]+|[A-Za-z]", term.value.replace(r"\mathrm{op}", "").replace("oo", ""))
    moved = [PaperTerm("name", each) for each in letters if each in namer.kinds.bound]  # as t is in ‖x‖_{V_t}
    return f"abs({namer.unknown(node('unknown', term, *moved) if moved else term)})"


def has_entries(kinds: Kinds, vector: PaperTerm) -> bool:
    """Whether its norms of several orders compare as those of ℝ^d are. The L^p norms go the other way."""
    factors, traits = list(factors_in(vector)), kinds.traits

    def may_be_function(x: PaperTerm) -> bool:
        if x.kind != "name":  # a value at a point is none, but ∇u and f ∗ g are
            return x.kind in ("derivative", "unknown") and all(each.kind != "call" for each in walk(x))
        is_known = x.value in {*traits.random, *traits.regular, *traits.functions, *kinds.called}
        return kinds.shape(x) == "vector" and (is_known or is_capital(x) or bool(_FUNCTION.search(x.value)))

    is_declared = any(x.kind == "name" and traits.shapes.get(family_of(x)) in ("vector", "matrix") for x in factors)
    return is_declared or any(x.kind == "transpose" for x in walk(vector)) or not any(map(may_be_function, factors))


def squared_norm(namer: Namer, term: PaperTerm) -> str | None:
    """The square of a Euclidean norm that the formula language cannot hold."""
    (inside,) = term.parts
    if _ORDERS.get(term.value, term.value) != "2" or namer.kinds.shape(inside) != "vector":
        return None
    with suppress(Untranslatable):
        linear(namer, inside)
        return None
    return _multiplied_out(namer, inside, inside, term.value)


def inner_product(namer: Namer, left: PaperTerm, right: PaperTerm) -> str:
    if not namer.kinds.shape(left) == namer.kinds.shape(right) == "vector":
        raise Untranslatable
    with suppress(Untranslatable):
        return f"dot({linear(namer, left)}, {linear(namer, right)})"
    return _multiplied_out(namer, left, right, "2")


def scalar_product(namer: Namer, term: PaperTerm) -> str:
    """A product with vectors in it, whose value is a number."""
    with suppress(Untranslatable):
        return linear(namer, term)
    numbers = [part for part in term.parts if namer.kinds.shape(part) == "scalar"]
    others = [part for part in term.parts if namer.kinds.shape(part) != "scalar"]
    if len(others) == 2 and others[0].kind == "transpose":
        value = inner_product(namer, others[0].parts[0], others[1])
    else:
        value = namer.unknown(node("product", *others))
    return f"({'*'.join([*map(namer.number, numbers), value])})"


def _multiplied_out(namer: Namer, left: PaperTerm, right: PaperTerm, order: str) -> str:
    def product(u: PaperTerm, v: PaperTerm) -> str:
        if u == v:
            return f"abs({namer.unknown(PaperTerm('norm', order, (u,)))})^2"
        return namer.unknown(PaperTerm("bracket", "⟨", tuple(sorted((u, v)))))

    ones, others = _combination(namer, left), _combination(namer, right)
    if max(len(ones), len(others)) > _MOST_TERMS:
        raise Untranslatable
    return f"({' + '.join(f'{a}*{b}*{product(u, v)}' for a, u in ones for b, v in others)})"


def _combination(namer: Namer, term: PaperTerm) -> list[tuple[str, PaperTerm]]:
    """Coefficients, and the vectors that they multiply."""
    shape, (kind, _, parts) = namer.kinds.shape, term
    if kind == "sum" and all(shape(part) == "vector" for part in parts):
        return [pair for part in parts for pair in _combination(namer, part)]
    vectors = [part for part in parts if shape(part) != "scalar"]
    if (
        kind not in ("negative", "product", "fraction")
        or len(vectors) != 1
        or (kind == "fraction" and vectors != [parts[0]])
    ):
        return [("1", term)]
    scale = "*".join(namer.number(part) for part in parts if part not in vectors) or "(-1)"
    return [(f"({c}{'/' if kind == 'fraction' else '*'}{scale})", u) for c, u in _combination(namer, vectors[0])]
