"""Products, powers, logarithms, series and the trigonometric functions, all of numbers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations

from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.points import (
    at_most,
    at_point,
    depends_on,
    ends_of,
    factors_of,
    granted,
    is_finite,
    is_number,
    is_spoken_of,
    offset_of,
    sole_variable,
)
from boundcalc.checking.papers.rewriting.laws.ranges import over
from boundcalc.checking.papers.rewriting.laws.site import Law, LawSite, Replacement, Rewritten, because, identity, law
from boundcalc.checking.papers.usual import COUNTS
from boundcalc.syntax.document.building import INFINITY, ONE, TWO, ZERO, combined, less, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.matrices import is_exponential

_PRODUCT = ("operator", r"\prod")
_HALF = node("fraction", ONE, TWO)
_TRIGONOMETRIC = (r"\sin", r"\cos", r"\tan", r"\sinh", r"\cosh", r"\tanh")
_CHANCES = [PaperTerm("name", x) for x in (r"\epsilon", r"\varepsilon", "p")]  # in (1 − p)ⁿ, usually at most 1
_MOST_POWERS = 4


def _of(function: str, argument: PaperTerm) -> PaperTerm:
    return PaperTerm("function", function, (argument,))


def _as_power(term: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    if term[:2] == ("function", r"\sqrt"):
        return term.parts[0], _HALF
    if term.kind == "fraction" and term.parts[0] == ONE:
        return term.parts[1], node("negative", ONE)
    return (term.parts[0], term.parts[1]) if term.kind == "power" and not is_exponential(term) else None


def _is_integer(term: PaperTerm) -> bool:
    return not offset_of(term).rest


def _is_root(power: tuple[PaperTerm, PaperTerm]) -> bool:
    """Whether its exponent suggests a positive base, as neither an integer nor 2k does."""
    return not _is_integer(exponent := power[1]) and not (exponent.kind == "product" and exponent.parts[0] == TWO)


def _positive(term: PaperTerm, site: LawSite) -> Rewritten | None:
    """An indexed quantity of whose range the paper says nothing is presumed to be so, as a letter is."""
    if term[:2] == _PRODUCT:
        return _positive(term.parts[0], site.at(site.around.within(term)))
    if site.is_met(condition := relation(">", term, ZERO)):
        return Rewritten()
    if term.kind in ("product", "fraction", "guess") and len({*factors_of(term)}) == len(factors_of(term)):
        parts = [_positive(part, site) for part in term.parts]
        return None if None in parts else sum(filter(None, parts), Rewritten())
    if (power := _as_power(term)) and _is_root(power):
        return _positive(power[0], site)
    if term.kind not in ("name", "call") or not term.parts or is_spoken_of(condition, site):
        return None
    stem = (term.parts[0] if term.kind == "call" else term).value
    subjects = (side for fact in site.facts() if fact.is_hypothesis for side in _bounded_by(fact.term))
    is_described = any(stem in stems_in(side) for side in subjects) or stem in site.kinds.traits.random
    is_described |= stem in site.kinds.traits.mentions
    return None if is_described else because(presumed=[latex(condition)])


def _bounded_by(fact: PaperTerm) -> tuple[PaperTerm, ...]:
    """What it gives values or a range to, unless it only says that this is not negative."""
    if fact.value in (">=", "<=") and fact.parts[fact.value == ">="] == ZERO or r"\mathbb{R}" in latex(fact):
        return ()
    is_range = fact.value == "in" or any(not stems_in(side) for side in fact.parts)
    return fact.parts if is_range else ()


@identity("the laws of products")
def _of_products(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Factor by factor, with each power outside. The exponentials of matrices do not commute."""
    if term[:2] != _PRODUCT or not is_number(term, site.kinds):
        return None
    x = sole_variable(term, site)
    if x is None or not is_finite(term, x):
        is_plain = is_exponential(body := term.parts[0])
        return Replacement(_of(r"\exp", _summed(term, body.parts[-1])), Rewritten()) if is_plain else None
    parts = [_product_of(over(term, factor), x, site) for factor in factors_of(term.parts[0])]
    return Replacement(
        combined("product", (each.term for each in parts)), sum((each.grounds for each in parts), Rewritten())
    )


def _summed(operator: PaperTerm, body: PaperTerm) -> PaperTerm:
    return over(operator._replace(value=r"\sum"), body)


def _product_of(term: PaperTerm, x: PaperTerm, site: LawSite) -> Replacement:
    factor, grounds = term.parts[0], Rewritten()
    if is_exponential(factor):
        return Replacement(_of(r"\exp", _summed(term, factor.parts[-1])), grounds)
    if not depends_on(factor, x, site.kinds):
        return Replacement(node("power", factor, _summed(term, ONE)), grounds)
    base, exponent = _as_power(factor) or (factor, x)
    if not depends_on(exponent, x, site.kinds):
        found = grounds if _is_integer(exponent) else _positive(base, site.at(site.around.within(term)))
        if found is not None:
            return Replacement(node("power", over(term, base), exponent), found)
    elif not depends_on(base, x, site.kinds) and site.is_met(relation(">", base, ZERO)):
        return Replacement(node("power", base, _summed(term, exponent)), grounds)
    return Replacement(term, grounds)


@identity("the laws of logarithms and roots")
def _spread(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Over positive factors, of which one at least has an index. Those of plain letters are left to the normal form."""
    is_log, power = term[:2] == ("function", r"\log") and len(term.parts) == 1, _as_power(term)
    if not (is_log or power and not _is_integer(power[1])) or not is_number(term, site.kinds):
        return None
    inside = term.parts[0]
    if not any(part.kind in ("name", "call") and part.parts for part in walk(inside)):
        return None
    if (found := _spread_over(inside, None if is_log or not power else power[1], site)) is None:
        return None
    is_same = len(factors_of(inside)) == 1 and not _as_power(inside) and not (is_log and inside[:2] == _PRODUCT)
    return None if is_same else found


def _spread_over(term: PaperTerm, exponent: PaperTerm | None, site: LawSite) -> Replacement | None:
    """Its power, or with no exponent its logarithm."""
    factors, power = factors_of(term), _as_power(term)
    if len({*factors}) < len(factors):
        return None
    if factors != [term]:
        parts = [_spread_over(each, exponent, site) for each in factors]
        found = [each for each in parts if each]
        whole = combined("sum" if exponent is None else "product", (each.term for each in found))
        return Replacement(whole, sum((each.grounds for each in found), Rewritten())) if all(parts) else None
    if power and (_is_root(power) or term.kind == "fraction"):
        inner = _spread_over(power[0], exponent and node("product", power[1], exponent), site)
        return inner and inner._replace(term=inner.term if exponent else node("product", power[1], inner.term))
    if exponent is None and term[:2] == _PRODUCT:
        inner = _spread_over(term.parts[0], None, site.at(site.around.within(term)))
        return inner and inner._replace(term=_summed(term, inner.term))
    if power and site.is_met(relation(">", power[0], ZERO)):
        value = node("product", power[1], _of(r"\log", power[0]))
        return Replacement(
            node("power", power[0], node("product", power[1], exponent)) if exponent else value, Rewritten()
        )
    is_signed = exponent is not None and site.is_met(relation(">=", term, ZERO))
    grounds = Rewritten() if is_signed else _positive(term, site)
    if grounds is None and term.kind == "name" and not term.parts:
        grounds = granted(site, relation(">", term, ZERO))
    value = _of(r"\log", term) if exponent is None else node("power", term, exponent)
    return None if grounds is None else Replacement(value, grounds)


@identity("the laws of exponents")
def _of_exponents(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The integer in an exponent comes out. That of a positive number does so in the normal form."""
    if term.kind != "power" or term.parts[1].kind != "sum" or is_exponential(term) or not is_number(term, site.kinds):
        return None
    base, exponent = term.parts[0], offset_of(term.parts[1])
    if not exponent.rest or not exponent.number or site.is_met(relation(">", base, ZERO)):
        return None
    rest, number = exponent.plus(-exponent.number), exponent._replace(rest=()).plus(0)
    is_natural = exponent.number > 0 and all(
        each.kind == "name" and each.value in "ijklmnstT" for each in exponent.rest
    )
    grounds = Rewritten() if is_natural else granted(site, relation("!=", base, ZERO))
    return (
        Replacement(node("product", node("power", base, rest), node("power", base, number)), grounds)
        if grounds
        else None
    )


@identity("a whole power of a product")
def _of_whole_power(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """A capital that is not known for a number may be a matrix, which commutes with numbers but not with another."""
    if term.kind != "power" or not is_letter(exponent := term.parts[1]) or site.kinds.shape(term) != "scalar":
        return None
    factors = factors_of(term.parts[0])
    if len(factors) < 2 or not site.is_met(PaperTerm("property", "integer", (exponent,))):
        return None
    powers = (
        node("fraction", ONE, node("power", each.parts[1], exponent))
        if each.kind == "fraction"
        else node("power", each, exponent)
        for each in factors
    )
    is_plain = all(site.kinds.shape(each) == "scalar" for each in factors)
    return combined("product", powers) if is_plain and sum(not is_number(x, site.kinds) for x in factors) < 2 else None


@identity("the geometric and exponential series")
def _of_series(term: PaperTerm, site: LawSite) -> Replacement | None:
    if term[:2] != ("operator", r"\sum") or not any(part.kind == "power" for part in walk(term.parts[0])):
        return None
    x = sole_variable(term, site)
    if x is None or not (ends := ends_of(term, x)) or site.kinds.shape(term) != "scalar":
        return None
    factorial, factors = node("fraction", ONE, _of("!", x)), factors_of(term.parts[0])
    ratios = [_ratio(each, x, site) for each in factors if each != factorial and depends_on(each, x, site.kinds)]
    is_exact = factorial in factors and len(ratios) == 1  # as it is for a matrix too
    if not ratios or None in ratios or not (is_exact or is_number(term, site.kinds)):
        return None
    ratio, (lower, upper) = combined("product", filter(None, ratios)), ends
    with suppress(LookupError):
        if factorial in factors:
            rest, first = offset_of(lower)
            is_plain = all(each == factorial or set(_offsets_in(each, x)) <= {0} for each in factors)
            if upper != INFINITY or rest or first not in (0, 1, 2) or factors.count(factorial) > 1 or not is_plain:
                return None
            tail = less(_of(r"\exp", ratio), combined("sum", (ONE, ratio)[:first]))
            constants = (each for each in factors if not depends_on(each, x, site.kinds))
            return Replacement(node("product", *constants, tail), Rewritten())
        if upper == INFINITY:
            if (not is_letter(ratio) or ratio.value in COUNTS) and not site.is_met(relation("<", ratio, ONE)):
                return None  # only of a plain letter is this presumed
            grounds, after = granted(site, relation("<", node("negative", ONE), ratio), relation("<", ratio, ONE)), ZERO
        else:
            is_apart = any(site.is_met(relation(sign, ratio, ONE)) for sign in "<>")
            conditions = at_most(offset_of(lower).plus(-1), upper), *[relation("!=", ratio, ONE)] * (not is_apart)
            grounds = granted(site, *conditions)
            after = at_point(term.parts[0], x, offset_of(upper).plus(1), site.kinds)
        start = at_point(term.parts[0], x, lower, site.kinds)
        return Replacement(node("fraction", less(start, after), less(ONE, ratio)), grounds) if grounds else None
    return None


def _offsets_in(factor: PaperTerm, x: PaperTerm) -> Iterator[int]:
    """Anything but 0, unless each exponent that has the variable is that alone."""
    return (
        int(part.parts[1] != x) for part in walk(factor) if part.kind == "power" and x.value in stems_in(part.parts[1])
    )


def _ratio(factor: PaperTerm, x: PaperTerm, site: LawSite) -> PaperTerm | None:
    """That of its values at x + 1 and at x, if it is a power whose exponent is linear in x."""
    if factor.kind == "fraction":
        return (below := _ratio(factor.parts[1], x, site)) and node("fraction", ONE, below)
    if factor.kind != "power" or depends_on(factor.parts[0], x, site.kinds):
        return None
    match [each for each in offset_of(factor.parts[1]).rest if depends_on(each, x, site.kinds)]:
        case [varying] if len(slope := [each for each in factors_of(varying) if each != x]) + 1 == len(
            factors_of(varying)
        ):
            if not any(depends_on(each, x, site.kinds) for each in slope):
                return node("power", factor.parts[0], combined("product", slope)) if slope else factor.parts[0]
    return None


@identity("the addition formulas")
def _of_angles(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """Down to sines and cosines of single angles with no square of a sine, or to exponentials."""
    match term:
        case PaperTerm("power", _, (PaperTerm("function", r"\sin", (angle,)), exponent)) if exponent == TWO:
            return less(ONE, node("power", _of(r"\cos", angle), TWO)) if is_number(angle, site.kinds) else None
        case PaperTerm("function", name, (angle,)) if name in _TRIGONOMETRIC and is_number(angle, site.kinds):
            return _expanded(name, angle)
    return None


def _expanded(name: str, angle: PaperTerm) -> PaperTerm:
    if name.startswith(r"\tan"):
        return node("fraction", *(_expanded(name.replace("tan", each), angle) for each in ("sin", "cos")))
    if name.endswith("h"):
        up, down = _of(r"\exp", angle), _of(r"\exp", node("negative", angle))
        return node("fraction", node("sum", up, down) if name == r"\cosh" else less(up, down), TWO)
    if angle.kind in ("negative", "guess"):
        inner = _expanded(name, angle.parts[0])
        return node("negative", inner) if (name, angle.kind) == (r"\sin", "negative") else inner
    if angle.kind == "product" and angle.parts[0] == TWO:
        angle = node("sum", *[combined("product", angle.parts[1:])] * 2)
    if angle.kind != "sum":
        return _of(name, angle)
    one, other = angle.parts[0], combined("sum", angle.parts[1:])
    sin, cos, other_sin, other_cos = (_expanded(each, x) for x in (one, other) for each in (r"\sin", r"\cos"))
    if name == r"\sin":
        return node("sum", node("product", sin, other_cos), node("product", cos, other_sin))
    sines = less(ONE, node("product", cos, cos)) if one == other else node("product", sin, other_sin)
    return less(node("product", cos, other_cos), sines)


@law
def _of_powers(goal: PaperTerm, site: LawSite) -> Iterator[Law]:
    parts = [each for each in dict.fromkeys(outer_parts(goal)) if each.kind in ("power", "operator", "function")]
    powers = [each for each in parts if each.kind == "power" and stems_in(each.parts[1]) and not is_exponential(each)]
    powers = [each for each in powers if is_number(each, site.kinds)][:_MOST_POWERS]
    for one, other in permutations(powers, 2):
        if one.parts[0] == other.parts[0] and site.is_met(relation("<=", one.parts[1], other.parts[1])):
            if site.is_met(relation(">=", base := one.parts[0], ONE)):
                yield "a power is monotone in its exponent", relation("<=", one, other)
            elif site.is_met(relation(">", base, ZERO)) and site.is_met(relation("<=", base, ONE)):
                yield "a power is monotone in its exponent", relation(">=", one, other)
    if not any(map(is_exponential, parts)):
        return
    for power in powers:
        base, times = power.parts
        grounds = Rewritten() if site.is_met(relation(">=", base, ZERO)) else None
        for x in (x for x in _CHANCES if base == less(ONE, x)):
            grounds = grounds or granted(site, relation("<=", x, ONE))
        if grounds and site.is_met(relation(">=", times, ZERO)):
            bound = _of(r"\exp", node("product", times, less(base, ONE)))
            yield because("1 + x ≤ eˣ") + grounds, relation("<=", power, bound)
    for term in (each for each in parts if each[:2] == _PRODUCT and is_number(each, site.kinds)):
        if site.at(site.around.within(term)).is_met(relation(">=", term.parts[0], ZERO)):
            yield "1 + x ≤ eˣ", relation("<=", term, _of(r"\exp", _summed(term, less(term.parts[0], ONE))))
