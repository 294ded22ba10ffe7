"""Moves a point onto the solutions of equations: exactly if they are linear, else by Newton."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import arb, arb_mat, fmpq

from numeric import linear
from numeric.matrices import Matrix, dot
from numeric.scalars import ONE, ZERO, Dual, Scalar, known_sign, magnitude
from numeric.truth import NoValue, TooMuchWork, Unmet

Vector = list[Scalar]
Residual = Callable[[Vector], Vector]

_NEWTON_STEPS = 20
_SOLVED = 1e-50
_BOX = arb(10) ** -40


@dataclass(frozen=True)
class Solution:
    point: Vector
    enclosed: bool  # a true solution lies within its balls


def jacobian(residual: Residual, point: Vector) -> Matrix:
    columns = []
    for index, entry in enumerate(point):
        moved = [*point[:index], Dual(0, entry, ONE), *point[index + 1 :]]
        columns.append([r.slope if type(r) is Dual else ZERO for r in residual(moved)])
    return Matrix.of_rows(columns).transposed


def solve_linear(residual: Residual, start: Vector, weights: Vector | None) -> Solution:
    """Changes few entries; or, with `weights`, each in proportion, which tends to keep signs."""
    slopes, target = jacobian(residual, start), [-entry for entry in residual(start)]
    if weights is None:
        change = linear.solution(slopes, target)
    else:
        spread = Matrix.diagonal(weights) @ slopes.transposed
        multipliers = linear.solution(slopes @ spread, target)
        change = [dot(row, multipliers) for row in spread.rows()]
    point = [entry + step for entry, step in zip(start, change, strict=True)]
    if all(type(entry) is fmpq for entry in point):
        return Solution(point, enclosed=False)  # it can be checked exactly
    used = slopes if weights is None else slopes @ Matrix.diagonal(weights)
    return Solution(point, enclosed=linear.rank(used) == slopes.height)


def solve(residual: Residual, start: Vector) -> Solution:
    if _is_root(residual, start):
        return Solution(start, enclosed=True)
    point = _newton(residual, [arb(entry).mid() for entry in start])
    for largest_denominator in (12, 10**6):
        rounded = [_simple_fraction(entry, largest_denominator) for entry in point]
        if _is_root(residual, rounded):
            return Solution(rounded, enclosed=True)
    return _enclosure(residual, point)


def _is_root(residual: Residual, point: Vector) -> bool:
    try:
        return all(known_sign(entry) == 0 for entry in residual(point))
    except NoValue:
        return False


def _simple_fraction(entry: arb, largest_denominator: int) -> fmpq:
    if not abs(entry) < 1e15:
        return ZERO
    fraction = Fraction(float(entry)).limit_denominator(largest_denominator)
    return fmpq(fraction.numerator, fraction.denominator)


def _norm(entries: Sequence[Scalar]) -> arb:
    return max(map(magnitude, entries))


def _balls(matrix: Matrix) -> arb_mat:
    return arb_mat(matrix.height, matrix.width, matrix.entries)


def _right_inverse(slopes: Matrix) -> arb_mat:
    """Approximate, and damped just enough to bear equations that repeat one another."""
    matrix = _balls(slopes).mid()
    damping = _balls(Matrix.identity(slopes.height)) * (_norm(slopes.entries) ** 2 * 1e-30 + 1e-90)
    gram = matrix * matrix.transpose() + damping
    try:
        return gram.solve(matrix, algorithm="approx").transpose().mid()
    except ZeroDivisionError:
        raise Unmet from None


def _newton(residual: Residual, point: Vector) -> Vector:
    errors = residual(point)
    for _ in range(_NEWTON_STEPS):
        if _norm([arb(error).mid() for error in errors]) < _SOLVED:
            return point
        step = _right_inverse(jacobian(residual, point)) * arb_mat(len(errors), 1, errors)
        point, errors = _descend(residual, point, step.entries(), _norm(errors))
    if _norm(errors) < 1e-8:  # a multiple root is approached slowly, but may be a simple fraction
        return point
    raise Unmet


def _descend(residual: Residual, point: Vector, step: Vector, size: arb) -> tuple[Vector, Vector]:
    for halvings in range(10):
        moved = [(x - change / 2**halvings).mid() for x, change in zip(point, step, strict=True)]
        try:
            errors = residual(moved)
        except TooMuchWork:
            raise
        except NoValue:
            continue
        if _norm(errors) < size:
            return moved, errors
    raise Unmet


def _enclosure(residual: Residual, point: Vector) -> Solution:
    """Krawczyk's test: y -> y - residual(point + R y) maps a small box into itself."""
    inverse = _right_inverse(jacobian(residual, point))
    count = inverse.ncols()
    reach = inverse * arb_mat(count, 1, [arb(0, _BOX)] * count)
    box = [entry + spread for entry, spread in zip(point, reach.entries(), strict=True)]
    defect = _balls(Matrix.identity(count)) - _balls(jacobian(residual, box)) * inverse
    enclosed = _norm(residual(point)) + count * _norm(defect.entries()) * _BOX < _BOX
    if not enclosed and not _norm(residual(point)) < _SOLVED:
        raise Unmet
    return Solution(box, bool(enclosed))
