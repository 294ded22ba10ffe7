"""Shorthand for the nodes that the formulas of laws are made of."""

from fractions import Fraction

from numeric.graph import Node, Number, Operand, Shape, Symbol, as_node
from numeric.ops import Op

ONE = Number(1)
HALF = Fraction(1, 2)
PI = Node(Op.PI)
INFINITY = Node(Op.INFINITY)
ALWAYS = Node(Op.AND)


def scalar(op: Op, *operands: Operand) -> Node:
    """A scalar or a statement."""
    return Node(op, *map(as_node, operands))


def exp(x: Operand) -> Node:
    return scalar(Op.EXP, x)


def log(x: Operand) -> Node:
    return scalar(Op.LOG, x)


def gamma(x: Operand) -> Node:
    return scalar(Op.GAMMA, x)


def digamma(x: Operand) -> Node:
    return scalar(Op.POLYGAMMA, 0, x)


def beta(a: Node, b: Node) -> Node:
    return gamma(a) * gamma(b) / gamma(a + b)


def between(low: Operand, x: Operand, high: Operand) -> Node:
    return scalar(Op.AND, scalar(Op.LE, low, x), scalar(Op.LE, x, high))


def over(op: Op, variable: Symbol, body: Node, low: Operand, high: Operand) -> Node:
    """A binder with a scalar or a statement as its body."""
    return Node(op, body, as_node(low), as_node(high), variable=variable)


def height(node: Node) -> Node:
    return node.shape[0] if node.shape else ONE


def width(node: Node) -> Node:
    return node.shape[1] if node.shape else ONE


def shaped(rows: Node, columns: Node) -> Shape:
    is_scalar = all(isinstance(size, Number) and size.value == 1 for size in (rows, columns))
    return None if is_scalar else (rows, columns)


def transpose(node: Node) -> Node:
    if node.op == Op.TRANSPOSE:
        return node.args[0]
    return Node(Op.TRANSPOSE, node, shape=node.shape[::-1]) if node.shape else node


def product(left: Node, right: Node) -> Node:
    if not (left.shape and right.shape):
        return left * right
    return Node(Op.MATMUL, left, right, shape=shaped(left.shape[0], right.shape[1]))


def inverse(node: Node) -> Node:
    return Node(Op.INVERSE, node, shape=node.shape) if node.shape else node**-1


def trace(node: Node) -> Node:
    return Node(Op.TRACE, node) if node.shape else node


def determinant(node: Node) -> Node:
    return Node(Op.DETERMINANT, node) if node.shape else node


def squared_length(column: Node) -> Node:
    return product(transpose(column), column)


def quadratic_form(column: Node, matrix: Node) -> Node:
    return product(transpose(column), product(matrix, column))


def filled(value: Node, shape: Shape) -> Node:
    return value * Node(Op.ONES, shape=shape) if shape else value


def stack(index: Symbol, row: Node, count: Node) -> Node:
    return Node(Op.STACK, row, ONE, count, shape=shaped(count, width(row)), variable=index)


def root(covariance: Node) -> Node:
    """The positive semidefinite square root. A scalar factor stays outside: it may be random."""
    if not covariance.shape:
        return covariance**HALF
    if covariance.op == Op.IDENTITY:
        return covariance
    matrices = [factor for factor in covariance.args if factor.shape]
    if covariance.op == Op.MUL and [matrix.op for matrix in matrices] == [Op.IDENTITY]:
        scalars = [factor for factor in covariance.args if not factor.shape]
        return Node(Op.MUL, ONE, *scalars) ** HALF * matrices[0]
    return Node(Op.MATRIX_POWER, covariance, Number(HALF), shape=covariance.shape)
