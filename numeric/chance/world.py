"""One joint law that the givens allow, at one value of the parameters.

Every scalar draw follows a driver. Drivers are independent; draws that follow the same one rise
and fall together, or against each other if one is flipped. A symbol of any law reads a table.
A tilt makes a few drivers depend on each other in a subtler way.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from numeric.chance.densities import DISCRETE_LAWS
from numeric.chance.exact.moments import Marginal
from numeric.chance.model import Model
from numeric.chance.sources import Seed, Source
from numeric.graph import Node, Symbol
from numeric.matrices import Matrix
from numeric.ops import Op
from numeric.sampling.tape import Tape
from numeric.scalars import Scalar, sign
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Unmet
from numeric.values import Family, Value

_MOST_TRIALS = 64  # a longer binomial law is averaged by its moments, not outcome by outcome


class Driver(NamedTuple):
    block: int
    copy: int  # each member of an iid family has its own
    position: tuple[int, int]  # which seed of the draw, and which entry of it


@dataclass(frozen=True, eq=False)
class Variable:
    """An entry of a seed of a named law, or a whole member of a seed of any law."""

    seed: Seed
    index: tuple[int, ...]
    driver: Driver
    flipped: bool

    @property
    def is_discrete(self) -> bool:
        return self.seed.law is None or self.seed.law.op in DISCRETE_LAWS

    def inside(self, scope: Scope) -> Scope:
        """The scope in which the parameters of its law have values."""
        indices = dict(zip(self.seed.indices, map(fmpq, self.index), strict=True))
        return scope.bind(indices) if indices else scope

    def marginal(self, scope: Scope) -> Marginal:
        assert self.seed.law
        law = self.seed.law
        return Marginal(law.op, tuple(map(self.inside(scope).value, law.args)) if law.args else ())


Outcome: TypeAlias = Mapping[Variable, Value]


@dataclass(frozen=True)
class Table:
    weights: list[fmpq]  # positive, with sum 1
    rows: list[dict[Symbol, Value]]  # by seed


@dataclass(frozen=True)
class Layout:
    """The members of one seed."""

    ranges: tuple[range, ...]
    shape: tuple[int, int]
    members: dict[tuple[int, ...], list[Variable]]  # the entries of each, row by row

    @property
    def count(self) -> int:
        return sum(map(len, self.members.values()))


@dataclass(frozen=True)
class Steps:
    """A function of one draw that rises wherever the draw passes a cut."""

    start: Scalar
    rises: dict[fmpq, Scalar]  # by cut

    def at(self, draw: Scalar) -> Scalar:
        return sum((rise for cut, rise in self.rises.items() if sign(draw - cut) > 0), self.start)


@dataclass(frozen=True)
class Tilt:
    """Weights the joint law of some draws by 1 + `strength` times the product of their steps."""

    steps: dict[Variable, Steps]  # each with mean zero, and within [-1, 1]
    strength: fmpq


@dataclass(frozen=True)
class World:
    model: Model
    blocks: list[list[Source]]
    layouts: dict[Symbol, Layout]
    tables: dict[int, Table]  # by block
    tilt: Tilt | None = None

    def tilt_of(self, seen: Collection[Variable], held: Collection[Variable] = ()) -> Tilt | None:
        """It shows only where all its draws are seen together, and not all are held."""
        if self.tilt is None or all(variable in held for variable in self.tilt.steps):
            return None
        return self.tilt if all(v in seen or v in held for v in self.tilt.steps) else None

    def variables(self, scope: Scope, *nodes: Node) -> list[Variable]:
        """Those whose values the nodes read."""
        found: list[Variable] = []
        for read in (read for node in nodes for read in self.model.reads(node)):
            if isinstance(read, Symbol):
                found.extend(v for member in self.layouts[read].members.values() for v in member)
            else:
                family, *indices = read.args
                assert isinstance(family, Symbol)
                found.extend(
                    self.layouts[family].members.get(tuple(map(scope.integer, indices)), ())
                )
        return list(dict.fromkeys(found))

    def block_of(self, seed: Seed) -> int:
        return next(iter(self.layouts[seed.symbol].members.values()))[0].driver.block

    def parents(self, scope: Scope, variable: Variable) -> list[Variable]:
        law = variable.seed.law
        if law is None or not self.model.reads(law):
            return []
        return self.variables(variable.inside(scope), law)

    def with_ancestors(self, scope: Scope, variables: Iterable[Variable]) -> list[Variable]:
        """Parents come before their children."""
        found: dict[Variable, None] = {}
        for variable in variables:
            if parents := self.parents(scope, variable):
                found.update(dict.fromkeys(self.with_ancestors(scope, parents)))
            found[variable] = None
        return list(found)

    def is_finite(self, scope: Scope, variable: Variable) -> bool:
        law = variable.seed.law
        if law is None:
            return True
        if law.op != Op.BINOMIAL_LAW or self.model.reads(law.args[0]):
            return False
        return variable.inside(scope).integer(law.args[0]) <= _MOST_TRIALS

    def seed_values(
        self,
        outcome: Outcome,
        matrix: Callable[[int, int, list[Any]], Any] = lambda *parts: Matrix(*parts).value,
        but: Collection[Symbol] = (),
    ) -> dict[Symbol, Value]:
        """Every seed `but` some; None stands for a member that the outcome leaves out."""
        values: dict[Symbol, Value] = {}
        for symbol, layout in self.layouts.items():
            if symbol in but:
                continue
            members: list[Value] = []
            for entries in layout.members.values():
                if entries[0] not in outcome:
                    members.append(None)
                elif entries[0].seed.law is None:
                    members.append(outcome[entries[0]])
                else:
                    members.append(matrix(*layout.shape, [outcome[entry] for entry in entries]))
            values[symbol] = Family(layout.ranges, members) if layout.ranges else members[0]
        return values


def by_driver(variables: Iterable[Variable]) -> list[list[Variable]]:
    groups: dict[Driver, list[Variable]] = {}
    for variable in variables:
        groups.setdefault(variable.driver, []).append(variable)
    return list(groups.values())


def lay_out(model: Model, scope: Scope, tape: Tape, most: int, *, mixing: bool) -> World:
    """Chooses what depends on what. Only with `mixing` do laws of different kinds share chance."""
    _check_room(model, scope, most)
    blocks: list[list[Source]] = []
    layouts = {}
    for number, source in enumerate(model.sources):
        mixes = mixing and bool(blocks) and tape.choice(("mixes", number), 4) == 3
        options = [block for block in blocks if _may_join(model, source, block, mixes)]
        # Sharing is the simple case for tables, which it keeps short, and the odd one otherwise.
        options.insert(0 if source.law else len(options), [])
        block = options[tape.choice(("block", number), len(options)) if options[1:] else 0]
        flipped = bool(source.law and block and tape.choice(("flipped", number), 2))
        tied = bool(source.binders and not source.iid and tape.choice(("tied", number), 2))
        if not block:
            blocks.append(block)
        block.append(source)
        for part, seed in enumerate(source.seeds):
            first = Driver(blocks.index(block), 0, (part, 0))
            layouts[seed.symbol] = _layout(model.seeds[seed.symbol], scope, first, flipped, tied)
    return World(model, blocks, layouts, {})


def lay_out_apart(model: Model, scope: Scope, most: int) -> World:
    """Every draw has a driver of its own."""
    _check_room(model, scope, most)
    layouts = {
        seed.symbol: _layout(model.seeds[seed.symbol], scope, Driver(number, 0, (part, 0)))
        for number, source in enumerate(model.sources)
        for part, seed in enumerate(source.seeds)
    }
    return World(model, [[source] for source in model.sources], layouts, {})


def on_one_table(model: Model, scope: Scope, table: Table) -> World:
    driver = Driver(0, 0, (0, 0))
    layouts = {symbol: _layout(seed, scope, driver) for symbol, seed in model.seeds.items()}
    return World(model, [list(model.sources)], layouts, {0: table})


def _check_room(model: Model, scope: Scope, most: int) -> None:
    if sum(_count(seed.symbol, scope) for seed in model.seeds.values()) > most:
        raise TooMuchWork("one outcome has too many random numbers")


def _count(symbol: Symbol, scope: Scope) -> int:
    lengths = (scope.integer(high) + 1 - scope.integer(low) for low, high in symbol.ranges)
    return prod(lengths) * prod(map(scope.integer, symbol.shape or ()))


def _may_join(model: Model, source: Source, block: Sequence[Source], mixes: bool) -> bool:
    def kind(member: Source) -> Op | None:
        return member.law.op if member.law else None

    return all(
        (mixes or kind(source) == kind(other)) and model.may_share(source, other) for other in block
    )


def _layout(
    seed: Seed, scope: Scope, first: Driver, flipped: bool = False, tied: bool = False
) -> Layout:
    shape = scope.dimensions(seed.symbol.shape)
    spans = seed.symbol.ranges if seed.indices else ()
    ranges = tuple(range(scope.integer(low), scope.integer(high) + 1) for low, high in spans)
    if not all(ranges):
        raise Unmet
    count = shape[0] * shape[1] if seed.law else 1
    members = {}
    for copy, index in enumerate(product(*ranges)):
        scope.run.spend(2 * count)
        drivers = (
            Driver(first.block, 0 if tied else copy, (first.position[0], k)) for k in range(count)
        )
        members[index] = [Variable(seed, index, driver, flipped) for driver in drivers]
    return Layout(ranges, shape, members)
