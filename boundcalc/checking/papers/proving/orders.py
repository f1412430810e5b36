"""Proofs of a link with O(·), Õ(·) or ≲, from links that have none.

O(g) is a quantity of size at most C|g|: on the left of a link any such, and on its right some such. So a side is a
plain part and a sum of orders, and a link says that a few quantities are each at most K times the right side's orders.
The premises say the same with one constant C, and K is sought among polynomials in C. For Õ, both may hide logarithms,
so what is known up to Õ shows only an Õ.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import sympy as sp

from boundcalc.checking.papers.premises.knowledge import PaperStatement
from boundcalc.checking.papers.premises.questions import Question
from boundcalc.checking.papers.proving.rewritten import RewritingProver
from boundcalc.checking.papers.proving.translated import (
    LinkProof,
    TranslatedProver,
    claims_a_gain,
    is_one_sided,
    uniformity,
)
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.checking.papers.settings import LinkSetting
from boundcalc.checking.time_limit import within
from boundcalc.errors import BoundcalcError
from boundcalc.prover.deduction import Deduction
from boundcalc.prover.verdict import Grounds, Verdict
from boundcalc.syntax.document.building import ONE, TWO, ZERO, relation, smaller_first, square
from boundcalc.syntax.document.terms import PaperTerm, latex, node, stems_in, walk
from boundcalc.syntax.document.translation.kinds import Kinds
from boundcalc.syntax.document.translation.translator import BIG_O, SOFT_O, is_order

_THREE = PaperTerm("number", "3")
_HIDDEN = PaperTerm("name", r"c^{\mathrm{hidden}}")
_C = node("power", _HIDDEN, TWO)  # a square, so that its sign is plain
_K = node("product", PaperTerm("number", "4096"), node("sum", ONE, _C, *(node("product", *[_C] * k) for k in (2, 3))))
_SHARES = 5  # of a link's time, so that some is left for the translation
_TIMES = (ZERO, PaperTerm("name", "t"))  # at these, Θ is a path of parameters or of kernels
_SMALL = (r"\epsilon", r"\varepsilon")
_METHOD = "the laws of orders"
_REASON = "Gather the orders of each side, and write the premises with one hidden constant. It is enough to show this."
_REGIME = PaperPremise("", "", 0)


class _NoOrder(Exception):
    """The term is no plain part with a sum of orders."""


class _Order(NamedTuple):
    of: PaperTerm
    is_soft: bool = False


class _Gathered(NamedTuple):
    plain: PaperTerm
    orders: tuple[_Order, ...] = ()


class _Bound(NamedTuple):
    """That a quantity, or its size if `is_two_sided`, is at most a constant times the sum of the `sizes`."""

    quantity: _Order
    sizes: tuple[_Order, ...]
    is_two_sided: bool


def by_orders(question: Question, translated: TranslatedProver) -> tuple[LinkSetting, LinkProof] | None:
    """The proof, and the setting of the one link to which this one comes down."""
    if is_order(question.claim):
        with suppress(_NoOrder, BoundcalcError, RecursionError):
            prover = _OrderProver(question, TranslatedProver(translated.seconds))
            return within(_SHARES * translated.seconds, prover.proof, lambda: None)
    return None


class _Expansion:
    """A side as a plain part and orders. These stand for all of its values if `is_any`, else for some of them."""

    def __init__(self, kinds: Kinds, is_any: bool) -> None:
        self._kinds, self._is_any = kinds, is_any

    def of(self, term: PaperTerm) -> _Gathered:
        kind, value, parts = term
        if not is_order(term):
            return _Gathered(term)
        if kind == "call" and len(parts) == 2 and not parts[0].parts:
            return self._order(parts[0].value, self.of(parts[1]))
        if kind == "sum" or kind == "guess":
            sides = [self.of(part) for part in parts]
            return _Gathered(_total([x.plain for x in sides]), tuple(each for x in sides for each in x.orders))
        if kind == "negative":
            inner = self.of(parts[0])
            return inner._replace(plain=_less(ZERO, inner.plain))
        if kind == "fraction" and not is_order(parts[1]):
            return self._product(self.of(parts[0]), _Gathered(node(kind, ONE, parts[1])))
        if kind == "product":
            return reduce(self._product, map(self.of, parts))
        if kind == "power" and parts[1] in (TWO, _THREE) and self._is_any:  # its factors are one quantity
            return reduce(self._product, [self.of(parts[0])] * int(parts[1].value))
        if (kind, value) == ("function", r"\sqrt") and (inner := self.of(parts[0])).plain == ZERO and self._is_any:
            roots = (x._replace(of=term._replace(parts=(_size(x.of, self._kinds),))) for x in inner.orders)
            return _Gathered(ZERO, tuple(roots))
        raise _NoOrder

    def _order(self, head: str, inner: _Gathered) -> _Gathered:
        is_known = head in (*BIG_O, *SOFT_O) or (head == r"\Theta" and self._is_any and inner.plain not in _TIMES)
        if not is_known or head in self._kinds.traits.mentions or inner.orders:
            raise _NoOrder
        return _Gathered(ZERO, (_Order(inner.plain, head in SOFT_O),))

    def _product(self, one: _Gathered, other: _Gathered) -> _Gathered:
        """A matrix or a vector may turn an order that it multiplies."""
        factors = (one.plain, other.plain, *(x.of for x in (*one.orders, *other.orders)))
        if any(self._kinds.shape(each) != "scalar" for each in factors):
            raise _NoOrder
        pairs = [(x, _Order(other.plain)) for x in one.orders]
        if self._is_any or not one.orders:
            pairs += [(x, y) for x in (_Order(one.plain), *one.orders) for y in other.orders]
        orders = (_Order(_times(x.of, y.of), x.is_soft or y.is_soft) for x, y in pairs)
        return _Gathered(_times(one.plain, other.plain), tuple(dict.fromkeys(x for x in orders if x.of != ZERO)))


def _bounds(link: PaperTerm, kinds: Kinds, is_premise: bool) -> Iterator[_Bound]:
    """Bounds that are enough for a link; or those that a premise gives, in which only a lone O on the left is any."""
    sign, (left, right) = link.value, link.parts
    if sign in (">~", "≍"):
        yield from _bounds(relation("<~", right, left), kinds, is_premise)
        yield from _bounds(relation("<~", left, right), kinds, is_premise) if sign == "≍" else ()
        return
    one, other = _Expansion(kinds, True).of(left), _Expansion(kinds, is_premise).of(right)
    if (
        is_premise
        and sign != ">="
        and one.plain == other.plain == ZERO
        and len(one.orders) == 1
        and not one.orders[0].is_soft
    ):
        one = _Gathered(_size(one.orders[0].of, kinds)) if left.kind == "call" and left.parts[0].value in BIG_O else one
    sizes: tuple[_Order, ...]
    if sign == "<~" and not other.orders and not (is_premise and one.orders) and kinds.shape(right) == "scalar":
        sizes, gap = (_Order(_size(right, kinds)),), one.plain
    elif sign in ("=", "<=", ">=") and other.orders:
        orders = other.orders + one.orders * is_premise
        sizes = tuple(dict.fromkeys(x._replace(of=_size(x.of, kinds)) for x in orders))
        gap = _less(other.plain, one.plain) if sign == ">=" else _less(one.plain, other.plain)
    else:
        raise _NoOrder
    if kinds.shape(gap) != "scalar" and (sign != "=" or kinds.shape(gap) != "vector"):
        raise _NoOrder
    yield from [_Bound(_Order(gap), sizes, sign in ("=", "<~") and not is_one_sided(link))] * (gap != ZERO)
    yield from (_Bound(x, sizes, True) for x in one.orders if not is_premise)


class _OrderProver:
    def __init__(self, question: Question, translated: TranslatedProver) -> None:
        traits = question.traits.copy()
        traits.parameters.add(_HIDDEN.value)
        terms = [fact.term for fact in question.facts if fact.term.kind == "relation"]
        self._kinds = Kinds(question.claim, terms, [], traits)
        self._question, self._translated = replace(question, traits=traits), translated
        self._plain = [fact for fact in question.facts if not is_order(fact.term)]
        self._origins: dict[PaperStatement, tuple[PaperStatement, ...]] = {}
        self._hard, self._soft = list[PaperStatement](), list[PaperStatement]()
        for fact in question.facts:
            if fact.term.kind == "relation" and is_order(fact.term):
                with suppress(_NoOrder):
                    self._learn(fact)

    def _learn(self, fact: PaperStatement) -> None:
        for (quantity, _), sizes, is_two_sided in _bounds(fact.term, self._kinds, True):
            smaller = [quantity] * (self._kinds.shape(quantity) == "scalar")
            if is_two_sided and (size := _size(quantity, self._kinds)) != quantity:
                smaller += [*(_less(ZERO, each) for each in smaller), size]
            for each in smaller:
                bound = relation("<=", each, _times(_C, _total([x.of for x in sizes])))
                new = replace(fact, term=bound, role="assumed" if fact.is_definition else fact.role)
                self._origins[new] = (fact,)
                is_soft = any(x.is_soft for x in sizes)
                if not is_soft:
                    self._chain(new)
                (self._soft if is_soft else self._hard).append(new)

    def _chain(self, fact: PaperStatement) -> None:
        """a ≤ Cb and b ≤ Cc give a ≤ Cc, since C may be raised once more."""
        for old in list(self._hard):
            is_alike = (old.conditions, old.variables, old.on_event) == (fact.conditions, fact.variables, fact.on_event)
            if is_alike and old.term.parts[1] == _times(_C, fact.term.parts[0]):
                self._hard.append(new := replace(fact, term=relation("<=", old.term.parts[0], fact.term.parts[1])))
                self._origins[new] = self._origins[old] + self._origins[fact]

    def proof(self) -> tuple[LinkSetting, LinkProof] | None:
        claim = _without_matched(self._question.claim)
        if not is_order(claim):
            setting = self._setting(claim, [])
            found = self._rewritten(setting) or self._translated.widely(setting)
            return (setting, found) if found else None
        if claims_a_gain(claim):
            return None
        bounds, proofs = list(_bounds(claim, self._kinds, False)), list[LinkProof]()
        for bound in bounds:
            if not (parts := self._bounded(bound)):
                return None
            proofs += parts
        larger = {"<~": claim.parts[1:], ">~": claim.parts[:1], "≍": claim.parts}.get(claim.value, ())
        signs = [self._not_negative(each) for each in larger if _size(each, self._kinds) != each]
        if not bounds or None in signs:
            return None
        sizes = (_size(x.quantity.of, self._kinds) if x.is_two_sided else x.quantity.of for x in bounds)
        whole = relation("<=", _total([*sizes]), _big_o(_total([x.of for x in bounds[0].sizes])))
        setting = self._setting(claim if claim.value == "≍" else whole, [])
        return setting, self._joined([*proofs, *filter(None, signs)], setting.reading.expr)

    def _not_negative(self, term: PaperTerm) -> LinkProof | None:
        """The larger side of ≲ is taken to be so, if it is written with no minus."""
        goal = relation(">=", term, ZERO)
        if (found := self._rewritten(self._setting(goal, []))) or any(x.kind == "negative" for x in walk(term)):
            return found
        if self._rewritten(self._setting(relation("<=", term, ZERO), [])):
            return None
        return self._rewritten(self._setting(goal, [PaperStatement(goal, "assumed", _REGIME)]))

    def _joined(self, proofs: list[LinkProof], claim: sp.Basic) -> LinkProof:
        statements = tuple(x for proof in proofs for each in proof.statements for x in self._origins.get(each, (each,)))
        needs = [need for proof in proofs for need in proof.needs]
        needs += (latex(each.term) for each in statements if each.source is _REGIME)
        needs += uniformity(statements)
        parts = tuple(part for proof in proofs if (part := proof.verdict.proof) is not None)
        methods = (word for proof in proofs for word in proof.verdict.method.split("; "))
        grounds = Grounds.of(Deduction(claim, _METHOD, _REASON, premises=parts), ())
        verdict = Verdict("proved", claim, "; ".join(dict.fromkeys([_METHOD, *methods])), grounds=grounds)
        return LinkProof(verdict, statements, tuple(dict.fromkeys(needs)))

    def _bounded(self, bound: _Bound) -> list[LinkProof]:
        """The proofs that together give it, if they are found."""
        (quantity, is_soft), kinds = bound.quantity, self._kinds
        soft = [x.of for x in bound.sizes if x.is_soft]
        choices = [([x.of for x in bound.sizes], self._hard)] * (not is_soft)
        choices += [(soft, self._hard + self._soft)] * bool(soft and (is_soft or self._soft))
        size = _size(quantity, kinds) if bound.is_two_sided else quantity
        for sizes, facts in choices:
            has_square = any(square(size) in fact.term.parts for fact in (*self._plain, *facts))
            for small, large in [*[(square(size), square(_total(sizes)))] * has_square, (size, _total(sizes))]:
                if found := self._with_constant(small, large, facts):
                    return [found]
            is_signed = size != quantity and kinds.shape(quantity) == "scalar"
            if is_signed and (above := self._with_constant(quantity, _total(sizes), facts)):
                below = self._rewritten(self._setting(relation(">=", quantity, ZERO), []))
                if below := below or self._with_constant(_less(ZERO, quantity), _total(sizes), facts):
                    return [above, below]
        for sizes, _ in choices[:1]:  # the constant that is found here may be any function of the premises' own
            goal = relation("<=", size, _big_o(_total(sizes)))
            stated = list(dict.fromkeys(x for each in self._hard for x in self._origins[each]))
            regime = _regime(self._question, goal)
            if (regime or goal != self._question.claim) and (
                found := self._translated.widely(self._setting(goal, stated + regime))
            ):
                return [found]
        return []

    def _with_constant(self, small: PaperTerm, large: PaperTerm, facts: list[PaperStatement]) -> LinkProof | None:
        has_parts = any(part.kind in ("operator", "mean", "norm") for part in walk(large))
        for constant, known in [
            *[(_C, facts)] * bool(facts),
            (_K, facts),
            *[(ONE, list[PaperStatement]())] * has_parts,
        ]:
            if found := self._rewritten(self._setting(relation("<=", small, _times(constant, large)), known)):
                return found
        return None

    def _rewritten(self, setting: LinkSetting) -> LinkProof | None:
        prover = RewritingProver(setting, self._translated)
        return prover.as_a_whole() or (None if _HIDDEN.value in stems_in(setting.term) else prover.by_parts())

    def _setting(self, goal: PaperTerm, facts: Sequence[PaperStatement]) -> LinkSetting:
        return LinkSetting(replace(self._question, claim=goal, facts=(*self._plain, *facts)))


def _regime(question: Question, goal: PaperTerm) -> list[PaperStatement]:
    """0 < ε ≤ 1, as far as it is not stated, for an ε that is no more than said to be positive or below a number."""
    found, traits = list[PaperTerm](), question.traits
    for stem in sorted(stems_in(goal).intersection(_SMALL) - traits.random - traits.mentions.keys()):
        x = PaperTerm("name", stem)
        stated = [fact.term for fact in question.facts if fact.role == "assumed" and stem in fact.stems]
        pairs = [smaller_first(each) for each in stated if each.value[:1] in ("<", ">")]
        below = [pair for pair in pairs if pair[0] == x and _is_positive_number(pair[1])]
        if x in walk(goal) and len(below) + pairs.count((ZERO, x)) == len(stated):
            found += [relation(">", x, ZERO)] * ((ZERO, x) not in pairs) + [relation("<=", x, ONE)] * (not below)
    return [PaperStatement(each, "assumed", _REGIME) for each in found]


def _is_positive_number(term: PaperTerm) -> bool:
    return all(each.kind in ("number", "fraction") and each != ZERO for each in walk(term))


def _without_matched(link: PaperTerm) -> PaperTerm:
    """A term such as 1/poly(n) on the right may be taken for the one that is written alike on the left."""
    left, right = ([*side.parts] if side.kind == "sum" else [side] for side in link.parts)
    for each in list(left) if link.value in ("=", "<=", ">=") else ():
        is_big_o = any(x.kind == "call" and x.parts[0].value in (*BIG_O, *SOFT_O) for x in walk(each))
        if each in right and is_order(each) and not is_big_o:
            left.remove(each)
            right.remove(each)
    return link._replace(parts=(_total(left), _total(right)))


def _size(term: PaperTerm, kinds: Kinds) -> PaperTerm:
    """Its absolute value or its length, with no bars around what is plainly not negative."""
    kind, value, parts = term
    if kinds.shape(term) != "scalar":
        if kinds.shape(term) != "vector":
            raise _NoOrder
        return PaperTerm("norm", "2", (term,))
    is_square = kind == "power" and parts[1] == TWO
    if is_square or kind in ("number", "norm") or value in ("|", r"\sqrt", r"\exp"):
        return term
    if kind in ("product", "fraction", "sum") and all(kinds.shape(part) == "scalar" for part in parts):
        inner = term._replace(parts=tuple(_size(part, kinds) for part in parts))
        if kind != "sum" or inner == term:
            return inner
    if (kind, value) in (("operator", r"\sum"), ("mean", "E")) and _size(parts[0], kinds) == parts[0]:
        return term
    return PaperTerm("bracket", "|", (term,))


def _big_o(term: PaperTerm) -> PaperTerm:
    return node("call", PaperTerm("name", "O"), term)


def _total(terms: list[PaperTerm]) -> PaperTerm:
    terms = [each for each in terms if each != ZERO]
    return node("sum", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def _less(one: PaperTerm, other: PaperTerm) -> PaperTerm:
    return one if other == ZERO else _total([one, node("negative", other)])


def _times(one: PaperTerm, other: PaperTerm) -> PaperTerm:
    if ZERO in (one, other):
        return ZERO
    return other if one == ONE else one if other == ONE else node("product", one, other)
