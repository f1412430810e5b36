"""Identities of suprema and infima: what may leave them, and the dual norm."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.dependence import hidden_in, running_in
from boundcalc.checking.papers.rewriting.laws.points import (
    DIRECTIONS,
    depends_on,
    factors_of,
    is_extremum,
    is_number,
    sole_variable,
)
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, range_of, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, identity
from boundcalc.syntax.document.building import ZERO, combined, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.matrices import is_capital, is_exponential

_DUALS = {"2": "2", "1": r"\infty", r"\infty": "1"}


@identity("a supremum of a constant")
def _of_constant(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """One over θ may move names such as the parts of θ, unless the body has none, or has its own θ or θ′ run."""
    if not is_extremum(term) or len(variables := running_in(term.parts[1])) != 1:
        return None
    body, x = term.parts[0], variables[0]
    if not is_letter(x) or depends_on(body, x, site.kinds) or _has_unknown(body):
        return None
    inner = (
        part for part in walk(body) if is_extremum(part) and is_explicit(part) and stems_in(body) <= stems_in(part)
    )
    is_taken = any(y.removesuffix(r"^{\prime}") == x.value for part in inner for y in running(part))
    return body if is_taken or not stems_in(body) else None


@identity("a factor of a supremum")
def _without_factor(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """One that is not negative comes outside. The normal form takes out only the plainly positive ones."""
    if not is_extremum(term) or len(factors := factors_of(term.parts[0])) < 2 or not is_explicit(term):
        return None
    if (x := sole_variable(term, site)) is None or not all(is_number(each, site.kinds) for each in factors):
        return None
    fixed = [each for each in factors if not depends_on(each, x, site.kinds) and not _has_unknown(each)]
    if is_capital(x):  # it may be the law of a mean
        fixed = [each for each in fixed if all(part.kind != "mean" for part in walk(each))]
    if not any(each.kind not in ("number", "name", "fraction") for each in fixed):
        return None
    fixed = [each for each in fixed if site.is_met(relation(">=", each, ZERO))]
    return combined("product", [*fixed, over(term, combined("product", (x for x in factors if x not in fixed)))])


def _has_unknown(term: PaperTerm) -> bool:
    return any(part.kind == "unknown" for part in walk(term))


@identity("exchanging two suprema")
def _in_order(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    if not is_extremum(term) or not is_extremum(inner := term.parts[0]):
        return None
    if DIRECTIONS[term.value] != DIRECTIONS[inner.value] or latex(term.parts[1]) <= latex(inner.parts[1]):
        return None
    is_apart = all(
        running(a).isdisjoint(range_of(b, site.kinds) | running(b)) and is_explicit(over(a, inner.parts[0]))
        for a, b in ((term, inner), (inner, term))
    )
    return over(inner, over(term, inner.parts[0])) if is_apart else None


@identity("an increasing function of a supremum")
def _through_function(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """It comes outside. But the infimum of exponentials may be 0, so there it goes inside."""
    if is_exponential(term) and term.parts[-1][:2] == ("operator", r"\inf") and is_number(term, site.kinds):
        infimum = term.parts[-1]
        return over(infimum, PaperTerm("function", r"\exp", infimum.parts[:1]))
    if not is_extremum(term) or not is_number(term, site.kinds):
        return None
    body = term.parts[0].parts[0] if term.parts[0].kind == "guess" else term.parts[0]
    if is_exponential(body):
        return PaperTerm("function", r"\exp", (over(term, body.parts[-1]),)) if term.value != r"\inf" else None
    if body.kind == "power" and not stems_in(body.parts[1]) and site.is_met(relation(">", body.parts[1], ZERO)):
        if not site.at(site.around.within(term)).is_met(relation(">=", body.parts[0], ZERO)):
            return None
    elif body[:2] not in (("function", r"\log"), ("function", r"\sqrt")):
        return None
    return body._replace(parts=(over(term, body.parts[0]), *body.parts[1:]))


@identity("the dual norm")
def _dual_norm(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """The ball is taken not to be empty. A capital may be a matrix, whose norms have other duals."""
    if not is_extremum(term) or term.parts[2].parts:
        return None
    match term.parts[1].parts:
        case (*named, PaperTerm("relation", "<=" | "=", (PaperTerm("norm", label, (w,)), radius))):
            spaces = (each for each in named if each != w)
            if any(
                each.value != "in"
                or each.parts[0] != w
                or not latex(each.parts[1]).startswith(r"\mathbb{R}^{")
                or "+" in latex(each)
                for each in spaces
            ):
                return None
        case _:
            return None
    label, body, kinds = label or "2" * site.is_euclidean, term.parts[0], site.kinds
    is_upper = DIRECTIONS[term.value] == "<="
    if label not in _DUALS or not is_letter(w) or is_capital(w) or kinds.shape(w) != "vector":
        return None
    is_labelled = radius.kind == "name" and radius.parts == (w,)  # as in B_w
    if (depends_on(radius, w, kinds) and not is_labelled) or hidden_in(body, frozenset({w.value}), kinds.traits):
        return None
    if is_upper and body[:2] == ("bracket", "|") and len(body.parts) == 1:
        body = body.parts[0]
    if (other := coefficient(body, w, site)) is None or kinds.shape(radius) != "scalar":
        return None
    value = node(
        "product", radius, PaperTerm("norm", _DUALS[label] if term.parts[1].parts[-1].parts[0].value else "", (other,))
    )
    return value if is_upper else node("negative", value)


def coefficient(term: PaperTerm, w: PaperTerm, site: LawSite) -> PaperTerm | None:
    """The vector v for which it is ⟨w, v⟩."""
    shape = site.kinds.shape

    def is_fixed(part: PaperTerm) -> bool:
        return w.value not in stems_in(part)

    match term:
        case PaperTerm("bracket", "⟨", (a, b)) | PaperTerm("product", _, (PaperTerm("transpose", _, (a,)), b)):
            other = b if a == w else a if b == w else None
            return other if other and is_fixed(other) and shape(other) == "vector" else None
        case PaperTerm("product", _, (PaperTerm("transpose", _, (a,)), *after)) if a == w:
            return other if is_fixed(other := combined("product", after)) and shape(other) == "vector" else None
        case PaperTerm("sum" | "negative" | "guess", _, parts):
            found = [each for part in parts if (each := coefficient(part, w, site))]
            return term._replace(parts=tuple(found)) if len(found) == len(parts) else None
        case PaperTerm("operator", r"\sum", (body, *limits)) if all(map(is_fixed, limits)):
            return (inner := coefficient(body, w, site)) and over(term, inner)
        case PaperTerm("product" | "fraction"):
            factors = factors_of(term)
            numbers = [each for each in factors if is_fixed(each) and shape(each) == "scalar"]
            rest = combined("product", (each for each in factors if each not in numbers))
            if numbers and (inner := coefficient(rest, w, site)):
                return node("product", *numbers, inner)
    return None
