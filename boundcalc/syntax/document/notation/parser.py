"""Recursive descent through a formula: conditions, sums, products and their factors."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from boundcalc.errors import BoundcalcError
from boundcalc.expressions import limits
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation import arrays, calls, derivatives, ellipses, means, operators, scripts
from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood, split, unknown
from boundcalc.syntax.document.notation.grammar import FUNCTIONS, NONE, OPERATORS, PaperGrammar, guessed
from boundcalc.syntax.document.notation.groups import WORD, Group, Item, nested
from boundcalc.syntax.document.terms import DOTS, PaperTerm, node

_INFIX = signs.commands(
    r"oplus setminus backslash mod bmod pmod pm mp mid parallel : ; , over choose exists"
    r" \words@ forall $ Rightarrow implies iff Leftrightarrow rightsquigarrow"
)
_PREFIX = signs.commands("nabla partial det arg int iint oint dim bigotimes bigoplus Re Im #") | set(operators.BINDERS)
_CHANGING = re.compile(r"(?:\\hat\{)?(?:\\theta|\\beta|[wxyzW])\}?")  # after Δ, these make the name of an increment
_LEFT_OUT = re.compile(
    r"\\mathrm\{(?:consts?\.?|\w*constant\w*|cs?te?|[hl]\.?o\.?t\.?|(?:high|low|small)(?:er)?-?order\w*|\w*terms\w*"
    r"|\w+erbound|negl(?:igible)?|polylog|small(?:errors?)?|errorterm|remainder\w*|something\w*|stuff)\}",
    re.IGNORECASE,
)
_DIVISORS = signs.commands("sigma lambda eta delta epsilon varepsilon pi alpha beta gamma") | set("nmdkKLNTe")
_STACKED = {r"\over": r"\frac", r"\choose": r"\binom"}
_PARTS = ("I", "II", "III", "IV")  # in brackets, these name parts of a formula


def parse(texts: Sequence[str], numbers: Collection[str] = (), functions: Collection[str] = ()) -> PaperTerm:
    """`numbers` and `functions` are the stems that are known to be such. A bracket may be a function, as [x] is."""
    items = nested(texts)
    items = items[:-1] if items[-1:] == [r"\cdot"] else items  # a raised full stop
    if not items:
        raise BoundcalcError("a side is empty")
    if (
        isinstance(items[-1], str)
        and (items[-1] in signs.OPERATIONS or items[-1] in "^_")
        and items[-2:-1] not in (["^"], ["_"])
    ):
        raise BoundcalcError(f"nothing follows {items[-1]}")
    if re.search(
        r"(?:(?<!int)_\{?|[A-Zd](?:_\w|_\{[^{}]*\})?\^\{?)\\pi(?![a-z/])", "".join(texts)
    ):  # an index, and so no constant
        numbers = {*numbers, r"\pi"}
    try:
        return means.with_ranges_unread(_Parser(numbers, functions).any(items))
    except NotUnderstood:
        raise BoundcalcError("a command lacks its argument") from None
    except RecursionError:
        raise BoundcalcError(f"a formula may nest at most {limits.MAX_NESTING} deep") from None


def roles_in(term: PaperTerm) -> tuple[set[str], set[str]]:
    """The stems that stand alone as operands, and those that are called with arguments which no product would have."""
    alone, called = set[str](), set[str]()

    def visit(part: PaperTerm) -> None:
        if part.kind == "name":
            alone.add(part.value)
        elif part.kind == "call":
            if len(part.parts) > 2 or part.parts[1].kind in ("name", "number"):
                called.add(part.parts[0].value)
            for argument in part.parts[1:]:
                if argument.kind != "name":
                    visit(argument)
        elif part.kind != "unknown" and not (part.kind == "derivative" and part.parts[0].kind == "name"):
            for inner in part.parts[: 1 if part.kind in ("mean", "derivative") else None]:
                visit(inner)

    visit(term)
    return alone, called


def _is_numeric_fraction(cursor: Cursor) -> bool:
    if cursor.peek() != r"\frac":
        return False
    start, cursor.at = cursor.at, cursor.at + 1
    digits, cursor.at = [*cursor.argument(), *cursor.argument()], start
    return all(isinstance(each, str) and each.isdecimal() for each in digits)


class _Parser(PaperGrammar):
    def any(self, items: Sequence[Item]) -> PaperTerm:
        try:
            return self._any(items)
        except NotUnderstood:
            return unknown(items)

    def _any(self, items: Sequence[Item]) -> PaperTerm:
        if items and items[0] in (r"\exists", r"\forall"):
            return self._quantified(items)
        if "," in items:
            return self.listed(items)
        has_relations = sum(isinstance(each, str) and each in signs.RELATIONS for each in items) > 1
        for kind, marks in ("or", (r"\cup", r"\vee", WORD + "or")), ("and", (r"\cap", r"\wedge", WORD + "and")):
            pieces, _ = split(items, marks if has_relations else marks[::2])
            if len(pieces) > 1:
                return node(kind, *map(self.any, pieces))
        sides, found = split(items, signs.RELATIONS)
        if found:
            terms = [self._side(side, sign) for side, sign in zip(sides, ["", *found], strict=True)]
            terms, found = ellipses.bridged(terms, [signs.RELATIONS[each] for each in found])
            links = [PaperTerm("relation", s, (a, b)) for a, s, b in zip(terms, found, terms[1:], strict=False)]
            return links[0] if len(links) == 1 else node("and", *links)
        halves, found = split(items, _STACKED)
        if len(found) == 1 and all(halves):
            return self.any([_STACKED[found[0]], *(Group("{", each, "}") for each in halves)])
        if not items or any(isinstance(each, str) and each in _INFIX for each in items):
            raise NotUnderstood
        cursor = Cursor(items, self.listed)
        return self._sum(cursor)

    def _quantified(self, items: Sequence[Item]) -> PaperTerm:
        """The range ends at the next quantifier, else at a colon or a comma. That of ∃ s < t ≤ n binds both letters."""
        end = next((at for at in range(2, len(items)) if items[at] in (r"\exists", r"\forall")), 0)
        if end and ":" not in items[: end - 1]:
            where, body = list(items[1 : end - (items[end - 1] in (",", ":"))]), [list(items[end:])]
        else:
            (where, *body), _ = split(items[1:], (":",) if ":" in items else (",",))
        ranges = self.listed(where)
        if len(body) != 1 or (end and "," in where):  # that comma may end the range
            raise NotUnderstood
        is_chain = [each.kind for each in ranges.parts] == ["and"]
        if is_chain and where[1] in ("<", r"\le") and f"{where[0]}{where[2]}" in ("ij", "jk", "kl", "st"):
            ranges = node("list", self.any(where[:1]), *ranges.parts)
        sign = r"\bigcup" if items[0] == r"\exists" else r"\bigcap"
        return PaperTerm("operator", sign, (self.any(body[0]), ranges, NONE))

    def _side(self, items: list[Item], sign: str) -> PaperTerm:
        """After ∈, the square brackets of [n − 1] do not group."""
        term, first = self.any(items), items[0] if len(items) == 1 else ""
        is_square = isinstance(first, Group) and first.opener + first.closer == "[]"
        is_range = is_square and sign in (r"\in", r"\notin") and term.kind not in ("bracket", "unknown")
        return PaperTerm("bracket", "[]", (term,)) if is_range else term

    def _sum(self, cursor: Cursor) -> PaperTerm:
        terms = cursor.earlier
        terms.append(self.signed(cursor))
        while cursor.peek() in ("+", "-"):
            terms.append(self.signed(cursor))
        if cursor.peek():
            raise NotUnderstood
        is_disputed = len(terms) > 1 and any(each in (r"\vee", r"\wedge") for each in cursor.items)
        if len(terms) > 1 and r"\dots" in cursor.items:
            for at, term in enumerate(terms):  # the dots have the sign of the terms around them
                if term in (DOTS, node("negative", DOTS)):
                    if at == 0 or (term.kind == "negative") != (terms[at - 1].kind == "negative"):
                        raise NotUnderstood
                    terms[at] = DOTS
            terms = ellipses.series(terms) if terms[-1] == DOTS else ellipses.folded(r"\sum", terms)
        return guessed(terms[0] if len(terms) == 1 else node("sum", *terms), is_disputed)

    def signed(self, cursor: Cursor) -> PaperTerm:
        is_negative, is_first = False, cursor.at == 0
        while cursor.peek() in ("+", "-"):
            is_negative ^= cursor.take() == "-"
        term = self._entrywise(cursor)
        if is_negative and is_first and cursor.peek() in (r"\vee", r"\wedge"):  # −1 ∨ x is max(−1, x)
            term, is_negative = node("guess", node("negative", term)), False
        while cursor.peek() in (r"\vee", r"\wedge"):
            sign = r"\max" if cursor.take() == r"\vee" else r"\min"
            term = PaperTerm("function", sign, (term, self._entrywise(cursor)))
        return node("negative", term) if is_negative else term

    def _entrywise(self, cursor: Cursor) -> PaperTerm:
        """A Hadamard or tensor product. A term with a composition in it is unknown."""
        start = cursor.at
        cursor.skip_term()
        items = cursor.items[start : cursor.at]
        found = set(split(items, (*scripts.ENTRYWISE, r"\circ", r"\bullet"))[1])
        is_unread = found - scripts.ENTRYWISE.keys() or self._is_no_product(items)
        if len(found) > 1 or is_unread or (found and r"\dots" in items):
            if any(each in (*OPERATORS, r"\int", *operators.BINDERS) for each in items):
                raise NotUnderstood  # later terms may stand under the sign
            return unknown(items)
        cursor.at = start
        operands = [self.product(cursor)]
        while cursor.peek() in scripts.ENTRYWISE:
            kind = scripts.ENTRYWISE[str(cursor.take())]
            operands.append(self.product(cursor))
        return operands[0] if len(operands) == 1 else node(kind, *operands)

    def _is_no_product(self, items: list[Item]) -> bool:
        """Whether it has a convolution f * g, a derivative dy/dx, or 1/2n, which may be n/2 or 1/(2n)."""
        texts = [each if isinstance(each, str) else each.opener for each in items]
        for at in range(1, len(texts) - 1):
            before, after, last = texts[at - 1], texts[at + 1], "".join(texts[at + 2 : at + 3])
            if texts[at] == "*" and self.may_be_function(before) and self.may_be_function(after):
                return True
            if texts[at] == "/" and after == "d" == "".join(texts[max(at - 2, 0) : at - 1]) and last.isalpha():
                return True
            is_short = (
                texts[at] == "/" and before.isdecimal() and after.isdecimal() and "^" not in texts[max(at - 2, 0) : at]
            )
            if is_short and last in _DIVISORS and all(each.isdecimal() for each in texts[:at]):
                return True
        return False

    def product(self, cursor: Cursor, stop: Collection[str] = ()) -> PaperTerm:
        factors: list[PaperTerm] = []
        start = cursor.at
        while not cursor.ends_product() and not (
            factors and (cursor.peek() in stop or (stop and self._is_mean(cursor)))
        ):
            if cursor.peek() in (r"\cdot", r"\times", "*") and factors:
                cursor.take()
                factors.append(self.signed(cursor) if cursor.peek() == "-" else self.factor(cursor))
            elif cursor.peek() == "/" and factors:
                cursor.take()
                factors = [self._quotient(factors, cursor)]
            else:
                before = cursor.at
                try:
                    factors.append(self.factor(cursor))
                except NotUnderstood:  # it may act on all that follows, and an unknown command on what came before too
                    if r"\dots" in cursor.items:
                        raise
                    first = cursor.items[before]
                    if not (isinstance(first, Group) or first in _PREFIX or first[0] == WORD or first == r"\frac"):
                        factors = factors[:1] if factors and factors[0].kind == "number" else []
                        before = start + (len(factors[0].value) if factors else 0)
                    cursor.at = before
                    cursor.skip_term()
                    factors.append(unknown(cursor.items[before : cursor.at]))
        if not factors:
            raise NotUnderstood
        factors = ellipses.folded(r"\prod", means.distributed(factors)) if len(factors) > 1 else factors
        return factors[0] if len(factors) == 1 else node("product", *factors)

    def _quotient(self, factors: list[PaperTerm], cursor: Cursor) -> PaperTerm:
        """a/2b is a/(2b), but 1/2 b is b/2."""
        top, below = factors[0] if len(factors) == 1 else node("product", *factors), [self.factor(cursor)]
        is_coefficient = top.kind == below[0].kind == "number"
        while not is_coefficient and cursor.starts_operand() and cursor.peek() not in (*FUNCTIONS, *OPERATORS):
            if self._is_mean(cursor) or cursor.peek() == "‖":
                break
            below.append(self.factor(cursor))
        value = node("fraction", top, below[0] if len(below) == 1 else node("product", *below))
        return node("guess", value) if len(below) > 1 or cursor.starts_operand() else value

    def _is_mean(self, cursor: Cursor) -> bool:
        start = cursor.at
        stem, cursor.at = cursor.stem() or cursor.peek(), start
        return stem in means.MEANS or stem in arrays.TRACES

    def factor(self, cursor: Cursor) -> PaperTerm:
        start, text = cursor.at, cursor.peek()
        text = "\\" + text[1:] if text[:1] == WORD and "\\" + text[1:] in FUNCTIONS | OPERATORS else text
        if text in FUNCTIONS:
            return calls.function(self, cursor, text)
        if text in OPERATORS:
            return operators.operator(self, cursor, text)
        if text in operators.BINDERS:
            return operators.binder(self, cursor)
        if text == r"\int":
            return operators.integral(self, cursor)
        if text in (r"\nabla", r"\partial"):
            return derivatives.gradient(self, cursor)
        if text in arrays.TRACES or text in arrays.DETERMINANTS:
            return arrays.of_a_matrix(self, cursor)
        stem = str(cursor.take()) if text in means.MEANS else cursor.stem()
        after = cursor.at
        if stem == r"\Delta" and stem not in self.numbers and (changed := _CHANGING.fullmatch(cursor.stem())):
            stem, after = rf"{{\Delta {changed[0]}}}", cursor.at
        cursor.at = after
        if _LEFT_OUT.fullmatch(stem):
            raise BoundcalcError(f"the words {stem[8:-1]!r} may stand for another quantity each time")
        if stem in means.INDICATORS or stem in ("I", r"\mathrm{I}", r"\mathbf{I}") or (text == "1" and not stem):
            cursor.at += not stem
            if found := means.indicator(self, cursor, stem in means.INDICATORS):
                return found
        elif (stem in means.MEANS or stem in ("E", "P")) and (found := means.mean(self, cursor, stem)):
            return found
        cursor.at = after
        if stem in (r"\mathrm{d}", r"\Pr", r"\E", r"\P", r"\Var"):
            raise NotUnderstood
        if stem in (r"\mathbf{0}", r"\vec{0}") and cursor.peek() != "_":
            return self.scripted(cursor, PaperTerm("number", "0"))
        if stem:
            return calls.named(self, cursor, stem)
        cursor.at = start
        atom = self._atom(cursor)
        if text == "{" and atom.kind == "name" and cursor.bracket():  # as a macro makes {f_n}(x)
            return calls.applied(self, cursor, atom, None, atom.value)
        if text == "(" and cursor.peek() == "(" and calls.acts(self, atom, cursor):
            raise NotUnderstood
        return self.scripted(cursor, atom)

    def _atom(self, cursor: Cursor) -> PaperTerm:
        if numeral := cursor.numeral():
            if _is_numeric_fraction(cursor):  # 1½ is no product
                raise NotUnderstood
            return PaperTerm("number", numeral)
        item = cursor.take()
        if isinstance(item, Group):
            return self._group(item)
        if item == r"\dots":
            return DOTS
        if item == r"\infty":
            return PaperTerm("constant", item)
        if item == r"\sqrt":
            index = self.any(cursor.argument()) if cursor.peek() == "[" else None
            inside = self.any(cursor.argument())
            return (
                node("power", inside, node("fraction", PaperTerm("number", "1"), index))
                if index
                else PaperTerm("function", item, (inside,))
            )
        if item not in (r"\frac", r"\binom"):
            raise NotUnderstood
        top, bottom = cursor.argument(), cursor.argument()
        if item == r"\frac" and derivatives.is_leibniz(top, bottom):
            return derivatives.leibniz(self, cursor, top, bottom)
        if item == r"\frac" and derivatives.is_of_changes(top, bottom, self.numbers):
            raise NotUnderstood
        parts = self.any(top), self.any(bottom)
        return node("fraction", *parts) if item == r"\frac" else PaperTerm("function", item, parts)

    def _group(self, group: Group) -> PaperTerm:
        if group.opener.startswith(r"\begin"):
            return arrays.environment(self, group)
        if not group.items or (group.opener == r"\{" and (":" in group.items or r"\mid" in group.items)):
            return unknown([group])
        if group.opener == r"\{" and group.items == [r"\pm", "1"]:
            return PaperTerm("bracket", r"\{", (node("negative", one := PaperTerm("number", "1")), one))
        if group.opener == "(" and (label := "".join(map(str, group.items)).removeprefix(WORD)) in _PARTS:
            return PaperTerm("name", rf"\mathrm{{({label})}}")
        inside, ends = self.any(group.items), group.opener + group.closer
        if group.opener == "‖":
            return PaperTerm("norm", "", (inside,))
        if group.opener in self.functions and inside.kind not in ("list", "relation", "and"):
            return unknown([group])
        if group.opener in "|⌊⌈⟨" or inside.kind == "list":
            value = ends if group.opener in "([" else group.opener
            return (
                PaperTerm("bracket", value, inside.parts if inside.kind == "list" else (inside,))
                if value != "{"
                else inside
            )
        if inside.kind == "unknown" and group.opener != "{":
            return unknown([group])
        return (
            PaperTerm("bracket", "[]" if ends == "[]" else r"\{", (inside,))
            if ends in ("[]", r"\{\}") and inside.kind in ("name", "number")
            else inside
        )

    def scripted(self, cursor: Cursor, term: PaperTerm) -> PaperTerm:
        return scripts.scripted(self, cursor, term)
