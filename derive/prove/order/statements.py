"""Taking statements apart: facts, alternatives and negations."""

from collections.abc import Iterator

from derive.prove.context import Context
from derive.terms.build import ONE, entry, eq, le, lt, size_term, zeros
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Size
from derive.terms.term import Apply, Term
from derive.terms.walk import apply, conjuncts

_OPPOSITE = {Op.EQ: Op.NE, Op.NE: Op.EQ}


def positive(term: Term, strict: bool = True) -> Term:
    return (lt if strict else le)(zeros(term.shape), term)


def nonzero(term: Term) -> Term:
    return apply(Op.NE, term, zeros(term.shape))


def in_range(index: Term, low: Term, high: Term) -> tuple[Term, ...]:
    return (apply(Op.INTEGER, index), le(low, index), le(index, high))


def any_index(size: Size, context: Context) -> tuple[Term, Context]:
    """An index along a side of that size, and a context that knows its range."""
    if size == UNIT:
        return ONE, context
    index = context.fresh("i")
    return index, context.assuming(*in_range(index, ONE, size_term(size)))


def any_entry(matrix: Term, context: Context) -> tuple[Term, Context]:
    row, context = any_index(matrix.shape.rows, context)
    column, context = any_index(matrix.shape.columns, context)
    return entry(matrix, row, column), context


def plain_facts(*statements: Term) -> Iterator[Term]:
    """The conjuncts, with each negation moved inwards."""
    for statement in conjuncts(*statements):
        match statement:
            case Apply(Op.NOT, (inner,)) if (opposite := negation(inner)) != statement:
                yield from plain_facts(opposite)
            case _:
                yield statement


def alternatives(statement: Term) -> list[Term]:
    """Simpler statements of which one holds just when this does; none if it has no cases."""
    match statement:
        case Apply(Op.OR, args):
            return list(args)
        case Apply(Op.ONE_OF, (value, *options)):
            return [eq(value, option) for option in options]
        case Apply(Op.NE, (left, right)) if left.shape == SCALAR:
            return [lt(left, right), lt(right, left)]
        case Apply(Op.IMPLIES, (premise, conclusion)):
            return [negation(premise), conclusion]
    return []


def negation(statement: Term) -> Term:
    """The opposite at each outcome. That is not the opposite of "almost surely"."""
    match statement:
        case Apply(Op.NOT, (inner,)):
            return inner
        case Apply(Op.EQ | Op.NE as op, args):
            return apply(_OPPOSITE[op], *args)
        case Apply(Op.LT | Op.LE as op, (left, right)) if left.shape == SCALAR:
            return (le if op == Op.LT else lt)(right, left)
        case Apply(Op.AND, args):
            return apply(Op.OR, *map(negation, args))
        case Apply(Op.OR | Op.ONE_OF | Op.IMPLIES):
            return apply(Op.AND, *map(negation, alternatives(statement)))
    return apply(Op.NOT, statement)
