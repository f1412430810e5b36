"""Monomials in prenex form, up to the names of their bound variables.

A monomial is a run of sums and means, over a product of numbers that commute and a word of matrices that do not. As all
its sums stand in front, ⟨w, Σ xᵢ⟩ and Σ ⟨w, xᵢ⟩ are one monomial, and so are two orders of summation. A mean is a sum
over an outcome, on which each random name depends, so a product of two means has two outcomes.

An atom is a tuple that starts with a word for its kind. All else in it is tuples, frozen sets, text and variables.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count, permutations
from typing import Any, NamedTuple, TypeVar

Ratio = int | Fraction  # an integer where it is one, since that is hashed many times faster
Atom = tuple[Any, ...]
Part = TypeVar("Part", bound=Hashable)
_MOST_PERMUTED = 4
_numbers = count()


@dataclass(frozen=True, slots=True)
class BoundVariable:
    """An open one has height 0. A closed one is higher than all those inside its scope, so none captures it."""

    number: int
    height: int = 0


class BoundRange(NamedTuple):
    """`kind` is "sum" if it is finite, "series", "integral", "mean", or the sign of an operator that is not linear."""

    variable: BoundVariable
    kind: str
    over: Hashable


class Letter(NamedTuple):
    """A vector or a matrix."""

    atom: Atom
    shape: str
    is_transposed: bool = False


Word = tuple[Letter, ...]


class WordMonomial(NamedTuple):
    ranges: frozenset[BoundRange] = frozenset()
    powers: frozenset[tuple[Atom, Ratio]] = frozenset()
    word: Word = ()


Closed = frozenset[WordMonomial]  # one monomial, under each way to number its variables


def lean(number: Ratio) -> Ratio:
    return number.numerator if number.denominator == 1 else number


def new_variable() -> BoundVariable:
    return BoundVariable(next(_numbers))


@lru_cache(maxsize=65_536)
def variables_of(part: Hashable) -> frozenset[BoundVariable]:
    if isinstance(part, BoundVariable):
        return frozenset({part})
    return frozenset().union(*map(variables_of, part)) if isinstance(part, tuple | frozenset) else frozenset()


def renamed(part: Part, names: Mapping[BoundVariable, BoundVariable]) -> Part:
    def visit(each: Any) -> Any:
        if isinstance(each, BoundVariable):
            return names.get(each, each)
        if not isinstance(each, tuple | frozenset) or variables_of(each).isdisjoint(names):
            return each
        return getattr(each, "_make", type(each))(map(visit, each))

    return visit(part)  # type: ignore[no-any-return]


def closed(monomial: WordMonomial) -> Closed:
    own = sorted((each.variable for each in monomial.ranges), key=lambda variable: variable.number)
    if not own:
        return frozenset({monomial})
    height = 1 + max(each.height for each in variables_of(monomial))
    orders: Iterable[Iterable[BoundVariable]] = permutations(own) if len(own) <= _MOST_PERMUTED else [own]
    return frozenset(
        renamed(monomial, {each: BoundVariable(at, height) for at, each in enumerate(order)}) for order in orders
    )


def opened(monomial: Closed) -> WordMonomial:
    """On variables that occur nowhere else."""
    if not (any_one := next(iter(monomial))).ranges:
        return any_one
    return renamed(any_one, {each.variable: new_variable() for each in any_one.ranges})


def merged(*factors: Iterable[tuple[Atom, Ratio]]) -> frozenset[tuple[Atom, Ratio]]:
    exponents: dict[Atom, Ratio] = {}
    for atom, exponent in (pair for each in factors for pair in each):
        exponents[atom] = exponents.get(atom, 0) + exponent
    return frozenset((atom, lean(to)) for atom, to in exponents.items() if to)


def times(one: WordMonomial, other: WordMonomial) -> WordMonomial:
    return WordMonomial(one.ranges | other.ranges, merged(one.powers, other.powers), one.word + other.word)


def shapes_of(word: Word) -> str:
    """A letter for each: m for a matrix, v for a vector, and r for a row."""
    return "".join("m" if each.shape == "matrix" else "r" if each.is_transposed else "v" for each in word)


@lru_cache(maxsize=65_536)
def spelled(part: Hashable) -> str:
    """Text to sort by, which is the same in every process."""
    if isinstance(part, frozenset):
        return "{" + ",".join(sorted(map(spelled, part))) + "}"
    if isinstance(part, BoundVariable):
        return f"#{part.height and (part.height, part.number)}"
    return "(" + ",".join(map(spelled, part)) + ")" if isinstance(part, tuple) else str(part)
