"""Fubini's theorem: two integrals whose bounds are free of each other's variable change places."""

from typing import TypeGuard

from derive.prove.calculus.convergence import is_concrete
from derive.prove.calculus.dependence import pointwise_parts, replaced
from derive.prove.calculus.products import products
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import declining, direction_to_infinity, need
from derive.prove.context import Context, strategy
from derive.terms.build import ONE, ZERO, mul, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import bind, instance, operations


@strategy("the order of integration may be changed", Op.EQ)
def other_order(statement: Apply, context: Context) -> bool:
    gap = sub(*statement.args)
    if context.depth or gap.shape != SCALAR or Op.INTEGRAL not in operations(gap):
        return False
    gap = context.simplify(gap)
    for outer in filter(_is_integral, pointwise_parts(gap)):
        found = declining(_exchanged)(outer, context)
        if found and context.equal(replaced(gap, outer, found[0]), ZERO):
            if not found[1]:
                context.require("the double integral converges absolutely")
            return True
    return False


def _is_integral(term: Term) -> TypeGuard[Bind]:
    is_scalar = isinstance(term, Bind) and term.shape == term.variable.shape == SCALAR
    return is_scalar and isinstance(term, Bind) and term.op == Op.INTEGRAL


def _exchanged(outer: Bind, context: Context) -> tuple[Term, bool]:
    """The other order, and whether that is shown to be equal: smooth on a bounded rectangle.

    Of an arbitrary function a text assumes what it takes. Of a formula nothing is assumed.
    """
    need(Op.INTEGRAL in operations(outer.body))
    x, y = context.fresh("x"), context.fresh("y")
    parts = products(instance(outer, x), x, context)
    need(len(parts) == 1)
    inners = [base for base, count in parts[0].powers if _is_integral(base) and count == ONE]
    need(len(inners) == 1)
    (inner,) = inners
    need(all(x not in end.free for end in inner.args))
    body = mul(parts[0].without(inner).term, instance(inner, y))
    is_bounded = not any(map(direction_to_infinity, (*outer.args, *inner.args)))
    is_shown = is_bounded and is_smooth(body, x, context) and is_smooth(body, y, context)
    need(is_shown or not is_concrete(inner))
    return bind(Op.INTEGRAL, y, bind(Op.INTEGRAL, x, body, *outer.args), *inner.args), is_shown
