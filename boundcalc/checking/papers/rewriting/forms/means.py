"""The normal form of means, probabilities and variances. A mean is a sum over an outcome."""

from __future__ import annotations

from collections.abc import Hashable

from boundcalc.checking.papers.rewriting.dependence import is_plainly_random
from boundcalc.checking.papers.rewriting.forms.draws import draws_of, processes_in, subscript_of
from boundcalc.checking.papers.rewriting.forms.monomials import BoundRange, new_variable, variables_of
from boundcalc.checking.papers.rewriting.forms.operators import OperatorForms, bare_functions
from boundcalc.checking.papers.rewriting.forms.places import Place, UnnamedVariable
from boundcalc.checking.papers.rewriting.forms.polynomials import Polynomial, Unconformable, constant, difference, total
from boundcalc.syntax.document.terms import PaperTerm, node, stems_in
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, label_of


def _summands(term: PaperTerm) -> list[PaperTerm]:
    return [each for part in term.parts for each in _summands(part)] if term.kind == "sum" else [term]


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
        variable = new_variable()
        is_expectation, varies = label_of(term) == "|", self.kinds.varying_under(term)
        value = self.indicator if term.value == "P" else self.of
        bare, processes = bare_functions(body), processes_in(body, term.parts[2], self.kinds)

        def is_random(stem: str, is_bound: bool) -> bool:
            if stem in bare or (is_bound and is_plainly_random(stem, self.kinds.traits)):
                return True
            if not is_expectation:
                return varies(stem, is_bound) or (stem in processes and not is_bound)
            return not is_bound and not self.kinds.is_parameter(stem)

        def may_vary(stem: str, is_bound: bool) -> bool:
            is_fixed = stem in _sets_summed_over(body) and not self.kinds.is_drawn(stem)
            return not is_fixed and not (is_bound and stem in INDEX_LETTERS)

        # Each summand has the label that it would have alone, so that the mean stays linear.
        summands = _summands(body) if term.value == "E" and term.parts[1].parts else [body]
        found = [value(x, place.at(UnnamedVariable(variable, is_random, is_expectation))) for x in summands]
        if variable not in variables_of(total(found)):  # nobody writes the mean of a constant
            found = [value(x, place.at(UnnamedVariable(variable, may_vary))) for x in summands]
        spans = (BoundRange(variable, "mean", self._law(term, x, place)) for x in summands)
        return total(self._linear(span, x, lambda: constant(1)) for span, x in zip(spans, found, strict=True))

    def _law(self, mean: PaperTerm, body: PaperTerm, place: Place) -> Hashable:
        _, where, given = mean.parts
        if (
            where.parts
            and mean.value != "M"
            and (draws := draws_of(mean._replace(parts=(body, where, given)), self.kinds))
        ):
            where = subscript_of(draws)
        return mean.value == "M", self.as_written(node("list", where, given), place)

    def _variance(self, term: PaperTerm, place: Place) -> Polynomial:
        body, shape = term.parts[0], self.kinds.shape(term.parts[0])
        if shape not in ("scalar", "vector"):
            raise Unconformable

        def mean(inside: PaperTerm) -> PaperTerm:
            return PaperTerm("mean", "E", (inside, *term.parts[1:]))

        def square(inside: PaperTerm) -> PaperTerm:
            return node("product", inside, inside if shape == "scalar" else node("transpose", inside))

        return difference(self.of(mean(square(body)), place), self.of(square(mean(body)), place))
