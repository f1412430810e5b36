"""Powers, transposes, and the other scripts that follow a term."""

from __future__ import annotations

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation.cursor import Cursor, unknown
from boundcalc.syntax.document.notation.grammar import PaperGrammar
from boundcalc.syntax.document.notation.groups import Group, Item
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node

_NORMS = {r"\mathrm{F}": "F", "op": r"\mathrm{op}"}
_NORMS |= {rf"\ell{mark}{{{p}}}": p for mark in "_^" for p in ("1", "2", r"\infty")}
ENTRYWISE = {r"\odot": "hadamard", r"\otimes": "tensor"}
_IDENTITIES = ("I", r"\mathbf{I}", r"\mathrm{I}", r"\mathrm{Id}")
_RATES = signs.commands("alpha gamma delta eta kappa lambda rho") | set("cpqr")  # these may be raised to a power T


def scripted(grammar: PaperGrammar, cursor: Cursor, term: PaperTerm) -> PaperTerm:
    last = cursor.items[cursor.at - 1] if cursor.at else ""
    opener = last.opener if isinstance(last, Group) else ""
    while cursor.peek() in ("^", "_", "!", "'"):
        if cursor.peek() == cursor.peek(1) == "!":  # a double factorial
            term = node("unknown", *_bracketed(term), *unknown([cursor.take(), cursor.take()]).parts)
            continue
        if cursor.peek() in "!'":
            term = (
                PaperTerm("function", "!", (term,))
                if cursor.take() == "!"
                else node("unknown", *_bracketed(term), PaperTerm("token", "'"))
            )
            continue
        under, over = cursor.scripts()
        if under in (["1"], ["2"], [r"\infty"]) and term[:2] == ("bracket", "|") and _may_be_vector(term):
            term = node("norm", *term.parts)
        if under is not None and term.kind == "norm":
            label = "".join(part.value for part in unknown(under).parts)
            term = term._replace(value=_NORMS.get(label, label))
        elif over == ["+"] and under is None and _may_be_matrix(term):  # a pseudo-inverse
            term, over = node("unknown", *_bracketed(term), *unknown(["^", "+"]).parts), None
        elif under == ["+"] or (over == ["+"] and under is None):
            inside = term.parts[0] if term[:2] == ("bracket", "[]") and len(term.parts) == 1 else term
            term, over = PaperTerm("function", r"\max", (inside, PaperTerm("number", "0"))), under and over
        elif under is not None and _is_no_entry(under, over, opener):
            written: list[Item] = ["_", Group("{", under, "}")]
            written += [] if over is None else ["^", Group("{", over, "}")]
            term, over = node("unknown", *_bracketed(term), *unknown(written).parts), None
        elif under is not None:
            term = _entry(grammar, cursor, term, under)
        if over is not None:
            term = raised(grammar, cursor, term, over)
    return term


def _entry(grammar: PaperGrammar, cursor: Cursor, term: PaperTerm, under: list[Item]) -> PaperTerm:
    """(AB)_{ij} has two indices, and the root of a vector is taken entry by entry."""
    is_run = len(under) > 1 and all(each in tuple("ijkl") for each in under)
    index = node("list", *cursor.indices(under)) if is_run else grammar.any(under)
    is_root = term[:2] == ("function", r"\sqrt") and is_letter(term.parts[0]) and is_letter(index)
    if is_root and (x := term.parts[0]).value.islower() and "^" not in x.value:
        return term._replace(parts=(x._replace(parts=(index,)),))
    return node("subscript", term, index)


def _is_no_entry(under: list[Item], over: list[Item] | None, opener: str) -> bool:
    """Whether it is a negative part, an order statistic (u + v)_{(k)}, or a difference between limits [F(x)]_0^2."""
    if under == ["-"] or (len(under) == 1 and isinstance(under[0], Group) and under[0].opener == "("):
        return True
    is_index = all(each in ("i", "j", "k", ",") for each in under) and over in (["2"], [r"\top"])
    return over is not None and ((opener == "[" and not is_index) or (opener == "(" and under in (["0"], ["a"])))


def raised(grammar: PaperGrammar, cursor: Cursor, base: PaperTerm, over: list[Item]) -> PaperTerm:
    is_numeric = base.kind in ("number", "constant") or any(part.kind == "number" for part in base.parts)
    if over == [r"\top"] or (
        over == ["T"] and not (is_numeric and base.kind != "name") and base.value not in grammar.numbers
    ):
        return node("transpose", base)
    if over == ["T"] and base.kind == "name" and (cursor.starts_operand() or not base.value.islower()):
        return node("transpose", base)
    if over == ["T"] and base.kind == "name" and "T" not in grammar.numbers and base.value not in _RATES:
        return node("transpose", base)
    if over == ["-", r"\top"]:
        return node("transpose", node("power", base, node("negative", PaperTerm("number", "1"))))
    if over[:1] in ([r"\odot"], [r"\otimes"], [r"\circ"], [r"\perp"]):
        if over[0] in (r"\circ", r"\perp") or over[1:] not in (["2"], ["3"], ["4"]):
            return node("unknown", *_bracketed(base), PaperTerm("token", "^"), *unknown([Group("{", over, "}")]).parts)
        return node(ENTRYWISE[str(over[0])], *[base] * int(str(over[1])))
    is_label = len(over) == 1 and isinstance(over[0], Group) and over[0].opener == "("
    if is_label and base.kind == "sum" and any(x.value in _IDENTITIES for x in base.parts):  # (I − A)⁽ᵏ⁾ is no power
        return node("unknown", *_bracketed(base), PaperTerm("token", "^"), *unknown([Group("{", over, "}")]).parts)
    exponent = grammar.any(over)
    return node("power", base, exponent)


def _may_be_vector(bars: PaperTerm) -> bool:
    """Of a matrix, |A|₁ and ‖A‖₁ may be two norms."""
    return len(bars.parts) == 1 and _ends_in_small_letter(bars.parts[0])


def _ends_in_small_letter(term: PaperTerm) -> bool:
    if term.kind in ("name", "transpose"):
        return term.value.islower()
    return any(map(_ends_in_small_letter, term.parts[-1:] if term.kind == "product" else term.parts))


def _may_be_matrix(term: PaperTerm) -> bool:
    is_capital = (x.kind == "transpose" or (x.kind == "name" and x.value.isupper()) for x in term.parts)
    return term.kind == "product" and all(is_capital)


def _bracketed(term: PaperTerm) -> list[PaperTerm]:
    return [PaperTerm("token", "("), term, PaperTerm("token", ")")]
