"""Changes the tables of a world until they meet the given moments and chances exactly.

An equation between averages is linear in the weights of a table once the averages inside it are
held where they are. So each is met by a small linear programme over a pool of candidate rows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from flint import fmpq

from numeric.chance.exact.points import Numbers
from numeric.chance.model import Model, expectation, is_about_laws
from numeric.chance.setting.simplex import mixture
from numeric.chance.setting.tables import Row, flattened, merged
from numeric.chance.space import Space, key_of
from numeric.chance.statements import possible_outcomes
from numeric.chance.world import Table
from numeric.graph import Node, Symbol
from numeric.matrices import dot, entries_of
from numeric.ops import Op
from numeric.rules.binders import indices
from numeric.scalars import ONE, ZERO
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Truth, Undecided, Undefined, Unmet

Residuals = dict[Hashable, fmpq]

_KEPT_SHARES = (fmpq(1, 2), fmpq(1, 16))
_MOST_BITS = 1_000  # each fit builds on the last, so the digits can double with every equation


@dataclass(frozen=True)
class Equation:
    """An equation among the givens, at one value of each index that it is stated for."""

    fact: Node
    residual: Node  # zero where it holds, and linear in the outermost averages
    indices: Mapping[Symbol, fmpq]
    inner: tuple[Node, ...]  # zero for as long as the averages inside it stay where they are


def equations(
    model: Model, scope: Scope, fact: Node, bound: Mapping[Symbol, fmpq]
) -> Iterator[Equation]:
    inside = scope.bind(bound)
    if fact.op == Op.FOR_ALL and fact.variable:
        for index in indices(inside, fact):
            yield from equations(model, scope, fact.args[0], {**bound, fact.variable: index})
    elif fact.op == Op.AND:
        for part in fact.args:
            yield from equations(model, scope, part, bound)
    elif fact.op == Op.IMPLIES and fact.args[0].free.isdisjoint(model.seeds):
        if inside.decide(fact.args[0]):
            yield from equations(model, scope, fact.args[1], bound)
    elif fact.op == Op.EQ and is_about_laws(fact):
        residual = _linear(model, fact.args[0] - fact.args[1])
        inner = [
            expectation(mean.args[0] - mean, *mean.args[1:])
            for outer in _averages(residual)
            for mean in _averages(outer.args[0])
        ]
        yield Equation(fact, residual, bound, tuple(inner))


def _linear(model: Model, node: Node) -> Node:
    """Puts an average inside another wherever it is a second factor or a base, to hold it still."""
    if node.op not in (Op.ADD, Op.MUL, Op.MATMUL, Op.TRANSPOSE, Op.TRACE):
        is_held = node.op != Op.EXPECTATION and node.op != Op.ROW and is_about_laws(node)
        return expectation(node) if is_held and not model.reads(node) else node
    args = [_linear(model, arg) for arg in node.args]
    if node.op in (Op.MUL, Op.MATMUL):
        later = [k for k, arg in enumerate(args) if is_about_laws(arg) and not model.reads(arg)][1:]
        args = [expectation(node.args[k]) if k in later else arg for k, arg in enumerate(args)]
    return Node(node.op, *args, shape=node.shape)


def _averages(node: Node) -> Iterator[Node]:
    """The outermost ones, but for those under a binder."""
    if node.op == Op.EXPECTATION:
        yield node
    elif not node.variable:
        for arg in node.args:
            yield from _averages(arg)


@dataclass(frozen=True)
class Fit:
    """One table, and the equations that it is to meet."""

    space: Space
    scope: Scope  # of the parameters
    block: int
    equations: Sequence[Equation]
    sure_facts: Sequence[Node]  # those that only this table decides
    numbers: Numbers

    @property
    def table(self) -> Table:
        return self.space.world.tables[self.block]

    def solved(self, pools: Iterable[list[Row]], keeping: int) -> Table:
        """Keeps a share of the present table if asked, so that laws do not all come out thin."""
        present = [self._column(row) for row in self.table.rows]
        ignored = self._between_members(present)
        rows: list[Row] = []
        columns: list[Residuals] = []
        seen: set[Hashable] = set()
        # The last, empty pool is for one more attempt that keeps nothing.
        for pool in chain(pools, [None]):
            for row in pool or ():
                key = tuple(map(key_of, flattened(row)))
                if key not in seen and (column := self._column(row)) is not None:
                    rows.append(row)
                    columns.append(column)
                seen.add(key)
            keeps = keeping and pool is not None and None not in present
            for kept in _KEPT_SHARES[-keeping:] if keeps else [ZERO]:
                base = [kept * weight for weight in self.table.weights] if kept else []
                shares = zip(base, present, strict=False)
                if found := self._weights(columns, shares, 1 - kept, ignored):
                    chosen = [*(rows[k] for k in found), *self.table.rows[: len(base)]]
                    return merged([*found.values(), *base], chosen)
        raise Unmet

    def _weights(
        self,
        columns: Sequence[Residuals],
        base: Iterable[tuple[fmpq, Residuals | None]],
        total: fmpq,
        ignored: set[Hashable],
    ) -> dict[int, fmpq] | None:
        """Weights for the columns, with that total, that cancel what the base misses by."""
        targets: Residuals = {name: ZERO for column in columns for name in column}
        for weight, column in base:
            for name, miss in (column or {}).items():
                targets[name] = targets.get(name, ZERO) - weight * miss
        self.scope.run.spend(len(targets) * len(columns))
        lines = (
            [*(column.get(name, ZERO) for column in columns), target]
            for name, target in targets.items()
            if name not in ignored
        )
        distinct = {str(line): line for line in lines if any(line)}
        system = [*distinct.values(), [*[ONE] * len(columns), total]]
        return mixture(system, self.scope.run.spend)

    def _column(self, row: Row) -> Residuals | None:
        """What each equation misses by if the table has just that row; None if it may not."""
        world = replace(
            self.space.world, tables={**self.space.world.tables, self.block: Table([ONE], [row])}
        )
        space = Space(world, self.space.limits, self.space.fixed, nested=self.space)
        scope = space.enter(self.scope)
        scope.run.spend(30 * len(self.equations))
        try:
            for fact in self.sure_facts:
                outcomes = possible_outcomes(scope, fact, self.numbers)
                if any(space.enter(scope, o).truth(fact) != Truth.TRUE for _, o in outcomes):
                    return None
            column = self._residuals(space, scope)
        except Undefined:
            return None
        return column if all(type(miss) is fmpq for miss in column.values()) else None

    def _residuals(self, space: Space, scope: Scope) -> Residuals:
        residuals: Residuals = defaultdict(lambda: ZERO)
        for number, equation in enumerate(self.equations):
            for part, node in enumerate((equation.residual, *equation.inner)):
                for name, miss in self._misses(space, scope.bind(equation.indices), node):
                    residuals[number, part, name] += miss
        return residuals

    def _between_members(self, present: Sequence[Residuals | None]) -> set[Hashable]:
        """A table of one row makes iid members equal, which falsifies equations between two."""
        if not any(source.iid for source in self.space.world.blocks[self.block]):
            return set()
        truly = self._residuals(self.space, self.space.enter(self.scope))
        return {
            name
            for name, miss in truly.items()
            if miss
            != dot(self.table.weights, [(column or {}).get(name, ZERO) for column in present])
        }

    def _misses(
        self, space: Space, scope: Scope, residual: Node
    ) -> Iterator[tuple[Hashable, fmpq]]:
        """A conditional equation is one equation for each value of its conditions."""
        if not space.world.model.reads(residual):
            yield from enumerate(entries_of(scope.value(residual)))
            return
        conditions = [condition for mean in _averages(residual) for condition in mean.args[1:]]
        for weight, outcome in possible_outcomes(scope, residual, self.numbers):
            at = space.enter(scope, outcome)
            group = tuple(key_of(at.value(condition)) for condition in conditions)
            for position, miss in enumerate(entries_of(at.value(residual))):
                yield (group, position), weight * miss

    def reach(self) -> fmpq:
        """A step that is long enough for a first or second moment to make up what is missing."""
        last = self.equations[-1]
        scope = self.space.enter(self.scope).bind(last.indices)
        misses = [miss for _, miss in self._misses(self.space, scope, last.residual)]
        entries = (entry for row in self.table.rows for entry in flattened(row))
        numbers = [*misses, *entries]
        if any(type(number) is not fmpq for number in numbers):
            raise Undecided("no table in rational numbers was found to meet the givens")
        if max(number.height_bits() for number in numbers) > _MOST_BITS:
            raise TooMuchWork("the givens are met only by tables of very long fractions")
        # The miss of a conditional equation is weighted by the chance of its condition.
        share = min(self.table.weights) if self.space.world.model.reads(last.residual) else ONE
        largest = (max(map(abs, misses)) / share).ceil()
        return fmpq(2 * (largest.isqrt() + 1) if last.inner else largest + 1)
