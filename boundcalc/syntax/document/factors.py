"""Letters that multiply the bracket after them, as X does in X(a − b), and so are no functions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.passages import MathPassage, Passage

# These are matched against tokens with a space after each.
_LETTER, _TRANSPOSE = r"(?<![^ ])(\\?[A-Za-z]+) ", r"\^ (?:\{ )?(?:T|\\top|\\intercal) (?:\} )?"
_GRAM = re.compile(_LETTER + _TRANSPOSE + r"\1 ")
_SCALED = re.compile(_LETTER + r"(?:\^ (?:2|\{ 2 \}) (?!\()|[<>] 0 )|(?:\\sqrt|/|\} \{) (?:\{ )?(\\?[A-Za-z]+) [})+]")
_CALLED = re.compile(_LETTER + r"(?:\} |' |[_^] (?:\{[^{}]*\}|\S+) )*\( (?:[^-+()]*(?:\) (?!\^)|\()|[^()]*[,;|])")
_NO_FACTOR = re.compile(  # an index, an integrand or a space of functions
    r"(?:_|\\in|\\int|\\hat|\\bar|\\tilde) \\?[A-Za-z]+(?= )|(?:_ \{|\$|^) ?[CL] \^ \S+ (?=[$}] )"
)
_MATRICES = frozenset("ABCDEHIJKLMNQRSUVWXYZ")  # F, G, O, P and T often are functions
_CONSTANTS = signs.commands("alpha beta gamma epsilon varepsilon kappa mu nu tau omega") | set(
    "cdBCDLMN"
)  # K is a kernel


def factors_in_paper(passages: Sequence[Passage]) -> set[str]:
    """Capitals that stand in some XᵀX, and the usual constants that are somewhere squared, divided by or positive.

    None of them stands anywhere before a bracket that only arguments would need.
    """
    formulas = (item for each in passages if isinstance(each, tuple) for item in each if isinstance(item, MathPassage))
    texts = (text for formula in formulas for text in (*(token.text for token in formula.tokens), "$"))
    text = " ".join(each for each in texts if not signs.is_blank(each) and not signs.SIZE.fullmatch(each)) + " "
    text = re.sub(r"\^ \{ \( [^()]*\) \} ", "", text)  # as in x^{(i)}
    plain = _NO_FACTOR.sub("?", text)
    scaled = {letter for pair in _SCALED.findall(plain) for letter in pair}
    constants = _CONSTANTS & scaled - set(re.findall(_LETTER + _TRANSPOSE, text))
    return set(constants | _MATRICES.intersection(_GRAM.findall(plain))) - set(_CALLED.findall(text))
