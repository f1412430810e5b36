"""The mean of a product of vectors and matrices in which one centred vector stands twice."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.laws.expectations.averaging import swapped
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.syntax.document.building import ONE
from boundcalc.syntax.document.terms import PaperTerm, node, walk
from boundcalc.syntax.document.translation.kinds import Kinds, family_of, is_identity


def _factors(term: PaperTerm, x: PaperTerm, kinds: Kinds) -> tuple[list[list[PaperTerm]], list[PaperTerm]]:
    """A product as its numbers, each a word such as aᵀBc, and the word that is left. x and xᵀ are letters."""
    if x not in walk(term) or term == x:
        return ([[term]], []) if kinds.shape(term) == "scalar" else ([], [term])
    if term.kind == "transpose":
        numbers, word = _factors(term.parts[0], x, kinds)
        return numbers, _turned(word)
    if term.kind == "trace":
        raise LookupError
    first, *others = term.parts
    parts = {
        "negative": [node("negative", ONE), first],
        "fraction": [first, node("fraction", ONE, *others)],
        "bracket": [node("transpose", first), *others],
    }.get(term.kind, term.parts)
    numbers, word = [], []
    for part in parts:
        more, letters = _factors(part, x, kinds)
        numbers += more
        for letter in letters:
            word.append(letter)
            rows = [at for at, each in enumerate(word) if kinds.shape(each) == "row"]
            if rows and kinds.shape(letter) == "vector":
                numbers.append(word[rows[-1] :])
                del word[rows[-1] :]
    if term.kind == "bracket" and (word or any(kinds.shape(each) != "vector" for each in term.parts)):
        raise LookupError
    return numbers, word


def _turned(word: list[PaperTerm]) -> list[PaperTerm]:
    return [each.parts[0] if each.kind == "transpose" else node("transpose", each) for each in reversed(word)]


def contracted(term: PaperTerm, x: PaperTerm, spread: PaperTerm, kinds: Kinds) -> PaperTerm:
    """The mean of a product in which a centred x stands twice."""
    if kinds.shape(x) == "scalar":
        return node("product", spread, swapped(term, {x: ONE}))
    if term.kind in ("trace", "negative") or (term.kind == "fraction"):
        return over(term, contracted(term.parts[0], x, spread, kinds))
    if term.kind == "product" and len(inner := [each for each in term.parts if x in walk(each)]) == 1:
        return swapped(term, {inner[0]: contracted(inner[0], x, spread, kinds)})
    factors = spread.parts if spread.kind == "product" else (spread,)
    scale, middle = (factors[:-1], []) if is_identity(factors[-1]) else ((), [spread])
    if kinds.shape(x) != "vector" or any(kinds.shape(each) != "scalar" for each in scale):
        raise LookupError
    if middle and kinds.shape(spread) != "matrix":
        raise LookupError
    (numbers, word), row = _factors(term, x, kinds), node("transpose", x)
    noisy = [each for each in numbers if x in each or row in each]
    fixed = [node("product", *each) for each in numbers if each not in noisy]
    if noisy and noisy[0][0] == row and noisy[0][-1] == x:
        inside, sizes = [*noisy[0][1:-1], *middle], kinds.traits.dimensions.get(family_of(x), ())
        if not inside and len(sizes) != 1:
            raise LookupError
        return node("product", *scale, *fixed, node("trace", node("product", *inside)) if inside else sizes[0])
    rows = [each if each[-1] == x else _turned(each) for each in noisy]  # each is some aᵀx
    if len(rows) == 2:
        fixed, rows = [*fixed, node("product", *rows[0][:-1], *middle, *_turned(rows[1][:-1]))], []
    elif rows and word[-1:] == [x]:
        word = [*word[:-1], *middle, *_turned(rows[0][:-1])]
    elif rows and word[:1] == [row]:
        word = [*rows[0][:-1], *middle, *word[1:]]
    elif not rows and x in word and word[word.index(x) + 1 :][:1] == [row]:
        at = word.index(x)
        word = [*word[:at], *middle, *word[at + 2 :]] or [factors[-1]]
    else:
        raise LookupError
    return node("product", *scale, *fixed, *word)
