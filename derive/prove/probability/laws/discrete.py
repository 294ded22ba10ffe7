"""The named laws on the integers."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from math import comb, factorial

from derive.prove.probability.laws.law import (
    Kernel,
    Law,
    Moment,
    complement,
    gamma,
    raised,
    stepped,
)
from derive.terms.build import (
    MINUS_ONE,
    ONE,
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
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Term
from derive.terms.walk import apply


class CountingLaw(Law):
    """A law on the integers. Its moments come from its generating function."""

    discrete = True

    @abstractmethod
    def falling_moment(self, order: int, base: Term) -> Moment:
        """E[X (X - 1) ... (X - order + 1) base^X]."""

    def moment(self, kernel: Kernel) -> Moment | None:
        if not kernel.has_only("ratio", "rate"):
            return None
        falling = [self.falling_moment(order, kernel.base) for order in range(kernel.degree + 1)]
        weighted = (
            mul(number(count), moment.value)
            for order, moment in enumerate(falling)
            if (count := _stirling(kernel.degree, order))
        )
        return Moment(add(*weighted), falling[0].exists_if)


def _stirling(items: int, blocks: int) -> int:
    """The number of ways to split the items into that many blocks."""
    onto = sum((-1) ** k * comb(blocks, k) * (blocks - k) ** items for k in range(blocks + 1))
    return int(onto) // factorial(blocks)


@dataclass(frozen=True)
class Binomial(CountingLaw):
    trials: Term
    chance: Term

    def requirements(self) -> tuple[Term, ...]:
        whole = apply(Op.INTEGER, self.trials)
        return whole, le(ZERO, self.trials), le(ZERO, self.chance), le(self.chance, ONE)

    def support(self) -> tuple[Term, Term]:
        return ZERO, self.trials

    def density(self, x: Term) -> Term:
        ways = ONE if self.trials == ONE else apply(Op.BINOMIAL, self.trials, x)
        return mul(ways, power(self.chance, x), power(complement(self.chance), sub(self.trials, x)))

    def tilt_to(self, mean: Term) -> Term:
        return log(
            div(mul(mean, complement(self.chance)), mul(sub(self.trials, mean), self.chance))
        )

    def falling_moment(self, order: int, base: Term) -> Moment:
        success = mul(self.chance, base)
        each = add(complement(self.chance), success)
        others = ONE if base == ONE else power(each, sub(self.trials, number(order)))
        return Moment(mul(stepped(self.trials, order, -1), raised(success, order), others))


@dataclass(frozen=True)
class Poisson(CountingLaw):
    rate: Term

    def requirements(self) -> tuple[Term, ...]:
        return (le(ZERO, self.rate),)

    def support(self) -> tuple[Term, None]:
        return ZERO, None

    def density(self, x: Term) -> Term:
        return div(mul(exp(neg(self.rate)), power(self.rate, x)), gamma(add(x, ONE)))

    def tilt_to(self, mean: Term) -> Term:
        return log(div(mean, self.rate))

    def falling_moment(self, order: int, base: Term) -> Moment:
        generated = exp(mul(self.rate, add(base, MINUS_ONE)))
        return Moment(mul(raised(mul(self.rate, base), order), generated))


@dataclass(frozen=True)
class Geometric(CountingLaw):
    chance: Term

    def requirements(self) -> tuple[Term, ...]:
        return lt(ZERO, self.chance), le(self.chance, ONE)

    def support(self) -> tuple[Term, None]:
        return ONE, None

    def density(self, x: Term) -> Term:
        return mul(self.chance, power(complement(self.chance), sub(x, ONE)))

    def cdf(self, x: Term) -> Term:
        return complement(power(complement(self.chance), x))

    def falling_moment(self, order: int, base: Term) -> Moment:
        failure, steps = complement(self.chance), max(order, 1)
        ratio = mul(failure, base)
        top = mul(number(factorial(order)), raised(failure, steps - 1), raised(base, steps))
        value = div(mul(self.chance, top), raised(complement(ratio), order + 1))
        return Moment(value, (lt(MINUS_ONE, ratio), lt(ratio, ONE)))
