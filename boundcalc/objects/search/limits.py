"""Bounds that hold for each small a > 0, and may give the goal as a tends to 0.

One comes from a `for all` fact about a weight or a tolerance. If that brings in a term, as the value of a function
between two points, a second fact removes it again (Fourier–Motzkin elimination).
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

import sympy as sp

from boundcalc.expressions.declared.statements import ForAll
from boundcalc.objects.context import Context
from boundcalc.objects.normal_form import normal
from boundcalc.objects.search.matching import unquantified
from boundcalc.objects.terms import atoms_of, each_of, every, gap_of, put
from boundcalc.objects.unification import FAILURES, matches, solved

_INEQUALITIES, _MOST_CHOICES = (sp.Le, sp.Lt, sp.Ge, sp.Gt), 16


def approximations(goal: sp.Basic, context: Context, a: sp.Symbol) -> Iterator[tuple[sp.Basic, list[sp.Expr]]]:
    """Lemmas about any a in (0, 1), and the coefficients, from a⁰ on, of a polynomial that they show to be ≥ 0."""
    facts = [each.statement for each in context.premises if isinstance(each.statement, ForAll)]
    wanted = atoms_of(goal)
    for fact in facts:
        for bound in _near_an_end(fact, wanted, context, a):
            with suppress(*FAILURES):
                for lemmas, gap in _without_new_terms(bound, [f for f in facts if f != fact], wanted, context, a):
                    top = sp.together(gap).as_numer_denom()[0] if not gap.is_polynomial(a) else gap
                    if set(wanted) <= set(atoms_of(top)) and (lowered := context.lowered(top)).is_polynomial(a):
                        terms = [sp.expand(c) for c in reversed(sp.Poly(lowered, a, domain="EX").all_coeffs())]
                        while terms and terms[0] == 0:
                            del terms[0]
                        if len(terms) > 1:
                            yield lemmas, [context.restored(c) for c in terms]


def _near_an_end(fact: ForAll, atoms: tuple, context: Context, a: sp.Symbol) -> Iterator[sp.Basic]:
    """Its inequalities, with one variable near an end of a bounded range, and the others at terms of the goal."""
    variables, domain, body = unquantified(fact)
    for x in (x for x in variables if not x.is_integer):
        limits = [part for part in each_of(domain) if isinstance(part, _INEQUALITIES) and x in part.args]
        lows, highs = [p.lts for p in limits if p.gts == x], [p.gts for p in limits if p.lts == x]
        if not (lows and highs) or sp.Tuple(lows[0], highs[0]).has(sp.oo, -sp.oo, *variables):
            continue
        others = [y for y in variables if y != x]
        points = [lows[0] + a * (highs[0] - lows[0]), highs[0] - a * (highs[0] - lows[0])][: 1 if others else 2]
        for part in (part for part in each_of(body) if isinstance(part, _INEQUALITIES) and part.has(x)):
            patterns = [atom for atom in atoms_of(part) if not atom.has(x)]
            options = [dict.fromkeys(v for p in patterns for t in atoms for v in matches(p, t, y)) for y in others]
            for point, *values in islice(product(points, *options), _MOST_CHOICES):
                with suppress(*FAILURES):
                    if not any(isinstance(y, sp.Dummy) for y in sp.Tuple(*values).free_symbols):
                        yield normal(put(part, {x: point, **dict(zip(others, values, strict=True))}), context)


def _without_new_terms(
    bound: sp.Basic, facts: list[ForAll], wanted: tuple, context: Context, a: sp.Symbol
) -> Iterator[tuple[sp.Basic, sp.Expr]]:
    gap, new = gap_of(bound), [atom for atom in atoms_of(bound) if atom.has(a)]
    if not new:
        yield bound, gap
    if len(new) != 1 or not set(wanted) <= set(atoms_of(bound)) or not (mine := solved(gap, new[0])):
        return
    for variables, _, body in map(unquantified, facts):
        for part in (part for part in each_of(body) if isinstance(part, _INEQUALITIES)):
            targets = new[0], *wanted
            options = [
                dict.fromkeys(v for t in targets for p in atoms_of(part) for v in matches(p, t, y)) for y in variables
            ]
            for values in islice(product(*options), _MOST_CHOICES):
                if any(isinstance(y, sp.Dummy) for y in sp.Tuple(*values).free_symbols):
                    continue
                other = normal(put(part, dict(zip(variables, values, strict=True))), context)
                theirs = solved(gap_of(other), new[0])
                if theirs and [x for x in atoms_of(other) if x.has(a)] == new and (mine[1] * theirs[1]).is_negative:
                    yield every(bound, other), sp.sign(mine[1]) * (theirs[0] - mine[0])
