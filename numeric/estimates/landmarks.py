"""Where to cut an integral: at the kinks and jumps of its integrand, and at its peak."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from math import inf, isfinite, nan

from flint import arb

from numeric.graph import Node, Number, parts
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.scalars import as_float
from numeric.scope import Scope
from numeric.truth import NoValue, TooMuchWork
from numeric.values import size_of

_CELLS = 47
_OFFSETS = (1e-9, 0.03, 0.11, 0.31, 0.61, 1.01, 1.7, 2.7, 4.3, 7.1, 12.1, 23.0, 61.0, 307.0, 1e4)


def switches(integral: Node) -> Iterator[Node]:
    """Terms whose change of sign makes the integrand change its formula, or pass a pole."""
    for node in parts(integral.args[0]):
        if integral.variable not in node.free:
            continue
        match node.op:
            case Op.ABS | Op.SIGN:
                yield node.args[0]
            case Op.POWER if isinstance(node.args[1], Number) and node.args[1].value < 0:
                yield from _factors(node.args[0])
            case Op.FLOOR:
                yield Node(Op.SIN, node.args[0] * Node(Op.PI))
            case Op.LT | Op.LE | Op.MAXIMUM | Op.MINIMUM:
                yield from (left - right for left, right in combinations(node.args, 2))


def _factors(node: Node) -> Iterator[Node]:
    if node.op in (Op.MUL, Op.POWER):
        for factor in node.args if node.op == Op.MUL else node.args[:1]:
            yield from _factors(factor)
    else:
        yield node


def landmarks(scope: Scope, integral: Node, low: float, high: float) -> list[float]:
    """Points strictly between `low` and `high`, in ascending order."""
    grid = _grid(low, high)
    found = [
        round(root, 13)
        for switch in switches(integral)
        for root in _roots(_entries(scope, integral, switch), grid)
    ]
    if not isfinite(high - low):
        found += _peak(lambda x: _height(scope, integral, x), grid)
    kept: list[float] = []
    for point in sorted(found):
        if min(point - (kept[-1] if kept else low), high - point) > 1e-11 * (1 + abs(point)):
            kept.append(point)
    return kept or ([0.0] if (low, high) == (-inf, inf) else [])


def _grid(low: float, high: float) -> list[float]:
    if isfinite(high - low):
        shares = [1e-9, *(cell / _CELLS for cell in range(1, _CELLS)), 1 - 1e-9]
        return [low + share * (high - low) for share in shares]
    anchor = low if isfinite(low) else high if isfinite(high) else 0.0
    points = sorted(anchor + side * offset for offset in _OFFSETS for side in (-1, 1))
    return [point for point in points if low < point < high]


def _entries(scope: Scope, integral: Node, switch: Node) -> Callable[[float], list[float]]:
    probe = Node(Op.INTEGRAL, switch, variable=integral.variable)

    def entries(x: float) -> list[float]:
        try:
            return [as_float(entry) for entry in entries_of(scope.body(probe, arb(x)))]
        except TooMuchWork:
            raise
        except NoValue:
            return []

    return entries


def _roots(entries: Callable[[float], list[float]], grid: list[float]) -> Iterator[float]:
    for (left, before), (right, after) in pairwise((x, entries(x)) for x in grid):
        for index, (a, b) in enumerate(zip(before, after, strict=False)):
            if (a < 0) != (b < 0):
                yield _crossing(lambda x, at=index: [*entries(x)[at:], nan][0], left, right)  # type: ignore[misc]


def _crossing(function: Callable[[float], float], left: float, right: float) -> float:
    """Where a function changes sign between two points, by the Illinois method."""
    at_left, at_right = function(left), function(right)
    for _ in range(70):
        if at_right == 0 or abs(right - left) <= 1e-15 * abs(right):
            break
        secant = right - at_right * (right - left) / ((at_right - at_left) or nan)
        middle = secant if min(left, right) <= secant <= max(left, right) else (left + right) / 2
        at_middle = function(middle)
        if (at_middle < 0) != (at_right < 0):
            left, at_left = right, at_right
        else:
            at_left /= 2
        right, at_right = middle, at_middle
    return right


def _height(scope: Scope, integral: Node, x: float) -> arb:
    """Balls do not underflow, so even the far tail of a narrow bump points towards it."""
    try:
        return size_of(scope.body(integral, arb(x)))
    except TooMuchWork:
        raise
    except NoValue:
        return arb(0)


def _peak(height: Callable[[float], arb], grid: list[float]) -> list[float]:
    coarse = grid[::2]
    heights = list(map(height, coarse))
    best = heights.index(max(heights)) if heights else 0
    if best in (0, len(coarse) - 1):
        return []
    points, heights = coarse[best - 1 : best + 2], heights[best - 1 : best + 2]
    for _ in range(30):
        if min(heights) > heights[1] / 8:
            break
        side = 0 if points[1] - points[0] > points[2] - points[1] else 2
        point = (points[1] + points[side]) / 2
        found = height(point)
        if found > heights[1]:
            points[2 - side], heights[2 - side], side = points[1], heights[1], 1
        points[side], heights[side] = point, found
    return [points[1]]
