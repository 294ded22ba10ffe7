"""Integrals by double-exponential quadrature, which bears singular ends and infinite ranges."""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import count, pairwise
from math import cosh, inf, isnan, pi, sinh

from flint import arb, ctx, fmpq

from numeric.estimates.extrapolation import common_sign, distance, plus, scaled
from numeric.estimates.landmarks import landmarks, switches
from numeric.graph import Node
from numeric.infinities import endpoint
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.scalars import Dual, Scalar, as_float, known_sign, plain, rational
from numeric.scope import Scope
from numeric.truth import Divergent, NoValue, TooMuchWork, Undecided, Undefined
from numeric.values import Value, size_of, within

Stretched = Callable[[float], Value]  # the integrand in t, where it dies off doubly exponentially

_SHIFT = 0.0137  # keeps nodes off round points, where an integrand may be 0/0
_FIRST_STEP = 0.5
_HALVINGS = 7
_FURTHEST = 7.5
_SETTLED = 1e-6
_LUCK = 1e-7  # the most relative error that is put down to luck
_NUDGE = fmpq(1, 10**11)  # past the error in the place of a cut
_NEGLIGIBLE = 1e-13


def integral(scope: Scope, node: Node) -> Value:
    scope.run.estimated = True
    ends = [endpoint(scope, bound) for bound in node.args[1:]]
    places = [end.sign * inf if isinstance(end, Divergent) else as_float(end) for end in ends]
    if isnan(places[1] - places[0]):
        raise Undecided("both bounds of an integral are beyond reach")
    orientation = 1 if places[0] <= places[1] else -1
    low, high = ends[::orientation]
    cuts = [rational(cut, 10**13) for cut in landmarks(scope, node, *sorted(places))]
    cuts = [_following(scope, node, cut) for cut in cuts]
    pieces, divergences = [], set()
    for start, stop in pairwise([low, *cuts, high]):
        try:
            pieces.append(_trapezoid(_stretched(scope, node, start, stop)))
        except Divergent as divergence:
            divergences.add(divergence.sign * orientation)
    if divergences:
        raise Divergent(divergences.pop() if len(divergences) == 1 else 0)
    return scaled(reduce(plus, pieces), orientation)


def _following(scope: Scope, node: Node, cut: fmpq) -> Scalar:
    """The cut with its own derivatives, since a jump that moves adds a term to a derivative."""
    for switch in switches(node):
        at = partial(scope.body, Node(Op.INTEGRAL, switch, variable=node.variable))
        try:
            below, above = (entries_of(at(cut + side * _NUDGE)) for side in (-1, 1))
        except Undefined:
            continue
        for entry, (before, after) in enumerate(zip(below, above, strict=True)):
            if type(before) is Dual and known_sign(before) != known_sign(after):
                rate, place = plain(after - before) / (2 * _NUDGE), cut
                for _ in range(scope.depth):  # each of Newton's steps gains one order
                    gap = entries_of(at(place))[entry]
                    place -= (gap - plain(gap)) * (1 / rate)
                return place
    return cut


def _stretched(scope: Scope, node: Node, low: Scalar, high: Scalar) -> Stretched:
    def on_half_line(t: float) -> Value:
        reach, weight = _half_line_node(t, ctx.prec)
        x = low + reach if isinstance(high, Divergent) else high - reach
        return scaled(scope.body(node, x), weight)

    def on_interval(t: float) -> Value:
        share, weight = _interval_node(t, ctx.prec)
        width = high - low
        x = low + width * share if t < 0 else high - width * share
        return scaled(scope.body(node, x), width * weight)

    endless = isinstance(low, Divergent) or isinstance(high, Divergent)
    return on_half_line if endless else on_interval


@lru_cache(maxsize=2048)
def _half_line_node(t: float, _precision: int) -> tuple[arb, arb]:
    """Its distance from the finite end, and its weight."""
    reach = arb(pi / 2 * sinh(t)).exp()
    return reach, reach * (pi / 2 * cosh(t))


@lru_cache(maxsize=2048)
def _interval_node(t: float, _precision: int) -> tuple[arb, arb]:
    """Its distance from the nearer end, and its weight, in an interval of width 1."""
    share = 1 / (1 + arb(pi * sinh(abs(t))).exp())
    return share, share * (1 - share) * (pi * cosh(t))


def _trapezoid(term: Stretched) -> Value:
    centre = term(_SHIFT)
    before = _outwards(term, -1, size_of(centre))
    terms = [*reversed(before), centre]
    terms += _outwards(term, 1, max(map(size_of, terms)))
    start, cells, step = _SHIFT - _FIRST_STEP * len(before), len(terms) - 1, _FIRST_STEP
    cut_off = size_of(terms[0]) + size_of(terms[-1])
    total = scaled(reduce(plus, terms), arb(step))
    mass = earlier = step * sum(map(size_of, terms))
    for halving in range(_HALVINGS):
        terms = [term(start + (cell + 0.5) * step) for cell in range(cells)]
        cells, step, previous = 2 * cells, step / 2, total
        total = plus(scaled(total, arb(0.5)), scaled(reduce(plus, terms), arb(step)))
        mass = mass / 2 + step * sum(map(size_of, terms))
        error = distance(total, previous) + cut_off
        # The radii of inner estimates are in `error` too, and no halving reduces them.
        if halving and error <= _SETTLED * mass + 2 * distance(total, total):
            # Two totals can agree by luck, but a halving at best squares the relative error.
            least = min(earlier * earlier / mass, _LUCK * mass) if mass > 0 else 0
            return within(total, error + least + _NEGLIGIBLE * mass)
        earlier = error
    raise Undecided("the quadrature of an integral does not settle")


def _outwards(term: Stretched, side: int, scale: arb) -> list[Value]:
    """The terms on one side, out to where they are negligible."""
    terms: list[Value] = []
    for index in count(1):
        t = index * _FIRST_STEP
        try:
            terms.append(term(_SHIFT + side * t))
        except TooMuchWork:
            raise
        except NoValue:
            if t <= 2.5:
                raise
            break  # rounding has carried the node onto the end
        size = size_of(terms[-1])
        if t >= 1.5 and size <= _NEGLIGIBLE * scale:
            return terms
        if t > 2.5 and distance(terms[-1], terms[-1]) > size:
            terms.pop()  # all its digits are lost
            break
        scale = max(scale, size)
        if t >= _FURTHEST:
            break
    # Without the factor cosh t, a term is the integrand times its distance from the end.
    places = (_SHIFT + side * _FIRST_STEP * index for index in count(1))
    reduced = [size_of(value) / cosh(t) for value, t in zip(terms, places, strict=False)][-5:]
    direction = common_sign(terms[-5:])
    if direction and all(outer >= 0.999 * inner for inner, outer in pairwise(reduced)):
        raise Divergent(direction)
    return terms
