"""NumPy code held against the formulas that it should compute: `pytest examples -s`.

Each of three functions has a twin with a planted bug. The tests print what derive finds.
"""

import numpy as np
import pytest
from hypothesis import given, settings

from derive.testing import assert_matches, instances

RIDGE = r"\arg\min_w \left( \frac{1}{N} \|Xw - y\|^2 + \lambda \|w\|^2 \right)"
RIDGE_GIVENS = [
    r"X \in \mathbb{R}^{N \times d}",
    r"y \in \mathbb{R}^N",
    r"w \in \mathbb{R}^d",
    r"\lambda > 0",
]
SOFTMAX_GRADIENT = r"\nabla_z \left( -y^T \log \operatorname{softmax}(z / T) \right)"
SOFTMAX_GIVENS = [r"z, y \in \mathbb{R}^K", r"y \ge 0", r"\sum_{k=1}^K y_k = 1", "T > 0"]
VARIANCE = r"\sigma^2"
VARIANCE_GIVENS = [
    r"\mu \in \mathbb{R}",
    r"\sigma > 0",
    r"x_i \overset{iid}{\sim} \mathcal{N}(\mu, \sigma^2), i = 1, \dots, n",
    "n > 1",
]


def ridge(X, y, lambda_):
    N, d = X.shape
    return np.linalg.solve(X.T @ X + N * lambda_ * np.eye(d), X.T @ y)


def ridge_without_the_count(X, y, lambda_):
    return np.linalg.solve(X.T @ X + lambda_ * np.eye(X.shape[1]), X.T @ y)


def softmax(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def softmax_gradient(z, y, T):
    return (softmax(z / T) - y) / T


def softmax_gradient_without_the_chain_rule(z, y, T):
    return softmax(z / T) - y


def variance(x):
    return x.var(ddof=1)


def variance_divided_by_n(x):
    return x.var()


CASES = {
    "ridge": (RIDGE, RIDGE_GIVENS, ridge, ridge_without_the_count, "N = 2\n"),
    "softmax": (
        SOFTMAX_GRADIENT,
        SOFTMAX_GIVENS,
        softmax_gradient,
        softmax_gradient_without_the_chain_rule,
        "K = 2\n",
    ),
    "variance": (VARIANCE, VARIANCE_GIVENS, variance, variance_divided_by_n, "n = 2\n"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_sound_function_matches(case):
    formula, givens, sound, _, _ = CASES[case]
    assert_matches(formula, sound, given=givens)


@pytest.mark.parametrize("case", CASES)
def test_the_planted_bug_is_caught_and_shrunk(case):
    formula, givens, _, faulty, smallest_size = CASES[case]
    with pytest.raises(AssertionError, match=smallest_size) as caught:
        assert_matches(formula, faulty, given=givens)
    print(f"\n{caught.value}")


@given(instances(SOFTMAX_GIVENS))
@settings(derandomize=True, deadline=None)
def test_the_softmax_gradient_sums_to_zero(values):
    gradient = softmax_gradient(values["z"], values["y"], values["T"])
    assert gradient.sum() == pytest.approx(0, abs=1e-9)
