"""An equation that is offered as the one before it in a new form, or as its solution."""

from collections.abc import Sequence
from dataclasses import replace

from derive.document.claims import Claim
from derive.document.knowledge import Equation, Knowledge, names_in, spelt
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
_RECENT = 3  # results among which the derivative that is set to zero is looked for


def is_derivative(side: Tokens) -> bool:
    return spelt(side).startswith(_DERIVATIVES) or spelt(side)[2:].startswith(" ' ")


def unknowns_in(link: Link) -> frozenset[str]:
    return names_in(link.relation) - {"I", "T"}


def at_a_stationary_point(knowledge: Knowledge, zero: Link | None = None) -> Knowledge:
    """Takes the derivative that was last worked out to be zero. `zero` is a link that says so."""
    for result in reversed(knowledge.results[-_RECENT:]):
        link = result.link
        is_meant = zero is None or _unhatted(link.left) == _unhatted(zero.left)
        if is_derivative(link.left) and is_meant and not result.has_slip:
            vanishing = replace(link, left=link.right, right=(link.sign._replace(text="0"),))
            equation = Equation(vanishing, f"{result.where} set to zero", was_derived=True)
            is_new = all(each.said != equation.said for each in knowledge.equations)
            return knowledge.remembering(equation) if is_new else knowledge
    return knowledge


def as_a_consequence(claim: Claim) -> tuple[Claim, Equation] | None:
    """That the equation before implies this one, if it brings in no other symbol."""
    link, equations = claim.link, claim.knowledge.equations
    if link.position or link.premise or link.sign.text not in _SOLVABLE or not equations:
        return None
    earlier = equations[-1]
    if not unknowns_in(link) <= earlier.names or earlier.is_a_value or earlier.link.premise:
        return None
    premise = earlier.link.relation
    # A solution often wears a hat that the variable lacked.
    gained = _hatted(link.relation) - _hatted(premise) - _bare(link.relation)
    gained = gained if earlier.was_derived else set()
    arrow = link.sign._replace(text=r"\Rightarrow")
    implication = replace(link, premise=(*_with_hats(premise, gained), arrow))
    return claim.about(implication), earlier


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
        texts = (
            ("{", r"\hat", token.text, "}") if unbolded(token.text) in letters else (token.text,)
        )
        dressed += [token._replace(text=text) for text in texts]
    return dressed
