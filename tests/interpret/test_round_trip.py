"""Random terms are printed and read again; a plain evaluator compares the two."""

import math
import random
from functools import reduce

import numpy as np
import pytest

from derive.interpret.plain import scope_of
from derive.interpret.readings import readings
from derive.read.errors import ReadError
from derive.read.tokens import tokenize
from derive.terms import build, notation
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Bind, Named, Number, Symbol
from derive.terms.walk import apply, bind

N = Size.of("n")
COLUMN, SQUARE = Shape(N, UNIT), Shape(N, N)
SCOPE = scope_of(
    [
        r"a, d, t, \alpha, \hat{\mu}_0 \in \mathbb{R}",
        r"x, \theta \in \mathbb{R}^n",
        r"A, \Sigma \in \mathbb{R}^{n \times n}",
    ]
)
SYMBOLS = [meaning.symbol for meaning in SCOPE.meanings.values()]
LENGTH = 3

_FUNCTIONS = {
    Op.ADD: lambda *parts: sum(parts),
    Op.MUL: lambda *parts: reduce(np.multiply, parts),
    Op.POWER: np.power,
    Op.EXP: np.exp,
    Op.LOG: np.log,
    Op.ABS: np.abs,
    Op.SIN: np.sin,
    Op.MAXIMUM: np.maximum,
    Op.MATMUL: np.matmul,
    Op.TRANSPOSE: np.transpose,
    Op.INVERSE: np.linalg.pinv,
    Op.MATRIX_POWER: lambda base, power: np.linalg.matrix_power(base, int(power.item())),
    Op.TRACE: np.trace,
    Op.DETERMINANT: np.linalg.det,
    Op.DIAGONAL_MATRIX: np.diagflat,
    Op.ROW: lambda matrix, index: matrix[int(index.item()) - 1],
    Op.IDENTITY: lambda: np.eye(LENGTH),
    Op.PI: lambda: math.pi,
}
_FOLDS = {Op.SUM: sum, Op.PRODUCT: math.prod, Op.LARGEST: max}


def value(term, values):
    match term:
        case Number():
            found = float(term.value)
        case Symbol():
            found = values[term]
        case Named():
            found = value(term.body, values)
        case Bind(op=Op.DERIVATIVE):
            point = value(term.args[0], values)
            up, down = (value(term.body, {**values, term.variable: point + h}) for h in (0.1, -0.1))
            found = (up - down) / 0.2
        case Bind():
            counts = range(1, LENGTH + 1)
            found = _FOLDS[term.op](value(term.body, {**values, term.variable: i}) for i in counts)
        case _ if term.op == Op.ONES:
            found = np.ones([1 if size == UNIT else LENGTH for size in term.shape])
        case _:
            found = _FUNCTIONS[term.op](*(value(arg, values) for arg in term.args))
    return np.atleast_2d(found).astype(float)


def draw(rng, shape, depth, indices=()):
    def part(of=shape):
        return draw(rng, of, depth - 1, indices)

    def index():
        return rng.choice([build.ONE, build.TWO, *indices, *indices])

    def over(op):
        letter = Symbol(rng.choice("ij"), serial=depth + 100)
        body = draw(rng, shape, depth - 1, (*indices, letter))
        return bind(op, letter, body, build.ONE, Symbol("n"))

    leaves = [symbol for symbol in SYMBOLS if symbol.shape == shape]
    if shape == SCALAR:
        leaves += [*indices, build.PI, build.number(rng.randint(-3, 12), rng.choice([1, 1, 2]))]
    if depth == 0:
        return rng.choice(leaves)
    anywhere = [
        lambda: build.add(part(), part()),
        lambda: build.sub(part(), part()),
        lambda: build.neg(part()),
        lambda: build.mul(part(SCALAR), part()),
        lambda: build.mul(part(), part()),
        lambda: build.div(part(), part(SCALAR)),
        lambda: build.power(part(), rng.choice([build.TWO, build.MINUS_ONE, build.number(3)])),
        lambda: apply(rng.choice([Op.SIN, Op.EXP]), part()),
        lambda: notation.derived("tanh", part()),
        lambda: over(Op.SUM),
        lambda: build.derivative(part(), Symbol("t")),
    ]
    by_shape = {
        SCALAR: [
            lambda: build.times(build.transpose(part(COLUMN)), part(COLUMN)),
            lambda: build.trace(part(SQUARE)),
            lambda: build.determinant(part(SQUARE)),
            lambda: build.row(part(COLUMN), index()),
            lambda: build.entry(part(SQUARE), index(), index()),
            lambda: notation.norm(part(rng.choice([SCALAR, COLUMN, SQUARE]))),
            lambda: build.log(notation.absolute(part())),
            lambda: build.sqrt(notation.absolute(part())),
            lambda: build.power(notation.absolute(part()), part()),
            lambda: apply(Op.MAXIMUM, part(), part()),
            lambda: over(rng.choice([Op.PRODUCT, Op.LARGEST])),
        ],
        COLUMN: [
            lambda: build.times(part(SQUARE), part()),
            lambda: build.column(part(SQUARE), index()),
            lambda: build.add(part(), build.ones(COLUMN)),
        ],
        SQUARE: [
            lambda: build.times(part(), part()),
            lambda: build.times(part(COLUMN), build.transpose(part(COLUMN))),
            lambda: build.transpose(part()),
            lambda: build.inverse(build.add(rng.choice(leaves), build.identity(N))),
            lambda: apply(Op.MATRIX_POWER, part(), build.TWO),
            lambda: apply(Op.DIAGONAL_MATRIX, part(COLUMN)),
        ],
    }
    return rng.choice(anywhere + by_shape[shape])()


def random_term(rng):
    return draw(rng, rng.choice([SCALAR, SCALAR, COLUMN, SQUARE]), rng.randint(1, 4))


@pytest.mark.parametrize("seed", range(8))
def test_a_printed_term_reads_back_to_the_same_values(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    values = {
        symbol: numbers.uniform(0.2, 1.2, [1 if size == UNIT else LENGTH for size in symbol.shape])
        for symbol in SYMBOLS
    } | {Symbol("n"): LENGTH}
    for _ in range(60):
        term = random_term(rng)
        latex = to_latex(term)
        again = readings(SCOPE, tokenize(f"{latex} = 0"), is_lenient=False)[0].problem.statement
        with np.errstate(all="ignore"):
            expected, found = value(term, values), value(again.args[0], values)
        if np.isfinite(expected).all() and np.abs(expected).max() < 1e6:
            assert np.allclose(found, expected, rtol=1e-6, atol=1e-6), latex


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_formula_is_read_or_refused_at_a_place(seed):
    rng = random.Random(seed)
    extras = [
        t.text for t in tokenize(r"| \| , ; : = ' ! ^ _ d E P I 0 \dots \mid \nabla \int \in")
    ]
    refusals = 0
    for _ in range(150):
        texts = [token.text for token in tokenize(to_latex(random_term(rng)) + " = 0")]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(texts))
            texts[at : at + rng.randint(0, 1)] = [rng.choice(extras + texts)]
        latex = " ".join(texts)
        try:
            readings(SCOPE, tokenize(latex))
        except ReadError as error:
            refusals += 1
            assert 0 <= error.start <= len(latex), latex
    assert 0 < refusals < 150
