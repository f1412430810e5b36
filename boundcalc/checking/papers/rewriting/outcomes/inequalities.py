"""Inequalities between numbers at one outcome, and whether some of them contradict each other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise

from boundcalc.checking.papers.proving.signs import NONNEGATIVE, POSITIVE, UNSIGNED, PlainSign
from boundcalc.checking.papers.rewriting.combination import SIGNS, KnownGap, combination
from boundcalc.checking.papers.rewriting.equations import outer_parts
from boundcalc.checking.papers.rewriting.forms.normal_form import NormalForms
from boundcalc.checking.papers.rewriting.forms.polynomials import TooLarge
from boundcalc.checking.papers.rewriting.laws.site import LawSite, Rewritten, because
from boundcalc.checking.papers.rewriting.scopes import Enclosing, parts_with_scopes
from boundcalc.syntax.document.building import ONE, ZERO, larger_first, relation
from boundcalc.syntax.document.terms import ORDERS, PaperTerm, latex, node
from boundcalc.syntax.document.translation.kinds import Kinds

OPPOSITE_ORDERS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_SPLITS, _MOST_TARGETS = 3, 3


def is_inequality(event: PaperTerm, kinds: Kinds) -> bool:
    """Words that were not read, as in "x > 0 for some i", are no factor of a side."""
    if event.kind != "relation" or event.value not in ORDERS:
        return False
    last = event.parts[-1].parts[-1:] if event.parts[-1].kind == "product" else ()
    has_words = any(x.kind in ("name", "unknown") and re.match(r"\\text|\\mathrm\{[a-z]{2}", latex(x)) for x in last)
    return not has_words and {*map(kinds.shape, event.parts)} == {"scalar"}


def slack(inequality: PaperTerm) -> PaperTerm:
    large, small = larger_first(inequality)
    return node("sum", large, node("negative", small))


def signed_parts(
    term: PaperTerm, is_positive: Callable[[PaperTerm], bool], sign: int = 1
) -> Iterator[tuple[PaperTerm, int]]:
    """The parts in which it is affine, each with the sign of its coefficient."""
    yield term, sign
    kind, _, parts = term
    for at, part in enumerate(parts if kind in ("sum", "negative", "guess", "product", "fraction") else ()):
        others = parts[:at] + parts[at + 1 :] if kind in ("product", "fraction") else ()
        if (kind, at) != ("fraction", 1) and all(map(is_positive, others)):
            yield from signed_parts(part, is_positive, -sign if kind == "negative" else sign)


def replaced(term: PaperTerm, old: PaperTerm, new: PaperTerm) -> PaperTerm:
    """Wherever it stands under no operator."""
    outer = {at for at, scope in parts_with_scopes(term, Enclosing()) if scope == Enclosing()}
    parts = tuple(replaced(part, old, new) if at in outer else part for at, part in enumerate(term.parts))
    return new if term == old else term._replace(parts=parts)


def is_numeric(each: PaperTerm, kinds: Kinds) -> bool:
    """Whether it is an equation or an inequality between two finite numbers."""
    is_real = is_inequality(each._replace(value="<") if each.value == "=" else each, kinds)
    return is_real and not any(part[:2] == ("constant", r"\infty") for part in outer_parts(each))


class Inequalities:
    """They are only added up, so what is supposed of the outcome never meets a condition of the paper's."""

    def __init__(self, site: LawSite) -> None:
        def sign_of(name: PaperTerm) -> PlainSign:
            if not site.is_met(relation(">=", name, ZERO)):
                return PlainSign(UNSIGNED)
            return PlainSign(POSITIVE if site.is_met(relation(">", name, ZERO)) else NONNEGATIVE)

        self._kinds, self._forms = site.kinds, NormalForms(site.kinds, cache(sign_of), site.is_euclidean)
        self._ranges = {each: because() for each in site.around.ranges if is_numeric(each, site.kinds)}

    def grounds(self) -> Rewritten:
        return because(presumed=self._forms.presumed)

    def contradiction(
        self, own: list[PaperTerm], known: Mapping[PaperTerm, Rewritten], splits: int = 0
    ) -> Rewritten | None:
        """The grounds of the known ones that it takes. A part that is defined by cases is split into them."""
        with suppress(TooLarge, ZeroDivisionError):
            given = {**self._ranges, **known, **dict.fromkeys(own, because())}
            gaps = {each: KnownGap(self._forms.gap(each), SIGNS[each.value], why) for each, why in given.items()}
            for target in [each for each in own if each.value != "="][-_MOST_TARGETS:]:
                goal = self._forms.gap(target._replace(value=OPPOSITE_ORDERS[target.value]))
                others = [gap for each, gap in gaps.items() if each != target]
                needed = combination(self._forms.ring, goal, ">" if "=" in target.value else ">=", others)
                if needed is not None:
                    return because(*(gap.reason for gap in needed))
        for part in (x for each in own for x in outer_parts(each) if splits < _MOST_SPLITS):
            if cases := _cases(part, self._kinds):
                return all_of(
                    self.contradiction(
                        [*conditions, *(replaced(each, part, value) for each in own)],
                        {replaced(each, part, value): why for each, why in known.items()},
                        splits + 1,
                    )
                    for value, conditions in cases
                )
        return None


def all_of(cases: Iterator[Rewritten | None]) -> Rewritten | None:
    grounds = because()
    for found in cases:
        if found is None:
            return None
        grounds += found
    return grounds


def _chained(condition: PaperTerm) -> tuple[PaperTerm, ...]:
    """The links of a < x < b. In x < a, x > b, the comma may be an "or"."""
    is_chain = condition.kind == "and" and all(a.parts[-1:] == b.parts[:1] for a, b in pairwise(condition.parts))
    return condition.parts if is_chain else (condition,)


def _cases(term: PaperTerm, kinds: Kinds) -> list[tuple[PaperTerm, list[PaperTerm]]]:
    """Each value that it may have, with inequalities that hold there. Bars around a set give its size."""
    kind, value, parts = term
    if kind == "indicator" and is_inequality(event := parts[0], kinds):
        term = node("cases", node("list", ONE, event), node("list", ZERO))
    if term.kind == "cases" and all(kinds.shape(row.parts[0]) == "scalar" for row in term.parts):
        stated = [x for row in term.parts for x in row.parts[1:] if is_inequality(x, kinds) and len(row.parts) == 2]
        otherwise = [each._replace(value=OPPOSITE_ORDERS[each.value]) for each in stated]
        rows = [[x for each in row.parts[1:] for x in _chained(each)] for row in term.parts]
        return [
            (row.parts[0], [x for x in conditions or otherwise if is_numeric(x, kinds)])
            for row, conditions in zip(term.parts, rows, strict=True)
        ]
    if kind not in ("bracket", "function") or any(kinds.shape(part) != "scalar" for part in parts):
        return []
    if value == "|" and len(parts) == 1 and not (x := parts[0]).value.startswith(r"\mathcal"):
        return [(x, [relation(">=", x, ZERO)]), (node("negative", x), [relation("<", x, ZERO)])]
    if value in (r"\max", r"\min") and len(parts) == 2:
        sign = ">=" if value == r"\max" else "<="
        return [(one, [relation(sign, one, other)]) for one, other in (parts, parts[::-1])]
    return []
