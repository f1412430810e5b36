"""Moving along the items of one bracket: numerals, scripts, and names with all that belongs to them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from boundcalc.expressions.names import GREEK_NAMES
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.notation.groups import WORD, Group, Item
from boundcalc.syntax.document.sources import joined
from boundcalc.syntax.document.terms import SPAN, PaperTerm, node

_GREEK = signs.commands(" ".join(GREEK_NAMES) + " epsilon varepsilon vartheta varphi varrho varkappa varsigma")
_GREEK |= signs.commands("varGamma varDelta varTheta varLambda varPi varSigma varPhi varPsi varOmega varpi")
_ACCENTS = signs.commands(
    "hat bar tilde dot ddot check breve mathring vec underline mathbf mathcal mathbb mathscr mathfrak"
)
_MARKS = signs.commands("* prime dagger circ sharp")
_LABELS = {each: rf"\{word}" for word in ("min", "max") for each in (word, rf"\mathrm{{{word}}}")}
_LABELS |= {"KL": r"\mathrm{KL}", "TV": r"\mathrm{TV}", "0-1": r"\mathrm{0-1}"}
_LATEX = {
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "‖": r"\|",
}
_POLICY = re.compile(r"(?:\\[a-z]+\{)?\\pi\}?(?:[_^]\{[^{}]*\}|')*")  # as in V^π, which is no power
_ENDS = ("", "+", "-", r"\vee", r"\wedge")  # of a term


class NotUnderstood(Exception):
    """The stretch that is being parsed is to be taken as one unknown term."""


def split(items: Sequence[Item], marks: Collection[str]) -> tuple[list[list[Item]], list[str]]:
    """The pieces between the marks, and the marks. A script is no mark."""
    pieces, found = [list[Item]()], list[str]()
    for item in items:
        if isinstance(item, str) and item in marks and pieces[-1][-1:] not in (["^"], ["_"]):
            pieces.append([])
            found.append(item)
        else:
            pieces[-1].append(item)
    return pieces, found


def unknown(items: Sequence[Item]) -> PaperTerm:
    return node("unknown", *_leaves(items))


def _leaves(items: Sequence[Item]) -> Iterator[PaperTerm]:
    """A script always has braces, so that terms which look alike are alike."""
    cursor, is_script = Cursor(items, lambda _: node("list")), False
    while cursor.peek():
        item = cursor.items[cursor.at]
        is_bare = is_script and not (isinstance(item, Group) and item.opener == "{")
        yield from [PaperTerm("token", "{")] * is_bare
        if not isinstance(item, Group) and (stem := cursor.stem()):
            yield PaperTerm("name", stem)
        elif isinstance(item, Group):
            cursor.take()
            yield PaperTerm("token", _LATEX.get(item.opener, item.opener))
            yield from _leaves(item.items)
            yield PaperTerm("token", _LATEX.get(item.closer, item.closer))
        else:
            yield PaperTerm("token", re.sub(rf"^{WORD}(.+)", r"\\mathrm{\1}", str(cursor.take())))
        yield from [PaperTerm("token", "}")] * is_bare
        is_script = item in ("^", "_")


class Cursor:
    def __init__(self, items: Sequence[Item], listed: Callable[[Sequence[Item]], PaperTerm]) -> None:
        self.items, self.at, self._listed = [each for each in items if each != Group("{", [], "}")], 0, listed
        self.earlier: list[PaperTerm] = []  # the terms of the sum that have been passed

    def peek(self, ahead: int = 0) -> str:
        """The next token, or the opener of the next group."""
        item = self.items[self.at + ahead] if self.at + ahead < len(self.items) else ""
        return item.opener if isinstance(item, Group) else item

    def take(self) -> Item:
        if self.at == len(self.items):
            raise NotUnderstood
        self.at += 1
        return self.items[self.at - 1]

    def ends_product(self) -> bool:
        return self.peek() in (*_ENDS, r"\odot", r"\otimes")

    def starts_operand(self) -> bool:
        return not self.ends_product() and self.peek() not in ("/", "*", r"\cdot", r"\times", "^", "_", "!")

    def skip_term(self) -> None:
        while self.peek() not in _ENDS:
            if self.take() in ("^", "_") and self.peek():
                self.take()

    def bracket(self) -> Group | None:
        """The bracket that comes next, if it could hold arguments. TeX's braces around it are passed."""
        item = self.items[self.at] if self.at < len(self.items) else ""
        if isinstance(item, Group) and item.opener == "{" and len(item.items) == 1:
            item = item.items[0]
        return item if isinstance(item, Group) and item.opener in ("(", "[", r"\{") else None

    def argument(self) -> list[Item]:
        start, item = self.at, self.take()
        if isinstance(item, Group) and item.opener in "{[":
            return item.items
        if item in tuple(_ACCENTS):
            self.argument()
        elif item in (r"\frac", r"\sqrt"):
            for _ in range(1 + (item == r"\frac")):
                self.argument()
        return self.items[start : self.at]

    def scripts(self) -> tuple[list[Item] | None, list[Item] | None]:
        found: dict[Item, list[Item]] = {}
        while self.peek() in ("_", "^") and self.peek() not in found:
            mark = self.take()
            found[mark] = self.argument()
        return found.get("_"), found.get("^")

    def numeral(self) -> str:
        text = ""
        while (
            self.peek().isdecimal()
            and self.peek().isascii()
            or (self.peek() == "." and self.peek(1).isdecimal() and "." not in text)
        ):
            text += str(self.take())
        return text

    def stem(self) -> str:
        """One letter or word under its accents; or nothing, and then the cursor stays."""
        start, text = self.at, self.peek()
        if text in _GREEK or (len(text) == 1 and text.isalpha()):
            return str(self.take())
        if len(text) > 1 and text[0] == WORD:
            return rf"\mathrm{{{str(self.take())[1:]}}}"
        if text == "{" and self.peek(1) == "'" and isinstance(group := self.items[start], Group):
            inner = Cursor(group.items, self._listed)
            if inner.stem() and inner.peek() == "_" and inner.scripts()[1] is None and not inner.peek():
                self.items[start : start + 1] = group.items  # {w_i}' is w_i'
                return self.stem()
        if text == "{" or (text in _ACCENTS and self.peek(1)):
            self.at += text != "{"
            inner = Cursor(self.argument() if self.peek() not in _ACCENTS or self.peek(1) else [], self._listed)
            stem = inner.stem() or (inner.numeral() if text in (r"\mathbb", r"\mathbf", r"\vec") else "")
            is_average = text == r"\bar" and "^" in inner.items and str(inner.items[-1]).isdecimal()  # of squares
            if stem and not is_average and (inner.peek() == "" or text != "{" and inner.peek() in "_^'"):
                self.items[self.at : self.at] = inner.items[inner.at :]  # \hat{x_i} is \hat{x}_i
                self.items[start : self.at] = (
                    [text, Group("{", inner.items[: inner.at], "}")] if text != "{" else self.items[start : self.at]
                )
                self.at = start + 1 + (text != "{")
                return stem if text == "{" or stem.startswith(text) else f"{text}{{{stem}}}"
        self.at = start
        return ""

    def name(self, stem: str) -> tuple[PaperTerm, list[Item] | None]:
        """The name with its labels and indices, and the exponent that stood among them."""
        indices, labels, marks, upper, power = list[PaperTerm](), "", list[str](), list[PaperTerm](), None
        while self.peek() in ("_", "^", "'"):
            start, sign = self.at, self.take()
            script: list[Item] = [r"\prime"] if sign == "'" else self.argument()
            if sign == "_" and (indices or labels):
                raise NotUnderstood
            if sign == "_" and (_is_label(script) or script in (["+"], ["-"], ["*"])):
                labels = _label(script)
            elif sign == "_" and script.count(":") == 1 and "," not in script and all(ends := split(script, ":")[0]):
                indices = [*self._listed(ends[0]).parts, SPAN, *self._listed(ends[1]).parts]
            elif sign == "_":
                indices = self.indices(script, stem)
            elif (
                all(isinstance(each, str) and each in _MARKS for each in script)
                or _is_label(script)
                or (script == ["0"] and stem != "e")
                or (_is_capital(script) and stem.startswith(r"\hat"))
            ):
                marks.append(_label(script))
            elif (
                len(script) == 1
                and isinstance(script[0], Group)
                and script[0].opener in "(["
                and stem != "e"
                and not upper
            ):
                upper = [node("list", *parts) if len(parts := self._listed(script[0].items).parts) != 1 else parts[0]]
            elif stem != "e" and not upper and _POLICY.fullmatch(_text(script)):
                upper = list(self._listed(script).parts)
            elif power is None:
                power = script
            else:
                self.at = start
                break
        stem = f"{{{stem}_{{{labels}}}}}" if labels else stem
        stem += f"^{{{' '.join(marks)}}}" if marks else ""
        if upper:
            stem = (f"{{{stem}}}" if marks else stem) + "^{()}"
        return PaperTerm("name", stem, (*indices, *upper)), power

    def indices(self, script: list[Item], stem: str = "") -> list[PaperTerm]:
        """Those of w_{uv} and a_{1j} are two, that of a_{2n} is one, and the order statistic X_{(1)} is not X_1."""
        if len(script) == 1 and isinstance(script[0], Group) and script[0].opener != "{":
            return [unknown(script)]
        texts = [each for each in script if isinstance(each, str) and (each.isalnum() or each in _GREEK)]
        is_run = 1 < len(texts) == len(script) < 4 and texts[0] not in "23456789" and stem not in ("I", r"\mathbf{I}")
        if is_run and (texts[0] == "0" or not "".join(texts[:2]).isdecimal()):
            return [PaperTerm("number" if each.isdecimal() else "name", each) for each in texts]
        return list(self._listed(script).parts)


def _text(script: Sequence[Item]) -> str:
    return joined(part.value for part in _leaves(script))


def _label(script: Sequence[Item]) -> str:
    return _LABELS.get(text := _text(script), text)


def _is_capital(script: Sequence[Item]) -> bool:
    return script != ["T"] and all(isinstance(each, str) and each.isupper() and len(each) == 1 for each in script)


def _is_label(script: Sequence[Item]) -> bool:
    """Whether a script is a word, as in σ_max."""
    text = _text(script)
    is_word = re.fullmatch(r"[A-Za-z]{3,}", text) and not re.fullmatch(
        "[i-npqrst]{3}(?<!min)|[nd].T|.*[A-Z][a-z]", text
    )
    return bool(
        text in _LABELS
        or (is_word and re.search("[aeiouOE]", text))
        or re.fullmatch(r"\\(?:max|min|sup|inf|infty)|\\mathrm\{[^{}]+\}", text)
    )
