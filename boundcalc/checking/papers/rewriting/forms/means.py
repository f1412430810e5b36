"""The normal form of means, probabilities and variances. A mean is a sum over an outcome."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.dependence import is_plainly_random
from boundcalc.checking.papers.rewriting.forms.draws import draws_of, subscript_of
from boundcalc.checking.papers.rewriting.forms.monomials import (
    BoundRange,
    new_variable,
    variables_of,
)
from boundcalc.checking.papers.rewriting.forms.operators import OperatorForms, bare_functions
from boundcalc.checking.papers.rewriting.forms.places import Place, UnnamedVariable
from boundcalc.checking.papers.rewriting.forms.polynomials import (
    Polynomial,
    Unconformable,
    constant,
    difference,
)
from boundcalc.syntax.document.terms import PaperTerm, node, stems_in
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, label_of


def _sets_summed_over(body: PaperTerm) -> set[str]:
    """Those of a sum whose terms have an indicator, which is sign enough of what is random."""
    if body[:2] != ("operator", r"\sum") or body.parts[0].kind != "indicator":
        return set()
    sets = (each.parts[1] for each in body.parts[1].parts if each[:2] == ("relation", "in"))
    return {x.value for x in sets if x.kind == "name"} - stems_in(body.parts[0])


class MeanForms(OperatorForms):
    def mean(self, term: PaperTerm, place: Place) -> Polynomial:
        body = term.parts[0]
        if term.value == "Var":
            return self._variance(term, place)
        draws = draws_of(term, self.kinds) if term.value != "M" else None
        label = node("list", subscript_of(draws) if draws else term.parts[1], term.parts[2])
        span = BoundRange(new_variable(), "mean", (term.value == "M", self.as_written(label, place)))
        is_expectation, varies = label_of(term) == "|", self.kinds.varying_under(term)
        value = self.indicator if term.value == "P" else self.of
        bare = bare_functions(body)

        def is_random(stem: str, is_bound: bool) -> bool:
            if stem in bare or (is_bound and is_plainly_random(stem, self.kinds.traits)):
                return True
            if not is_expectation:
                return varies(stem, is_bound)
            return not is_bound and not self.kinds.is_parameter(stem)

        found = value(body, place.at(UnnamedVariable(span.variable, is_random, is_expectation)))
        if span.variable not in variables_of(found):  # nobody writes the mean of a constant
            fixed = {x for x in _sets_summed_over(body) if not self.kinds.is_drawn(x)}

            def may_vary(stem: str, is_bound: bool) -> bool:
                return stem not in fixed and not (is_bound and stem in INDEX_LETTERS)

            found = value(body, place.at(UnnamedVariable(span.variable, may_vary)))
        return self._linear(span, found, lambda: constant(1))

    def _variance(self, term: PaperTerm, place: Place) -> Polynomial:
        body, shape = term.parts[0], self.kinds.shape(term.parts[0])
        if shape not in ("scalar", "vector"):
            raise Unconformable

        def mean(inside: PaperTerm) -> PaperTerm:
            return PaperTerm("mean", "E", (inside, *term.parts[1:]))

        def square(inside: PaperTerm) -> PaperTerm:
            return node("product", inside, inside if shape == "scalar" else node("transpose", inside))

        return difference(self.of(mean(square(body)), place), self.of(square(mean(body)), place))
