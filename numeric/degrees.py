"""Whether a node is a polynomial in some symbols, or analytic, as far as its form shows."""

from collections.abc import Set
from math import inf

from numeric.graph import Node, Number, Symbol, op_bits
from numeric.ops import Op

_ADDITIVE = frozenset({Op.ADD, Op.BESIDE, Op.ABOVE, Op.EQ, Op.LE})
_MULTIPLICATIVE = frozenset({Op.MUL, Op.MATMUL, Op.KRONECKER})
_LINEAR_IN_FIRST = frozenset(
    {
        *(Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAGONAL_MATRIX, Op.ROW, Op.MEMBER, Op.CALL),
        *(Op.SUM, Op.STACK, Op.INTEGRAL, Op.FOR_ALL),
    }
)
_ANALYTIC = op_bits(
    *(Op.NUMBER, Op.SYMBOL, Op.PI, Op.ADD, Op.MUL, Op.POWER, Op.EXP, Op.SIN, Op.COS),
    *(Op.IDENTITY, Op.ONES, Op.ZEROS, Op.MATMUL, Op.TRANSPOSE, Op.INVERSE, Op.TRACE),
    *(Op.DETERMINANT, Op.DERIVATIVE),
)
_POWER = op_bits(Op.POWER)


def is_analytic(node: Node) -> bool:
    """Whether it has no corner and no branch, but at most poles."""
    return not node.op_bits & ~_ANALYTIC and not _has_root(node, set())


def _has_root(node: Node, seen: set[Node]) -> bool:
    """A root that is squared at once, as in a squared norm, does not count."""
    if not node.op_bits & _POWER or node in seen:
        return False
    seen.add(node)
    if node.op is Op.POWER:
        base, exponent = node.args
        is_whole = isinstance(exponent, Number) and exponent.value.q == 1
        return not is_whole or _has_root(under_square(node) or base, seen)
    return any(_has_root(arg, seen) for arg in node.args)


def under_square(power: Node) -> Node | None:
    """The `a` of `(a ** (1/2)) ** 2`."""
    base, exponent = power.args
    if base.op is power.op and isinstance(exponent, Number) and exponent.value == 2:
        inner, root = base.args
        if isinstance(root, Number) and 2 * root.value == 1:
            return inner
    return None


def _as_natural_power(power: Node) -> tuple[Node, float]:
    base, exponent = power.args
    if squared := under_square(power):
        return squared, 1
    if isinstance(exponent, Number) and exponent.value.q == 1 and 0 < exponent.value < 100:
        return base, int(exponent.value)
    return base, inf


def degree(root: Node, symbols: Set[Symbol]) -> float:
    """An upper bound on the degree; infinite for what may be no polynomial."""
    return _Degrees(symbols).of(root)


class _Degrees:
    def __init__(self, symbols: Set[Symbol]) -> None:
        self._symbols = symbols
        self._found: dict[Node, float] = {}

    def of(self, node: Node) -> float:
        if node.free.isdisjoint(self._symbols):
            return 0
        if node not in self._found:
            self._found[node] = 1 if node in self._symbols else self._of_operation(node)
        return self._found[node]

    def _of_operation(self, node: Node) -> float:
        if node.op in _ADDITIVE:
            return max(map(self.of, node.args))
        if node.op in _MULTIPLICATIVE:
            return sum(map(self.of, node.args))
        if node.op in _LINEAR_IN_FIRST and not any(map(self.of, node.args[1:])):
            return self.of(node.args[0])
        if node.op == Op.POWER:
            base, count = _as_natural_power(node)
            return self.of(base) * count if self.of(base) else inf
        if node.op == Op.DERIVATIVE and node.variable:
            body, point = node.args
            if self.of(point) == 0:
                return self.of(body)
            if self.of(point) == 1:
                return max(degree(body, {*self._symbols, node.variable}) - 1, 1)
        return inf
