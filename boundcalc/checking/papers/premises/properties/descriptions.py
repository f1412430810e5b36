"""What the words around a name say of it."""

from __future__ import annotations

import re

from boundcalc.checking.papers.premises.formulas import inline_term, names_in, parsed, relations_in, source_of
from boundcalc.checking.papers.premises.hypotheses import assume, shape_of_members
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.properties.copies import COPIES
from boundcalc.checking.papers.premises.wording import predicates
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.expressions.declared.statements import FUNCTION_PROPERTIES
from boundcalc.syntax.document.building import NONE, ONE, ZERO
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in
from boundcalc.syntax.document.translation.kinds import family_of, values_of
from boundcalc.syntax.document.translation.matrices import is_capital

_DRAWN = re.compile(
    r"(?:be|is|are|denotes?) (?:\w+ ){0,3}(?:drawn|sampled|at random|randomly|\w*martingale"
    r"|(?:stopping|hitting|exit|first|last) (?:time|round))"
)
_FROM_DATA = re.compile(
    r"(?:be|is|are|denotes?) (?:\w+ ){0,3}(?:adaptive\w*|adapted|predictable|data ?(?:dependent|driven)"
    r"|cross ?valid\w+|estimat(?:or|e|ed)s?\b|(?:sample|empirical) (?:mean|average|variance)|(?:td|difference) errors?"
    r"|empirical (?:risk )?m\w+i[sz]ers?|erm\b|outputs? (?:of|by)|learn(?:ed|t)|fitted|trained|returned|selected"
    r"|index of the (?:largest|smallest|best|max|min)"
    r"|noises?(?: terms?| variables?| vectors?)?(?:$| at| in| [,;]))"
    r"|depends? on the (?:data|sample|past|history)|(?:be|is|are) \$ measurable"
)
_A_MATRIX = re.compile(
    r"(?:be|is|are)(?: an?| independent| iid| random| real| symmetric| hermitian| selfadjoint| square"
    r"| positive| (?:semi ?)?definite| psd| invertible| diagonal| covariance| two)+"
    r" matri(?:x|ces)\b(?! (?:norm|entr|element|function))"
)
_A_MAP = re.compile(
    r"(?:bellman|non ?linear|non ?expansive|monotone|proximal|thresholding|laplace|differential)(?: (?!linear)\w+){0,2}"
    r" (?:operators?|maps?|mappings?)|contractions?(?! (?:factor|rate|constant|coeff|matri|modul|param))"
    r"|projection (?:operator )?onto (?:\w+ ){0,3}(?:convex|ball|simplex|feasible)"
)
_A_SET = re.compile(r"(?:be|is|are) (?:(?!of|in|on)\w+ ){0,3}(?:sub)?sets?(?:$| (?:of|in|with|such|and|,)(?!\w))")
_SVD, _SPECTRAL = r"svd|singular value decomposition", r"(?:eigen(?:value)? ?|spectral )decomposition"
_IN_A_PREDICATE = re.compile(
    r"\$ (?:be|is|are)(?: an?| independent| iid| convex| meanzero| zeromean| and| ,)*(?<!and)(?<!,)$"
)
_COMPOSED = re.compile(r"\b(?:sums?|plus|differences?|products?|combinations?|derivatives?|gradients?|without|not)\b")


def describe(known: Knowledge, names: list[PaperTerm], clause: Clause, is_bare: bool = True) -> None:
    """What the words around a formula say of its names."""
    if _IN_A_PREDICATE.search(clause.lead) and is_bare:  # as σ is in "X is σ-sub-Gaussian with mean zero"
        known.described |= {x.value for x in names}
        return
    takes_next = clause.following and clause.after[-1:] in (("in",), ("on",), ("of",), ("variable",))
    following = inline_term(clause.following[0], known) if takes_next else None
    said, is_whole = predicates.description(clause, is_bare)
    stems, words = {x.value for x in names}, " ".join(clause.after)
    is_introduction = bool(clause.mode) or clause.before[-3:-1] == ("a", "random")
    if not is_whole and clause.before[-2:] != ("solving", "for"):
        known.described |= stems
    if "complex" in (*clause.before[-2:], *clause.after[:3]) and "number" in " ".join((*clause.before[-2:], words)):
        known.traits.complex |= stems
    if not {"event", "events"}.isdisjoint((*clause.before[-2:], *clause.after[:5])):
        known.traits.events |= stems
    if "iid" in clause.after[:4] or said & {"random", "independent", "centred"} or _DRAWN.match(words):
        known.traits.random |= stems
        known.traits.parameters -= stems
    if _FROM_DATA.match(clause.tail):  # a capital that is called random would be taken for a number
        known.traits.random |= {x.value for x in names if not is_capital(x) or x.value.startswith(r"\mathcal")}
        known.traits.parameters -= stems
    words = "" if predicates.is_governed(clause) or _COMPOSED.search(words) else words
    known.sets |= {x.value for x in names if is_capital(x) and _A_SET.match(words)}
    for shape in ["matrix"] if _A_MATRIX.match(words) else said & {"vector", "matrix"}:
        known.traits.shapes |= dict.fromkeys(map(family_of, names), shape)
    if not is_introduction:
        known.described |= stems if said else set()
        return

    def state(term: PaperTerm, word: str) -> None:
        source = source_of(rf"{', '.join(map(latex, names))} \text{{ {word}}}", clause.formula)
        if term.kind == "property":
            known.add(PaperStatement(term, "assumed", source))
        else:
            is_of_one = clause.mode == "if" and "are" not in clause.after[:1]
            is_of_one |= bool(re.search(r"\b(?:some|one)(?: of the| \w+)?$", clause.lead)) and clause.tail[:3] == "is "
            assume(known, term, source, "if" if is_of_one else "let")

    is_function = (
        "function" in said
        or stems <= known.functions
        or not said.isdisjoint(set(FUNCTION_PROPERTIES) - {"nonnegative"})
    )
    known.functions |= stems if is_function else set()
    if is_function and "function" not in said and (any(x.parts for x in names) or "sequence" in words):
        known.described |= stems  # a decreasing η_t may be a sequence, of which that is not read
    if "independent" in said:  # the parts of an independent pair (X, Y) are not
        is_several = len(names) > 1 and clause.formula.tokens[0].text not in ("(", r"\left")
        for group in [[x] for x in names if x.parts] + [[x for x in names if not x.parts]] * is_several:
            if len(group) > 1 or (group and group[0].parts):
                state(PaperTerm("property", "independent", tuple(group)), "independent")
    if pair := _copies(names, clause, following):
        known.traits.random |= {x.value for x in pair}
        known.traits.parameters -= {x.value for x in pair}
        state(PaperTerm("property", COPIES, pair), f"have the law of ${latex(pair[1])}$")
    for x in names:
        for word in sorted(said.intersection(FUNCTION_PROPERTIES) if is_function else said & {"integer"}):
            known.traits.regular |= stems if is_function else set()
            state(PaperTerm("property", word, (x,)), word)
        if "positive" in said and is_function:
            known.described.add(x.value)
            known.is_partial = True
        for word in sorted(said & {"positive", "nonnegative"}) if not is_function else ():
            state(PaperTerm("relation", ">" if word == "positive" else ">=", (x, ZERO)), word)
        if not is_function and (sign := predicates.negativity(clause)):
            state(PaperTerm("relation", "<" if sign == "negative" else "<=", (x, ZERO)), sign)
        if "centred" in said or re.match(r"(?:\w+ ){0,5}(?:mean zero|zero mean)", words):
            state(PaperTerm("relation", "=", (PaperTerm("mean", "E", (x, NONE, NONE)), ZERO)), "has mean zero")
        if (ends := _values(words, following, is_function or "density" in words)) is not None:
            text = f"has values in ${latex(ends)}$"
            if "class" in words or "family" in words or "set of" in words:
                known.classes[x] = PaperStatement(
                    PaperTerm("property", "values", (x, *ends.parts)),
                    "assumed",
                    source_of(rf"{latex(x)} \text{{ {text}}}", clause.formula),
                )
            else:
                state(
                    PaperTerm("property", "values", (x, *ends.parts))
                    if is_function
                    else PaperTerm("relation", "in", (x, ends)),
                    text,
                )


def note_maps(known: Knowledge, term: PaperTerm, clause: Clause) -> None:
    """Which names are maps that need not be linear, and which functions have vectors or matrices as values."""
    heads = names_in(term.parts[0] if term.kind == "power" else term)
    is_said = re.match(rf"(?:be|is|are|denotes?) (?:(?!(?:of|linear) )\w+ ){{0,3}}(?:{_A_MAP.pattern})\b", clause.tail)
    if (is_said and not predicates.is_governed(clause)) or re.search(rf"\b(?:{_A_MAP.pattern})$", clause.lead):
        known.maps |= {x.value for x in heads}
        known.functions |= {x.value for x in heads}
    texts = [each.text for each in clause.formula.tokens]
    values: PaperTerm | str = ""
    if term[:2] == ("relation", "in") and term.parts[0].kind == "call":
        heads, values = [term.parts[0].parts[0]], term.parts[1]
    elif arrows := [at for at, text in enumerate(texts) if text in (r"\to", r"\rightarrow")]:
        (values,) = parsed([texts[arrows[-1] + 1 :]], known)
        known.traits.functions |= {x.value for x in heads if not {":", r"\colon"}.isdisjoint(texts)}
    if not isinstance(values, PaperTerm) or not (shape := shape_of_members(values)):
        return
    if values.parts[1].kind in ("name", "number", "product", "sum", "bracket"):  # unlike ℝ^{≥0}
        known.traits.shapes |= dict.fromkeys(map(values_of, heads), shape)


def _copies(names: list[PaperTerm], clause: Clause, following: PaperTerm | None) -> tuple[PaperTerm, ...]:
    """X_i and X, if the words say that the X_i have the law of X. In a sample with no such X, it is X_1."""
    members, others = [x for x in names if len(x.parts) == 1 and is_letter(x.parts[0])], list(filter(is_letter, names))
    words = " ".join(clause.after)
    if len(members) != 1:
        return ()
    if re.fullmatch(r"(?:be|are) (?:independent|iid) copies of(?: a| the)?(?: random variable)?", words):
        return (members[0], following) if following is not None and is_letter(following) else ()
    if re.match(
        r"(?:be|are) (?:iid|independent(?: and)? identically distributed)\b(?!.* (?:given|conditional))", words
    ):
        return members[0], others[0] if others else members[0]._replace(parts=(ONE,))
    return ()


def _values(words: str, following: PaperTerm | None, is_function: bool) -> PaperTerm | None:
    """A function that is bounded or supported on an interval need not have its values there."""
    phrase = rf"(?:\w+ ){{0,8}}(?:values [io]n|bounded in{'' if is_function else '|supported [io]n'})"
    if re.fullmatch(f"{phrase} the unit interval.*", words):
        return PaperTerm("bracket", "[]", (ZERO, ONE))
    is_interval = (
        following is not None and following.kind == "bracket" and following.value == "[]" and len(following.parts) == 2
    )
    return following if is_interval and re.fullmatch(phrase, words) else None


def _oblong(known: Knowledge, clause: Clause) -> list[PaperTerm]:
    """The matrices that the rest of the sentence gives two different sizes."""
    terms = (inline_term(each, known) for each in clause.following if not each.is_display)
    shapes = (x.parts for term in terms if term for x in relations_in(term) if x.value == "in")
    matrices = ((name, space.parts[1].parts) for name, space in shapes if shape_of_members(space) == "matrix")
    return [name for name, sizes in matrices if len(set(sizes)) > 1]


def decomposition(known: Knowledge, equation: PaperTerm, clause: Clause) -> bool:
    """Read X = U D Vᵀ, if it is called a singular value or an eigendecomposition. It defines the factors, and not X.

    A thin one has no U Uᵀ = I, and an SVD may be thin without a word. In a full SVD, D need not be square.
    """
    phrase = rf"((?:(?:full|thin|compact|reduced|economy) )?(?:{_SVD}|{_SPECTRAL}))"
    found = re.search(
        rf"\b(?:given|consider|take|using|has|admits) (?:the|an?|its) {phrase}(?: of \$)?(?: [,:])?$", clause.lead
    )
    found = found or (
        re.match(rf"(?:be|denote) (?:the|an?|its) {phrase}", clause.tail) if clause.mode == "let" else None
    )
    factors = equation.parts[1].parts if equation[:2] == ("relation", "=") else ()
    if not found or len(factors) != 3 or equation.parts[1].kind != "product" or factors[2].kind != "transpose":
        return False
    left, middle, right = *factors[:2], factors[2].parts[0]
    if not all(map(is_letter, (left, middle, right))) or middle in (left, right):
        return False
    if left != right and re.search(_SPECTRAL, found[1]):
        return False
    oblong = _oblong(known, clause)
    for x in (left, middle, right):
        known.bind(x)
        known.traits.shapes[family_of(x)] = "matrix"
        known.traits.mentions[x.value] = stems_in(equation.parts[0])
    known.described |= {left.value, middle.value, right.value}
    products = [node("product", node("transpose", x), x) for x in dict.fromkeys((left, right))]
    if re.fullmatch(rf"(?:full )?{_SPECTRAL}|full (?:{_SVD})", found[1]):
        products += [node("product", *each.parts[::-1]) for each in products if each.parts[1] not in oblong]
    sides = [equation.parts, *((each, PaperTerm("name", "I")) for each in products)]
    is_square = left == right or not (found[1].startswith("full") or middle in oblong)
    for each in sides + [(node("transpose", middle), middle)] * is_square:
        relation = PaperTerm("relation", "=", each)
        known.add(PaperStatement(relation, "assumed", source_of(latex(relation), clause.formula), is_corollary=True))
    return True
