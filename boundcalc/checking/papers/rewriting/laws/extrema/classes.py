"""An extremum over a class that is made from another, or from a parameter, as one over that."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_over_integers, running_in
from boundcalc.checking.papers.rewriting.laws.points import at_point, depends_on, is_extremum, sole_variable
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Replacement, Rewritten, because, identity
from boundcalc.syntax.document.building import relation
from boundcalc.syntax.document.notation.sets import set_builder
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in, substituted, walk
from boundcalc.syntax.document.translation.matrices import is_capital

_ARGUMENT = PaperTerm("name", "·")


class _Member(NamedTuple):
    """The general member of a class. With `arguments`, it is the function that has this value at them."""

    value: PaperTerm
    conditions: tuple[PaperTerm, ...]
    arguments: tuple[PaperTerm, ...] = ()


@identity("a supremum over the parameter of a class")
def _over_parameter(term: PaperTerm, site: LawSite) -> Replacement | None:
    if not is_extremum(term) or [each.value for each in term.parts[1].parts] != ["in"] or term.parts[2].parts:
        return None
    body, (f, members), grounds = term.parts[0], term.parts[1].parts[0].parts, Rewritten()
    if members.kind == "name":
        stated = (fact for fact in site.facts() if fact.term.value in ("=", ":=") and fact.term.parts[0] == members)
        if (fact := next((each for each in stated if not each.conditions and not each.variables), None)) is None:
            return None
        members, grounds = fact.term.parts[1], because(fact)
    if sole_variable(term, site) != f or f.value not in stems_in(body) or not (member := _member_of(members, f)):
        return None
    with suppress(LookupError):
        return Replacement(_over(term, f, member, site), grounds)
    return None


def _member_of(members: PaperTerm, f: PaperTerm) -> _Member | None:
    """Of −F, of φ∘F, or of a set in set-builder notation."""
    match members:
        case PaperTerm("negative", _, (PaperTerm("name") as others,)):
            return _Member(node("negative", f), (relation("in", f, others),))
        case PaperTerm("unknown", _, (PaperTerm("name") as outer, PaperTerm(_, r"\circ"), PaperTerm("name") as others)):
            is_function = "cal" not in outer.value and not is_capital(outer) and outer.value != f.value
            value = node("call", outer, node("call", f, _ARGUMENT))
            return _Member(value, (relation("in", f, others),), (_ARGUMENT,)) if is_function else None
    element, conditions = set_builder(members) or (members, ())
    parts = [part for each in conditions for part in (each.parts if each.kind == "and" else (each,))]
    if not parts or any(part.kind != "relation" for part in parts):
        return None
    match element:
        case PaperTerm("relation", r"\mapsto" | r"\to", (arguments, value)):
            return _Member(value, conditions, _flat((arguments,)))
        case PaperTerm("relation", "=", (PaperTerm("call", _, (_, *arguments_of_call)), value)):
            return _Member(value, conditions, _flat(tuple(arguments_of_call)))
        case PaperTerm("relation", "in", (x, _)) if is_letter(x):
            return _Member(x, (element, *conditions))
    if is_letter(element):
        return _Member(element, (element, *conditions))
    return None if element.kind in ("relation", "and", "list") else _Member(element, conditions)


def _flat(arguments: tuple[PaperTerm, ...]) -> tuple[PaperTerm, ...]:
    """f((x, y)) is f(x, y)."""
    return arguments[0].parts if len(arguments) == 1 and arguments[0][:2] == ("bracket", "()") else arguments


def _over(term: PaperTerm, f: PaperTerm, member: _Member, site: LawSite) -> PaperTerm:
    """Raises LookupError where a name would be captured, or the function stands without its arguments."""
    kinds, body, where = site.kinds, term.parts[0], node("list", *member.conditions)
    if is_letter(x := member.value) and not member.arguments and running_in(where) == [x]:
        if x != f and depends_on(where, f, kinds) or hidden_in(where, frozenset({x.value}), kinds.traits):
            raise LookupError
        if is_over_integers(renamed := at_point(where, x, f, kinds)) != is_over_integers(where):
            raise LookupError
        return term._replace(parts=(body, renamed, term.parts[2]))
    own = frozenset(each.value for each in running_in(where))
    arguments = {each.value for each in member.arguments}
    stems = stems_in(member.value) - arguments
    others = stems_in(body) - {f.value}
    is_clear = own and own <= stems and own <= kinds.bound and (own | arguments).isdisjoint(stems_in(where) - own)
    is_clear = is_clear and own.isdisjoint(others | kinds.traits.behind(others) | arguments)
    is_clear = is_clear and not hidden_in(member.value, frozenset(arguments), kinds.traits)
    is_clear = is_clear and not hidden_in(body, own, kinds.traits) and all(map(is_letter, member.arguments))
    names = [each for each in walk(member.value) if each.kind == "name"]
    has_entries = any(each.parts and each.value in arguments for each in names)
    if not is_clear or has_entries or len({each for each in names if is_capital(each)}) > 1:
        raise LookupError
    heads = {each.parts[0].value for each in walk(member.value) if each.kind == "call"}
    is_fixed = all(map(kinds.is_parameter, stems - own - heads))

    def put(part: PaperTerm) -> PaperTerm:
        if f.value not in stems_in(part):
            return part
        if part == f and not member.arguments:
            return member.value
        if part.kind == "call" and part.parts[0] == f:
            return _applied(member, tuple(map(put, part.parts[1:])))
        if part.kind in ("name", "unknown", "derivative", "binder") or (part.kind == "mean" and not is_fixed):
            raise LookupError
        limits = {each.value for each in walk(node("list", *part.parts[1:]))}
        if part.kind in ("operator", "mean") and not limits.isdisjoint(stems | {f.value}):
            raise LookupError
        return part._replace(parts=tuple(map(put, part.parts)))

    return term._replace(parts=(put(body), where, term.parts[2]))


def _applied(member: _Member, arguments: tuple[PaperTerm, ...]) -> PaperTerm:
    if not member.arguments:
        is_negative = member.value.kind == "negative"
        if (name := member.value.parts[0] if is_negative else member.value).kind != "name":
            raise LookupError
        return node("negative", node("call", name, *arguments)) if is_negative else node("call", name, *arguments)
    values = _flat(arguments) if len(member.arguments) > 1 else arguments
    if len(values) != len(member.arguments):
        raise LookupError
    return substituted(member.value, dict(zip(member.arguments, values, strict=True)))
