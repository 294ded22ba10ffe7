"""Refuses constants such as `9^{9^9}`, whose digits no engine should start to work out."""

import math
import sys

from derive.read.errors import MAX_DIGITS, Fault, ReadError, Spanned
from derive.terms.ops import Op
from derive.terms.term import Apply, Named, Number, Term


def within_limit(term: Term, place: Spanned) -> Term:
    if not term.free and abs(_digits(term)) > MAX_DIGITS:
        raise ReadError(f"a number of over {MAX_DIGITS} digits", place, Fault.LIMIT)
    return term


def _digits(constant: Term) -> float:
    """About the decimal logarithm of a constant's size; 0 where that is not plain to see."""
    match constant:
        case Number(value) if value:
            return math.log10(abs(value.numerator)) - math.log10(value.denominator)
        case Named(body=body):
            return _digits(body)
        case Apply(Op.POWER, (base, exponent)):
            return _digits(base) * _size(exponent) * _sign(exponent)
        case Apply(Op.GAMMA, (argument,)):
            return max(_digits(argument), 0) * _size(argument)
        case Apply(Op.MUL, args):
            return sum(map(_digits, args))
        case Apply(Op.ADD, args):
            return max(map(_digits, args))
    return 0


def _size(constant: Term) -> float:
    return math.pow(10, min(_digits(constant), sys.float_info.max_10_exp // 2))


def _sign(constant: Term) -> int:
    return -1 if isinstance(constant, Number) and constant.value < 0 else 1
