"""Reading the givens: their quantifiers, their equations, and what they say of whole symbols."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.prove.context import Context, Sign
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import as_size

# What each comparison says of its right side less its left.
MARGINS = {Op.LT: Sign.POSITIVE, Op.LE: Sign.NONNEGATIVE, Op.NE: Sign.NONZERO}
_SYMMETRIES = (Op.SYMMETRIC, Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE, Op.DIAGONAL)


@dataclass(frozen=True)
class Fact:
    """A statement that holds for every value of the indices."""

    statement: Apply
    indices: tuple[Symbol, ...] = ()
    ranges: tuple[tuple[Term, ...], ...] = ()


def unquantified(given: Term, context: Context) -> Iterator[Fact]:
    match given:
        case Bind(Op.FOR_ALL):
            index, body, _ = context.inside(given)
            for fact in unquantified(body, context):
                yield Fact(fact.statement, (index, *fact.indices), (given.args, *fact.ranges))
        case Apply(Op.AND, parts):
            for part in parts:
                yield from unquantified(part, context)
        case Apply(Op.NOT, (Apply(Op.EQ, sides),)):
            yield Fact(Apply(Op.NE, sides, given.shape))
        case Apply():
            yield Fact(given)


def as_equations(statement: Apply) -> list[tuple[Term, Term]]:
    match statement:
        case Apply(Op.EQ, (left, right)) | Apply(Op.ONE_OF, (left, right)):
            return [(left, right)]
        case Apply(Op.IDEMPOTENT, (matrix,)):
            return [(build.times(matrix, matrix), matrix)]
        case Apply(Op.ORTHOGONAL, (matrix,)):
            unit, turned = build.identity(matrix.shape.rows), build.transpose(matrix)
            return [(build.times(turned, matrix), unit), (build.times(matrix, turned), unit)]
        case Apply(op, (matrix,)) if op in _SYMMETRIES and not isinstance(matrix, Symbol):
            return [(build.transpose(matrix), matrix)]
        case Apply(Op.SKEW_SYMMETRIC, (matrix,)) if not isinstance(matrix, Symbol):
            return [(build.transpose(matrix), build.neg(matrix))]
    return []


def structure(facts: list[Fact]) -> dict[Symbol, set[Op]]:
    """The symmetries of each matrix symbol, and of each family whose members all have them."""
    found: dict[Symbol, set[Op]] = {}
    for fact in facts:
        op, args = fact.statement.op, fact.statement.args
        if op == Op.EQ and args[0] == build.transpose(args[1]):
            op, args = Op.SYMMETRIC, (min(args, key=lambda side: not isinstance(side, Symbol)),)
        if (op in _SYMMETRIES or op == Op.SKEW_SYMMETRIC) and (symbol := _whole(args[0], fact)):
            found.setdefault(symbol, set()).add(op)
    return found


def _whole(term: Term, fact: Fact) -> Symbol | None:
    match term:
        case Symbol() if not fact.indices:
            return term
        case Apply(Op.MEMBER, (Symbol() as family, *indices)) if tuple(indices) == fact.indices:
            covered = tuple(tuple(map(as_size, bounds)) for bounds in fact.ranges)
            return family if covered == family.ranges else None
    return None
