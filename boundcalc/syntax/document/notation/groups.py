"""A formula's tokens without their decoration, nested by their brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from boundcalc.errors import BoundcalcError
from boundcalc.expressions import limits
from boundcalc.expressions.names import GREEK
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.macros import MAX_EXPANSION, RUNAWAY
from boundcalc.syntax.document.sources import argument_at, script_at

MAX_TOKENS = 4000  # of one side of a link
WORD = "'"  # starts an item that is an upright word
ROW, COLUMN, OTHERWISE = "\\\\", "&", WORD + "otherwise"  # these are items only in a matrix or among cases

_BARS = signs.table({"|": "| vert lvert rvert", "‖": r"\| Vert lVert rVert ‖"})
_UPRIGHT = signs.TEXTS | signs.commands("operatorname operatornamewithlimits mathsf mathtt mathit textsc textsf texttt")
_UNSEEN = signs.commands("hspace mspace phantom hphantom vphantom label")
_SEE_THROUGH = signs.commands(
    "ensuremath mathop mathrel mathbin mathord mathopen mathclose mathclap mathllap mathrlap smash boxed lefteqn"
    " substack shoveleft shoveright underbrace overbrace textcolor mathcolor"
)
_PAIRS = {"(": ")]", "[": ")]", r"\{": r"\}", "{": "}", "⌊": "⌋", "⌈": "⌉", "⟨": "⟩", "|": "|", "‖": "‖"}
_SPELLINGS = {letter: "\\" + name for letter, name in GREEK.items()} | signs.table(
    {r"\varepsilon": "ε", r"\epsilon": "ϵ", "-": "−", r"\cdot": "· ×", r"\frac": "tfrac dfrac cfrac nicefrac sfrac"}
    | {
        r"\log": "ln",
        r"\binom": "tbinom dbinom",
        r"\dots": "ldots cdots vdots ddots dotsc dotsb dotsm hdots …",
        "*": "ast star",
        ":": "colon",
    }
    | {r"\hat": "widehat", r"\tilde": "widetilde", r"\bar": "overline widebar", r"\mathbf": "bm boldsymbol pmb"}
    | {r"\top": "intercal", r"\mathbb": "mathbbm mathds", r"\wedge": "land", r"\vee": "lor", r"\infty": "∞"}
    | {
        r"\vec": "Vec overrightarrow",
        r"\check": "widecheck",
        r"\nabla": "∇",
        r"\partial": "∂",
        r"\otimes": "⊗",
        r"\odot": "⊙",
    }
)
_DERIVATIVES = signs.table({r"\partial": "diffp pdv", r"\dd": "dv"})  # of the packages diffcoeff and physics
_TABULAR = re.compile(r"\\begin\{\w*(?:matrix|array|cases)")
_UPRIGHT_WORD, _LABEL = re.compile(r"[A-Za-z0-9][-A-Za-z0-9.]*"), re.compile(r"\((?:[A-Za-z]|[IV]{2,3}|[iv]{2,3})\)")
_BARE_WORD = re.compile(  # a function's name that is set in italics
    r"(?:Var|Cov|diag|rank|sign|sgn|det|exp|log|max|min|KL|ln|Pr|[Tt]r(?=(?:\\left)?\([A-Z]))"
    r"(?= ?(?:\\left|\\[bB]igg?l?)?[(\[])"
)
_OLD_FONTS = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\mathbf", r"\sf": r"\mathsf"}


@dataclass
class Group:
    opener: str
    items: list[Item] = field(default_factory=list)
    closer: str = ""


Item = str | Group


def nested(texts: Sequence[str]) -> list[Item]:
    if RUNAWAY in texts:
        raise BoundcalcError(f"a macro expands to over {MAX_EXPANSION:,} tokens")
    if len(texts) > MAX_TOKENS:
        raise BoundcalcError(f"a side may have at most {MAX_TOKENS:,} tokens")
    levels, before = [Group("")], ""
    marked = list[int]()  # the depths of the open bars that say which way they face
    shown = list(_shown(_with_norms(texts)))
    for at, (text, side) in enumerate(shown):
        if text in _BARS.values() and not side:
            waits = marked[-1:] == [len(levels) - 1] and (text, "close") in shown[at:]
            side = _side_of_bar(shown, at, Group("") if waits else levels[-1], before)
        elif side == "open":
            marked.append(len(levels))
        if side == "close" and all(level.opener != text for level in levels):  # as in \left. A \right| B
            side = "middle"
        if side == "open" or text in signs.OPENERS.values() or text.startswith(r"\begin{"):
            levels.append(Group(text))
            if len(levels) > limits.MAX_NESTING:
                raise BoundcalcError(f"brackets may nest at most {limits.MAX_NESTING} deep")
        elif side == "close" or text in signs.CLOSERS.values() or text.startswith(r"\end{"):
            while levels[-1].opener == "|" and text != "|":  # it was a bar of conditioning
                inner = levels.pop()
                levels[-1].items += [r"\mid", *inner.items]
            if len(levels) == 1 or text not in _PAIRS.get(levels[-1].opener, text):
                raise BoundcalcError(f"the bracket {text} closes none of its kind")
            inner = levels.pop()
            inner.closer, marked = text, [depth for depth in marked if depth < len(levels)]
            if text == "|" and inner.items[:1] == ["+"]:
                raise BoundcalcError("its bars can be paired in more than one way")
            if text == "|" and len(inner.items) == 1 and isinstance(core := inner.items[0], Group):
                inner = Group("‖", core.items, "‖") if core.opener == "|" else inner  # as \left|\left| x sets a norm
            levels[-1].items.append(inner)
        else:
            levels[-1].items.append({"|": r"\mid", "‖": r"\parallel"}.get(text, text))
        before = "script" if before in ("^", "_") and text != "{" else side or text
    if len(levels) > 1:
        raise BoundcalcError(f"the bracket {levels[-1].opener} is never closed")
    return levels[0].items


def _side_of_bar(shown: list[tuple[str, str]], at: int, level: Group, before: str) -> str:
    text = shown[at][0]
    after_operand = before not in (*signs.OPERATIONS, "open", ",", "") and before not in signs.RELATIONS
    after_operand |= level.items == [r"\cdot"]
    if level.opener == text and level.items and after_operand:
        return "close"
    depth = 0
    for other, _ in shown[at + 1 :]:
        depth += signs.depth_change(other) + (other in "⌊⌈⟨") - (other in "⌋⌉⟩")
        if depth < 0 or (depth == 0 and other == text):
            return "open" if depth == 0 else "middle"
    return "middle"


def _shown(texts: list[str]) -> Iterator[tuple[str, str]]:
    """Each token in its one spelling, and for a bar the way that it faces, where that is said."""
    at, size, opened = 0, "", [""]
    while at < len(texts):
        text, at = texts[at], at + 1
        if text in _UNSEEN:
            at = argument_at(texts, at + (texts[at : at + 1] == ["*"]))[2]
        elif (rewritten := _rewritten(texts, at - 1, "cases" in opened[-1])) is not None:
            texts[at : rewritten[1]] = rewritten[0]
        elif text in (ROW, COLUMN) and _TABULAR.match(opened[-1]):
            yield text, ""
            if text == ROW and re.match(r"\[[-.\d]", "".join(texts[at : at + 2])):
                at = argument_at(texts, at, "[]")[2]
        elif signs.is_blank(text) or (size and text == "."):
            if text == "\\\\" and any(each.startswith((r"\begin{", r"\substack")) for each in texts):
                yield ",", ""
            size = size if text == " " else ""
        elif signs.SIZE.fullmatch(text):
            size = text
        elif text == "{" and (font := "".join(texts[at : at + 1])) in _OLD_FONTS:
            texts[at - 1 : at + 1], at = [_OLD_FONTS[font], "{"], at - 1
        elif text in (r"\underset", r"\overset") and not signs.relation_at(texts, at - 1)[0]:
            start, end, rest = argument_at(texts, at)
            first, last, rest = argument_at(texts, rest)
            texts[at:rest] = [*texts[first:last], "_" if text == r"\underset" else "^", "{", *texts[start:end], "}"]
        elif text in (r"\abs", r"\norm"):  # of packages such as physics
            start, end, rest = argument_at(texts, at + (texts[at : at + 1] == ["*"]))
            bar = "|" if text == r"\abs" else r"\|"
            texts[at:rest] = [r"\left", bar, *texts[start:end], r"\right", bar]
        elif text in _SEE_THROUGH or text in _UPRIGHT:
            first = argument_at(texts, argument_at(texts, at, "[]")[2])[2] if text.endswith("color") else at
            start, end, rest = argument_at(texts, first + (texts[at : at + 1] == ["*"]))
            inside = texts[start:end]
            word = "".join(each for each in inside if not signs.is_blank(each))
            is_script = at > 1 and texts[at - 2] in ("^", "_") or texts[max(at - 3, 0) : at - 1] == ["^", "{"]
            if text in _UPRIGHT and (_UPRIGHT_WORD.fullmatch(word) or (_LABEL.fullmatch(word) and not is_script)):
                yield {"e": "e", "T": "T", "ln": r"\log"}.get(word, WORD + word), ""
                at = rest
                continue
            if text.endswith("brace"):
                mark = signs.first_shown(texts, rest)
                if re.match(r"\\(?:sup|inf|max|min|prod)", word) and not {"+", "-"} & set(inside):
                    inside = ["{", *inside, "}"]  # the brace shows how far the sign reaches
                rest = script_at(texts, mark + 1)[2] if texts[mark : mark + 1] in (["_"], ["^"]) else rest
                if re.fullmatch(r"(.+)\\[cl]?dots.?\1", word.replace("+", "")):  # the label tells how many there are
                    inside = ["(", *inside, ")", *texts[mark:rest]]
            elif text in signs.TEXTS and text != r"\mathrm" and word:
                inside = ["{", r"\words@", *inside, "}"]
            texts[at:rest] = inside
        elif (found := signs.relation_at(texts, at - 1))[0]:
            yield signs.LATEX.get(found[0], found[0]), ""
            at = found[1]
        else:
            if text.startswith(r"\begin{"):
                opened.append(text)
                at = argument_at(texts, at)[2] if text == r"\begin{array}" else at
            elif text.startswith(r"\end{") and len(opened) > 1:
                opened.pop()
            text = {"<": r"\langle", ">": r"\rangle"}.get(text, text)
            facing = size if size and not text.endswith(("lvert", "lVert", "rvert", "rVert")) else text[:2]
            side = "open" if facing.endswith(("left", "l")) else "close" if facing.endswith(("right", "r")) else ""
            if text in _BARS:
                yield _BARS[text], "middle" if size.endswith(("middle", "m")) else side
            else:
                yield signs.OPENERS.get(text) or signs.CLOSERS.get(text) or _SPELLINGS.get(text, text), ""
            size = ""


def _rewritten(texts: list[str], at: int, is_case: bool) -> tuple[list[str], int] | None:
    """Plainer tokens for those that start here, and where those end."""
    text, following = texts[at], signs.first_shown(texts, at + 1)
    ahead = "".join(texts[following : following + 1])
    if text == r"\color":
        return [], argument_at(texts, argument_at(texts, at + 1, "[]")[2])[2]
    if text == "{" and ahead == r"\color":  # braces that only limit a colour
        before = next((each for each in reversed(texts[:at]) if each != " "), "+")
        start, end, rest = argument_at(texts, at)
        is_argument = before in ("^", "_", "}") or (before[0] == "\\" and before not in signs.OPERATIONS)
        first = signs.first_shown(texts, argument_at(texts, following + 1)[2])
        if not is_argument or texts[first : first + 1] in (["+"], ["-"]):
            return (
                None
                if before in ("^", "_", r"\sqrt") or before.endswith("frac") or _ends_numerator(texts, at)
                else (texts[start:end], rest)
            )
    if text == r"\pm" and re.match(
        r"(?:\\mathcal)?[ {]*O[ }]*(?:\\left)?\(", "".join(texts[following : following + 8])
    ):
        return ["+"], at + 1  # O(g) has either sign
    if text in _UPRIGHT and texts[at + 1 : at + 6] == [*"{arg}"]:
        return [r"\arg"], at + 6
    if text == r"\arg" and ahead in (r"\min", r"\max"):
        return [text + ahead[1:]], following + 1
    starts_word = text.isalpha() and ahead.isalpha() and not re.fullmatch("[A-Za-z_^]", texts[at - 1] if at else "")
    if starts_word and (found := _BARE_WORD.match("".join(texts[at : at + 10]))):
        return [r"\mathrm", "{", *found[0], "}"], at + len(found[0])
    if text in (r"\mathbf", r"\mathbb") and re.match(r"\{(?:Pr|Var|Cov)\}", "".join(texts[at + 1 : at + 6])):
        return [r"\mathrm"], at + 1
    if texts[at : at + 3] == ["{", ",", "}"] and re.fullmatch(r"\d\{,\}\d{3}", "".join(texts[at - 1 : at + 6])):
        return [], at + 3
    if text == "." == ahead and texts[at : at + 3] == ["."] * 3:
        return [r"\dots"], at + 3
    if text in _DERIVATIVES:
        start, end, rest = argument_at(texts, at + 1, "[]")
        order, sign = ["^", "{", *texts[start:end], "}"] * (end > start), _DERIVATIVES[text]
        start, end, rest = argument_at(texts, rest)
        top, bottom = list[str](), texts[start:end]
        if texts[rest : rest + 1] == ["{"]:
            start, end, rest = argument_at(texts, rest)
            top, bottom = bottom, texts[start:end]
        return [r"\frac", "{", sign, *order, *top, "}", "{", sign, *bottom, "}"], rest
    if text not in signs.TEXTS:
        return None
    start, end, rest = argument_at(texts, at + 1)
    inside = [each for each in texts[start:end] if not signs.is_blank(each)]
    words = "".join(inside)
    if words in ("s.t.", "suchthat"):
        return [":"], rest
    if is_case and words.strip(",.") in ("else", "o.w", "o/w", "otherwise"):
        return [OTHERWISE], rest
    if is_case and (found := re.fullmatch(r"(?:if|for|when)(\$[^$]+\$[,.]?)?", words)):
        return [each for each in inside[inside.index("$") :] if each != "$"] if found[1] else [], rest
    return None


def _ends_numerator(texts: list[str], at: int) -> bool:
    """Whether the group that starts here is the second argument of a fraction."""
    fractions = (place for place, text in enumerate(texts[:at]) if text.endswith(("frac", "binom")))
    return any(signs.first_shown(texts, argument_at(texts, place + 1)[2]) == at for place in fractions)


def _with_norms(texts: Sequence[str]) -> list[str]:
    """Two bars are one double bar in ||x|| and KL(p||q), but not in |x||y| or ||a| − |b||."""
    texts = list(texts)
    bars = [at for at, text in enumerate(texts) if text == "|"]
    is_single_open = is_double_open = has_singles = False
    while bars:
        first, *bars = bars
        is_paired = bars[:1] == [first + 1]
        is_matched = (
            is_double_open or (len(bars) == 1 and not has_singles) or (len(bars) > 2 and bars[2] == bars[1] + 1)
        )
        if is_paired and is_matched and not is_single_open:
            texts[first : first + 2], bars, is_double_open = [r"\|", " "], bars[1:], not is_double_open
        else:
            is_single_open, has_singles = not is_single_open, True
    return texts
