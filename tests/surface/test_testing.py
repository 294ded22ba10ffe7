import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from derive.testing import assert_matches, instances

pytest_plugins = ["pytester"]

SQUARE = r"A \in \mathbb{R}^{n \times n}"
FIT = [r"X \in \mathbb{R}^{N \times d}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^d"]
GRADIENT = r"\nabla_w \|Xw - y\|^2"
NORMAL = [r"\mu \in \mathbb{R}", r"\sigma > 1"]
SAMPLE = [r"x_i is iid, i = 1, \dots, n", r"\operatorname{Var}(x_i) = v, i = 1, \dots, n", "n > 1"]
COIN = r"B \sim \mathrm{Bernoulli}(1/2)"
repeatable = settings(derandomize=True, deadline=None, max_examples=25, database=None)


@pytest.mark.parametrize(
    ("givens", "holds"),
    [
        (FIT, lambda X, y, w, N, d: X.shape == (N, d) == y.shape + w.shape and type(N) is int),
        (
            [SQUARE, "A is positive definite"],
            lambda A, n: np.linalg.eigvalsh(A)[0] > 0 and np.linalg.cond(A) <= 1e3,
        ),
        ([SQUARE, "A is orthogonal"], lambda A, n: np.allclose(A.T @ A, np.eye(n))),
        (
            [r"X \in \mathbb{R}^{N \times (d+1)}", "X is full column rank", "N > d + 6"],
            lambda X, N, d: np.linalg.matrix_rank(X) == d + 1 < N - 5,
        ),
        (
            [r"p_k > 0, k = 1, \dots, K", r"\sum_{k=1}^K p_k = 1"],
            lambda p, K: len(p) == K and p.min() > 0 and np.isclose(p.sum(), 1),
        ),
        (
            [*FIT, "X^T X w = X^T y"],
            lambda X, y, w, N, d: np.allclose(X.T @ X @ w, X.T @ y),
        ),
        (
            [r"\lambda \in (0, 1)", r"u_i \in \mathbb{R}^2, i = 0, \dots, m"],
            lambda lambda_, u, m: 0 < lambda_ < 1 and u.shape == (m + 1, 2),
        ),
        (
            [
                r"b \in \mathbb{R}",
                r"z_i \overset{iid}{\sim} \mathrm{Uniform}(0, b), i = 1, \dots, n",
            ],
            lambda b, z, n: z.shape == (n,) and 0 <= z.min() <= z.max() <= b,
        ),
    ],
)
def test_instances_meet_the_givens(givens, holds):
    seen = set()

    @given(instances(givens))
    @repeatable
    def each(values):
        assert holds(**values)
        seen.add(repr(values))

    each()
    assert len(seen) > 10


@pytest.mark.parametrize("givens", [FIT, [*FIT, "X is full column rank"]])
def test_instances_shrink_to_small_sizes_and_round_numbers(givens):
    found = find(
        instances(givens),
        lambda values: values["d"] > 1,
        settings=settings(repeatable, max_examples=99),
    )
    assert found["d"] == 2 and found["N"] <= 2
    assert all(np.array_equal(2 * value, np.round(2 * value)) for value in found.values())


def test_givens_that_nothing_meets_are_reported():
    with pytest.raises(ValueError, match="meet the givens"):
        instances(["x > 1", "x < 0"])


def gradient(X, y, w):
    return 2 * X.T @ (X @ w - y)


def single(*arrays):
    return (array.astype(np.float32) for array in arrays)


@pytest.mark.parametrize(
    ("formula", "function", "givens"),
    [
        (GRADIENT, gradient, FIT),
        (GRADIENT, lambda X, y, w: gradient(*single(X, y, w)), FIT),
        (GRADIENT, lambda w, y, X: gradient(X, y, w)[:, None], FIT),
        (r"\frac{\partial}{\partial w} X w", lambda X: X, FIT),
        ("A^{-1}", np.linalg.inv, [SQUARE]),
        ("e^t", lambda x, /: np.exp(x), [r"t \in \mathbb{R}"]),
        (r"\lambda w", lambda w, lam: lam * w, [*FIT, r"\lambda > 0"]),
        ("A A^{-1} - I", lambda A: A @ np.linalg.inv(A) - np.eye(len(A)), [SQUARE]),
        (r"\sum_{i=1}^n x_i^2", lambda x: x @ x, SAMPLE),
        ("v", lambda x: x.var(ddof=1), SAMPLE),
        (r"\mathcal{N}(\mu, \sigma^2)", lambda mu, sigma, rng: rng.normal(mu, sigma), NORMAL),
        ("E[Z^2]", lambda rng: rng.exponential() ** 2, [r"Z \sim \mathrm{Exponential}(1)"]),
    ],
)
def test_sound_code_matches(formula, function, givens):
    assert_matches(formula, function, givens, draws=1000)


@pytest.mark.parametrize(
    ("formula", "function", "givens", "words"),
    [
        (GRADIENT, lambda X, y, w: X.T @ (X @ w - y), FIT, "N = 1\n.*d = 1\n"),
        (GRADIENT, lambda X, y, w: gradient(X, y, w) * 1.000001, FIT, "pass rtol"),
        (GRADIENT, lambda X, y, w: 2 * X @ (X @ w - y), FIT, "raises ValueError|shape"),
        (GRADIENT, lambda X, y, w: gradient(X, y, w) * np.nan, FIT, "nan"),
        ("A^T A", lambda A: A @ A.T, [SQUARE], "n = 2\n"),
        (r"\sum_{i=1}^n x_i^2", lambda x: x.sum() ** 2, SAMPLE, "x = "),
        ("1", lambda rng: 0, [], "the code's mean"),
        ("v", lambda x: x.var(), SAMPLE, "the code's mean"),
        (
            r"\mathcal{N}(\mu, \sigma^2)",
            lambda mu, sigma, rng: rng.normal(mu, sigma**2),
            NORMAL,
            "under the law",
        ),
        (
            r"\mathcal{N}(0, I_2)",
            lambda rng: np.repeat(rng.normal(), 2),
            [],
            "the entries weighted by",
        ),
    ],
)
def test_faulty_code_is_caught(formula, function, givens, words):
    with pytest.raises(AssertionError, match=f"(?s){words}"):
        assert_matches(formula, function, givens, draws=1000)


@pytest.mark.filterwarnings("ignore:.* may not match")
@pytest.mark.parametrize(
    ("formula", "function", "givens"),
    [
        ("20", lambda rng: rng.pareto(1.05), []),
        ("e^8", lambda rng: rng.lognormal(0, 4), []),
        ("E[U^{-9/10}]", lambda U: U**-0.9, [r"U \sim \mathrm{Uniform}(0, 1)"]),
        ("P(Z > 4)", lambda Z: Z > 4, [r"Z \sim \mathcal{N}(0, 1)"]),
        (r"\frac{B}{10}", lambda rng: np.float32(0.1) * rng.integers(2), [COIN]),
    ],
)
def test_heavy_tails_rare_events_and_rounding_raise_no_alarm(formula, function, givens):
    assert_matches(formula, function, givens, draws=200)


def test_a_difference_that_the_draws_cannot_settle_is_a_warning():
    with pytest.warns(UserWarning, match="may not match"):
        assert_matches("10^{-4}", lambda rng: rng.random() < 1e-9, draws=100)


def test_a_sampler_may_return_one_buffer_each_time():
    buffer = np.empty(2)
    assert_matches(r"\mathcal{N}(0, I_2)", lambda rng: rng.standard_normal(out=buffer), draws=500)


def test_a_sampler_with_its_own_generator_is_held_to_its_mean():
    generator = np.random.default_rng(1)
    assert_matches(r"\mu", lambda mu: generator.normal(mu), NORMAL, draws=500)
    with pytest.raises(AssertionError, match="the code's mean"):
        assert_matches(r"\mu", lambda mu: generator.normal(mu + 1), NORMAL, draws=500)


def test_a_coin_with_its_own_generator_is_not_taken_for_a_constant():
    generator = np.random.default_rng(1)
    assert_matches("1/10", lambda: generator.random() < 0.1, draws=500)


@given(st.sampled_from([1e-3, 1e-5]))
@repeatable
def test_rtol_admits_an_approximation(error):
    assert_matches("x^2", lambda x: x * x * (1 + error), [r"x \in \mathbb{R}"], rtol=2 * error)


def test_a_comparison_that_cannot_be_made_is_no_pass():
    with pytest.raises(ValueError, match="could not be computed"):
        assert_matches(r"\log x", lambda x: 0.0, ["x < 0"])
    with pytest.raises(TypeError, match="no symbol is called a"):
        assert_matches(GRADIENT, lambda a, b, c: a, FIT)


@pytest.mark.parametrize(
    ("options", "outcomes"),
    [
        ([], {}),
        (["--derive"], {"passed": 1, "failed": 1, "skipped": 1}),
        (["--derive-strict"], {"passed": 1, "failed": 2}),
    ],
)
def test_the_plugin_makes_each_step_a_test(options, outcomes, pytester):
    pytester.makepyprojecttoml("[tool.derive]\ncache = false")
    (pytester.mkdir("docs") / "notes.md").write_text(
        "<!-- derive\nx > 0\n-->\n$$x + x = 2x = 3x$$\n\n$$x \\clubsuit\\frac = x$$\n"
    )
    result = pytester.runpytest_subprocess(*options, "docs", "-p", "no:hypothesispytest")
    result.assert_outcomes(**outcomes)
    assert ("notes.md:4:14: refuted" in result.stdout.str()) == bool(options)


def test_the_plugin_loads_nothing_unless_asked(pytester):
    pytester.makepyfile(
        "import sys\n"
        "def test_loaded():\n"
        "    ours = {name for name in sys.modules if name.startswith(('derive', 'numeric'))}\n"
        "    assert ours == {'derive', 'derive.pytest_plugin'}\n"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
