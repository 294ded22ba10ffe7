"""The sign of a product, from the signs of its factors."""

from fractions import Fraction

from derive.prove.context import Sign
from derive.prove.order.formula import has_head
from derive.prove.order.goal import Goal, signed
from derive.prove.order.statements import nonzero, positive
from derive.prove.summands import product_of
from derive.terms.build import ONE, mul, neg, number
from derive.terms.ops import Op
from derive.terms.term import Number, Term
from derive.terms.walk import subterms


def by_factors(goal: Goal) -> bool | None:
    """Drops the factors of known sign, then settles the others one by one."""
    below = [(atom, -own) for atom, own in goal.polynomial.factors if own < 0 and own % 1]
    if roots := [factor for factor in below if has_head(factor[0], Op.ADD)]:
        return goal.follows_from(mul(goal.polynomial.term, product_of(roots)))
    factors = goal.context.factors(goal.term)
    proper = [(factor, exponent) for factor, exponent in factors if not isinstance(factor, Number)]
    if [exponent for _, exponent in proper] in ([], [1]):
        return None
    direction, open_factors = 1, []
    for factor, exponent in factors:
        sign = goal.context.sign(factor)
        if goal.strict and exponent > 0 and not _is_nonzero(factor, sign, exponent, goal):
            return False
        if _is_even(exponent) or sign in Sign.POSITIVE:
            continue
        if sign in Sign.NEGATIVE:
            direction = -direction
        elif exponent > 0 and sign in Sign.NONNEGATIVE and not goal.strict:
            return _beside_a_zero(factor, factors, goal)
        else:
            open_factors.append(factor)
    return _product(direction, sorted(open_factors, key=_size), goal)


def _is_even(exponent: Fraction) -> bool:
    """Whether the power is never negative where it is defined."""
    return exponent.denominator > 1 or exponent % 2 == 0


def _is_nonzero(factor: Term, sign: Sign, exponent: Fraction, goal: Goal) -> bool:
    """An odd factor passes here, since its strict sign is shown later."""
    if sign in Sign.NONZERO or not _is_even(exponent):
        return True
    return goal.sign_of(factor, strict=True) is not None


def _beside_a_zero(factor: Term, factors: list[tuple[Term, Fraction]], goal: Goal) -> bool:
    """Where a nonnegative factor is 0 the goal holds, so the rest may take it to be positive."""
    rest = [(other, exponent) for other, exponent in factors if other != factor]
    odd = [other for other, exponent in rest if not _is_even(exponent)]
    return goal.assuming(positive(factor)).follows_from(mul(*odd))


def _product(direction: int, factors: list[Term], goal: Goal) -> bool:
    if len(factors) < 2:
        return goal.follows_from(mul(number(direction), *factors or [ONE]))
    first, *rest = factors
    if sign := goal.sign_of(first, goal.strict):
        return _product(direction * sign, rest, goal)
    if goal.strict and not goal.context.holds(nonzero(first)):
        return False
    cases = ((1, positive(first)), (-1, positive(neg(first))))
    return all(
        goal.assuming(case).follows_from(signed(direction * sign, mul(*rest)))
        for sign, case in cases
    )


def _size(term: Term) -> int:
    return sum(1 for _ in subterms(term))
