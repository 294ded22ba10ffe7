"""Where an infinite value has a meaning: as a whole side, a bound or a limit point."""

from numeric.graph import Node
from numeric.ops import Op
from numeric.scalars import known_sign
from numeric.scope import Scope
from numeric.truth import Divergent, Undefined
from numeric.values import Value

_ENDLESS = frozenset(
    {
        *(Op.INFINITY, Op.SUM, Op.PRODUCT, Op.INTEGRAL, Op.MINIMISE, Op.ARGMIN),
        *(Op.LIMIT, Op.LIMIT_FROM_ABOVE, Op.LIMIT_FROM_BELOW, Op.SEQUENCE_LIMIT),
        *(Op.EXPECTATION, Op.COVARIANCE),
    }
)


def extended(scope: Scope, node: Node) -> Value | Divergent:
    """The value, or the way it diverges, which survives finite terms and non-zero factors."""
    try:
        return scope.value(node)
    except Divergent as divergence:
        if node.op in _ENDLESS:
            return divergence
    if node.op in (Op.ADD, Op.MUL) and not node.shape:
        operands = [extended(scope, arg) for arg in node.args]
        divergent = [operand for operand in operands if isinstance(operand, Divergent)]
        finite = [operand for operand in operands if not isinstance(operand, Divergent)]
        signs = list(map(known_sign, finite)) if node.op == Op.MUL else []
        if len(divergent) == 1 and all(signs):
            return Divergent(divergent[0].sign * (-1) ** signs.count(-1))
    raise Undefined("it calculates with something that diverges")


def endpoint(scope: Scope, node: Node) -> Value | Divergent:
    """A bound or a limit point, which may be ±∞ but may not merely diverge."""
    found = extended(scope, node)
    if isinstance(found, Divergent) and not found.sign:
        raise Undefined("a bound has no value")
    return found
