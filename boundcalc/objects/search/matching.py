"""Values for a bound variable: by matching against the terms that occur (E-matching), or at a stationary point."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations, product

import sympy as sp

from boundcalc.algebra.rewriting import derivative, rewrite
from boundcalc.algebra.solving import crossing, roots
from boundcalc.expressions.binders import Inf, MinOver, Sup
from boundcalc.expressions.declared.statements import ForAll, Implication, Member
from boundcalc.expressions.declared.terms import Apply, ClassSup, Element, Indicator, Mean
from boundcalc.objects.context import Context
from boundcalc.objects.laws.instance import Occurrences
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator
from boundcalc.objects.terms import (
    at_most,
    atoms_of,
    closed_parts,
    each_of,
    every,
    gap_of,
    put,
    relations_of,
)
from boundcalc.objects.unification import FAILURES, matches, solved

_MOST_VALUES, _MOST_CALLS = 6, 8


def _matched(body: sp.Basic, x: sp.Symbol, occurring: Occurrences) -> list[sp.Expr]:
    patterns = list(dict.fromkeys(part for part in closed_parts(body) if x in part.free_symbols))
    targets = dict.fromkeys([*occurring.atoms, *(part for atom in occurring.atoms for part in closed_parts(atom))])
    values = (value for target in targets for pattern in patterns for value in matches(pattern, target, x))
    return _usable(values, occurring.context)


def _usable(values: Iterable[sp.Basic], context: Context) -> list[sp.Expr]:
    known = (v for v in dict.fromkeys(values) if isinstance(v, sp.Expr))
    return list(islice((v for v in known if {x.name for x in v.free_symbols} <= context.names), _MOST_VALUES))


def _symbols(occurring: Occurrences, integer: bool) -> list[sp.Expr]:
    context = occurring.context
    scalars = (x for x in occurring.goal.free_symbols if not any(x in each.symbols for each in context.declarations))
    return sorted((x for x in scalars if not integer or x in context.integers), key=sp.default_sort_key)[:3]


def points_for(operator: Operator, body: sp.Expr, occurring: Occurrences) -> Iterator[tuple[sp.Expr, ...]]:
    """Points at which a term of the operator may be of use."""
    whole = sp.Tuple(body, *operator.scope[: operator.head is ClassSup])
    options = [_matched(whole, x, occurring) for x in operator.variables]
    if operator.head in (Sup, Inf, MinOver):
        guesses = [] if options[0] else _symbols(occurring, operator.head is MinOver)
        options[0] += [end for end in operator.ends if end.is_finite and (not options[0] or end == 0)] + guesses
    return islice(product(*(dict.fromkeys(each) for each in options)), _MOST_VALUES + 2)


def diagonal_points(operator: Operator, body: sp.Expr) -> list[sp.Expr]:
    """Indices at which alone a term may not vanish: the k of 1{i = k}, and that of E[X[i] X[k]]."""
    (i,) = operator.variables
    events = (factor.args[0] for factor in sp.Mul.make_args(body) if isinstance(factor, Indicator))
    points = [found[0] for event in events if isinstance(event, sp.Eq) and (found := solved(gap_of(event), i))]
    terms = [f for f in sp.Mul.make_args(body.args[0]) if isinstance(f, Element)] if isinstance(body, Mean) else []
    points += [a.args[1] for a, b in product(terms, terms) if b.args == (a.args[0], i) and len(a.args) == 2]
    return [point for point in points if not point.has(i)]


def recursive_sequences(context: Context) -> list[sp.Symbol]:
    """Those of which a `for all` fact relates two terms."""
    if (key := "recursive") not in context.memo:
        found = []
        for premise in (premise for premise in context.premises if not premise.is_ground):
            terms = [term for term in premise.statement.atoms(Element) if len(term.args) == 2 and term.has(sp.Dummy)]
            pairs = combinations(terms, 2)
            found += [a.args[0] for a, b in pairs if a.args[0] == b.args[0] and (a.args[1] - b.args[1]).is_Integer]
        context.memo[key] = sorted(set(found), key=sp.default_sort_key)
    return context.memo[key]


def limits_of(part: sp.Expr, operator: Operator) -> tuple[sp.Expr | None, sp.Expr | None]:
    """Guesses at a lower and an upper bound on a part of a body, which do not vary."""
    inside, found = operator.inside, dict[int, sp.Expr]()
    if isinstance(part, Indicator):
        return sp.S.Zero, sp.S.One
    stated = [*(premise.statement for premise in inside.premises if premise.is_ground), *inside.stated_bounds(part)]
    for relation in (each for each in stated if isinstance(each, sp.Le | sp.Lt | sp.Ge | sp.Gt) and each.has(part)):
        low, high = relation.lts, relation.gts
        for gap in [high - low.args[0], high + low.args[0]] if isinstance(low, sp.Abs) else [high - low]:
            if (linear := solved(gap, part)) and linear[1].is_Rational and not operator.varies(linear[0]):
                found.setdefault(1 if linear[1] > 0 else -1, linear[0])
    return found.get(1), found.get(-1)


def values_for(statement: ForAll, occurring: Occurrences, guess: bool) -> list[sp.Expr]:
    """With `guess`, a variable inside an atom gets values although no term that occurs fixes it."""
    context, x, body = _pattern(statement, occurring.context)
    if not guess and (joint := _jointly(statement, occurring)):
        return joint
    values = _matched(body, x, occurring)
    if not statement.args[0].is_integer:
        with suppress(*FAILURES):
            values += _usable(_solutions(body, x, context, occurring), occurring.context)
    if not atoms_of(body):  # the goal may be just an instance
        scalars = sorted(occurring.goal.free_symbols, key=sp.default_sort_key)
        with suppress(*FAILURES):
            values[:0] = [y for y in scalars if not statement.has(y) and occurring.goal in put(body, {x: y}).args]
    if not values and (guess or not any(x in atom.free_symbols for atom in atoms_of(body))):
        ends = (
            found[0] for part in relations_of(statement.args[1]) if (found := solved(gap_of(part), statement.args[0]))
        )
        values = [*_symbols(occurring, bool(statement.args[0].is_integer)), *ends, sp.S.One]
    return list(dict.fromkeys(values))


def unquantified(statement: sp.Basic) -> tuple[list[sp.Symbol], sp.Basic, sp.Basic]:
    """The variables of the outermost `for all`s, their conditions, and what is said under them."""
    variables, conditions = list[sp.Symbol](), list[sp.Basic]()
    while isinstance(statement, ForAll | Implication):
        variables += statement.args[:-2]
        conditions += each_of(statement.args[-2])
        statement = statement.args[-1]
    return variables, every(*conditions), statement


def _jointly(statement: ForAll, occurring: Occurrences) -> list[sp.Expr]:
    """For a fact about a mixture such as f(c u + (1 − c) v): values at which all its terms occur, and differ.

    The points are matched first, and the weight is solved for.
    """
    variables, _, body = unquantified(statement)
    terms = [term for term in atoms_of(body) if isinstance(term, Apply)] if body.is_Relational else []
    plain = [term for term in terms if all(x in variables or not x.has(*variables) for x in term.args)]
    weights = [x for x in variables if not sp.Tuple(*plain).has(x)]
    mixed = [term for term in terms if term not in plain]
    if len(terms) < 3 or len(mixed) != 1 or len(weights) > 1:
        return []
    context, calls, found = occurring.context, occurring.of(Apply)[:_MOST_CALLS], []
    for targets in permutations(calls, len(plain)) if len(plain) <= 2 else ():
        rule: dict[sp.Basic, sp.Basic] = {}
        for term, target in zip(plain, targets, strict=True):
            rule |= {x: y for x, y in zip(term.args, target.args, strict=False) if x in variables}
        if [put(term, rule) for term in plain] != list(targets):
            continue
        mixture = put(mixed[0], rule)
        for target in (each for each in calls if each not in targets and len(each.args) == len(mixture.args)):
            gaps = [sp.expand_mul(x - y) for x, y in zip(mixture.args, target.args, strict=True) if x != y]
            if not weights and all(gap == 0 for gap in gaps):
                found.append(rule[variables[0]])
            elif weights and len(gaps) == 1 and (line := solved(gaps[0], weights[0])):
                weight = context.restored(sp.cancel(context.lowered(line[0])))
                if context.is_evident(at_most(0, weight)) and context.is_evident(at_most(weight, 1)):
                    found.append(rule.get(variables[0], weight))
    return _usable(found, context)


def _pattern(statement: ForAll, context: Context) -> tuple[Context, sp.Symbol, sp.Basic]:
    """The normal form of the ground parts, with a fresh symbol for each variable; and the first of those."""
    if (key := ("pattern", statement)) not in context.memo:
        inner, variables, parts, pending = context, list[sp.Symbol](), list[sp.Basic](), [statement]
        while pending:
            part = pending.pop()
            if isinstance(part, ForAll):
                inner, fresh = inner.fresh(part.args[0].name, bool(part.args[0].is_integer))
                domain, rest = (put(each, {part.args[0]: fresh}) for each in part.args[1:])
                variables, pending = [*variables, fresh], [*pending, rest]
                parts += [domain] * domain.has(Member)
                with suppress(*FAILURES):
                    inner = inner.given(normal(domain, inner))
            elif isinstance(part, Implication | sp.And | sp.Or):
                pending += part.args
            else:
                parts.append(part)
        context.memo[key] = inner, variables[0], sp.Tuple(*(normal(part, inner) for part in parts))
    return context.memo[key]


def _solutions(body: sp.Tuple, x: sp.Symbol, context: Context, occurring: Occurrences) -> Iterator[sp.Expr]:
    """Where a bound is best; where Chernoff's bound is; where the fact says what the goal does; and half of the gap."""
    for relation in (part for part in body.args if part.is_Relational):
        gap, moving = gap_of(relation), [atom for atom in atoms_of(relation) if x in atom.free_symbols]
        objectives = [] if moving else [gap]
        if len(moving) == 1 and isinstance(moving[0], Mean) and moving[0].has(sp.exp):
            region = context.region.given(*context.region_of([sp.Gt(moving[0], 0, evaluate=False)]).facts)
            if found := crossing(context.lowered(gap), context.lowered(moving[0]), region):
                events = (term.args[0] for atom in occurring.atoms for term in atom.atoms(Indicator))
                levels = sorted({e.rhs for e in events if e.is_Relational}, key=sp.default_sort_key)
                objectives += [sp.log(found[0]) - x * level for level in levels]
        elif len(moving) == 1 and isinstance(moving[0], Apply) and _may_be_bounded(moving[0], context):
            objectives.append(put(gap, {moving[0]: sp.S.Zero}))  # the function is bounded, wherever it is taken
        for objective in map(context.lowered, objectives):
            slope = derivative(rewrite(objective, context.region), x)
            yield from map(context.restored, roots(rewrite(slope, context.region), x, context.region))
        if not moving and occurring.goal.is_Relational and not occurring.goal.has(sp.oo):
            wanted = gap_of(occurring.goal)
            for target in wanted, wanted / 2:
                yield from map(context.restored, roots(context.lowered(gap - target), x, context.region))


def _may_be_bounded(value: Apply, context: Context) -> bool:
    """Whether a fact compares the function's values, everywhere, with something that does not vary."""
    general = (premise.statement for premise in context.premises if isinstance(premise.statement, ForAll))
    bodies = ((fact.args[0], fact.args[2]) for fact in general if fact.args[2].is_Relational)
    is_side = any(Apply(value.args[0], x) in body.args and body.count(x) == 1 for x, body in bodies)
    return is_side or bool(context.stated_bounds(value) or context.declared(value.args[0], "nonnegative"))


def markov_functions(
    indicator: Indicator, bodies: list[sp.Expr], operator: Operator
) -> Iterator[tuple[sp.Expr, sp.Expr, sp.Expr]]:
    """(the event or its complement, g(c), g(v)), for each other body that is a function g of the v in v ≥ c."""
    value, level = indicator.args[0].args
    bare = value.args[0] if isinstance(value, sp.Abs) else value
    sources = sorted((x for x in (*atoms_of(bare), *bare.free_symbols) if operator.varies(x)), key=sp.default_sort_key)
    rules = [{value: level}, {bare: level}, *({x: found[0]} for x in sources if (found := solved(bare - level, x)))]
    for function in dict.fromkeys([value, *bodies]):
        for rule in rules if not isinstance(function, Indicator) and function != 1 - indicator else ():
            with suppress(*FAILURES):
                if not operator.varies(height := put(function, rule)):
                    yield from (
                        (event, height, function) for event in (indicator, 1 - indicator)[: 1 + (function != value)]
                    )
                    break
