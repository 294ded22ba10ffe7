"""Environments as terms: matrices and cases."""

from dataclasses import replace

from derive.interpret import fitting, relations
from derive.interpret.notation import dots
from derive.interpret.reader import Reader
from derive.read.alphabet import spaced
from derive.read.errors import ReadError
from derive.read.syntax import Grid, text_of
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.term import Term
from derive.terms.walk import apply

_MATRICES = spaced("matrix pmatrix bmatrix Bmatrix smallmatrix array vmatrix")


def grid_term(reader: Reader, grid: Grid) -> Term:
    if grid.environment in ("cases", "dcases"):
        if any(len(row) != 2 for row in grid.rows):
            raise ReadError("each case needs a value and a condition", grid)
        values = fitting.alike(reader, [reader.term(value) for value, _ in grid.rows])
        tests = [relations.statement(reader, test) for _, test in grid.rows]
        return apply(Op.CASES, *(part for case in zip(values, tests, strict=True) for part in case))
    if grid.environment not in _MATRICES:
        raise ReadError(f"the environment `{grid.environment}` is not a term", grid)
    matrix = _matrix(reader, grid)
    return build.determinant(matrix) if grid.environment == "vmatrix" else matrix


def _matrix(reader: Reader, grid: Grid) -> Term:
    gaps = [[dots.is_gap(cell) or text_of(cell) == r"\ddots" for cell in row] for row in grid.rows]
    if len(grid.rows) == 1:
        return dots.row_of(reader, grid.rows[0])
    if not any(map(any, gaps)):
        return fitting.blocks(reader, [list(map(reader.term, row)) for row in grid.rows], grid)
    if not any(map(all, gaps)):
        return fitting.blocks(reader, [[dots.row_of(reader, row)] for row in grid.rows], grid)
    if any(any(row) and not all(row) for row in gaps):
        raise ReadError("dots along both the rows and the columns are not understood", grid)
    lines = [
        row[0] if len(row) == 1 or is_gap[0] else replace(grid, environment="matrix", rows=(row,))
        for row, is_gap in zip(grid.rows, gaps, strict=True)
    ]
    return dots.column_of(reader, lines)
