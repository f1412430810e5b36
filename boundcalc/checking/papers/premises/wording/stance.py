"""The stance of a sentence towards a formula in it: a wish, a reason, a definition or a step of a derivation.

Each test is a pattern in the words that lead up to the formula. Those that give a premise or excuse a link from its
check are narrow, and those that withhold one are wide.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from boundcalc.checking.papers.premises.wording.prose import DENIALS, Clause
from boundcalc.syntax.document.terms import PaperTerm, is_letter

_WISH = (
    r"suffices?|sufficient|enough to|wants?|needs?|to (?:show|prove|check|verify|ensure|solve)|(?:will|shall|now|first"
    r"|we) (?:show|prove)|claim|wish|goal|aim|equivalent|only if|iff|whether|would|hope|might|requires?|remains to"
    r"|(?:must|should|us|next|we then) (?:show|prove|check|verify)|(?:to|will|must|us|now|first|next) establish"
    r"|conjectur\w+|tempt\w+|false|either"
)
_NEAR_WISH = (
    r"not|long as|soon as|done once|condition|such that|constraint|subject to|equation|contradict\w*"
    r"|of the (?:following )?form|the event$"
)
_ALTERNATIVE = re.compile(r"(?:^case|\$\$ (?:, )?or)(?: :)?$|\bone of the following\b")
_WITHDRAWN = re.compile(r"(?:, )?(?:which )?(?:fails|is (?:false|wrong|not true)|does not hold)\b|(?:, )?or \$")
_NO_WISH = re.compile(
    r"(?:^|(?<=, ))(?:in order )?to (?:show|prove|check|verify|see)\b[^,]*,(?= (?:we|note|observe|recall))"
    r"|\bequation @\S+|\b(?:by|using|from|apply|applying) (?:the|our|this) (?:\w+ ){0,2}(?:condition|equation)\b"
)
_WITNESS = r"\b(?:there (?:exists?|is|are)|(?:we|one) can (?:\w+ )?(?:pick|choose|find))(?: (?!no\b)[a-z]+){0,4}"
_REASON = re.compile(
    r"(?:\b(?:since|because|we know that)|(?:^|, |\$\$ )as"
    r"|\b(?:using|used|uses|use|by|from)(?: the| our)(?: elementary)?"
    r" (?:fact|assumption|hypothesis|observation|inequality|identity|bound)(?: that)?"
    r"|\b(?:using|used|uses)(?: that)?|\b(?:follows? from|due to|recall)"
    r"|\b(?:since|because|used the fact that)\b[^,;:]* impl(?:y|ies)(?: that)?"
    r"|\bby (?:assumption|hypothesis|definition|construction)(?: ,)?(?: we have)?"
    r"|\b(?:not|observ|notic|recall)(?:e|ing)?(?: also)? that)(?: \$ and(?: that)?)*$"
)
_CONSEQUENCE = re.compile(
    r"\b(?:so|hence|thus|therefore|then|we (?:\w+ )?(?:have|get|obtain|find|see|know|conclude)|it follows|implies"
    r"|(?:shows|(?:this|which) means) that(?:.* ie)?"
    r"|(?:gives|yields)(?: the (?:bound|inequality))?"
    r"|it (?:is|should be) (?:clear|obvious|easy to (?:see|check))[a-z ]*"
    r"that)(?: that)?(?: ,)?(?: \$(?: ,)? and(?: that)?)*$"
)
_ADDED = re.compile(  # a sentence that is no more than this and its formula
    r"(?:moreover|furthermore|also|clearly|obviously|in particular|in addition|similarly|consequently|indeed)(?: ,)?"
    r"|by (?:(?!\b(?:for|if|when|on|with|at|contra\w+|\w+ing)\b)[^,;:])+ ,"
)
_APPOSITION = re.compile(
    r"\b(?:the|an?(?= (?:\w+ )?function)) (?:\w+ ){0,2}(?:sum|mean|average|difference|error|residual|gap"
    r"|matrix|vector|function|quantity|ratio|risk"
    r"|loss|estimator|process|variable|distance|metric|kernel|statistic)$|\bwe (?:study|analy[sz]e|track)$"
)
_CLOSED = re.compile(
    r"(?:for (?:all |any |every |each )?\$ ?)?"
    r"(?:$|\$\$|(?:and|we|it|by|since|because)\b|in the \w+ (?:step|line|inequality)"
    r"|[,;:](?! (?:if|when\w*|for|provided|unless|with|as long|or|on|which we (?:\w+ )?(?:prove|show))\b))"
)
_ANNOUNCED = re.compile(  # what follows has yet to be shown, or is not meant
    r"\b(?:theorem|lemma|proposition|claim|result|statement)(?: \w+){0,2} follows? from(?: \$ and)*$"
    r"|\b(?:next|following)(?: \w+){1,2} shows that$|\bnaive\w*"
)
_JUSTIFIES = re.compile(
    r"indeed\b|(?:to|we(?: now)?) (?:see|show|prove|check|verify) (?:this|it|why)\b|this (?:is because|follows)\b"
)
_EXTREME = r"largest|smallest|best|worst|maximal|minimal"
_SINGLES_OUT = re.compile(
    rf"\b(?:is|be) the (?:{_EXTREME})\b|\b(?:{_EXTREME}|some|last|first|final|stopping|chosen|optimal)"
    r" (?:index|coordinate|entry|component|element|arm|round|time|iterate|iteration)\b"
)
CONCLUDES = (
    r"hence|therefore|(?:thus|so)(?! far| that we can)|gives?|yields?|obtain\w*|get|finds?"
    r"|follows (?:that|from)|impl(?:ies|ying)|conclude"
    r"|becomes|rearrang\w+|simplif(?:ies|ying)|plug\w*|substitut\w+"
    r"|(?:we|one) (?:\w+ )?(?:ha(?:ve|s)(?! an? )|sees?|knows?)"
)
DERIVES = (
    rf"{CONCLUDES}|(?<!we )(?<!can )then|since|because|satisf\w+|rewrit\w+|show\w*|comput\w+|equals?|equivalent\w*"
    r"|(?<!given )(?<!defined )by|using|appl\w+|can be|observe|note|notice|indeed|solution|minimi[sz]er"
    r"|optimal|express\w*|expand\w*|unroll\w*"
)
_THING = (
    r"kernel|model|lagrangian|update(?: rule)?|descent step|iterates?|iteration|objective(?: function)?|estimator"
    r"|regulari[sz]er|penalty|algorithm|policy|dynamics|recursion|notation|loss(?: function)?|action|event|set|quantity"
    r"|initiali[sz]ation|norm"
)
_NAMING = re.compile(
    rf"(?:^|, |\b(?!of )\w+ )(?:the|an?|its|our) (?:(?!of )\S+ ){{0,5}}(?:{_THING})"
    r"(?: \$)?(?: (?:for|at|given)(?: \S+){1,6}?)?"
    r"(?: is| are| was| reads)?(?: given by| as follows)?(?: [:,]| ie)*$"
)
_DEFINING = re.compile(
    r"\b(?:(?<!to )define|defines|defining|denote|introduce)\b|\bdefined (?:\w+ )?(?:as|by)(?: follows)?(?: :)?$"
    r"|\b(?:let|set|choose)(?= \$ (?:to )?(?:be|denote)\b.* ie(?: ,)?$)"
)
_ITERATING = re.compile(r"\b(?:updates?|iterat\w+|recurs\w+|descent|dynamics)\b")
_CONDITION = re.compile(
    r"\b(?:(?:we|one) (?:\w+ )?(?:says?|calls?)|(?:is|are) (?:said|called)|recall that an?)\b.* (?:if|when|whenever)\b"
    r"(?!.* (?:then|so|hence|thus|get|obtain|gives|yields|becomes|find)\b)(?! we\b)"
)
_PROPERTY = (
    r"\b(indep|uncorrelated|orthogonal|orthonormal|symmetr|exchangeab|stationar|unbiased|martingale|cent(?:e?red)"
    r"|mean zero|zero mean|binary|bernoulli|indicator|idempoten|disjoint|normali[sz]|optimality|first ?order|kkt)"
)
_APPEALS = (
    rf"\b(?:by|since|because|as|us(?:ing|e[sd]?)|from|due to|thanks to)\b[^,;:]*?{_PROPERTY}",
    rf"{_PROPERTY}[^,;:]*\b(?:gives|yields|implies|shows)\b",
    r"\b(we (?:\w+ )?(?:solve|normali[sz]e)|(?:setting|set|equating|equate) [^,;:]*to zero|terms? vanish(?:es)?)\b",
)
_SETTLED = r"holds?|true|valid|trivial\w*|clear|obvious|immediate"
_RESTATED = re.compile(r"\b(?:assume|suppose)\b((?:(?! which | and the )[^,;:])*)(?: ,)? (?:ie|that is)(?: ,)?$")


def has_word(pattern: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", text))


def own_words(clause: Clause) -> str:
    """The words since the display before."""
    return clause.lead.rpartition("$$")[2].strip()


def is_goal(clause: Clause) -> bool:
    """Whether the formula may be something wished for, and not asserted."""
    lead = _NO_WISH.sub("", clause.lead)
    near = lead.rpartition("$")[2]
    if re.search(rf"{_WITNESS} \$ such that$", lead) and DENIALS.isdisjoint(lead.split()):
        near = ""
    return has_word(_WISH, lead) or has_word(_NEAR_WISH, near) or is_alternative(clause)


def appeals(clause: Clause, remarks: Iterable[str], following: str) -> list[str]:
    """The properties that are named as a display's reason, or the words that make it an equation to be solved."""
    looks_back = has_word(r"steps?|lines?|(?:in)?equalit(?:y|ies)|here", following)
    texts = (
        own_words(clause),
        clause.tail.partition("$$")[0],
        following * looks_back,
        *(f"by {each}" for each in remarks),
    )
    return [word for text in texts for pattern in _APPEALS for word in re.findall(pattern, text)]


def looks_back(clause: Clause) -> bool:
    """Whether it is offered for a step that was just made."""
    step = r"(?:first|second|third|fourth|last|final|above|this) (?:steps?|lines?|(?:in)?equalit(?:y|ies))"
    return bool(re.match(rf"here\b|this (?:is because|follows|holds)|(?:\w+ ){{0,4}}{step}\b", clause.lead))


def is_alternative(clause: Clause) -> bool:
    """Whether it is one of several cases, or the words after it deny it."""
    return bool(_ALTERNATIVE.search(clause.lead) or _WITHDRAWN.match(clause.tail))


def _is_sure(clause: Clause) -> bool:
    is_meant = DENIALS.isdisjoint(clause.lead.split()) and not _ANNOUNCED.search(clause.lead)
    return not clause.mode and not is_goal(clause) and is_meant


def justifies(words: str) -> bool:
    """Whether a sentence sets out to show what the one before it has asserted."""
    return bool(_JUSTIFIES.match(words))


def singles_out(words: str) -> bool:
    """Whether a sentence is about one index, as in "at the last round"."""
    return bool(_SINGLES_OUT.search(words))


def is_determined(clause: Clause) -> bool:
    """As in "let s > 0 be the gap", where s is not arbitrary."""
    return bool(re.match(r"(?:be|denote) (?:the|its|such that|an? (?:even|odd))\b|depend", clause.tail))


def is_reason(clause: Clause) -> bool:
    """Whether it is asserted outright, as after "since" or "note that", with no words behind it to limit it."""
    return _is_sure(clause) and bool(_REASON.search(clause.lead)) and is_closed(clause)


def is_consequence(clause: Clause) -> bool:
    """Whether it is asserted outright, as after "hence" or "we have"."""
    is_drawn = bool(_CONSEQUENCE.search(clause.lead)) and not re.search(r"\$ implies(?: that)?$", clause.lead)
    is_drawn |= bool(_ADDED.fullmatch(clause.lead))
    return _is_sure(clause) and is_drawn and is_closed(clause) and not clause.tail.startswith(": $$")


def is_named(clause: Clause) -> bool:
    """Whether it stands for a noun, as in "the sum Z = … is"."""
    is_subject = clause.tail.startswith(("is ", "has ", "satisfies ")) and clause.lead.endswith("then")
    return _is_sure(clause) and (is_subject or bool(_APPOSITION.search(clause.lead)))


def is_about_a_result(clause: Clause) -> bool:
    """Whether a range tells where something holds, as in "(1) is trivial for n = 1", and so ends with its sentence."""
    is_settled = "$" not in clause.tail and has_word(f"{_SETTLED}|easy|done|nothing to", clause.tail)
    return is_settled or has_word(_SETTLED, clause.lead.rpartition(",")[2])


def applies_a_result(clause: Clause) -> bool:
    """As in "applying the lemma with x = y", which says nothing of x after this step."""
    return has_word(r"appl\w+|invok\w+", own_words(clause))


def is_attribute(clause: Clause) -> bool:
    """As ε in "let C be an ε-net", which is the ε that it was."""
    is_predicate = clause.before[-2:] in (("be", "a"), ("be", "an"), ("be", "the")) and not clause.is_first
    return is_predicate and bool(re.match(r"(?!(?:and|with|such|where|of|in|for|that)\b)[a-z]", clause.tail))


def is_parameter(clause: Clause) -> bool:
    return clause.lead.endswith(("parameter", "parameters", "constant", "constants"))


def has_own_event(clause: Clause) -> bool:
    """Whether a probability follows its range, so that each value may have an event of its own."""
    return has_word("probability|wp|whp", clause.tail.partition("$$")[0]) and not clause.is_trailing


def is_supposed_on_event(clause: Clause) -> bool:
    """As in "suppose that X ≤ 1 with probability 1/2"."""
    is_said = re.search(r"\b(?:assume|suppose|if)\b.* with (?:high )?probability(?! one)", clause.lead)
    return bool(clause.mode and (is_said or re.match(r"(?:holds )?with (?:high )?probability(?! one)", clause.tail)))


def is_solved(clause: Clause, left: PaperTerm) -> bool:
    """Whether ψ(r) = … is an equation for r, as in "let r be such that", and so is no definition of ψ."""
    if left.kind != "call":
        return False
    is_for_subject = any(is_letter(x) and x.value == clause.subject for x in left.parts[1:])
    is_property = re.search(
        r"\b(?:such that|so that|satisf\w+|solves?|of|to|by|where|ie(?: ,)?|for which)$", clause.lead
    )
    return bool(is_for_subject and is_property) or has_word(
        r"(?:solv(?:es?|ing)|(?:solution|root) (?:of|to))$", clause.lead
    )


def is_within_supposition(clause: Clause) -> bool:
    """As in "assume that a ≤ b whenever x > 0", which does not assume x > 0."""
    return clause.mode == "if" and bool(re.search(r"\b(?:assume|suppose)\b(?!.* then\b)", clause.lead))


def is_instance(clause: Clause) -> bool:
    """As in "setting p = 2 gives ridge regression", which says nothing of p after this sentence."""
    is_outcome = re.match(r"(?:gives|yields|recovers|proves|leads to|corresponds to)\b[^$]*$", clause.tail)
    return clause.keyword.endswith("ing") and bool(is_outcome)


def is_base_case(clause: Clause) -> bool:
    """Or a case with a label, as in "Case 2: x < 0". Either lasts for its paragraph at most."""
    return has_word("base case|base step|basis of the induction|^case", clause.lead)


def points_back(clause: Clause) -> bool:
    return bool(re.match(r"(?:, |and |\$ )*be (?:defined )?as (?:defined )?(?:above|before)\b", clause.tail))


def is_conclusion(clause: Clause) -> bool:
    """Whether it is all that follows a statement's "then"."""
    return _is_sure(clause) and bool(re.search(r"\bthen(?: we have)?$", clause.lead)) and not clause.tail


def is_example(clause: Clause) -> bool:
    words = "for example|for instance|as an example|to illustrate|eg|examples? (?:is|include)|in this paragraph"
    return has_word(words, clause.lead)


def may_choose(clause: Clause) -> bool:
    """Whether an equation here may only pick a value for one step, as in "using p = 2"."""
    return bool(re.search(r"\bus(?:ing|e[ds])(?: \$ and)*$", clause.lead))


def is_closed(clause: Clause) -> bool:
    """Whether no words behind it limit it."""
    return bool(_CLOSED.match(clause.tail))


def is_subject_of_reason(clause: Clause) -> bool:
    """Whether what the next words say of it is asserted, as in "since the $x$ are"."""
    lead = re.sub(r"(?: the| each)?(?: \$ and)?$", "", clause.lead)
    return _is_sure(clause) and (lead in ("", "the", "here") or bool(_REASON.search(lead)))


def is_witness(clause: Clause) -> bool:
    """Whether it is said to exist, with a property that follows."""
    return _is_sure(clause) and bool(re.search(f"{_WITNESS}$", clause.lead)) and clause.tail.startswith("such that")


def is_of_a_witness(clause: Clause) -> bool:
    """Whether it is the property of something that is said to exist."""
    return (
        _is_sure(clause)
        and bool(re.search(rf"{_WITNESS} \$ such that(?: \$ and)*$", clause.lead))
        and is_closed(clause)
    )


def concludes(clause: Clause) -> bool:
    """Whether it is drawn from what came before."""
    return has_word(CONCLUDES, own_words(clause)) and not has_word("by definition", own_words(clause))


def derives(clause: Clause) -> bool:
    """Whether there is any sign that it is a step."""
    return has_word(DERIVES, own_words(clause))


def defines(clause: Clause) -> bool:
    """Whether a verb of defining governs it, however far back."""
    words = re.sub(r" which (?:can|will)\b[a-z ]*(?= :$)", "", own_words(clause))
    found = list(_DEFINING.finditer(words))
    rest = re.sub(r"\b(?:by|as)(?: follows)?(?: :)?$", "", words[found[-1].end() :]) if found else ""
    is_open = "$" not in rest or bool(re.search(r"(?:as|by|:|\bie(?: ,)?)$", words))  # else it has had its object
    is_open &= not has_word(rf"{DERIVES}|we|one|it|(?<!\$ )and|and(?! \$)", rest)
    return bool(found) and is_open and DENIALS.isdisjoint(words.split())


def names(clause: Clause) -> bool:
    """Whether it is presented as what a thing is, as in "the Gaussian kernel is", with no sign of a derivation."""
    words = own_words(clause)
    return bool(_NAMING.search(words)) and not has_word(DERIVES, words) and not has_word(_WISH, words)


def recalls(clause: Clause) -> bool:
    return bool(re.search(r"\b(?:recall(?: that)?|by definition)(?: [,:])?$", own_words(clause)))


def points_to_definition(clause: Clause) -> bool:
    return has_word("by definition|given by$", own_words(clause))


def iterates(clause: Clause) -> bool:
    """Whether it is the step of an iteration, and so holds at every time."""
    return bool(_ITERATING.search(own_words(clause)))


def is_condition(clause: Clause) -> bool:
    """Whether it is what a defined term asks for, as in "we call f smooth if"."""
    return bool(_CONDITION.search(own_words(clause)))


def is_constraint(clause: Clause) -> bool:
    return bool(re.search(r"\bsubject to(?: the constraints?)?(?: :)?$", clause.lead))


def restates_assumption(clause: Clause) -> bool:
    """As in "we assume that f is smooth, that is"."""
    found = _RESTATED.search(own_words(clause))
    return found is not None and not has_word(f"{CONCLUDES}|then", found[1]) and not is_goal(clause)
