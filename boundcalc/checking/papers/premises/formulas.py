"""The formulas of the prose as trees, and the names and relations that they are made of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.wording import prose
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.errors import BoundcalcError
from boundcalc.syntax.document.iterates import with_iterates
from boundcalc.syntax.document.notation.parser import parse, roles_in
from boundcalc.syntax.document.passages import MathPassage, Sentence
from boundcalc.syntax.document.terms import (
    DOTS,
    ORDERS,
    PaperTerm,
    is_letter,
    latex,
    node,
    stems_in,
    variables_in,
    walk,
)
from boundcalc.syntax.document.translation.matrices import factors_in

_MAPS = re.compile(r"\\mathcal\{T\}|\\mathbb\{G\}|\\mathrm\{(?:[Pp]rox|[Pp]roj|[Cc]lip)\}")
_CONSTANT = re.compile(r"^(?:\w+ ){0,3}(?:euler|base|napier)")
_PART = re.compile(r"\b(?:(?:integer|integral|fractional) part|(?:greatest|largest|nearest) integer|floor)\b")
_BASE = re.compile(r"\blog(?:arithm)?s? (?:\w+ ){0,6}base ?(\d+|two)(?![^ .,])|\buse base ?(\d+|two) log")
_ANY_NORM = re.compile(r"\b(?:an?|any|some|arbitrary|general) norm\b")


def note_conventions(known: Knowledge, clause: Clause) -> None:
    """What the paper says of its notation: that e or π is a name, or that ‖·‖ is any norm."""
    texts = [each.text for each in clause.formula.tokens if each.text != " "]
    is_named = texts[1:2] in ([], ["="], [":"], [r"\in"], ["<"], [">"], [r"\le"], [r"\ge"], [r"\sim"])
    if texts[:1] in (["e"], [r"\pi"]) and is_named and clause.mode and not _CONSTANT.search(clause.tail):
        known.letters.add(texts[0])
    if re.fullmatch(r"(?:\\left)?\\(?:\||l?Vert)(?:\\,)?\\cdot(?:\\,)?(?:\\right)?\\(?:\||r?Vert)", "".join(texts)):
        words = " ".join((*clause.before[-4:], "$", *clause.after[:6]))
        known.has_any_norm = bool(_ANY_NORM.search(words)) and not re.search("euclid|hilbert|inner", words)


def base_named(sentence: Sentence) -> tuple[str, ...]:
    """The tokens of the subscript that it gives to every logarithm."""
    shown = (x if isinstance(x, str) else "".join(token.text for token in x.tokens).strip() for x in sentence)
    found = None if r"\log_" in (text := " ".join(shown)) else _BASE.search(text)
    return ("_", "{", *(found[1] or found[2]).replace("two", "2"), "}") if found else ()


def brackets_named(sentence: Sentence) -> set[str]:
    """The openers that it gives the meaning of an integer or a fractional part."""
    if not _PART.search(prose.words_of(sentence)):
        return set()
    formulas = (each.tokens for each in sentence if isinstance(each, MathPassage) and not each.is_display)
    return {token.text for tokens in formulas for token in tokens[:2]} & {"[", r"\{"}


def parsed(sides: Sequence[Sequence[str]], known: Knowledge) -> list[PaperTerm | str]:
    """The tree of each side, or why it has none. How one side uses a name tells what it is in the others."""

    has_dual = any(re.search(r"(?:\||Vert)_\{?(?:\*|\\ast|\\star)", "".join(texts)) for texts in sides)

    def attempt(texts: Sequence[str], numbers: set[str], functions: set[str]) -> PaperTerm | str:
        try:
            term = parse(_with_base(texts, known.base), numbers | known.letters, functions)
            term = _without_false_algebra(term, known)
            term = _with_any_norm(term) if known.has_any_norm and not has_dual else term
            return with_iterates(term, known.iterates) if known.iterates else term
        except BoundcalcError as error:
            return str(error)

    first = [attempt(texts, known.numbers, known.functions) for texts in sides]
    alone, called = roles_in(node("list", *(each for each in first if isinstance(each, PaperTerm))))
    numbers, functions = (known.numbers | alone) - called, known.functions | (called - known.numbers)
    heads = {
        part.parts[0].value
        for each in first
        if isinstance(each, PaperTerm)
        for part in walk(each)
        if part.kind == "call"
    }
    if heads & numbers or called & known.numbers or any(text in ("T", r"\Delta") for texts in sides for text in texts):
        return [attempt(texts, numbers, functions - alone | known.functions) for texts in sides]
    return first


def _with_base(texts: Sequence[str], base: tuple[str, ...]) -> Sequence[str]:
    pairs = zip(texts, [*texts[1:], ""], strict=False)
    return [x for text, ahead in pairs for x in (text, *base * (text == r"\log" and ahead != "_"))] if base else texts


def _without_false_algebra(term: PaperTerm, known: Knowledge) -> PaperTerm:
    """TV is no product if T is a map that need not be linear, and A + B is no sum of numbers if they are sets."""
    if term.kind == "unknown":
        return term
    parts = tuple(_without_false_algebra(part, known) for part in term.parts)
    for at, part in enumerate(parts[:-1] if term.kind == "product" else ()):
        mapped = (x for x in factors_in(part) if x.kind == "name" and x.value in known.maps)  # as in (T − I)V
        name = next(mapped, part.parts[0] if part.kind == "power" else part)
        stem = name.value.partition("^")[0]
        is_map = not known.maps.isdisjoint({stem, name.value}) or (_MAPS.fullmatch(stem) and stem not in known.numbers)
        if name.kind == "name" and is_map:
            is_plain = part == name and at + 2 == len(parts)
            image = node("call", *parts[at:]) if is_plain else _as_written(node("product", *parts[at:]))
            return node("product", *parts[:at], image) if at else image
    term = term._replace(parts=parts)
    sets = {x.value for x in factors_in(term) if x.kind == "name"} & known.sets if term.kind == "sum" else set()
    has_set = bool(sets - {"I"})  # beside no other set, that is the identity
    return _as_written(term) if has_set else term


def _as_written(term: PaperTerm) -> PaperTerm:
    return node("unknown", PaperTerm("token", "("), term, PaperTerm("token", ")"))


def _with_any_norm(term: PaperTerm) -> PaperTerm:
    """A bare norm as that of a space with a name, of which only the axioms are known."""
    value = r"\mathcal{X}" if term[:2] == ("norm", "") else term.value
    return PaperTerm(term.kind, value, tuple(map(_with_any_norm, term.parts)))


def inline_term(formula: MathPassage, known: Knowledge) -> PaperTerm | None:
    texts = [each.text for each in formula.tokens]
    while texts and texts[-1] in (" ", ".", ",", ";", r"\,", "~"):
        texts.pop()
    if r"\to" in texts or r"\rightarrow" in texts:  # f: A → B
        colon = next((at for at, text in enumerate(texts) if text in (":", r"\colon")), 0)
        head = parsed([texts[:colon]], known)[0] if colon else ""
        if isinstance(head, PaperTerm) and names_in(head):
            stems = {name.value for name in names_in(head)}
            arrow = next(at for at, text in enumerate(texts) if text in (r"\to", r"\rightarrow"))
            known.functions |= stems
            known.is_partial |= "".join(texts[arrow + 1 :]).strip() not in (r"\mathbb{R}", r"\mathbb R")
            known.on_vectors = known.on_vectors | stems if "^" in texts[colon:arrow] else known.on_vectors - stems
            return head
    term = parsed([texts], known)[0]
    if isinstance(term, PaperTerm) and term[:2] == ("relation", "=:"):
        term = PaperTerm("relation", ":=", term.parts[::-1])
    return _with_whole_event(term) if isinstance(term, PaperTerm) and not formula.problem else None


def _with_whole_event(term: PaperTerm) -> PaperTerm:
    """E = {a ≤ 1} ∩ {b ≤ 1} is one equation, and does not say that b ≤ 1."""
    if term.kind not in ("and", "or"):
        return term
    first = _with_whole_event(term.parts[0])
    if first.value not in ("=", ":=") or first.parts[1].kind not in ("relation", "and", "or"):
        return term
    return first._replace(parts=(first.parts[0], term._replace(parts=(first.parts[1], *term.parts[1:]))))


def names_in(term: PaperTerm) -> list[PaperTerm]:
    """The names of a bare list, such as `a, b` or `X_1, …, X_n`, which gives X_i."""
    if term.kind == "name":
        return [term]
    if term.kind in ("subscript", "power") and term.parts[0].kind in ("name", "bracket", "subscript"):  # (X_i)_{i=1}^n
        return (
            [x for x in names_in(term.parts[0]) if x.parts]
            if term.kind == "subscript" or term.parts[0].kind == "subscript"
            else []
        )
    if term.kind not in ("list", "bracket") or term.value == "|":
        return []
    has_dots = any(latex(part) == r"\dots" for part in term.parts)
    names = [part for part in term.parts if latex(part) != r"\dots"]
    if not all(part.kind == "name" for part in names):
        return []
    return list(
        dict.fromkeys(
            x._replace(parts=(PaperTerm("name", "i"),)) if has_dots and len(x.parts) == 1 else x for x in names
        )
    )


def span_of(term: PaperTerm) -> tuple[PaperTerm, ...]:
    """X_1 and X_n, if it is a list X_1, …, X_n or a relation of one."""
    if term.kind != "list" or DOTS not in term.parts:
        return ()
    ends = term.parts[0], term.parts[-1].parts[0] if term.parts[-1].kind == "relation" else term.parts[-1]
    return ends if all(x.kind == "name" and len(x.parts) == 1 and x.value == ends[0].value for x in ends) else ()


def relations_in(term: PaperTerm) -> Iterator[PaperTerm]:
    """`0 < a, b < 1` and `a, b > 0` say the same of each name."""
    if term.kind == "relation":
        yield term
    elif term.kind == "and":
        for part in term.parts:
            yield from relations_in(part)
    elif term.kind == "list" and term.parts:
        parts = term.parts
        if any(latex(part) == r"\dots" for part in parts):
            if (
                parts[-1].kind == "relation"
                and len(names := names_in(node("list", *parts[:-1], parts[-1].parts[0]))) == 1
            ):
                yield parts[-1]._replace(parts=(names[0], parts[-1].parts[1]))
            elif parts[0].value == "=" and is_letter(parts[0].parts[0]) and not _counts_down(parts):  # i = 1, …, n
                yield PaperTerm("relation", ">=", parts[0].parts)
                yield from [PaperTerm("relation", "<=", (parts[0].parts[0], parts[-1]))] * (
                    latex(parts[-1]) != r"\dots"
                )
            return
        if parts[0].value == "=" and all(part.kind in ("number", "negative") for part in parts[1:]) and parts[1:]:
            return  # k = 1, 2
        for at, part in enumerate(parts):
            following = next((each for each in parts[at:] if each.kind != "name"), part)
            if part.kind == "name" and following.kind == "relation" and following.parts[0].kind == "name":
                yield following._replace(parts=(part, following.parts[1]))
            yield from relations_in(part)
        first, last = parts[0], parts[-1]
        if (
            len(parts) == 2
            and first.kind == last.kind == "relation"
            and {first.value, last.value} <= {"<", "<="}
            and (
                first.parts[0].kind == last.parts[1].kind == "number"
                and first.parts[1].kind == last.parts[0].kind == "name"
            )
        ):
            yield first._replace(parts=(first.parts[0], last.parts[0]))
            yield last._replace(parts=(first.parts[1], last.parts[1]))


def has_others(term: PaperTerm) -> bool:
    """Whether it is a list with more in it than names and relations, such as a quantifier."""
    return term.kind == "list" and any(x.kind not in ("name", "relation", "and") and x != DOTS for x in term.parts)


def _counts_down(parts: Sequence[PaperTerm]) -> bool:
    first, last = parts[0].parts[1], parts[-1]
    return last.kind == "number" and (first.kind != "number" or float(first.value) > float(last.value))


def subjects_of(term: PaperTerm) -> list[PaperTerm]:
    """The names that a range is about: x in `x > 0`, `0 < x < y`, `x ∈ A` and `|x| < 1`."""
    if term.kind == "and" and all(part.kind == "relation" for part in term.parts) and term.parts[0].value in ORDERS:
        return [part.parts[1] for part in term.parts[:-1] if part.parts[1].kind == "name"]
    sides = (each.parts[each.parts[0].kind == "number"] for each in relations_in(term))
    bare = (side.parts[0] if side.kind == "bracket" and len(side.parts) == 1 else side for side in sides)
    return list(dict.fromkeys(each for each in bare if each.kind == "name")) or names_in(term)


def head_of(term: PaperTerm) -> PaperTerm | None:
    """The name that an equation with this left side could define."""
    if term.kind == "call" and all(map(_is_argument, term.parts[1:])):
        return term.parts[0]
    return term if term.kind == "name" else None


def _is_argument(term: PaperTerm) -> bool:
    return term.kind == "name" or term == DOTS or (term.kind == "call" and all(map(is_letter, term.parts)))


def defined_by(left: PaperTerm) -> list[PaperTerm]:
    """The names that a definition with this left side gives a meaning to. A norm or an inner product has none."""
    if left.kind in ("call", "power"):
        return defined_by(left.parts[0])
    return names_in(left) if left.kind == "name" or left.value == "()" else []


def objective_in(side: PaperTerm, value: PaperTerm) -> PaperTerm:
    """What `min_x g(x) := ‖x‖²` defines is g."""
    is_problem = side.kind == "operator" and side.value in (r"\min", r"\max") and side.parts[0].kind == "call"
    variables = variables_in(side.parts[1]) if is_problem else []
    is_free = all(x.value in stems_in(value) for x in variables)
    return side.parts[0] if variables and is_free and list(side.parts[0].parts[1:]) == variables else side


def times_in(head: PaperTerm) -> list[PaperTerm]:
    """The letter of the last index, as t in w_{t+1}."""
    return [x for index in head.parts[-1:] for x in walk(index) if is_letter(x) and x.value in "tksnm"]


def source_of(text: str, formula: MathPassage) -> PaperPremise:
    return PaperPremise(text, *(formula.tokens[0][1:] if formula.tokens else ("", 0)))
