"""One tower of real numbers: rationals while exact, then rigorous balls, and duals over both.

Python's `+`, `-` and `*` work across the tower. Whatever may be undefined goes through here.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from flint import arb, fmpq

from numeric.truth import Undecided, Undefined

Scalar: TypeAlias = Any  # fmpq | arb | Dual; flint's stubs do not describe mixed arithmetic

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
EXACT_BITS = 20_000  # a longer rational becomes a ball, whose size is fixed
_LARGEST_INTEGER = arb(2) ** 64


class Dual:
    """`value + slope * ε`. Each nested derivative has its own ε, of a higher level."""

    __slots__ = ("level", "slope", "value")

    def __init__(self, level: int, value: Scalar, slope: Scalar) -> None:
        self.level, self.value, self.slope = level, value, slope

    def __add__(self, other: Scalar) -> Dual:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.value + other, self.slope)
        if other.level > self.level:
            return other + self
        return Dual(self.level, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Scalar) -> Dual:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.value * other, self.slope * other)
        if other.level > self.level:
            return other * self
        slope = self.value * other.slope + self.slope * other.value
        return Dual(self.level, self.value * other.value, slope)

    def __neg__(self) -> Dual:
        return Dual(self.level, -self.value, -self.slope)

    def __sub__(self, other: Scalar) -> Dual:
        return self.__add__(-other)

    def __rsub__(self, other: Scalar) -> Dual:
        return (-self).__add__(other)

    __radd__ = __add__
    __rmul__ = __mul__

    def through(self, value: Scalar, derivative: Scalar) -> Dual:
        """The chain rule, for a function with that value and derivative here."""
        return Dual(self.level, value, derivative * self.slope)


def plain(number: Scalar) -> Scalar:
    """The number without its derivatives."""
    while type(number) is Dual:
        number = number.value
    return number


def known_sign(number: Scalar) -> int | None:
    """-1, 0 or 1; None for a ball that holds zero among other numbers."""
    number = plain(number)
    if type(number) is fmpq:  # whose own comparisons are slow
        top = int(number.p)
        return (top > 0) - (top < 0)
    if number > ZERO:
        return 1
    if number < ZERO:
        return -1
    return 0 if number == ZERO else None


def sign(number: Scalar) -> int:
    """The sign, which under a derivative must also be that of all points nearby."""
    found = known_sign(number)
    if found is None:
        raise Undecided("a value is too near zero to tell its sign")
    if found == 0 and type(number) is Dual:
        raise Undecided("a derivative is taken where the function may not be smooth")
    return found


def settled(ball: arb) -> Scalar:
    """The result of a ball operation: rational again if it is an exact integer."""
    if not ball.is_finite():
        raise Undecided("a value is too large or too ill-conditioned to enclose")
    if ball.is_integer() and abs(ball) < _LARGEST_INTEGER:
        return fmpq(ball.unique_fmpz())
    return ball


def bounded(number: Scalar, bits: int = EXACT_BITS) -> Scalar:
    """Keeps repeated products from filling the memory, which flint answers by aborting."""
    if type(number) is fmpq:
        return arb(number) if number.height_bits() > bits else number
    if type(number) is Dual:
        value, slope = bounded(number.value, bits), bounded(number.slope, bits)
        if value is not number.value or slope is not number.slope:
            return Dual(number.level, value, slope)
    return number


def bounded_product(left: Scalar, right: Scalar) -> Scalar:
    return bounded(left * right)


def as_integer(number: Scalar) -> int | None:
    """The integer that the number is, or None if it certainly is none."""
    if type(number) is fmpq:
        return int(number.p) if number.q == 1 else None
    if type(number) is Dual:
        raise Undecided("a derivative is taken in something that must be an integer")
    if not number.contains_integer():
        return None
    if not number.is_integer() or not abs(number) < _LARGEST_INTEGER:
        raise Undecided("a value cannot be told from an integer")
    return int(number.unique_fmpz())


def reciprocal(number: Scalar) -> Scalar:
    if type(number) is Dual:
        inverse = reciprocal(number.value)
        return number.through(inverse, -inverse * inverse)
    if sign(number) == 0:
        raise Undefined("it divides by zero")
    return 1 / number


def divide(numerator: Scalar, denominator: Scalar) -> Scalar:
    return numerator * reciprocal(denominator)


def magnitude(number: Scalar) -> arb:
    """An upper bound on the size of the number and of its derivatives."""
    if type(number) is Dual:
        return max(magnitude(number.value), magnitude(number.slope))
    return arb(number).abs_upper()


def blurred(number: Scalar, error: arb) -> Scalar:
    """The number and its derivatives, each known only to within `error`."""
    if type(number) is Dual:
        return Dual(number.level, blurred(number.value, error), blurred(number.slope, error))
    return number + arb(0, error)


def as_float(number: Scalar) -> float:
    """For steering only. Through a ball, which overflows to infinity where a rational raises."""
    return float(arb(plain(number)))


def rational(number: float, denominator: int = 2**60) -> fmpq:
    """The nearest fraction with that denominator."""
    top, bottom = number.as_integer_ratio()
    return fmpq((fmpq(top, bottom) * denominator).round(), denominator)
