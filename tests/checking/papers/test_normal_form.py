"""Random terms: their normal forms, and the links that rewriting proves between them, against NumPy."""

import math
import random
from collections import Counter
from functools import reduce
from itertools import product

import numpy as np
import pytest

from boundcalc.checking.papers.proving.signs import POSITIVE, UNSIGNED, PlainSign
from boundcalc.checking.papers.proving.translated import TranslatedProver
from boundcalc.checking.papers.refuting import LinkRefutation
from boundcalc.checking.papers.rewriting.forms.normal_form import NormalForms
from boundcalc.checking.papers.rewriting.forms.places import Place
from boundcalc.checking.papers.rewriting.forms.polynomials import TooLarge
from boundcalc.syntax.document.terms import PaperTerm, latex, node, walk
from boundcalc.syntax.document.translation.kinds import Kinds, NameTraits

SIZE = COUNT = 3
CHANCES = (0.3, 0.7)
LETTERS = {"scalar": ("a", "b", "X", r"\lambda"), "vector": ("u", "v", "z"), "matrix": ("A", "D", "W")}
SHAPES = {letter: shape for shape, letters in LETTERS.items() for letter in letters}
RANDOM, NOTHING = ("X", "z", "W"), node("list")
ORDERS = {"1": 1, "2": 2, r"\infty": np.inf, "F": "fro", r"\mathrm{op}": 2}
SETTING = r"Let $\lambda > 0$, $n \ge 1$, $u, v, z \in \mathbb{R}^d$ and $A, D, W \in \mathbb{R}^{d \times d}$."


def name(stem, *indices):
    return PaperTerm("name", stem, tuple(map(name, indices)))


def number(value):
    return PaperTerm("number", str(value))


def applied(kind, value, *parts):
    return PaperTerm(kind, value, parts)


def over_indices(sign, index, body):
    return applied(
        "operator", sign, body, node("list", applied("relation", "=", name(index), number(1))), node("list", name("n"))
    )


def mean(body, kind="E"):
    return applied("mean", kind, body, NOTHING, NOTHING)


def drawn(rng, shape, depth, indices="", families=tuple(SHAPES)):
    """A term of this shape that has a value almost everywhere. Only the letters of `families` take an index."""
    if not depth:
        if shape == "scalar" and rng.random() < 0.15:
            return number(rng.choice((2, 3)))
        stem = rng.choice(LETTERS[shape])
        has_index = indices and stem in families and stem != r"\lambda" and rng.random() < 0.6
        return name(stem, rng.choice(indices)) if has_index else name(stem)

    def part(shape=shape, indices=indices):
        return drawn(rng, shape, rng.choice((0, depth - 1, depth - 1)), indices, families)

    def largest():
        body = node("sum", node("product", part(), name("a", index)), part(indices=indices + index))
        return over_indices(rng.choice((r"\max", r"\min")), index, body)

    def positive():
        return node("sum", node("power", part(), number(2)), name(r"\lambda"))

    index = rng.choice("ij")
    makers = [
        lambda: node("sum", part(), part()),
        lambda: node("sum", part(), node("negative", part())),
        lambda: node("product", part("scalar"), part()),
        lambda: node("fraction", part(), name(rng.choice(("b", r"\lambda")))),
        lambda: over_indices(r"\sum", index, part(indices=indices + index)),
        lambda: mean(part()),
    ]
    if shape == "scalar":
        makers += [
            lambda: applied("bracket", "⟨", part("vector"), part("vector")),
            lambda: node("product", node("transpose", part("vector")), part("matrix"), part("vector")),
            lambda: node("trace", node("product", part("matrix"), part("matrix"))),
            lambda: applied("norm", rng.choice(("1", "2", r"\infty")), part("vector")),
            lambda: applied("norm", rng.choice(("F", r"\mathrm{op}")), part("matrix")),
            lambda: applied("bracket", "|", part()),
            lambda: node("power", part(), number(rng.choice((2, 3)))),
            lambda: applied("function", r"\sqrt", node("power", part(), number(2))),
            lambda: applied("function", rng.choice((r"\sqrt", r"\log")), node("product", positive(), positive())),
            lambda: applied("function", r"\exp", node("fraction", part(), number(50))),
            lambda: applied("function", rng.choice((r"\max", r"\min")), part(), part()),
            lambda: node("fraction", part(), positive()),
            lambda: mean(part(), "Var"),
            lambda: mean(applied("relation", rng.choice(("<", ">=")), part(), name("X")), "P"),
            largest,
        ]
    elif shape == "vector":
        makers += [lambda: node("product", part("matrix"), part()), lambda: node("hadamard", part(), part())]
    else:
        inverted = node("sum", name("A"), rng.choice((name("D"), node("product", name(r"\lambda"), name("I")))))
        inverse = node("power", inverted, node("negative", number(1)))
        makers += [
            lambda: node("product", part(), part()),
            lambda: node("transpose", part()),
            lambda: node("product", part("vector"), node("transpose", part("vector"))),
            lambda: node("product", *rng.sample((inverse, name("A"), part()), 3)),
        ]
    return rng.choice(makers)()


class World:
    """Values for the names. A vector is a column, and a number has no axes."""

    def __init__(self, seed, positive=()):
        self._rng, self._values, self._positive = np.random.default_rng(seed), {}, (r"\lambda", *positive)

    def value(self, stem, indices, outcome):
        if stem in ("n", "I"):
            return COUNT if stem == "n" else np.eye(SIZE)
        key = stem, tuple(map(int, indices)), outcome if stem in RANDOM else None
        if key not in self._values:
            found = self._rng.normal(size={"scalar": (), "vector": (SIZE, 1), "matrix": (SIZE, SIZE)}[SHAPES[stem]])
            self._values[key] = abs(found) if stem in self._positive else found
        return self._values[key]


def times(one, other):
    found = one @ other if np.ndim(one) == np.ndim(other) == 2 else one * other
    return found.item() if np.shape(found) == (1, 1) else found


def norm(operand, subscript):
    return np.linalg.norm(operand.ravel() if operand.shape[1] == 1 else operand, ORDERS[subscript])


def of_term(term, world, bound=None, outcome=0):
    """Its value, just as it is written."""
    (kind, value, parts), bound = term, bound or {}
    if kind == "operator":
        index = parts[1].parts[0].parts[0].value
        each = [of_term(parts[0], world, bound | {index: at + 1}, outcome) for at in range(COUNT)]
        return {r"\sum": sum, r"\max": max, r"\min": min}[value](each)
    if kind == "mean":
        each = [of_term(parts[0], world, bound, at) for at in range(len(CHANCES))]
        average = sum(p * x for p, x in zip(CHANCES, each, strict=True))
        return sum(p * (x - average) ** 2 for p, x in zip(CHANCES, each, strict=True)) if value == "Var" else average
    xs = [of_term(part, world, bound, outcome) for part in parts]
    rules = {
        "number": lambda: float(value),
        "name": lambda: bound[value] if value in bound else world.value(value, xs, outcome),
        "sum": lambda: sum(xs),
        "negative": lambda: -xs[0],
        "product": lambda: reduce(times, xs),
        "fraction": lambda: xs[0] / xs[1],
        "power": lambda: np.linalg.matrix_power(xs[0], int(xs[1])) if np.ndim(xs[0]) else xs[0] ** xs[1],
        "transpose": lambda: xs[0].T,
        "trace": lambda: np.trace(xs[0]),
        "hadamard": lambda: xs[0] * xs[1],
        "norm": lambda: norm(xs[0], value),
        "bracket": lambda: abs(xs[0]) if value == "|" else times(xs[0].T, xs[1]),
        "relation": lambda: float((xs[0] < xs[1]) == (value == "<")),
        "function": lambda: getattr(np, value[1:] + "imum" * (len(xs) == 2))(*xs),
    }
    return rules[kind]()


class FormValues:
    """The value of a normal form, by what its atoms are documented to mean."""

    def __init__(self, world):
        self.world = world

    def polynomial(self, polynomial, at):
        terms = [float(c) * self.monomial(next(iter(each)), at) for each, c in polynomial]
        is_matrix = any(np.shape(each) == (SIZE, SIZE) for each in terms)
        return sum(each * np.eye(SIZE) if is_matrix and not np.ndim(each) else each for each in terms)

    def monomial(self, monomial, at):
        def points(span):
            if span.kind == "mean":
                return [(span.variable, outcome, p) for outcome, p in enumerate(CHANCES)]
            return [(span.variable, index + 1, 1) for index in range(COUNT)]

        total = 0
        for choice in product(*map(points, monomial.ranges)):
            inside = at | {variable: value for variable, value, _ in choice}
            factors = [np.round(self.atom(atom, inside), 12) ** float(to) for atom, to in monomial.powers]
            total = total + math.prod([*factors, *(p for *_, p in choice)]) * self.word(monomial.word, inside)
        return total

    def word(self, word, at):
        letters = (self.atom(each.atom, at).T if each.is_transposed else self.atom(each.atom, at) for each in word)
        return reduce(times, letters, 1.0)

    def atom(self, atom, at):
        kind, first, *rest = (*atom, None)

        def inside(choices):
            return self.polynomial(next(iter(choices)), at)

        def named():
            base, _, outcomes = first if isinstance(first, tuple) else (first, (), ())
            indices = [self.polynomial(each, at) for each in rest[0]]
            return at[base] if base in at else self.world.value(base, indices, at[outcomes[-1]] if outcomes else 0)

        def largest():
            (span,), (((_, body), _),), _ = next(iter(first))
            return max(self.polynomial(body, at | {span.variable: index + 1}) for index in range(COUNT))

        rules = {
            "name": named,
            "prime": lambda: first,
            "size": lambda: SIZE,
            "word": lambda: self.word(next(iter(first)), at),
            "trace": lambda: np.trace(self.word(next(iter(first)), at)),
            "inverse": lambda: np.linalg.inv(self.polynomial(first, at)),
            "hadamard": lambda: math.prod(self.word(each, at) for each in first),
            "bracket": lambda: self.polynomial(first, at),
            "abs": lambda: abs(inside(first)),
            "norm": lambda: norm(inside(rest[0]), first),
            "exp": lambda: np.exp(self.monomial(next(iter(first)), at)),
            "log": lambda: np.log(self.polynomial(first, at)),
            "max": lambda: max(self.polynomial(each, at) for each in first),
            "indicator": lambda: float(self.polynomial(rest[0], at) > 0),
            r"\sup": largest,
        }
        if kind in ("written", "applied"):  # a vector that cancels to 0 has lost its shape
            raise NotImplementedError
        return rules[kind]()


def normal_form(term):
    shapes = {(stem, indices): shape for stem, shape in SHAPES.items() for indices in (0, 1)} | {("I", 0): "matrix"}
    traits = NameTraits(shapes, random=set(RANDOM), parameters={"a", "u", "A", r"\lambda"})
    forms = NormalForms(
        Kinds(term, [], [], traits), lambda x: PlainSign(POSITIVE if x.value in ("n", r"\lambda") else UNSIGNED)
    )
    return forms.of(term, Place())


@pytest.mark.parametrize("shape", LETTERS)
def test_a_normal_form_has_the_value_of_its_term(shape):
    compared = 0
    for seed in range(200):
        term, world = drawn(random.Random(seed), shape, 3), World(seed)
        try:
            found = FormValues(world).polynomial(normal_form(term), {})
        except (TooLarge, NotImplementedError):
            continue
        found = found * np.eye(SIZE) if shape == "matrix" and not np.ndim(found) else found
        assert np.allclose(found, of_term(term, world), rtol=1e-5, atol=1e-5), latex(term)
        compared += 1
    assert compared > 180


def steps(term):
    """What a careful or a careless author might write for the term."""
    kind, value, parts = term
    if kind in ("sum", "product", "hadamard") or (kind == "bracket" and value == "⟨"):
        yield term._replace(parts=parts[::-1])
    if kind in ("transpose", "negative") or (kind, value) in (("bracket", "|"), ("mean", "E")):
        yield parts[0]
    if kind == "norm":
        yield term._replace(value={"1": "2", "2": "1", r"\infty": "2", "F": r"\mathrm{op}"}.get(value, "F"))
    if value == r"\sqrt" and parts[0].kind == "power":
        yield from (parts[0].parts[0], applied("bracket", "|", parts[0].parts[0]))
    for at, inner in enumerate(parts[:1] if kind in ("operator", "mean") else parts):

        def around(part, at=at):
            return term._replace(parts=(*parts[:at], part, *parts[at + 1 :]))

        if inner.kind in ("sum", "product", "hadamard"):
            yield inner._replace(parts=tuple(map(around, inner.parts)))
            yield inner._replace(parts=(inner.parts[0], around(inner.parts[-1])))
            yield node("sum", *map(around, inner.parts))
        elif inner.kind in ("operator", "mean", "negative", "fraction"):
            yield inner._replace(parts=(around(inner.parts[0]), *inner.parts[1:]))
        yield from map(around, steps(inner) if kind != "name" else ())


def random_link(seed, world):
    """Its sides both have values, of one shape."""
    rng = random.Random(seed)
    left = drawn(rng, rng.choice(("scalar", "scalar", "scalar", "vector", "matrix")), 2, families="abX")
    candidates, shape = list(steps(left)), np.shape(of_term(left, world))
    for right in rng.sample(candidates, len(candidates)):
        if right != left and is_well_formed(right, world) and np.shape(of_term(right, world)) == shape:
            return applied("relation", "=" if shape else rng.choice(("=", "<=", ">=")), left, right)
    return None


def is_well_formed(term, world):
    """NumPy would broadcast where the paper's notation has no meaning."""
    try:
        with np.errstate(all="raise"):
            of_term(term, world)
            for part in (each for each in walk(term) if each.kind not in ("list", "name")):
                operands = part.parts[:1] if part.kind in ("operator", "mean") else part.parts
                if part[:2] == ("relation", "="):
                    continue
                shapes = {np.shape(of_term(each, world, {"i": 1, "j": 1})) for each in operands}
                is_numeric = part.kind in ("function", "relation") or part.value in ("|", "P", "Var", r"\max", r"\min")
                if (is_numeric and shapes != {()}) or (part.kind in ("sum", "hadamard") and len(shapes) > 1):
                    return False
    except (KeyError, ValueError, TypeError, AttributeError, IndexError, FloatingPointError):
        return False
    return True


def holds(link, world):
    left, right = (of_term(side, world) for side in link.parts)
    is_equal = np.allclose(left, right, rtol=1e-7, atol=1e-7)
    return is_equal or (link.value != "=" and (left < right) == (link.value == "<="))


def test_a_link_that_is_shown_holds(check, monkeypatch):
    for search in "among_numbers", "among_objects":
        monkeypatch.setattr(LinkRefutation, search, lambda *_: None)
    for method in "narrowly", "widely":
        monkeypatch.setattr(TranslatedProver, method, lambda *_, **__: None)
    worlds, tally = [World(seed) for seed in range(8)], Counter()
    for link in filter(None, (random_link(seed, worlds[0]) for seed in range(200))):
        is_true = all(holds(link, world) for world in worlds)
        found = check(rf"{SETTING} \[ {latex(link)} \]")[-1]
        is_shown = found.status in ("proved", "conditional")
        positive = [stem for stem in "ab" if f"{stem} > 0" in found.needs]
        assert not is_shown or all(holds(link, World(seed, positive)) for seed in range(8)), (latex(link), found.needs)
        tally[is_true, is_shown] += 1
    assert tally[False, False] > 50
    assert tally[True, True] > tally[True, False]
