"""Means of one member of an iid family, where the others cannot be averaged out apart."""

from collections.abc import Sequence

from derive.prove.conditions import shown_sign
from derive.prove.context import Context, Sign
from derive.prove.probability.existence import has_mean
from derive.prove.probability.families import members_in, with_member
from derive.prove.probability.laws.law import complement
from derive.prove.probability.model import as_member, covers_family, member, member_range, model_of
from derive.prove.probability.products import Factors, degree, repeated, split
from derive.prove.summands import product_of
from derive.terms.build import (
    ONE,
    add,
    div,
    eq,
    expectation,
    indicator,
    mul,
    ones,
    sub,
    summation,
    transpose,
)
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement


def given_another_member(
    family: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    """A member is either the one that is given or independent of it."""
    model = model_of(context.givens)
    function = product_of(factors)
    seen = [part for part in given if model.involves(family, part)]
    rest = [part for part in given if part not in seen]
    if (
        model.randomness(function) != {family}
        or not model.is_iid(family, rest)
        or model.iid[family]
    ):
        return None
    match members_in(function, family, context), [*map(as_member, seen)]:
        case [index], [(_, other)] if not model.randomness(other) and has_mean(function, context):
            same = indicator(eq(index, other))
            known = with_member(function, family, index, member(family, other))
            return add(mul(same, known), mul(complement(same), expectation(function)))
    return None


def by_exchange(
    family: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    """Where all else treats the members alike, each has the same share in their sum."""
    model = model_of(context.givens)
    own, shared = split(factors, lambda base: not _is_symmetric(base, family, context))
    seen = [part for part in given if model.involves(family, part)]
    rest = [part for part in given if part not in seen]
    if not model.is_iid(family, rest) or not all(
        _is_symmetric(part, family, context) for part in seen
    ):
        return None
    index, (low, high) = context.fresh("i"), member_range(family)
    match repeated(own):
        case [one] if (shared or seen) and one.shape == SCALAR and (found := as_member(one)):
            whole = product_of(factors)
            summable = has_mean(whole, context) or context.sign(whole) in Sign.NONNEGATIVE
            if model.randomness(found[1]) or not summable:
                return None
        case _:
            return None
    average = div(summation(index, low, high, member(family, index)), add(sub(high, low), ONE))
    for part in (part for part in seen if part.shape == SCALAR):
        scale = context.simplify(div(part, average))
        if not model.randomness(scale) and shown_sign(scale, context):
            return mul(div(part, scale), product_of(shared))
    value = context.simplify(mul(average, product_of(shared)))
    return None if degree(value, model.randomness) is None or seen else value


def _is_symmetric(term: Term, family: Symbol, context: Context) -> bool:
    """Whether the term stays the same when members of the family change places."""
    if not model_of(context.givens).involves(family, term):
        return True
    match term:
        case Bind(Op.SUM | Op.PRODUCT | Op.SMALLEST | Op.LARGEST, index, body, (low, high)):
            alike = index not in with_member(body, family, index, member(family, ONE)).free
            return (
                alike
                and covers_family(family, low, high)
                and members_in(body, family, context) == [index]
            )
        case Apply(Op.MATMUL, (left, right)) if term.shape == SCALAR:
            return {transpose(left), right} <= {family, ones(right.shape)}
        case Apply(op, parts) if op in ENTRYWISE or op == Op.CASES or is_statement(term):
            return all(_is_symmetric(part, family, context) for part in parts)
    return False
