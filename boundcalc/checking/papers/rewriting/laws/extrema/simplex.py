"""The probability simplex, which Δ with a dimension is presumed to be."""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.extrema.identities import coefficient
from boundcalc.checking.papers.rewriting.laws.points import (
    DIRECTIONS,
    between,
    depends_on,
    ends_of,
    is_extremum,
    membership,
    sole_variable,
)
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, Rewritten, because, identity, law
from boundcalc.syntax.document.building import ONE, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk

_NAME = "the probability simplex"


def _dimension(members: PaperTerm) -> PaperTerm | None:
    match members:
        case PaperTerm("name", r"\Delta", (size,)) | PaperTerm("call", _, (PaperTerm("name", r"\Delta", ()), size)):
            return size if is_letter(size) and size.value in "nmdkNMK" else None
    return None


def _presumption(members: PaperTerm) -> Rewritten:
    size = latex(members.parts[-1])
    return because(
        _NAME, presumed=[rf"{latex(members)} \text{{ to be the probability vectors with }} {size} \text{{ entries}}"]
    )


def _simplex_of(p: PaperTerm, site: LawSite) -> tuple[PaperTerm, Rewritten] | None:
    """Its number of entries, if it is known to lie in one."""
    for each in (*site.around.ranges, *(fact.term for fact in site.facts())):
        is_akin = each.value == "in" and each.parts[0].value == p.value and (size := _dimension(each.parts[1]))
        if is_akin and (found := membership(relation("in", p, each.parts[1]), site)) is not None and size:
            return size, found + _presumption(each.parts[1])
    return None


@identity("the entries of a distribution add up to 1")
def _of_total(term: PaperTerm, site: LawSite) -> Replacement | None:
    found = _simplex_of(term.parts[0], site) if term[:2] == ("norm", "1") else None
    return found and Replacement(ONE, found[1])


@law
def _of_distributions(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Its entries add up to 1, and a linear function lies between its values at the corners."""
    if not any(r"\Delta" in stems_in(each) for each in (goal, *site.around.ranges, *(f.term for f in site.facts()))):
        return
    parts = list(dict.fromkeys(outer_parts(goal)))
    for operator in (each for each in parts if each.kind == "operator"):
        x = sole_variable(operator, site)
        if x is None or not (ends := ends_of(operator, x)) or ends[0] != ONE:
            continue
        entries = {vector: each for each in walk(operator.parts[0]) if (vector := _vector_of(each, x))}
        entries = {vector: each for vector, each in entries.items() if stems_in(vector) <= stems_in(operator)}
        for p, entry in entries.items() if operator.value == r"\sum" else ():
            if (found := _simplex_of(p, site)) and found[0] == ends[1] and not depends_on(p, x, site.kinds):
                yield found[1], relation("=", over(operator, entry), ONE)
        for part in parts if is_extremum(operator) else ():
            yield from _between_corners(part, operator, x, ends[1], site)


def _between_corners(
    part: PaperTerm, extremum: PaperTerm, x: PaperTerm, size: PaperTerm, site: LawSite
) -> Iterator[Law]:
    """For a linear function of a distribution, or its extremum over them all."""
    sign, is_called = (
        DIRECTIONS[extremum.value],
        any(each.kind == "call" and x in each.parts for each in walk(extremum)),
    )
    is_whole = is_extremum(part) and DIRECTIONS[part.value] == sign and len(part.parts[1].parts) == 1
    if is_whole and (p := sole_variable(part, site)):
        linear, here, letters = part.parts[0], site.at(site.around.within(part)), [p]
    elif part.kind in ("bracket", "product") or part[:2] == ("operator", r"\sum"):
        is_whole, linear, here, letters = False, part, site, list(filter(is_letter, dict.fromkeys(walk(part))))
    else:
        return
    for p in letters:
        found = _simplex_of(p, here)
        is_own = not is_whole or bool(
            part.parts[1].parts[0].value == "in" and _dimension(part.parts[1].parts[0].parts[1])
        )
        if found and is_own and found[0] == size and (vector := coefficient(linear, p, site)):
            is_apart = not depends_on(vector, p, site.kinds) and all(each != x for each in walk(vector))
            if is_apart and not depends_on(vector, x, site.kinds) and (entry := _entry(vector, x, is_called, site)):
                yield found[1], relation("=" if is_whole else sign, part, between(extremum, entry, x, ONE, size))


def _vector_of(entry: PaperTerm, x: PaperTerm) -> PaperTerm | None:
    """That of which it is the entry at x, as p(x) and pₓ are of p."""
    if entry.kind == "call" and entry.parts[1:] == (x,):
        return entry.parts[0]
    return PaperTerm("name", entry.value) if entry.kind == "name" and entry.parts == (x,) else None


def _entry(vector: PaperTerm, x: PaperTerm, is_called: bool, site: LawSite) -> PaperTerm | None:
    if site.kinds.shape(vector) == "scalar":
        return vector
    if vector.kind == "name" and site.kinds.shape(vector) == "vector":
        entry = node("call", vector, x) if is_called else vector._replace(parts=(*vector.parts, x))
        return entry if site.kinds.shape(entry) == "scalar" else None
    if vector[:2] == ("operator", r"\sum"):
        return (inner := _entry(vector.parts[0], x, is_called, site)) and over(vector, inner)
    parts = [each for part in vector.parts if (each := _entry(part, x, is_called, site))]
    is_linear = vector.kind in ("sum", "negative", "product", "guess") and len(parts) == len(vector.parts)
    return vector._replace(parts=tuple(parts)) if is_linear else None
