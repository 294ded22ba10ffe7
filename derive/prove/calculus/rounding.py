"""A decimal as a side: it holds if the other side rounds or is cut to it, or is very close."""

from collections.abc import Iterator
from fractions import Fraction

from flint import ctx

from derive.prove.balls import ball, enclosure
from derive.prove.context import Context, strategy
from derive.terms.build import add, mul, number
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import instance, map_children, size_letters, substitute

_PRECISIONS = (128, 1024, 8192)
_MOST_TERMS = 2000


@strategy("the value rounds to the decimal", Op.ROUNDS_TO)
def rounds_to(statement: Apply, context: Context) -> bool:
    side, decimal, unit = statement.args
    if not isinstance(decimal, Number) or not isinstance(unit, Number):
        return False
    low, high = _admitted(abs(decimal.value), unit.value)
    sign = -1 if decimal.value < 0 else 1
    for form in _forms(side, context):
        if isinstance(form, Number):
            return _admits(sign * form.value, abs(decimal.value), unit.value)
        value = mul(number(sign), _written_out(form, context))
        for bits in _PRECISIONS:
            with ctx.workprec(bits):
                if ball(low) < enclosure(value, {}) < ball(high):
                    return True
    return False


def _admitted(size: Fraction, unit: Fraction) -> tuple[Fraction, Fraction]:
    """The open interval of values that a decimal of this size, not negative, stands for."""
    below = max(unit / 2, min(unit, size / 101)) if size else unit
    return size - below, size + unit


def _admits(value: Fraction, size: Fraction, unit: Fraction) -> bool:
    low, high = _admitted(size, unit)
    gap = abs(value - size)
    return low < value < high or gap <= unit / 2 or gap <= min(unit, size / 100, abs(value) / 100)


def _forms(side: Term, context: Context) -> Iterator[Term]:
    """The side with the given values put in: as written, which is cheap, then in normal form."""
    values = _given_values(context)
    written = substitute(side, values)
    if not size_letters(side) and context.givens.random_symbols.isdisjoint(side.free):
        yield written
    plain = context.simplify(side)
    if not size_letters(plain):
        yield substitute(plain, values)
        yield context.simplify(substitute(plain, values))


def _given_values(context: Context) -> dict[Symbol, Term]:
    values: dict[Symbol, Term] = {}
    for fact in context.givens.facts:
        match fact:
            case Apply(Op.EQ, (Symbol() as symbol, value)) if not substitute(value, values).free:
                values[symbol] = substitute(value, values)
    return values


def _written_out(term: Term, context: Context) -> Term:
    if isinstance(term, Bind) and term.op in (Op.SUM, Op.PRODUCT) and not term.free:
        match [context.simplify(end) for end in term.args]:
            case [Number(low), Number(high)] if high - low < _MOST_TERMS and not low % 1 + high % 1:
                context.spend(max(0, int(high - low)))
                parts = (instance(term, number(k)) for k in range(int(low), int(high) + 1))
                combine = add if term.op == Op.SUM else mul
                return combine(*(_written_out(part, context) for part in parts))
    return map_children(term, lambda part: _written_out(part, context))
