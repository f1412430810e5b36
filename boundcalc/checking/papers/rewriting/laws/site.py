"""What a law may know of the place where it is used, and how it becomes known to the rewriter.

An *identity* is a function of one term, marked `@identity`. It is tried at every place of a link, innermost first, and
returns a term that has the same value there, or nothing. A *law* is a function of a whole link, marked `@law`. It
yields relations that hold at the link's own place, each with its reason; so it looks only at `outer_parts`, and binds
what it says of a running variable. Both must hold for every value that the paper leaves open.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.instantiation import Holds
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.terms import PaperTerm
from boundcalc.syntax.document.translation.kinds import Kinds


@dataclass(frozen=True)
class Rewritten:
    """`reasons` has statements of the paper, facts on signs, and names of laws. `presumed` is LaTeX."""

    reasons: frozenset[Hashable] = frozenset()
    presumed: tuple[str, ...] = ()

    def __add__(self, other: Rewritten) -> Rewritten:
        return Rewritten(self.reasons | other.reasons, tuple(dict.fromkeys(self.presumed + other.presumed)))


def because(*reasons: Hashable, presumed: Iterable[str] = ()) -> Rewritten:
    """The grounds of one step: the names of laws and the statements that it took, and what makes it conditional."""
    return Rewritten(frozenset(reasons), tuple(presumed))


class Replacement(NamedTuple):
    """The value of an identity that took statements of the paper, or presumed something."""

    term: PaperTerm
    grounds: Rewritten


@dataclass(frozen=True)
class LawSite:
    """A place with the operators `around` it. `is_euclidean` says whether a norm with no subscript is that one."""

    kinds: Kinds
    around: Enclosing
    is_euclidean: bool
    _facts: Sequence[PaperStatement]
    holds: Holds

    def facts(self) -> Iterator[PaperStatement]:
        """The relations and properties that hold here. Their own conditions are for the law to meet."""
        return (fact for fact in self._facts if self.around.admits(fact, self.kinds.traits))

    def is_met(self, condition: PaperTerm) -> bool:
        """Whether it is known here. What shows it is credited to the proof."""
        return self.holds(condition, self.around)

    def at(self, around: Enclosing) -> LawSite:
        return replace(self, around=around)


Law = tuple[str | Rewritten, PaperTerm]  # its name or its grounds, and an instance
LawsOn = Callable[[PaperTerm, LawSite], Iterator[Law]]
Identity = Callable[[PaperTerm, LawSite], PaperTerm | Replacement | None]
LAWS: list[LawsOn] = []
IDENTITIES: list[tuple[str, Identity]] = []


def law(instances: LawsOn) -> LawsOn:
    LAWS.append(instances)
    return instances


def identity(name: str) -> Callable[[Identity], Identity]:
    """`name` is what a proof calls it."""

    def register(rule: Identity) -> Identity:
        IDENTITIES.append((name, rule))
        return rule

    return register
