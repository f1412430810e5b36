"""What the names of one link and its premises are: bound or free, and random or not.

To take a constant for random costs only a proof, while the opposite would prove E[X²] = E[X]². So where a mean occurs,
every name is random unless it is plainly a parameter.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from boundcalc.syntax.document import signs
from boundcalc.syntax.document.terms import PaperTerm, is_letter, latex, node, stems_in, variables_in, walk
from boundcalc.syntax.document.translation.matrices import is_capital
from boundcalc.syntax.document.translation.shapes import Family as Family
from boundcalc.syntax.document.translation.shapes import Shapes
from boundcalc.syntax.document.translation.shapes import family_of as family_of
from boundcalc.syntax.document.translation.shapes import is_identity as is_identity
from boundcalc.syntax.document.translation.shapes import is_linear_operator as is_linear_operator
from boundcalc.syntax.document.translation.shapes import values_of as values_of

INDEX_LETTERS = frozenset("ijklmn")
_PARAMETERS = signs.commands("delta lambda alpha eta gamma rho kappa sigma epsilon varepsilon mu")
_PARAMETERS |= set("ijklmntdpqcKCLBM")
_VARIABLES = signs.commands("xi zeta omega") | set("xyzwfghXYZWUVSNRG")
_ITERATES = signs.commands("theta ell") | set("nruv")


@dataclass
class NameTraits:
    """What is said of the stems. `mentions` has those of each definition, and `inputs` those outside its means."""

    shapes: dict[Family, str] = field(default_factory=dict)
    random: set[str] = field(default_factory=set)
    parameters: set[str] = field(default_factory=set)
    regular: set[str] = field(default_factory=set)  # functions with a stated property, which are not random
    mentions: dict[str, frozenset[str]] = field(default_factory=dict)
    inputs: dict[str, frozenset[str]] = field(default_factory=dict)
    matrices: frozenset[str] = frozenset()  # those that may be matrices, by their use anywhere in the paper
    varying: frozenset[str] = frozenset()  # in a part of a link: those that vary with what stands around that part
    dimensions: dict[Family, tuple[PaperTerm, ...]] = field(default_factory=dict)  # (d,) or (rows, columns)
    complex: set[str] = field(default_factory=set)  # the formula language has no such numbers
    counted: set[str] = field(default_factory=set)  # the letters that have run as in t = 1, …, T
    events: set[str] = field(default_factory=set)
    signs: frozenset[str] = frozenset()  # those that are called Rademacher variables anywhere in the paper
    functions: frozenset[str] = frozenset()  # those that the text has declared as such

    def copy(self) -> NameTraits:
        return NameTraits(*(each.copy() for each in vars(self).values()))

    def forget(self, stem: str) -> None:
        self.shapes = {family: shape for family, shape in self.shapes.items() if family[0] != stem}
        self.dimensions = {
            family: sizes
            for family, sizes in self.dimensions.items()
            if family[0] != stem and not any(stem in stems_in(each) for each in sizes)
        }
        for each in self.random, self.parameters, self.regular, self.complex, self.events:
            each.discard(stem)
        self.mentions.pop(stem, None)
        self.inputs.pop(stem, None)

    def behind(self, stems: frozenset[str]) -> frozenset[str]:
        """The stems that these are defined by, directly or not."""
        found, pending = set[str](), list(stems)
        while pending:
            more = self.mentions.get(pending.pop(), frozenset()) - found
            found |= more
            pending += more
        return frozenset(found)


def label_of(mean: PaperTerm) -> str:
    """Two means with one label are taken over the same law."""
    return f"{'P' * (mean.value == 'M')}{latex(mean.parts[1])}|{latex(mean.parts[2])}"


def outside_means(term: PaperTerm) -> frozenset[str]:
    if term.kind == "mean":
        return frozenset({"?"} if term.value == "M" or label_of(term) != "|" else ())
    inner = frozenset[str]().union(*map(outside_means, term.parts))
    return (inner | {term.value} if term.kind == "name" else inner | {"?"} if term.kind == "unknown" else inner) & (
        stems_in(term) | {"?"}
    )


def is_estimate(stem: str) -> bool:
    return bool(re.search(r"\\(?:hat|bar|tilde)|ERM|erm\b", stem))


def is_continuum(members: PaperTerm) -> bool:
    """Whether it is written with an interval, a sphere, or the real or complex numbers."""
    is_interval = any(x.kind == "bracket" and x.value[0] in "([" and len(x.parts) == 2 for x in walk(members))
    return is_interval or bool(re.search(r"\\mathbb\{[RCS]", latex(members)))


def is_count(x: PaperTerm, statement: PaperTerm, traits: NameTraits) -> bool:
    """Whether "for all x" is said of integers alone. Where x is an index, whatever stands in its place is one too."""
    is_index = any(x in part.parts for part in walk(statement) if part.kind == "name")
    return (x.value in INDEX_LETTERS or x.value in traits.counted) and not is_index


def runs_over_integers(operator: PaperTerm, variable: PaperTerm) -> bool:
    if operator.value in (r"\sum", r"\prod", r"\bigcup", r"\bigcap") and variable.value in "sta":
        return True
    return variable.value in INDEX_LETTERS or (operator.value != r"\int" and bool(operator.parts[2].parts))


class Kinds(Shapes):
    """`main` is the label of the mean that is taken for the expectation; any other is an operator of its own.

    `written` has more terms that show the shapes of names, such as the link before its definitions were put in.
    """

    def __init__(
        self,
        link: PaperTerm,
        terms: Sequence[PaperTerm],
        variables: Sequence[PaperTerm],
        traits: NameTraits,
        written: Sequence[PaperTerm] = (),
    ) -> None:
        self.traits = traits
        parts = [part for term in (link, *terms) for part in walk(term)]
        binders = [(part, x) for part in parts if part.kind == "operator" for x in variables_in(part.parts[1])]
        self.bound = {x.value for _, x in binders} | {x.value for x in variables}
        real = {x.value for part, x in binders if not runs_over_integers(part, x)}
        real |= {x.value for x in variables if x.value not in INDEX_LETTERS | {"t", "s"}}
        self.families: dict[Family, bool] = {}  # of those whose indices vary: whether the indices are integers
        for name in (part for part in parts if part.kind == "name" and part.parts):
            if varying := self.bound & frozenset().union(*map(stems_in, name.parts)):
                self.families[family_of(name)] = self.families.get(family_of(name), True) and not varying & real
        means = [part for part in walk(link) if part.kind == "mean" and part.value != "M"]
        self.main = next((label_of(each) for each in means if self.bound.isdisjoint(_label_stems(each))), None)
        self.norms = {part.value or "2" for part in walk(link) if part.kind == "norm"}  # their subscripts
        self._indices = {x.value for part in parts if part.kind == "name" for x in part.parts if is_letter(x)}
        self._members = {part.parts[0].value for part in parts if part.kind == "relation" and part.value == "in"}
        memberships = [part.parts for part in parts if part[:2] == ("relation", "in")]
        self._spaces = [(x, space.parts[1]) for x, space in memberships if space.kind == "power"]
        self.called = {part.parts[0].value for part in parts if part.kind == "call"}
        has_mean = any(part.kind == "mean" for part in walk(link))
        self._outside = outside_means(link) if has_mean else frozenset()
        self._drawn = {x.value for each in means for x in drawn_by(each)}
        self._drawn |= {
            stem for each in means if len(stems := stems_in(each.parts[0])) == 1 for stem in stems
        } - self.bound
        self._drawn |= {part.value for part in walk(link) if _is_process(part)} - traits.inputs.keys()
        self._drawn |= _stopping_times(link) if has_mean else set()
        self._drawn -= traits.parameters
        numbers = traits.parameters - {x.value for x, members in memberships if _is_abstract(members)}
        super().__init__((link, *written, *terms), traits.shapes, numbers, traits.random, traits.matrices)
        self.subvectors = self._subvectors([*parts, *walk(node("list", *written))])
        self._drawn |= {stem for each in means for stem in self._only_draws(each)} - traits.parameters

    def _subvectors(self, parts: list[PaperTerm]) -> set[PaperTerm]:
        """The names such as x_S that surely are parts of x, and not what a method makes of a sample or a model S.

        They are no estimates, none of their family is defined for itself, and the complement of S is an index too.
        """
        found = {x: each for x in parts if x.kind == "name" and (each := self.restriction(x))}
        split = {members for members, is_complement in found.values() if is_complement}
        equations = (x.parts for x in parts if x.kind == "relation" and x.value in ("=", ":="))
        own = {left.value for left, right in equations if left in found and right != PaperTerm("number", "0")}
        return {x for x, each in found.items() if each[0] in split and x.value not in own and not is_estimate(x.value)}

    def _only_draws(self, mean: PaperTerm) -> set[str]:
        """The indexed names that it compares, as in P(pᵢ ≤ α), where nothing else in it is random, ranges apart."""
        ranges = {x for each in walk(mean) if each.kind == "operator" for x in walk(node("list", *each.parts[1:]))}
        parts = [x for x in walk(mean.parts[0]) if x not in ranges]
        events = node("list", *(x for x in parts if x.kind == "relation" and x.value in ("<", "<=", ">", ">=")))
        names = {x.value for x in walk(events) if x.kind == "name" and x.parts} - self.bound
        return names if names and all(self.is_parameter(x.value) for x in parts if x.kind == "name") else set()

    def sizes(self, name: PaperTerm) -> tuple[PaperTerm, ...]:
        """Its declared dimensions, unless they may be those of another of its family, or a letter is bound anew."""
        found = self.traits.dimensions.get(family_of(name), ()) if name.kind == "name" else ()
        stems = stems_in(node("list", *found))
        is_typical = all(is_letter(x) and x.value.islower() for x in name.parts)
        is_typical &= not name.parts or stems.isdisjoint("ijlst")
        is_moved = any(x == name and found not in (size.parts, (size,)) for x, size in self._spaces)
        return found if is_typical and not is_moved and stems.isdisjoint(self.bound) else ()

    def is_parameter(self, stem: str, depth: int = 0) -> bool:
        traits = self.traits
        if stem in traits.random | traits.varying or stem in self._drawn or stem == "?" or depth > 8:
            return False
        if stem in traits.inputs:
            return all(self.is_parameter(each, depth + 1) for each in traits.inputs[stem] - {stem})
        if is_estimate(stem):
            return False
        if stem in traits.parameters or stem in traits.regular or stem.startswith(r"\mathcal"):
            return True
        if stem in self._members and stem not in "xyzXYZ" or (stem in self._indices and stem.islower()):
            return True
        is_usual = stem in _PARAMETERS and (
            stem not in (r"\sigma", r"\epsilon", r"\varepsilon", "L") or self._is_bare(stem)
        )
        return is_usual or (stem in self._outside and stem.split("^")[0] not in _VARIABLES)

    def is_drawn(self, stem: str) -> bool:
        """Whether there is a sign that it is random. A set with no such sign is a fixed one."""
        is_computed = stem in self.traits.inputs and not self.is_parameter(stem)
        return is_computed or is_estimate(stem) or stem in self.traits.random | self._drawn

    def varying_under(self, mean: PaperTerm) -> Callable[[str, bool], bool]:
        """Whether a mean of its own may run over a stem, bound or free: any that is no parameter, or that it names."""
        drawn = {x.value for x in drawn_by(mean)}

        def varies(stem: str, is_bound: bool) -> bool:
            if stem in drawn or stem == "?" or is_estimate(stem):
                return True
            if mean.value == "M" and stem.split("^")[0] in ("f", "g", "h", r"\ell"):
                return True
            return not is_bound and not self.is_parameter(stem)

        return varies

    def _is_bare(self, stem: str) -> bool:
        return not any(stem == each for each, _ in (*self.families, *self.shapes)) and stem in self._outside

    def is_random(self, term: PaperTerm) -> bool:
        return self.main is not None and not all(map(self.is_parameter, stems_in(term)))


def _is_abstract(members: PaperTerm) -> bool:
    """Whether a set is written as 𝒜 or SO(3) is, so that its members need be no numbers."""
    return (members.kind in ("name", "call", "product") and "bb" not in latex(members)) or r"\perp" in latex(members)


def _is_process(term: PaperTerm) -> bool:
    """Whether it is written as noise or a process is: ε_i, M_t, θ_t."""
    if term.kind != "name" or not term.parts:
        return False
    is_timed = "t" in stems_in(node("list", *term.parts)) and (is_capital(term) or term.value in _ITERATES)
    return is_timed or term.value in (r"\epsilon", r"\varepsilon")


def _stopping_times(link: PaperTerm) -> set[str]:
    """τ, where it is an index or a limit and does not run; and counts such as Tᵢ and n(t), where they are limits."""
    places = (x for part in walk(link) if part.kind in ("name", "operator") for x in part.parts[part.kind != "name" :])
    limits = [x for part in walk(link) if part.kind == "operator" for x in walk(node("list", *part.parts[1:]))]
    counts = {x.value for x in limits if x.kind == "name" and x.parts} & set("NT")
    counts |= {x.parts[0].value for x in limits if x.kind == "call"} & set("nNT")
    return counts | ({r"\tau"} & stems_in(link) & stems_in(node("list", *places)))


def has_drawn_norm(term: PaperTerm) -> bool:
    """Whether a norm in it may be made from the sample, as ‖f‖ₙ and ‖u‖ with an estimate under it are."""
    subscripts = (part.value for part in walk(term) if part.kind == "norm")
    return any(is_estimate(each) or re.search(r"(?<![a-z])[ntSXZ](?![a-z])", each) for each in subscripts)


def drawn_by(mean: PaperTerm) -> Iterator[PaperTerm]:
    """The names in a mean's subscript, other than those of a law."""
    for part in mean.parts[1].parts:
        drawn = part.parts[0] if part.kind == "relation" else part
        indices = INDEX_LETTERS - {drawn.value} if part.kind == "relation" else INDEX_LETTERS  # i is drawn in i ~ Q
        names = (each for each in walk(drawn) if each.kind == "name" and each.value not in indices)
        yield from (each for each in names if each.value in stems_in(mean.parts[0]) and mean.value == "E")


def _label_stems(mean: PaperTerm) -> frozenset[str]:
    """Those on which the law depends."""
    laws = (part.parts[1] for part in mean.parts[1].parts if part.kind == "relation")
    is_drawn = any(drawn_by(mean))
    return stems_in(mean.parts[2]).union(*map(stems_in, laws), () if is_drawn else stems_in(mean.parts[1]))


def varies_with(mean: PaperTerm, bound: Mapping[str, str]) -> bool:
    """Whether the law of a mean may depend on one of these variables."""
    return not (stems_in(mean.parts[1]) | stems_in(mean.parts[2])).isdisjoint(bound)
