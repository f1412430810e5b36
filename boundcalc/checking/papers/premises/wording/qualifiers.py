"""Which clauses of a sentence qualify which formulas."""

from __future__ import annotations

import re
from dataclasses import replace

from boundcalc.checking.papers.premises.wording import prose, stance
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.displays import DisplayLayout
from boundcalc.syntax.document.passages import MathPassage, Sentence
from boundcalc.syntax.document.sources import joined
from boundcalc.syntax.document.terms import PaperTerm, walk

_QUALIFIER = re.compile(
    r"\b(?:if|when\w*)\b[^;:]*?(?= then\b)"
    r"|\b(?:for (?:all|any|every|each|some|large|small|suff\w+)|if|when\w*|provided|unless"
    r"|otherwise|in th\w+ case|up to|in distribution|in law)\b"
    r"(?: (?:we|one|it|there)\b)?(?:(?!(?<!and)(?<!that) (?:we|then|one|it|there|note|observe)\b| \$\$)[^,;:])*"
)
_IN_REMARK = re.compile(r"^(?:\S+ )?for\b|\bfor (?:all|any|every|each|some|large|small)|\b(?:if|when)")
_ORDER = re.compile(r"\\(?:lesssim|gtrsim|asymp)")
_HARMLESS = re.compile(
    r"if we (?:now |also )?(?:plug|substitute|apply|use|combine|sum|add|multiply|divide|expand|rearrange|integrate"
    r"|take (?:the )?(?:expectation|suprem|logarithm|square))"
)
_CONNECTIVE = re.compile(
    r"in (?:particular|fact|other words|general|turn|addition|summary|total|conclusion|the end|words|short|order to"
    r"|view of|light of)\b"
)
_MOVES_ON = re.compile(  # after a formula, these words start a remark on it, or another statement
    r"\b(?:equality|tight|sharp|attained|so|hence|thus|therefore|then|but|while|whereas|in particular"
    r"|which(?! holds| is (?:valid|true)| follows)"
    r"|and (?:we (?:set|take|choose|pick|put)|if|when|choosing|taking|setting|letting|picking))\b"
)
_LISTED = re.compile(r"^(?:(?:, |and )+\$(?: |$))+")
_NOT_SUPPOSED = re.compile(
    r"(?:, )?or\b(?! equivalently| in other words)|(?:fails?|does not|do not|cannot|implies|in expectation)\b"
    r"|on average|is (?:not|false|violated|impossible)\b|in (?:distribution|law)|up to (?!time|round|step)"
    r"|(?:, )?(?:conditional(?:ly)? on|given \$|asymptotically|eventually|approximately|near\b)"
)
_RANGE = re.compile(
    r"(?:holds? )?(?:, )?((?:for (?:all|any|every|each|almost|infinitely|large|small|suff\w+|at least|most|many|\$)"
    r"|if|when\w*|unless|except)(?![a-z])(?:(?! (?:and|then|we|where|with|so|ie)\b| \$\$)[^,;:])*)"
)
_PIECEWISE = re.compile(
    r"(?:[^$]*\$){0,2}[^$]*\b(?:otherwise|else|elsewhere|extend\w*(?! by continuity))\b|(?:with probability|wp)\b"
    r"|at (?:(?:the|this|that|some|a) point\b|\$)"
)
_CONSTRAINED = re.compile(
    r"(?:, )?(?:subject to|s ?t|such that|over|among\w*|on|within|under|where the \w+ is (?:taken )?over)\b"
)
_RANGED_OVER = re.compile(
    r"\b(?:inputs?|points?|times?|rounds?|steps?|indices|index|arms?|coordinates?|values?|pairs?|constants?)\b"
)
_OPENING = re.compile(
    r"in |at \$|for (?!(?:the|this|that|these|example|instance|simplicity|brevity|convenience|now)\b)"
)


def in_order(clauses: list[Clause], layouts: dict[int, DisplayLayout]) -> list[Clause]:
    """What qualifies a formula from behind or in a remark comes before it, and so does the reason for a display."""
    ordered: list[Clause] = []
    anchor, display = 0, None
    for at, clause in enumerate(clauses):
        if is_behind(clause):
            ordered.insert(anchor, clause)
            anchor += 1
            continue
        if display and not clause.formula.is_display and _is_reason_behind(clause):
            ordered.insert(place := ordered.index(display), clause)
            anchor += place <= anchor
            continue
        if clause.formula.is_display and len(by_rows(layout := layouts[id(clause.formula)])) == 1:
            ordered += in_remarks(layout)
        if clause.formula.is_display or clause.mode or len(clause.formula.tokens) > 3:
            anchor = len(ordered)
        display = clause if clause.formula.is_display else display
        is_next = at and clauses[at - 1].formula.is_display and not clause.formula.is_display
        is_next = is_next and not re.search(r"\b(?:and|while|whereas|but) on(?: the event)?$", clause.lead)
        if is_next and not clause.mode and not stance.is_consequence(clause) and anchor < len(ordered):
            ordered.insert(anchor, clause)
            anchor += 1
        else:
            ordered.append(clause)
    return ordered


def is_behind(clause: Clause) -> bool:
    """Whether it qualifies the formula before it, unlike in "…, with equality if x = 1"."""
    if not (clause.is_trailing and clause.mode) or (clause.formula.is_display and clause.mode != "where"):
        return False
    words = clause.lead.rpartition("$$")[2] if "$$" in clause.lead else " ".join(clause.before)
    is_next = "$$" in clause.lead and "$$" in clause.tail and re.search(r"\band for\b", words)
    return clause.keyword == "where" or not (_MOVES_ON.search(words) or is_next)


def in_remarks(layout: DisplayLayout) -> list[Clause]:
    found = []
    for remark in layout.remarks:
        is_bare = bool(remark) and isinstance(remark[0], MathPassage) and len(remark) == 1
        for each in prose.clauses_in(remark, False):
            is_range = is_bare and re.match(r" *[i-nt] *(?:,|\\in|= *\d *,|\\[gl]e)", _text(each.formula))
            found.append(replace(each, mode="for" if is_range else each.mode, is_trailing=True))
    return found


def by_rows(layout: DisplayLayout) -> list[DisplayLayout]:
    """Each chain with its own remarks, if the rows have conditions of their own. One on the last row is for all."""
    conditions = [each for each in in_remarks(layout) if each.mode in ("if", "for")]
    chains = [chain for chain in layout.chains if chain.signs]
    if len(chains) < 2 or not conditions:
        return [layout]
    starts = [chain.signs[0].row for chain in chains]
    ends = [max(start + 1, following) for start, following in zip(starts, [*starts[1:], len(layout.rows)], strict=True)]
    texts = [" ".join(layout.rows[start:end]) for start, end in zip(starts, ends, strict=True)]
    if not any(_text(each.formula).strip() in text for each in conditions for text in texts if text != texts[-1]):
        return [layout]

    def is_in(remark: Sentence, text: str) -> bool:
        return all((each if isinstance(each, str) else _text(each).strip()) in text for each in remark[-1:]) and all(
            _text(each).strip() in text for each in remark if isinstance(each, MathPassage)
        )

    between = [each for each in layout.remarks if not any(is_in(each, text) for text in texts)]  # as in \intertext
    shared = [each for each in between if {"if", "for", "when"}.isdisjoint(each)]
    return [
        replace(layout, chains=(chain,), remarks=(*shared, *(each for each in layout.remarks if is_in(each, text))))
        for chain, text in zip(chains, texts, strict=True)
    ]


def _text(formula: MathPassage) -> str:
    return joined(each.text for each in formula.tokens)


def is_limited(clause: Clause) -> bool:
    """Whether the words after a supposed formula take back some of it, as "for all large n" or "or" does."""
    rest = _LISTED.sub("", clause.tail)
    found = _RANGE.match(rest) if clause.mode != "for" else None
    return bool(_NOT_SUPPOSED.match(rest)) or (found is not None and not _is_read(found[1]))


def arbitrary(letters: list[PaperTerm], clause: Clause, equation: PaperTerm) -> list[PaperTerm]:
    """Those that an equation holds for all values of. "Let x be real, and suppose f(x) = f(−x)" is about one x."""
    left, right = equation.parts
    is_functional = left.kind == "call" and left.parts[0] in walk(right)
    is_single = clause.mode == "assume" and not re.search(r"\bfor\b", f"{clause.lead} {clause.tail}")
    return [] if is_functional and is_single else letters


def is_piece(clause: Clause) -> bool:
    """Whether an equation defines its name only in part, as in "f(x) = x for x > 0, and 0 otherwise"."""
    is_conditional = not clause.tail.startswith(("for ", ", for ")) and is_limited(clause)
    return is_conditional or bool(_PIECEWISE.match(clause.tail.partition("$$")[0]))


def is_constrained(clause: Clause, term: PaperTerm) -> bool:
    """Whether the words after an argmin limit the points that compete."""
    is_optimum = any(part.kind == "binder" and "arg" in part.value for part in walk(term))
    return is_optimum and bool(_CONSTRAINED.match(clause.tail))


def _is_reason_behind(clause: Clause) -> bool:
    """As in "…, since x > 0" or "where the last step uses x > 0", and unlike in "…, and since x > 0, we are done"."""
    words = clause.lead.rpartition("$$")[2].strip(" ,")
    is_attached = re.match(r"(?:since|because|as|using|by|where)\b(?!.*\b(?:so|hence|thus|then|which)\b)", words)
    is_reason = stance.is_reason(clause) or stance.is_subject_of_reason(clause)
    return bool(is_attached) and is_reason and not clause.tail.startswith("for")


def is_in_hypothesis(clause: Clause) -> bool:
    """Whether a "for all" stands inside a supposition, as in "suppose that for all x, f(x) ≤ 1"."""
    return any(word in ("suppose", "assume", "if", "that") for word in clause.before)


def unread_qualifiers(clause: Clause, layout: DisplayLayout | None = None) -> list[str]:
    """The words that limit the formula and were not read, as "for all u in the cone" or "if X has full rank"."""
    tail = re.split(r"[;:]|\$\$|\b(?:so|hence|thus|which|since|because|where|and|then)\b", clause.tail)[0]
    tail = re.sub(r"with equality .*", "", " ".join(tail.split()[:14]))
    found = [each[0] for text in (clause.lead, tail) for each in _QUALIFIER.finditer(text)]
    unread = [each for each in found if not _HARMLESS.match(each) and not _is_read(each)]
    if _ORDER.search(joined(each.text for each in clause.formula.tokens)):  # it hides those constants itself
        unread = [each for each in unread if not each.startswith("up to")]
    if _OPENING.match(clause.lead) and not _CONNECTIVE.match(clause.lead):
        opening = re.split(r",| we\b| it\b| there\b| let\b| define\b| set\b", clause.lead)[0]
        unread += [f"for {opening}"] * (not _is_read(opening))
    for remark in layout.remarks if layout else ():
        words = prose.words_of(remark)
        is_limit = bool(_IN_REMARK.search(words)) and not _is_read(words)
        if words.split()[:1] in (["st"], ["subject"], ["such"]) or (
            is_limit and not re.match(r"(?:by|since|because|using|as)\b", words)
        ):
            unread.append(words)
    return unread


def _is_read(words: str) -> bool:
    return prose.is_plain(tuple(_RANGED_OVER.sub("", words).replace("$$", "$").split())) and not re.search(
        r"\$ holds|almost (?:all|every)", words
    )
