"""Solving a scalar equation for one leaf, through factors and invertible functions."""

from collections.abc import Iterator

from derive.prove.context import Context, Sign
from derive.prove.order.formula import has_head, parts
from derive.prove.order.polynomial import Polynomial
from derive.prove.order.statements import nonzero, positive
from derive.prove.summands import product_of
from derive.terms.build import ZERO, div, exp, inverse, log, neg, number, power, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Term
from derive.terms.walk import apply

_DEEPEST = 5


def solutions(scalar: Term, leaf: Term, context: Context, depth: int = 0) -> list[Term] | None:
    """Values free of the leaf, one of which it has wherever the scalar is 0; None if not found."""
    found: list[Term] = []
    for factor, exponent in context.factors(scalar):
        if exponent < 0 or context.sign(factor) in Sign.NONZERO:
            continue
        if leaf not in parts(factor):
            if context.holds(nonzero(factor)):
                continue
            return None
        values = _of_a_factor(factor, leaf, context, depth) if depth < _DEEPEST else None
        if values is None:
            return None
        found += values
    return None if context.equal(scalar, ZERO) else found


def _of_a_factor(factor: Term, leaf: Term, context: Context, depth: int) -> list[Term] | None:
    if factor == leaf:
        return [ZERO]
    for part, value in _isolations(Polynomial.of(factor, context), leaf, context):
        if part == leaf:
            return [value]
        if (equations := _undone(part, value, leaf, context)) is None:
            continue
        found = [solutions(equation, leaf, context, depth + 1) for equation in equations]
        if all(values is not None for values in found):
            return [value for values in found for value in values or ()]
    return None


def _isolations(
    polynomial: Polynomial, leaf: Term, context: Context
) -> Iterator[tuple[Term, Term]]:
    """A part that holds the leaf, and a value for it that does not."""
    moving = [key for key in polynomial.coefficients if any(leaf in parts(a) for a, _ in key)]
    rest = polynomial.without(*moving)
    side = polynomial.without(*rest.coefficients)
    shapes = {frozenset(f for f in key if leaf in parts(f[0])) for key in moving}
    if len(shapes) == 1:
        part = product_of(shapes.pop())
        slope = context.simplify(div(side.term, part))
        # A product that equals something other than 0 has no factor that is 0.
        if context.holds(nonzero(slope)) or context.sign(rest.term) in Sign.NONZERO:
            yield part, neg(div(rest.term, slope))
    elif all(len(key) == 1 and has_head(next(iter(key))[0], Op.LOG) for key in moving):
        yield log(exp(side.term)), neg(rest.term)


def _undone(part: Term, value: Term, leaf: Term, context: Context) -> list[Term] | None:
    """Simpler scalars, one of which is 0 wherever the part has that value."""
    match part:
        case Apply(Op.LOG, (operand,)):
            return [sub(operand, exp(value))]
        case Apply(Op.EXP, (operand,)):
            return [sub(operand, log(value))]
        case Apply(Op.ABS, (operand,)):
            return [sub(operand, value), sub(operand, neg(value))]
        case Apply(Op.NORMAL_CDF, (operand,)):
            return [sub(operand, apply(Op.NORMAL_QUANTILE, value))]
        case Apply(Op.NORMAL_QUANTILE, (operand,)):
            return [sub(operand, apply(Op.NORMAL_CDF, value))]
        case Apply(Op.POWER, (base, Number(exponent))) if (
            exponent.denominator > 1 or exponent == -1
        ):
            return [sub(base, power(value, number(1 / exponent)))]
        case Apply(Op.POWER, (base, Number(exponent))) if exponent % 2 == 0:
            root = power(value, number(1 / exponent))
            return [sub(base, root), sub(base, neg(root))]
        case Apply(Op.POWER, (base, exponent)) if _is_rising_power(base, exponent, leaf, context):
            return [sub(base, power(value, inverse(exponent)))]
        case Apply(Op.POWER | Op.MUL, operands) if _is_positive(operands[0], part, context):
            return [sub(log(part), log(value))]
    return None


def _is_rising_power(base: Term, exponent: Term, leaf: Term, context: Context) -> bool:
    steady = leaf not in parts(exponent) and context.sign(exponent) in Sign.POSITIVE
    return steady and context.holds(positive(base, strict=False))


def _is_positive(base: Term, part: Term, context: Context) -> bool:
    return all(context.sign(term) in Sign.POSITIVE for term in (base, part))
