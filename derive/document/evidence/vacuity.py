"""Why a relation that holds as read may still confirm nothing that its author meant."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from derive.document.claims import Claim
from derive.document.weighing import Outcome
from derive.interpret.randomness import averages_in, outside_averages
from derive.interpret.reader import free_in
from derive.judge.verdict import Verdict
from derive.read.alphabet import BOLD
from derive.terms.givens import Givens
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import UNIT
from derive.terms.term import Apply, Named, Number, Symbol, Term
from derive.terms.walk import subterms, unfold


@dataclass(frozen=True)
class _Held:
    claim: Claim
    statement: Term
    givens: Givens
    is_resumed: bool  # its left side was replaced by what an earlier chain came to


def _was_assumed(held: _Held) -> bool:
    is_first = not held.claim.link.position
    statement = turned = unfold(held.statement)
    if isinstance(statement, Apply) and statement.op == Op.EQ:
        turned = replace(statement, args=statement.args[::-1])
    return is_first and not {statement, turned}.isdisjoint(map(unfold, held.givens.facts))


def _names_a_thing_again(held: _Held) -> bool:
    r"""Such as `g = \nabla f` after that very definition, or `x = (x_1, \dots, x_n)`."""
    match held.statement:
        case Apply(Op.EQ, (Named(template, args, body), right)) if body == right:
            is_general = all(isinstance(arg, Symbol) for arg in args)
            return is_general and template in held.claim.knowledge.guessed_in(held.statement)
        case Apply(Op.EQ, (left, right)) if left == right and not held.claim.link.position:
            return held.is_resumed or isinstance(left, Symbol | Named)
    return False


def _compares_across_prose(held: _Held) -> bool:
    """In "$b = 1$, so the mode is $> 0$" the left side is in the words."""
    link = held.claim.link
    return link.may_be_cut and link.sign.text != "=" and not held.statement.free


def _averages_only_constants(held: _Held) -> bool:
    """An inequality is empty as soon as one side is, as in `0 <= Var(X)`."""
    match unfold(held.statement):
        case Apply(Op.LT | Op.LE, sides):
            groups = [[side] for side in sides]
        case statement:
            groups = [[statement]]
    return any(_are_hollow(group, held.givens) for group in groups)


def _are_hollow(terms: list[Term], givens: Givens) -> bool:
    bodies = [average.args[0] for average in averages_in(terms)]
    is_constant = givens.random_symbols.isdisjoint(free_in(bodies))
    return is_constant and not outside_averages(terms).issuperset(free_in(bodies))


def _takes_blocks_for_entries(held: _Held) -> bool:
    return any(to_latex(matrix).startswith(BOLD) for matrix in _numbered(held.statement))


def _numbered(statement: Term) -> Iterator[Term]:
    for part in subterms(statement):
        match part:
            case Apply(Op.ROW, (matrix, Number())) if UNIT not in matrix.shape:
                yield matrix


_RESTATED = (Verdict.GIVEN, "restated", "repeats what was assumed or defined")
_EMPTY: dict[Callable[[_Held], bool], tuple[Verdict, str, str]] = {
    _was_assumed: _RESTATED,
    _names_a_thing_again: _RESTATED,
    _compares_across_prose: (Verdict.UNCHECKED, "unclear-rows", "its left side is not clear"),
    _averages_only_constants: (
        Verdict.UNCHECKED,
        "missing-given",
        "it holds only because nothing in an average was taken as random",
    ),
    _takes_blocks_for_entries: (
        Verdict.UNCHECKED,
        "guessed-shape",
        "it holds for the entries of a matrix, but its blocks may be meant",
    ),
}


def unless_empty(claim: Claim, outcome: Outcome) -> Outcome:
    if not outcome.holds or outcome.reading is None:
        return outcome
    problem = outcome.reading.problem
    is_resumed = outcome.link is not None and outcome.link.position != claim.link.position
    held = _Held(claim, problem.statement, problem.givens, is_resumed)
    saying = next((words for applies, words in _EMPTY.items() if applies(held)), None)
    return outcome.saying(*saying) if saying else outcome
