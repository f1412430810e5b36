"""Named properties and laws, as the relations that they stand for.

A property is read only where its whole phrase is known. "Lipschitz on the ball" or "a local minimiser" says less than
the relation would, and so gives none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from boundcalc.checking.papers.premises.formulas import inline_term, names_in
from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.properties.consequences import ANY_POINT, Consequence, is_constant, relation_of
from boundcalc.checking.papers.premises.properties.distributions import (
    draw,
    is_signs,
    normal,
    normal_generating_function,
    rademacher,
    variance_proxy,
)
from boundcalc.checking.papers.premises.properties.optimisers import choose, in_words_optimal, optimal
from boundcalc.checking.papers.premises.properties.origins import hide
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.building import ONE, TWO, ZERO, less, mean_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.matrices import is_capital

_IDENTITY, _OTHER_POINT = PaperTerm("name", "I"), PaperTerm("name", r"v^{\circ}")
_KINDS = r"(?:(?:an?|independent|iid|and|convex|real|random|meanzero|zeromean|cent(?:e?red)|fixed|,) )*"
_SUBJECT = re.compile(
    r"(?:^|\b(?:let|fix|consider|assume|suppose|if|when|where|with|for|that|since|because|as|here|and|given)|,)"
    r"(?: (?:the|each|every|all|any|an?))?"
    r"(?P<words>(?: (?:independent|iid|random|rademacher|unit|orthogonal|symmetric|function|loss|noise|matri(?:x|ces)"
    r"|strictly increasing|vectors?|variables?|signs))*)(?: \$(?: ,| and| , and))*$"
)
BY_CURVATURE = re.compile(r"\b(?:by|from|using|uses|used)(?: the)? (?:(convex)ity|concavity) of$")
_CHOICE = re.compile(
    r"(?:(?:that|which) )?(?:attain|achiev)\w* (?:the|this) (?:sup|inf|max|min)"
    r"|(?:be|is|denotes?) the (?:output of|index of the \w+st|\w+ (?:returned|output|chosen|selected) by)"
)
_PREDICATE = r"(?P<others>(?:(?:, )?(?:and )?\$ )+(?=are|be))?(?:s )?(?P<mean>with (?:finite )?mean \$ )?"
_PREDICATE += r"(?:be|is|are|denotes?) " + _KINDS
_LIMITS = r"on|in|over|with|for|when|if|given|conditional\w*|subject|approximately|up"
_LIMITS += r"|but|or"
_ALTERED = r"truncated|clipped|restricted|conditioned|rounded|normali[sz]ed|(?:re)?scaled|shifted|projected"
_END = rf"(?!(?: [,;:])?(?: and)?(?: then)? (?:{_ALTERED})\b)"
_END += rf"(?=$| [,;:](?! (?:{_LIMITS})\b)| and\b| ie\b| then\b| we\b| this\b)"
_VARIABLES = r"(?: random)?(?: variables?)?"
_CENTRED = r"(?P<centred> with (?:mean zero|zero mean))?"
_IN_A_NORM = r"(?: (?:with respect to|wrt|in)(?: the| a| some)?(?: norm)? \$(?: norm)?)?"
_PHRASES = {
    "lipschitz": r"\$ lipschitz(?: continuous)?(?: functions?)?|lipschitz(?: continuous)?(?: functions?)? with"
    r"(?: lipschitz)? (?:constant|parameter) \$",
    "euclidean": r"\$ lipschitz(?: continuous)?(?: functions?)? (?:with respect to|wrt|in)(?: the)? euclidean"
    r" (?:norm|distance)",
    "strongly convex": rf"\$ strongly ?convex(?: functions?)?{_IN_A_NORM}",
    "smooth": rf"\$ smooth(?: functions?)?{_IN_A_NORM}",
    "metric": r"(?:pseudo ?)?metric(?: on \$)?",
    "strictly increasing": r"strictly increasing(?: functions?)?",
    "sign": rf"rademacher{_VARIABLES}|(?:random|rademacher) signs?",
    "uniform": rf"uniform(?:ly distributed)?{_VARIABLES} (?:on|over|in) \$",
    "normal": rf"standard (?:normal|gaussian){_VARIABLES}",
    "subgaussian": rf"\$ subgaussian{_VARIABLES}|subgaussian{_VARIABLES} with(?: common)? parameters? \$",
    "proxy": rf"subgaussian{_VARIABLES} with(?: common)? variance (?:prox(?:y|ies)|factors?) \$",
    "moments": r"(?:variables? )?with(?: finite| common)? mean \$(?: and(?: finite)? variance \$)?",
    "law": r"(?:drawn|sampled) from \$|distributed (?:as|according to) \$",
    "unit": r"unit vectors?",
    "orthogonal": r"orthogonal(?: matri(?:x|ces))?",
    "columns": r"matri(?:x|ces) with orthonormal columns",
    "symmetric": r"symmetric(?: positive (?:semi)?definite)?(?: matri(?:x|ces))?",
    "least": r"(?:the |any )?(?:global |unique )?minimi[sz]er of(?: the(?: [a-z]+){1,2})? \$(?: over \$)?",
    "most": r"(?:the |any )?(?:global |unique )?maximi[sz]er of(?: the(?: [a-z]+){1,2})? \$(?: over \$)?",
}
_FUNCTIONS = {"f", "g", "h", r"\ell", r"\phi", r"\varphi", r"\psi"}  # by their letters
_SHAPES_OF_GRAPHS = ("convex", "concave", "increasing", "decreasing")
_VERBS = {"least": r"minimi[sz]es? \$(?: over \$)?", "most": r"maximi[sz]es? \$(?: over \$)?"}
_VERBS["columns"] = r"ha(?:s|ve) orthonormal columns"
_VERBS["moments"] = r"(?:has|have) mean \$(?: and variance \$)?"
_BEFORE = {"sign": "rademacher (?:random )?variable|random sign", "unit": "unit vector"}
_BEFORE |= {"orthogonal": "orthogonal matri", "symmetric": "symmetric matri"}
_BEFORE["strictly increasing"] = "strictly increasing function"


def in_words(
    known: Knowledge, names: Sequence[PaperTerm], clause: Clause, is_bare: bool
) -> tuple[list[Consequence], range]:
    """What the phrase around these names says, and the places among the following formulas of those that it takes."""
    if (cited := BY_CURVATURE.search(clause.lead)) and is_bare and re.match(_END, f" {clause.tail}".rstrip()):
        return [Consequence(PaperTerm("property", cited[1] or "concave", (x,))) for x in names], range(0)
    subject = _SUBJECT.search(" " * (clause.mode == "let") + clause.lead)
    if subject and _CHOICE.match(clause.tail):
        hide(known, names)
    if (
        not subject
        or re.search(r"\b(?:of|in|on|to|by|from) \$(?: ,| and)+$", clause.lead)
        or "respectively" in clause.tail
    ):
        return [], range(0)
    patterns = [(word, f"{_PREDICATE}(?:{each})") for word, each in _PHRASES.items()]
    if not clause.mode:  # as a supposition, it is read with the other words that describe a name
        patterns += [(word, f"{_PREDICATE}{word}(?: functions?)?") for word in _SHAPES_OF_GRAPHS]
    for word, pattern in (*patterns, *((word, f"(?P<others>)(?P<mean>)(?:{each})") for word, each in _VERBS.items())):
        if (found := re.match(pattern + _CENTRED + _END, clause.tail)) and (is_bare or not found["others"]):
            places = range((found["others"] or "").count("$"), found[0].count("$"))
            terms = [inline_term(clause.following[at], known) for at in places]
            if all(terms):
                is_plural = bool(re.search(r"\b(?:variables|signs)\b", found[0])) and len(names) == 1
                subjects = [x for x in names if x.parts or found["others"] or not is_plural]
                values, count = list(filter(None, terms)), bool(found["mean"])
                readings = [("moments", values[:1])] * count + [(word, values[count:])]
                readings += [("moments", [ZERO])] * bool(found["centred"])
                return [
                    each for x in subjects for said, own in readings for each in _meaning(known, said, x, *own)
                ], places
    words = [word for word, pattern in _BEFORE.items() if re.search(pattern, subject["words"])]
    subjects = [x for x in names if x.parts or len(names) > 1 or not subject["words"].endswith(("variables", "signs"))]
    return [each for word in words for x in subjects for each in _meaning(known, word, x)], range(0)


def signs_named(term: PaperTerm, clause: Clause) -> set[str]:
    """The stems that are called Rademacher variables here. A paper says so once, and keeps the letters."""
    is_said = re.search(r"\brademacher (?:random )?(?:variables?|signs?)$", clause.lead)
    is_said = is_said or re.match(f"{_PREDICATE}(?:{_PHRASES['sign']}){_END}", clause.tail)
    return {x.value for x in names_in(term)} if is_said else set()


def _meaning(known: Knowledge, word: str, x: PaperTerm, *terms: PaperTerm) -> Iterator[Consequence]:
    is_number = family_of(x) not in known.traits.shapes
    if word in ("lipschitz", "euclidean") and is_constant(terms[0]):
        known.functions.add(x.value)
        change = PaperTerm("bracket", "|", (less(node("call", x, ANY_POINT), node("call", x, _OTHER_POINT)),))
        distance = PaperTerm("norm", "2", (less(ANY_POINT, _OTHER_POINT),))
        if word == "lipschitz":
            distance = (
                distance._replace(value="") if x.value in known.on_vectors else change._replace(parts=distance.parts)
            )
        yield Consequence(relation_of(change, "<=", node("product", terms[0], distance)), (ANY_POINT, _OTHER_POINT))
    elif word in (*_SHAPES_OF_GRAPHS, "strictly increasing", "metric"):
        # A set may be convex, and a sequence increasing.
        if x.value in known.functions | _FUNCTIONS or word == "metric":
            yield Consequence(PaperTerm("property", word, (x,)))
    elif word in ("strongly convex", "smooth") and is_constant(terms[0]):
        if (norm := _norm_named(terms[1:], known)) is not None:
            known.functions.add(x.value)
            yield Consequence(PaperTerm("property", word, (x, terms[0], norm)))
    elif is_number and (word == "sign" or (word == "uniform" and is_signs(terms[0]))):
        yield from rademacher(known, x)
    elif is_number and word == "normal":
        yield from normal(known, x, ZERO, ONE)
    elif is_number and word in ("subgaussian", "proxy") and (proxy := variance_proxy(x, terms[0], word == "proxy")):
        draw(known, x, proxy)
        rate = PaperTerm("name", r"\lambda")
        if rate.value not in stems_in(node("list", x, proxy)):
            yield Consequence(normal_generating_function(x, proxy, rate)._replace(value="<="), (rate,))
    elif is_number and word == "moments" and all(each.kind != "name" or each.parts in ((), x.parts) for each in terms):
        if all(map(is_constant, terms)) and stems_in(node("list", *terms)).isdisjoint(known.traits.random | {x.value}):
            known.traits.random.add(x.value)
            for kind, value in zip(("E", "Var"), terms, strict=False):
                yield Consequence(relation_of(mean_of(x)._replace(value=kind), "=", value))
    elif word == "law" and x.value not in known.laws:
        yield from of_relation(known, relation_of(x, r"\sim", terms[0]))
    elif word == "unit":
        known.traits.shapes[family_of(x)] = "vector"
        yield Consequence(relation_of(PaperTerm("norm", "2", (x,)), "=", ONE))
    elif word in ("orthogonal", "columns", "symmetric") and is_capital(x) and x.value not in known.functions:
        yield from _of_a_matrix(known, word, x)
    elif word in ("least", "most"):
        yield from in_words_optimal(known, x, word == "least", *terms)


def _norm_named(terms: Sequence[PaperTerm], known: Knowledge) -> PaperTerm | None:
    """Of 1, since only its subscript matters."""
    if not terms:
        return PaperTerm("norm", "" if known.has_any_norm else "2", (ONE,))
    if terms[0].kind == "norm":
        return terms[0]._replace(parts=(ONE,))
    found = re.fullmatch(r"(?:\\ell|\\\|\\cdot ?\\\|)(?:_\{?([12]|\\infty)\}?)?", latex(terms[0]))
    return found and PaperTerm("norm", found[1] or "", (ONE,))


def _of_a_matrix(known: Knowledge, word: str, x: PaperTerm) -> Iterator[Consequence]:
    if known.traits.shapes.get(family_of(x)) == "vector" or x.value in known.traits.random or x.parts:
        return  # vectors may be orthogonal to each other, and a law may be symmetric
    if word == "symmetric" and family_of(x) not in known.traits.shapes and x.value in "XYZ":
        return
    known.traits.shapes[family_of(x)] = "matrix"
    turned = node("transpose", x)
    if word == "symmetric":
        yield Consequence(relation_of(turned, "=", x))
        return
    yield Consequence(relation_of(node("product", turned, x), "=", _IDENTITY))
    if word == "orthogonal" and len(set(known.traits.dimensions.get(family_of(x), ()))) < 2:
        yield Consequence(relation_of(node("product", x, turned), "=", _IDENTITY))


def of_relation(known: Knowledge, relation: PaperTerm) -> Iterator[Consequence]:
    """What follows from X ∼ N(m, s²), σ ∈ {±1} or x = argmin F."""
    left, right = relation.parts
    right = right.parts[0] if right.kind == "guess" else right
    if relation.value in ("=", ":=", "in") and right.kind == "binder" and "arg" in right.value:
        points = left.parts if left[:2] == ("bracket", "()") else (left,)
        for x in points:
            choose(known, x, right)
        yield from optimal(known, points, right.value.endswith("min}"), *right.parts[:2])
    for x in names_in(left) if left.kind != "bracket" else ():
        is_number = family_of(x) not in known.traits.shapes
        if relation.value == "in" and is_signs(right):
            yield Consequence(relation_of(node("power", x, TWO), "=", ONE))
        elif relation.value == "in" and right.kind == "power" and is_signs(right.parts[0]) and is_letter(x):
            entry = x._replace(parts=(index := PaperTerm("name", "i"),))
            yield Consequence(relation_of(node("power", entry, TWO), "=", ONE), (index,))
        elif relation.value == r"\sim" and right.kind == "call":
            law, *values = right.parts
            if law.value in ("N", r"\mathcal{N}", r"\mathrm{N}") and len(values) == 2:
                yield from normal(known, x, values[0], values[1], bool(law.parts) or not is_number)
            elif law.value.lower().startswith(r"\mathrm{unif") and len(values) == 1 and is_signs(values[0]):
                yield from rademacher(known, x)
