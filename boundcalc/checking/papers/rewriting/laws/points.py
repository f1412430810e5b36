"""The body of an operator at one point of its range, and whether a point is in that range."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_over_integers, is_plainly_random, running_in
from boundcalc.checking.papers.rewriting.equations import instances
from boundcalc.checking.papers.rewriting.forms.operators import moved_with
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Rewritten, because
from boundcalc.checking.papers.usual import COUNTS
from boundcalc.syntax.document.building import INFINITY, ONE, ZERO, combined, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds, runs_over_integers
from boundcalc.syntax.document.translation.names import Untranslatable
from boundcalc.syntax.document.translation.operators import integer_range, variable_of
from boundcalc.syntax.document.translation.shapes import is_identity

_OPPOSITES = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "!=": "=", "in": r"\notin"}
DIRECTIONS = {r"\sup": "<=", r"\max": "<=", r"\inf": ">=", r"\min": ">="}  # of a term to its extremum
_PAIRED = frozenset("ijkl")  # in i < j or i ≠ j, either or both may run


class Offset(NamedTuple):
    """A sum, as its other terms and an integer."""

    rest: tuple[PaperTerm, ...]
    number: int

    def plus(self, number: int) -> PaperTerm:
        size = PaperTerm("number", str(abs(total := self.number + number)))
        parts = (*self.rest, *[size if total > 0 else node("negative", size)] * bool(total))
        return INFINITY if INFINITY in parts else combined("sum", parts)


def offset_of(term: PaperTerm) -> Offset:
    if term.kind == "number" and term.value.isdecimal():
        return Offset((), int(term.value))
    if term.kind == "negative":
        rest, number = offset_of(term.parts[0])
        return Offset(tuple(map(_negated, rest)), -number)
    if term.kind not in ("sum", "guess"):
        return Offset((term,), 0)
    parts, kept = list(map(offset_of, term.parts)), list[PaperTerm]()
    for each in (each for part in parts for each in part.rest):
        kept.remove(_negated(each)) if is_letter(_bare(each)) and _negated(each) in kept else kept.append(each)
    return Offset(tuple(kept), sum(part.number for part in parts))


def _negated(term: PaperTerm) -> PaperTerm:
    return term.parts[0] if term.kind == "negative" else node("negative", term)


def _bare(term: PaperTerm) -> PaperTerm:
    return term.parts[0] if term.kind == "negative" else term


def factors_of(term: PaperTerm) -> list[PaperTerm]:
    """In their order. A denominator gives one for each of its own, as 1/a."""
    if term.kind in ("product", "guess"):
        return [each for part in term.parts for each in factors_of(part)]
    if term.kind == "negative" and term.parts[0] != ONE:
        return [node("negative", ONE), *factors_of(term.parts[0])]
    if term.kind == "fraction":
        return [*factors_of(term.parts[0]), *(node("fraction", ONE, each) for each in factors_of(term.parts[1]))]
    return [term] * (term != ONE)


def is_number(term: PaperTerm, kinds: Kinds) -> bool:
    """Whether nothing suggests that it is a vector or a matrix."""
    if term.kind in ("name", "call"):
        name = term.parts[0] if term.kind == "call" else term
        return kinds.shape(term) == "scalar" and name.value not in kinds.traits.matrices and not is_identity(term)
    is_size = term.kind in ("norm", "trace", "indicator", "bracket") or any(
        kinds.shape(part) == "row" for part in term.parts[:1]
    )
    inner = () if is_size else term.parts[:1] if term.kind in ("operator", "mean") else term.parts
    return kinds.shape(term) == "scalar" and all(is_number(part, kinds) for part in inner)


def is_extremum(term: PaperTerm) -> bool:
    return term.kind == "operator" and term.value in DIRECTIONS


def depends_on(term: PaperTerm, x: PaperTerm, kinds: Kinds) -> bool:
    return x.value in stems_in(term) or bool(hidden_in(term, frozenset({x.value}), kinds.traits))


def sole_variable(operator: PaperTerm, site: LawSite) -> PaperTerm | None:
    """The one letter that runs, if the body shows all that depends on it. In i ≠ j or x ≠ y, both may run."""
    body, where, _ = operator.parts
    x = variable_of(operator, site.around.moving) if len(running_in(where)) == 1 else None
    if x is None or hidden_in(body, frozenset({x.value}), site.kinds.traits):
        return None
    others = moved_with(operator)
    if len(x.value) == 1 and where.parts[0] == relation("!=", x, y := PaperTerm("name", chr(ord(x.value) + 1))):
        others |= {y.value}
    return x if others <= site.around.moving else None


def ends_of(operator: PaperTerm, x: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    """The first and the last of the integers that it runs over."""
    with suppress(Untranslatable):
        ends = integer_range(operator, x)
        if ends and all(x.value not in stems_in(end) for end in ends) and _is_whole(ends[0]):
            return ends if ends[1] == INFINITY or _is_whole(ends[1]) else None
    return None


def is_finite(operator: PaperTerm, x: PaperTerm) -> bool:
    limits = latex(node("list", *operator.parts[1:]))
    is_set = all(each == x or each.value == "in" for each in operator.parts[1].parts) and r"\mathbb" not in limits
    return r"\infty" not in limits and (ends[1] != INFINITY if (ends := ends_of(operator, x)) else is_set)


def _is_whole(end: PaperTerm) -> bool:
    if end.kind in ("sum", "negative", "guess") or (end.kind == "product" and end.parts[0].kind == "number"):
        return all(map(_is_whole, end.parts))
    if end.kind == "name":
        return end.value[0] != "\\" or end.value in (r"\tau", r"\ell")
    return end.value.isdecimal() if end.kind == "number" else end.kind == "bracket" and end.value in ("⌊", "⌈")


def between(operator: PaperTerm, body: PaperTerm, x: PaperTerm, lower: PaperTerm, upper: PaperTerm) -> PaperTerm:
    return operator._replace(parts=(body, node("list", relation("=", x, lower)), node("list", upper)))


def at_point(body: PaperTerm, x: PaperTerm, point: PaperTerm, kinds: Kinds) -> PaperTerm:
    """Raises LookupError where the point would be captured, or be drawn with the rest of a mean."""
    stems = stems_in(point) - {x.value}
    is_random = any(is_plainly_random(stem, kinds.traits) or kinds.is_drawn(stem) for stem in stems)
    for part in walk(body) if point != x else ():
        if part.kind in ("operator", "binder"):
            loose = (each for each in part.parts[1].parts if each.value not in ("=", "in") and each.kind != "name")
            paired = {each.value for each in walk(node("list", *loose))} & _PAIRED
            if x in running_in(part.parts[1]) and len(paired) > 1 or (paired and stems & _PAIRED):
                raise LookupError
            if hidden_in(point, frozenset(each.value for each in running_in(part.parts[1])), kinds.traits):
                raise LookupError
        elif part.kind == "mean" and x.value in stems_in(part):
            drawn = (each.parts[0] if each.kind == "relation" else each for each in part.parts[1].parts)
            if (is_random and part.value != "M") or not (stems | {x.value}).isdisjoint(each.value for each in drawn):
                raise LookupError

    def folded(old: PaperTerm, new: PaperTerm) -> PaperTerm:
        if old in (new, x):
            return new
        new = new._replace(parts=tuple(map(folded, old.parts, new.parts)))
        return offset_of(new).plus(0) if old.kind == "sum" and x in map(_bare, old.parts) else new

    return folded(body, substituted(body, {x: point}))


def conditions_on(operator: PaperTerm, x: PaperTerm) -> list[PaperTerm]:
    """All that its range asks of the variable. Raises LookupError if that is not known."""
    where, whole = operator.parts[1], PaperTerm("property", "integer", (x,))
    if ends := ends_of(operator, x):
        return [whole, relation(">=", x, ends[0]), *[relation("<=", x, ends[1])] * (ends[1] != INFINITY)]
    parts = [part for each in where.parts if each != x for part in (each.parts if each.kind == "and" else (each,))]
    if operator.parts[2].parts or any(
        part.kind != "relation" or part[1:] == ("=", (x, *part.parts[1:])) for part in parts
    ):
        raise LookupError
    is_ordered = any(part.value in ORDERS and x in part.parts for part in parts)
    return [*parts, *[whole] * (is_over_integers(where) or is_ordered and runs_over_integers(operator, x))]


def unwritten_start(operator: PaperTerm, x: PaperTerm) -> list[PaperTerm]:
    """An index that has only an upper limit, as in t ≤ T, may start as late as 1."""
    orders = [part for part in walk(operator.parts[1]) if part.value in ORDERS and x in part.parts]
    is_open = bool(orders) and all(part.parts[part.value[0] == ">"] == x for part in orders)
    is_placed = any(part.value in ("=", "in") and part.parts[:1] == (x,) for part in operator.parts[1].parts)
    return [relation(">=", x, ONE)] * (is_open and not is_placed and x.value in INDEX_LETTERS | {"s", "t"})


def conditions_at(operator: PaperTerm, x: PaperTerm, point: PaperTerm, site: LawSite) -> list[PaperTerm]:
    """Those under which the point is in its range."""
    ends = ends_of(operator, x)
    if ends and ends[0] == ONE and site.is_met(member := relation("in", point, PaperTerm("bracket", "[]", ends[1:]))):
        return [member]
    start = [] if relation("<=", x, point) in operator.parts[1].parts else unwritten_start(operator, x)
    return [at_point(each, x, point, site.kinds) for each in conditions_on(operator, x) + start]


def membership(member: PaperTerm, site: LawSite) -> Rewritten | None:
    """Why a point is in a set, also where that is said of each term of a sequence."""
    if site.is_met(member):
        return Rewritten()
    for fact in site.facts():
        is_akin = fact.variables and fact.term.value == "in" and fact.term.parts[0] not in fact.variables
        if is_akin and member in instances(fact, member, site.around, site.kinds, site.holds):
            return because(fact)
    return None


def granted(site: LawSite, *conditions: PaperTerm) -> Rewritten | None:
    """Each is met or else presumed, but never of a running variable, or of names that the paper relates otherwise."""
    found = Rewritten()
    for condition in conditions:
        if site.is_met(condition):
            continue
        stems = stems_in(condition)
        if not stems or not stems.isdisjoint(site.around.moving & site.kinds.bound) or is_spoken_of(condition, site):
            return None
        found += because(presumed=[latex(condition)])
    return found


def is_spoken_of(condition: PaperTerm, site: LawSite) -> bool:
    """Whether it is known to fail, or a hypothesis compares the same names."""
    stems = stems_in(condition)
    stated = (fact for fact in site.facts() if fact.is_hypothesis and fact.term.kind == "relation")
    terms = (fact.term for fact in stated if fact.term.value != "in" or r"\mathbb" not in latex(fact.term))
    is_denied = condition.kind == "relation" and site.is_met(condition._replace(value=_OPPOSITES[condition.value]))
    is_count = condition.value == ">=" and condition.parts[0].value in COUNTS and condition.parts[1] in (ZERO, ONE)
    return is_denied or (not is_count and any(stems_in(term) == stems for term in terms))


def at_most(small: PaperTerm, large: PaperTerm) -> PaperTerm:
    """The relation between two integers, with their constants on one side."""
    one, other = offset_of(small), offset_of(large)
    if not one.rest:
        return relation(">=", other.plus(-other.number), one.plus(-other.number))
    return relation("<=", one.plus(-one.number), other.plus(-one.number))
