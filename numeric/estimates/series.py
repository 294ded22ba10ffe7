"""Infinite sums: added up where the terms die quickly, otherwise by Levin's transform."""

from collections.abc import Callable
from itertools import accumulate
from math import comb

from flint import arb, fmpq

from numeric.estimates.extrapolation import common_sign, distance, plus
from numeric.functions import exp
from numeric.graph import Node
from numeric.infinities import endpoint
from numeric.matrices import dot, entrywise
from numeric.ops import Op
from numeric.scalars import ONE, Scalar, divide, reciprocal
from numeric.scope import Scope
from numeric.truth import Divergent, Undecided, Undefined
from numeric.values import Value, size_of, within

Terms = Callable[[int], Value]  # counted from 0

_LENGTHS = (64, 256, 1024)
_FAR = (2**30, 2**45 + 1, 2**60, 2**75 + 1)
_NEGLIGIBLE = 1e-14
_SETTLED = 1e-9


def series(scope: Scope, node: Node) -> Value:
    scope.run.estimated = True
    endless = [isinstance(endpoint(scope, bound), Divergent) for bound in node.args[1:]]
    if endless == [True, True]:
        upward = _sum(lambda k: scope.body(node, fmpq(k)))
        return plus(upward, _sum(lambda k: scope.body(node, fmpq(-1 - k))))
    start, step = scope.integer(node.args[2 if endless[0] else 1]), -1 if endless[0] else 1
    return _sum(lambda k: scope.body(node, fmpq(start + step * k)))


def infinite_product(scope: Scope, node: Node) -> Value:
    body, *bounds = node.args
    try:
        return exp(series(scope, Node(Op.SUM, Node(Op.LOG, body), *bounds, variable=node.variable)))
    except Divergent as divergence:
        if divergence.sign < 0:
            return fmpq(0)
        raise


def _sum(term: Terms) -> Value:
    _refuse_divergent(term)
    terms: list[Value] = []
    for length in _LENGTHS:
        terms += [
            entrywise(lambda entry: entry * arb(1), term(k)) for k in range(len(terms), length)
        ]
        sums = list(accumulate(terms, plus))
        scale = max(map(size_of, sums))
        tail = length * max(map(size_of, terms[-length // 8 :]))
        if tail <= _NEGLIGIBLE * scale and (scale > 0 or length == _LENGTHS[-1]):
            return within(sums[-1], tail + _NEGLIGIBLE * scale)
        accelerated = _accelerated(terms, sums)
        if accelerated is not None:
            return accelerated
    raise Undecided("a series converges too slowly to estimate")


def _refuse_divergent(term: Terms) -> None:
    """A series diverges if its terms do not shrink, or keep one sign and outweigh 1/k."""
    try:
        far = [term(k) for k in _FAR]
    except Undecided:
        return
    sizes, direction = list(map(size_of, far)), common_sign(far)
    if not all(distance(value, value) < size for value, size in zip(far, sizes, strict=True)):
        return
    if direction:
        sizes = [size * k for size, k in zip(sizes, _FAR, strict=True)]
    if min(sizes[2:]) >= 0.999 * sizes[0]:
        raise Divergent(direction)


def _accelerated(terms: list[Value], sums: list[Value]) -> Value | None:
    def transformed(end: int, order: int) -> Value:
        window = slice(end - order, end)
        return entrywise(
            lambda *entries: _levin(end - order, entries[:order], entries[order:]),
            *terms[window],
            *sums[window],
        )

    try:
        best, rival = transformed(len(terms), 14), transformed(len(terms) * 3 // 4, 12)
    except (Undecided, Undefined):
        return None
    error = 100 * distance(best, rival)
    if not error <= _SETTLED * size_of(best):
        return None
    return within(best, error + _NEGLIGIBLE * size_of(best))


def _levin(start: int, terms: tuple[Scalar, ...], sums: tuple[Scalar, ...]) -> Scalar:
    """The u transform, which takes the remainder after term k to be about k times that term."""
    order = len(terms) - 1
    weights = [
        (-1) ** j * comb(order, j) * (start + j + 1) ** (order - 2) * reciprocal(term)
        for j, term in enumerate(terms)
    ]
    return divide(dot(weights, sums), dot(weights, [ONE] * len(weights)))
