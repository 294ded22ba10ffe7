"""What follows from the givens about random quantities, as facts of algebra."""

from dataclasses import replace

from derive.prove.context import Context, strategy
from derive.prove.probability.derived.gaussian import scatter_law
from derive.prove.probability.families import given_law
from derive.prove.probability.laws.table import in_support, requirements
from derive.prove.probability.model import covers_family
from derive.prove.probability.products import all_hold
from derive.terms.build import ONE, ZERO, le, size_term, times, transpose
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Term, is_statement
from derive.terms.walk import apply


def implied_facts(givens: Givens) -> tuple[Term, ...]:
    """Supports and the ranges of parameters, and that a covariance is semidefinite."""
    return tuple(dict.fromkeys(implied for fact in givens.facts for implied in _implied_by(fact)))


def _implied_by(fact: Term) -> list[Term]:
    match fact:
        case Apply(Op.AND, parts):
            return [implied for part in parts for implied in _implied_by(part)]
        case Bind(Op.FOR_ALL, index, body, (low, high)):
            # A size is at least 1, so a range from 1 to a size is not empty.
            inhabited = low == ONE and (high == ONE or _is_size(high, body))
            return [
                implied if inhabited and index not in implied.free else replace(fact, body=implied)
                for implied in _implied_by(body)
            ]
        case Apply(Op.HAS_LAW, (subject, Apply() as law, *conditions)):
            if any(map(is_statement, conditions)):
                return list(requirements(law))
            two_valued = (
                [apply(Op.ONE_OF, subject, ZERO, ONE)] if law.op == Op.BERNOULLI_LAW else []
            )
            return [*requirements(law), *in_support(law, subject, almost=True), *two_valued]
        case Apply(Op.EQ, (Apply(Op.PROBABILITY, (event,)), chance)) if chance in (ZERO, ONE):
            return [event if chance == ONE else apply(Op.NOT, event)]
        case Apply(Op.EQ, (left, right)):
            sides = ((left, right), (right, left))
            return [_semidefinite(value) for moment, value in sides if _is_second_moment(moment)]
    return []


def _is_size(count: Term, body: Term) -> bool:
    symbols = [symbol for symbol in body.free if symbol.shape != SCALAR or symbol.ranges]
    return any(covers_family(symbol, ONE, count) for symbol in symbols)


def _is_second_moment(term: Term) -> bool:
    match term:
        case Apply(Op.COVARIANCE, (left, right, *_)):
            return left == right
        case Apply(Op.EXPECTATION, (Apply(Op.MATMUL, (left, right)), *_)):
            return right == transpose(left)
    return False


def _semidefinite(term: Term) -> Term:
    return le(ZERO, term) if term.shape == SCALAR else apply(Op.POSITIVE_SEMIDEFINITE, term)


@strategy(
    "a matrix with a density has full rank",
    Op.FULL_COLUMN_RANK,
    Op.INVERTIBLE,
    Op.POSITIVE_DEFINITE,
)
def full_rank(statement: Apply, context: Context) -> bool:
    (matrix,) = statement.args
    if not context.givens.randomness(matrix):
        return False
    if statement.op == Op.FULL_COLUMN_RANK:
        matrix = times(transpose(matrix), matrix)
    match given_law(matrix, (), context) or scatter_law(matrix, (), context):
        case Apply(Op.WISHART_LAW, (scale, freedom)):
            enough = le(size_term(matrix.shape.rows), freedom)
            return all_hold((enough, apply(Op.POSITIVE_DEFINITE, scale)), context)
    return False
