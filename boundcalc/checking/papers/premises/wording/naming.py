"""The words that present a formula as what a name means. Each gives a premise, so each is narrow."""

from __future__ import annotations

import re

from boundcalc.checking.papers.premises.wording.prose import Clause

_FUNCTION = r"(?:function|map|mapping|activation|relu|sigmoid)"
_OPENING = re.compile(r"(?:here(?: ,)?|(?:we )?(?:note|recall|observe) that)?")
_END = r"(?:$| [,;]| (?:and|since|because|applied|with (?:an? )?(?:lipschitz )?constant)\b)"
_IS_CALLED = re.compile(rf"is (?:the|our) (?:(?!of )\w+ ){{0,2}}{_FUNCTION}{_END}")
_IS_REGULAR = re.compile(rf"is (?:\$ )?(?:lipschitz|convex|concave|smooth|linear|differentiable|continuous){_END}")
_EXHIBITS = re.compile(r"\b(?:(?:attained|achieved) (?:by|for)|(?:tight|sharp) for|unlike|such as)(?: \w+){1,4}$")


def is_exhibit(clause: Clause) -> bool:
    """As in "equality is attained by the function f(x) = x", which says nothing of any other f."""
    return bool(_EXHIBITS.search(clause.lead))


def calls_a_function(clause: Clause) -> bool:
    """As in "here φ(z) = … is the activation function"."""
    return bool(_OPENING.fullmatch(clause.lead) and _IS_CALLED.match(clause.tail))


def speaks_of_a_function(clause: Clause) -> bool:
    """As in "note that f(x) = Wx is Lipschitz". After "the map", it may be a mere example."""
    is_subject = _OPENING.fullmatch(clause.lead) and _IS_REGULAR.match(clause.tail)
    return bool(is_subject) or calls_a_function(clause)
