"""Inverses of products, pseudo-inverses, and stated equations that are solved by an inverse."""

from __future__ import annotations

import re
from collections.abc import Iterator

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because, law
from boundcalc.syntax.document.building import product_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in

_MINUS_ONE = node("negative", PaperTerm("number", "1"))
_PSEUDO = re.compile(r"(.+)\^\{ ?(?:\+|\\dagger) ?\}")
_MOST = 3


def _inverse(matrix: PaperTerm) -> PaperTerm:
    return node("power", matrix, _MINUS_ONE)


@law
def _of_inverses(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    parts, shape = list(dict.fromkeys(outer_parts(goal))), site.kinds.shape
    inverted = [x.parts[0] for x in parts if x == _inverse(*x.parts[:1] or [x]) and shape(x) == "matrix"]
    for matrix in inverted[:_MOST]:
        for grounds, value in _apart(matrix, inverted, site):
            yield grounds, PaperTerm("relation", "=", (_inverse(matrix), value))
        for fact in site.facts():
            if fact.term[:2] == ("relation", "=") and not fact.conditions and not fact.variables:
                is_akin = stems_in(matrix) <= fact.stems and {shape(x) for x in fact.term.parts} in (
                    {"vector"},
                    {"matrix"},
                )
                if is_akin:
                    solved = tuple(node("product", _inverse(matrix), side) for side in fact.term.parts)
                    yield because(fact), fact.term._replace(parts=solved)
    for name in (x for x in parts if inverted and is_letter(x) and shape(x) == "matrix"):
        if (found := _PSEUDO.fullmatch(name.value)) and shape(x := PaperTerm("name", found[1])) == "matrix":
            turned = node("transpose", x)
            wide, tall = node("product", x, turned), node("product", turned, x)
            grounds = because("the pseudo-inverse", presumed=[rf"{latex(name)} \text{{ to be the pseudo-inverse}}"])
            for gram, factors in (wide, (turned, _inverse(wide))), (tall, (_inverse(tall), turned)):
                yield from [(grounds, PaperTerm("relation", "=", (name, product_of(*factors))))] * (gram in inverted)


def _apart(product: PaperTerm, inverted: list[PaperTerm], site: LawSite) -> Iterator[tuple[Rewritten, PaperTerm]]:
    """Its inverse, with square factors taken from its ends. As it is invertible, so are they and what is left."""

    def is_square(x: PaperTerm) -> bool:
        x = x.parts[0] if x.kind == "transpose" else x
        sizes = site.kinds.sizes(x)
        is_inverted = x in inverted or node("transpose", x) in inverted or x == _inverse(*x.parts[:1] or [x])
        return is_inverted or (len(sizes) == 2 and sizes[0] == sizes[1])

    if product.kind != "product" or any(site.kinds.shape(x) != "matrix" for x in product.parts):
        return
    middle, before, after = list(product.parts), list[PaperTerm](), list[PaperTerm]()
    while len(middle) > 1 and (is_square(middle[0]) or is_square(middle[-1])):
        after.insert(0, middle.pop(0)) if is_square(middle[0]) else before.append(middle.pop())
    if before or after:
        yield because("the inverse of a product"), product_of(*map(_inverse, (*before, product_of(*middle), *after)))
