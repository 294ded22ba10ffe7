"""Whether a matrix that is written out in entries or in blocks is definite."""

from itertools import combinations

from derive.prove.context import Context, strategy
from derive.prove.order.inequalities import shows
from derive.prove.order.matrices.definite import definite
from derive.prove.order.words import mirrors
from derive.terms.build import ONE, add, entry, inverse, mul, number, sub, times
from derive.terms.ops import Op
from derive.terms.term import Apply, Term

_LARGEST_ORDER = 4


@strategy("the signs of its minors", Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)
def by_minors(statement: Apply, context: Context) -> bool:
    """The leading minors decide whether it is definite; all principal ones, semidefinite."""
    (matrix,), strict = statement.args, statement.op == Op.POSITIVE_DEFINITE
    order = matrix.shape.rows.constant
    if order is None or order > _LARGEST_ORDER or not mirrors(matrix, matrix, context):
        return False
    choices = (
        rows
        for count in range(1, order + 1)
        for rows in combinations(range(1, order + 1), count)
        if not strict or rows[-1] == count
    )
    return all(shows(_minor(matrix, rows, rows), strict, context) for rows in choices)


def _minor(matrix: Term, rows: tuple[int, ...], columns: tuple[int, ...]) -> Term:
    """By expansion along the first row."""
    terms = []
    for place, column in enumerate(columns):
        cofactor = _minor(matrix, rows[1:], columns[:place] + columns[place + 1 :])
        corner = entry(matrix, number(rows[0]), number(column))
        terms.append(mul(number((-1) ** place), corner, cofactor))
    return add(*terms) if terms else ONE


@strategy(
    "a definite block and its Schur complement", Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE
)
def by_blocks(statement: Apply, context: Context) -> bool:
    match statement.args[0]:
        case Apply(Op.ABOVE, (Apply(Op.BESIDE, (a, b)), Apply(Op.BESIDE, (c, d)))):
            strict = statement.op == Op.POSITIVE_DEFINITE
            return mirrors(b, c, context) and any(
                pivot.shape.is_square
                and context.holds(definite(pivot, strict=True))
                and context.holds(definite(sub(other, times(left, inverse(pivot), right)), strict))
                for pivot, other, left, right in ((a, d, c, b), (d, a, b, c))
            )
    return False
