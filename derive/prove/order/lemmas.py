"""Standard bounds on single atoms, as statements for a linear combination to use."""

from collections.abc import Iterator
from fractions import Fraction

from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Knowledge, indices
from derive.prove.order.measures import readings
from derive.terms.build import (
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    add,
    exp,
    inverse,
    le,
    lt,
    mul,
    neg,
    number,
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import instance, substitute


def lemmas_on(goal: Goal) -> list[Term]:
    polynomials = [goal.polynomial, *(fact.polynomial for fact in goal.facts)]
    factors = dict.fromkeys(factor for polynomial in polynomials for factor in polynomial.factors)
    found = [lemma for atom, exponent in factors for lemma in _on_a_function(atom, exponent)]
    for index in indices(goal.polynomial.term):
        for leaf in goal.mentioned:
            found += _on_a_family(leaf, index, goal.known)
    return found


def _on_a_function(atom: Term, exponent: Fraction) -> list[Term]:
    match atom:
        case Apply(Op.EXP, (operand,)):
            scaled = mul(number(exponent), operand)
            return [le(add(ONE, scaled), exp(scaled))]
        case Apply(Op.LOG, (operand,)):
            return [le(atom, sub(operand, ONE)), le(sub(ONE, inverse(operand)), atom)]
        case Apply(Op.ABS, (operand,)):
            return [le(operand, atom), le(neg(operand), atom)]
        case Apply(Op.MAXIMUM, operands):
            return [le(operand, atom) for operand in operands]
        case Apply(Op.MINIMUM, operands):
            return [le(atom, operand) for operand in operands]
        case Apply(Op.FLOOR, (operand,)):
            return [le(atom, operand), lt(operand, add(atom, ONE))]
        case Apply(Op.SIN | Op.COS | Op.SIGN):
            return [le(MINUS_ONE, atom), le(atom, ONE)]
        case Apply(Op.ARCTAN):
            return [lt(neg(mul(HALF, PI)), atom), lt(atom, mul(HALF, PI))]
        case Apply(Op.NORMAL_CDF):
            return [lt(ZERO, atom), lt(atom, ONE)]
        case Apply(Op.PROBABILITY):
            return [le(ZERO, atom), le(atom, ONE)]
        case Apply(Op.PI):
            return [lt(number(333, 106), atom), lt(atom, number(355, 113))]
    return []


def _on_a_family(leaf: Term, index: Term, known: Knowledge) -> Iterator[Term]:
    """How one member compares with the largest, the smallest, or a sum of nonnegative ones."""
    if isinstance(leaf, Bind) and leaf.op in (Op.LARGEST, Op.SMALLEST):
        if known.is_index(index, *leaf.args):
            member = instance(leaf, index)
            yield le(member, leaf) if leaf.op == Op.LARGEST else le(leaf, member)
        return
    for measure, body in readings(leaf, known).items():
        if measure.op != Op.SUM or measure.point is None or not measure.is_finite:
            continue
        within = known.assuming(*measure.range)
        if known.is_index(index, *measure.args) and within.is_positive(body, strict=False):
            yield le(substitute(body, {measure.point: index}), leaf)
