"""What comes outside a mean, and when two means are one: Fubini's theorem, conditioning, and copies of a variable."""

from __future__ import annotations

from boundcalc.checking.papers.premises.properties.copies import COPIES
from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.forms.draws import draws_of, stems_of, subscript_of
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging, is_usual, listed
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, because, identity
from boundcalc.checking.papers.rewriting.scopes import Enclosing
from boundcalc.syntax.document.building import NONE, ONE
from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import family_of


def swapped(term: PaperTerm, names: dict[PaperTerm, PaperTerm]) -> PaperTerm:
    return names.get(term) or term._replace(parts=tuple(swapped(part, names) for part in term.parts))


def _pushed(body: PaperTerm, mean: Averaging, around: Enclosing, bound: frozenset[str]) -> PaperTerm:
    """The mean of the body, with all that it holds fixed brought outside."""

    def is_fixed(term: PaperTerm) -> bool:
        return mean.is_fixed(term, around, bound)

    def inside(term: PaperTerm) -> PaperTerm:
        return _pushed(term, mean, around, bound)

    kind, _, parts = body
    if is_fixed(body):
        return body
    if kind in ("sum", "negative", "guess"):
        return body._replace(parts=tuple(map(inside, parts)))
    if kind == "fraction" and is_fixed(parts[1]):
        return node("fraction", inside(parts[0]), parts[1])
    if body[:2] == ("operator", r"\sum") and is_explicit(body) and r"\infty" not in latex(parts[2]):
        is_apart = running(body).isdisjoint(stems_in(node("list", *mean.given)) | mean.drawn)
        if is_apart and is_fixed(over(body, ONE)):
            return over(body, _pushed(parts[0], mean, around.within(body), bound | running(body)))
    if kind == "product" and all(mean.kinds.shape(part) == "scalar" for part in parts):
        fixed, rest = [x for x in parts if is_fixed(x)], [x for x in parts if not is_fixed(x)]
        if fixed:
            return node("product", *fixed, inside(node("product", *rest) if rest[1:] else rest[0]))
    elif kind == "product" or body[:2] == ("bracket", "⟨"):
        places = [at for at, part in enumerate(parts) if not is_fixed(part)]
        if len(places) == 1:
            return body._replace(parts=tuple(inside(x) if at in places else x for at, x in enumerate(parts)))
    if not mean.draws:
        return over(mean.mean, body)
    return mean.over(body, mean.draws)


@identity("Fubini's theorem")
def _merged(term: PaperTerm, site: LawSite) -> Replacement | None:
    if (
        term[:2] != ("mean", "E")
        or (body := term.parts[0])[:2] != term[:2]
        or term.parts[2].parts + body.parts[2].parts
    ):
        return None
    outer, inner = draws_of(term, site.kinds), draws_of(body, site.kinds)
    if not outer or not inner or stems_of(outer) & stems_of(inner) or not all(is_usual(x.law) for x in outer + inner):
        return None
    laws = stems_in(node("list", *(x.law for x in outer + inner if x.law)))
    if (laws | site.kinds.traits.behind(laws)) & stems_of(outer + inner):
        return None
    need = rf"{listed(stems_of(inner))} \text{{ to be independent of the draw of }} {listed(stems_of(outer))}"
    return Replacement(
        body._replace(parts=(body.parts[0], subscript_of(outer + inner), NONE)), because(presumed=[need])
    )


@identity("a mean runs over the draws that it names")
def _over_draws(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E") or not term.parts[1].parts or term.parts[2].parts:
        return None
    mean = Averaging(term, site)
    if mean.drawn.isdisjoint(stems_in(mean.body)):  # nobody writes the mean of a constant
        return None
    if not mean.draws or not mean.is_fixed(mean.body, but=mean.drawn):
        return None
    found = with_known_outside(mean)
    return None if found == term._replace(parts=(mean.body, subscript_of(mean.draws), NONE)) else mean.result(found)


@identity("taking out what is known")
def _known(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E") or term.parts[1].parts or not term.parts[2].parts:
        return None
    mean = Averaging(term, site)
    names = (x for x in walk(mean.body) if x.kind == "name" and not site.kinds.is_parameter(x.value))
    is_shown = any(x.parts or x in mean.given for x in names)
    found = with_known_outside(mean)
    has_mean = any(x.kind == "mean" and x.parts[2] == term.parts[2] for x in walk(found))
    return mean.result(found) if is_shown or has_mean else None  # nobody writes the mean of a constant


def with_known_outside(mean: Averaging) -> PaperTerm:
    return _pushed(mean.body, mean, mean.site.around, frozenset())


@identity("a mean over all that is random")
def _unnamed(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E") or not term.parts[1].parts or term.parts[2].parts or site.around.is_under_mean:
        return None
    mean = Averaging(term, site)
    if not mean.draws or any(draw.law for draw in mean.draws) or not site.around.moving.isdisjoint(mean.drawn):
        return None
    bare = Averaging(term._replace(parts=(mean.body, NONE, NONE)), site)
    if any(map(site.kinds.is_parameter, mean.drawn)) or not bare.is_fixed(mean.body, but=mean.drawn):
        return None
    return Replacement(bare.mean, bare.grounds)


@identity("a law that is not written is the usual one")
def _usual_law(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Of a whole link, in which a draw has a law in one place and none in another."""
    if term.kind != "relation" or site.around != Enclosing():
        return None
    means = {x: draws_of(x, site.kinds) or [] for x in walk(term) if x[:2] == ("mean", "E") and x.parts[1].parts}
    draws = {draw for each in means.values() for draw in each}
    usual = [
        draw
        for draw in draws
        if draw.law and is_usual(draw.law)
        if {each for each in draws if set(each.stems) & set(draw.stems)} == {draw, draw._replace(law=None)}
    ]
    if not usual:
        return None

    def lawless(part: PaperTerm) -> PaperTerm:
        parts = tuple(map(lawless, part.parts))
        if own := means.get(part):
            parts = (parts[0], subscript_of(x._replace(law=None) if x in usual else x for x in own), parts[2])
        return part._replace(parts=parts)

    needs = (rf"{listed(x.stems)} \sim {latex(x.law or NONE)} \text{{ where no law is written}}" for x in usual)
    return Replacement(lawless(term), because(presumed=sorted(needs)))


def _original(member: PaperTerm) -> PaperTerm:
    return PaperTerm("name", member.value.replace("^{()}", ""))


@identity("identically distributed copies")
def _of_one_copy(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The mean of a function of one member of a sample is that of the variable of which it is a copy."""
    if term.kind != "mean" or term.value == "M" or term.parts[2].parts:
        return None
    kinds, body = site.kinds, term.parts[0]
    members = {x for x in walk(body) if x.kind == "name" and x.parts and x.value[0] in "xyzXYZW"}
    indices = {x.parts for x in members}
    if len(indices) != 1 or len(index := indices.pop()) != 1 or index[0].value not in ("i", "j"):
        return None
    if index[0].parts or index[0].value in kinds.traits.mentions.keys() | kinds.traits.random:
        return None  # the index may be chosen by the sample
    mean, names = Averaging(term, site), {x: _original(x) for x in members}
    stems = frozenset(x.value for x in members)
    copies = [x for x in site.facts() if x.term[:2] == ("property", COPIES) and not x.conditions]
    copies = [x for x in copies if [family_of(x.term.parts[0])] == list(map(family_of, members))]
    if copies and not term.parts[1].parts:
        names = dict.fromkeys(members, copies[0].term.parts[1])
    new, originals = swapped(body, names), frozenset(x.value for x in names.values())
    if mean.draws is None or index[0].value not in stems_in(body) or index[0].value in stems_in(new):
        return None
    if any(x.kind == "name" and x.value in stems | originals and x not in members for x in walk(body)):
        return None
    if any(kinds.shape(x) != kinds.shape(y) or y.value in kinds.traits.mentions for x, y in names.items()):
        return None
    if hidden_in(body, stems | originals | {index[0].value}, kinds.traits) or originals & site.around.moving - stems:
        return None
    if mean.draws:
        (draw, *others) = mean.draws
        if others or not (draw.law and draw.is_family) or set(draw.stems) != stems:
            return None
        draw = draw._replace(stems=tuple(x.replace("^{()}", "") for x in draw.stems), is_family=False)
        is_free = mean.is_fixed(body, but=stems)
        return mean.result(term._replace(parts=(new, subscript_of([draw]), NONE))) if is_free else None
    if any(x.kind == "mean" for x in walk(body)) or not mean.is_fixed(body, but=stems | {index[0].value}):
        return None
    if copies:
        return Replacement(over(term, new), mean.grounds + because(copies[0]))
    said = (x for fact in site.facts() if fact.role == "assumed" for x in fact.term.parts if x[:2] == term[:2])
    for found in (x for x in said if x.parts[0] == new and len(members) == 1 and not x.parts[2].parts):
        draws = draws_of(found, kinds)
        if draws is not None and all(is_usual(x.law) for x in draws):
            mean.presume(rf"\text{{each }} {latex(min(members))} \text{{ to have the law of }} {listed(originals)}")
            return mean.result(found)
    return None
