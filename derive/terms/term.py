"""The five kinds of term. Make them with `derive.terms.build`, which checks shapes.

A term sums up its parts when it is made, so the common questions about it need no walk. Its
fields are `Final` and not frozen, since a frozen dataclass takes three times as long to make.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import ClassVar, Final, TypeAlias
from zlib import crc32

from derive.terms.ops import STATEMENTS, Op
from derive.terms.size import SCALAR, Shape, Size

Ranges: TypeAlias = tuple[tuple[Size, Size], ...]

NAMED_BIT = 1  # in `op_bits`, where an operation has the bit `1 << op`


class _Summary:
    __match_args__: ClassVar[tuple[str, ...]]

    free: frozenset[Symbol]  # the symbols that the value depends on, size letters included
    highest_serial: int
    op_bits: int  # which operations are in it
    _hash: int  # the same in every process, so that verdicts repeat

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple([getattr(self, name) for name in self.__match_args__])


@dataclass(init=False, eq=False)
class Number(_Summary):
    value: Final[Fraction]
    shape = SCALAR

    def __init__(self, value: Fraction) -> None:
        self.value = value
        self.free, self.highest_serial, self.op_bits = _NO_SYMBOLS, 0, 0
        self._hash = hash(value.as_integer_ratio())

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Number and self._hash == other._hash and self.value == other.value
        )

    __hash__ = _Summary.__hash__


@dataclass(init=False, eq=False)
class Symbol(_Summary):
    """A real unknown. Whether it is an integer, positive or random is for the givens to say.

    A scalar family over 1..n is simply a column, and one over 1..n and 1..m a matrix.
    The letter `n` of a `Size` is the scalar `Symbol("n")`.
    """

    name: str  # LaTeX, such as `\hat{y}` or `x_0`
    shape: Shape  # of one member, or of the function's value
    ranges: Ranges  # a family: the first and last of each index
    parameters: tuple[Shape, ...]  # an arbitrary function: the shapes that it takes
    serial: int  # tells apart symbols of one name, such as a bound and a free `i`

    def __new__(
        cls,
        name: str,
        shape: Shape = SCALAR,
        ranges: Ranges = (),
        parameters: tuple[Shape, ...] = (),
        serial: int = 0,
    ) -> Symbol:
        return _symbol(name, shape, ranges, parameters, serial)

    def numbered(self, serial: int) -> Symbol:
        return _symbol(self.name, self.shape, self.ranges, self.parameters, serial)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Symbol
            and self._hash == other._hash
            and self.name == other.name
            and self.shape == other.shape
            and self.ranges == other.ranges
            and self.parameters == other.parameters
        )

    __hash__ = _Summary.__hash__


@dataclass(init=False, eq=False)
class Apply(_Summary):
    op: Final[Op]
    args: Final[tuple[Term, ...]]
    shape: Final[Shape] = field(repr=False)

    def __init__(self, op: Op, args: tuple[Term, ...], shape: Shape) -> None:
        self.op, self.args, self.shape = op, args, shape
        free = _NO_SYMBOLS if shape is SCALAR else _size_symbols(shape)
        serial, bits, fingerprint = 0, 1 << op, [int(op)]
        for arg in args:
            if not arg.free <= free:  # most terms can share the set of one of their parts
                free = arg.free if free <= arg.free else free | arg.free
            bits |= arg.op_bits
            fingerprint.append(arg._hash)
            if arg.highest_serial > serial:
                serial = arg.highest_serial
        self.free, self.highest_serial, self.op_bits = free, serial, bits
        self._hash = hash(tuple(fingerprint))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Apply
            and self._hash == other._hash
            and self.args == other.args
            and self.op == other.op
            and self.shape == other.shape
        )

    __hash__ = _Summary.__hash__


@dataclass(init=False, eq=False)
class Bind(_Summary):
    """An operator that binds `variable` in `body`, but not in `args`."""

    op: Final[Op]
    variable: Final[Symbol]
    body: Final[Term]
    args: Final[tuple[Term, ...]]
    shape: Final[Shape] = field(repr=False)

    def __init__(
        self, op: Op, variable: Symbol, body: Term, args: tuple[Term, ...], shape: Shape
    ) -> None:
        self.op, self.variable, self.body, self.args, self.shape = op, variable, body, args, shape
        self.free = (body.free | variable.free) - {variable}
        self.highest_serial = max(variable.serial, body.highest_serial)
        self.op_bits = 1 << op | body.op_bits
        for arg in args:
            if not arg.free <= self.free:
                self.free |= arg.free
            self.highest_serial = max(self.highest_serial, arg.highest_serial)
            self.op_bits |= arg.op_bits
        self._hash = hash((op, variable, body, args))

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Bind
            and self._hash == other._hash
            and self.variable == other.variable
            and self.body == other.body
            and self.args == other.args
            and self.op == other.op
            and self.shape == other.shape
        )

    __hash__ = _Summary.__hash__


@dataclass(init=False, eq=False)
class Named(_Summary):
    """Notation that stands for `body`, such as a definition or a norm. Only printing sees it."""

    template: Final[str]  # LaTeX in which #0, #1, ... stand for `args`
    args: Final[tuple[Term, ...]]
    body: Final[Term]

    def __init__(self, template: str, args: tuple[Term, ...], body: Term) -> None:
        self.template, self.args, self.body = template, args, body
        self.free, self.op_bits, self._hash = body.free, body.op_bits | NAMED_BIT, body._hash
        self.highest_serial = max([part.highest_serial for part in (body, *args)])

    @property
    def shape(self) -> Shape:
        return self.body.shape

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is Named
            and self._hash == other._hash
            and self.template == other.template
            and self.args == other.args
            and self.body == other.body
        )

    __hash__ = _Summary.__hash__


Term: TypeAlias = Number | Symbol | Apply | Bind | Named

_NO_SYMBOLS = frozenset[Symbol]()


@lru_cache(maxsize=4096)
def _symbol(
    name: str, shape: Shape, ranges: Ranges, parameters: tuple[Shape, ...], serial: int
) -> Symbol:
    """Equal symbols are mostly one object, which sets and tables compare at once."""
    symbol = object.__new__(Symbol)
    symbol.name, symbol.shape = name, SCALAR if shape == SCALAR else shape
    symbol.ranges, symbol.parameters = ranges, parameters
    symbol.serial = symbol.highest_serial = serial
    symbol.op_bits, symbol._hash = 0, crc32(name.encode("utf-8", "replace")) + serial
    symbol.free = frozenset((symbol,)).union(*map(_size_symbols, (shape, *ranges, *parameters)))
    return symbol


@lru_cache(maxsize=1024)
def _size_symbols(sizes: tuple[Size, Size]) -> frozenset[Symbol]:
    return frozenset(map(Symbol, sorted(sizes[0].letters | sizes[1].letters)))


def op_bits(*ops: Op) -> int:
    """To test with `&` whether a term holds any of these."""
    return sum(1 << op for op in set(ops))


def is_statement(term: Term) -> bool:
    if isinstance(term, Named):
        return is_statement(term.body)
    return isinstance(term, (Apply, Bind)) and term.op in STATEMENTS
