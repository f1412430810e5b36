"""Matrices that are written out, traces and determinants, and definitions by cases."""

from __future__ import annotations

import re

from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood, split, unknown
from boundcalc.syntax.document.notation.grammar import PaperGrammar, guessed
from boundcalc.syntax.document.notation.groups import COLUMN, OTHERWISE, ROW, WORD, Group, Item
from boundcalc.syntax.document.terms import PaperTerm, node

TRACES = frozenset(mark + word for word in ("tr", "Tr", "trace", "Trace") for mark in (WORD, "\\"))
DETERMINANTS = (r"\det", WORD + "det")
_MATRIX = re.compile(r"\\begin\{(?:[pb]?(?:small)?matrix|array)\*?\}")


def of_a_matrix(grammar: PaperGrammar, cursor: Cursor) -> PaperTerm:
    """A trace or a determinant. Without a bracket, or where the bracket is inverted, it takes the whole product."""
    is_trace = cursor.take() in TRACES
    if cursor.peek() in ("^", "_"):
        raise NotUnderstood
    start, bracket = cursor.at, cursor.bracket()
    cursor.at += bool(bracket)
    over = cursor.scripts()[1] if bracket else None
    is_whole = not bracket or over in ([r"\top"], ["T"]) or bool(is_trace and over and over[0] == "-")
    if is_trace and bracket and over is None and cursor.bracket() == bracket:  # as in tr (a − b)(a − b)ᵀ
        is_whole = cursor.peek(1) == "^" and cursor.peek(2) in ("T", r"\top")
    cursor.at = start + (not is_whole)
    operand = grammar.any(bracket.items) if bracket and not is_whole else grammar.product(cursor, ("/", r"\log"))
    value = node("trace", operand) if is_trace else node("call", PaperTerm("name", r"\mathrm{det}"), operand)
    if is_whole:
        return guessed(value, bool(bracket) or operand.kind == "product" or cursor.peek() in (r"\odot", r"\otimes"))
    return guessed(grammar.scripted(cursor, value), over is not None)


def environment(grammar: PaperGrammar, group: Group) -> PaperTerm:
    rows = [split(row, (COLUMN,))[0] for row in split(group.items, (ROW,))[0] if row]
    if _MATRIX.fullmatch(group.opener) and rows and all(all(row) and len(row) == len(rows[0]) for row in rows):
        entries = [node("list", *map(grammar.any, row)) for row in rows]
        if not any(each.kind in ("list", "relation", "and") for row in entries for each in row.parts):
            return node("array", *entries)
    if "cases" in group.opener and rows:
        cases = [_case(grammar, row, row is rows[-1]) for row in rows]
        if all(cases):
            return node("cases", *filter(None, cases))
    return unknown([group])


def _case(grammar: PaperGrammar, row: list[list[Item]], is_last: bool) -> PaperTerm | None:
    cells = [cell[:-1] if cell[-1] in (",", ".", ";") else cell for cell in row if cell]
    if len(cells) != 2:
        return None
    value, condition = map(grammar.any, cells)
    if value.kind in ("list", "relation", "and"):
        return None
    if condition.kind == "list" and all(part.kind == "relation" for part in condition.parts):
        condition = node("and", *condition.parts)
    if cells[1] == [OTHERWISE]:
        return node("list", value) if is_last else None
    return node("list", value, condition) if condition.kind in ("relation", "and", "or") else None
