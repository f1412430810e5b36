"""Identities on indicators and probabilities: sums over values, integrals of tails, and conditioning on an event."""

from __future__ import annotations

from contextlib import suppress

from boundcalc.checking.papers.rewriting.dependence import hidden_in
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.laws.events import inside, may_leave, measured, on_its_condition
from boundcalc.checking.papers.rewriting.laws.ranges import is_explicit, over, range_of, running
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, because, identity
from boundcalc.checking.papers.rewriting.outcomes.inequalities import is_inequality, replaced
from boundcalc.checking.papers.rewriting.outcomes.tableaux import as_formula, ends_of, follows, members_of
from boundcalc.syntax.document.building import ONE, TWO, ZERO, larger_first, outer_factors, relation
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, substituted, walk


def _shows(term: PaperTerm, stems: frozenset[str], site: LawSite) -> bool:
    """Whether it may depend on them."""
    return bool(stems & stems_in(term) or hidden_in(term, stems, site.kinds.traits))


@identity("the layer-cake formula")
def _layer_cake(term: PaperTerm, site: LawSite) -> Replacement | None:
    """The integral of p t^(p − 1) P(Y > t) over t > 0 is the mean of the pth power of the positive part of Y."""
    if term[:2] != ("operator", r"\int") or [x.value for x in term.parts[2].parts] != [r"\infty"]:
        return None
    *weights, tail = outer_factors(term.parts[0])
    each, (start,) = measured(tail, site.kinds), term.parts[1].parts
    if each is None or start.parts[1:] != (ZERO,) or not is_inequality(each.event, site.kinds):
        return None
    (size, level), own, exponent = larger_first(each.event), frozenset({start.parts[0].value}), ZERO
    if weights and (weights[-1] == level or (weights[-1].kind == "power" and weights[-1].parts[0] == level)):
        exponent = ONE if (last := weights.pop()) == level else last.parts[1]
    others = node("list", over(each.measure, size), exponent, *weights)
    if level != start.parts[0] or not level.value.islower() or _shows(others, own, site):
        return None
    power = node("sum", exponent, ONE)
    if not all(map(site.kinds.is_parameter, stems_in(power))) or not (
        grounds := follows(relation(">", power, ZERO), site)
    ):
        return None
    is_signed = (
        because() if _is_even_power(size, site) else follows(relation(">=", size, ZERO), inside(each.measure, site))
    )
    value = size if is_signed else PaperTerm("function", r"\max", (size, ZERO))
    value = value if exponent == ZERO else node("power", value, power)
    value = over(each.measure._replace(value="E"), value) if tail.kind == "mean" else value
    return Replacement(node("product", *weights, node("fraction", value, power)), grounds + (is_signed or because()))


def _is_even_power(term: PaperTerm, site: LawSite) -> bool:
    if term.kind != "power" or len(factors := outer_factors(term.parts[1])) != 2:
        return False
    return factors[0] == TWO and site.is_met(PaperTerm("property", "integer", factors[1:]))


@identity("an even power")
def _even_power(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """x^(2k) is |x|^(2k)."""
    if _is_even_power(term, site) and site.kinds.shape(base := term.parts[0]) == "scalar" and base.value != "|":
        return node("power", PaperTerm("bracket", "|", (base,)), term.parts[1])
    return None


@identity("a sum over the values of a variable")
def _over_values(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Σₐ 1{A = a} f(a) is f(A), if A is in the range. It changes places with a sum or a mean in between."""
    if term[:2] != ("operator", r"\sum") or len(own := running(term)) != 1 or not is_explicit(term):
        return None
    if not any(part[:2] == ("relation", "=") for part in walk(term.parts[0])):
        return None
    factors, x, kinds = outer_factors(term.parts[0]), PaperTerm("name", min(own)), site.kinds
    if hidden_in(term.parts[0], own, kinds.traits) or any(kinds.shape(each) != "scalar" for each in factors[:-1]):
        return None
    for at, factor in enumerate(factors):
        rest = (*factors[:at], *factors[at + 1 :])
        if factor.kind == "indicator" and factor.parts[0].value == "=" and x in (sides := factor.parts[0].parts):
            return _at_value(term, node("product", ONE, *rest), sides[sides[0] == x], site)
        if factor.kind == "mean" and factor.value in ("E", "P"):
            is_apart = may_leave(term, factor, kinds) and all(
                map(kinds.is_parameter, stems_in(node("list", *rest)) - own)
            )
            is_apart &= not _shows(node("list", *rest), stems_in(factor.parts[1]), site)
        else:
            is_apart = factor[:2] == ("operator", r"\sum") and is_explicit(factor) and not own & range_of(factor, kinds)
            is_apart = is_apart and not _shows(node("list", *rest, *term.parts[1:], x), running(factor), site)
        if is_apart and kinds.shape(factor) == "scalar":
            body = node("indicator", factor.parts[0]) if factor.value == "P" else factor.parts[0]
            inner = over(term, node("product", *rest, *outer_factors(body)))
            if isinstance(found := _over_values(inner, site.at(site.around.within(factor))), Replacement):
                return found._replace(term=over(factor._replace(value=factor.value.replace("P", "E")), found.term))
    return None


def _at_value(total: PaperTerm, body: PaperTerm, value: PaperTerm, site: LawSite) -> Replacement | None:
    """Written under a mean, the value would be drawn with the rest."""
    own, members, ends = running(total), members_of(total), ends_of(total)
    if members is None and ends is not None and ends[0] == ONE and is_letter(ends[1]):
        members = PaperTerm("bracket", "[]", ends[1:])
    is_held = any(part.kind in ("mean", "unknown", "derivative") and own & stems_in(part) for part in walk(body))
    if members is None or is_held or own & stems_in(value) or value.kind not in ("name", "call"):
        return None
    is_member = relation("in", value, members)
    is_whole = members.value.startswith(r"\mathcal") if ends is None else bool(own & stems_in(body))
    if (not is_whole or value.value == r"\tau") and not site.is_met(is_member):
        return None  # that it is in a subset, or that a stopping time has come, is the substance of the step
    with suppress(LookupError):
        grounds = because(presumed=[latex(is_member)] * (not site.is_met(is_member)))
        return Replacement(substituted(body, {PaperTerm("name", min(own)): value}), grounds)
    return None


@identity("a variable has its value where it is indicated")
def _on_the_event(term: PaperTerm, site: LawSite) -> PaperTerm | None:
    """f(A) 1{A = k} is f(k) 1{A = k}."""
    for factor in term.parts if term.kind == "product" else ():
        event = as_formula(factor.parts[0], site.kinds) if factor.kind == "indicator" else ZERO
        for each in event.parts if event.kind == "and" else (event,):
            if each[:2] == ("relation", "=") and each.parts[0].kind in ("name", "call") and is_letter(each.parts[1]):
                parts = (x if x.kind == "indicator" else replaced(x, *each.parts) for x in term.parts)
                if (new := term._replace(parts=tuple(parts))) != term and each.parts[0].parts:
                    return new
    return None


@identity("the definition of a conditional probability")
def _conditional(term: PaperTerm, site: LawSite) -> Replacement | None:
    """Only in a link that has the probability of the condition too."""
    parts = list(outer_parts(term)) if term.kind == "relation" else term.parts if term.kind == "product" else ()
    for part in (x for x in parts if x[:2] == ("mean", "P")):
        joint = on_its_condition(part, site.kinds)
        if joint is None or (condition := over(joint.measure, joint.event.parts[1])) not in parts:
            continue
        both = over(joint.measure, joint.event)
        if term.kind == "relation":
            need = latex(relation(">", condition, ZERO))
            return Replacement(replaced(term, part, node("fraction", both, condition)), because(presumed=[need]))
        factors = list(parts)
        factors.remove(condition)
        factors[factors.index(part)] = both
        return Replacement(node("product", *factors), because())
    return None


def _may_be_whole(operator: PaperTerm) -> bool:
    """Whether it runs over a class, or from 1 to a letter."""
    if members := members_of(operator):
        return members.value.startswith(r"\mathcal")
    return (ends := ends_of(operator)) is not None and ends[0] == ONE and is_letter(ends[1])


@identity("a range that is left out")
def _unwritten_range(term: PaperTerm, site: LawSite) -> Replacement | None:
    """A bare "there is an i" in a link that sums over i."""
    if term.kind != "relation":
        return None
    totals = [part for part in outer_parts(term) if part[:2] == ("operator", r"\sum") and _may_be_whole(part)]
    for part in (part for part in outer_parts(term) if totals and part[:2] == ("mean", "P")):
        event = part.parts[0]
        if event.value in (r"\bigcup", r"\bigcap") and all(map(is_letter, event.parts[1].parts)):
            for total in (
                each for each in totals if running(each) == running(event) and each.parts[1] != event.parts[1]
            ):
                ranged = event._replace(parts=(event.parts[0], *total.parts[1:]))
                need = rf"{latex(event.parts[1])} \text{{ to have the same range in the event as in the sum}}"
                return Replacement(replaced(term, part, over(part, ranged)), because(presumed=[need]))
    return None


@identity("the largest entry")
def _largest_entry(term: PaperTerm, site: LawSite) -> Replacement | None:
    """In a link on probabilities that runs over the entries vⱼ, or over Xⱼᵀu for Xᵀu, these are taken to be all."""
    if term.kind != "relation" or not any(part[:2] == ("mean", "P") for part in outer_parts(term)):
        return None
    for norm in (x for x in walk(term) if x[:2] == ("norm", r"\infty")):
        vector = norm.parts[0]
        is_image = vector.kind == "product" and len(vector.parts) == 2 and vector.parts[0].kind == "transpose"
        name = vector.parts[0].parts[0] if is_image else vector
        for operator in (x for x in walk(term) if x.kind == "operator" and is_letter(name) and len(running(x)) == 1):
            own, ends = running(operator), ends_of(operator)
            size = PaperTerm(
                "bracket", "|", (replaced(vector, name, name._replace(parts=(PaperTerm("name", min(own)),))),)
            )
            counts = site.kinds.traits.dimensions.get((name.value, 0), ())[-1:]
            is_whole = ends is not None and ends[0] == ONE and counts in ((), ends[1:])
            is_whole = is_whole and (bool(counts) or _may_be_whole(operator))
            if is_image and not counts and ends is not None:  # the length of u counts the rows
                is_whole &= ends[1:] != site.kinds.traits.dimensions.get((vector.parts[1].value, 0))
            is_free = stems_in(node("list", norm, *operator.parts[1:])) - own <= stems_in(term) and not own & stems_in(
                norm
            )
            if is_whole and is_free and size in walk(operator.parts[0]):
                maximum = over(operator._replace(value=r"\max"), size)
                return Replacement(
                    _swapped(term, norm, maximum), because(presumed=[latex(relation("=", norm, maximum))])
                )
    return None


def _swapped(term: PaperTerm, old: PaperTerm, new: PaperTerm) -> PaperTerm:
    """Under means too, but under no other operator."""
    if term == old or term.kind in ("operator", "binder"):
        return new if term == old else term
    return term._replace(parts=tuple(_swapped(part, old, new) for part in term.parts))
