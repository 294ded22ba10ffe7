"""Random terms: the numeric side must agree with each normal form and each sign.

For a longer run, set DERIVE_SEEDS to a first and a last seed, such as "100 5000".
"""

import os
import random

import pytest

from derive.interpret.plain import problem
from derive.judge.measure import Measurement
from derive.prove.context import OutOfBudget, Sign
from derive.prove.prover import Prover
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.walk import apply
from numeric.search.finding import Effort, Outcome

GIVEN = [
    r"x, y \in \mathbb{R}",
    "a > 0",
    r"p \in (0, 1)",
    r"q \in [0, 1]",
    r"k \in \mathbb{Z}",
    r"s \in \{-1, 1\}",
    r"u, v \in \mathbb{R}^n",
    r"z \in \mathbb{R}^m",
    r"w_i > 0, i = 1, \dots, n",
    r"b_i \in \{0, 1\}, i = 1, \dots, n",
    r"A, B, S, Q, D, K \in \mathbb{R}^{n \times n}",
    r"X \in \mathbb{R}^{n \times m}",
    "S is positive definite",
    "Q is orthogonal",
    "D is diagonal",
    "K is skew-symmetric",
]

# In a pattern, S stands for a scalar, V a vector, M a matrix, I an index in scope, J a new index.
LEAVES = {
    "S": ["x", "y", "a", "p", "q", "k", "s", "n", "2", "3", r"\frac{1}{2}", "(-1)", "(1 - p)"],
    "V": ["u", "v", "w", "b", "(X z)"],
    "M": ["A", "B", "S", "Q", "D", "K", "I_n", "(X X^T)"],
}
INDEXED = ["u_@I", "v_@I", "w_@I", "b_@I", "@I", "A_{@I,@I}", "D_{@I,@I}", r"\delta_{@I,@I}"]
PATTERNS = {
    "S": [
        *["(@S + @S)", "(@S - @S)", r"(@S \cdot @S)"] * 3,
        r"\frac{@S}{@S}",
        "(@S)^2",
        "(@S)^{@S}",
        "(@S)^n",
        "(@S)^k",
        r"\sqrt{@S}",
        r"\exp(@S)",
        r"\log(@S)",
        r"\left|@S\right|",
        r"\operatorname{sign}(@S)",
        r"\max(@S, @S)",
        r"\sin(@S)",
        r"\cos(@S)",
        r"\Phi(@S)",
        r"\Gamma(@S)",
        r"\binom{n}{k}",
        r"\lfloor @S \rfloor",
        r"\mathbb{1}[@S \le @S]",
        r"\mathbb{1}[@S = @S]",
        *[r"(\sum_{@J=1}^n @S)", r"(\sum_{@J=@I}^n @S)", r"(\sum_{@J=1}^{@I - 1} @S)"] * 2,
        r"(\prod_{@J=1}^n @S)",
        r"(\max_{@J=1,\dots,n} @S)",
        *["((@V)^T @V)", r"\operatorname{tr}(@M)", r"\det(@M)"],
    ],
    "V": ["(@V + @V)", r"(@S \cdot @V)", "(@M @V)", r"(@V \odot @V)", r"\exp(@V)"],
    "M": [
        *["(@M + @M)", "(@M @M)", "(@M)^{-1}"] * 2,
        r"(@S \cdot @M)",
        "(@M)^T",
        r"(@M)^\dagger",
        r"(@M \odot @M)",
        r"\operatorname{diag}(@V)",
        "(@V (@V)^T)",
    ],
}


def formula(draw, sort, depth, indices=""):
    if depth == 0 or draw.random() < 0.1:
        is_indexed = sort == "S" and indices and draw.random() < 0.7
        pattern = draw.choice(INDEXED if is_indexed else LEAVES[sort])
    else:
        pattern = draw.choice(PATTERNS[sort])
    text, *holes = pattern.split("@")
    inner = indices + "ijlrt"[len(indices)] * ("@J" in pattern)
    for hole in holes:
        if hole[0] in "IJ":
            text += inner[-1] if hole[0] == "J" else draw.choice(indices or "1")
        else:
            text += formula(draw, hole[0], depth - 1, inner)
        text += hole[1:]
    return text


def assert_not_refuted(statement, givens):
    finding = Measurement(Problem(statement, givens.bearing_on(statement))).finding(Effort.CONFIRM)
    assert finding.outcome != Outcome.FAILS, (to_latex(statement), finding.witness)


@pytest.mark.parametrize("seed", range(*map(int, os.environ.get("DERIVE_SEEDS", "0 100").split())))
def test_the_numbers_agree_with_the_normal_form_and_the_sign(seed):
    draw = random.Random(seed)
    text = formula(draw, draw.choice("SSSSVM"), draw.choice([2, 3, 3, 4]))
    posed = problem(f"{text} = {text}", GIVEN).unfolded()
    term, prover = posed.statement.args[0], Prover(posed.givens)
    zero = build.zeros(term.shape)
    try:
        # A test for zero completes the rules, and the normal form then uses those too.
        is_zero = seed % 2 and prover.equal(term, zero)
        simplified, sign = prover.simplify(term), prover.sign(term)
    except OutOfBudget:
        pytest.skip("the term is too large")
    assert_not_refuted(build.eq(term, zero if is_zero else simplified), posed.givens)
    bounds = {
        Sign.NEGATIVE: build.le(zero, term),
        Sign.POSITIVE: build.le(term, zero),
        Sign.ZERO: apply(Op.NE, term, zero),
    }
    for excluded, statement in bounds.items():
        if excluded not in sign:
            assert_not_refuted(statement, posed.givens)
