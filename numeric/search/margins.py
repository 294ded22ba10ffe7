"""How nearly a statement that holds at a point fails there, to guide a local search."""

from flint import arb

from numeric import linear
from numeric.graph import Node
from numeric.matrices import Matrix, as_matrix, entries_of
from numeric.ops import Op
from numeric.scalars import Scalar
from numeric.scope import Scope
from numeric.truth import NoValue


def margin(scope: Scope, claim: Node) -> float | None:
    """From 1 down to 0; None for a statement, such as an equation, that has no slack."""
    if claim.op is Op.EQ:
        return None
    try:
        return _margin(scope, claim)
    except NoValue:
        return None


def _margin(scope: Scope, claim: Node) -> float | None:
    match claim.op:
        case Op.LT | Op.LE | Op.NE:
            left, right = (entries_of(scope.value(side)) for side in claim.args)
            gaps = map(_gap, left, right)
            return max(gaps) if claim.op == Op.NE else min(gaps)
        case Op.POSITIVE_DEFINITE | Op.POSITIVE_SEMIDEFINITE:
            rows = as_matrix(scope.value(claim.args[0])).rows()
            corners = ([row[:size] for row in rows[:size]] for size in range(1, len(rows) + 1))
            return min(_gap(0, linear.determinant(Matrix.of_rows(corner))) for corner in corners)
        case Op.AND | Op.OR:
            margins = (margin(scope, part) for part in claim.args)
            return min((found for found in margins if found is not None), default=None)
    return None


def _gap(left: Scalar, right: Scalar) -> float:
    return float(abs(arb(right - left)) / (1 + abs(arb(left)) + abs(arb(right))))
