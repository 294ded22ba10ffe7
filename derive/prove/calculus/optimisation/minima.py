"""ARGMIN and MINIMISE: finding the minimiser, or confirming the one that is claimed."""

from collections.abc import Iterator
from dataclasses import replace

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.optimisation.objectives import posed, rescaled
from derive.prove.calculus.optimisation.programmes import Programme
from derive.prove.calculus.products import polynomial, products
from derive.prove.calculus.quadratics import Quadratic, is_definite
from derive.prove.calculus.roots import roots
from derive.prove.calculus.smoothness import is_defined, is_smooth
from derive.prove.conditions import (
    Declined,
    declining,
    is_near_the_claim,
    is_nonnegative,
    is_nonzero,
    is_positive,
    need,
)
from derive.prove.context import Context, rule, strategy
from derive.terms.build import (
    HALF,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    entry,
    identity,
    inverse,
    le,
    mul,
    neg,
    sub,
    times,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import apply, operations

_ATTAINED = "the minimum is attained inside the domain"


def _programmes(term: Bind, context: Context) -> Iterator[Programme]:
    """The programme as it is posed, then others with the same minimiser."""
    programme = Programme.of(*posed(term, context), context)
    for objective in rescaled(programme.objective, programme.inside):
        yield replace(programme, objective=objective)


def _of_quadratic(programme: Programme) -> Term:
    """The vertex, moved onto the affine equation A x = b if there is one."""
    x, context = programme.variable, programme.context
    quadratic = Quadratic.of(programme.objective, x, context)
    need(quadratic.is_strictly_convex(context))
    point = quadratic.vertex
    if programme.constraints:
        need(len(programme.constraints) == 1 and programme.constraints[0].op == Op.EQ)
        point = _projected(point, inverse(quadratic.hessian), programme)
    need(programme.meets(point, *programme.region))
    return point


def _projected(point: Term, metric: Term, programme: Programme) -> Term:
    x, context = programme.variable, programme.context
    excess = sub(*programme.constraints[0].args)
    need(x.shape.columns == excess.shape.columns == UNIT and is_smooth(excess, x, context))
    derivative = context.simplify(slope(excess, x, context))
    need(x not in derivative.free)
    normals = derivative if excess.shape == SCALAR else transpose(derivative)
    gram = times(transpose(normals), metric, normals)
    need(is_definite(gram, context))
    return sub(point, times(metric, normals, inverse(gram), programme.at(excess, point)))


def _soft_threshold(programme: Programme) -> Term:
    """A term w |ax + b| pulls the vertex of a parabola towards its kink, but not past it."""
    x, context = programme.variable, programme.context
    need(x.shape == SCALAR and not programme.region and not programme.constraints)
    parts = products(programme.objective, x, context)
    for part in parts:
        match part.moving:
            case Apply(Op.ABS, (line,)) if is_nonnegative(part.constant, context):
                offset, rate = polynomial(line, x, 1, context)
                parabola = Quadratic.of(add(*(p.term for p in parts if p != part)), x, context)
                need(is_nonzero(rate, context) and parabola.is_strictly_convex(context))
                kink = neg(div(offset, rate))
                gap = sub(parabola.vertex, kink)
                pull = div(mul(part.constant, apply(Op.ABS, rate)), parabola.hessian)
                kept = apply(Op.MAXIMUM, sub(apply(Op.ABS, gap), pull), ZERO)
                return add(kink, mul(apply(Op.SIGN, gap), kept))
    raise Declined


def _only_turning_point(programme: Programme) -> Term:
    """On an interval, a strict local minimum that is the only stationary point is the minimum."""
    x, context, inside = programme.variable, programme.context, programme.inside
    need(x.shape == SCALAR and not programme.constraints)
    need(is_smooth(programme.objective, x, inside))
    gradient = inside.simplify(programme.gradient)
    points = [context.simplify(root) for root in roots(gradient, x, inside)]
    need(all(is_defined(point, context) for point in points))
    points = [point for point in points if not _is_outside(point, programme)]
    need(len(points) == 1)
    (point,) = points
    doubts = [s for s in (programme.at(s, point) for s in programme.region) if not context.holds(s)]
    if doubts:
        # On an open interval a minimiser is stationary: if this point is not inside, there is none.
        need(all(isinstance(s, Apply) and s.op == Op.LT for s in programme.region))
        need(all(context.holds(replace(s, op=Op.LE)) for s in doubts if isinstance(s, Apply)))
    curvature = programme.at(inside.simplify(slope(gradient, x, inside)), point)
    need(is_positive(curvature, context.assuming(*doubts)))
    if doubts:
        context.require(_ATTAINED)
    return point


def _is_outside(point: Term, programme: Programme) -> bool:
    for statement in programme.region:
        match programme.at(statement, point):
            case Apply(Op.LT | Op.LE as op, (left, right)):
                opposite = apply(Op.LE if op == Op.LT else Op.LT, right, left)
                if programme.context.holds(opposite):
                    return True
    return False


def _of_log_determinant(programme: Programme) -> Term:
    """Over positive definite X, a log det X + tr(X⁻¹S) is least at S/a. So is its form in X⁻¹."""
    x, context, inside = programme.variable, programme.context, programme.inside
    need(x.shape != SCALAR and x.shape.is_square and not programme.constraints)
    need(programme.region == (apply(Op.POSITIVE_DEFINITE, x),))
    need(is_smooth(programme.objective, x, inside))
    gradient = mul(HALF, add(programme.gradient, transpose(programme.gradient)))
    unit = identity(x.shape.rows)
    in_covariance = times(x, gradient, x)
    for inverted, line in ((False, in_covariance), (True, neg(programme.at(gradient, inverse(x))))):
        once, twice = (programme.at(line, mul(k, unit)) for k in (ONE, TWO))
        weight = context.simplify(entry(sub(twice, once), ONE, ONE))
        scatter = context.simplify(sub(mul(weight, unit), once))
        if inside.equal(line, sub(mul(weight, x), scatter)) and is_positive(weight, context):
            if not is_definite(scatter, context):
                need(context.holds(apply(Op.POSITIVE_SEMIDEFINITE, div(scatter, weight))))
                context.require(_ATTAINED)
            return inverse(div(scatter, weight)) if inverted else div(scatter, weight)
    raise Declined


def _of_likely_points(programme: Programme) -> Term:
    point = next(filter(programme.is_solved_by, _likely_points(programme)), None)
    if point is None:
        raise Declined
    return point


def _likely_points(programme: Programme) -> Iterator[Term]:
    """The ends of an interval, or the centre of an affine constraint such as Σ pᵢ = 1."""
    x = programme.variable
    for statement in programme.region:
        if isinstance(statement, Apply) and statement.op == Op.LE and x in statement.args:
            yield from (end for end in statement.args if x not in end.free)
    if programme.constraints:
        yield _projected(zeros(x.shape), identity(x.shape.rows), programme)


_METHODS = (
    _of_quadratic,
    _soft_threshold,
    _only_turning_point,
    _of_log_determinant,
    _of_likely_points,
)


@rule("the only minimiser", Op.ARGMIN, Op.MINIMISE)
@declining
def minimise(term: Bind, context: Context) -> Term:
    need(is_near_the_claim(context))
    objective = None
    for programme in _programmes(term, context):
        objective = objective or programme.objective
        for method in _METHODS:
            point = declining(method)(programme)
            if point and programme.meets(point, *programme.holes):
                return point if term.op == Op.ARGMIN else programme.at(objective, point)
    need(term.op == Op.MINIMISE)
    return _at_an_end(next(_programmes(term, context)))


def _at_an_end(programme: Programme) -> Term:
    """A concave function on a closed interval is least at one of its ends."""
    x, context, inside = programme.variable, programme.context, programme.inside
    match programme.region:
        case Apply(Op.LE, (low, first)), Apply(Op.LE, (second, high)) if first == second == x:
            need(x.shape == SCALAR and x not in low.free | high.free)
            need(not programme.constraints and not programme.holes)
            need(is_nonnegative(sub(high, low), context))
            need(is_smooth(programme.objective, x, inside))
            need(is_nonnegative(neg(slope(programme.gradient, x, inside)), inside))
            return apply(Op.MINIMUM, *(programme.at(programme.objective, e) for e in (low, high)))
    raise Declined


def _is_found_knowing_its_sign(term: Bind, point: Term, context: Context) -> bool:
    """The sign of a sum of squares is plain as it is written, but not once multiplied out."""
    fact = le(ZERO, point) if point.shape == SCALAR else apply(Op.POSITIVE_SEMIDEFINITE, point)
    return context.holds(fact) and context.assuming(fact).equal(term, point)


@strategy("the claimed point is the only minimiser", Op.EQ)
def claimed_minimiser(statement: Apply, context: Context) -> bool:
    for term, point in (statement.args, statement.args[::-1]):
        if isinstance(term, Bind) and term.op == Op.ARGMIN and Op.ARGMIN not in operations(point):
            if point.shape.is_square and _is_found_knowing_its_sign(term, point, context):
                return True
            verdicts = (programme.is_solved_by(point) for programme in _programmes(term, context))
            return bool(declining(any)(verdicts))
    return False
