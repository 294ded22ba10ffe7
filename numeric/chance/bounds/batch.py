"""Evaluates a random term on all the outcomes of a sample at once, in intervals.

Parts that are not random go to the exact evaluator, and so do rare operations, outcome by outcome.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from math import inf, prod
from operator import itemgetter
from typing import Any, Protocol

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from numeric.chance.bounds.intervals import Floats, Interval, joined
from numeric.chance.model import is_event
from numeric.chance.world import Outcome, Tilt, Variable, World
from numeric.graph import Node, Symbol
from numeric.ops import Op
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Truth, Undecided
from numeric.values import Family

MOST_ONE_BY_ONE = 400
_MOST_NUMBERS = 2_000_000  # in the value of one node
_THIN = 1e-9


Rule = Callable[["Batch", Node], Interval]
Mask = NDArray[np.bool_]


class TooManyOutcomes(Undecided):
    """The term must be evaluated one outcome at a time, so the sample has to be small."""


@dataclass(frozen=True)
class Sample:
    """Outcome 0 stands apart from the `count` others: it is the whole support."""

    count: int
    values: dict[Variable, Interval]  # of the variables of named laws
    faces: dict[Variable, NDArray[np.intp]]  # for the others, the row of their table
    masses: Interval | None = None  # of cells; None for independent draws
    remoteness: Floats | None = None  # of each cell from the middle, in log-odds


class Averages(Protocol):
    """What a batch needs of the space that it samples."""

    @property
    def world(self) -> World: ...

    def at(self, scope: Scope, outcome: Outcome) -> Scope: ...

    def enclosed(self, scope: Scope, average: Node) -> Interval: ...


@dataclass(frozen=True)
class Batch:
    rules: Mapping[Op, Rule]
    space: Averages
    scope: Scope
    held: Outcome
    sample: Sample = field(default_factory=lambda: Sample(0, {}, {}))
    known: dict[Node, Any] = field(default_factory=dict)
    outer: tuple[Batch, Symbol] | None = None  # where an index was bound
    weight: Interval | None = None  # of each outcome, under a tilt

    @property
    def world(self) -> World:
        return self.space.world

    def over(self, sample: Sample) -> Batch:
        outcome = {variable: lifted(value) for variable, value in self.held.items()}
        outcome.update(sample.values)
        for variable, faces in sample.faces.items():
            rows = self.world.tables[variable.driver.block].rows
            outcome[variable] = _looked_up([row[variable.seed.symbol] for row in rows], faces)
        seeds: dict[Node, Any] = {**self.world.seed_values(outcome, _matrix)}  # type: ignore[dict-item]
        tilt = self.world.tilt_of(outcome, self.held)
        weight = _weight(tilt, outcome) if tilt else None
        return replace(self, sample=sample, known=seeds, outer=None, weight=weight)

    def thinned(self, seed: int) -> Mask:
        """Which draws to keep, so that they follow the tilted law."""
        if self.weight is None:
            return np.ones(self.sample.count, dtype=bool)
        levels = 2 * np.random.default_rng(seed).random(self.sample.count)
        return np.asarray(levels < self.weight.middle[0, 0, 1:])

    def binding(self, index: Symbol, value: fmpq) -> Batch:
        return replace(self, scope=self.scope.bind({index: value}), known={}, outer=(self, index))

    def inside(self, variable: Variable) -> Batch:
        pairs = zip(variable.seed.indices, map(fmpq, variable.index), strict=True)
        return reduce(lambda batch, pair: batch.binding(*pair), pairs, self)

    def value(self, node: Node) -> Interval:
        if node not in self.known:
            if self.outer and self.outer[1] not in node.free:
                self.known[node] = self.outer[0].value(node)
            else:
                self.known[node] = self._computed(node)
        found: Interval = self.known[node]
        return found

    def thin(self, node: Node) -> Floats:
        """A scalar that is known almost exactly at each draw."""
        value = self.value(node)
        low, high = (
            np.broadcast_to(end[0, 0], self.sample.count + 1)[1:] for end in (value.low, value.high)
        )
        if not (high - low <= _THIN * (1 + abs(low))).all():
            raise Undecided("a random quantity is not known well enough at each draw")
        return Interval(low, high).middle

    def _computed(self, node: Node) -> Any:
        if node.free.isdisjoint(self.world.layouts):
            return lifted(self.scope.value(node))
        if node.op in (Op.EXPECTATION, Op.MEDIAN) and not self.world.model.reads(node):
            return self.space.enclosed(self.scope, node)
        numbers = prod(self.scope.dimensions(node.shape)) * self.sample.count
        if numbers > _MOST_NUMBERS:
            raise TooMuchWork("a random matrix is too large to sample")
        self.scope.run.spend(20 + numbers * len(node.args) // 50)
        return self.rules.get(node.op, one_by_one)(self, node)


def lifted(value: Any) -> Any:
    if isinstance(value, Family):
        return Family(value.ranges, list(map(lifted, value.members)))
    if isinstance(value, Truth):
        return Interval.truth(
            np.full((1, 1, 1), value == Truth.TRUE), np.full((1, 1, 1), value == Truth.FALSE)
        )
    return Interval.of(value)


def _weight(tilt: Tilt, outcome: Mapping[Variable, Interval]) -> Interval:
    product = Interval.of(tilt.strength)
    for variable, steps in tilt.steps.items():
        draw, level = outcome[variable], Interval.of(steps.start)
        for cut, rise in steps.rises.items():
            # A rational cut and a value of a table that equals it have the same rounded ends.
            edge = Interval.of(cut).high
            level += Interval.of(rise) * Interval.truth(draw.low > edge, draw.high <= edge)
        product *= level
    return product + Interval.of(fmpq(1))


def _looked_up(options: Sequence[Any], faces: NDArray[np.intp]) -> Any:
    if isinstance(options[0], Family):
        members = zip(*(option.members for option in options), strict=True)
        return Family(options[0].ranges, [_looked_up(own, faces) for own in members])
    table = joined(partial(np.concatenate, axis=2), list(map(Interval.of, options)))
    low, high = table.low.min(2, keepdims=True), table.high.max(2, keepdims=True)
    return Interval(
        np.dstack([low, table.low[..., faces]]),
        np.dstack([high, table.high[..., faces]]),
        table.whole,
    )


def _matrix(height: int, width: int, entries: list[Interval]) -> Interval:
    return joined(np.concatenate, entries).each(lambda end: end.reshape(height, width, -1))


def one_by_one(batch: Batch, node: Node) -> Interval:
    sample = batch.sample
    if sample.count > MOST_ONE_BY_ONE:
        raise TooManyOutcomes("an operation is too slow to evaluate on so many outcomes")
    everything = np.full((*batch.scope.dimensions(node.shape), 1), inf)
    results = [Interval(-everything, everything)] * (sample.count + 1)
    for row in range(1, sample.count + 1):
        values = {v: value.each(itemgetter((..., [row]))) for v, value in sample.values.items()}
        if all(value.is_finite for value in values.values()):
            outcome = {**batch.held, **{v: _as_scalar(value) for v, value in values.items()}}
            for variable, faces in sample.faces.items():
                table = batch.world.tables[variable.driver.block]
                outcome[variable] = table.rows[faces[row - 1]][variable.seed.symbol]
            try:
                results[row] = lifted(batch.space.at(batch.scope, outcome).value(node))
            except Undecided as failure:
                if isinstance(failure, TooMuchWork) or sample.masses is None:
                    raise
    whole = joined(partial(np.concatenate, axis=2), results)
    return whole.each(lambda end: np.clip(end, 0, 1)) if is_event(node) else whole


def _as_scalar(value: Interval) -> Any:
    is_integer = value.whole and value.low == value.high
    return fmpq(int(value.low.item())) if is_integer else value.as_ball()
