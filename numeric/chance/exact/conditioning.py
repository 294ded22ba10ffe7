"""What it means to know some random terms: draws to hold, an event, or a Gaussian projection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from operator import sub

from numeric import linear
from numeric.chance.exact.degrees import Degrees
from numeric.chance.exact.outcomes import echo
from numeric.chance.model import is_event
from numeric.chance.world import Outcome, Variable, World, by_driver
from numeric.graph import Node, Symbol
from numeric.matrices import Matrix, dot, entries_of
from numeric.ops import Op
from numeric.scalars import ZERO, Scalar, known_sign
from numeric.scope import Scope
from numeric.truth import Undecided, Undefined
from numeric.values import Value

_IMPOSSIBLE = "the value that is conditioned on cannot occur"
# The ends of each standard law's support; None is no end.
_SUPPORTS = {Op.GAMMA_LAW: (0, None), Op.BETA_LAW: (0, 1), Op.UNIFORM_LAW: (0, 1)}


class CannotCondition(Undecided):
    def __init__(self) -> None:
        super().__init__("the numeric side cannot condition on this continuous quantity")


@dataclass(frozen=True)
class Projection:
    """Standard Gaussians `z`, given `Az`, are `z' + P(z - z')` for a fresh `z'` and `P = A⁺A`."""

    followers: list[tuple[Variable, int, int]]  # (variable, its axis, its sign on that axis)
    leaders: list[Variable]
    matrix: Matrix
    known: list[Scalar]

    def applied(self, fresh: Outcome) -> Outcome:
        gap = [old - fresh[leader] for old, leader in zip(self.known, self.leaders, strict=True)]
        moves = [dot(row, gap) for row in self.matrix.rows()]
        return {**fresh, **{v: fresh[v] + sign * moves[axis] for v, axis, sign in self.followers}}


@dataclass(frozen=True)
class Knowledge:
    held: Outcome
    discrete: list[Node]  # terms that take their present value with a positive chance
    projection: Projection | None = None


def knowledge(
    world: World, scope: Scope, now: Outcome, conditions: Sequence[Node], needed: list[Variable]
) -> Knowledge:
    """`needed` is all that the body and the conditions depend on, parents first."""
    bare = [condition for condition in conditions if _is_bare(world, condition)]
    revealed = set(world.variables(scope, *bare))
    held: dict[Variable, Value] = {}
    for group in by_driver(needed):
        known = [variable for variable in group if variable in revealed]
        if not known or any(p not in held for v in known for p in world.parents(scope, v)):
            continue
        if len(known) == len(group):
            held.update((variable, now[variable]) for variable in group)
        elif not known[0].is_discrete:
            held.update((v, now[known[0]] * echo(scope, known[0], v)) for v in group)
    discrete: list[Node] = []
    continuous: list[Node] = []
    for condition in conditions:
        loose = [v for v in world.variables(scope, condition) if v not in held]
        if is_event(condition):
            continuous.append(condition)
        elif loose:
            (discrete if all(v.is_discrete for v in loose) else continuous).append(condition)
    if not continuous:
        return Knowledge(held, discrete)
    return _projected(world, scope, now, Knowledge(held, discrete), continuous, needed)


def _is_bare(world: World, condition: Node) -> bool:
    """Whether it shows the whole of each member that it reads."""
    if condition.op == Op.MEMBER:
        return world.model.reads(condition) == (condition,)
    return isinstance(condition, Symbol)


def _projected(
    world: World,
    scope: Scope,
    now: Outcome,
    partial: Knowledge,
    conditions: list[Node],
    needed: list[Variable],
) -> Knowledge:
    loose = [v for v in world.variables(scope, *conditions) if v not in partial.held]
    degrees = Degrees(world, scope, frozenset(variable.seed.symbol for variable in loose))
    is_plain = bool(loose) and not any(v.is_discrete or world.parents(scope, v) for v in loose)
    # An observed value makes the gap between the sides of its equation zero.
    gaps = [event.args[0] - event.args[1] for event in conditions if is_event(event)]
    terms = gaps or conditions
    if not is_plain or len(terms) < len(conditions) or max(map(degrees.of, terms)) > 1:
        raise CannotCondition
    leaders = [group[0] for group in by_driver(loose)]
    axes = {leader.driver: axis for axis, leader in enumerate(leaders)}
    followers = [
        (v, axes[v.driver], echo(scope, leaders[axes[v.driver]], v))
        for v in needed
        if v.driver in axes
    ]

    def values_at(unit: int | None) -> list[Scalar]:
        outcome = {v: ZERO + sign * (axis == unit) for v, axis, sign in followers}
        at = scope.bind(world.seed_values({**partial.held, **outcome}))
        return [entry for term in terms for entry in entries_of(at.value(term))]

    origin = values_at(None)
    columns = [list(map(sub, values_at(axis), origin)) for axis in range(len(leaders))]
    slopes = Matrix.of_rows(columns).transposed
    inverse = linear.pseudo_inverse(slopes)
    matrix = inverse @ slopes
    if gaps:
        now = dict(zip(leaders, _root(slopes, inverse, origin), strict=True))
    misses = map(sub, matrix.entries, Matrix.identity(len(leaders)).entries)
    is_partial = any(map(known_sign, misses))
    is_gaussian = all(leader.marginal(scope).op == Op.NORMAL_LAW for leader in leaders)
    if is_gaussian and (is_partial or not gaps):
        # A draw that waits for these would have to wait for the projection too.
        if world.tilt or any(p.driver in axes for v in needed for p in world.parents(scope, v)):
            raise CannotCondition
        known = [now[leader] for leader in leaders]
        return Knowledge(
            partial.held, partial.discrete, Projection(followers, leaders, matrix, known)
        )
    if is_partial:
        raise CannotCondition
    held = {v: now[leaders[axis]] * sign for v, axis, sign in followers}
    if gaps and not all(_is_in_support(v.marginal(scope).op, value) for v, value in held.items()):
        raise Undefined(_IMPOSSIBLE)
    return Knowledge({**partial.held, **held}, partial.discrete)


def _root(slopes: Matrix, inverse: Matrix, origin: list[Scalar]) -> list[Scalar]:
    """The shortest draw at which an affine map is zero."""
    root = [-dot(row, origin) for row in inverse.rows()]
    misses = (start + dot(row, root) for start, row in zip(origin, slopes.rows(), strict=True))
    if any(map(known_sign, misses)):
        raise Undefined(_IMPOSSIBLE)
    return root


def _is_in_support(law: Op, value: Scalar) -> bool:
    low, high = _SUPPORTS.get(law, (None, None))
    return (low is None or value > low) and (high is None or value < high)
