"""Statements to prove on the way to a goal, where it needs a mean that occurs nowhere: the method of moments.

A bound exp(−r) on the probability that V exceeds its mean by t comes from the exponent 2r/t, in the sub-Gaussian case
and in Bernstein's. So the exponent is read off the goal.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import sympy as sp

from boundcalc.expressions.binders import MinOver
from boundcalc.expressions.declared.terms import Mean, Probability, Variance
from boundcalc.objects.context import Context
from boundcalc.objects.laws.powers import power
from boundcalc.objects.normal_form import as_mean, normal
from boundcalc.objects.terms import absolute, at_most, atoms_of, below, every, gap_of, opposite, put
from boundcalc.objects.unification import solved

_INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)


def bridges(goal: sp.Basic, context: Context) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """Pairs a ≤ b and b ≤ c that give the goal. One is meant to be an instance of a law."""
    terms = [atom for atom in atoms_of(goal) if isinstance(atom, Probability | Mean)]
    if not isinstance(goal, sp.Le | sp.Ge) or goal.has(sp.oo, -sp.oo) or context.is_random(goal):
        return
    yield from _without_roots(goal)
    for term in terms:
        if found := solved(gap_of(goal), term):
            bound, is_upper = found[0], context.is_evident(below(found[1], 0))
            if isinstance(term, Mean):
                yield from _of_a_mean(term, bound, context) if is_upper else ()
            elif isinstance(event := term.args[0], _INEQUALITIES) and not bound.has(Probability):
                yield from _of_a_tail(*((event, bound) if is_upper else (opposite(event), 1 - bound)), context)


def chernoff_lemmas(goal: sp.Basic, context: Context, h: sp.Symbol) -> Iterator[tuple[tuple[sp.Basic, ...], sp.Expr]]:
    """For a sub-Gaussian tail whose variance is a sum: the two steps of Chernoff's bound at any h, and the best h."""
    terms = [atom for atom in atoms_of(goal) if isinstance(atom, Probability)]
    if not isinstance(goal, sp.Le | sp.Ge) or goal.has(sp.oo, -sp.oo) or len(terms) != 1:
        return
    if not isinstance(event := terms[0].args[0], _INEQUALITIES) or not (found := solved(gap_of(goal), terms[0])):
        return
    event, bound = (event, found[0]) if context.is_evident(below(found[1], 0)) else (opposite(event), 1 - found[0])
    excess, rate = event.gts - event.lts, _rate(bound, event.lts - event.gts)
    if rate is None or isinstance(event.gts, sp.Abs) or excess.has(MinOver):
        return
    shifts = [-x for x in sp.Add.make_args(excess) if not context.is_random(x)]
    t = sp.Add(*(x for x in shifts if x.free_symbols & (rate.free_symbols - _in_sums(rate))))
    if t == 0 or rate == 0 or (t.is_Symbol and (t**2 / rate).has(t)):
        return
    if (variance := put(t**2 / (2 * rate), _named_sums(context))).has(sp.Sum):
        moment = Mean(sp.exp(h * (excess + t)))
        tail = at_most(Probability(event), sp.exp(-h * t) * moment)
        own, wanted = sp.exp(h**2 * variance / 2), sp.exp(h**2 * t**2 / (4 * rate))
        yield (tail, every(at_most(moment, own), *[at_most(own, wanted)] * (own != wanted))), 2 * rate / t


def _named_sums(context: Context) -> dict[sp.Basic, sp.Basic]:
    """Each name or square that an assumption equates with a sum of constants, or bounds it by, and that sum."""
    facts = [each.origin for each in context.premises if each.is_ground and each.origin is not None]
    pairs = [(fact.gts, fact.lts) for fact in facts if isinstance(fact, _INEQUALITIES)]
    pairs += [pair for fact in facts if isinstance(fact, sp.Eq) for pair in (fact.args, fact.args[::-1])]
    rule = {}
    for name, total in pairs:
        base, exponent = name.as_base_exp()
        if base.is_Symbol and exponent in (1, 2) and total.has(sp.Sum) and not context.is_random(total):
            rule[base] = total ** (1 / exponent)
    return rule


def _in_sums(expr: sp.Expr) -> set[sp.Basic]:
    return {x for total in expr.atoms(sp.Sum) for x in total.free_symbols}


def _without_roots(goal: sp.Basic) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """Cauchy–Schwarz as the last of two steps: √(E u²) on the larger side becomes E|u|, and √(E u²·E v²) E|u v|."""
    lemmas, terms = [], []
    for term in sp.Add.make_args(goal.gts):
        roots = [factor for factor in sp.Mul.make_args(term) if factor.is_Pow and factor.exp == sp.S.Half]
        means = [as_mean(each) for factor in roots for each in sp.Mul.make_args(factor.base)]
        squares = [each.args[0] for each in means if isinstance(each, Mean) and not each.label]
        if 0 < len(squares) == len(means) <= 2 and all(each.is_Pow and each.exp == 2 for each in squares):
            smaller = Mean(sp.Mul(*(absolute(each.base) for each in squares)))
            lemmas.append(at_most(smaller, sp.Mul(*roots)))
            term = sp.Mul(smaller, *(factor for factor in sp.Mul.make_args(term) if factor not in roots))
        terms.append(term)
    if lemmas and goal.lts != sp.Add(*terms):
        yield at_most(goal.lts, sp.Add(*terms)), every(*lemmas)


def _of_a_tail(event: sp.Basic, bound: sp.Expr, context: Context) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    chance, high, low = Probability(event), event.gts, event.lts
    rate, means = _rate(bound, low - high), _means(context, bound)
    moments = []
    if isinstance(high, sp.Abs):
        if not context.is_random(low) and rate is None:
            moments.append(Mean(high.args[0] ** 2) / low**2)
        elif rate is not None and (high.has(sp.Sum) or any(mean.has(sp.exp) for mean in means)):
            sides = [
                event.func(*(side * high.args[0] if x is high else x for x in event.args), evaluate=False)
                for side in (1, -1)
            ]
            total = sp.Add(*map(Probability, sides))
            yield at_most(chance, total), every(*(at_most(Probability(side), bound / 2) for side in sides))
    elif not (high - low).has(MinOver):
        scale = _scale(high - low, context)
        exponents = [h / scale for h in _exponents(means, context)]
        if rate is not None:
            shifts = [x for x in sp.Add.make_args(low - high) if not context.is_random(x)]
            known = [x for x in shifts if x.free_symbols & rate.free_symbols and not x.has(Mean)]
            gaps = [low] * (not context.is_random(low)) + [sp.Add(*known), *known, sp.Add(*shifts)]
            logs = (each for each in sorted(rate.atoms(sp.log), key=sp.default_sort_key) if each.args[0].is_Add)
            exponents += [each / scale for each in logs][:1]  # as in Bennett's bound
            exponents += [2 * rate / t for t in dict.fromkeys(gaps) if t != 0 and context.is_evident(at_most(0, t))][:2]
        for h in dict.fromkeys(map(sp.factor_terms, exponents)):
            h = -h if context.is_evident(below(h, 0)) else h
            moments.append(Mean(sp.exp(h * (high - low))))
        if rate is None and not context.is_random(low) and (bound.has(Variance) or high.has(sp.Sum)):
            moments.append(Mean(high**2) / low**2)
    yield from ((at_most(chance, moment), at_most(moment, bound)) for moment in moments)


def _of_a_mean(term: Mean, bound: sp.Expr, context: Context) -> Iterator[tuple[sp.Basic, sp.Basic]]:
    """By Jensen's inequality for an exponential, or for a square."""
    value, means = term.args[0], _means(context, bound)
    if term.label or value.has(sp.exp):
        return
    extrema = [atom for atom in atoms_of(value) if isinstance(atom, MinOver)]
    if bound.has(sp.log) and any(mean.has(sp.exp) for mean in means):
        exponents = _exponents(means, context)
        if extrema or not exponents:
            logs = [each for each in sorted(bound.atoms(sp.log), key=sp.default_sort_key) if each.free_symbols]
            scales = [1 / bound.coeff(each) for each in logs if bound.coeff(each) != 0]
            exponents += scales or [2 * each / bound for each in logs[:1]]
        for h in dict.fromkeys(exponents):
            moment = Mean(sp.exp(h * value))
            yield at_most(sp.exp(h * term), moment), at_most(moment, sp.exp(sp.expand_mul(h * bound)))
    elif (extrema or isinstance(value, sp.Abs)) and any(
        abs(f.as_base_exp()[1]) == sp.S.Half for f in sp.Mul.make_args(bound)
    ):
        moment = Mean(value**2)
        yield at_most(term**2, moment), at_most(moment, bound**2)
    elif extrema and not value.is_Pow:  # by Lyapunov's inequality, for a moment that is spoken of
        powers = (mean.args[0].exp for mean in means if mean.args[0].is_Pow)
        for p in islice(dict.fromkeys(p for p in powers if not p.has(sp.Dummy) and not context.is_random(p)), 2):
            moment, factors = Mean(power(value, p)), (f.as_base_exp() for f in sp.Mul.make_args(bound))
            most = sp.Mul(*(power(base, sp.cancel(exponent * p)) for base, exponent in factors))
            rest = at_most(0, moment), at_most(moment, most), at_most(power(most, 1 / p), bound)
            yield at_most(term, power(moment, 1 / p)), every(*rest)


def _rate(bound: sp.Expr, level: sp.Expr) -> sp.Expr | None:
    """The r of a bound c·exp(−r). Where the level holds a logarithm, any bound is taken for exp(−r)."""
    factors = sp.Mul.make_args(bound)
    if exponents := [factor.exp for factor in factors if isinstance(factor, sp.exp)]:
        return -sp.Add(*exponents)
    return -sp.log(bound) if level.has(sp.log) and bound != 0 else None


def _means(context: Context, bound: sp.Expr) -> list[Mean]:
    parts = [bound, *(premise.statement for premise in context.premises)]
    return sorted({mean for part in parts for mean in part.atoms(Mean)}, key=sp.default_sort_key)


def _scale(value: sp.Expr, context: Context) -> sp.Expr:
    """The constant factor of the first random term."""
    term = next((x for x in sp.Add.make_args(normal(value, context)) if context.is_random(x)), sp.S.One)
    return sp.Mul(*(factor for factor in sp.Mul.make_args(term) if not context.is_random(factor)))


def _exponents(means: list[Mean], context: Context) -> list[sp.Expr]:
    """The h of each E exp(h V) that is spoken of for one h alone."""
    powers = (each for mean in means for each in sorted(mean.atoms(sp.exp), key=sp.default_sort_key))
    scales = (
        sp.Mul(*(factor for factor in sp.Mul.make_args(each.exp) if not context.is_random(factor)))
        for each in powers
        if context.is_random(each)
    )
    return [h for h in dict.fromkeys(scales) if not h.has(sp.Dummy)][:2]
