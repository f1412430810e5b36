"""Every law and identity of this folder, on one link."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from boundcalc.checking.papers.rewriting import laws
from boundcalc.checking.papers.rewriting.laws.site import (
    IDENTITIES,
    LAWS,
    Identity,
    Law,
    LawSite,
    Replacement,
    Rewritten,
    because,
)
from boundcalc.checking.papers.rewriting.scopes import Enclosing, is_labelled_bracket, parts_with_scopes
from boundcalc.syntax.document.terms import PaperTerm


@cache
def _load() -> None:
    """In the order of their files, whichever was imported first."""
    for module in walk_packages(laws.__path__, f"{laws.__name__}."):
        import_module(module.name)
    LAWS.sort(key=lambda each: each.__module__)
    IDENTITIES.sort(key=lambda each: each[1].__module__)


def laws_on(relation: PaperTerm, site: LawSite) -> Iterator[Law]:
    _load()
    for instances in LAWS:
        yield from instances(relation, site)


class Identities:
    """The forms of one link share most of their parts, so it is remembered which identities fit within each part."""

    def __init__(self, site: LawSite) -> None:
        _load()
        self._site, self._fitting_within = site, cache(self._fitting)

    def on(self, relation: PaperTerm) -> Iterator[tuple[Rewritten, PaperTerm]]:
        """For each identity that fits somewhere, its grounds, and the relation with it used throughout."""
        for name, rule in IDENTITIES:
            grounds: list[Rewritten] = []
            if (new := self._throughout(relation, self._site.around, True, rule, grounds)) != relation:
                yield sum(grounds, because(name)), new

    def _fitting(self, term: PaperTerm, around: Enclosing, is_whole: bool) -> frozenset[Identity]:
        here = self._site.at(around)
        own = frozenset(rule for _, rule in IDENTITIES if is_whole and rule(term, here))
        return own.union(*(self._fitting_within(term.parts[at], *place) for at, place in _places(term, around)))

    def _throughout(
        self, term: PaperTerm, around: Enclosing, is_whole: bool, rule: Identity, grounds: list[Rewritten]
    ) -> PaperTerm:
        if rule not in self._fitting_within(term, around, is_whole):
            return term
        inner = {at: self._throughout(term.parts[at], *place, rule, grounds) for at, place in _places(term, around)}
        term = term._replace(parts=tuple(inner.get(at, part) for at, part in enumerate(term.parts)))
        found = rule(term, self._site.at(around)) if is_whole else None
        if isinstance(found, Replacement):
            grounds.append(found.grounds)
            return found.term
        return found or term


def _places(term: PaperTerm, around: Enclosing) -> Iterator[tuple[int, tuple[Enclosing, bool]]]:
    """Those of its parts, each with what is around it, and whether it is a quantity of its own."""
    for at, scope in parts_with_scopes(term, around):
        if not scope.is_under_derivative:
            yield at, (scope, not is_labelled_bracket(term))
