"""The sign that a term shows as it is written: a square stays a square until it is expanded."""

from functools import reduce

from derive.prove.algebra.intrinsic import sign_of_power, sign_of_product, sign_of_sum
from derive.prove.context import Context, Sign
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Term
from derive.terms.walk import operations


def written_sign(term: Term, context: Context) -> Sign:
    match term:
        case Apply(Op.ADD, terms):
            return sign_of_sum(map(context.sign, terms))
        case Apply(Op.MUL, factors):
            return sign_of_product(
                _factor_sign(f, factors, context) for f in dict.fromkeys(factors)
            )
        case Apply(Op.POWER, (base, Number(exponent))):
            return sign_of_power(context.sign(base), exponent)
        case Apply(Op.POWER, (base, _)) if context.sign(base) in Sign.NONNEGATIVE:
            return context.sign(base) | Sign.POSITIVE
        case Apply(Op.ABS | Op.PROBABILITY | Op.RANK):
            return Sign.NONNEGATIVE
        case Apply(Op.CASES, args):
            return reduce(Sign.__or__, map(context.sign, args[::2]))
        case Apply(Op.EXPECTATION, (body, *_)):
            return sign_of_sum([context.sign(body)] * 2)
        case Bind(Op.SUM | Op.SMALLEST | Op.LARGEST as op, _, _, (low, high)):
            _, body, inner = context.inside(term)
            if op == Op.SUM:
                may_vanish = context.sign(build.sub(high, low)) not in Sign.NONNEGATIVE
            else:
                may_vanish = Op.INFINITY in operations(low, high)
            return sign_of_sum([inner.sign(body)] * 2) | (Sign.ZERO if may_vanish else Sign(0))
    return Sign.NONNEGATIVE if is_squared_length(term) else Sign.ANY


def _factor_sign(factor: Term, factors: tuple[Term, ...], context: Context) -> Sign:
    return sign_of_power(context.sign(factor), factors.count(factor))


def under_squared_root(term: Apply) -> Term | None:
    """The `a` of (√a)², as in a squared norm, where taking the root would ask for signs in vain."""
    base = term.args[0] if term.args else None
    if isinstance(base, Apply) and base.op is term.op is Op.POWER and base.shape == SCALAR:
        return base.args[0] if (base.args[1], term.args[1]) == (build.HALF, build.TWO) else None
    return None


def is_squared_length(term: Term) -> bool:
    match term:
        case Apply(Op.TRACE, (Apply(Op.MATMUL, (left, right)),)):
            return build.transpose(left) == right
        case Apply(Op.MATMUL, (left, right)):
            return term.shape == SCALAR and build.transpose(left) == right
        case Apply(Op.COVARIANCE, (left, right, *_)):
            return term.shape == SCALAR and left == right
    return False
