"""What a mean holds fixed, and what the paper says of the law of the rest."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from boundcalc.checking.papers.premises.properties.copies import may_be_fitted
from boundcalc.checking.papers.premises.properties.distributions import is_signs
from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_plainly_random
from boundcalc.checking.papers.rewriting.equations import matched
from boundcalc.checking.papers.rewriting.forms.draws import (
    EVERY,
    FUNCTIONS,
    Draw,
    draws_of,
    is_sample,
    processes_in,
    stems_of,
    subscript_of,
)
from boundcalc.checking.papers.rewriting.forms.operators import bare_functions
from boundcalc.checking.papers.rewriting.forms.places import CHANCE
from boundcalc.checking.papers.rewriting.laws.ranges import running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, Rewritten, because
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.building import NONE, ONE, TWO, ZERO, mean_of, relation
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import (
    Kinds,
    family_of,
    has_drawn_norm,
    is_estimate,
    is_identity,
    outside_means,
)

_FILTRATION = re.compile(r"\\math(?:cal|scr) *\{?[FGH]\}?$")
_USUAL_LAW = re.compile(r"[PpD]|\\math(?:cal|bb)\{[PD]\}|\\mu")
_CHOSEN = re.compile(r"^(?!\\beta).*\*|dagger|max|min|opt|best|^\\tau$")  # an optimiser, or a stopping time
_NOISY = re.compile(r"[WYZyz]|\\(?:(?:var)?epsilon|xi|zeta)")
_TRUTH = re.compile(r"\\(?:beta|theta)\^\{0\}|(?:\\beta|\\theta|[xw])\^\{\*\}")


def is_sign_law(law: PaperTerm) -> bool:
    if law.kind == "call" and len(law.parts) == 2 and "unif" in law.parts[0].value.lower():
        law = law.parts[1]
    return is_signs(law)


def is_usual(law: PaperTerm | None) -> bool:
    """Whether it is written as a law that is fixed beforehand, unlike a posterior Q or an empirical law."""
    law = law.parts[0] if law and law.kind == "power" else law
    return law is None or is_sign_law(law) or bool(_USUAL_LAW.fullmatch(latex(law)))


def bound_in(term: PaperTerm) -> frozenset[str]:
    return frozenset[str]().union(*(running(x) for x in walk(term) if x.kind in ("operator", "binder")))


def listed(stems: Iterable[str]) -> str:
    return ", ".join(sorted(stem.replace("^{()}", "") for stem in stems))


class Averaging:
    """One mean at its place. It has no `draws` if its subscript is not understood. `grounds` grows with each answer."""

    def __init__(self, mean: PaperTerm, site: LawSite) -> None:
        self.mean, self.site, self.kinds, self.body = mean, site, site.kinds, mean.parts[0]
        self.draws = draws_of(mean, site.kinds)
        self.drawn = stems_of(self.draws or ())
        self.given = [x for each in mean.parts[2].parts for x in (each.parts if each.kind == "list" else (each,))]
        self.grounds = Rewritten()

    def presume(self, need: str) -> None:
        self.grounds += because(presumed=(need,))

    def result(self, term: PaperTerm | None) -> Replacement | None:
        return None if term is None or term == self.mean else Replacement(term, self.grounds)

    def law_of(self, stem: str) -> PaperTerm | None:
        return next((draw.law for draw in self.draws or () if stem in draw.stems), None)

    def over(self, body: PaperTerm, draws: Iterable[Draw]) -> PaperTerm:
        """The mean of this body over those of the draws that it shows. All else in it must be independent of them."""
        every = list(draws)
        kept = [draw for draw in every if not stems_in(body).isdisjoint(draw.stems)]
        if not all(is_usual(draw.law) for draw in kept):  # a policy or a posterior depends on the other draws
            kept = every
        return PaperTerm("mean", "E", (body, subscript_of(kept), NONE)) if kept else body

    def stated(self, quantity: PaperTerm) -> PaperTerm | None:
        """Its value, by an equation that holds almost surely."""
        for fact in self.site.facts():
            if fact.term[:2] == ("relation", "=") and not (fact.conditions or fact.on_event):
                values = matched(fact.term.parts[0], quantity, fact.variables)
                if values is None or hidden_in(fact.term, frozenset(x.value for x in values), self.kinds.traits):
                    continue
                if all(x.value in "ijkt" for x in values) and len(values) == len(fact.variables):
                    with suppress(LookupError):
                        value = substituted(fact.term.parts[1], values)
                        self.grounds += because(fact)
                        return value
        return None

    def is_fixed(self, term: PaperTerm, inside: Enclosing | None = None, but: frozenset[str] = frozenset()) -> bool:
        """Whether the mean holds fixed all of it `but` these stems. `inside` is around it, within the mean."""
        if self.draws:
            return self.is_independent(term, self.drawn, but)
        return not has_drawn_norm(term) and self._is_known(term, inside or self.site.around, but)

    def _is_known(self, term: PaperTerm, around: Enclosing, bound: frozenset[str]) -> bool:
        kinds = self.kinds
        if term in self.given and term.kind != "unknown" and stems_in(term).isdisjoint(self._bound_inside(around)):
            return term.kind != "relation"
        if term.kind == "mean":
            return term.value != "M" and term.parts[1:] in ((NONE, NONE), self.mean.parts[1:])
        if term.kind in ("operator", "binder"):
            inside, own = around.within(term), {x for x in running(term) if not is_plainly_random(x, kinds.traits)}
            is_shown = bool(own) and own <= stems_in(term.parts[0]) or term.value == r"\sum"
            return is_shown and all(self._is_known(part, inside, bound | own) for part in term.parts)
        if term.kind == "call" and (head := term.parts[0]).value in FUNCTIONS and not head.parts:
            if not (
                head.value in bound | around.moving or kinds.is_parameter(head.value) or kinds.is_drawn(head.value)
            ):
                self.presume(rf"{head.value} \text{{ not to be random}}")
                bound |= {head.value}
            elif head.value in around.moving & kinds.bound and not kinds.is_drawn(head.value):
                bound |= {head.value}
        if term.kind == "unknown" or not all(self._is_known(part, around, bound) for part in term.parts):
            return False
        if term.kind != "name" or term.value in bound:
            return True
        if self._is_tied(term.value, bound & self._moved):
            return False
        if kinds.is_parameter(term.value) and not processes_in(term, self.mean.parts[2], kinds):
            return not (hidden_in(term, self._moved, kinds.traits) or may_be_fitted(term, kinds.traits))
        if self.given and term.parts:
            return self._is_past(term, around)
        is_design = is_letter(term) and (kinds.shape(term) == "matrix" or _TRUTH.fullmatch(term.value))
        behind = {term.value, *kinds.traits.behind(stems_in(term))}
        if not is_design or any(x in self._moved or is_estimate(x) or _NOISY.match(x) for x in behind):
            return False
        if any(
            x.islower() and x != "f" and not kinds.is_parameter(x) for x in behind & stems_in(self.mean) - {term.value}
        ):
            return False
        if term.value not in kinds.traits.inputs and kinds.is_drawn(term.value):
            return False
        if not is_identity(term):
            self.presume(rf"{latex(term)} \text{{ not to be random}}")
        return True

    @property
    def _moved(self) -> frozenset[str]:
        return frozenset(self.kinds.traits.random)

    @cached_property
    def _alone(self) -> Kinds:
        """Here a name is no parameter merely since it is in some set, or stands outside this mean."""
        return Kinds(self.mean, [], [], self.kinds.traits)

    def _is_tied(self, stem: str, noises: frozenset[str]) -> bool:
        """Whether a hypothesis is on its product with a noise, as in "choose u such that ⟨u, ξ⟩ ≥ 1"."""
        for fact in self.site.facts() if noises else ():
            if fact.role == "assumed" and stem in fact.stems and stem in outside_means(fact.term):
                for x in walk(fact.term):
                    is_product = x.kind == "product" or x[:2] == ("bracket", "⟨")
                    factors = [stems_in(each) for each in x.parts] if is_product else []
                    if any(noises & each for each in factors) and any(
                        stem in each - noises and not noises & each for each in factors
                    ):
                        return True
        return False

    def _bound_inside(self, around: Enclosing) -> frozenset[str]:
        return around.moving & bound_in(self.body)

    def _is_past(self, name: PaperTerm, around: Enclosing) -> bool:
        """Whether it is among X_1, …, X_k, or is no later than the filtration that is given."""
        if len(name.parts) != 1 or not stems_in(node("list", *self.given)).isdisjoint(self._bound_inside(around)):
            return False

        def is_ordered(*names: PaperTerm, sign: str = "<=") -> bool:
            return self.site.at(around).is_met(relation(sign, *(x.parts[0] for x in names)))

        for first, dots, last in zip(self.given, self.given[1:], self.given[2:], strict=False):
            if dots == DOTS and family_of(first) == family_of(name) == family_of(last):
                return is_ordered(first, name) and is_ordered(name, last)
        # Where E[g_t | F_t] is stated, F_t ends before g_t is drawn.
        means = (x for fact in self.site.facts() for x in walk(fact.term) if x[:2] == ("mean", "E"))
        is_fresh = any(
            body[:2] == name[:2] and body.parts in (each.parts for each in given.parts)
            for body, _, given in (x.parts for x in means)
        )
        filtrations = (x for x in self.given if _FILTRATION.match(x.value) and len(x.parts) == 1)
        if name.value in self.kinds.traits.mentions:
            return False
        if any(is_ordered(name, x, sign="<" if is_fresh else "<=") for x in filtrations):
            self.presume(rf"{listed([name.value])} \text{{ to be adapted to the filtration}}")
            return True
        return False

    def is_independent(self, term: PaperTerm, drawn: frozenset[str], but: frozenset[str]) -> bool:
        """Whether all of it `but` these stems is data or parameters, and so may be presumed independent of a draw.

        An estimate, an optimiser, an iterate and a capital such as S or Z may be made from the draw without showing it.
        """
        kinds, others = self.kinds, set[str]()
        has_members = any(x.kind == "name" and x.value in drawn and x.parts for x in walk(self.body))

        def is_data(part: PaperTerm, bound: frozenset[str]) -> bool:
            if part.kind == "mean" and part.parts[1:] == (NONE, NONE) and part.value != "M":
                return True
            if part.kind == "mean":
                inner = draws_of(part, kinds) if part.value == "E" and not part.parts[2].parts else None
                laws = node("list", *(each.law for each in inner or () if each.law))
                own = bound | stems_of(inner or ())
                return (
                    bool(inner)
                    and stems_in(laws).isdisjoint(drawn)
                    and all(is_data(x, own) for x in (laws, part.parts[0]))
                )
            if part.kind in ("operator", "binder"):
                bound |= running(part)
            elif part.kind == "name" and part.value not in bound and not is_free(part):
                return False
            return part.kind != "unknown" and all(is_data(each, bound) for each in part.parts)

        def is_free(name: PaperTerm) -> bool:
            stem = name.value
            is_later = any(index.kind == "sum" for index in name.parts)
            if self._is_tied(stem, drawn) or ((has_members or is_later) and may_be_fitted(name, kinds.traits)):
                return False
            if kinds.is_parameter(stem) and self._alone.is_parameter(stem):
                return True
            is_capital = not (re.sub(r"\\math\w+", "", stem).islower() or stem.startswith(r"\mathcal"))
            is_point = stem[0] in "XYZ" and (name.parts or stem in self.drawn)
            if is_estimate(stem) or _CHOSEN.search(stem) or (is_capital and not (is_point or kinds.is_parameter(stem))):
                return False
            others.add(stem)
            return CHANCE not in kinds.traits.behind(frozenset({stem})) and not any(
                is_sample(each) or _may_be_part(name, each) for each in drawn
            )

        if not stems_in(term).isdisjoint(drawn - but) or hidden_in(term, drawn, kinds.traits) or has_drawn_norm(term):
            return False
        if not is_data(term, but) or not others.isdisjoint(_outside_means(term)):
            return False
        if others := others - (self.site.around.moving & kinds.bound):
            self.presume(rf"{listed(others)} \text{{ to be independent of the draw of }} {listed(drawn)}")
        return True

    def signs(self) -> list[str]:
        """The stems that it draws and that are Rademacher variables, all of whose members are independent."""
        names = {x.value: x for x in walk(self.body) if x.kind == "name"} if self.draws is not None else {}
        heads = {x.parts[0].value for x in walk(self.body) if x.kind == "call"}
        return [x.value for x in names.values() if not self.given and x.value not in heads and self._is_sign(x)]

    def _is_sign(self, x: PaperTerm) -> bool:
        if x.value not in (self.drawn or stems_in(self.body)) or x.value in self.kinds.traits.mentions:
            return False
        if not self.draws and (x.value in self.site.around.moving or self.site.around.is_under_mean):
            return False
        if law := self.law_of(x.value):
            return is_sign_law(law) and any(each.stems == (x.value,) for each in self.draws or ())
        if x.value not in self.kinds.traits.random | self.kinds.traits.signs:
            return False
        said = [fact for fact in self.site.facts() if fact.role == "assumed" and x.value in fact.stems]
        member = x._replace(parts=(EVERY,) * bool(x.parts))
        if self.stated(node("power", member, TWO)) == ONE and self.stated(mean_of(member)) == ZERO:
            if x.parts and not self.are_independent(x):
                if any(y.kind == "operator" and x.value in stems_in(y) for fact in said for y in walk(fact.term)):
                    return False  # the signs may be balanced
                self.presume(rf"\text{{the members of }} {listed([x.value])} \text{{ to be independent}}")
            return True
        # Under a plain E, σ_i may be a deviation or a singular value. A complexity has a supremum.
        has_supremum = any(y.kind == "operator" and y.value in (r"\sup", r"\max") for y in walk(self.body))
        is_plain = x.value == r"\sigma" and (x.parts or self.kinds.shape(x) == "vector") and has_supremum
        if x.value in self.kinds.traits.signs and (self.draws or is_plain) and not said:
            self.presume(rf"{listed([x.value])} \text{{ to be independent Rademacher variables, as elsewhere}}")
            return True
        return False

    def are_independent(self, member: PaperTerm) -> bool:
        for fact in self.site.facts():
            is_said = fact.term[:2] == ("property", "independent") and not fact.conditions
            if is_said and [family_of(x) for x in fact.term.parts] == [(member.value, 1)] == [family_of(member)]:
                self.grounds += because(fact)
                return True
        return False


def _may_be_part(name: PaperTerm, drawn: str) -> bool:
    """Whether they are written as the parts of one example z = (x, y) are, or as one variable in two ways."""
    letters = {re.sub(r"\^\{\(\)\}|\\mathbf|[{}]", "", stem).lower() for stem in (name.value, drawn)}
    is_label = letters == {"x", "y"} and bool(name.parts) and name.value[0] in "yY"
    return is_label or len(letters) == 1 or letters in ({"x", "z"}, {"y", "z"})


def _outside_means(term: PaperTerm) -> set[str]:
    """The functions that stand without their argument, which may be the draw."""
    return set() if term.kind == "mean" else bare_functions(term) & stems_in(term)
