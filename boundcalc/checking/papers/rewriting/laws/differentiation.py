"""The gradient of a number that a paper writes out, by reverse accumulation.

Each part is handed its *adjoint*, the gradient of the whole with respect to that part, which has the part's shape.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import equations_in
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, because
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.building import ONE, TWO, ZERO, sum_of
from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, Kinds, family_of

PRIME, DOT = r"{}^{\prime}", r"\dot{{}}"  # how the derivative of a function is spelled, around a place for its name
_POINT, _DIRECTION = PaperTerm("name", r"\mathrm{point}"), PaperTerm("name", r"\mathrm{direction}")
_PRIMES = r"{}^{\prime \prime}"
_IDENTITY = PaperTerm("name", "I")
_FIXED_INDICES = INDEX_LETTERS | set("stST") | signs.commands("lambda alpha gamma eta tau")
_DEEPEST = 4  # definitions within definitions


class NoDerivative(Exception):
    """Some part that may vary has no rule, or its shapes do not fit."""


def derived(head: PaperTerm, mark: str) -> PaperTerm:
    return head._replace(value=mark.replace("{}", head.value, 1))


def underived(head: PaperTerm, mark: str) -> PaperTerm | None:
    before, _, after = mark.partition("{}")
    is_marked = head.value.startswith(before) and head.value.endswith(after)
    return head._replace(value=head.value[len(before) : -len(after)]) if is_marked else None


def is_by_argument(gradient: PaperTerm) -> bool:
    """Whether ∇ₓf(y) is the whole gradient of f at y, and not that by a parameter or by a block such as y₁."""
    (head, point), variables = gradient.parts[0].parts, gradient.parts[1].parts
    letters = set(re.findall(r"\\?[A-Za-z]+", point.value)) - stems_in(head) if point.kind == "name" else set()
    is_own = all(x.value in letters and (x == point or not x.parts) for x in variables)
    return is_own and (bool(variables) or has_plain_indices(head))


def has_plain_indices(head: PaperTerm) -> bool:
    """Whether its gradient is by its argument. That of f_θ(x) is often by θ."""
    return stems_in(node("list", *head.parts)) <= _FIXED_INDICES and r"\theta" not in head.value


def may_hide_matrices(term: PaperTerm, kinds: Kinds) -> bool:
    """Whether what is taken for a number in it is used as a matrix elsewhere, and so may not commute."""
    if term.kind not in ("name", "call"):
        return any(may_hide_matrices(part, kinds) for part in term.parts[: 1 if term.kind == "operator" else None])
    name, *arguments = term.parts if term.kind == "call" else (term,)
    is_suspect = name.value in kinds.traits.matrices - kinds.traits.parameters and kinds.shape(term) == "scalar"
    return is_suspect and all(x.kind != "call" and kinds.shape(x) == "scalar" for x in arguments)


def number(value: Fraction) -> PaperTerm:
    top, bottom = (PaperTerm("number", str(abs(each))) for each in value.as_integer_ratio())
    size = top if bottom == ONE else node("fraction", top, bottom)
    return node("negative", size) if value < 0 else size


def outer_derivative(term: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    """The u of an elementary φ(u), and φ′(u)."""
    kind, value, parts = term
    if kind == "function" and len(parts) == 1 and value in (r"\log", r"\exp", r"\sqrt"):
        below = parts[0] if value == r"\log" else _product(TWO, term)
        return parts[0], term if value == r"\exp" else node("fraction", ONE, below)
    if kind == "power" and parts[0] == PaperTerm("constant", "e"):
        return parts[1], term
    if kind == "power" and all(x.kind in ("number", "negative", "fraction") for x in walk(parts[1])):
        return parts[0], _slope_of_power(*parts)
    return None


def _slope_of_power(base: PaperTerm, exponent: PaperTerm) -> PaperTerm:
    lower = base if exponent == TWO else node("power", base, node("sum", exponent, node("negative", ONE)))
    return _product(exponent, lower)


class Differentiation:
    """`mark` spells the derivative of a function that the paper does not define. `grounds` gathers what was taken."""

    def __init__(self, site: LawSite, mark: str) -> None:
        self._site, self._mark, self.grounds = site, mark, because()
        self._kinds, self._x = site.kinds, _POINT

    def value_of(self, term: PaperTerm) -> PaperTerm:
        """Of a derivative, or of f′(x)."""
        if term.kind == "call":
            head = (first := underived(term.parts[0], PRIME)) or underived(term.parts[0], _PRIMES)
            if head is None or len(term.parts) != 2 or term.parts[0].value in self._kinds.traits.mentions:
                raise NoDerivative
            self._presume(rf"{latex(term.parts[0])} \text{{ to be a derivative of }} {latex(head)}")
            return self._at(head, term.parts[1], 1 if first else 2)
        operand, (_, _, variables), (_, _, order) = term.parts
        if order not in ((), (TWO,)) or len(variables) > 1 or any(x.kind != "name" for x in variables):
            raise NoDerivative
        if term.value == r"\nabla" and operand.kind == "call" and len(operand.parts) == 2 and is_by_argument(term):
            return self._at(operand.parts[0], operand.parts[1], 1 + len(order))
        if not variables or variables[0].value not in stems_in(operand):
            raise NoDerivative
        if term.value == r"\nabla" and operand.kind == "call" and not _is_shown_once(variables[0], operand):
            raise NoDerivative  # ∇ₓf(2x) may be the function's own gradient
        body, whole = self._expanded(operand, variables[0]), variables[0]._replace(parts=())
        rank = {"vector": 1, "matrix": 2}.get(self._kinds.shape(whole))
        if rank == len(indices := variables[0].parts) and all(x.value in INDEX_LETTERS for x in indices) and not order:
            entry = indices[0] if rank == 1 else node("list", *indices)
            if whole in walk(body) and "^" not in whole.value:
                return node("subscript", self._repeated(body, whole, 1, {}), entry)
        with suppress(NoDerivative):
            return self._repeated(body, variables[0], 1 + len(order), {})
        self.grounds = because()  # the chain rule needs no definition
        return self._repeated(operand, variables[0], 1 + len(order), {})

    def _at(self, head: PaperTerm, point: PaperTerm, order: int) -> PaperTerm:
        """The function's own derivative. Nothing but ∇ may have made a vector of its argument."""
        call, shape = node("call", head, _POINT), self._kinds.shape(point)
        if (body := self._expanded(call, _POINT)) == call or _POINT.value not in stems_in(body):
            raise NoDerivative
        try:
            found = self._repeated(body, _POINT, order, {} if shape == "scalar" else {family_of(_POINT): shape})
        except NoDerivative:
            if shape != "vector" or point.kind != "name" or family_of(point) in self._site.kinds.traits.shapes:
                raise
            found = self._repeated(body, _POINT, order, {})
        return substituted(found, {_POINT: point})

    def _expanded(self, term: PaperTerm, x: PaperTerm) -> PaperTerm:
        """With the definitions of the functions of x put in."""
        site = self._site
        formulas = equations_in([fact for fact in site.facts() if fact.role == "formula"])
        calls = [each for each in formulas if each.pattern == each.fact.term.parts[0] and each.pattern.kind == "call"]
        for each in calls * _DEEPEST:
            heads = {part.parts[0].value for part in walk(term) if part.kind == "call" and x.value in stems_in(part)}
            arguments = stems_in(node("list", *each.pattern.parts[1:]))
            is_open = arguments <= {v.value for v in each.fact.variables}
            is_open &= arguments.isdisjoint(stems_in(node("list", *each.fact.conditions)))
            if is_open and each.pattern.parts[0].value in heads:
                new = each.within(term, site.around, site.kinds, lambda condition, _: site.is_met(condition))
                self.grounds += because(*[each.fact] * (new != term))
                term = new
        return term

    def _repeated(self, body: PaperTerm, x: PaperTerm, order: int, shapes: dict[tuple[str, int], str]) -> PaperTerm:
        traits = self._site.kinds.traits.copy()
        traits.shapes = self._site.kinds.shapes | shapes | {family_of(_DIRECTION): "vector"}
        self._kinds, self._x = Kinds(body, [], [], traits), x
        if hidden_in(body, frozenset({x.value}), traits) or traits.behind(frozenset({x.value})) & _values_in(body) - {
            x.value
        }:
            raise NoDerivative
        if may_hide_matrices(body, self._kinds):
            raise NoDerivative
        fixed = {each.parts[0].value for each in walk(body) if each.kind == "call" and not self._varies(each)}
        if others := sorted((_values_in(body) | fixed) & stems_in(body) - {x.value}):
            variable = "the argument}" if x == _POINT else f"}} {latex(x)}"
            self._presume(rf"{', '.join(others)} \text{{ not to vary with {variable}")
        if self._kinds.shape(body) != "scalar" or (order > 1 and self._kinds.shape(x) not in ("scalar", "vector")):
            raise NoDerivative
        first = sum_of(self._pulled(body, ONE))
        if order == 1 or self._kinds.shape(x) == "scalar":
            return first if order == 1 else sum_of(self._pulled(first, ONE))
        along = sum_of(self._pulled(PaperTerm("bracket", "⟨", (first, _DIRECTION)), ONE))
        self._x = _DIRECTION
        return self._matrix_of(along)

    def _matrix_of(self, term: PaperTerm) -> PaperTerm:
        """Of a vector that is linear in the direction, as the Hessian times it is."""
        kind, value, parts = term
        if term == ZERO or (term == _DIRECTION and self._site.kinds.shape(_IDENTITY) == "matrix"):
            return ZERO if term == ZERO else _IDENTITY
        if kind in ("sum", "negative"):
            return node(kind, *map(self._matrix_of, parts))
        if kind == "fraction" or (kind, value) == ("operator", r"\sum"):
            return over(term, self._matrix_of(parts[0]))
        places = [at for at, part in enumerate(parts) if self._varies(part)]
        if kind != "product" or len(places) != 1:
            raise NoDerivative
        before, linear, after = parts[: places[0]], parts[places[0]], parts[places[0] + 1 :]
        if self._kinds.shape(linear) == "scalar":
            return _product(*before, *after, _transposed(sum_of(self._pulled(linear, ONE))))
        if self._kinds.shape(linear) != "vector" or any(self._kinds.shape(each) != "scalar" for each in after):
            raise NoDerivative
        if any(self._kinds.shape(each) not in ("scalar", "matrix") for each in before):
            raise NoDerivative
        is_last = linear == _DIRECTION and any(self._kinds.shape(each) == "matrix" for each in before)
        return _product(*before, ONE if is_last else self._matrix_of(linear), *after)

    def _presume(self, text: str) -> None:
        self.grounds += because(presumed=[text])

    def _varies(self, term: PaperTerm) -> bool:
        """A mean, or what is not understood, may depend on anything."""
        return self._x.value in stems_in(term) or any(x.kind in ("mean", "unknown", "derivative") for x in walk(term))

    def _pulled(self, term: PaperTerm, adjoint: PaperTerm) -> Iterator[PaperTerm]:
        """The terms of the gradient that come through this part."""
        if term == self._x:
            yield adjoint
        elif term[:2] == ("operator", r"\sum") and self._varies(term):
            yield self._through_sum(term, adjoint)
        elif self._varies(term):
            for part, inner in self._adjoints(term, adjoint):
                yield from self._pulled(part, inner)

    def _through_sum(self, term: PaperTerm, adjoint: PaperTerm) -> PaperTerm:
        limits, indices = node("list", *term.parts[1:]), running(term)
        if not is_explicit(term) or self._varies(limits) or r"\infty" in latex(limits) or indices & stems_in(self._x):
            raise NoDerivative
        if self._kinds.shape(term) == "scalar":
            return _product(adjoint, over(term, sum_of(self._pulled(term.parts[0], ONE))))
        if indices & stems_in(adjoint) or hidden_in(adjoint, indices, self._kinds.traits):
            raise NoDerivative
        return over(term, sum_of(self._pulled(term.parts[0], adjoint)))

    def _adjoints(self, term: PaperTerm, adjoint: PaperTerm) -> list[tuple[PaperTerm, PaperTerm]]:
        (kind, value, parts), shape = term, self._kinds.shape
        shapes = [shape(part) for part in parts]
        if kind in ("sum", "guess") and len(set(shapes)) == 1:
            return [(part, adjoint) for part in parts]
        if kind == "negative" or (kind == "transpose" and shapes != ["scalar"]):
            return [(parts[0], node(kind, adjoint) if kind == "negative" else self._flipped(adjoint))]
        if kind == "product":
            return self._of_factors(parts, adjoint)
        if kind == "fraction" and shapes[1] == "scalar":
            below = node("fraction", self._paired(adjoint, parts[0]), node("power", parts[1], TWO))
            return [(parts[0], node("fraction", adjoint, parts[1])), (parts[1], node("negative", below))]
        if (kind, value) == ("bracket", "⟨") and shapes in (["vector"] * 2, ["matrix"] * 2):
            return [(one, _product(adjoint, other)) for one, other in (parts, parts[::-1])]
        if kind == "hadamard" and len(set(shapes)) == 1 and shapes[0] != "scalar":
            return [(part, node(kind, adjoint, *parts[:at], *parts[at + 1 :])) for at, part in enumerate(parts)]
        if kind == "trace" and parts[0].kind == "product" and [*map(shape, parts[0].parts)].count("matrix") > 1:
            return self._of_factors(parts[0].parts, adjoint, is_traced=True)
        if kind == "power" and parts[1] == TWO and self._is_euclidean(parts[0]):
            return [(parts[0].parts[0], _product(TWO, adjoint, parts[0].parts[0]))]
        if self._is_euclidean(term):
            return [(parts[0], _product(node("fraction", adjoint, term), parts[0]))]
        if value == r"\log" and parts[0].kind == "call" and latex(parts[0].parts[0]) == r"\mathrm{det}":
            matrix = parts[0].parts[1]
            if shape(matrix) == "matrix":
                return [(matrix, _product(adjoint, _transposed(node("power", matrix, node("negative", ONE)))))]
        if kind == "call" and shape(term) == "scalar" and len(parts) == 2 and not self._varies(parts[0]):
            return [(parts[1], self._through_call(term, adjoint))]
        if kind == "call" and parts[1:] == (self._x,) and shapes[1] == "scalar" and not self._varies(parts[0]):
            return [(parts[1], self._paired(adjoint, node("call", derived(parts[0], self._mark), self._x), term))]
        if set(shapes) == {"scalar"} and (outer := outer_derivative(term)):
            return [(outer[0], _product(adjoint, outer[1]))]
        if set(shapes) == {"scalar"} and kind == "power" and not self._varies(parts[1]):
            return [(parts[0], _product(adjoint, _slope_of_power(*parts)))]
        raise NoDerivative

    def _through_call(self, call: PaperTerm, adjoint: PaperTerm) -> PaperTerm:
        """A curve w(t) is one of vectors if its velocity is."""
        head, inner = call.parts
        if inner.kind == "call":
            velocity = node("call", derived(inner.parts[0], self._mark), *inner.parts[1:])
            self._kinds.shapes |= {(latex(inner), -1): "vector"} if self._kinds.shape(velocity) == "vector" else {}
        if self._kinds.shape(inner) == "scalar":
            return _product(adjoint, node("call", derived(head, self._mark if inner == self._x else PRIME), inner))
        if not has_plain_indices(head):
            raise NoDerivative
        return _product(adjoint, PaperTerm("derivative", r"\nabla", (call, node("list"), node("list"))))

    def _of_factors(
        self, factors: tuple[PaperTerm, ...], adjoint: PaperTerm, is_traced: bool = False
    ) -> list[tuple[PaperTerm, PaperTerm]]:
        """In L X R, the adjoint of X is Lᵀ A Rᵀ. A run such as aᵀBc among other factors is one number."""
        numbers = [each for each in factors if self._kinds.shape(each) == "scalar"]
        word = [each for each in factors if self._kinds.shape(each) != "scalar"]
        spelled = "".join(self._kinds.shape(each)[0] for each in word)
        if (run := re.search("rm*v", spelled)) and run[0] != spelled:
            grouped = node("product", *word[run.start() : run.end()])
            return self._of_factors((*numbers, grouped, *word[: run.start()], *word[run.end() :]), adjoint, is_traced)
        if not re.fullmatch("mm+" if is_traced else "r?m*v?|m*vrm*", spelled):
            raise NoDerivative
        found = []
        for at, each in enumerate(word):
            before, after = ([_transposed(x) for x in reversed(side)] for side in (word[:at], word[at + 1 :]))
            found.append((each, _product(*numbers, *before, adjoint, *after)))
        for at, each in enumerate(numbers):
            rest = _product(*numbers[:at], *numbers[at + 1 :], *word)
            found.append((each, _product(adjoint, node("trace", rest)) if is_traced else self._paired(adjoint, rest)))
        return found

    def _flipped(self, term: PaperTerm) -> PaperTerm:
        """Its transpose, taken factor by factor."""
        if term.kind == "product" and any(self._kinds.shape(part) != "scalar" for part in term.parts):
            return _product(*map(self._flipped, reversed(term.parts)))
        return term if self._kinds.shape(term) == "scalar" else _transposed(term)

    def _paired(self, adjoint: PaperTerm, term: PaperTerm, alike: PaperTerm | None = None) -> PaperTerm:
        """Their inner product."""
        shape = self._kinds.shape(alike or term)
        if shape == "matrix":
            return node("trace", _product(_transposed(adjoint), term))
        if shape == "scalar":
            return _product(adjoint, term)
        return _product(_transposed(adjoint), term) if shape == "vector" else _product(adjoint, _transposed(term))

    def _is_euclidean(self, term: PaperTerm) -> bool:
        labels = {"vector": ("2", *[""] * self._site.is_euclidean), "matrix": ("F", r"\mathrm{F}")}
        return term.kind == "norm" and term.value in labels.get(self._kinds.shape(term.parts[0]), ())


def _is_shown_once(x: PaperTerm, call: PaperTerm) -> bool:
    return [each for each in (*call.parts[0].parts, *call.parts[1:]) if x.value in stems_in(each)] == [x]


def _values_in(term: PaperTerm) -> frozenset[str]:
    """The stems that stand as quantities, and not as indices, limits or the names of functions."""
    inner = term.parts[1:] if term.kind == "call" else term.parts[:1] if term.kind == "operator" else term.parts
    return frozenset({term.value}) if term.kind == "name" else frozenset[str]().union(*map(_values_in, inner))


def _transposed(term: PaperTerm) -> PaperTerm:
    return term.parts[0] if term.kind == "transpose" else node("transpose", term)


def _product(*factors: PaperTerm) -> PaperTerm:
    kept = [each for each in factors if each != ONE]
    return node("product", *kept) if len(kept) > 1 else kept[0] if kept else ONE
