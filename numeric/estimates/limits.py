"""Limits, by evaluating extremely near the point at a precision that survives the cancellation."""

from collections.abc import Callable
from itertools import pairwise
from math import log
from operator import sub

from flint import arb, ctx, fmpq

from numeric.estimates.extrapolation import at_zero, common_sign, distance
from numeric.graph import Node
from numeric.infinities import endpoint
from numeric.matrices import entrywise
from numeric.scope import Scope
from numeric.truth import Divergent, NoValue, Undecided, Undefined
from numeric.values import Value, size_of, within

Approach = Callable[[fmpq], Value]  # the body, ever nearer its limit as the argument grows

_PRECISION = 4096
# Both parities and unrelated digits, so that an oscillation is not sampled in step with itself.
_FAR = (fmpq(3**40), fmpq(2 * 7**45), fmpq(11**74), fmpq(4 * 13**138))
_NEAR = tuple(fmpq(n) for n in (8, 12, 16, 24, 32, 48, 64, 96))
_SETTLED = 1e-5


def sequence_limit(scope: Scope, node: Node) -> Value:
    fresh = scope.afresh()
    return _limit(scope, lambda n: fresh.body(node, n))


def limit_at(scope: Scope, node: Node, sides: tuple[int, ...]) -> Value:
    fresh = scope.afresh()
    point = endpoint(scope, node.args[1])
    if isinstance(point, Divergent):
        direction = point.sign
        return _limit(scope, lambda n: fresh.body(node, direction * n * fmpq(18, 17)))

    def from_side(side: int) -> Value | NoValue:
        try:
            return _limit(scope, lambda n: fresh.body(node, fresh.value(node.args[1]) + side / n))
        except (Divergent, Undefined) as failure:
            return failure

    found = [from_side(side) for side in sides]
    # At the edge of the body's domain, a limit is from the side that there is.
    defined = [value for value in found if not isinstance(value, Undefined)] or found
    return _joined(defined[0], defined[-1])


def _joined(above: Value | NoValue, below: Value | NoValue) -> Value:
    if isinstance(above, Undefined):
        raise above
    if isinstance(above, Divergent) or isinstance(below, Divergent):
        signs = {side.sign if isinstance(side, Divergent) else 0 for side in (above, below)}
        raise Divergent(signs.pop() if len(signs) == 1 else 0)
    gap = distance(above, below)
    if gap > 10 * _SETTLED * max(size_of(above), arb(1)):
        raise Divergent(0)
    return within(above, gap)


def _limit(scope: Scope, approach: Approach) -> Value:
    scope.run.estimated = True
    spent = scope.run.work
    with ctx.workprec(_PRECISION):
        try:
            values = [approach(n) for n in _FAR]
        except Undecided:
            values = []
    if values:
        scope.run.spend(20 * (scope.run.work - spent))  # long numbers take longer
        return _read_off(values)
    # The body cannot be evaluated far out, as with a sum of n terms.
    return _extrapolated([1 / n for n in _NEAR], [approach(n) for n in _NEAR])


def _read_off(values: list[Value]) -> Value:
    steps = [entrywise(sub, later, earlier) for earlier, later in pairwise(values)]
    first, last = size_of(steps[0]), size_of(steps[-1])
    if last <= _SETTLED * max(size_of(values[-1]), arb(1)) and (last <= first or last < 1e-60):
        return within(values[-1], 2 * last + size_of(values[-1]) * 1e-60)
    if not all(map(_is_sharp, steps)):
        raise Undecided("a limit is lost in rounding")
    direction = common_sign(steps)
    if direction and last >= first * 0.9:
        raise Divergent(direction)
    if not direction and last >= first * 0.01:
        raise Divergent(0)
    return _extrapolated([fmpq(10**9, round(10**9 * log(int(n)))) for n in _FAR], values)


def _is_sharp(value: Value) -> bool:
    return bool(distance(value, value) <= size_of(value) * 1e-3)


def _extrapolated(steps: list[fmpq], values: list[Value]) -> Value:
    """The limit of values that are smooth in the step, as the step goes to 0."""
    best = at_zero(steps, values)
    error = 2 * max(
        distance(best, at_zero(steps[1:], values[1:])),
        distance(best, at_zero(steps[:-1], values[:-1])),
    )
    if not error <= _SETTLED * max(size_of(best), size_of(values[0])):
        raise Undecided("a limit is approached too slowly to estimate")
    return within(best, error + size_of(best) * 1e-12)
