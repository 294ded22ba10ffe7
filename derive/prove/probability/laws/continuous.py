"""The named laws of a scalar that have a density."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb, factorial, prod

from derive.prove.probability.laws.discrete import Poisson
from derive.prove.probability.laws.law import (
    Kernel,
    Law,
    Moment,
    beta,
    complement,
    gamma,
    raised,
    stepped,
)
from derive.terms.build import (
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TWO,
    ZERO,
    add,
    div,
    exp,
    le,
    log,
    lt,
    mul,
    neg,
    number,
    power,
    sqrt,
    sub,
    summation,
)
from derive.terms.ops import Op
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply


def _shifted_moment(centre: Term, degree: int, even_moments: list[Term]) -> Term:
    """E[(centre + Z)^degree] for a symmetric Z, from E[Z^0], E[Z^2], ..."""
    return add(
        *(
            mul(number(comb(degree, 2 * half)), raised(centre, degree - 2 * half), moment)
            for half, moment in enumerate(even_moments)
        )
    )


def _halves(degree: int) -> range:
    return range(degree // 2 + 1)


def _pairings(pairs: int) -> Term:
    return number(prod(range(1, 2 * pairs, 2)))


@dataclass(frozen=True)
class Normal(Law):
    mean: Term
    variance: Term

    def requirements(self) -> tuple[Term, ...]:
        return (le(ZERO, self.variance),)

    def density(self, x: Term) -> Term:
        exponent = div(raised(sub(x, self.mean), 2), mul(TWO, self.variance))
        return div(exp(neg(exponent)), sqrt(mul(TWO, PI, self.variance)))

    def cdf(self, x: Term) -> Term:
        return apply(Op.NORMAL_CDF, div(sub(x, self.mean), sqrt(self.variance)))

    def quantile(self, level: Term) -> Term:
        return add(self.mean, mul(sqrt(self.variance), apply(Op.NORMAL_QUANTILE, level)))

    def median(self) -> Term:
        return self.mean

    def moment(self, kernel: Kernel) -> Moment | None:
        """Completing the square leaves a weight times another Gaussian."""
        if not kernel.has_only("rate", "curvature"):
            return None
        if kernel.has_only():
            return Moment(self._plain_moment(kernel.degree))
        rate, curvature = kernel.rate, kernel.curvature
        shrink = complement(mul(TWO, curvature, self.variance))
        mean = div(add(self.mean, mul(rate, self.variance)), shrink)
        variance = div(self.variance, shrink)
        exponent = add(
            mul(rate, self.mean),
            mul(curvature, raised(self.mean, 2)),
            mul(HALF, raised(rate, 2), self.variance),
        )
        weight = div(exp(div(exponent, shrink)), sqrt(shrink))
        value = Normal(mean, variance)._plain_moment(kernel.degree)
        return Moment(mul(weight, value), (lt(ZERO, shrink),))

    def _plain_moment(self, degree: int) -> Term:
        even = [mul(_pairings(half), raised(self.variance, half)) for half in _halves(degree)]
        return _shifted_moment(self.mean, degree, even)


@dataclass(frozen=True)
class Uniform(Law):
    low: Term
    high: Term

    @property
    def width(self) -> Term:
        return sub(self.high, self.low)

    def requirements(self) -> tuple[Term, ...]:
        return (lt(self.low, self.high),)

    def support(self) -> tuple[Term, Term]:
        return self.low, self.high

    def density(self, x: Term) -> Term:
        return div(ONE, self.width)

    def cdf(self, x: Term) -> Term:
        return div(sub(x, self.low), self.width)

    def quantile(self, level: Term) -> Term:
        return add(self.low, mul(level, self.width))

    def moment(self, kernel: Kernel) -> Moment | None:
        if (self.low, self.high) == (ZERO, ONE) and not kernel.has_only():
            return Beta(ONE, ONE).moment(kernel)
        if not kernel.has_only():
            return None
        count = kernel.degree + 1
        terms = (mul(raised(self.low, k), raised(self.high, count - 1 - k)) for k in range(count))
        return Moment(mul(number(1, count), add(*terms)))


@dataclass(frozen=True)
class Gamma(Law):
    shape: Term
    rate: Term

    def requirements(self) -> tuple[Term, ...]:
        return lt(ZERO, self.shape), lt(ZERO, self.rate)

    def support(self) -> tuple[Term, None]:
        return ZERO, None

    def density(self, x: Term) -> Term:
        decay = exp(neg(mul(self.rate, x)))
        if self.shape == ONE:
            return mul(self.rate, decay)
        scale = div(power(self.rate, self.shape), gamma(self.shape))
        return mul(scale, power(x, sub(self.shape, ONE)), decay)

    def cdf(self, x: Term) -> Term | None:
        return complement(exp(neg(mul(self.rate, x)))) if self.shape == ONE else None

    def quantile(self, level: Term) -> Term | None:
        return neg(div(log(complement(level)), self.rate)) if self.shape == ONE else None

    def tilt_to(self, mean: Term) -> Term:
        return sub(self.rate, div(self.shape, mean))

    def cdf_by_arrivals(self, x: Term, count: Symbol) -> Term:
        """For a whole shape n: the n-th arrival comes after x if there are fewer up to x."""
        fewer = Poisson(mul(self.rate, x)).density(count)
        return complement(summation(count, ZERO, sub(self.shape, ONE), fewer))

    def moment(self, kernel: Kernel) -> Moment | None:
        if not kernel.has_only("power", "rate"):
            return None
        tilted = Gamma(add(self.shape, kernel.power), sub(self.rate, kernel.rate))
        value = mul(
            ONE if kernel.rate == ZERO else power(div(self.rate, tilted.rate), self.shape),
            ONE if kernel.power == ZERO else div(gamma(tilted.shape), gamma(self.shape)),
            power(tilted.rate, neg(add(kernel.power, number(kernel.degree)))),
            stepped(tilted.shape, kernel.degree),
        )
        return Moment(value, tilted.requirements())


@dataclass(frozen=True)
class Beta(Law):
    a: Term
    b: Term

    def requirements(self) -> tuple[Term, ...]:
        return lt(ZERO, self.a), lt(ZERO, self.b)

    def support(self) -> tuple[Term, Term]:
        return ZERO, ONE

    def density(self, x: Term) -> Term:
        kernel = mul(power(x, sub(self.a, ONE)), power(complement(x), sub(self.b, ONE)))
        return div(kernel, beta(self.a, self.b))

    def cdf(self, x: Term) -> Term | None:
        if self.b == ONE:
            return power(x, self.a)
        return complement(power(complement(x), self.b)) if self.a == ONE else None

    def quantile(self, level: Term) -> Term | None:
        if self.b == ONE:
            return power(level, div(ONE, self.a))
        return complement(power(complement(level), div(ONE, self.b))) if self.a == ONE else None

    def median(self) -> Term | None:
        return HALF if self.a == self.b else self.quantile(HALF)

    def moment(self, kernel: Kernel) -> Moment | None:
        if not kernel.has_only("power", "copower"):
            return None
        a, b = add(self.a, kernel.power), add(self.b, kernel.copower)
        weight = ONE if kernel.has_only() else div(beta(a, b), beta(self.a, self.b))
        value = div(stepped(a, kernel.degree), stepped(add(a, b), kernel.degree))
        return Moment(mul(weight, value), Beta(a, b).requirements())


@dataclass(frozen=True)
class Laplace(Law):
    centre: Term
    scale: Term

    def requirements(self) -> tuple[Term, ...]:
        return (lt(ZERO, self.scale),)

    def density(self, x: Term) -> Term:
        distance = apply(Op.ABS, sub(x, self.centre))
        return div(exp(neg(div(distance, self.scale))), mul(TWO, self.scale))

    def median(self) -> Term:
        return self.centre

    def moment(self, kernel: Kernel) -> Moment | None:
        if kernel.rate != ZERO and kernel.has_only("rate") and not kernel.degree:
            tilt = mul(self.scale, kernel.rate)
            value = div(exp(mul(self.centre, kernel.rate)), complement(raised(tilt, 2)))
            return Moment(value, (lt(MINUS_ONE, tilt), lt(tilt, ONE)))
        if not kernel.has_only():
            return None
        even = [
            mul(number(factorial(2 * half)), raised(self.scale, 2 * half))
            for half in _halves(kernel.degree)
        ]
        return Moment(_shifted_moment(self.centre, kernel.degree, even))


@dataclass(frozen=True)
class Student(Law):
    freedom: Term

    def requirements(self) -> tuple[Term, ...]:
        return (lt(ZERO, self.freedom),)

    def density(self, x: Term) -> Term:
        half = mul(HALF, add(self.freedom, ONE))
        scale = div(gamma(half), mul(sqrt(mul(self.freedom, PI)), gamma(mul(HALF, self.freedom))))
        return mul(scale, power(add(ONE, div(raised(x, 2), self.freedom)), neg(half)))

    def cdf(self, x: Term) -> Term | None:
        if self.freedom == ONE:
            return add(HALF, div(apply(Op.ARCTAN, x), PI))
        return HALF if x == ZERO else None

    def median(self) -> Term:
        return ZERO

    def moment(self, kernel: Kernel) -> Moment | None:
        if not kernel.has_only():
            return None
        half, odd = divmod(kernel.degree, 2)
        growth = div(raised(self.freedom, half), stepped(sub(self.freedom, TWO), half, -2))
        value = ZERO if odd else mul(_pairings(half), growth)
        return Moment(value, (lt(number(kernel.degree), self.freedom),))
