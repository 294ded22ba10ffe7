"""The five kinds of term. Make them with `derive.terms.build`, which checks shapes."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias
from zlib import crc32

from derive.terms.lazy import lazy
from derive.terms.ops import STATEMENTS, Op
from derive.terms.size import SCALAR, Shape, Size


@dataclass(frozen=True)
class Number:
    value: Fraction
    shape = SCALAR
    free = frozenset["Symbol"]()
    highest_serial = 0

    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())


@dataclass(frozen=True)
class Symbol:
    """A real unknown. Whether it is an integer, positive or random is for the givens to say.

    A scalar family over 1..n is simply a column, and one over 1..n and 1..m a matrix.
    The letter `n` of a `Size` is the scalar `Symbol("n")`.
    """

    name: str  # LaTeX, such as `\hat{y}` or `x_0`
    shape: Shape = SCALAR  # of one member, or of the function's value
    ranges: tuple[tuple[Size, Size], ...] = ()  # a family: the first and last of each index
    parameters: tuple[Shape, ...] = ()  # an arbitrary function: the shapes that it takes
    serial: int = 0  # tells apart symbols of one name, such as a bound and a free `i`

    @lazy
    def free(self) -> frozenset[Symbol]:
        sizes = [*self.shape, *(size for part in (*self.ranges, *self.parameters) for size in part)]
        return frozenset({self, *(Symbol(letter) for size in sizes for letter in size.letters)})

    @property
    def highest_serial(self) -> int:
        return self.serial

    @lazy
    def _hash(self) -> int:
        return crc32(self.name.encode(errors="replace")) + self.serial

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type[Symbol], tuple[object, ...]]:
        """Leaves out `free`, a set that holds the symbol itself and so cannot be unpickled."""
        return Symbol, (self.name, self.shape, self.ranges, self.parameters, self.serial)


@dataclass(frozen=True)
class Apply:
    op: Op
    args: tuple[Term, ...]
    shape: Shape = field(repr=False)

    @lazy
    def free(self) -> frozenset[Symbol]:
        """The symbols that the value depends on, size letters included."""
        sizes = () if self.shape == SCALAR else map(Symbol, self.shape.letters)
        return frozenset(sizes).union(*(arg.free for arg in self.args))

    @lazy
    def highest_serial(self) -> int:
        return max((arg.highest_serial for arg in self.args), default=0)

    @lazy
    def _hash(self) -> int:
        return hash((self.op, self.args))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Bind:
    """An operator that binds `variable` in `body`, but not in `args`."""

    op: Op
    variable: Symbol
    body: Term
    args: tuple[Term, ...]
    shape: Shape = field(repr=False)

    @lazy
    def free(self) -> frozenset[Symbol]:
        inner = (self.body.free | self.variable.free) - {self.variable}
        return inner.union(*(arg.free for arg in self.args))

    @lazy
    def highest_serial(self) -> int:
        return max(part.highest_serial for part in (self.variable, self.body, *self.args))

    @lazy
    def _hash(self) -> int:
        return hash((self.op, self.variable, self.body, self.args))

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Named:
    """Notation that stands for `body`, such as a definition or a norm. Only printing sees it."""

    template: str  # LaTeX in which #0, #1, ... stand for `args`
    args: tuple[Term, ...]
    body: Term

    @property
    def shape(self) -> Shape:
        return self.body.shape

    @property
    def free(self) -> frozenset[Symbol]:
        return self.body.free

    @lazy
    def highest_serial(self) -> int:
        return max(part.highest_serial for part in (self.body, *self.args))

    def __hash__(self) -> int:
        return hash(self.body)


Term: TypeAlias = Number | Symbol | Apply | Bind | Named


def is_statement(term: Term) -> bool:
    if isinstance(term, Named):
        return is_statement(term.body)
    return isinstance(term, Apply | Bind) and term.op in STATEMENTS
