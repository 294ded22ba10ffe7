"""One spelling for each moment that nothing more can be said of."""

from collections.abc import Sequence

from derive.prove.context import Context
from derive.prove.probability.model import model_of, ordered
from derive.prove.probability.products import Factors, as_matrix_entry, repeated, split
from derive.prove.summands import product_of
from derive.terms.build import add, entry, expectation, mul, row, times, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import subterms


def opaque_moment(factors: Factors, conditions: Sequence[Term], context: Context) -> Term:
    """An entry of E[x], E[x y^T] or E[A] where it can be, since equations are given of those."""
    random = context.givens.randomness
    scalars, entries = split(factors, lambda base: all(_is_scalar(s) for s in random(base)))
    weight = product_of(scalars)
    # The members of an iid family are all spelt as its first.
    iid = frozenset[Term](model_of(context.givens).iid)
    match None if any(random(add(*_indices(base))) for base, _ in entries) else repeated(entries):
        case [only] if (found := as_matrix_entry(only)) and found[0] not in iid:
            matrix, down, across = found
            return entry(expectation(mul(weight, matrix), *conditions), down, across)
        case [Apply(Op.ROW, (vector, index))] if vector not in iid:
            return row(expectation(mul(weight, vector), *conditions), index)
        case [Apply(Op.ROW) as one, Apply(Op.ROW) as other] if iid.isdisjoint(
            (one.args[0], other.args[0])
        ):
            (left, down), (right, across) = sorted((one.args, other.args), key=_spelling)
            outer = mul(weight, times(left, transpose(right)))
            return entry(expectation(outer, *conditions), down, across)
    return expectation(product_of(factors), *conditions)


def _is_scalar(symbol: Symbol) -> bool:
    return symbol.shape == SCALAR and not symbol.ranges


def _indices(term: Term) -> list[Term]:
    rows = (part for part in subterms(term) if isinstance(part, Apply) and part.op == Op.ROW)
    return [part.args[1] for part in rows]


def _spelling(entry: Sequence[Term]) -> tuple[list[str], int]:
    vector = entry[0]
    return [symbol.name for symbol in ordered(vector.free) if symbol.shape != SCALAR], hash(vector)


def is_spelling_of(value: Term, term: Apply, context: Context) -> bool:
    """Whether `value` is just the expectation `term` again, or the entry of it in its own place."""
    while isinstance(value, Apply) and value.op in (Op.ROW, Op.TRANSPOSE):
        value = value.args[0]
    if not isinstance(value, Apply) or value.op != Op.EXPECTATION or value.shape != term.shape:
        return False
    pairs = zip(value.args, term.args, strict=False)
    return len(value.args) == len(term.args) and all(
        ours == theirs or (ours.shape == theirs.shape and context.equal(ours, theirs))
        for ours, theirs in pairs
    )
