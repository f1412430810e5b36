"""What a paper has said up to some place in it.

A fact lasts until one of its names is bound again. When a hypothesis ends, as an "if" does with its sentence and a
lemma's with its proof, it is discharged as in natural deduction: what was derived under it stays, as an implication.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

from boundcalc.checking.papers.results import PaperPremise
from boundcalc.syntax.document.terms import DOTS, ORDERS, PaperTerm, is_letter, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Family, NameTraits, family_of

MOST_FACTS = 150  # in scope at once; the oldest links go first
_PLACES = count(1)  # only their order matters, and that no two introductions share one


@dataclass(frozen=True, eq=False)
class PaperStatement:
    """`term` holds for all values of the `variables` that meet the `conditions`.

    `role` is "assumed", "defined", "formula" (the definition of a function of its `variables`), "link", "lemma", or
    "noted": asserted in passing, so that a counterexample must respect it although no proof may use it.
    `rests_on` has the numbers of the links that it is, or that prove it.
    """

    term: PaperTerm
    role: str
    source: PaperPremise
    conditions: tuple[PaperTerm, ...] = ()
    variables: tuple[PaperTerm, ...] = ()
    on_event: bool = False
    rests_on: tuple[int, ...] = ()
    is_case: bool = False  # a hypothesis that a later one about the same names replaces
    is_corollary: bool = False  # of a definition, such as that a minimiser is one
    span: tuple[PaperTerm, ...] = ()  # X_1 and X_n, if it is said of X_1, …, X_n

    @cached_property
    def stems(self) -> frozenset[str]:
        stems = stems_in(node("list", self.term, *self.conditions))
        members = self.term.parts if self.term.value in ("independent", "copies") else ()  # the X_i, for any later i
        indices = (x for each in members if each.kind == "name" for x in each.parts if x.value in ("i", "j"))
        return stems - {x.value for x in (*self.variables, *indices)}

    @cached_property
    def in_norms(self) -> frozenset[str]:
        """The letters in the subscripts of its norms, which are text in the tree."""
        labels = (part.value for part in walk(self.term) if part.kind == "norm" and r"\mathrm" not in part.value)
        return frozenset(re.findall(r"\\[A-Za-z]+|[A-EG-Za-z]", " ".join(labels))) - {x.value for x in self.variables}

    @property
    def is_definition(self) -> bool:
        return self.role in ("defined", "formula")

    @property
    def is_hypothesis(self) -> bool:
        return self.role in ("assumed", "defined", "formula")


@dataclass
class Knowledge:
    """`described` are the stems of which words say more than was read, and `vague` those that are "large enough" or
    "some constant", or stand in a hypothesis that could not be read."""

    facts: list[PaperStatement] = field(default_factory=list)
    traits: NameTraits = field(default_factory=NameTraits)
    introduced: dict[str, int] = field(default_factory=dict)  # each with its place in the order of introduction
    described: set[str] = field(default_factory=set)
    vague: set[str] = field(default_factory=set)
    singled: set[str] = field(default_factory=set)  # the letters that words give one value, as "the best arm" does
    numbers: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    maps: set[str] = field(default_factory=set)  # the functions that act with no brackets, as Bellman's T in TV
    named: set[str] = field(default_factory=set)  # the functions that an equation in passing has defined
    sets: set[str] = field(default_factory=set)
    seen: set[str] = field(default_factory=set)  # the stems of the relations in this section
    met: set[Family] = field(default_factory=set)  # the names of all formulas so far
    equated: set[Family] = field(default_factory=set)  # those that were the left side of an equation in this section
    defined: set[Family] = field(default_factory=set)  # those that were defined in this section or subsection
    on_vectors: set[str] = field(default_factory=set)  # the functions whose domain is some ℝ^d
    laws: set[str] = field(default_factory=set)  # the stems whose law has been stated
    members: set[str] = field(default_factory=set)  # the stems that are said to lie in a set with a name
    iterates: frozenset[str] = frozenset()  # the stems whose superscripts are times
    classes: dict[PaperTerm, PaperStatement] = field(default_factory=dict)  # what is said of every member of each
    spellings: dict[str, str] = field(default_factory=dict)  # the paper's own, for the letters of plain text
    cited: list[PaperStatement] = field(default_factory=list)  # the facts that are named as reasons for the display
    letters: set[str] = field(default_factory=set)  # e and π, where they are names and no constants; and known factors
    base: tuple[str, ...] = ()  # the tokens of the base of \log, if the paper names one
    event: str = ""  # the stem of the one whose relations are supposed
    opened: int = 0  # the place of the last introduction before this environment
    on_event: bool = False
    has_any_norm: bool = False  # whether a bare ‖·‖ was introduced as a norm that need not be Euclid's
    is_inductive: bool = False  # whether a supposition may be about one index alone
    is_partial: bool = False  # whether something was supposed that is not among the facts
    is_blind: bool = False  # whether a hypothesis that could not be read is in force, so that no link is a premise

    def copy(self) -> Knowledge:
        return replace(self, **{name: each.copy() for name, each in vars(self).items() if hasattr(each, "copy")})

    def add(self, fact: PaperStatement) -> None:
        if DOTS in fact.term.parts:  # all dots look alike, so they would join one chain to another
            self.described |= fact.stems
            return
        self.facts.append(fact)
        if len(self.facts) > MOST_FACTS:
            oldest = next((each for each in self.facts if not each.is_hypothesis), self.facts[0])
            self.facts.remove(oldest)
            self.described |= oldest.stems if oldest.is_hypothesis else set()

    def note(self, term: PaperTerm) -> None:
        """The term has been written."""
        parts = list(walk(term))
        self.met |= {family_of(part) for part in parts if part.kind == "name"}
        if any(part.kind == "relation" for part in parts):
            self.seen |= stems_in(term)
        if term[:2] == ("relation", "="):
            left = term.parts[0]
            self.equated.add(family_of(left.parts[0] if left.kind == "call" else left))

    def leave_event(self) -> None:
        self.facts, self.on_event = [fact for fact in self.facts if not fact.on_event], False

    def introduce(self, stem: str) -> None:
        self.introduced[stem] = next(_PLACES)

    def bind(self, name: PaperTerm) -> None:
        """The name starts afresh. What was shown for every value of it stays, and all else about it goes."""
        stem = name.value
        if name.parts and all(part.kind == "number" for part in name.parts):  # t_0 leaves t alone
            self.facts = [fact for fact in self.facts if not _has(fact.term, name)]
            if name.parts == (PaperTerm("number", "0"),):  # what was assumed of every t_i is about the others
                span = name._replace(parts=(PaperTerm("number", "1"),)), name._replace(parts=(PaperTerm("name", "n"),))
                about = [f for f in self.facts if f.role == "assumed" and f.variables and stem in f.stems]
                self.facts = [replace(f, span=span) if f in about and not f.span else f for f in self.facts]
            self.introduced.setdefault(stem, next(_PLACES))
            return
        self.facts = [fact for fact in self.facts if stem not in fact.in_norms]
        general = self.for_every(name) if stem in self.introduced else {}
        for fact in self.facts:
            self.described |= fact.stems - {stem} if fact.is_definition and stem in fact.stems else set()
        self.facts = [general.get(fact, fact) for fact in self.facts if fact in general or stem not in fact.stems]
        self.traits.forget(stem)
        for each in self.described, self.vague, self.singled, self.numbers, self.functions, self.laws, self.members:
            each.discard(stem)
        self.maps.discard(stem)
        self.named.discard(stem)
        self.sets.discard(stem)
        self.introduce(stem)

    def for_every(self, name: PaperTerm) -> dict[PaperStatement, PaperStatement]:
        """Universal generalisation: each link about an arbitrary value of this letter, with its form for all values.

        A link on an event has none, since the event may be another for each value.
        """
        stem, since = name.value, self.introduced.get(name.value)
        own = [fact for fact in self.facts if fact.is_hypothesis and stem in fact.stems]
        own = [fact for fact in own if since is not None or fact.term.kind != "property"]  # "the X_t are independent"
        runs = since is None and any(fact.is_definition and name in fact.variables for fact in self.facts)
        is_read = stem not in self.vague | self.traits.random and (runs or stem not in self.described)
        is_index = stem in set("ijkst") and not own and not self.is_inductive  # it needs no introduction
        if (since is None and (not is_index or self.is_particular(stem))) or name.parts or not is_read:
            return {}
        if any(fact.role != "assumed" or fact.term.kind == "property" or fact.variables for fact in own):
            return {}
        later = {each for each, place in self.introduced.items() if since is not None and place > since}
        later = {each for each in later - self.traits.mentions.keys() if not self._range_of(each)}
        unsure = (self.described | self.vague) - self.numbers if since is None else set()  # words may tie them to it
        return {
            fact: generalised(fact, own, [name])
            for fact in self.facts
            if fact.role == "link"
            and stem in fact.stems
            and not fact.on_event
            and not (since is None and stem == "k" and _is_a_limit(name, fact.term))  # then it is a size
            and stem not in (behind := self.traits.behind(fact.stems))
            and later.isdisjoint(fact.stems | behind)
            and not any(is_letter(x) and x.value in unsure and x not in fact.variables for x in walk(fact.term))
        }

    def is_particular(self, stem: str) -> bool:
        """Whether words single out a value of this letter, or a remark such as "since t ≥ 2" narrows its range."""
        assumed = {fact.term for fact in self.facts if fact.role == "assumed"}
        return stem in self.singled or any(
            fact.term.value in (*ORDERS, "!=", "in") and PaperTerm("name", stem) in fact.term.parts
            for fact in self.facts
            if fact.role == "noted" and fact.term not in assumed
        )

    def at_choice(self, name: PaperTerm, value: PaperTerm) -> list[PaperStatement]:
        """What stays when a parameter that was arbitrary in its range is given this value: the rest, within that range.

        The value may not be random, nor made of anything that came after the parameter, and so may depend on it.
        """
        stem, since, traits = name.value, self.introduced.get(name.value, 0), self.traits
        own = [fact for fact in self.facts if stem in fact.stems]
        ranges = self._range_of(stem, may_be_described=True)
        stems = stems_in(value) | traits.behind(stems_in(value))
        is_prior = all(self.introduced.get(each, 0) < since and each not in traits.random for each in stems)
        if not (ranges and is_prior):
            return []
        return [generalised(fact, ranges, []) for fact in own if fact.role in ("link", "lemma")]

    def _range_of(self, stem: str, may_be_described: bool = False) -> list[PaperStatement]:
        """The hypotheses on a parameter that is arbitrary between numbers. Any other name has none."""
        traits, ranges = self.traits, [fact for fact in self.facts if fact.role == "assumed" and stem in fact.stems]
        is_free = stem in traits.parameters and stem not in self.vague | traits.random | traits.mentions.keys()
        is_free &= (may_be_described or stem not in self.described) and not self.is_particular(stem)
        return ranges if is_free and all(f.term.value in (*ORDERS, "in") and f.stems == {stem} for f in ranges) else []

    def bind_function(self, name: PaperTerm) -> None:
        """R_n(f) starts afresh, and leaves R(f) alone."""
        family = family_of(name)
        others = [
            fact
            for fact in self.facts
            if fact.role == "formula"
            and fact.term.parts[0].kind == "call"
            and fact.term.parts[0].parts[0].value == name.value
            and not any(part.kind == "name" and family_of(part) == family for part in walk(fact.term))
        ]
        self._bind_keeping(name, others)

    def bind_parameter(self, name: PaperTerm, roles: tuple[str, ...]) -> None:
        """After a theorem's "let n ≥ 1", what was defined in terms of n is defined in terms of this n.

        That goes for the definitions with these roles. All else that was known of what they define goes.
        """
        stem = name.value
        if stem in self.traits.mentions:
            self.bind(name)
            return
        definitions = [fact for fact in self.facts if fact.role in roles]
        places = {(fact.source.file, fact.source.line) for fact in definitions}
        definitions += [f for f in self.facts if f.is_corollary and (f.source.file, f.source.line) in places]
        changed = {each for fact in definitions if stem in fact.stems for each in stems_in(fact.term.parts[0])}
        changed &= {each for each in self.traits.mentions if stem in self.traits.behind(frozenset({each}))}
        self.facts = [
            fact
            for fact in self.facts
            if fact.is_definition
            or fact in definitions
            or changed.isdisjoint(fact.stems | self.traits.behind(fact.stems))
        ]
        self._bind_keeping(name, [fact for fact in definitions if stem in fact.stems])

    def _bind_keeping(self, name: PaperTerm, definitions: list[PaperStatement]) -> None:
        facts, traits = self.facts, self.traits.copy()
        self.facts = [fact for fact in facts if fact not in definitions]
        self.bind(name)
        kept = set(self.facts)
        self.facts = [f for f in facts if f in kept or f in definitions] + [f for f in self.facts if f not in facts]
        if definitions and name.value in traits.mentions:
            self.traits.mentions[name.value] = traits.mentions[name.value]
            self.traits.inputs[name.value] = traits.inputs.get(name.value, frozenset("?"))

    def discharge(
        self,
        hypotheses: list[PaperStatement],
        variables: Iterable[PaperTerm],
        since: list[PaperStatement],
        is_case: bool,
    ) -> None:
        """End these hypotheses. `since` has the facts that came under them: in a case all count, else those akin."""
        variables = list(variables)
        stems = frozenset({x.value for x in variables}).union(*(each.stems for each in hypotheses if is_case))
        stems = stems or frozenset().union(*(each.stems for each in hypotheses))
        ended, hypotheses = hypotheses, [f for f in hypotheses if not (f.on_event and f.variables)]  # links say so
        is_stated = all(each.term.kind != "property" and not each.variables for each in hypotheses)
        is_stated &= all(each in self.facts for each in hypotheses)  # else one of their names has another meaning
        kept = []
        for fact in self.facts:
            if fact in ended:
                continue
            if fact not in since or not (is_case or fact.stems & stems):
                kept.append(fact)
            elif not is_stated:
                self.described |= fact.stems if fact.is_hypothesis else set()
            else:
                hidden = self.traits.behind(fact.stems)  # after "let y = f(x)", a fact about y is about this x alone
                kept.append(
                    generalised(
                        fact, hypotheses, [x for x in variables if x.value not in {*hidden, *self.traits.mentions}]
                    )
                )
        self.facts = kept


def generalised(
    fact: PaperStatement, hypotheses: Iterable[PaperStatement], variables: Iterable[PaperTerm]
) -> PaperStatement:
    conditions = tuple(dict.fromkeys([*(each.term for each in hypotheses), *fact.conditions]))
    stems = stems_in(node("list", fact.term, *conditions))
    bound = tuple(dict.fromkeys([*fact.variables, *(x for x in variables if x.value in stems and not x.parts)]))
    role = "formula" if fact.role == "formula" else "assumed" if fact.role == "defined" else fact.role
    return replace(fact, role=role, conditions=conditions, variables=bound)


def _is_a_limit(name: PaperTerm, term: PaperTerm) -> bool:
    return any(part.kind == "operator" and name in part.parts[2].parts for part in walk(term))


def _has(term: PaperTerm, name: PaperTerm) -> bool:
    return term == name or any(_has(part, name) for part in term.parts)
