"""What `% bc: assume`, `% bc: define` and `assume=` say. They may be in the paper's LaTeX or in plain text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import sympy as sp

from boundcalc.checking.papers.premises import formulas, hypotheses
from boundcalc.checking.papers.premises.knowledge import Knowledge, PaperStatement
from boundcalc.checking.papers.results import PaperPremise
from boundcalc.errors import BoundcalcError
from boundcalc.expressions.assumptions import real
from boundcalc.expressions.declared.statements import FUNCTION_PROPERTIES, Declaration, ForAll
from boundcalc.expressions.printing.formats import to_latex
from boundcalc.syntax.document.passages import Manuscript, MathPassage, formula_of
from boundcalc.syntax.document.sources import TexToken, characters, tokens_of
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, stems_in
from boundcalc.syntax.document.translation.kinds import family_of
from boundcalc.syntax.grammar import is_latex
from boundcalc.syntax.reader import read_assumptions, read_definition
from boundcalc.syntax.survey import scope_of


def obey(known: Knowledge, word: str, text: str, tokens: Sequence[TexToken] | None, file: str, line: int) -> None:
    """`tokens` is the text with the paper's macros expanded."""
    tokens = tokens_of(text, file) if tokens is None else tokens
    is_own = is_latex(text) or "{" in text
    if word == "define":
        formula = _inline(tokens) if is_own else _spelled(_definition_in_latex(text), known)
        term = formulas.inline_term(formula, known)
        if term is None or term.value not in ("=", ":=") or formulas.head_of(term.parts[0]) is None:
            raise BoundcalcError("A definition is written name = … or name(x) = …")
        hypotheses.define(known, term.parts, PaperPremise(latex(term), file, line), (), rebind=False)
        return
    if is_own and not any(each.text in ("for", "random", "vector", "integer", *FUNCTION_PROPERTIES) for each in tokens):
        _assume(known, formulas.inline_term(_inline(tokens), known), (), (), file, line)
        return
    assumed = read_assumptions(text, scope_of([text]))
    for fact in (*assumed.facts, *(Declaration("integer", [real(name)]) for name in sorted(assumed.integers))):
        variables, conditions = list[PaperTerm](), list[PaperTerm]()
        while isinstance(fact, ForAll):
            x = real(fact.args[0].name)
            _, where, fact = (part.xreplace({fact.args[0]: x}) for part in fact.args)
            variables.append(_term(known, x))
            conditions += [_term(known, where)] * (where is not sp.true)
        if isinstance(fact, Declaration):
            _declare(known, fact, PaperPremise(to_latex(fact), file, line))
        else:
            _assume(known, _term(known, fact), tuple(conditions), tuple(variables), file, line)


def _inline(tokens: Sequence[TexToken]) -> MathPassage:
    return MathPassage(tuple(characters(each for each in tokens if each.text != "$")))


def _spelled(text: str, known: Knowledge) -> MathPassage:
    for letter, spelling in known.spellings.items():
        text = text.replace(letter, spelling)
    return formula_of(text)


def _definition_in_latex(text: str) -> str:
    found = read_definition(text)
    variables = ", ".join(to_latex(real(name)) for name in found.variables)
    return f"{to_latex(real(found.name))}{f'({variables})' * bool(variables)} = {to_latex(found.reading.expr)}"


def _term(known: Knowledge, expr: sp.Basic) -> PaperTerm:
    if expr is sp.true:
        return PaperTerm("and")
    term = formulas.inline_term(_spelled(to_latex(expr).replace(r"\text{ and }", ","), known), known)
    if term is None:
        raise BoundcalcError(f"{to_latex(expr)} cannot be read in a paper.")
    return term


def _assume(
    known: Knowledge,
    term: PaperTerm | None,
    conditions: tuple[PaperTerm, ...],
    variables: tuple[PaperTerm, ...],
    file: str,
    line: int,
) -> None:
    relations = [] if term is None else [term] if term.kind == "or" else list(formulas.relations_in(term))
    if not relations and term != PaperTerm("and"):
        raise BoundcalcError("A relation such as x <= y, or a declaration, is expected.")
    for relation in relations:
        source = PaperPremise(latex(relation), file, line)
        for x in formulas.subjects_of(relation):
            known.introduced.setdefault(x.value, 0)
        if variables or relation.kind == "or":
            known.add(PaperStatement(relation, "assumed", source, conditions, variables))
        else:
            hypotheses.assume(known, relation, source, "let")
        known.seen |= stems_in(relation)


def _declare(known: Knowledge, fact: Declaration, source: PaperPremise) -> None:
    names, word = [_term(known, x) for x in fact.symbols], fact.word
    stems = {x.value for x in names}
    if fact.args[3][:2] != (-sp.oo, sp.oo):
        raise BoundcalcError("In a paper, a property of a function takes no range.")
    known.introduced |= {stem: 0 for stem in stems if stem not in known.introduced}
    if word in ("vector", "matrix"):
        known.traits.shapes |= dict.fromkeys(map(family_of, names), word)
    known.traits.random |= stems if word == "random" else set()
    known.traits.parameters |= stems if word == "fixed" else set()
    known.functions |= stems if word == "function" or word in FUNCTION_PROPERTIES else set()
    known.traits.regular |= stems if word in FUNCTION_PROPERTIES else set()
    if word == "independent" and len(names) == 1 and is_letter(names[0]):
        names = [names[0]._replace(parts=(PaperTerm("name", "i"),))]
    if word in (*FUNCTION_PROPERTIES, "integer", "independent"):
        known.add(
            PaperStatement(
                PaperTerm("property", word, (*names, *(_term(known, x) for x in fact.args[2]))), "assumed", source
            )
        )


def spellings_in(manuscript: Manuscript) -> dict[str, str]:
    """Plain text has one epsilon, which is the one that the paper uses most."""
    items = (item for each in manuscript.passages if isinstance(each, tuple) for item in each)
    used = Counter(token.text for each in items if isinstance(each, MathPassage) for token in each.tokens)
    return {r"\varepsilon": r"\epsilon"} if used[r"\epsilon"] > used[r"\varepsilon"] else {}
