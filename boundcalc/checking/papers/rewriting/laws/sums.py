"""Identities of sums and products."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.laws.site import LawSite, identity
from boundcalc.syntax.document.terms import (
    PaperTerm,
    stems_in,
)


@identity("a product of exponentials")
def _product_of_exponentials(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """The exponentials of matrices do not commute."""
    if term[:2] != ("operator", r"\prod"):
        return None
    match term.parts[0]:
        case PaperTerm("function", r"\exp", (power,)) | PaperTerm("power", _, (PaperTerm("constant", "e"), power)):
            total = PaperTerm("operator", r"\sum", (power, *term.parts[1:]))
            is_number = site.kinds.shape(power) == "scalar" and stems_in(power).isdisjoint(site.kinds.traits.matrices)
            return PaperTerm("function", r"\exp", (total,)) if is_number else None
    return None
