"""Matrices put together from their entries, and the unit vectors that pick entries out."""

from derive.terms.build import ONE, column, identity, stack, transpose
from derive.terms.size import UNIT, Shape, Size
from derive.terms.term import Symbol, Term


def basis(size: Size, index: Term) -> Term:
    return ONE if size == UNIT else column(identity(size), index)


def from_rows(index: Symbol, size: Size, line: Term) -> Term:
    return line if size == UNIT else stack(index, size, line)


def from_entries(i: Symbol, j: Symbol, shape: Shape, entry: Term) -> Term:
    return from_rows(i, shape.rows, transpose(from_rows(j, shape.columns, entry)))
