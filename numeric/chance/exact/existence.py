"""Finds the places that leave a term without a mean, however little chance lies near them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from operator import sub

from flint import arb, fmpq

from numeric.chance.exact.degrees import Degrees
from numeric.chance.exact.outcomes import Enumeration
from numeric.chance.exact.points import Numbers, at_points, generic_numbers, neighbourhood
from numeric.chance.model import is_about_laws
from numeric.chance.world import Outcome, Variable, World, by_driver
from numeric.graph import Node, Number, op_bits
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.scalars import Scalar, known_sign, sign
from numeric.scope import Scope
from numeric.truth import Divergent, Undecided

_PARTIAL = op_bits(Op.POWER, Op.LOG)
_SCALES = (1, 1, 1, 1, 30, 30, 30, 30)
_HALVINGS = 40
_SHARE = fmpq(500, 1009)  # near a half, and unlikely to hit a root


@dataclass(frozen=True)
class Existence:
    """Of a mean over the `loose` draws. Each check raises `Undefined` or `Divergent`, or passes."""

    world: World
    scope: Scope
    held: Outcome
    loose: Sequence[Variable]
    enter: Callable[[Outcome], Scope]
    most: int  # outcomes to go through

    def check_tails(self, body: Node, degree: float) -> None:
        """Of a polynomial: it is enough that it has no mean along one Student draw."""
        for variable, *followers in by_driver(self.loose) if 0 < degree < inf else ():
            if followers or not variable.seed.law or variable.seed.law.op != Op.STUDENT_LAW:
                continue
            if any(parent not in self.held for parent in self._parents()):
                return
            freedom = variable.marginal(self.scope).parameters[0]
            if not degree >= freedom:
                continue
            rest = self._outcome(generic_numbers())
            line = (self.enter({**rest, variable: fmpq(x)}) for x in range(int(degree) + 1))
            values = (entries_of(at.value(body)) for at in line)
            for order, leading in map(_leading_term, zip(*values, strict=True)):
                # At other points of the other draws, an even power may have the other sign.
                if order >= freedom and (order % 2 or len(self.loose) == 1):
                    raise Divergent(0 if order % 2 else leading)

    def check_poles(self, body: Node) -> None:
        if is_about_laws(body) or not body.op_bits & _PARTIAL:
            return
        with suppress(Undecided):
            probes = [self._outcome(numbers) for numbers in _probes()]
            for probe in probes:
                with suppress(Undecided):
                    self.enter(neighbourhood(probe, self.loose)).value(body)
            if not body.shape and self._have_joint_density():
                self._check_divisors(list(_powers(body, 1)), probes)

    def _outcome(self, numbers: Numbers) -> Outcome:
        points = Enumeration(self.world, self.scope, at_points(numbers), self.most)
        return points.extended(self.held, self.loose)[0][1]

    def _parents(self) -> list[Variable]:
        return [parent for own in self.loose for parent in self.world.parents(self.scope, own)]

    def _have_joint_density(self) -> bool:
        return len(by_driver(self.loose)) == len(self.loose) and not self._parents()

    def _check_divisors(self, powers: list[tuple[Node, int]], probes: list[Outcome]) -> None:
        """Where a polynomial changes its sign, its reciprocal cannot be integrated."""
        continuous = [variable for variable in self.loose if not variable.is_discrete]
        seeds = frozenset(variable.seed.symbol for variable in continuous)
        points = [{**probes[0], **{v: probe[v] for v in continuous}} for probe in probes]
        for place, (base, exponent) in enumerate(powers):
            divisor = base.args[0] if base.op == Op.ABS else base
            if exponent >= 0 or not 0 < Degrees(self.world, self.scope, seeds).of(divisor) < inf:
                continue
            others = (other**count for other, count in powers[:place] + powers[place + 1 :])
            rest = Node(Op.MUL, Number(1), *others)
            box = self._around_root(divisor, points, continuous)
            if box is None or not (side := known_sign(self.enter(box).value(rest))):
                continue
            if exponent % 2 and divisor is base:
                raise Divergent(0, "a divisor passes through zero")
            if not self.world.model.reads(rest):
                raise Divergent(side, "a divisor passes through zero")

    def _around_root(
        self, divisor: Node, points: Sequence[Outcome], moving: Sequence[Variable]
    ) -> Outcome | None:
        """A small box in which the divisor has both signs."""

        def side(point: Outcome) -> int | None:
            return known_sign(self.enter(point).value(divisor))

        ends = {side(point): point for point in points}
        if 1 not in ends or -1 not in ends:
            return None
        for _ in range(_HALVINGS):
            between = {v: ends[1][v] + _SHARE * (ends[-1][v] - ends[1][v]) for v in moving}
            point = {**ends[1], **between}
            ends[side(point)] = point
        box: dict[Variable, Scalar] = {v: arb(ends[1][v]).union(arb(ends[-1][v])) for v in moving}
        return neighbourhood({**ends[1], **box}, moving)


def _probes() -> Iterator[Numbers]:
    yield lambda _: fmpq(1, 3)  # each count at its least, which a divisor most often forgets
    yield from (generic_numbers(seed, scale) for seed, scale in enumerate(_SCALES))


def _powers(node: Node, exponent: int) -> Iterator[tuple[Node, int]]:
    """The node to that power, as a product of whole powers."""
    count = node.args[1] if node.op == Op.POWER else None
    if node.op == Op.MUL:
        for factor in node.args:
            yield from _powers(factor, exponent)
    elif isinstance(count, Number) and count.value.q == 1:
        yield from _powers(node.args[0], exponent * int(count.value))
    else:
        yield node, exponent


def _leading_term(values: Sequence[Scalar]) -> tuple[int, int]:
    """The degree and the leading sign of the polynomial with these values at 0, 1, 2 and so on."""
    order, leading, differences = 0, 0, list(values)
    for step in range(1, len(values)):
        differences = list(map(sub, differences[1:], differences))
        if side := sign(differences[0]):
            order, leading = step, side
    return order, leading
