"""The rows of a display, without what only sets or numbers them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.passages import Sentence, words_in
from boundcalc.syntax.document.sources import TexToken, argument_at, script_at

_WRAPPERS = re.compile(r"\\(begin|end)\{(?:split|aligned|alignedat|gathered|multlined|array)\}")
_STACKS = (r"\begin{", r"\substack")  # these have rows of their own
_DROPPED = {r"\label": 1, r"\tag": 1, r"\intertext": 1, r"\shortintertext": 1, r"\footnote": 1, r"\vspace": 1}
_DROPPED |= dict.fromkeys((r"\nonumber", r"\notag", r"\qedhere", r"\qed", r"\displaybreak", r"\allowdisplaybreaks"), 0)
_DROPPED |= {r"\phantom": 1, r"\hphantom": 1, r"\vphantom": 1}
_DROPPED |= dict.fromkeys(signs.commands("raisetag stepcounter refstepcounter"), 1)
_DROPPED |= dict.fromkeys(signs.commands("numberthis MoveEqLeft blacksquare qedsymbol"), 0)
_WIDE = ("\\ ", r"\;", "~")
_LENGTH = re.compile(r" ?-?[\d.]+ ?(?:pt|em|ex|mu|cm|mm|in)")
_REASON = re.compile(r"\((?:[a-z*\d]|[ivx]+)\)|\\(?:eq)?ref.*")


def rows_of(tokens: Sequence[TexToken]) -> tuple[list[list[TexToken]], list[Sentence]]:
    """The rows without their labels and tags, and the prose of the tags and of `\\intertext`."""
    tokens = list(_plainer(tokens))
    texts, rows, remarks = [each.text for each in tokens], [list[TexToken]()], list[Sentence]()
    at, depth, wrapped = 0, 0, list[bool]()
    while at < len(texts):
        text, at = texts[at], at + 1
        if text in ("<", ">") and rows[-1] and signs.SIZE.fullmatch(rows[-1][-1].text):
            rows[-1].append(tokens[at - 1]._replace(text=r"\langle" if text == "<" else r"\rangle"))
        elif text in _DROPPED:
            at += texts[at : at + 1] == ["*"]
            at = argument_at(texts, at, "[]")[2] if re.match(r"\[[\d.]+\]", "".join(texts[at : at + 6])) else at
            if _DROPPED[text]:
                start, end, at = argument_at(texts, at)
                remarks += [prose_of(tokens[start:end])] * text.endswith(("text", "tag"))
        elif (found := _WRAPPERS.fullmatch(text)) and found[1] == "begin":
            is_bracketed = sum(signs.depth_change(each.text) for each in rows[-1]) > 0
            wrapped.append(depth == 0 and not ("array" in text and is_bracketed))
            if wrapped[-1]:
                at = argument_at(texts, at, "[]")[2] if texts[at : at + 3 : 2] == ["[", "]"] else at
                at = argument_at(texts, at)[2] if text.endswith(("array}", "at}")) else at
            else:
                depth += 1
                rows[-1].append(tokens[at - 1])
        elif found and wrapped and wrapped.pop():
            continue
        elif text in ("\\\\", r"\cr") and depth == 0:
            at += texts[at : at + 1] == ["*"]
            if texts[at : at + 1] == ["["] and re.match(r"[-.\d]", "".join(texts[at + 1 : at + 2])):
                at = argument_at(texts, at, "[]")[2]
            rows.append([])
        elif text != " " or (rows[-1] and rows[-1][-1].text != " "):
            depth = max(0, depth + text.startswith(("{", r"\begin{")) - text.startswith(("}", r"\end{")))
            rows[-1].append(tokens[at - 1])
            if depth and text == "\\\\" and not any(each.text.startswith(_STACKS) for each in rows[-1]):
                depth = 0  # a brace was left open
                rows[-1].pop()
                rows.append([])
    return _without_dots([row for row in rows if row]), remarks


def _without_dots(rows: list[list[TexToken]]) -> list[list[TexToken]]:
    """A row of dots stands for more steps like those around it. It stays where an `=` after it may hide a bound."""
    kept, has_bound = list[list[TexToken]](), False
    for row, following in zip(rows, [*rows[1:], []], strict=False):
        texts, ahead = [each.text for each in row], [each.text for each in following]
        is_dots = [each for each in texts if not signs.is_blank(each)] in ([r"\vdots"], [r"\dots"], [r"\cdots"])
        if not is_dots or (has_bound and signs.relation_at(ahead, signs.first_shown(ahead, 0))[0] == "="):
            kept.append(row)
        has_bound |= any(signs.relation_at(texts, at)[0] not in ("", "=") for at in outermost(texts))
    return kept


def prose_of(tokens: Sequence[TexToken]) -> Sentence:
    """Letters are joined into words again."""
    merged: list[TexToken] = []
    for token in tokens:
        if merged and token.text.isalpha() and merged[-1].text.isalpha():
            merged[-1] = merged[-1]._replace(text=merged[-1].text + token.text)
        else:
            merged.append(token)
    return words_in(merged)


def outermost(texts: Sequence[str]) -> Iterator[int]:
    depth = 0
    for at, text in enumerate(texts):
        if depth <= 0:
            yield at
        depth += signs.depth_change(text)


def _plainer(tokens: Sequence[TexToken]) -> Iterator[TexToken]:
    """Wide spaces are one gap. A box around a relation goes, and so does the label of a reason in `\\le_{(a)}`."""
    texts, at, closer = [each.text for each in tokens], 0, -1
    while at < len(texts):
        token, text, at = tokens[at], texts[at], at + 1
        if text == r"\boxed":
            start, end, _ = argument_at(texts, at)
            if any(signs.relation_at(texts, start + each)[0] for each in outermost(texts[start:end])):
                at, closer = start, end
                continue
        elif text in (r"\hskip", r"\kern", r"\mkern", r"\mskip") and (
            found := _LENGTH.match("".join(texts[at : at + 12]))
        ):
            token, at = token._replace(text=r"\quad" if text == r"\hskip" else r"\,"), at + len(found[0])
        elif text in _WIDE and all(each in _WIDE for each in texts[at : at + 2]):
            token = token._replace(text=r"\quad")
        elif text == r"\vcentcolon":
            token = token._replace(text=":")
        elif text in signs.RELATIONS and texts[at : at + 1] in (["_"], ["^"]):
            start, end, rest = script_at(texts, at + 1)
            label = "".join(each for each in texts[start:end] if each not in (*signs.TEXTS, "{", "}", " "))
            at = rest if _REASON.fullmatch(label) and label != "(d)" else at
        elif text in (r"\eqno", r"\leqno"):
            return
        elif at - 1 == closer:
            continue
        yield token
