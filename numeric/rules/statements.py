"""Relations, connectives and the properties of matrices."""

from collections.abc import Callable, Iterable

from flint import arb, fmpq

from numeric import linear
from numeric.functions import absolute
from numeric.graph import Node
from numeric.infinities import extended
from numeric.matrices import Matrix, as_matrix, entries_of, entrywise
from numeric.ops import Op
from numeric.scalars import ZERO, Dual, Scalar, as_integer, known_sign, magnitude, plain, sign
from numeric.scope import Rule, Scope
from numeric.truth import Divergent, Truth, Undefined
from numeric.values import Value

_NARROW = 1e-4  # overlapping balls any wider, relative to the sides, show no agreement

# The signs of left - right at which each relation holds.
_SIGNS = {Op.EQ: (0,), Op.LT: (-1,), Op.LE: (-1, 0)}
_CERTAINTIES = {True: Truth.TRUE, False: Truth.FALSE}


def _certain(holds: bool) -> Truth:
    return _CERTAINTIES[holds]


def compare(scope: Scope, relation: Op, left: Value, right: Value) -> Truth:
    """`=`, `<` or `<=` in every entry."""
    if type(left) is not Matrix and type(right) is not Matrix:
        return _compare_entries(scope, relation, left, right)
    if relation is Op.EQ and type(left) is type(right) and left.is_exact and right.is_exact:
        return _certain(left.entries == right.entries)
    truths = entrywise(lambda a, b: _compare_entries(scope, relation, a, b), left, right)
    least: Truth = min(entries_of(truths))
    return least


def _compare_entries(scope: Scope, relation: Op, left: Scalar, right: Scalar) -> Truth:
    gap = ZERO if left is right else left - right  # one ball stands for one number
    side = sign(gap) if type(gap) is Dual else known_sign(gap)
    if side is not None:
        return _certain(side in _SIGNS[relation])
    # Sides that may both be zero have no size to measure the gap against.
    sized = known_sign(left) or known_sign(right)
    scale = max(magnitude(left), magnitude(right)) if sized else arb(1)
    width = float(gap.abs_upper() / scale)
    if not width < _NARROW:
        return Truth.UNKNOWN
    scope.run.resolution = max(scope.run.resolution, width, 1e-300)
    return Truth.LIKELY if 0 in _SIGNS[relation] else Truth.UNLIKELY


def _relation(relation: Op) -> Rule:
    def rule(scope: Scope, node: Node) -> Truth:
        left, right = extended(scope, node.args[0]), extended(scope, node.args[1])
        if not isinstance(left, Divergent) and not isinstance(right, Divergent):
            return compare(scope, relation, left, right)
        signs = [side.sign for side in (left, right) if isinstance(side, Divergent)]
        if len(signs) == 2 and 0 in signs:
            raise Undefined("neither side has a value")
        if 0 in signs:
            return Truth.FALSE
        ranks = [side.sign if isinstance(side, Divergent) else 0 for side in (left, right)]
        return compare(scope, relation, *map(fmpq, ranks))

    return rule


def every(truths: Iterable[Truth]) -> Truth:
    """Stops at the first that is false, which may guard the rest against being undefined."""
    least = Truth.TRUE
    for truth in truths:
        if truth == Truth.FALSE:
            return truth
        least = min(least, truth)
    return least


def _some(truths: Iterable[Truth]) -> Truth:
    return every(truth.negated for truth in truths).negated


def _implies(scope: Scope, node: Node) -> Truth:
    premise = scope.truth(node.args[0])
    return Truth.TRUE if premise == Truth.FALSE else max(premise.negated, scope.truth(node.args[1]))


def _iff(scope: Scope, node: Node) -> Truth:
    left, right = map(scope.truth, node.args)
    return min(max(left.negated, right), max(right.negated, left))


def _integer(scope: Scope, node: Node) -> Truth:
    entries = entries_of(scope.value(node.args[0]))
    return _certain(all(as_integer(entry) is not None for entry in entries))


def _one_of(scope: Scope, node: Node) -> Truth:
    value, *options = map(scope.value, node.args)
    return every(
        _some(compare(scope, Op.EQ, entry, option) for option in options)
        for entry in entries_of(value)
    )


def _rounds_to(scope: Scope, node: Node) -> Truth:
    value = extended(scope, node.args[0])
    if isinstance(value, Divergent):
        return Truth.FALSE
    decimal, unit = map(scope.value, node.args[1:])
    error, excess = absolute(value - decimal), absolute(value) - absolute(decimal)
    rounded = compare(scope, Op.LE, 2 * error, unit)
    cut = min(compare(scope, Op.LE, -excess, 0 * unit), compare(scope, Op.LT, error, unit))
    one_percent = compare(scope, Op.LE, 100 * error, absolute(value))
    return max(rounded, cut, min(one_percent, compare(scope, Op.LE, error, unit)))


def _property(holds: Callable[[Scope, Matrix], Truth]) -> Rule:
    """Under a derivative a property is that of the point, since entries vary independently."""

    def rule(scope: Scope, node: Node) -> Truth:
        matrix = as_matrix(entrywise(plain, scope.value(node.args[0])))
        scope.run.spend(len(matrix.entries) * matrix.width // 8)
        return holds(scope, matrix)

    return rule


def _equals(image: Callable[[Matrix], Matrix]) -> Rule:
    return _property(lambda scope, matrix: compare(scope, Op.EQ, matrix, image(matrix)))


def _definite(strict: bool) -> Rule:
    def holds(scope: Scope, matrix: Matrix) -> Truth:
        rows = matrix.rows()
        pairs = ((rows[i][j], rows[j][i]) for i in range(matrix.height) for j in range(i))
        symmetric = every(compare(scope, Op.EQ, a, b) for a, b in pairs)
        return min(symmetric, linear.definiteness(matrix, strict))

    return _property(holds)


def _orthogonal(scope: Scope, matrix: Matrix) -> Truth:
    return compare(scope, Op.EQ, matrix.transposed @ matrix, Matrix.identity(matrix.width))


_FULL_RANK = _property(lambda _, matrix: _certain(linear.rank(matrix) == matrix.width))
_EQUAL = _relation(Op.EQ)

RULES: dict[Op, Rule] = {
    Op.EQ: _EQUAL,
    Op.NE: lambda scope, node: _EQUAL(scope, node).negated,
    Op.LT: _relation(Op.LT),
    Op.LE: _relation(Op.LE),
    Op.AND: lambda scope, node: every(map(scope.truth, node.args)),
    Op.OR: lambda scope, node: _some(map(scope.truth, node.args)),
    Op.NOT: lambda scope, node: scope.truth(node.args[0]).negated,
    Op.IMPLIES: _implies,
    Op.IFF: _iff,
    Op.INTEGER: _integer,
    Op.ONE_OF: _one_of,
    Op.ROUNDS_TO: _rounds_to,
    Op.SYMMETRIC: _equals(lambda a: a.transposed),
    Op.SKEW_SYMMETRIC: _equals(lambda a: entrywise(lambda entry: -entry, a.transposed)),
    Op.DIAGONAL: _equals(lambda a: Matrix.diagonal(a.entries[:: a.width + 1])),
    Op.IDEMPOTENT: _equals(lambda a: a @ a),
    Op.POSITIVE_DEFINITE: _definite(strict=True),
    Op.POSITIVE_SEMIDEFINITE: _definite(strict=False),
    Op.ORTHOGONAL: _property(_orthogonal),
    Op.INVERTIBLE: _FULL_RANK,
    Op.FULL_COLUMN_RANK: _FULL_RANK,
}
