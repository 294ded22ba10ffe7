"""How each common operation acts on intervals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import add, itemgetter, mul
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.chance.bounds.batch import Batch, Rule, lifted, one_by_one
from numeric.chance.bounds.distributions import DISTRIBUTIONS
from numeric.chance.bounds.intervals import ROUNDING, Floats, Interval, joined
from numeric.graph import Node
from numeric.ops import Op
from numeric.rules.binders import indices
from numeric.truth import Undefined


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
        return (one_by_one if is_random else rule)(batch, node)

    return checked


def _over_range(function: Callable[[Interval, Interval], Interval]) -> Rule:
    def rule(batch: Batch, node: Node) -> Interval:
        bodies = _bodies(batch, node)
        first = next(bodies, None)
        return reduce(function, bodies, first) if first else lifted(batch.scope.value(node))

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
        if type(fixed) is fmpq and fixed.height_bits() <= 53:  # or a float would lose its parity
            return batch.value(base).power(fixed)
    if not (batch.value(base).low >= 0).all():
        return one_by_one(batch, node)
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


RULES: dict[Op, Rule] = {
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
