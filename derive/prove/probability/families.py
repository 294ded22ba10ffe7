"""Means of products over the members of an iid family."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import factorial
from typing import TypeVar

from derive.prove.context import Context, Sign
from derive.prove.probability.model import (
    as_member,
    covers_family,
    is_average,
    member,
    member_range,
    model_of,
)
from derive.prove.probability.products import Factors, opened, replaced
from derive.prove.summands import product_of, summed
from derive.terms.build import ONE, add, div, eq, exp, indicator, mul, number, power, sub, transpose
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import bind, children, instance, substitute

_Item = TypeVar("_Item")


def connected(links: Iterable[frozenset[_Item]]) -> list[frozenset[_Item]]:
    """Merges the sets that overlap."""
    groups: list[frozenset[_Item]] = []
    for link in links:
        touching = [group for group in groups if group & link]
        groups = [*(group for group in groups if not group & link), link.union(*touching)]
    return groups


def members_in(term: Term, family: Symbol, context: Context) -> list[Term] | None:
    """The indices of the members that the term depends on; None if it cannot be told."""
    if family not in term.free or (
        is_average(term) and family not in context.givens.randomness(term)
    ):
        return []
    if term == family or is_average(term):
        return None
    match as_member(term):
        case found, index if found == family and not context.givens.randomness(index):
            return [index]
    indices: dict[Term, None] = {}
    for part in children(term):
        inner = members_in(part, family, context)
        if inner is None:
            return None
        indices.update(dict.fromkeys(inner))
    if isinstance(term, Bind) and any(term.variable in index.free for index in indices):
        return None
    return list(indices)


def with_member(term: Term, family: Symbol, index: Term, value: Term) -> Term:
    own = member(family, index)
    return replaced(term, {transpose(own): transpose(value), own: value})


def are_distinct(left: Term, right: Term, context: Context) -> bool:
    return context.sign(sub(left, right)) in Sign.NONZERO


def _partitions(items: Sequence[_Item], context: Context) -> Iterator[list[tuple[_Item, ...]]]:
    context.spend()
    if not items:
        yield []
        return
    for rest in _partitions(items[1:], context):
        yield [(items[0],), *rest]
        for place, block in enumerate(rest):
            yield [*rest[:place], (items[0], *block), *rest[place + 1 :]]


def iid_mean(
    family: Symbol,
    factors: Factors,
    of_one: Callable[[Term, Symbol], Term | None],
    context: Context,
) -> Term | None:
    """The mean of a product, given `of_one(function, value)`: the mean for a single member.

    A joint cumulant of independent terms vanishes, so the mean is a sum over the partitions of
    the indices, with a Kronecker delta and a cumulant for each block.
    """
    value = context.fresh("v", member(family, ONE).shape)
    functions: dict[Term, Term] = {}
    for base, exponent in factors:
        match members_in(base, family, context):
            case [index]:
                function = power(with_member(base, family, index, value), Number(exponent))
                functions[index] = mul(functions.get(index, ONE), function)
            case _:
                return _whole_product(family, factors, value, of_one, context)
    partitions = [
        partition
        for partition in _partitions(list(functions), context)
        if not any(
            are_distinct(*pair, context) for block in partition for pair in combinations(block, 2)
        )
    ]
    moments = {}
    for block in dict.fromkeys(block for partition in partitions for block in partition):
        moment = of_one(mul(*(functions[index] for index in block)), value)
        if moment is None:
            return None
        moments[block] = moment
    weights = {
        block: mul(
            _cumulant(block, moments, context), *(indicator(eq(block[0], i)) for i in block[1:])
        )
        for block in moments
    }
    return add(*(mul(*(weights[block] for block in partition)) for partition in partitions))


def _cumulant(
    block: tuple[Term, ...], moments: Mapping[tuple[Term, ...], Term], context: Context
) -> Term:
    return add(
        *(
            mul(
                number((-1) ** (len(parts) - 1) * factorial(len(parts) - 1)),
                *(moments[part] for part in parts),
            )
            for parts in _partitions(block, context)
        )
    )


def _whole_product(
    family: Symbol,
    factors: Factors,
    value: Symbol,
    of_one: Callable[[Term, Symbol], Term | None],
    context: Context,
) -> Term | None:
    """The mean of a product with one factor for each member is the product of their means."""
    index = context.fresh("i")
    each = [_for_each_member(base, family, index, context) for base, _ in factors]
    function: Term = ONE
    for part, (_, exponent) in zip(each, factors, strict=True):
        if part is None or members_in(part, family, context) != [index]:
            return None
        function = mul(function, power(with_member(part, family, index, value), Number(exponent)))
    mean = of_one(function, value)
    return None if mean is None else bind(Op.PRODUCT, index, mean, *member_range(family))


def _for_each_member(base: Term, family: Symbol, index: Symbol, context: Context) -> Term | None:
    """The factor at `index`, if the base is a product over the whole family."""
    match base:
        case Bind(Op.PRODUCT, _, _, (low, high)) if covers_family(family, low, high):
            return instance(base, index)
        case Apply(Op.EXP, (exponent,)):
            term = term_for_member(exponent, family, index, context)
            return None if term is None else exp(term)
        case Apply(Op.POWER, (fixed, exponent)) if family not in fixed.free:
            term = term_for_member(exponent, family, index, context)
            return power(fixed, term) if term and context.sign(fixed) == Sign.POSITIVE else None
    return None


def term_for_member(total: Term, family: Symbol, index: Symbol, context: Context) -> Term | None:
    """The term at `index`, if `total` is a sum over the whole family."""
    terms = []
    low, high = member_range(family)
    for summand in opened(total, frozenset({family}), context):
        product = product_of(summand.factors)
        members = members_in(product, family, context)
        if members == []:
            terms.append(div(summed(summand, product), add(sub(high, low), ONE)))
            continue
        over = [bound for bound in summand.indices if [bound[0]] == members]
        if not over or not covers_family(family, *over[0][1:]):
            return None
        others = replace(
            summand, indices=tuple(bound for bound in summand.indices if bound not in over)
        )
        terms.append(substitute(summed(others, product), {over[0][0]: index}))
    return add(*terms)


def are_independent_members(
    body: Term, index: Symbol, conditions: Sequence[Term], context: Context
) -> bool:
    """Whether the body takes independent values at different indices."""
    model = model_of(context.givens)
    families = model.unknown(body, conditions)
    return model.are_independent(families, conditions) and all(
        model.is_iid(family, conditions) and members_in(body, family, context) == [index]
        for family in families
    )


def are_copies(body: Term, index: Symbol, conditions: Sequence[Term], context: Context) -> bool:
    """Whether those values also have one law: the index does nothing but choose members."""
    if not are_independent_members(body, index, conditions, context):
        return False
    for family in model_of(context.givens).unknown(body, conditions):
        body = with_member(body, family, index, member(family, ONE))
    return index not in body.free


def are_independent_terms(
    terms: Sequence[Term], conditions: Sequence[Term], context: Context
) -> bool:
    """Whether the terms share no symbol, or only different members of an iid family."""
    model = model_of(context.givens)
    sources = [model.unknown(term, conditions) for term in terms]
    for (left, first), (right, second) in combinations(zip(terms, sources, strict=True), 2):
        for family in first & second:
            ours, theirs = (members_in(term, family, context) for term in (left, right))
            if ours is None or theirs is None or not model.is_iid(family, conditions):
                return False
            if not all(are_distinct(i, j, context) for i in ours for j in theirs):
                return False
    return model.are_independent(frozenset().union(*sources), conditions)


def given_law(term: Term, conditions: Sequence[Term], context: Context) -> Apply | None:
    model = model_of(context.givens)
    if isinstance(term, Symbol):
        return next((d.law for d in model.known_draws(term, conditions) if d.index is None), None)
    match as_member(term):
        case family, index if term == member(family, index) and not model.randomness(index):
            draws = model.known_draws(family, conditions)
            return next((draw.at(index).law for draw in draws if draw.index), None)
    return None
