"""Applying an increasing function to both sides, to get rid of a root, a log or an exponential."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, permutations

from derive.prove.algebra.polynomial import Rational
from derive.prove.order.formula import has_head, parts, replaced
from derive.prove.order.goal import Goal, signed
from derive.prove.order.polynomial import Monomial, Polynomial, monomial
from derive.prove.order.statements import positive
from derive.prove.summands import product_of
from derive.terms.build import add, div, exp, log, mul, neg, number, power, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Term

_WEAKLY_INCREASING = (Op.FLOOR, Op.SIGN)
_INCREASING = (Op.NORMAL_CDF, Op.NORMAL_QUANTILE, Op.ARCTAN, Op.ARCSIN, Op.LOG, Op.EXP)


def raise_to_a_power(goal: Goal) -> bool:
    """Puts a root on one side, and raises both to the power that ends it."""
    polynomial = goal.polynomial
    degrees = {
        f[0]: f[1].denominator for f in polynomial.factors if f[1] % 1 and not _is_exponential(f)
    }
    sides = {
        root: polynomial.without(
            *(k for k in polynomial.coefficients if not dict(k).get(root, 0) % 1)
        )
        for root in degrees
    }
    gains = [root for root, side in sides.items() if goal.known.is_positive(side.term, False)]
    losses = [root for root in sides if root not in gains]
    # A root that is alone on its side goes first, and one of a constant last.
    ordered = sorted(chain(*sorted((losses, gains), key=len)), key=lambda root: not root.free)
    return any(_compare_powers(sides[root], degrees[root], root, goal) for root in ordered[:2])


def _compare_powers(side: Polynomial, degree: int, root: Term, goal: Goal) -> bool:
    if len({exponent % 1 for exponent in side.in_powers_of(root)}) > 1:
        return False
    sign = goal.sign_of(side.term)
    if sign is None:
        return False
    rest = goal.polynomial.without(*side.coefficients).term
    raised = power(signed(sign, side.term), number(degree))
    return _compare(sign, rest, raised, power(signed(-sign, rest), number(degree)), goal)


def _compare(sign: int, rest: Term, side_image: Term, rest_image: Term, goal: Goal) -> bool:
    """Shows side + rest >= 0 from the images of |side| and |rest| under an increasing map."""
    if sign > 0:
        doubtful = positive(neg(rest), strict=not goal.strict)
        return goal.assuming(doubtful).follows_from(sub(side_image, rest_image))
    return goal.follows_from(rest) and goal.follows_from(sub(rest_image, side_image))


def take_logarithms(goal: Goal) -> bool:
    """Puts a product with an exponential in it on one side, and takes the log of both."""
    if any(has_head(atom, Op.LOG, Op.NORMAL_CDF) and atom.free for atom in goal.polynomial.atoms):
        return False
    for side, rest in _multiplicative_sides(goal):
        sign = goal.sign_of(side, strict=True)
        if sign is None or not goal.shows(signed(-sign, rest), strict=True):
            continue
        case = goal.assuming(positive(signed(sign, side)), positive(signed(-sign, rest)))
        gap = sub(log(signed(sign, side)), log(signed(-sign, rest)))
        if case.follows_from(signed(sign, gap)):
            return True
    return False


def _multiplicative_sides(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """The terms with one exponential factor, if no others share their sign, and the others."""
    polynomial = goal.polynomial
    groups: dict[Monomial, list[Monomial]] = {}
    for key in polynomial.coefficients:
        groups.setdefault(frozenset(filter(_is_exponential, key)), []).append(key)
    sums = {factor: add(*map(polynomial.part, keys)) for factor, keys in groups.items()}
    for sign in (1, -1):
        alike = [
            f for f, part in sums.items() if not goal.known.is_positive(signed(-sign, part), False)
        ]
        if len(alike) == 1 and alike[0]:
            yield sums[alike[0]], polynomial.without(*groups[alike[0]]).term
            return


def _is_exponential(factor: tuple[Term, Rational]) -> bool:
    atom = factor[0]
    if isinstance(atom, Apply) and atom.op == Op.POWER:
        return not isinstance(atom.args[1], Number)
    return has_head(atom, Op.EXP, Op.PRODUCT, Op.DETERMINANT, Op.GAMMA)


def exponentiate(goal: Goal) -> bool:
    """Where the logarithms have coefficients in rational proportion, takes exp of both sides."""
    scales = {
        _beside_logarithm(key)
        for key in goal.polynomial.coefficients
        if any(has_head(atom, Op.LOG) and atom.free for atom, _ in key)
    }
    if len(scales) != 1 or (scale := scales.pop()) is None:
        return False
    if not goal.known.is_positive(product_of(scale)):
        return False
    scaled = goal.known.polynomial(div(goal.term, product_of(scale)))
    logs = [key for key in scaled.coefficients if _beside_logarithm(key) == frozenset()]
    unit = min((abs(Fraction(scaled.coefficients[key])) for key in logs), default=Fraction(1))
    gains = [key for key in scaled.coefficients if scaled.coefficients[key] > 0]
    sides = (scaled.without(*scaled.without(*gains).coefficients), -scaled.without(*gains))
    left, right = (exp(mul(number(1 / unit), side.term)) for side in sides)
    return goal.follows_from(sub(left, right))


def _beside_logarithm(key: Monomial) -> Monomial | None:
    """The coefficient, if the monomial is linear in one logarithm."""
    logs = [factor for factor in key if has_head(factor[0], Op.LOG) and factor[0].free]
    return monomial(key - {*logs}) if [exponent for _, exponent in logs] == [1] else None


def compare_arguments(goal: Goal) -> bool:
    """Replaces f(u) by f(v), for an increasing f, where that cancels it and u is beyond v."""
    ops = _INCREASING if goal.strict else (*_INCREASING, *_WEAKLY_INCREASING)
    calls = [atom for atom in goal.polynomial.atoms if isinstance(atom, Apply) and atom.op in ops]
    for call, other in permutations(calls, 2):
        line = goal.polynomial.linear_in(call)
        if call.op != other.op or line is None or any(call in parts(part) for part in line):
            continue
        rest = replaced(goal.polynomial.term, {call: other})
        if (
            goal.known.is_positive(line[0], goal.strict)
            and goal.known.is_positive(rest, strict=False)
            and goal.follows_from(sub(call.args[0], other.args[0]))
        ):
            return True
    return False
