"""The derivatives of the elementary and special functions, entry by entry."""

from collections.abc import Callable, Mapping

from derive.terms.build import (
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TWO,
    ZERO,
    add,
    div,
    exp,
    mul,
    neg,
    ones,
    power,
    sqrt,
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Term
from derive.terms.walk import apply


def normal_density(u: Term) -> Term:
    return div(exp(mul(neg(HALF), power(u, TWO))), sqrt(mul(TWO, PI)))


# The derivative of each smooth function in its last operand.
SLOPES: Mapping[Op, Callable[..., Term]] = {
    Op.EXP: exp,
    Op.LOG: lambda u: power(u, MINUS_ONE),
    Op.SIN: lambda u: apply(Op.COS, u),
    Op.COS: lambda u: neg(apply(Op.SIN, u)),
    Op.ARCSIN: lambda u: power(sub(ones(u.shape), power(u, TWO)), neg(HALF)),
    Op.ARCTAN: lambda u: power(add(ones(u.shape), power(u, TWO)), MINUS_ONE),
    Op.GAMMA: lambda u: mul(apply(Op.GAMMA, u), apply(Op.POLYGAMMA, ZERO, u)),
    Op.POLYGAMMA: lambda order, u: apply(Op.POLYGAMMA, add(order, ONE), u),
    Op.NORMAL_CDF: normal_density,
    Op.NORMAL_QUANTILE: lambda u: div(ONE, normal_density(apply(Op.NORMAL_QUANTILE, u))),
}
