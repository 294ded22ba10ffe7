"""How fast a random term can grow in the tails, which bounds what the farthest cells can add."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from math import e, inf, log, prod

import numpy as np

from numeric.chance.bounds.batch import Batch
from numeric.chance.bounds.distributions import DISTRIBUTIONS
from numeric.chance.bounds.samples import fixed_parameters
from numeric.graph import Node
from numeric.ops import Op
from numeric.rules.binders import indices

# No entry of the result is larger than the operands' largest entries added together.
_SELECTIONS = frozenset(
    {
        *(Op.ADD, Op.ABS, Op.MAXIMUM, Op.MINIMUM, Op.CASES, Op.TRANSPOSE, Op.VEC, Op.ROW),
        *(Op.BESIDE, Op.ABOVE, Op.SORTED, Op.SUM, Op.SMALLEST, Op.LARGEST, Op.STACK),
    }
)
_SPARE_RATES = (1.0, 0.2, 0.02)


@dataclass(frozen=True)
class Growth:
    """No entry passes `factor` r^`degree` exp(`rate` r), where r is 1 or the largest draw."""

    factor: float
    degree: float = 0.0
    rate: float = 0.0

    def __pow__(self, exponent: float) -> Growth:
        return Growth(
            float(np.power(self.factor, exponent)), self.degree * exponent, self.rate * exponent
        )


_UNKNOWN = Growth(inf)


def mean_square_bound(batch: Batch, body: Node) -> float:
    square = _growth(batch, body) ** 2
    if not square.factor < inf:
        return inf
    return min(_mean_bound(batch, square, spare) for spare in _SPARE_RATES)


def _mean_bound(batch: Batch, growth: Growth, spare: float) -> float:
    """Uses r^d <= (d / (e s))^d exp(s r) for any s > 0, and the mean of exp(t |X|) for each law."""
    rate = growth.rate + spare
    total = np.exp(rate)
    for variable, values in batch.sample.values.items():
        if not values.is_finite:
            assert variable.seed.law
            log_growth = DISTRIBUTIONS[variable.seed.law.op].log_growth
            if log_growth is None:
                return inf
            total += np.exp(log_growth(rate, *fixed_parameters(batch.scope, variable))).item()
    bound = 2 * growth.factor * np.power(growth.degree / (e * spare), growth.degree) * total
    return float(bound) if bound < inf else inf


def _growth(batch: Batch, node: Node) -> Growth:
    largest = float(abs(batch.value(node)).high[..., 0].max())
    if largest < inf:
        return Growth(largest)
    if node.op in (Op.SYMBOL, Op.MEMBER):
        return Growth(1, degree=1)
    if any(map(batch.world.model.reads, node.args[1:])) and (node.variable or node.op == Op.ROW):
        return _UNKNOWN
    if node.op in _SELECTIONS:
        return _sum(_operands(batch, node))
    if node.op in (Op.MUL, Op.PRODUCT):
        return _product(_operands(batch, node))
    if node.op == Op.MATMUL and (row_sums := abs(batch.value(node.args[0])).summed(1)).is_finite:
        return _product([Growth(float(row_sums.high.max())), _growth(batch, node.args[1])])
    if node.op in (Op.MATMUL, Op.TRACE):
        return _product([Growth(len(batch.value(node.args[-1]).low)), *_operands(batch, node)])
    if node.op in (Op.POWER, Op.EXP, Op.LOG):
        return _elementary(batch, node)
    return _UNKNOWN


def _operands(batch: Batch, node: Node) -> Iterable[Growth]:
    if node.variable:
        inner = (batch.binding(node.variable, index) for index in indices(batch.scope, node))
        return [_growth(inside, node.args[0]) for inside in inner]
    operands = node.args[::2] if node.op in (Op.CASES, Op.ROW) else node.args
    return [_growth(batch, operand) for operand in operands]


def _elementary(batch: Batch, node: Node) -> Growth:
    first, least = _growth(batch, node.args[0]), float(batch.value(node.args[0]).low[..., 0].min())
    if node.op == Op.EXP:
        return _exponential(first)
    logarithm = _UNKNOWN
    if least > 0:
        constant = abs(log(least)) + abs(log(first.factor))
        logarithm = Growth(
            constant + first.degree + first.rate, float(bool(first.degree + first.rate))
        )
    if node.op == Op.LOG:
        return logarithm
    exponent = batch.value(node.args[1])
    if exponent.is_finite and exponent.low.min() >= 0:
        return _sum([Growth(1), first]) ** float(exponent.high.max())
    return _exponential(_product([logarithm, _growth(batch, node.args[1])]))


def _exponential(exponent: Growth) -> Growth:
    is_linear = exponent.degree <= 1 and not exponent.rate and exponent.factor < inf
    return Growth(1, rate=exponent.factor) if is_linear else _UNKNOWN


def _sum(terms: Iterable[Growth]) -> Growth:
    factors, degrees, rates = zip(*map(astuple, terms), strict=True)
    return Growth(sum(factors), max(degrees), max(rates))


def _product(terms: Iterable[Growth]) -> Growth:
    factors, degrees, rates = zip(*map(astuple, terms), strict=True)
    return Growth(prod(factors) if inf not in factors else inf, sum(degrees), sum(rates))
