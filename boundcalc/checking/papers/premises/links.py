"""The links of one display: which are given, what to ask of the others, and what each adds to what is known."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from boundcalc.checking.papers.premises import formulas, hypotheses
from boundcalc.checking.papers.premises.citations import (
    as_reasons,
    in_explanation,
    in_margin,
    labels_of,
    restatements,
    restates,
)
from boundcalc.checking.papers.premises.environments import Environments
from boundcalc.checking.papers.premises.given import STATED, Given, LinkPlace, why_given
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.questions import Question, question_of
from boundcalc.checking.papers.premises.wording import prose, qualifiers, stance
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.checking.papers.results import Display, Link, PaperPremise, SignPlace
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.displays import (
    Chain,
    DisplayLayout,
    RelationSign,
    has_marked_fact,
    named_parts,
    part_named,
)
from boundcalc.syntax.document.passages import Manuscript, Sentence
from boundcalc.syntax.document.sources import joined
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.matrices import used_as_matrices

_CONSTRAINS = re.compile(r"subject to|such that|s\W*t\W*")
_DRAWS = re.compile(r"(?:and )?(?:so|then|hence|thus|therefore|which)\b")


@dataclass
class DisplayContext:
    """`general` has the letters that are said to be arbitrary, and `mentioned` the names that the words after it have.

    `local` has the links that serve only as premises of the later links of this display.
    """

    clause: Clause
    layout: DisplayLayout
    general: list[PaperTerm]
    mentioned: set[str]
    mark: str = ""
    following: Sentence = ()  # the next sentence, unless it has a display
    is_goal: bool = False
    is_qualified: bool = False
    is_case: bool = False  # whether the qualifier is an "if" that was not read
    is_constraint: bool = False
    is_compound: bool = False  # whether its chains are joined by "or" or an arrow, so that none is asserted alone
    definitions: list[bool] = field(default_factory=list)  # which links are, of the last chain that had any
    local: list[PaperStatement] = field(default_factory=list)


class LinkReader(Environments):
    """`links` has each link with a status of given, unread or open, and `questions` what to ask about each."""

    def __init__(self, manuscript: Manuscript) -> None:
        super().__init__(manuscript)
        self.questions: dict[int, Question] = {}
        self._assumed = Knowledge()
        self._marks: dict[tuple[str, int], str] = {}
        self._matrices: set[str] = set()
        self._signs: set[str] = set()
        self._last_side: PaperTerm | str = ""

    def _display(self, context: DisplayContext) -> None:
        known, clause, layout = self.known, context.clause, context.layout
        heading, first = self._frames[-1].heading if self._frames else "", clause.formula.tokens[0]
        display, before = Display(first.file, first.line, layout.rows, heading), list(known.facts)
        unread = qualifiers.unread_qualifiers(clause, layout)
        context.is_qualified = bool(unread)
        context.is_case = any(not each.startswith("for") for each in unread) and not qualifiers.is_behind(clause)
        context.is_compound = any(chain.after in ("implies", "iff", "or") for chain in layout.chains)
        context.is_goal = stance.is_goal(clause) or context.is_compound
        context.is_goal |= any(_CONSTRAINS.fullmatch(chain.after) for chain in layout.chains)
        is_problem = bool(re.search("min|max|subject", "".join(layout.rows)))
        self._name_parts(context)
        self._note_ranges(context)
        for chain in layout.chains:
            context.is_constraint |= is_problem and bool(_CONSTRAINS.fullmatch(chain.after))
            if clause.mode in ("assume", "if") and _DRAWS.match(chain.after):
                context.clause = replace(clause, mode="")
            if chain.after != "implies":
                self._end_local(context)
            self._quantify(chain)
            terms = self._sides(chain)
            for at in range(len(chain.signs)):
                self._link(context, display, chain, terms, at)
        self._end_local(context)
        labels = labels_of(clause.formula)
        if self._role == "statement":
            self._frames[-1].labels += labels
        else:
            facts = [fact for fact in known.facts if fact not in before]
            self._citations.record(labels, facts, known, self._frames[-1] if self._frames else None)

    def _end_local(self, context: DisplayContext) -> None:
        self.known.facts = [fact for fact in self.known.facts if fact not in context.local]

    def _quantify(self, chain: Chain) -> None:
        """A letter after a leading ∀ or ∃ is not the one that the text has spoken of."""
        texts = [each.text for each in chain.sides[0] if not signs.is_blank(each.text)]
        if texts[:1] in ([r"\forall"], [r"\exists"]) and texts[1:2] and texts[1] in self.known.introduced:
            self.known.bind(PaperTerm("name", texts[1]))
            self.known.vague.add(texts[1])

    def _sides(self, chain: Chain) -> list[PaperTerm | str]:
        texts = [[each.text for each in side] for side in chain.sides]
        terms = formulas.parsed(texts, self.known)
        for at, part in enumerate(map(part_named, texts)):
            if part is not None and part.value in self.known.introduced:
                terms[at] = part
        if not chain.sides[0] and chain.signs and isinstance(self._last_side, PaperTerm):
            terms[0] = self._last_side  # a display that starts with a sign goes on from the one before it
        self._last_side = terms[-1]
        return terms

    def _name_parts(self, context: DisplayContext) -> None:
        for label, content in named_parts(context.clause.formula.tokens):
            name, value = formulas.parsed([label, content], self.known)
            name = part_named(label) or name
            if not (isinstance(name, PaperTerm) and isinstance(value, PaperTerm)) or not (
                head := formulas.head_of(name)
            ):
                continue
            is_free = part_named(label) or not hypotheses.is_known(self.known, head)
            if is_free and value.kind not in ("relation", "and", "list"):
                source = formulas.source_of(f"{latex(name)} = {latex(value)}", context.clause.formula)
                hypotheses.define(self.known, (name, value), source, context.general, rebind=True)

    def _note_ranges(self, context: DisplayContext) -> None:
        """In "eˣ ≤ 1 + 2x,  0 ≤ x ≤ 1" the last chain may be a claim or a range. A counterexample respects it."""
        listed: list[PaperTerm] = []
        for chain in (each for each in context.layout.chains[1:] if each.after in (",", "")):
            terms = formulas.parsed([[each.text for each in side] for side in chain.sides], self.known)
            sides = [each for each in terms if isinstance(each, PaperTerm)]
            for sign, left, right in zip(chain.signs, sides, sides[1:], strict=False) if sides == terms else ():
                is_range = any(is_letter(x.parts[0] if x[:2] == ("bracket", "|") else x) for x in (left, right))
                for x in (*listed, left) if is_range and sign.relation in (*ORDERS, "in") else ():
                    relation = PaperTerm("relation", sign.relation, (x, right))
                    source = formulas.source_of(latex(relation), context.clause.formula)
                    self.known.add(PaperStatement(relation, "noted", source))
            listed = [] if chain.signs else [*listed, *filter(is_letter, sides)]

    def _has_unread_reason(self, context: DisplayContext, sign: str) -> bool:
        """Whether the words around the display appeal to a property that is not among the facts."""
        remarks = (sign.lower(), *map(prose.words_of, context.layout.remarks))
        is_independent = any(fact.term[:2] == ("property", "independent") for fact in self.known.facts)
        reasons = stance.appeals(context.clause, remarks, prose.words_of(context.following))
        return any(each != "indep" or not is_independent for each in reasons)

    def _link(
        self, context: DisplayContext, display: Display, chain: Chain, terms: list[PaperTerm | str], at: int
    ) -> None:
        known, clause, sign, (left, right) = self.known, context.clause, chain.signs[at], terms[at : at + 2]
        mark = self._marks.get(sign.token[1:], context.mark)
        sides = (joined(each.text for each in side if each.text != "&").strip() for side in chain.sides[at : at + 2])
        written = display.rows[sign.row][sign.start : sign.end].strip()
        text = f"{next(sides) or (latex(left) if isinstance(left, PaperTerm) else '')} {written} {next(sides)}"
        place = SignPlace(sign.row, sign.start, sign.end)
        link = Link(sign.token.file, sign.token.line, " ".join(text.split()), None, "open", display, place)
        is_link = sign.relation not in signs.NOT_LINKS and mark != "skip"
        if clause.formula.problem or not (isinstance(left, PaperTerm) and isinstance(right, PaperTerm)):
            cause = clause.formula.problem or next(each for each in (left, right) if isinstance(each, str))
            is_given = self._role in STATED or mark == "given" or bool(clause.mode)
            self.links += [replace(link, status="given" if is_given else "unread", cause=cause)] * is_link
            known.vague.update(*(stems_in(each) for each in (left, right) if isinstance(each, PaperTerm)))
            if isinstance(left, str) and isinstance(right, str):
                known.vague |= _letters_in(link.text)
            known.is_blind |= bool(clause.mode)
            return
        if written == r"\equiv" and sign.relation == "=" and _is_new(known, right) and left.kind != "name":
            sign = replace(sign, relation="=:")
        if sign.relation == ":=" and re.search(r"\bby\b", written):
            sign = replace(sign, relation="=")  # "by definition" gives the reason for a step
        pair = (right, left) if sign.relation == "=:" else (left, right)
        pair = (formulas.objective_in(*pair), pair[1]) if sign.relation == ":=" else pair
        relation = PaperTerm("relation", "=" if sign.relation in (":=", "=:") else sign.relation, pair)
        self._matrices |= used_as_matrices(relation)
        is_start = at == 0 and bool(chain.sides[0]) and chain.after not in ("implies", "iff")
        follows_definition = any(context.definitions[-1:] if at else context.definitions[:1])
        follows_definition &= bool(at) or (is_start and not _DRAWS.match(chain.after))
        given = why_given(known, clause, sign.relation, pair, LinkPlace(is_start, follows_definition), self._role)
        context.definitions[at:] = [given is not None and given.cause == "a definition"]
        if context.is_constraint and self._role != "statement":
            given = Given("a constraint", "idle")
        elif mark == "given" and not (given and given.effect == "defines"):
            given = Given("marked as given", "holds")
        if is_link:
            cause = given.cause or f"part of {self._frames[-1].heading}" if given else ""
            self.links.append(replace(link, status="given", cause=cause) if given else link)
            asides = (*in_margin(clause.formula, context.layout, sign), *in_explanation(context.following))
            reasons = [each for each in as_reasons(asides, known) if not restates(each.term, relation)]
            question = self._question(context, relation, bool(given), reasons)
            if self._has_unread_reason(context, written):  # in a longer chain, some steps are still mere algebra
                question = replace(question, is_complete=False, is_wish=question.is_wish or len(chain.signs) == 1)
            if has_marked_fact(chain.sides[at], written):
                question = replace(question, is_wish=True)
            self.questions[len(self.links) - 1] = question
        source = PaperPremise(link.text, link.file, link.line)
        if given:
            self._take_given(context, relation, source, given.effect, mark)
        else:
            self._take_step(context, relation, source, is_link, mark, self._ranges_beside(context, sign))
        known.note(relation)

    def _question(
        self, context: DisplayContext, claim: PaperTerm, is_given: bool, reasons: list[PaperStatement]
    ) -> Question:
        """What was shown of an arbitrary h serves for every h under a sum or a supremum, and of t for t − 1."""
        known = hypotheses.with_choices(self.known, claim)
        facts, cited = known.facts, known.cited
        bound = dict.fromkeys(x for part in walk(claim) if part.kind == "operator" for x in variables_in(part.parts[1]))
        known.facts = [fact for fact in facts if hypotheses.is_within_span(fact, claim)]
        beyond = {fact.span[0].value for fact in facts if fact.span and fact not in known.facts}
        barred = {fact.term for fact in self._barred if self._role != "proof"}
        known.facts = [fact for fact in known.facts if fact.role != "lemma" or fact.term not in barred]
        circular = restatements(claim, context.clause, context.layout, known)
        known.facts = [fact for fact in known.facts if fact.role != "lemma" or fact.source not in circular]
        known.facts += [fact for x in bound for fact in known.for_every(x).values()]
        indices = (index for part in walk(claim) if part.kind == "name" for index in part.parts if index.kind == "sum")
        for x in dict.fromkeys(x for index in indices for x in walk(index) if is_letter(x) and x not in bound):
            known.facts += [fact for fact in known.for_every(x).values() if fact.term.parts[0].kind == "name"]
        known.facts, known.cited = known.facts + reasons, cited + reasons
        question = question_of(
            claim,
            known,
            self._assumed,
            context.mentioned | known.members | beyond,
            is_given,
            context.is_goal or context.is_qualified,
        )
        known.facts, known.cited = facts, cited
        return replace(question, described=question.described | _left_unsaid(known, question))

    def _take_given(
        self, context: DisplayContext, relation: PaperTerm, source: PaperPremise, effect: str, mark: str
    ) -> None:
        known, clause, head = self.known, context.clause, formulas.head_of(relation.parts[0])
        is_limited = context.is_case or any(_CONSTRAINS.fullmatch(chain.after) for chain in context.layout.chains)
        is_limited |= qualifiers.is_constrained(clause, relation)
        if effect == "defines" and clause.mode != "assume" and (head is None or is_limited):
            for name in formulas.defined_by(relation.parts[0]):
                known.bind(name)
        if effect == "defines" and head is not None and not is_limited:
            general = (
                context.general if context.layout.remarks else qualifiers.arbitrary(context.general, clause, relation)
            )
            general = general + formulas.times_in(head) * stance.iterates(clause)
            hypotheses.define(known, relation.parts, source, general, rebind=clause.mode != "assume")
        elif effect == "concludes":
            is_whole = not (context.is_qualified or context.is_compound or stance.is_alternative(clause))
            self._frames[-1].conclusions += [PaperStatement(relation, "lemma", source)] * is_whole
        elif effect == "idle" or context.is_qualified or is_limited or mark == "skip" or _is_unsure(context, mark):
            known.described |= stems_in(relation)
            known.is_partial = True
            if effect != "idle" and not context.is_goal:
                known.add(PaperStatement(relation, "noted", source))
        else:
            hypotheses.assume(known, relation, source, clause.mode or "let")

    def _ranges_beside(self, context: DisplayContext, sign: RelationSign) -> tuple[PaperTerm, ...]:
        """In "|x| = x  (x ≥ 0)", the remark may be the link's condition and not its reason."""
        is_alone = sum(len(chain.signs) for chain in context.layout.chains) == 1
        remarks = as_reasons(in_margin(context.clause.formula, context.layout, sign), self.known) if is_alone else ()
        return tuple(each.term for each in remarks if any(map(is_letter, each.term.parts)))

    def _take_step(
        self,
        context: DisplayContext,
        relation: PaperTerm,
        source: PaperPremise,
        is_link: bool,
        mark: str,
        ranges: tuple[PaperTerm, ...],
    ) -> None:
        known = self.known
        step = PaperStatement(
            relation, "link", source, ranges, on_event=known.on_event, rests_on=(len(self.links) - 1,)
        )
        if context.is_qualified or context.is_goal or known.is_blind or mark == "skip":
            known.described |= stems_in(relation) if mark else set()
            if not context.is_goal:
                known.add(PaperStatement(relation, "noted", source))
            if is_link:
                context.local.append(step)
                known.add(step)
        elif is_link:
            known.add(step)
        elif context.clause.mode:
            hypotheses.assume(known, relation, source, context.clause.mode)
        else:
            known.described |= stems_in(relation)


def _left_unsaid(known: Knowledge, question: Question) -> set[str]:
    """The stems that earlier links bear on through a definition that the question lacks, or through an unread part."""
    stems: set[str] = set()
    for fact in (each for each in known.facts if each.role == "link"):
        if fact not in question.facts:
            stems |= known.traits.behind(fact.stems) - fact.stems
        elif any(part.kind in ("unknown", "cases") for part in walk(fact.term)):
            stems |= fact.stems
    return stems


def _letters_in(text: str) -> set[str]:
    """The stems that a formula which was not read seems to have, but for indices."""
    text = re.sub(r"\\(?:text\w*|mathrm) *\{[^{}]*\}", "", text)
    return set(re.findall(r"\\(?:hat|bar|tilde|mathcal)\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z]", text)) - set("ijkst")


def _is_unsure(context: DisplayContext, mark: str) -> bool:
    """Whether a supposed link is only one part of what is supposed."""
    return not mark and (context.is_compound or stance.is_alternative(context.clause))


def _is_new(known: Knowledge, side: PaperTerm) -> bool:
    head = formulas.head_of(side)
    return head is not None and family_of(head) not in known.met
