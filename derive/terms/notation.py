"""Notation that is not primitive: each piece is `Named`, over the primitives that it means."""

from collections.abc import Callable

from derive.terms import build
from derive.terms.build import HALF, MINUS_ONE, ONE, PI, TWO, add, div, exp, mul, neg, sqrt, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, children

E = Named("e", (), exp(ONE))


def fresh(name: str, *terms: Term, shape: Shape = SCALAR) -> Symbol:
    """A symbol that none of the terms holds, free or bound."""
    return Symbol(name, shape, serial=1 + max((term.highest_serial for term in terms), default=0))


def over_entries(op: Op, matrix: Term, change: Callable[[Term], Term]) -> Term:
    """An index binder such as SUM, over a function of every entry."""
    row, column = fresh("i", matrix), fresh("j", matrix)
    total = change(build.entry(matrix, row, column))
    for index, size in ((column, matrix.shape.columns), (row, matrix.shape.rows)):
        if size != UNIT:
            total = bind(op, index, total, ONE, build.size_term(size))
    return total


def from_entries(shape: Shape, entry: Callable[[Term, Term], Term], *held: Term) -> Term:
    """The matrix with these entries. `held` are the terms that `entry` builds on."""
    row, column = fresh("i", *held), fresh("j", *held)
    matrix = entry(ONE if shape.rows == UNIT else row, ONE if shape.columns == UNIT else column)
    if shape.columns != UNIT:
        matrix = build.transpose(build.stack(column, shape.columns, matrix))
    return matrix if shape.rows == UNIT else build.stack(row, shape.rows, matrix)


def _call(name: str, body: Term, *args: Term) -> Named:
    slots = ", ".join(f"#{position}" for position in range(len(args)))
    return Named(f"{name}({slots})", args, body)


def _ones_like(term: Term) -> Term:
    return build.ones(term.shape)


def absolute(term: Term) -> Term:
    return apply(Op.ABS, term)


def greater(left: Term, right: Term) -> Term:
    return Named("#0 > #1", (left, right), build.lt(right, left))


def at_least(left: Term, right: Term) -> Term:
    return Named(r"#0 \ge #1", (left, right), build.le(right, left))


def loewner(larger: Term, smaller: Term, strict: bool) -> Term:
    op = Op.POSITIVE_DEFINITE if strict else Op.POSITIVE_SEMIDEFINITE
    if smaller == build.zeros(smaller.shape):
        return apply(op, larger)
    template = r"#0 \succ #1" if strict else r"#0 \succeq #1"
    return Named(template, (larger, smaller), apply(op, sub(larger, smaller)))


def _dot(left: Term, right: Term) -> Term:
    if left.shape.rows == UNIT:
        return build.times(left, build.transpose(right))
    return build.trace(build.times(build.transpose(left), right))


def inner_product(left: Term, right: Term) -> Term:
    return Named(r"\langle #0, #1 \rangle", (left, right), _dot(left, right))


def norm(term: Term) -> Term:
    """The Euclidean norm of a vector, the Frobenius norm of a matrix."""
    if term.shape == SCALAR:
        return absolute(term)
    template = r"\|#0\|" if UNIT in term.shape else r"\|#0\|_F"
    return Named(template, (term,), sqrt(_dot(term, term)))


def p_norm(vector: Term, order: Term) -> Term:
    index = fresh("i", vector, order)
    entry = build.power(absolute(build.entry(vector, index, index)), order)
    length = build.size_term(vector.shape.rows * vector.shape.columns)
    total = build.summation(index, ONE, length, entry)
    body = total if order == ONE else build.power(total, div(ONE, order))
    return Named(r"\|#0\|_{#1}", (vector, order), body)


def largest_norm(vector: Term) -> Term:
    return Named(r"\|#0\|_\infty", (vector,), over_entries(Op.LARGEST, vector, absolute))


def diagonal_of(matrix: Term) -> Term:
    index = fresh("i", matrix)
    body = build.stack(index, matrix.shape.rows, build.entry(matrix, index, index))
    return _call(r"\operatorname{diag}", body, matrix)


def kronecker_delta(left: Term, right: Term) -> Term:
    return Named(r"\delta_{#0, #1}", (left, right), build.indicator(build.eq(left, right)))


def factorial(term: Term) -> Term:
    return Named("#0!", (term,), apply(Op.GAMMA, add(term, _ones_like(term))))


def beta(left: Term, right: Term) -> Term:
    first, second, both = (apply(Op.GAMMA, part) for part in (left, right, add(left, right)))
    return _call("B", div(mul(first, second), both), left, right)


def logarithm(term: Term, base: Term) -> Term:
    return Named(r"\log_{#1}(#0)", (term, base), div(build.log(term), build.log(base)))


def ceiling(term: Term) -> Term:
    return Named(r"\lceil #0 \rceil", (term,), neg(apply(Op.FLOOR, neg(term))))


def _sinh(x: Term) -> Term:
    return mul(HALF, sub(exp(x), exp(neg(x))))


def _cosh(x: Term) -> Term:
    return mul(HALF, add(exp(x), exp(neg(x))))


def _tanh(x: Term) -> Term:
    return div(sub(exp(mul(TWO, x)), _ones_like(x)), add(exp(mul(TWO, x)), _ones_like(x)))


def _erf(x: Term) -> Term:
    return sub(mul(TWO, apply(Op.NORMAL_CDF, mul(sqrt(TWO), x))), _ones_like(x))


def _inverse_erf(x: Term) -> Term:
    return div(apply(Op.NORMAL_QUANTILE, mul(HALF, add(x, _ones_like(x)))), sqrt(TWO))


def _artanh(x: Term) -> Term:
    return mul(HALF, build.log(div(add(_ones_like(x), x), sub(_ones_like(x), x))))


def _sum_of_exponentials(x: Term) -> Term:
    return over_entries(Op.SUM, x, exp)


_DEFINITIONS: dict[str, Callable[[Term], Term]] = {
    r"\tan": lambda x: div(apply(Op.SIN, x), apply(Op.COS, x)),
    r"\cot": lambda x: div(apply(Op.COS, x), apply(Op.SIN, x)),
    r"\sec": lambda x: div(ONE, apply(Op.COS, x)),
    r"\csc": lambda x: div(ONE, apply(Op.SIN, x)),
    r"\arccos": lambda x: sub(mul(HALF, PI, _ones_like(x)), apply(Op.ARCSIN, x)),
    r"\sinh": _sinh,
    r"\cosh": _cosh,
    r"\tanh": _tanh,
    r"\coth": lambda x: div(ONE, _tanh(x)),
    r"\operatorname{sech}": lambda x: div(ONE, _cosh(x)),
    r"\operatorname{artanh}": _artanh,
    r"\operatorname{arsinh}": lambda x: build.log(add(x, sqrt(add(mul(x, x), _ones_like(x))))),
    r"\operatorname{erf}": _erf,
    r"\operatorname{erfc}": lambda x: sub(_ones_like(x), _erf(x)),
    r"\operatorname{erfinv}": _inverse_erf,
    r"\operatorname{sigmoid}": lambda x: div(ONE, add(_ones_like(x), exp(neg(x)))),
    r"\operatorname{logit}": lambda x: build.log(div(x, sub(_ones_like(x), x))),
    r"\operatorname{softplus}": lambda x: build.log(add(_ones_like(x), exp(x))),
    r"\operatorname{ReLU}": lambda x: apply(Op.MAXIMUM, x, build.ZERO),
    r"\operatorname{softmax}": lambda x: div(exp(x), _sum_of_exponentials(x)),
    r"\operatorname{logsumexp}": lambda x: build.log(_sum_of_exponentials(x)),
}
DERIVED_FUNCTIONS = {
    name.removeprefix("\\operatorname").strip("\\{}"): name for name in _DEFINITIONS
}


def derived(name: str, term: Term) -> Term:
    """One of `DERIVED_FUNCTIONS`, such as `tanh` or `softmax`."""
    command = DERIVED_FUNCTIONS[name]
    return _call(command, _DEFINITIONS[command](term), term)


def _conditional(name: str, args: tuple[Term, ...], given: tuple[Term, ...], body: Term) -> Term:
    slots = [f"#{position}" for position in range(len(args) + len(given))]
    lists = filter(None, (slots[: len(args)], slots[len(args) :]))
    return Named(name + "(" + r" \mid ".join(map(", ".join, lists)) + ")", (*args, *given), body)


def variance(term: Term, *conditions: Term) -> Term:
    """Of a vector, the covariance matrix."""
    name = r"\operatorname{Var}" if term.shape == SCALAR else r"\operatorname{Cov}"
    return _conditional(name, (term,), conditions, apply(Op.COVARIANCE, term, term, *conditions))


def standard_deviation(term: Term, *conditions: Term) -> Term:
    body = sqrt(variance(term, *conditions))
    return _conditional(r"\operatorname{sd}", (term,), conditions, body)


def correlation(left: Term, right: Term, *conditions: Term) -> Term:
    spread = mul(standard_deviation(left, *conditions), standard_deviation(right, *conditions))
    body = div(apply(Op.COVARIANCE, left, right, *conditions), spread)
    return _conditional(r"\operatorname{Corr}", (left, right), conditions, body)


def exponential_law(rate: Term) -> Term:
    return _call(r"\mathrm{Exponential}", apply(Op.GAMMA_LAW, ONE, rate), rate)


def chi_squared_law(freedom: Term) -> Term:
    return Named(r"\chi^2_{#0}", (freedom,), apply(Op.GAMMA_LAW, mul(HALF, freedom), HALF))


def cube_law(low: Term, high: Term, dimension: Size) -> Term:
    return apply(Op.UNIFORM_LAW, low, high, shape=Shape(dimension, UNIT))


def optimum(op: Op, variable: Symbol, objective: Term, domain: Term, largest: bool) -> Term:
    """The MINIMISE or ARGMIN of an objective over a domain, or the maximum or its place."""
    cost = mul(MINUS_ONE, objective) if largest else objective
    least = bind(op, variable, apply(Op.WHERE, cost, domain))
    if not largest:
        return least
    shown = bind(op, variable, apply(Op.WHERE, objective, domain))
    name = r"\max" if op == Op.MINIMISE else r"\arg\max"
    template = name + ("_{#0} #1" if domain == build.TRUE else "_{#0 : #2} #1")
    body = neg(least) if op == Op.MINIMISE else least
    return Named(template, (shown.variable, *children(shown.body)), body)
