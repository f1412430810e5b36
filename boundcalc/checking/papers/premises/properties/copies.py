"""What follows from "the X_i are copies of X": all that is said of X and of parameters alone is true of each X_i."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.building import ONE
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds, NameTraits, family_of, label_of

COPIES = "copies"
_RATES = signs.commands("alpha beta gamma delta eta lambda rho kappa") | set("cC")


def is_rate(stem: str, traits: NameTraits) -> bool:
    """Whether an index is no sign that it is random: it is written as step sizes are, or the paper says what it is."""
    return stem in _RATES or stem in traits.parameters or stem in traits.inputs


def may_be_fitted(name: PaperTerm, traits: NameTraits) -> bool:
    """Whether it is written as what is made from a sample of n, or in t steps: f_n, μ_n, w_T, x_{k+1}."""
    if name.kind != "name" or is_rate(name.value, traits):
        return False
    marks = "" if name.value in ("y", "z") else "tT" if name.value == "x" else "ntT"
    return any(x.kind == "sum" or not stems_in(x).isdisjoint(marks) for x in name.parts)


def of_copies(
    said: PaperStatement, claim: PaperTerm, facts: Sequence[tuple[PaperStatement, PaperTerm]], kinds: Kinds
) -> Iterator[tuple[PaperStatement, PaperStatement]]:
    """Each consequence that the link may need, with the statement to credit. `facts` has each premise's term."""
    member, original = said.term.parts
    if not kinds.families.get(family_of(member)) or kinds.main != "|":
        return

    def is_about(term: PaperTerm, name: PaperTerm) -> bool:
        parts = list(walk(term))
        others = {x for x in parts if x.kind == "name" and x != name and x not in name.parts}
        is_plain = not any(x.kind in ("unknown", "operator") or x.kind == "mean" and label_of(x) != "|" for x in parts)
        is_fixed = all(kinds.is_parameter(x.value) and x.value not in kinds.bound for x in others)
        is_hidden = not kinds.traits.behind(frozenset(x.value for x in others)).isdisjoint({*kinds.bound, name.value})
        is_hidden |= any(may_be_fitted(x, kinds.traits) for x in others)
        is_hidden |= any(x.value in kinds.traits.mentions.keys() | kinds.traits.random for x in name.parts)
        return name in parts and is_plain and is_fixed and not is_hidden

    def swapped(term: PaperTerm, old: PaperTerm, new: PaperTerm) -> PaperTerm:
        return new if term == old else term._replace(parts=tuple(swapped(part, old, new) for part in term.parts))

    for mean in dict.fromkeys(part for part in walk(claim) if part.kind == "mean"):
        names = (x for x in walk(mean) if x.kind == "name" and family_of(x) == family_of(member))
        for name in dict.fromkeys([original, *(x for x in names if is_letter(x.parts[0]))]):
            if is_about(mean, name):
                each = member if name == original else name
                equation = PaperTerm("relation", "=", (swapped(mean, name, each), swapped(mean, name, original)))
                yield replace(said, term=equation, variables=each.parts), said
                for where, over in _counts(claim, each.parts[0]):
                    (one, other), (count,) = equation.parts, over.parts
                    total = PaperTerm("operator", r"\sum", (one, where, over))
                    sides: tuple[PaperTerm, ...] = (total, node("product", count, other))
                    if total not in walk(claim):
                        sides = total._replace(value=r"\prod"), node("power", other, count)
                    is_some = PaperTerm("relation", ">=", (count, ONE))
                    yield replace(said, term=equation._replace(parts=sides), conditions=(is_some,)), said
    for fact, term in facts:
        is_sure = fact.role == "assumed" and not (fact.on_event or fact.is_case or fact.conditions or fact.variables)
        if is_sure and term.kind == "relation" and is_letter(original) and is_about(term, original):
            yield replace(fact, term=swapped(term, original, member), variables=member.parts), fact


def _counts(claim: PaperTerm, index: PaperTerm) -> list[tuple[PaperTerm, ...]]:
    """The limits of each sum or product in which the index runs from 1 to a letter."""
    start = node("list", PaperTerm("relation", "=", (index, ONE)))
    limits = (part.parts[1:] for part in walk(claim) if part.kind == "operator" and part.parts[1] == start)
    return list(dict.fromkeys(each for each in limits if len(each[1].parts) == 1 and is_letter(each[1].parts[0])))
