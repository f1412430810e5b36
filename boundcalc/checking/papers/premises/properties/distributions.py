"""What follows from the law of a random variable: normal, Rademacher or sub-Gaussian."""

from __future__ import annotations

from collections.abc import Iterator

from boundcalc.checking.papers.premises.formulas import names_in
from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.properties.consequences import Consequence, is_constant, relation_of
from boundcalc.syntax.document.building import ONE, TWO, ZERO, exponential, less, mean_of
from boundcalc.syntax.document.terms import DOTS, PaperTerm, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.matrices import is_capital

_RATE = PaperTerm("name", r"\lambda^{\circ}")
_SIGNS = frozenset({ONE, node("negative", ONE)})


def normal(
    known: Knowledge, x: PaperTerm, centre: PaperTerm, spread: PaperTerm, is_vector: bool = False
) -> Iterator[Consequence]:
    """A law whose parameters are random, or have an index of their own, may be a conditional one."""
    parts = list(walk(node("list", centre, spread)))
    indices = {index for part in parts if part.kind == "name" for index in part.parts}
    stems = stems_in(node("list", centre, spread))
    if not stems.isdisjoint(known.traits.random | set("xyzXYZ")) or not indices <= set(x.parts):
        return
    if not is_constant(centre) or not is_constant(spread):
        return
    draw(known, x, spread)
    centred = x if centre == ZERO else less(x, centre)
    if is_vector or any(map(is_capital, walk(spread))):
        if is_vector or any(part.value in ("I", r"\mathbf{I}", r"\Sigma") for part in walk(spread)):
            known.traits.shapes.setdefault(family_of(x), "vector")
            yield Consequence(relation_of(mean_of(node("product", centred, node("transpose", centred))), "=", spread))
    else:
        yield Consequence(relation_of(mean_of(x)._replace(value="Var"), "=", spread))
        yield Consequence(relation_of(mean_of(node("power", centred, TWO)), "=", spread))
        yield Consequence(normal_generating_function(x, spread), (_RATE,))
    yield Consequence(relation_of(mean_of(x), "=", centre))


def normal_generating_function(x: PaperTerm, variance: PaperTerm, rate: PaperTerm = _RATE) -> PaperTerm:
    """The equation, for every rate, that says that x is normal."""
    moment = mean_of(exponential(node("product", rate, less(x, mean_of(x)))))
    return relation_of(
        moment, "=", exponential(node("fraction", node("product", node("power", rate, TWO), variance), TWO))
    )


def rademacher(known: Knowledge, x: PaperTerm) -> Iterator[Consequence]:
    draw(known, x)
    known.numbers.add(x.value)
    yield Consequence(relation_of(node("power", x, TWO), "=", ONE))
    yield Consequence(relation_of(mean_of(x), "=", ZERO))


def variance_proxy(x: PaperTerm, parameter: PaperTerm, is_variance: bool) -> PaperTerm | None:
    """Only σ and σ² are read as a parameter, since other letters may stand for a norm that differs by a constant."""
    if parameter.kind == "list" and all(each == DOTS or each.parts[1:] == (TWO,) for each in parameter.parts):
        roots = node("list", *(each if each == DOTS else each.parts[0] for each in parameter.parts))
        if len(family := names_in(roots)) == 1 and x.parts:
            parameter = node("power", family[0]._replace(parts=x.parts), TWO)
    elif parameter.kind != "name" and len(family := names_in(parameter)) == 1 and x.parts:
        parameter = family[0]._replace(parts=x.parts)
    if parameter == ONE:
        return parameter
    is_square = parameter.kind == "power" and parameter.parts[1] == TWO
    if not is_constant(parameter) or not (
        is_variance or (parameter.parts[0] if is_square else parameter).value == r"\sigma"
    ):
        return None
    return parameter if is_variance or is_square else node("power", parameter, TWO)


def is_signs(term: PaperTerm) -> bool:
    return term[:2] == ("bracket", r"\{") and set(term.parts) == _SIGNS


def draw(known: Knowledge, x: PaperTerm, spread: PaperTerm = ONE) -> None:
    """The σ of its law is a parameter, unless the paper says that it is random."""
    known.traits.parameters |= (stems_in(spread) & {r"\sigma"}) - known.traits.random - known.traits.mentions.keys()
    known.laws.add(x.value)
    known.traits.random.add(x.value)
    known.traits.parameters.discard(x.value)
