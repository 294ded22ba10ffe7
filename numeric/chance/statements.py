"""Statements about random terms: almost sure ones, independence, and having a law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from math import prod

from flint import arb, fmpq

from numeric.chance.densities import requirements
from numeric.chance.exact.outcomes import Enumeration, Weighted, at_points
from numeric.chance.space import key_of, space_of
from numeric.chance.world import Outcome, Variable
from numeric.graph import Node
from numeric.ops import Op
from numeric.scalars import ONE, ZERO, Scalar, blurred
from numeric.scope import Rule, Scope
from numeric.truth import Truth, Undecided, Undefined

Numbers = Callable[[Variable], fmpq]  # from which a point of each endless support is made

_NEIGHBOURHOOD = 2.0**-100


def possible_outcomes(scope: Scope, statement: Node, numbers: Numbers) -> Weighted:
    """Every outcome of the finite laws that the statement reads, at one point of the others."""
    space = space_of(scope)
    enumeration = Enumeration(space.world, scope, at_points(numbers), space.limits.outcomes)
    return enumeration.extended({}, space.needed(scope, statement))


def weakest_outcome(scope: Scope, statement: Node, numbers: Numbers) -> tuple[Truth, Outcome]:
    """The truth of an almost sure statement, with the outcome where it is least true."""
    space = space_of(scope)
    found: list[tuple[Truth, Outcome]] = []
    undefined = Undefined("it is defined on no outcome")
    for _, outcome in possible_outcomes(scope, statement, numbers):
        try:
            truth = space.enter(scope, outcome).truth(statement)
        except Undefined as failure:
            undefined = failure
            continue
        # A single point of a continuous law has no chance, but the ball around it has.
        at_a_point = truth < Truth.LIKELY and not all(v.is_discrete for v in outcome)
        if at_a_point and space.enter(scope, _neighbourhood(outcome)).truth(statement) != truth:
            raise Undecided("it fails at a single point, which has no chance")
        if truth == Truth.FALSE:
            return truth, outcome
        found.append((truth, outcome))
    if not found:
        raise undefined
    return min(found, key=lambda pair: pair[0])


def _neighbourhood(outcome: Outcome) -> Outcome:
    continuous = (variable for variable in outcome if not variable.is_discrete)
    radius = arb(_NEIGHBOURHOOD)
    return {
        **outcome,
        **{v: blurred(outcome[v], radius * (abs(outcome[v]) or 1)) for v in continuous},
    }


def _independent(scope: Scope, node: Node) -> Truth:
    space = space_of(scope)
    drivers = [{variable.driver for variable in space.needed(scope, arg)} for arg in node.args]
    if sum(map(len, drivers)) == len(set().union(*drivers)):
        return Truth.TRUE
    joint: defaultdict[tuple[Hashable, ...], Scalar] = defaultdict(lambda: ZERO)
    margins: list[defaultdict[Hashable, Scalar]] = [defaultdict(lambda: ZERO) for _ in node.args]
    for weight, outcome in space.exact_outcomes(scope, {}, space.needed(scope, *node.args)):
        at = space.at(scope, outcome)
        keys = tuple(key_of(at.value(arg)) for arg in node.args)
        joint[keys] += weight
        for margin, key in zip(margins, keys, strict=True):
            margin[key] += weight
    factorises = all(
        weight == prod((margin[key] for margin, key in zip(margins, keys, strict=True)), start=ONE)
        for keys, weight in joint.items()
    )
    return Truth.TRUE if factorises else Truth.FALSE


def _has_law(scope: Scope, node: Node) -> Truth:
    """Of a continuous law; that of a discrete one has been restated as equal chances."""
    from numeric.chance.bounds import enclosures, law_test

    space, (term, law, *conditions) = space_of(scope), node.args
    for requirement in requirements(law):
        if not space.world.model.reads(requirement) and scope.truth(requirement) == Truth.FALSE:
            raise Undefined("the parameters of the law are out of range")
    views = law_test.views(term, law)
    nodes = [*conditions, *(part for view in views for part in (view.term, *view.law.args))]
    with space.batch(scope, {}) as empty:
        variables = space.needed(scope, *nodes)
        batch = enclosures.sampled(empty, variables, space.limits, *nodes, by_cells=False)
        space.methods.enclosed = space.methods.simulated = True
        for view in views:
            if rejection := law_test.rejection(batch, view, tuple(conditions)):
                space.methods.rejection = rejection
                return Truth.FALSE
    scope.run.resolution = max(scope.run.resolution, law_test.resolution(batch))
    return Truth.LIKELY


def _average(scope: Scope, node: Node) -> Scalar:
    return space_of(scope).value(scope, node)


RULES: dict[Op, Rule] = {
    Op.EXPECTATION: _average,
    Op.MEDIAN: _average,
    Op.INDEPENDENT: _independent,
    Op.HAS_LAW: _has_law,
}
