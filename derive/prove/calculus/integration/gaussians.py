"""Integrals over all of space of exp(−quadratic) times a factor whose Gaussian mean is known."""

from derive.prove.calculus.products import E, Product, natural, polynomial, products
from derive.prove.calculus.quadratics import Quadratic
from derive.prove.conditions import is_positive, need
from derive.prove.context import Context
from derive.terms.build import (
    HALF,
    ONE,
    PI,
    TWO,
    add,
    determinant,
    div,
    exp,
    inverse,
    log,
    mul,
    neg,
    number,
    power,
    size_term,
    sqrt,
    times,
    trace,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute


def gaussian_integral(integrand: Term, x: Symbol, context: Context) -> Term:
    need(x.shape.columns == UNIT)
    return add(*(_of_product(part, x, context) for part in products(integrand, x, context)))


def _of_product(product: Product, x: Symbol, context: Context) -> Term:
    fixed = [(base, exponent) for base, exponent in product.powers if x not in base.free]
    need(fixed and all(base == E or is_positive(base, context) for base, _ in fixed))
    energy = neg(add(*(e if base == E else mul(e, log(base)) for base, e in fixed)))
    quadratic = Quadratic.of(energy, x, context)
    need(quadratic.is_strictly_convex(context))
    mean, covariance = context.simplify(quadratic.vertex), inverse(quadratic.hessian)
    volume = mul(
        power(mul(TWO, PI), mul(HALF, size_term(x.shape.rows))),
        power(determinant(quadratic.hessian), neg(HALF)),
        exp(neg(substitute(energy, {x: mean}))),
    )
    factor = Product(ONE, product.without(*dict(fixed)).powers)
    return mul(product.constant, volume, _mean(factor, x, mean, covariance, context))


def _mean(factor: Product, x: Symbol, mean: Term, covariance: Term, context: Context) -> Term:
    match factor.powers:
        case ():
            return ONE
        case ((base, exponent),) if base == x and (count := natural(exponent)):
            moments = [ONE, mean]
            for k in range(1, count):
                lower = mul(number(k), covariance, moments[-2])
                moments.append(context.simplify(add(mul(mean, moments[-1]), lower)))
            return moments[count]
        case ((Apply(Op.SIN | Op.COS | Op.NORMAL_CDF as op, (inner,)), exponent),):
            need(exponent == ONE and x.shape == SCALAR)
            offset, rate = polynomial(inner, x, 1, context)
            centre, spread = add(offset, mul(rate, mean)), mul(rate, rate, covariance)
            if op == Op.NORMAL_CDF:
                return apply(op, div(centre, sqrt(add(ONE, spread))))
            return mul(exp(mul(neg(HALF), spread)), apply(op, centre))
    hessian = Quadratic.of(factor.moving, x, context).hessian
    return add(substitute(factor.moving, {x: mean}), mul(HALF, trace(times(hessian, covariance))))
