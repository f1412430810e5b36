"""The order in which instances of the laws are offered to a saturation: the cheap and the likely ones first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import sympy as sp

from boundcalc.expressions.declared.terms import Mean, Variance
from boundcalc.objects.ground.saturation import Saturation, SideProver, until_failure
from boundcalc.objects.laws import (  # noqa: F401 (each registers its laws)
    comparison,
    copies,
    exponentials,
    extrema,
    integrals,
    means,
    moments,
    powers,
    probability,
    quantifiers,
    recursions,
    sums,
    vectors,
)
from boundcalc.objects.laws.instance import DIRECT, POINTWISE, Instance, Law, Occurrences
from boundcalc.objects.search.comparisons import (
    at_the_extremum,
    from_equations,
    from_the_facts,
    from_the_goal,
    in_proportion,
    isolated,
    less_the_facts,
    summed_facts,
    wanted_bounds,
)
from boundcalc.objects.search.pointwise import by_sign, on_and_off_an_event, term_by_term
from boundcalc.objects.search.recursions import summed_steps
from boundcalc.objects.terms import atoms_of, put
from boundcalc.objects.unification import FAILURES

# Direct laws alone; and the goal at each point; and long chains, for the step of an induction; and every law.
QUICK, SIDE, STEP, THOROUGH = range(4)
AFTER_DIRECT_LAWS, AFTER_THE_GOAL = "after the direct laws", "after the goal at each point"
INEQUALITIES = (sp.Le, sp.Lt, sp.Ge, sp.Gt)
_ROUNDS, _DESCENTS = 3, 3


def at_each_point(written: sp.Basic, known: Saturation, constants: frozenset) -> Iterator[Instance]:
    uncentred = put(written, {term: Mean(term.args[0] ** 2) for term in written.atoms(Variance)})
    for goal in dict.fromkeys([written, known.goal, uncentred, *isolated(written, known.context)]):
        yield from from_the_goal(goal, known.occurrences(), constants)


def rounds(
    written: sp.Basic,
    known: Saturation,
    effort: int,
    prover: Callable[[int], SideProver],
    constants: frozenset,
    is_shallow: bool,
) -> Iterator[str | None]:
    """Pauses with None after each round that has brought new facts, and between the stages with a name.

    `prover` gives the prover of side goals for an effort. `constants` are the atoms of the outer goals.
    """

    def admitted(instances: Iterable[Iterable[Instance]], level: int, notice: bool = True) -> bool:
        return any([known.admit(each, prover(level), notice) for each in instances])  # noqa: C419

    def direct() -> bool:
        occurring = known.occurrences()
        return admitted((law(occurring) for law in (*DIRECT, from_equations)), QUICK)

    direct()
    yield None
    for _ in range(_ROUNDS - 1 if effort > QUICK else 1):
        if not direct():
            break
        yield None
    if effort == THOROUGH or (effort > QUICK and sum(isinstance(x, sp.Sum | Mean) for x in atoms_of(known.goal)) > 1):
        occurring = known.occurrences()
        if admitted((_without_new_atoms(law, occurring) for law in POINTWISE), SIDE if effort == THOROUGH else QUICK):
            yield None
    if effort > QUICK and admitted((source(known.occurrences()) for source in (by_sign, term_by_term)), SIDE):
        yield None
    if effort == THOROUGH and admitted([at_the_extremum(known.occurrences())], SIDE):
        for _ in range(2):
            direct()
            yield None
    if effort == THOROUGH and admitted([recursions.iterated(known.occurrences())], SIDE):
        direct()
        yield None
    yield AFTER_DIRECT_LAWS
    if effort > QUICK and isinstance(written, INEQUALITIES) and is_shallow:
        for instance in until_failure(at_each_point(written, known, constants)):
            if admitted([[instance]], SIDE, notice=False):
                yield None
    if effort == THOROUGH and isinstance(written, INEQUALITIES):
        for goal in until_failure(less_the_facts(written, known.context)):
            if admitted([islice(from_the_goal(goal, known.occurrences(), constants), 1)], SIDE, notice=False):
                yield None
    if effort == THOROUGH and admitted([summed_steps(known.occurrences())], SIDE):
        summed = wanted_bounds(known.facts[-1].conclusion, known.context, -1)
        for _ in range(2):
            direct()
            yield None
        if admitted([from_the_facts(known.occurrences(), summed, only_final=True)], SIDE):
            yield None
    if effort == THOROUGH and admitted([on_and_off_an_event(known.occurrences())], SIDE):
        yield None
    yield AFTER_THE_GOAL
    if effort == THOROUGH and admitted([in_proportion(written, known.occurrences())], SIDE, notice=False):
        yield None
    if effort > QUICK and admitted([comparison.signs(known.occurrences())], QUICK):
        yield None
    wanted = wanted_bounds(known.goal, known.context) if effort == THOROUGH else {}
    seen = set(wanted)
    for _ in range(_DESCENTS):  # bounds on the terms of the goal, then on the terms of those bounds
        if not wanted:
            break
        start, occurring = len(known.facts), known.occurrences()
        for source in partial(from_the_facts, only_final=True), summed_facts, from_the_facts:
            if admitted([source(occurring, wanted)], SIDE):
                if direct():
                    direct()
                yield None
        bounds = [fact for fact in known.facts[start:] if fact.proof.parts]
        further = (wanted_bounds(fact.conclusion, known.context, -1) for fact in bounds)
        wanted = {term: way for each in further for term, way in each.items() if term not in seen}
        seen.update(wanted)
    for _ in range(2 if effort == THOROUGH else 0):
        occurring = known.occurrences()
        if admitted((law(occurring) for law in POINTWISE), SIDE):
            yield None
        if admitted([from_the_facts(occurring)], SIDE):
            yield None
        if direct():
            yield None
    if effort == THOROUGH and admitted([quantifiers.guessed_instances(known.occurrences())], QUICK):
        direct()
        yield None
    if effort == THOROUGH and admitted([comparison.pairs(known.occurrences())], SIDE):
        yield None


def _without_new_atoms(law: Law, occurring: Occurrences) -> Iterator[Instance]:
    """The instances that only relate terms that occur. They are few, and likely to be of use."""
    for instance in law(occurring) if law is not comparison.signs else ():
        with suppress(*FAILURES):
            if occurring.has_all(instance.conclusion):
                yield instance
