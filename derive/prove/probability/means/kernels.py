"""Reading a product in one variable as a kernel whose mean is in the table of laws."""

from dataclasses import replace
from functools import reduce

from derive.prove.context import Context, Sign
from derive.prove.probability.laws.law import Kernel, Law, Moment, complement
from derive.prove.probability.products import (
    Factors,
    opened,
    polynomial_coefficients,
    repeated,
    split,
)
from derive.prove.summands import product_of, summed
from derive.terms.build import ZERO, add, derivative, exp, log, mul, power
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import substitute


def tabled_moment(law: Law, variable: Symbol, factors: Factors, context: Context) -> Moment | None:
    """A factor log x is a derivative in the exponent of x, and so is log(1 - x) in its own."""
    kernel, logarithms = Kernel(), []
    for base, exponent in factors:
        extended = None
        match base, repeated(((base, exponent),)):
            case Apply(Op.LOG, (inner,)), list() as copies:
                shift = context.fresh("s")
                logarithms += [shift] * len(copies)
                extended = _times_power(kernel, variable, inner, shift, context)
            case _:
                extended = _times_power(kernel, variable, base, Number(exponent), context)
        if extended is None:
            return None
        kernel = extended
    context.spend(kernel.degree**2)  # a closed form may have that many parts
    moment = law.moment(kernel)
    if moment is None:
        return None
    at_zero = dict.fromkeys(logarithms, ZERO)
    value = substitute(reduce(derivative, logarithms, mul(kernel.scale, moment.value)), at_zero)
    return Moment(value, tuple(substitute(part, at_zero) for part in moment.exists_if))


def _times_power(
    kernel: Kernel, variable: Symbol, base: Term, exponent: Term, context: Context
) -> Kernel | None:
    if variable in exponent.free:
        return _times_geometric(kernel, variable, base, exponent, context)
    match base, exponent:
        case Symbol(), Number(count) if count.denominator == 1 and count > 0:
            return replace(kernel, degree=kernel.degree + int(count))
        case Symbol(), _:
            return replace(kernel, power=add(kernel.power, exponent))
        case Apply(Op.POWER, (inner, first)), _:
            whole = isinstance(exponent, Number) and exponent.value.denominator == 1
            if whole or context.sign(inner) in Sign.NONNEGATIVE:
                return _times_power(kernel, variable, inner, mul(first, exponent), context)
        case Apply(Op.EXP, (inner,)), _:
            return _times_exponential(kernel, variable, mul(inner, exponent), context)
        case _ if context.equal(base, complement(variable)):
            return replace(kernel, copower=add(kernel.copower, exponent))
    return None


def _times_geometric(
    kernel: Kernel, variable: Symbol, base: Term, exponent: Term, context: Context
) -> Kernel | None:
    if variable in base.free:
        return None
    if context.sign(base) == Sign.POSITIVE:
        return _times_exponential(kernel, variable, mul(exponent, log(base)), context)
    match polynomial_coefficients(exponent, variable, context):
        case [constant, slope] if constant == ZERO:
            return replace(kernel, ratio=mul(kernel.ratio, power(base, context.simplify(slope))))
    return None


def _times_exponential(
    kernel: Kernel, variable: Symbol, exponent: Term, context: Context
) -> Kernel | None:
    for summand in opened(exponent, frozenset({variable}), context):
        varying, fixed = split(summand.factors, lambda base: variable in base.free)
        weight = summed(summand, product_of(fixed))
        extended = None
        match repeated(varying):
            case []:
                extended = replace(kernel, scale=mul(kernel.scale, exp(weight)))
            case [Symbol()]:
                extended = replace(kernel, rate=add(kernel.rate, weight))
            case [Symbol(), Symbol()]:
                extended = replace(kernel, curvature=add(kernel.curvature, weight))
            case [Apply(Op.LOG, (inner,))]:
                extended = _times_power(kernel, variable, inner, weight, context)
        if extended is None:
            return None
        kernel = extended
    return kernel
