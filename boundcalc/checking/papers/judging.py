"""The status of one link."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from boundcalc.checking.papers.mending import mends
from boundcalc.checking.papers.premises.questions import Question, worth_trying
from boundcalc.checking.papers.proving.orders import by_orders
from boundcalc.checking.papers.proving.rewritten import RewritingProver
from boundcalc.checking.papers.proving.translated import LinkProof, TranslatedProver
from boundcalc.checking.papers.refuting import LinkRefutation
from boundcalc.checking.papers.remainder import remainder
from boundcalc.checking.papers.results import Mend, Status
from boundcalc.checking.papers.settings import LinkSetting
from boundcalc.checking.time_limit import within
from boundcalc.errors import BoundcalcError
from boundcalc.expressions.printing.formats import to_text
from boundcalc.prover.verdict import Verdict
from boundcalc.syntax.document.terms import latex, stems_in
from boundcalc.syntax.document.translation.kinds import INDEX_LETTERS
from boundcalc.syntax.document.translation.matrices import written_as_operators
from boundcalc.syntax.document.translation.translator import is_order

_SHARE = 0.1  # of a link's time, for one search


@dataclass(frozen=True)
class Judgement:
    """`uses` has the places, among the question's facts, of the premises of the proof."""

    status: Status
    reading: str | None = None
    verdict: Verdict | None = None
    uses: tuple[int, ...] = ()
    needs: tuple[str, ...] = ()
    cause: str = ""
    directive: str = ""
    mends: tuple[Mend, ...] = ()
    unknowns: dict[str, str] = field(default_factory=dict)


def judged(question: Question, seconds: float) -> Judgement:
    judge = _Judge(question, seconds)
    try:
        return within(seconds, judge.run, lambda: judge.so_far)
    except Exception as error:  # one link may not cost the results of all the others
        cause = f"a fault in boundcalc stopped its check: {error!r}"
        return replace(judge.so_far, cause=cause) if judge.so_far.status in ("open", "given") else judge.so_far


class _Judge:
    def __init__(self, question: Question, seconds: float) -> None:
        self.question, self.seconds = question, seconds * _SHARE
        self._translated = TranslatedProver(self.seconds)
        left = latex(remainder(question.claim))
        late = f"it was not decided within {seconds:g} s"
        self.so_far = Judgement("open", needs=(left,), cause=late, directive=f"% bc: assume {left}")
        self.so_far = Judgement("given") if question.is_given else self.so_far

    def run(self) -> Judgement:
        """The cheap proofs come before the search for a counterexample, and the dear ones after it."""
        try:
            setting = LinkSetting(self.question)
        except (BoundcalcError, RecursionError) as error:
            if not self.question.is_given and (ordered := by_orders(self.question, self._translated)):
                return self._proved(*ordered)
            cause = str(error).split(" (at character")[0].rstrip(".")
            return Judgement("given" if self.question.is_given else "unread", cause=cause)
        self.so_far = replace(self.so_far, reading=to_text(setting.reading.expr), unknowns=setting.unknowns)
        if self.question.is_given:
            return self.so_far
        rewriting = RewritingProver(setting, self._translated)
        if proof := rewriting.as_a_whole() or self._translated.narrowly(setting, with_laws=False):
            return self._proved(setting, proof)
        refutation = LinkRefutation(setting)
        if (verdict := refutation.among_numbers(2 * self.seconds)) is not None:
            self.so_far = Judgement("refuted", self.so_far.reading, verdict)
            if refutation.problem:
                self.so_far = replace(self.so_far, mends=tuple(mends(*refutation.problem, 2 * self.seconds)))
            return self.so_far
        if ordered := by_orders(self.question, self._translated):
            return self._proved(*ordered)
        if proof := rewriting.by_parts():
            return self._proved(setting, proof)
        is_hopeless = _is_hopeless(self.question)
        if not is_hopeless and (proof := self._translated.narrowly(setting, with_laws=True)):
            return self._proved(setting, proof)
        if (verdict := refutation.among_objects(5 * self.seconds)) is not None:
            return Judgement("refuted", self.so_far.reading, verdict)
        if is_hopeless:
            return replace(self.so_far, cause="")
        for each, proof in self._at_length(setting):
            if proof:
                return self._proved(each, proof)
        return replace(self.so_far, cause=self._translated.cause)

    def _at_length(self, setting: LinkSetting) -> Iterator[tuple[LinkSetting, LinkProof | None]]:
        settings = [setting]
        if any(fact.role == "formula" and fact not in setting.expanded for fact in self.question.facts):
            with suppress(BoundcalcError, RecursionError):
                deeper = LinkSetting(self.question, deep=True)
                settings += [deeper] * (deeper.term != setting.term)
        yield from ((each, self._translated.narrowly(each, with_laws=True)) for each in settings[1:])
        yield from ((each, self._translated.widely(each)) for each in settings)

    def _proved(self, setting: LinkSetting, proof: LinkProof) -> Judgement:
        if self._translated.rules_out(setting, proof.needs):
            return replace(self.so_far, cause="its hypotheses rule out a usual range that it needs")
        places = tuple(at for at, fact in enumerate(self.question.facts) if fact in proof.statements)
        needs = (*proof.needs, *_taken_for_numbers(setting))
        status: Status = "conditional" if needs else "proved"
        reading = to_text(setting.reading.expr)
        return Judgement(status, reading, proof.verdict, places, needs, unknowns=setting.unknowns)


def _taken_for_numbers(setting: LinkSetting) -> list[str]:
    """What a proof presumes of names that are written as operators are, and that the paper does not call numbers."""
    kinds, traits = setting.translator.kinds, setting.question.traits
    names = (x for x in dict.fromkeys(written_as_operators(setting.term)) if kinds.shape(x) == "scalar")
    return [rf"{latex(x)} \text{{ to be a number}}" for x in names if x.value not in traits.parameters | traits.random]


def _is_hopeless(question: Question) -> bool:
    """Whether one side of an equation has a name that the other lacks, and of which only ranges are known."""
    if question.claim.value != "=" or is_order(question.claim):
        return False
    left, right = map(stems_in, question.claim.parts)
    lonely = {stem for stem in left ^ right if not _is_index(stem)}
    for fact in worth_trying(question):
        if fact.term.value not in ("<", "<=", ">", ">=", "in") or not fact.is_hypothesis:
            lonely -= fact.stems
    return bool(lonely)


def _is_index(stem: str) -> bool:
    """A sum that telescopes may have its limits on one side only."""
    return stem in INDEX_LETTERS | set("tTN")
