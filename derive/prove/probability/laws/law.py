"""What the prover knows of a named law of a scalar."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from derive.terms.build import HALF, ONE, ZERO, add, div, exp, mul, number, power, sub
from derive.terms.ops import Op
from derive.terms.term import Term
from derive.terms.walk import apply


@dataclass(frozen=True)
class Kernel:
    """scale x^degree x^power (1 - x)^copower ratio^x exp(rate x + curvature x^2)"""

    scale: Term = ONE  # left to the caller by `Law.moment`
    degree: int = 0
    power: Term = ZERO
    copower: Term = ZERO
    ratio: Term = ONE
    rate: Term = ZERO
    curvature: Term = ZERO

    def has_only(self, *parts: str) -> bool:
        """Whether all is absent but the scale, the degree and the named parts."""
        return self == Kernel(self.scale, self.degree, **{p: getattr(self, p) for p in parts})

    @property
    def base(self) -> Term:
        """The number that is raised to the power x."""
        return self.ratio if self.rate == ZERO else mul(self.ratio, exp(self.rate))


class Moment(NamedTuple):
    value: Term
    exists_if: tuple[Term, ...] = ()


class Law(ABC):
    discrete: ClassVar[bool] = False

    @abstractmethod
    def requirements(self) -> tuple[Term, ...]:
        """What the parameters of any such law meet."""

    @abstractmethod
    def density(self, x: Term) -> Term:
        """The density or the mass, at a point of the support."""

    @abstractmethod
    def moment(self, kernel: Kernel) -> Moment | None:
        """The mean of the kernel, if it has a closed form."""

    def support(self) -> tuple[Term | None, Term | None]:
        """The ends of the interval that holds all the mass; None is no end."""
        return None, None

    def cdf(self, x: Term) -> Term | None:
        """P(X <= x) at a point of the support, if it has a closed form."""
        return None

    def quantile(self, level: Term) -> Term | None:
        return None

    def tilt_to(self, mean: Term) -> Term | None:
        """The t for which the law weighted by exp(t x) has that mean: Chernoff's best choice."""
        return None

    def median(self) -> Term | None:
        return self.quantile(HALF)


def gamma(x: Term) -> Term:
    return apply(Op.GAMMA, x)


def beta(a: Term, b: Term) -> Term:
    return div(mul(gamma(a), gamma(b)), gamma(add(a, b)))


def complement(x: Term) -> Term:
    return sub(ONE, x)


def raised(base: Term, exponent: int) -> Term:
    return power(base, number(exponent)) if exponent else ONE


def stepped(start: Term, count: int, step: int = 1) -> Term:
    """A rising factorial, or a falling one for a step of -1."""
    return mul(*(add(start, number(step * place)) for place in range(count)))
