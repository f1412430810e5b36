"""Hints from the indices of a goal: that induction may prove it, or that a sum is best cut in two."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations, product

import sympy as sp

from boundcalc.expressions.constructors import build
from boundcalc.expressions.declared.statements import ForAll, is_scalar
from boundcalc.expressions.declared.terms import Element
from boundcalc.objects.context import Context
from boundcalc.objects.laws.comparison import compared
from boundcalc.objects.laws.instance import MOST_ALIKE, Instance, Occurrences
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import dummy, opened
from boundcalc.objects.search.matching import recursive_sequences
from boundcalc.objects.terms import atoms_of, below, binder, closed_parts, gap_of, parts_of, put, relations_of
from boundcalc.objects.unification import FAILURES, solved
from boundcalc.prover.search.integration import primitive_of

_MOST_BASES = 3


def _late_terms(goal: sp.Basic) -> list[sp.Expr]:
    """Also those inside a function, a norm or a mean."""
    return [part for part in closed_parts(goal) if isinstance(part, Element) and part.args[1].free_symbols]


def follows_a_recursion(goal: sp.Basic, context: Context) -> bool:
    """Whether the goal speaks of a late term of a sequence that is given by a recursion, or by a running sum."""
    if _has_a_leader(goal, context):
        return True
    heads = {term.args[0] for term in _late_terms(goal)}.intersection(recursive_sequences(context))
    if any(power.exp.has(sp.Dummy) for total in goal.atoms(sp.Sum) for power in total.atoms(sp.Pow)):
        return False  # the recursion has been unrolled, which a law does
    return any(not (goal.has(sp.Sum) and stated_way(a, context)) for a in heads)


def _has_a_leader(goal: sp.Basic, context: Context) -> bool:
    """Whether the terms of a sum move with its length, as they do in a `for all` fact: each is taken at the leader."""

    def leaders(statement: sp.Basic) -> set[sp.Basic]:
        totals = (parts_of(total) for total in statement.atoms(sp.Sum))
        terms = ((term, limits[2]) for body, limits in totals for term in body.atoms(Element))
        return {term.args[0] for term, last in terms if last.free_symbols and (term.args[1] - last).is_Integer}

    mine = leaders(goal)
    return bool(mine) and any(mine & leaders(each.statement) for each in context.premises if not each.is_ground)


def stated_way(a: sp.Symbol, context: Context) -> int:
    """1 or −1 if all that relates two terms of the sequence says that it rises, or that it falls; and else 0."""
    ways = set()
    for fact in (each.statement for each in context.premises if isinstance(each.statement, ForAll)):
        if len({term for term in fact.atoms(Element) if term.args[0] == a}) > 1:
            step = fact.args[2]
            is_plain = isinstance(step, sp.Le | sp.Lt | sp.Ge | sp.Gt) and all(type(x) is Element for x in step.args)
            ways.add({1: 1, -1: -1}.get(step.gts.args[1] - step.lts.args[1], 0) if is_plain else 0)
    return ways.pop() if len(ways) == 1 else 0


def spans(occurring: Occurrences) -> Iterator[tuple[sp.Symbol, sp.Expr, sp.Expr, int]]:
    """(a, s, n, way), for terms at a number s and a symbol n: way is 1 if the goal has a[n], and −1 if only a[s]."""
    wanted, heads = atoms_of(occurring.goal), recursive_sequences(occurring.context)
    terms = [term for term in occurring.of(Element) if len(term.args) == 2 and term.args[0] in heads]
    for early, late in permutations(terms[:MOST_ALIKE], 2):
        (a, s), (other, n) = early.args, late.args
        if a == other and s.is_Integer and n.free_symbols and (early in wanted or late in wanted):
            yield a, s, n, 1 if late in wanted else -1


def steps_of(context: Context) -> Iterator[tuple[sp.Symbol, sp.Basic, sp.Basic]]:
    """(t, its range, the relation), for each `for all` inequality or equation that holds neighbouring terms."""
    for fact in (each.statement for each in context.premises if isinstance(each.statement, ForAll)):
        t, domain, body = fact.args
        near = [x.args[0] for x in body.atoms(Element) if len(x.args) == 2 and (x.args[1] - t).is_Integer]
        if body.is_Relational and not isinstance(body, sp.Ne) and not body.has(sp.oo) and len(set(near)) < len(near):
            yield t, domain, body


def linear_steps(old: sp.Expr, new: sp.Expr, t: sp.Symbol, context: Context) -> Iterator[tuple[sp.Expr, sp.Expr]]:
    """(q, b), for each `for all` fact that compares `new` with q·old + b. Those two terms are at t and t + 1."""
    a = old.args[0]
    for x, _, body in steps_of(context):
        places = [term.args[1] - x for term in body.atoms(Element) if term.args[0] == a]
        if len(places) == 2 and all(place.is_Integer for place in places):
            value = solved(gap_of(put(body, {x: t - min(places)})), new)
            if value and (linear := solved(value[0], old)) and not linear[1].has(a):
                yield linear[1], put(value[0], {old: sp.S.Zero})


def summed_steps(occurring: Occurrences) -> Iterator[Instance]:
    """Each recursion, summed from its start up to a late term of a goal that has no sum, so that it may telescope."""
    context, k = occurring.context, dummy("ijkl", 0, 0, True)
    for t, domain, body in steps_of(context) if not occurring.goal.has(sp.Sum) else ():
        starts = [x for x in thresholds_for(body, context) if x.is_Integer and domain.has(x)] or [sp.S.One]
        ends = {
            late.args[1] - (term.args[1] - t)
            for late, term in product(_late_terms(occurring.goal), body.atoms(Element))
            if late.args[0] == term.args[0] and (term.args[1] - t).is_Integer
        }
        is_coupled = len({term.args[0] for term in body.atoms(Element)}) > 1  # induction serves for one sequence
        if ends and is_coupled and not isinstance(body, sp.Eq):
            last = min(sorted(ends, key=sp.default_sort_key), key=lambda end: end.as_coeff_Add()[0])
            total, _ = opened(binder(sp.Sum, k, k, min(starts), last), context)
            yield compared(occurring, total, *(put(side, {t: total.variables[0]}) for side in (body.lts, body.gts)))


def late_starts(goal: sp.Basic, least: sp.Expr, context: Context) -> list[sp.Expr]:
    """The index from which a recursion holds, if that is a little past the least."""
    starts = [k for k in thresholds_for(goal, context) if k.is_Integer and 0 < k - least <= _MOST_BASES]
    return sorted(starts)[-1:]


def dropped_terms(change: sp.Expr, m: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    """The last terms of what a new index adds to a goal: first those that a recursion brings in."""
    for t, _, body in steps_of(context):
        for gap in (gap_of(put(body, {t: index})) for index in (m + 1, m)):
            for x in (x for x in atoms_of(gap) if x in atoms_of(change)):
                if (value := solved(gap, x)) and value[1].is_number:
                    terms = _last_terms(put(change, {x: value[0]}), m)
                    yield from (term for term in terms if term.free_symbols - change.free_symbols)
    yield from _last_terms(change, m)


def potentials(goal: sp.Basic, n: sp.Symbol, context: Context) -> Iterator[sp.Expr]:
    """For a goal Σ a[t]·g(S(t)) ≤ B with the partial sums S of a: the integral of g from 0 to S(n), a bound on Σ.

    Its increments bound the terms if g falls. If g is constant up to some point, it is taken in two pieces. If the
    terms hold S(t − 1), the second piece grows as B does.
    """
    scale, total = goal.lts.as_independent(sp.Sum, as_Add=False)
    if not isinstance(total, sp.Sum) or not parts_of(total)[1][2].has(n):
        return
    (operator, body), (inner, s) = opened(total, context), context.fresh("s")
    body = body.args[0].expr if isinstance(body, sp.Piecewise) else body  # a term that is kept to its domain
    (t,), region = operator.variables, inner.given(below(0, s)).region
    for partial_sum in (each for each in atoms_of(body) if isinstance(each, sp.Sum)):
        term, (i, first, last) = parts_of(partial_sum)
        g = put(body, {partial_sum: s}) / put(term, {i: t})
        if last not in (t, t - 1) or atoms_of(g) or g.has(t):
            continue
        floors = [each for each in g.atoms(sp.Max) if s in each.args and len(each.args) == 2]
        plain, start = dict.fromkeys(floors, s), sp.Add(*(x for each in floors for x in each.args if x != s))
        with suppress(*FAILURES):
            curve, end = put(g, plain), normal(binder(sp.Sum, term, i, first, operator.ends[1]), context)
            stated = put(put(normal(goal.gts, context), {end: s}), plain) / scale
            if (primitive := primitive_of(curve, s, region) if last == t else stated if floors else None) is not None:
                flat = put(curve, {s: start}) * build(sp.Min, [end, start]) if floors else 0
                top = build(sp.Max, [end, start]) if floors else end
                yield scale * (flat + put(primitive, {s: top}) - put(primitive, {s: start}))


def _last_terms(change: sp.Expr, m: sp.Symbol) -> Iterator[sp.Expr]:
    """For each sequence that occurs at two places near m, the terms that are multiples of it at the later one."""
    terms = sp.Add.make_args(sp.expand_mul(change))
    near = [x for x in atoms_of(change) if isinstance(x, Element) and (x.args[1] - m).is_Integer]
    for a in dict.fromkeys(x.args[0] for x in near):
        *others, last = sorted((x for x in near if x.args[0] == a), key=lambda x: x.args[1] - m)
        multiples = [
            term for term in terms if any(f.as_base_exp()[0] == last for f in sp.Mul.make_args(sp.numer(term)))
        ]
        if others and multiples:
            yield sp.Add(*multiples)


def ends_as_a_sum(goal: sp.Basic) -> bool:
    """Whether a sum may telescope: its term holds two neighbours or a partial sum."""
    for total in (atom for atom in atoms_of(goal) if isinstance(atom, sp.Sum) and not is_scalar(atom)):
        body, (i, _, _) = parts_of(total)
        if any(parts_of(inner)[1].has(i) for inner in body.atoms(sp.Sum)):
            return True
        if len({term.args[1] for term in body.atoms(Element) if (term.args[1] - i).is_Integer}) > 1:
            return True
        if any(part.is_Pow and not part.exp.is_Number and part.base.has(total) for part in sp.preorder_traversal(goal)):
            return True
    return False


def has_weighted_step(context: Context) -> bool:
    """Whether a recursion multiplies the difference of two neighbours by a term of another sequence."""
    products = (part for _, _, body in steps_of(context) for part in body.atoms(sp.Mul))
    heads = ([term.args[0] for term in atoms_of(part) if isinstance(term, Element)] for part in products)
    return any(1 < len(set(each)) < len(each) for each in heads)


def thresholds_for(body: sp.Expr, context: Context) -> Iterator[sp.Expr]:
    """Where a `for all` fact about a sequence of the body starts or stops to hold: the first index past the change."""
    heads = {term.args[0] for term in body.atoms(Element)}
    for fact in (each.statement for each in context.premises if isinstance(each.statement, ForAll)):
        x, domain, statement = fact.args
        for limit in relations_of(domain) if x.is_integer and statement.has(*heads) else ():
            if isinstance(limit, sp.Le | sp.Ge | sp.Lt | sp.Gt) and x in limit.args:
                is_strict = isinstance(limit, sp.Lt | sp.Gt)
                yield limit.lts + int(is_strict) if limit.gts == x else limit.gts + int(not is_strict)
