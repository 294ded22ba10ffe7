"""Antiderivatives. Each is a guess until its derivative is shown to be the integrand."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.differential.partials import Partial
from derive.prove.calculus.products import E, Product, natural, polynomial, products
from derive.prove.calculus.smoothness import is_defined
from derive.prove.conditions import (
    Declined,
    declining,
    is_nonzero,
    is_positive,
    is_zero,
    need,
)
from derive.prove.context import Context
from derive.terms.build import (
    HALF,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    exp,
    log,
    mul,
    neg,
    number,
    power,
    sqrt,
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, subterms

# Functions that get simpler when they are differentiated.
_FOR_PARTS = (Op.LOG, Op.ARCTAN, Op.ARCSIN, Op.NORMAL_CDF)


@dataclass(frozen=True)
class Antiderivatives:
    """In `variable`, over the values that `context` allows it."""

    variable: Symbol
    context: Context
    depth: int = 6  # how many more times to integrate by parts

    def of(self, term: Term) -> Term:
        parts = products(term, self.variable, self.context)
        return add(*(mul(part.constant, self.of_product(part)) for part in parts))

    def of_product(self, product: Product) -> Term:
        """Of the factors that hold the variable."""
        product = replace(product, constant=ONE)
        need(not any(self._is_under_an_integral(part) for part in subterms(product.moving)))
        for guess in self._guesses(product):
            if found := self.scaled_to_fit(guess, product.moving):
                return found
        if found := self._gaussian_moment(product):
            return found
        need(self.depth)
        deeper = replace(self, depth=self.depth - 1)
        for factor, rest in self._splits(product):
            if found := deeper._by_parts(factor, rest):
                return found
        raise Declined

    def _is_under_an_integral(self, term: Term) -> bool:
        """Then each guess would be differentiated under the integral sign, which is a condition."""
        return isinstance(term, Bind) and term.op == Op.INTEGRAL and self.variable in term.body.free

    @declining
    def scaled_to_fit(self, guess: Term, integrand: Term) -> Term:
        """Substitution: the guess times a constant, if that has the right derivative."""
        derivative = slope(guess, self.variable, self.context)
        need(not is_zero(derivative, self.context))
        ratio = self.context.simplify(div(integrand, derivative))
        need(self.variable not in ratio.free and is_defined(ratio, self.context))
        return mul(ratio, guess)

    def _guesses(self, product: Product) -> Iterator[Term]:
        """For each factor g(u), an antiderivative of g at u."""
        x = self.variable
        if not product.powers:
            yield x
        for base, exponent in product.powers:
            if x not in base.free:
                yield Product(ONE, ((base, exponent),)).moving
            elif is_zero(add(exponent, ONE), self.context):
                yield log(base if is_positive(base, self.context) else apply(Op.ABS, base))
            else:
                yield power(base, add(exponent, ONE))
            if exponent == ONE and (outer := _undone(base)):
                yield outer
            if special := self._of_quadratic(base, exponent):
                yield special
        if len(product.powers) > 1:
            yield product.moving
            yield mul(x, product.moving)
        if product.exponent_of(E) != ZERO and (wave := self._of_damped_wave(product)):
            yield wave

    @declining
    def _of_damped_wave(self, product: Product) -> Term:
        """For exp(kx) w with w″ = −ω² w, the derivative of exp(kx)(k w − w′) is a multiple."""
        x, context, exponent = self.variable, self.context, product.exponent_of(E)
        wave = product.without(E).moving
        need(isinstance(wave, Apply) and wave.op in (Op.SIN, Op.COS))
        rate = polynomial(exponent, x, 1, context)[1]
        return mul(exp(exponent), sub(mul(rate, wave), slope(wave, x, context)))

    @declining
    def _of_quadratic(self, base: Term, exponent: Term) -> Term:
        """Φ, arctan or arcsin, once the square is completed."""
        x, context = self.variable, self.context
        need(base == E or exponent in (number(-1), neg(HALF)))
        c, b, a = polynomial(exponent if base == E else base, x, 2, context)
        need(a != ZERO)
        centred, height = add(x, div(b, mul(TWO, a))), sub(c, div(mul(b, b), mul(number(4), a)))
        if base == E:
            need(is_positive(neg(a), context))
            return apply(Op.NORMAL_CDF, mul(sqrt(mul(number(-2), a)), centred))
        op, ratio = (Op.ARCTAN, a) if exponent == number(-1) else (Op.ARCSIN, neg(a))
        need(is_positive(div(ratio, height), context))
        return apply(op, mul(sqrt(div(ratio, height)), centred))

    @declining
    def _gaussian_moment(self, product: Product) -> Term:
        """The derivative of xᵐ⁻¹ exp(ax² + bx) is 2a xᵐ exp(ax² + bx) and lower powers."""
        x, context = self.variable, self.context
        count = natural(product.exponent_of(x)) or 0
        need(count and not product.without(x, E).powers)
        a = polynomial(product.exponent_of(E), x, 2, context)[2]
        need(is_nonzero(a, context))
        first = div(mul(power(x, number(count - 1)), product.without(x).moving), mul(TWO, a))
        return add(first, self.of(sub(product.moving, slope(first, x, context))))

    def _splits(self, product: Product) -> Iterator[tuple[Term, Product]]:
        """The factor to differentiate, and the rest, for integration by parts."""
        for base, exponent in product.powers:
            if isinstance(base, Apply) and base.op in _FOR_PARTS and natural(exponent):
                yield power(base, exponent), product.without(base)
                return
        x, rest = self.variable, product.without(self.variable)
        if rest.powers and (count := natural(product.exponent_of(x))):
            yield power(x, number(count)), rest

    @declining
    def _by_parts(self, factor: Term, rest: Product) -> Term:
        inner = self.of_product(rest)
        remaining = mul(slope(factor, self.variable, self.context), inner)
        return sub(mul(factor, inner), self.of(remaining))


def _undone(factor: Term) -> Term | None:
    match factor:
        case Apply(Op.SIN, (inner,)):
            return apply(Op.COS, inner)
        case Apply(Op.COS, (inner,)):
            return apply(Op.SIN, inner)
    partial = Partial.of(factor)
    return replace(partial, slots=partial.slots[1:]).term() if partial and partial.slots else None
