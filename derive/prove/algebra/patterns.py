"""The patterns that make a matrix easy to invert: diagonal, of low rank, or small."""

from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import factor
from derive.prove.algebra.matrices import Matrix, at
from derive.prove.algebra.polynomial import ONE, Monomial, Poly, Rational, partition
from derive.prove.algebra.steps import delta

_MOST_WRITTEN_OUT = 25
_HIGHEST_UPDATE_RANK = 3


def diagonal(algebra: Algebra, matrix: Matrix) -> Poly | None:
    """The diagonal entry in the matrix's row, if there are no other entries."""
    mask = delta(algebra, matrix.row.poly - matrix.column.poly)
    if mask.atoms and all((mask.atom, 1) in monomial for monomial, _ in matrix.entries):
        return at(algebra, matrix, matrix.row.poly, matrix.row.poly)
    return None


def outer_factors(algebra: Algebra, matrix: Matrix) -> tuple[Matrix, Matrix] | None:
    """A column and a row whose product is the matrix."""
    coefficient, factors = factor(algebra, matrix.entries)
    fixed, varying = partition(factors, matrix.column)
    if not coefficient or partition(varying, matrix.row)[1]:
        return None
    unit = algebra.index(ONE, ONE)
    column = Matrix(algebra.monomial(fixed, coefficient), matrix.row, unit)
    return column, Matrix(algebra.monomial(varying), unit, matrix.column)


def split_low_rank(
    algebra: Algebra, matrix: Matrix
) -> tuple[Matrix, list[tuple[Matrix, Matrix]]] | None:
    """M and a few columns u and rows v' such that the matrix is M + Σ u v'."""
    axes = {matrix.row, matrix.column}
    loose = {m: own for m, own in matrix.entries if not any(axes <= a.free for a, _ in m)}
    by_row: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, own in loose.items():
        by_row.setdefault(partition(monomial, matrix.row)[1], {})[monomial] = own
    for parts in ([loose], list(by_row.values())) if loose else ():
        found = [outer_factors(algebra, matrix.holding(Poly(part))) for part in parts]
        if all(found) and len(found) <= _HIGHEST_UPDATE_RANK:
            return matrix.holding(matrix.entries - Poly(loose)), list(filter(None, found))
    return None


def grid(algebra: Algebra, matrix: Matrix) -> list[list[Poly]] | None:
    """The entries one by one, for a small matrix in the explicit form."""
    rows, columns = matrix.rows.constant, matrix.columns.constant
    if not (algebra.explicit and isinstance(rows, int) and isinstance(columns, int)):
        return None
    if rows * columns > _MOST_WRITTEN_OUT:
        return None
    return [
        [at(algebra, matrix, Poly.of(row + 1), Poly.of(column + 1)) for column in range(columns)]
        for row in range(rows)
    ]
