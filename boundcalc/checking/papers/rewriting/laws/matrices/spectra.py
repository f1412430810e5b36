"""What the Loewner order and the extreme singular values say of a matrix's action on vectors."""

from __future__ import annotations

import re
from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import instances, outer_parts
from boundcalc.checking.papers.rewriting.laws.norms import at_most, inner_products
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, because, law
from boundcalc.syntax.document.building import TWO, ZERO
from boundcalc.syntax.document.terms import PaperTerm, latex, node
from boundcalc.syntax.document.translation.shapes import LOEWNER

_SINGULAR = re.compile(r"\{?\\sigma_\W*(?:mathrm\W*)?(min|max)[ }]*")
_EXTREMES, _MOST = "the extreme singular values", 4


@law
def _of_loewner_order(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A ⪯ B gives vᵀAv ≤ vᵀBv. The sign is also written for the order of the entries."""
    kinds = site.kinds
    for fact in (x for x in site.facts() if x.term.kind == "relation" and x.term.value in LOEWNER):
        pairs = (pair for x in outer_parts(goal) for pair in inner_products(x, kinds))
        vectors = list(dict.fromkeys(x for pair in pairs for x in pair))
        vectors.sort(key=lambda x: len(latex(x)))
        grounds = because(fact, presumed=[rf"{fact.term.value} \text{{ to be the Loewner order}}"])
        for stated in instances(fact, goal, site.around, kinds, site.holds) if vectors else ():
            sides = stated.parts[:: 1 if "prec" in stated.value else -1]
            for v in vectors[:_MOST] if all(x == ZERO or kinds.shape(x) == "matrix" for x in sides) else ():
                yield (
                    grounds,
                    at_most(*(x if x == ZERO else node("product", node("transpose", v), x, v) for x in sides)),
                )


@law
def _of_singular_values(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    """A wide matrix has a kernel, whatever its least singular value is. Some call the least positive one so."""
    parts, shape = list(dict.fromkeys(outer_parts(goal))), site.kinds.shape
    for call in (x for x in parts if x.kind == "call" and len(x.parts) == 2):
        name, matrix = call.parts
        if not (end := _SINGULAR.fullmatch(latex(name))) or shape(matrix) != "matrix":
            continue
        if name.value in site.kinds.traits.mentions:
            continue
        needs = [rf"{latex(matrix)} \text{{ to have full column rank}}"] * (end[1] == "min")
        grounds = because(_EXTREMES, presumed=needs)
        yield _EXTREMES, at_most(ZERO, call)
        if end[1] == "max":
            yield _EXTREMES, PaperTerm("relation", "=", (call, PaperTerm("norm", r"\mathrm{op}", (matrix,))))
        elif len(sizes := site.kinds.sizes(matrix)) != 2 or not site.is_met(at_most(sizes[1], sizes[0])):
            continue
        for norm in (x for x in parts if x.kind == "norm" and x.value in ("2", *[""] * site.is_euclidean)):
            if shape(norm.parts[0]) == "vector" and norm.parts[0].parts[:1] != (matrix,):
                sides = [node("product", call, norm), norm._replace(parts=(node("product", matrix, *norm.parts),))]
                sides = sides[:: 1 if end[1] == "min" else -1]
                yield grounds, at_most(*sides)
                yield grounds, at_most(*(node("power", x, TWO) for x in sides))
