"""A matrix expression with block matrices in it, multiplied out into one grid of blocks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from derive.prove.calculus.products import natural
from derive.prove.conditions import Declined, need
from derive.prove.context import Context
from derive.terms.build import (
    add,
    identity,
    inverse,
    joined,
    neg,
    ones,
    sub,
    times,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape, Size
from derive.terms.term import Apply, Term
from derive.terms.walk import apply, operations

_KEEP_BLOCKS = (Op.ADD, Op.MUL, Op.MATMUL, Op.TRANSPOSE, Op.INVERSE, Op.MATRIX_POWER)


@dataclass(frozen=True)
class Grid:
    blocks: tuple[tuple[Term, ...], ...]

    @staticmethod
    def filled(height: int, width: int, block: Callable[[int, int], Term]) -> Grid:
        return Grid(tuple(tuple(block(i, j) for j in range(width)) for i in range(height)))

    @property
    def heights(self) -> tuple[Size, ...]:
        return tuple(line[0].shape.rows for line in self.blocks)

    @property
    def widths(self) -> tuple[Size, ...]:
        return tuple(block.shape.columns for block in self.blocks[0])

    @property
    def transposed(self) -> Grid:
        return Grid(tuple(tuple(map(transpose, line)) for line in zip(*self.blocks, strict=True)))

    @property
    def term(self) -> Term:
        return joined(Op.ABOVE, [joined(Op.BESIDE, line) for line in self.blocks])

    def quarters(self) -> tuple[Term, Term, Term, Term]:
        """The first diagonal block A and the rest, as [[A, B], [C, D]]."""
        need(self.heights == self.widths and len(self.blocks) > 1)
        (corner, *right), *below = self.blocks
        left, rest = Grid(tuple(line[:1] for line in below)), Grid(tuple(b[1:] for b in below))
        return corner, joined(Op.BESIDE, right), left.term, rest.term

    def cut(self, heights: Sequence[Size], widths: Sequence[Size]) -> Grid:
        """The same matrix in these blocks. Only I, 0 and 1 and their multiples can be cut up."""
        if (self.heights, self.widths) == (tuple(heights), tuple(widths)):
            return self
        if self.heights == tuple(heights) and len(heights) > 1:
            lines = (Grid((line,)) for line in self.blocks)
            return Grid(tuple(line.cut(line.heights, widths).blocks[0] for line in lines))
        if self.widths == tuple(widths) and len(widths) > 1:
            return self.transposed.cut(widths, heights).transposed
        need(len(self.heights) == len(self.widths) == 1)
        whole = self.blocks[0][0]
        return Grid.filled(
            len(heights), len(widths), lambda i, j: _part(whole, heights, widths, i, j)
        )


def _part(term: Term, heights: Sequence[Size], widths: Sequence[Size], i: int, j: int) -> Term:
    shape = Shape(heights[i], widths[j])
    match term:
        case _ if term.shape == SCALAR:
            return term
        case Apply(Op.IDENTITY) if heights == widths:
            return identity(shape.rows) if i == j else zeros(shape)
        case Apply(Op.ZEROS | Op.ONES as op):
            return zeros(shape) if op == Op.ZEROS else ones(shape)
        case Apply(Op.TRANSPOSE, (inner,)):
            return transpose(_part(inner, widths, heights, j, i))
        case Apply(Op.ADD | Op.MUL as op, args):
            return apply(op, *(_part(arg, heights, widths, i, j) for arg in args))
    raise Declined


def has_blocks(term: Term) -> bool:
    """Whether blocks of symbolic size stand where `grid_of` can reach them."""
    if not isinstance(term, Apply) or operations(term).isdisjoint((Op.BESIDE, Op.ABOVE)):
        return False
    if term.op in (Op.BESIDE, Op.ABOVE):
        return bool(term.shape.letters)
    return term.op in _KEEP_BLOCKS and any(has_blocks(a) for a in term.args if a.shape != SCALAR)


def aligned(grids: Sequence[Grid]) -> list[Grid]:
    heights = max((grid.heights for grid in grids), key=len)
    widths = max((grid.widths for grid in grids), key=len)
    return [grid.cut(heights, widths) for grid in grids]


def grid_of(term: Term, context: Context) -> Grid:
    context.spend()
    match term:
        case Apply(Op.ABOVE, parts):
            return _stacked([grid_of(part, context) for part in parts])
        case Apply(Op.BESIDE, parts):
            return _stacked([grid_of(part, context).transposed for part in parts]).transposed
        case Apply(Op.TRANSPOSE, (inner,)):
            return grid_of(inner, context).transposed
        case Apply(Op.MATMUL, (left, right)) if term.shape != SCALAR or has_blocks(term):
            return _product(grid_of(left, context), grid_of(right, context))
        case Apply(Op.ADD | Op.MUL as op, args) if term.shape != SCALAR:
            scalars = [arg for arg in args if arg.shape == SCALAR]
            grids = aligned([grid_of(arg, context) for arg in args if arg.shape != SCALAR])
            size = len(grids[0].heights), len(grids[0].widths)
            return Grid.filled(
                *size, lambda i, j: apply(op, *scalars, *(g.blocks[i][j] for g in grids))
            )
        case Apply(Op.INVERSE, (inner,)) if has_blocks(inner):
            return _inverse(grid_of(inner, context), context)
        case Apply(Op.MATRIX_POWER, (inner, exponent)) if count := natural(exponent):
            context.spend(count)
            return reduce(_product, [grid_of(inner, context)] * count)
    return Grid(((term,),))


def _stacked(grids: Sequence[Grid]) -> Grid:
    widths = max((grid.widths for grid in grids), key=len)
    return Grid(tuple(line for grid in grids for line in grid.cut(grid.heights, widths).blocks))


def _product(left: Grid, right: Grid) -> Grid:
    inner = max(left.widths, right.heights, key=len)
    a = left.cut(_outer(left.heights, left.widths, inner), inner).blocks
    b = right.cut(inner, _outer(right.widths, right.heights, inner)).blocks
    terms = range(len(inner))
    return Grid.filled(
        len(a), len(b[0]), lambda i, j: add(*(times(a[i][k], b[k][j]) for k in terms))
    )


def _outer(
    outer: tuple[Size, ...], own: tuple[Size, ...], inner: tuple[Size, ...]
) -> tuple[Size, ...]:
    """A square factor in one piece, such as I, is cut alike along both sides."""
    return inner if outer == own and len(own) == 1 else outer


def is_invertible(matrix: Term, context: Context) -> bool:
    return context.holds(apply(Op.INVERTIBLE, matrix))


def _inverse(grid: Grid, context: Context) -> Grid:
    """By the Schur complement, which is invertible if the whole and the pivot are."""
    if len(grid.heights) == len(grid.widths) == 1:
        return Grid(((inverse(grid.term),),))
    a, b, c, d = grid.quarters()
    triangular = any(context.equal(corner, zeros(corner.shape)) for corner in (b, c))
    if triangular or is_invertible(a, context):
        a, b, c, d = _inverse_quarters(a, b, c, d)
    else:
        need(is_invertible(d, context))
        d, c, b, a = _inverse_quarters(d, c, b, a)
    return grid_of(Grid(((a, b), (c, d))).term, context)


def complement(pivot: Term, right: Term, below: Term, other: Term) -> Term:
    return sub(other, times(below, inverse(pivot), right))


def _inverse_quarters(a: Term, b: Term, c: Term, d: Term) -> tuple[Term, Term, Term, Term]:
    corner = inverse(complement(a, b, c, d))
    right, below = times(inverse(a), b), times(c, inverse(a))
    first = add(inverse(a), times(right, corner, below))
    return first, neg(times(right, corner)), neg(times(corner, below)), corner
