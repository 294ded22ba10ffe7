"""Numbers, functions of entries, and matrices."""

from collections.abc import Callable
from functools import cmp_to_key, reduce
from operator import add

from flint import arb, fmpq

from numeric import functions, linear
from numeric.degrees import under_square
from numeric.graph import Node, Number
from numeric.matrices import Matrix, as_matrix, entries_of, entrywise, kronecker
from numeric.ops import Op
from numeric.scalars import (
    EXACT_BITS,
    ONE,
    ZERO,
    Dual,
    Scalar,
    as_integer,
    bounded,
    bounded_product,
    known_sign,
    sign,
)
from numeric.scope import Rule, Scope
from numeric.truth import Divergent, Undecided, Undefined
from numeric.values import Value

Growth = Callable[[Matrix], int]
_ENLARGING = frozenset({Op.KRONECKER, Op.DIAGONAL_MATRIX, Op.BESIDE, Op.ABOVE})


def _number(_scope: Scope, node: Node) -> Value:
    assert isinstance(node, Number)
    return node.value


def _infinity(_scope: Scope, _node: Node) -> Value:
    raise Divergent(1)


def _filled(entry: Scalar) -> Rule:
    def rule(scope: Scope, node: Node) -> Value:
        height, width = scope.dimensions(node.shape)
        return Matrix(height, width, [entry] * (height * width)).value

    return rule


def _each_entry(function: Callable[..., Scalar]) -> Rule:
    return lambda scope, node: entrywise(function, *[scope.value(arg) for arg in node.args])


def _folded(function: Callable[[Scalar, Scalar], Scalar]) -> Rule:
    def rule(scope: Scope, node: Node) -> Value:
        total = scope.value(node.args[0])
        for arg in node.args[1:]:
            value = scope.value(arg)
            if type(total) is Matrix or type(value) is Matrix:
                total = entrywise(function, total, value)
                scope.run.spend(len(total.entries) // 4)
            else:
                total = function(total, value)
        return total

    return rule


def _of_matrices(function: Callable[..., Matrix | Scalar], growth: Growth | None = None) -> Rule:
    """With a `growth`, the function takes about as many steps as a product."""

    def rule(scope: Scope, node: Node) -> Value:
        matrices = [as_matrix(scope.value(arg)) for arg in node.args]
        if node.op in _ENLARGING:
            scope.dimensions(node.shape)
        elif node.shape:
            scope.run.spend(matrices[0].height * matrices[-1].width // 4)
        if growth:
            _spend_on_products(scope, matrices[0], matrices[-1], growth=growth(matrices[0]))
        result = function(*matrices)
        return result.value if type(result) is Matrix else result

    return rule


def _spend_on_products(
    scope: Scope, left: Matrix, right: Matrix, count: int = 1, growth: int = 1
) -> None:
    """On the way, fractions become `growth` times as long."""
    products = count * len(left.entries) * right.width
    if products > 1000 and left.is_exact and right.is_exact:
        bits = max(entry.height_bits() for entry in (*left.row(0), *right.row(0)))
        scope.run.spend(products // 40 * max(1, min(growth * bits, EXACT_BITS) // 64))
    else:
        scope.run.spend(scope.rate * products // 4)


def _steady(_matrix: Matrix) -> int:
    return 1


def _by_elimination(matrix: Matrix) -> int:
    return matrix.width


def _power(scope: Scope, node: Node) -> Value:
    """The square of a norm is taken without its root, so that it is exact, and smooth at zero."""
    squared = under_square(node)
    if squared is None:
        base, exponent = node.args
        return entrywise(functions.power, scope.value(base), scope.value(exponent))
    value = scope.value(squared)
    if any(known_sign(entry) == -1 for entry in entries_of(value)):
        raise Undefined("it takes a fractional power of a negative number")
    if any(known_sign(entry) is None for entry in entries_of(value)):
        raise Undecided("a value is too near zero to tell its sign")
    return value


def _matrix_power(scope: Scope, node: Node) -> Value:
    base, exponent = map(scope.value, node.args)
    if type(base) is not Matrix:
        return functions.power(base, exponent)
    count = None if type(exponent) is Dual else as_integer(exponent)
    if count is None:
        _spend_on_products(scope, base, base, 10 * base.height**2)
        return linear.semidefinite_power(base, exponent)
    _spend_on_products(scope, base, base, 2 * count.bit_length(), abs(count))
    return linear.integer_power(base, count)


def _row(scope: Scope, node: Node) -> Value:
    matrix, index = as_matrix(scope.value(node.args[0])), scope.integer(node.args[1])
    if not 1 <= index <= matrix.height:
        raise Undefined("an index is out of range")
    return Matrix(1, matrix.width, matrix.row(index - 1)).value


def _above(*blocks: Matrix) -> Matrix:
    return Matrix.of_rows([row for block in blocks for row in block.rows()])


def _sorted(column: Matrix) -> Matrix:
    def compared(left: Scalar, right: Scalar) -> int:
        return sign(left - right)

    return Matrix(column.height, 1, sorted(column.entries, key=cmp_to_key(compared)))


def _member(scope: Scope, node: Node) -> Value:
    return scope.value(node.args[0]).member([scope.integer(index) for index in node.args[1:]])


def _call(scope: Scope, node: Node) -> Value:
    function, *arguments = map(scope.value, node.args)
    entries = len(entries_of(function.coefficients[0]))
    scope.run.spend(scope.rate * len(function.monomials) * entries)
    return function(*arguments)


def _cases(scope: Scope, node: Node) -> Value:
    for value, condition in zip(node.args[::2], node.args[1::2], strict=True):
        if scope.decide(condition):
            return scope.value(value)
    raise Undefined("none of the cases applies")


RULES: dict[Op, Rule] = {
    Op.NUMBER: _number,
    Op.PI: lambda _scope, _node: arb.pi(),
    Op.INFINITY: _infinity,
    Op.IDENTITY: lambda scope, node: Matrix.identity(scope.dimensions(node.shape)[0]).value,
    Op.ONES: _filled(ONE),
    Op.ZEROS: _filled(ZERO),
    Op.ADD: _folded(add),
    Op.MUL: _folded(bounded_product),
    Op.POWER: _power,
    Op.EXP: _each_entry(functions.exp),
    Op.LOG: _each_entry(functions.log),
    Op.ABS: _each_entry(functions.absolute),
    Op.SIGN: _each_entry(functions.signum),
    Op.FLOOR: _each_entry(functions.floor),
    Op.SIN: _each_entry(functions.sin),
    Op.COS: _each_entry(functions.cos),
    Op.ARCSIN: _each_entry(functions.arcsin),
    Op.ARCTAN: _each_entry(functions.arctan),
    Op.GAMMA: _each_entry(functions.gamma),
    Op.POLYGAMMA: _each_entry(functions.polygamma),
    Op.BINOMIAL: _each_entry(functions.binomial),
    Op.NORMAL_CDF: _each_entry(functions.normal_cdf),
    Op.NORMAL_QUANTILE: _each_entry(functions.normal_quantile),
    Op.MAXIMUM: _folded(functions.maximum),
    Op.MINIMUM: _folded(functions.minimum),
    Op.MATMUL: _of_matrices(lambda a, b: entrywise(bounded, a @ b), _steady),
    Op.TRANSPOSE: _of_matrices(lambda a: a.transposed),
    Op.INVERSE: _of_matrices(linear.inverse, _by_elimination),
    Op.PSEUDO_INVERSE: _of_matrices(linear.pseudo_inverse, _by_elimination),
    Op.MATRIX_POWER: _matrix_power,
    Op.TRACE: _of_matrices(lambda a: reduce(add, a.entries[:: a.width + 1])),
    Op.DETERMINANT: _of_matrices(lambda a: bounded(linear.determinant(a)), _steady),
    Op.RANK: _of_matrices(lambda a: fmpq(linear.rank(a)), _steady),
    Op.KRONECKER: _of_matrices(kronecker),
    Op.VEC: _of_matrices(lambda a: Matrix(len(a.entries), 1, a.transposed.entries)),
    Op.DIAGONAL_MATRIX: _of_matrices(lambda a: Matrix.diagonal(a.entries)),
    Op.ROW: _row,
    Op.BESIDE: _of_matrices(lambda *blocks: _above(*(b.transposed for b in blocks)).transposed),
    Op.ABOVE: _of_matrices(_above),
    Op.SORTED: _of_matrices(_sorted),
    Op.MEMBER: _member,
    Op.CALL: _call,
    Op.CASES: _cases,
}
