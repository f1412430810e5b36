"""Expectations, probabilities, variances and indicators."""

from __future__ import annotations

import re
from itertools import pairwise

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation.cursor import Cursor, NotUnderstood, split, unknown
from boundcalc.syntax.document.notation.grammar import NONE, PaperGrammar, guessed
from boundcalc.syntax.document.notation.groups import WORD, Item
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, variables_in, walk

MEANS = dict.fromkeys((r"\mathbb{E}", r"\mathbf{E}", r"\mathrm{E}", r"\E"), "E")
MEANS |= dict.fromkeys(
    (r"\mathbb{P}", r"\mathbf{P}", r"\mathrm{P}", r"\mathrm{Pr}", r"\mathrm{Prob}", r"\Pr", r"\P"), "P"
)
MEANS |= dict.fromkeys((r"\mathbb{V}", r"\Var", r"\mathrm{Var}", r"\mathrm{var}"), "Var")
INDICATORS = (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\mathrm{1}")
_QUALIFIERS = signs.commands(
    r"\words@ forall exists nexists neg lnot Rightarrow Longrightarrow implies iff Leftrightarrow parallel ; : !"
)
_QUALIFYING_WORD = re.compile(
    r"\\mathrm\{(?:i\.?o\.?|ev\.?|eventually|infinitelyoften|for\w*|not?|unless|given|if+|when\w*|implies)\}"
)
_QUANTIFIERS = dict.fromkeys((r"\forall", WORD + "forall", WORD + "forevery", WORD + "foreach"), r"\bigcap")
_QUANTIFIERS |= {WORD + "forsome": r"\bigcup"}
_LAW = re.compile(r"(?<![A-Za-z])P(?![a-z])|\\mathbb\{E\}")
_FUNCTION_LETTERS = ("f", "g", "h", r"\ell")


def is_event(term: PaperTerm) -> bool:
    is_quantified = term.kind == "operator" and term.value in (r"\bigcup", r"\bigcap")
    return is_quantified or any(part.kind == "relation" for part in [term, *term.parts])


def with_ranges_unread(term: PaperTerm, bound: frozenset[str] = frozenset()) -> PaperTerm:
    """In P(X_t > 0, t ≥ 1) the comma may mean "for all". It is "and" only where something else binds t.

    Nor is an event read that has words, a quantifier or a negation among its relations.
    """
    if term.kind in ("operator", "binder"):
        bound |= {x.value for x in variables_in(term.parts[1])}
    parts = tuple(with_ranges_unread(part, bound) for part in term.parts)
    if term.kind in ("mean", "indicator") and is_event(event := parts[0]):
        is_ranged = event.kind == "list" and _has_range(event, bound)
        parts = (node("unknown", event), *parts[1:]) if is_ranged or _is_qualified(event) else parts
    return term._replace(parts=parts)


def _is_qualified(event: PaperTerm) -> bool:
    if _QUALIFYING_WORD.fullmatch(event.value):
        return True
    is_marked = event.kind == "unknown" and any(x.value in _QUALIFIERS for x in event.parts)
    return is_marked or (event.kind != "name" and any(map(_is_qualified, event.parts)))


def _has_range(conditions: PaperTerm, bound: frozenset[str]) -> bool:
    for at, condition in enumerate(conditions.parts):
        others = walk(node("list", *conditions.parts[:at], *conditions.parts[at + 1 :]))
        places = (x for part in others if part.kind in ("name", "call") for x in part.parts[part.kind == "call" :])
        letters = {x.value for x in variables_in(condition) if is_letter(x) and x.value.islower()}
        if (letters - bound) & stems_in(node("list", *places)):
            return True
    return False


def _event(grammar: PaperGrammar, items: list[Item]) -> PaperTerm:
    """One relation may be followed by its quantifier, as in X_t > 0 for some t ≤ n."""
    (body, *ranges), marks = split(items, _QUANTIFIERS)
    body = body[:-1] if body[-1:] == [","] else body
    if len(ranges) == 1 and body and "," not in body and ":" not in items:
        relation, where = grammar.any(body), grammar.listed(ranges[0])
        letters = variables_in(where)
        if relation.kind == "relation" and len(letters) == len(where.parts) == 1 and letters[0] in walk(relation):
            return PaperTerm("operator", _QUANTIFIERS[marks[0]], (relation, where, NONE))
        return unknown(items)
    return grammar.any(items)


def indicator(grammar: PaperGrammar, cursor: Cursor, is_sure: bool) -> PaperTerm | None:
    """What follows a sign for one. A sign that is not sure, such as a plain 1 or I, needs a relation after it."""
    under, over = cursor.scripts()
    bracket = cursor.bracket()
    if over is not None or (under is None and not bracket):
        return None
    event = _event(grammar, bracket.items if under is None and bracket else under or [])
    is_relation = event.kind in ("relation", "and", "or")
    is_size = under is not None and is_letter(event) and event.value in "dkmnpN"  # of a vector of ones
    if not is_relation and (not is_sure or is_size or (under is not None and bracket)):
        return None
    if under is not None:
        return node("indicator", event)
    cursor.take()
    return grammar.scripted(cursor, node("indicator", event))


def mean(grammar: PaperGrammar, cursor: Cursor, stem: str) -> PaperTerm | None:
    """Nothing, if the letter is only a name."""
    under, over = cursor.scripts()
    bracket, kind = cursor.bracket(), MEANS.get(stem, stem)
    where = NONE if under is None else grammar.listed(under)
    takes_function = kind == "P" and cursor.peek() in _FUNCTION_LETTERS
    is_power = over is not None and all(each in (*"0123456789/", r"\frac") for each in over)  # else it may name a law
    is_matrix = stem == "P" and over in (["-", "1"], ["T"], [r"\top"], ["2"]) and not takes_function
    if over is not None and ((stem == "E" and not is_power) or (is_matrix and (over != ["2"] or not bracket))):
        return None
    if over is not None and (kind == "P" or not bracket or not is_power):
        raise NotUnderstood
    if stem == "E" and bracket and "," in split(bracket.items, (r"\mid",))[0][0]:
        return None
    has_law = stem == "E" and r"\sim" in (under or ())
    if not bracket and (stem in ("E", "P") and not (takes_function or has_law) or not cursor.starts_operand()):
        return None
    if not bracket:
        body = grammar.factor(cursor) if kind == "P" else grammar.product(cursor, ("/", r"\cdot", r"\times"))
        while kind == "P" and takes_function and cursor.peek() in _FUNCTION_LETTERS:  # Pfg is P(fg)
            body = node("product", body, grammar.factor(cursor))
        if cursor.peek() in (r"\odot", r"\otimes"):
            raise NotUnderstood
        value = PaperTerm("mean", "M" if kind == "P" else kind, (body, where, NONE))
        return guessed(value, cursor.peek() in ("/", r"\cdot", r"\times") and kind != "P")
    (inside, *given), _ = split(bracket.items, (r"\mid",))
    body = _event(grammar, inside) if kind == "P" else grammar.any(inside)
    if stem == "P" and bracket.opener == "(" and not is_event(body) and not _holds_function(body):
        return None
    if kind == "P" and not is_event(body) and (stem == "P" or _holds_function(body)) and bracket.opener != r"\{":
        kind = "E" if bracket.opener == "[" else "M"
    condition = node("list", *(grammar.any(each) for each in given))
    goes_on = cursor.peek(1) in {"sum": ("^", "("), "product": ("^",)}.get(body.kind, ())
    if kind == "E" and bracket.opener == "(" and not given and goes_on:
        body, is_guess = grammar.product(cursor, ("/",)), True  # E(X − a)² is the mean of the square
    else:
        cursor.take()
        is_guess = bracket.opener == "(" and cursor.peek() == "^" and kind == "E"
    value = PaperTerm("mean", kind, (body, where, condition))
    return guessed(
        grammar.scripted(cursor, value if over is None else node("power", value, grammar.any(over))), is_guess
    )


def distributed(factors: list[PaperTerm]) -> list[PaperTerm]:
    """(Pₙ − P)f is Pₙf − Pf. It is unknown if some of the means are written otherwise, or more follows."""
    for at, (first, body) in enumerate(pairwise(factors)):
        laws = [x.parts[0] if x.kind == "negative" else x for x in first.parts if first.kind == "sum"]
        if not (laws and all(x.kind == "name" and _LAW.search(x.value) for x in laws) and _holds_function(body)):
            continue
        if at + 2 < len(factors) or any(x.value not in ("P", r"\mathbb{P}") for x in laws):
            return [*factors[:at], node("unknown", node("product", *factors[at:]))]
        means = (PaperTerm("mean", "M", (body, node("list", *x.parts), NONE)) for x in laws)
        signed = (
            node("negative", mean) if x.kind == "negative" else mean for x, mean in zip(first.parts, means, strict=True)
        )
        return [*factors[:at], node("sum", *signed)]
    return factors


def _holds_function(term: PaperTerm) -> bool:
    """Whether a letter that usually is a function stands in it, other than in an index."""
    return term.value in _FUNCTION_LETTERS if term.kind == "name" else any(map(_holds_function, term.parts))
