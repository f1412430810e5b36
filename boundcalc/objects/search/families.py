"""Stock objects with a few free numbers in them, the simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import sympy as sp

from boundcalc.expressions.assumptions import Assumptions, real
from boundcalc.expressions.binders import ArgMin, MinOver
from boundcalc.expressions.declared.statements import (
    FUNCTION_PROPERTIES,
    Declaration,
    ForAll,
    Member,
    Quantifier,
    is_scalar,
)
from boundcalc.expressions.declared.terms import Apply, Element, Mean, Probability, Variance
from boundcalc.objects.terms import at_most, atoms_of, below, cases, each_of, gap_of, parts_of, put
from boundcalc.objects.unification import FAILURES, solved
from boundcalc.objects.witnesses.model import Model, Table

X, Y, Z, K, _A, _B, _C = (sp.Dummy(name, dummy_index=800 + k, real=True) for k, name in enumerate("xyzkabc"))
_LINE, _SQUARE, _CORNER = _A * X + _B, _A * X**2 + _B, _A * sp.Abs(X - _C) + _B * X
_ROOT, _CAP, _STEP = _A * sp.sqrt(sp.Abs(X)) + _B, _A * sp.Min(X, _C) + _B, sp.Piecewise((_A, X < _C), (_B, True))
_RAMP, _RISE = _A * sp.Max(X, _C) + _B, _A * sp.exp(X) + _B
_SHAPES = {
    "subroot": (
        _A * sp.sqrt(X) + _B,
        _A * sp.Min(sp.sqrt(X), _C),
        _A * sp.Max(sp.sqrt(X), _C),
        _A * X ** sp.Rational(1, 4),
    ),
    "convex": (_SQUARE, _LINE, _RAMP, _CORNER, _A * (X - _C) ** 2 + _B, _RISE, _A * sp.Max(X, 0) ** 2 + _B * X),
    "concave": (_LINE, _CAP, _SQUARE, _ROOT, _CORNER),
    "": (
        _LINE,
        _SQUARE,
        _ROOT,
        _CAP,
        _STEP,
        _CORNER,
        _RAMP,
        _RISE,
        _A * X**3 + _B * X**2 + _C * X,
        _A / (1 + sp.Abs(X)) + _B,
    ),
}
_WITH_BOUNDED_SLOPE = (_LINE, _CORNER, _CAP, _RAMP)
_OF_SEVERAL = (lambda *v: sp.Add(*v), lambda *v: sp.Add(*(x**2 for x in v)), lambda *v: sp.Mul(*v))
_STEPS_OF_SEVERAL = (lambda *v: sp.Piecewise((_A, sp.Add(*v) < _C), (0, True)),)
_STEPS_OF_TWO = tuple(sp.Piecewise((_A, place < _C), (0, True)) for place in (Y, X, sp.Abs(X - Y)))
_OF_TWO = (_A * X + _B * Y, _A * X * Y + _B * X + _C * Y, _A * (X - Y) ** 2, _A * X**2 + _B * Y**2, _A * sp.Abs(X - Y))
_FORMULAS = (_A + _B * K, _A / (1 + sp.Abs(K)) ** 2 + _B, _A / 2 ** sp.Abs(K) + _B, _A * 2**K + _B)
_LENGTHS, _DIMENSIONS = (2, 1, 3, 0, 5, -1, 12, 100), (2, 1, 3, 5, 17, 128)
_LONGEST_FREE = 5


@dataclass(frozen=True)
class StockFamily:
    """A model in parameters, which must meet `conditions`; and the values that some integers are given."""

    model: Model
    parameters: tuple[sp.Symbol, ...]
    conditions: tuple[sp.Basic, ...]
    integers: dict[sp.Symbol, sp.Expr]


class Stock:
    """The families for one problem, in order of the sum of the places of their choices."""

    def __init__(self, assumptions: Assumptions, claim: sp.Basic) -> None:
        whole = sp.Tuple(claim, *assumptions.facts)
        self.declarations = sorted(whole.atoms(Declaration), key=sp.default_sort_key)
        self.arity = {term.args[0]: len(term.args) - 1 for term in whole.atoms(Apply, Element)}
        self.labels = sorted({mean.label for mean in whole.atoms(Mean)} - {""})
        members = {member.args[0] for member in whole.atoms(Member)}
        self.applies_members = any(term.args[0] in members for term in whole.atoms(Apply))
        self.functions = sorted(
            {*self.named("function", *FUNCTION_PROPERTIES), *_heads(whole, Apply)} - members, key=str
        )
        self.is_for_an_example = claim is sp.false
        self.formulas = _stated_formulas(assumptions)
        self.slopes = {g: f for g, f in _slopes(assumptions) if f in self.functions}
        self.is_alike = any(fact.has(Mean, Probability, Variance) for fact in whole.atoms(ForAll))
        self.is_centred = any(mean.has(sp.exp) for fact in whole.atoms(ForAll) for mean in fact.atoms(Mean))
        self.sequences = sorted({*self.named("sequence"), *_heads(whole, Element)} - {*self.named("vector")}, key=str)
        places = [end for term in whole.atoms(sp.Sum, sp.Product, MinOver, ArgMin) for end in parts_of(term)[1][1:]]
        places += [index for term in whole.atoms(Element) for index in term.args[1:]]
        ranges = (each.args[:2] for each in whole.atoms(Quantifier) if each.args[0].is_integer)
        places += [part for x, domain in ranges for part in each_of(domain) if part.is_Relational and part.has(x)]
        in_places = {x for part in places for x in part.free_symbols if not isinstance(x, sp.Dummy)}
        objects = {*self.functions, *self.sequences, *self.named("vector", "matrix", "index set", "random")}
        self.counts = sorted(in_places - objects, key=str)
        self.reach = max([1, *(int(abs(c)) for part in places for c in part.atoms(sp.Integer))])
        bounds = (each.args[2] for each in whole.atoms(ForAll))
        self.bounded = {f for body in bounds for part in each_of(body) for f in _bounded_above(part)}
        self.least = {x: _least(x, assumptions) for x in self.counts}

    def named(self, *words: str) -> list[sp.Symbol]:
        return list(dict.fromkeys(x for each in self.declarations if each.word in words for x in each.symbols))

    def shapes_of(self, f: sp.Symbol) -> Sequence[Any]:
        if self.arity.get(f, 1) > 1:
            smooth, steps = (_OF_TWO, _STEPS_OF_TWO) if self.arity[f] == 2 else (_OF_SEVERAL, _STEPS_OF_SEVERAL)
            return [*steps * (f in self.bounded), *smooth]
        shapes = next(shapes for word, shapes in _SHAPES.items() if not word or f in self.named(word))
        likely = _WITH_BOUNDED_SLOPE if f in self.named("lipschitz") else (_STEP,) if f in self.bounded else shapes
        first, *others = sorted(shapes, key=lambda shape: shape not in likely)
        derivative = [self.slopes[f]] if f in self.slopes else []
        return [*self.formulas.get((f, True), ()), *derivative, first, *self.formulas.get((f, False), ()), *others]

    def __iter__(self) -> Iterator[StockFamily]:
        axes: dict[Any, Sequence[Any]] = {f: self.shapes_of(f) for f in self.functions}
        formulas = _FORMULAS if self.is_for_an_example else _FORMULAS[:-1]  # the last seldom refutes
        axes |= dict.fromkeys(self.counts, _LENGTHS) | {"formula": (None, *formulas * bool(self.sequences))}
        for a in self.sequences:
            axes[a] = [*self.formulas.get((a, True), ()), None, *self.formulas.get((a, False), ())]
        if any(each.word == "independent" and len(each.symbols) == 1 for each in self.declarations):
            axes["copies"] = (self.is_alike, not self.is_alike)
        axes |= {"dimension": _DIMENSIONS[: 1 + 5 * bool(self.named("vector", "matrix", "index set"))]}
        axes |= dict.fromkeys(self.named("index set"), ("first", "all", "none", "others"))
        axes |= {"points": (*["sign"] * self.is_centred, "coin", 2, 3) if self.named("random") else ("coin",)}
        if self.is_for_an_example:  # objects that are all 0, or all 1, meet most assumptions and are quick to check
            first = {key: options[0] for key, options in axes.items()}
            yield from (_Builder(self, first, value).family() for value in (sp.S.Zero, sp.S.One))
        sizes = [len(options) for options in axes.values()]
        for total in range(sum(sizes)):
            for places in _compositions(total, sizes):
                yield _Builder(self, {key: axes[key][place] for key, place in zip(axes, places, strict=True)}).family()


def _heads(whole: sp.Basic, kind: type) -> Iterator[sp.Symbol]:
    return (term.args[0] for term in whole.atoms(kind) if type(term.args[0]) is sp.Symbol)


def _stated_formulas(assumptions: Assumptions) -> dict[tuple[sp.Basic, bool], list[sp.Expr]]:
    """For a name and whether it is an equation: the formulas in X that a `for all` fact compares its values with."""
    found: dict[tuple[sp.Basic, bool], list[sp.Expr]] = {}
    for fact in (part for each in assumptions.facts for part in each_of(each) if isinstance(part, ForAll)):
        x, domain, body = fact.args
        for relation in (part for part in each_of(body) if part.is_Relational and len(atoms_of(part)) == 1):
            (term,) = atoms_of(relation)
            if not (isinstance(term, Apply | Element) and term.args[1:] == (x,) and is_scalar(domain)):
                continue
            with suppress(*FAILURES):
                if (linear := solved(gap_of(relation), term)) and linear[0].has(x) and is_scalar(linear[0]):
                    formula = put(cases((linear[0], domain), (_A, sp.true)), {x: X})
                    found.setdefault((term.args[0], isinstance(relation, sp.Eq)), []).append(formula)
    return found


def _slopes(assumptions: Assumptions) -> Iterator[tuple[sp.Symbol, sp.Symbol]]:
    """(g, f), where a `for all` fact has f at two points and g at one of them, as in a first-order condition."""
    for fact in sorted(sp.Tuple(*assumptions.facts).atoms(ForAll), key=sp.default_sort_key):
        calls = [term for term in fact.atoms(Apply) if len(term.args) == 2 and isinstance(term.args[1], sp.Dummy)]
        heads = sorted((term.args[0] for term in calls), key=str)
        if len(heads) == 3 and len(set(heads)) == 2 and all(type(head) is sp.Symbol for head in heads):
            yield min(heads, key=heads.count), max(heads, key=heads.count)


def _bounded_above(statement: sp.Basic) -> Iterator[sp.Symbol]:
    """The function f in f(x) ≤ c or |f(x)| ≤ c. A line that meets such a bound everywhere is only a constant."""
    if isinstance(statement, sp.Le | sp.Lt | sp.Ge | sp.Gt) and not statement.gts.has(sp.Dummy):
        yield from _heads(statement.lts, Apply)


def _least(x: sp.Symbol, assumptions: Assumptions) -> int:
    facts = (part for fact in assumptions.facts for part in each_of(fact))
    lows = [f.lts for f in facts if isinstance(f, sp.Le | sp.Ge | sp.Lt | sp.Gt) and f.gts == x and f.lts.is_Rational]
    return int(max([1, *lows]))


def _compositions(total: int, sizes: list[int]) -> Iterator[tuple[int, ...]]:
    if not sizes:
        yield from [()] * (total == 0)
        return
    for first in range(min(total, sizes[0] - 1) + 1):
        if total - first <= sum(sizes[1:]) - len(sizes[1:]):
            yield from ((first, *rest) for rest in _compositions(total - first, sizes[1:]))


class _Builder:
    def __init__(self, stock: Stock, choice: dict[Any, Any], every_number: sp.Expr | None = None) -> None:
        self.stock, self.choice, self.every_number = stock, choice, every_number
        self.parameters: list[sp.Symbol] = []
        self.conditions: list[sp.Basic] = []
        self.integers = {x: sp.Integer(choice[x] + stock.least[x] - 1) for x in stock.counts}
        self.length = int(max([1, *self.integers.values()]))
        self.formulas: dict[sp.Symbol, sp.Expr] = {}

    def number(self) -> sp.Expr:
        if self.every_number is not None:
            return self.every_number
        self.parameters.append(real(f"<{len(self.parameters):03}>"))
        return self.parameters[-1]

    def law(self) -> list[sp.Expr]:
        if self.choice["points"] in ("coin", "sign"):
            return [sp.S.Half, sp.S.Half]
        free = [self.number() for _ in range(self.choice["points"] - 1)]
        self.conditions += [below(0, p) for p in (*free, 1 - sum(free))]
        return [*free, 1 - sum(free)]

    def spread(self, count: int, value: Callable[[], Any]) -> list[Any]:
        """A value for each outcome. Those of a sign are ±c, as a bound on every exponential moment may need."""
        first = value()
        if self.choice["points"] == "sign" and isinstance(first, sp.Expr) and not isinstance(first, sp.Lambda):
            return [(-1) ** place * first for place in range(count)]
        return [first, *(value() for _ in range(count - 1))]

    def filled(self, shape: sp.Expr) -> sp.Expr:
        return put(shape, {c: self.number() for c in (_A, _B, _C) if shape.has(c)} | self.integers)

    def formula(self, f: sp.Symbol) -> sp.Expr:
        """Of a function of one number. A choice that names another function stands for the derivative of that one."""
        if f not in self.formulas:
            shape = self.choice[f]
            if shape == self.stock.slopes.get(f):
                is_smooth = self.choice[shape] in (_LINE, _SQUARE, _RISE)
                self.formulas[f] = self.formula(shape).diff(X) if is_smooth else self.filled(_LINE)
            else:
                self.formulas[f] = self.filled(shape)
        return self.formulas[f]

    def entries(self, size: int) -> list[sp.Expr]:
        """All free; or, if there are many, the first free and the others alike."""
        first, other = self.number(), self.number()
        return [first, *(self.number() if size <= _LONGEST_FREE else other for _ in range(size - 1))]

    def places(self, x: sp.Symbol) -> list[tuple[int, ...]]:
        arity = self.stock.arity.get(x, 1)
        last = self.length if self.length > _LONGEST_FREE or arity > 1 else self.length + min(self.stock.reach, 3) - 1
        return list(product(range(1, last + 1), repeat=arity))[:130]

    def value(self, x: sp.Symbol) -> Any:
        stock, size = self.stock, self.choice["dimension"]
        if x in stock.sequences:
            if self.choice[x] is not None:
                return sp.Lambda(K, put(self.filled(self.choice[x]), {X: K}))
            if self.choice["formula"] is not None and stock.arity.get(x, 1) == 1:
                return sp.Lambda(K, self.filled(self.choice["formula"]))
            places = self.places(x)
            return Table(tuple(zip(places, self.entries(len(places)), strict=True)), self.number())
        if x in stock.functions:
            variables = (X, Y, Z, K)[: stock.arity.get(x, 1)]
            if len(variables) == 2:
                return sp.Lambda(variables, self.filled(self.choice[x]) + self.number())
            if len(variables) > 1:
                shape = self.choice[x](*(self.number() * v for v in variables))
                return sp.Lambda(variables, self.filled(shape) + self.number())
            return sp.Lambda(X, self.formula(x))
        if x in stock.named("vector"):
            return tuple(self.entries(size))
        if x in stock.named("matrix"):
            diagonal = self.entries(size)
            return tuple(
                tuple(d if i == j else self.number() if size == 2 else sp.S.Zero for j in range(size))
                for i, d in enumerate(diagonal)
            )
        if x in stock.named("index set"):
            return frozenset(
                {"first": [1], "all": range(1, size + 1), "none": [], "others": range(2, size + 1)}[self.choice[x]]
            )
        return self.number()

    def family(self) -> StockFamily:
        stock = self.stock
        random, apart = stock.named("random"), stock.named("independent")
        alone = [
            each.symbols[0] for each in stock.declarations if each.word == "independent" and len(each.symbols) == 1
        ]
        # Each independent variable has a coordinate of the outcome to itself. The others see all of the outcome.
        owners = [
            (x, k) for x in apart for k in (self.places(x)[:3] if x in alone and x in stock.sequences else [None])
        ][:4]
        has_copies = self.choice.get("copies", False)
        laws = [self.law()] * len(owners) if has_copies else [self.law() for _ in owners or random[:1]]
        outcomes = list(product(*(range(len(law)) for law in laws)))
        names = [*stock.functions, *stock.sequences, *stock.named("vector", "matrix", "index set"), *random]
        objects: dict[sp.Symbol, tuple[Any, ...]] = {
            x: (self.value(x),) for x in dict.fromkeys(names) if x not in random
        }
        for x in random:
            own: dict[Any, int] = {k: place for place, (name, k) in enumerate(owners) if name == x}
            if None in own:
                values = self.spread(len(laws[own[None]]), partial(self.value, x))
                objects[x] = tuple(values[outcome[own[None]]] for outcome in outcomes)
            elif own:
                if has_copies and stock.arity.get(x, 1) == 1:
                    draws, rest = dict.fromkeys(own, self.spread(len(laws[0]), self.number)), None
                else:
                    draws = {k: self.spread(len(laws[place]), self.number) for k, place in own.items()}
                    rest = self.number()
                objects[x] = tuple(
                    Table(tuple((k, draws[k][w[place]]) for k, place in own.items()), rest) for w in outcomes
                )
            else:
                objects[x] = (
                    (self.value(x),) if x in apart else tuple(self.spread(len(outcomes), partial(self.value, x)))
                )
        probabilities = tuple(sp.Mul(*(law[k] for law, k in zip(laws, w, strict=True))) for w in outcomes)
        weights = {label: (p := self.number(), 1 - p) for label in stock.labels}
        self.conditions += [at_most(0, p) for pair in weights.values() for p in pair]
        model = Model(objects, probabilities, weights, self.members() if stock.applies_members else None)
        return StockFamily(model, tuple(self.parameters), tuple(self.conditions), self.integers)

    def members(self) -> sp.Lambda:
        """Two functions, each with a value of its own at each of the two points."""
        first, second = (cases((self.number(), at_most(X, 1)), (self.number(), sp.true)) for _ in range(2))
        return sp.Lambda((K, X), cases((first, at_most(K, 1)), (second, sp.true)))
