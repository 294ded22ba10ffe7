"""A sum of independent terms, taken apart."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from derive.prove.context import Context, Summand
from derive.prove.probability.families import are_independent_members, are_independent_terms
from derive.prove.probability.model import model_of
from derive.prove.probability.products import degree, opened
from derive.prove.summands import product_of, summed
from derive.terms.build import ONE, add, mul
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, substitute


@dataclass(frozen=True)
class Addend:
    """`weight` times `term`, summed over at most one index."""

    weight: Term
    term: Term
    indices: tuple[tuple[Symbol, Term, Term], ...]

    def over_indices(self, each: Term) -> Term:
        return summed(Summand(Fraction(1), self.indices, ()), each)


def _addends(whole: Addend, conditions: Sequence[Term], context: Context) -> Iterator[Addend]:
    """Follows the sum as it is written, since multiplying out would break up an indicator."""
    varies = partial(model_of(context.givens).unknown, conditions=conditions)
    parts = []
    match whole.term:
        case term if not varies(term):
            pass
        case Apply(Op.ADD, terms):
            parts = [replace(whole, term=term) for term in terms]
        case Apply(Op.MUL, factors) if len(varying := list(filter(varies, factors))) == 1:
            fixed = (factor for factor in factors if not varies(factor))
            parts = [Addend(mul(whole.weight, *fixed), varying[0], whole.indices)]
        case Bind(Op.SUM, _, _, (low, high)) as total if not varies(add(low, high)):
            index, body, _ = context.inside(total)
            parts = [Addend(whole.weight, body, (*whole.indices, (index, low, high)))]
        case Apply(Op.MATMUL | Op.TRACE) as term if degree(term, varies) == 1:
            parts = [
                Addend(
                    mul(whole.weight, Number(part.coefficient)),
                    product_of(part.factors),
                    (*whole.indices, *part.indices),
                )
                for part in opened(term, varies(term), context)
            ]
    if not parts or whole.term in (part.term for part in parts):
        yield whole
        return
    for part in parts:
        yield from _addends(part, conditions, context)


def independent_addends(
    total: Term, conditions: Sequence[Term], context: Context
) -> tuple[Term, list[Addend]] | None:
    """The known part of a scalar sum and its other terms, if those are independent."""
    shift, addends = [], []
    for addend in _addends(Addend(ONE, total, ()), conditions, context):
        if not model_of(context.givens).unknown(addend.term, conditions):
            shift.append(addend.over_indices(mul(addend.weight, addend.term)))
        elif len(addend.indices) < 2 and all(
            are_independent_members(addend.term, index, conditions, context)
            for index, _, _ in addend.indices
        ):
            addends.append(addend)
        else:
            return None
    wholes = [addend.over_indices(addend.term) for addend in addends]
    return (add(*shift), addends) if are_independent_terms(wholes, conditions, context) else None


def convolution(
    addends: Sequence[Addend], laws: Iterable[Apply | None], context: Context
) -> Apply | None:
    """In each of these families the first parameter adds up if the other is shared."""
    total, kinds = [], []
    for addend, law in zip(addends, laws, strict=True):
        if law and law.op == Op.BERNOULLI_LAW:
            law = apply(Op.BINOMIAL_LAW, ONE, *law.args)
        if law is None or law.op not in (Op.GAMMA_LAW, Op.BINOMIAL_LAW, Op.POISSON_LAW):
            return None
        size, *shared = law.args
        firsts = {index: low for index, low, _ in addend.indices}
        if not all(context.equal(part, substitute(part, firsts)) for part in shared):
            return None
        total.append(addend.over_indices(size))
        kinds.append((law.op, [context.simplify(substitute(part, firsts)) for part in shared]))
    op, shared = kinds[0]
    if any(kind != kinds[0] for kind in kinds):
        return None
    return apply(op, context.simplify(add(*total)), *shared)
