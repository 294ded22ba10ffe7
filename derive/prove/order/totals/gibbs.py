"""Gibbs' inequality, on sums as they are written: the normal form would split their logarithms."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.prove.context import Context, Sign, strategy
from derive.terms.build import INFINITY, ONE, add, div, exp, log, mul, neg, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import bind, instance, operands, operations, subterms


@dataclass(frozen=True)
class _Weights:
    """Positive, over the indices of nested finite sums."""

    ranges: tuple[tuple[Symbol, tuple[Term, ...]], ...]
    weight: Term
    inside: Context

    def total(self, body: Term) -> Term:
        body = mul(self.weight, body)
        for index, ends in reversed(self.ranges):
            body = bind(Op.SUM, index, body, *ends)
        return body

    def body_of(self, term: Term) -> Term | None:
        """What the term is the total of, if it has these ranges and weights."""
        factors = [term]
        for index, ends in self.ranges:
            total = _only_sum(factors)
            if total is None or total.args != ends:
                return None
            factors.remove(total)
            factors += operands(Op.MUL, instance(total, index))
        weight, body = _parted(factors, self.inside)
        return body if self.inside.equal(weight, self.weight) else None


@strategy("a mean is at least minus the logarithm of the mean of exp(-h)", Op.LE)
def by_gibbs(statement: Apply, context: Context) -> bool:
    left, right = statement.args
    if context.depth or left.shape != SCALAR or Op.LOG not in operations(statement):
        return False
    summands = list(_summands(sub(right, left), ONE))
    totals = (term for _, term in summands if isinstance(term, Bind) and Op.LOG in operations(term))
    weights = next((_weights(total, context) for total in totals if total.op == Op.SUM), None)
    if weights is None or context.sign(mass := weights.total(ONE)) != Sign.POSITIVE:
        return False
    bodies, rest = [], []
    for scale, term in summands:
        if (body := weights.body_of(term)) is None:
            rest.append(mul(scale, term))
        else:
            bodies.append(mul(scale, body))
    bound = neg(mul(mass, log(div(weights.total(exp(neg(add(*bodies)))), mass))))
    return context.sign(context.simplify(add(bound, *rest))) in Sign.NONNEGATIVE


def _summands(term: Term, scale: Term) -> Iterator[tuple[Term, Term]]:
    match term:
        case Apply(Op.ADD, parts):
            for part in parts:
                yield from _summands(part, scale)
        case Apply(Op.MUL, (Number() as factor, part)):
            yield from _summands(part, mul(scale, factor))
        case _:
            yield scale, term


def _weights(term: Term, context: Context) -> _Weights | None:
    ranges, factors = [], [term]
    while (total := _only_sum(factors)) is not None:
        if any(INFINITY in subterms(end) for end in total.args):
            return None
        index, body, context = context.inside(total)
        ranges.append((index, total.args))
        factors.remove(total)
        factors += operands(Op.MUL, body)
    return _Weights(tuple(ranges), _parted(factors, context)[0], context)


def _only_sum(factors: list[Term]) -> Bind | None:
    sums = (each for each in factors if isinstance(each, Bind) and each.op == Op.SUM)
    return next((each for each in sums if Op.LOG in operations(each)), None)


def _parted(factors: list[Term], context: Context) -> tuple[Term, Term]:
    """The positive factors with no logarithm in them, and the others."""
    weights, others = list[Term](), list[Term]()
    for factor in factors:
        is_weight = Op.LOG not in operations(factor) and context.sign(factor) == Sign.POSITIVE
        (weights if is_weight else others).append(factor)
    return mul(*weights), mul(*others)
