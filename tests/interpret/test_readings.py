"""What is told of a reading, and what is no new name."""

import pytest

from derive.interpret.givens import new_name
from derive.interpret.plain import problem, read
from derive.interpret.scope import Scope
from derive.judge.judge import judge
from derive.read.errors import ReadError
from derive.read.tokens import tokenize
from derive.terms.latex import to_latex

GIVEN = ["a, b > 0", "X is random"]
ARRAYS = [r"u, v \in \mathbb{R}^3", r"A \in \mathbb{R}^{n \times n}", r"s, \sigma > 0"]


@pytest.mark.parametrize("claim", ["a/2b = 1", r"\log a b = 1", r"\log a/b = 1", "E(X - a)^2 = 1"])
def test_a_less_usual_reading_is_spelt_out(claim):
    usual, other = read(claim, GIVEN)
    assert not usual.guesses
    assert to_latex(other.problem.statement) in other.guesses[0]


def test_a_supremum_is_read_back_as_one():
    (reading,) = read(r"\sup_{t > 0} (a - t) = a", GIVEN)
    assert not reading.guesses
    assert to_latex(reading.problem.statement).startswith(r"\sup")


def test_a_divergence_between_named_laws_is_no_new_name():
    assert new_name(Scope(), tokenize(r"D_{KL}(\mathcal{N}(0, 1) \| \mathcal{N}(1, 1))")) is None
    assert new_name(Scope(), tokenize(r"D_{KL}(p \| q)")) is not None


@pytest.mark.parametrize(
    "side",
    [
        r"1 + 3 + \dots + (2n - 1)",
        r"2 + 4 + \dots + 2n",
        r"1 + 3 + \dots + n",
        r"1 + 2 + \dots + 2^n",
        r"1 + s^2 + \dots + s^{2n}",
        r"u^T (u \times v)",
    ],
)
def test_what_would_be_misread_is_refused(side):
    with pytest.raises(ReadError):
        problem(f"{side} = 0", ARRAYS)


@pytest.mark.parametrize(
    "claim",
    [
        r"1 + 2 + 2^2 + \dots + 2^{n-1} = 2^n - 1",
        r"1 + \frac12 + \frac13 + \dots + \frac1n = \sum_{k=1}^n \frac1k",
        r"1 + 2 + \dots + 2n = n (2n + 1)",
        r"\arg\min_{\sigma^2 > 0} (\log \sigma^2 + s / \sigma^2) = s",
        r"\nabla_u v^T \max(0, u) = v \odot \mathbb{1}[u > 0]",
        r"\sum_{i=1}^n \sum_{j=1}^n I_{ij} A_{ij} = \operatorname{tr} A",
        r"\operatorname{diag}(A) + 0 A = I \odot A",
    ],
)
def test_textbook_notation_is_read_as_meant(claim):
    assert judge(problem(claim, ARRAYS)).verdict == "proved"
