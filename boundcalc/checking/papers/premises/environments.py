"""The scopes of a paper: statements, proofs, definitions and remarks, and what outlasts each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from boundcalc.checking.papers.premises import hypotheses
from boundcalc.checking.papers.premises.citations import Citations
from boundcalc.checking.papers.premises.formulas import head_of
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement, generalised
from boundcalc.checking.papers.results import Link, PaperPremise
from boundcalc.syntax.document.passages import RUN_IN, RUN_IN_PROOF, Manuscript, PassageBoundary
from boundcalc.syntax.document.terms import PaperTerm, is_letter, stems_in
from boundcalc.syntax.document.translation.kinds import family_of

_ROLES = {
    "proof": r".*proof.*|pf|solution|preuve|demo\w*",
    "statement": r"(?:n|my|restat)?(?:th(?:eo|m)\w*|lem\w*|prop(?!ert)\w*|cor(?!re)\w*|claim|fact|conj\w*|able)",
    "assumption": r"(?:ass[u]?m?\w*|hyp\w*|cond\w*|notation|setting|model)",
    "definition": r"(?:my)?def\w*|exercise|problem|question",
    "aside": r"rem\w*|ex(?:ample)?|eg|note|abstract|warning|(?:sub)?case",
}
_STEPS = ("step", "part", "computation", "calculation")  # numbered like theorems, but a part of the text around them


@dataclass
class _Frame:
    """An environment that is open. `outer` is what was known before it."""

    name: str
    role: str
    heading: str
    outer: Knowledge
    labels: list[str] = field(default_factory=list)
    conclusions: list[PaperStatement] = field(default_factory=list)
    is_plain: bool = True  # whether all of its hypotheses were understood
    inner: Knowledge | None = None  # of a statement, once it has ended
    proves: _Frame | None = None
    has_proof: bool = False  # of a statement
    has_claim: bool = False  # of a statement: whether it has asserted anything so far
    of_parts: list[PaperStatement] = field(default_factory=list)  # the hypotheses that serve only some of its claims
    lasting: list[PaperStatement] = field(default_factory=list)  # what it assumes for the text after it too
    first_link: int = 0
    first_statement: int = 0
    level: int | None = None  # of the heading, for a proof that is no environment


class Environments:
    """`known` is what holds at the place that has been reached."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.links: list[Link] = []
        self.known, self._theorems = Knowledge(), manuscript.theorems
        self._frames: list[_Frame] = []
        self._statements: list[_Frame] = []
        self._counts: Counter[str] = Counter()
        self._ever_described: set[str] = set()
        self._citations = Citations()
        self._discussion: list[PaperStatement] = []
        self._barred: list[PaperStatement] = []  # what is being proved, in a proof that shows no end
        self._barred_level, self._is_run_in = RUN_IN, False  # the next statement ends a proof that has no heading
        self._earlier_statements = 0  # those of earlier sections
        self._conventions: set[PaperPremise] = set()  # where functions were defined in an environment for definitions

    @property
    def _role(self) -> str:
        return self._frames[-1].role if self._frames else ""

    def _boundary(self, boundary: PassageBoundary) -> None:
        if boundary.kind == "label":
            for frame in self._frames[-1:]:
                frame.labels.append(boundary.name)
        elif boundary.kind == "begin":
            self._begin(boundary)
        elif boundary.kind == "end" and any(frame.name == boundary.name for frame in self._frames):
            while self._end().name != boundary.name:
                continue
        elif boundary.level is not None:
            self._heading(boundary, boundary.level)
        elif boundary.kind == "paragraph" and not self._frames:
            self.known.is_blind = False

    def _heading(self, boundary: PassageBoundary, level: int) -> None:
        """One that says "Proof of Theorem 1" starts that proof, which lasts until the next heading as high."""
        while self._frames and (own := self._frames[-1].level) is not None and own >= level:
            self._end()
        known = self.known
        self._barred = self._barred if level > self._barred_level else []
        if not self._frames:
            known.is_blind = False
            known.defined = known.defined if level == RUN_IN else set()
            if boundary.kind == "chapter":
                self._next_chapter()
            elif boundary.kind == "section":
                known.facts = [f for f in known.facts if f.is_hypothesis or f.role == "lemma"]
                if not boundary.name.startswith("proof"):
                    self._end_discussion()
                known.seen, known.equated, known.singled, known.on_event = set(), set(), set(), False
                known.facts = [f for f in known.facts if not (f.on_event and f.is_case)]
            if boundary.kind in ("chapter", "section"):
                self._discussion, self._earlier_statements = [], len(self._statements)
        is_cited = any(set(each.labels) & set(boundary.cites) for each in self._statements)
        is_next = boundary.name == "proof" and level == RUN_IN and self._role != "proof"
        if is_next or (boundary.name.startswith("proof of") and is_cited):
            self._open(RUN_IN_PROOF if level == RUN_IN else "heading", "proof", "Proof", boundary).level = level
        elif boundary.name.startswith("proof"):
            self._bar_statement(boundary.cites, boundary.title, level)

    def _bar_statement(self, labels: Sequence[str], words: Sequence[str], level: int | None = None) -> None:
        """A proof begins with no environment. Until a heading as high, what it may be the proof of is no premise."""
        if not self._role:
            cited = [each for each in self._statements if set(each.labels) & set(labels)]
            kind = next((x for x in words if re.fullmatch(_ROLES["statement"], x)), "theorem" * ("main" in words))
            unproved = [x for x in self._statements if not x.has_proof and x.heading.lower().startswith(kind[:2])]
            statements = cited[:1] or (unproved[-1:] if level is None else unproved)
            self._barred_level = min(self._barred_level if self._barred else RUN_IN, 2 if level is None else level)
            self._is_run_in = level is None and not cited and (self._is_run_in or not self._barred)
            self._barred += [fact for each in statements for fact in each.conclusions]

    def _discussed(self, facts: list[PaperStatement]) -> None:
        """What the running text supposes after a theorem ends with the section, as do meanings for plain letters.

        So does a number that a letter is set to, anywhere in the section.
        """
        self._discussion += [fact for fact in facts if hypotheses.is_setting(fact)]
        if len(self._statements) > self._earlier_statements:
            for fact in (each for each in facts if not each.is_corollary):
                left = fact.term.parts[0]
                self._discussion += [fact] * (not fact.is_definition or (is_letter(left) and "{" not in left.value))

    def _end_discussion(self) -> None:
        """The lemmas that were stated since keep it among their conditions."""
        known = self.known
        for fact in reversed([each for each in dict.fromkeys(self._discussion) if each in known.facts]):
            since = [each for each in known.facts[known.facts.index(fact) :] if each.role == "lemma"]
            known.discharge([fact], [], since, is_case=False)
            known.described |= fact.stems

    def _next_chapter(self) -> None:
        old = self.known
        if self._counts["chapter"] or self.links or not any(fact.is_hypothesis for fact in old.facts):
            self.known = Knowledge(iterates=old.iterates)
            for fact in old.facts:
                if fact.source in self._conventions and fact.role == "formula" and fact.term.parts[0].kind == "call":
                    self._define_again(fact, old)
            self.known.defined = set()
        self._counts["chapter"] += 1

    def _define_again(self, fact: PaperStatement, there: Knowledge) -> None:
        """A definition of another scope, under the conditions that it has there."""
        known, before = self.known, set(self.known.facts)
        hypotheses.define(known, fact.term.parts, fact.source, fact.variables, rebind=True)
        known.facts = [
            each
            if each in before or not each.is_hypothesis
            else replace(each, conditions=fact.conditions + each.conditions)
            for each in known.facts
        ]
        known.described |= stems_in(fact.term) & (there.described | there.vague | there.members)

    def _cited(self, labels: Iterable[str]) -> list[PaperStatement]:
        barred = [fact for frame in self._frames if frame.proves for fact in frame.proves.conclusions]
        labels = list(labels)
        for fact in self._citations.lost_definitions(labels, self.known):
            self._define_again(fact, self.known)
        found = self._citations.recall(labels, self.known, self._frames, barred)
        return list(dict.fromkeys(found))

    def _begin(self, boundary: PassageBoundary) -> None:
        heading = self._theorems.get(boundary.name, boundary.name.rstrip("*").title())
        names = (heading.lower().split(" ")[-1], boundary.name.lower().rstrip("*"))
        role = next((role for name in names for role, pattern in _ROLES.items() if re.fullmatch(pattern, name)), "")
        role = role or ("statement" if boundary.name in self._theorems and names[0] not in _STEPS else "")
        if role == "statement" and self._frames and self._frames[-1].level == RUN_IN:
            self._end()
        if role == "statement" and self._is_run_in:
            self._barred = []
        last = self._frames[-1] if self._frames else None
        is_wrapped = last is not None and role == last.role == "proof" and last.name != boundary.name
        if role and not (last and is_wrapped and last.first_statement == len(self._statements) and not boundary.cites):
            self._open(boundary.name, role, heading, boundary)

    def _open(self, name: str, role: str, heading: str, boundary: PassageBoundary) -> _Frame:
        self._counts[heading] += 1
        frame = _Frame(name, role, f"{heading} {self._counts[heading]}", self.known)
        frame.first_link, frame.first_statement = len(self.links), len(self._statements)
        self.known = self.known.copy()
        self.known.defined = set() if role == "aside" else self.known.defined
        self.known.is_partial, self.known.opened = False, max(self.known.introduced.values(), default=0)
        if role == "aside" and heading.lower().startswith("ex") and not self._frames:
            self.known.leave_event()
        if role == "proof":
            frame.proves = self._proved_by(boundary)
            frame.heading = f"Proof of {frame.proves.heading}" if frame.proves else "Proof"
            if frame.proves and frame.proves.inner:
                self._resume(frame.proves, frame.proves.inner)
                frame.proves.has_proof = True
            self._bar_circles(frame)
        self._frames.append(frame)
        return frame

    def _bar_circles(self, proof: _Frame) -> None:
        """No copy of its statement serves a proof. If that is not known, it may be any that still lacks a proof."""
        statements = [proof.proves] if proof.proves else [each for each in self._statements if not each.has_proof]
        claims, known = {fact.term for each in statements for fact in each.conclusions}, self.known
        known.facts = [fact for fact in known.facts if fact.role != "lemma" or fact.term not in claims]
        for each in statements if not proof.proves else ():
            own = (fact for fact in each.inner.facts if fact not in each.outer.facts) if each.inner else ()
            known.described.update(*(fact.stems for fact in own))

    def _proved_by(self, boundary: PassageBoundary) -> _Frame | None:
        """A title such as "Proof of the theorem" means the last statement if that is one, else the only theorem."""
        if self._role == "statement":  # the proof stands inside it
            return None
        found = [each for each in self._statements if set(each.labels) & set(boundary.cites)]
        if found or boundary.cites:
            return next(iter(found), None)
        kind = next((word for word in boundary.title if re.fullmatch(_ROLES["statement"], word)), "")
        found = [each for each in self._statements if each.heading.lower().startswith(kind[:2])]
        if found and found[-1].has_proof and not all(each.has_proof for each in found[self._earlier_statements :]):
            return None
        return found[-1] if found and (len(found) == 1 or found[-1] is self._statements[-1]) else None

    def _resume(self, statement: _Frame, inner: Knowledge) -> None:
        """A proof starts from its statement's hypotheses, and from the lemmas and definitions that came since."""
        here, self.known = self.known, inner.copy()
        self.known.facts = [fact for fact in inner.facts if fact not in statement.of_parts]
        self.known.described.update(*(fact.stems for fact in statement.of_parts))
        own = {fact.source for fact in statement.conclusions}
        later = [fact for fact in here.facts if fact not in inner.facts and fact.source not in own]
        taken = set[str]()
        for fact in (each for each in later if each.is_definition):
            head = head_of(fact.term.parts[0])
            others = fact.stems - taken - {head.value if head else ""}
            is_same = all(here.introduced.get(stem) in (None, inner.introduced.get(stem)) for stem in others)
            if head and is_same and head.value not in inner.introduced and family_of(head) not in inner.met:
                self._define_again(fact, here)
                taken.add(head.value)
        self.known.facts += [
            fact
            for fact in later
            if fact.role == "lemma"
            and all(inner.introduced.get(s) == statement.outer.introduced.get(s) or fact.conditions for s in fact.stems)
            and all(here.introduced.get(s) in (None, inner.introduced.get(s)) or s in taken for s in fact.stems)
        ]

    def _end(self) -> _Frame:
        frame, inner = self._frames.pop(), self.known
        self._ever_described |= inner.described | inner.vague
        if frame.role == "assumption":
            return frame
        self.known = frame.outer
        own = [fact for fact in inner.facts if fact not in frame.outer.facts and fact.is_hypothesis]
        if frame.role == "definition" and not re.match("exer|prob|ques", frame.heading.lower()):
            for fact in (each for each in own if each.is_definition):
                self._define_again(fact, inner)
                self._conventions.add(fact.source)
            for fact in (each for each in own if each in frame.lasting and each.role == "assumed"):
                if all(0 < inner.introduced.get(stem, 0) <= inner.opened for stem in fact.stems):
                    self.known.add(fact)
                    self._discussion.append(fact)
        if frame.role == "statement":
            frame.inner = inner
            self._statements.append(frame)
            frame.conclusions = self._lemmas(frame, inner, own)
            for fact in frame.conclusions:
                self.known.add(fact)
            self._citations.record(
                frame.labels, frame.conclusions, self.known, self._frames[-1] if self._frames else None
            )
        if frame.proves:
            steps, old = tuple(range(frame.first_link, len(self.links))), frame.proves.conclusions
            frame.proves.conclusions = [replace(f, rests_on=steps) if _is_reached(f, inner, frame) else f for f in old]
            proved = dict(zip(old, frame.proves.conclusions, strict=True))
            self.known.facts = [proved.get(fact, fact) for fact in self.known.facts]
        return frame

    def _lemmas(self, frame: _Frame, inner: Knowledge, own: list[PaperStatement]) -> list[PaperStatement]:
        """Each conclusion under the statement's hypotheses, if those were all read."""
        if not frame.is_plain or inner.is_blind or inner.is_partial or frame.heading.lower().startswith("conj"):
            return []
        if any(each.term.kind == "property" or each.variables for each in own):
            return []
        fresh = [
            PaperTerm("name", stem)
            for stem, place in inner.introduced.items()
            if frame.outer.introduced.get(stem) != place
        ]
        stems = frozenset[str]().union(*(fact.stems for fact in frame.conclusions))
        hidden = inner.traits.behind(stems - {x.value for x in fresh})  # through the definitions of an outer scope
        fresh = [x for x in fresh if x.value not in hidden]
        return [generalised(replace(fact, role="lemma"), own, fresh) for fact in frame.conclusions]

    def _borrow(self, label: str, names: list[PaperTerm]) -> None:
        """The hypotheses on these names of another statement, after "let them be as in Lemma 1"."""
        stems = {x.value for x in names}
        for frame in self._statements:
            if label in frame.labels and frame.inner:
                own = (f for f in frame.inner.facts if f.is_hypothesis and f not in frame.outer.facts)
                self.known.facts += [fact for fact in own if fact.stems <= stems]
                self.known.traits.random |= frame.inner.traits.random & stems


def _is_reached(conclusion: PaperStatement, inner: Knowledge, proof: _Frame) -> bool:
    """Whether a chain of the proof's links joins its two sides, under no hypothesis but the statement's."""
    stated = proof.proves.inner.facts if proof.proves and proof.proves.inner else []
    allowed = {*conclusion.conditions, *(fact.term for fact in stated)}
    if any(fact.role == "assumed" and not fact.is_corollary and fact.term not in allowed for fact in inner.facts):
        return False
    sign, (start, end) = conclusion.term.value, conclusion.term.parts
    signs = {"<=": ("<=", "<", "="), ">=": (">=", ">", "=")}.get(sign, (sign, "="))
    links = [f.term for f in inner.facts if f.role == "link" and not f.on_event and allowed.issuperset(f.conditions)]
    reached = {(start, sign[-1] == "=")}  # each side, and whether the chain to it is as strong as the conclusion
    for link in (each for each in links * 2 if each.value in signs or each.value == sign + "="):
        reached |= {(link.parts[1], is_strong or link.value == sign) for x, is_strong in reached if x == link.parts[0]}
    return (end, True) in reached
