"""Signs that bind a variable: sums, products, extrema, limits, minimisers and integrals."""

from __future__ import annotations

import re

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation import ellipses
from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood, split, unknown
from boundcalc.syntax.document.notation.grammar import NONE, PaperGrammar, guessed
from boundcalc.syntax.document.notation.groups import WORD, Group, Item
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, node, stems_in, variables_in, walk

BINDERS = {each: each for each in signs.commands("lim limsup liminf")}
BINDERS |= {WORD + each[1:]: each for each in BINDERS}
BINDERS |= {mark + word: rf"\mathrm{{{word}}}" for word in ("argmin", "argmax") for mark in (WORD, "\\")}
_EXTREMA = (r"\max", r"\min", r"\sup", r"\inf")
_AFTER_INTEGRAL = (r"\cdot", r"\times", "/", r"\int")
_MEASURES = (r"\mu", r"\nu", r"\pi", r"\rho", r"\lambda")


def operator(grammar: PaperGrammar, cursor: Cursor, sign: str) -> PaperTerm:
    cursor.take()
    under, over = cursor.scripts()
    bracket = cursor.bracket()
    if under is None and sign in _EXTREMA and bracket and split(bracket.items, (",", ";", ":", r"\mid", r"\dots"))[1]:
        value = _of_a_set(grammar, sign, bracket)
        cursor.take()
        return grammar.scripted(cursor, value)
    if under is None and (over is not None or sign not in (r"\sum", r"\prod", r"\sup", r"\inf")):
        raise NotUnderstood
    first, is_unnamed = grammar.signed(cursor), under is None and sign in _EXTREMA
    if under is None:
        under = _unnamed_domain(first) if is_unnamed else [_running_index(first)]
    elif over is not None and under in (["0"], ["1"]):
        under = [_running_index(first), "=", *under]
    elif over is not None and len(under) == 1 and under[0] in tuple("ijkt") and sign in (r"\sum", r"\prod"):
        if under[0] not in stems_in(first):  # then it is the lower limit
            raise NotUnderstood
        under, is_unnamed = [*under, "=", "1"], True
    where, upper = (
        _range(grammar, under) if over is None else (grammar.listed(under, ":", r"\mid"), grammar.listed(over))
    )
    bound = {x.value for x in variables_in(where)}
    body, is_stretched = _body(grammar, cursor, bound, first)
    body, outside = _within_reach(body, bound)
    last = body.parts[-1] if body.kind == "product" else body
    is_disputed = sign == r"\prod" and bound.isdisjoint(stems_in(last))
    is_disputed |= sign != r"\sum" and (cursor.peek() in ("+", "-") or bool(outside))
    term = guessed(PaperTerm("operator", sign, (body, where, upper)), is_stretched or is_disputed or is_unnamed)
    return node("product", term, *outside) if outside else term


def _running_index(body: PaperTerm) -> str:
    """What runs where a sum does not say: the one index in its body."""
    indices = stems_in(node("list", *(x for part in walk(body) if part.kind == "name" for x in part.parts)))
    letters = stems_in(body) & (indices | {"i", "j"})
    if len(letters) != 1 or min(letters) not in ("i", "j", "k"):
        raise NotUnderstood
    return min(letters)


def _unnamed_domain(body: PaperTerm) -> list[Item]:
    """In sup f(x), the one letter that is no function runs over a set that is known by that letter alone."""
    parts = list(walk(body))
    functions = {part.parts[0].value for part in parts if part.kind == "call"}
    letters = stems_in(body) - functions
    if not functions or len(letters) != 1 or not re.fullmatch(r"\\?[a-z]+", x := min(letters)):
        raise NotUnderstood
    if any(part.kind in ("mean", "unknown") or (part.kind == "name" and part.parts) for part in parts):
        raise NotUnderstood
    return [x, r"\in", WORD + "dom-" + x.lstrip("\\")]


def _within_reach(body: PaperTerm, bound: set[str]) -> tuple[PaperTerm, tuple[PaperTerm, ...]]:
    """The body, and the factors after it. It ends before a later factor that binds the same letter anew."""
    for at, factor in enumerate(body.parts if body.kind == "product" else ()):
        operators = [part for part in walk(factor) if part.kind == "operator"]
        inner = {x.value for part in operators for x in variables_in(part.parts[1])}
        before, rest = node("product", *body.parts[:at]), node("product", *body.parts[at:])
        if inner & bound and bound & stems_in(before) and bound.isdisjoint(stems_in(rest)):
            if any(map(_may_run_the_other, operators)):
                raise NotUnderstood
            return before if at > 1 else before.parts[0], rest.parts
    return body, ()


def _may_run_the_other(term: PaperTerm) -> bool:
    """Under Σ_{i<j} b_j, it is j that runs if i is bound already."""
    others = (x.parts[1] for x in term.parts[1].parts if x.kind == "relation" and x.value not in ("=", "in"))
    return any(is_letter(x) and x.value in stems_in(term.parts[0]) for x in others)


def binder(grammar: PaperGrammar, cursor: Cursor) -> PaperTerm:
    sign = BINDERS[str(cursor.take())]
    under, over = cursor.scripts()
    if over is not None:
        raise NotUnderstood
    where = grammar.listed(under or [], ":", r"\mid")
    body, is_stretched = _body(grammar, cursor, {x.value for x in variables_in(where)}, grammar.signed(cursor))
    is_disputed = cursor.peek() in ("+", "-") or (is_stretched and "arg" not in sign)
    return guessed(PaperTerm("binder", sign, (body, where, NONE)), is_disputed)


def _body(grammar: PaperGrammar, cursor: Cursor, bound: set[str], first: PaperTerm) -> tuple[PaperTerm, bool]:
    """Also whether it has later terms. One in the variable can only be meant to stand under the sign.

    Where w runs, w_t is taken for an entry of it, unless it has stood before the sign too.
    """
    terms, earlier = [first], node("list", *cursor.earlier)
    families = {x.value for x in walk(earlier) if x.kind == "name" and x.parts} & stems_in(earlier)
    families &= {x.value for x in walk(first) if is_letter(x)}
    while cursor.peek() in ("+", "-"):
        start, term = cursor.at, grammar.signed(cursor)
        if bound.isdisjoint(stems_in(term) - (families - {x.value for x in walk(term) if is_letter(x)})):
            cursor.at = start
            break
        terms.append(term)
    return (terms[0], False) if len(terms) == 1 else (node("sum", *terms), True)


def _range(grammar: PaperGrammar, under: list[Item]) -> tuple[PaperTerm, PaperTerm]:
    """The lists under and over the sign. `i = 1, …, n` and `i ∈ {1, …, n}` run from 1 to n.

    `(x, y) ∈ A × B` is x ∈ A, y ∈ B.
    """
    if len(under) > 2 and isinstance(pair := under[0], Group) and pair.opener == "(" and under[1] == r"\in":
        letters, sets = split(pair.items, (",",))[0], split(under[2:], (r"\times",))[0]
        is_plain = not split(under[2:], (",", ":", r"\mid", r"\setminus", r"\backslash", r"\cup", r"\cap", "-"))[1]
        if is_plain and len(letters) == len(sets) > 1:
            return node("list", *(grammar.any([*x, r"\in", *y]) for x, y in zip(letters, sets, strict=True))), NONE
    for sign in "=", r"\in":
        (names, *values), _ = split(under, (sign,))
        if len(values) != 1 or ":" in under or not (items := values[0]):
            continue
        if sign != "=":
            items = (
                items[0].items if len(items) == 1 and isinstance(items[0], Group) and items[0].opener == r"\{" else []
            )
        spaced = [each for item in items for each in ([",", item, ","] if item == r"\dots" else [item])]
        variables = grammar.listed(names).parts
        if (ends := ellipses.counted(grammar.listed(spaced).parts)) and variables and all(map(is_letter, variables)):
            return node("list", *variables[:-1], PaperTerm("relation", "=", (variables[-1], ends[0]))), node(
                "list", ends[1]
            )
    return grammar.listed(under, ":", r"\mid"), NONE


def _of_a_set(grammar: PaperGrammar, sign: str, bracket: Group) -> PaperTerm:
    """max(a, b), max{a_1, …, a_n} or sup{f(x) : x ∈ A}."""
    (members, *conditions), _ = split(bracket.items, (":", r"\mid"))
    if conditions:
        body, where = grammar.any(members), grammar.listed(conditions[0])
        is_range = len(where.parts) == 1 and where.parts[0].value == "in" and is_letter(where.parts[0].parts[0])
        if len(conditions) > 1 or not is_range or body.kind in ("relation", "and", "list", "unknown"):
            raise NotUnderstood
        if where.parts[0].parts[0].value not in stems_in(body):
            raise NotUnderstood
        return PaperTerm("operator", sign, (body, where, NONE))
    parts = grammar.listed(members, ";").parts
    sign = {r"\sup": r"\max", r"\inf": r"\min"}.get(sign, sign)
    if len(parts) < 2 or any(part.kind in ("unknown", "relation") and part != DOTS for part in parts):
        raise NotUnderstood
    terms = ellipses.folded(sign, parts)
    return terms[0] if len(terms) == 1 else PaperTerm("function", sign, tuple(terms))


def _goes_on(grammar: PaperGrammar, cursor: Cursor, stem: str) -> bool:
    """Whether the integrand does so after the differential, as in ∫ f(t) dt/t and ∫ f(x) dx ∫₀ˣ g(y) dy."""
    start = cursor.at
    cursor.skip_term()
    rest, cursor.at = cursor.items[start : cursor.at], start
    return bool(rest) and stem in stems_in(grammar.any(rest[rest[0] != r"\int" :]))


def integral(grammar: PaperGrammar, cursor: Cursor) -> PaperTerm:
    start = cursor.at
    cursor.take()
    (under, over), items = cursor.scripts(), cursor.items
    marks = [at for at in range(cursor.at, len(items) - 1) if items[at] in ("d", WORD + "d", r"\d", r"\dd")]
    marks, passed = [at for at in marks if items[at] != "d"] or marks, 0
    for at in marks:
        first, cursor.at = cursor.at, at + 1
        if (stem := cursor.stem()) and (
            cursor.ends_product() or cursor.at in marks or cursor.peek() in _AFTER_INTEGRAL
        ):
            inner, passed = items[first:at].count(r"\int"), passed + 1
            if passed <= inner and any(mark > at for mark in marks):  # this closes an inner integral
                cursor.at = first
                continue
            is_closed = at != first and passed == inner + 1 and cursor.at not in marks
            if not is_closed or (under is None and over is not None) or _goes_on(grammar, cursor, stem):
                cursor.skip_term()
                return unknown(items[start : cursor.at])
            x, body = PaperTerm("name", stem), grammar.any(items[first:at])
            if not stem.islower() or (stem in _MEASURES and stem not in stems_in(body)):
                return unknown(items[start : cursor.at])
            if under is not None and over is not None:
                where = node("list", PaperTerm("relation", "=", (x, grammar.any(under))))
                return PaperTerm("operator", r"\int", (body, where, grammar.listed(over)))
            domain = None if under is None else grammar.any(under)
            is_measure = stem in _MEASURES or not stem.islower() or stem not in stems_in(body)
            if is_measure or (domain is not None and (stem in stems_in(domain) or domain.kind == "list")):
                return unknown(items[start : cursor.at])
            where = node("list", x if domain is None else PaperTerm("relation", "in", (x, domain)))
            return PaperTerm("operator", r"\int", (body, where, NONE))
        cursor.at = first
    cursor.at = marks[-1] if marks else cursor.at
    cursor.skip_term()
    return unknown(items[start : cursor.at])
