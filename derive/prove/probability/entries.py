"""A matrix whose entries are iid, restated as one whose rows are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.terms.build import entry, identity, mul, ones, row, transpose
from derive.terms.ops import Op
from derive.terms.size import UNIT, Shape
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, as_size


def as_rows(facts: Sequence[Term]) -> Iterator[Term]:
    """The facts about the rows that follow from those about the entries."""
    independent_in_rows = {
        found[0]
        for fact in facts
        if isinstance(fact, Bind)
        and fact.op == Op.FOR_ALL
        and (found := _over_entries(fact, Op.IID))
    }
    for fact in facts:
        if not isinstance(fact, Bind):
            continue
        match fact.op, _over_entries(fact, Op.STACK), _over_entries(fact, Op.FOR_ALL):
            case Op.IID, (matrix, _), _:
                yield replace(fact, body=row(matrix, fact.variable))
            case Op.FOR_ALL, _, (matrix, Apply(Op.HAS_LAW, (_, Apply() as each))):
                whole = transpose(row(matrix, fact.variable))
                law = _law_of_copies(each, whole.shape)
                if law and matrix in independent_in_rows and each.free <= fact.free:
                    yield replace(fact, body=apply(Op.HAS_LAW, whole, law))


def _over_entries(outer: Bind, op: Op) -> tuple[Symbol, Term] | None:
    """The matrix and the innermost body, if two binders run over its rows and all its columns."""
    inner = outer.body
    if not (isinstance(inner, Bind) and inner.op == op):
        return None
    body = inner.body
    subject = body.args[0] if isinstance(body, Apply) and body.op == Op.HAS_LAW else body
    for matrix in subject.free:
        is_wide = tuple(map(as_size, inner.args)) == (UNIT, matrix.shape.columns)
        if (
            is_wide
            and UNIT not in matrix.shape
            and subject == entry(matrix, outer.variable, inner.variable)
        ):
            return matrix, body
    return None


def _law_of_copies(law: Apply, shape: Shape) -> Term | None:
    match law.op, law.args:
        case Op.NORMAL_LAW, (mean, variance):
            return apply(law.op, mul(mean, ones(shape)), mul(variance, identity(shape.rows)))
        case Op.UNIFORM_LAW, ends:
            return apply(law.op, *ends, shape=shape)
    return None
