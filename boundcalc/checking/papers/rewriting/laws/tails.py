"""Bounds on the probability of an event."""

from __future__ import annotations

import re
from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, is_fixed, over, range_of, relation, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, law
from boundcalc.syntax.document.terms import (
    PaperTerm,
    latex,
    node,
    stems_in,
)
from boundcalc.syntax.document.translation.kinds import Kinds, is_continuum


@law
def _of_probabilities(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    for part in dict.fromkeys(outer_parts(goal)):
        if part[:2] == ("mean", "P") and site.kinds.shape(part.parts[0]) == "scalar":
            yield from (("the union bound", each) for each in _of_union(part, site.kinds))


def _of_union(probability: PaperTerm, kinds: Kinds) -> Iterator[PaperTerm]:
    """A maximum reaches a level only if one of its terms does, provided that it is attained."""
    event = union = probability.parts[0]
    if event.kind == "relation" and event.value in (">", ">=") and event.parts[0][:2] == ("operator", r"\max"):
        maximum, level = event.parts
        own = running(maximum)
        is_apart = not own & stems_in(level) | hidden_in(level, own, kinds.traits)
        if kinds.shape(maximum.parts[0]) == "scalar" and is_apart and (event.value == ">" or not _is_endless(maximum)):
            union = over(maximum._replace(value=r"\bigcup"), event._replace(parts=(maximum.parts[0], level)))
    is_union = union[:2] == ("operator", r"\bigcup") and is_explicit(union) and _is_countable(union)
    if is_union and is_fixed(union, kinds) and running(union).isdisjoint(range_of(probability, kinds)):
        yield relation("<=", probability, over(union._replace(value=r"\sum"), over(probability, union.parts[0])))


def _is_endless(operator: PaperTerm) -> bool:
    limits = node("list", *operator.parts[1:])
    is_ray = any(part.value in (">", ">=") for part in operator.parts[1].parts)
    return is_ray or bool(re.search(r"\\infty|\\mathbb", latex(limits)))


def _is_countable(union: PaperTerm) -> bool:
    """Whether a sum with its limits has the same range. Under a sum, 0 ≤ t ≤ 1 would be two integers."""
    if is_continuum(union.parts[1]) and not running(union) <= set("ijk"):
        return False
    is_set = all(part.kind == "name" or part.value == "in" for part in union.parts[1].parts)
    return is_set or bool(union.parts[2].parts) or running(union) <= set("ijk")
