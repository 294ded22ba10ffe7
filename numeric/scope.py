"""The values of symbols at one point, and the memory of what has been computed from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from numeric.graph import Node, Shape, Symbol
from numeric.ops import Op
from numeric.scalars import as_integer
from numeric.truth import TooMuchWork, Truth, Undecided, Undefined
from numeric.values import Value

Rule: TypeAlias = Callable[["Scope", Node], Value]
_TOO_LARGE = "it is too large to evaluate"


@dataclass(slots=True)
class Run:
    """What all the scopes of one evaluation share."""

    rules: Mapping[Op, Rule]
    limit: int
    work: int = 0
    estimated: bool = False  # some ball's radius is an estimate, so FALSE is no certificate
    resolution: float = 0.0  # the widest relative gap across which two sides were taken to agree

    def spend(self, work: int) -> None:
        """Counts work that is about to be done, or refuses it."""
        if self.work + work > self.limit:
            raise TooMuchWork(_TOO_LARGE)
        self.work += work


class Scope:
    """A node is computed in the outermost scope that fixes its symbols, and only once."""

    __slots__ = ("bound", "depth", "known", "parent", "rate", "run")

    def __init__(self, run: Run, values: Mapping[Symbol, Value], parent: Scope | None = None):
        self.run, self.bound, self.parent = run, values, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.rate: int = parent.rate if parent else 1  # the work of one operation here
        self.known: dict[Node, Value] = {**values}  # type: ignore[dict-item]

    def bind(self, values: Mapping[Symbol, Value]) -> Scope:
        return Scope(self.run, values, self)

    def afresh(self) -> Scope:
        """The same symbols with nothing remembered, for use at a higher precision."""
        fresh = Scope(self.run, self.bound, self.parent and self.parent.afresh())
        fresh.rate = self.rate
        return fresh

    def value(self, node: Node) -> Value:
        found = self.known.get(node)
        if found is None:
            if self.parent and node.free.isdisjoint(self.bound):
                found = self.parent.value(node)
            else:
                run = self.run
                run.work += self.rate
                if run.work > run.limit:
                    run.work -= self.rate
                    raise TooMuchWork(_TOO_LARGE)
                rule = run.rules.get(node.op)
                if rule is None:
                    raise Undecided(f"the numeric side cannot evaluate {_described(node)} here")
                found = rule(self, node)
            self.known[node] = found
        return found

    def body(self, binder: Node, value: Value) -> Value:
        """The body of a binder, with `value` for its variable."""
        assert binder.variable
        return Scope(self.run, {binder.variable: value}, self).value(binder.args[0])

    def truth(self, node: Node) -> Truth:
        found: Truth = self.value(node)
        return found

    def decide(self, node: Node) -> bool:
        truth = self.truth(node)
        if truth not in (Truth.TRUE, Truth.FALSE):
            raise Undecided("a condition is too close to call")
        return truth == Truth.TRUE

    def integer(self, node: Node) -> int:
        found = as_integer(self.value(node))
        if found is None:
            raise Undefined("an index or a size is not an integer")
        return found

    def dimensions(self, shape: Shape) -> tuple[int, int]:
        """The height and width of a matrix that is about to be made, which counts as work."""
        if shape is None:
            return 1, 1
        height, width = self.integer(shape[0]), self.integer(shape[1])
        if height < 1 or width < 1:
            raise Undefined("a size is not positive")
        self.run.spend(height * width // 4)
        return height, width


def _described(node: Node) -> str:
    return node.name if isinstance(node, Symbol) else node.op.name.lower().replace("_", " ")
