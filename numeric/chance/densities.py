"""The named laws as formulas: their parameters' ranges, densities and divergences."""

from collections.abc import Callable
from functools import reduce
from operator import mul

from numeric.chance.formulas import (
    ALWAYS,
    HALF,
    INFINITY,
    ONE,
    PI,
    beta,
    between,
    determinant,
    digamma,
    exp,
    filled,
    gamma,
    height,
    inverse,
    log,
    over,
    product,
    quadratic_form,
    scalar,
    squared_length,
    trace,
)
from numeric.graph import Node, Operand, Symbol, op_bits, rewrite
from numeric.ops import Op

DISCRETE_LAWS = frozenset({Op.BERNOULLI_LAW, Op.BINOMIAL_LAW, Op.POISSON_LAW, Op.GEOMETRIC_LAW})


def written_out(node: Node) -> Node:
    """The same value, with every density and divergence replaced by ordinary operations."""

    def expand(part: Node) -> Node:
        if part.op == Op.DENSITY:
            return density(*part.args)
        return _divergence(*part.args) if part.op == Op.DIVERGENCE else part

    return rewrite(node, expand) if node.op_bits & op_bits(Op.DENSITY, Op.DIVERGENCE) else node


def requirements(law: Node) -> tuple[Node, ...]:
    """What the parameters must meet for this to be a law."""
    match law.op, law.args:
        case Op.NORMAL_LAW, (_, covariance):
            return (_definite(covariance, Op.POSITIVE_SEMIDEFINITE),)
        case Op.UNIFORM_LAW, (low, high):
            return (scalar(Op.LT, low, high),)
        case Op.BERNOULLI_LAW, (chance,):
            return between(0, chance, 1).args
        case Op.BINOMIAL_LAW, (count, chance):
            return (scalar(Op.INTEGER, count), scalar(Op.LE, 0, count), *between(0, chance, 1).args)
        case Op.GEOMETRIC_LAW, (chance,):
            return (_positive(chance), scalar(Op.LE, chance, 1))
        case Op.LAPLACE_LAW, (_, scale):
            return (_positive(scale),)
        case Op.WISHART_LAW, (scale, freedom):
            return (_definite(scale, Op.POSITIVE_DEFINITE), _positive(freedom))
    return tuple(map(_positive, law.args))


def density(law: Node, x: Node) -> Node:
    """The mass function of a discrete law; undefined where the parameters are out of range."""
    inside = scalar(Op.CASES, _DENSITIES[law.op](x, *law.args), _supports(law, x), 0, ALWAYS)
    return scalar(Op.CASES, inside, scalar(Op.AND, *requirements(law)))


def _positive(x: Node) -> Node:
    return scalar(Op.LT, 0, x)


def _definite(matrix: Node, kind: Op) -> Node:
    return scalar(kind, matrix) if matrix.shape else _positive(matrix)


def _ends(law: Node) -> tuple[Operand, Operand]:
    match law.op:
        case Op.UNIFORM_LAW:
            return law.args[0], law.args[1]
        case Op.BALL_LAW:
            return -1, 1
        case Op.BERNOULLI_LAW | Op.BETA_LAW:
            return 0, 1
        case Op.BINOMIAL_LAW:
            return 0, law.args[0]
        case Op.POISSON_LAW | Op.GAMMA_LAW | Op.WISHART_LAW:
            return 0, INFINITY
        case Op.GEOMETRIC_LAW:
            return 1, INFINITY
    return -INFINITY, INFINITY


def _supports(law: Node, x: Node) -> Node:
    if law.op == Op.BALL_LAW:
        return scalar(Op.LE, squared_length(x), 1)
    if law.op == Op.WISHART_LAW:
        return _definite(x, Op.POSITIVE_DEFINITE)
    low, high = _ends(law)
    limits = [scalar(Op.INTEGER, x)] if law.op in DISCRETE_LAWS else []
    if law.op not in (Op.NORMAL_LAW, Op.LAPLACE_LAW, Op.STUDENT_LAW):
        limits.append(scalar(Op.LE, filled(ONE * low, x.shape), x))
    if high is not INFINITY:
        limits.append(scalar(Op.LE, x, filled(ONE * high, x.shape)))
    return scalar(Op.AND, *limits)


def _normal(x: Node, mean: Node, covariance: Node) -> Node:
    volume = (2 * PI) ** height(x) * determinant(covariance)
    return exp(-quadratic_form(x - mean, inverse(covariance)) / 2) * volume**-HALF


def binomial_mass(x: Node, count: Node, chance: Node) -> Node:
    return scalar(Op.BINOMIAL, count, x) * chance**x * (1 - chance) ** (count - x)


def _student(x: Node, freedom: Node) -> Node:
    kernel = (1 + x**2 / freedom) ** (-(freedom + 1) / 2)
    return kernel * gamma((freedom + 1) / 2) / (gamma(freedom / 2) * (freedom * PI) ** HALF)


def _wishart(x: Node, scale: Node, freedom: Node) -> Node:
    size, j = height(x), Symbol("j")
    factors = (
        determinant(x) ** ((freedom - size - 1) / 2),
        exp(-trace(product(inverse(scale), x)) / 2),
        ((2 * ONE) ** size * determinant(scale)) ** (-freedom / 2),
        PI ** (-size * (size - 1) / 4),
        1 / over(Op.PRODUCT, j, gamma((freedom + 1 - j) / 2), 1, size),
    )
    return scalar(Op.CASES, reduce(mul, factors), scalar(Op.LT, size - 1, freedom))


_DENSITIES: dict[Op, Callable[..., Node]] = {
    Op.NORMAL_LAW: _normal,
    Op.UNIFORM_LAW: lambda x, low, high: (high - low) ** -height(x),
    Op.BALL_LAW: lambda x: gamma(height(x) / 2 + 1) / PI ** (height(x) / 2),
    Op.BERNOULLI_LAW: lambda x, chance: binomial_mass(x, ONE, chance),
    Op.BINOMIAL_LAW: binomial_mass,
    Op.POISSON_LAW: lambda x, rate: rate**x * exp(-rate) / gamma(x + 1),
    Op.GEOMETRIC_LAW: lambda x, chance: chance * (1 - chance) ** (x - 1),
    Op.GAMMA_LAW: lambda x, a, rate: rate**a * x ** (a - 1) * exp(-rate * x) / gamma(a),
    Op.BETA_LAW: lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
    Op.LAPLACE_LAW: lambda x, centre, b: exp(-scalar(Op.ABS, x - centre) / b) / (2 * b),
    Op.STUDENT_LAW: _student,
    Op.WISHART_LAW: _wishart,
}


def _divergence(law: Node, other: Node) -> Node:
    """Within a family a closed form, which can be certified; otherwise the definition."""
    valid = scalar(Op.AND, *requirements(law), *requirements(other))
    if law.op == other.op and law.op in _DIVERGENCES:
        return scalar(Op.CASES, _DIVERGENCES[law.op](*law.args, *other.args), valid)
    if law.shape or (law.op in DISCRETE_LAWS) != (other.op in DISCRETE_LAWS):
        return Node(Op.DIVERGENCE, law, other)
    x = Symbol("x")
    own = density(law, x)
    term = scalar(Op.CASES, 0, scalar(Op.EQ, own, 0), own * log(own / density(other, x)), ALWAYS)
    total = over(Op.SUM if law.op in DISCRETE_LAWS else Op.INTEGRAL, x, term, *_ends(law))
    return scalar(Op.CASES, total, valid)


def _between_normals(mean: Node, covariance: Node, other_mean: Node, other: Node) -> Node:
    precision = inverse(other)
    spread = trace(product(precision, covariance)) + quadratic_form(mean - other_mean, precision)
    return (spread - height(mean) + log(determinant(other) / determinant(covariance))) / 2


def _between_gammas(a: Node, rate: Node, other_a: Node, other_rate: Node) -> Node:
    shapes = (a - other_a) * digamma(a) + log(gamma(other_a) / gamma(a))
    return shapes + other_a * log(rate / other_rate) + a * (other_rate / rate - 1)


def _between_betas(a: Node, b: Node, other_a: Node, other_b: Node) -> Node:
    first, second = digamma(a) - digamma(a + b), digamma(b) - digamma(a + b)
    return log(beta(other_a, other_b) / beta(a, b)) + (a - other_a) * first + (b - other_b) * second


def _between_laplaces(centre: Node, scale: Node, other_centre: Node, other_scale: Node) -> Node:
    distance = scalar(Op.ABS, centre - other_centre)
    return log(other_scale / scale) + (distance + scale * exp(-distance / scale)) / other_scale - 1


_DIVERGENCES: dict[Op, Callable[..., Node]] = {
    Op.NORMAL_LAW: _between_normals,
    Op.GAMMA_LAW: _between_gammas,
    Op.BETA_LAW: _between_betas,
    Op.LAPLACE_LAW: _between_laplaces,
    Op.POISSON_LAW: lambda rate, other: rate * log(rate / other) + other - rate,
    Op.GEOMETRIC_LAW: lambda p, q: log(p / q) + (1 - p) / p * log((1 - p) / (1 - q)),
}
