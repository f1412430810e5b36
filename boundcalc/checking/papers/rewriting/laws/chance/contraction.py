"""Ledoux and Talagrand's contraction lemma: a Lipschitz function leaves a Rademacher average for its constant."""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because, law
from boundcalc.checking.papers.rewriting.outcomes.inequalities import replaced
from boundcalc.checking.papers.rewriting.outcomes.tableaux import stated_on
from boundcalc.syntax.document.building import ONE, ZERO, larger_first, less, outer_factors, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, node, stems_in, walk

_POINTS = PaperTerm("name", r"a^{\circ}"), PaperTerm("name", r"b^{\circ}")  # unlike any name of a paper


@law
def _contraction(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Nothing but the function's argument may vary under the supremum."""
    for mean in (x for x in dict.fromkeys(outer_parts(goal)) if x[:2] == ("mean", "E")):
        supremum = mean.parts[0]
        if supremum[:2] not in (("operator", r"\sup"), ("operator", r"\max")) or not is_explicit(supremum):
            continue
        *scale, total = outer_factors(supremum.parts[0])
        if total[:2] != ("operator", r"\sum") or len(running(total)) != 1:
            continue
        *weights, value = outer_factors(total.parts[0])
        averaging, index, own = Averaging(mean, site), PaperTerm("name", min(running(total))), running(supremum)
        signs = [x for x in weights if x.kind == "name" and x.parts == (index,) and x.value in averaging.signs()]
        others = node("list", *scale, *weights, *total.parts[1:])
        if len(signs) != 1 or own & stems_in(others) or hidden_in(others, own, site.kinds.traits):
            continue
        drawn = frozenset({signs[0].value})
        is_single = sum(x[:2] == signs[0][:2] for x in walk(supremum)) == 1
        if not is_single or not averaging.is_independent(supremum, drawn, drawn):
            continue
        within = site.at(site.around.within(mean).within(supremum).within(total))
        for argument, constant, grounds in _lipschitz(value, within):
            moving = own | running(total)
            is_constant = all(x not in moving and site.kinds.is_parameter(x) for x in stems_in(constant))
            is_real = all(site.kinds.shape(x) == "scalar" for x in (argument, value, *scale, *weights))
            if is_constant and is_real and not hidden_in(constant, moving, site.kinds.traits):
                body = replaced(supremum.parts[0], total, over(total, node("product", *weights, argument)))
                bound = node("product", constant, over(mean, over(supremum, body)))
                yield because("the contraction lemma") + grounds + averaging.grounds, relation("<=", mean, bound)


def _lipschitz(value: PaperTerm, site: LawSite) -> Iterator[tuple[PaperTerm, PaperTerm, Rewritten]]:
    """The argument of its outermost function, and a Lipschitz constant of that function."""
    if value[:2] == ("bracket", "|") and len(value.parts) == 1:
        yield value.parts[0], ONE, because()
    elif value[:2] == ("function", r"\max") and len(value.parts) == 2 and ZERO in value.parts:
        yield value.parts[value.parts[0] == ZERO], ONE, because()
    elif value.kind == "call" and len(value.parts) == 2 and stems_in(value.parts[0]).isdisjoint(site.around.moving):
        change = _distance(*(node("call", value.parts[0], x) for x in _POINTS))
        for fact, bound in stated_on(change, site):
            if bound.value in ORDERS and larger_first(bound)[1] == change:
                *constant, step = outer_factors(larger_first(bound)[0])
                if step == _distance(*_POINTS) and not any(x in _POINTS for each in constant for x in walk(each)):
                    yield value.parts[1], node("product", ONE, *constant), because(fact)


def _distance(one: PaperTerm, other: PaperTerm) -> PaperTerm:
    return PaperTerm("bracket", "|", (less(one, other),))
