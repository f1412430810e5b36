"""Capitals that multiply the bracket after them, as X does in X(a − b), and so are no functions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.passages import MathPassage, Passage

_CAPITAL = r"(?<![^ ])([A-EH-NQ-Z]) "  # F, G, O and P usually are functions
_TRANSPOSED = re.compile(_CAPITAL + r"\^ (?:\{ )?(?:T|\\top|\\intercal) (?:\} )?\1 ")
_CALLED = re.compile(r"(?<![^ ])([A-Z]) (?:[_^] (?:\{[^{}]*\}|\S+) )*\( (?:[^-+()]*\) (?!\^)|[^()]*[,;|])")


def factors_in_paper(passages: Sequence[Passage]) -> set[str]:
    """Those that stand in some XᵀX, and nowhere before a bracket that only arguments would need."""
    formulas = (item for each in passages if isinstance(each, tuple) for item in each if isinstance(item, MathPassage))
    texts = (token.text for formula in formulas for token in formula.tokens)
    text = " ".join(each for each in texts if not signs.is_blank(each) and not signs.SIZE.fullmatch(each)) + " "
    return set(_TRANSPOSED.findall(text)) - set(_CALLED.findall(text))
