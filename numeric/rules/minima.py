"""Minima and minimisers: exact over finite sets and for quadratics, otherwise by local search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod
from random import Random

from flint import arb, fmpq

from numeric import functions, linear
from numeric.degrees import degree
from numeric.estimates.extrapolation import distance
from numeric.graph import Node, Symbol, parts
from numeric.matrices import Matrix, dot
from numeric.ops import Op
from numeric.sampling.layout import Layout
from numeric.sampling.moves import descend
from numeric.sampling.roles import Kind, conjuncts
from numeric.sampling.stage import Stage
from numeric.sampling.tape import Spread, Style, Tape
from numeric.scalars import ONE, ZERO, Dual, Scalar, as_float, sign
from numeric.scope import Rule, Scope
from numeric.truth import Divergent, NoValue, TooMuchWork, Truth, Undecided, Undefined, Unmet
from numeric.values import Value, size_of, within

_MOST_CANDIDATES = 5000
_STARTS = (Spread.GENERIC, Spread.WIDE, Spread.ROUND, Spread.SMALL, Spread.POSITIVE) * 4
_DESCENTS = 3
_STEPS_PER_ENTRY = 220


@dataclass(frozen=True)
class Minimum:
    value: Scalar
    point: Value | None  # None if there are several


@dataclass(frozen=True)
class Programme:
    variable: Symbol
    objective: Node
    stage: Stage  # draws feasible points

    @staticmethod
    def of(binder: Node) -> "Programme":
        assert binder.variable
        objective, condition = binder.args[0].args
        return Programme(
            binder.variable, objective, Stage.of(binder.variable, conjuncts(condition))
        )

    @property
    def is_quadratic(self) -> bool:
        linear_only = self.stage.kinds <= {Kind.LINEAR_EQUATION}
        return linear_only and degree(self.objective, {self.variable}) <= 2

    @property
    def is_discrete(self) -> bool:
        return bool(self.stage.kinds & {Kind.INTEGER, Kind.ONE_OF})

    def height(self, scope: Scope, point: Value) -> Scalar:
        return scope.bind({self.variable: point}).value(self.objective)


def _minimum(scope: Scope, node: Node) -> Minimum:
    programme = Programme.of(node)
    layout = Layout.of(programme.variable, scope)
    if programme.is_quadratic:
        return _of_quadratic(scope, programme, layout)
    sets = [domain.members() for domain in programme.stage.domains(scope, layout)]
    finite = [members[: _MOST_CANDIDATES + 1] for members in sets if members is not None]
    if len(finite) == len(sets) and prod(map(len, finite)) <= _MOST_CANDIDATES:
        points = (layout.value([ONE * entry for entry in entries]) for entries in product(*finite))
        return _among(scope, programme, node.args[0].args[1], points)
    return _searched(scope, programme, layout)


def _among(scope: Scope, programme: Programme, condition: Node, points: Iterator[Value]) -> Minimum:
    feasible = [p for p in points if scope.bind({programme.variable: p}).decide(condition)]
    if not feasible:
        raise Undefined("it minimises over no values")
    heights = [programme.height(scope, point) for point in feasible]
    least = reduce(functions.minimum, heights)
    best = [p for p, h in zip(feasible, heights, strict=True) if h is least or not sign(h - least)]
    return Minimum(least, best[0] if len(best) == 1 else None)


def _of_quadratic(scope: Scope, programme: Programme, layout: Layout) -> Minimum:
    """Reads the coefficients off values, within the flat that the constraints leave."""
    origin, basis = _flat(scope, programme, layout)

    def point(coordinates: list[Scalar]) -> Value:
        rows = zip(origin, *basis, strict=True)
        return layout.value([start + dot(row, coordinates) for start, *row in rows])

    def height(*axes: int) -> Scalar:
        return programme.height(scope, point([fmpq(axes.count(i)) for i in range(len(basis))]))

    if not basis:
        return Minimum(height(), point([]))
    span, base = range(len(basis)), height()
    scope.run.spend(len(basis) ** 3 // 2)
    single = [height(i) for i in span]
    lower = [[height(i, j) - single[i] - single[j] + base for j in range(i + 1)] for i in span]
    hessian = Matrix.of_rows([[lower[max(i, j)][min(i, j)] for j in span] for i in span])
    descent = [base - single[i] + lower[i][i] * fmpq(1, 2) for i in span]
    convex = linear.definiteness(hessian, strict=False)
    if convex == Truth.FALSE:
        raise Divergent(-1)
    if convex != Truth.TRUE:
        raise Undecided("a quadratic is too nearly flat to minimise")
    best = linear.solution(hessian, descent)
    unique = linear.rank(hessian) == len(basis)
    if not unique and not _solves(hessian, best, descent):
        raise Divergent(-1)
    return Minimum(programme.height(scope, point(best)), point(best) if unique else None)


def _solves(matrix: Matrix, found: list[Scalar], target: list[Scalar]) -> bool:
    return not any(sign(dot(row, found) - b) for row, b in zip(matrix.rows(), target, strict=True))


def _flat(
    scope: Scope, programme: Programme, layout: Layout
) -> tuple[list[Scalar], list[list[Scalar]]]:
    """A feasible point, and a basis of the feasible directions."""
    origin, axes = [ZERO] * layout.count, Matrix.identity(layout.count).rows()

    def residual(entries: list[Scalar]) -> list[Scalar]:
        trying = scope.bind({programme.variable: layout.value(entries)})
        return programme.stage.residual(trying, programme.stage.roles)

    target = [-entry for entry in residual(origin)]
    if not target:
        return origin, axes
    slopes = Matrix.of_rows(
        [[r + b for r, b in zip(residual(axis), target, strict=True)] for axis in axes]
    ).transposed
    form, origin = linear.echelon(slopes), linear.solution(slopes, target)
    if len(form.pivot_columns) < len(target) and not _solves(slopes, origin, target):
        raise Undefined("it minimises over no values")
    for column, axis in enumerate(axes):
        for pivot, row in zip(form.pivot_columns, form.rows, strict=False):
            axis[pivot] = -row[column]
    return origin, [axis for column, axis in enumerate(axes) if column not in form.pivot_columns]


def _searched(scope: Scope, programme: Programme, layout: Layout) -> Minimum:
    """Believed only if two descents from different starts end at one height."""
    calls = (part for part in parts(programme.objective) if part.op is Op.CALL)
    if any(programme.variable in call.free for call in calls):
        raise Undecided("an arbitrary function has no minimum to search for")
    scope.run.estimated = True

    def measure(tape: Tape) -> float | None:
        scope.run.spend(40)
        try:
            return as_float(programme.height(scope, programme.stage.draw(scope, tape)[0]))
        except TooMuchWork:
            raise
        except (NoValue, Unmet):
            return None

    random = Random(0)
    tapes = [Tape(random, Style(spread, oddness=0.1)) for spread in _STARTS]
    starts = [(tape, height) for tape in tapes if (height := measure(tape)) is not None]
    starts = sorted(starts, key=lambda start: start[1])[: 2 * _DESCENTS : 2]
    ends = [descend(*start, measure, _STEPS_PER_ENTRY * layout.count) for start in starts]
    if len(ends) < 2:
        raise Undecided("too few feasible points of a minimisation were found")
    (best, least), (second, rival), *_ = sorted(ends, key=lambda end: end[1])
    if rival < -1e15:
        raise Divergent(-1)
    if not rival - least <= 1e-7 * max(abs(least), 1e-3):
        raise Undecided("a numeric minimisation does not settle")
    point, other = (programme.stage.draw(scope, tape.edited({}))[0] for tape in (best, second))
    value = programme.height(scope, point)
    if type(value) is Dual or programme.variable.ranges:
        raise Undecided("a numeric minimum is not differentiated")
    spread = 10 * distance(point, other) + 1e-6 * (1 + size_of(point))
    return Minimum(
        within(value, arb(10 * (rival - least) + 1e-7 * max(abs(least), 1e-3))),
        within(point, spread),
    )


def _minimiser(scope: Scope, node: Node) -> Value:
    try:
        point = _minimum(scope, node).point
    except Divergent:
        point = None
    if point is None:
        raise Divergent(0, "it has no single minimiser")
    return point


RULES: dict[Op, Rule] = {
    Op.MINIMISE: lambda scope, node: _minimum(scope, node).value,
    Op.ARGMIN: _minimiser,
}
