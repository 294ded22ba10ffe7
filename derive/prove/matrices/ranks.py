"""The rank: what leaves it unchanged, when it is full, and what bounds it."""

from collections.abc import Iterator

from derive.prove.conditions import declining, is_nonzero, is_zero, need
from derive.prove.context import Context, rule, strategy
from derive.prove.matrices.grids import grid_of, has_blocks
from derive.prove.matrices.words import factors, multiples
from derive.terms.build import ONE, ZERO, add, le, size_term, sub, times, trace, transpose, zeros
from derive.terms.ops import Op
from derive.terms.size import UNIT
from derive.terms.term import Apply, Term
from derive.terms.walk import apply, operations, rewrite, subterms


def _rank(matrix: Term) -> Term:
    return apply(Op.RANK, matrix)


def _is_injective(matrix: Term, context: Context) -> bool:
    if matrix.shape.columns == UNIT and context.holds(apply(Op.NE, matrix, zeros(matrix.shape))):
        return True
    if matrix.shape.is_square and context.holds(apply(Op.INVERTIBLE, matrix)):
        return True
    return context.holds(apply(Op.FULL_COLUMN_RANK, matrix))


@rule("the rank of a matrix", Op.RANK)
def rank(term: Apply, context: Context) -> Term | None:
    (written,) = term.args
    if is_zero(written, context):
        return ZERO
    if has_blocks(written) and (parts := declining(_diagonal_blocks)(written, context)):
        return add(*map(_rank, parts))
    sides = [context.simplify(side) for side in (written, transpose(written))]
    for side in sides:
        if _is_injective(side, context):
            return size_term(side.shape.columns)
    if written.shape.is_square and context.equal(times(written, written), written):
        return trace(written)
    for side in sides:
        if smaller := _of_equal_rank(side, context):
            return _rank(smaller)
    # A matrix and its transpose have one rank, so one of the two stands for both.
    return _rank(sides[1]) if hash(sides[1]) < hash(sides[0]) else None


def _diagonal_blocks(matrix: Term, context: Context) -> list[Term]:
    blocks = grid_of(matrix, context).blocks
    need(len(blocks) == len(blocks[0]) > 1)
    others = (block for i, line in enumerate(blocks) for j, block in enumerate(line) if i != j)
    need(all(is_zero(block, context) for block in others))
    return [line[k] for k, line in enumerate(blocks)]


def _of_equal_rank(matrix: Term, context: Context) -> Term | None:
    match multiples(matrix):
        case [(scale, word)] if scale != ONE:
            return word if is_nonzero(scale, context) else None
    match factors(matrix):
        case [Apply(Op.PSEUDO_INVERSE, (inner,))]:
            return inner
        case [first, *rest] if rest and _is_injective(first, context):
            return times(*rest)
    return next(_gram_halves(factors(matrix), context), None)


def _gram_halves(word: list[Term], context: Context) -> Iterator[Term]:
    """The B of Bᵀ B, or of Bᵀ W B with W positive definite."""
    half, has_middle = divmod(len(word), 2)
    if not half or times(*word[:half]).shape != times(*word[-half:]).shape.transposed:
        return
    right = times(*word[-half:])
    is_mirrored = context.equal(transpose(times(*word[:half])), right)
    if is_mirrored and (not has_middle or context.holds(apply(Op.POSITIVE_DEFINITE, word[half]))):
        yield right


@strategy("the trace of a projection is its rank", Op.EQ)
def rank_as_trace(statement: Apply, context: Context) -> bool:
    def as_trace(part: Term) -> Term:
        match part:
            case Apply(Op.RANK, (matrix,)):
                return trace(times(matrix, apply(Op.PSEUDO_INVERSE, matrix)))
        return part

    applies = {Op.RANK, Op.PSEUDO_INVERSE} <= operations(statement)
    return applies and context.equal(*(rewrite(side, as_trace) for side in statement.args))


@strategy("the bounds on a rank", Op.LE, Op.LT)
def rank_bounds(statement: Apply, context: Context) -> bool:
    ranks = [p for p in subterms(statement) if isinstance(p, Apply) and p.op == Op.RANK]
    facts = [fact for part in ranks if part.free <= statement.free for fact in _bounds(*part.args)]
    fresh = [fact for fact in facts if fact not in context.givens.facts]
    return bool(fresh) and context.assuming(*fresh).holds(statement)


def _bounds(matrix: Term) -> Iterator[Term]:
    own = _rank(matrix)
    yield le(ZERO, own)
    yield from (le(own, size_term(size)) for size in matrix.shape)
    parts, word = multiples(matrix), factors(matrix)
    if parts and parts != [(ONE, matrix)]:
        yield le(own, add(*(_rank(part) for _, part in parts)))
        yield from (fact for _, part in parts for fact in _bounds(part))
    for cut in range(1, len(word)):
        left, right = times(*word[:cut]), times(*word[cut:])
        inner = size_term(left.shape.columns)
        yield from (le(own, _rank(left)), le(own, _rank(right)), le(own, inner))
        yield le(sub(add(_rank(left), _rank(right)), inner), own)
