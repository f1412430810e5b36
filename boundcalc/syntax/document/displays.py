"""The links of a display: its rows, the chains of relations in them, and what is only decoration.

A chain goes on over a row's end if the next row starts with a sign, or has no relation yet, or this one ends with a
sign. A comma, an implication, a wide space or words end it. What follows "for", "if" or ∀, and what stands in a column
of its own beside a chain, is a remark: it is handed on as prose.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.passages import MathPassage, Sentence
from boundcalc.syntax.document.rows import outermost, prose_of, rows_of
from boundcalc.syntax.document.sources import TexToken, argument_at, joined, script_at
from boundcalc.syntax.document.terms import PaperTerm

_QUALIFIES = re.compile(r"\W*(?:for|if|when|whenever|where|with|since|as|because|by|provided|given|using|s\W*t|such)\b")
_CONNECTS = re.compile(
    r"\W*(?:and|or|so|then|thus|hence|iff|i\.e|a\.s|w\.p|otherwise|but|vs|while|implies|m(?:in|ax)imi[sz]e)\b"
)
_PART = re.compile(r"[A-D]|[A-Z]_\d|\\(?:text|mathrm)(?:[Tt]erm(?:\d|[A-D]|I+)|I{1,3}|IV)")
_STARTS_REMARK = re.compile(r"[(w]|\[\\(?:text|mbox|because)|\\(?:triangle(?:right|left)|because|square|Box)")
_PHRASE = re.compile(_CONNECTS.pattern + r"|.*\w\W+\w")


@dataclass(frozen=True)
class RelationSign:
    """`relation` is as in the formula language, or ":=", or the LaTeX of a relation that it lacks."""

    relation: str
    token: TexToken
    row: int
    start: int
    end: int


@dataclass
class Chain:
    """There is one more side than there are signs. `after` is the word or the arrow that led to it, if any."""

    sides: list[list[TexToken]] = field(default_factory=lambda: [[]])
    signs: list[RelationSign] = field(default_factory=list)
    after: str = ""


@dataclass(frozen=True)
class DisplayLayout:
    rows: tuple[str, ...]
    chains: tuple[Chain, ...]
    remarks: tuple[Sentence, ...]


def layout_of(formula: MathPassage) -> DisplayLayout:
    rows, remarks = rows_of(formula.tokens)
    splitter = _Splitter(sum(map(signs.depth_change, (each.text for row in rows for each in row))) == 0)
    for number, row in enumerate(rows):
        splitter.row(number, row, formula.is_display)
    texts = tuple(joined(each.text for each in row) for row in rows)
    return DisplayLayout(
        texts, tuple(chain for chain in splitter.chains if chain.signs or chain.sides[0]), (*splitter.remarks, *remarks)
    )


def part_named(texts: Sequence[str]) -> PaperTerm | None:
    """The name that a label such as (I) or (a) is, if these tokens are one."""
    shown = (each for each in texts if not signs.is_blank(each) and each not in (*signs.TEXTS, "{", "}", "."))
    found = re.fullmatch(r"\((?:[A-Za-z*]|[IV]{2,3}|[iv]{2,3})\)", "".join(shown))
    return PaperTerm("name", rf"\mathrm{{{found[0]}}}") if found else None


def _braces(tokens: Sequence[TexToken]) -> Iterator[tuple[list[str], list[str]]]:
    """The label and the content of each brace that has a label."""
    texts = [each.text for each in tokens]
    for at in (at for at, text in enumerate(texts) if text in (r"\underbrace", r"\overbrace")):
        start, end, rest = argument_at(texts, at + 1)
        if texts[(mark := signs.first_shown(texts, rest)) : mark + 1] not in (["_"], ["^"]):
            continue
        first, last, _ = script_at(texts, mark + 1)
        yield texts[first:last], texts[start:end]


def named_parts(tokens: Sequence[TexToken]) -> Iterator[tuple[list[str], list[str]]]:
    """The name and the content of each brace that is marked `=: A`, `(I)` or with a bare capital such as `T_1`."""
    for label, content in _braces(tokens):
        relation, after = signs.relation_at(label, signs.first_shown(label, 0))
        is_name = _PART.fullmatch("".join(each for each in label if not signs.is_blank(each) and each not in "{}"))
        is_counted = any(each.endswith(("dots", "dotsb", "dotsc")) or each in ",." for each in content)
        if relation in (":=", "=:") or part_named(label) or (is_name and not is_counted):
            yield label[after if relation else 0 :], content


def has_marked_fact(side: Sequence[TexToken], sign: str) -> bool:
    """Whether a brace in the side is marked with a relation, such as `= 0`, or a relation is set over the sign."""
    labels = (label for label, _ in _braces(side) if not {":", r"\colon", r"\eqqcolon", r"\coloneqq"} & set(label))
    is_over = sum(each in signs.RELATIONS for each in re.findall(r"\\[A-Za-z]+|.", sign)) > 1 and "{" in sign
    return is_over or any(text in signs.RELATIONS for label in labels for text in label)


def _remark(tokens: Sequence[TexToken]) -> Sentence:
    """Mathematics with words in `\\text`, turned inside out."""
    texts, items, math, at = [each.text for each in tokens], list[str | MathPassage](), list[TexToken](), 0
    shown = [at for at, text in enumerate(texts) if not signs.is_blank(text) and text not in ",."]
    if shown and (texts[shown[0]], texts[shown[-1]]) == ("(", ")"):
        return _remark(tokens[shown[0] + 1 : shown[-1]])

    def flush() -> None:
        if any(not signs.is_blank(each.text) and each.text not in ",." for each in math):
            items.append(MathPassage(tuple(math)))
        math.clear()

    while at < len(texts):
        if texts[at] in signs.TEXTS and _words_at(texts, at):
            flush()
            start, end, at = argument_at(texts, at + 1)
            items += prose_of(tokens[start:end])
        elif texts[at] in (r"\forall", r"\exists"):
            flush()
            items += ["for", "all" if texts[at] == r"\forall" else "some"]
            at += 1
        else:
            math.append(tokens[at])
            at += 1
    flush()
    return tuple(items)


def _words_at(texts: Sequence[str], at: int) -> str:
    """What a `\\text` holds, if that is words and no name."""
    start, end, _ = argument_at(texts, at + 1)
    words = joined(texts[start:end]).replace("~", " ").replace("\\ ", " ")
    is_spaced = texts[at] != r"\mathrm" and (words != words.strip() or words[:1] in "([.,")
    is_name = re.fullmatch(r"[\w-]+", words) and not _QUALIFIES.fullmatch(words) and not _PHRASE.fullmatch(words)
    return (
        words
        if words.strip() and not is_name and (is_spaced or _QUALIFIES.match(words) or _PHRASE.match(words))
        else ""
    )


class _Splitter:
    """If the display's brackets do not balance, each row is taken to close its own, so that a slip stays local."""

    def __init__(self, is_balanced: bool) -> None:
        self.chains, self.remarks = [Chain()], list[Sentence]()
        self.is_balanced, self.depth = is_balanced, 0

    def row(self, number: int, tokens: list[TexToken], is_display: bool) -> None:
        texts = [each.text for each in tokens]
        self.depth *= self.is_balanced
        if self.depth == 0 and self._starts_anew(texts):
            self._cut()
        at, has_content = self._resumed(texts), False
        if is_display and len(self.chains) == 1 and not self.chains[0].sides[0] and (end := _range_ahead(texts)):
            self.remarks.append(_remark(tokens[: end - 1]))
            at = end
        while at < len(texts):
            text, chain = texts[at], self.chains[-1]
            relation, end = signs.relation_at(texts, at) if self.depth <= 0 else ("", at)
            if not has_content and texts[at : at + 2] == ["{", "}"] and texts[at + 2 : at + 3] not in (["^"], ["_"]):
                at += 2
                continue
            if relation:
                start = len(joined(texts[:at]))
                chain.signs.append(RelationSign(relation, tokens[at], number, start, len(joined(texts[:end]))))
                chain.sides.append([])
                at, has_content, self.depth = end, False, 0
                continue
            is_script = text in signs.TEXTS and joined(texts[:at]).rstrip().endswith(("_", "^"))
            is_outer = self.depth <= 0 and not is_script and not self._is_quantity(texts, at)
            if is_outer and (is_display or chain.signs) and self._is_remark(texts, at, has_content):
                self.remarks.append(_remark(tokens[at:]))
                return
            if is_outer and (end := self._separator(texts, at, has_content)) > at:
                at, has_content = end, False
                continue
            self.depth += signs.depth_change(text)
            has_content |= not signs.is_blank(text)
            if chain.sides[-1] or not signs.is_blank(text):
                chain.sides[-1].append(tokens[at])
            at += 1

    def _resumed(self, texts: list[str]) -> int:
        """Where the row starts, past a sign that only repeats the last of the row before."""
        *_, before, last = "", "", *(each.text for each in self.chains[-1].sides[-1] if not signs.is_blank(each.text))
        first, is_operation = signs.first_shown(texts, 0), last in signs.OPERATIONS and before not in ("^", "_")
        return first + 1 if is_operation and texts[first : first + 1] == [last] else 0

    def _cut(self, after: str = "") -> None:
        if self.chains[-1].signs or self.chains[-1].sides[0]:
            self.chains.append(Chain())
        self.chains[-1].after = after or self.chains[-1].after

    def _starts_anew(self, texts: list[str]) -> bool:
        chain = self.chains[-1]
        last = next((each.text for each in reversed(chain.sides[-1]) if not signs.is_blank(each.text)), "+")
        first = signs.first_shown(texts, 0)
        if first == len(texts) or last in signs.OPERATIONS or signs.relation_at(texts, first)[0]:
            return False
        if texts[first] in signs.OPERATIONS:  # a minus may also start a formula that has its own `&=`
            aligned = texts.index("&", first) if "&" in texts[first:] else len(texts)
            return texts[first] == "-" and bool(signs.relation_at(texts, signs.first_shown(texts, aligned))[0])
        return bool(chain.signs) and _has_relation(texts)

    def _is_quantity(self, texts: list[str], at: int) -> bool:
        """Whether words start here that are a side or an operand, as in "training error ≤ a + sampling error"."""
        words = _words_at(texts, at).strip() if texts[at] in signs.TEXTS else ""
        is_part = bool(part_named(words))
        if not is_part and (not words[:1].isalpha() or _QUALIFIES.match(words) or _CONNECTS.match(words)):
            return False
        if re.match(r"(?:an?|some|any|another) ", words):  # it may be another one each time
            return False
        side = [each.text for each in self.chains[-1].sides[-1] if not signs.is_blank(each.text)]
        if side:
            return side[-1] in ("+", "-", r"\times")
        ahead = signs.first_shown(texts, argument_at(texts, at + 1)[2])
        is_last = bool(self.chains[-1].signs) and texts[ahead : ahead + 1] in ([], ["."], [","], ["+"])
        return is_last or bool(signs.relation_at(texts, ahead)[0]) or (is_part and texts[ahead : ahead + 1] == ["+"])

    def _is_remark(self, texts: list[str], at: int, has_content: bool) -> bool:
        """Whether the rest of the row is one."""
        text, chain = texts[at], self.chains[-1]
        if not (chain.signs and chain.sides[-1]) and not (len(self.chains) > 1 and not chain.sides[0]):
            return False
        if text == r"\forall":
            return not any(each in (":", r"\colon") for each in texts[at:])
        if text in signs.TEXTS:
            return bool(_QUALIFIES.match(words := _words_at(texts, at))) or bool(
                words and not _has_relation(texts[at:])
            )
        first = signs.first_shown(texts, at)
        if text not in signs.GAPS or first == len(texts) or not (has_content or not chain.sides[0]):
            return False
        if signs.relation_at(texts, first)[0] or texts[first] in signs.OPERATIONS:
            return False
        if texts[first] in signs.TEXTS and _words_at(texts, first) or texts[first] == r"\forall":
            return False  # decided there
        rest = joined(each for each in texts[first:] if not signs.is_blank(each))
        is_range = re.match(r"[i-nt](?:,[i-n])*(?:=\d,|\\in|\\[gl]eq?\d)", rest)
        return (
            bool(is_range)
            or not _has_relation(texts[first:])
            and (text == "&" or _STARTS_REMARK.match(rest) is not None or not has_content)
        )

    def _separator(self, texts: list[str], at: int, has_content: bool) -> int:
        """Where the separator that starts here ends."""
        text, chain = texts[at], self.chains[-1]
        first = signs.first_shown(texts, at + 1)
        if text in signs.TEXTS and (words := _words_at(texts, at)):
            self.remarks.append(tuple(re.findall("[a-z]+", words.lower())))
            self._cut(words.strip(" ,.").lower() or ",")
            return argument_at(texts, at + 1)[2]
        if text == r"\therefore":
            self._cut("therefore")
            return at + 1
        if text in signs.ARROWS:
            self._cut(signs.ARROWS[text])
            return at + 1
        if text in (",", ";") or (text == "." and not "".join(texts[at + 1 : at + 2]).isdigit()):
            if text == "." and at and signs.SIZE.fullmatch(texts[at - 1]):
                return at
            if first < len(texts):
                self._cut(",")
            return at + 1
        is_apart = text in signs.GAPS and has_content and chain.signs and first < len(texts)
        if (
            is_apart
            and not signs.relation_at(texts, first)[0]
            and texts[first] not in signs.OPERATIONS
            and _has_relation(texts[first:])
            and not (texts[first] in signs.TEXTS or texts[first] == r"\forall")
        ):
            self._cut(",")
            return at + 1
        return at


def _range_ahead(texts: list[str]) -> int:
    """Where the claim starts in "∀ x ∈ A, a ≤ b", past the mark that ends the range; else 0."""
    first, has_range = signs.first_shown(texts, 0), False
    if texts[first : first + 1] != [r"\forall"] or {r"\exists", *signs.ARROWS} & set(texts):
        return 0
    for at in (at for at in outermost(texts) if at > first):
        relation = signs.relation_at(texts, at)[0]
        is_end = texts[at] in (":", r"\colon", r"\quad", r"\qquad") or (texts[at] == "," and has_range)
        if is_end and not relation:
            rest = [texts[at + 1 + each] for each in outermost(texts[at + 1 :])]
            is_whole = not {":", r"\colon", r"\forall"} & set(rest[1:]) and "," not in "".join(rest).strip(", ")
            relations = [each for each in outermost(texts) if each > at and signs.relation_at(texts, each)[0]]
            is_parted = relations and not {r"\quad", r"\qquad"}.isdisjoint(texts[relations[0] : relations[-1]])
            if not is_parted or sum(not signs.is_blank(each) for each in texts[at + 1 : relations[0]]) != 1:
                return at + 1 if is_whole and relations else 0  # else the range goes on, as in "∀ i ∈ A, j ≠ i"
        has_range |= bool(relation)
    return 0


def _has_relation(texts: Sequence[str]) -> bool:
    return any(signs.relation_at(texts, at)[0] for at in outermost(texts))
