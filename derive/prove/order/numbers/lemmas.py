"""Standard bounds on single atoms, as statements for a linear combination to use."""

from collections.abc import Iterator

from derive.prove.algebra.polynomial import Rational
from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Knowledge, indices
from derive.prove.order.totals.measures import readings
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
    summation,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import as_size, instance, substitute


def on_functions(goal: Goal) -> list[Term]:
    polynomials = [goal.polynomial, *(fact.polynomial for fact in goal.facts)]
    factors = dict.fromkeys(factor for polynomial in polynomials for factor in polynomial.factors)
    return [lemma for atom, exponent in factors for lemma in _on_a_function(atom, exponent)]


def on_families(goal: Goal) -> list[Term]:
    return [
        lemma
        for index in indices(goal.polynomial.term)
        for leaf in goal.mentioned
        for lemma in _on_a_family(leaf, index, goal.known)
    ]


def _on_a_function(atom: Term, exponent: Rational) -> list[Term]:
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
        case Bind(Op.LARGEST | Op.SMALLEST as op, index, body, (low, high)) if as_size(
            sub(high, low)
        ):
            total, bound = summation(index, low, high, body), mul(add(sub(high, low), ONE), atom)
            return [le(total, bound) if op == Op.LARGEST else le(bound, total)]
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
        if not known.is_index(index, *measure.args):
            continue
        if known.assuming(*measure.range).is_positive(body, strict=False):
            yield le(substitute(body, {measure.point: index}), leaf)
