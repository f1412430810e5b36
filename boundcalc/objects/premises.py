"""From the user's assumptions, or a hypothesis, to a context: which symbols are random, and which facts can be used."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.binders import Binder
from boundcalc.expressions.declared.statements import Declaration, Implication, OnEvent, Statement
from boundcalc.expressions.declared.terms import Dot, Mean, Norm, Probability, Variance
from boundcalc.objects import vector_algebra as vectors
from boundcalc.objects.context import Context, Premise
from boundcalc.objects.definedness import hides_infinity, needs
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import OPERATORS
from boundcalc.objects.scalars import with_closed_forms
from boundcalc.objects.terms import atoms_of, each_of, is_unbounded, reaches_infinity
from boundcalc.objects.unification import FAILURES

_MEANS = (Mean, Probability, Variance)


def context_of(assumptions: Assumptions, *statements: sp.Basic) -> Context:
    """What the assumptions say, for proving these statements."""
    everything = (*statements, *assumptions.facts)
    declared = {
        x for part in everything for each in part.atoms(Declaration) if each.word == "random" for x in each.symbols
    }
    context = Context(
        integers=frozenset(map(real, assumptions.integers)),
        random=frozenset(declared),
        names=assumptions.names.union(x.name for part in statements for x in part.free_symbols),
    )
    under = {x for part in everything for term in part.atoms(*OPERATORS, *_MEANS) for x in term.free_symbols}
    return _with(context, [(part, fact) for fact in assumptions.facts for part in each_of(fact)], True, under)


def assuming(context: Context, hypothesis: sp.Basic, almost_surely: bool) -> Context:
    return _with(context, [(part, None) for part in each_of(hypothesis)], almost_surely, set())


def _with(context: Context, facts: Sequence[tuple], almost_surely: bool, under: set[sp.Symbol]) -> Context:
    """A fact that cannot be put in normal form is left out, which only weakens what is known."""
    declarations = [part for part, _ in facts if isinstance(part, Declaration)]
    context = replace(context, declarations=(*context.declarations, *declarations))
    rest = [pair for pair in facts if not isinstance(pair[0], Declaration) and pair[0] is not sp.true]
    for part, _ in rest:
        with suppress(*FAILURES):
            if isinstance(part, sp.Eq) and (almost_surely or not context.is_random(part)):
                more = _rewriting_by(part, _where_it_holds(part, context, False), under)
                context = replace(context, equations=(*context.equations, *more)) if more else context
    for part, origin in sorted(rest, key=lambda pair: pair[0].has(*OPERATORS, *_MEANS)):  # ranges need the plain facts
        is_on_event = isinstance(part, OnEvent)
        for each in each_of(part.args[0]) if is_on_event else [part]:
            with suppress(*FAILURES):
                if not hides_infinity(each):
                    local = (is_on_event or not almost_surely) and context.is_random(each)
                    forms = _forms(each, _where_it_holds(each, context, local))
                    context = replace(
                        context, premises=(*context.premises, *(Premise(f, origin, local) for f in forms))
                    )
    return context


def _where_it_holds(fact: sp.Basic, context: Context, local: bool) -> Context:
    """A fact about every outcome may not be simplified by what is known at one."""
    return context.at_every_outcome() if context.is_random(fact) and not local else context


def _forms(fact: sp.Basic, context: Context) -> tuple[sp.Basic, ...]:
    if not isinstance(fact, Statement) and (_may_gain_points(fact, context) or _may_lose_infinity(fact)):
        return (Implication(sp.true, fact),)  # which is used only once each of its terms is proved to have a value
    form = normal(fact, context)
    if not isinstance(form, Statement):
        form = with_closed_forms(form, context)
        context.lowered(form)  # which refuses a quantifier inside an "or"
    return each_of(form)


def _may_lose_infinity(fact: sp.Basic) -> bool:
    """An atom is taken for finite, although it may be a sum of values of kl."""
    return any(reaches_infinity(part) for atom in atoms_of(fact) for part in sp.preorder_traversal(atom))


def _may_gain_points(fact: sp.Basic, context: Context) -> bool:
    """An extremum passes over the points at which its body has no value, and multiplying out may give it one there."""
    changed = (Dot, Norm, sp.Sum, sp.Product, *_MEANS, *context.rewriting)
    if not any(term.body.has(*changed) for term in fact.atoms(Binder)):
        return False
    inner = ((need, where) for need, where in needs(fact, context) if where is not context)
    return not all(where.is_evident(normal(need, where)) for need, where in inner)


def _rewriting_by(equation: sp.Eq, context: Context, under: set[sp.Symbol]) -> list[tuple[sp.Expr, sp.Expr]]:
    """A vector, or a scalar that stands under a sum or a mean, is rewritten to what the equation says that it is."""
    taken = [part for pair in context.equations for part in pair]
    if any(vectors.is_vector(side, context) for side in equation.args):
        terms = vectors.combination(equation.lhs - equation.rhs, context, lambda part: normal(part, context))
        for basic in sorted(terms, key=lambda u: (any(v.has(u) for v in terms if v != u), bool(u.args))):
            value = vectors.written({u: -c / terms[basic] for u, c in terms.items() if u != basic})
            if terms[basic].is_Rational and not value.has(basic) and not any(part.has(basic) for part in taken):
                return [(basic, value)]
        return []
    for symbol, value in equation.args, equation.args[::-1]:
        if symbol in under and symbol not in context.integers and not any(part.has(symbol) for part in taken):
            value = normal(value, context)
            is_plain = not value.has(symbol, sp.oo, -sp.oo) and not any(map(is_unbounded, sp.preorder_traversal(value)))
            if is_plain and (context.is_random(symbol) or not context.is_random(value)):
                return [(symbol, value)]
    return []
