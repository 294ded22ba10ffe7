"""Single points of the endless supports, at which a term can be tried."""

from collections.abc import Callable, Iterable
from random import Random

from flint import arb, fmpq

from numeric.chance.exact.moments import Marginal
from numeric.chance.exact.outcomes import EndlessRule
from numeric.chance.world import Outcome, Variable
from numeric.ops import Op
from numeric.scalars import ONE, Scalar, blurred, known_sign, magnitude, sign

Numbers = Callable[[Variable], fmpq]  # from which a point of each endless support is made

_RADIUS = arb(2.0**-100)


def at_points(number: Numbers) -> EndlessRule:
    """One point of each support, made from any number."""
    return lambda variables, marginals: [
        (ONE, [_point(m, number(v)) for v, m in zip(variables, marginals, strict=True)])
    ]


def generic_numbers(seed: int = 0, scale: int = 1) -> Numbers:
    random = Random(seed)
    return lambda _: fmpq(scale * (2 * random.randint(-500, 500) + 1), 509)


def neighbourhood(outcome: Outcome, variables: Iterable[Variable]) -> Outcome:
    """A single point of a continuous law has no chance, but the ball around it has."""
    continuous = {v: outcome[v] for v in variables if not v.is_discrete}
    sizes = {v: magnitude(point) if known_sign(point) else ONE for v, point in continuous.items()}
    balls = {v: blurred(point, _RADIUS * sizes[v]) for v, point in continuous.items()}
    return {**outcome, **balls}


def _point(marginal: Marginal, number: fmpq) -> Scalar:
    size = abs(number) or ONE
    match marginal.op, marginal.parameters:
        case Op.GAMMA_LAW, _:
            return size
        case Op.BETA_LAW | Op.UNIFORM_LAW, _:
            return size / (1 + size)
        case Op.POISSON_LAW, (rate,):
            return fmpq(min(abs(number).floor(), 20)) * sign(rate)
        case Op.GEOMETRIC_LAW, (chance,):
            return 1 + fmpq(min(abs(number).floor(), 20)) * sign(1 - chance)
        case Op.BINOMIAL_LAW, (count, chance):
            is_sure = sign(chance * (1 - chance)) == 0
            return count * chance if is_sure else min(fmpq(abs(number).floor()), count)
    return number
