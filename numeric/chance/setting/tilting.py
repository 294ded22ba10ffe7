"""Makes two or three independent draws depend on each other, and leaves the law of each as it is.

Their joint law is weighted by 1 + s g(x) h(y), or 1 + s g(x) h(y) k(z), with step functions of
mean zero. Three such draws stay independent in pairs, and two stay uncorrelated if one of the
functions is uncorrelated with its draw.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate

from flint import fmpq

from numeric.chance.exact.moments import CUTS
from numeric.chance.exact.outcomes import finite_law
from numeric.chance.world import Steps, Tilt, Variable, World
from numeric.graph import Node
from numeric.sampling.tape import Tape
from numeric.scalars import ZERO, Scalar, divide, magnitude
from numeric.scope import Scope
from numeric.truth import Unmet

UpperMoment = Callable[[int, fmpq], Scalar]  # E[x^k if x > c else 0], from k and c

_STRENGTH = fmpq(15, 16)  # below 1, so that every outcome stays possible


def tilt(world: World, scope: Scope, tape: Tape, claim: Node) -> Tilt:
    """The draws of the world must be independent. Raises `Unmet` if the choice breaks a law."""
    seeds = [seed for seed in world.layouts if seed in claim.free]
    options = [v for v in world.variables(scope, *seeds) if _can_tilt(world, scope, v)]
    if len(options) < 2:
        raise Unmet
    count = 2 + tape.choice("tilted draws", min(2, len(options) - 1))
    chosen = [options.pop(tape.choice(("tilted", k), len(options))) for k in range(count)]
    if any(_is_told_with(world, variable, chosen) for variable in chosen):
        raise Unmet
    steps = {variable: _steps(world, scope, variable, tape, k) for k, variable in enumerate(chosen)}
    return Tilt(steps, _STRENGTH * (-1) ** tape.choice("against", 2))


def _can_tilt(world: World, scope: Scope, variable: Variable) -> bool:
    law, symbol = variable.seed.law, variable.seed.symbol
    if law is None:
        return not symbol.shape and (bool(variable.index) or not symbol.ranges)
    is_known = law.op in CUTS or world.is_finite(scope, variable)
    return is_known and not world.parents(scope, variable)


def _is_told_with(world: World, variable: Variable, chosen: Sequence[Variable]) -> bool:
    """Whether the law that is given for this draw speaks of all the chosen ones."""
    model = world.model
    source = model.source_of(variable.seed)
    ancestors = model.ancestry(source.mentions)
    return all(
        (own := model.source_of(other.seed)).symbol in ancestors
        or (own is source and (source.iid or other.index == variable.index))
        for other in chosen
    )


def _steps(world: World, scope: Scope, variable: Variable, tape: Tape, number: int) -> Steps:
    upper: UpperMoment
    if world.is_finite(scope, variable):
        law = finite_law(world, scope, variable)
        if any(type(value) is not fmpq for _, value in law):
            raise Unmet
        cuts, upper = sorted({value for _, value in law})[:-1], partial(_upper_moment, law)
        mean = sum(weight * value for weight, value in law)
    else:
        marginal = variable.marginal(scope)
        cuts, upper, mean = list(CUTS[marginal.op]), marginal.upper_moment, marginal.moment(1)
    if not cuts:
        raise Unmet
    rises: dict[fmpq, Scalar] = {cuts.pop(tape.choice(("cut", number), len(cuts))): fmpq(1)}
    if cuts and tape.choice(("uncorrelated", number), 2):
        pair = (*rises, cuts[tape.choice(("second cut", number), len(cuts))])
        first, second = (upper(1, cut) - mean * upper(0, cut) for cut in pair)
        rises = dict(zip(pair, (second, -first), strict=True))
    start = -sum((rise * upper(0, cut) for cut, rise in rises.items()), ZERO)
    return _within_one(Steps(start, rises))


def _upper_moment(law: Sequence[tuple[Scalar, Scalar]], order: int, cut: fmpq) -> Scalar:
    return sum((weight * value**order for weight, value in law if value > cut), ZERO)


def _within_one(steps: Steps) -> Steps:
    levels = accumulate((steps.rises[cut] for cut in sorted(steps.rises)), initial=steps.start)
    mantissa, exponent = max(map(magnitude, levels)).man_exp()
    largest = fmpq((mantissa * fmpq(2) ** (exponent + 10)).ceil(), 2**10)
    if not largest:
        raise Unmet
    rises = {cut: divide(rise, largest) for cut, rise in steps.rises.items()}
    return Steps(divide(steps.start, largest), rises)
