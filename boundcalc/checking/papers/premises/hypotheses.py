"""Adding a definition or an assumption to what is known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from boundcalc.checking.papers.premises.formulas import defined_by, head_of, names_in
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.premises.properties.consequences import ANY_POINT, Consequence
from boundcalc.checking.papers.premises.properties.phrases import of_relation
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, is_letter, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS, family_of, outside_means
from boundcalc.syntax.document.translation.matrices import is_capital


def define(
    known: Knowledge, sides: Sequence[PaperTerm], source: PaperPremise, general: Sequence[PaperTerm], rebind: bool
) -> None:
    """`general` has the letters that are said to be arbitrary. An argument is one, and so is an index such as i."""
    left, right = _at_any_point(*sides)
    head = head_of(left)
    assert head is not None
    equation = PaperTerm("relation", "=", (left, right))
    indices = [
        x
        for x in head.parts
        if is_letter(x) and x.value in stems_in(right) and (x in general or x.value in "ijk" or _runs(known, left, x))
    ]
    variables = (*indices, *left.parts[1:]) if left.kind == "call" else tuple(indices)
    is_recursive = any(part.kind == "name" and family_of(part) == family_of(head) for part in walk(right))
    if is_recursive and (head in walk(right) and left.kind == "name"):
        known.described.add(head.value)
        return
    is_again = any(fact.is_definition and fact.term.parts[0] == left for fact in known.facts)
    may_be_piece = is_again or is_recursive or family_of(head) in known.defined
    ranged = {x.value for x in general}.union(*(fact.stems for fact in known.facts if fact.is_case and is_again))
    ranges = _ranges(known, stems_in(left) & ranged - {head.value}, may_be_piece)
    if rebind and (is_again if is_recursive else head.value not in stems_in(right)):
        chosen = known.at_choice(left, right) if is_letter(left) and not known.for_every(left) else []
        _bind_keeping_shape(known, head, left.kind == "call")
        known.facts += chosen
    is_formula = (
        variables and not is_recursive and len(set(variables)) == len(variables) and all(map(is_letter, variables))
    )
    is_formula = is_formula and not stems_in(right).isdisjoint(x.value for x in variables)
    if not is_formula:  # a recursion holds at each time that is arbitrary
        letters = (x for index in head.parts for x in walk(index) if is_letter(x) and is_recursive)
        free = (x for x in letters if x in general or (x.value in "ijkt" and x.value not in known.introduced))
        arguments = (x for x in walk(left) if x in general and left.kind == "call" and is_recursive)
        variables = tuple(dict.fromkeys([*free, *arguments]))
    own = {x.value for x in variables}
    known.traits.mentions[head.value] = known.traits.mentions.get(head.value, frozenset()) | stems_in(right) - own
    if is_letter(head) or head.value not in known.introduced or not all(part.kind == "number" for part in head.parts):
        known.traits.inputs[head.value] = known.traits.inputs.get(head.value, frozenset()) | outside_means(right) - own
    if right.kind in ("relation", "and", "or") or latex(right).startswith((r"\{", r"\bigcup", r"\bigcap")):
        known.traits.events.add(head.value)
    (known.functions if left.kind == "call" else known.numbers).add(head.value)
    if not head.parts or any(part.kind != "number" for part in head.parts):  # Z_1 leaves Z_2 to be defined
        known.defined.add(family_of(head))
    role = "formula" if is_formula and not ranges else "defined"  # a formula may be put in wherever it fits
    known.add(PaperStatement(equation, role, source, ranges, variables))
    for term, others, conditions in of_relation(known, equation):
        state(known, [Consequence(term, (*variables, *others), ranges + conditions)], source, "assumed", "define")


def of_every_index(known: Knowledge, equation: PaperTerm, clause: Clause) -> None:
    """c_1 = … = c_n = 1/n holds at each index."""
    left, index, fact = equation.parts[0], PaperTerm("name", "i"), known.facts[-1] if known.facts else None
    if fact is None or fact.term.parts != equation.parts or fact.variables or left.parts != (index,):
        return
    text = "".join(each.text for each in clause.formula.tokens if each.text not in "{ }")
    if listed := re.search(r"dots[bc]?=[^=]*_([nmN])=", text):
        span = tuple(left._replace(parts=(x,)) for x in (PaperTerm("number", "1"), PaperTerm("name", listed[1])))
        known.facts[-1] = replace(fact, variables=(index,), span=span)


def _at_any_point(left: PaperTerm, right: PaperTerm) -> tuple[PaperTerm, PaperTerm]:
    """L(w(t)) = ‖w(t)‖² defines L at every point, if w and t stand nowhere else in it."""
    if left.kind != "call" or len(left.parts) != 2 or left.parts[1].kind != "call":
        return left, right
    head, point = left.parts

    def replaced(term: PaperTerm) -> PaperTerm:
        return ANY_POINT if term == point else term._replace(parts=tuple(map(replaced, term.parts)))

    body = replaced(right)
    is_plain = body != right and not any(part.kind == "derivative" for part in walk(right))
    is_apart = stems_in(point).isdisjoint(part.value for part in walk(node("list", head, body)))
    return (node("call", head, ANY_POINT), body) if is_plain and is_apart else (left, right)


def _ranges(known: Knowledge, letters: frozenset[str], may_be_piece: bool) -> tuple[PaperTerm, ...]:
    """What is assumed of a definition's letters, unless it only tells the domain, as x > 0 or f ∈ 𝓕 does."""
    terms = [fact.term for fact in known.facts if fact.role == "assumed" and fact.stems & letters]
    terms = [term for term in terms if term.kind == "relation"]
    is_subset = any(
        term.value in (r"\notin", "!=")
        or (term.value in ORDERS and all(is_letter(x) and x.value not in "nmdpNKMT" for x in term.parts))
        or (term.value == "in" and re.fullmatch(r"[A-Z](?:\^.*)?", latex(term.parts[1])))
        for term in terms
        if term.parts[0].value in "ijk"
    )
    return tuple(terms) if may_be_piece or is_subset else ()


def _runs(known: Knowledge, left: PaperTerm, index: PaperTerm) -> bool:
    """Whether the index is a parameter, as in R_n(f) and β_λ, and not one place among others, as in Z_0, …, Z_n."""
    head = head_of(left)
    heads = (head_of(fact.term.parts[0]) for fact in known.facts if fact.is_definition)
    has_others = any(each and head and each != head and family_of(each) == family_of(head) for each in heads)
    return (
        (left.kind == "call" or index.value[0] in "\\st")
        and index.value not in known.traits.mentions
        and not has_others
    )


def is_setting(fact: PaperStatement) -> bool:
    """Whether it sets a letter to a number."""
    return fact.term[:2] == ("relation", "=") and is_letter(fact.term.parts[0]) and not stems_in(fact.term.parts[1])


def is_sign(fact: PaperStatement) -> bool:
    """Whether it only tells a sign, which is no claim that a proof must establish."""
    return PaperTerm("number", "0") in fact.term.parts


def has_definition(known: Knowledge, name: PaperTerm) -> bool:
    heads = (head_of(fact.term.parts[0]) for fact in known.facts if fact.is_definition)
    return any(head is not None and family_of(head) == family_of(name) for head in heads)


def _bind_keeping_shape(known: Knowledge, name: PaperTerm, is_function: bool) -> None:
    traits, family = known.traits, family_of(name)
    shape, sizes = traits.shapes.get(family), traits.dimensions.get(family)
    (known.bind_function if is_function else known.bind)(name)
    traits.shapes |= {family: shape} if shape else {}
    traits.dimensions |= {family: sizes} if sizes else {}


def assume(known: Knowledge, relation: PaperTerm, source: PaperPremise, mode: str) -> None:
    left, right = relation.parts
    relation = relation._replace(value="=") if relation.value in (":=", "=:") else relation
    if relation.value == r"\sim":
        for x in names_in(left):
            if x.value in known.laws:
                known.bind(x)
            known.traits.random.add(x.value)
    if relation.value in (r"\subset", r"\subseteq"):
        known.sets |= {x.value for x in names_in(left)}
    if relation.value == "in" and latex(right).startswith(r"\mathbb{C}"):
        known.traits.complex |= stems_in(left)
    state(known, list(of_relation(known, relation)), source, "assumed", mode)
    if relation.value == "in" and (shape := shape_of_members(right)):
        sizes = right.parts[1].parts if shape == "matrix" else right.parts[1:]
        if (
            r"\mathbb{S}" in right.parts[0].value
            and is_letter(right.parts[1])
            and all(x.value in "ABHMPQ" for x in names_in(left))
        ):
            shape, sizes = "matrix", right.parts[1:] * 2  # the symmetric ones, and no sphere
        known.traits.shapes |= {family_of(x): shape for x in names_in(left)}
        known.traits.dimensions |= {family_of(x): sizes for x in names_in(left)}
        is_whole = r"\mathbb{R}" in latex(right)
        known.described |= set() if is_whole else stems_in(left)
        known.is_partial |= not is_whole
        if is_whole or mode not in ("if", "for"):
            return
    elif relation.value not in (*ORDERS, "=", "!=", "in", "<~", ">~"):
        known.described |= stems_in(relation)
        known.is_partial = True
        is_order = relation.value.startswith((r"\prec", r"\succ")) and any(map(is_capital, walk(relation)))
        if mode not in ("if", "for") and not is_order:  # else it stays, as a condition of what is drawn from it
            return
    elif relation.value == "in" and right.kind != "bracket" and r"\mathbb" not in right.value:
        known.members |= stems_in(left)
    elif relation.value != "=":
        for side in (each for each in relation.parts if is_letter(each)):
            known.numbers.add(side.value)
    free, is_case = _free_indices(known, relation, mode), mode in ("if", "assume")
    known.add(PaperStatement(relation, "assumed", source, (), free, known.on_event, is_case=is_case))


def state(
    known: Knowledge, consequences: Sequence[Consequence], source: PaperPremise, role: str, mode: str
) -> list[PaperStatement]:
    """Each is shown as the relation that it is, at the place of the words that it stands for."""
    facts = []
    for term, variables, conditions in consequences:
        free = tuple(x for x in _free_indices(known, term, mode) if x not in variables)
        text = latex(term) + rf" \text{{ for all }} {latex(node('list', *(conditions or variables)))}" * bool(variables)
        fact = PaperStatement(term, role, replace(source, text=text), conditions, (*free, *variables))
        on_event, is_case = known.on_event and mode != "define", mode in ("if", "assume")
        facts.append(replace(fact, on_event=on_event, is_case=is_case, is_corollary=mode == "define"))
        known.add(facts[-1])
    return facts


def as_remark(known: Knowledge, relation: PaperTerm, source: PaperPremise) -> PaperStatement:
    """A relation that is asserted in passing. An index that a hypothesis speaks of is not free."""
    bound = frozenset[str]().union(*(f.stems for f in known.facts if f.is_hypothesis and f.term.kind != "property"))
    free = tuple(x for x in _free_indices(known, relation, "assume") if x.value not in bound | known.described)
    free = tuple(x for x in free if not known.is_particular(x.value))
    return PaperStatement(relation, "lemma", source, (), free, known.on_event)


def with_choices(known: Knowledge, claim: PaperTerm) -> Knowledge:
    """After "the best value is λ = t", a claim without λ may use what was shown for an arbitrary λ at that value."""
    stems = stems_in(claim)
    for fact in takewhile(lambda each: each.role != "link", reversed(known.facts)):
        if fact.role == "noted" and fact.term[:2] == ("relation", "=") and is_letter(x := fact.term.parts[0]):
            is_absent = x.value not in stems | known.traits.behind(stems) | stems_in(fact.term.parts[1])
            if is_absent and (known.for_every(x) or known.at_choice(x, fact.term.parts[1])):
                define(known := known.copy(), fact.term.parts, fact.source, (), rebind=True)
    return known


def _free_indices(known: Knowledge, relation: PaperTerm, mode: str) -> tuple[PaperTerm, ...]:
    """A free index, as in |X_i| ≤ b, stands for every index, except in a case or the hypothesis of an induction."""
    if mode == "if" or (mode == "assume" and known.is_inductive):
        return ()
    names = (part for part in walk(relation) if part.kind == "name")
    indices = {x for name in names for x in name.parts if is_letter(x) and x.value in "ij"}
    return tuple(sorted(x for x in indices if x.value in stems_in(relation) and x.value not in known.introduced))


def shape_of_members(members: PaperTerm) -> str:
    if members.kind != "power" or not (r"\mathbb" in members.parts[0].value or members.parts[0].kind == "bracket"):
        return ""
    factors = members.parts[1].parts if members.parts[1].kind == "product" else ()
    return "matrix" if factors and factors[0].kind != "number" else "vector"  # as R^{2d} is


def is_within_span(fact: PaperStatement, claim: PaperTerm) -> bool:
    """Whether nothing shows that the claim has a member beyond X_1, …, X_k: X_0, X_{k+1}, or a sum up to n."""
    if not fact.span:
        return True
    (first,), (last,) = (each.parts for each in fact.span)

    def is_member(term: PaperTerm) -> bool:
        return term.kind == "name" and family_of(term) == family_of(fact.span[0])

    def is_outside(index: PaperTerm) -> bool:
        if index.kind == first.kind == "number":
            return float(index.value) < float(first.value)
        is_later = index.kind == "sum" and last in index.parts and all(x.kind != "negative" for x in index.parts)
        is_later |= index.kind == "product" and last in index.parts
        return is_later or (index != last and is_letter(index) and index.value in "nmN")

    indices = [part.parts[0] for part in walk(claim) if is_member(part)]
    for part in (each for each in walk(claim) if each.kind == "operator"):
        for where in (each for each in part.parts[1].parts if each[:2] == ("relation", "=")):
            if any(is_member(x) and x.parts == where.parts[:1] for x in walk(part.parts[0])):
                indices += [where.parts[1], *part.parts[2].parts]
    return not any(map(is_outside, indices))


def is_known(known: Knowledge, name: PaperTerm) -> bool:
    """Whether anything has been stated of it."""
    return any(
        part.kind == "name"
        and (
            part == name
            or family_of(part) == family_of(name)
            and any(x.value in INDEX_LETTERS | {"t"} for x in part.parts)
        )
        for fact in known.facts
        if name.value in fact.stems and fact.role != "noted"
        for part in walk(fact.term)
    )


def of_members(known: Knowledge, terms: Sequence[PaperTerm]) -> list[PaperStatement]:
    """What is said of a class holds of each letter that, in these terms, runs over that class alone."""
    classes: dict[PaperTerm, set[PaperTerm]] = {}
    for part in (part for term in terms for part in walk(term) if part.kind == "relation" and part.value == "in"):
        classes.setdefault(part.parts[0], set()).add(part.parts[1])
    found = ((x, known.classes.get(min(members))) for x, members in classes.items() if len(members) == 1)
    return [replace(fact, term=fact.term._replace(parts=(x, *fact.term.parts[1:]))) for x, fact in found if fact]


def keep_explained(known: Knowledge, own: list[PaperStatement], old: set[PaperStatement]) -> None:
    """In "let a = 2b, where b = 1", the second formula explains the b of the first, and starts no other b.

    `own` has what the sentence had said before that formula, and `old` all that was known then.
    """
    defined = {x.value for fact in known.facts if fact not in old for x in defined_by(fact.term.parts[0])}
    new = [fact for fact in known.facts if fact not in old]
    lost = [fact for fact in own if fact.is_hypothesis and fact not in known.facts]
    lost = [f for f in lost if not (f.is_definition and any(x.value in defined for x in defined_by(f.term.parts[0])))]
    if lost:
        known.facts = [fact for fact in known.facts if fact in old] + lost + new
