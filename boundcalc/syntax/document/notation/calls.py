"""Names and their arguments.

A name before a bracket is a function unless it is known to be a number, since a product is linear and would prove too
much.
"""

from __future__ import annotations

from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood
from boundcalc.syntax.document.notation.grammar import FUNCTIONS, NEVER_FACTORS, OPERATORS, PaperGrammar
from boundcalc.syntax.document.notation.groups import Group, Item
from boundcalc.syntax.document.notation.scripts import raised
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node

_ALWAYS_FACTORS = ("n", "m", r"\lambda", r"\eta")


def named(grammar: PaperGrammar, cursor: Cursor, stem: str) -> PaperTerm:
    name, power = cursor.name(stem)
    if power in (["+"], ["-"]) and "^" not in name.value:
        name, power = name._replace(value=f"{name.value}^{{{power[0]}}}"), None
        if not cursor.bracket():  # it may be a positive part
            return node("guess", name)
    is_name = stem in grammar.numbers and (stem != "e" or power in (None, ["2"]))
    is_pi, is_e = name.value == r"\pi" and cursor.peek() != "(", name.value == "e" and power not in (["T"], [r"\top"])
    if is_letter(name) and (is_pi or is_e) and not is_name:
        name = PaperTerm("constant", name.value)
    return applied(grammar, cursor, name, power, stem)


def applied(grammar: PaperGrammar, cursor: Cursor, name: PaperTerm, power: list[Item] | None, stem: str) -> PaperTerm:
    is_word = stem.startswith(r"\mathrm{") and len(stem) > len(r"\mathrm{x}")
    bracket = cursor.bracket()
    if (
        name.kind == "name"
        and bracket
        and power not in (["T"], [r"\top"])
        and not _is_raised_factor(grammar, cursor, name, bracket)
        and _is_called(grammar, name, bracket, power)
    ):
        cursor.take()
        if stem == "I" and ";" in bracket.items and "," in bracket.items:  # I(X; Y, Z) is not I(X, Y; Z)
            raise NotUnderstood
        if power is not None and not (len(power) == 1 and str(power[0]).isdigit()):  # an inverse, or a label
            name, power = PaperTerm("name", name.value + "^{()}", (*name.parts, grammar.any(power))), None
        name = node("call", name, *grammar.listed(bracket.items, ";", r"\parallel").parts)
        second = cursor.bracket() if name.parts[0].value not in grammar.functions else None
        if len(name.parts) == 1 or (second and second.opener == "(" and len(second.items) == 1):  # as in g(f)(x)
            raise NotUnderstood
    elif is_word and stem[8:-1].islower() and cursor.starts_operand() and not name.parts:
        raise NotUnderstood  # as in rank A
    return grammar.scripted(cursor, name if power is None else raised(grammar, cursor, name, power))


def _is_number(grammar: PaperGrammar, name: PaperTerm) -> bool:
    return name.value in grammar.numbers or (is_letter(name) and name.value in _ALWAYS_FACTORS)


def _lone_name(items: list[Item]) -> tuple[PaperTerm, bool] | None:
    """The name, without its indices, that is all of a bracket but for an exponent, and whether it has one."""
    cursor = Cursor(items, lambda _: node("list"))
    name, power = cursor.name(stem) if (stem := cursor.stem()) else (None, None)
    return None if name is None or cursor.peek() else (name, power is not None)


def _is_raised_factor(grammar: PaperGrammar, cursor: Cursor, name: PaperTerm, bracket: Group) -> bool:
    """Whether the bracket only keeps two superscripts apart, as in x*(x*)ᵀ."""
    if cursor.peek(1) != "^" or "^" not in bracket.items or not (inside := _lone_name(bracket.items)):
        return False
    return inside[0].value == name.value or (_is_number(grammar, name) and name.value not in grammar.functions)


def _is_called(grammar: PaperGrammar, name: PaperTerm, bracket: Group, power: list[Item] | None) -> bool:
    is_count = is_letter(name) and name.value == "n" and "n" in grammar.numbers  # beside some n_k(t)
    if any(each in (",", ";", r"\mid") for each in bracket.items) or (name.value in grammar.functions and not is_count):
        return True
    is_number = _is_number(grammar, name)
    if power is not None and not NEVER_FACTORS.fullmatch(name.value) and len(bracket.items) > 1:
        return not is_number and not any(each in ("+", "-") for each in bracket.items)
    if name.value not in grammar.numbers and NEVER_FACTORS.fullmatch(name.value):
        return True
    if not is_number or all(isinstance(each, str) and each in "0123456789." for each in bracket.items):
        return True
    inside = _lone_name(bracket.items)
    is_bare = inside is not None and not inside[1]  # no factor needs such a bracket
    return is_bare and (bracket.opener == "(" or "_" not in bracket.items)


def acts(grammar: PaperGrammar, term: PaperTerm, cursor: Cursor) -> bool:
    """Whether a bracket holds a function, as in (f + g)(x)."""
    if term.kind in ("sum", "negative", "product"):
        return any(acts(grammar, part, cursor) for part in term.parts)
    is_composed = term.kind == "unknown" and PaperTerm("token", r"\circ") in term.parts
    is_point = (bracket := cursor.bracket()) is not None and not any(each in ("+", "-", "^") for each in bracket.items)
    is_function = term.value in ("f", "g") or (term.value in grammar.functions and is_point)
    return is_composed or (term.kind == "name" and is_function)


def _is_lone_letter(cursor: Cursor) -> bool:
    """Whether a letter comes next that has no script and no bracket."""
    return len(cursor.peek()) == 1 and cursor.peek().isalpha() and cursor.peek(1) not in ("_", "^", "(", "[", "'")


def function(grammar: PaperGrammar, cursor: Cursor, sign: str) -> PaperTerm:
    cursor.take()
    under, over = cursor.scripts()
    is_guess = False
    if bracket := cursor.bracket():
        cursor.take()
        inside = grammar.any(bracket.items)
        is_guess = cursor.peek() == "^"
    else:
        inside = grammar.factor(cursor)
        is_plain = cursor.starts_operand() and cursor.peek() not in (*FUNCTIONS, *OPERATORS, r"\sqrt", "(")
        if inside.kind == "number" and is_plain:
            inside, is_guess = node("product", inside, grammar.factor(cursor)), True
        elif is_plain and is_letter(inside) and _is_lone_letter(cursor):  # log nT is either log(nT) or T log n
            raise NotUnderstood
        if cursor.peek() == "/" and (inside.kind == "number" or cursor.peek(1) == r"\delta"):
            cursor.take()
            inside, is_guess = node("fraction", inside, grammar.factor(cursor)), True
        is_guess |= is_plain
    value = PaperTerm("function", sign, (inside,))
    if under is not None:
        value = node("fraction", value, PaperTerm("function", sign, (grammar.any(under),)))
    if (under is not None and sign != r"\log") or (over and (over[0] == "-" or isinstance(over[0], Group))):
        raise NotUnderstood
    value = grammar.scripted(cursor, value if over is None else node("power", value, grammar.any(over)))
    return node("guess", value) if is_guess else value
