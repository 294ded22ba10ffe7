"""Refuses constants such as `9^{9^9}`, whose digits no engine should start to work out."""

import math
from fractions import Fraction

from derive.read.errors import MAX_DIGITS, Fault, ReadError, Spanned
from derive.terms.build import MINUS_ONE
from derive.terms.ops import Op
from derive.terms.term import Apply, Named, Number, Term


def within_limit(term: Term, place: Spanned) -> Term:
    if _digits(term) > MAX_DIGITS:
        raise ReadError(f"a number of over {MAX_DIGITS} digits", place, Fault.LIMIT)
    return term


def _digits(term: Term) -> float:
    """About how many digits a constant's numerator or denominator has; 0 for anything else."""
    match term:
        case Number(value):
            return math.log10(max(abs(value.numerator), value.denominator))
        case _ if term.free:
            return 0
        case Named(body=body):
            return _digits(body)
        case Apply(Op.POWER, (base, exponent)):
            return _digits(base) * _size(exponent)
        case Apply(Op.GAMMA | Op.EXP, (argument,)):
            return _digits(argument) * _size(argument)
        case Apply(Op.MUL, args):
            return sum(map(_digits, args))
        case Apply(Op.ADD, args):
            return max(map(_digits, args))
    return 0


def _size(constant: Term) -> float:
    """About how large a constant is, if it is over 1."""
    match constant:
        case Number(value):
            return max(float(min(abs(value), Fraction(MAX_DIGITS**2))), 1)
        case Apply(Op.POWER, (_, exponent)) if exponent == MINUS_ONE:
            return 1
        case Apply(Op.MUL, args):
            return min(math.prod(map(_size, args)), MAX_DIGITS**2)
    return math.pow(10, min(_digits(constant), 10))
