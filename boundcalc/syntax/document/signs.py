"""The signs of LaTeX mathematics that give a formula its structure: relations, brackets, spaces and operations."""

import re
from collections.abc import Sequence

from boundcalc.syntax.document.sources import argument_at, joined


def table(rows: dict[str, str]) -> dict[str, str]:
    """From each spelling, where a word is a command, to its meaning."""
    pairs = ((each, meaning) for meaning, spellings in rows.items() for each in spellings.split())
    return {"\\" + each if each.isascii() and each.isalpha() else each: meaning for each, meaning in pairs}


def commands(spellings: str) -> frozenset[str]:
    return frozenset(table({"": spellings}))


RELATIONS = table(
    {
        "=": "=",
        "<": "< lt",
        ">": "> gt",
        "<=": "le leq leqslant leqq ≤ ⩽",
        ">=": "ge geq geqslant geqq ≥ ⩾",
        "!=": "ne neq ≠",
        "<~": "lesssim ≲",
        ">~": "gtrsim ≳",
        "≍": "asymp",
        ":=": ":= coloneqq coloneq triangleq doteq ≔",
        "=:": "=: eqqcolon",
        "in": "in ∈",
    }
)
RELATIONS |= {
    each: each
    for each in commands(
        "approx simeq cong equiv propto ll gg subset subseteq supset supseteq prec preceq succ succeq succcurlyeq"
        " preccurlyeq lessapprox gtrapprox sim to rightarrow longrightarrow leftarrow gets mapsto notin perp"
    )
}
EQUAL_IN_LAW = r"\overset{d}{=}"
RELATIONS[EQUAL_IN_LAW] = EQUAL_IN_LAW
# These say what something is, or what becomes of it. They part the sides of a chain, but are no links.
NOT_LINKS = commands("sim to rightarrow longrightarrow leftarrow gets mapsto notin perp") | {"in"}
LATEX = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "<~": r"\lesssim", ">~": r"\gtrsim", "≍": r"\asymp", "in": r"\in"}
ARROWS = table(
    {"implies": "Rightarrow Longrightarrow implies ⇒", "iff": "Leftrightarrow Longleftrightarrow iff Leftarrow"}
)
OPERATIONS = commands("+ - − / * cdot times vee wedge pm cup cap")
TEXTS = commands("text textrm textnormal mbox textit textup textbf hbox mathrm")
GAPS = commands("& quad qquad hspace hfill")
SIZE = re.compile(r"\\(?:m?left|m?right|middle|[bB]igg?[lrm]?)")
OPENERS = table({"(": "(", "[": "[ lbrack", r"\{": r"\{ lbrace", "{": "{", "⌊": "lfloor", "⌈": "lceil", "⟨": "langle"})
CLOSERS = table({")": ")", "]": "] rbrack", r"\}": r"\} rbrace", "}": "}", "⌋": "rfloor", "⌉": "rceil", "⟩": "rangle"})

_BLANKS = GAPS | commands(
    r"~ \, \; \: \! \> \\ thinspace negthinspace medspace thickspace nobreak enspace displaystyle textstyle scriptstyle"
    " limits nolimits nonumber notag qedhere small footnotesize scriptsize tiny normalsize allowbreak mathstrut strut"
)
_DEFINING = re.compile(r"\bdef|Delta|triangle|^\W*\.\W*$|\\cdot")
_IN_LAW = re.compile(r"^(?:\\\w+|\W)*[dDL]\W*$|law|dist")


def is_blank(text: str) -> bool:
    return text in _BLANKS or text in (" ", "\\ ") or text.isspace()


def depth_change(text: str) -> int:
    return (text in OPENERS or text.startswith(r"\begin{")) - (text in CLOSERS or text.startswith(r"\end{"))


def first_shown(texts: Sequence[str], at: int) -> int:
    """The first place from here on that is more than space."""
    while at < len(texts):
        if texts[at] in (r"\hspace", r"\phantom", r"\hphantom"):
            at = argument_at(texts, at + 1 + ("*" in texts[at + 1 : at + 2]))[2]
        elif list(texts[at : at + 2]) == ["{", "}"]:
            at += 2
        elif is_blank(texts[at]):
            at += 1
        else:
            break
    return at


def relation_at(texts: Sequence[str], at: int) -> tuple[str, int]:
    """The relation that starts here, with any decoration, and where it ends; or an empty string."""
    text = texts[at] if at < len(texts) and not (at and texts[at - 1] in ("_", "^")) else ""
    following = first_shown(texts, at + 1) if text in (":", r"\colon", r"\not", "=", "<", ">") else at + 1
    after = texts[following] if following < len(texts) else ""
    if text in (":", r"\colon") and after == "=":
        return ":=", following + 1
    if (text, after) in (("=", ":"), ("<", "="), (">", "=")):
        return text + after, following + 1
    if text == r"\not" and after in RELATIONS:
        return {"=": "!=", r"\in": r"\notin"}.get(after, text + after), following + 1
    if text == r"\equiv" and "mod" not in "".join(texts[at:]):
        return "=", at + 1
    if text in RELATIONS:
        is_bracket = text in "<>" and at and SIZE.fullmatch(texts[at - 1])
        return ("", at) if is_bracket else (RELATIONS[text], at + 1)
    if text in (r"\xrightarrow", r"\xleftarrow"):
        return r"\to", argument_at(texts, argument_at(texts, at + 1, "[]")[2])[2]
    if text not in (r"\stackrel", r"\overset", r"\underset", r"\mathrel", r"\mathop", "{"):
        return "", at
    start, end, rest = argument_at(texts, at + (text != "{"))
    note = ""
    if text.endswith(("set", "stackrel")):
        note, (start, end, rest) = joined(texts[start:end]), argument_at(texts, rest)
    inside = texts[start:end]
    relation, last = relation_at(inside, first_shown(inside, 0)) if 0 < len(inside) < 80 else ("", 0)
    if not relation or first_shown(inside, last) < len(inside):
        return "", at
    if relation == "=" and "(" not in note and "ref" not in note:
        relation = ":=" if _DEFINING.search(note) else EQUAL_IN_LAW if _IN_LAW.search(note) else relation
    return relation, rest
