"""The laws of suprema and infima. Each one in the link is taken to be finite."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_over_integers, is_plainly_random
from boundcalc.checking.papers.rewriting.equations import matched, outer_parts
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, is_fixed, over, range_of, relation, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, identity, law
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.terms import (
    PaperTerm,
    is_letter,
    node,
    stems_in,
    substituted,
    variables_in,
    walk,
)
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds
from boundcalc.syntax.document.translation.matrices import is_capital

_DIRECTIONS = {r"\sup": "<=", r"\max": "<=", r"\inf": ">=", r"\min": ">="}
_DUALS = {"2": "2", "1": r"\infty", r"\infty": "1"}
_MOST_EXTREMA = 4


@law
def _of_extrema(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    kinds, parts = site.kinds, list(dict.fromkeys(outer_parts(goal)))
    extrema = [part for part in parts if part.kind == "operator" and part.value in _DIRECTIONS]
    for extremum in extrema:
        yield from _of_extremum(extremum, parts, kinds, site.is_met)
    extrema = [each for each in extrema if kinds.shape(each.parts[0]) == "scalar" and is_explicit(each)]
    for extremum in extrema[:_MOST_EXTREMA]:
        if _may_exchange(extremum, extremum.parts[0], kinds):
            inner = extremum.parts[0]
            exchanged = over(inner, over(extremum, inner.parts[0]))
            yield "an extremum bounds each of its terms", relation(_DIRECTIONS[extremum.value], extremum, exchanged)
    for one, other in combinations(extrema[:_MOST_EXTREMA], 2):
        if one.value == other.value and one.parts[1:] == other.parts[1:]:
            yield from (("the subadditivity of a supremum", each) for each in _of_two_extrema(one, other))


def _may_exchange(extremum: PaperTerm, inner: PaperTerm, kinds: Kinds) -> bool:
    if inner[:2] not in (("mean", "E"), ("operator", r"\sum")) or not is_explicit(over(extremum, inner.parts[0])):
        return False
    if not running(extremum).isdisjoint(range_of(inner, kinds)):
        return False
    if inner.kind == "mean":
        drawn = stems_in(inner.parts[1])
        return is_fixed(extremum, kinds) and drawn.isdisjoint(range_of(extremum, kinds) - set("ijklmn"))
    return is_explicit(inner) and running(inner).isdisjoint(range_of(extremum, kinds) | running(extremum))


def _of_two_extrema(one: PaperTerm, other: PaperTerm) -> Iterator[PaperTerm]:
    sign = _DIRECTIONS[one.value]
    yield relation(sign, over(one, node("sum", one.parts[0], other.parts[0])), node("sum", one, other))
    for whole, part in (one, other), (other, one):
        rest = over(whole, node("sum", whole.parts[0], node("negative", part.parts[0])))
        yield relation(sign, whole, node("sum", rest, part))


def _of_extremum(
    extremum: PaperTerm, parts: list[PaperTerm], kinds: Kinds, is_met: Callable[[PaperTerm], bool]
) -> Iterator[Law]:
    """It is at least, or at most, its body at each point that is known to be in its range."""
    (body, where, _), variables = extremum.parts, variables_in(extremum.parts[1])
    if len(variables) != 1 or len(where.parts) != 1 or not is_letter(x := variables[0]):
        return
    if x.value not in stems_in(body) or hidden_in(body, frozenset({x.value}), kinds.traits):
        return
    ranges = Enclosing().within(extremum).ranges
    if not ranges and not (where.parts == (x,) and x.value in INDEX_LETTERS):
        return
    conditions = [each for each in ranges if not _is_counted(each)]
    conditions += [PaperTerm("property", "integer", (x,))] * is_over_integers(where)
    means = [each for each in walk(body) if each.kind == "mean" and each.value != "M" and x.value in stems_in(each)]
    patterns = [
        each for each in walk(body) if each.kind in ("call", "name") and each.parts and x.value in stems_in(each)
    ]
    found = (matched(pattern, part, variables) for pattern in patterns[:2] for part in parts)
    for point in dict.fromkeys(values[x] for values in found if values):
        if means and any(is_plainly_random(stem, kinds.traits) for stem in stems_in(point)):
            continue  # written under a mean, it would be drawn with the rest
        with suppress(LookupError):
            is_in_range = all(is_met(substituted(each, {x: point})) for each in conditions)
            if is_in_range and (ranges or point.value in INDEX_LETTERS):
                sides = substituted(body, {x: point}), extremum
                step = 1 if extremum.value in (r"\sup", r"\max") else -1
                yield "an extremum bounds each of its terms", relation("<=", *sides[::step])


def _is_counted(condition: PaperTerm) -> bool:
    """Whether it is i ∈ [n], which comes with the inequalities that say the same."""
    return condition.value == "in" and condition.parts[1].value == "[]" and len(condition.parts[1].parts) == 1


@identity("the dual norm")
def _dual_norm(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """The ball is taken not to be empty. A capital may be a matrix, whose norms have other duals."""
    if term[:2] not in (("operator", r"\sup"), ("operator", r"\max")) or term.parts[2].parts:
        return None
    match term.parts[1].parts:
        case (*named, PaperTerm("relation", "<=", (PaperTerm("norm", label, (w,)), radius))) if named in ([], [w]):
            other = _paired_with(w, term.parts[0])
        case _:
            return None
    if other is None or label not in _DUALS or not is_letter(w) or is_capital(w):
        return None
    kinds = site.kinds
    rest = node("list", other, radius)
    if w.value in stems_in(rest) or hidden_in(rest, frozenset({w.value}), kinds.traits):
        return None
    is_real = kinds.shape(w) == kinds.shape(other) == "vector" and kinds.shape(radius) == "scalar"
    return node("product", radius, PaperTerm("norm", _DUALS[label], (other,))) if is_real else None


def _paired_with(w: PaperTerm, product: PaperTerm) -> PaperTerm | None:
    match product:
        case PaperTerm("bracket", "⟨", (a, b)) | PaperTerm("product", _, (PaperTerm("transpose", _, (a,)), b)):
            return b if a == w else a if b == w else None
    return None
