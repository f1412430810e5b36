"""The normal form of derivatives, as far as they are linear."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.forms.means import MeanForms
from boundcalc.checking.papers.rewriting.forms.monomials import Atom, Ratio, WordMonomial, times
from boundcalc.checking.papers.rewriting.forms.places import Place
from boundcalc.checking.papers.rewriting.forms.polynomials import (
    Polynomial,
    Unconformable,
    of_atom,
    of_monomial,
    terms_of,
    total,
)
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import drawn_by

_COUNTS = ("n", "m", "N", "T")  # as the limit of a sum these are constant under a derivative, and n as a divisor too
UNDER_MEAN = r"\text{that the derivative may be taken under the mean, whose law does not vary}"


class DerivativeForms(MeanForms):
    _names: dict[Atom, PaperTerm]

    def derivative(self, term: PaperTerm, place: Place) -> Polynomial:
        """It is linear. That of a call is the function's own, and so is not that of whatever the call equals."""
        operand, variables, _ = term.parts
        sign = self.as_written(term._replace(parts=(node("list"), *term.parts[1:])), place)
        found, shape = self.of(operand, place), self.kinds.shape(term)
        if not found or self.ring.rules:
            raise Unconformable
        if operand.kind == "call" and any(part.kind != "name" for part in operand.parts):
            return of_atom(("derivative at", sign, found), shape)
        ranges = [part for part in walk(operand) if part.kind in ("operator", "mean")]
        if any(self._range_varies(each, variables) for each in ranges):
            return of_atom(("derivative", sign, found), shape)
        fixed = {x for x in _COUNTS if self.kinds.traits.behind(frozenset({x})).isdisjoint(stems_in(term) - {*_COUNTS})}
        counts = {x: name.value for x, name in self._names.items() if is_letter(name) and name.value in fixed}
        counts = {x: stem for x, stem in counts.items() if stem not in stems_in(variables)}
        limits = stems_in(node("list", *(each.parts[2] for each in ranges if each.kind == "operator")))

        def differentiated(monomial: WordMonomial, coefficient: Ratio) -> Polynomial:
            if any(each.kind != "sum" for each in monomial.ranges):
                self.presumed[UNDER_MEAN] = None
            outside = frozenset(
                (x, to) for x, to in monomial.powers if counts.get(x) in limits or (to < 0 and counts.get(x) == "n")
            )
            inside = WordMonomial(powers=monomial.powers - outside, word=monomial.word)
            ((image, _),) = terms_of(of_atom(("derivative", sign, inside), shape))
            return of_monomial(times(WordMonomial(monomial.ranges, outside), image), coefficient)

        if any(each.kind == "integral" for x, _ in terms_of(found) for each in x.ranges):  # its limits may vary
            return of_atom(("derivative", sign, found), shape)
        return total(differentiated(*each) for each in terms_of(found))

    def _range_varies(self, term: PaperTerm, variables: PaperTerm) -> bool:
        """Whether the range of an operator, or the law of a mean, shows that it may depend on these variables."""
        where, drawn = node("list", *term.parts[1:]), set(drawn_by(term))
        if term.kind == "mean" and not term.parts[1].parts:  # of a stated law, it is not recorded what it depends on
            inside = stems_in(term.parts[0])
            if not self.kinds.traits.random.isdisjoint(inside | self.kinds.traits.behind(inside)):
                return True
        if not variables.parts:
            laws = (x for x in walk(term.parts[1]) if term.kind == "mean" and x not in drawn)
            return any(x.kind == "call" or (x.kind == "name" and stems_in(node("list", *x.parts))) for x in laws)
        stems = stems_in(where) & stems_in(term)
        return not (stems | self.kinds.traits.behind(stems)).isdisjoint(x.value for x in variables.parts)
