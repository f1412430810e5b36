"""Jensen's inequality and the tower property. Each mean of the link is taken to be finite."""

from __future__ import annotations

import re
from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.ranges import over, relation
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, identity, law
from boundcalc.syntax.document.terms import (
    DOTS,
    PaperTerm,
    node,
    stems_in,
)
from boundcalc.syntax.document.translation.kinds import Kinds, label_of

JENSEN = "Jensen's inequality"
_VARIABLE = re.compile(r"[WXYZ]|\\mathcal *\{?[FG]")  # a random variable or a σ-algebra, by its letter
_CURVATURES = {
    r"\sqrt": "<=",
    r"\log": "<=",
    r"\exp": ">=",
}  # how the mean of the function compares with it at the mean
_TWO = PaperTerm("number", "2")


@law
def _of_means(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    kinds = site.kinds
    parts = [part for part in dict.fromkeys(outer_parts(goal)) if part.parts and kinds.shape(part.parts[0]) == "scalar"]
    for part in parts:
        if part[:2] == ("mean", "E"):
            yield from ((JENSEN, each) for each in _of_mean(part, kinds))


def _of_mean(mean: PaperTerm, kinds: Kinds) -> Iterator[PaperTerm]:
    body = mean.parts[0]
    if body.kind == "function" and body.value in _CURVATURES and kinds.shape(body.parts[0]) == "scalar":
        yield relation(_CURVATURES[body.value], mean, body._replace(parts=(over(mean, body.parts[0]),)))
    if body.kind == "power" and body.parts[0] == PaperTerm("constant", "e"):
        yield relation(">=", mean, node("power", body.parts[0], over(mean, body.parts[1])))
    if body.kind == "power" and body.parts[1] == _TWO and kinds.shape(base := body.parts[0]) == "scalar":
        for size in base, PaperTerm("bracket", "|", (base,)):
            yield relation("<=", over(mean, size), PaperTerm("function", r"\sqrt", (mean,)))
            yield relation("<=", node("power", over(mean, size), _TWO), mean)


@identity("the tower property")
def _tower(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """Only where neither mean names a law, and the outer one has no condition."""
    if term[:2] != ("mean", "E") or label_of(term) != "|":
        return None
    match term.parts[0]:
        case PaperTerm("mean", "E" | "P", (body, law, given)) as inner if given.parts and not law.parts:
            is_event = not _is_variables(given) or not stems_in(given).isdisjoint(site.kinds.traits.events)
            return None if is_event else inner._replace(parts=(body, *term.parts[1:]))
    return None


def _is_variables(condition: PaperTerm) -> bool:
    """Whether it is no event. Given an event, a mean is a number, and its own mean is that number again."""
    if condition.kind == "list":
        return all(map(_is_variables, condition.parts))
    return condition == DOTS or (condition.kind == "name" and bool(_VARIABLE.match(condition.value)))
