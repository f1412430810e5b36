"""Bounds at each point that take an event, a power or an absolute value apart. The law of comparison proves each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import sympy as sp

from boundcalc.expressions.binders import MinOver, Sup
from boundcalc.expressions.constructors import build
from boundcalc.expressions.declared.terms import ClassSup, Indicator, Mean
from boundcalc.objects.abstraction import is_symbolic_power
from boundcalc.objects.laws.comparison import compared, range_of
from boundcalc.objects.laws.instance import Instance, Occurrences
from boundcalc.objects.laws.means import magnitude
from boundcalc.objects.laws.powers import power
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import Operator, opened
from boundcalc.objects.terms import atoms_of, gap_of, put
from boundcalc.objects.unification import FAILURES


def on_and_off_an_event(occurring: Occurrences) -> Iterator[Instance]:
    """A bounded v is at most c off the event v ≥ c, and at most its bound on it: the reverse Markov inequality.

    Likewise from below, and for each other body that is a function of v.
    """
    for operator, bodies in occurring.bodies(sp.Sum | Mean, as_written=True).items():
        events = [body for body in bodies if isinstance(body, Indicator) and isinstance(body.args[0], sp.Ge | sp.Gt)]
        for event in events if operator.is_linear else ():
            value, level = _sides(event.args[0], operator)
            least, most = _ends(value, operator)
            bare, least = (value.args[0], least or sp.S.Zero) if isinstance(value, sp.Abs) else (value, least)
            for body in dict.fromkeys([value, *(each for each in bodies if not each.has(Indicator))]):
                for off, on, way in (level, most, 1), (least, level, -1):
                    with suppress(*FAILURES):
                        if off is None or on is None or not occurring.has_all(operator.of(body)):
                            continue
                        heights = [put(body, {value: end, bare: end}) for end in (off, on)]
                        if not any(map(operator.varies, heights)):
                            step = heights[0] * (1 - event) + heights[1] * event
                            low, high = (body, step)[::way]
                            yield compared(occurring, operator, low, high, "splitting on an event")


def _sides(event: sp.Basic, operator: Operator) -> tuple[sp.Expr, sp.Expr]:
    terms = sp.Add.make_args(gap_of(event))
    value = sp.Add(*filter(operator.varies, terms))
    return value, value - sp.Add(*terms)


def _ends(value: sp.Expr, operator: Operator) -> list[sp.Expr | None]:
    """Guesses at constants below and above it: those stated of it, or else those of its terms added up."""
    ends = range_of(value, operator)
    for fact in operator.inside.finite_facts():
        for place, sign in enumerate((1, -1) if isinstance(fact, sp.Le | sp.Lt | sp.Ge | sp.Gt) else ()):
            if ends[place] is None and not operator.varies(end := value - sign * gap_of(fact)):
                ends[place] = end
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(value)]
    for place in (place for place in (0, 1) if ends[place] is None):
        parts = [(c, range_of(part, operator)[place if c > 0 else 1 - place]) for c, part in terms]
        ends[place] = None if any(end is None for _, end in parts) else sp.Add(*(c * end for c, end in parts))
    return ends


def term_by_term(occurring: Occurrences) -> Iterator[Instance]:
    """|x + y|ᵖ ≤ 2ᵖ⁻¹·(|x|ᵖ + |y|ᵖ) for a symbolic p, where the moments of x and of y occur."""
    for operator, bodies in occurring.bodies(sp.Sum | Mean).items():
        powers = [body for body in bodies if is_symbolic_power(body) and not operator.varies(body.exp)]
        for whole in powers if operator.is_linear else ():
            terms = sp.Add.make_args(whole.base.args[0] if isinstance(whole.base, sp.Abs) else whole.base)
            parts = [x for x in powers for term in terms if x.exp == whole.exp and magnitude(x.base) == magnitude(term)]
            if len(parts) == len(terms) == 2:
                yield compared(occurring, operator, whole, power(sp.Integer(2), whole.exp - 1) * sp.Add(*parts))


def by_sign(occurring: Occurrences) -> Iterator[Instance]:
    """The supremum of |u| is at most the larger of those of u and of −u, where one of them occurs."""
    context = occurring.context
    for term in (atom for atom in atoms_of(occurring.goal) if isinstance(atom, ClassSup | Sup | MinOver)):
        operator, body = opened(term, context)
        way = -1 if isinstance(term, MinOver) else 1
        if isinstance(size := way * body, sp.Abs):
            with suppress(*FAILURES):
                sides = [way * normal(operator.of(side * size.args[0]), context) for side in (1, -1)]
                if any(map(occurring.has_all, sides)):
                    low, high = (body, way * build(sp.Max, sides))[::way]
                    yield compared(occurring, operator, low, high, "taking both signs")
