"""Means and medians that no exact rule gives: enclosed over cells, or bounded from draws."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from operator import itemgetter

import numpy as np

from numeric.chance.bounds import samples
from numeric.chance.bounds.batch import MOST_ONE_BY_ONE, Batch, Sample, TooManyOutcomes
from numeric.chance.bounds.confidence import least_mean, share_margin
from numeric.chance.bounds.growth import mean_square_bound
from numeric.chance.bounds.intervals import Floats, Interval
from numeric.chance.limits import Limits
from numeric.chance.world import Variable, by_driver
from numeric.graph import Node
from numeric.truth import Undecided

_UNDERFLOW = 1e-280
_FEWEST_DRAWS = 200
_STANDARD_ERRORS = 7
_LARGEST_SHARE = 0.2  # of the sum of squares that one draw may make up, for an estimate to stand


@dataclass(frozen=True)
class Enclosure:
    bounds: Interval  # rigorous, or valid but for a stated chance; the ends may be infinite
    estimate: Interval | None  # a finite guess, where the bounds are not finite
    simulated: bool


def sampled(
    batch: Batch, variables: Sequence[Variable], limits: Limits, *nodes: Node, by_cells: bool = True
) -> Batch:
    """A batch in which the nodes are evaluated: over cells if they can be fine, else over draws."""
    variables = [variable for variable in variables if variable not in batch.held]
    by_cells = by_cells and _suits_cells(batch, variables, limits)

    def attempt(most: int) -> Batch:
        if by_cells:
            sample = samples.cells(batch.world, batch.scope, variables, most)
        else:
            sample = samples.draws(batch, variables, most, limits.seed)
        batch.scope.run.spend(1000 + len(variables) * (10 + sample.count // 40))
        filled = batch.over(sample)
        for node in nodes:
            filled.value(node)
        return filled

    if by_cells:
        count = limits.cells * (1 if len(by_driver(variables)) == 1 else 10)
    else:
        count = max(min(limits.draws, limits.numbers // max(len(variables), 1)), _FEWEST_DRAWS)
    try:
        return attempt(count)
    except TooManyOutcomes:
        by_cells = by_cells and len(variables) == 1
        return attempt(MOST_ONE_BY_ONE // 2)


def _suits_cells(batch: Batch, variables: Sequence[Variable], limits: Limits) -> bool:
    world, scope = batch.world, batch.scope
    if any(parent not in batch.held for v in variables for parent in world.parents(scope, v)):
        return False

    def dimensions(variable: Variable) -> float:
        if world.is_finite(scope, variable):
            return 0.25
        return 0.5 if variable.is_discrete else 1

    total = sum(max(map(dimensions, group)) for group in by_driver(variables))
    return 0 < total <= limits.dimensions


def mean(batch: Batch, body: Node) -> Enclosure:
    sample, values = batch.sample, _on_every_outcome(batch, body)
    if np.isnan(values.low).any() or np.isnan(values.high).any():
        raise Undecided("what is averaged is not defined on all outcomes")
    values = values * batch.weight if batch.weight else values
    support, rest = (
        values.each(itemgetter((..., [0]))),
        values.each(itemgetter((..., slice(1, None)))),
    )
    if sample.masses is not None:
        parts = rest * sample.masses
        bounds = _total(parts)
        if not bounds.is_finite:
            bounds = _with_tail_bound(batch, body, parts) or bounds
        return Enclosure(bounds, None if bounds.is_finite else _inner_total(parts, sample), False)
    low = support.low + _by_entry(_gain, rest.low - support.low)
    high = support.high - _by_entry(_gain, support.high - rest.high)
    bounds = Interval.rounded(low, high)
    is_doubtful = bounds.is_finite or _has_rare_outcome(batch)
    return Enclosure(bounds, None if is_doubtful else _sample_mean(rest), True)


def median(batch: Batch, term: Node) -> Enclosure:
    sample, values = batch.sample, _on_every_outcome(batch, term)
    low, high = values.low[0, 0, 1:], values.high[0, 0, 1:]
    if np.isnan(low).any():
        raise Undecided("the quantity is not defined on all outcomes")
    if sample.masses is None:
        weights, margin = np.full(sample.count, 1 / sample.count), share_margin(sample.count)
    else:
        weights, margin = sample.masses.high[0, 0], 1e-9

    def bound(ends: Floats) -> Floats:
        """No median lies below: the outcomes that might have too little weight."""
        order = np.argsort(ends)
        place = np.searchsorted(np.cumsum(weights[order]), 0.5 - margin)
        return np.full((1, 1, 1), ends[order[place]] if margin < 0.5 else -inf)

    return Enclosure(Interval(bound(low), -bound(-high)), None, sample.masses is None)


def _on_every_outcome(batch: Batch, node: Node) -> Interval:
    count = batch.sample.count + 1
    return batch.value(node).each(lambda end: np.broadcast_to(end, (*end.shape[:2], count)))


def _by_entry(summary: Callable[[Floats], float], values: Floats) -> Floats:
    return np.apply_along_axis(summary, 2, values)[..., None]


def _gain(excess: Floats) -> float:
    """How far inside the end of its support the mean must be."""
    return least_mean(np.maximum(excess, 0)) if np.isfinite(excess).all() else 0.0


def _total(parts: Interval) -> Interval:
    total = parts.summed(2).each(itemgetter((..., None)))
    return Interval(total.low - _UNDERFLOW, total.high + _UNDERFLOW)


def _with_tail_bound(batch: Batch, body: Node, parts: Interval) -> Interval | None:
    """By Cauchy and Schwarz, unbounded cells of chance m add at most the root of m E[body^2]."""
    assert batch.sample.masses
    is_finite = np.isfinite(parts.high - parts.low).all((0, 1))
    square = mean_square_bound(batch, body) * (4 if batch.weight else 1)  # a weight is below 2
    error = np.sqrt(batch.sample.masses.high[..., ~is_finite].sum() * square)
    if not error <= 0.01 * abs(parts).high[..., is_finite].sum():
        return None
    return _total(parts.each(itemgetter((..., is_finite)))) + Interval(-error, error)


def _inner_total(parts: Interval, sample: Sample) -> Interval | None:
    """Leaves out the unbounded cells, and takes the ring just inside them as the error."""
    assert sample.remoteness is not None
    is_finite = np.isfinite(parts.high - parts.low).all((0, 1))
    if is_finite.all() or (edge := sample.remoteness[~is_finite].min()) < 8:
        return None
    ring = is_finite & (sample.remoteness > 0.75 * edge)
    error = abs(parts).high[..., ring].sum(2, keepdims=True)
    total = _total(parts.each(itemgetter((..., is_finite))))
    is_settled = (error <= 0.02 * abs(parts).high[..., is_finite].sum(2, keepdims=True)).all()
    return total + Interval(-4 * error, 4 * error) if is_settled else None


def _has_rare_outcome(batch: Batch) -> bool:
    """A jackpot that the draws have likely missed leaves no trace in their spread."""
    discrete = (value for value in batch.sample.values.values() if value.whole)
    return any(np.ptp(value.low[0, 0, 1:]) == 0 for value in discrete)


def _sample_mean(draws: Interval) -> Interval | None:
    """A guess by the central limit theorem, which never refutes anything."""
    if not draws.is_finite:
        return None
    middle = draws.middle
    centre = middle.mean(2, keepdims=True)
    squares = (middle - centre) ** 2
    rounding = (draws.high - draws.low).mean(2, keepdims=True)
    spread = squares.sum(2, keepdims=True)
    if ((squares.max(2, keepdims=True) > _LARGEST_SHARE * spread) & (spread > rounding)).any():
        return None
    radius = _STANDARD_ERRORS * np.sqrt(spread) / middle.shape[2] + rounding
    return Interval.rounded(centre - radius, centre + radius)
