"""Proofs that a side has no value. Nothing holds for want of cases."""

from collections.abc import Iterator
from contextlib import suppress

from derive.judge.measure import Measurement
from derive.prove.calculus.convergence import converges_absolutely, is_concrete
from derive.prove.calculus.dependence import pointwise_parts
from derive.prove.calculus.divergence import diverges
from derive.prove.calculus.limits import SIDES
from derive.prove.context import OutOfBudget
from derive.prove.domain import domain
from derive.prove.proof import prove
from derive.prove.prover import Prover
from derive.prove.session import Session
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Term, is_statement
from derive.terms.walk import children, instance, operations, subterms
from numeric.search.finding import Effort, Outcome

_MOST_FAULTS = 20


def is_defined_nowhere(problem: Problem, budget: int) -> bool:
    if not problem.statement.free:
        return True
    faults = list(dict.fromkeys(_faults(problem.statement)))[::-1][:_MOST_FAULTS]  # inner first
    return any(prove(Problem(fault, problem.givens), budget // len(faults)) for fault in faults)


def _faults(term: Term) -> Iterator[Term]:
    """Statements each of which leaves the term undefined wherever it holds."""
    match term:
        case Apply(Op.CASES | Op.IMPLIES | Op.OR):
            return
        case Apply(args=args):
            yield from _own_faults(term)
            for arg in args:
                yield from _faults(arg)
        case Bind(Op.SUM | Op.PRODUCT | Op.FOR_ALL, args=(low, high)) if high != build.INFINITY:
            for end in (low, high):
                for fault in _faults(instance(term, end)):
                    yield build.all_of(build.le(low, high), fault)


def _own_faults(term: Apply) -> Iterator[Term]:
    zero = build.zeros(term.args[0].shape) if term.args else build.ZERO
    match term:
        case Apply(Op.POWER, (base, Number(exponent))):
            if exponent < 0:
                yield build.eq(base, zero)
            if exponent.denominator != 1:
                yield build.lt(base, zero)
        case Apply(Op.LOG, (argument,)):
            yield build.le(argument, zero)
        case Apply(Op.INVERSE, (matrix,)):
            for inner in _inner_sizes(matrix):
                yield build.lt(inner, build.size_term(matrix.shape.rows))
            yield build.eq(build.determinant(matrix), build.ZERO)
        case Apply(Op.ROW, (matrix, index)):
            yield build.lt(index, build.ONE)
            yield build.lt(build.size_term(matrix.shape.rows), index)


def _inner_sizes(matrix: Term) -> Iterator[Term]:
    """Each bounds the rank of a product."""
    if isinstance(matrix, Apply) and matrix.op == Op.MATMUL:
        yield build.size_term(matrix.args[0].shape.columns)
        for factor in matrix.args:
            yield from _inner_sizes(factor)


def sizes_forced_equal(problem: Problem) -> tuple[Term, Term] | None:
    """Two sizes that the givens leave free, but that must be equal for the inverses to exist."""
    parts = [part for part in subterms(problem.statement) if isinstance(part, Apply)]
    if any(part.op in (Op.CASES, Op.OR) for part in parts):
        return None
    needed = [pair for part in parts if part.op == Op.INVERSE for pair in _at_most(part)]
    facts = problem.givens.facts if needed else ()
    given = [pair for fact in facts if isinstance(fact, Apply) for pair in _at_most(fact)]
    for small, large in needed:
        if small != large and (large, small) in needed + given:
            equal = Measurement(Problem(build.eq(small, large), problem.givens))
            if equal.finding(Effort.CONFIRM).outcome == Outcome.FAILS:
                return small, large
    return None


def _at_most(term: Apply) -> Iterator[tuple[Term, Term]]:
    """Pairs of sizes of which the first is at most the second, if the term exists or holds."""
    match term:
        case Apply(Op.LE, (small, large)):
            yield small, large
        case Apply(
            Op.INVERSE | Op.INVERTIBLE | Op.POSITIVE_DEFINITE | Op.FULL_COLUMN_RANK, (matrix,)
        ):
            rank = build.size_term(matrix.shape.columns)
            for bound in (build.size_term(matrix.shape.rows), *_inner_sizes(matrix)):
                yield rank, bound


def has_divergent_side(problem: Problem) -> bool:
    """Whether a sum, integral or limit that a side adds or scales is proved to diverge."""
    statement = problem.statement
    if not isinstance(statement, Apply) or statement.op not in (Op.EQ, Op.LT, Op.LE, Op.ROUNDS_TO):
        return False
    if {build.INFINITY, build.neg(build.INFINITY)} & set(statement.args):
        return False
    try:
        return any(diverges(part, Prover(problem.givens)) for part in _outer_binders(statement))
    except OutOfBudget:
        return False


def doubtful_total(measurement: Measurement, budget: int) -> Bind | None:
    """A sum, integral or limit of a formula, which neither engine shows to have a value."""
    problem = measurement.problem
    sides = children(problem.statement)
    if {build.INFINITY, build.neg(build.INFINITY)} & set(sides):
        return None
    parts = (part for part in pointwise_parts(problem.statement) if isinstance(part, Bind))
    return next((part for part in parts if _is_doubtful(part, measurement, budget)), None)


def _is_doubtful(total: Bind, measurement: Measurement, budget: int) -> bool:
    givens = measurement.problem.givens
    is_series = total.op == Op.SUM and build.INFINITY in total.args
    is_total = is_series or total.op == Op.INTEGRAL
    if not (is_total or total.op in SIDES) or not is_concrete(total) or givens.randomness(total):
        return False
    with suppress(OutOfBudget):
        prover = Prover(givens.plus(*domain(total)), Session(budget))
        if total.op not in operations(prover.simplify(total)):
            return False
        if is_total and converges_absolutely(total, prover):
            return False
    alone = measurement.of(Problem(build.eq(total, total), givens.bearing_on(total)))
    # A brief trial is too large for many an ordinary integral, so there that excuses nothing.
    excused = () if alone.is_brief else (Outcome.TOO_LARGE,)
    return alone.finding(Effort.CONFIRM).outcome not in (Outcome.HOLDS, *excused)


def _outer_binders(term: Term) -> Iterator[Bind]:
    if isinstance(term, Bind):
        yield term
    elif isinstance(term, Apply) and (term.op in (Op.ADD, Op.MUL) or is_statement(term)):
        for arg in term.args:
            yield from _outer_binders(arg)
