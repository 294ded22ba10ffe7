"""An equation that is offered as the one before it in a new form, or as its solution."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.document.claims import Claim
from derive.document.knowledge import Equation, Knowledge, names_in, spelt
from derive.document.prose.cues import Cue
from derive.interpret.givens import new_name
from derive.interpret.scope import Scope
from derive.read.alphabet import is_name, spaced, unbolded
from derive.read.chains import Link
from derive.read.rows import Tokens
from derive.read.tokens import Token

_DERIVATIVES = (
    r" \nabla ",
    r" \partial ",
    r" \frac \partial ",
    r" \frac d ",
    r" \frac \mathrm{d} ",
)
_SOLVABLE = spaced(r"= < > \le \ge")
_RECENT = 4  # results or equations that a row may go on from


def is_derivative(side: Tokens) -> bool:
    return spelt(side).startswith(_DERIVATIVES) or spelt(side)[2:].startswith(" ' ")


def unknowns_in(tokens: Tokens) -> frozenset[str]:
    return names_in(tokens) - {"I", "T", "n"}


def at_a_stationary_point(knowledge: Knowledge, zero: Link | None = None) -> Knowledge:
    """Takes the derivatives that were last worked out to be zero, or the one that `zero` names."""
    recent = knowledge.results[-_RECENT:]
    latest = {spelt(each.link.left): each for each in recent if is_derivative(each.link.left)}
    worked_out = list(latest.values()) or [d for each in recent[-1:] for d in _derivative_of(each)]
    for result in worked_out:
        link = result.link
        if (zero is None or _unhatted(link.left) == _unhatted(zero.left)) and not result.has_slip:
            vanishing = replace(link, left=link.right, right=(link.sign._replace(text="0"),))
            equation = Equation(vanishing, f"{result.where} set to zero", was_derived=True)
            if all(each.said != equation.said for each in knowledge.equations):
                knowledge = knowledge.remembering(equation)
    return knowledge


def _derivative_of(function: Equation) -> Iterator[Equation]:
    """Of a function of one variable, where the text leaves the differentiating to its reader."""
    link = function.link
    texts = [token.text for token in link.left]
    if len(texts) > 3 and (texts[-3], texts[-1]) == ("(", ")") and is_name(texts[-2]):
        sign = (r"\frac", "{", r"\partial", "}", "{", r"\partial", texts[-2], "}", "(")
        opening, closing = link.sign.spelling(sign), link.sign.spelling(")")
        derivative = replace(link, right=(*opening, *link.right, *closing))
        yield replace(function, link=derivative, where=f"the derivative of {function.where}")


def as_consequences(claim: Claim) -> list[tuple[Claim, Equation]]:
    """That a recent equation implies this one, for each that has all its symbols, latest first."""
    link, recent = claim.link, claim.knowledge.equations[: -_RECENT - 1 : -1]
    if link.position or link.premise or link.sign.text not in _SOLVABLE:
        return []
    usable = [each for each in recent if not each.is_a_value and not each.link.premise]
    sources = [each for each in usable if unknowns_in(link.relation) <= each.names]
    is_next = bool(sources) and sources[0] is recent[0]
    sources = [each for each in sources if each.was_derived or each is recent[0]]
    return [(claim.about(_implied(link, each)), each) for each in sources] if is_next else []


def is_offered(claim: Claim, earlier: Equation) -> bool:
    """Whether anything but its place says that the link is worked out from that equation."""
    is_concluded = Cue.CONSEQUENCE in claim.cues and _is_a_solution(claim.link)
    return earlier.was_derived or Cue.REARRANGEMENT in claim.cues or is_concluded


def must_follow(claim: Claim, earlier: Equation) -> bool:
    """Whether it cannot be another equation of a system, nor draw on one."""
    is_alike = unknowns_in(earlier.link.relation) == unknowns_in(claim.link.relation)
    is_announced = claim.cues & (Cue.REARRANGEMENT | Cue.STATIONARY) or _is_a_solution(claim.link)
    is_sure = earlier.was_derived or Cue.REARRANGEMENT in claim.cues
    return is_alike and is_sure and bool(is_announced) and not _is_a_system(claim.knowledge)


def _is_a_solution(link: Link) -> bool:
    return new_name(Scope(), link.left) is not None and bool(names_in(link.right))


def _is_a_system(knowledge: Knowledge) -> bool:
    """Whether several derivatives were lately set to zero, so that a row may draw on them all."""
    recent = knowledge.equations[-3 * _RECENT :]
    heads = {_unhatted(each.link.head) for each in recent if is_derivative(each.link.head)}
    return len(heads) > 1


def _implied(link: Link, earlier: Equation) -> Link:
    """A solution often wears a hat that the variable lacked."""
    premise = earlier.link.relation
    gained = _hatted(link.relation) - _hatted(premise) - _bare(link.relation)
    dressed = _with_hats(premise, set() if _is_a_solution(earlier.link) else gained)
    return replace(link, premise=(*dressed, link.sign._replace(text=r"\Rightarrow")))


def _letters(tokens: Sequence[Token]) -> list[tuple[str, bool]]:
    """Each name, and whether it has a hat."""
    texts = spelt(tokens).split()
    pairs = zip(texts, ["", *texts], strict=False)
    return [(text, before == r"\hat") for text, before in pairs if is_name(text)]


def _hatted(tokens: Sequence[Token]) -> set[str]:
    return {letter for letter, has_hat in _letters(tokens) if has_hat}


def _bare(tokens: Sequence[Token]) -> set[str]:
    return {letter for letter, has_hat in _letters(tokens) if not has_hat}


def _unhatted(side: Tokens) -> str:
    return spelt([token for token in side if token.text != r"\hat"])


def _with_hats(tokens: Tokens, letters: set[str]) -> list[Token]:
    dressed: list[Token] = []
    for token in tokens:
        has_hat = unbolded(token.text) in letters
        dressed += token.spelling(("{", r"\hat", token.text, "}")) if has_hat else [token]
    return dressed
