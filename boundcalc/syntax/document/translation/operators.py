"""Sums, extrema, integrals and means.

A sum over a set is taken to be finite, and runs through an unknown list of the set's members. A supremum over anything
but an interval or a run of integers is one over a class, of which only the name is known.
"""

from __future__ import annotations

from collections.abc import Collection

from boundcalc.syntax.document.building import INFINITY, ONE
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.kinds import (
    has_drawn_norm,
    is_continuum,
    is_estimate,
    label_of,
    runs_over_integers,
    varies_with,
)
from boundcalc.syntax.document.translation.names import Namer, Untranslatable

_OVER_INTEGERS = {r"\sum": "Sum", r"\prod": "Product", r"\max": "MaxOver", r"\sup": "MaxOver"}
_OVER_INTEGERS |= {r"\min": "MinOver", r"\inf": "MinOver", r"\int": "Integral"}


def variable_of(operator: PaperTerm, bound: Collection[str]) -> PaperTerm | None:
    """The one letter that runs, if there is no doubt of it. In i ≠ j or i < j, both may, or only the second."""
    (body, where, _), variables = operator.parts, variables_in(operator.parts[1])
    if len(variables) != 1 or not is_letter(variables[0]):
        return None
    x, first = variables[0].value, where.parts[0]
    indices = {part.value for name in walk(body) if name.kind == "name" for part in name.parts if is_letter(part)}
    others = (stems_in(first) & set("ijkl")) - {x} if first.value not in ("=", "in") else set()
    return None if others and (x in bound or not others & indices <= set(bound)) else variables[0]


def nested(term: PaperTerm) -> PaperTerm:
    """An operator over i, j = 1, …, n or over x ∈ A, y ∈ B, as one within another."""
    (body, where, over), variables = term.parts, variables_in(term.parts[1])
    if term.kind != "operator" or not 1 < len(variables) == len(where.parts) or not all(map(is_letter, variables)):
        return term
    *first, last = where.parts
    if all(map(is_letter, first)) and (is_letter(last) or last.kind == "relation" and last.value in ("=", "in")):
        ranges = [x if is_letter(last) else last._replace(parts=(x, last.parts[1])) for x in variables]
    elif all(
        each[:2] == ("relation", "in") and each.parts[0] == x for each, x in zip(where.parts, variables, strict=True)
    ):
        ranges = list(where.parts)
    else:
        return term
    if any(x.value in stems_in(each.parts[1]) for at, each in enumerate(ranges) for x in variables[at:] if each.parts):
        return term
    for each in reversed(ranges):
        body = term._replace(parts=(body, node("list", each), over))
    return body


def operator(namer: Namer, term: PaperTerm) -> str:
    term = nested(term)
    sign, (body, _, over) = term.value, term.parts
    if (x := variable_of(term, namer.bound)) is None or (sign == r"\int" and not over.parts):
        raise Untranslatable
    is_event = sign not in _OVER_INTEGERS
    inside = namer.condition if is_event else namer.number
    name = value = namer.fresh(x.value)
    if (ends := integer_range(term, x)) is not None:
        if sign != r"\int":
            namer.integers |= {namer.number(end) for end in ends if is_letter(end) and end.value not in namer.bound}
        lower, upper = map(namer.number, ends)
    elif sign in (r"\sum", r"\prod") or is_event:
        lower, upper, value = "1", *_listing(namer, term, x, name)
    else:
        return _extremum(namer, term, x, name)
    with namer.binding({x.value: value}):
        text = inside(body)
    if is_event:
        limits = f"{name} in Z, {name} >= {lower}" + f", {name} <= {upper}" * (upper != "oo")
        return f"({'exists' if sign.endswith('cup') else 'for all'} {limits}: {text})"
    return f"{_OVER_INTEGERS[sign]}({text}, ({name}, {lower}, {upper}))"


def integer_range(term: PaperTerm, x: PaperTerm) -> tuple[PaperTerm, PaperTerm] | None:
    where, over = term.parts[1].parts, term.parts[2].parts
    if len(where) != 1:
        return None
    kind, sign, sides = where[0]
    if kind == "relation" and sign == "=" and len(over) == 1 and sides[0] == x:
        return sides[1], over[0]
    if over:
        raise Untranslatable
    if kind == "relation" and sign == "in" and sides[0] == x and sides[1].value == "[]" and len(sides[1].parts) == 1:
        return ONE, sides[1].parts[0]
    if not runs_over_integers(term, x):
        return None
    if kind == "relation" and sign == ">=" and sides[0] == x and sides[1].kind == "number":
        return sides[1], INFINITY
    if kind == "and" and [each.value for each in sides] == ["<=", "<="]:
        return sides[0].parts[0], sides[1].parts[1]
    return None


def _set_of(namer: Namer, where: PaperTerm, x: PaperTerm) -> PaperTerm:
    """What tells this range from every other."""
    stems = stems_in(where) - {x.value}
    if not stems.isdisjoint(namer.bound) or namer.hidden(stems):
        raise Untranslatable
    first = where.parts[0]
    return first.parts[1] if len(where.parts) == 1 and first.value == "in" and first.parts[0] == x else where


def size_of(namer: Namer, members: PaperTerm) -> str:
    name = namer.name(("size", members), "card", *["random"] * _is_random_set(namer, members))
    namer.written[name] = PaperTerm("bracket", "|", (members,))
    namer.integers.add(name)
    return f"abs({name})"


def _is_random_set(namer: Namer, members: PaperTerm) -> bool:
    stems = stems_in(members) - namer.kinds.bound
    return (
        namer.kinds.main is not None
        and (any(map(namer.kinds.is_drawn, stems)) or has_drawn_norm(members))
        or (members.kind != "name" and namer.is_random(members))
    )


def _listing(namer: Namer, term: PaperTerm, x: PaperTerm, index: str) -> tuple[str, str]:
    """How many members the set has, and the one at this index."""
    members = _set_of(namer, term.parts[1], x)
    if _is_random_set(namer, members) or any(each in latex(members) for each in (r"\mathbb", r"\infty")):
        raise Untranslatable
    if is_continuum(members) and x.value not in "ijk":
        raise Untranslatable
    namer.is_loose = True
    member = f"{namer.name(('members', members), 'member', 'sequence')}[{index}]"
    return size_of(namer, members), f"floor({member})" if runs_over_integers(term, x) else member


def class_of(namer: Namer, members: PaperTerm) -> str:
    name = namer.name(
        ("class", members),
        f"Class{len(namer.declared)}" if members.kind != "name" or "cal" not in members.value else members,
    )
    namer.classes.add(name)
    return name


def _extremum(namer: Namer, term: PaperTerm, x: PaperTerm, name: str) -> str:
    body, where, _ = term.parts
    first, *others = where.parts
    if x.value not in stems_in(body) | namer.kinds.traits.behind(stems_in(body)):
        raise Untranslatable  # a supremum over θ may move the parts of θ
    word = "sup" if term.value in (r"\sup", r"\max") else "inf"
    links = first.parts if first.kind == "and" else (first,)
    is_interval = first.value == "in" and len(first.parts[1].parts) == 2 and first.parts[1].value[:1] in ("(", "[")
    is_number = not others and namer.kinds.shape(x) == "scalar" and not runs_over_integers(term, x)
    if is_number and (is_interval or all(each.value in ORDERS and x in each.parts for each in links)):
        with namer.binding({x.value: name}):
            if is_interval:
                ends = first.parts[1]
                limits = f"{name} in {ends.value[0]}{', '.join(map(namer.number, ends.parts))}{ends.value[1]}"
            else:
                limits = " ".join(
                    [namer.number(links[0].parts[0]), *(f"{e.value} {namer.number(e.parts[1])}" for e in links)]
                )
            return f"{word}{{(0 + {namer.number(body)}) : {limits}}}"
    is_member = first.value == "in" and first.parts[0] == x
    members = _set_of(namer, node("list", first), x)
    if _is_random_set(namer, members if is_member else node("list")) or (namer.kinds.main and has_drawn_norm(where)):
        raise Untranslatable
    namer.is_loose = True
    with namer.binding({x.value: name}):
        conditions = [namer.condition(each) for each in (others if is_member or first == x else where.parts)]
        return (
            f"{word.title()}({', '.join([namer.number(body), f'{name} in {class_of(namer, members)}', *conditions])})"
        )


def mean(namer: Namer, term: PaperTerm) -> str:
    kind, body, label = term.value, term.parts[0], label_of(term)
    is_drawn = any(is_estimate(stem) or stem[0] in "XYZ" for stem in stems_in(body) & namer.bound.keys())
    if varies_with(term, namer.bound) or (is_drawn and kind != "M"):  # a bound variable is never random
        raise Untranslatable
    outer = namer.points
    try:
        if label == namer.kinds.main:
            namer.is_loose |= label != "|"
            namer.points = {}  # what is random is drawn afresh
            text = namer.condition(body) if kind == "P" else namer.number(body)
            if outer or not namer.is_random(body):
                raise Untranslatable
            return f"P({text})" if kind == "P" else f"{kind}[{text}]"
        if kind == "Var":
            raise Untranslatable
        namer.is_loose = True
        point = namer.fresh("w")
        namer.points = {each: value for each, value in outer.items() if each != label} | {
            label: (point, namer.kinds.varying_under(term))
        }
        text = f"indicator({namer.condition(body)})" if kind == "P" else namer.number(body)
        return f"E_{{{point} ~ {namer.name(('law', label), f'Q{len(namer.declared)}')}}}[{text}]"
    finally:
        namer.points = outer
