"""Legendre's duplication formula, for a Gamma function that stands beside one of half its step."""

from derive.prove.calculus.dependence import pointwise_parts, rewrite_pointwise
from derive.prove.conditions import is_near_the_claim
from derive.prove.context import Context, strategy
from derive.terms.build import HALF, ONE, PI, TWO, add, div, mul, power, sqrt, sub, zeros
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Term
from derive.terms.walk import apply, operations


@strategy("the duplication formula of the Gamma function", Op.EQ)
def duplication(statement: Apply, context: Context) -> bool:
    """Γ(u) = 2ᵘ⁻¹ Γ(u/2) Γ(u/2 + 1/2) / √π, wherever Γ(u) is defined."""
    gap = sub(*statement.args)
    if Op.GAMMA not in operations(gap) or gap.shape != SCALAR or not is_near_the_claim(context):
        return False
    gammas = [p for p in pointwise_parts(gap) if isinstance(p, Apply) and p.op == Op.GAMMA]
    arguments = [gamma.args[0] for gamma in gammas if gamma.free and gamma.shape == SCALAR]

    def is_double(u: Term) -> bool:
        return any(isinstance(context.simplify(sub(u, mul(TWO, v))), Number) for v in arguments)

    def halved(part: Term) -> Term:
        match part:
            case Apply(Op.GAMMA, (u,)) if u in arguments and is_double(u):
                halves = (apply(Op.GAMMA, mul(HALF, v)) for v in (u, add(u, ONE)))
                return div(mul(power(TWO, sub(u, ONE)), *halves), sqrt(PI))
        return part

    other = rewrite_pointwise(gap, halved)
    return other != gap and context.equal(other, zeros(gap.shape))
