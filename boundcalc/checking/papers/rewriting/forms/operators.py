"""The normal form of sums, integrals and extrema.

A sum over a set is taken to be finite, and a supremum to be finite and over a set that is not empty.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import suppress

from boundcalc.checking.papers.proving.signs import POSITIVE
from boundcalc.checking.papers.rewriting.dependence import is_over_integers, running_in
from boundcalc.checking.papers.rewriting.forms.elementary import ElementaryRing
from boundcalc.checking.papers.rewriting.forms.monomials import (
    BoundRange,
    BoundVariable,
    Ratio,
    WordMonomial,
    closed,
    new_variable,
    variables_of,
)
from boundcalc.checking.papers.rewriting.forms.places import CHANCE, Place, UnnamedVariable
from boundcalc.checking.papers.rewriting.forms.polynomials import (
    Polynomial,
    Unconformable,
    as_number,
    constant,
    difference,
    of_atom,
    of_monomial,
    scaled,
    shape_of,
    terms_of,
    total,
)
from boundcalc.checking.papers.usual import COUNTS
from boundcalc.syntax.document.building import INFINITY, NONE
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.names import Untranslatable
from boundcalc.syntax.document.translation.operators import integer_range, nested, variable_of

CONVERGES = r"\text{that each series and integral converges absolutely}"
_EXTREMA = {r"\sup": 1, r"\max": 1, r"\inf": -1, r"\min": -1, r"\mathrm{argmax}": 1, r"\mathrm{argmin}": -1}


class OperatorForms(ABC):
    """`presumed` gathers, as LaTeX, what is taken for granted beyond the usual ranges of numbers."""

    def __init__(self, kinds: Kinds, ring: ElementaryRing) -> None:
        self.kinds, self.ring = kinds, ring
        self.presumed: dict[str, None] = {}

    @abstractmethod
    def of(self, term: PaperTerm, place: Place) -> Polynomial:
        """The normal form of a term."""

    @abstractmethod
    def indicator(self, event: PaperTerm, place: Place) -> Polynomial:
        """That of an event's indicator."""

    @abstractmethod
    def as_written(self, term: PaperTerm, place: Place) -> Hashable:
        """What tells a term from every other, with no algebra."""

    def operator(self, term: PaperTerm, place: Place) -> Polynomial:
        term = nested(term)
        span, inside = self._range(term, place)
        is_event = term.value in (r"\bigcup", r"\bigcap")
        body = (self.indicator if is_event else self.of)(term.parts[0], inside)
        if term.value in (r"\sum", r"\int"):
            return self._linear(span, body, lambda: self._size(term, place))
        if term.value in _EXTREMA and shape_of(body) == "scalar" and span.variable in variables_of(body):
            return self._extremum(term, span, scaled(body, _EXTREMA[term.value]))
        shape = self.kinds.shape(term) if term.kind == "binder" or shape_of(body) == "scalar" else "matrix"
        return of_atom((term.value, _bound(span, body)), shape)

    def _range(self, term: PaperTerm, place: Place) -> tuple[BoundRange, Place]:
        sign, (_, where, over), variable = term.value, term.parts, new_variable()
        kind = {r"\sum": "sum", r"\int": "integral"}.get(sign, "set")
        x = _sole_variable(term, place)
        if x is None or (kind == "set" and x.value not in stems_in(term.parts[0])):
            # Any name under the sign may run; and a supremum over θ may move any name, such as the parts of θ.
            stems = stems_in(where) if x is None and kind != "set" and where.parts else None
            stems = _shown_variables(term) if x is None and kind == "set" else stems
            inside = place.at(
                UnnamedVariable(variable, lambda stem, _: stems is None or stem in stems or stem == CHANCE)
            )
            written = self.as_written(node("list", where, over), place)
            return BoundRange(variable, "series" if kind == "sum" and not _is_set(where) else kind, written), inside
        inside = place.binding(x.value, variable)
        if kind == "integral":
            inside = self._under_integral(term.parts[0], x, variable, inside)
        if (ends := _ends(term, x)) is not None:
            kind = "series" if kind == "sum" and any(INFINITY in (end, *end.parts) for end in ends) else kind
            limits = tuple(
                self.as_written(end, place) if r"\infty" in latex(end) else self.of(end, place) for end in ends
            )
            return BoundRange(variable, kind, ("from", limits)), inside
        is_finite = where.parts == (x,) or _is_set(where)
        written = (
            self.as_written(where, inside),
            self.as_written(over, place),
            kind == "set" and is_over_integers(where),
        )
        return BoundRange(variable, "series" if kind == "sum" and not is_finite else kind, written), inside

    def _under_integral(self, body: PaperTerm, x: PaperTerm, variable: BoundVariable, inside: Place) -> Place:
        """In ∫ f g dx, the functions are written without their argument. Under dμ or dW, not even ∫ 1 is known."""
        is_shown = x.value in stems_in(body)
        if not x.value.islower() or (x.value.startswith("\\") and not is_shown):
            raise Unconformable
        bare = bare_functions(body) - {x.value}
        bare |= {stem for stem in stems_in(body) if not is_shown and not self.kinds.is_parameter(stem)}
        return inside.at(UnnamedVariable(variable, lambda stem, _: stem in bare)) if bare else inside

    def _linear(self, span: BoundRange, body: Polynomial, size: Callable[[], Polynomial | None]) -> Polynomial:
        def summed(monomial: WordMonomial, coefficient: Ratio) -> Polynomial:
            if span.variable not in variables_of(monomial) and (count := size()) is not None:
                return self.ring.product(count, of_monomial(monomial, coefficient))
            if span.kind in ("series", "integral"):
                self.presumed[CONVERGES] = None
            return of_monomial(monomial._replace(ranges=monomial.ranges | {span}), coefficient)

        return total(summed(*term) for term in terms_of(body))

    def _size(self, term: PaperTerm, place: Place) -> Polynomial | None:
        """The operator's value at 1, if that is known."""
        where, x = term.parts[1], _sole_variable(term, place)
        if x is None:
            return None
        if (ends := _ends(term, x)) is None:
            members = where.parts[0].parts[1] if len(where.parts) == 1 and _is_set(where) else NONE
            is_named = members.kind == "name" and term.value == r"\sum" and x.value not in stems_in(members)
            return self.of(PaperTerm("bracket", "|", (members,)), place) if is_named else None
        if any(r"\infty" in latex(end) for end in ends):
            return None
        lower, upper = (self.of(end, place) for end in ends)
        if term.value == r"\int":
            return difference(upper, lower)
        count = total([difference(upper, lower), constant(1)])
        if not all(map(_is_integer, ends)):
            return None
        if not self.ring.sign(count):
            if as_number(lower) not in (0, 1) or not is_letter(ends[1]) or ends[1].value in place.bound:
                return None
            self.presumed[rf"{latex(ends[1])} \ge 0"] = None
        return count

    def _extremum(self, term: PaperTerm, span: BoundRange, body: Polynomial) -> Polynomial:
        """A constant term and a positive factor come outside a supremum, and leave its maximiser as it is."""
        varying = frozenset(each for each in body if span.variable in variables_of(each))
        number, common, rest = self.ring.content(varying, POSITIVE, span.variable)
        if term.kind == "binder":
            return of_atom((r"\mathrm{argmax}", _bound(span, rest)), self.kinds.shape(term))
        factor = self.ring.reduced(WordMonomial(powers=common), number)
        value = total([body - varying, self.ring.product(factor, of_atom((r"\sup", _bound(span, rest))))])
        return scaled(value, _EXTREMA[term.value])


def _bound(span: BoundRange, body: Polynomial) -> Hashable:
    return closed(WordMonomial(frozenset({span}), frozenset({(("body", body), 1)})))


def _sole_variable(term: PaperTerm, place: Place) -> PaperTerm | None:
    """Under a sum over i, it is j that runs in i < j."""
    where, x = term.parts[1], variable_of(term, place.bound)
    is_taken = x is not None and x.value in place.bound and where.parts[0].value in ("<", "<=", ">", ">=", "!=")
    is_alone = term.value not in _EXTREMA or moved_with(term) <= place.bound.keys()
    return x if len(running_in(where)) == 1 and not is_taken and is_alone else None


def moved_with(operator: PaperTerm) -> frozenset[str]:
    """What may run along with its variables: the derivative f′ with a function f, and w and b with θ = (w, b)."""
    body, where, _ = operator.parts
    own = running_in(where)
    called = {part.parts[0].value for part in walk(body) if part.kind == "call"}
    derivatives = {x.value + r"^{\prime}" for x in own if x.value in called} & called & stems_in(body)
    named = (each.parts[1] for each in where.parts if each[:2] == ("relation", "=") and each.parts[0] in own)
    parts = stems_in(node("list", *(each for each in named if each[:2] == ("bracket", "()"))))
    return (parts | derivatives) - {x.value for x in own}


def _shown_variables(term: PaperTerm) -> frozenset[str] | None:
    """All that may run under an extremum, if its body shows each variable. A count that is only a limit does not."""
    body, where, _ = term.parts
    own = {x.value for x in running_in(where)}
    return stems_in(where) - (COUNTS - own) | moved_with(term) if own and own <= stems_in(body) else None


def _ends(term: PaperTerm, x: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    with suppress(Untranslatable):
        return integer_range(term, x) if term.value != r"\int" or term.parts[2].parts else None
    return None


def _is_set(where: PaperTerm) -> bool:
    return any(part.value == "in" and r"\mathbb" not in latex(part) for part in where.parts)


def _is_integer(end: PaperTerm) -> bool:
    """A name in the limit of a sum is taken for one."""
    if end.kind in ("sum", "negative", "product"):
        return all(map(_is_integer, end.parts))
    return is_letter(end) and end.value[0] != "\\" or end.kind == "number" and end.value.isdecimal()


def bare_functions(term: PaperTerm) -> set[str]:
    """The letters that usually are functions, and stand without an argument, as in E[f]."""
    if term.kind == "name":
        return {term.value} if term.value.split("^")[0] in ("f", "g", "h", r"\ell") else set()
    inner = term.parts[1:] if term.kind == "call" else term.parts[:1] if term.kind == "operator" else term.parts
    return set[str]().union(*(bare_functions(part) for part in inner if term.kind != "call" or part.kind != "name"))
