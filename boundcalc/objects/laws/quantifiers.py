"""Universal instantiation and modus ponens: a `for all` fact, used at the terms that occur."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import sympy as sp

from boundcalc.expressions.declared.statements import Declaration, ForAll, Implication
from boundcalc.objects.laws.instance import DIRECT, Instance, Occurrences, law
from boundcalc.objects.search.matching import values_for
from boundcalc.objects.terms import equal, every, put
from boundcalc.objects.unification import FAILURES

_MOST_INSTANCES = 24


@law(DIRECT)
def instances(occurring: Occurrences) -> Iterator[Instance]:
    return _of_premises(occurring, guess=False)


def _of_premises(occurring: Occurrences, guess: bool) -> Iterator[Instance]:
    for premise in occurring.context.premises:
        if not premise.is_ground:
            start = Instance("an assumption", premise.statement, uses=(premise.origin,) * (premise.origin is not None))
            # A recursion would go on for ever if it were used at the terms that it brings in.
            atoms = (atom for atom in occurring.atoms if guess or (premise.origin, atom) not in occurring.offspring)
            found = _ground(start, replace(occurring, atoms=tuple(atoms)), guess)
            yield from islice(found, _MOST_INSTANCES)


def guessed_instances(occurring: Occurrences) -> Iterator[Instance]:
    """Also at values that no term suggests."""
    return _of_premises(occurring, guess=True)


def _ground(instance: Instance, occurring: Occurrences, guess: bool) -> Iterator[Instance]:
    statement, context = instance.conclusion, occurring.context
    if isinstance(statement, sp.And):
        for part in statement.args:
            yield from _ground(replace(instance, conclusion=part), occurring, guess)
    elif isinstance(statement, ForAll):
        variable, domain, body = statement.args
        for value in values_for(statement, occurring, guess):
            if context.may_stand_for(variable, value, sp.Tuple(domain, body), bool(variable.is_integer)):
                try:
                    there = Implication(*(put(part, {variable: value}) for part in (domain, body)))
                except FAILURES:  # it has no value there, as a difference quotient at the end of its range
                    continue
                has_value = every(instance.guard, equal(value, value))  # a guard must have a value
                yield from _ground(replace(instance, conclusion=there, guard=has_value), occurring, guess)
    elif isinstance(statement, Implication):
        hypothesis, conclusion = statement.args
        instance = replace(instance, conclusion=conclusion)
        if context.is_almost_sure(hypothesis, conclusion):
            instance = replace(instance, side_goals=(*instance.side_goals, (hypothesis, context.at_every_outcome())))
        elif hypothesis.has(ForAll, Implication, Declaration):
            instance = replace(instance, side_goals=(*instance.side_goals, (hypothesis, context)))
        else:
            instance = replace(instance, guard=every(instance.guard, hypothesis))
        yield from _ground(instance, occurring, guess)
    else:
        yield instance
