"""Rigorous bounds on integrals over finite ranges: coarse and slow, so kept for certifying."""

from functools import reduce
from heapq import heappop, heappush

from flint import arb, fmpq

from numeric.estimates.extrapolation import distance, plus, scaled
from numeric.graph import Node, parts
from numeric.infinities import endpoint
from numeric.ops import Op
from numeric.scalars import HALF, ONE, ZERO
from numeric.scope import Rule, Scope
from numeric.truth import Divergent, TooMuchWork, Undecided
from numeric.values import Value, size_of

_SPLITS, _NESTED_SPLITS = 200, 12
_ENOUGH = 1e-9


def _enclosed_integral(scope: Scope, node: Node) -> Value:
    """The midpoint rule with its remainder, on pieces that are split where it is largest."""
    body, variable = node.args[0], node.variable
    low, high = (endpoint(scope, bound) for bound in node.args[1:])
    if variable is None or isinstance(low, Divergent) or isinstance(high, Divergent):
        raise Undecided("an integral over an infinite range has no rigorous bound")
    for _ in range(2):
        body = Node(Op.DERIVATIVE, body, variable, shape=node.shape, variable=variable)
    curvature, length = Node(Op.INTEGRAL, body, variable=variable), high - low

    def piece(start: fmpq, share: fmpq) -> tuple[float, fmpq, fmpq, Value]:
        centre, width = start + share * HALF, length * share
        span = low + length * (centre + arb(0, 1) * share * HALF)
        try:
            try:
                remainder = scaled(scope.body(curvature, span), width * width * fmpq(1, 24))
                mean = plus(scope.body(node, low + length * centre), remainder)
            except Undecided:  # a kink: the integrand's own range still bounds its mean
                mean = scope.body(node, span)
        except TooMuchWork:
            raise
        except Undecided:
            return -float("inf"), start, share, None
        area = scaled(mean, width)
        return -float(distance(area, area)), start, share, area

    nested = any(part.op == Op.INTEGRAL for part in parts(node.args[0])) or scope.depth > 0
    pieces = [piece(ZERO, ONE)]
    for _ in range(_NESTED_SPLITS if nested else _SPLITS):
        error, start, share, area = pieces[0]
        if area is not None and -error <= _ENOUGH * size_of(area):
            break
        heappop(pieces)
        heappush(pieces, piece(start, share * HALF))
        heappush(pieces, piece(start + share * HALF, share * HALF))
    areas = [area for *_, area in pieces]
    if any(area is None for area in areas):
        raise Undecided("an integrand has no rigorous bound")
    return reduce(plus, areas)


RULES: dict[Op, Rule] = {Op.INTEGRAL: _enclosed_integral}
