"""What a name depends on at one place in a formula: the variables that are bound there, and the outcomes of means.

To let a name depend on too much costs only a proof. So it depends on all that its definition mentions, and under a mean
on the outcome, unless it is plainly a parameter.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.forms.monomials import BoundVariable
from boundcalc.syntax.document.translation.kinds import NameTraits

CHANCE = "?"  # the stem of whatever else an unknown term may depend on


class UnnamedVariable(NamedTuple):
    """A variable that has no letter of its own. `varies` is asked of a stem, and whether that stem is bound."""

    variable: BoundVariable
    varies: Callable[[str, bool], bool]
    is_expectation: bool = False


@dataclass(frozen=True)
class Place:
    """`bound` has the variable of each bound stem, and how many points there were when it was bound."""

    bound: Mapping[str, tuple[BoundVariable, int]] = field(default_factory=dict)
    points: tuple[UnnamedVariable, ...] = ()

    def binding(self, stem: str, variable: BoundVariable) -> Place:
        return replace(self, bound={**self.bound, stem: (variable, len(self.points))})

    def at(self, point: UnnamedVariable) -> Place:
        """An expectation within an expectation is a constant to it."""
        if point.is_expectation and all(each.is_expectation for each in self.points):
            return Place({stem: (variable, 0) for stem, (variable, _) in self.bound.items()}, (point,))
        return replace(self, points=(*self.points, point))

    def meaning(self, stem: str, traits: NameTraits) -> Hashable:
        """The stem itself, if it depends on nothing."""
        base, since = self.bound.get(stem, (stem, 0))
        behind = traits.behind(frozenset({stem})) if stem not in self.bound else frozenset()
        hidden = frozenset((each, self.bound[each][0]) for each in behind if each in self.bound)
        points = tuple(
            point.variable
            for at, point in enumerate(self.points)
            if (at >= since and point.varies(stem, stem in self.bound))
            or (not point.is_expectation and any(point.varies(each, each in self.bound) for each in behind))
        )
        return (base, hidden, points) if hidden or points else base
