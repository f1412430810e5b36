"""The quantities that may be matrices although the paper does not say so, and whose order in a product may matter.

To take a number for a matrix costs only a proof, while the opposite would prove AB = BA.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from boundcalc.syntax.document.terms import OPAQUE, PaperTerm, is_letter, latex, walk

MATRIX_WORDS = re.compile(
    r"\b(?:matri\w+|\w*definite|psd|symmetric|hermitian|invertible|eigen\w+|projections?|covariances?|orthogonal"
    r"|unitary|diagonal|hessians?|jacobians?|commut\w+|operators?|rank|trace|determinant"
    r"|transition)\b"
)
_CAPITAL = re.compile(r"(?<![A-Za-z^])(?<!\^\{)(?:[A-Z](?![a-z])|\\[A-Z][a-z]+)")
_OF_A_MATRIX = re.compile(r"\\det|\\mathrm\{(?:[Tt]r|[Tt]race|det|rank|diag|vec)\}|\\lambda_.*(?:max|min)|\\dagger")
_A_MATRIX = re.compile(r"\\begin\{\w*(?:matrix|array)|\\nabla *\^\{?2|\\mathrm\{(?:diag|[Cc]ov|Hess)\}|\\otimes")
_IDENTITY = PaperTerm("name", "I")
_OPERATORS = r"\b[PQW]|\\Pi"
_ALGEBRA = ("sum", "product", "negative", "fraction", "power", "transpose", "guess", "operator", "mean")


def is_capital(name: PaperTerm) -> bool:
    return name.kind == "name" and bool(_CAPITAL.search(name.value))


def factors_in(term: PaperTerm) -> Iterator[PaperTerm]:
    """The quantities that the term is a polynomial in, under sums, means and powers."""
    if term.kind not in _ALGEBRA or is_exponential(term):
        yield term
    for part in (term.parts if term.kind in ("sum", "product") else term.parts[:1]) if term.kind in _ALGEBRA else ():
        yield from factors_in(part)


def capitals_in(term: PaperTerm) -> set[str]:
    return {part.value for part in factors_in(term) if is_capital(part)}


def is_exponential(term: PaperTerm) -> bool:
    return term.value == r"\exp" or (term.kind == "power" and term.parts[0] == PaperTerm("constant", "e"))


def is_written_as_matrix(term: PaperTerm) -> bool:
    """As diag(v) and Cov(X) are. Cov(X, Y) is more often a number."""
    is_single = term.kind == "unknown" or (term.kind == "call" and len(term.parts) == 2)
    return is_single and bool(_A_MATRIX.match(latex(term)))


def matrix_arguments(term: PaperTerm) -> list[PaperTerm]:
    """The capitals that may make an exponential or a root a matrix, as in exp(tA) and √H."""
    if not (is_exponential(term) or term[:2] == ("function", r"\sqrt")) or not term.parts:
        return []
    return [x for x in factors_in(term.parts[-1]) if is_capital(x) and re.search(r"[AHV]|\\Sigma", x.value)]


def beside_adjoints(parts: Iterable[PaperTerm]) -> set[str]:
    """The capitals in a product with their own primed or starred form, as in X′X and A*A, and those forms."""
    found = set[str]()
    for part in (each for each in parts if each.kind == "product"):
        stems = capitals_in(part)
        marked = {x: re.sub(r"\^\{(?:\\prime|\*|\+)\}$", "", x) for x in stems}
        found.update(*(pair for pair in marked.items() if pair[0] != pair[1] and pair[1] in stems))
    return found


def dotted_vectors(link: PaperTerm) -> list[PaperTerm]:
    """The small bold letters, if to multiply them as numbers could differ from taking dot products."""

    def is_bold(x: PaperTerm) -> bool:
        return x.kind == "name" and r"\mathbf" in x.value and not is_capital(x)

    def degree(term: PaperTerm) -> int:
        if term.kind not in _ALGEBRA or is_exponential(term):
            return is_bold(term)
        if term.kind in ("sum", "product"):
            return (max if term.kind == "sum" else sum)(map(degree, term.parts))
        return degree(term.parts[0]) * (2 if term.kind == "power" else 1)

    sizes = (degree(x.parts[0]) + 1 if x[:2] == ("bracket", "|") and x.parts else degree(x) for x in walk(link))
    has_dot = any(x.kind == "product" and sum(map(is_bold, x.parts)) > 1 for x in walk(link))
    return list(filter(is_bold, walk(link))) if has_dot and max(sizes) > 2 else []


def written_as_operators(link: PaperTerm) -> Iterator[PaperTerm]:
    """The names that stand where an operator would: P, Q, W or Π before any factor, and R or μ before a bare f."""
    for product in (part for part in walk(link) if part.kind == "product"):
        for factor, following in pairwise(product.parts):
            has_function = any(is_letter(x) and x.value in "fgh" for x in factors_in(following))
            letters = _OPERATORS + (r"|[AR]|\\(?:Delta|mu|nu|pi)" if has_function else "")
            yield from (x for x in factors_in(factor) if x.kind == "name" and re.search(rf"(?:{letters})\b", x.value))


def used_as_matrices(term: PaperTerm) -> set[str]:
    """The capitals under a transpose, an inverse, a norm, a trace or a determinant, or beside ≼."""
    found = set[str]()
    for part in walk(term):
        is_inverse = part.kind == "power" and re.fullmatch(r"-(?:1|\\frac\{1\}\{2\})", latex(part.parts[1]))
        is_order = part.kind == "relation" and part.value.startswith((r"\prec", r"\succ"))
        is_call = part.kind == "call" and _OF_A_MATRIX.search(latex(part.parts[0]))
        if is_inverse or is_order or is_call or part.kind in ("transpose", "norm", "trace") or part.value == "⟨":
            is_multiple = (is_order and x.kind == "product" and x.parts[1:] == (_IDENTITY,) for x in part.parts)
            found.update(*({"I"} if it else capitals_in(x) for x, it in zip(part.parts, is_multiple, strict=True)))
            if part.kind == "trace" or part[:2] in (("norm", "F"), ("norm", r"\mathrm{op}")):
                found.update(*(capitals_in(x.parts[-1]) for x in factors_in(part.parts[0]) if is_exponential(x)))
        elif part.kind == "subscript" and re.fullmatch(r"[i-l],? [i-l]", latex(part.parts[1])):  # an entry
            found |= capitals_in(part.parts[0])
        elif part.kind == "unknown" and _OF_A_MATRIX.search(latex(part)):
            found |= {each.value for each in walk(part) if is_capital(each)}
        elif is_capital(part) and r"\mathbf" in part.value:
            found.add(part.value)
    return found


def entries_in(link: PaperTerm) -> set[PaperTerm]:
    """The names such as Aᵢⱼ, where A is in a trace, a norm, an inner product or an entry, and so has no blocks."""
    numbers = (x for x in walk(link) if x.kind in ("trace", "norm", "subscript") or x[:2] == ("bracket", "⟨"))
    inside = {x for each in numbers for part in each.parts for x in factors_in(part)}
    names = (x for x in walk(link) if is_capital(x) and re.fullmatch(r"[i-l], [i-l]", ", ".join(map(latex, x.parts))))
    return {x for x in names if x._replace(parts=()) in inside and x not in inside}


def out_of_order(parts: Iterable[PaperTerm], suspects: Collection[str], numbers: Collection[str]) -> set[PaperTerm]:
    """The factors of each product that has a suspect, and another suspect or a capital that is not among `numbers`."""

    def is_suspect(factor: PaperTerm) -> bool:
        if factor.kind == "name":
            return factor.value in suspects
        is_call = factor.kind == "call" and factor.parts[0].value in suspects
        is_written = factor.kind in ("call", "unknown") and bool(_A_MATRIX.match(latex(factor)))
        is_hessian = factor[:2] == ("derivative", r"\nabla") and bool(factor.parts[2].parts)
        has_matrix = factor.kind in OPAQUE[1:] and any(each.value in suspects for each in walk(factor))
        return is_call or is_written or is_hessian or has_matrix or factor.kind in ("array", "tensor")

    found = set[PaperTerm]()
    for part in parts:
        groups = [part.parts] if part.kind == "product" else [part.parts[:1] * 2] if part.kind == "power" else []
        if part[:2] == ("operator", r"\prod"):  # its factors are one name, at indices that differ
            powers = (x.parts[-1] for x in factors_in(part) if is_exponential(x))
            found |= {x for power in powers for x in factors_in(power) if is_suspect(x)}
        if is_exponential(part) and part.parts[-1].kind == "sum":
            groups = [part.parts[-1].parts]  # e^{A+B} is not e^A e^B
        for group in groups:
            each = [
                {x for x in factors_in(factor) if is_suspect(x) or (is_capital(x) and x.value not in numbers)}
                for factor in group
            ]
            together = set[PaperTerm]().union(*each)
            if sum(map(bool, each)) > 1 and len(together) > 1 and any(map(is_suspect, together)):
                found |= together
    return found
