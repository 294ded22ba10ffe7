"""Rules for block matrices: they are multiplied out, and compared block by block."""

from derive.prove.conditions import Declined, declining, is_nonnegative, is_zero, need
from derive.prove.context import Context, rule, strategy
from derive.prove.matrices.grids import (
    Grid,
    aligned,
    complement,
    grid_of,
    has_blocks,
    is_invertible,
)
from derive.terms.build import (
    ONE,
    add,
    determinant,
    eq,
    identity,
    mul,
    row,
    size_term,
    sub,
    times,
    trace,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Term


@rule("blocks multiply like entries", Op.MATMUL, Op.INVERSE, Op.MATRIX_POWER, Op.TRANSPOSE, Op.ADD)
def multiply_out(term: Apply, context: Context) -> Term | None:
    grid = declining(grid_of)(term, context) if has_blocks(term) else None
    return grid.term if grid else None


@rule("the trace of a block matrix is that of its diagonal blocks", Op.TRACE)
@declining
def block_trace(term: Apply, context: Context) -> Term:
    need(has_blocks(term.args[0]))
    grid = grid_of(term.args[0], context)
    need(grid.heights == grid.widths and (len(grid.blocks) > 1 or grid.term != term.args[0]))
    return add(*(trace(line[k]) for k, line in enumerate(grid.blocks)))


@rule("the determinant by a Schur complement", Op.DETERMINANT)
@declining
def block_determinant(term: Apply, context: Context) -> Term:
    need(has_blocks(term.args[0]))
    a, b, c, d = grid_of(term.args[0], context).quarters()
    if is_zero(b, context) or is_zero(c, context):
        return mul(determinant(a), determinant(d))
    for quarters in ((a, b, c, d), (d, c, b, a)):
        if is_invertible(quarters[0], context):
            return mul(determinant(quarters[0]), determinant(complement(*quarters)))
    raise Declined


@rule("a row of a block matrix lies in one row of blocks", Op.ROW)
@declining
def block_row(term: Apply, context: Context) -> Term:
    matrix, index = term.args
    need(has_blocks(matrix))
    for line in grid_of(matrix, context).blocks:
        height = size_term(line[0].shape.rows)
        if is_nonnegative(sub(height, index), context):
            found = Grid((tuple(row(block, index) for block in line),)).term
            need(found != term)
            return found
        index = sub(index, height)
        need(is_nonnegative(sub(index, ONE), context))
    raise Declined


@strategy("equal block by block", Op.EQ, Op.SYMMETRIC)
def blockwise(statement: Apply, context: Context) -> bool:
    sides = (
        statement.args if statement.op == Op.EQ else (*statement.args, transpose(*statement.args))
    )
    if not any(map(has_blocks, sides)):
        return False
    grids = declining(lambda: aligned([grid_of(side, context) for side in sides]))()
    if grids is None or len(grids[0].heights) == len(grids[0].widths) == 1:
        return False
    left, right = ([block for line in grid.blocks for block in line] for grid in grids)
    return all(context.holds(eq(a, b)) for a, b in zip(left, right, strict=True))


@strategy("the product with the claimed inverse is the identity", Op.EQ)
def claimed_inverse(statement: Apply, context: Context) -> bool:
    for side, other in (statement.args, statement.args[::-1]):
        if isinstance(side, Apply) and side.op == Op.INVERSE:
            products = (times(side.args[0], other), times(other, side.args[0]))
            return any(
                context.holds(eq(product, identity(side.shape.rows))) for product in products
            )
    return False
