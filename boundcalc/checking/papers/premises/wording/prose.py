"""What the words of a sentence make of its formulas.

A keyword such as "let" or "suppose" reaches over the formulas that follow it, until a word such as "then" or a comma
ends its reach. Where the grammar is in doubt, a formula is taken to be merely mentioned, and is no premise.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from boundcalc.syntax.document.passages import MathPassage, Sentence
from boundcalc.syntax.document.sources import joined


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in rows.items() for word in words.split()}


MODES = _table(
    {
        "let": "let letting fix fixing consider",
        "define": "put putting set setting take taking write writing define defining defined denote denoting choose"
        " choosing pick picking abbreviate",
        "assume": "assume assuming suppose supposing",
        "if": "if when whenever provided",
        "for": "for",
        "where": "where with",
    }
)
_REACH = {"let": 8, "define": 7, "assume": 12, "if": 6, "for": 4, "where": 3}  # words, from a keyword to its formula
_PHRASES = {  # each stands for a keyword, before a formula of the running text
    "suppose": r"^case(?: :)?$|^(?:wlog|without loss of generality)(?: ,)?$|\bwe (?:may|can)(?: \w+)? assume(?: that)?$"
    r"|^under the (?:assumption|condition|hypothesis)(?: that)?$",
    "if": r"\b(?:as|so) long as$",
    "define": r"^(?:we )?introduce$|\bthe (?:shorthand|abbreviation)$",
}
_NOUNS = ("set", "take", "taking", "write", "writing", "setting", "put", "putting")  # these need their formula at once
ENDS = _words(
    "then thus hence so therefore get obtain gives yields implies imply follows holds since because which note recall"
    " see find conclude shows used using use but ; there observe notice deduce compute leads ensures guarantees"
)
DENIALS = _words("not never unless cannot neither nor iff whether no fails false")
_VAGUE = re.compile(
    r"\b(?:large|small|sufficiently|enough|some|exists?|constants?|suitabl\w+|appropriate\w*|optimi\w+)\b"
)
_EVENT = re.compile(r"\b(?:probability|event|wp|whp|condition(?:al|ally|ed|ing) on)\b|(?:^|, )(?:on|given) \$ ,")
_LAW_OF_SIGNS = re.compile(  # these probabilities are those of no event that is supposed
    r"rademacher [a-z$, ]{0,40}\btak\w+"
    r"(?: (?:on|the|a|values?|of|or|and|each|\S*\d\S*|\$|with(?: equal)? probability))+$"
)
_DISOWNS = re.compile(  # the words before a keyword that the paper does not mean for itself
    r"\b(?:without|instead of|rather than|avoids?|\w+n t|tempting to|(?:works?|papers?|authors|analyses|they|al)"
    r"(?: (?:\w+ly|all|also|often))?|except|even)$"
)
_SELECTS = re.compile(r"cases?|region|regime|event|set|those|[a-z]{2,}[^isua]s")  # a "where" after it picks some out
_COLLECTS = re.compile(  # what follows it tells what is collected or measured, and is not supposed
    r"\b(?:(?:event|probability|chance)(?: that| of| where| on which)?$|one of\b"
    r"|the (?:\w+ )?(?:set|subset|collection|number|fraction|proportion) of\b.* (?:with|such that|satisfying|which)$)"
)
_IDIOMS = _words("probability high respect and contradiction simplicity brevity convenience")  # after "with" or "for"
_DELIVERS = _words("returns outputs finds produces admits achieves")
_GOES_ON = re.compile(r"\b(?:and|that|as|by|be|with|satisf\w+|follows)(?: :)?$")
_LONGEST = 200  # words of a sentence, on each side of a formula
EVERY = ("all", "any", "every", "each")

PROPERTIES = _table(
    {
        "convex": "convex",
        "concave": "concave",
        "nondecreasing": "nondecreasing increasing",
        "nonincreasing": "nonincreasing decreasing",
        "subroot": "subroot",
        "subadditive": "subadditive",
        "positive": "positive",
        "nonnegative": "nonnegative",
        "integer": "integer integers natural",
        "independent": "independent independently iid",
        "random": "random",
        "centred": "centered centred meanzero zeromean",
        "vector": "vector vectors",
        "matrix": "matrix matrices",
        "function": "function functions",
        "number": "number numbers real reals scalar scalars realvalued",
    }
)
FILLERS = _words(
    "a an be is are two three any all every each variable variables arbitrary particular fixed given strictly"
)
LINKING = _words(
    "and with such that satisfy satisfies satisfying then we have it holds the following , : also further moreover now"
    " in addition almost surely"
)
_PLAIN = {"$"} | FILLERS | LINKING | PROPERTIES.keys() | MODES.keys()


@dataclass(frozen=True)
class Clause:
    """A formula, the keyword's mode if one reaches it, and the words on its two sides up to the next formulas.

    `lead` and `tail` are the sentence before and after it, with $ for each formula and $$ for each display.
    """

    formula: MathPassage
    mode: str
    before: tuple[str, ...]
    after: tuple[str, ...] = ()
    is_first: bool = False  # whether it is the first in its keyword's reach
    is_trailing: bool = False  # whether its keyword follows the statement that it qualifies
    keyword: str = ""
    lead: str = ""
    tail: str = ""
    following: tuple[MathPassage, ...] = ()  # the formulas of the tail
    subject: str = ""  # the first token of the formula before it, unless that is a range or a case

    @property
    def is_general(self) -> bool:
        """Whether it is said of every value, as after "for all"."""
        return any(word in EVERY for word in self.before[-4:])

    @property
    def is_existential(self) -> bool:
        """Whether it is said of one value, as after "for some"."""
        return self.mode == "for" and bool(re.search(r"\bfor (?:some|at least one)\b(?!.* for\b)", self.lead))


def clauses_in(sentence: Sentence, is_statement: bool) -> list[Clause]:
    """In a theorem's statement, nothing after "then" or "there exists" is a hypothesis, but for a range or a name."""
    reader = _ClauseReader(sentence, is_statement)
    for at, item in enumerate(sentence):
        if isinstance(item, MathPassage):
            reader.formula(at, item)
        else:
            reader.word(at, item)
    reader.close()
    return reader.clauses


class _ClauseReader:
    """`gap` counts the words since the keyword or the last formula, and `count` the formulas in the keyword's reach."""

    def __init__(self, sentence: Sentence, is_statement: bool) -> None:
        self.sentence, self.is_statement = sentence, is_statement
        self.shown = [each if isinstance(each, str) else "$$" if each.is_display else "$" for each in sentence]
        self.clauses, self.words = list[Clause](), list[str]()
        self.mode = self.keyword = ""
        self.outer = ""  # the keyword that a range has interrupted, as in "suppose that for all x,"
        self.interrupted = ""  # the mode before ", i.e."
        self.governing = ("", "")  # the mode and the keyword of the last formula that was no range
        self.gap = self.count = self.start = 0  # `start` is the place of the keyword
        self.is_denied = self.has_claim = self.is_trailing = self.concludes = False

    def close(self) -> None:
        if self.clauses:
            self.clauses[-1] = replace(self.clauses[-1], after=tuple(self.words))

    def formula(self, at: int, item: MathPassage) -> None:
        self.close()
        if not item.is_display:
            self._start_by_noun(at, item)
            self._start_by_phrase(at, item)
        is_next = self.words[-1:] == ["and"] and self.shown[at + 1 : at + 2] in (["for"], ["if"]) and self.count
        if is_next and self.is_trailing and self.mode in ("for", "if"):  # as in "let a for x > 0 and b for x < 0"
            self.mode, self.keyword, self.is_trailing = *self.governing, False
        self.mode = mode = self._reaching(at, item)
        if (
            mode == "assume"
            and self.words[-1:] in (["every"], ["each"])
            and self.shown[at + 1 : at + 2] == ["satisfies"]
        ):
            mode = "for"
        lead, tail = " ".join(self.shown[max(at - _LONGEST, 0) : at]), " ".join(self.shown[at + 1 : at + _LONGEST])
        later = tuple(each for each in self.sentence[at + 1 : at + _LONGEST] if isinstance(each, MathPassage))
        last = (each.formula for each in self.clauses[-1:] if each.mode not in ("for", "if"))
        subject = "".join(token.text for each in last if not each.is_display for token in each.tokens[:1])
        clause = Clause(item, mode, tuple(self.words), (), not self.count, self.is_trailing, self.keyword, lead, tail)
        self.clauses.append(replace(clause, following=later, subject=subject))
        self.governing = self.governing if self.is_trailing and mode else (mode, self.keyword)
        self.has_claim |= not mode and (item.is_display or bool(re.search(r"[<>=]|\\[lg]e", _text(item))))
        self.words, self.gap, self.count = [], 0, self.count + 1

    def _start_by_noun(self, at: int, item: MathPassage) -> None:
        """As in "if W is normal, W ∼ N(0, 1)", "given any function φ" and "a Rademacher variable ε takes"."""
        lead, last = " ".join(self.shown[: at + 1]), self.clauses[-1] if self.clauses else None
        is_apposed = re.fullmatch(r"(?:is|be)(?: an?)? (?:normal|gaussian)[a-z ]* ,", " ".join(self.words))
        if last and is_apposed and _text(item).partition(r"\sim")[0].strip() == _text(last.formula).strip():
            self.mode, self.gap = last.mode, 0
        elif re.search(r"(?:^|: )given any (?:\w+ ){0,2}function \$$", lead) and "=" not in _text(item):
            self._start("for", False)
        elif re.fullmatch(r"a rademacher (?:random )?variable \$ takes", " ".join(self.shown[: at + 2])):
            self._start("let", False)

    def _start_by_phrase(self, at: int, item: MathPassage) -> None:
        """After a statement's "let X be bounded, i.e.", the formula is supposed too."""
        lead = " ".join(self.shown[:at])
        keyword = next((word for word, pattern in _PHRASES.items() if re.search(pattern, lead)), "")
        if (
            self.is_statement
            and self.interrupted in ("let", "assume")
            and re.search(r", ie(?: ,)?$", " ".join(self.words))
        ):
            keyword = "suppose"
        if (lead == "given any" or (self.is_statement and lead == "given")) and "=" not in _text(item):
            keyword = "fix" if self.is_statement else "for"
        if lead.startswith("under the") and keyword and not self.is_statement:
            keyword = "if"  # it is for this sentence
        if keyword == "suppose" and "otherwise" in self.shown[at:] and "$$" in self.shown[at:]:
            keyword = ""  # the display shows why it may be supposed
        if keyword and re.search(r"[<>=]|\\(?:[lg]eq?|in)\b", _text(item)):
            self._start(keyword, self.has_claim and keyword == "if")
            self.start = at * (keyword == "if")

    def _reaching(self, at: int, item: MathPassage) -> str:
        """The mode of the keyword, if it reaches this formula."""
        if item.is_display and self.outer and self.mode == "for" and self.count and not self.words:
            self._resume()
        mode, keyword, words = self.mode, self.keyword, self.words
        if self.gap > (1 if keyword in _NOUNS and not self.count else _REACH.get(mode, 0)) or self.is_denied:
            mode = ""
        if not mode and words[-1:] == ["and"] and keyword in ("write", "define", "denote") and not self.concludes:
            mode = "define" if self.shown[at + 1 : at + 2] == ["for"] else ""  # as in "write a for …, and b = c for …"
        if mode in ("let", "define", "assume") and _COLLECTS.search(" ".join(self.shown[self.start : at])):
            return ""
        if not item.is_display:
            return mode
        if (mode == "for" or keyword == "with") and words[-2:] != ["such", "that"]:
            return mode if mode == "where" and not words[1:] else ""
        is_over = bool(self.count) and mode in ("let", "define") and not _GOES_ON.search(" ".join(words))
        is_over |= (
            bool(self.count) and mode in ("if", "assume") and not words and not self.clauses[-1].formula.is_display
        )
        is_over |= bool(self.count) and mode == "if" and self.is_trailing and "," in words
        is_over |= keyword in _NOUNS and not self.count and words[-1:] not in ([keyword], [":"], ["now"], ["also"])
        is_step = re.search(r"\b(?:if|when) we (?!(?:also )?(?:ha[vd]e?|know|are)\b)", " ".join(words)) and mode == "if"
        return "" if is_over or is_step else mode  # as in "choosing t = 1 in (2):" and "if we differentiate:"

    def _start(self, keyword: str, is_trailing: bool) -> None:
        is_inner = keyword == "for" and self.mode == "assume" and not self.count and self.gap < 3
        self.outer = self.keyword if is_inner else ""
        self.mode, self.keyword, self.gap, self.count, self.is_trailing = MODES[keyword], keyword, 0, 0, is_trailing

    def _resume(self) -> None:
        self._start(self.outer, False)

    def word(self, at: int, item: str) -> None:
        mode, words, is_later = self.mode, self.words, bool(self.clauses)
        previous, following = words[-1] if words else "", "".join(self.shown[at + 1 : at + 2])
        words.append(item)
        self.gap += 1
        self.is_denied |= item in DENIALS or (item == "only" and following == "if")
        is_keyword = item in MODES and previous not in ("the", "a", "can", "may", "of")
        is_listing = item == "," and (following == "and" or _lists_on(self.sentence, at, mode, self.count))
        if (
            (item, following) in (("let", "us"), ("let", "s"), ("for", "example"), ("for", "instance"))
            or item == "for"
            and self.keyword in ("write", "denote")
            and following in ("a", "an", "the")
        ):
            self.mode = ""
        elif is_keyword and item != "for" and _DISOWNS.search(" ".join(words[-4:-1])):
            self.mode = self.keyword = ""
        elif is_keyword and following not in _IDIOMS:
            if item == "with" and mode and self.count:
                self.gap = 0
            elif not (self.concludes and (item == "with" or (item in ("if", "when") and "there" in self.shown[:at]))):
                is_next = (
                    is_later and len(words) == 1 and (item == "for" or (item == "where" and not self.is_statement))
                )
                self._start(item, self.has_claim or is_next)
                self.start = at
                if item in ("where", "with") and _SELECTS.fullmatch(previous) and not self.is_trailing:
                    self.mode = "if" if item == "where" or not mode else self.mode
        elif item in EVERY and not mode and following.startswith("$"):
            self._start("for", self.has_claim)
        elif (
            self.outer
            and mode == "for"
            and self.count
            and len(words) == 1
            and item in (",", ":", "we")
            and not is_listing
        ):
            self._resume()
        elif item in ENDS or self._starts_anew(item, previous):
            self.mode = ""
            self.concludes |= self.is_statement and item in ("then", "there")
        elif item in _DELIVERS and not mode:
            self.concludes |= self.is_statement
        elif item == "," and (not is_listing or self._ends_with_list(at)):
            self.mode, self.interrupted = "", mode if following == "ie" else self.interrupted * (previous == "ie")
        elif item in ("and", "that", "satisfies", "satisfy", "satisfying") and mode:
            self.gap = 0
            is_verb = self.keyword == "with" and item == "satisfies" and self.count
            if is_verb or (mode == "for" and item != "and" and previous != "such" and item != "satisfying"):
                self.mode = ""
        elif item == "or" and self.count:
            self.mode = ""
            if self.clauses[-1].mode and len(words) == 1:
                self.clauses[-1] = replace(self.clauses[-1], mode="either")

    def _ends_with_list(self, comma: int) -> bool:
        """Whether the formulas after a comma are all that is left to be the main clause, as in "if a, b and c"."""
        is_leading = self.mode in ("if", "for") and not self.is_trailing and not self.start
        return is_leading and set(self.shown[comma:]) <= {"$", ",", "and"}

    def _starts_anew(self, word: str, previous: str) -> bool:
        """Whether the main clause starts here, as in "assuming this we have", and unlike in "suppose that we have"."""
        has_object = bool(self.count) or self.mode in ("for", "where")
        if word == "by":
            return has_object and self.keyword not in ("define", "defined", "denote")
        is_supposed = previous in (self.keyword, "that", "now", "also", "further") or self.gap == 1
        return word in ("we", "it", "one") and (has_object or (word == "we" and not is_supposed))


def _text(formula: MathPassage) -> str:
    return joined(each.text for each in formula.tokens)


def _lists_on(sentence: Sentence, comma: int, mode: str, count: int) -> bool:
    """Whether a comma stands within a list, as in "if a > 0, b > 0 and c > 0", and not before the conclusion."""
    following = sentence[comma + 1 : comma + 4]
    if not (count and following and isinstance(following[0], MathPassage)) or following[0].is_display:
        is_aside = sentence[comma - 1] in MODES or following[:1] == ("that",)  # as in "assume, to be brief, that"
        return not count and mode in ("assume", "let", "define") and is_aside
    is_last = following[1:] == () or following[1] not in (",", "and", "be", "then")
    return not is_last or (mode in ("let", "define") and "=" in _text(following[0]))


def words_of(sentence: Sentence) -> str:
    return " ".join(item for item in sentence if isinstance(item, str))


def is_plain(words: tuple[str, ...]) -> bool:
    """Whether every word is understood, so that no hypothesis can hide in them."""
    return all(word in _PLAIN for word in words)


def is_vague(words: tuple[str, ...]) -> bool:
    return bool(_VAGUE.search(" ".join(words)))


def speaks_of_event(sentence: Sentence) -> bool:
    text = " ".join(each if isinstance(each, str) else "$" for each in sentence)
    return bool(_EVENT.search(_LAW_OF_SIGNS.sub("", text)))
