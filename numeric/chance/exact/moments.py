"""Exact moments of the standard laws, and the rules that average polynomials with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb, factorial, prod

from flint import arb, fmpq, fmpz

from numeric.functions import power
from numeric.matrices import dot
from numeric.ops import Op
from numeric.scalars import ONE, ZERO, Scalar, divide, known_sign, sign
from numeric.truth import TooMuchWork, Undecided, Undefined

SYMMETRIC_LAWS = frozenset({Op.NORMAL_LAW, Op.LAPLACE_LAW, Op.STUDENT_LAW})

Rule = list[tuple[Scalar, Scalar]]  # (weight, value)


class NotExact(Undecided):
    """No exact rule serves here, though an enclosure may."""


@dataclass(frozen=True)
class Marginal:
    """A standard law at given parameters. The uniform law is that on [0, 1]."""

    op: Op
    parameters: tuple[Scalar, ...]

    def moment(self, order: int) -> Scalar:
        if self.op == Op.STUDENT_LAW and sign(self.parameters[0] - order) <= 0:
            raise NotExact("a moment of Student's law may not exist")
        if self.op in SYMMETRIC_LAWS and order % 2:
            return ZERO
        return _MOMENTS[self.op](order, *self.parameters)

    def upper_moment(self, order: int, cut: fmpq) -> Scalar:
        """The part of the moment that comes from above one of the law's `CUTS`."""
        if self.op in SYMMETRIC_LAWS and cut < 0:
            return self.moment(order) - (-1) ** order * self.upper_moment(order, -cut)
        if self.op in _MASSES:
            counts = range(int(cut) + 1)
            below = (k**order * _MASSES[self.op](k, *self.parameters) for k in counts)
            return self.moment(order) - sum(below, ZERO)
        return _UPPER_MOMENTS[self.op](order, cut, *self.parameters)

    def is_like(self, other: Marginal) -> bool:
        pairs = zip(self.parameters, other.parameters, strict=True)
        return self.op == other.op and all(a is b or a == b for a, b in pairs)


def _rising(start: Scalar, count: int, step: int = 1) -> Scalar:
    return prod((start + step * k for k in range(count)), start=ONE)


def _from_factorial_moments(order: int, factorial_moment: Callable[[int], Scalar]) -> Scalar:
    terms = (fmpz.stirling_s2(order, k) * factorial_moment(k) for k in range(order + 1))
    return sum(terms, ZERO)


def _geometric(order: int, chance: Scalar) -> Scalar:
    def factorial_moment(k: int) -> Scalar:
        return divide(factorial(k) * _raised(1 - chance, k - 1), _raised(chance, k)) if k else ONE

    return _from_factorial_moments(order, factorial_moment)


def _raised(base: Scalar, exponent: int) -> Scalar:
    return power(base, fmpq(exponent))


_MOMENTS: dict[Op, Callable[..., Scalar]] = {
    Op.NORMAL_LAW: lambda n: _rising(ONE, n // 2, 2),
    Op.UNIFORM_LAW: lambda n: fmpq(1, n + 1),
    Op.LAPLACE_LAW: lambda n: fmpq(factorial(n)),
    Op.STUDENT_LAW: lambda n, freedom: divide(
        _rising(ONE, n // 2, 2) * _raised(freedom, n // 2), _rising(freedom - 2, n // 2, -2)
    ),
    Op.GAMMA_LAW: lambda n, shape: _rising(shape, n),
    Op.BETA_LAW: lambda n, a, b: divide(_rising(a, n), _rising(a + b, n)),
    Op.POISSON_LAW: lambda n, rate: _from_factorial_moments(n, lambda k: _raised(rate, k)),
    Op.BINOMIAL_LAW: lambda n, count, chance: _from_factorial_moments(
        n, lambda k: _rising(count, k, -1) * _raised(chance, k)
    ),
    Op.GEOMETRIC_LAW: _geometric,
}


_UPPER_MOMENTS: dict[Op, Callable[..., Scalar]] = {
    Op.NORMAL_LAW: lambda n, cut: (
        arb(cut**2 / 2).gamma_upper(fmpq(n + 1, 2)) * (2**n / arb.pi()).sqrt() / 2
    ),
    Op.UNIFORM_LAW: lambda n, cut: (1 - cut ** (n + 1)) / (n + 1),
    Op.LAPLACE_LAW: lambda n, cut: arb(cut).gamma_upper(n + 1) / 2,
    Op.GAMMA_LAW: lambda n, cut, shape: _rising(shape, n) * arb(cut).gamma_upper(shape + n, 1),
    Op.BETA_LAW: lambda n, cut, a, b: (
        _MOMENTS[Op.BETA_LAW](n, a, b) * arb(1 - cut).beta_lower(b, a + n, 1)
    ),
}
_MASSES: dict[Op, Callable[..., Scalar]] = {
    Op.POISSON_LAW: lambda k, rate: _raised(rate, k) * arb(-rate).exp() / factorial(k),
    Op.GEOMETRIC_LAW: lambda k, chance: chance * _raised(1 - chance, k - 1) if k else ZERO,
}
# Points inside each endless support at which it is worth cutting.
CUTS: dict[Op, tuple[fmpq, ...]] = {
    **dict.fromkeys((Op.NORMAL_LAW, Op.LAPLACE_LAW), (ZERO, ONE, -ONE)),
    **dict.fromkeys((Op.UNIFORM_LAW, Op.BETA_LAW), (fmpq(1, 2), fmpq(1, 4), fmpq(3, 4))),
    **dict.fromkeys((Op.GAMMA_LAW, Op.GEOMETRIC_LAW), (ONE, fmpq(2), fmpq(3))),
    Op.POISSON_LAW: (ZERO, ONE, fmpq(2)),
}


def binomial_rule(count: int, chance: Scalar) -> Rule:
    """The law itself. As polynomials in the chance, the weights serve outside [0, 1] too."""
    if count < 0:
        raise Undefined("a count is negative")
    return [
        (comb(count, k) * _raised(chance, k) * _raised(1 - chance, count - k), fmpq(k))
        for k in range(count + 1)
    ]


def rule_with(moments: Sequence[Scalar]) -> Rule:
    """Weights on 1, 2, 3 and so on that have these moments, from order 0 up."""
    nodes = [fmpq(k + 1) for k in range(len(moments))]
    terms = _corrections(moments, nodes)
    return [(sum((term[k][0] for term in terms if term[k:]), ZERO), x) for k, x in enumerate(nodes)]


def _corrections(moments: Sequence[Scalar], nodes: Sequence[Scalar]) -> list[Rule]:
    """The terms of Newton's interpolation formula at the nodes, each averaged over the law.

    The first `d + 1` together are exact up to degree `d`, and term `d` is blind to lower degrees.
    """
    coefficients: list[Scalar] = [ONE]  # of the product of (x - node) over the nodes so far
    terms = []
    for count, node in enumerate(nodes, 1):
        mean = dot(coefficients, moments)
        gaps = [
            prod((nodes[j] - nodes[k] for k in range(count) if k != j), start=ONE)
            for j in range(count)
        ]
        weights = [divide(mean, gap) for gap in gaps] if known_sign(mean) != 0 else []
        terms.append(list(zip(weights, nodes, strict=False)))
        shifted = zip([ZERO, *coefficients], [*coefficients, ZERO], strict=True)
        coefficients = [higher - node * lower for higher, lower in shifted]
    return terms


def polynomial_rule(
    marginals: Sequence[Marginal], degree: int, most: int
) -> list[tuple[Scalar, list[Scalar]]]:
    """Smolyak's sparse grid: exact for polynomials of that total degree in independent draws.

    Its weights may be negative, and its points may lie outside the support.
    """
    steps = [(k + 1) // 2 * (-1) ** (k + 1) for k in range(degree + 1)]
    centres = [marginal.moment(1) if degree else ZERO for marginal in marginals]
    # A point is the steps from the centre that are not zero, with the degree that it has used.
    points: dict[tuple[tuple[tuple[int, int], ...], int], Scalar] = {((), 0): ONE}
    for axis, (marginal, centre) in enumerate(zip(marginals, centres, strict=True)):
        moments = [marginal.moment(order) for order in range(degree + 1)]
        terms = _corrections(moments, [centre + step for step in steps])
        for (point, used), weight in list(points.items()):
            for order in range(2, degree - used + 1):
                for (factor, _), step in zip(terms[order], steps, strict=False):
                    key = ((*point, (axis, step)) if step else point, used + order)
                    points[key] = points.get(key, ZERO) + weight * factor
        if len(points) > 4 * most:
            raise TooMuchWork("there are too many outcomes to go through")
    weights: dict[tuple[tuple[int, int], ...], Scalar] = {}
    for (point, _), weight in points.items():
        weights[point] = weights.get(point, ZERO) + weight
    return [
        (weight, [centre + moved.get(axis, 0) for axis, centre in enumerate(centres)])
        for moved, weight in zip(map(dict, weights), weights.values(), strict=True)
    ]
