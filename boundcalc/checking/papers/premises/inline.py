"""What one formula of the prose adds to what is known."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from boundcalc.checking.papers.premises.formulas import (
    defined_by,
    has_others,
    head_of,
    inline_term,
    names_in,
    relations_in,
    source_of,
    span_of,
    subjects_of,
)
from boundcalc.checking.papers.premises.hypotheses import (
    as_remark,
    assume,
    define,
    has_definition,
    is_known,
    is_setting,
    of_every_index,
    state,
)
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.properties import origins, phrases
from boundcalc.checking.papers.premises.properties.descriptions import decomposition, describe, note_maps
from boundcalc.checking.papers.premises.wording import naming, prose, qualifiers, stance
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.notation.parser import parse
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, latex, stems_in, walk
from boundcalc.syntax.document.translation.kinds import family_of

_GOVERNED = ("with", "that", "satisfying", "of", "in", "from", "on")  # after these, a name is no new one
_RENEWS = re.compile(  # with @ for the name
    r"\breplac\w+ @ (?:by|with) \$(?!.* in\b)|\bnow @ denotes|@ (?:now denotes|is now)"
    r"|\bgiven (?:any|an arbitrary)(?: \w+)? @"
)
_ELIDED = re.compile(r"\\[cl]?dots[bc]?(?:[<>]|\\[lg]e)")  # as in a_1 ≥ … ≥ a_n


@dataclass
class SentenceSoFar:
    """`general` has the letters that are said to be arbitrary, and `witnesses` the stems that are said to exist.

    `taken` has the identities of the formulas that belong to a phrase which has been read, as L in "f is L-Lipschitz".
    """

    general: list[PaperTerm] = field(default_factory=list)
    witnesses: set[str] = field(default_factory=set)
    taken: set[int] = field(default_factory=set)
    waiting: list[PaperTerm] = field(default_factory=list)  # as a is for its predicate in "let a and b be positive"
    defined: set[PaperTerm] = field(default_factory=set)

    def note(self, known: Knowledge, facts: list[PaperStatement]) -> None:
        """A witness depends on all that it is related to."""
        for fact in (each for each in facts if each.is_definition):
            self.defined.update(defined_by(fact.term.parts[0]))
        for stem in self.witnesses:
            related = frozenset[str]().union(*(fact.stems for fact in facts if stem in fact.stems)) - {stem}
            known.traits.mentions[stem] = known.traits.mentions.get(stem, frozenset()) | related


def take_in(known: Knowledge, clause: Clause, term: PaperTerm | None, said: SentenceSoFar, role: str) -> None:
    """`role` is that of the environment around it."""
    before = set(known.facts)
    _take_in(known, clause, term, said, role)
    if term is None:
        return
    note_maps(known, term, clause)
    if all(each.value not in ("=", ":=") for each in relations_in(term)):
        origins.note_origin(known, [x for x in subjects_of(term) if not has_definition(known, x)], clause)
    if term.kind == "list" and DOTS in term.parts and term.parts[0].value == "=":
        known.traits.counted |= stems_in(term.parts[0].parts[0])
    if _ELIDED.search("".join(each.text for each in clause.formula.tokens).replace(" ", "")):
        known.described |= {x.value for x in walk(term) if x.kind == "name" and x.parts}  # only its ends are read
    if span := span_of(term):
        is_late = span[0].parts[0].kind != "number"  # a_{k+1}, …, a_n
        phrase = [token.text for each in clause.following if id(each) in said.taken for token in each.tokens]
        new = [
            replace(f, span=span, variables=_with_index(f, span, term, phrase))
            for f in known.facts
            if f not in before and not is_late
        ]
        known.facts = [f for f in known.facts if f in before] + new
        known.described |= {span[0].value} if is_late else set()
        known.is_partial |= is_late


def _with_index(
    fact: PaperStatement, span: tuple[PaperTerm, ...], term: PaperTerm, phrase: list[str]
) -> tuple[PaperTerm, ...]:
    """The i that stands for the members of X_1, …, X_n is no i of the paper."""
    index = PaperTerm("name", "i")
    is_free = fact.term.kind == "relation" and "i" in fact.stems - stems_in(term)
    is_own = all(x.value == span[0].value for x in walk(fact.term) if x.kind == "name" and index in x.parts)
    is_own |= bool(phrase) and "i" not in phrase
    return (index, *fact.variables) if is_free and is_own else fact.variables


def _take_in(known: Knowledge, clause: Clause, term: PaperTerm | None, said: SentenceSoFar, role: str) -> None:
    if role == "statement" and term is not None and stance.is_parameter(clause):
        for x in names_in(term):
            if any(is_setting(fact) and fact.term.parts[0] == x for fact in known.facts):
                known.bind(x)
    if id(clause.formula) in said.taken:
        return
    if term is None:
        with suppress(BoundcalcError):
            known.vague |= stems_in(parse([t.text for t in clause.formula.tokens if t.text not in "()[]{}"]))
        known.is_blind |= bool(clause.mode)
        return
    relations, subjects = list(relations_in(term)), subjects_of(term)
    is_sure = not known.is_blind and not qualifiers.unread_qualifiers(clause)
    call = term.parts[0] if term.kind == "power" else term
    if call.kind == "call" and all(map(is_letter, call.parts)):
        known.functions.add(call.parts[0].value)
        if call.parts[0].value == r"\Gamma" and clause.mode and "gamma" not in clause.after:
            known.traits.mentions.setdefault(r"\Gamma", frozenset())  # it is the paper's own
    for x in subjects if _is_renewed(clause, term) else ():
        known.bind(x)
    if term[:2] == ("relation", "=") and term.parts[0].kind == "call" and all(map(is_letter, term.parts[0].parts)):
        head = term.parts[0].parts[0]  # a name that was given in passing may be given to the next function too
        if head.value in known.named and all(fact.term != term for fact in known.facts):
            known.bind(head)
    if is_sure and (clause.mode or role != "statement") and decomposition(known, term, clause):
        known.note(term)
        return
    if relations and qualifiers.is_constrained(clause, term):
        _withhold_definition(known, relations[0], term, said)
    elif len(relations) == 1 and _defines(known, relations[0], clause, role, is_sure):
        if qualifiers.is_piece(clause) or _is_no_value(relations[0], clause):
            _withhold_definition(known, relations[0], term, said)
        else:
            source = source_of(latex(term), clause.formula)
            general = qualifiers.arbitrary(said.general, clause, relations[0])
            is_named = not clause.mode and naming.speaks_of_a_function(clause)
            define(known, relations[0].parts, source, general, rebind=clause.mode != "assume")
            known.named |= {x.value for x in defined_by(relations[0].parts[0]) if is_named}
            of_every_index(known, relations[0], clause)
    elif clause.keyword in ("write", "writing") and clause.mode and term.value == "=":  # an identity, and no choice
        _mention(known, clause, term, is_sure and role != "statement")
    elif clause.mode not in ("", "either") and relations and qualifiers.is_limited(clause):
        for x in subjects if clause.mode in ("let", "define", "for") else ():
            known.bind(x)
        _withhold(known, term)
        known.is_blind |= clause.mode in ("if", "for")
    elif clause.mode and clause.mode != "either":
        _suppose(known, clause, term, said, role)
        _read_phrase(known, clause, term, said, "assumed")
    else:
        known.is_blind |= clause.mode == "either"
        is_sure &= role != "statement"
        if is_letter(term) and re.search(r"\bthere (?:is|are|exists?)\b[a-z ]*$", clause.lead):
            known.introduced.setdefault(term.value, 0)  # so that it is no free index
        if is_sure and stance.is_witness(clause):
            for x in subjects:
                known.bind(x)
            said.witnesses |= {x.value for x in subjects}
        is_asserted = stance.is_reason(clause) or stance.is_witness(clause) or stance.is_consequence(clause)
        is_asserted |= role == "proof" and stance.is_of_a_witness(clause)  # elsewhere its letter is soon used again
        _mention(known, clause, term, is_sure and is_asserted)
        if is_sure and stance.is_subject_of_reason(clause):
            _read_phrase(known, clause, term, said, "lemma")
    if prose.is_vague((*clause.before[-4:], *clause.after[:5])) or stance.is_witness(clause):
        known.vague |= {x.value for x in subjects}
    known.note(term)


def _withhold(known: Knowledge, term: PaperTerm) -> None:
    """It is supposed, but not as it stands."""
    known.vague |= stems_in(term)
    known.is_partial = True


def _withhold_definition(known: Knowledge, equation: PaperTerm, term: PaperTerm, said: SentenceSoFar) -> None:
    names = defined_by(equation.parts[0])
    for x in names:
        known.bind(x)
    if any(part.kind == "binder" for part in walk(equation)):
        origins.hide(known, names)
    said.defined.update(names)
    _withhold(known, term)


def _is_renewed(clause: Clause, term: PaperTerm) -> bool:
    """Whether a name gets another meaning with no keyword, as in "x ← x − 1" or "replace x by −x"."""
    if term.kind == "relation":
        return term.value in (r"\leftarrow", r"\gets")
    return is_letter(term) and bool(_RENEWS.search(f"{clause.lead} @ {clause.tail}"))


def _is_no_value(equation: PaperTerm, clause: Clause) -> bool:
    """As in "set x = x − 1", or "let s = ±1"."""
    left, right = equation.parts
    is_signed = right.kind == "unknown" and PaperTerm("token", r"\pm") in right.parts
    return is_signed or (clause.mode == "define" and left in walk(right) and is_letter(left))


def _mention(known: Knowledge, clause: Clause, term: PaperTerm, is_asserted: bool) -> None:
    """What is asserted in passing is not checked, so it is a premise as an unproved lemma is."""
    relations, source = list(relations_in(term)), source_of(latex(term), clause.formula)
    for relation in relations:
        known.add(PaperStatement(relation, "noted", source))
        is_choice = relation.value == "=" and is_letter(relation.parts[0]) and stance.may_choose(clause)
        if is_asserted and not is_choice and not has_others(term):
            known.add(fact := as_remark(known, relation, source))
            known.cited += [fact] * stance.is_reason(clause)
    if not relations and (names := names_in(term)):
        if clause.before[-3:-1] == ("a", "random"):
            known.bind(names[0])
        describe(known, names, clause)
    elif not relations and clause.after[:1] in (("is",), ("are",), ("has",), ("denotes",)):
        known.described |= stems_in(term)


def _suppose(known: Knowledge, clause: Clause, term: PaperTerm, said: SentenceSoFar, role: str) -> None:
    mode, relations, subjects, general = clause.mode, list(relations_in(term)), subjects_of(term), said.general
    for place in re.finditer(r"\bwhere \$ (?:is|denotes)\b", clause.tail):  # a name that is explained is no free index
        explained = inline_term(clause.following[clause.tail[: place.start()].replace("$$", "$").count("$")], known)
        known.introduced |= {x: 0 for x in "ij" if explained == PaperTerm("name", x) and x not in known.introduced}
    is_new = mode in ("let", "define") or (mode == "for" and (clause.is_general or bool(relations)))
    earlier = (
        frozenset(x.value for x in general) if mode in ("let", "define") and clause.lead[:4] == "for " else frozenset()
    )
    is_new &= not clause.before or clause.before[-1] not in _GOVERNED
    is_new &= all(each.value != "=" or len(relations) > 1 for each in relations) or mode == "for"
    is_new &= not is_value(clause, term) and not stance.is_attribute(clause)
    is_listed = clause.is_first or clause.before[-1:] in (("and",), (",",)) or prose.is_plain(clause.before[-2:])
    for x in subjects:
        if x in said.defined and not clause.is_first:  # as in "let w = … and w ∈ C"
            continue
        if is_new and is_listed and x not in general and not _is_recalled(known, clause, x):
            is_drawn = x.value in known.introduced and x.value in known.traits.random
            if not (term.kind == "relation" and not clause.is_first and is_drawn):
                known.bind_parameter(
                    x, ("defined", "formula") if role == "statement" else ("formula",) * (mode == "for")
                )
            general += [x] * (not clause.is_existential)
            origins.hide(known, said.defined & {x})  # it may still be the same
            if earlier and is_letter(x):  # after "for each x, choose y", y depends on x
                known.traits.mentions[x.value] = earlier
        if x.value not in known.introduced and (relations or mode != "for" or clause.is_existential):
            known.introduce(x.value)
        if relations and is_letter(x) and mode in ("let", "for") and is_new and x.value not in "XYZW":
            known.traits.parameters |= {x.value} if not re.match(r"\\(?:sim|succ|prec)", relations[0].value) else set()
    known.singled |= {x.value for x in subjects if is_letter(x) and stance.is_determined(clause)}
    for relation in relations:
        was_on_event = known.on_event  # a law that is supposed does not depend on the event of an earlier sentence
        is_under = re.search(r"\b(?:case|then)\b", clause.lead) or prose.speaks_of_event((clause.lead, clause.tail))
        known.on_event &= relation.value != r"\sim" or bool(is_under)
        assume(known, relation, source_of(latex(term), clause.formula), mode)
        known.on_event = was_on_event
    if term.kind == "or" or (relations and has_others(term)):
        _withhold(known, term)
    is_joined = clause.before[-1:] in (("and",), (",",)) and len(clause.before) < 3
    others = said.waiting if is_joined and "respectively" not in clause.tail else []
    said.waiting = [*others, *subjects] if not relations and set(clause.after) <= {"and", ","} else []
    if subjects:
        describe(known, [*others * (clause.after[:1] in (("be",), ("are",))), *subjects], clause, not relations)
    elif not relations and clause.after and term.kind != "bracket":
        known.described |= stems_in(term)


def is_value(clause: Clause, term: PaperTerm | None) -> bool:
    """Whether "for" picks out one case, as in "for n = 1"."""
    is_number = term is not None and term[:2] == ("relation", "=") and not stems_in(term.parts[1])
    return clause.mode == "for" and is_number


def _is_recalled(known: Knowledge, clause: Clause, name: PaperTerm) -> bool:
    """Whether the name keeps its definition, as in "let f be as above" or "let f be the estimator (3)"."""
    is_cited = any(fact.is_definition and head_of(fact.term.parts[0]) == name for fact in known.cited)
    return has_definition(known, name) and (is_cited or stance.points_back(clause))


def _read_phrase(known: Knowledge, clause: Clause, term: PaperTerm, said: SentenceSoFar, role: str) -> None:
    relations = list(relations_in(term))
    if any(each.value != "in" for each in relations):
        return
    names = [each.parts[0] for each in relations if each.parts[0].kind == "name"] or names_in(term)
    found, places = phrases.in_words(known, names, clause, not relations) if names else ([], range(0))
    if found:
        said.taken |= {id(clause.following[at]) for at in places}
        known.described |= {x.value for x in names}
        facts = state(known, found, source_of("", clause.formula), role, clause.mode)
        known.cited += facts if role == "lemma" else []


def names_a_quantity(known: Knowledge, equation: PaperTerm, clause: Clause) -> bool:
    """As in "then Z = Σ X_i is centred". A simple value may be a solution instead, as in "then x = 0 is optimal"."""
    head, parts = head_of(equation.parts[0]), list(walk(equation.parts[1]))
    is_new = head is not None and head.value not in known.introduced and not is_known(known, head)
    if head is not None and any(x.kind == "operator" for x in parts):  # its letter may have served earlier
        is_new |= 0 < known.introduced.get(head.value, 0) <= known.opened and not is_known(known, head)
    if equation.parts[0].kind == "call" and head is not None and clause.before[-1:] == ("function",):
        is_new |= not has_definition(known, head) and all(map(is_letter, equation.parts[0].parts[1:]))
    is_built = any(x.kind in ("operator", "mean") for x in parts) or (
        len(parts) > 2 and not clause.lead.endswith("then")
    )
    return equation.value == "=" and is_new and is_built and stance.is_named(clause) and not naming.is_exhibit(clause)


def _names_a_function(known: Knowledge, equation: PaperTerm, clause: Clause) -> bool:
    """One that has a meaning gets another only if that is from an earlier section, and the words call it a function."""
    left, right = equation.parts
    if equation.value != "=" or left.kind != "call" or not all(map(is_letter, left.parts)):
        return False
    head, *arguments = left.parts
    is_new = known.introduced.get(head.value, 0) <= known.opened and not is_known(known, head)
    is_new &= head.value not in known.described
    is_new |= family_of(head) not in known.defined and not known.opened and naming.calls_a_function(clause)
    is_formula = head not in walk(right) and stems_in(right).issuperset(x.value for x in arguments)
    return is_new and is_formula and naming.speaks_of_a_function(clause) and not qualifiers.is_piece(clause)


def _defines(known: Knowledge, equation: PaperTerm, clause: Clause, role: str, is_sure: bool) -> bool:
    left = equation.parts[0]
    is_meant = not clause.mode and is_sure and not stance.is_goal(clause)
    if is_meant and not stance.is_example(clause) and _names_a_function(known, equation, clause):
        return True
    if (head := head_of(left)) is None or equation.value not in ("=", ":=") or clause.mode in ("if", "for", "either"):
        return False
    if role == "definition" and re.search(r"\b(?:call\w*|say|said)\b.* (?:if|when)\b", clause.lead):
        return False
    if equation.value == ":=":
        return bool(clause.mode) or is_sure
    if stance.is_solved(clause, left) or (clause.mode == "assume" and qualifiers.is_limited(clause)):
        return False
    if not clause.mode:
        if (is_sure or role == "statement") and names_a_quantity(known, equation, clause):
            return True
        is_said = stance.defines(clause) or (stance.names(clause) and family_of(head) not in known.defined)
        is_said |= role == "definition" and clause.before[-1:] in (("is",), ("as",), ("by",))
        return is_sure and is_said and stance.is_closed(clause) and not is_known(known, head)
    if clause.mode == "assume" or clause.before[-1:] in (("with",), ("that",), ("satisfying",)):
        arguments = left.parts[1:] if left.kind == "call" else ()
        is_free = not any(
            x.value in known.introduced and any(x.value in f.stems for f in known.facts) for x in arguments
        )
        return is_free and bool(arguments) or (not arguments and not is_known(known, head))
    return True
