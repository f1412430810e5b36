"""The ranges that a paper's symbols usually have. They serve only where the paper states none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import sympy as sp

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.expressions.declared.statements import is_scalar
from boundcalc.expressions.declared.terms import DeclaredTerm
from boundcalc.syntax.document import signs
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex
from boundcalc.syntax.document.translation.kinds import Kinds

COUNTS = frozenset("nmdNMKT")
_POSITIVE = signs.commands("sigma epsilon varepsilon lambda eta gamma tau rho kappa") | set("BCLRcprt")
_POSITIVE_SEQUENCES = signs.commands("eta gamma kappa")


def has_stated_range(name: PaperTerm, facts: Iterable[PaperStatement]) -> bool:
    def is_range(fact: PaperStatement) -> bool:
        if fact.role == "defined":
            return fact.term.parts[0] == name
        sides = (part for side in fact.term.parts for part in (side, *side.parts[: side.value == "|"]))
        is_reals = fact.term.value == "in" and fact.term.parts[1].value in (r"\mathbb{N}", r"\mathbb{Z}")
        return (
            fact.role == "assumed"
            and fact.term.kind == "relation"
            and not fact.conditions
            and name in sides
            and not is_reals
            and _is_plain(fact.term)
        )

    return any(map(is_range, facts))


def _is_plain(relation: PaperTerm) -> bool:
    return relation.value == "in" or any(side.kind in ("number", "negative") for side in relation.parts)


def usual_range(name: PaperTerm, x: sp.Symbol) -> list[tuple[sp.Basic, str]]:
    """Each condition, with its LaTeX around a place for the name."""
    if is_letter(name) and name.value in COUNTS:
        return [(x >= 1, r"{} \ge 1")]
    if name.kind == "name" and name.value == r"\delta":
        return [(x > 0, "0 < {} < 1"), (x < 1, "0 < {} < 1")]
    is_positive = is_letter(name) and name.value in _POSITIVE or (name.value in ("C", "c") and name.kind == "name")
    return [(x > 0, "{} > 0")] * is_positive


def for_every_term(name: PaperTerm, facts: Iterable[PaperStatement], kinds: Kinds) -> str:
    """LaTeX for the usual sign of step sizes, Lipschitz constants and bounds with an index; or nothing."""
    is_usual = name.value in _POSITIVE_SEQUENCES and kinds.shape(name) == "scalar" and not kinds.is_drawn(name.value)
    is_usual &= kinds.shape(name._replace(parts=())) == "scalar"  # the entries of a vector have any sign
    sides = (side for fact in facts if fact.is_hypothesis and fact.term.kind == "relation" for side in fact.term.parts)
    quantities = (side.parts[0] if side[:2] == ("operator", r"\sum") else side for side in sides)
    is_stated = any(each.kind == "name" and each.value == name.value for each in quantities)
    written = name._replace(parts=tuple(PaperTerm("name", x) for x in "ijkl"[: len(name.parts)]))
    return rf"\text{{every }} {latex(written)} > 0" if is_usual and not is_stated else ""


def for_a_value(need: sp.Basic) -> Iterator[tuple[sp.Expr, bool]]:
    """The single quantities of a root's, a logarithm's or a denominator's argument, and whether 0 is excluded."""
    if not need.is_Relational or isinstance(need, sp.Eq):
        for part in need.args if isinstance(need, sp.Or | sp.And) else ():
            yield from for_a_value(part)
        return
    inside = need.lhs - need.rhs if isinstance(need, sp.Ne) else need.gts - need.lts
    terms = sp.Add.make_args(inside)
    if len(terms) == 1 or not any(term.could_extract_minus_sign() for term in terms):
        for factor in (factor for term in terms for factor in sp.Mul.make_args(term)):
            base, power = factor.as_base_exp()
            base = base.args[0] if isinstance(base, sp.Abs) else base
            is_single = (
                base.is_Symbol or isinstance(base, DeclaredTerm) or (isinstance(base, sp.Sum) and not is_scalar(base))
            )
            if is_single and not any(isinstance(x, sp.Dummy) for x in base.free_symbols):
                yield base, not isinstance(need, sp.Ge | sp.Le) or bool(power.is_negative)
