"""What follows at once from a paper's statements: the two ends of a chain, and a recurrence at an earlier time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.premises.questions import chains_in
from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_drawn_afresh
from boundcalc.checking.papers.rewriting.laws.site import Rewritten, because
from boundcalc.syntax.document.terms import PaperTerm, node, walk
from boundcalc.syntax.document.translation.kinds import NameTraits

_FARTHEST = 3  # steps back in time


def consequences(
    facts: Sequence[PaperStatement], link: PaperTerm, traits: NameTraits
) -> dict[PaperStatement, Rewritten]:
    """Each with its grounds. The facts are equations and inequalities."""
    found = dict(_ends_of_chains(facts))
    names = {part for part in walk(link) if part.kind == "name" and part.parts}
    for fact in [*facts, *found]:
        for earlier in _at_earlier_times(fact, traits):
            if names.intersection(walk(earlier.term.parts[0])) - set(walk(fact.term.parts[0])):
                found[earlier] = found.get(fact, because(fact))
    return found


def _ends_of_chains(facts: Sequence[PaperStatement]) -> Iterator[tuple[PaperStatement, Rewritten]]:
    """It is said for all values of a letter only if each link is."""
    for chain in (each for each in chains_in(facts) if len(each) > 1):
        sign = min((fact.term.value for fact in chain), key=lambda each: (each == "=", len(each)))
        term = PaperTerm("relation", sign, (chain[0].term.parts[0], chain[-1].term.parts[1]))
        variables = tuple(x for x in chain[-1].variables if all(x in fact.variables for fact in chain))
        conditions = tuple(dict.fromkeys(each for fact in chain for each in fact.conditions))
        on_event = any(fact.on_event for fact in chain)
        ends = replace(chain[-1], term=term, variables=variables, conditions=conditions, on_event=on_event)
        yield ends, because(*chain)


def _at_earlier_times(fact: PaperStatement, traits: NameTraits) -> Iterator[PaperStatement]:
    """Of a statement for all t on a quantity at t + 1."""
    indices = {index for part in walk(fact.term.parts[0]) if part.kind == "name" for index in part.parts}
    whole = node("list", fact.term, *fact.conditions)
    is_plain = not any(part.kind in ("operator", "binder", "mean", "unknown") for part in walk(whole))
    for t in fact.variables if is_plain else ():
        is_hidden = hidden_in(whole, frozenset({t.value}), traits) or is_drawn_afresh(fact.term, t, traits)
        if _at(t, 1) in indices and not is_hidden:
            for back in range(1, _FARTHEST + 1):
                term, *conditions = _shifted(whole, t, -back).parts
                others = tuple(x for x in fact.variables if x != t)
                yield replace(fact, term=term, conditions=tuple(conditions), variables=others)


def _at(t: PaperTerm, offset: int) -> PaperTerm:
    step = PaperTerm("number", str(abs(offset)))
    return node("sum", t, step if offset > 0 else node("negative", step)) if offset else t


def _shifted(term: PaperTerm, t: PaperTerm, by: int) -> PaperTerm:
    offset = next((each for each in range(-_FARTHEST, _FARTHEST + 1) if term == _at(t, each)), None)
    if offset is not None:
        return _at(t, offset + by)
    return term._replace(parts=tuple(_shifted(part, t, by) for part in term.parts))
