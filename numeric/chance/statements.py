"""Statements about random terms: almost sure ones, independence, and having a law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from math import prod

from numeric.chance.densities import requirements
from numeric.chance.exact.outcomes import Enumeration, Weighted
from numeric.chance.exact.points import Numbers, at_points, neighbourhood
from numeric.chance.space import key_of, space_of
from numeric.chance.world import Outcome
from numeric.graph import Node
from numeric.ops import Op
from numeric.scalars import ONE, ZERO, Scalar
from numeric.scope import Rule, Scope
from numeric.truth import Truth, Undecided, Undefined


def possible_outcomes(scope: Scope, statement: Node, numbers: Numbers) -> Weighted:
    """Every outcome of the finite laws that the statement reads, at one point of the others."""
    space = space_of(scope)
    enumeration = Enumeration(space.world, scope, at_points(numbers), space.limits.outcomes)
    return enumeration.extended({}, space.needed(scope, statement))


def weakest_outcome(scope: Scope, statement: Node, numbers: Numbers) -> tuple[Truth, Outcome]:
    """The truth of an almost sure statement, with the outcome where it is least true."""
    space = space_of(scope)
    found: list[tuple[Truth, Outcome]] = []
    cause = "it is defined on no outcome"
    for _, outcome in possible_outcomes(scope, statement, numbers):
        try:
            truth = space.enter(scope, outcome).truth(statement)
        except Undefined as failure:
            cause = str(failure)  # the exception would keep every frame alive
            continue
        at_a_point = truth < Truth.LIKELY and not all(v.is_discrete for v in outcome)
        around = space.enter(scope, neighbourhood(outcome, outcome)) if at_a_point else None
        if around and around.truth(statement) != truth:
            raise Undecided("it fails at a single point, which has no chance")
        if truth == Truth.FALSE:
            return truth, outcome
        found.append((truth, outcome))
    if not found:
        raise Undefined(cause)
    return min(found, key=lambda pair: pair[0])


def _independent(scope: Scope, node: Node) -> Truth:
    space = space_of(scope)
    each = [space.needed(scope, arg) for arg in node.args]
    drivers, tilt_of = [{variable.driver for variable in own} for own in each], space.world.tilt_of
    is_tilted = tilt_of(space.needed(scope, *node.args)) and not any(map(tilt_of, each))
    if not is_tilted and sum(map(len, drivers)) == len(set().union(*drivers)):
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
        kept = batch.thinned(space.limits.seed + 1)
        for view in views:
            if rejection := law_test.rejection(batch, view, tuple(conditions), kept):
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
