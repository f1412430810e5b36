"""Identities of the ranges of sums and products. They bring those of one link to the same ends, so that they cancel."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.laws.points import (
    Offset,
    at_most,
    at_point,
    between,
    conditions_at,
    depends_on,
    ends_of,
    factors_of,
    granted,
    is_number,
    offset_of,
    sole_variable,
)
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, Rewritten, because, identity
from boundcalc.checking.papers.rewriting.scopes import parts_with_scopes
from boundcalc.checking.papers.usual import COUNTS
from boundcalc.syntax.document.building import INFINITY, ONE, combined, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS

_KINDS = {r"\sum": "sum", r"\prod": "product"}
_MOST_TERMS, _MOST_PEELED = 8, 3


class _RunningSum(NamedTuple):
    """A sum or a product over consecutive integers."""

    term: PaperTerm
    x: PaperTerm
    lower: Offset
    upper: Offset
    site: LawSite

    def part(self, lower: PaperTerm, upper: PaperTerm) -> PaperTerm:
        return between(self.term, self.term.parts[0], self.x, lower, upper)

    def at(self, point: PaperTerm) -> PaperTerm:
        return at_point(self.term.parts[0], self.x, point, self.site.kinds)

    def made_of(self, parts: list[PaperTerm], *conditions: PaperTerm) -> Replacement | None:
        grounds = granted(self.site, *(each for each in conditions if INFINITY not in each.parts))
        return None if grounds is None else Replacement(combined(_KINDS[self.term.value], parts), grounds)


def _commutes(term: PaperTerm, site: LawSite) -> bool:
    """Whether it is a sum, or a product of numbers."""
    return term.kind == "operator" and term.value in _KINDS and (term.value == r"\sum" or is_number(term, site.kinds))


def _run_of(term: PaperTerm, site: LawSite) -> _RunningSum | None:
    x = sole_variable(term, site) if _commutes(term, site) else None
    ends = x and ends_of(term, x)
    return _RunningSum(term, x, offset_of(ends[0]), offset_of(ends[1]), site) if x and ends else None


def _everywhere(
    term: PaperTerm, site: LawSite, rule: Callable[[PaperTerm, LawSite], Replacement | None]
) -> Replacement:
    """The rule at each operator, innermost first."""
    if not any(part.kind == "operator" for part in walk(term)):
        return Replacement(term, Rewritten())
    parts, grounds = list(term.parts), Rewritten()
    for at, scope in parts_with_scopes(term, site.around) if term.kind != "derivative" else ():
        parts[at], more = _everywhere(parts[at], site.at(scope), rule)
        grounds += more
    term = term._replace(parts=tuple(parts))
    with suppress(LookupError):
        if term.kind == "operator" and (found := rule(term, site)):
            return Replacement(found.term, grounds + found.grounds)
    return Replacement(term, grounds)


def _runs_in(term: PaperTerm, site: LawSite) -> list[_RunningSum]:
    runs: list[_RunningSum | None] = []
    _everywhere(term, site, lambda part, here: runs.append(_run_of(part, here)))
    return [run for run in runs if run]


@identity("shifting and splitting the range of a sum")
def _aligned(link: PaperTerm, site: LawSite) -> Replacement | None:
    """Only terms that are in a range are split off it, so each has a value."""
    if link.kind != "relation" or not (runs := _runs_in(link, site)):
        return None
    term, grounds = link, Rewritten()
    for step in _shifted, _cut, _peeled:

        def rule(
            part: PaperTerm, here: LawSite, step: _Step = step, runs: list[_RunningSum] = runs
        ) -> Replacement | None:
            return step(run, runs) if (run := _run_of(part, here)) else None

        new, more = _everywhere(term, site, rule)
        term, grounds, runs = new, grounds + more, runs if new == term else _runs_in(new, site)
    return Replacement(term, grounds)


_Step = Callable[[_RunningSum, list[_RunningSum]], Replacement | None]


def _shifted(run: _RunningSum, _: list[_RunningSum]) -> Replacement | None:
    """Each term starts afresh, so that its least index is the variable. A series may converge only as a whole."""
    body, is_finite = run.term.parts[0], INFINITY not in run.upper.rest
    terms = (_terms_of(body) if run.term.value == r"\sum" else factors_of(body)) if is_finite else [body]
    shifts: dict[int, list[PaperTerm]] = {}
    for term in terms:
        shifts.setdefault(min(_offsets(term, run.x), default=0), []).append(term)
    if not any(shifts):
        return None
    parts = []
    for by, alike in shifts.items():
        moved = at_point(combined(_KINDS[run.term.value], alike), run.x, Offset((run.x,), 0).plus(-by), run.site.kinds)
        parts.append(between(run.term, moved, run.x, run.lower.plus(by), run.upper.plus(by)))
    return run.made_of(parts)


def _terms_of(term: PaperTerm) -> list[PaperTerm]:
    if term.kind in ("sum", "guess"):
        return [each for part in term.parts for each in _terms_of(part)]
    is_inner = term[:2] == ("bracket", "⟨") and len(term.parts) == 2
    linear = len(term.parts) if term.kind == "product" or is_inner else int(term.kind in ("negative", "fraction"))
    choices = list(product(*map(_terms_of, term.parts[:linear])))
    return (
        [term._replace(parts=(*each, *term.parts[linear:])) for each in choices]
        if len(choices) <= _MOST_TERMS
        else [term]
    )


def _offsets(term: PaperTerm, x: PaperTerm) -> Iterator[int]:
    """The c of each x + c in it, and of each t − (x + c)."""
    rest, number = offset_of(term) if term.kind in ("sum", "negative") else ((term,), 0)
    if x in rest or node("negative", x) in rest:
        yield number if x in rest else -number
    else:
        yield from (each for part in term.parts if x.value in stems_in(part) for each in _offsets(part, x))


def _cut(run: _RunningSum, runs: list[_RunningSum]) -> Replacement | None:
    """Where another one starts that ends as this does, or where one is known to end that starts as this does."""
    lower, upper = run.lower.plus(0), run.upper.plus(0)
    for other in runs:
        is_tail = other.upper.rest == run.upper.rest and other.lower.rest not in ((), run.lower.rest)
        is_head = other.lower.rest == run.lower.rest and other.upper.rest not in (run.upper.rest, (INFINITY,))
        if other.term.value != run.term.value or not (is_tail and not run.lower.rest or is_head):
            continue
        cut = other.lower if is_tail else offset_of(other.upper.plus(1))
        moving = stems_in(cut.plus(0)) & other.site.around.moving
        if run.x.value in stems_in(cut.plus(0)) or not moving <= run.site.around.moving:
            continue
        fits = at_most(cut.plus(-1), upper)
        if is_tail or upper == INFINITY or run.site.is_met(fits):
            parts = [run.part(lower, cut.plus(-1)), run.part(cut.plus(0), upper)]
            return run.made_of(parts, at_most(lower, cut.plus(0)), fits)
    return None


def _peeled(run: _RunningSum, runs: list[_RunningSum]) -> Replacement | None:
    """Down to what it shares with the others whose ends differ from its own by numbers."""
    alike = [each for each in runs if (each.lower.rest, each.upper.rest) == (run.lower.rest, run.upper.rest)]
    first = max((each.lower.number - run.lower.number for each in alike), default=0)
    last = 0 if INFINITY in run.upper.rest else max((run.upper.number - each.upper.number for each in alike), default=0)
    if min(first, last) < 0 or not 0 < max(first, last) <= _MOST_PEELED:
        return None
    points = [*map(run.lower.plus, range(first)), *map(run.upper.plus, range(1 - last, 1))]
    core = run.part(run.lower.plus(first), run.upper.plus(-last))
    return run.made_of([core, *map(run.at, points)], at_most(run.lower.plus(first - 1), run.upper.plus(-last)))


@identity("reversing a sum")
def _reversed(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """So that the first indexed name, or with none the whole body, counts upwards."""
    if term.kind != "operator" or not (run := _run_of(term, site)) or INFINITY in run.upper.rest:
        return None
    body, down = term.parts[0], node("negative", run.x)
    names = (each for each in walk(body) if each.kind == "name" and each.parts and run.x.value in stems_in(each))
    parts = list(walk(min(names, key=lambda name: name.value, default=body)))
    with suppress(LookupError):
        if 0 < parts.count(down) == parts.count(run.x):
            return over(term, run.at(offset_of(node("sum", run.lower.plus(0), run.upper.plus(0), down)).plus(0)))
    return None


@identity("exchanging two sums")
def _exchanged(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """Σᵢ Σ_{j ≥ i} as Σⱼ Σ_{i ≤ j}, where both end alike."""
    if term[:2] != ("operator", r"\sum") or term.parts[0][:2] != term[:2] or not (outer := _run_of(term, site)):
        return None
    inner = _run_of(term.parts[0], site.at(site.around.within(term)))
    if not inner or inner.lower.rest != (outer.x,) or inner.upper != outer.upper or INFINITY in outer.upper.rest:
        return None
    if (gap := inner.lower.number) < 0 or depends_on(node("list", *term.parts[1:]), inner.x, site.kinds):
        return None
    below = between(term, inner.term.parts[0], outer.x, outer.lower.plus(0), Offset((inner.x,), 0).plus(-gap))
    return between(term, below, inner.x, outer.lower.plus(gap), outer.upper.plus(0))


@identity("a sum without one term")
def _without_exception(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The point may be presumed to lie between two limits, but never in a set."""
    if term[:2] != ("operator", r"\sum") or (found := _exception(term, site)) is None:
        return None
    whole, point = found
    x, body = sole_variable(whole, site), term.parts[0]
    if x is None or x.value in stems_in(point):
        return None
    below = (part.parts[-1] if part.kind == "fraction" else part for part in walk(body) if _is_partial(part))
    if any(x.value in stems_in(each) and stems_in(point) <= stems_in(each) for each in below):
        return None  # the term that is left out may have no value
    with suppress(LookupError):
        conditions = conditions_at(whole, x, point, site)
        if not ends_of(whole, x) and not all(map(site.is_met, conditions)):
            return None
        grounds = granted(site, *(each for each in conditions if each.kind != "property" or not is_letter(point)))
        if not conditions:
            grounds = because(presumed=[rf"{latex(point)} \text{{ to be among the values of }} {latex(x)}"])
        if grounds is not None:
            return Replacement(node("sum", whole, node("negative", at_point(body, x, point, site.kinds))), grounds)
    return None


def _is_partial(term: PaperTerm) -> bool:
    return term.kind == "fraction" or term.value == r"\log" or term.kind == "power" and term.parts[1].kind != "number"


def _exception(term: PaperTerm, site: LawSite) -> tuple[PaperTerm, PaperTerm] | None:
    """The sum with no exception, and the point that was left out."""
    body, where, upper = term.parts
    match where.parts:
        case (PaperTerm("relation", "!=", (x, point)),) if x.value not in site.around.moving:
            if variable := sole_variable(term, site) or (x if x.value > point.value and is_letter(x) else None):
                first = relation("=", variable, ONE) if upper.parts else variable
                return term._replace(parts=(body, node("list", first), upper)), point
        case (*rest, PaperTerm("relation", "!=", (x, point))) if rest:
            whole = term._replace(parts=(body, node("list", *rest), upper))
            return (whole, point) if sole_variable(whole, site) == x else None
        case (PaperTerm("relation", "in", (x, PaperTerm("unknown", _, tokens))),):
            match [each.value if each.kind == "token" else each for each in tokens]:
                case [PaperTerm() as members, r"\setminus", r"\{", PaperTerm() as point, r"\}"]:
                    pass
                case ["[", PaperTerm() as size, "]", r"\setminus", r"\{", PaperTerm() as point, r"\}"]:
                    members = PaperTerm("bracket", "[]", (size,))
                case _:
                    return None
            return term._replace(parts=(body, node("list", relation("in", x, members)), upper)), point
    return None


@identity("a sum with no limits runs as the others do")
def _with_limits(link: PaperTerm, site: LawSite) -> Replacement | None:
    """It takes those of the one range over which the same index of the same name runs elsewhere in the link."""
    bare = (part for part in walk(link) if part.kind == "operator" and _bare_indices(part))
    if link.kind != "relation" or not any(bare):
        return None
    runs = _runs_in(link, site)

    def rule(term: PaperTerm, here: LawSite) -> Replacement | None:
        indices = [x for x in _bare_indices(term) if x.value not in here.around.moving]
        is_pair = bool(indices) and term.parts[1].parts[0].value == "!="
        if is_pair and (len(indices) < 2 or indices[0].value > indices[1].value):
            indices = [x for x in indices if x == term.parts[1].parts[0].parts[0]]
        elif is_pair and not {x.value for x in indices}.isdisjoint(_free_in(link, term)):
            return None
        if not indices or (not is_pair and len(indices) != len(term.parts[1].parts)):
            return None
        body, presumed = term.parts[0], []
        for x in reversed(indices):
            alike = {(run.lower, run.upper) for run in runs if _slots(run.term, run.x) & _slots(term, x)}
            if len(alike) != 1:
                return None
            lower, upper = (end.plus(0) for end in alike.pop())
            if lower != ONE or not _is_full_count(upper, site):
                return None
            body = between(term, body, x, lower, upper)
            if is_pair and x == indices[-1]:
                other = next(each for each in term.parts[1].parts[0].parts if each != x)
                where = node("list", *body.parts[1].parts, relation("!=", x, other))
                body = body._replace(parts=(body.parts[0], where, body.parts[2]))
            presumed.append(rf"{latex(x)} \text{{ to run from }} {latex(lower)} \text{{ to }} {latex(upper)}")
        return Replacement(body, because(presumed=presumed))

    return _everywhere(link, site, rule)


def _is_full_count(end: PaperTerm, site: LawSite) -> bool:
    """Whether nothing suggests that a sum up to it is a partial one."""
    stated = (fact.term for fact in site.facts() if fact.is_hypothesis and fact.term.value in ORDERS)
    is_compared = any(end in each.parts and all(map(is_letter, each.parts)) for each in stated)
    return is_letter(end) and end.value in COUNTS - site.kinds.bound and not is_compared


def _bare_indices(operator: PaperTerm) -> tuple[PaperTerm, ...]:
    """Those of Σ_i, Σ_{i,j} or Σ_{i≠j}."""
    where = operator.parts[1].parts
    letters = where[0].parts if len(where) == 1 and where[0][:2] == ("relation", "!=") else where
    is_bare = all(is_letter(x) and x.value in INDEX_LETTERS | {"s", "t"} for x in letters) and len({*letters}) == len(
        letters
    )
    return letters if is_bare and not operator.parts[2].parts and operator.value != r"\int" else ()


def _free_in(term: PaperTerm, without: PaperTerm) -> frozenset[str]:
    """The stems that are free in it outside that part."""

    def removed(part: PaperTerm) -> PaperTerm:
        return ONE if part == without else part._replace(parts=tuple(map(removed, part.parts)))

    return stems_in(removed(term))


def _slots(operator: PaperTerm, x: PaperTerm) -> set[tuple[str, int]]:
    names = (each for each in walk(operator.parts[0]) if each.kind == "name")
    return {(name.value, at) for name in names for at, index in enumerate(name.parts) if index == x}
