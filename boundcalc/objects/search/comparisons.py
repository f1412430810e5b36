"""Pairs of bodies to compare at each point. The law of `laws/comparison.py` proves whatever is proposed here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

import sympy as sp

from boundcalc.algebra.shapes.composition import Shape
from boundcalc.algebra.solving import crossing
from boundcalc.expressions.binders import ArgMin, Inf, MinOver, Sup
from boundcalc.expressions.declared.statements import is_scalar
from boundcalc.expressions.declared.terms import ClassSup, Element, Indicator, Mean, Probability, Variance
from boundcalc.objects.context import Context
from boundcalc.objects.laws import exponentials, extrema, functions, quantifiers, sums
from boundcalc.objects.laws.comparison import compared, substituted
from boundcalc.objects.laws.instance import Instance, Law, Occurrences
from boundcalc.objects.normal_form import as_written, normal
from boundcalc.objects.operators import OPERATORS, Operator, opened
from boundcalc.objects.search.matching import recursive_sequences
from boundcalc.objects.shapes import has_shape
from boundcalc.objects.terms import at_most, atoms_of, below, closed_parts, gap_of, parts_of, put, relations_of
from boundcalc.objects.unification import FAILURES, solved

_MOST_BOUNDS = 5
_WRITTEN = (*OPERATORS, Probability, Variance)


def from_the_goal(goal: sp.Basic, occurring: Occurrences, constants: frozenset) -> Iterator[Instance]:
    """The goal itself at each point: with every sum or mean taken off, or solved for an extremum.

    The `constants` are atoms that an outer goal left standing when it was taken to each point.
    """
    context, gap, strict = occurring.context, gap_of(goal), isinstance(goal, sp.Lt | sp.Gt)
    terms = [atom for atom in atoms_of(goal) if isinstance(atom, _WRITTEN) and not isinstance(atom, ArgMin)]
    terms = [term for term in terms if not set(atoms_of(normal(term, context))) <= constants]
    for operator in dict.fromkeys(as_written(term, context)[0] for term in terms):
        with suppress(*FAILURES):
            if operator.is_linear and operator.size != 0:
                pointwise, constant = _unwrapped(gap, operator, context)
                if pointwise == 0:
                    continue
                for body in (pointwise + share for share in _shares(constant, operator)):
                    low = -sp.Add(*(term for term in sp.Add.make_args(body) if term.could_extract_minus_sign()))
                    name = "Markov's inequality" if low.has(Indicator) and not (body + low).has(Indicator) else ""
                    yield compared(occurring, operator, low, body + low, name, strict)
    for term in terms:
        operator, body = as_written(term, context)
        if operator.head is sp.Product and operator.is_finite and (found := solved(gap, term)):
            with suppress(*FAILURES):
                if (factor := _root(found[0], operator)) is not None:
                    way = 1 if context.is_evident(below(found[1], 0)) else -1
                    yield compared(occurring, operator, *(body, factor)[::way])
        if operator.head in (Sup, Inf, MinOver, ClassSup) and (found := solved(gap, term)):
            upper = operator.head in (Sup, ClassSup)
            if not context.is_evident(below(0, found[1] if upper else -found[1])):
                yield compared(occurring, operator, *((body, found[0]) if upper else (found[0], body)))


def _shares(constant: sp.Expr, operator: Operator) -> Iterator[sp.Expr]:
    """Bodies that add up to the constant: in equal parts, or in proportion to terms whose total is assumed."""
    yield constant / operator.size
    context = operator.outside
    for fact in dict.fromkeys(premise.origin for premise in context.premises if constant != 0):
        for total, value in (fact.args, fact.args[::-1]) if isinstance(fact, sp.Eq | sp.Le | sp.Ge) else ():
            if isinstance(total, sp.Sum) and (value.is_Symbol or value == 1):
                theirs, weight = as_written(total, context)
                terms = sp.Add.make_args(sp.expand_mul(constant, deep=False))
                part = sp.Add(*(term for term in terms if value == 1 or value in sp.Mul.make_args(term)))
                if theirs == operator and part != 0:
                    yield sp.expand_mul(part / value, deep=False) * weight + (sp.Add(*terms) - part) / operator.size


def _root(value: sp.Expr, product: Operator) -> sp.Expr | None:
    """A factor whose product over the range is this power or exponential."""
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(value)]
    if product.size == 0 or any(exponent.is_number for _, exponent in powers):
        return None
    parts = [(base, *_unwrapped(exponent, product.like(sp.Sum), product.outside)) for base, exponent in powers]
    return sp.Mul(*(base ** (body + sp.expand_mul(constant / product.size)) for base, body, constant in parts))


def isolated(goal: sp.Basic, context: Context) -> Iterator[sp.Basic]:
    """The goal solved for a sum, a mean or an extremum that stands under a root, a power, exp or log."""
    terms = [atom for atom in atoms_of(goal) if isinstance(atom, _WRITTEN) and not isinstance(atom, ArgMin)]
    for term in terms if len(terms) <= 2 and not goal.has(sp.oo, -sp.oo) else ():
        with suppress(*FAILURES):
            gap, x = context.lowered(gap_of(goal)), context.lowered(term)
            if x.is_Symbol and not solved(gap, x):
                positive = context.region_of([*context.finite_facts(), *(below(0, each) for each in terms)])
                if found := crossing(gap, x, positive):
                    yield at_most(*(context.restored(found[0]), term)[:: found[1]])


def less_the_facts(goal: sp.Basic, context: Context) -> Iterator[sp.Basic]:
    """The goal less multiples of the facts about its sums or means: each once, or so that the constants cancel."""
    term = next((atom for atom in atoms_of(goal) if isinstance(atom, sp.Sum | Mean | Probability)), None)
    if term is None or goal.has(sp.oo, -sp.oo):
        return
    operator, gap = as_written(term, context)[0], gap_of(goal)
    stated = dict.fromkeys(each.statement if each.origin is None else each.origin for each in context.premises)
    gaps = (gap_of(f) for f in stated if f.is_Relational and not isinstance(f, sp.Ne) and not f.has(sp.oo, -sp.oo))
    facts = {each: parts[1] for each in gaps if (parts := _unwrapped(each, operator, context))[0] != 0}
    if not operator.is_linear or not 0 < len(facts) <= _MOST_BOUNDS or _unwrapped(gap, operator, context)[0] == 0:
        return
    shares = dict.fromkeys(facts, sp.S.Zero)
    for part in sp.Add.make_args(sp.expand_mul(_unwrapped(gap, operator, context)[1])):
        ratios = {fact: part / c for fact, c in facts.items() if c != 0 and (c.free_symbols or part.is_number)}
        alike = [fact for fact, ratio in ratios.items() if ratio.free_symbols.isdisjoint(facts[fact].free_symbols)]
        shares |= {fact: shares[fact] + ratios[fact] / len(alike) for fact in alike}
    options = [sp.Add(*(share * fact for fact, share in shares.items())), sp.Add(*facts)]
    options += [-each for each, constant in facts.items() if constant == 0][:1]
    yield from (at_most(0, gap - each) for each in dict.fromkeys(options) if each != 0)


def _unwrapped(expr: sp.Expr, operator: Operator, context: Context) -> tuple[sp.Expr, sp.Expr]:
    """(b, c), where `expr` is the operator at b, plus c."""
    if isinstance(expr, _WRITTEN) and (found := as_written(expr, context))[0] == operator:
        return found[1], sp.S.Zero
    if operator.is_expectation and isinstance(expr, sp.Sum) and not operator.varies(parts_of(expr)[1]):
        total, term = opened(expr, context)
        if isinstance(term, Mean) and not term.label and total.is_finite:
            return total.of(term.args[0]), sp.S.Zero
    if expr.is_Add:
        parts = [_unwrapped(term, operator, context) for term in expr.args]
        return sp.Add(*(part[0] for part in parts)), sp.Add(*(part[1] for part in parts))
    for place, factor in enumerate(expr.args if expr.is_Mul else ()):
        body, constant = _unwrapped(factor, operator, context)
        if body != 0:
            rest = sp.Mul(*expr.args[:place], *expr.args[place + 1 :])
            return rest * body, rest * constant
    return sp.S.Zero, expr


def in_proportion(goal: sp.Basic, occurring: Occurrences) -> Iterator[Instance]:
    """Where the goal bounds one sum or mean by G, and a fact another by H: the one body against G/H of the other."""
    context = occurring.context
    facts = dict.fromkeys(each.statement if each.origin is None else each.origin for each in context.premises)
    for operator, body, wanted in _upper_bound(goal, context):
        for second, other, known in (found for fact in facts for found in _upper_bound(fact, context)):
            if second == operator and other != body and known != 0 and not operator.varies(wanted / known):
                yield compared(occurring, operator, body, wanted / known * other)


def _upper_bound(statement: sp.Basic, context: Context) -> Iterator[tuple[Operator, sp.Expr, sp.Expr]]:
    """The operator, the body and a guess at the bound, if the smaller side is a power of a multiple of one term."""
    if isinstance(statement, sp.Le | sp.Lt | sp.Ge | sp.Gt) and not statement.has(sp.oo):
        (base, power), terms = statement.lts.as_base_exp(), atoms_of(statement.lts)
        if len(terms) == 1 and isinstance(terms[0], sp.Sum | Mean) and power.is_Rational and power > 0:
            with suppress(*FAILURES):
                operator, body = as_written(terms[0], context)
                if operator.is_linear and (found := solved(base - statement.gts ** (1 / power), terms[0])):
                    yield operator, body, found[0]


def wanted_bounds(relation: sp.Basic, context: Context, side: int = 1) -> dict[sp.Basic, int]:
    """For each sum, mean or extremum: 1 if an upper bound on it helps to prove the relation, −1 if a lower, else 0.

    With side −1 the relation is a fact, and the bound is to make use of it.
    """
    found = {}
    for atom in (atom for atom in atoms_of(relation) if isinstance(atom, OPERATORS) and relation.is_Relational):
        found[atom] = 0
        if not isinstance(relation, sp.Eq | sp.Ne) and not relation.has(sp.oo, -sp.oo):
            inner, z = context.fresh("z")
            gap, inner = put(gap_of(relation), {atom: z}), inner.given(below(0, z))
            ways = (side, Shape.DECREASING), (-side, Shape.INCREASING)
            found[atom] = next((way for way, shape in ways if has_shape(gap, z, shape, inner)), 0)
    return found


def from_equations(occurring: Occurrences) -> Iterator[Instance]:
    """Each body, with its parts replaced by the values that the facts give them at each point."""
    context = occurring.context
    if not any(
        p.statement.has(sp.Eq) and (not p.is_ground or context.is_random(p.statement)) for p in context.premises
    ):
        return
    for operator, bodies in occurring.bodies(sp.Sum | sp.Product | Mean).items():
        for body in bodies:
            facts, rule = (
                _facts_at_a_point(operator, body, occurring, (quantifiers.instances,))[0],
                dict[sp.Expr, sp.Expr](),
            )
            parts = [part for part in _parts(body) if operator.varies(part) and part not in operator.variables]
            for part, fact in product(parts, (fact for fact in facts if isinstance(fact, sp.Eq))):
                value, scale = (fact.has(part) and solved(gap_of(fact), part)) or (part, part)
                if scale.is_Rational and not (any(map(operator.varies, atoms_of(value))) or context.is_random(value)):
                    rule.setdefault(part, value)
            with suppress(*FAILURES):
                yield from [substituted(operator, body, put(body, rule))] if rule else []


def summed_facts(occurring: Occurrences, wanted: dict[sp.Basic, int]) -> Iterator[Instance]:
    """A fact that holds at each point, with the operator applied to both sides, where that gives a wanted bound."""
    context = occurring.context
    for term, way in wanted.items():
        operator, body = opened(term, context)
        if operator.is_linear:
            for fact in _facts_at_a_point(operator, body, occurring, (quantifiers.instances,))[0]:
                if isinstance(fact, sp.Le | sp.Lt | sp.Ge | sp.Gt) and operator.varies(fact) and not fact.has(sp.oo):
                    with suppress(*FAILURES):
                        instance = compared(occurring, operator, fact.lts, fact.gts)
                        gives = wanted_bounds(normal(instance.conclusion, context), context)
                        if term in gives and gives[term] * way >= 0 and len(gives) > 1:
                            yield instance


def at_the_extremum(occurring: Occurrences) -> Iterator[Instance]:
    """A finite minimum or maximum of the goal, in place of its term in the sums and the facts that hold that term."""
    context = occurring.context
    for term in (atom for atom in atoms_of(occurring.goal) if isinstance(atom, MinOver)):
        operator, body = opened(term, context)
        total, (scale, part) = operator.like(sp.Sum), body.as_coeff_Mul()
        if not operator.is_finite or is_scalar(body):
            continue
        pairs = [(each, each) for each in occurring.bodies(sp.Sum).get(total, ())]
        facts = _facts_at_a_point(total, body, occurring, (quantifiers.instances,))[0]
        pairs += [(f.lts, f.gts) for f in facts if isinstance(f, sp.Le | sp.Lt | sp.Ge | sp.Gt) and not f.has(sp.oo)]
        for low, high in pairs:
            rule = {part: term / scale}
            options = (
                [(put(low, rule), high), (low, put(high, rule))] if low == high else [(put(low, rule), put(high, rule))]
            )
            for pair in options if low.has(part) or high.has(part) else ():
                if any(map(total.varies, pair)):
                    with suppress(*FAILURES):
                        yield from sums.with_the_extremum(occurring, term, *pair)


def from_the_facts(
    occurring: Occurrences, wanted: dict[sp.Basic, int] | None = None, only_final: bool = False
) -> Iterator[Instance]:
    """Each body, against itself with one part replaced by a bound that the facts give it.

    If `wanted` is given, those bounds alone. A final bound leaves no atom that varies in place of the part.
    """
    ways = {opened(term, occurring.context): way for term, way in (wanted or {}).items()}
    for operator, bodies in occurring.bodies(OPERATORS).items():
        for body in bodies if operator.head is not ArgMin else ():
            if (is_scalar(body) and not operator.outside.is_random(body)) or (ways and (operator, body) not in ways):
                continue
            bounds = list(islice(_bounds(operator, body, occurring), _MOST_BOUNDS))
            for part, value, side in bounds:
                if only_final and any(map(operator.varies, atoms_of(value))):
                    continue
                for way in _ways(operator, body, part, side):
                    with suppress(*FAILURES):
                        if way * ways.get((operator, body), 0) >= 0:
                            yield compared(occurring, operator, *(body, put(body, {part: value}))[::way])
            for (part, low, up), (other, high, down) in product(bounds, repeat=2):
                if part == other and (up, down) == (-1, 1) and body == part**2 and operator.is_linear:
                    yield compared(occurring, operator, 0, (part - low) * (high - part), "the range of the terms")


def scalar_majorants(total: sp.Expr, context: Context) -> Iterator[sp.Expr]:
    """Sums of scalars that may be above this one: its term, with a part replaced by a bound that the facts give it."""
    operator, body = as_written(total, context)
    for part, value, side in islice(_bounds(operator, body, Occurrences(context, ())), _MOST_BOUNDS):
        if side >= 0 and is_scalar(larger := put(body, {part: value})):
            yield operator.of(larger)


def _ways(operator: Operator, body: sp.Expr, part: sp.Expr, side: int) -> list[int]:
    """1 if the new body may be the larger, and −1 if it may be the smaller."""
    context, z = operator.inside.fresh("z")
    shapes = (side, Shape.INCREASING), (-side, Shape.DECREASING)
    return [way for way, shape in shapes if side and has_shape(put(body, {part: z}), z, shape, context)][:1] or [1, -1]


def _facts_at_a_point(
    operator: Operator, body: sp.Expr, occurring: Occurrences, laws: Sequence[Law]
) -> tuple[list[sp.Basic], list[tuple[sp.Expr, sp.Expr]]]:
    """What may be known of the atoms of a body, and the bounds that the laws hint at."""
    inside = operator.inside
    outer = (
        atom
        for atom in occurring.atoms
        if not isinstance(atom, sp.Sum | Mean | Element)
        or (not isinstance(atom, Element) and opened(atom, operator.outside)[0] != operator)
    )
    there = Occurrences(inside, tuple(dict.fromkeys([*atoms_of(body), *outer])))
    if (key := ("at a point", there.atoms, *laws)) not in inside.memo:
        statements, hints = [premise.statement for premise in inside.premises if premise.is_ground], []
        for law in laws:
            with suppress(*FAILURES):
                for instance in law(there):
                    if instance.bound:
                        hints.append((instance.bound[0], normal(instance.bound[1], inside)))
                    else:
                        statements.append(normal(instance.conclusion, inside))
        inside.memo[key] = statements, hints
    return inside.memo[key]


def _bounds(operator: Operator, body: sp.Expr, occurring: Occurrences) -> Iterator[tuple[sp.Expr, sp.Expr, int]]:
    """(part, value, side), with side 1 for an upper bound, −1 for a lower one and 0 if it is not plain which."""
    inside = operator.inside
    parts = [part for part in dict.fromkeys(_parts(body)) if operator.varies(part) and part not in operator.variables]
    laws = quantifiers.instances, functions.properties, extrema.each_term, exponentials.hoeffding_lemma
    statements, hints = _facts_at_a_point(operator, body, occurring, laws)
    found: dict[tuple, None] = {(part, value, 0): None for part, value in hints if part in parts}
    for part in (part for part in parts if isinstance(part, Element) and len(part.args) == 2):
        is_in_step = operator.head is sp.Sum and (part.args[1] - operator.variables[0]).is_Integer
        if is_in_step and part.args[0] in recursive_sequences(inside):  # it may be monotone
            ends = (operator.at(part, end) for end in operator.ends if not end.is_infinite)
            found |= {(part, end, 0): None for end in ends if end in closed_parts(occurring.goal)}
    for relation, part in product((each for statement in statements for each in relations_of(statement)), parts):
        for term in part, sp.Abs(part, evaluate=False):
            if not isinstance(relation, sp.Ne) and relation.has(term) and (linear := solved(gap_of(relation), term)):
                value, coefficient = linear
                side = next((-way for way in (1, -1) if inside.is_evident(below(0, way * coefficient))), 0)
                found[part, value, 0 if isinstance(relation, sp.Eq) else side] = None
                found |= {(part, -value, -1): None} if term != part and side == 1 else {}
    usable = [bound for bound in found if not bound[1].has(bound[0], sp.oo, -sp.oo)]
    return iter(sorted(usable, key=lambda bound: sum(map(operator.varies, atoms_of(bound[1])))))


def _parts(body: sp.Basic) -> Iterator[sp.Expr]:
    if isinstance(body, sp.Expr) and not body.is_Add and not body.is_number:
        yield body
    if atoms_of(body) != (body,):
        for part in body.args:
            yield from _parts(part)
