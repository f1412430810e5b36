"""Changes that leave the law of Rademacher variables as it is, and symmetrisation with a ghost sample."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.forms.draws import EVERY
from boundcalc.checking.papers.rewriting.laws.expectations.averaging import swapped
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging, bound_in, listed
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, because, identity, law
from boundcalc.syntax.document.building import ONE, TWO, mean_of, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, walk

_PRIME, _MINUS = r"^{\prime}", node("negative", ONE)


def _free_signs(term: PaperTerm, site: LawSite) -> Iterator[tuple[Averaging, str]]:
    """Each family of signs of which all else in the mean is independent. No mean inside may draw it afresh."""
    if term.kind == "mean" and term.value != "M":
        mean = Averaging(term, site)
        inner = stems_in(node("list", *(x for x in walk(mean.body) if x.kind == "mean")))
        for stem in mean.signs():
            if stem not in inner and mean.is_independent(mean.body, frozenset({stem}), frozenset({stem})):
                yield mean, stem


@law
def _of_flipped_signs(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    for part in dict.fromkeys(outer_parts(goal)):
        for mean, stem in _free_signs(part, site):
            flipped = swapped(mean.body, {x: node("negative", x) for x in walk(mean.body) if x[:2] == ("name", stem)})
            yield because("the symmetry of signs") + mean.grounds, relation("=", part, over(part, flipped))


def _factors(term: PaperTerm) -> list[PaperTerm]:
    if term.kind == "negative":
        return [_MINUS, *_factors(term.parts[0])] if term != _MINUS else [term]
    return [x for part in term.parts for x in _factors(part)] if term.kind == "product" else [term]


def _absorbed(
    term: PaperTerm, stem: str, rule: Callable[[PaperTerm, list[PaperTerm]], list[PaperTerm] | None]
) -> PaperTerm:
    """With the rule used on each product of σ_i and other factors. Raises LookupError where a σ_i is left."""
    if term.kind in ("product", "negative"):
        factors = _factors(term)
        signs = [x for x in factors if x[:2] == ("name", stem)]
        if len(signs) == 1 and len(signs[0].parts) == 1 and is_letter(signs[0].parts[0]):
            others = [x for x in factors if x != signs[0]]
            if stem not in stems_in(node("list", *others)) and (found := rule(signs[0], others)):
                return node("product", *found)
    if term[:2] == ("name", stem):
        raise LookupError
    return term._replace(parts=tuple(_absorbed(part, stem, rule) for part in term.parts))


@identity("the symmetry of signs")
def _negated(term: PaperTerm, site: LawSite) -> Replacement | None:
    def rule(sign: PaperTerm, others: list[PaperTerm]) -> list[PaperTerm] | None:
        return [sign, *(x for x in others if x != _MINUS)] if others.count(_MINUS) == 1 else None

    for mean, stem in _free_signs(term, site):
        with suppress(LookupError):
            return mean.result(over(term, _absorbed(mean.body, stem, rule)))
    return None


@identity("the symmetry of signs")
def _times_labels(term: PaperTerm, site: LawSite) -> Replacement | None:
    """σ_i y_i has the law of σ_i, if each y_i is ±1."""
    for mean, stem in _free_signs(term, site):
        moved = bound_in(mean.body)
        for label in {x.value: x for x in walk(mean.body) if x.kind == "name" and len(x.parts) == 1}.values():
            if label.value == stem or label.value in moved or hidden_in(label, moved, site.kinds.traits):
                continue
            if mean.stated(node("power", label._replace(parts=(EVERY,)), TWO)) != ONE:
                original = PaperTerm("name", label.value.replace("^{()}", ""))
                if original.value != "y" or mean.stated(node("power", original, TWO)) != ONE:
                    continue
                mean.presume(r"\text{each label in the sample to be } \pm 1 \text{, as } y \text{ is}")

            def rule(sign: PaperTerm, others: list[PaperTerm], label: PaperTerm = label) -> list[PaperTerm] | None:
                own = label._replace(parts=sign.parts)
                return [sign, *(x for x in others if x != own)] if others.count(own) == 1 else None

            with suppress(LookupError):
                return mean.result(over(term, _absorbed(mean.body, stem, rule)))
    return None


def _ghost_of(stem: str) -> str:
    return stem + _PRIME


@identity("symmetrisation")
def _symmetrised(term: PaperTerm, site: LawSite) -> Replacement | None:
    """A sign exchanges z_i and its copy z_i′, where these stand only in differences g(z_i) − g(z_i′) beside σ_i."""
    stems = stems_in(term.parts[0]) if term[:2] == ("mean", "E") else frozenset()
    pairs = {stem: _ghost_of(stem) for stem in stems if _ghost_of(stem) in stems and stem[0] in "xyzXYZ"}
    both = frozenset({*pairs, *pairs.values()})
    for mean, stem in _free_signs(term, site) if pairs and _may_be_copies(pairs, site) else ():
        if mean.draws and (not both <= mean.drawn or any(mean.law_of(x) != mean.law_of(y) for x, y in pairs.items())):
            continue
        if both & site.around.moving or any(x.kind == "mean" for x in walk(mean.body)):
            continue
        differences: list[PaperTerm] = []

        def rule(
            sign: PaperTerm, others: list[PaperTerm], seen: list[PaperTerm] = differences
        ) -> list[PaperTerm] | None:
            ghosts = {PaperTerm("name", x, sign.parts): PaperTerm("name", y, sign.parts) for x, y in pairs.items()}
            ghosts |= {y: x for x, y in ghosts.items()}
            match [x for x in others if both & stems_in(x)]:
                case [PaperTerm("sum", _, (one, PaperTerm("negative", _, (other,)))) as difference]:
                    is_own = all(x in ghosts for x in walk(one) if x.value in both)
                    is_own &= bound_in(one).isdisjoint(stems_in(sign))
                    if is_own and swapped(one, ghosts) == other:
                        seen.append(difference)
                        return [ONE, *others]
            return None

        try:
            body = _absorbed(mean.body, stem, rule)
        except LookupError:
            continue
        count = sum(x.value in both for x in walk(body))
        is_whole = count == sum(x.value in both for each in differences for x in walk(each))
        if is_whole and mean.is_independent(body, both | mean.drawn, both | mean.drawn):
            mean.presume(_ghost_sample(pairs))
            return mean.result(mean.over(body, mean.draws) if mean.draws else mean_of(body))
    return None


def _may_be_copies(pairs: dict[str, str], site: LawSite) -> bool:
    """A primed name is no ghost if the paper defines it, or gives it a moment that the plain one has not."""
    said = {fact.term for fact in site.facts() if fact.role == "assumed" and fact.term.kind == "relation"}
    plain = {
        x: x._replace(value=x.value.removesuffix(_PRIME)) for y in said for x in walk(y) if x.value in pairs.values()
    }
    is_alike = all(swapped(x, plain) in said for x in said if x.parts[0].kind == "mean")
    return is_alike and site.kinds.traits.mentions.keys().isdisjoint(pairs.values())


def _ghost_sample(pairs: dict[str, str]) -> str:
    return rf"{listed(pairs.values())} \text{{ to be an independent copy of the independent sample }} {listed(pairs)}"


@identity("a ghost sample has the law of the sample")
def _of_ghosts(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E") or not term.parts[1].parts or term.parts[2].parts:
        return None
    stems = stems_in(term.parts[0])
    pairs = {x.removesuffix(_PRIME): x for x in stems if x.endswith(_PRIME) and x[0] in "xyzXYZ"}
    if not pairs or not stems.isdisjoint(pairs) or not (mean := Averaging(term, site)).draws:
        return None
    originals, ghosts = frozenset(pairs), frozenset(pairs.values())
    names = {x: x._replace(value=x.value.removesuffix(_PRIME)) for x in walk(term) if x.value in ghosts}
    shown = [x for x in walk(mean.body) if x in names]
    is_alike = all(
        x.parts and x.parts[0].value in "ij" and site.kinds.shape(x) == site.kinds.shape(names[x]) for x in shown
    )
    if not is_alike or any(x[0] in "xyzXYZ" for x in mean.drawn - ghosts) or not ghosts <= mean.drawn:
        return None
    if originals & (bound_in(term) | stems_in(term.parts[1]) | site.kinds.traits.behind(stems)):
        return None
    if not _may_be_copies(pairs, site) or not mean.is_independent(mean.body, mean.drawn | originals, mean.drawn):
        return None
    mean.presume(_ghost_sample(pairs))
    return mean.result(swapped(term, names))
