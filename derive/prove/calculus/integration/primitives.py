"""Equalities between integrals of arbitrary functions: additivity, substitution and parts.

Each integral becomes G(b) − G(a), where G is built from atoms ∫₀ᵘ f that all start at one origin.
"""

from dataclasses import replace

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.differential.partials import Partial
from derive.prove.calculus.integration.antiderivatives import Antiderivatives
from derive.prove.calculus.products import Product, products
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import declining, direction_to_infinity
from derive.prove.context import Context, strategy
from derive.terms.build import ONE, ZERO, add, mul, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind, map_children, operations, substitute, subterms


@strategy("the fundamental theorem of calculus", Op.EQ)
def from_one_origin(statement: Apply, context: Context) -> bool:
    if not {Op.INTEGRAL, Op.CALL} <= operations(statement):
        return False
    sides = declining(lambda: [_as_rises(side, context) for side in statement.args])()
    return sides is not None and context.equal(*sides)


def _as_rises(term: Term, context: Context) -> Term:
    if not isinstance(term, Bind):
        return map_children(term, lambda part: _as_rises(part, context))
    if term.op != Op.INTEGRAL or any(map(direction_to_infinity, term.args)):
        return term
    x, body, _ = context.inside(term)
    if not (x.shape == body.shape == SCALAR and is_smooth(body, x, context)):
        return term
    primitive = _primitive(body, x, context)
    low, high = (substitute(primitive, {x: end}) for end in term.args)
    return sub(high, low) if is_smooth(primitive, x, context) else term


def _primitive(body: Term, x: Symbol, context: Context) -> Term:
    parts = products(body, x, context)
    return add(*(mul(p.constant, _of_product(replace(p, constant=ONE), x, context)) for p in parts))


def _of_product(product: Product, x: Symbol, context: Context) -> Term:
    known = Antiderivatives(x, context)
    if found := declining(known.of_product)(product):
        return found
    for base, _ in product.powers:
        match base:
            case Apply(Op.CALL, (function, inner)) if inner.shape == SCALAR:
                guess = bind(Op.INTEGRAL, x, apply(Op.CALL, function, x), ZERO, inner)
                if found := known.scaled_to_fit(guess, product.moving):
                    return found
    for base, exponent in product.powers:
        partial, rest = Partial.of(base), product.without(base).moving
        if partial and partial.slots and exponent == ONE and _comes_first(partial, rest, x):
            lower = replace(partial, slots=partial.slots[1:]).term()
            remaining = _primitive(mul(lower, slope(rest, x, context)), x, context)
            return sub(mul(lower, rest), remaining)
    return bind(Op.INTEGRAL, x, product.moving, ZERO, x)


def _comes_first(partial: Partial, rest: Term, x: Symbol) -> bool:
    """Parts move the derivatives off the function whose name comes first, so that they end."""
    function = partial.function
    others = [part for part in subterms(rest) if isinstance(part, Symbol) and part.parameters]
    is_plain = isinstance(function, Symbol) and partial.arguments == (x,)
    return is_plain and all(isinstance(function, Symbol) and function.name < f.name for f in others)
