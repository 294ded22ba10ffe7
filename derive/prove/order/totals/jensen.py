"""Jensen's inequality: total(w f(u)) >= W f(total(w u) / W), where W = total(w) and f is convex."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from derive.prove.order.formula import is_elementary, leaves, parts, replaced
from derive.prove.order.goal import Goal
from derive.prove.order.numbers.analysis import Curve
from derive.prove.order.numbers.ranges import Bound, Interval
from derive.prove.order.polynomial import Polynomial
from derive.prove.order.statements import positive
from derive.prove.order.totals.measures import Measure, totals
from derive.terms.build import ONE, ZERO, add, div, mul, number, power
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Symbol, Term

_MOST_READINGS = 8
_LANDMARKS = (Bound(ZERO, 1, True), Bound(ONE, -1, True))


@dataclass(frozen=True)
class Reading:
    """A body as weight * function(argument)."""

    weight: Term
    function: Term  # of the variable that the readings of one body share
    argument: Term


def by_jensen(goal: Goal) -> bool:
    """Replaces totals of a convex function by the function of the mean."""
    for measure, bodies in totals(goal.polynomial.atoms, goal.known).items():
        if not measure.is_finite:
            continue
        within = goal.closing().assuming(*measure.range)
        for body, rest in _curved_parts(goal.polynomial, measure, bodies, goal):
            variable = goal.context.fresh("t")
            moments = list(totals(goal.mentioned, goal.known)[measure].values())
            readings = _readings(body, variable, moments, measure, within)
            for reading in islice(readings, _MOST_READINGS):
                if _apply(reading, variable, rest, measure, within, goal):
                    return True
    return False


def _curved_parts(
    polynomial: Polynomial, measure: Measure, bodies: dict[Term, Term], goal: Goal
) -> Iterator[tuple[Term, Term]]:
    """Each (body, rest) with polynomial = total(body) + rest: all totals that fit, then each."""
    opened = {}
    for atom, body in bodies.items():
        line = polynomial.linear_in(atom)
        if line and not measure.varies(line[0], goal.known) and leaves(body) != [body]:
            opened[atom] = mul(line[0], body), line[0]
    apart = {
        a: part for a, (part, slope) in opened.items() if opened.keys().isdisjoint(parts(slope))
    }
    groups = [list(apart)] if len(apart) > 1 else []
    for group in (*groups, *([atom] for atom in opened)):
        keys = [key for key in polynomial.coefficients if any(a in group for a, _ in key)]
        yield add(*(opened[atom][0] for atom in group)), polynomial.without(*keys).term


def _readings(
    body: Term, variable: Symbol, moments: list[Term], measure: Measure, within: Goal
) -> Iterator[Reading]:
    """Guesses, each checked to give the body back."""
    body = within.context.simplify(body)
    varying = [leaf for leaf in leaves(body) if measure.varies(leaf, within.known)]
    weights = [ONE, *(leaf for leaf in varying if within.known.is_positive(leaf, strict=False))]
    for part, value, argument in _arguments(body, variable, moments, measure, within):
        for weight in weights:
            function = replaced(replaced(body, {part: value}), {weight: ONE})
            if measure.varies(function, within.known):
                continue
            restored = mul(weight, replaced(function, {variable: argument}))
            if within.context.equal(restored, body):
                yield Reading(weight, function, argument)


def _arguments(
    body: Term, variable: Symbol, moments: list[Term], measure: Measure, within: Goal
) -> Iterator[tuple[Term, Term, Term]]:
    """Each (part of the body, that part in terms of the variable, what the variable stands for)."""
    varying = [leaf for leaf in leaves(body) if measure.varies(leaf, within.known)]
    operands = (
        part.args[0]
        for part in parts(body)
        if is_elementary(part) and part.op not in (Op.ADD, Op.MUL, Op.PI)
    )
    for part in dict.fromkeys([*varying, *operands]):
        if measure.varies(part, within.known):
            yield part, variable, part
    for leaf in varying:
        for other in varying:
            if other != leaf and within.known.is_positive(other):
                yield leaf, mul(variable, other), div(leaf, other)
    for moment in moments:
        match within.context.simplify(moment):
            case Apply(Op.POWER, (base, Number(exponent))) as argument if exponent != 0:
                yield base, power(variable, number(Fraction(1) / exponent)), argument


def _apply(
    reading: Reading, variable: Symbol, rest: Term, measure: Measure, within: Goal, goal: Goal
) -> bool:
    mass = measure.total(reading.weight)
    moment = mul(reading.weight, reading.argument)
    if not (measure.has_total(moment, goal.known) and goal.shows(mass, strict=True)):
        return False
    mean = div(measure.total(moment), mass)
    bounds = []
    for landmark in _LANDMARKS:
        gap = landmark.gap(reading.argument)
        if within.shows(gap):
            bounds.append(Bound(landmark.value, landmark.side, within.known.is_positive(gap)))
    curve = Curve(reading.function, variable, goal.closing())
    if not curve.bends(1, Interval(tuple(bounds))):
        return False
    case = goal.assuming(*(positive(bound.gap(mean), bound.strict) for bound in bounds))
    return case.follows_from(add(rest, mul(mass, curve.at(mean))))
