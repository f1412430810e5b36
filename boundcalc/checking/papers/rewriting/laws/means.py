"""Jensen, Cauchy and Schwarz, covariances and the tower property. Each mean of the link is taken to be finite."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.forms.draws import processes_in
from boundcalc.checking.papers.rewriting.laws.expectations.averaging import swapped, with_known_outside
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging, bound_in
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, because, identity, law
from boundcalc.syntax.document.building import TWO, mean_of, relation
from boundcalc.syntax.document.terms import DOTS, PaperTerm, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds, label_of, outside_means

JENSEN = "Jensen's inequality"
_VARIABLE = re.compile(
    r"[WXYZ]|(?:[wx]|\\theta)$|\\mathcal *\{?[FG]"
)  # a random variable or a σ-algebra, by its letter
_CURVATURES = {
    r"\sqrt": "<=",
    r"\log": "<=",
    r"\exp": ">=",
}  # how the mean of the function compares with it at the mean
_MOST_MEANS = 4
_COVARIANCES = (r"\mathrm{Cov}", r"\mathrm{cov}", r"\Cov")


@law
def _of_means(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    kinds = site.kinds
    parts = [part for part in dict.fromkeys(outer_parts(goal)) if part.parts and kinds.shape(part.parts[0]) == "scalar"]
    for part in parts:
        if part[:2] == ("mean", "E"):
            yield from ((JENSEN, each) for each in _of_mean(part, kinds))
    means = [part for part in parts if part[:2] == ("mean", "E")]
    for one, other in combinations(means[:_MOST_MEANS], 2):
        if one.parts[1:] == other.parts[1:]:
            yield from (("the Cauchy–Schwarz inequality", each) for each in _of_two_means(one, other, site))


def _of_two_means(one: PaperTerm, other: PaperTerm, site: LawSite) -> Iterator[PaperTerm]:
    """E|ab|ᵖ ≤ √(E a²ᵖ) √(E b²ᵖ)."""
    match one.parts[0], other.parts[0]:
        case PaperTerm("power", _, (a, twice)), PaperTerm("power", _, (b, again)) if twice == again:
            if not site.kinds.shape(a) == site.kinds.shape(b) == "scalar":
                return
        case _:
            return
    roots = node("product", *(PaperTerm("function", r"\sqrt", (each,)) for each in (one, other)))
    both = node("product", a, b)
    size = PaperTerm("bracket", "|", (both,))
    if twice == TWO:
        bodies = [size, both]
        if a.kind == b.kind == "norm" and a.value == b.value and a.value in ("2", *[""] * site.is_euclidean):
            vectors = a.parts[0], b.parts[0]
            bodies += [PaperTerm("bracket", "⟨", vectors)] * all(site.kinds.shape(x) == "vector" for x in vectors)
        yield from (relation("<=", over(one, body), roots) for body in bodies)
        yield relation("<=", PaperTerm("bracket", "|", (over(one, bodies[-1]),)), roots)
        yield relation("<=", node("power", over(one, bodies[-1]), TWO), node("product", one, other))
    elif twice == node("product", TWO, *twice.parts[-1:]) and site.is_met(
        PaperTerm("property", "integer", twice.parts[1:])
    ):
        yield relation("<=", over(one, node("power", size, twice.parts[1])), roots)


def _of_mean(mean: PaperTerm, kinds: Kinds) -> Iterator[PaperTerm]:
    body = mean.parts[0]
    if body.kind == "function" and body.value in _CURVATURES and kinds.shape(body.parts[0]) == "scalar":
        yield relation(_CURVATURES[body.value], mean, body._replace(parts=(over(mean, body.parts[0]),)))
    if body[:2] == ("bracket", "|") and len(body.parts) == 1 and kinds.shape(body.parts[0]) == "scalar":
        yield relation(">=", mean, over(body, over(mean, body.parts[0])))
    if body.kind == "norm" and body.value in ("", "1", "2", r"\infty"):
        yield relation(">=", mean, over(body, over(mean, body.parts[0])))
    if body.kind == "power" and body.parts[0] == PaperTerm("constant", "e"):
        yield relation(">=", mean, node("power", body.parts[0], over(mean, body.parts[1])))
    if body.kind == "power" and body.parts[1] == TWO and kinds.shape(base := body.parts[0]) == "scalar":
        for size in base, PaperTerm("bracket", "|", (base,)):
            yield relation("<=", over(mean, size), PaperTerm("function", r"\sqrt", (mean,)))
            yield relation("<=", node("power", over(mean, size), TWO), mean)


@identity("the tower property")
def _tower(term: PaperTerm, site: LawSite) -> PaperTerm | Replacement | None:
    """Only where neither mean names a law, and the outer one has no condition."""
    if term[:2] != ("mean", "E") or label_of(term) != "|":
        return None
    match term.parts[0]:
        case PaperTerm("mean", "E" | "P", (body, law, given)) as inner if given.parts and not law.parts:
            return inner._replace(parts=(body, *term.parts[1:])) if _is_no_event(given, site) else None
        case PaperTerm("product", _, factors) as whole:
            for at, factor in enumerate(factors):
                if factor[:2] == ("mean", "E") and _tower(mean_of(factor), site) and factor.parts[2].parts:
                    known = Averaging(factor, site)
                    if all(map(known.is_fixed, factors[:at] + factors[at + 1 :])):
                        body = whole._replace(parts=(*factors[:at], factor.parts[0], *factors[at + 1 :]))
                        return known.result(mean_of(body))
    return None


@identity("the tower property")
def _by_stated_condition(term: PaperTerm, site: LawSite) -> Replacement | None:
    """E[⟨g, x⟩] is E[⟨m, x⟩], where E[g | G] = m is stated and x is known given G."""
    if term[:2] != ("mean", "E") or label_of(term) != "|":
        return None
    for fact in _conditional_facts(site):
        stated, value = fact.term.parts
        if fact.term.value == "=" and stated.parts[0] in walk(term) and not bound_in(term) & stems_in(fact.term):
            mean = Averaging(over(stated, term.parts[0]), site)
            if stated in walk(body := with_known_outside(mean)):
                body = swapped(body, {stated: value})
                return Replacement(
                    mean_of(body) if not _is_constant(body, stated, site) else body, mean.grounds + because(fact)
                )
    return None


def _is_constant(term: PaperTerm, stated: PaperTerm, site: LawSite) -> bool:
    """Of what a conditional mean is stated to be. That a link has it under no mean may be the very mistake."""
    varying = processes_in(term, stated.parts[2], site.kinds)
    return all(site.kinds.is_parameter(x) and x not in varying for x in outside_means(term))


def _conditional_facts(site: LawSite) -> Iterator[PaperStatement]:
    """Those on a mean given some variables, which hold almost surely."""
    for fact in site.facts():
        if (
            fact.term.kind == "relation"
            and fact.term.value in ("=", "<=", ">=")
            and not (fact.on_event or fact.conditions)
        ):
            left = fact.term.parts[0]
            if left[:2] == ("mean", "E") and not left.parts[1].parts and _is_no_event(left.parts[2], site):
                yield fact


def _is_no_event(given: PaperTerm, site: LawSite) -> bool:
    return bool(given.parts) and _is_variables(given) and stems_in(given).isdisjoint(site.kinds.traits.events)


@law
def _of_conditions(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    means = [part for part in dict.fromkeys(outer_parts(goal)) if part.kind == "mean" and not part.parts[1].parts]
    for fact in _conditional_facts(site) if means else ():
        stated, bound = fact.term.parts
        if mean_of(stated.parts[0]) in means:
            averaged = bound if _is_constant(bound, stated, site) else mean_of(bound)
            yield because(fact, "the tower property"), relation(fact.term.value, mean_of(stated.parts[0]), averaged)
    for mean in means:
        body, _, given = mean.parts
        if mean.value in ("E", "P") and len(given.parts) == 1 and (chance := mean_of(given.parts[0], "P")) in means:
            factor = body if mean.value == "E" else node("indicator", body)
            joint = mean_of(node("product", node("indicator", given.parts[0]), factor))
            yield "conditioning on an event", relation("=", node("product", chance, mean), joint)
        if mean == mean_of(body) and body[:2] == ("mean", "Var") and not body.parts[1].parts:
            between = mean_of(body._replace(value="E"), "Var")
            if _is_no_event(body.parts[2], site):
                total = relation("=", mean_of(body.parts[0], "Var"), node("sum", mean, between))
                yield "the law of total variance", total


@identity("the definition of a covariance")
def _covariance(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """A name that would be taken for a parameter only since it stands under no mean may be what varies."""
    if term.kind != "call" or term.parts[0].value not in _COVARIANCES or term.parts[0].parts or term.parts[3:]:
        return None
    kinds, arguments = site.kinds, term.parts[1:]
    alone = Kinds(mean_of(term), [], [], kinds.traits)
    if any(kinds.is_parameter(x) and not alone.is_parameter(x) for x in stems_in(node("list", *arguments))):
        return None
    shapes = set(map(kinds.shape, arguments))
    if shapes not in ({"scalar"}, {"vector"}) or any(x.kind in ("unknown", "relation") for x in walk(term)):
        return None
    one, other = arguments[0], arguments[-1] if shapes == {"scalar"} else node("transpose", arguments[-1])
    apart = node("product", mean_of(one), mean_of(other))
    return node("sum", mean_of(node("product", one, other)), node("negative", apart))


def _is_variables(condition: PaperTerm) -> bool:
    """Whether it is no event. Given an event, a mean is a number, and its own mean is that number again."""
    if condition.kind == "list":
        return all(map(_is_variables, condition.parts))
    is_small = condition.value[:1] not in "WXYZ" and "mathcal" not in condition.value
    is_value = is_small and all(index.kind == "number" for index in condition.parts)  # of X, as x and x_0 are
    return condition == DOTS or (condition.kind == "name" and bool(_VARIABLE.match(condition.value)) and not is_value)
