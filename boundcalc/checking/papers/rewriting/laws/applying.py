"""Every law and identity of this folder, on one link."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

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
from boundcalc.checking.papers.rewriting.scopes import is_labelled_bracket, parts_with_scopes
from boundcalc.syntax.document.terms import PaperTerm


@cache
def _load() -> None:
    """In the order of their files, whichever was imported first."""
    for module in iter_modules(laws.__path__):
        import_module(f"{laws.__name__}.{module.name}")
    LAWS.sort(key=lambda each: each.__module__)
    IDENTITIES.sort(key=lambda each: each[1].__module__)


def laws_on(relation: PaperTerm, site: LawSite) -> Iterator[Law]:
    _load()
    for instances in LAWS:
        yield from instances(relation, site)


def by_identities(relation: PaperTerm, site: LawSite) -> Iterator[tuple[Rewritten, PaperTerm]]:
    """For each identity that fits somewhere, its grounds, and the relation with it used throughout."""
    _load()
    sites: dict[tuple[PaperTerm, int], list[tuple[int, LawSite]]] = {}

    def inner_sites(term: PaperTerm, here: LawSite) -> list[tuple[int, LawSite]]:
        if (key := (term, id(here))) not in sites:
            scopes = (each for each in parts_with_scopes(term, here.around) if not each[1].is_under_derivative)
            sites[key] = [(at, here if scope is here.around else here.at(scope)) for at, scope in scopes]
        return sites[key]

    def throughout(
        term: PaperTerm, here: LawSite, rule: Identity, grounds: list[Rewritten], is_whole: bool
    ) -> PaperTerm:
        parts = list(term.parts)
        for at, inside in inner_sites(term, here):
            parts[at] = throughout(parts[at], inside, rule, grounds, not is_labelled_bracket(term))
        term = term._replace(parts=tuple(parts))
        found = rule(term, here) if is_whole else None
        if isinstance(found, Replacement):
            grounds.append(found.grounds)
            return found.term
        return found or term

    for name, rule in IDENTITIES:
        grounds: list[Rewritten] = []
        if (new := throughout(relation, site, rule, grounds, True)) != relation:
            yield sum(grounds, because(name)), new
