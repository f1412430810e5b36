"""What follows from being a minimiser or a maximiser, and what such a point depends on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.properties.consequences import ANY_POINT, Consequence, relation_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.kinds import family_of, is_estimate, outside_means


def in_words_optimal(
    known: Knowledge, x: PaperTerm, is_least: bool, objective: PaperTerm, domain: PaperTerm | None = None
) -> Iterator[Consequence]:
    choose(known, x, objective)
    if objective.kind == "name":
        known.functions.add(objective.value)
        objective = node("call", objective, ANY_POINT)
    if domain is not None and (domain.kind == "relation" or domain in objective.parts[1:]):
        where = domain
        objective = (
            _renamed(objective, {ANY_POINT.value: variables_in(domain)[0]}) if variables_in(domain) else objective
        )
    elif objective.kind == "call" and len(objective.parts) == 2 and is_letter(objective.parts[1]):
        where = objective.parts[1] if domain is None else relation_of(objective.parts[1], "in", domain)
    else:
        return
    yield from optimal(known, (x,), is_least, objective, node("list", where))


def choose(known: Knowledge, x: PaperTerm, objective: PaperTerm) -> None:
    """An optimiser depends on the random variables of its objective, and on its data, which have indices."""
    stems = outside_means(objective) - {x.value}
    data = stems & {each.value for each in walk(objective) if each.kind == "name" and each.parts}
    drawn = (stems | known.traits.behind(stems)) & known.traits.random | data
    if x.kind == "name" and drawn and not is_estimate(x.value):
        for each in known.traits.mentions, known.traits.inputs:
            each[x.value] = each.get(x.value, frozenset()) | drawn


def optimal(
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
    yield Consequence(
        relation_of(_renamed(body, values), "<=" if is_least else ">=", body), tuple(variables), conditions
    )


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
