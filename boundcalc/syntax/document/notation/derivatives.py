"""Gradients, and derivatives in Leibniz's notation."""

from __future__ import annotations

from collections.abc import Collection

from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood, split
from boundcalc.syntax.document.notation.grammar import NONE, PaperGrammar, guessed
from boundcalc.syntax.document.notation.groups import WORD, Group, Item
from boundcalc.syntax.document.notation.means import MEANS
from boundcalc.syntax.document.terms import PaperTerm, node, stems_in

_DIFFERENTIALS = ("d", WORD + "d", r"\partial", r"\d", r"\dd")


def gradient(grammar: PaperGrammar, cursor: Cursor) -> PaperTerm:
    """∇f(x), ∇²_θ L(θ) or ∂_i f. A script after a function's arguments is the derivative's, as in ∇f(x)ᵀ."""
    sign = str(cursor.take())
    under, over = cursor.scripts()
    variables, order = (NONE if each is None else grammar.listed(each) for each in (under, over))
    if over is not None and not (len(over) == 1 and str(over[0]).isdecimal()):
        raise NotUnderstood
    start, stem = cursor.at, cursor.stem()
    if stem and stem not in (*MEANS, "e", "E") and stem not in stems_in(variables) and not stem.startswith(r"\mathrm"):
        name, power = cursor.name(stem)
        if (bracket := cursor.bracket()) and bracket.items and power is None:
            cursor.take()
            name = node("call", name, *grammar.listed(bracket.items, ";").parts)
        elif power is not None or (cursor.starts_operand() and not grammar.may_be_function(name.value)):
            raise NotUnderstood
        value = grammar.scripted(cursor, PaperTerm("derivative", sign, (name, variables, order)))
        return guessed(value, value.kind == "power" and over is None)
    cursor.at = start
    return _acting(grammar, cursor, PaperTerm("derivative", sign, (NONE, variables, order)))


def is_leibniz(top: list[Item], bottom: list[Item]) -> bool:
    return (
        top[:1] == bottom[:1]
        and len(bottom) > 1
        and top[0] in _DIFFERENTIALS
        and not any(each in ("+", "-", r"\log") for each in bottom)
    )


def is_of_changes(top: list[Item], bottom: list[Item], numbers: Collection[str]) -> bool:
    """Whether a sign for a change starts both parts of a fraction, as in Δf/Δt or d log f/d log x."""
    is_shared = (
        top[:1] == bottom[:1] and min(len(top), len(bottom)) > 1 and not {"_", "^"} & {str(top[1]), str(bottom[1])}
    )
    return is_shared and (top[0] == r"\Delta" not in numbers or (top[0] == "d" and top[1] == bottom[1] == r"\log"))


def leibniz(grammar: PaperGrammar, cursor: Cursor, top: list[Item], bottom: list[Item]) -> PaperTerm:
    """The variables are listed once for each time that they stand below: ∂²/∂x² has x, and the order 2."""
    above = Cursor(top[1:], grammar.listed)
    under, over = above.scripts()
    below = [grammar.any(each) for each in split(bottom, (str(top[0]),))[0][1:]]
    variables = [each.parts[0] if each.kind == "power" and len(below) == 1 and over else each for each in below]
    if under is not None or any(each.kind != "name" for each in variables) or (len(below) > 1 and over is None):
        raise NotUnderstood
    order = NONE if over is None else grammar.listed(over)
    term = PaperTerm(
        "derivative", r"\partial" if top[0] == r"\partial" else "d", (NONE, node("list", *variables), order)
    )
    if not above.peek():
        return _acting(grammar, cursor, term)
    if cursor.peek() == "(":  # it may be the point at which the derivative is taken
        raise NotUnderstood
    return term._replace(parts=(grammar.any(above.items[above.at :]), *term.parts[1:]))


def _of_a_logarithm(grammar: PaperGrammar, cursor: Cursor, term: PaperTerm) -> PaperTerm:
    """In ∇ log p(x) r(x) the sign acts on the logarithm alone, and in ∇ log p(x)ᵀ the gradient is transposed."""
    operand = grammar.factor(cursor)
    is_disputed = operand.kind == "guess" or not cursor.ends_product()
    operand = operand.parts[0] if operand.kind == "guess" else operand
    if operand.kind == "function" and operand.parts[0].kind == "transpose":
        operand = operand._replace(parts=operand.parts[0].parts)
        return guessed(node("transpose", term._replace(parts=(operand, *term.parts[1:]))), is_disputed)
    return guessed(term._replace(parts=(operand, *term.parts[1:])), is_disputed)


def _acting(grammar: PaperGrammar, cursor: Cursor, term: PaperTerm) -> PaperTerm:
    """The derivative of the rest of the product."""
    if cursor.peek() == r"\log" and term.value == r"\nabla":
        return _of_a_logarithm(grammar, cursor, term)
    is_bracketed = isinstance(cursor.items[cursor.at] if cursor.peek() else "", Group) and cursor.peek() in "(["
    operand = grammar.factor(cursor) if is_bracketed else grammar.product(cursor)
    if is_bracketed and cursor.starts_operand():  # as in ∇(f + g)(x)
        raise NotUnderstood
    is_disputed = operand.kind == "product" or cursor.peek() in (r"\odot", r"\otimes")
    return guessed(term._replace(parts=(operand, *term.parts[1:])), is_disputed)
