"""The properties that the words around a formula give to its names."""

from __future__ import annotations

import re
from itertools import takewhile

from boundcalc.checking.papers.premises.wording.prose import ENDS, EVERY, FILLERS, LINKING, MODES, PROPERTIES, Clause

_HALF = frozenset(
    [
        "non",
        "quasi",
        "log",
        "piecewise",
        "pairwise",
        "wise",
        "locally",
        "linearly",
        "conditionally",
        "almost",
        "approximately",
    ]
)
_IN_PART = re.compile(  # after a property, these words change its sense or limit it
    r"(?:, )?(?:or|near|at|around|combinations?|multiples?|hull|part|given|conditional\w*|when|with probability)\b"
    r"|for \$|for (?:large|small)|(?:and )?then (?:in|de)creasing|(?:\w+ )?(?:, )?respectively"
)
_GOVERNED = re.compile(r"\b(?:of|between|to|from|by)(?: \$(?: ,| and| , and))*$")
_NEGATIVE = r"(?:strictly )?(negative|non ?positive)(?: real)?(?: numbers?| reals?| constants?| integers?)?"


def negativity(clause: Clause) -> str:
    """The word that puts a name below zero. A negative gradient, or a negative log-likelihood, need not be."""
    found = re.match(
        rf"(?:(?:be|is|are) (?:an? |all )?)?{_NEGATIVE}(?:$| \$\$| [,;:](?! or)| and\b| then\b)", clause.tail
    )
    if found and not is_governed(clause):
        return found[1]
    found = re.search(rf"\b(?:for|fix|with|consider|take)(?: an?| any| all| every| some)? {_NEGATIVE}$", clause.lead)
    is_only_allowed = re.search(r"\b(?:allow\w*|account\w*|even|also|includ\w+|positive)\b", clause.lead)
    return found[1] if found and not is_only_allowed else ""


def description(clause: Clause, is_bare: bool) -> tuple[set[str], bool]:
    """The properties that the words give to a name, and whether the words say nothing else of it."""

    def is_known(word: str) -> bool:
        return word in PROPERTIES or word in FILLERS

    before = list(takewhile(is_known, reversed(clause.before)))
    is_halved = bool(before) and not _HALF.isdisjoint(clause.before[-len(before) - 1 : -len(before)])
    own = list(
        takewhile(
            lambda word: word not in LINKING - {"and", "the", "in"} and word not in MODES and word not in ENDS,
            clause.after,
        )
    )
    if own[:1] == ["and"] or own[:1] == ["we"]:
        own = []
    after = list(takewhile(lambda word: is_known(word) or word in ("and", "drawn"), own))
    if own[len(after) :][:1] in (["definite"], ["semidefinite"], ["semi"]):
        after = after[:-1]  # a positive definite matrix is no positive number
    after = after[:-1] if after[-1:] == ["given"] and len(after) > 2 else after  # as in "be independent given Z"
    is_local = own[len(after) :][:1] in (["on"], ["over"], ["in"], ["of"], ["from"], ["given"], ["conditionally"])
    is_partial = is_halved or bool(after and _IN_PART.match(" ".join(clause.tail.split()[len(after) :])))
    is_partial |= "natural" in after and "number" not in " ".join(own)
    said = {PROPERTIES[word] for word in (*before, *after * (not is_governed(clause))) if word in PROPERTIES}
    is_partial |= {"convex", "concave"} <= said
    if is_local or is_partial:
        is_sample = not is_partial and own[len(after)] == "from" and after[-1:] != ["independent"]
        said &= {"random", "function", "vector", "matrix", "number"} | (
            set() if is_partial else {"integer", "independent"} if is_sample else {"integer"}
        )
    rest = clause.before[: len(clause.before) - len(before)]
    is_introduced = bool(before) and before[-1] in ("a", "an", *EVERY)
    is_whole = len(after) == len(own) and "drawn" not in after and "iid" not in (*before, *after)
    is_whole &= not is_partial and clause.after[:1] != ("denote",)
    return said, is_whole and (
        is_introduced or not is_bare or not rest or rest[-1] in MODES or rest[-1] in ("and", ",", "that")
    )


def is_governed(clause: Clause) -> bool:
    """Whether the words after it may be about something else, as in "the mean of X is positive"."""
    return bool(_GOVERNED.search(clause.lead)) and not clause.lead.endswith(("denote by", "sequence of", "sample of"))
