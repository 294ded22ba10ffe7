"""The shape of each operation's result, and the error when its operands do not fit."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add

from derive.terms.ops import ENTRYWISE, SQUARE_PROPERTIES, Op
from derive.terms.size import SCALAR, UNIT, Shape


class ShapeError(ValueError):
    """Operands whose shapes do not fit, for some value of the sizes."""


def _alike(shapes: Sequence[Shape], action: str) -> Shape:
    for shape in shapes[1:]:
        if shape != shapes[0]:
            raise ShapeError(f"cannot {action} {shapes[0]} and {shape}")
    return shapes[0]


def _entrywise(*shapes: Shape) -> Shape:
    return _alike([shape for shape in shapes if shape != SCALAR] or [SCALAR], "pair the entries of")


def _square(shape: Shape, action: str) -> Shape:
    if not shape.is_square:
        raise ShapeError(f"cannot {action} {shape}, which need not be square")
    return shape


def _column(shape: Shape, action: str) -> Shape:
    if shape.columns != UNIT:
        raise ShapeError(f"cannot {action} {shape}: it takes a column")
    return shape


def _scalars(*shapes: Shape) -> Shape:
    for shape in shapes:
        if shape != SCALAR:
            raise ShapeError(f"{shape} stands where a scalar is needed")
    return SCALAR


def _scalar_once(_checked: Shape) -> Shape:
    return SCALAR


def _product(left: Shape, right: Shape) -> Shape:
    if left.columns != right.rows:
        raise ShapeError(f"cannot multiply {left} by {right}")
    return Shape(left.rows, right.columns)


def _above(*blocks: Shape) -> Shape:
    if len({block.columns for block in blocks}) > 1:
        raise ShapeError("the blocks do not line up")
    return Shape(reduce(add, (block.rows for block in blocks)), blocks[0].columns)


def _row(matrix: Shape, index: Shape) -> Shape:
    _scalars(index)
    return Shape(UNIT, matrix.columns)


def _matrix_power(base: Shape, exponent: Shape) -> Shape:
    _scalars(exponent)
    return _square(base, "take a power of")


def _covariance(left: Shape, right: Shape, *_conditions: Shape) -> Shape:
    return Shape(*(_column(side, "take the covariance of").rows for side in (left, right)))


def _normal(mean: Shape, covariance: Shape) -> Shape:
    if mean.columns != UNIT or covariance != Shape(mean.rows, mean.rows):
        raise ShapeError(f"a Gaussian law cannot have {mean} as mean and {covariance} as variance")
    return mean


def _wishart(scale: Shape, freedom: Shape) -> Shape:
    _scalars(freedom)
    return _square(scale, "scale a Wishart law by")


def _compared(left: Shape, right: Shape, *_rest: Shape) -> Shape:
    if left != right:
        raise ShapeError(f"one side is {left} and the other is {right}")
    return SCALAR


def derivative_shape(body: Shape, variable: Shape) -> Shape:
    if SCALAR in (body, variable):
        return variable if body == SCALAR else body
    if body.columns == variable.columns == UNIT:
        return Shape(body.rows, variable.rows)
    raise ShapeError(f"the derivative of {body} in {variable} is not a matrix")


_COMPARISONS = (Op.EQ, Op.NE, Op.LT, Op.LE, Op.ASYMPTOTIC, Op.PROPORTIONAL, Op.HAS_LAW)

# An operation that is not listed takes scalars (or statements) and gives a scalar.
_RULES: dict[Op, Callable[..., Shape]] = {
    **dict.fromkeys(ENTRYWISE, _entrywise),
    **dict.fromkeys((*_COMPARISONS, Op.DENSITY, Op.DIVERGENCE), _compared),
    **dict.fromkeys(SQUARE_PROPERTIES, lambda a: _scalar_once(_square(a, "say that of"))),
    **dict.fromkeys(
        (Op.RANK, Op.FULL_COLUMN_RANK, Op.RANDOM, Op.INDEPENDENT, Op.PROBABILITY, Op.INTEGER),
        lambda *_: SCALAR,
    ),
    **dict.fromkeys((Op.MEMBER, Op.CALL, Op.EXPECTATION), lambda first, *_: first),
    Op.ADD: lambda *shapes: _alike(shapes, "add"),
    Op.MATMUL: _product,
    Op.TRANSPOSE: lambda a: a.transposed,
    Op.INVERSE: lambda a: _square(a, "invert"),
    Op.PSEUDO_INVERSE: lambda a: a.transposed,
    Op.MATRIX_POWER: _matrix_power,
    Op.TRACE: lambda a: _scalar_once(_square(a, "take the trace of")),
    Op.DETERMINANT: lambda a: _scalar_once(_square(a, "take the determinant of")),
    Op.KRONECKER: lambda a, b: Shape(a.rows * b.rows, a.columns * b.columns),
    Op.VEC: lambda a: Shape(a.rows * a.columns, UNIT),
    Op.DIAGONAL_MATRIX: lambda a: Shape(_column(a, "make a diagonal matrix of").rows, a.rows),
    Op.ROW: _row,
    Op.BESIDE: lambda *blocks: _above(*(block.transposed for block in blocks)).transposed,
    Op.ABOVE: _above,
    Op.SORTED: lambda a: _column(a, "sort"),
    Op.CASES: lambda *shapes: _alike(shapes[::2], "choose between"),
    Op.COVARIANCE: _covariance,
    Op.NORMAL_LAW: _normal,
    Op.WISHART_LAW: _wishart,
}


def result_shape(op: Op, operands: Sequence[Shape]) -> Shape:
    if operands.count(SCALAR) == len(operands) and op not in (Op.BESIDE, Op.ABOVE):
        return SCALAR
    return _RULES.get(op, _scalars)(*operands)
