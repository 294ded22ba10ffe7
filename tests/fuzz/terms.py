"""Random well-shaped terms over one set of declared symbols."""

from dataclasses import dataclass, replace
from random import Random

from derive.interpret.plain import problem, scope_of
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Symbol
from derive.terms.walk import apply, bind

GIVEN = (
    r"x, t, \hat{\mu}_0 \in \mathbb{R}",
    r"\alpha > 0",
    r"p \in (0, 1)",
    r"q \in [0, 1]",
    r"d \in \mathbb{Z}",
    r"s \in \{-1, 1\}",
    r"u, \theta \in \mathbb{R}^n",
    r"w_i > 0, i = 1, \dots, n",
    r"b_i \in \{0, 1\}, i = 1, \dots, n",
    r"A, C, \Sigma, Q, D, K \in \mathbb{R}^{n \times n}",
    r"X \in \mathbb{R}^{n \times m}",
    r"\Sigma is positive definite",
    "Q is orthogonal",
    "D is diagonal",
    "K is skew-symmetric",
)
SCOPE = scope_of(GIVEN)
_NAMES = [*"xtpqdsunwbACQDKX", r"\hat{\mu}_0", r"\alpha", r"\theta", r"\Sigma"]
SYMBOLS = [problem(f"{name} = {name}", GIVEN).statement.args[0] for name in _NAMES]

N = Size.of("n")
COLUMN, SQUARE, WIDE = Shape(N, UNIT), Shape(N, N), Shape(N, Size.of("m"))
_LENGTH, _X, _T = Symbol("n"), Symbol("x"), Symbol("t")
_MINUS_INFINITY = build.neg(build.INFINITY)
_EXPONENTS = [build.TWO, build.TWO, build.MINUS_ONE, build.number(3)]


@dataclass(frozen=True)
class _Draw:
    """Where a part is to be drawn. Calling it gives a part, of its own shape unless told."""

    rng: Random
    shape: Shape
    depth: int
    indices: tuple[Symbol, ...] = ()

    def __call__(self, shape=None):
        inner = replace(self, shape=shape or self.shape, depth=self.depth - 1)
        if inner.depth < 0 or self.rng.random() < 0.1:
            return inner.leaf()
        return self.rng.choice(_ANY_SHAPE + _BY_SHAPE[inner.shape])(inner)

    def pick(self, *options):
        return self.rng.choice(options)

    def symbol(self, shape):
        return self.rng.choice([symbol for symbol in SYMBOLS if symbol.shape == shape])

    def index(self):
        return self.pick(build.ONE, _LENGTH, *self.indices, *self.indices, *self.indices)

    def leaf(self):
        if self.shape != SCALAR or self.rng.random() < (0.2 if self.indices else 0.7):
            return self.symbol(self.shape)
        if self.indices and self.rng.random() < 0.8:
            return self.pick(
                self.index(),
                *[build.row(self.symbol(COLUMN), self.index())] * 3,
                build.entry(self.symbol(SQUARE), self.index(), self.index()),
                notation.kronecker_delta(self.index(), self.index()),
            )
        return self.pick(build.PI, *[_small_number(self.rng)] * 5)

    def over(self, op):
        letter = Symbol("ijlrh"[len(self.indices)], serial=100)
        body = replace(self, indices=(*self.indices, letter))()
        whole = (build.ONE, _LENGTH)
        parts = [(self.index(), _LENGTH), (build.ONE, build.sub(self.index(), build.ONE))]
        return bind(op, letter, body, *(self.pick(whole, whole, *parts) if op == Op.SUM else whole))


def _small_number(rng):
    return build.number(rng.choice([-3, -2, -1, 0, 1, 1, 2, 2, 3, 12]), rng.choice([1, 1, 2]))


def _outer_square(matrix):
    return build.times(matrix, build.transpose(matrix))


_ANY_SHAPE = [
    *[lambda part: build.add(part(), part()), lambda part: build.sub(part(), part())] * 2,
    *[lambda part: build.mul(part(SCALAR), part()), lambda part: build.mul(part(), part())] * 2,
    lambda part: build.neg(part()),
    lambda part: build.div(part(), part(SCALAR)),
    lambda part: build.power(part(), part.pick(*_EXPONENTS)),
    lambda part: apply(part.pick(Op.SIN, Op.COS, Op.EXP, Op.EXP), part()),
    lambda part: notation.derived(part.pick("tanh", "sigmoid", "ReLU"), part()),
    *[lambda part: part.over(Op.SUM)] * 2,
    lambda part: build.derivative(part(), _T),
]
_BY_SHAPE = {
    SCALAR: [
        lambda part: build.times(build.transpose(part(COLUMN)), part(COLUMN)),
        lambda part: notation.inner_product(part(COLUMN), part(COLUMN)),
        lambda part: apply(part.pick(Op.TRACE, Op.TRACE, Op.DETERMINANT, Op.RANK), part(SQUARE)),
        lambda part: build.row(part(COLUMN), part.index()),
        lambda part: build.entry(part(SQUARE), part.index(), part.index()),
        lambda part: notation.norm(part(part.pick(SCALAR, COLUMN, SQUARE))),
        lambda part: build.log(part.pick(part(), notation.absolute(part()))),
        lambda part: build.sqrt(part.pick(part(), notation.absolute(part()))),
        lambda part: build.power(part(), part.pick(part(), _LENGTH, Symbol("d"))),
        lambda part: apply(part.pick(Op.ABS, Op.SIGN, Op.FLOOR), part()),
        lambda part: apply(part.pick(Op.NORMAL_CDF, Op.GAMMA, Op.ARCTAN), part()),
        lambda part: apply(Op.BINOMIAL, _LENGTH, part.pick(Symbol("d"), part.index())),
        lambda part: apply(part.pick(Op.MAXIMUM, Op.MINIMUM), part(), part()),
        lambda part: build.indicator(apply(part.pick(Op.LE, Op.LT, Op.EQ), part(), part())),
        lambda part: part.over(part.pick(Op.PRODUCT, Op.LARGEST)),
    ],
    COLUMN: [
        *[lambda part: build.times(part(SQUARE), part())] * 4,
        lambda part: build.column(part(SQUARE), part.index()),
        lambda part: build.add(part(), build.ones(COLUMN)),
        lambda part: build.derivative(part(SCALAR), part.symbol(COLUMN)),
    ],
    SQUARE: [
        *[lambda part: build.times(part(), part()), lambda part: build.inverse(part())] * 3,
        *[lambda part: build.transpose(part())] * 2,
        lambda part: build.times(part(COLUMN), build.transpose(part(COLUMN))),
        lambda part: _outer_square(part.symbol(WIDE)),
        lambda part: build.add(part(), build.identity(N)),
        lambda part: apply(Op.PSEUDO_INVERSE, part()),
        lambda part: apply(Op.MATRIX_POWER, part(), build.TWO),
        lambda part: apply(Op.DIAGONAL_MATRIX, part(COLUMN)),
    ],
}


def random_term(rng):
    """One of algebra, with finite sums and derivatives, so that it can be evaluated directly."""
    return _Draw(rng, rng.choice([SCALAR, SCALAR, SCALAR, COLUMN, SQUARE]), rng.randint(1, 4))()


def _constant(rng):
    letters = [Symbol(name) for name in (r"\alpha", "p", "q", "x", "n", "d")]
    return rng.choice(letters) if rng.random() < 0.4 else _small_number(rng)


def random_function(rng, variable, depth):
    """A scalar formula in one variable, with the poles, kinks and jumps that calculus must mind."""
    if depth == 0:
        shifted, scaled = build.add(variable, _constant(rng)), build.mul(_constant(rng), variable)
        return rng.choice([variable, variable, variable, shifted, scaled, build.neg(variable)])
    one, other = (random_function(rng, variable, rng.randrange(depth)) for _ in range(2))
    functions = [Op.EXP, Op.EXP, Op.LOG, Op.LOG, Op.SIN, Op.COS, Op.ABS, Op.ARCTAN]
    rare = [Op.SIGN, Op.FLOOR, Op.NORMAL_CDF, Op.GAMMA, Op.ARCSIN]
    return rng.choice(
        [
            *[build.add(one, other), build.mul(one, other), build.div(one, other)] * 2,
            *[apply(rng.choice(functions), one)] * 4,
            *[build.power(one, rng.choice([*_EXPONENTS, build.HALF, _constant(rng)]))] * 3,
            build.add(one, _constant(rng)),
            build.power(_constant(rng), one),
            build.exp(build.neg(build.power(one, build.TWO))),
            apply(rng.choice(rare), one),
            apply(Op.MAXIMUM, one, other),
        ]
    )


def random_calculus(rng):
    """An integral, a series, a limit, a minimum or a derivative of a random function."""
    variable = Symbol("z")
    body = random_function(rng, variable, rng.randint(1, 3))
    low = rng.choice([build.ZERO, build.ZERO, build.ONE, _MINUS_INFINITY, _constant(rng)])
    high = rng.choice([build.ONE, build.INFINITY, build.INFINITY, build.PI, _constant(rng)])
    point = rng.choice([build.ZERO, _constant(rng)])
    first, last = build.number(rng.randint(0, 2)), rng.choice([_LENGTH, build.INFINITY])
    region = rng.choice([build.TRUE, build.lt(point, variable), build.le(point, variable)])
    return rng.choice(
        [
            *[bind(Op.INTEGRAL, variable, body, low, high)] * 3,
            bind(rng.choice([Op.SUM, Op.SUM, Op.PRODUCT]), variable, body, first, last),
            bind(rng.choice([Op.LIMIT, Op.LIMIT_FROM_ABOVE]), variable, body, point),
            bind(Op.LIMIT, variable, body, rng.choice([build.INFINITY, _MINUS_INFINITY])),
            bind(rng.choice([Op.MINIMISE, Op.ARGMIN]), variable, apply(Op.WHERE, body, region)),
            bind(Op.DERIVATIVE, variable, body, rng.choice([point, _X])),
        ]
    )


def random_comparison(rng):
    """Two functions of one variable, of which the prover may show that one is the smaller."""
    variable = Symbol(rng.choice(["x", r"\alpha", "p", "q", "n"]))
    sides = [random_function(rng, variable, rng.randint(1, 2))]
    sides.append(rng.choice([random_function(rng, variable, rng.randint(0, 2)), _constant(rng)]))
    rng.shuffle(sides)
    return apply(rng.choice([Op.LE, Op.LE, Op.LT, Op.NE]), *sides)
