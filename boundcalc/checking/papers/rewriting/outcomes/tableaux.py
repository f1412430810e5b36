"""Showing that some events cannot all happen, by the method of analytic tableaux.

A union is split into cases, and "there is" gives a witness at which each "for all" is used. A branch closes where its
inequalities contradict each other. All of this is said of one outcome, so nothing is assumed under an inner mean.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import instances, outer_parts
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Rewritten, because
from boundcalc.checking.papers.rewriting.outcomes.inequalities import (
    OPPOSITE_ORDERS,
    Inequalities,
    all_of,
    is_inequality,
    is_numeric,
    replaced,
    signed_parts,
    slack,
)
from boundcalc.syntax.document.building import ONE, TWO, ZERO, larger_first, relation
from boundcalc.syntax.document.notation.means import is_event
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import Kinds, is_continuum
from boundcalc.syntax.document.translation.matrices import is_exponential
from boundcalc.syntax.document.translation.names import Untranslatable
from boundcalc.syntax.document.translation.operators import integer_range, nested

EXTREMA = {r"\sup": 1, r"\max": 1, r"\inf": -1, r"\min": -1}
_OPPOSITES = {"=": "!=", "in": r"\notin", "and": "or", "some": "all"} | OPPOSITE_ORDERS
_OPPOSITES |= {one: other for other, one in _OPPOSITES.items()}
_COMPLEMENTS = ("c", "C", r"\mathrm{c}", r"\mathsf{c}", r"\complement")
_COUNTING = (r"\mathbb{N}^{*}", r"\mathbb{N}^{+}", r"\mathbb{Z}^{+}")
_MOST_BRANCHES, _MOST_FACTS, _LONGEST = 8, 6, 6
Hints = Callable[[PaperTerm, LawSite], Iterator[tuple[str | Rewritten, PaperTerm]]]


def as_formula(event: PaperTerm, kinds: Kinds, holds: bool = True) -> PaperTerm:
    """The event or its complement, made of "and", "or", "some" and "all", with "not" only before what is not read."""
    kind, value, parts = event = nested(event) if event.kind == "operator" else event
    if kind == "guess":
        return as_formula(parts[0], kinds, holds)
    if (kind == "power" and latex(parts[1]) in _COMPLEMENTS) or kind == "not":
        return as_formula(parts[0], kinds, not holds)
    if kind == "list" and any(map(is_event, parts)) and all(is_event(x) or _is_named(x, kinds) for x in parts):
        kind = "and"
    if kind in ("and", "or"):
        return node(kind if holds else _OPPOSITES[kind], *(as_formula(part, kinds, holds) for part in parts))
    if kind == "operator" and value in (r"\bigcup", r"\bigcap") and is_explicit(event):
        kind, parts = "some" if value == r"\bigcup" else "all", (event,)
    if kind in ("some", "all"):
        return node(kind if holds else _OPPOSITES[kind], over(parts[0], as_formula(parts[0].parts[0], kinds, holds)))
    if (
        not holds
        and kind == "relation"
        and value in _OPPOSITES
        and (value not in ORDERS or is_inequality(event, kinds))
    ):
        return event._replace(value=_OPPOSITES[value])
    return event if holds else node("not", event)


def _is_named(term: PaperTerm, kinds: Kinds) -> bool:
    """In P(X, Y > 0), the first name is no event."""
    name = term.parts[0] if term.kind == "power" else term
    return name.kind == "name" and (name.value in kinds.traits.events or name.value.startswith(r"\mathcal"))


def ends_of(operator: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    """Those of the integers over which it runs."""
    own = running(operator)
    with suppress(Untranslatable):
        return integer_range(operator, PaperTerm("name", min(own))) if len(own) == 1 else None
    return None


def members_of(operator: PaperTerm) -> PaperTerm | None:
    """The named set over which it runs."""
    match operator.parts[1].parts, operator.parts[2].parts:
        case (PaperTerm("relation", "in", (x, PaperTerm("name") as members)),), () if is_letter(x):
            return None if r"\mathbb" in members.value or x.value in stems_in(members) else members
    return None


def is_countable(union: PaperTerm) -> bool:
    """Whether a sum with its limits has the same range. Under a sum, 0 ≤ t ≤ 1 would be two integers."""
    if is_continuum(union.parts[1]) and not running(union) <= set("ijk"):
        return False
    is_set = all(part.kind == "name" or part.value == "in" for part in union.parts[1].parts)
    return is_set or bool(union.parts[2].parts) or running(union) <= set("ijk")


def without_extremum(inequality: PaperTerm, site: LawSite) -> Iterator[tuple[PaperTerm, Rewritten]]:
    """What follows for its terms. A supremum reaches a level at one of them only if it is attained."""
    gap = slack(inequality)
    if not any(part.kind == "operator" and part.value in EXTREMA for part in outer_parts(gap)):
        return
    for part, sign in signed_parts(gap, lambda factor: site.is_met(relation(">", factor, ZERO))):
        if part.kind != "operator" or part.value not in EXTREMA or list(walk(gap)).count(part) != 1:
            continue
        rest, own, extremum = replaced(gap, part, ZERO), running(part), nested(part)
        is_apart = not own & stems_in(rest) and not hidden_in(rest, own, site.kinds.traits)
        if is_apart and is_explicit(extremum) and site.kinds.shape(part.parts[0]) == "scalar":
            terms = over(extremum, replaced(inequality, part, extremum.parts[0]))
            if sign != EXTREMA[part.value]:
                yield node("all", terms), because()
            elif "=" not in inequality.value or _is_attained(extremum):
                yield node("some", terms), because()
            elif members := members_of(extremum):
                yield node("some", terms), because(presumed=[rf"{latex(members)} \text{{ to be finite}}"])


def _is_attained(extremum: PaperTerm) -> bool:
    is_ray = any(part.value in (">", ">=") for part in extremum.parts[1].parts)
    is_endless = is_ray or re.search(r"\\infty|\\mathbb", latex(node("list", *extremum.parts[1:])))
    return not is_endless and (extremum.value in (r"\max", r"\min") or ends_of(extremum) is not None)


def impossible(events: Sequence[PaperTerm], site: LawSite, hints: Hints | None = None) -> Rewritten | None:
    """Why no outcome is in all of these formulas. `hints` gives laws on the terms of a branch."""
    return _Tableau(hints).closed(list(events), (), (), site)


def follows(condition: PaperTerm, site: LawSite) -> Rewritten | None:
    """Why it holds at every outcome."""
    return because() if site.is_met(condition) else impossible([as_formula(condition, site.kinds, False)], site)


class _Tableau:
    def __init__(self, hints: Hints | None) -> None:
        self._hints, self._branches = hints, 0

    def closed(
        self, pending: list[PaperTerm], done: tuple[PaperTerm, ...], witnesses: tuple[PaperTerm, ...], site: LawSite
    ) -> Rewritten | None:
        """`witnesses` has the operators whose letters now stand for one point of their range."""
        if not pending:
            self._branches += 1
            return self._contradiction(done, site) if self._branches <= _MOST_BRANCHES else None
        first, *rest = sorted(pending, key=lambda each: (each.kind == "or", each.kind == "all"))
        if as_formula(first, site.kinds, False) in done:
            return because()
        if first.kind == "and":
            return self.closed([*first.parts, *rest], done, witnesses, site)
        if first.kind == "or":
            return all_of(self.closed([case, *rest], done, witnesses, site) for case in first.parts)
        if first.kind == "some":
            operator, own = first.parts[0], running(first.parts[0])
            others = node("list", *rest, *done, *(x for each in witnesses for x in each.parts[1:]))
            if own & stems_in(others) or hidden_in(others, own, site.kinds.traits):
                return self.closed(rest, (*done, first), witnesses, site)
            site = _at_witness(operator, site)
            used = [x for each in done if each.kind == "all" for x in _at_witnesses(each.parts[0], [operator], site)]
            return self.closed([operator.parts[0], *used, *rest], done, (*witnesses, operator), site)
        grounds = because()
        if first.kind == "all":
            rest += _at_witnesses(first.parts[0], witnesses or first.parts, site, bool(witnesses))
        elif is_inequality(first, site.kinds) and first not in done:
            for consequence, why in without_extremum(first, site):
                rest, grounds = [*rest, consequence], grounds + why
            for consequence, why in _by_monotonicity(first, site) if len(done) < _LONGEST else ():
                rest, grounds = [*rest, consequence], grounds + why
        found = self.closed(rest, (*done, first), witnesses, site)
        return found and found + grounds

    def _contradiction(self, done: tuple[PaperTerm, ...], site: LawSite) -> Rewritten | None:
        own = [each for each in dict.fromkeys(done) if is_numeric(each, site.kinds)]
        if not own:
            return None
        whole, system = node("list", *own), Inequalities(site)
        if system.contradiction(own, {}):
            return system.grounds()
        pieces = _quantities(whole)
        known = {each: because(fact) for fact, each in stated_on(whole, site) if is_numeric(each, site.kinds)}
        if self._hints and any(part.kind in ("norm", "operator", "call") for part in pieces):
            laws = self._hints(relation("<=", ZERO, node("sum", *(x for each in own for x in each.parts))), site)
            known |= {each: because(why) for why, each in laws if is_numeric(each, site.kinds)}
        shares = {each: _quantities(each) for each in known if _quantities(each) & pieces}
        nearest = sorted(shares, key=lambda each: (len(shares[each] - pieces), -len(shares[each])))[:_MOST_FACTS]
        found = system.contradiction(own, {each: known[each] for each in nearest}) if nearest else None
        return found and found + system.grounds()


def _quantities(term: PaperTerm) -> set[PaperTerm]:
    found = {term} if term.kind in ("name", "call", "norm", "operator", "mean", "unknown") else set()
    return found or found.union(*map(_quantities, term.parts))


def stated_on(term: PaperTerm, site: LawSite) -> Iterator[tuple[PaperStatement, PaperTerm]]:
    """Each relation of the paper at the parts of this term, with its statement. An interval gives two."""
    stems = stems_in(term)
    for fact in site.facts():
        if fact.term.kind == "relation" and not stems.isdisjoint(fact.stems):
            for each in instances(fact, term, site.around, site.kinds, site.holds):
                x, ends = each.parts
                if each.value == "in" and ends.value in ("[]", "[)", "(]", "()") and len(ends.parts) == 2:
                    yield fact, relation("<=" if ends.value[0] == "[" else "<", ends.parts[0], x)
                    yield fact, relation("<=" if ends.value[1] == "]" else "<", x, ends.parts[1])
                else:
                    yield fact, each


def _at_witness(operator: PaperTerm, site: LawSite) -> LawSite:
    """With all that is written under the sign."""
    around, conditions = site.around.within(operator), list[PaperTerm]()
    for each in operator.parts[1].parts if not operator.parts[2].parts else ():
        conditions += [each] * (each.kind == "relation" and each.value in (*ORDERS, "in"))
        if each.value == "in" and latex(each.parts[1]) in _COUNTING:
            conditions += [PaperTerm("property", "integer", each.parts[:1]), relation(">=", each.parts[0], ONE)]
    return site.at(replace(around, ranges=tuple(dict.fromkeys((*around.ranges, *conditions)))))


def _at_witnesses(
    operator: PaperTerm, witnesses: Sequence[PaperTerm], site: LawSite, are_open: bool = True
) -> list[PaperTerm]:
    """Its body at each of their letters that is in its range."""
    found, (body, where, upper), own = [], operator.parts, running(operator)
    for witness in witnesses:
        letters = running(witness)
        for x in [PaperTerm("name", each) for each in sorted(own if own <= letters else letters)][
            : 1 + (len(own) == 1)
        ]:
            renaming = {} if own <= letters else {PaperTerm("name", min(own)): x}
            is_captured = x.value in stems_in(operator) or hidden_in(operator, own | {x.value}, site.kinds.traits)
            if renaming and (is_captured or len(own) > 1):
                continue
            with suppress(LookupError):
                is_same = are_open and (substituted(where, renaming), upper) == witness.parts[1:]
                is_same = is_same and (operator.value != r"\sum" or is_countable(witness))
                if is_same or (len(own) == 1 and _has_point(operator, x, site)):
                    found.append(substituted(body, renaming))
    return found


def _has_point(operator: PaperTerm, x: PaperTerm, site: LawSite) -> bool:
    if members := members_of(operator):
        return site.is_met(relation("in", x, members))
    if not site.is_met(PaperTerm("property", "integer", (x,))):
        return False
    if (ends := ends_of(operator)) is None:
        match operator.parts[1].parts, operator.parts[2].parts:
            case (PaperTerm("relation", ">" | ">=", (letter, _)) as ray,), () if letter == x:
                return site.is_met(ray)
        return False
    is_below = ends[1].value == r"\infty" or site.is_met(relation("<=", x, ends[1]))
    return is_below and site.is_met(relation(">=", x, ends[0]))


def _by_monotonicity(inequality: PaperTerm, site: LawSite) -> Iterator[tuple[PaperTerm, Rewritten]]:
    """The same inequality without an exponential, a square or a function that is stated to be monotone."""
    large, small = sides = larger_first(inequality)
    sign = inequality.value.replace("<", ">")
    if any(site.kinds.shape(part) != "scalar" for side in sides for part in side.parts):
        return
    if any(map(is_exponential, sides)) and site.is_met(relation(">", small, ZERO)):
        logs = (x.parts[-1] if is_exponential(x) else PaperTerm("function", r"\log", (x,)) for x in sides)
        yield relation(sign, *logs), because()
    elif any(roots := [_root(side, site) for side in sides]) and site.is_met(relation(">=", small, ZERO)):
        yield relation(sign, *(root or _sqrt(side) for root, side in zip(roots, sides, strict=True))), because()
    elif any(x[:2] == ("function", r"\sqrt") for x in sides) and site.is_met(relation(">=", small, ZERO)):
        squares = (x.parts[0] if x.value == r"\sqrt" else node("product", x, x) for x in sides)
        yield relation(sign, *squares), because()
    elif large.kind == small.kind == "call" and len(large.parts) == len(small.parts) == 2:
        trends = {"strictly increasing": 1, "strictly decreasing": -1}
        trends |= {"nondecreasing": 1, "nonincreasing": -1} if sign == ">" else {}
        for fact in site.facts():
            if fact.term.value in trends and fact.term.parts == large.parts[:1] == small.parts[:1]:
                arguments = (large.parts[1], small.parts[1])[:: trends[fact.term.value]]
                yield from [(relation(sign, *arguments), because(fact))] * (
                    not (fact.conditions or large.parts[0].parts)
                )


def _sqrt(term: PaperTerm) -> PaperTerm:
    return PaperTerm("function", r"\sqrt", (term,))


def _root(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """That of a square, or of a positive multiple of one."""
    if term.kind == "product" and (root := _root(term.parts[-1], site)):
        factor = node("product", *term.parts[:-1])
        return node("product", _sqrt(factor), root) if site.is_met(relation(">", factor, ZERO)) else None
    is_square = term.kind == "power" and term.parts[1] == TWO
    return PaperTerm("bracket", "|", term.parts[:1]) if is_square else None
