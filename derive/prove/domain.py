"""Where a statement is defined. A claim is about those points alone, so a proof may assume them."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

from derive.prove.signs import is_squared_length
from derive.terms import build
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term, is_statement, op_bits
from derive.terms.walk import apply, substitute

_PARTIAL = op_bits(Op.POWER, Op.LOG, Op.INVERSE, Op.MATRIX_POWER, Op.ROW, Op.MEMBER)
_GUARDING = AVERAGES | {Op.CASES, Op.AND, Op.OR, Op.HAS_LAW}
_OVER_EVERY_INDEX = (Op.SUM, Op.PRODUCT, Op.SMALLEST, Op.LARGEST, Op.STACK, Op.FOR_ALL)


def domain(statement: Term) -> tuple[Term, ...]:
    return tuple(_needs(statement, {}))


def _needs(term: Term, found: dict[Term, list[Term]]) -> list[Term]:
    if not term.op_bits & _PARTIAL:
        return []
    if term not in found:
        facts = []
        if isinstance(term, Apply):
            facts = [fact for arg in _always_evaluated(term) for fact in _needs(arg, found)]
            if _PARTIAL >> term.op & 1:
                facts += [fact for fact in _of_operation(term) if fact.free]
        elif isinstance(term, Bind):
            facts = [fact for arg in term.args for fact in _needs(arg, found)]
            facts += _through_binder(term, _needs(term.body, found))
        found[term] = list(dict.fromkeys(facts))
    return found[term]


def _always_evaluated(term: Apply) -> tuple[Term, ...]:
    if term.op not in _GUARDING:
        return term.args
    if term.op == Op.CASES:
        return term.args[1:2]
    if term.op in (Op.AND, Op.OR) and len(term.args) > 1:  # one part may guard another
        return ()
    if term.op in AVERAGES or term.op == Op.HAS_LAW:
        return () if any(map(is_statement, term.args)) else term.args
    return term.args


def _through_binder(binder: Bind, facts: list[Term]) -> Iterator[Term]:
    for fact in facts:
        if binder.op in _OVER_EVERY_INDEX:
            if not _is_about_subscript(fact, binder.variable):
                yield Bind(Op.FOR_ALL, binder.variable, fact, binder.args, SCALAR)
        elif binder.op == Op.DERIVATIVE:
            yield substitute(fact, {binder.variable: binder.args[0]})
        elif binder.variable not in fact.free and binder.op != Op.INTEGRAL:
            yield fact


def _is_about_subscript(fact: Term, index: Symbol) -> bool:
    """That a bound index is in range tells a proof nothing new, and is no condition to report."""
    return isinstance(fact, Apply) and fact.op == Op.AND and index in fact.free


def _of_operation(term: Apply) -> list[Term]:
    if term.op is Op.POWER:
        base, exponent = term.args
        power = exponent if isinstance(exponent, Number) else _fraction(exponent)
        return _of_power(base, power.value) if power else []
    match term:
        case Apply(Op.LOG, (operand,)):
            return [build.lt(build.zeros(operand.shape), operand)]
        case Apply(Op.INVERSE, (matrix,)):
            return [apply(Op.INVERTIBLE, matrix)]
        case Apply(Op.MATRIX_POWER, (matrix, Number(value))) if value < 0:
            return [apply(Op.INVERTIBLE, matrix)]
        case Apply(Op.ROW, (matrix, index)) if index.free:
            return [_in_range(index, build.ONE, build.size_term(matrix.shape.rows))]
        case Apply(Op.MEMBER, (Symbol(ranges=ranges), *indices)):
            pairs = zip(indices, ranges, strict=True)
            return [_in_range(at, *map(build.size_term, ends)) for at, ends in pairs if at.free]
    return []


def _of_power(base: Term, exponent: Fraction) -> list[Term]:
    divides = exponent.numerator < 0
    if exponent.denominator == 1:
        return [apply(Op.NE, base, build.ZERO)] if divides and base.shape == SCALAR else []
    if divides:
        return [build.lt(build.zeros(base.shape), base)]
    return [] if is_squared_length(base) else [build.le(build.zeros(base.shape), base)]


def _fraction(term: Term) -> Number | None:
    """The value of a product or a quotient of numbers, such as the exponent 1/2."""
    match term:
        case Apply(Op.POWER, (Number(base), Number(exponent))) if base and exponent == -1:
            return Number(1 / base)
        case Apply(Op.MUL, factors):
            values = [
                factor if isinstance(factor, Number) else _fraction(factor) for factor in factors
            ]
            numbers = [value.value for value in values if value is not None]
            return build.number(prod(numbers)) if len(numbers) == len(values) else None
    return None


def _in_range(index: Term, low: Term, high: Term) -> Term:
    return build.all_of(apply(Op.INTEGER, index), build.le(low, index), build.le(index, high))
