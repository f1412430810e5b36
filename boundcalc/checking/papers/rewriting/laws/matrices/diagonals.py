"""The matrices that are stated to be diagonal, and the entries of their sums, products and whole powers."""

from __future__ import annotations

from contextlib import suppress

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Rewritten, because
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.building import ONE, ZERO
from boundcalc.syntax.document.terms import DOTS, PaperTerm, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.matrices import is_capital
from boundcalc.syntax.document.translation.shapes import is_identity


class Diagonals:
    """Those that are so wherever the `bound` stems run. Each is square. `lengths` has the sizes that are stated."""

    def __init__(self, site: LawSite, bound: frozenset[str]) -> None:
        self._site, self._shape, self._bound = site, site.kinds.shape, bound
        self.lengths: dict[PaperTerm, PaperTerm] = {}
        self._stated: dict[PaperTerm, tuple[PaperTerm, Rewritten]] = {}  # the name of the entries, without indices
        for fact in (x for x in site.facts() if x.term.value in ("=", ":=") and x.term.parts[0].kind == "name"):
            self._read(fact)

    def _read(self, fact: PaperStatement) -> None:
        (left, right), traits = fact.term.parts, self._site.kinds.traits
        matrix = left._replace(parts=())
        if self._shape(matrix) != "matrix" or fact.on_event or matrix.value in self._bound:
            return
        if hidden_in(matrix, self._bound, traits):
            return
        if right == ZERO and fact.conditions == (PaperTerm("relation", "!=", left.parts),):
            fixed = stems_in(node("list", *left.parts)) - stems_in(node("list", *fact.variables))
            is_general = len(set(left.parts)) == 2 and bool(fact.variables) and fixed <= set("ij")
            is_general &= fixed.isdisjoint({*traits.parameters, *traits.mentions})
            sizes, symmetry = self._site.kinds.sizes(matrix), (node("transpose", matrix), matrix)
            is_square = len(sizes) == 2 and sizes[0] == sizes[1]
            needs = [rf"{latex(matrix)} \text{{ to be diagonal}}"] * bool(fixed)
            if is_general and (is_square or self._site.is_met(PaperTerm("relation", "=", symmetry))):
                self._stated.setdefault(matrix, (matrix, because(fact, presumed=needs)))
        elif right.kind == "call" and left == matrix and not fact.conditions and not fact.variables:
            match right.parts:
                case PaperTerm("name", r"\mathrm{diag}", ()), *items, PaperTerm("name", stem, (length,)) as last:
                    starts = [last._replace(parts=(PaperTerm("number", x),)) for x in "12"]
                    is_run = items in ([starts[0], DOTS], [*starts, DOTS])
                    is_run &= self._shape(last) == "scalar" and not is_capital(last)
                    if is_run and Enclosing(self._bound, is_under_mean=True).admits(fact, traits):
                        self._stated[matrix], self.lengths[matrix] = (PaperTerm("name", stem), because(fact)), length

    def __contains__(self, term: PaperTerm) -> bool:
        with suppress(LookupError):
            return any(x in self._stated for x in walk(term) if self._stated) and bool(self.entry(term, ONE))
        return False

    def entry(self, term: PaperTerm, i: PaperTerm) -> tuple[PaperTerm, Rewritten]:
        """Raises LookupError unless it is diagonal."""
        if self._shape(term) != "matrix":
            raise LookupError
        if term in self._stated:
            name, grounds = self._stated[term]
            return name._replace(parts=(i, i) if name == term else (i,)), grounds
        if is_identity(term) and term.value not in self._bound:
            return ONE, because(presumed=[rf"{latex(term)} \text{{ to be the identity}}"])
        if term.kind == "transpose":
            return self.entry(term.parts[0], i)
        grounds = Rewritten()
        if term.kind == "power":
            exponent = term.parts[1].parts[0] if (is_inverse := term.parts[1].kind == "negative") else term.parts[1]
            if exponent.kind != "number" or not exponent.value.isdecimal() or int(exponent.value) < 2 - is_inverse:
                raise LookupError
            grounds = because(presumed=[rf"{latex(term.parts[0])} \text{{ to be invertible}}"] * is_inverse)
        elif term.kind not in ("sum", "negative", "product"):
            raise LookupError
        is_kept = [term.kind != "sum" and self._shape(x) == "scalar" for x in term.parts]
        parts = [(x, Rewritten()) if kept else self.entry(x, i) for x, kept in zip(term.parts, is_kept, strict=True)]
        return term._replace(parts=tuple(x for x, _ in parts)), sum((why for _, why in parts), grounds)
