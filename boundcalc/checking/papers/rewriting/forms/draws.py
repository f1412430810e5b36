"""What the subscript of a mean draws.

E_σ, E_{σ_1, …, σ_n} and E_{σ_i} are one mean where each names all the σ_i that stand in it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from boundcalc.checking.papers.premises.properties.copies import is_rate, may_be_fitted
from boundcalc.checking.papers.rewriting.dependence import hidden_in, running_in
from boundcalc.syntax.document.building import ONE
from boundcalc.syntax.document.terms import DOTS, SPAN, PaperTerm, is_letter, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds, is_estimate

EVERY = PaperTerm("token", r"\cdot")  # the index that stands for all members of a family
_SIZES = [PaperTerm("name", each) for each in "nmN"]
FUNCTIONS = ("f", "g", "h", r"\ell", r"\phi", r"\varphi", r"\psi")
_DRAWN = re.compile(r"(?:\\(?:mathbf|boldsymbol)\{)?(?:[xyzSXYZ]|\\(?:sigma|(?:var)?epsilon|xi|zeta))(?![a-z])")


class Draw(NamedTuple):
    """Names that are drawn together. If `is_family`, they have members, and the law is that of each member."""

    stems: tuple[str, ...]
    is_family: bool
    law: PaperTerm | None = None


def is_sample(stem: str) -> bool:
    """Whether it is written as a whole sample is, from which anything may be made without showing it."""
    return bool(re.match(r"(?:\\\w+\{)?[A-W]", stem))


def processes_in(term: PaperTerm, given: PaperTerm, kinds: Kinds) -> set[str]:
    """The stems that have the time of a condition as an index, as θ_k has given F_k. They vary, wherever they stand."""
    times = stems_in(node("list", *(index for x in walk(given) if x.kind == "name" for index in x.parts)))
    timed = (x for x in walk(term) if x.kind == "name" and times & stems_in(node("list", *x.parts)))
    return {x.value for x in timed if not is_rate(x.value, kinds.traits)}


def stems_of(draws: Iterable[Draw]) -> frozenset[str]:
    return frozenset(stem for draw in draws for stem in draw.stems)


def subscript_of(draws: Iterable[Draw]) -> PaperTerm:
    def written(draw: Draw) -> PaperTerm:
        names = tuple(PaperTerm("name", stem, (EVERY,) * draw.is_family) for stem in draw.stems)
        drawn = PaperTerm("bracket", "()", names) if names[1:] else names[0]
        return drawn if draw.law is None else PaperTerm("relation", r"\sim", (drawn, draw.law))

    return node("list", *map(written, sorted(draws, key=lambda draw: (draw.law is None, draw.stems))))


@lru_cache(maxsize=1_024)
def draws_of(mean: PaperTerm, kinds: Kinds) -> list[Draw] | None:
    """Nothing, if the subscript may name a law or its parameter, as in E_θ, or only some members of a family."""
    body, items = mean.parts[0], list(mean.parts[1].parts)
    if not items:
        return []
    written: dict[Draw, list[PaperTerm]] = {}
    while items:
        first, item = (items[0], items[2]) if DOTS in items[1:2] and items[2:] else (None, items[0])
        del items[: 3 if first else 1]
        drawn, law = item.parts if item[:2] == ("relation", r"\sim") else (item, None)
        names, members = _names(drawn, first)
        if not names or (law and (any(not each.law for each in written) or not _is_apart(law, mean))):
            return None  # in x, y ∼ P, the law may be that of x too
        stems = tuple(x.value for x in names)
        if not law and not all(_DRAWN.match(x) or x in kinds.traits.random for x in stems):
            return None
        written.setdefault(Draw(stems, members is not None, law), []).extend([members] if members else [])
    drawn_stems = stems_of(written)
    if len(drawn_stems) != sum(len(each.stems) for each in written) or hidden_in(body, drawn_stems, kinds.traits):
        return None
    if drawn_stems.isdisjoint(stems_in(body)) and not any(map(is_sample, drawn_stems)):
        return None
    draws = []
    for draw, ranges in written.items():
        shown = list(_members(body, draw.stems, {}))
        if draw.is_family and not _covers(ranges, shown, body, drawn_stems, kinds):
            return None
        has_members = any(x.parts for x, _ in shown)
        if (draw.is_family or (has_members and not draw.law)) and any(_is_point(x) for x, _ in shown):
            return None
        if not (draw.law or draw.is_family or has_members or _is_no_scale(draw, kinds)):
            return None
        draws.append(draw if draw.law else draw._replace(is_family=draw.is_family or has_members))
    return draws


def _is_point(name: PaperTerm) -> bool:
    """Beside a sample z_1, …, z_n, a plain z is a fresh point."""
    return is_letter(name) and bool(re.search(r"(?<![a-z])[xyzXYZ](?![a-z])", name.value))


def _is_no_scale(draw: Draw, kinds: Kinds) -> bool:
    """A plain σ may be the parameter of the law."""
    return draw.stems != (r"\sigma",) or kinds.shape(PaperTerm("name", r"\sigma")) == "vector"


def _is_apart(law: PaperTerm, mean: PaperTerm) -> bool:
    """Whether the law is the same for each member, and depends on nothing else that is drawn."""
    sides = (each.parts[0] if each.kind == "relation" else each for each in mean.parts[1].parts)
    return stems_in(law).isdisjoint(stems_in(node("list", *sides)) - set("nmN"))


def _names(drawn: PaperTerm, first: PaperTerm | None) -> tuple[tuple[PaperTerm, ...], PaperTerm | None]:
    """The names, and which members: an index, or a list of the last of 1, …, n."""
    match drawn:
        case PaperTerm("power", _, (PaperTerm("subscript", _, (inner, PaperTerm("relation", "=", (i, start)))), last)):
            names, index = _names(inner, None)
            return names * (index == i and start == ONE and not first), node("list", last)
        case PaperTerm("bracket", "\\{", (inner,)) if not first:
            return _names(inner, None)
    names = drawn.parts if drawn[:2] == ("bracket", "()") else (drawn,)
    if not names or any(x.kind != "name" or x.parts != names[0].parts for x in names):
        return (), None
    indices = names[0].parts
    if first is not None:
        starts = first.parts if first.kind == "bracket" else (first,)
        is_run = len(indices) == 1 and starts == tuple(x._replace(parts=(ONE,)) for x in names)
        return names * is_run, node("list", *indices)
    if indices[:2] == (ONE, SPAN):
        return names, node("list", *indices[2:])
    return names * (len(indices) < 2), indices[0] if indices else None


Shown = tuple[PaperTerm, PaperTerm | None]  # a name, and the operator that binds its index


def _members(term: PaperTerm, stems: tuple[str, ...], binders: dict[PaperTerm, PaperTerm]) -> Iterator[Shown]:
    if term.kind == "name" and term.value in stems:
        yield term, binders.get(term.parts[0]) if term.parts else None
    if term.kind in ("operator", "binder"):
        binders = binders | dict.fromkeys(running_in(term.parts[1]), term)
    for part in term.parts:
        yield from _members(part, stems, binders)


def _without_draws(term: PaperTerm) -> PaperTerm:
    """The index in the subscript of an inner mean is no free one."""
    parts = term.parts
    if term.kind == "mean":
        parts = (parts[0], node("list", *(x.parts[1] for x in parts[1].parts if x.kind == "relation")), parts[2])
    return term._replace(parts=tuple(map(_without_draws, parts)))


def _covers(ranges: list[PaperTerm], shown: list[Shown], body: PaperTerm, drawn: frozenset[str], kinds: Kinds) -> bool:
    """Whether the members that a subscript names are all those on which the body may depend."""
    if ranges == [EVERY]:
        return True
    if any(map(is_estimate, stems_in(body))) or any(len(x.parts) > 1 for x, _ in shown):
        return False
    if ranges[0].kind == "list":
        ends = (ONE,), ranges[0].parts

        def is_inside(x: PaperTerm, binder: PaperTerm | None) -> bool:
            if binder is None:
                return x.parts in ((), *ends) or (x.parts[0].value in ("i", "j") and ends[1] == (_SIZES[0],))
            limit = binder.parts[1].parts[-1]
            is_counted = limit.value == "in" and limit.parts[1] == PaperTerm("bracket", "[]", ends[1])
            return is_counted or (binder.parts[2].parts == ends[1] and (limit.value == "!=" or ONE in limit.parts))

        return len(ranges) == 1 and ends[1][0] in _SIZES and all(is_inside(*each) for each in shown)
    if not all(map(is_letter, ranges)):
        return False
    if all(binder for _, binder in shown):
        free = stems_in(_without_draws(body))
        return set(ranges) <= {x.parts[0] for x, _ in shown} and free.isdisjoint(x.value for x in ranges)
    heads = {x.parts[0].value for x in walk(body) if x.kind == "call"} & set(FUNCTIONS)
    is_closed = not any(
        x.kind == "unknown" or may_be_fitted(x, kinds.traits) for x in walk(body) if x.value not in drawn
    )
    is_closed &= all(map(kinds.is_parameter, stems_in(body) - drawn - heads))
    return is_closed and len(ranges) == 1 and all(x.parts == (ranges[0],) and not binder for x, binder in shown)
