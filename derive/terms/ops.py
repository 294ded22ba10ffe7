"""The primitive operations and their operands. All other notation is defined from these."""

from enum import IntEnum, auto


class Op(IntEnum):
    """An IntEnum, so that terms hash alike in every process and verdicts repeat."""

    # No operands; the matrices take their size from the term's shape.
    PI = auto()
    INFINITY = auto()  # only as a bound, a limit point or a whole side; MUL by -1 negates it
    IDENTITY = auto()
    ONES = auto()
    ZEROS = auto()

    # Entry by entry. An operand has the shape of the result, or is a scalar (not in ADD).
    ADD = auto()
    MUL = auto()  # scaling and the Hadamard product; a / b is MUL(a, POWER(b, -1))
    POWER = auto()  # real: a negative base needs an integer exponent; 0^0 = 1
    EXP = auto()
    LOG = auto()
    ABS = auto()
    SIGN = auto()
    FLOOR = auto()
    SIN = auto()
    COS = auto()
    ARCSIN = auto()
    ARCTAN = auto()
    GAMMA = auto()
    POLYGAMMA = auto()  # (order, x); order 0 is the digamma function
    BINOMIAL = auto()  # (n, k); 0 for an integer k below 0 or above a natural n
    NORMAL_CDF = auto()
    NORMAL_QUANTILE = auto()
    MAXIMUM = auto()  # two or more operands
    MINIMUM = auto()

    # Matrices. Indices count from 1, and one that is out of range makes the term undefined.
    MATMUL = auto()  # (a, b)
    TRANSPOSE = auto()
    INVERSE = auto()
    PSEUDO_INVERSE = auto()
    MATRIX_POWER = auto()  # (a, exponent); a fractional one is the positive semidefinite root
    TRACE = auto()
    DETERMINANT = auto()
    RANK = auto()
    KRONECKER = auto()
    VEC = auto()  # stacks the columns
    DIAGONAL_MATRIX = auto()  # of a column
    ROW = auto()  # (a, i); of a column, this is its i-th entry
    BESIDE = auto()  # blocks side by side
    ABOVE = auto()  # blocks on top of each other
    SORTED = auto()  # a column in ascending order

    MEMBER = auto()  # (family symbol, *indices)
    CALL = auto()  # (arbitrary smooth function symbol, *arguments)
    CASES = auto()  # (value, statement, value, statement, ...): the first that holds, or undefined
    WHERE = auto()  # (objective, statement): the body of an optimisation

    # Probability. Each of `*conditions` is an event (a statement) or a random term.
    EXPECTATION = auto()  # (body, *conditions)
    COVARIANCE = auto()  # (column, column, *conditions)
    PROBABILITY = auto()  # (statement, *conditions)
    MEDIAN = auto()  # of the law of a random scalar
    DENSITY = auto()  # (law, x); the mass function of a discrete law
    DIVERGENCE = auto()  # (law, law): Kullback-Leibler

    # Laws. The shape of a law is that of a draw.
    NORMAL_LAW = auto()  # (mean, variance or covariance)
    UNIFORM_LAW = auto()  # (a, b), scalars; with a column shape, the cube [a, b]^p
    BALL_LAW = auto()  # (): uniform in the unit ball
    BERNOULLI_LAW = auto()  # (p)
    BINOMIAL_LAW = auto()  # (n, p)
    POISSON_LAW = auto()  # (rate)
    GEOMETRIC_LAW = auto()  # (p), from 1
    GAMMA_LAW = auto()  # (shape, rate); the exponential and chi-squared laws are cases of it
    BETA_LAW = auto()  # (a, b)
    LAPLACE_LAW = auto()  # (centre, scale)
    STUDENT_LAW = auto()  # (degrees of freedom)
    WISHART_LAW = auto()  # (scale matrix, degrees of freedom)

    # Statements: claims, givens and events. Of random terms, a claim or given is almost sure.
    EQ = auto()
    NE = auto()  # some entry differs
    LT = auto()  # in every entry
    LE = auto()
    AND = auto()  # of no operands: true
    OR = auto()  # of no operands: false
    NOT = auto()
    IMPLIES = auto()
    IFF = auto()
    INTEGER = auto()
    ONE_OF = auto()  # (x, *values)
    ROUNDS_TO = auto()  # (x, decimal, unit of the decimal's last digit)
    ASYMPTOTIC = auto()  # (a, b, symbol): a / b tends to 1 as the symbol grows
    PROPORTIONAL = auto()  # (a, b, *symbols): a / b is not zero, and is free of the symbols
    SYMMETRIC = auto()
    SKEW_SYMMETRIC = auto()
    POSITIVE_DEFINITE = auto()  # and symmetric
    POSITIVE_SEMIDEFINITE = auto()  # and symmetric
    ORTHOGONAL = auto()
    DIAGONAL = auto()
    INVERTIBLE = auto()
    IDEMPOTENT = auto()
    FULL_COLUMN_RANK = auto()  # full row rank is that of the transpose
    RANDOM = auto()  # (symbol); every random symbol has this given, whatever else it has
    HAS_LAW = auto()  # (term, law, *conditions)
    INDEPENDENT = auto()  # mutually; a bare family symbol stands for the whole family

    # Binders over the integers from `low` to `high`, which are their arguments.
    SUM = auto()  # 0 if high < low; the bounds may be infinite
    PRODUCT = auto()  # of scalars
    SMALLEST = auto()
    LARGEST = auto()
    STACK = auto()  # the matrix whose i-th row is the body, for i from 1 to a size
    FOR_ALL = auto()
    IID = auto()  # a statement: the bodies are independent and have one law

    # Binders over the reals.
    INTEGRAL = auto()  # (low, high), of a scalar variable
    DERIVATIVE = auto()  # (point); a gradient has the variable's shape, a Jacobian a row per output
    LIMIT = auto()  # (point), from both sides
    LIMIT_FROM_ABOVE = auto()
    LIMIT_FROM_BELOW = auto()
    SEQUENCE_LIMIT = auto()  # (): as the variable grows through the integers
    MINIMISE = auto()  # (): the least value of a WHERE body; a maximum is -min(-f)
    ARGMIN = auto()  # (): its only minimiser


def _between(first: Op, last: Op) -> frozenset[Op]:
    return frozenset(op for op in Op if first <= op <= last)


ENTRYWISE = _between(Op.ADD, Op.MINIMUM)
AVERAGES = _between(Op.EXPECTATION, Op.PROBABILITY)
LAWS = _between(Op.NORMAL_LAW, Op.WISHART_LAW)
STATEMENTS = _between(Op.EQ, Op.INDEPENDENT) | {Op.FOR_ALL, Op.IID}
SQUARE_PROPERTIES = _between(Op.SYMMETRIC, Op.IDEMPOTENT)
INDEX_BINDERS = _between(Op.SUM, Op.IID)
BINDERS = _between(Op.SUM, Op.ARGMIN)
