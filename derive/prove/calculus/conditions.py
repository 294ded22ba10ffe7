"""The questions that guard the calculus rules: the quick sign first, then every strategy."""

from derive.prove.context import Context, Sign
from derive.terms.build import ZERO, le, lt, neg, zeros
from derive.terms.ops import Op
from derive.terms.term import Number, Term
from derive.terms.walk import apply


class Declined(Exception):
    """Leaves a recursive method whose conditions fail deep inside; its rule then gives None."""


def is_zero(term: Term, context: Context) -> bool:
    if isinstance(term, Number):
        return term == ZERO
    return context.equal(term, zeros(term.shape))


def is_positive(scalar: Term, context: Context) -> bool:
    sign = context.sign(scalar)
    return Sign.POSITIVE in sign and (sign == Sign.POSITIVE or context.holds(lt(ZERO, scalar)))


def is_negative(scalar: Term, context: Context) -> bool:
    return is_positive(neg(scalar), context)


def is_nonnegative(scalar: Term, context: Context) -> bool:
    sign = context.sign(scalar)
    return sign in Sign.NONNEGATIVE or (sign != Sign.NEGATIVE and context.holds(le(ZERO, scalar)))


def is_nonzero(scalar: Term, context: Context) -> bool:
    sign = context.sign(scalar)
    return sign in Sign.NONZERO or (sign != Sign.ZERO and context.holds(apply(Op.NE, scalar, ZERO)))


def is_integer(scalar: Term, context: Context) -> bool:
    if isinstance(scalar, Number):
        return scalar.value.denominator == 1
    return context.holds(apply(Op.INTEGER, scalar))


def strict_sign(scalar: Term, context: Context) -> int:
    """1 or -1; declines if neither is shown."""
    if is_positive(scalar, context):
        return 1
    if is_negative(scalar, context):
        return -1
    raise Declined


def integer_value(scalar: Term, context: Context) -> int | None:
    value = scalar if isinstance(scalar, Number) else context.simplify(scalar)
    return int(value.value) if isinstance(value, Number) and value.value.denominator == 1 else None


def take_as_nonzero(term: Term, condition: str, context: Context) -> None:
    """Records the side condition unless the givens settle it; declines if they deny it."""
    sign = context.sign(term)
    if sign == Sign.ZERO:
        raise Declined
    if sign not in Sign.NONZERO:
        context.require(condition)
