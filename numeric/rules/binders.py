"""Operators that bind a variable: sums and their kin, derivatives, integrals and limits."""

from collections.abc import Callable, Iterator
from functools import partial, reduce

from flint import fmpq

from numeric import functions
from numeric.estimates.integrals import integral
from numeric.estimates.limits import limit_at, sequence_limit
from numeric.estimates.series import infinite_product, series
from numeric.graph import Node, Number, Symbol
from numeric.infinities import endpoint
from numeric.matrices import Matrix, as_matrix, entries_of, entrywise
from numeric.ops import Op
from numeric.rules.statements import every
from numeric.scalars import ONE, ZERO, Dual, Scalar, bounded, bounded_product
from numeric.scope import Rule, Scope
from numeric.truth import Divergent, Undecided, Undefined
from numeric.values import Value

_SHORT_SUM = 50


def _is_endless(scope: Scope, node: Node) -> bool:
    return any(isinstance(endpoint(scope, bound), Divergent) for bound in node.args[1:])


def indices(scope: Scope, binder: Node) -> Iterator[fmpq]:
    if _is_endless(scope, binder):
        raise Undecided("an index runs over infinitely many values")
    low, high = map(scope.integer, binder.args[1:])
    scope.run.spend(max(0, high + 1 - low))
    return map(fmpq, range(low, high + 1))


def _bodies(scope: Scope, node: Node) -> Iterator[Value]:
    return (scope.body(node, index) for index in indices(scope, node))


def _sum(scope: Scope, node: Node) -> Value:
    if _is_endless(scope, node):
        return series(scope, node)
    terms = list(_bodies(scope, node))
    if not terms:
        return scope.value(Node(Op.ZEROS, shape=node.shape))

    def added(*entries: Scalar) -> Scalar:
        total = reduce(lambda a, b: bounded(a + b), entries)
        if len(entries) > _SHORT_SUM:  # the denominators pile up
            bits = total.height_bits() if type(total) is fmpq else 0
            scope.run.spend(len(entries) * bits // 256)
        return total

    return entrywise(added, *terms)


def _product(scope: Scope, node: Node) -> Value:
    if _is_endless(scope, node):
        return infinite_product(scope, node)
    return reduce(bounded_product, _bodies(scope, node), ONE)


def _extreme(better: Callable[[Scalar, Scalar], Scalar]) -> Rule:
    def rule(scope: Scope, node: Node) -> Value:
        candidates = list(_bodies(scope, node))
        if not candidates:
            raise Undefined("it takes the extreme of no values")
        return reduce(better, candidates)

    return rule


def _stack(scope: Scope, node: Node) -> Value:
    scope.dimensions(node.shape)
    return Matrix.of_rows([entries_of(row) for row in _bodies(scope, node)]).value


def _derivative(scope: Scope, node: Node) -> Value:
    """One forward pass for each entry of the variable."""
    point, level = as_matrix(scope.value(node.args[1])), scope.depth + 1

    def slope(number: Scalar) -> Scalar:
        return number.slope if type(number) is Dual and number.level == level else ZERO

    assert node.variable
    slopes = []
    for position, entry in enumerate(point.entries):
        scope.run.spend(len(point.entries) // 4)
        moved = Matrix(point.height, point.width, point.entries.copy())
        moved.entries[position] = Dual(level, entry, ONE)
        inner = scope.bind({node.variable: moved.value})
        inner.rate *= 3  # a product of duals takes three products of the level below
        slopes.append(entrywise(slope, inner.value(node.args[0])))
    if len(slopes) == 1:
        return slopes[0]
    if type(slopes[0]) is Matrix:
        return Matrix.of_rows([column.entries for column in slopes]).transposed
    # A Jacobian with one output is a row, though a gradient is a column.
    return Matrix(*scope.dimensions(node.shape), slopes)


def as_limit(asymptotic: Node) -> Node:
    left, right, variable = asymptotic.args
    assert isinstance(variable, Symbol)
    return Node(Op.EQ, Node(Op.SEQUENCE_LIMIT, left / right, variable=variable), Number(1))


RULES: dict[Op, Rule] = {
    Op.SUM: _sum,
    Op.PRODUCT: _product,
    Op.SMALLEST: _extreme(functions.minimum),
    Op.LARGEST: _extreme(functions.maximum),
    Op.STACK: _stack,
    Op.FOR_ALL: lambda scope, node: every(_bodies(scope, node)),
    Op.DERIVATIVE: _derivative,
    Op.INTEGRAL: integral,
    Op.LIMIT: partial(limit_at, sides=(1, -1)),
    Op.LIMIT_FROM_ABOVE: partial(limit_at, sides=(1,)),
    Op.LIMIT_FROM_BELOW: partial(limit_at, sides=(-1,)),
    Op.SEQUENCE_LIMIT: sequence_limit,
    Op.ASYMPTOTIC: lambda scope, node: scope.truth(as_limit(node)),
}
