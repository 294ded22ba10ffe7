"""The real functions of one or two scalars, each with its domain and its derivative."""

from collections.abc import Callable
from functools import reduce
from math import prod

from flint import acb, arb, fmpq, fmpz

from numeric.scalars import (
    EXACT_BITS,
    HALF,
    ONE,
    ZERO,
    Dual,
    Scalar,
    as_integer,
    bounded_product,
    divide,
    known_sign,
    plain,
    reciprocal,
    settled,
    sign,
)
from numeric.truth import Undecided, Undefined

Function = Callable[[Scalar], Scalar]

_EXACT_FACTORIALS = 3000
_HIGHEST_ORDER = 100


def _smooth(enclose: Function, derivative: Callable[[Scalar, Scalar], Scalar]) -> Function:
    """A function from its values on plain numbers and its derivative, given x and f(x)."""

    def function(x: Scalar) -> Scalar:
        if type(x) is not Dual:
            return enclose(x)
        value = function(x.value)
        return x.through(value, derivative(x.value, value))

    return function


def _log(x: Scalar) -> Scalar:
    if sign(x) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return settled(arb(x).log())


def _arcsin(x: Scalar) -> Scalar:
    if sign(1 - x * x) < 0:
        raise Undefined("it takes the arcsine of a number outside [-1, 1]")
    return settled(arb(x).asin())


def _is_pole(x: Scalar) -> bool:
    return sign(x) <= 0 and as_integer(x) is not None


def _gamma(x: Scalar) -> Scalar:
    if _is_pole(x):
        raise Undefined("it takes the gamma function or a factorial at a pole")
    if type(x) is fmpq and x.q == 1 and x <= _EXACT_FACTORIALS:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return settled(arb(x).gamma())


def _normal_quantile(p: Scalar) -> Scalar:
    if sign(p * (1 - p)) <= 0:
        raise Undefined("it takes a quantile outside (0, 1)")
    return settled(-arb(2).sqrt() * arb(2 * p).erfcinv())


def _normal_density(x: Scalar) -> Scalar:
    return exp(x * x * -HALF) * (2 * arb.pi()).rsqrt()


exp: Function = _smooth(lambda x: settled(arb(x).exp()), lambda _, value: value)
log: Function = _smooth(_log, lambda x, _: reciprocal(x))
sin: Function = _smooth(lambda x: settled(arb(x).sin()), lambda x, _: cos(x))
cos: Function = _smooth(lambda x: settled(arb(x).cos()), lambda x, _: -sin(x))
arcsin: Function = _smooth(_arcsin, lambda x, _: power(1 - x * x, -HALF))
arctan: Function = _smooth(lambda x: settled(arb(x).atan()), lambda x, _: reciprocal(1 + x * x))
gamma: Function = _smooth(_gamma, lambda x, value: value * polygamma(ZERO, x))
normal_cdf: Function = _smooth(
    lambda x: settled((-x / arb(2).sqrt()).erfc()) * HALF, lambda x, _: _normal_density(x)
)
normal_quantile: Function = _smooth(
    _normal_quantile, lambda _, value: reciprocal(_normal_density(value))
)


def polygamma(order: Scalar, x: Scalar) -> Scalar:
    if type(x) is Dual:
        return x.through(polygamma(order, x.value), polygamma(order + 1, x.value))
    count = as_integer(order)
    if count is None or count < 0 or _is_pole(x):
        raise Undefined("it takes a polygamma function at a pole or of no natural order")
    if count > _HIGHEST_ORDER:
        raise Undecided("a polygamma function has too high an order")
    return settled(acb(arb(x)).polygamma(count).real)


def absolute(x: Scalar) -> Scalar:
    return x * sign(x) if type(x) is Dual else abs(x)


def signum(x: Scalar) -> Scalar:
    return fmpq(sign(x))


def floor(x: Scalar) -> Scalar:
    value = plain(x)
    below = fmpq(value.floor()) if type(value) is fmpq else settled(value.floor())
    if type(below) is not fmpq:
        raise Undecided("a value cannot be told from an integer")
    sign(x - below)  # refuses a derivative at a jump
    return below


def _are_too_close(a: Scalar, b: Scalar) -> bool:
    gap = a - b
    return type(gap) is arb and known_sign(gap) is None


def maximum(a: Scalar, b: Scalar) -> Scalar:
    if _are_too_close(a, b):
        return arb(a).max(arb(b))
    return a if sign(a - b) >= 0 else b


def minimum(a: Scalar, b: Scalar) -> Scalar:
    if _are_too_close(a, b):
        return arb(a).min(arb(b))
    return a if sign(a - b) <= 0 else b


def binomial(n: Scalar, k: Scalar) -> Scalar:
    count = None if type(k) is Dual else as_integer(k)
    if count is not None:
        total = as_integer(n) if type(n) is fmpq else None
        if count < 0 or (total is not None and 0 <= total < count):
            return ZERO
        if total is not None and total >= 0:
            count = min(count, total - count)
            if count * total.bit_length() <= 2 * EXACT_BITS:
                return fmpq(fmpz(total - count + 1).rising(count) // fmpz.fac_ui(count))
        elif count <= _HIGHEST_ORDER:
            return _falling(n, count) * fmpq(1, fmpz.fac_ui(count))
    try:
        return divide(gamma(n + 1), gamma(k + 1) * gamma(n - k + 1))
    except Undefined:
        raise Undecided("a binomial coefficient is taken at a pole of its gamma form") from None


def _falling(n: Scalar, count: int) -> Scalar:
    """n (n - 1) ... with that many factors."""
    if type(n) is fmpq and n.height_bits() * count <= EXACT_BITS:
        top, bottom = int(n.p), int(n.q)
        return fmpq(prod(range(top, top - count * bottom, -bottom)), bottom**count)
    return reduce(bounded_product, (n - step for step in range(count)), ONE)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if type(exponent) is Dual:
        return exp(exponent * log(base))
    if type(exponent) is fmpq and type(base) is not Dual and exponent.q == 1:
        return _integer_power(base, int(exponent.p))
    if exponent == ZERO:
        return ONE
    if type(base) is Dual:
        return base.through(power(base.value, exponent), exponent * power(base.value, exponent - 1))
    side = sign(base)
    if side == 0:
        return reciprocal(base) if sign(exponent) < 0 else ZERO
    if side < 0:
        count = as_integer(exponent)
        if count is None:
            raise Undefined("it takes a fractional power of a negative number")
        return _integer_power(base, count)
    if type(base) is type(exponent) is fmpq and exponent.q <= base.height_bits():
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _integer_power(root, int(exponent.p))
    return settled(arb(base) ** arb(exponent))


def _integer_power(base: Scalar, count: int) -> Scalar:
    if count < 0:
        return _integer_power(reciprocal(base), -count)
    if count == 1:
        return base
    if count == 0:
        return ONE
    if type(base) is fmpq:
        if base.height_bits() <= 1:
            return base ** (2 - count % 2)
        if base.height_bits() * count <= EXACT_BITS:
            return base**count
        base = arb(base)
    if base.contains(0):  # flint's own power goes through the logarithm
        return settled(arb(0, base.abs_upper() ** count))
    return settled(abs(base) ** count * (sign(base) if count % 2 else 1))
