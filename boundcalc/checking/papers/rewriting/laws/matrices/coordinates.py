"""Vectors and matrices in coordinates, along those axes over which the link itself sums or takes a maximum.

Each has up to two axes, of its rows (0) and of its columns (1). A column has only the first, and a row the second.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, pairwise

from boundcalc.checking.papers.rewriting.dependence import hidden_in, running_in
from boundcalc.checking.papers.rewriting.laws.matrices.diagonals import Diagonals
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, Rewritten, because, identity
from boundcalc.checking.papers.rewriting.scopes import Enclosing, is_labelled_bracket, parts_with_scopes
from boundcalc.syntax.document.building import ONE, TWO
from boundcalc.syntax.document.notation.cursor import NotUnderstood
from boundcalc.syntax.document.notation.ellipses import folded
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS
from boundcalc.syntax.document.translation.operators import nested
from boundcalc.syntax.document.translation.shapes import family_of, is_identity, is_linear_operator

Indices = tuple[PaperTerm | None, PaperTerm | None]  # on the two axes; an axis without one is left whole
_ALL = node("list")  # the length of an axis whose sum has no limits
_AXES = {"scalar": (), "vector": (0,), "row": (1,), "matrix": (0, 1)}
_ENTRYWISE = ("sum", "negative", "guess", "hadamard")


@identity("coordinates")
def _in_coordinates(link: PaperTerm, site: LawSite) -> Replacement | None:
    if link.kind != "relation" or not any(x.kind in ("operator", "subscript") for x in walk(link)):
        return None
    if all(site.kinds.shape(x) == "scalar" for x in walk(link) if x.kind in ("name", "call", "derivative")):
        return None
    coordinates = _Coordinates(link, site)
    return Replacement(coordinates.throughout(link), coordinates.grounds)


class _Coordinates:
    """A method raises LookupError where its term cannot be written so."""

    def __init__(self, link: PaperTerm, site: LawSite) -> None:
        self.grounds, self._site, self._shape = Rewritten(), site, site.kinds.shape
        self._parts = parts = list(dict.fromkeys(walk(link)))
        binders = (x for x in parts if x.kind in ("operator", "binder"))
        self._bound = site.around.moving.union(x.value for each in binders for x in running_in(each.parts[1]))
        taken = self._bound.union(x.value for x in parts)
        self._fresh = (PaperTerm("name", x) for k in count(1) if (x := f"i^{{{'*' * k}}}") not in taken)
        self._lengths: dict[tuple[PaperTerm, int], set[PaperTerm]] = defaultdict(set)
        self._stems: dict[PaperTerm, str] = {}  # of the entries that the link writes
        self._lists: dict[tuple[PaperTerm, int], tuple[PaperTerm, PaperTerm, Rewritten]] = {}  # an item, its index
        self._read_lists(stems_in(link))
        self._diagonals = Diagonals(site, self._bound)
        for matrix, length in self._diagonals.lengths.items():
            for axis in 0, 1:
                self._lengths[matrix, axis].add(length)
        for operator in (nested(x) for x in parts if x.kind == "operator"):
            for each in walk(operator):
                self._read_entries(each)

    def _read_entries(self, operator: PaperTerm) -> None:
        if operator[:2] not in (("operator", r"\sum"), ("operator", r"\max")) or not (found := _range_of(operator)):
            return
        i, length = found
        if self._bound & stems_in(length) or hidden_in(length, self._bound, self._site.kinds.traits):
            return
        wholes = [x for x in self._parts if x.kind == "name" and self._shape(x) != "scalar"]
        for entry in (x for x in walk(operator.parts[0]) if x.kind in ("name", "subscript")):
            for whole, indices in self._wholes(entry, wholes) if self._shape(entry) == "scalar" else ():
                if len(indices) == len(axes := _AXES[self._shape(whole)]):
                    for axis in (axis for axis, index in zip(axes, indices, strict=True) if index == i):
                        self._lengths[whole, axis].add(length)
                        self._stems |= {whole: entry.value} if entry.kind == "name" else {}

    def _wholes(self, entry: PaperTerm, names: list[PaperTerm]) -> Iterator[tuple[PaperTerm, tuple[PaperTerm, ...]]]:
        """Those of which it may be an entry, each with its indices."""
        if entry.kind == "subscript":
            yield entry.parts[0], _indices_of(entry)
        for whole in (x for x in names if entry.kind == "name" and self._may_spell(x, entry.value, names)):
            start = len(whole.parts) - ("^{()}" in whole.value)
            indices = entry.parts[start : start + len(entry.parts) - len(whole.parts)]
            if _indexed(whole, indices).parts == entry.parts:
                yield whole, indices

    def _may_spell(self, name: PaperTerm, entry: str, names: list[PaperTerm]) -> bool:
        """The entries of a bold x, or of A, may be xᵢ and aᵢⱼ.

        The two letters must depend on nothing and vary alike, and no other whole may have those entries.
        """
        kinds, whole, shape = self._site.kinds, name.value, self._shape(name)
        alike = (x for x in (*names, name._replace(value=entry)) if x.value != whole and self._shape(x) == shape)
        if whole != entry and any(entry in _spellings(x.value) and len(x.parts) == len(name.parts) for x in alike):
            return False
        is_free = {whole, entry}.isdisjoint({*self._bound, *kinds.traits.mentions})
        is_alike = is_free and (kinds.main is None or kinds.is_parameter(whole) == kinds.is_parameter(entry))
        return whole == entry or (is_alike and entry in _spellings(whole))

    def _read_lists(self, stems: frozenset[str]) -> None:
        """What is stated as y = (y₁, …, yₙ) or X = [x₁, …, xₙ]ᵀ, where the link has both the whole and its items."""
        anywhere = Enclosing(self._bound, is_under_mean=True)
        for fact in self._site.facts():
            if fact.term.value not in ("=", ":=") or fact.conditions or fact.variables or DOTS not in walk(fact.term):
                continue
            whole, value = fact.term.parts
            with suppress(LookupError, NotUnderstood, ValueError):
                is_turned = value.kind == "transpose"
                axis, items = _items(value.parts[0] if is_turned else value)
                (run,) = folded(r"\sum", items)
                if run.kind != "operator" or not (span := _range_of(run)):
                    continue
                (i, length), item = span, run.parts[0]
                shapes = self._shape(whole), self._shape(item)
                if shapes == ("vector", "scalar"):
                    axis = 0
                elif shapes != ("matrix", "vector" if axis else "row"):
                    continue
                elif is_turned:
                    axis, item = 1 - axis, node("transpose", item)
                is_fixed = anywhere.admits(fact, self._site.kinds.traits)
                is_fixed &= not hidden_in(item, frozenset({i.value}), self._site.kinds.traits)
                if is_fixed and whole in self._parts and stems_in(item) - {i.value} <= stems:
                    self._lists[whole, axis] = item, i, because(fact)
                    self._lengths[whole, axis].add(length)

    def throughout(self, term: PaperTerm, is_whole: bool = True) -> PaperTerm:
        places = {at for at, scope in parts_with_scopes(term, Enclosing()) if not scope.is_under_derivative}
        parts = (
            self.throughout(x, not is_labelled_bracket(term)) if at in places else x for at, x in enumerate(term.parts)
        )
        term, grounds = term._replace(parts=tuple(parts)), self.grounds
        with suppress(LookupError):
            return self._expanded(term) if is_whole else term
        self.grounds = grounds
        return term

    def _expanded(self, term: PaperTerm) -> PaperTerm:
        (kind, value, parts), shapes = term, [self._shape(x) for x in term.parts]
        if kind == "product" and len(shapes) - shapes.count("scalar") > 1:
            return self._at(term, (None, None))
        if term[:2] == ("bracket", "⟨") and shapes in (["vector"] * 2, ["matrix"] * 2):
            return self._over_entries(r"\sum", node("hadamard", *parts), lambda x: x)
        if kind == "trace" and shapes == ["matrix"]:
            i = next(self._fresh)
            return self._over(r"\sum", i, self._at(parts[0], (i, i)), (parts[0], 0), (parts[0], 1))
        if kind == "subscript" and shapes[0] in ("vector", "matrix") and not is_labelled_bracket(term):
            indices = _indices_of(term)
            if len(indices) == len(_AXES[shapes[0]]) and all(map(_is_index, indices)):
                return self._at(parts[0], (indices[0], (*indices, None)[1]))
        order = (shapes[0], value or "2" * self._site.is_euclidean) if kind == "norm" else None
        if order in (("vector", "2"), ("matrix", "F")):
            squares = self._over_entries(r"\sum", parts[0], lambda x: node("power", x, TWO))
            return PaperTerm("function", r"\sqrt", (squares,))
        if order in (("vector", "1"), ("vector", r"\infty")):
            sign = r"\sum" if value == "1" else r"\max"
            return self._over_entries(sign, parts[0], lambda x: PaperTerm("bracket", "|", (x,)))
        return term

    def _over_entries(self, sign: str, term: PaperTerm, function: Callable[[PaperTerm], PaperTerm]) -> PaperTerm:
        i, j = next(self._fresh), next(self._fresh) if self._shape(term) == "matrix" else None
        body = function(self._at(term, (i, j)))
        return self._over(sign, i, self._over(sign, j, body, (term, 1)) if j else body, (term, 0))

    def _over(self, sign: str, i: PaperTerm, body: PaperTerm, *axes: tuple[PaperTerm, int]) -> PaperTerm:
        """Along axes that have one length. Where that is not the declared one, the link leaves entries out."""
        owners = [each for axis in axes for each in self._owners(*axis)]
        lengths = {x for each in owners for x in self._lengths[each]}
        if len(lengths) != 1:
            raise LookupError
        (length,), declared = lengths, set()
        for whole, axis in owners:
            sizes = self._site.kinds.traits.dimensions.get(family_of(whole), ()) if whole.kind == "name" else ()
            declared |= set(sizes[axis : axis + 1]) if len(sizes) == len(_AXES[self._shape(whole)]) else set()
        if length != _ALL and declared - {length}:
            raise LookupError
        is_declared = length in declared and any(self._site.kinds.sizes(whole) for whole, _ in owners)
        is_declared |= any(whole in self._diagonals.lengths for whole, _ in owners)
        if not is_declared and not any(each in self._lists for each in owners):
            if length not in (_ALL, *declared) and length.kind not in ("name", "number"):  # d - 1 leaves one out
                raise LookupError
            whole, axis = next(each for each in owners if self._lengths[each])
            things = "entries" if self._shape(whole) != "matrix" else "columns" if axis else "rows"
            needs = rf"{latex(whole)} \text{{ to have }} {latex(length)} \text{{ {things}}}"
            everything = rf"\text{{an index without limits to run over all {things} of }} {latex(whole)}"
            self.grounds += because(presumed=[everything if length == _ALL else needs])
        where = node("list", i if length == _ALL else PaperTerm("relation", "=", (i, ONE)))
        return PaperTerm("operator", sign, (body, where, _ALL if length == _ALL else node("list", length)))

    def _owners(self, term: PaperTerm, axis: int) -> Iterator[tuple[PaperTerm, int]]:
        """It and its parts that have this same axis."""
        yield term, axis
        parts = [x for x in term.parts if self._shape(x) != "scalar"]
        if term.kind == "transpose":
            yield from self._owners(term.parts[0], 1 - axis)
        elif term in self._diagonals or term.kind in (*_ENTRYWISE, "fraction") or is_linear_operator(term):
            yield from (each for x in parts for each in self._owners(x, axis))
        elif term.kind == "product" and parts:
            yield from self._owners(parts[-axis], axis)

    def _at(self, term: PaperTerm, indices: Indices) -> PaperTerm:
        """Its entry, its row or its column."""
        (kind, _, parts), shape = term, self._shape(term)
        if any(index and axis not in _AXES[shape] for axis, index in enumerate(indices)):
            raise LookupError
        if indices[0] and indices[0] == indices[1] and term in self._diagonals:
            return self._on_diagonal(term, indices[0])
        if kind == "product":
            return self._of_product(term, indices)
        if not (given := tuple(filter(None, indices))):
            return term
        if kind == "transpose" and self._shape(parts[0]) != "scalar":
            found = self._at(parts[0], indices[::-1])
            return found if self._shape(found) == "scalar" else node("transpose", found)
        is_entry = len(given) == len(_AXES[shape])
        if kind in _ENTRYWISE and all(self._shape(x) == shape for x in parts) and (is_entry or kind != "hadamard"):
            return node("product" if kind == "hadamard" else kind, *(self._at(x, indices) for x in parts))
        if (kind == "fraction" and self._shape(parts[1]) == "scalar") or self._commutes(term, given):
            return term._replace(parts=(self._at(parts[0], indices), *parts[1:]))
        for axis, index in enumerate(indices):
            if index and (term, axis) in self._lists:
                item, i, grounds = self._lists[term, axis]
                self.grounds += grounds
                return self._at(substituted(item, {i: index}), (indices[0], None) if axis else (None, indices[1]))
        if not is_entry or is_identity(term):
            raise LookupError
        return self._entry(term, given)

    def _on_diagonal(self, matrix: PaperTerm, i: PaperTerm | None) -> PaperTerm:
        if i is None:
            raise LookupError
        entry, grounds = self._diagonals.entry(matrix, i)
        self.grounds += grounds
        return entry

    def _commutes(self, term: PaperTerm, indices: tuple[PaperTerm, ...]) -> bool:
        """Whether it is a sum or a mean that leaves these indices alone."""
        stems, kinds = stems_in(node("list", *indices)), self._site.kinds
        is_fixed = term.kind != "mean" or all(x.endswith("*}") or kinds.is_parameter(x) for x in stems)
        is_free = stems.isdisjoint(x.value for part in term.parts[1:] for x in walk(part))
        return is_linear_operator(term) and is_fixed and is_free

    def _entry(self, whole: PaperTerm, indices: tuple[PaperTerm, ...]) -> PaperTerm:
        name = _indexed(whole, indices)._replace(value=self._stems.get(whole, whole.value))
        is_plain = name.value == whole.value and len(whole.parts) == ("^{()}" in whole.value)
        if whole.kind != "name" or self._shape(name) != "scalar" or not (is_plain or whole in self._stems):
            return node("subscript", whole, indices[0] if len(indices) == 1 else node("list", *indices))
        if not is_plain:
            letters = (PaperTerm("name", x) for x in "klrsij" if x not in stems_in(whole))
            usual = latex(_indexed(whole, tuple(next(letters) for _ in indices))._replace(value=name.value))
            self.grounds += because(presumed=[rf"{usual} \text{{ to be the entries of }} {latex(whole)}"])
        return name

    def _of_product(self, term: PaperTerm, indices: Indices) -> PaperTerm:
        numbers = [x for x in term.parts if self._shape(x) == "scalar"]
        factors = [x for x in term.parts if self._shape(x) != "scalar"]
        if not factors or not re.fullmatch("r?(?:m|vr)*v?", "".join(self._shape(x)[0] for x in factors)):
            raise LookupError
        if (rest := [x for x in factors if not is_identity(x) or self._shape(x) != "matrix"]) and rest != factors:
            self.grounds += because(
                presumed=[rf"{latex(x)} \text{{ to be the identity}}" for x in factors if x not in rest]
            )
            factors = rest
        between: list[list[PaperTerm]] = [[]]  # the diagonal factors around each other one, which keep its indices
        for x in factors:
            between[-1].append(x) if x in self._diagonals else between.append([])
        if not (factors := [x for x in factors if x not in self._diagonals]):
            raise LookupError
        joints = [
            ((one, 1), (other, 0), *((x, 0) for x in between[at]))
            for at, (one, other) in enumerate(pairwise(factors), 1)
        ]
        inner = [
            next(self._fresh)
            if self._shape(joint[0][0]) != "vector"
            and any(self._lengths[x] for each in joint for x in self._owners(*each))
            else None
            for joint in joints
        ]
        slots = [indices[0], *inner, indices[1]]
        numbers += [self._on_diagonal(x, i) for each, i in zip(between, slots, strict=True) for x in each]
        ends = pairwise(slots)
        found = node("product", *numbers, *(self._at(x, each) for x, each in zip(factors, ends, strict=True)))
        for i, joint in zip(inner, joints, strict=True):
            found = self._over(r"\sum", i, found, *joint) if i else found
        return found if any(indices) or any(inner) else term


def _spellings(stem: str) -> tuple[str, str]:
    plain = re.sub(r"\\(?:mathbf|vec)\{(\\?\w+)\}", r"\1", stem)
    return plain, plain.lower()


def _range_of(operator: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    """Its index and its length, if it runs from 1 or has no limits."""
    where, over = operator.parts[1].parts, operator.parts[2].parts
    if len(where) != 1 or not is_letter(i := (*where[0].parts, where[0])[0]):
        return None
    if where[0] == i and not over:
        return i, _ALL
    if where[0] == PaperTerm("relation", "=", (i, ONE)) and len(over) == 1 and over[0].kind != "constant":
        return i, over[0]
    is_counted = where[0].value == "in" and where[0].parts[1].value == "[]" and len(where[0].parts[1].parts) == 1
    return (i, where[0].parts[1].parts[0]) if is_counted else None


def _items(listed: PaperTerm) -> tuple[int, tuple[PaperTerm, ...]]:
    """The axis along which it lists things, and those."""
    if listed.kind == "array" and len(listed.parts[0].parts) == 1:
        return 0, tuple(row.parts[0] for row in listed.parts)
    if listed.kind == "array" and len(listed.parts) == 1:
        return 1, listed.parts[0].parts
    if listed.kind == "list" or listed[:2] in (("bracket", "()"), ("bracket", "[]")):
        return 1, listed.parts
    raise LookupError


def _indices_of(entry: PaperTerm) -> tuple[PaperTerm, ...]:
    return entry.parts[1].parts if entry.parts[1].kind == "list" else entry.parts[1:]


def _is_index(term: PaperTerm) -> bool:
    return term.kind == "number" or (is_letter(term) and term.value in INDEX_LETTERS | {r"\ell"})


def _indexed(whole: PaperTerm, indices: tuple[PaperTerm, ...]) -> PaperTerm:
    """They follow its own subscripts."""
    end = len(whole.parts) - ("^{()}" in whole.value)
    return whole._replace(parts=(*whole.parts[:end], *indices, *whole.parts[end:]))
