"""The words that present a formula as what a name means. Each gives a premise, so each is narrow."""

from __future__ import annotations

import re

from boundcalc.checking.papers.premises.wording.prose import DENIALS, Clause

_FUNCTION = r"(?:function|map|mapping|activation|relu|sigmoid)"
_OPENING = re.compile(r"(?:here(?: ,)?|(?:we )?(?:note|recall|observe) that)?")
_END = r"(?:$| [,;]| (?:and|since|because|applied|with (?:an? )?(?:lipschitz )?constant)\b)"
_IS_CALLED = re.compile(rf"is (?:the|our) (?:(?!of )\w+ ){{0,2}}{_FUNCTION}{_END}")
_IS_REGULAR = re.compile(rf"is (?:\$ )?(?:lipschitz|convex|concave|smooth|linear|differentiable|continuous){_END}")
_AFTER_NOUN = re.compile(rf"\b(?:the|an?) (?:(?!of )\w+ ){{0,2}}{_FUNCTION}$")
_TITLE = r"(?:the|our) ((?:(?!of )\w+ ){1,3}(?:estimator|estimate|solution|minimi[sz]er|risk|predictor))"
_GIVES_TITLE = re.compile(
    rf"(?:^|^recall that |\b(?:define|consider) ){_TITLE}(?: \$)?(?: is)?(?: defined| given)?(?: as| by)?(?: [,:])?$"
)
_HAS_TITLE = re.compile(rf"(?:be|denote) {_TITLE}(?:$| (?:[,;] )?(?:and|then)\b)")


def calls_a_function(clause: Clause) -> bool:
    """As in "here φ(z) = … is the activation function"."""
    return bool(_OPENING.fullmatch(clause.lead) and _IS_CALLED.match(clause.tail))


def speaks_of_a_function(clause: Clause) -> bool:
    """As in "note that f(x) = Wx is Lipschitz", or "for a linear map f(x) = Wx"."""
    is_subject = _OPENING.fullmatch(clause.lead) and _IS_REGULAR.match(clause.tail)
    is_apposed = _AFTER_NOUN.search(clause.lead) and DENIALS.isdisjoint(clause.lead.split())
    return bool(is_subject or is_apposed) or calls_a_function(clause)


def title_of(clause: Clause) -> str:
    """The two words "ridge estimator", in "the ridge estimator is defined as" and in "let w be the ridge estimator"."""
    found = _GIVES_TITLE.search(clause.lead) or _HAS_TITLE.match(clause.tail)
    return found[1] if found else ""


def is_of_every_index(clause: Clause) -> bool:
    """Whether no words around c_i = 1/n can pick one i out."""
    is_last = re.match(r"(?:[,:] ?)?(?:$|\$\$)|(?:, we (?:have|get|obtain)|gives|yields)(?: :)? \$\$", clause.tail)
    return bool(is_last) and "$" not in clause.lead and clause.keyword in ("let", "define", "where", "with")
