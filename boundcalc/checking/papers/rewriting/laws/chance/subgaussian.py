"""Sub-Gaussian terms: their tails, moment generating functions and maxima.

A term has centre m and variance proxy v if E exp(λ(term − m)) ≤ exp(λ²v/2) for every λ. A bounded variable has one by
Hoeffding's lemma, and the proxies of independent terms add.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.equations import instances, outer_parts
from boundcalc.checking.papers.rewriting.laws.expectations.held import Averaging
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, is_fixed, over, running
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Rewritten, because
from boundcalc.checking.papers.rewriting.outcomes.inequalities import is_inequality, replaced, slack
from boundcalc.checking.papers.rewriting.outcomes.tableaux import ends_of, follows, members_of, stated_on
from boundcalc.syntax.document.building import NONE, ONE, TWO, ZERO, exponential, larger_first, relation, square
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, is_count, is_estimate, label_of, outside_means
from boundcalc.syntax.document.translation.matrices import is_exponential

_IS_SPREAD = r"\text{that the variance proxy is positive}"


class _Proxy(NamedTuple):
    centre: PaperTerm
    variance: PaperTerm
    grounds: Rewritten


def tail_bounds(event: PaperTerm, probability: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Terms that are at least the probability of an inequality. One on an absolute value has two tails."""
    gaps, reading = [slack(event)], _Proxies(probability, site)
    for size in (x for x in outer_parts(gaps[0]) if _is_absolute(x) and not reading.is_fixed(x, site)):
        gaps = [replaced(gaps[0], size, each) for each in (size.parts[0], node("negative", size.parts[0]))]
        break
    for proxies in zip(*(reading.of(gap, site) for gap in gaps), strict=False):
        grounds, tails = because("the sub-Gaussian tail bound"), []
        for centre, variance, why in proxies:
            if variance == ZERO or (is_beyond := follows(relation("<=", centre, ZERO), site)) is None:
                break
            is_spread = relation(">", variance, ZERO)
            grounds += why + is_beyond + (follows(is_spread, site) or because(presumed=[_IS_SPREAD]))
            tails.append(
                exponential(node("negative", node("fraction", square(centre), node("product", TWO, variance))))
            )
        else:
            yield grounds, node("sum", *tails)


def mean_bounds(mean: PaperTerm, site: LawSite) -> Iterator[Law]:
    """Of an exponential, and of the largest of finitely many centred terms."""
    if not is_exponential(body := mean.parts[0]) and body[:2] not in (("operator", r"\max"), ("operator", r"\sup")):
        return
    reading, site = _Proxies(mean, site), site.at(site.around.within(mean))
    if is_exponential(body):
        for centre, variance, why in reading.of(body.parts[-1], site):
            bound = exponential(node("sum", centre, node("fraction", variance, TWO)))
            yield because("the sub-Gaussian moment bound") + why + reading.grounds, relation("<=", mean, bound)
    if body.kind != "operator" or not is_explicit(body):
        return
    term, members, ends = body.parts[0], members_of(body), ends_of(body)
    count = PaperTerm("bracket", "|", (members,)) if members else ends[1] if ends and ends[0] == ONE else None
    if count is None or not is_fixed(body, site.kinds):
        return
    if _is_absolute(term):
        term, count = term.parts[0], node("product", TWO, count)
    site = site.at(site.around.within(body))
    for centre, variance, why in reading.of(term, site):
        if site.is_met(relation("<=", centre, ZERO)) and site.is_met(relation(">=", centre, ZERO)):
            largest = over(body, variance) if running(body) & stems_in(variance) else variance
            radicand = node("product", TWO, largest, PaperTerm("function", r"\log", (count,)))
            if not running(body) & site.kinds.traits.behind(stems_in(variance)):
                yield (
                    because("Massart's lemma") + why + reading.grounds,
                    relation("<=", mean, PaperTerm("function", r"\sqrt", (radicand,))),
                )


class _Proxies:
    """Under one mean. If that names the variables that it draws, it holds the others fixed."""

    def __init__(self, mean: PaperTerm, site: LawSite) -> None:
        self._drawn, self._is_read, self.grounds = frozenset[str](), label_of(mean) == "|", because()
        if mean.value == "E" and mean.parts[1].parts and not mean.parts[2].parts:
            averaging = Averaging(mean, site)
            self._drawn = drawn = averaging.drawn
            is_named = len(drawn) == 1 and averaging.law_of(min(drawn)) is None
            self._is_read = is_named and averaging.is_independent(averaging.body, drawn, drawn)
            self.grounds = averaging.grounds

    def is_fixed(self, term: PaperTerm, site: LawSite) -> bool:
        stems = outside_means(term)
        if self._drawn:
            is_apart = self._drawn.isdisjoint(stems | site.kinds.traits.behind(stems))
            return is_apart and "?" not in stems and not any(map(is_estimate, stems))
        return all(map(site.kinds.is_parameter, stems))

    def of(self, term: PaperTerm, site: LawSite) -> list[_Proxy]:
        if not self._is_read or site.kinds.shape(term) != "scalar":
            return []
        if self.is_fixed(term, site):
            return [_Proxy(term, ZERO, because())]
        kind, _, parts = term
        varying = [at for at, part in enumerate(parts) if not self.is_fixed(part, site)]
        is_affine = kind in ("sum", "negative", "guess", "product") or (kind == "fraction" and varying == [0])
        if is_affine and len(varying) == 1 and all(site.kinds.shape(part) == "scalar" for part in parts):

            def at(value: PaperTerm) -> PaperTerm:
                return term._replace(parts=tuple(value if i in varying else part for i, part in enumerate(parts)))

            scale = square(at(ONE)) if kind in ("product", "fraction") else ONE
            return [_Proxy(at(m), node("product", scale, v), why) for m, v, why in self.of(parts[varying[0]], site)]
        if term[:2] == ("operator", r"\sum"):
            return self._of_sum(term, site)
        return list(dict.fromkeys(self._of_variable(term, site)))[:4]

    def _of_sum(self, total: PaperTerm, site: LawSite) -> list[_Proxy]:
        """Each term must be made of its own member of one independent family."""
        ends, body = ends_of(total), total.parts[0]
        if ends is None or ends[1].value == r"\infty" or not is_explicit(total) or not is_fixed(total, site.kinds):
            return []
        if not self._drawn and _may_be_fitted(body, ends[1], site):
            return []
        for fact in site.facts():
            match fact.term:
                case PaperTerm("property", "independent", (PaperTerm("name", stem, (index,)),)) if is_letter(index):
                    member = PaperTerm("name", stem, (PaperTerm("name", min(running(total))),))
                    if not fact.conditions and self.is_fixed(replaced(body, member, ONE), site):
                        found = self.of(body, site.at(site.around.within(total)))
                        return [_Proxy(over(total, m), over(total, v), why + because(fact)) for m, v, why in found]
        return []

    def _of_variable(self, x: PaperTerm, site: LawSite) -> Iterator[_Proxy]:
        """What is stated of its law is said of the plain expectation, so under a named one it must be what is drawn."""
        if self._drawn and not (x.kind == "name" and stems_in(x) - INDEX_LETTERS == self._drawn):
            return
        if x.kind == "name" and any(index.kind == "name" and index.parts for index in x.parts):
            return  # the index of X_{i_t} may be chosen from the draws
        mean = PaperTerm("mean", "E", (x, NONE, NONE))
        stated = [(because(fact), each) for fact, each in stated_on(node("list", x, mean), site)]
        equations = ((why, each.parts) for why, each in stated if each.value in ("=", ":="))
        centres = [(why, sides[sides[0] == mean]) for why, sides in equations if mean in sides]
        centres = [each for each in centres if self.is_fixed(each[1], site)][:1] + [(because(), mean)] * (
            not self._drawn
        )
        for centre, variance, why in self._by_moments(x, site):
            for reason, value in centres if centre == mean else [(because(), centre)]:
                yield _Proxy(value, variance, why + reason)
        ranges = [(why, larger_first(each)) for why, each in stated if is_inequality(each, site.kinds)]
        for why, each in stated:
            if each == relation("=", square(x), ONE):
                ranges += [(why, (ONE, x)), (why, (x, node("negative", ONE)))]
        for why, (large, small) in list(ranges):
            if small == PaperTerm("bracket", "|", (x,)):
                ranges += [(why, (large, x)), (why, (x, node("negative", large)))]
        lower, upper = (
            [(why, sides[at]) for why, sides in ranges if sides[1 - at] == x and self.is_fixed(sides[at], site)]
            for at in (1, 0)
        )
        for (below, a), (above, b) in zip(lower[-1:], upper[-1:], strict=False):
            variance = square(node("fraction", node("sum", b, node("negative", a)), TWO))
            yield from (_Proxy(m, variance, because("Hoeffding's lemma") + below + above + why) for why, m in centres)

    def _by_moments(self, x: PaperTerm, site: LawSite) -> Iterator[_Proxy]:
        """From E exp(λ(x − m)) ≤ exp(λ²v/2), stated for every λ."""
        for fact in site.facts():
            left = fact.term.parts[0] if fact.term[:2] in (("relation", "<="), ("relation", "=")) else ZERO
            if left[:2] != ("mean", "E") or label_of(left) != "|" or not is_exponential(left.parts[0]):
                continue
            for each in instances(fact, x, site.around, site.kinds, site.holds):
                exponent, bound = each.parts[0].parts[0].parts[-1], each.parts[1]
                if exponent.kind != "product" or len(exponent.parts) != 2 or not is_exponential(bound):
                    continue
                rate, centred = exponent.parts
                is_free = rate in fact.variables and not any(rate in walk(c) for c in (*fact.conditions, centred))
                is_free = is_free and not is_count(rate, fact.term, site.kinds.traits)
                is_shifted = centred.kind == "sum" and [centred.parts[0], centred.parts[-1].kind] == [x, "negative"]
                if not is_free or not (centred == x or (is_shifted and len(centred.parts) == 2)):
                    continue
                centre = centred.parts[1].parts[0] if is_shifted else ZERO
                try:
                    half = substituted(bound.parts[-1], {rate: ONE})
                except LookupError:
                    continue
                anywhere = site.at(site.around.within(PaperTerm("operator", r"\sum", (rate, node("list", rate), NONE))))
                is_square = anywhere.is_met(relation("<=", bound.parts[-1], node("product", square(rate), half)))
                if is_square and self.is_fixed(node("list", centre, half), site):
                    yield _Proxy(centre, node("product", TWO, half), because(fact))


def _may_be_fitted(body: PaperTerm, count: PaperTerm, site: LawSite) -> bool:
    """Whether it has a name that is written as one made from the sample is: hₙ, h_𝒟 or 𝒜(𝒮)."""
    stems = outside_means(body)
    is_sized = any(x.kind == "name" and x.parts == (count,) for x in walk(body))
    return is_sized or not (stems | site.kinds.traits.behind(stems)).isdisjoint((r"\mathcal{D}", r"\mathcal{S}"))


def _is_absolute(term: PaperTerm) -> bool:
    return term[:2] == ("bracket", "|") and len(term.parts) == 1
