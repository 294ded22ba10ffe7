"""Small probability tables for the symbols of any law, drawn from their almost sure givens."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from flint import fmpq

from numeric.chance.model import Model, is_about_laws
from numeric.chance.sources import Source
from numeric.chance.world import Table
from numeric.graph import Symbol
from numeric.matrices import Matrix, entries_of
from numeric.sampling.sampler import Sampler
from numeric.sampling.tape import Tape
from numeric.scalars import Scalar
from numeric.scope import Scope
from numeric.truth import Unmet
from numeric.values import Family, Value

Row: TypeAlias = dict[Symbol, Value]  # by seed

# Over four equally likely rows, each of the first three is independent of each other one.
_PATTERNS = ((0, 0, 1, 1), (0, 1, 0, 1), (0, 1, 1, 0), (0, 1, 2, 3))
_SHARES = ((1, 1, 1, 1), (1, 1, 1, 1), (2, 1, 1, 2), (1, 2, 3, 2))
_WEIGHTS = (1, 2, 3, 1, 9, 1)


class _Section(Tape):
    """A part of a tape with its own names, so that one symbol can be drawn many times."""

    def __init__(self, tape: Tape, name: Hashable) -> None:
        # Inequalities are tightest for laws that sit on the edges of what the givens allow.
        on_edges = tape.choice("on edges", 4) == 3
        style = replace(tape.style, oddness=0.8) if on_edges else tape.style
        super().__init__(tape.random, style, tape.fixed)
        self.name, self.drawn = name, tape.drawn

    def number(self, key: Hashable) -> fmpq:
        return super().number((self.name, key))

    def size(self, key: Hashable) -> int:
        return super().size((self.name, key))

    def choice(self, key: Hashable, options: int) -> int:
        return super().choice((self.name, key), options)

    def special(self, key: Hashable, cases: int = 1) -> int:
        return super().special((self.name, key), cases)


class Rows:
    """Draws values of all the symbols of any law, as if they were not random."""

    def __init__(self, model: Model, longest: int) -> None:
        self._longest = longest
        named = {source.symbol for source in model.sources if source.law}
        symbols = [source.symbol for source in model.sources if not source.law]
        facts = [
            fact
            for fact in model.facts
            if fact.free.isdisjoint(named) and not fact.free.isdisjoint(symbols)
        ]
        self._sampler = Sampler([fact for fact in facts if not is_about_laws(fact)], symbols)

    def drawn(self, scope: Scope, tape: Tape, block: Sequence[Source], name: Hashable) -> Row:
        point = self._sampler.draw_in(scope, _Section(tape, name))
        at = Scope(scope.run, point.values)
        return {
            source.seeds[0].symbol: _first_piece(at, source) for source in block if not source.law
        }

    def spare(
        self, scope: Scope, tape: Tape, block: Sequence[Source], number: int
    ) -> Iterator[Row]:
        for row in range(8):
            with suppress(Unmet):
                yield self.drawn(scope, tape, block, ("spare", number, row))

    def table(self, scope: Scope, tape: Tape, block: Sequence[Source], number: int) -> Table:
        length = 2 + tape.choice(("rows", number), self._longest - 1)
        shares = [
            _WEIGHTS[tape.choice(("weight", number, k), len(_WEIGHTS))] for k in range(length)
        ]
        rows = [self.drawn(scope, tape, block, ("row", number, k)) for k in range(length)]
        return merged([fmpq(share, sum(shares)) for share in shares], rows)

    def tied_table(self, scope: Scope, tape: Tape, block: Sequence[Source]) -> Table:
        """Each symbol repeats its values, so that it does not give the others away.

        With equal chances they are independent in pairs, and yet not all together.
        """
        rows = [self.drawn(scope, tape, block, ("row", 0, k)) for k in range(4)]
        if tape.choice("mirrored", 3) == 2:
            rows[1] = refilled(rows[0], [-entry for entry in flattened(rows[0])])
        patterns = {
            seed: _PATTERNS[(k + tape.special(("pattern", k), 3)) % 4]
            for k, seed in enumerate(rows[0])
        }
        mixed = [{seed: rows[own[k]][seed] for seed, own in patterns.items()} for k in range(4)]
        shares = _SHARES[tape.choice("shares", len(_SHARES))]
        return merged([fmpq(share, sum(shares)) for share in shares], mixed)


def _first_piece(scope: Scope, source: Source) -> Value:
    starts = (scope.value(binder.args[1]) for binder in source.binders)
    return scope.bind(dict(zip(source.indices, starts, strict=True))).value(source.piece)


def merged(weights: Sequence[fmpq], rows: Sequence[Row]) -> Table:
    table = Table([], [])
    for weight, row in zip(weights, rows, strict=True):
        if row in table.rows:
            table.weights[table.rows.index(row)] += weight
        else:
            table.weights.append(weight)
            table.rows.append(row)
    return table


def flattened(row: Row) -> list[Scalar]:
    members = (
        m
        for value in row.values()
        for m in (value.members if isinstance(value, Family) else [value])
    )
    return [entry for member in members for entry in entries_of(member)]


def refilled(model: Row, entries: Sequence[Scalar]) -> Row:
    """A row shaped like `model`, from the entries that `flattened` would give back."""
    rest = iter(entries)

    def like(value: Value) -> Value:
        if isinstance(value, Family):
            return Family(value.ranges, list(map(like, value.members)))
        if isinstance(value, Matrix):
            return Matrix(value.height, value.width, list(islice(rest, len(value.entries))))
        return next(rest)

    return {seed: like(value) for seed, value in model.items()}
