"""When a supposition is over: a case, a branch of a sentence, or what a proof by contradiction refutes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import dropwhile

from boundcalc.checking.papers.premises.formulas import inline_term, relations_in, source_of
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.passages import Passage, Sentence
from boundcalc.syntax.document.terms import PaperTerm, latex, stems_in, variables_in

_NEXT_CASE = re.compile(
    r"^case\b|^(?:indeed , )?(?:\w+ ){0,2}(?:otherwise|if not|if instead|in general)\b|\bconverse(?:ly)?\b"
    r"|\b(?:other|remaining|general|opposite|second|third|last|next|both|either|any|all|each|two|these|the(?= cases))"
    r" (?:cases?|directions?)\b"
)
_SUBCASES = re.compile(r"(?:(?:we )?(?:consider|distinguish|have)|there are)(?: the following)? two cases(?: :)?")
_ON_EVENT = re.compile(
    r"(?:^|, |\bthat |\b(?:then|so|hence|thus|therefore) )(?P<sentence>(?:conditional |conditioned )?on|under)"
    r"(?: the(?: good)? event)?$"
    r"|(?P<lasting>^(?:from now on (?:, )?)?we (?:now )?work on the(?: good)? event)$"
)
_TAKEN_UP = re.compile(  # a sentence that only opens a case
    r"(?:(?:now|first|next)(?: ,)? )?(?:(?:we|let us) (?:can )?(?:now |first |next |immediately )?)?"
    r"(?:consider the(?: \w+)? case|apply this) when \$(?: and \$| is [a-z ]+(?: , \$)?)?"
)
_GOES_ON = re.compile(r"then(?: we (?:have|get))?(?: [,:])? \$(?!.*\b(?:cases?|general|always|regardless)\b)")
_REFUTED = re.compile(r"\b(?:contradict\w+|impossible|absurd)\b")
_LIFTED = re.compile(
    r"\b(?:(?:drop|remov|relax|lift)\w*|without) (?:this|that|the) (?:assumption|restriction)"
    r"|no longer (?:assume|suppose)"
)
_TO_REFUTE = re.compile(r"\b(?:for|by|towards?|of)(?: an?)? contradiction\b")
_ANOTHER = re.compile(r"\b(?:now|next|instead|finally|other hand)\b(?!.*\b(?:also|further\w*|moreover|addition\w*)\b)")
_DRAWS = {"therefore", "thus", "hence", "so", "consequently", "conclude"}
_SUMS_UP = re.compile(
    r"finally|combining|altogether|putting|overall|summ(?:ing|ary|ari[sz]\w+)|completes|concludes|finishes|settles"
)
_OFF_EVENT = re.compile(
    r"complement|\b(?:off|outside(?: of)?) (?:this|that|the(?: good)?) event|\b(?:bad|failure) event"
    r"|\bevent (?:fails|does not (?:hold|occur))"
)
_NEXT_BRANCH = {"otherwise", "else", "while", "whereas", "but", "off", "outside", ";"}
_SIDES = {"<": {-1}, "<=": {-1, 0}, "=": {0}, ">=": {0, 1}, ">": {1}, "!=": {-1, 1}}  # the signs of left minus right


def starts_another(words: str) -> bool:
    """Whether the suppositions before this sentence end with it."""
    return bool(_NEXT_CASE.search(words)) and not _SUBCASES.fullmatch(words)


def ends_labelled(sentence: Sentence, facts: list[PaperStatement], known: Knowledge) -> bool:
    """Whether a base case, or one with a label, is over. A conclusion that follows its displays may be of all cases."""
    since = dropwhile(lambda fact: fact not in facts, known.facts)
    is_summary = not _DRAWS.isdisjoint(sentence[:2]) and any(fact.role == "link" for fact in since)
    is_summary |= any(isinstance(word, str) and _SUMS_UP.fullmatch(word) for word in sentence[:2])
    return is_summary or not {"now", "suppose", "assume", "inductive", "induction"}.isdisjoint(sentence[:6])


def lifted(words: str, known: Knowledge) -> list[PaperStatement]:
    """The last supposition, if the sentence says that one is dropped."""
    supposed = [fact for fact in known.facts if fact.is_case] if _LIFTED.search(words) else []
    return [fact for fact in supposed if fact.source.line == supposed[-1].source.line]


def refutes(words: str) -> bool:
    """Whether the suppositions end after this sentence."""
    return len(_REFUTED.findall(words)) > len(_TO_REFUTE.findall(words))


def starts_branch(clause: Clause) -> bool:
    """Whether an "if" earlier in the sentence ends before it."""
    return not _NEXT_BRANCH.isdisjoint(clause.before)


def leaves_event(words: str) -> bool:
    return bool(_OFF_EVENT.search(words))


def enter_event(known: Knowledge, clause: Clause, old: set[PaperStatement]) -> Clause:
    """After "on Ω" or "if Ω holds", the relations that define Ω are supposed. The clause is then that supposition.

    Any other mention of Ω, such as Ω^c or P(Ω), ends it.
    """
    name = inline_term(clause.formula, known) if known.traits.events and not clause.formula.is_display else None
    if known.event and name and any(known.event in stem for stem in stems_in(name)):
        close(known, [fact for fact in known.facts if fact.on_event and fact.is_case], with_definitions=False)
        if name.kind in ("name", "power") and latex(name) != known.event:  # its complement
            known.facts = [fact for fact in known.facts if not fact.on_event]
    found = _ON_EVENT.search(clause.lead)
    is_said = clause.mode in ("if", "assume") and re.match(r"(?:holds|occurs)(?:$| ,| then| we)", clause.tail)
    if not is_said and not (found and re.match(r"$|,|we\b|where\b|\$\$", clause.tail) and not clause.is_trailing):
        return clause
    events = (fact for fact in known.facts if fact.role == "defined" and not fact.conditions and not fact.variables)
    event = next((f for f in events if (f.term.parts[0] == name if name else f not in old)), None)
    body, variables, conditions = event.term.parts[1] if event else PaperTerm("list"), [], tuple[PaperTerm, ...]()
    if body[:2] == ("operator", r"\bigcap") and all(each.value == "in" for each in body.parts[1].parts):
        body, variables, conditions = body.parts[0], variables_in(body.parts[1]), body.parts[1].parts
    parts = body.parts if body[:2] == ("bracket", r"\{") else (body,)
    relations = [each for part in parts for each in relations_in(part) if each.value in _SIDES]
    for each in relations:
        source = source_of(latex(each), clause.formula)
        known.add(PaperStatement(each, "assumed", source, conditions, tuple(variables), on_event=True, is_case=True))
    if event and relations:
        known.on_event, known.event = True, event.term.parts[0].value
    mode = clause.mode if is_said else "assume" if found and found["lasting"] else "if"
    return replace(clause, mode=mode) if relations else clause


def replaces(new: PaperStatement, old: PaperStatement, clause: Clause) -> bool:
    """As "now suppose that x < 1" does "suppose that x ≥ 1"."""
    is_akin = old.stems == new.stems or bool(old.stems & new.stems and _ANOTHER.search(clause.lead))
    return old.is_case and clause.mode == "assume" and is_akin


def close(known: Knowledge, suppositions: list[PaperStatement], with_definitions: bool = True) -> None:
    """What was drawn from them stays, with them as its conditions. In a case, that goes for its definitions too."""
    if places := [at for at, fact in enumerate(known.facts) if fact in suppositions]:
        found = [known.facts[at] for at in places]
        since = known.facts[places[0] :]
        drawn = [fact for fact in since if not fact.is_hypothesis or (fact.is_definition and with_definitions)]
        known.discharge(found, [], drawn, is_case=True)
        known.described.update(*(fact.stems for fact in found))


def excludes(one: PaperStatement, other: PaperStatement) -> bool:
    """Whether two hypotheses plainly cannot both hold, as with x > 2 and x ≤ 1, or a < b and b ≤ a."""
    if any(each.conditions or each.term.kind != "relation" or each.term.value not in _SIDES for each in (one, other)):
        return False
    for left, signs, right in _both_ways(one.term):
        for same, others, bound in _both_ways(other.term):
            a, b = _value(right), _value(bound)
            if left == same and right == bound:
                return signs.isdisjoint(others)
            if left == same and a is not None and b is not None and a != b:
                return 1 not in signs and -1 not in others if a < b else -1 not in signs and 1 not in others
    return False


def _both_ways(relation: PaperTerm) -> list[tuple[PaperTerm, set[int], PaperTerm]]:
    (left, right), signs = relation.parts, _SIDES[relation.value]
    ways = [(left, signs, right), (right, {-each for each in signs}, left)]
    return [each for each in ways if _value(each[0]) is None]


def _value(term: PaperTerm) -> Fraction | None:
    if term.kind == "number":
        return Fraction(term.value) if len(term.value) < 50 else None
    values = [x for x in map(_value, term.parts) if x is not None] if term.kind in ("negative", "fraction") else []
    if not values or len(values) < len(term.parts):
        return None
    return -values[0] if term.kind == "negative" else values[0] / values[1] if values[1] else None


def with_consequences(passages: Iterable[Passage]) -> list[Passage]:
    """Read "Consider the case when x > 1. Then …" as one sentence, so that the condition outlasts the full stop."""

    def shown(passage: Passage) -> str:
        return " ".join(x if isinstance(x, str) else "$" for x in passage) if isinstance(passage, tuple) else ""

    found: list[Passage] = []
    for each in passages:
        last = found[-1] if found else None
        is_joined = last is not None and _GOES_ON.match(shown(each)) and _TAKEN_UP.fullmatch(shown(last))
        if is_joined and isinstance(last, tuple) and isinstance(each, tuple):
            found[-1] = (*last, ",", *each)
        else:
            found.append(each)
    return found
