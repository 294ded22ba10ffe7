"""Linear algebra by elimination, which is exact on rationals and rigorous on balls."""

from contextlib import suppress
from dataclasses import dataclass
from math import prod

from flint import arb, fmpq, fmpq_mat

from numeric.functions import power
from numeric.matrices import Matrix, entrywise
from numeric.scalars import ONE, ZERO, Scalar, bounded, known_sign, plain, reciprocal, sign
from numeric.truth import Truth, Undecided, Undefined


@dataclass(frozen=True)
class Echelon:
    """A reduced row echelon form."""

    rows: list[list[Scalar]]
    pivot_columns: list[int]
    determinant: Scalar  # of the pivot rows and columns


def echelon(matrix: Matrix, pivots_among: int | None = None) -> Echelon:
    """Eliminates in the first `pivots_among` columns; the others are right-hand sides."""
    rows, pivot_columns, factors = matrix.rows(), list[int](), []
    for column in range(pivots_among or matrix.width):
        top = len(pivot_columns)
        chosen = _pivot(rows, top, column)
        if chosen is None:
            continue
        rows[top], rows[chosen] = rows[chosen], rows[top]
        factors.append(rows[top][column] * (1 if chosen == top else -1))
        scale = reciprocal(rows[top][column])
        lead = rows[top] = [entry * scale for entry in rows[top]]
        for index, row in enumerate(rows):
            factor = row[column]
            if index != top and not (type(factor) is fmpq and factor == ZERO):
                rows[index] = [a - factor * b for a, b in zip(row, lead, strict=True)]
                rows[index][column] = ZERO
        pivot_columns.append(column)
    return Echelon(rows, pivot_columns, prod(factors, start=ONE))


def _pivot(rows: list[list[Scalar]], top: int, column: int) -> int | None:
    candidates = range(top, len(rows))
    for index in candidates:
        if known_sign(rows[index][column]):
            return index
    for index in candidates:
        sign(rows[index][column])  # refuses to take a doubtful entry for zero
    return None


def _exact(matrix: Matrix) -> fmpq_mat:
    return fmpq_mat(matrix.height, matrix.width, matrix.entries)


def rank(matrix: Matrix) -> int:
    return int(_exact(matrix).rank()) if matrix.is_exact else len(echelon(matrix).pivot_columns)


def determinant(matrix: Matrix) -> Scalar:
    if matrix.is_exact:
        return _exact(matrix).det()
    if matrix.height <= 3:  # with no pivots to choose, singular matrices are no harder
        return _expanded(matrix.rows())
    form = echelon(matrix)
    return form.determinant if len(form.pivot_columns) == matrix.height else ZERO


def _expanded(rows: list[list[Scalar]]) -> Scalar:
    if len(rows) == 1:
        return rows[0][0]
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * _expanded(minor) for j, minor in enumerate(minors))


def inverse(matrix: Matrix) -> Matrix:
    size = matrix.height
    if matrix.is_exact:
        with suppress(ZeroDivisionError):
            return Matrix(size, size, _exact(matrix).inv().entries())
    else:
        pairs = zip(matrix.rows(), Matrix.identity(size).rows(), strict=True)
        form = echelon(Matrix.of_rows([left + right for left, right in pairs]), size)
        if len(form.pivot_columns) == size:
            return Matrix.of_rows([row[size:] for row in form.rows])
    raise Undefined("it inverts a singular matrix")


def pseudo_inverse(matrix: Matrix) -> Matrix:
    """From a factorisation A = C R of full rank: A† = Rᵀ (Cᵀ A Rᵀ)⁻¹ Cᵀ."""
    form = echelon(matrix)
    if not form.pivot_columns:
        return matrix.transposed
    columns = matrix.columns()
    left = Matrix.of_rows([columns[index] for index in form.pivot_columns])
    right = Matrix.of_rows(form.rows[: len(form.pivot_columns)]).transposed
    return right @ inverse(left @ matrix @ right) @ left


def solution(matrix: Matrix, target: list[Scalar]) -> list[Scalar]:
    """An x with `matrix x = target` if there is one, zero where it is free; the caller checks."""
    rows = [[*row, entry] for row, entry in zip(matrix.rows(), target, strict=True)]
    form = echelon(Matrix.of_rows(rows), matrix.width)
    found = [ZERO] * matrix.width
    for column, row in zip(form.pivot_columns, form.rows, strict=False):
        found[column] = row[-1]
    return found


def integer_power(matrix: Matrix, count: int) -> Matrix:
    if count < 0:
        return integer_power(inverse(matrix), -count)
    result = Matrix.identity(matrix.height)
    for digit in f"{count:b}":
        result = entrywise(bounded, result @ result @ matrix if digit == "1" else result @ result)
    return result


def definiteness(matrix: Matrix, strict: bool) -> Truth:
    """Whether a symmetric matrix is positive definite, or semidefinite, by Schur complements."""
    rows = entrywise(plain, matrix).rows()
    while rows:
        signs = [known_sign(row[index]) for index, row in enumerate(rows)]
        if -1 in signs or (strict and 0 in signs):
            return Truth.FALSE
        if 1 not in signs:
            return _is_zero_block([entry for row in rows for entry in row], signs, strict)
        chosen = signs.index(1)
        lead = rows.pop(chosen)
        scale = reciprocal(lead.pop(chosen))
        factors = [row.pop(chosen) * scale for row in rows]
        rows = [
            [a - factor * b for a, b in zip(row, lead, strict=True)]
            for factor, row in zip(factors, rows, strict=True)
        ]
    return Truth.TRUE


def _is_zero_block(entries: list[Scalar], diagonal: list[int | None], strict: bool) -> Truth:
    """With no positive entry on its diagonal, a semidefinite matrix is zero."""
    signs = set(map(known_sign, entries))
    if signs == {0}:
        return Truth.TRUE
    if signs & {1, -1}:
        return Truth.UNKNOWN if None in diagonal else Truth.FALSE
    if not all(arb(entry).rad() < 1e-30 for entry in entries):
        return Truth.UNKNOWN
    return Truth.UNLIKELY if strict else Truth.LIKELY


def semidefinite_power(matrix: Matrix, exponent: Scalar) -> Matrix:
    """A real power of an exact positive semidefinite matrix, as a polynomial in the matrix.

    The polynomial takes each eigenvalue to its power, so no eigenvectors are needed.
    """
    if not matrix.is_exact:
        raise Undecided("a fractional power is taken of a matrix that is not exactly known")
    if matrix != matrix.transposed or definiteness(matrix, strict=False) != Truth.TRUE:
        raise Undefined("it takes a fractional power of a matrix that is not semidefinite")
    eigenvalues = []
    # Not `minpoly`, which FLINT gets wrong for some matrices with large entries.
    for factor, _ in _exact(matrix).charpoly().factor()[1]:
        if factor.degree() == 1:
            eigenvalues.append(-factor[0] / factor[1])
        else:
            eigenvalues.extend(root.real for root, _ in factor.complex_roots())
    identity = Matrix.identity(matrix.height)
    total = Matrix.diagonal([ZERO] * matrix.height)
    for index, eigenvalue in enumerate(eigenvalues):
        part = Matrix.diagonal([power(eigenvalue, exponent)] * matrix.height)
        for other in eigenvalues[:index] + eigenvalues[index + 1 :]:
            scale = reciprocal(eigenvalue - other)
            part @= entrywise(lambda a, i, o, s: (a - o * i) * s, matrix, identity, other, scale)
        total = entrywise(lambda a, b: a + b, total, part)
    return total
