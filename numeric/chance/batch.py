"""Evaluates a random term on all the outcomes of a sample at once, in intervals.

Parts that are not random go to the exact evaluator, and so do rare operations, outcome by outcome.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from math import inf, prod
from operator import add, itemgetter, mul
from typing import Any, Protocol

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from numeric.chance.distributions import DISTRIBUTIONS
from numeric.chance.intervals import ROUNDING, Floats, Interval, joined
from numeric.chance.model import is_event
from numeric.chance.world import Outcome, Variable, World
from numeric.graph import Node, Symbol
from numeric.ops import Op
from numeric.rules.binders import indices
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Truth, Undecided, Undefined
from numeric.values import Family

MOST_ONE_BY_ONE = 400
_MOST_NUMBERS = 2_000_000  # in the value of one node
_THIN = 1e-9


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
    space: Averages
    scope: Scope
    held: Outcome
    sample: Sample = field(default_factory=lambda: Sample(0, {}, {}))
    known: dict[Node, Any] = field(default_factory=dict)
    outer: tuple[Batch, Symbol] | None = None  # where an index was bound

    @property
    def world(self) -> World:
        return self.space.world

    def over(self, sample: Sample) -> Batch:
        outcome = {variable: _lifted(value) for variable, value in self.held.items()}
        outcome.update(sample.values)
        for variable, faces in sample.faces.items():
            rows = self.world.tables[variable.driver.block].rows
            outcome[variable] = _looked_up([row[variable.seed.symbol] for row in rows], faces)
        seeds: dict[Node, Any] = {**self.world.seed_values(outcome, _matrix)}  # type: ignore[dict-item]
        return Batch(self.space, self.scope, self.held, sample, seeds)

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
            return _lifted(self.scope.value(node))
        if node.op in (Op.EXPECTATION, Op.MEDIAN) and not self.world.model.reads(node):
            return self.space.enclosed(self.scope, node)
        numbers = prod(self.scope.dimensions(node.shape)) * self.sample.count
        if numbers > _MOST_NUMBERS:
            raise TooMuchWork("a random matrix is too large to sample")
        self.scope.run.spend(20 + numbers * len(node.args) // 50)
        return _RULES.get(node.op, _one_by_one)(self, node)


def _lifted(value: Any) -> Any:
    if isinstance(value, Family):
        return Family(value.ranges, list(map(_lifted, value.members)))
    if isinstance(value, Truth):
        return Interval.truth(
            np.full((1, 1, 1), value == Truth.TRUE), np.full((1, 1, 1), value == Truth.FALSE)
        )
    return Interval.of(value)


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


def _one_by_one(batch: Batch, node: Node) -> Interval:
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
                results[row] = _lifted(batch.space.at(batch.scope, outcome).value(node))
            except Undecided as failure:
                if isinstance(failure, TooMuchWork) or sample.masses is None:
                    raise
    whole = joined(partial(np.concatenate, axis=2), results)
    return whole.each(lambda end: np.clip(end, 0, 1)) if is_event(node) else whole


def _as_scalar(value: Interval) -> Any:
    is_integer = value.whole and value.low == value.high
    return fmpq(int(value.low.item())) if is_integer else value.as_ball()


Rule = Callable[[Batch, Node], Interval]


def _of(function: Callable[..., Interval]) -> Rule:
    return lambda batch, node: function(*map(batch.value, node.args))


def _folded(function: Callable[[Interval, Interval], Interval]) -> Rule:
    return lambda batch, node: reduce(function, map(batch.value, node.args))


def _bodies(batch: Batch, node: Node) -> Iterator[Interval]:
    assert node.variable
    for index in indices(batch.scope, node):
        yield batch.binding(node.variable, index).value(node.args[0])


def _fixed_operands(rule: Rule) -> Rule:
    """For operations whose indices or bounds are seldom random."""

    def checked(batch: Batch, node: Node) -> Interval:
        is_random = any(map(batch.world.model.reads, node.args[1:]))
        return (_one_by_one if is_random else rule)(batch, node)

    return checked


def _over_range(function: Callable[[Interval, Interval], Interval]) -> Rule:
    def rule(batch: Batch, node: Node) -> Interval:
        bodies = _bodies(batch, node)
        first = next(bodies, None)
        return reduce(function, bodies, first) if first else _lifted(batch.scope.value(node))

    return _fixed_operands(rule)


def _least(a: Interval, b: Interval) -> Interval:
    return Interval(np.minimum(a.low, b.low), np.minimum(a.high, b.high), a.whole and b.whole)


def _greatest(a: Interval, b: Interval) -> Interval:
    return -_least(-a, -b)


def _negated(truth: Interval) -> Interval:
    return Interval(1 - truth.high, 1 - truth.low, whole=True)


def _everywhere(surely: Any, surely_not: Any) -> Interval:
    entries = (0, 1)
    return Interval.truth(
        surely.all(entries, keepdims=True), surely_not.any(entries, keepdims=True)
    )


def _at_most(a: Interval, b: Interval) -> Interval:
    return _everywhere(a.high <= b.low, a.low > b.high)


def _equal(a: Interval, b: Interval) -> Interval:
    return _least(_at_most(a, b), _at_most(b, a))


def _logarithm(x: Interval) -> Interval:
    return x.not_negative().increasing(np.log)


def _exponential(x: Interval) -> Interval:
    return x.increasing(np.exp)


def _power(batch: Batch, node: Node) -> Interval:
    base, exponent = node.args
    if exponent.free.isdisjoint(batch.world.layouts):
        fixed = batch.scope.value(exponent)
        if type(fixed) is fmpq:
            return batch.value(base).power(fixed)
    if not (batch.value(base).low >= 0).all():
        return _one_by_one(batch, node)
    return _exponential(batch.value(exponent) * _logarithm(batch.value(base)))


def _wave(function: Callable[[Floats], Floats]) -> Rule:
    """For a function within [-1, 1] whose slope is too."""

    def enclosed(x: Interval) -> Interval:
        height, reach = function(x.middle), (x.high - x.low) * (0.5 + ROUNDING) + ROUNDING
        return Interval(np.fmax(height - reach, -1), np.fmin(height + reach, 1))

    return _of(enclosed)


def _cases(batch: Batch, node: Node) -> Interval:
    """The hull of the values that may be chosen."""
    low, high, open_, whole = np.array(np.nan), np.array(np.nan), np.array(True), True
    for branch, condition in zip(node.args[::2], node.args[1::2], strict=True):
        truth = batch.value(condition)
        chosen = open_ & (truth.high > 0)
        if chosen.any():
            value = batch.value(branch)
            low = np.fmin(low, np.where(chosen, value.low, np.nan))
            high = np.fmax(high, np.where(chosen, value.high, np.nan))
            whole &= value.whole
        open_ = open_ & (truth.low < 1)
        if not open_.any():
            break
    if not low.ndim:
        raise Undefined("none of the cases applies")
    return Interval(low, high, whole)


def _row(batch: Batch, node: Node) -> Interval:
    matrix, index = batch.value(node.args[0]), batch.scope.integer(node.args[1])
    if not 1 <= index <= len(matrix.low):
        raise Undefined("an index is out of range")
    return matrix.each(itemgetter(slice(index - 1, index)))


def _member(batch: Batch, node: Node) -> Interval:
    family: Any = batch.value(node.args[0])
    member: Interval = family.member([batch.scope.integer(index) for index in node.args[1:]])
    return member


def _transposed(end: Floats) -> Floats:
    return end.swapaxes(0, 1)


def _product(batch: Batch, node: Node) -> Interval:
    left, right = node.args
    value = batch.value(right)
    if value.low.shape[1] == 1 and left.op == Op.TRANSPOSE and left.args[0] is right:
        return (value * value).summed(0).each(itemgetter(None))
    batch.scope.run.spend(batch.value(left).low.size * value.low.shape[1] // 20)
    return batch.value(left) @ value


def _inverse(batch: Batch, node: Node) -> Interval:
    matrix = batch.value(node.args[0])
    batch.scope.run.spend(matrix.low.size * len(matrix.low) // 10)
    return matrix.inverse() if len(matrix.low) > 1 else matrix.reciprocal()


def _trace(matrix: Interval) -> Interval:
    return matrix.each(lambda end: np.diagonal(end).T[None, None]).summed(2)


_RULES: dict[Op, Rule] = {
    Op.ADD: _folded(add),
    Op.MUL: _folded(mul),
    Op.POWER: _power,
    Op.EXP: _of(_exponential),
    Op.LOG: _of(_logarithm),
    Op.ABS: _of(abs),
    Op.SIGN: _of(lambda x: replace(x.each(np.sign), whole=True)),
    Op.FLOOR: _of(lambda x: replace(x.each(np.floor), whole=True)),
    Op.SIN: _wave(np.sin),
    Op.COS: _wave(np.cos),
    Op.ARCTAN: _of(lambda x: x.increasing(np.arctan)),
    Op.NORMAL_CDF: _of(
        lambda x: x.increasing(DISTRIBUTIONS[Op.NORMAL_LAW].below) * Interval.of(arb(1, 1e-12))
    ),
    Op.MAXIMUM: _folded(_greatest),
    Op.MINIMUM: _folded(_least),
    Op.MATMUL: _product,
    Op.TRANSPOSE: _of(lambda a: a.each(_transposed)),
    Op.INVERSE: _inverse,
    Op.TRACE: _of(_trace),
    Op.VEC: _of(lambda a: a.each(lambda end: _transposed(end).reshape(-1, 1, end.shape[2]))),
    Op.ROW: _fixed_operands(_row),
    Op.BESIDE: _of(lambda *blocks: joined(np.hstack, blocks)),
    Op.ABOVE: _of(lambda *blocks: joined(np.vstack, blocks)),
    Op.SORTED: _of(lambda a: a.each(partial(np.sort, axis=0))),
    Op.MEMBER: _fixed_operands(_member),
    Op.CASES: _cases,
    Op.EQ: _of(_equal),
    Op.NE: _of(lambda a, b: _negated(_equal(a, b))),
    Op.LE: _of(_at_most),
    Op.LT: _of(lambda a, b: _everywhere(a.high < b.low, a.low >= b.high)),
    Op.ONE_OF: _of(lambda x, *options: reduce(_greatest, (_equal(x, o) for o in options))),
    Op.AND: _folded(_least),
    Op.OR: _folded(_greatest),
    Op.NOT: _of(_negated),
    Op.SUM: _over_range(add),
    Op.PRODUCT: _over_range(mul),
    Op.SMALLEST: _over_range(_least),
    Op.LARGEST: _over_range(_greatest),
    Op.FOR_ALL: _over_range(_least),
    Op.STACK: lambda batch, node: joined(np.vstack, list(_bodies(batch, node))),
}
