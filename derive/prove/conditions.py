"""The questions that guard a rule: the quick sign first, then every strategy."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from derive.prove.context import Context, Sign
from derive.terms.build import INFINITY, ZERO, le, lt, neg, zeros
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Number, Term
from derive.terms.walk import apply


class Declined(Exception):
    """Leaves a recursive method whose conditions fail deep inside; its rule then gives None."""


_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def declining(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result | None]:
    """The method, giving None where it would leave by `Declined`."""

    @wraps(method)
    def attempt(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result | None:
        try:
            return method(*args, **kwargs)
        except Declined:
            return None

    return attempt


def need(condition: object) -> None:
    if not condition:
        raise Declined


def is_near_the_claim(context: Context) -> bool:
    """Costly methods are not tried again for each side condition of a search."""
    return context.depth <= 3


def is_zero(term: Term, context: Context) -> bool:
    if isinstance(term, Number):
        return term == ZERO
    return context.equal(term, zeros(term.shape))


def is_positive(term: Term, context: Context) -> bool:
    if isinstance(term, Number):
        return term.value > 0
    sign = context.sign(term)
    if sign in Sign.NONPOSITIVE:
        return False
    return sign == Sign.POSITIVE or context.holds(lt(zeros(term.shape), term))


def is_negative(scalar: Term, context: Context) -> bool:
    return is_positive(neg(scalar), context)


def is_nonnegative(term: Term, context: Context) -> bool:
    sign = context.sign(term)
    if sign in Sign.NONNEGATIVE or sign == Sign.NEGATIVE:
        return sign in Sign.NONNEGATIVE
    return context.holds(le(zeros(term.shape), term))


def is_nonzero(term: Term, context: Context) -> bool:
    """In every entry."""
    sign = context.sign(term)
    if sign in Sign.NONZERO or sign == Sign.ZERO or term.shape != SCALAR:
        return sign in Sign.NONZERO
    return context.holds(apply(Op.NE, term, ZERO))


def is_integer(scalar: Term, context: Context) -> bool:
    if isinstance(scalar, Number):
        return scalar.value.denominator == 1
    return context.holds(apply(Op.INTEGER, scalar))


def shown_sign(scalar: Term, context: Context) -> int | None:
    """1 or -1, if either is shown."""
    if is_positive(scalar, context):
        return 1
    return -1 if is_negative(scalar, context) else None


def strict_sign(scalar: Term, context: Context) -> int:
    """1 or -1; declines if neither is shown."""
    if sign := shown_sign(scalar, context):
        return sign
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


def direction_to_infinity(term: Term) -> int:
    """1 for ∞, -1 for −∞ and 0 for anything else."""
    return 1 if term == INFINITY else -1 if term == neg(INFINITY) else 0
