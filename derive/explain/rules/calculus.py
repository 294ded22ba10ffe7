"""Derivatives in a scalar, and gradients of a scalar."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from derive.explain.likeness import look
from derive.explain.rewrite import Known, Rewrite, Rewrites, rule
from derive.explain.view import flipped, is_a, letters, split, summands, tidy, word
from derive.terms import build
from derive.terms.build import MINUS_ONE, ONE, TWO, add, mul, times, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.textbook import Product
from derive.terms.walk import apply, children, substitute

_SLOPES: Mapping[Op, Callable[[Term], Term]] = {
    Op.EXP: build.exp,
    Op.LOG: build.inverse,
    Op.SIN: lambda inner: apply(Op.COS, inner),
    Op.COS: lambda inner: build.neg(apply(Op.SIN, inner)),
    Op.ARCTAN: lambda inner: build.inverse(add(ONE, build.power(inner, TWO))),
}


def _of(derivative: Bind, body: Term) -> Term:
    """The same derivative of another body."""
    if derivative.variable not in body.free:
        return build.zeros(derivative.shape)
    is_itself = body == derivative.variable and body.shape == SCALAR
    return ONE if is_itself else replace(derivative, body=body)


def _at(derivative: Bind, term: Term) -> Term:
    return substitute(term, {derivative.variable: derivative.args[0]})


@rule(Op.DERIVATIVE)
def linear(term: Term, _: Known) -> Rewrites:
    assert isinstance(term, Bind)
    pieces = (split(each, lambda f: term.variable in f.free) for each in summands(term.body))
    total = add(*(mul(fixed, _of(term, varying)) for fixed, varying in pieces))
    drops = any(term.variable not in each.free for each in summands(term.body))
    yield Rewrite(total, "the derivative is linear" + ", and that of a constant is 0" * drops)
    if isinstance(body := term.body, Bind) and body.op == Op.SUM:
        inside = replace(body, body=_of(term, body.body), shape=term.shape)
        yield Rewrite(inside, "differentiate term by term")


@rule(Op.DERIVATIVE)
def chain_and_product(term: Term, _: Known) -> Rewrites:
    assert isinstance(term, Bind)
    if term.body.shape != SCALAR:
        return
    match term.body:
        case Apply(Op.POWER, (inner, power)) if term.variable not in power.free:
            lower = power.value - 1 if isinstance(power, Number) else None
            exponent = add(power, MINUS_ONE) if lower is None else build.number(lower)
            slope = mul(power, build.power(inner, exponent))
            name = "the power rule" if inner == term.variable else "the chain rule"
            yield Rewrite(mul(_at(term, slope), _of(term, inner)), name)
        case Apply(op, (inner,)) if op in _SLOPES:
            name = "a standard derivative" if inner == term.variable else "the chain rule"
            yield Rewrite(mul(_at(term, _SLOPES[op](inner)), _of(term, inner)), name)
        case Apply(Op.MUL) if len((product := Product.of(term.body)).powers) > 1:
            first = Product(powers=product.powers[:1]).term
            rest = replace(product, powers=product.powers[1:]).term
            if term.variable in first.free & rest.free:
                halves = (
                    mul(_at(term, a), _of(term, b)) for a, b in ((rest, first), (first, rest))
                )
                yield Rewrite(add(*halves), "the product rule")


@rule(Op.DERIVATIVE)
def forms(term: Term, _: Known) -> Rewrites:
    """The gradients of a linear and of a quadratic form in a vector."""
    assert isinstance(term, Bind)
    vector, (point,) = term.variable, term.args
    if not is_a(term.body, Op.MATMUL) or term.body.shape != SCALAR or vector.shape.columns != UNIT:
        return
    first, *middle, last = letters(term.body)
    if any(vector in letter.free for letter in middle):
        return
    reason = "the gradients of linear and quadratic forms"
    if (first, last) == (transpose(vector), vector):
        matrix = word(middle, Shape(vector.shape.rows, vector.shape.rows))
        is_symmetric = not middle or look(tidy(flipped(matrix))) == look(matrix)
        both = mul(TWO, matrix) if is_symmetric else add(matrix, flipped(matrix))
        yield Rewrite(times(both, point), reason)
    elif first == transpose(vector) and vector not in last.free:
        yield Rewrite(times(*middle, last), reason)
    elif last == vector and vector not in first.free:
        yield Rewrite(flipped(times(first, *middle)), reason)


@rule(Op.DERIVATIVE)
def in_a_matrix(term: Term, _: Known) -> Rewrites:
    assert isinstance(term, Bind)
    matrix, body = term.variable, term.body
    if UNIT in matrix.shape or body.shape != SCALAR:
        return
    if is_a(body, Op.DETERMINANT) and children(body) == (matrix,):
        yield Rewrite(_at(term, mul(body, transpose(build.inverse(matrix)))), "Jacobi's formula")
    factors = letters(children(body)[0] if is_a(body, Op.TRACE) else body)
    places = [place for place, factor in enumerate(factors) if matrix in factor.free]
    if all(factors[place] in (matrix, transpose(matrix)) for place in places) and places:
        total = add(*(_beside(factors, place, matrix) for place in places))
        reason = r"the gradient of $\operatorname{tr}(A X)$ in $X$ is $A^\top$"
        yield Rewrite(_at(term, total), reason + ", for each factor in turn" * (len(places) > 1))


def _beside(factors: tuple[Term, ...], place: int, matrix: Symbol) -> Term:
    rest = word((*factors[place + 1 :], *factors[:place]), matrix.shape)
    return flipped(rest) if factors[place] == matrix else rest


RULES = (linear, chain_and_product, forms, in_a_matrix)
