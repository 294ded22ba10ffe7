"""The operation graph: plain data that says what to compute.

Nodes compare by identity, so a part that is shared is one node and is evaluated once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq

from numeric.ops import Op

Shape: TypeAlias = "tuple[Node, Node] | None"  # rows and columns; None for a scalar
_NO_SYMBOLS: frozenset[Symbol] = frozenset()


class Node:
    """An operation on `args`. A binder has a `variable`, which is bound in `args[0]` alone."""

    __slots__ = ("args", "free", "op", "op_bits", "shape", "variable")

    def __init__(
        self, op: Op, *args: Node, shape: Shape = None, variable: Symbol | None = None
    ) -> None:
        self.op, self.args, self.shape, self.variable = op, args, shape, variable
        free = shape[0].free | shape[1].free if shape else _NO_SYMBOLS
        bits = 1 << op
        for arg in args[1:] if variable else args:
            if not arg.free <= free:  # most nodes can share the set of one of their parts
                free = arg.free if free <= arg.free else free | arg.free
            bits |= arg.op_bits
        if variable:
            free |= args[0].free - {variable}
            bits |= args[0].op_bits
        self.free: frozenset[Symbol] = free  # size letters included
        self.op_bits: int = bits  # which operations are in it: see `op_bits`

    def __repr__(self) -> str:
        bound = f"[{self.variable!r}]" if self.variable else ""
        return f"{self.op.name}{bound}({', '.join(map(repr, self.args))})"

    def __add__(self, other: Operand) -> Node:
        return _paired(Op.ADD, self, other)

    def __mul__(self, other: Operand) -> Node:
        return _paired(Op.MUL, self, other)

    def __pow__(self, other: Operand) -> Node:
        return _paired(Op.POWER, self, other)

    def __neg__(self) -> Node:
        return self * -1

    def __sub__(self, other: Operand) -> Node:
        return self + -as_node(other)

    def __rsub__(self, other: Operand) -> Node:
        return -self + other

    def __truediv__(self, other: Operand) -> Node:
        return self * as_node(other) ** -1

    def __rtruediv__(self, other: Operand) -> Node:
        return self**-1 * other

    __radd__ = __add__
    __rmul__ = __mul__


class Number(Node):
    __slots__ = ("value",)

    def __init__(self, value: int | Fraction) -> None:
        super().__init__(Op.NUMBER)
        self.value = fmpq(value.numerator, value.denominator)

    def __repr__(self) -> str:
        return str(self.value)


class Symbol(Node):
    """An unknown: a matrix, a family of them over `ranges`, or a function of `parameters`."""

    __slots__ = ("name", "parameters", "ranges")

    def __init__(
        self,
        name: str,
        shape: Shape = None,
        ranges: tuple[tuple[Node, Node], ...] = (),
        parameters: tuple[Shape, ...] = (),
    ) -> None:
        super().__init__(Op.SYMBOL, shape=shape)
        self.name, self.ranges, self.parameters = name, ranges, parameters
        self.free |= {self}
        for pair in ranges + parameters:
            self.free |= pair[0].free | pair[1].free if pair else _NO_SYMBOLS

    @property
    def is_scalar(self) -> bool:
        return not (self.shape or self.ranges or self.parameters)

    def twin(self, name: str) -> Symbol:
        return Symbol(name, self.shape, self.ranges, self.parameters)

    def __repr__(self) -> str:
        return self.name


Operand: TypeAlias = Node | int | Fraction


@dataclass(frozen=True)
class Question:
    """Does `claim` hold wherever `facts` do and its sides are defined?"""

    claim: Node
    facts: tuple[Node, ...] = ()


def op_bits(*ops: Op) -> int:
    """To test with `&` whether a node holds any of these."""
    return sum(1 << op for op in set(ops))


def as_node(operand: Operand) -> Node:
    return operand if isinstance(operand, Node) else Number(operand)


def is_number(node: Node, value: int) -> bool:
    return isinstance(node, Number) and node.value == value


def without_minus(node: Node) -> tuple[Node, bool]:
    """What stands after a leading minus sign, and whether there is one."""
    negated = node.op == Op.MUL and len(node.args) == 2 and is_number(node.args[0], -1)
    return node.args[1] if negated else node, negated


def is_infinite(node: Node) -> bool:
    return without_minus(node)[0].op == Op.INFINITY


def inner(left: Node, right: Node) -> Node:
    """The sum of the products of the entries."""
    return Node(Op.TRACE, Node(Op.MATMUL, Node(Op.TRANSPOSE, left), right))


def _paired(op: Op, left: Node, right: Operand) -> Node:
    other = as_node(right)
    return Node(op, left, other, shape=left.shape or other.shape)


def parts(*roots: Node) -> Iterator[Node]:
    """Each distinct node once, sizes included, in an order that is the same on every run."""
    seen: set[Node] = set()
    waiting = list(reversed(roots))
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        yield node
        waiting += node.args[::-1]
        if node.shape:
            waiting += node.shape
        if type(node) is Symbol:
            for pair in node.ranges + node.parameters:
                waiting += pair or ()


def rewrite(
    root: Node, change: Callable[[Node], Node], done: dict[Node, Node] | None = None
) -> Node:
    """Applies `change` to each distinct node once, from the leaves up. Shapes stay as they are.

    Calls with one `change` may share `done`, and so their results' common parts.
    """
    done = {} if done is None else done
    if root not in done:
        args = tuple([rewrite(arg, change, done) for arg in root.args])
        same = args == root.args
        rebuilt = root if same else Node(root.op, *args, shape=root.shape, variable=root.variable)
        done[root] = change(rebuilt)
    return done[root]


def substitute(root: Node, values: Mapping[Symbol, Node]) -> Node:
    """Replaces symbols that no binder in `root` binds."""
    return rewrite(root, lambda node: values.get(node, node) if isinstance(node, Symbol) else node)
