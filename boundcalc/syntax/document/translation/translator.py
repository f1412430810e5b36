"""From the tree of a paper's formula to text in the formula language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundcalc.errors import BoundcalcError
from boundcalc.expressions.vocabulary import RELATIONS
from boundcalc.syntax.document.terms import PaperTerm, latex, stems_in, walk
from boundcalc.syntax.document.translation import linear, operators
from boundcalc.syntax.document.translation.kinds import family_of, is_count, is_linear_operator
from boundcalc.syntax.document.translation.names import Namer, Untranslatable

ORDERS = ("<~", ">~", "≍")
_CONSTANTS = {"e": "e", r"\pi": "pi", r"\infty": "oo"}
_FUNCTIONS = {"!": "factorial", r"\binom": "binomial"}
_BRACKETS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_KNOWN_CALLS = {
    (r"\Gamma", 1): "Gamma",
    (r"\mathrm{kl}", 2): "kl",
    (r"\mathrm{sgn}", 1): "sign",
    (r"\mathrm{sign}", 1): "sign",
}
BIG_O = ("O", r"\mathcal{O}", r"\mathrm{O}")
SOFT_O = (r"\tilde{O}", r"\tilde{\mathcal{O}}", r"\mathcal{\tilde{O}}", r"\tilde{\mathrm{O}}")
_ORDER_SYMBOL = re.compile(r"(?:\\\w+\{)*(?:[Oo]|\\(?:var)?(?:Omega|Theta)|\\omega)\}*(?:\^.*)?")  # in any font
_POLYNOMIAL = re.compile(r"\\\w+\{poly(?:log)?\}", re.IGNORECASE)
_NUMBER_SETS = {r"\mathbb{R}": "", r"\mathbb{Z}": "", r"\mathbb{N}": ">= 0", r"\mathbb{N}^{*}": ">= 1"}
_NUMBER_SETS |= {r"{\mathbb{R}_{+}}": ">= 0", r"{\mathbb{N}_{+}}": ">= 1", r"{\mathbb{Z}_{+}}": ">= 0"}


def is_order(term: PaperTerm) -> bool:
    """Whether it hides a constant."""
    return any(part.value in ORDERS or is_order_symbol(part) for part in walk(term))


def is_order_symbol(term: PaperTerm) -> bool:
    """Whether it is O(g), ω(g), poly(n) or the like, which may be another quantity each time that it is written."""
    kind, value, parts = term
    if kind == "product":
        return "p o l " in " ".join(part.value for part in parts)
    if kind != "call":
        return kind == "name" and bool(_POLYNOMIAL.fullmatch(value))
    if parts[0].value == r"\omega" and parts[1].kind == "name" and parts[1].value in set("uvwxyz"):
        return False  # a function of a point
    return bool(_ORDER_SYMBOL.fullmatch(parts[0].value) or _POLYNOMIAL.fullmatch(parts[0].value))


def has_other_order(term: PaperTerm) -> bool:
    """Whether it has such a symbol that the formula language lacks. No proof may rest on its translation."""
    return any(is_order_symbol(part) and not _is_big_o(part) for part in walk(term))


def _is_big_o(term: PaperTerm) -> bool:
    return term.kind == "call" and term.parts[0].value in BIG_O and not term.parts[0].parts


class Translator(Namer):
    def statement(
        self, term: PaperTerm, conditions: Sequence[PaperTerm] = (), variables: Sequence[PaperTerm] = ()
    ) -> str:
        """That the term holds for all values of the variables that meet the conditions."""
        self.is_loose = self.is_guess = self.has_unknown = False
        if not self.kinds.traits.complex.isdisjoint(stems_in(term)):
            raise BoundcalcError("complex numbers are not read")
        values: dict[str, str] = {}
        for x in variables:
            with self.binding(values):
                values[x.value] = self.fresh(x.value)
        try:
            with self.binding(values):
                text = self._relation(term, is_claim=True) if term.kind == "relation" else self.condition(term)
                text = f"({' and '.join(map(self.condition, conditions))}) => {text}" if conditions else text
        except Untranslatable:
            raise BoundcalcError("its sides are not numbers, nor vectors or matrices that are equated") from None
        for x in variables:
            values[x.value] += " in Z" * is_count(x, term, self.kinds.traits)
        return f"for all {', '.join(values.values())}: {text}" if values else text

    def number(self, term: PaperTerm) -> str:
        try:
            return self._number(term)
        except Untranslatable:
            return self.unknown(term)

    def _number(self, term: PaperTerm) -> str:
        kind, value, parts = term
        if kind == "number":
            return value
        if kind == "constant":
            return _CONSTANTS[value]
        if kind == "entry":
            return self._coordinate(parts[0])
        if kind == "name":
            self.is_loose |= self.kinds.shape(term) != "scalar" or (value, 0) in self.kinds.shapes
            return self.symbol(term)
        if self.kinds.shape(term) != "scalar":
            raise Untranslatable
        if kind == "guess":
            self.is_guess = True
            return self.number(parts[0])
        if is_order_symbol(term) and not _is_big_o(term):
            raise Untranslatable
        if kind == "call":
            return self._call(parts[0], list(parts[1:]))
        if kind == "operator" and value not in (r"\bigcup", r"\bigcap"):
            return operators.operator(self, term)
        if kind == "mean":
            return operators.mean(self, term)
        if kind == "indicator":
            return f"indicator({self.condition(parts[0])})"
        if kind == "norm":
            return linear.norm(self, term)
        if kind == "bracket":
            return self._bracket(term)
        if kind == "power" and parts[0].kind == "norm" and parts[1] == PaperTerm("number", "2"):
            return linear.squared_norm(self, parts[0]) or f"({linear.norm(self, parts[0])}^2)"
        if any(self.kinds.shape(part) != "scalar" for part in parts):
            if kind != "product":
                raise Untranslatable
            return linear.scalar_product(self, term)
        if kind == "function":
            return f"{_FUNCTIONS.get(value, value[1:])}({', '.join(map(self.number, parts))})"
        if kind == "negative":
            return f"(-{self.number(parts[0])})"
        if kind not in ("sum", "product", "fraction", "power"):
            raise Untranslatable
        if kind == "power" and parts[0].value == "e" and parts[0].kind == "constant":
            return f"exp({self.number(parts[1])})"
        sign = {"sum": " + ", "product": "*", "fraction": "/", "power": "^"}[kind]
        return f"({sign.join(f'({self.number(part)})' for part in parts)})"

    def _call(self, head: PaperTerm, arguments: list[PaperTerm]) -> str:
        known = "O" if head.value in BIG_O else _KNOWN_CALLS.get((head.value, len(arguments)))
        if known and not head.parts and head.value not in self.kinds.traits.mentions:
            return f"{known}({', '.join(map(self.number, arguments))})"
        return self.applied(head, arguments, self.hidden(frozenset({head.value}) - self.kinds.traits.regular))

    def _bracket(self, term: PaperTerm) -> str:
        _, value, parts = term
        if value == "⟨" and len(parts) == 2:
            return linear.inner_product(self, *parts)
        if len(parts) != 1 or self.kinds.shape(parts[0]) != "scalar" or value == "⟨":
            raise Untranslatable
        (inside,) = parts
        if value == "|" and ("index set", inside) in self.names:
            return f"size({self.names['index set', inside]})"
        if (
            value == "|"
            and inside.kind == "name"
            and (("members", inside) in self.names or "mathcal" in inside.value)
            and stems_in(inside).isdisjoint(self.bound)
        ):
            return operators.size_of(self, inside)
        if value not in _BRACKETS and inside.kind == "name":  # one letter needs no grouping
            raise Untranslatable
        return f"{_BRACKETS.get(value, '')}({self.number(inside)})"

    def condition(self, term: PaperTerm) -> str:
        kind, value, parts = term
        with suppress(Untranslatable):
            if kind == "relation":
                return self._relation(term)
            if kind in ("and", "or", "list"):
                return f"({(' or ' if kind == 'or' else ' and ').join(map(self.condition, parts))})"
            if kind == "guess" or (kind == "bracket" and value == r"\{" and len(parts) == 1):
                return self.condition(parts[0])
            if kind == "power" and latex(parts[1]) in ("c", "C", r"\mathrm{c}", r"\complement"):
                return f"(not {self.condition(parts[0])})"
            if kind == "operator" and value in (r"\bigcup", r"\bigcap"):
                return operators.operator(self, term)
        return f"({self.unknown(term, 'event')} > 0)"

    def _relation(self, term: PaperTerm, is_claim: bool = False) -> str:
        (left, right), sign = term.parts, "=" if term.value in (":=", "=:") else term.value
        shapes = {self.kinds.shape(side) for side in term.parts if side != PaperTerm("number", "0")}
        if sign == "in":
            return self._member(left, right, is_claim)
        if sign not in RELATIONS and not (sign in ORDERS and is_claim):
            if is_claim:
                raise BoundcalcError(f"the relation {sign} is not read")
            raise Untranslatable
        if shapes <= {"scalar"}:
            return f"({self.number(left)} {sign} {self.number(right)})"
        if sign == "=" and len(shapes) == 1:
            with suppress(Untranslatable):
                return self._equated(left, right, shapes.pop(), is_claim)
        if sign == "=":
            return f"({self._coordinate(left)} = {self._coordinate(right)})"
        self.is_loose = self.has_unknown = True
        return f"({self.unknown(left)} {sign} {self.unknown(right)})"

    def _equated(self, left: PaperTerm, right: PaperTerm, shape: str, is_claim: bool) -> str:
        """Two matrices are equal if they agree on an arbitrary vector."""
        if shape == "matrix" and not is_claim:
            raise Untranslatable
        frame = {"vector": "{}", "row": "transpose({})"}.get(shape) or "{}*" + self.name("any vector", "v", "vector")
        self.is_loose |= shape == "matrix"
        sides = (
            "0" if side == PaperTerm("number", "0") else frame.format(linear.linear(self, side))
            for side in (left, right)
        )
        return f"({' = '.join(sides)})"

    def _coordinate(self, term: PaperTerm) -> str:
        """An arbitrary entry of a vector or a matrix, which is linear in it."""
        kind, _, parts = term
        vectors = [part for part in parts if self.kinds.shape(part) != "scalar"]
        self.is_loose = True
        if term == PaperTerm("number", "0"):
            return "0"
        if (kind in ("sum", "negative") and len(vectors) == len(parts)) or (kind == "product" and len(vectors) == 1):
            entries = (PaperTerm("entry", "", (part,)) if part in vectors else part for part in parts)
            return self.number(term._replace(parts=tuple(entries)))
        if (
            vectors[:1] == list(parts[:1])
            and vectors
            and (kind == "fraction" and len(vectors) == 1 or is_linear_operator(term))
        ):
            return self.number(term._replace(parts=(PaperTerm("entry", "", parts[:1]), *parts[1:])))
        return self.unknown(term, "entry")

    def _member(self, value: PaperTerm, members: PaperTerm, is_claim: bool) -> str:
        if members.kind == "bracket" and self.kinds.shape(value) == "scalar":
            x, ends = self.number(value), members.parts
            if len(ends) == 2 and members.value[0] in "([":
                lower, upper = map(self.number, ends)
                return f"({x} in {members.value[0]}{lower}, {upper}{members.value[1]})"
            if members.value == "[]" and len(ends) == 1 and (is_claim or value.value in self.bound):
                self.integers |= {x} if is_claim else set()
                return f"(1 <= {x} <= {self.number(ends[0])})"
            if members.value == r"\{" and all(each.kind in ("number", "negative") for each in ends):
                return f"({' or '.join(f'{x} = {self.number(each)}' for each in ends)})"
        if latex(members) in _NUMBER_SETS and (is_claim or "R" in members.value):
            x = self.number(value)
            self.integers |= set() if "R" in members.value else {x}
            return f"({x} {_NUMBER_SETS[latex(members)] or '= ' + x})"
        if members.kind != "name" or value.kind != "name" or not stems_in(members).isdisjoint(self.bound):
            raise Untranslatable
        if not (x := self.symbol(value)).isidentifier() or "random" in self.declared[x]:
            raise Untranslatable
        self.is_loose = True
        return f"({x} in {operators.class_of(self, members)})"

    def properties(self, term: PaperTerm) -> Iterator[str]:
        """The declarations that a property in words makes of the names that have been given out so far."""
        _, word, (name, *rest) = term
        heads = {text: key for key, text in self.names.items() if isinstance(key, tuple)}
        if word == "integer":
            self.integers |= {text for text, key in heads.items() if key == ("number", name)}
        elif word == "independent" and (self.kinds.main or "").endswith("|"):
            keys = [("number", each) for each in term.parts] if rest else [("sequence", family_of(name))]
            found = [
                self.names[key] for key in keys if key in self.names and "random" in self.declared[self.names[key]]
            ]
            if len(found) > bool(rest):
                yield f"{', '.join(found)} independent"
        elif word == "values":
            for text, key in heads.items():
                if key[0] == "function" and key[1] == name:
                    points = ", ".join(self.name(("argument", at), "y") for at in range(key[2] + key[-1]))
                    yield f"for all {points}: {self.number(rest[0])} <= {text}({points}) <= {self.number(rest[1])}"
        elif (key := ("function", name, 1, 1, 0)) in self.names:
            yield f"{self.names[key]} {word}" + "".join(f"({self.number(each)})" for each in rest)
