"""Small dense matrices over the tower of scalars."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat

from numeric.scalars import ONE, ZERO, Scalar

_EXACT = {fmpq}


@dataclass(slots=True)
class Matrix:
    height: int
    width: int
    entries: list[Scalar]  # row by row

    @staticmethod
    def of_rows(rows: Sequence[Sequence[Scalar]]) -> Matrix:
        return Matrix(len(rows), len(rows[0]), [entry for row in rows for entry in row])

    @staticmethod
    def diagonal(entries: Sequence[Scalar]) -> Matrix:
        size = len(entries)
        matrix = Matrix(size, size, [ZERO] * size * size)
        matrix.entries[:: size + 1] = entries
        return matrix

    @staticmethod
    def identity(size: int) -> Matrix:
        return Matrix.diagonal([ONE] * size)

    def row(self, index: int) -> list[Scalar]:
        return self.entries[index * self.width : (index + 1) * self.width]

    def rows(self) -> list[list[Scalar]]:
        return [self.row(index) for index in range(self.height)]

    def columns(self) -> list[list[Scalar]]:
        return [self.entries[index :: self.width] for index in range(self.width)]

    @property
    def transposed(self) -> Matrix:
        return Matrix(self.width, self.height, list(chain.from_iterable(self.columns())))

    @property
    def is_exact(self) -> bool:
        return set(map(type, self.entries)) == _EXACT

    @property
    def value(self) -> Scalar:
        """The matrix as the value of a node, where 1×1 is always a scalar."""
        return self.entries[0] if len(self.entries) == 1 else self

    def __matmul__(self, other: Matrix) -> Matrix:
        if self.width > 1 and self.height * other.width > 2 and self.is_exact and other.is_exact:
            left = fmpq_mat(self.height, self.width, self.entries)
            right = fmpq_mat(other.height, other.width, other.entries)
            return Matrix(self.height, other.width, (left * right).entries())
        columns = other.columns()
        entries = [dot(row, column) for row in self.rows() for column in columns]
        return Matrix(self.height, other.width, entries)


def dot(left: Sequence[Scalar], right: Sequence[Scalar]) -> Scalar:
    products = map(mul, left, right)
    return sum(products, next(products, ZERO))


def as_matrix(value: Any) -> Matrix:
    return value if type(value) is Matrix else Matrix(1, 1, [value])


def entries_of(value: Any) -> list[Scalar]:
    return value.entries if type(value) is Matrix else [value]


def entrywise(function: Callable[..., Scalar], *values: Any) -> Any:
    """Applies a function of scalars to matrices of one shape; a scalar goes with every entry."""
    for model in values:
        if type(model) is Matrix:
            lines = [value.entries if type(value) is Matrix else repeat(value) for value in values]
            return Matrix(model.height, model.width, list(map(function, *lines)))
    return function(*values)


def kronecker(left: Matrix, right: Matrix) -> Matrix:
    return Matrix.of_rows(
        [[a * b for a in outer for b in inner] for outer in left.rows() for inner in right.rows()]
    )
