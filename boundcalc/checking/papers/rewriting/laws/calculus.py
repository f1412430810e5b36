"""Identities of derivatives and integrals. Each is used at the sign, on what the paper defines or writes out there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.forms.derivatives import UNDER_MEAN
from boundcalc.checking.papers.rewriting.instantiation import ARITHMETIC
from boundcalc.checking.papers.rewriting.laws.differentiation import (
    DOT,
    PRIME,
    Differentiation,
    NoDerivative,
    has_plain_indices,
    is_by_argument,
    may_hide_matrices,
    number,
    outer_derivative,
    underived,
)
from boundcalc.checking.papers.rewriting.laws.ranges import over, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, because, identity, law
from boundcalc.syntax.document.building import INFINITY, ONE, TWO, ZERO, relation, smaller_first
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS

_RULES, _FUNDAMENTAL = "the rules of differentiation", "the fundamental theorem of calculus"
_SMOOTH = r"\text{that what is differentiated is differentiable there}"
_UNDER_INTEGRAL = r"\text{that the derivative is by a parameter, and may be taken under the integral}"


@identity(_RULES)
def _with_primes(term: PaperTerm, site: LawSite) -> Replacement | None:
    return _differentiated(term, site, PRIME)


@identity(_RULES)
def _with_dots(term: PaperTerm, site: LawSite) -> Replacement | None:
    return _differentiated(term, site, DOT) if term.kind == "derivative" and term.value != r"\nabla" else None


def _differentiated(term: PaperTerm, site: LawSite, mark: str) -> Replacement | None:
    if term.kind != "derivative" and not (term.kind == "call" and r"\prime" in term.parts[0].value):
        return None
    rules = Differentiation(site, mark)
    with suppress(NoDerivative, LookupError):
        if (found := rules.value_of(term)) != term:
            return Replacement(found, rules.grounds + because(presumed=[_SMOOTH]))
    return None


@identity("the chain rule")
def _of_an_outer_function(term: PaperTerm, site: LawSite) -> Replacement | None:
    """∇ log p = ∇p/p, whatever the variable is. In ∇ log f(2x), the 2 may or may not be differentiated."""
    if term.kind != "derivative" or (term.value != r"\nabla" and not term.parts[1].parts):
        return None
    operand, variables, order = term.parts
    if all(part.kind in ARITHMETIC and part.kind != "constant" for part in walk(operand)):  # π may be a policy
        return Replacement(ZERO, because()) if ZERO not in order.parts else None

    def at(inner: PaperTerm, order: PaperTerm = order) -> PaperTerm:
        new = term._replace(parts=(inner, variables, order))
        return found.term if isinstance(found := _of_an_outer_function(new, site), Replacement) else new

    if (
        _has_inner_arithmetic(operand)
        or site.kinds.shape(operand) != "scalar"
        or may_hide_matrices(operand, site.kinds)
    ):
        return None
    if operand.kind == "negative":
        return Replacement(node("negative", at(operand.parts[0])), because())
    if (outer := outer_derivative(operand)) is None or site.kinds.shape(outer[0]) != "scalar":
        return None
    inner, slope = outer
    if not order.parts and len(variables.parts) < 2:
        return Replacement(node("product", slope, at(inner)), because(presumed=[_SMOOTH]))
    if order.parts == (TWO,) and term.value == r"\nabla" and operand.value == r"\log":
        score = node("product", slope, at(inner, node("list")))
        square = node("product", score, node("transpose", score))
        found = node("sum", node("product", slope, at(inner)), node("negative", square))
        return Replacement(found, because(presumed=[_SMOOTH]))
    return None


def _has_inner_arithmetic(term: PaperTerm) -> bool:
    return any(x.kind in ARITHMETIC for call in walk(term) if call.kind == "call" for x in call.parts[1:])


@identity("Leibniz's rule")
def _under_an_integral(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Of a function of several arguments, over a range or a law that shows no name."""
    if term.kind != "derivative" or (outer := term.parts[0])[:2] not in (("operator", r"\int"), ("mean", "E")):
        return None
    body, limits = outer.parts[0], stems_in(node("list", *outer.parts[1:]))
    own = running(outer) if outer.kind == "operator" else frozenset()
    is_plain = body.kind == "call" and len(body.parts) > 2 and all(x.kind != "call" for x in body.parts[1:])
    if not is_plain or _has_inner_arithmetic(body) or limits - own or own & stems_in(term.parts[1]):
        return None
    traits, stems = site.kinds.traits, stems_in(body)
    if outer.kind == "mean" and (term.parts[1].parts or traits.random & (stems | traits.behind(stems))):
        return None  # the law may vary with that variable
    presumed = UNDER_MEAN if outer.kind == "mean" else _UNDER_INTEGRAL
    return Replacement(over(outer, term._replace(parts=(body, *term.parts[1:]))), because(presumed=[presumed]))


@identity("Fermat's rule")
def _at_an_optimiser(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The gradient vanishes at an optimiser over the whole space."""
    if term[:2] != ("derivative", r"\nabla") or term.parts[0].kind != "call" or term.parts[2].parts:
        return None
    (head, *points), variables = term.parts[0].parts, term.parts[1].parts
    for fact in site.facts() if len(points) == 1 and has_plain_indices(head) else ():
        if fact.term.value not in ("<=", ">=") or len(fact.variables) != 1:
            continue
        (x,), sides = fact.variables, set(fact.term.parts)
        is_free = all(
            each.value == "in" and each.parts[0] == x and _is_space(each.parts[1]) for each in fact.conditions
        )
        is_free &= x.value not in INDEX_LETTERS | site.kinds.traits.counted | stems_in(term.parts[0])
        if (
            is_free
            and sides == {term.parts[0], node("call", head, x)}
            and (is_by_argument(term) or (variables == (x,) and x.value not in stems_in(head)))
        ):
            inside = rf"{latex(points[0])} \text{{ to be interior to the set on which it optimises }} {latex(head)}"
            return Replacement(ZERO, because(fact, presumed=[_SMOOTH, inside]))
    return None


def _is_space(members: PaperTerm) -> bool:
    return bool(re.fullmatch(r"\{?\\mathbb\{R\}\}?(\^\{[\w ]+\})?", latex(members)))


def _definite(term: PaperTerm) -> tuple[PaperTerm, PaperTerm, PaperTerm, PaperTerm] | None:
    """The integrand, the variable and the two limits. Under dμ or dW, no law of Riemann's integral holds."""
    if term[:2] != ("operator", r"\int") or len(term.parts[1].parts) != 1 or len(term.parts[2].parts) != 1:
        return None
    (where,), (upper,) = term.parts[1].parts, term.parts[2].parts
    is_plain = where.value == "=" and is_letter(x := where.parts[0]) and x.value.islower() and x.value != r"\mu"
    return (term.parts[0], *where.parts, upper) if is_plain else None  # type: ignore[return-value]


@identity(_FUNDAMENTAL)
def _of_a_derivative(term: PaperTerm, site: LawSite) -> Replacement | None:
    if (found := _definite(term)) is None or any(INFINITY in walk(end) for end in found[2:]):
        return None
    body, x, lower, upper = found
    body, presumed = body.parts[0] if body.kind == "guess" else body, list[str]()
    if body.kind == "derivative" and body.value != r"\nabla" and body.parts[1:] == (node("list", x), node("list")):
        primitive = body.parts[0]
        calls = (part.parts for part in walk(primitive) if part.kind == "call")
        if body.value != "d" and any(sum(x.value in stems_in(each) for each in call) > 1 for call in calls):
            return None  # ∂/∂t f(x(t), t) may hold x(t) fixed
    elif body.kind == "call" and body.parts[1:] == (x,) and x.value not in stems_in(body.parts[0]):
        if (head := underived(body.parts[0], PRIME) or underived(body.parts[0], DOT)) is None:
            return None
        primitive = node("call", head, x)
        presumed = [rf"{latex(body.parts[0])} \text{{ to be the derivative of }} {latex(head)}"]
    else:
        return None
    if x.value not in stems_in(primitive) or hidden_in(primitive, frozenset({x.value}), site.kinds.traits):
        return None
    presumed.append(rf"{latex(primitive)} \text{{ to be a continuously differentiable function of }} {latex(x)}")
    with suppress(LookupError):
        last, first = (substituted(primitive, {x: end}) for end in (upper, lower))
        return Replacement(node("sum", last, node("negative", first)), because(presumed=presumed))
    return None


@identity("the integral of a power")
def _of_a_power(term: PaperTerm, site: LawSite) -> Replacement | None:
    """An integrand that is homogeneous of degree p for x > 0 is its value at 1, times x^p."""
    if (found := _definite(term)) is None or found[1].value not in stems_in(found[0]):
        return None
    body, x, *ends = found
    if (degree := _degree(body, x, site)) is None or hidden_in(body, frozenset({x.value}), site.kinds.traits):
        return None
    others = sorted({latex(each) for each in walk(body) if each.kind == "name"} - {latex(x)})
    values, presumed = [], [rf"{', '.join(others)} \text{{ not to vary with }} {latex(x)}"] * bool(others)
    is_polynomial = degree >= 0 and not any(map(_is_root, walk(body)))
    for end in ends:
        if INFINITY in walk(end) or end == ZERO:
            if not ((end == ZERO and degree > -1) or (end == INFINITY and degree < -1)):
                return None
            values.append(ZERO)
            continue
        if not is_polynomial and not site.is_met(sign := relation(">=" if degree > -1 else ">", end, ZERO)):
            if end.kind != "name" or stems_in(end) & site.around.moving or _is_negative(end, site):
                return None
            presumed.append(latex(sign))
        power = node("fraction", node("power", end, number(degree + 1)), number(degree + 1))
        values.append(PaperTerm("function", r"\log", (end,)) if degree == -1 else power)
    change = node("sum", values[1], node("negative", values[0]))
    return Replacement(node("product", substituted(body, {x: ONE}), change), because(presumed=presumed))


def _is_root(term: PaperTerm) -> bool:
    return term.value == r"\sqrt" or (term.kind == "power" and not term.parts[1].value.isdecimal())


def _is_negative(x: PaperTerm, site: LawSite) -> bool:
    """Whether it is said to be below 0, or below something negative."""
    pairs = (smaller_first(f.term) for f in site.facts() if f.term.value in ORDERS)
    return any(small == x and (large == ZERO or large.kind == "negative") for small, large in pairs)


def _degree(term: PaperTerm, x: PaperTerm, site: LawSite) -> Fraction | None:
    kind, value, parts = term
    if term == x:
        return Fraction(1)
    if site.kinds.shape(term) != "scalar" or kind not in (*ARITHMETIC, "name"):
        return None
    if kind == "name":
        return None if x.value in stems_in(term) or value in "fgh" else Fraction(0)
    degrees = [each for part in parts if (each := _degree(part, x, site)) is not None]
    if len(degrees) < len(parts) or not any(degrees):
        is_constant = len(degrees) == len(parts) and x.value not in stems_in(term)
        return Fraction(0) if is_constant else None
    if kind in ("product", "negative", "guess", "fraction"):
        return degrees[0] - degrees[1] if kind == "fraction" else sum(degrees, Fraction(0))
    exponent = Fraction(1, 2) if value == r"\sqrt" else _rational(parts[1]) if kind == "power" else None
    return None if exponent is None else degrees[0] * exponent


def _rational(term: PaperTerm) -> Fraction | None:
    values = [each for part in term.parts if (each := _rational(part))]
    if term.kind == "number":
        return Fraction(term.value)
    if term.kind in ("negative", "fraction") and len(values) == len(term.parts):
        return -values[0] if term.kind == "negative" else values[0] / values[1]
    return None


@identity("the length of an interval")
def _of_an_indicator(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """∫₀^∞ 1{x < a} dx is a, if that is not negative."""
    if (found := _definite(term)) is None or found[0].kind != "indicator" or found[2:] != (ZERO, INFINITY):
        return None
    (event,), x = found[0].parts, found[1]
    if event.kind != "relation" or event.value not in ("<", "<=", ">", ">="):
        return None
    small, large = smaller_first(event)
    is_fixed = x.value not in stems_in(large) and not hidden_in(large, frozenset({x.value}), site.kinds.traits)
    is_even = large.kind == "power" and large.parts[1].kind == "product" and _is_twice_an_index(large.parts[1])
    return large if small == x and is_fixed and (is_even or site.is_met(relation(">=", large, ZERO))) else None


def _is_twice_an_index(product: PaperTerm) -> bool:
    return len(product.parts) == 2 and product.parts[0] == TWO and latex(product.parts[1]) in set("ijklmn")


@law
def _joined_ranges(link: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Of two integrals of one integrand, where the second starts at the end of the first."""
    integrals = {part: found for part in outer_parts(link) if (found := _definite(part))}
    for one, other in permutations(integrals, 2):
        (body, x, lower, middle), (*same, start, upper) = integrals[one], integrals[other]
        if same == [body, x] and middle == start and x.value not in stems_in(node("list", lower, middle, upper)):
            whole = one._replace(parts=(*one.parts[:2], other.parts[2]))
            yield "joining two ranges", relation("=", node("sum", one, other), ZERO if lower == upper else whole)


@law
def _integrated(link: PaperTerm, site: LawSite) -> Iterator[Law]:
    """An equation d/dt F = g, integrated over the range of an integral of the link."""
    ranges = [(part, found) for part in outer_parts(link) if (found := _definite(part))]
    for fact in site.facts() if ranges else ():
        if fact.term[:2] != ("relation", "=") or fact.conditions or fact.term.parts[0].kind != "derivative":
            continue
        change, rate = fact.term.parts
        t = next(iter(change.parts[1].parts), ZERO)
        if not is_letter(t) or any(each.term.value == "=" and t in each.term.parts for each in site.facts()):
            continue
        for integral, (body, x, lower, upper) in ranges:
            with suppress(LookupError):
                is_same = substituted(rate, {t: x}) == body and (x == t or x.value not in stems_in(rate))
                whole = integral._replace(parts=(change, node("list", relation("=", t, lower)), node("list", upper)))
                is_shown = not hidden_in(rate, frozenset({t.value, x.value}), site.kinds.traits)
                if is_same and is_shown and isinstance(value := _of_a_derivative(whole, site), Replacement):
                    throughout = rf"{latex(fact.term)} \text{{ throughout the range of the integral}}"
                    grounds = value.grounds + because(_FUNDAMENTAL, fact, presumed=[throughout])
                    yield grounds, relation("=", integral, value.term)
