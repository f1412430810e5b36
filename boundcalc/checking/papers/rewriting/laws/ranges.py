"""What runs under an operator and what its range depends on, as the laws need to know it."""

from __future__ import annotations

from boundcalc.checking.papers.rewriting.dependence import hidden_in, is_plainly_random, running_in
from boundcalc.syntax.document.terms import PaperTerm, is_letter, node, stems_in
from boundcalc.syntax.document.translation.kinds import Kinds, has_drawn_norm


def over(operator: PaperTerm, body: PaperTerm) -> PaperTerm:
    return operator._replace(parts=(body, *operator.parts[1:]))


def running(operator: PaperTerm) -> frozenset[str]:
    return frozenset(x.value for x in running_in(operator.parts[1]))


def is_explicit(operator: PaperTerm) -> bool:
    """Whether its body shows the letters that run. Else it may move any name, as a supremum over θ moves its parts."""
    variables = running_in(operator.parts[1])
    return bool(variables) and all(map(is_letter, variables)) and running(operator) <= stems_in(operator.parts[0])


def range_of(operator: PaperTerm, kinds: Kinds) -> frozenset[str]:
    """The stems on which its range or its law depends."""
    limits = node("list", *operator.parts[1:])
    stems = stems_in(limits) - (running(operator) if operator.kind == "operator" else frozenset())
    return stems | kinds.traits.behind(stems) | hidden_in(limits, frozenset(kinds.bound), kinds.traits)


def is_fixed(operator: PaperTerm, kinds: Kinds) -> bool:
    """Whether it runs over the same plain values at every outcome."""
    is_plain = not any(is_plainly_random(stem, kinds.traits) for stem in running(operator))
    is_plain &= not has_drawn_norm(operator.parts[1])
    return is_plain and all(map(kinds.is_parameter, range_of(operator, kinds)))
