"""The facts about one goal: the premises that bear on it, and the instances of laws that have been admitted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import TypeVar

import sympy as sp

from boundcalc.algebra.budget import Budget
from boundcalc.expressions.declared.statements import Implication, Member
from boundcalc.expressions.declared.terms import ClassSup, Mean, Probability, Variance
from boundcalc.objects.context import Context, Premise
from boundcalc.objects.definedness import needs
from boundcalc.objects.laws.instance import Instance, Occurrences
from boundcalc.objects.normal_form import as_written, normal
from boundcalc.objects.operators import OPERATORS, Operator
from boundcalc.objects.proofs import ASSUMED, Fact, LawProof
from boundcalc.objects.scalars import with_closed_forms
from boundcalc.objects.terms import atoms_of, closed_parts, each_of, every, is_unbounded, opposite, put
from boundcalc.objects.unification import FAILURES

_MOST_ATOMS, _MOST_FACTS = 60, 260
Item = TypeVar("Item")
SideProver = Callable[[sp.Basic, Context], LawProof | None]


class Saturation:
    """A goal that is not `stated` by the user may hold a mean that is not known to be finite."""

    def __init__(
        self, written: sp.Basic, goal: sp.Basic, context: Context, budget: Budget, stated: bool = True
    ) -> None:
        self.goal, self.context, self.budget = goal, context, budget
        self.facts: list[Fact] = []
        self._atoms: dict[sp.Basic, None] = {}
        self._written: dict[tuple[Operator, sp.Expr], None] = {}
        self._finite: set[sp.Basic] = set()
        self._offspring: set[tuple[sp.Basic, sp.Basic]] = set()
        self._seen: set[Instance | sp.Basic] = set()
        self._notice(written, goal)
        if not stated:
            self._finite.clear()
        for premise in _connected(goal, context):
            if premise.is_ground:
                uses = (premise.origin,) * (premise.origin is not None)
                self.facts.append(Fact(premise.statement, sp.true, LawProof(premise.statement, ASSUMED, uses=uses)))
                self._seen.add(premise.statement)
                finite = set(self._finite)
                self._notice(premise.statement if premise.origin is None else premise.origin, premise.statement)
                if premise.origin is None and not stated:
                    self._finite = finite

    def occurrences(self) -> Occurrences:
        sets = frozenset(self._finite), frozenset(self._offspring)
        return Occurrences(self.context, tuple(self._atoms), tuple(self._written), self.goal, *sets)

    def _notice(self, written: sp.Basic, statement: sp.Basic) -> None:
        outer = atoms_of(statement)
        inner = (part for atom in outer if not isinstance(atom, OPERATORS) for part in closed_parts(atom))
        for atom in (*outer, *inner):
            if len(self._atoms) < _MOST_ATOMS:
                self._atoms[atom] = None
        for term in atoms_of(written):
            if isinstance(term, (*OPERATORS, Probability, Variance)) and term not in self._atoms:
                with suppress(*FAILURES):
                    self._written[as_written(term, self.context)] = None
        self._take_for_finite(written)

    def _take_for_finite(self, written: sp.Basic) -> None:
        for term in atoms_of(written):
            if isinstance(term, Mean | Variance | ClassSup):
                with suppress(*FAILURES):
                    mean = normal(Mean(*term.args) if isinstance(term, Variance) else term, self.context)
                    self._finite.add(mean.as_coeff_Add()[1].as_coeff_Mul()[1])

    def _may_be_infinite(self, statement: sp.Basic) -> bool:
        """Whether it brings in a term that the laws would wrongly take for finite.

        That is the mean of what may be infinite at an outcome, or a supremum over what may be an empty part of a class.
        """
        risky = [mean for mean in statement.atoms(Mean) if any(map(is_unbounded, sp.preorder_traversal(mean)))]
        if not all(any(atom.has(mean) for atom in self._atoms) for mean in risky):
            return True
        return bool(new := _conditions(statement)) and not new <= _conditions(sp.Tuple(*self._atoms))

    def admit(self, instances: Iterable[Instance], prove: SideProver, notice: bool = True, again: bool = False) -> bool:
        """Add each instance whose side goals are proved. Whether any was new. `again` retries earlier ones."""
        before = len(self.facts)
        for instance in until_failure(instances):
            if (again or instance not in self._seen) and len(self.facts) < _MOST_FACTS:
                self._seen.add(instance)
                self.budget.spend(2)
                with suppress(*FAILURES):
                    if (fact := self._fact(instance, prove)) is not None:
                        self.facts.append(fact)
                        if notice:
                            new = [atom for atom in atoms_of(fact.statement) if atom not in self._atoms]
                            self._offspring.update(product(instance.uses, new))
                            self._notice(sp.true, fact.statement)
        return len(self.facts) > before

    def _fact(self, instance: Instance, prove: SideProver) -> Fact | None:
        context = self.context
        conditions = [normal(part, context) for part in each_of(instance.guard)]
        if any(context.is_evident(opposite(part)) for part in conditions if part.is_Relational):
            return None
        conclusion = normal(instance.conclusion, context)
        if (key := (conclusion, *conditions)) in self._seen or conclusion in self._seen:
            return None
        if conclusion.is_Relational and conclusion.lhs == conclusion.rhs and not isinstance(conclusion, sp.Lt | sp.Gt):
            return None
        parts, hidden = list[LawProof](), list[LawProof]()
        if self._may_be_infinite(sp.Tuple(conclusion, *conditions)):  # an assumption vouches for it, where it speaks
            speaks = every(*(part for part in conditions if not self._may_be_infinite(part)))
            if instance.name != ASSUMED or (proof := prove(speaks, context)) is None:
                return None
            hidden.append(proof)
        for goal, where in instance.side_goals:
            if (proof := prove(goal, where)) is None:
                return None
            is_trivial = goal is sp.true or (goal.is_Relational and goal.lhs == goal.rhs)  # it only has a value
            (hidden if is_trivial else parts).append(proof)
        for need, where in needs(sp.Tuple(instance.guard, instance.conclusion), context):
            if where is context:
                conditions.append(normal(need, context))
            elif (proof := prove(need, where)) is None:
                return None
            else:
                hidden.append(proof)
        self._seen.add(key)
        guard = every(*(part for part in conditions if not _is_plain_truth(part, context)))
        if instance.name == ASSUMED and guard is sp.true:
            self._take_for_finite(instance.conclusion)
        shown = instance.conclusion if guard is sp.true else Implication(guard, instance.conclusion)
        reason = f"By {instance.name}" + (", since {0} at each point." if parts else ".")
        if instance.name == ASSUMED:
            reason = "By the assumption {0}." if instance.uses else "By a hypothesis."
        is_cited = instance.name == ASSUMED
        formulas = instance.uses[:1] if is_cited else (sp.Tuple(*(part.statement for part in parts)),) * bool(parts)
        proof = LawProof(
            shown, instance.name, reason, formulas, tuple(parts), instance.uses, tuple(hidden), is_law=True
        )
        return Fact(with_closed_forms(conclusion, context), guard, proof, instance.expands)


def _conditions(expr: sp.Basic) -> set[sp.Basic]:
    """Those of its suprema over a part of a class, on variables that are named by their place."""
    return {
        put(term.args[2], {x: sp.Symbol(f"<{place}>") for place, x in enumerate(term.bound_symbols)})
        for term in expr.atoms(ClassSup)
        if not all(isinstance(part, Member) for part in each_of(term.args[2]))
    }


def _is_plain_truth(condition: sp.Basic, context: Context) -> bool:
    is_trivial = isinstance(condition, sp.Eq | sp.Le | sp.Ge) and condition.lhs == condition.rhs
    return (is_trivial and not any(map(is_unbounded, atoms_of(condition)))) or context.is_evident(condition)


def until_failure(items: Iterable[Item]) -> Iterator[Item]:
    with suppress(*FAILURES):
        yield from items


def _connected(goal: sp.Basic, context: Context) -> list[Premise]:
    """The premises that share a symbol with the goal, directly or through others: the nearest first."""
    reached, found = set(goal.free_symbols), dict[Premise, None]()
    links = [each.free_symbols for each in context.declarations if each.word == "lipschitz"]
    while more := [p for p in context.premises if p not in found and not reached.isdisjoint(p.statement.free_symbols)]:
        found |= dict.fromkeys(more)
        reached.update(*(premise.statement.free_symbols for premise in more))
        reached.update(*(link for link in links if link & reached))
    is_open = goal is sp.false or bool(links)
    classes = {each.args[1] for each in goal.atoms(Member)}

    def is_wanted(premise: Premise) -> bool:
        is_of_a_class = isinstance(premise.statement, Member) and premise.statement.args[1] in classes
        return is_open or premise.origin is None or is_of_a_class

    return [*found, *(p for p in context.premises if p not in found and is_wanted(p))]
