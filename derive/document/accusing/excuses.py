"""Why a relation that is false as read may still be no slip. One that has no excuse is accused."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from derive.document.accusing.case import Case
from derive.document.knowledge import spelt
from derive.document.prose.cues import Cue
from derive.judge.verdict import Verdict
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import apply, operands, operations, subterms, unfold

_DECIMALS = re.compile(r"\. \d \d")
_DIFFERENTIAL = frozenset({Op.DERIVATIVE, Op.LIMIT, Op.SEQUENCE_LIMIT})


@dataclass(frozen=True)
class Excuse:
    verdict: Verdict
    reason: str
    message: str
    applies: Callable[[Case], bool]


def _condition(message: str) -> Callable[[Callable[[Case], bool]], Excuse]:
    return lambda test: Excuse(Verdict.GIVEN, "condition", f"taken as a condition: {message}", test)


def _doubt(reason: str, message: str) -> Callable[[Callable[[Case], bool]], Excuse]:
    return lambda test: Excuse(Verdict.UNCHECKED, reason, message, test)


@_doubt("unclear-rows", "it is false as read, but one of its sides may go on in another row")
def may_be_cut(case: Case) -> bool:
    return case.link.may_be_cut


@_doubt("inexact", "it is false as read, but the text says that it is not meant exactly")
def is_loose(case: Case) -> bool:
    return Cue.LOOSE in case.claim.cues


@_doubt("inexact", "its sides differ by less than 1%, so its decimals may have been rounded")
def is_rounded(case: Case) -> bool:
    left, right = case.sides
    is_arithmetic = case.relation.op in (Op.EQ, Op.ROUNDS_TO) and not case.relation.free
    inexact = case.link.relation if case.relation.op == Op.EQ else case.link.left
    if case.claim.is_prepared or not is_arithmetic or not _DECIMALS.search(spelt(inexact)):
        return False
    gap, size = (apply(Op.ABS, term) for term in (build.sub(left, right), left))
    is_close = Problem(build.le(gap, build.mul(build.number(1, 100), size)))
    return case.claim.scales.judges.full(is_close).verdict in (Verdict.PROVED, Verdict.TESTED)


@_condition("the text introduces it as one")
def is_imposed(case: Case) -> bool:
    is_end = case.link.stands_alone or (case.link.is_last and _is_lone(case.sides[1]))
    return is_end and Cue.CONDITION in case.claim.cues and not case.link.premise


@_condition("the rows after it solve it")
def is_solved(case: Case) -> bool:
    return case.link.is_last and case.claim.is_solved_later and not case.link.premise


def _updates(case: Case) -> bool:
    """Such as `w = w - g`."""
    left, right = case.sides
    is_first = case.link.position == 0 and case.relation.op == Op.EQ
    return (
        is_first
        and _is_lone(left)
        and isinstance(right, Apply)
        and right.op == Op.ADD
        and left in right.args
    )


@_condition("one side is a lone symbol")
def fixes_a_symbol(case: Case) -> bool:
    left, right = (_is_lone(side) and not case.link.premise for side in case.sides)
    return (left and not case.link.position) or (
        right and case.link.stands_alone and case.undeclared != []
    )


@_condition("its left side has nothing to work out")
def is_an_equation_to_solve(case: Case) -> bool:
    return (
        case.link.stands_alone
        and not case.link.premise
        and _is_flat(case.sides[0])
        and bool(case.unknowns(case.relation))
    )


@_condition("it sets a quantity to a value")
def sets_a_value(case: Case) -> bool:
    left, right = map(case.unknowns, case.sides)
    is_end = (case.link.is_last and not right) or (not case.link.position and not left)
    return is_end and not case.link.premise and not case.constrains_nothing


@_condition("each side has symbols of its own")
def ties_symbols(case: Case) -> bool:
    left, right = map(case.unknowns, case.sides)
    is_bound = case.relation.op != Op.EQ and left != right
    return case.link.stands_alone and not case.link.premise and bool(right - left or is_bound)


@_doubt("missing-given", "it needs a relation among its symbols that no given states")
def substitutes(case: Case) -> bool:
    left, right = map(case.unknowns, case.sides)
    if case.link.premise:
        premise = unfold(case.problem.statement)
        left = case.unknowns(premise.args[0]) if isinstance(premise, Apply) else left
        right = case.unknowns(case.relation)
    givens = case.problem.givens
    averaged = _with_known_averages(case) - givens.randomness(case.sides[0])
    drops_constants = (_DIFFERENTIAL | {Op.COVARIANCE}) & operations(case.sides[0])
    may_vanish = left if drops_constants else averaged
    changed = (right - left) | (left - right - may_vanish)
    return not changed.isdisjoint(case.unexplained) and not case.constrains_nothing


def _with_known_averages(case: Case) -> frozenset[Symbol]:
    """Moments give no probability, and a bare "is random" gives nothing."""
    givens, has_event = case.problem.givens, Op.PROBABILITY in operations(case.sides[0])
    kinds = {Op.HAS_LAW} if has_event else {Op.HAS_LAW, *AVERAGES}
    telling = (fact.free for fact in givens.facts if kinds & operations(unfold(fact)))
    return givens.random_symbols & frozenset[Symbol]().union(*telling)


@_doubt("inexact", "it only drops a term, which may be zero here, or a constant")
def drops_a_term(case: Case) -> bool:
    left, right = (Counter(operands(Op.ADD, side)) for side in case.sides)
    is_equation = case.relation.op == Op.EQ and not case.link.premise
    return is_equation and right < left and bool(case.unexplained)


@_doubt("missing-given", "a letter that stands on one side only may be the size of a matrix")
def names_a_size(case: Case) -> bool:
    left, right = (side.free for side in case.sides)
    counts = (left ^ right) - case.unknowns(case.relation) - case.problem.givens.random_symbols
    has_guessed_size = any(symbol.shape != SCALAR for symbol in case.undeclared)
    return has_guessed_size and bool(counts) and not case.link.premise


@_doubt("missing-given", "only an equality is accused while the range of its symbols is not given")
def rests_on_ranges(case: Case) -> bool:
    return case.relation.op != Op.EQ and bool(case.unexplained)


@_doubt("missing-given", "it may rest on independence, which only the prose states")
def rests_on_independence(case: Case) -> bool:
    random = case.problem.givens.random_symbols & case.relation.free
    has_many = any(symbol.shape != SCALAR or symbol.ranges for symbol in random)
    has_average = not AVERAGES.isdisjoint(operations(case.relation))
    is_given = Op.IID in operations(*case.problem.givens.facts) and len(random) == 1
    return has_many and has_average and not is_given and case.claim.may_rest_on(Cue.INDEPENDENCE)


@_doubt("missing-given", "it may rest on a property of a matrix, which only the prose states")
def rests_on_structure(case: Case) -> bool:
    has_matrix = any(UNIT not in symbol.shape for symbol in case.unexplained)
    return has_matrix and case.claim.may_rest_on(Cue.STRUCTURE)


@_doubt("missing-given", "it may rest on entries that add up to one, which only the prose states")
def rests_on_a_simplex(case: Case) -> bool:
    has_entries = any(symbol.shape != SCALAR or symbol.parameters for symbol in case.unexplained)
    return has_entries and case.claim.may_rest_on(Cue.SIMPLEX)


@_doubt("guessed-shape", "it is false as read, but a matrix was guessed where a scalar is likely")
def exponentiates_a_guess(case: Case) -> bool:
    powers = (p for p in subterms(case.relation) if isinstance(p, Apply) and p.op == Op.EXP)
    return bool(case.undeclared) and any(UNIT not in power.shape for power in powers)


@_condition("it says what kind of function this is")
def describes_a_function(case: Case) -> bool:
    has_function = any(symbol.parameters for symbol in case.unexplained)
    return has_function and _DIFFERENTIAL.isdisjoint(operations(case.relation))


EXCUSES = (
    may_be_cut,
    is_loose,
    is_rounded,
    Excuse(Verdict.GIVEN, "update", "gives a symbol its next value", _updates),
    is_imposed,
    is_solved,
    fixes_a_symbol,
    is_an_equation_to_solve,
    sets_a_value,
    ties_symbols,
    substitutes,
    drops_a_term,
    names_a_size,
    rests_on_ranges,
    rests_on_independence,
    rests_on_structure,
    rests_on_a_simplex,
    exponentiates_a_guess,
    describes_a_function,
)


def excuse_for(case: Case) -> Excuse | None:
    return next((excuse for excuse in EXCUSES if excuse.applies(case)), None)


def _is_lone(term: Term) -> bool:
    """A symbol, or one of its entries."""
    if isinstance(term, Apply) and term.op in (Op.ROW, Op.MEMBER, Op.TRANSPOSE, Op.CALL):
        return _is_lone(term.args[0])
    return isinstance(term, Symbol)


def _is_flat(term: Term) -> bool:
    """A polynomial, in scalars or matrices, with no bracket to open."""
    match term:
        case Apply(Op.ADD, args):
            return all(map(_is_flat, args))
        case Apply(Op.MUL | Op.MATMUL, args):
            return all(_is_flat(arg) and Op.ADD not in operations(arg) for arg in args)
        case Apply(Op.POWER, (base, Number())):
            return _is_lone(base) or isinstance(base, Number)
    return _is_lone(term) or isinstance(term, Number)
