"""The law of a + b X, where it is of the same family as that of X."""

from derive.prove.conditions import shown_sign
from derive.prove.context import Context
from derive.prove.probability.laws.law import complement
from derive.terms.build import MINUS_ONE, ONE, ZERO, add, div, mul
from derive.terms.ops import Op
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


def affine_law(law: Apply, scale: Term, shift: Term, context: Context) -> Apply | None:
    if (scale, shift) == (ONE, ZERO):
        return law
    sign = shown_sign(scale, context)

    def moved(point: Term) -> Term:
        return add(shift, mul(scale, point))

    mirrored = scale == MINUS_ONE
    match law.op, law.args:
        case Op.NORMAL_LAW, (mean, variance):
            return apply(law.op, moved(mean), mul(scale, scale, variance))
        case Op.UNIFORM_LAW, ends if sign:
            return apply(law.op, *map(moved, ends if sign == 1 else ends[::-1]))
        case Op.GAMMA_LAW, (shape, rate) if sign == 1 and shift == ZERO:
            return apply(law.op, shape, div(rate, scale))
        case Op.LAPLACE_LAW, (centre, width) if sign:
            return apply(law.op, moved(centre), mul(apply(Op.ABS, scale), width))
        case Op.STUDENT_LAW, _ if mirrored and shift == ZERO:
            return law
        case Op.BETA_LAW, (a, b) if mirrored and shift == ONE:
            return apply(law.op, b, a)
        case Op.BERNOULLI_LAW, (chance,) if mirrored and shift == ONE:
            return apply(law.op, complement(chance))
        case Op.BINOMIAL_LAW, (trials, chance) if mirrored and context.equal(shift, trials):
            return apply(law.op, trials, complement(chance))
    return None
