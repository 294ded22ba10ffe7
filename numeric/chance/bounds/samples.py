"""Many outcomes at once: cells that cover the whole space, or independent draws.

A driver is read on the scale of log-odds, on which both tails are as easy to reach as the middle.
In every sample, outcome 0 stands apart: it is the whole support.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import inf, prod
from operator import itemgetter
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.chance.bounds.batch import Batch, Sample
from numeric.chance.bounds.distributions import DISTRIBUTIONS, Distribution, tail_chance
from numeric.chance.bounds.intervals import Floats, Interval
from numeric.chance.world import Variable, World, by_driver
from numeric.ops import Op
from numeric.scope import Scope
from numeric.truth import Undecided

_ACCURACY = 1e-9  # asked of a distribution function, relative to the nearer tail
_FARTHEST = 120.0  # log-odds; the last cell on each side reaches from there to the end
_MOST_ATOMS = 20_000
_PARAMETER_RANGE = 1e7  # past this factor from 1, the library's functions are not relied on
_SMALLEST_DRAW = 1e-290
_OUT_OF_RANGE = "a random parameter of a law is out of range"


def cells(world: World, scope: Scope, variables: Sequence[Variable], most: int) -> Sample:
    """A partition into at most about `most` boxes, of variables whose laws are fixed."""
    groups = by_driver(variables)
    steps = [[_steps(world, scope, variable) for variable in group] for group in groups]
    finite = [all(world.is_finite(scope, variable) for variable in group) for group in groups]
    fixed = prod(
        sum(map(len, own)) + 1 for own, is_finite in zip(steps, finite, strict=True) if is_finite
    )
    each = int((most / fixed) ** (1 / max(finite.count(False), 1)))
    cuts = [_cuts(scope, group, own, each) for group, own in zip(groups, steps, strict=True)]
    places = np.indices([len(own) - 1 for own in cuts]).reshape(len(cuts), -1)
    sample = Sample(places.shape[1], {}, {})
    masses, remoteness = Interval.of(fmpq(1)), np.zeros(1)
    for group, own, place in zip(groups, cuts, places, strict=True):
        for variable in group:
            _fill(sample, world, scope, variable, own[:-1], own[1:], place)
        masses *= _masses(own).each(itemgetter((..., place)))
        remoteness = np.maximum(remoteness, np.minimum(abs(own[:-1]), abs(own[1:]))[place])
    return Sample(sample.count, sample.values, sample.faces, masses, remoteness)


def draws(batch: Batch, variables: Sequence[Variable], count: int, seed: int) -> Sample:
    """`batch` holds what is already known; the variables come parents first."""
    world, scope, generator = batch.world, batch.scope, np.random.default_rng(seed)
    sample = Sample(count, {}, {})
    for group in by_driver(variables):
        first = group[0]
        if len(group) == 1 and first.seed.law:
            parameters = _drawn_parameters(batch, sample, first)
            law = DISTRIBUTIONS[first.seed.law.op]
            try:
                drawn = np.asarray(law.draw(generator, count, *parameters), dtype=float)
            except ValueError:
                raise Undecided(_OUT_OF_RANGE) from None
            sample.values[first] = _with_support(first, drawn, drawn, parameters)
        elif any(parent not in batch.held for v in group for parent in world.parents(scope, v)):
            raise Undecided("laws with random parameters depend on each other")
        else:
            odds = generator.logistic(size=count)
            for variable in group:
                _fill(sample, world, scope, variable, odds, odds, slice(None))
    return sample


def _drawn_parameters(batch: Batch, sample: Sample, variable: Variable) -> list[Floats]:
    assert variable.seed.law
    if not batch.world.parents(batch.scope, variable):
        return fixed_parameters(batch.scope, variable)
    inner = batch.over(sample).inside(variable)
    parameters = [inner.thin(arg) for arg in variable.seed.law.args]
    if max(parameter.max() for parameter in parameters) > _PARAMETER_RANGE:
        raise Undecided(_OUT_OF_RANGE)
    return parameters


def fixed_parameters(scope: Scope, variable: Variable) -> list[Floats]:
    if not variable.seed.law or not variable.seed.law.args:
        return []
    known = list(map(Interval.of, variable.marginal(scope).parameters))
    if not all((each.high - each.low <= 1e-12 * each.high).all() for each in known):
        raise Undecided("a parameter of a law is not known well enough")
    values = [each.middle.reshape(1) for each in known]
    is_chance = variable.seed.law.op == Op.BINOMIAL_LAW
    if not all((is_chance or v > 1 / _PARAMETER_RANGE) and v < _PARAMETER_RANGE for v in values):
        raise Undecided("a parameter of a law is too extreme for floating point")
    return values


def _steps(world: World, scope: Scope, variable: Variable) -> Floats:
    """The log-odds at which a discrete variable steps up, if it is not flipped."""
    if variable.seed.law is None:
        weights = world.tables[variable.driver.block].weights
        if float(min(weights)) < _ACCURACY:
            raise Undecided("a chance is too small for floating point")
        below = list(accumulate(weights))[:-1]
        return np.array([float(arb(share / (1 - share)).log()) for share in below])
    law, parameters = DISTRIBUTIONS[variable.seed.law.op], fixed_parameters(scope, variable)
    if law.inverse_below:
        return np.zeros(0)
    for atoms in (128, _MOST_ATOMS):
        count = min(atoms, _most(variable, parameters) - law.least)
        steps = law.log_odds(law.least + np.arange(count), *parameters)
        if count < atoms or steps[-1] > _FARTHEST:
            break
    return steps


def _most(variable: Variable, parameters: Sequence[Floats]) -> float:
    assert variable.seed.law
    op = variable.seed.law.op
    if op != Op.BINOMIAL_LAW:
        return DISTRIBUTIONS[op].most
    return round(parameters[0][0]) if len(parameters[0]) == 1 else inf


def _cuts(scope: Scope, group: Sequence[Variable], steps: Sequence[Floats], count: int) -> Floats:
    """Where one driver is cut: at every step, and finely if a variable is continuous."""
    cuts = [np.array([-inf, inf])]
    reach = np.arcsinh((_FARTHEST if count > 1000 else 30) / 2)
    grid = 2 * np.sinh(np.linspace(-reach, reach, count))
    for variable, own in zip(group, steps, strict=True):
        side = -1 if variable.flipped else 1
        law = variable.seed.law and DISTRIBUTIONS[variable.seed.law.op]
        if law and law.inverse_below:
            grid = grid[_is_accurate(law, side * grid, fixed_parameters(scope, variable))]
        near = own[abs(own) < _FARTHEST] if law else own
        cuts.append(side * near[:: 1 if len(near) < max(count, 70) else len(near) // count + 1])
    if any(v.seed.law and DISTRIBUTIONS[v.seed.law.op].inverse_below for v in group):
        cuts.append(grid)
    return np.unique(np.concatenate(cuts))


def _is_accurate(law: Distribution, odds: Floats, parameters: Sequence[Floats]) -> Any:
    """Whether the distribution function takes the quantile back to where it came from."""
    back = law.log_odds(law.quantile(odds, *parameters), *parameters)
    return abs(back - odds) < _ACCURACY / 2


def _masses(cuts: Floats) -> Interval:
    tails = tail_chance(cuts)
    left, right = tails[:-1], tails[1:]
    mass = np.where((cuts[:-1] < 0) & (cuts[1:] > 0), 1 - left - right, abs(right - left))
    error = _ACCURACY * (left + right + mass)
    return Interval(np.maximum(mass - error, 0)[None, None], (mass + error)[None, None])


def _fill(
    sample: Sample,
    world: World,
    scope: Scope,
    variable: Variable,
    start: Floats,
    end: Floats,
    place: Any,
) -> None:
    """The variable's values while its driver runs from `start` to `end`."""
    if variable.flipped:
        start, end = -end, -start
    steps = _steps(world, scope, variable)
    if variable.seed.law is None:
        sample.faces[variable] = np.searchsorted(steps, start, "right")[place]
        return
    law, parameters = DISTRIBUTIONS[variable.seed.law.op], fixed_parameters(scope, variable)
    most = _most(variable, parameters)
    if law.inverse_below:
        odds, back = np.unique([start, end], return_inverse=True)
        low, high = law.quantile(odds, *parameters)[back.reshape(2, -1)]
        scope.run.spend(len(odds) * (1 + 15 * len(parameters)) // 4)
    else:
        low = law.least + np.searchsorted(steps, start, "right")
        passed = np.searchsorted(steps, end, "left")
        high = np.where(passed < len(steps), law.least + passed, most)
    low, high = np.where(start == -inf, law.least, low), np.where(end == inf, most, high)
    sample.values[variable] = _with_support(variable, low[place], high[place], parameters)


def _with_support(
    variable: Variable, low: Floats, high: Floats, parameters: Sequence[Floats]
) -> Interval:
    assert variable.seed.law
    law, most = DISTRIBUTIONS[variable.seed.law.op], _most(variable, parameters)
    if law.inverse_below:
        # A draw may have been rounded to an end of the support, where it never truly lies.
        wide = Interval.rounded(low, high + _SMALLEST_DRAW)
        low, high = np.maximum(wide.low, law.least), np.minimum(wide.high, most)
    low, high = np.concatenate([[law.least], low]), np.concatenate([[most], high])
    return Interval(low[None, None], high[None, None], whole=not law.inverse_below)
