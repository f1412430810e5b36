"""What a name is made from, where words say so and no definition is read. It is then no fixed quantity."""

from __future__ import annotations

import re
from collections.abc import Iterable

from boundcalc.checking.papers.premises.formulas import inline_term, span_of
from boundcalc.checking.papers.premises.knowledge import Knowledge
from boundcalc.checking.papers.premises.wording.prose import Clause
from boundcalc.syntax.document.terms import PaperTerm, stems_in
from boundcalc.syntax.document.translation.kinds import is_estimate

_IS = re.compile(r"(?:(?:to )?be|is|are|denotes?) (?=the |an? |its )")
_WRITTEN_FOR = re.compile(r"(?:for )?(?=the |an? |its )")
_APPOSED = re.compile(r"\bthe (?:\w+ )?(?:support|set|index|rank|maximum|minimum)$")
_PHRASE_ENDS = re.compile(r" (?:[,;:]|and|then|where|we)(?: |$)| \$\$")
_OF_THE_LAW = re.compile(
    r"\b(?:means?|expect\w+|(?:co)?variances?|deviation|laws?|distributions?|density|parameters?|dimension|bound"
    r"|constant|probability|moments?|size|length|class|family|space|domain|copy|copies|function)\b"
)
_OF_THE_SAMPLE = re.compile(r"\b(?:sample|empirical|conditional|posterior) (?!size|space)")
_FITTED = re.compile(r"\b(?:selected|active|fitted|estimated|misclassified|(?:of|by) the(?: \w+)? estimat(?:or|e))\b")


def hide(known: Knowledge, names: Iterable[PaperTerm], stems: frozenset[str] = frozenset()) -> None:
    """They depend on these stems, and on what the words do not show."""
    for x in names:
        for each in known.traits.mentions, known.traits.inputs:
            each[x.value] = each.get(x.value, frozenset()) | stems - {x.value} | {"?"}


def note_origin(known: Knowledge, names: list[PaperTerm], clause: Clause) -> None:
    """As in "let J be the support of β̂". The variance of X belongs to its law, and is fixed."""
    start = _IS.match(clause.tail)
    start = start or (_WRITTEN_FOR.match(clause.tail) if clause.keyword in ("write", "denote") else None)
    if not names or not (start or (_APPOSED.search(clause.lead) and clause.tail.startswith("of "))):
        return
    phrase = _PHRASE_ENDS.split(clause.tail)[0]
    terms = list(filter(None, (inline_term(each, known) for each in clause.following[: phrase.count("$")])))
    stems = frozenset[str]().union(*map(stems_in, terms)) - {x.value for x in names}
    drawn = (each for each in stems | known.traits.behind(stems) if each[0] in "XYZ?" or is_estimate(each))
    is_drawn = any(drawn) or not known.traits.random.isdisjoint(stems | known.traits.behind(stems))
    is_average = re.search(r"\bthe mean of \$$", phrase) and any(map(span_of, terms))
    is_fixed = _OF_THE_LAW.search(phrase.partition(" of ")[0]) and not (_OF_THE_SAMPLE.search(phrase) or is_average)
    if (is_drawn or _FITTED.search(phrase)) and not is_fixed:
        hide(
            known,
            (x for x in names if x.value not in known.traits.random and not is_estimate(x.value)),
            stems - set("ijk"),
        )
