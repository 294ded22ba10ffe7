"""Tools shared by the estimates: arithmetic on values, and limits of smooth sequences."""

from collections.abc import Sequence
from math import prod
from operator import add, mul, sub

from flint import arb, fmpq

from numeric.matrices import dot, entries_of, entrywise
from numeric.scalars import ONE, Scalar, known_sign
from numeric.values import Value, size_of


def plus(left: Value, right: Value) -> Value:
    return entrywise(add, left, right)


def scaled(value: Value, factor: Scalar) -> Value:
    return entrywise(mul, value, factor)


def distance(left: Value, right: Value) -> arb:
    return size_of(entrywise(sub, left, right))


def common_sign(values: Sequence[Value]) -> int:
    """The sign that all the entries of all the values have, or 0."""
    signs = {known_sign(entry) for value in values for entry in entries_of(value)}
    return (signs.pop() or 0) if len(signs) == 1 else 0


def at_zero(steps: Sequence[fmpq], values: Sequence[Value]) -> Value:
    """Richardson's extrapolation: where the polynomial through the values meets step 0."""
    weights = [
        prod((other / (other - step) for other in steps if other != step), start=ONE)
        for step in steps
    ]
    return entrywise(lambda *entries: dot(weights, entries), *values)
