"""When SymPy is worth asking, and what is checked before its answer is used."""

from derive.prove.calculus import sympy_calls
from derive.prove.calculus.dependence import pointwise_parts
from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.products import E, Product, natural, power_sum, products
from derive.prove.calculus.smoothness import is_defined
from derive.prove.calculus.worker import call
from derive.prove.conditions import Declined, declining, is_zero, need
from derive.prove.context import Context
from derive.prove.domain import domain
from derive.terms.build import ONE, log, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, rewrite

_WAVES = (Op.EXP, Op.SIN, Op.COS)


def trusted_value(term: Bind, context: Context) -> Term:
    """Only SymPy vouches for it, so the caller shows first that the total converges."""
    answer = call(sympy_calls.closed_form, term, context.givens)
    if answer is None:
        raise Declined

    def first_case(part: Term) -> Term:
        if isinstance(part, Apply) and part.op == Op.CASES:
            need(context.holds(part.args[1]))
            return part.args[0]
        return part

    value = rewrite(answer, first_case)
    need(sympy_calls.is_elementary(value) and is_defined(value, context))
    context.require("the value of a convergent sum or integral is as SymPy gives it")
    return value


@declining
def checked_antiderivative(integrand: Term, x: Symbol, context: Context) -> Term:
    need(all(_is_tame(factor, x, context) for factor, _ in context.factors(integrand)))
    parts = products(integrand, x, context)
    need(not any(_is_hopeless(part, x, context) for part in parts))
    need(not all(_is_routine(part, x, context) for part in parts))
    answer = call(sympy_calls.antiderivative, integrand, x, context.givens)
    if answer is None or not sympy_calls.is_elementary(answer):
        raise Declined
    primitive = rewrite(answer, _real_logarithm)
    known = set(domain(integrand))
    need(all(fact in known or context.holds(fact) for fact in domain(primitive)))
    need(is_zero(sub(slope(answer, x, context), integrand), context))
    return primitive


def _degrees(term: Term, x: Symbol, context: Context) -> list[Term]:
    """The exponents of x, if the term is a sum of powers of it."""
    return list(declining(power_sum)(term, x, context) or ())


def _is_tame(factor: Term, x: Symbol, context: Context) -> bool:
    """SymPy seldom returns from a symbolic exponent, or from the roots of a cubic."""
    match factor:
        case Apply(Op.POWER, (base, exponent)) if x in base.free:
            return not exponent.free
    return all(isinstance(k, Number) and k.value <= 2 for k in _degrees(factor, x, context))


def _is_hopeless(product: Product, x: Symbol, context: Context) -> bool:
    """Beyond a plain substitution, exp(1/x), sin(x²) or exp(x)/x have no elementary integral."""
    waves = [p for p in pointwise_parts(product.moving) if isinstance(p, Apply) and p.op in _WAVES]
    degrees = [k for wave in waves if x in wave.free for k in _degrees(wave.args[0], x, context)]
    if any(not isinstance(k, Number) or not 0 <= k.value <= 1 for k in degrees):
        return True
    poles = (base for base, exponent in product.powers if base != E and not natural(exponent))
    return ONE in degrees and any(_degrees(base, x, context) for base in poles)


def _is_routine(product: Product, x: Symbol, context: Context) -> bool:
    """A power of a line, or a power of x times one wave: `Antiderivatives` has tried it."""
    match product.powers, product.without(x).powers:
        case ((base, _),), _ if ONE in (degrees := _degrees(base, x, context)):
            return all(natural(k) in (0, 1) for k in degrees)
        case _, ((base, exponent),) if base == E:
            return ONE in _degrees(exponent, x, context)
        case _, ((Apply(Op.SIN | Op.COS, (phase,)), exponent),):
            return exponent == ONE and ONE in _degrees(phase, x, context)
    return not product.powers


def _real_logarithm(term: Term) -> Term:
    """SymPy's log u is complex for u < 0; log |u| has the same derivative."""
    match term:
        case Apply(Op.LOG, (inner,)):
            return log(apply(Op.ABS, inner))
    return term
