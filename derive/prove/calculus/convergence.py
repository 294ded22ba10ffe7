"""Sums and integrals that are shown to converge, and to let a derivative pass inside."""

from derive.prove.calculus.dependence import opened
from derive.prove.calculus.limits import ABOVE, BELOW, is_summable
from derive.prove.calculus.smoothness import is_continuous
from derive.prove.conditions import declining, direction_to_infinity, need
from derive.prove.context import Context
from derive.terms.build import INFINITY, ONE, lt
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import instance, operations, subterms


def is_concrete(total: Bind) -> bool:
    """Whether a formula fixes the body. Of an arbitrary function or family a text assumes more."""
    is_open = (
        isinstance(part, Apply) and part.op in (Op.CALL, Op.MEMBER) and total.variable in part.free
        for part in subterms(total.body)
    )
    return total.shape == total.variable.shape == SCALAR and not any(is_open)


@declining
def converges_absolutely(total: Bind, context: Context) -> bool:
    """For all that the context allows; on an open set of parameters, also locally uniformly."""
    x, body, inside = within(total, context)
    body = _envelope(opened(body, x, inside))
    if total.op == Op.SUM:
        need(not direction_to_infinity(total.args[0]))
        return bool(is_summable(body, x, INFINITY, BELOW, context))
    need(is_continuous(body, x, inside))
    ends = zip(total.args, (ABOVE, BELOW), strict=True)
    return all(
        (not direction_to_infinity(end) and is_continuous(body, x, context, at=end))
        or is_summable(body, x, end, side, context)
        for end, side in ends
    )


def within(total: Bind, context: Context) -> tuple[Symbol, Term, Context]:
    """A fresh variable, the body in it, and a context that knows where it runs."""
    if total.op == Op.SUM:
        return context.inside(total)
    x, (low, high) = context.fresh(total.variable.name, total.variable.shape), total.args
    is_ordered = Op.INFINITY in operations(lt(low, high)) or context.holds(lt(low, high))
    is_reversed = direction_to_infinity(low) > 0 or direction_to_infinity(high) < 0
    bounds = (lt(low, x), lt(x, high)) if is_ordered and not is_reversed else ()
    finite = (bound for bound in bounds if Op.INFINITY not in operations(bound))
    return x, instance(total, x), context.assuming(*finite)


def _envelope(body: Term) -> Term:
    """A wave that is a factor of the whole is at most 1."""
    match body:
        case Apply(Op.SIN | Op.COS):
            return ONE
        case Apply(Op.MUL, factors):
            return Apply(Op.MUL, tuple(map(_envelope, factors)), body.shape)
    return body
