"""A polynomial cannot stand for a function that is integrated over an infinite range."""

from fractions import Fraction

from numeric.graph import Node, inner, is_infinite, parts, rewrite
from numeric.ops import Op


def damped(root: Node) -> Node:
    """Each such function f becomes f(x) exp(-|x|²/2) throughout, which is as arbitrary as f."""
    functions = {
        call.args[0]
        for node in parts(root)
        if node.op == Op.INTEGRAL and any(map(is_infinite, node.args[1:]))
        for call in parts(node.args[0])
        if call.op == Op.CALL
    }

    def with_envelope(node: Node) -> Node:
        if node.op != Op.CALL or node.args[0] not in functions:
            return node
        squares = Node(Op.ADD, *(inner(argument, argument) for argument in node.args[1:]))
        return node * Node(Op.EXP, squares * Fraction(-1, 2))

    return rewrite(root, with_envelope) if functions else root
