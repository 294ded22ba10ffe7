"""Expectations, variances and probabilities."""

from dataclasses import replace

from derive.explain.rewrite import Known, Rewrite, Rewrites, rule
from derive.explain.view import (
    NORMS,
    VARIANCES,
    flipped,
    is_a,
    is_zero,
    letters,
    parts,
    split,
    summands,
    visible,
    word,
)
from derive.terms import build, notation
from derive.terms.build import ONE, TWO, add, expectation, mul, sub, times, trace, transpose
from derive.terms.latex import to_latex
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Apply, Bind, Named, Symbol, Term
from derive.terms.textbook import Product, textbook_form
from derive.terms.walk import apply, children, instance, operations, unfold

_LINEAR = "the expectation is linear"


def _ends(term: Term, known: Known) -> tuple[Term, tuple[Term, ...], Term, tuple[Term, ...]]:
    """A product as known scalars, known factors, all that is random, and known factors again."""
    scale, rest = split(term, known.is_random)
    factors = letters(rest)
    places = [place for place, factor in enumerate(factors) if known.is_random(factor)]
    start, end = places[0], places[-1] + 1
    return scale, factors[:start], times(*factors[start:end]), factors[end:]


@rule(Op.EXPECTATION)
def linear(term: Term, known: Known) -> Rewrites:
    body, *conditions = children(term)

    def mean(summand: Term) -> Term:
        if not known.is_random(summand):
            return summand
        scale, before, random, after = _ends(summand, known)
        return mul(scale, times(*before, expectation(random, *conditions), *after))

    yield Rewrite(add(*map(mean, summands(body))), _LINEAR)
    match body:
        case Bind(Op.SUM):
            yield Rewrite(replace(body, body=expectation(body.body, *conditions)), _LINEAR)
        case Apply(Op.TRACE, (matrix,)):
            yield Rewrite(trace(expectation(matrix, *conditions)), "trace and expectation commute")
        case Apply(Op.TRANSPOSE, (matrix,)):
            yield Rewrite(transpose(expectation(matrix, *conditions)), _LINEAR)
        case Apply(Op.EXPECTATION, (inner, *finer)) if set(conditions) <= set(finer):
            yield Rewrite(expectation(inner, *conditions), "the tower rule")


@rule(Op.EXPECTATION)
def quadratic(term: Term, known: Known) -> Rewrites:
    body, *conditions = children(term)
    match body:
        case Apply(Op.POWER, (Apply(Op.MATMUL) as form, power)) if power == TWO:
            *row, last = letters(form)
            if not known.is_random(fixed := times(*row)):
                moment = expectation(times(last, transpose(last)), *conditions)
                reason = "a scalar is its own transpose, and known factors come out"
                yield Rewrite(times(fixed, moment, flipped(fixed)), reason)
        case Apply(Op.POWER, (Named(template, (Apply(Op.MATMUL) as vector,)), power)):
            if template in NORMS and power == TWO:
                outer = expectation(times(vector, flipped(vector)), *conditions)
                yield Rewrite(trace(outer), "a squared length is the trace of an outer product")
        case Apply(Op.MATMUL) if body.shape == SCALAR:
            first, *middle, last = letters(body)
            if known.is_random(first) and known.is_random(last):
                turned = trace(times(*middle, times(last, first)))
                reason = "a scalar is its own trace, and the trace is cyclic"
                yield Rewrite(expectation(turned, *conditions), reason)
                if not any(map(known.is_random, middle)):
                    moment = expectation(times(last, first), *conditions)
                    reason = "a scalar is its own trace; the trace is cyclic and linear"
                    yield Rewrite(trace(times(*middle, moment)), reason)


@rule(Op.EXPECTATION)
def independent_factors(term: Term, known: Known) -> Rewrites:
    body, *conditions = children(term)
    factors = letters(body)
    if body.shape == SCALAR and is_a(body, Op.MUL):
        factors = tuple(Product(powers=(power,)).term for power in Product.of(body).powers)
    givens = known.about(body, Op.INDEPENDENT, Op.IID)
    for cut in range(1, len(factors) if givens and not conditions else 0):
        halves = times(*factors[:cut]), times(*factors[cut:])
        left, right = map(known.givens.randomness, halves)
        if left and right and left.isdisjoint(right):
            reason = "the mean of independent factors is the product of their means"
            yield Rewrite(times(*map(expectation, halves)), reason, givens)


@rule(None, Op.COVARIANCE)
def variances(term: Term, known: Known) -> Rewrites:
    match term:
        case Named(template, (inner,)) if template in VARIANCES and known.is_random(inner):
            yield from _covariance(inner, inner, "variance")
            yield from _variance_of_parts(inner, known)
        case Apply(Op.COVARIANCE, (left, right)):
            yield from _covariance(left, right, "covariance")


def _covariance(left: Term, right: Term, name: str) -> Rewrites:
    def outer(first: Term, second: Term) -> Term:
        return times(first, transpose(second))

    means = expectation(left), expectation(right)
    centred = expectation(outer(sub(left, means[0]), sub(right, means[1])))
    yield Rewrite(centred, f"the definition of the {name}")
    yield Rewrite(sub(expectation(outer(left, right)), outer(*means)), f"the {name} from moments")


def _variance_of_parts(inner: Term, known: Known) -> Rewrites:
    random = [each for each in summands(inner) if known.is_random(each)]
    if len(random) < len(summands(inner)):
        yield Rewrite(notation.variance(add(*random)), "a constant does not change a variance")
    elif len(random) == 1:
        scale, before, core, after = _ends(inner, known)
        if not after:
            matrix = word(before, Shape(core.shape.rows, core.shape.rows))
            spread = times(matrix, notation.variance(core), flipped(matrix))
            yield Rewrite(mul(scale, scale, spread), "a known factor leaves a variance twice")
    elif inner.shape == SCALAR:
        first, rest = random[0], add(*random[1:])
        crossed = mul(TWO, apply(Op.COVARIANCE, first, rest))
        total = add(notation.variance(first), notation.variance(rest), crossed)
        yield Rewrite(total, "the variance of a sum")


@rule(Op.EXPECTATION, Op.PROBABILITY, None)
def from_the_law(term: Term, known: Known) -> Rewrites:
    """A moment or a chance of one random symbol, as a table of laws would give it."""
    if not parts(term) or (isinstance(term, Named) and term.template not in VARIANCES):
        return
    inner = parts(term)[0]
    random = known.givens.randomness(inner)
    if len(random) != 1 or not _is_plain(inner, known):
        return
    value = known.prover.simplify(unfold(term))
    if (AVERAGES | {Op.STACK, Op.CASES}).isdisjoint(operations(value)):
        name, law = f"${to_latex(*random)}$", known.about(inner, Op.HAS_LAW)
        reason = f"the law of {name}" if law else f"the moments of {name}"
        if is_a(term, Op.EXPECTATION) and inner in random and is_zero(value):
            reason = f"{name} has mean zero"
        yield Rewrite(textbook_form(value), reason, law or _moments(random, known))


def _moments(random: frozenset[Symbol], known: Known) -> tuple[Term, ...]:
    return tuple(fact for fact in known.givens.facts if is_a(fact, Op.EQ) and fact.free & random)


def _is_plain(inner: Term, known: Known) -> bool:
    """Whether nothing in it is left for another rule: no sum, known factor, name or complement."""
    random = [part for part in visible(inner) if known.is_random(part)]
    if not all(known.is_random(letter) for part in random for letter in letters(part)):
        return False
    if any(isinstance(part, Named) and part.template not in NORMS for part in random):
        return False
    compound = (Op.ADD, Op.MUL, Op.TRACE, Op.EXPECTATION)
    return not any(isinstance(part, Bind) or is_a(part, op) for part in random for op in compound)


@rule(Op.EXPECTATION, None)
def sum_of_a_sample(term: Term, known: Known) -> Rewrites:
    match term, *parts(term):
        case (_, Bind(Op.SUM, args=(low, high)) as total) if low == ONE:
            givens, first = known.about(total, Op.IID), instance(total, ONE)
            if givens and is_a(term, Op.EXPECTATION):
                yield Rewrite(mul(high, expectation(first)), "the terms have one mean", givens)
            elif givens and isinstance(term, Named) and term.template in VARIANCES:
                reason = "the variances of independent terms add, and they are alike"
                yield Rewrite(mul(high, notation.variance(first)), reason, givens)


def _chance(event: Term) -> Term:
    return apply(Op.PROBABILITY, event)


@rule(Op.PROBABILITY)
def events(term: Term, known: Known) -> Rewrites:
    match term:
        case Apply(Op.PROBABILITY, (Apply(Op.LE, (value, bound)),)):
            yield Rewrite(sub(ONE, _chance(notation.greater(value, bound))), "the complement")
            if isinstance(value, Bind) and value.op == Op.LARGEST:
                yield from _all_of(value, build.le(instance(value, value.args[0]), bound), known)
        case Apply(Op.PROBABILITY, (Named("#0 > #1", (value, bound)),)):
            yield Rewrite(sub(ONE, _chance(build.le(value, bound))), "the complement")
            if isinstance(value, Bind) and value.op == Op.SMALLEST:
                first = notation.greater(instance(value, value.args[0]), bound)
                yield from _all_of(value, first, known)


def _all_of(extreme: Bind, first: Term, known: Known) -> Rewrites:
    if (givens := known.about(extreme, Op.IID)) and extreme.args[0] == ONE:
        reason = "it must hold for all, and they are independent and alike"
        yield Rewrite(build.power(_chance(first), extreme.args[1]), reason, givens)


RULES = (linear, quadratic, independent_factors, variances, from_the_law, sum_of_a_sample, events)
