"""Named properties and laws, as the relations that they stand for.

A property is read only where its whole phrase is known. "Lipschitz on the ball" or "a local minimiser" says less than
the relation would, and so gives none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from boundcalc.checking.papers.premises.formulas import inline_term, names_in
from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.terms import DOTS, PaperTerm, is_letter, latex, node, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.kinds import family_of, is_estimate, outside_means
from boundcalc.syntax.document.translation.matrices import is_capital

_ZERO, _ONE, _TWO = (PaperTerm("number", each) for each in "012")
_NONE, _IDENTITY = node("list"), PaperTerm("name", "I")
ANY_POINT, _OTHER_POINT = PaperTerm("name", r"u^{\circ}"), PaperTerm("name", r"v^{\circ}")  # unlike any name of a paper
_RATE = PaperTerm("name", r"\lambda^{\circ}")
_SIGNS = frozenset({_ONE, node("negative", _ONE)})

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


class Consequence(NamedTuple):
    """The term holds for all values of the variables that meet the conditions."""

    term: PaperTerm
    variables: tuple[PaperTerm, ...] = ()
    conditions: tuple[PaperTerm, ...] = ()


def in_words(
    known: Knowledge, names: Sequence[PaperTerm], clause: Clause, is_bare: bool
) -> tuple[list[Consequence], range]:
    """What the phrase around these names says, and the places among the following formulas of those that it takes."""
    if (cited := BY_CURVATURE.search(clause.lead)) and is_bare and re.match(_END, f" {clause.tail}".rstrip()):
        return [Consequence(PaperTerm("property", cited[1] or "concave", (x,))) for x in names], range(0)
    subject = _SUBJECT.search(" " * (clause.mode == "let") + clause.lead)
    if subject and _CHOICE.match(clause.tail):
        for stem, each in product((x.value for x in names), (known.traits.mentions, known.traits.inputs)):
            each[stem] = each.get(stem, frozenset()) | {"?"}  # it depends on what the words do not show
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
        if (found := re.match(pattern + _END, clause.tail)) and (is_bare or not found["others"]):
            places = range((found["others"] or "").count("$"), found[0].count("$"))
            terms = [inline_term(clause.following[at], known) for at in places]
            if all(terms):
                is_plural = bool(re.search(r"\b(?:variables|signs)\b", found[0])) and len(names) == 1
                subjects = [x for x in names if x.parts or found["others"] or not is_plural]
                values, count = list(filter(None, terms)), bool(found["mean"])
                readings = [("moments", values[:1])] * count + [(word, values[count:])]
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
    if word in ("lipschitz", "euclidean") and _is_constant(terms[0]):
        known.functions.add(x.value)
        change = PaperTerm("bracket", "|", (_difference(node("call", x, ANY_POINT), node("call", x, _OTHER_POINT)),))
        distance = PaperTerm("norm", "2", (_difference(ANY_POINT, _OTHER_POINT),))
        if word == "lipschitz":
            distance = (
                distance._replace(value="") if x.value in known.on_vectors else change._replace(parts=distance.parts)
            )
        yield Consequence(_relation(change, "<=", node("product", terms[0], distance)), (ANY_POINT, _OTHER_POINT))
    elif word in (*_SHAPES_OF_GRAPHS, "strictly increasing", "metric"):
        # A set may be convex, and a sequence increasing.
        if x.value in known.functions | _FUNCTIONS or word == "metric":
            yield Consequence(PaperTerm("property", word, (x,)))
    elif word in ("strongly convex", "smooth") and _is_constant(terms[0]):
        if (norm := _norm_named(terms[1:], known)) is not None:
            known.functions.add(x.value)
            yield Consequence(PaperTerm("property", word, (x, terms[0], norm)))
    elif is_number and (word == "sign" or (word == "uniform" and _is_signs(terms[0]))):
        yield from _sign(known, x)
    elif is_number and word == "normal":
        yield from _normal(known, x, _ZERO, _ONE)
    elif is_number and word in ("subgaussian", "proxy") and (proxy := _proxy(x, terms[0], word == "proxy")):
        _draw(known, x, proxy)
        rate = PaperTerm("name", r"\lambda")
        if rate.value not in stems_in(node("list", x, proxy)):
            yield Consequence(normal_generating_function(x, proxy, rate)._replace(value="<="), (rate,))
    elif is_number and word == "moments" and all(each.kind != "name" or each.parts in ((), x.parts) for each in terms):
        if all(map(_is_constant, terms)) and stems_in(node("list", *terms)).isdisjoint(known.traits.random | {x.value}):
            known.traits.random.add(x.value)
            for kind, value in zip(("E", "Var"), terms, strict=False):
                yield Consequence(_relation(_mean(x)._replace(value=kind), "=", value))
    elif word == "law" and x.value not in known.laws:
        yield from of_relation(known, _relation(x, r"\sim", terms[0]))
    elif word == "unit":
        known.traits.shapes[family_of(x)] = "vector"
        yield Consequence(_relation(PaperTerm("norm", "2", (x,)), "=", _ONE))
    elif word in ("orthogonal", "columns", "symmetric") and is_capital(x) and x.value not in known.functions:
        yield from _of_a_matrix(known, word, x)
    elif word in ("least", "most"):
        yield from _in_words_optimal(known, x, word == "least", *terms)


def _norm_named(terms: Sequence[PaperTerm], known: Knowledge) -> PaperTerm | None:
    """Of 1, since only its subscript matters."""
    if not terms:
        return PaperTerm("norm", "" if known.has_any_norm else "2", (_ONE,))
    if terms[0].kind == "norm":
        return terms[0]._replace(parts=(_ONE,))
    found = re.fullmatch(r"(?:\\ell|\\\|\\cdot ?\\\|)(?:_\{?([12]|\\infty)\}?)?", latex(terms[0]))
    return found and PaperTerm("norm", found[1] or "", (_ONE,))


def _of_a_matrix(known: Knowledge, word: str, x: PaperTerm) -> Iterator[Consequence]:
    if known.traits.shapes.get(family_of(x)) == "vector" or x.value in known.traits.random or x.parts:
        return  # vectors may be orthogonal to each other, and a law may be symmetric
    if word == "symmetric" and family_of(x) not in known.traits.shapes and x.value in "XYZ":
        return
    known.traits.shapes[family_of(x)] = "matrix"
    turned = node("transpose", x)
    if word == "symmetric":
        yield Consequence(_relation(turned, "=", x))
        return
    yield Consequence(_relation(node("product", turned, x), "=", _IDENTITY))
    if word == "orthogonal" and len(set(known.traits.dimensions.get(family_of(x), ()))) < 2:
        yield Consequence(_relation(node("product", x, turned), "=", _IDENTITY))


def of_relation(known: Knowledge, relation: PaperTerm) -> Iterator[Consequence]:
    """What follows from X ∼ N(m, s²), σ ∈ {±1} or x = argmin F."""
    left, right = relation.parts
    right = right.parts[0] if right.kind == "guess" else right
    if relation.value in ("=", ":=", "in") and right.kind == "binder" and "arg" in right.value:
        points = left.parts if left[:2] == ("bracket", "()") else (left,)
        for x in points:
            _choose(known, x, right)
        yield from _optimal(known, points, right.value.endswith("min}"), *right.parts[:2])
    for x in names_in(left) if left.kind != "bracket" else ():
        is_number = family_of(x) not in known.traits.shapes
        if relation.value == "in" and _is_signs(right):
            yield Consequence(_relation(node("power", x, _TWO), "=", _ONE))
        elif relation.value == "in" and right.kind == "power" and _is_signs(right.parts[0]) and is_letter(x):
            entry = x._replace(parts=(index := PaperTerm("name", "i"),))
            yield Consequence(_relation(node("power", entry, _TWO), "=", _ONE), (index,))
        elif relation.value == r"\sim" and right.kind == "call":
            law, *values = right.parts
            if law.value in ("N", r"\mathcal{N}", r"\mathrm{N}") and len(values) == 2:
                yield from _normal(known, x, values[0], values[1], bool(law.parts) or not is_number)
            elif law.value.lower().startswith(r"\mathrm{unif") and len(values) == 1 and _is_signs(values[0]):
                yield from _sign(known, x)


def _normal(
    known: Knowledge, x: PaperTerm, centre: PaperTerm, spread: PaperTerm, is_vector: bool = False
) -> Iterator[Consequence]:
    """A law whose parameters are random, or have an index of their own, may be a conditional one."""
    parts = list(walk(node("list", centre, spread)))
    indices = {index for part in parts if part.kind == "name" for index in part.parts}
    stems = stems_in(node("list", centre, spread))
    if not stems.isdisjoint(known.traits.random | set("xyzXYZ")) or not indices <= set(x.parts):
        return
    if not _is_constant(centre) or not _is_constant(spread):
        return
    _draw(known, x, spread)
    centred = x if centre == _ZERO else _difference(x, centre)
    if is_vector or any(map(is_capital, walk(spread))):
        if is_vector or any(part.value in ("I", r"\mathbf{I}", r"\Sigma") for part in walk(spread)):
            known.traits.shapes.setdefault(family_of(x), "vector")
            yield Consequence(_relation(_mean(node("product", centred, node("transpose", centred))), "=", spread))
    else:
        yield Consequence(_relation(_mean(x)._replace(value="Var"), "=", spread))
        yield Consequence(_relation(_mean(node("power", centred, _TWO)), "=", spread))
        yield Consequence(normal_generating_function(x, spread), (_RATE,))
    yield Consequence(_relation(_mean(x), "=", centre))


def normal_generating_function(x: PaperTerm, variance: PaperTerm, rate: PaperTerm = _RATE) -> PaperTerm:
    """The equation, for every rate, that says that x is normal."""
    moment = _mean(_exp(node("product", rate, _difference(x, _mean(x)))))
    return _relation(moment, "=", _exp(node("fraction", node("product", node("power", rate, _TWO), variance), _TWO)))


def _sign(known: Knowledge, x: PaperTerm) -> Iterator[Consequence]:
    _draw(known, x)
    known.numbers.add(x.value)
    yield Consequence(_relation(node("power", x, _TWO), "=", _ONE))
    yield Consequence(_relation(_mean(x), "=", _ZERO))


def _proxy(x: PaperTerm, parameter: PaperTerm, is_variance: bool) -> PaperTerm | None:
    """Only σ and σ² are read as a parameter, since other letters may stand for a norm that differs by a constant."""
    if parameter.kind == "list" and all(each == DOTS or each.parts[1:] == (_TWO,) for each in parameter.parts):
        roots = node("list", *(each if each == DOTS else each.parts[0] for each in parameter.parts))
        if len(family := names_in(roots)) == 1 and x.parts:
            parameter = node("power", family[0]._replace(parts=x.parts), _TWO)
    elif parameter.kind != "name" and len(family := names_in(parameter)) == 1 and x.parts:
        parameter = family[0]._replace(parts=x.parts)
    if parameter == _ONE:
        return parameter
    is_square = parameter.kind == "power" and parameter.parts[1] == _TWO
    if not _is_constant(parameter) or not (
        is_variance or (parameter.parts[0] if is_square else parameter).value == r"\sigma"
    ):
        return None
    return parameter if is_variance or is_square else node("power", parameter, _TWO)


def _in_words_optimal(
    known: Knowledge, x: PaperTerm, is_least: bool, objective: PaperTerm, domain: PaperTerm | None = None
) -> Iterator[Consequence]:
    _choose(known, x, objective)
    if objective.kind == "name":
        known.functions.add(objective.value)
        objective = node("call", objective, ANY_POINT)
    if domain is not None and (domain.kind == "relation" or domain in objective.parts[1:]):
        where = domain
        objective = (
            _renamed(objective, {ANY_POINT.value: variables_in(domain)[0]}) if variables_in(domain) else objective
        )
    elif objective.kind == "call" and len(objective.parts) == 2 and is_letter(objective.parts[1]):
        where = objective.parts[1] if domain is None else _relation(objective.parts[1], "in", domain)
    else:
        return
    yield from _optimal(known, (x,), is_least, objective, node("list", where))


def _choose(known: Knowledge, x: PaperTerm, objective: PaperTerm) -> None:
    """An optimiser depends on the random variables of its objective, and on its data, which have indices."""
    stems = outside_means(objective) - {x.value}
    data = stems & {each.value for each in walk(objective) if each.kind == "name" and each.parts}
    drawn = (stems | known.traits.behind(stems)) & known.traits.random | data
    if x.kind == "name" and drawn and not is_estimate(x.value):
        for each in known.traits.mentions, known.traits.inputs:
            each[x.value] = each.get(x.value, frozenset()) | drawn


def _optimal(
    known: Knowledge, points: Sequence[PaperTerm], is_least: bool, body: PaperTerm, where: PaperTerm
) -> Iterator[Consequence]:
    """The points meet the conditions under the sign, and no others that meet them are better."""
    variables = variables_in(where)
    is_empirical = any(x.kind == "call" and x.parts[0].parts == (PaperTerm("name", "n"),) for x in walk(body))  # as Lₙ
    inputs = outside_means(node("list", body, where)) - {x.value for x in variables} | set("?" * is_empirical)
    for x in (x for x in points if x.kind == "name"):
        known.traits.inputs[x.value] = known.traits.inputs.get(x.value, frozenset()) | inputs
    if len(variables) != len(points) or not all(map(is_letter, variables)) or any(x.kind != "name" for x in points):
        return
    if any(part.kind in ("unknown", "derivative") for part in walk(node("list", body, where))):
        return
    used = list(walk(node("list", body, where)))
    inner = {x.value for part in used if part.kind in ("operator", "binder") for x in variables_in(part.parts[1])}
    for x, y in zip(points, variables, strict=True):
        has_entries = any(part.value == y.value and part.parts for part in used)
        if y.value not in stems_in(body) or inner & (stems_in(x) | {y.value}) or (x.parts and has_entries):
            return
        if y.value in stems_in(node("list", *x.parts)) or (x.value == y.value and (has_entries or len(points) > 1)):
            return
    if points[0].value == variables[0].value:  # as in w_t = argmin_w, where w must stay a free name of the fact
        body, where, variables = (
            *(_renamed(each, {variables[0].value: ANY_POINT}) for each in (body, where)),
            [ANY_POINT],
        )
    values = {y.value: x for x, y in zip(points, variables, strict=True)}
    conditions = tuple(each for each in where.parts if each.kind != "name" and not _is_whole_space(each))
    if any(each.kind not in ("relation", "and") for each in conditions):
        return
    if len(points) == 1 and any(each.parts[1].kind == "power" for each in where.parts if _is_whole_space(each)):
        known.traits.shapes.setdefault(family_of(points[0]), "vector")
    for each in conditions:
        yield Consequence(_renamed(each, values))
    yield Consequence(_relation(_renamed(body, values), "<=" if is_least else ">=", body), tuple(variables), conditions)


def _renamed(term: PaperTerm, values: Mapping[str, PaperTerm]) -> PaperTerm:
    parts = tuple(_renamed(part, values) for part in term.parts)
    if term.kind == "name" and term.value in values:
        return values[term.value]._replace(parts=values[term.value].parts + parts)
    return term._replace(parts=parts)


def _is_whole_space(condition: PaperTerm) -> bool:
    """Whether it is x ∈ ℝ, x ∈ ℝ^d, or the like for a tuple."""
    if condition[:2] != ("relation", "in"):
        return False
    members = condition.parts[1]
    factors = members.parts if members.kind == "product" else (members,)
    return all(latex(each.parts[0] if each.kind == "power" else each) == r"\mathbb{R}" for each in factors)


def _is_constant(term: PaperTerm) -> bool:
    """Whether it is a quantity, and no order such as O(1)."""
    return all(part.kind not in ("unknown", "call", "relation", "list", "and", "array") for part in walk(term))


def _is_signs(term: PaperTerm) -> bool:
    return term[:2] == ("bracket", r"\{") and set(term.parts) == _SIGNS


def _draw(known: Knowledge, x: PaperTerm, spread: PaperTerm = _ONE) -> None:
    """The σ of its law is a parameter, unless the paper says that it is random."""
    known.traits.parameters |= (stems_in(spread) & {r"\sigma"}) - known.traits.random - known.traits.mentions.keys()
    known.laws.add(x.value)
    known.traits.random.add(x.value)
    known.traits.parameters.discard(x.value)


def _relation(left: PaperTerm, sign: str, right: PaperTerm) -> PaperTerm:
    return PaperTerm("relation", sign, (left, right))


def _difference(left: PaperTerm, right: PaperTerm) -> PaperTerm:
    return node("sum", left, node("negative", right))


def _mean(body: PaperTerm) -> PaperTerm:
    return PaperTerm("mean", "E", (body, _NONE, _NONE))


def _exp(exponent: PaperTerm) -> PaperTerm:
    return PaperTerm("function", r"\exp", (exponent,))
