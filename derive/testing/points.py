"""Points that meet the givens, from the numeric side's sampler, as NumPy values."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import Any

import numpy as np
from flint import ctx, fmpq

from derive.api.arrays import Array, axes, size_value
from derive.api.checking import ENGINE
from derive.judge.lower import Lowering
from derive.terms import build
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.size import UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply
from numeric import graph, ops
from numeric.chance.bounds.intervals import Interval
from numeric.chance.bounds.samples import draws
from numeric.chance.limits import THOROUGH
from numeric.chance.model import Model
from numeric.chance.setting import givens as chance_givens
from numeric.chance.statements import RULES
from numeric.evaluator import PRECISION, evaluator
from numeric.matrices import Matrix, as_matrix, entrywise
from numeric.sampling.tape import Tape
from numeric.truth import NoValue, Unmet
from numeric.values import Family, Value

_FULL_RANK = (Op.POSITIVE_DEFINITE, Op.INVERTIBLE, Op.FULL_COLUMN_RANK)
_WORK = 20_000_000
_NUDGE = fmpq(1, 2**30)


@contextmanager
def _exactly() -> Iterator[None]:
    with ENGINE, ctx.workprec(PRECISION):
        yield


class Population:
    """All the values of some symbols that meet the givens."""

    def __init__(self, givens: Givens, symbols: Collection[Symbol], max_condition: float) -> None:
        self.symbols = sorted(symbols, key=lambda symbol: symbol.name)
        self.random = givens.random_symbols
        self.lowering, self._max_condition = Lowering(), max_condition
        facts = [fact for fact in givens.facts if isinstance(fact, Apply)]
        self.integers = {fact.args[0] for fact in facts if fact.op == Op.INTEGER}
        self._full_rank = [
            fact.args[0] for fact in facts if fact.op in _FULL_RANK and not givens.randomness(fact)
        ]
        wanted = graph.Node(ops.Op.AND, *map(self.lowering.node, self.symbols))
        try:
            self.model = Model.of(
                graph.Question(wanted, tuple(map(self.lowering.node, givens.facts)))
            )
        except NoValue as refusal:
            raise ValueError(f"cannot draw from these givens: {refusal}") from None
        self._sampler = chance_givens.Givens(self.model, chance_givens.Laws.PLAIN)

    def point(self, tape: Tape) -> Point | None:
        """None if this tape misses the givens, or gives a matrix that is barely of full rank."""
        try:
            with _exactly():
                point = Point(
                    self, self._sampler.setting(evaluator({}, RULES, _WORK).run, tape, THOROUGH)
                )
            conditions = [
                np.linalg.cond(np.atleast_2d(point.value(term))) for term in self._full_rank
            ]
        except (Unmet, NoValue):
            return None
        return point if max(conditions, default=1) <= self._max_condition else None


@dataclass(frozen=True)
class Point:
    """Values of what is not random, and a joint law of what is. Its methods raise `NoValue`."""

    population: Population
    setting: chance_givens.Setting

    def parameters(self) -> dict[Symbol, Any]:
        population, values = self.population, self.setting.values
        return {
            symbol: self._python_value(symbol, values[population.lowering.symbol(symbol)])
            for symbol in population.symbols
            if symbol not in population.random
        }

    def value(self, term: Term) -> Array:
        """The nearest floats, with the axes that Python code gives a value of that shape."""
        with _exactly():
            return _trimmed(_floats(self.setting.scope.value(self._node(term))), term)

    def error(self, term: Term) -> float:
        """How far `value` may be off, where it rests on an integral or the like."""
        with _exactly():
            interval = Interval.of(self.setting.scope.value(self._node(term)))
        return float((interval.high - interval.low).max())

    def sensitivity(self, term: Term) -> float:
        """How much the term moves for each relative unit that the real parameters do."""
        random, population = Random(0), self.population

        def moved(value: Value) -> Value:
            if isinstance(value, Family):
                return Family(value.ranges, list(map(moved, value.members)))
            return entrywise(lambda entry: entry * (1 + _NUDGE * random.randint(-3, 3)), value)

        values = dict(self.setting.values)
        for node, value in values.items():
            if (
                not node.parameters
                and population.lowering.symbols.get(node) not in population.integers
            ):
                values[node] = moved(value)
        try:
            with _exactly():
                nudged = Point(population, replace(self.setting, values=values)).value(term)
        except NoValue:  # such as the root of a matrix that is no longer symmetric
            return 0.0
        return float(np.abs(nudged - self.value(term)).max()) / float(_NUDGE)

    def sample(self, terms: Collection[Term], count: int, seed: int) -> dict[Term, Array]:
        """Joint draws of the terms, along a first axis."""
        sizes, space, scope = self.parameters(), self.setting.space, self.setting.scope
        nodes = {term: list(map(self._node, _members(term, sizes))) for term in terms}
        with _exactly(), space.batch(scope, {}) as batch:
            variables = space.needed(scope, *(node for own in nodes.values() for node in own))
            filled = batch.over(draws(batch, variables, count, seed))
            found = {
                term: [filled.value(node).middle for node in own] for term, own in nodes.items()
            }
        drawn = {}
        for term, members in found.items():
            # The first outcome of a batch is its whole support, and no draw.
            whole = np.array(
                [np.broadcast_to(each, (*each.shape[:2], count + 1)) for each in members]
            )
            lengths = [size_value(size, sizes) for size in axes(term)]
            drawn[term] = np.moveaxis(whole[..., 1:], -1, 0).reshape(count, *lengths)
        return drawn

    def _node(self, term: Term) -> graph.Node:
        return self.population.model.restated(self.population.lowering.node(term))

    def _python_value(self, symbol: Symbol, value: Value) -> Any:
        if symbol.parameters:
            return lambda *arguments: plain(
                _trimmed(_floats(value(*map(_exact, arguments))), symbol)
            )
        if isinstance(value, Family):
            members = np.array([_trimmed(_floats(member), symbol) for member in value.members])
            return members.reshape(*map(len, value.ranges), *members.shape[1:])
        number = plain(_trimmed(_floats(value), symbol))
        return int(number) if symbol in self.population.integers and not np.ndim(number) else number


def plain(array: Array | np.floating[Any]) -> Any:
    """A float for a scalar, otherwise a copy that the caller's code may overwrite."""
    return array.copy() if array.ndim else float(array)


def _members(term: Term, sizes: dict[Symbol, Any]) -> list[Term]:
    if not isinstance(term, Symbol) or not term.ranges:
        return [term]
    spans = (range(size_value(a, sizes), size_value(b, sizes) + 1) for a, b in term.ranges)
    return [apply(Op.MEMBER, term, *map(build.number, index)) for index in product(*spans)]


def _floats(value: Value) -> Array:
    return np.array([[float(entry) for entry in row] for row in as_matrix(value).rows()])


def _trimmed(matrix: Array, term: Term) -> Array:
    rows, columns = term.shape
    return matrix if columns != UNIT else matrix[:, 0] if rows != UNIT else matrix[0, 0]


def _exact(argument: Any) -> Value:
    rows = np.asarray(argument, dtype=float).reshape(len(np.atleast_1d(argument)), -1)
    return Matrix.of_rows(
        [[fmpq(*entry.as_integer_ratio()) for entry in row] for row in rows]
    ).value
