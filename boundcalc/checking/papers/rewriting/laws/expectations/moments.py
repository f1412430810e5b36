"""The mean of a polynomial of degree 2 at most, or of the exponential of a linear one, from the stated moments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from boundcalc.checking.papers.premises.properties.distributions import normal_generating_function
from boundcalc.checking.papers.rewriting.dependence import hidden_in, running_in
from boundcalc.checking.papers.rewriting.forms.draws import EVERY
from boundcalc.checking.papers.rewriting.laws.expectations.averaging import swapped
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging, bound_in
from boundcalc.checking.papers.rewriting.laws.expectations.quadratic_forms import contracted
from boundcalc.checking.papers.rewriting.laws.ranges import over, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, because, identity
from boundcalc.syntax.document.building import NONE, ONE, TWO, ZERO, exponential, mean_of, relation, sum_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.document.translation.matrices import is_exponential
from boundcalc.syntax.document.translation.operators import nested

_MOST_TERMS = 16
_NORMAL = ("N", r"\mathcal{N}", r"\mathrm{N}")
_SECOND = PaperTerm("name", r"j^{\circ}")  # unlike any name of a paper


class NoiseTerm(NamedTuple):
    """A `body` under some sums, outermost first. It is linear in each of its `noises`, unless these are not known."""

    body: PaperTerm
    noises: tuple[PaperTerm, ...] | None = ()
    sums: tuple[PaperTerm, ...] = ()

    def whole(self) -> PaperTerm:
        body = self.body
        for each in reversed(self.sums):
            body = over(each, body)
        return body

    def renamed(self, old: PaperTerm, new: PaperTerm) -> NoiseTerm:
        """Raises LookupError where the new letter would be captured."""
        noises = self.noises and tuple(swapped(x, {old: new}) for x in self.noises)
        sums = tuple(swapped(each, {old: new}) for each in self.sums)
        return NoiseTerm(substituted(self.body, {old: new}), noises, sums)


def _expanded(term: PaperTerm, stem: str, is_noise: Callable[[PaperTerm], bool], site: LawSite) -> list[NoiseTerm]:
    """Multiplied out as far as the stem stands in it."""
    kinds, (kind, _, parts) = site.kinds, term

    def inside(part: PaperTerm) -> list[NoiseTerm]:
        return _expanded(part, stem, is_noise, site)

    if stem not in stems_in(term) or is_noise(term):
        return [NoiseTerm(term, (term,) * (stem in stems_in(term)))]
    if kind in ("sum", "guess"):
        return [each for part in parts for each in inside(part)]
    if kind in ("negative", "transpose", "trace") or (kind == "fraction" and stem not in stems_in(parts[1])):
        return [each._replace(body=term._replace(parts=(each.body, *parts[1:]))) for each in inside(parts[0])]
    if term[:2] == ("operator", r"\sum"):
        body, sign = nested(term).parts[0], over(nested(term), ONE)
        is_finite = len(running(sign)) == 1 and r"\infty" not in latex(sign)
        if is_finite and stem not in stems_in(sign) and not hidden_in(term, running(sign), kinds.traits):
            return [each._replace(sums=(sign, *each.sums)) for each in inside(body)]
    if kind == "power" and parts[1] == TWO:
        base = parts[0]
        if base.kind == "norm" and base.value in ("2", *[""] * site.is_euclidean):
            if kinds.shape(base.parts[0]) == "vector":
                return inside(PaperTerm("bracket", "⟨", base.parts * 2))
        elif kinds.shape(base) == "scalar":
            return inside(node("product", base, base))
    if kind == "product" or (term[:2] == ("bracket", "⟨") and len(parts) == 2):
        choices = [each for _, each in zip(range(_MOST_TERMS + 1), product(*map(inside, parts)), strict=False)]
        with suppress(LookupError):
            if len(choices) <= _MOST_TERMS:
                return [_joined(term, list(each)) for each in choices]
    return [NoiseTerm(term, None)]


def _joined(whole: PaperTerm, factors: list[NoiseTerm]) -> NoiseTerm:
    taken = set(stems_in(whole))
    for at, factor in enumerate(factors):
        for x in (x for each in factor.sums for x in running_in(each.parts[1])):
            if x.value in taken:
                if _SECOND.value in taken or _SECOND in walk(factor.whole()) or not is_letter(x):
                    raise LookupError
                factors[at], x = factor.renamed(x, _SECOND), _SECOND
            taken.add(x.value)
    noises = None if any(x.noises is None for x in factors) else tuple(y for x in factors for y in x.noises or ())
    body = whole._replace(parts=tuple(x.body for x in factors))
    return NoiseTerm(body, noises, tuple(each for x in factors for each in x.sums))


def _diagonal(term: NoiseTerm, stem: str) -> list[NoiseTerm] | None:
    """What is left of it in the mean, if its noises are centred and independent: the terms with one noise twice."""
    if term.noises is None or len(term.noises) != 2:
        return [] if term.noises and len(term.noises) == 1 else None
    one, other = (next(x for x in walk(each) if x.value == stem).parts for each in term.noises)
    if one == other:
        return [term]
    if not len(one) == len(other) == 1:
        return None
    (i,), (j,) = one, other
    limits = {each for sign in term.sums for each in sign.parts[1].parts}
    if any(relation(sign, *pair) in limits for sign in ("!=", "<", ">") for pair in ((i, j), (j, i))):
        return []
    if i.kind == j.kind == "number":
        return []
    ranges = [next((each for each in term.sums if running_in(each.parts[1]) == [x]), NONE) for x in (i, j)]
    rest = tuple(each for each in term.sums if each != ranges[1])
    if NONE in ranges or swapped(ranges[1], {j: i}) != ranges[0] or j in walk(node("list", *rest)):
        return None
    if ranges[0].parts[1].parts[0].value not in ("=", "in", i.value):
        return None
    with suppress(LookupError):
        return [term._replace(sums=rest).renamed(j, i)]
    return None


@identity("the moments of Rademacher variables")
def _of_signs(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E"):
        return None
    mean, kinds = Averaging(term, site), site.kinds
    for stem in mean.signs():
        if not mean.is_independent(mean.body, frozenset({stem}), frozenset({stem})):
            continue

        def is_sign(x: PaperTerm, stem: str = stem) -> bool:
            is_plain = x[:2] == ("name", stem) and all(
                each.kind == "number" or each.value in "ijklnt" for each in x.parts
            )
            return is_plain and all(each.kind in ("number", "name") for each in x.parts)

        def without_cross_terms(each: NoiseTerm, stem: str = stem) -> list[PaperTerm]:
            is_vector = each.noises and each.noises[1:] and any(kinds.shape(x) != "scalar" for x in each.noises)
            left = None if is_vector else _diagonal(each, stem)
            if left is None:
                return [each.whole()]
            return [x._replace(body=swapped(x.body, dict.fromkeys(x.noises or (), ONE))).whole() for x in left]

        if is_exponential(mean.body) and (line := _line(mean, stem)):
            signed = (exponential(node("sum", line[1], each)) for each in (line[2], node("negative", line[2])))
            body = node("fraction", node("sum", *signed), TWO)
        else:
            terms = _expanded(mean.body, stem, is_sign, site)
            if (kept := [x for each in terms for x in without_cross_terms(each)]) == [x.whole() for x in terms]:
                continue
            body = sum_of(kept)
        if mean.draws:
            is_free = mean.is_fixed(body, but=mean.drawn)
            return mean.result(mean.over(body, mean.draws) if is_free else over(term, body))
        return mean.result(body if mean.is_fixed(body) else mean_of(body))
    return None


@identity("independent centred variables are uncorrelated")
def _of_centred(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("mean", "E") or term.parts[1:] != (NONE, NONE):
        return None
    for member in {x.value: x for x in walk(term) if x.kind == "name" and len(x.parts) == 1}.values():
        mean, stem = Averaging(term, site), member.value
        if not mean.are_independent(member) or not mean.is_fixed(mean.body, but=frozenset({stem})):
            continue
        centre = mean.stated(mean_of(member._replace(parts=(EVERY,))))

        def is_centred(part: PaperTerm, member: PaperTerm = member, centre: PaperTerm | None = centre) -> bool:
            x, *less = part.parts if part.kind == "sum" else (part,)
            if x.kind != "name" or family_of(x) != family_of(member) or x.parts[0].kind not in ("name", "number"):
                return False
            own = centre and swapped(centre, {EVERY: x.parts[0]})
            return less in ([node("negative", y)] for y in (mean_of(x), own) if y) or (not less and own == ZERO)

        body, members = mean.body, {x for x in walk(mean.body) if x[:2] == ("name", stem)}
        spread = mean.stated(mean_of(member._replace(parts=(EVERY,)), "Var"))
        is_number = site.kinds.shape(member) == "scalar" and all(len(x.parts) == 1 for x in members)
        moments = node("list", centre or ZERO, spread or ZERO)
        if stem in stems_in(moments) or not stems_in(moments).isdisjoint(bound_in(body)):
            continue
        if is_known := bool(centre and spread and is_number):
            centres = {x: swapped(centre or ZERO, {EVERY: x.parts[0]}) for x in members}
            body = swapped(body, {x: node("sum", node("sum", x, node("negative", m)), m) for x, m in centres.items()})
        terms = _expanded(body, stem, is_centred, site)
        left = [_diagonal(each, stem) for each in terms]
        kept = [x for each, own in zip(terms, left, strict=True) for x in ([each] if own is None else own)]
        if is_known and all(each.noises == () or own is not None for each, own in zip(terms, left, strict=True)):
            return mean.result(sum_of([_at_variance(x, stem, spread or ZERO) for x in kept]))
        if kept != terms and not is_known:
            body = sum_of([x.whole() for x in kept])
            return mean.result(mean_of(body) if stem in stems_in(body) else body)
    return None


def _at_variance(term: NoiseTerm, stem: str, spread: PaperTerm) -> PaperTerm:
    """The mean of a term with no noise, or with one twice."""
    if not term.noises:
        return term.whole()
    (index,) = next(x for x in walk(term.noises[0]) if x.value == stem).parts
    rest = swapped(term.body, dict.fromkeys(term.noises, ONE))
    return term._replace(body=node("product", swapped(spread, {EVERY: index}), rest)).whole()


def _sole(mean: Averaging, stem: str) -> PaperTerm | None:
    """The name with this stem, if there is only one and nothing in the mean binds its indices."""
    x, *others = {x for x in walk(mean.body) if x[:2] == ("name", stem)}
    return None if others or bound_in(mean.body) & stems_in(x) else x


def _line(mean: Averaging, stem: str) -> tuple[PaperTerm, PaperTerm, PaperTerm] | None:
    """The x, a and b of a mean of exp(a + bx)."""
    x, exponent = _sole(mean, stem), mean.body.parts[-1]
    if x is None or mean.kinds.shape(x) != "scalar" or mean.kinds.shape(exponent) != "scalar":
        return None
    terms = _expanded(exponent, stem, x.__eq__, mean.site)
    if any(each.noises not in ((), (x,)) for each in terms):
        return None
    a, b = (sum_of([swapped(each.whole(), {x: ONE}) for each in terms if each.noises == of]) for of in ((), (x,)))
    return x, a, b


def _moments(mean: Averaging, x: PaperTerm) -> tuple[PaperTerm | None, PaperTerm | None, bool]:
    """Its mean and its variance, as far as they are stated, and whether it is normal."""
    if law := mean.law_of(x.value):
        is_normal = law.kind == "call" and len(law.parts) == 3 and law.parts[0].value in _NORMAL
        is_own = any(each.stems == (x.value,) and each.is_family == bool(x.parts) for each in mean.draws or ())
        return (law.parts[1], law.parts[2], True) if is_normal and is_own else (None, None, False)
    centre, spread = mean.stated(mean_of(x)), mean.stated(mean_of(x, "Var"))
    square = node("power", x, TWO) if mean.kinds.shape(x) == "scalar" else node("product", x, node("transpose", x))
    if centre == ZERO and not spread:
        spread = mean.stated(mean_of(square))
    stated = (fact for fact in mean.site.facts() if not (fact.conditions or fact.on_event) and fact.role != "link")
    normal = [
        fact for fact in stated if spread and fact.variables and fact.term == normal_generating_function(x, spread)
    ]
    mean.grounds += because(*normal)
    return centre, spread, bool(normal)


@identity("the stated mean and variance")
def _of_moments(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term.kind != "mean" or term.value not in ("E", "Var") or term.parts[2].parts or term.parts[0].kind == "name":
        return None
    for stem in sorted(stems_in(term.parts[0])):
        if site.kinds.is_parameter(stem) or (not term.parts[1].parts and stem in site.around.moving):
            continue
        mean = Averaging(term, site)
        if mean.draws is None or mean.drawn - {stem} or (x := _sole(mean, stem)) is None:
            continue
        centre, spread, is_normal = _moments(mean, x)
        known = node("list", centre or ZERO, spread or ZERO)
        if (
            not (centre or spread)
            or stem in stems_in(known)
            or hidden_in(mean.body, frozenset({stem}), site.kinds.traits)
        ):
            continue
        if bound_in(mean.body) & stems_in(known) or not mean.is_fixed(mean.body, but=frozenset({stem})):
            continue
        is_generating = term.value == "E" and is_normal and is_exponential(mean.body)
        if is_generating and centre and spread and (line := _line(mean, stem)):
            half = node("fraction", node("product", node("power", line[2], TWO), spread), TWO)
            return mean.result(exponential(node("sum", line[1], node("product", line[2], centre), half)))
        with suppress(LookupError):
            return mean.result(sum_of(list(_by_moments(mean, x, centre, spread))))
    return None


def _by_moments(
    mean: Averaging, x: PaperTerm, centre: PaperTerm | None, spread: PaperTerm | None
) -> Iterator[PaperTerm]:
    """The terms of its value. Raises LookupError where one needs more than is known."""
    kinds, terms = mean.kinds, _expanded(mean.body, x.value, x.__eq__, mean.site)
    if mean.mean.value == "Var":
        if any(each.noises not in ((), (x,)) for each in terms) or kinds.shape(mean.body) not in ("scalar", "vector"):
            raise LookupError
        line = sum_of([each.whole() for each in terms if each.noises])
        square = node("product", line, line if kinds.shape(line) == "scalar" else node("transpose", line))
        terms, centre = _expanded(square, x.value, x.__eq__, mean.site), ZERO
    if centre is None or (centre != ZERO and kinds.shape(centre) != kinds.shape(x)):
        raise LookupError
    hard = [x for x in terms if x.noises is None or x.noises[2:] or (x.noises[1:] and spread is None)]
    if hard == terms:
        raise LookupError
    for each in terms:
        if each.noises is None or each in hard:
            if mean.mean.value == "Var":
                raise LookupError
            yield over(mean.mean, each.whole())
            continue
        if not each.noises or centre != ZERO:
            yield swapped(each.whole(), {x: centre})
        if each.noises[1:] and spread:
            yield each._replace(body=contracted(each.body, x, spread, kinds)).whole()
