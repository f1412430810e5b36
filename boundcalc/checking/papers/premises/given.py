"""Which links are given, and so are not checked. A step of a derivation must never be."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from boundcalc.checking.papers.premises.formulas import head_of, names_in
from boundcalc.checking.papers.premises.hypotheses import has_definition, is_known
from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.wording import stance, stipulation
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, stems_in, walk
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.translator import is_order

STATED = ("statement", "assumption", "definition")  # the environments all of whose links are given
_STANDARD = re.compile(r"\\Gamma|\\mathrm\{(?:[Cc]ov|det|rank|dim|KL|kl|TV)\}")


@dataclass(frozen=True)
class Given:
    """Why a link is given, and what becomes of it. An idle one is no premise."""

    cause: str
    effect: Literal["defines", "holds", "concludes", "idle"]


class LinkPlace(NamedTuple):
    is_first: bool  # in its chain
    follows_definition: bool  # the link before it, or the first link of the chain before its own


def why_given(
    known: Knowledge, clause: Clause, sign: str, sides: tuple[PaperTerm, PaperTerm], place: LinkPlace, role: str
) -> Given | None:
    """`role` is that of the environment around it."""
    is_first = place.is_first
    if sign in (":=", "=:"):
        return Given("a definition", "defines")
    if role != "statement" and stance.is_condition(clause) and not clause.mode:
        return Given("the condition of a definition", "idle")
    if sign == "=" and is_first and stance.is_solved(clause, sides[0]) and (clause.mode or role != "statement"):
        return Given("an equation that is solved", "holds")
    if sign == "=" and is_first and clause.mode != "if" and _defines(known, clause, *sides, role):
        return Given("a definition", "defines")
    if role in STATED:
        return Given("", "concludes" if role == "statement" and not clause.mode else "holds")
    if stance.is_constraint(clause) or (is_first and stipulation.imposes(clause)):
        return Given("a constraint", "idle")
    if sign == "=" and (given := _further_definition(known, clause, *sides, place)):
        return given
    is_supposed = clause.mode in ("assume", "if") or stance.restates_assumption(clause)
    is_chosen = clause.mode in ("let", "define", "for") and clause.keyword not in ("write", "writing")
    is_direct = clause.before[-1:] == (clause.keyword,) and clause.keyword != "consider"
    is_direct |= bool(re.search(r"\b(?:such that|satisf\w+|with|defined by)$", clause.lead))
    has_value = clause.lead.endswith("$ such that") and _is_equated(known, PaperTerm("name", clause.subject))
    is_supposed |= is_first and not has_value and ((is_chosen and is_direct) or stipulation.supposes(clause))
    return Given("an assumption", "holds") if is_supposed else None


def _further_definition(
    known: Knowledge, clause: Clause, left: PaperTerm, right: PaperTerm, place: LinkPlace
) -> Given | None:
    """A later rule of a procedure, a second name for one value, or the meaning of a notation such as F ∘ G."""
    head = head_of(left)
    is_free = head is None or not (has_definition(known, head) or family_of(head) in known.defined)
    is_notation = _is_notation(left) and not _repeats(left, right)
    is_said = stance.defines(clause) or (clause.mode == "where" and clause.before[-1:] in (("where",), ("and",)))
    if (
        place.follows_definition
        and _is_definable(left)
        and left.kind in ("name", "call")
        and not _is_equated(known, left)
    ):
        is_rule = stipulation.lists_a_procedure(clause)
        if place.is_first and is_rule:
            return Given("a definition", "defines" if is_free else "holds")
        if not place.is_first and is_free and not (left.kind == "call" and _is_computed(known, left)):
            is_set = clause.mode in ("let", "define") and (left.kind == "name" or not stems_in(left.parts[-1]))
            return Given("a definition", "holds") if is_rule or is_set else None
    if re.match(r"\\\{.*(?::|\\mid)", latex(right)) and (is_notation or (left.kind == "name" and is_free)):
        is_said = (is_said or stipulation.names_a_set(clause)) and (place.is_first or place.follows_definition)
        return Given("a definition", "holds" if is_notation else "defines") if is_said else None
    return Given("a definition", "holds") if is_said and is_notation and place.is_first else None


def _is_equated(known: Knowledge, left: PaperTerm) -> bool:
    """Whether a hypothesis has given it a value."""
    return any(f.is_hypothesis and f.term[:2] == ("relation", "=") and f.term.parts[0] == left for f in known.facts)


def _is_notation(left: PaperTerm) -> bool:
    """As V^⊥, F ∘ G or (fg)(x), which is no name, and nothing that arithmetic could work out."""
    if left.kind == "guess":
        return left.parts[0].kind == "name"
    if left.kind == "power":
        return left.parts[1].kind in ("relation", "unknown")
    if left.kind == "product":
        return len(left.parts) == 2 and (_is_notation(left.parts[0]) or left.parts[1][:2] == ("bracket", "()"))
    return left.kind == "unknown" and not latex(left).startswith(r"\{")


def _defines(known: Knowledge, clause: Clause, left: PaperTerm, right: PaperTerm, role: str) -> bool:
    if _is_next_time(left, right):
        return stance.names(clause) and role != "statement" and not has_definition(known, left.parts[0])
    if not _is_definable(left) or _repeats(left, right) or is_order(left):
        return False
    head = head_of(left)
    if head is not None and role != "proof" and stipulation.spells_out(clause) and not has_definition(known, head):
        return role != "statement" and bool(stems_in(right)) and not _is_equated(known, left)
    if clause.keyword in ("write", "writing") and clause.mode:
        is_said = not re.search(r"\b(?:to|then|and|we can \w+) writ", clause.lead)
        is_said &= head is not None and not has_definition(known, head)
    elif clause.keyword == "consider" and clause.mode:
        is_said = head is not None and family_of(head) not in known.defined
    else:
        is_said = clause.mode in ("let", "define") or (clause.mode == "where" and clause.before[-1:] != ("with",))
    if (
        is_said
        or stance.defines(clause)
        or stipulation.introduces(clause)
        or (role == "definition" and head is not None)
    ):
        return True
    heads = [head] if head is not None else names_in(left) if left.value == "()" else []
    if role != "statement" and left.kind == "call" and _is_computed(known, left):
        return False
    is_own = any(x.value == stem and len(x.parts) >= count for x in heads for stem, count in known.defined)
    if stance.names(clause) and not is_own and not (role == "proof" and any(has_definition(known, x) for x in heads)):
        return role != "statement" or bool(heads) and not any(is_known(known, x) for x in heads)
    if not heads or (role == "statement" and not clause.mode):
        return False
    if (
        stance.derives(clause)
        and not stance.points_to_definition(clause)
        and any(_has_meaning(known, left, x) for x in heads)
    ):
        return False
    if stance.recalls(clause) and not any(has_definition(known, x) for x in heads):
        return family_of(heads[0]) not in known.equated
    if stance.concludes(clause):
        return not any(family_of(x) in known.met or is_known(known, x) for x in heads)
    if is_minimiser(right) and not is_own and role != "proof" and not stance.derives(clause):
        return True
    return not any(is_known(known, x) or (x.value in known.seen and not x.parts) for x in heads)


def _has_meaning(known: Knowledge, left: PaperTerm, name: PaperTerm) -> bool:
    """Whether words have said what it is, or all readers know, as with Cov, det or Γ."""
    is_standard = left.kind == "call" and bool(_STANDARD.fullmatch(name.value))
    return is_standard or (family_of(name) in known.met and name.value in known.described & known.introduced.keys())


def _is_computed(known: Knowledge, call: PaperTerm) -> bool:
    """Whether it is the derivative of a known function, or the value at a number of a defined one."""
    name, *arguments = call.parts
    stem = name.value.partition(r"^{\prime")[0]
    is_value = all(each.kind == "number" for each in arguments) and has_definition(known, name)
    return is_value or (stem != name.value and stem in known.functions)


def _is_next_time(left: PaperTerm, right: PaperTerm) -> bool:
    """As in w(t + 1) = w(t) − g."""
    time = left.parts[-1] if left.kind == "call" else left
    is_later = time.kind == "sum" and is_letter(time.parts[0]) and time.parts[1:] == (PaperTerm("number", "1"),)
    return is_later and left._replace(parts=(left.parts[0], time.parts[0])) in walk(right)


def _repeats(left: PaperTerm, right: PaperTerm) -> bool:
    return left == right or (right.kind != "unknown" and any(_repeats(left, part) for part in right.parts))


def _is_definable(left: PaperTerm) -> bool:
    """A name, or a notation that is applied to names: f(x, ·), ‖x‖, ⟨f, g⟩, σ², or a tuple."""
    if left.kind == "call":
        return not any(part.kind in ("sum", "fraction", "product") for each in left.parts[1:] for part in walk(each))
    if left.kind == "power" and left.parts[1].kind in ("number", "name"):
        return left.parts[0].kind in ("name", "norm") and _is_definable(left.parts[0])
    if left.kind == "norm" or (left.kind == "bracket" and left.value in ("⟨", "()")):
        return all(part.kind == "name" for part in left.parts)
    return left.kind == "name"


def is_minimiser(term: PaperTerm) -> bool:
    term = term.parts[0] if term.kind == "guess" else term
    return term.kind == "binder" and term.value in (r"\mathrm{argmin}", r"\mathrm{argmax}")
