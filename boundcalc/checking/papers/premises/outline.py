"""Going through a paper once, to find its links and what may be used for each. Nothing is decided here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from boundcalc.checking.papers.premises import cases, directives, formulas, hypotheses, inline
from boundcalc.checking.papers.premises.citations import cited_in
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.links import DisplayContext, LinkReader
from boundcalc.checking.papers.premises.properties import phrases
from boundcalc.checking.papers.premises.wording import prose, qualifiers, stance
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.displays import DisplayLayout, layout_of
from boundcalc.syntax.document.factors import factors_in_paper
from boundcalc.syntax.document.iterates import iterates_in
from boundcalc.syntax.document.passages import (
    RUN_IN,
    Directive,
    Manuscript,
    MathPassage,
    Passage,
    PassageBoundary,
    Sentence,
)
from boundcalc.syntax.document.terms import PaperTerm, latex, stems_in
from boundcalc.syntax.document.translation.matrices import MATRIX_WORDS, capitals_in, used_as_matrices

_LASTING = re.compile(r"\b(?:throughout|from now on|henceforth|in the sequel|in what follows|the rest of)\b")
_SETTING = re.compile(r"\b(?:set ?up|setting|prelim|notation|model|assum|problem|introd|background|framework)")
_NO_LOSS = re.compile(r"\bwlog\b|loss of generality")
_STANDING = re.compile(r"(?:wlog|without loss of generality|throughout|from now on|henceforth)(?: ,)?(?: we)? assume")
_INDUCTION = re.compile(r"\binducti|\b(?:claim|statement|result|bound) (?:holds|is true) for\b")
_STARTS_PROOF = re.compile(
    r"^proof(?:$| :| of\b| sketch)|\b(?:to|we(?: \w+){0,2}|let us(?: now)?) prove (?:this|it|(?:the )?(?:\w+ )?"
    r"(?:theorem|lemma|proposition|corollary))\b"
)
_SUPPOSING = {"let", "suppose", "fix", "assume", "for", "if", "write", "set", "put", "define"}


@dataclass
class _Passing:
    """Hypotheses that are soon discharged, and the letters that they make arbitrary."""

    facts: list[PaperStatement] = field(default_factory=list)
    variables: list[PaperTerm] = field(default_factory=list)
    is_case: bool = False
    before: list[PaperStatement] = field(default_factory=list)  # the facts that were known before them
    has_claim: bool = False  # whether a display has been asserted under them
    is_behind: bool = False  # whether they stand behind the display that they qualify

    def ends_before(self, clause: Clause) -> bool:
        """As in "if x > 1 then …, and if x ≤ 1 then …"."""
        is_next = clause.mode in ("if", "for") and clause.is_first and (self.is_case or self.is_behind)
        is_next |= self.is_behind and clause.formula.is_display and not clause.mode
        is_branch = self.is_case and cases.starts_branch(clause) and (self.has_claim or not self.is_behind)
        return (self.has_claim and is_next) or is_branch


@dataclass
class _Section:
    """What stands under a heading. `own` has the hypotheses that are meant for it alone."""

    level: int
    is_case: bool
    is_setting: bool
    own: list[PaperStatement] = field(default_factory=list)


class PaperOutline(LinkReader):
    """`links` has each link with a status of given, unread or open, and `questions` what to ask about each."""

    def __init__(self, manuscript: Manuscript, assumed: Sequence[str]) -> None:
        super().__init__(manuscript)
        self._next_mark = ""
        self._ranges = _Passing()  # what "for" or an example says in running text, for its paragraph
        self._cases: list[PaperStatement] = []  # what is supposed for now, and not throughout
        self._items: dict[int, tuple[set[PaperStatement], int]] = {}  # by depth: the facts and the links before each
        self._lists: dict[int, list[PaperStatement]] = {}  # by depth: the facts before each list that is open
        self._parts: list[_Section] = []
        self._remarks: list[PaperStatement] = []  # those of the last sentence, which the next one may set out to show
        self._brackets: set[str] = set()  # those that are functions
        passages = cases.with_consequences(manuscript.passages)
        self.known.iterates, self._factors = iterates_in(passages), factors_in_paper(passages)
        self._assumed = Knowledge(spellings=directives.spellings_in(manuscript), iterates=self.known.iterates)
        for text in assumed:
            directives.obey(self._assumed, "assume", text, None, "", 0)
        for each in passages:
            if isinstance(each, Directive) and each.word in ("given", "skip") and not each.is_alone:
                self._marks[each.file, each.line] = each.word
        for at, passage in enumerate(passages):
            if isinstance(passage, PassageBoundary) and passage.kind == "item":
                self._item(passage)
            elif isinstance(passage, PassageBoundary):
                if passage.kind != "label":
                    self._end_ranges()
                if passage.level is not None:
                    self._end_parts(passage, passage.level)
                if passage.level is not None and self._role == "proof" and passage.name.startswith("case"):
                    self._end_cases()
                self._boundary(passage)
                if not self._frames and passage.kind != "label":
                    self._cases = []
            elif isinstance(passage, Directive):
                self._directive(passage)
            else:
                self._sentence(passage, passages[at + 1 : at + 2])
        matrices, signs = frozenset(self._matrices), frozenset(self._signs)
        for question in self.questions.values():
            question.traits.matrices, question.traits.signs = matrices, signs

    def _directive(self, directive: Directive) -> None:
        self.known.spellings = self._assumed.spellings
        try:
            if directive.word in ("assume", "define"):
                directives.obey(
                    self.known, directive.word, directive.text, directive.tokens, directive.file, directive.line
                )
            elif directive.word not in ("given", "skip"):
                raise BoundcalcError(f"After '% bc:' comes assume, define, given or skip, and not '{directive.word}'.")
            elif directive.is_alone:
                self._next_mark = directive.word
        except BoundcalcError as error:
            raise BoundcalcError(f"{directive.file}:{directive.line}: {error}") from None

    def _item(self, item: PassageBoundary) -> None:
        """An item that draws a display from what it supposes is a case. One that draws nothing is a premise."""
        before, links = self._items.pop(item.depth, (set(), len(self.links)))
        if any(link.status != "given" or self._role == "statement" for link in self.links[links:]):
            supposed = [fact for fact in self.known.facts if fact.is_case and fact not in before]
            if self._role == "statement":
                self._frames[-1].of_parts += supposed * self._frames[-1].has_claim
            elif self._role != "assumption":
                cases.close(self.known, supposed)
        if item.name != "end":
            self._items[item.depth] = set(self.known.facts), len(self.links)
            self._lists.setdefault(item.depth, list(self.known.facts))
        else:
            self._lists.pop(item.depth, None)

    def _end_parts(self, heading: PassageBoundary, level: int) -> None:
        """A heading ends the parts that are no higher."""
        while self._parts and self._parts[-1].level >= level:
            part = self._parts.pop()
            cases.close(self.known, part.own, with_definitions=part.is_case)
        self._parts.append(_Section(level, "case" in heading.title, bool(_SETTING.search(" ".join(heading.title)))))

    def _end_ranges(self) -> None:
        facts, variables = self._ranges.facts, self._ranges.variables
        if places := [at for at, each in enumerate(self.known.facts) if each in facts]:
            self.known.discharge(facts, variables, self.known.facts[places[0] :], self._ranges.is_case)
        for x in variables:
            self.known.introduced.pop(x.value, None)
        self._ranges = _Passing()

    def _sentence(self, sentence: Sentence, ahead: Sequence[Passage]) -> None:
        known, is_statement, words = self.known, self._role == "statement", prose.words_of(sentence)
        self._brackets |= formulas.brackets_named(sentence)
        known.functions |= self._brackets
        known.letters |= self._factors
        known.base = formulas.base_named(sentence) or known.base
        if start := _STARTS_PROOF.search(words):
            title = words[start.start() :].split()[:7]
            self._bar_statement([each[1:] for each in title if each[0] == "@"], title)
        if self._ranges.is_case and cases.ends_labelled(sentence, self._ranges.facts, known):
            known.described.update(*(fact.stems for fact in self._ranges.facts))
            self._end_ranges()
        if cases.starts_another(words):
            self._end_cases()
        cases.close(known, cases.lifted(words, known))
        if cases.leaves_event(words):
            known.facts = [fact for fact in known.facts if not fact.on_event]
        if stance.justifies(words):
            known.facts = [fact for fact in known.facts if fact not in self._remarks]
        if stance.singles_out(words):
            tokens = (token for item in sentence if isinstance(item, MathPassage) for token in item.tokens)
            known.singled |= {token.text for token in tokens} & set("ijkst") - known.introduced.keys()
        old = set(known.facts)
        layouts = {id(item): layout_of(item) for item in sentence if isinstance(item, MathPassage) and item.is_display}
        clauses = prose.clauses_in(sentence, is_statement)
        remarks = [remark for each in layouts.values() for remark in each.remarks]
        known.on_event |= any(map(prose.speaks_of_event, (sentence, *remarks))) and not is_statement
        known.is_inductive |= self._role == "proof" and bool(_INDUCTION.search(words))
        if is_statement:
            self._frames[-1].is_plain &= prose.is_plain(tuple(item for item in sentence if isinstance(item, str)))
        if "otherwise" in sentence[:2] and not is_statement:
            known.is_blind = True
        was_blind, said, known.cited = known.is_blind, inline.SentenceSoFar(), []
        known.cited = self._cited(cited_in(sentence))
        passing = _Passing(before=list(known.facts))
        for clause in qualifiers.in_order(clauses, layouts):
            if not is_statement and passing.ends_before(clause):
                known.described.update(*(fact.stems for fact in passing.facts))
                self._end_passing(passing)
                said.general, passing = [], _Passing(before=list(known.facts))
            rows = qualifiers.by_rows(layouts[id(clause.formula)]) if id(clause.formula) in layouts else [None]
            for layout in rows:
                own = _Passing(before=list(known.facts))
                for remark in qualifiers.in_remarks(layout) if layout and len(rows) > 1 else ():
                    self._clause(remark, None, sentence, ahead, said, own)
                self._clause(clause, layout, sentence, ahead, said, passing)
                self._end_passing(own)
                said.general = [x for x in said.general if x not in own.variables]
            passing.has_claim |= not clause.mode and clause.formula.is_display
            passing.is_behind |= bool(clause.mode in ("if", "for") and qualifiers.is_behind(clause))
        if cited := re.search(r"\bbe as in (?:the )?\w+ @(\S+)", words):
            self._borrow(cited[1], said.general)
        if not is_statement or not any(each.formula.is_display and not each.mode for each in clauses):
            self._end_passing(passing)
        if cases.refutes(words):
            self._end_cases()
        if not is_statement and self._role != "proof":
            known.is_blind = was_blind
        is_computed = any(each.formula.is_display for each in clauses)
        self._remarks = [f for f in known.facts if f not in old and f.role == "lemma" and not is_computed]
        self._ever_described |= known.described | known.vague | known.members

    def _clause(
        self,
        clause: Clause,
        layout: DisplayLayout | None,
        sentence: Sentence,
        ahead: Sequence[Passage],
        said: inline.SentenceSoFar,
        passing: _Passing,
    ) -> None:
        known, was_on_event = self.known, self.known.on_event
        count, facts = len(said.general), list(known.facts)
        known.on_event |= stance.is_supposed_on_event(clause)
        if layout is None:
            self._inline(clause, sentence, said)
        elif clause.formula.tokens:
            known.cited = [fact for fact in known.cited if fact in known.facts]
            mark, self._next_mark = self._next_mark, ""
            mentioned = self._mentioned(ahead, layout) | (self._ever_described - known.introduced.keys())
            following = next((each for each in ahead if isinstance(each, tuple) and "$$" not in clause.tail), ())
            self._display(DisplayContext(clause, layout, said.general, mentioned, mark, following))
        known.on_event, old = was_on_event, set(facts)
        if clause.mode == "where" or clause.is_existential or (clause.mode and clause.before == ("and",)):
            hypotheses.keep_explained(known, [fact for fact in facts if fact not in passing.before], old)
        clause = cases.enter_event(known, clause, old) if self._role != "statement" else clause
        new = [fact for fact in known.facts if fact not in old]
        said.note(known, new)
        new = [fact for fact in new if fact.is_hypothesis]
        if self._role == "statement":
            self._note_parts(clause, new)
        else:
            self._replace_cases(clause, new, passing.before)
        if not clause.is_existential:
            self._limit(clause, new, said.general[count:], passing)

    def _end_passing(self, passing: _Passing) -> None:
        known = self.known
        if passing.facts or passing.variables:
            since = [fact for fact in known.facts if fact not in passing.before]
            known.discharge(passing.facts, passing.variables, since, passing.is_case)
            for x in passing.variables:
                known.introduced.pop(x.value, None)
                known.traits.parameters.discard(x.value)
            known.described |= {stem for fact in passing.facts if passing.is_case for stem in fact.stems}

    def _end_cases(self) -> None:
        """Those of the list, or of the proof, or else of the paragraph."""
        outer = self._frames[-1].outer.facts if self._frames else []
        outer = outer + [fact for each in self._lists.values() for fact in each]
        if self._role not in ("statement", "assumption"):
            cases.close(self.known, [fact for fact in self._cases if fact not in outer])

    def _replace_cases(self, clause: Clause, new: list[PaperStatement], before: list[PaperStatement]) -> None:
        """A hypothesis ends the earlier cases about the same names, and any hypothesis that it contradicts."""
        frame = self._frames[-1] if self._frames else None
        given = (frame.proves.inner if frame.proves and frame.proves.inner else frame.outer).facts if frame else []
        for old in (f for f in self.known.facts if f.role == "assumed" and all(f.term != each.term for each in new)):
            is_own = old in before and old not in given and self._role != "assumption"
            if any(cases.excludes(each, old) or (is_own and cases.replaces(each, old, clause)) for each in new):
                cases.close(self.known, [old])

    def _note_parts(self, clause: Clause, new: list[PaperStatement]) -> None:
        """A case that follows a statement's first claim is for a later one, and so are the earlier cases like it."""
        frame = self._frames[-1]
        frame.of_parts += new * (clause.is_existential and clause.is_trailing and not all(map(hypotheses.is_sign, new)))
        if frame.has_claim and clause.mode in ("if", "assume"):
            stems = frozenset[str]().union(*(fact.stems for fact in new))
            frame.of_parts += [*new, *(fact for fact in self._cases if fact.stems & stems)]
        self._cases += new * (clause.mode == "if")
        frame.has_claim |= not clause.mode and (clause.formula.is_display or clause.lead.endswith("then"))

    def _limit(
        self,
        clause: Clause,
        new: list[PaperStatement],
        variables: list[PaperTerm],
        passing: _Passing,
    ) -> None:
        """Settle how long the hypotheses of a clause last."""
        is_case = clause.mode == "assume" or (clause.mode == "for" and not clause.is_general) or "case" in clause.before
        if is_case and self._role not in ("assumption", "statement") and not _LASTING.search(clause.lead):
            self._cases += [fact for fact in new if fact.role == "assumed" and not _NO_LOSS.search(clause.lead)]
        if self._frames and clause.mode == "assume" and _STANDING.match(clause.lead) and stance.is_closed(clause):
            self._frames[-1].lasting += new
        if self._parts and not self._role:
            self._note_own(clause, [fact for fact in new if fact.role == "assumed" and not fact.is_corollary])
        is_inner = clause.is_trailing or self._role == "assumption" or qualifiers.is_in_hypothesis(clause)
        is_inner |= stance.is_about_a_result(clause)
        variables = [] if stance.has_own_event(clause) else variables
        is_value = clause.mode == "for" and inline.is_value(clause, formulas.inline_term(clause.formula, self.known))
        is_passing = clause.mode == "if" or is_value or stance.is_instance(clause)
        is_passing |= any(hypotheses.is_setting(f) and f.term.parts[1].value == r"\infty" for f in new)
        is_example = stance.is_base_case(clause) or (not self._role and stance.is_example(clause))
        if clause.mode not in ("if", "for") and is_example:
            self._ranges.facts += new
            self._ranges.is_case |= stance.is_base_case(clause)
        elif clause.keyword == "with" and stance.applies_a_result(clause) and self._role != "statement":
            passing.facts += [fact for fact in new if fact.role == "assumed" and not fact.is_corollary]
        elif is_passing and (self._role != "statement" or stance.is_within_supposition(clause)):
            passing.facts += new
            passing.is_case = True
        elif clause.mode == "for" and (is_inner or self._role not in ("proof", "statement")):
            scope = passing if is_inner else self._ranges
            scope.facts += new
            scope.variables += variables
        elif not self._role and re.search(r"\bthis (?:sub)?section\b", clause.lead) and clause.mode == "assume":
            self._discussion += new
        elif not self._role and not _LASTING.search(clause.lead):
            self._discussed(new)

    def _note_own(self, clause: Clause, supposed: list[PaperStatement]) -> None:
        """What is assumed "in this subsection", or under the heading of a case, is for that part alone.

        So is what follows "suppose", outside the paper's setting.
        """
        if named := re.search(r"\bthis ((?:sub)*)section\b", clause.lead):
            level = 2 + named[1].count("sub")
            parts = [part for part in self._parts if part.level <= level]
        else:
            parts = [part for part in self._parts if part.is_case and clause.mode == "assume"]
            is_lasting = _LASTING.search(clause.lead) or any(part.is_setting for part in self._parts)
            if clause.keyword == "suppose" and not is_lasting and not parts:
                parts = [part for part in self._parts if part.level < RUN_IN]
        for part in parts[-1:]:
            part.own += supposed

    def _inline(self, clause: Clause, sentence: Sentence, said: inline.SentenceSoFar) -> None:
        formulas.note_conventions(self.known, clause)
        term = formulas.inline_term(clause.formula, self.known)
        relations = [] if term is None else list(formulas.relations_in(term))
        if term is not None:
            self._matrices |= used_as_matrices(term)
            self._signs |= phrases.signs_named(term, clause)
            if MATRIX_WORDS.search(prose.words_of(sentence)):
                sides = (side for relation in relations for side in relation.parts)
                self._matrices.update(*map(capitals_in, (term, *formulas.names_in(term), *sides)))
        is_named = len(relations) == 1 and inline.names_a_quantity(self.known, relations[0], clause)
        if self._role != "statement" or clause.mode or not relations or relations[0].value == ":=" or is_named:
            inline.take_in(self.known, clause, term, said, self._role)
        elif term is not None and term.kind != "list" and stance.is_conclusion(clause):
            source = formulas.source_of(latex(term), clause.formula)
            self._frames[-1].conclusions += [PaperStatement(each, "lemma", source) for each in relations]

    def _mentioned(self, ahead: Sequence[Passage], layout: DisplayLayout) -> set[str]:
        """The names that the remarks and the next sentence speak of. They may give the reason for a step."""
        following = [
            each
            for each in ahead
            if isinstance(each, tuple)
            and not any(isinstance(x, MathPassage) and x.is_display for x in each)
            and _SUPPOSING.isdisjoint(each[:2])
        ]
        passages = [item for each in (*following, *layout.remarks) for item in each if isinstance(item, MathPassage)]
        terms = (formulas.inline_term(each, self.known) for each in passages)
        return {stem for term in terms if term for stem in stems_in(term)}
