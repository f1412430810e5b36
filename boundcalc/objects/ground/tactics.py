"""Ways to a ground goal that the laws alone do not reach: taking it apart, and backward chaining."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import sympy as sp

from boundcalc.expressions.declared.terms import Probability, Variance
from boundcalc.objects.context import Context
from boundcalc.objects.definedness import needs
from boundcalc.objects.ground.closing import closed, is_hopeless
from boundcalc.objects.ground.saturation import Saturation, SideProver
from boundcalc.objects.ground.transitivity import stronger_goals
from boundcalc.objects.normal_form import normal
from boundcalc.objects.operators import OPERATORS
from boundcalc.objects.premises import assuming
from boundcalc.objects.proofs import Fact, LawProof
from boundcalc.objects.search.lemmas import bridges, chernoff_lemmas
from boundcalc.objects.search.limits import approximations
from boundcalc.objects.terms import at_most, atoms_of, below, every, has_infinite_part, put
from boundcalc.objects.unification import FAILURES

_LONGEST_CHAIN, _BRANCHES, _MOST_LIMITS = 4, 3, 4


def by_parts(goal: sp.Basic, context: Context, prove: SideProver) -> LawProof | None:
    """An equation is two inequalities; so is a bound on an absolute value; a bound on a maximum is several."""
    if not any(isinstance(atom, (*OPERATORS, Probability, Variance)) for atom in atoms_of(goal)):
        return None
    if isinstance(goal, sp.Eq):
        parts = [at_most(*goal.args), at_most(*goal.args[::-1])]
    elif isinstance(goal, sp.Le | sp.Lt | sp.Ge | sp.Gt) and isinstance(low := goal.lts, sp.Abs | sp.Max):
        relation = sp.Lt if isinstance(goal, sp.Lt | sp.Gt) else sp.Le
        sides = low.args if isinstance(low, sp.Max) else (low.args[0], -low.args[0])
        parts = [relation(side, goal.gts, evaluate=False) for side in sides]
    else:
        return None
    proof = prove(every(*parts), context)
    return proof and LawProof(goal, "each side", "Take each side in turn.", parts=(proof,))


def continued(goal: sp.Basic, context: Context, prove: SideProver) -> LawProof | None:
    """A chain of sums or means goes on where an assumption has left it: a ≤ c follows from a ≤ b and b ≤ c."""
    if not (isinstance(goal, sp.Le | sp.Ge) and goal.lts.has(*OPERATORS, Probability, Variance)):
        return None
    for fact in dict.fromkeys(premise.origin for premise in context.premises if not premise.local):
        if fact is None or not isinstance(fact, sp.Le | sp.Lt | sp.Ge | sp.Gt) or fact.lts != goal.lts:
            continue
        if fact.gts.has(*OPERATORS) and (rest := prove(at_most(fact.gts, goal.gts), context)):
            return LawProof(goal, "transitivity", "It is enough to put in the bound {0}.", (fact,), (rest,), (fact,))
    return None


def by_lemmas(goal: sp.Basic, context: Context, prove: SideProver, conclude: SideProver) -> LawProof | None:
    """The cut rule: statements that the search proposes are proved, and then used."""
    for lemmas in bridges(goal, context):
        if (first := prove(lemmas[0], context)) is None or (second := prove(lemmas[1], context)) is None:
            continue
        if rest := conclude(goal, assuming(context, every(*lemmas), False)):
            words = "It follows from these two statements."
            return LawProof(goal, "two lemmas", words, parts=(first, second), hidden=(rest,))
    return None


def for_any_exponent(goal: sp.Basic, context: Context, prove: SideProver, conclude: SideProver) -> LawProof | None:
    """Two statements are proved for any h ≥ 0, and then used at a value that would have made their proofs long."""
    inner, h = context.fresh("h")
    inner = inner.given(at_most(0, h))
    for lemmas, value in chernoff_lemmas(goal, context, h):
        both = every(*lemmas)
        if value.has(h) or context.is_random(sp.Tuple(value, both)) or not context.may_stand_for(h, value, both, False):
            continue
        if (
            (sign := conclude(at_most(0, value), context))
            and (second := prove(lemmas[1], inner))
            and (first := conclude(lemmas[0], inner) or prove(lemmas[0], inner))
            and (rest := conclude(goal, assuming(context, put(both, {h: value}), False)))
        ):
            words = "These two statements hold for any {0} that is not negative. Take {1} for it."
            return LawProof(goal, "two lemmas", words, (h, value), (first, second), hidden=(sign, rest))
    return None


def in_the_limit(goal: sp.Basic, context: Context, prove: SideProver) -> LawProof | None:
    """If c₀ + c₁a + … + cₙaⁿ ≥ 0 for each a in (0, 1), with finite coefficients that do not hold a, then c₀ ≥ 0."""
    if not isinstance(goal, sp.Le | sp.Ge) or all(premise.is_ground for premise in context.premises):
        return None
    inner, a = context.fresh("a")
    inner = inner.given(every(below(0, a), below(a, 1)))
    for lemmas, coefficients in islice(approximations(goal, inner, a), _MOST_LIMITS):
        whole = sp.Tuple(*coefficients)
        if whole.has(a, sp.oo, -sp.oo) or has_infinite_part(whole) or context.is_random(sp.Tuple(whole, lemmas)):
            continue
        limit = at_most(0, coefficients[0])
        bound = at_most(0, sp.Add(*(c * a**power for power, c in enumerate(coefficients))))
        if (
            (rest := prove(goal, assuming(context, limit, False)))
            and (first := prove(lemmas, inner))
            and (second := prove(bound, assuming(inner, lemmas, False)))
        ):
            words, parts = "For each {0} between 0 and 1, {1}. Let {0} tend to 0.", (first, second, rest)
            return LawProof(goal, "passing to the limit", words, (a, bound), parts, is_law=True)
    return None


def through_a_law(goal: sp.Basic, known: Saturation, prove: SideProver, expanding: bool = False) -> LawProof | None:
    """A term of the goal is replaced by the bound that a law gives it, and the new goal is proved afresh."""
    context, own = known.context, set(atoms_of(goal))
    laws = [fact for fact in known.facts if fact.proof.is_law and set(atoms_of(fact.conclusion)) - own]
    laws = [fact for fact in laws if fact.expands == expanding]
    if expanding:
        laws = [fact for fact in laws if set(atoms_of(fact.conclusion.args[0])) <= own]
    options = [
        (stronger, fact)
        for stronger, fact in islice(stronger_goals(goal, laws, context), 20)
        if any(isinstance(atom, OPERATORS) and atom not in own for atom in atoms_of(stronger))
    ]
    for stronger, fact in sorted(options, key=lambda option: _size(option[0])[0])[:_BRANCHES]:
        if (side := closed(fact.guard, known.facts, context, known.budget)) and (rest := prove(stronger, context)):
            words = "It is enough to put in the bound {0}."
            return LawProof(goal, "transitivity", words, (fact.conclusion,), (fact.proof, rest), hidden=(side,))
    return None


def chained(goal: sp.Basic, known: Saturation, tries: Iterator[int], used: tuple[Fact, ...] = ()) -> LawProof | None:
    """The scalar prover's own search, on the goal and then on stronger ones. Each takes one of the `tries`."""
    context, facts = known.context, known.facts
    if next(tries, None) is None or is_hopeless(goal, facts, context):
        return None
    is_leaf = len(atoms_of(goal)) <= 1
    if (used or is_leaf) and (proof := closed(goal, facts, context, known.budget, search=is_leaf)):
        return proof
    if is_hopeless(goal, facts, context):
        return None
    unused = [fact for fact in facts if fact not in used and len(used) < _LONGEST_CHAIN]
    options = sorted(islice(stronger_goals(goal, unused, context), 20), key=lambda option: _size(option[0]))
    for stronger, fact in options[:_BRANCHES]:
        with suppress(*FAILURES):
            wanted = (normal(need, context) for need, where in needs(stronger, context) if where is context)
            side = closed(every(fact.guard, *wanted), facts, context, known.budget)
            if side and (rest := chained(normal(stronger, context), known, tries, (*used, fact))):
                parts = (fact.proof,) * fact.proof.is_law + (replace(rest, statement=stronger),)
                words = "It is enough to put in the bound {0}."
                return LawProof(goal, "transitivity", words, (fact.conclusion,), parts, hidden=(side, fact.proof))
    return None if used or is_leaf else closed(goal, facts, context, known.budget, search=True)


def _size(goal: sp.Basic) -> tuple[int, int]:
    return len(atoms_of(goal)), sp.count_ops(goal.lhs) + sp.count_ops(goal.rhs)
