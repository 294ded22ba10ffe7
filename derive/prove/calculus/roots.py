"""Where a scalar in one variable can be zero."""

from collections.abc import Iterator

from derive.prove.calculus.products import E, Product, polynomial, products
from derive.prove.conditions import (
    Declined,
    declining,
    integer_value,
    is_negative,
    is_nonzero,
    is_positive,
    need,
)
from derive.prove.context import Context, Sign
from derive.terms.build import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    exp,
    inverse,
    log,
    mul,
    neg,
    number,
    power,
    sqrt,
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import operations


def roots(term: Term, variable: Symbol, context: Context) -> list[Term]:
    """Terms among which is every zero, unless a factor free of the variable is zero.

    A root that does not exist for some values of the parameters is undefined there.
    """
    found: list[Term] = []
    for factor, count in context.factors(term):
        if count > 0 and variable in factor.free and context.sign(factor) not in Sign.NONZERO:
            found += _of_factor(factor, variable, context)
    return list(dict.fromkeys(found))


def _of_factor(factor: Term, variable: Symbol, context: Context) -> Iterator[Term]:
    if coefficients := declining(polynomial)(factor, variable, 2, context):
        return _of_quadratic(*coefficients, context=context)
    match products(factor, variable, context):
        case [only]:
            return _solutions(only, ZERO, variable, context)
        case [first, second] if first.moving == ONE or Op.LOG not in operations(second.moving):
            if not first.powers:
                first, second = second, first
            need(not second.powers or is_nonzero(second.moving, context))
            below = Product(ONE, tuple((b, mul(MINUS_ONE, e)) for b, e in second.powers))
            value = neg(div(second.constant, first.constant))
            return _solutions(Product(ONE, first.powers) * below, value, variable, context)
        case parts:
            return _of_logarithms(parts, variable, context)


def _of_logarithms(parts: list[Product], variable: Symbol, context: Context) -> Iterator[Term]:
    """c + a log u + b log v is zero where uᵃ vᵇ = exp(−c)."""
    powers = []
    for part in parts:
        match part.moving:
            case Apply(Op.LOG, (inner,)):
                need(integer_value(part.constant, context))
                powers.append(power(inner, part.constant))
            case _:
                need(not part.powers)
                powers.append(exp(part.constant))
    yield from roots(sub(mul(*powers), ONE), variable, context)


def _of_quadratic(*coefficients: Term, context: Context) -> Iterator[Term]:
    c, b, a = coefficients
    if a == ZERO:
        yield neg(div(c, b))
        return
    discriminant = sub(mul(b, b), mul(number(4), a, c))
    if not is_negative(discriminant, context):
        for sign in (ONE, MINUS_ONE):
            yield div(add(neg(b), mul(sign, sqrt(discriminant))), mul(TWO, a))


def _solutions(product: Product, value: Term, variable: Symbol, context: Context) -> Iterator[Term]:
    """Of `product.moving` = `value`, by undoing an exponential, a logarithm or a power."""
    match product.powers:
        case ((base, exponent),) if variable not in base.free:
            equation = sub(mul(exponent, ONE if base == E else log(base)), log(value))
        case ((Apply(Op.LOG, (inner,)), exponent),) if exponent == ONE:
            equation = sub(inner, exp(value))
        case ((base, exponent),) if exponent != ONE and is_positive(base, context):
            need(variable not in exponent.free)
            equation = sub(base, power(value, inverse(exponent)))
        case _:
            raise Declined
    yield from roots(equation, variable, context)
