"""Each row is (givens, left side and relation, true right side, false right side)."""

import pytest

from numeric.search.finding import Effort, Outcome

XY = "X is random; Y is random"
STANDARD = r"X \sim \mathcal{N}(0, 1)"
PAIR = STANDARD + r"; Y \sim \mathcal{N}(0, 4)"
INDEPENDENT_PAIR = PAIR + r"; X \perp Y"
UNIFORMS = r"u_i \overset{iid}{\sim} \mathrm{Uniform}(0, 1), i = 1, \dots, n"
BETA_BINOMIAL = (
    r"a > 0; b > 0; n \in \mathbb{N}; \theta \sim \mathrm{Beta}(a, b);"
    r"k \mid \theta \sim \mathrm{Binomial}(n, \theta)"
)
WHITE = r"e \in \mathbb{R}^n; e is random; E[e] = 0; s > 0; \operatorname{Cov}(e) = s^2 I"
GAUSSIAN_VECTOR = r"S \in \mathbb{R}^{d \times d}; S \succ 0; x \sim \mathcal{N}(0, S)"

ANY_LAW = [
    (
        XY + r"; Z is random; Z = X + Y; X \perp Y",
        r"\operatorname{Cov}(Z, X) =",
        r"\operatorname{Var}(X)",
        "0",
    ),
    (
        r"x_i is iid, i = 1, \dots, n; \operatorname{Cov}(x) = 3 I",
        r"\operatorname{Var}(\sum_{i=1}^n x_i) =",
        "3n",
        "3",
    ),
    (XY, r"\operatorname{Var}(X - Y) \le", r"2 E[X^2] + 2 E[Y^2]", r"E[X^2] + E[Y^2]"),
    (XY, r"E[X E[Y \mid X]] =", "E[XY]", "E[X] E[Y]"),
    (WHITE, r"E[(\mathbf{1}^T e)^2] =", "n s^2", "n^2 s^2"),
    (
        r"x_i is iid, i = 1, \dots, n",
        r"E[x_1 \mid \sum_{i=1}^n x_i] =",
        r"\frac1n \sum_{i=1}^n x_i",
        "E[x_1]",
    ),
    (
        XY + r"; E[Y \mid X] = 2X; \operatorname{Var}(Y \mid X) = 3",
        "E[Y^2] =",
        "3 + 4 E[X^2]",
        "3 + 2 E[X^2]",
    ),
    (r"X is random; X \in [0, 1]", r"\operatorname{Var}(X) \le", "1/4", "1/5"),
    ("X is random; E[X] = 0; E[X^2] = 1; E[X^4] = 5", r"\operatorname{Var}(X^2) =", "4", "2"),
    (r"X is random; c \in \mathbb{R}", r"\frac{d}{dc} E[(X - c)^2] =", "2c - 2E[X]", "c - E[X]"),
]
POLYNOMIALS = [
    (
        GAUSSIAN_VECTOR,
        r"\operatorname{Var}(x^T x) =",
        r"2 \operatorname{tr}(S S)",
        r"2 \operatorname{tr}(S)^2",
    ),
    (INDEPENDENT_PAIR, r"E[X \mid X + Y] =", "(X + Y)/5", "(X + Y)/2"),
    (BETA_BINOMIAL, r"E[\theta \mid k] =", "(a + k)/(a + b + n)", "k/n"),
    (
        r"r \sim \mathrm{Gamma}(3, 2); k \mid r \sim \mathrm{Poisson}(r)",
        r"\operatorname{Var}(k) =",
        "9/4",
        "3/2",
    ),
    (r"p \in (0, 1); k \sim \mathrm{Geometric}(p)", "E[k^2] =", "(2 - p)/p^2", "(1 - p)/p^2"),
    (r"T \sim t_5", "E[T^4] =", "25", "3"),
    (r"f: \mathbb{R} \to \mathbb{R}; " + STANDARD, "E[X f(X)] =", "E[f'(X)]", "E[f(X)]"),
    (r"Z \sim \mathrm{Bernoulli}(10^{-30})", "E[10^{30} Z] =", "1", "0"),
]
ENCLOSED = [
    (STANDARD, "E[|X|] =", r"\sqrt{2/\pi}", "4/5 + 1/50"),
    (STANDARD, "E[e^X] =", "e^{1/2}", "e"),
    (STANDARD, "P(X > 6) =", r"\Phi(-6)", r"2 \Phi(-6)"),
    (r"X \sim \mathrm{Exponential}(2)", r"E[X \mid X > 1] =", "3/2", "2"),
    (r"X \sim \mathrm{Laplace}(0, 1)", r"\operatorname{median}(|X|) =", r"\log 2", "2/3"),
    (r"X \sim \mathrm{Gamma}(3, 1)", "E[1/X] =", "1/2", "1/3"),
    (
        r"X \sim \mathrm{Poisson}(1); Y \sim \mathrm{Poisson}(2); X \perp Y",
        r"X + Y \sim",
        r"\mathrm{Poisson}(3)",
        r"\mathrm{Poisson}(2)",
    ),
]
SIMULATED = [
    (UNIFORMS + r"; n \ge 3", r"E[\max_i u_i] =", "n/(n + 1)", "(n - 1)/n"),
    (INDEPENDENT_PAIR, r"2X/Y \sim", "t_1", "t_2"),
    (
        BETA_BINOMIAL,
        r"\theta \mid k \sim",
        r"\mathrm{Beta}(a + k, b + n - k)",
        r"\mathrm{Beta}(a, b)",
    ),
    (GAUSSIAN_VECTOR, r"2x \sim", r"\mathcal{N}(0, 4S)", r"\mathcal{N}(0, 2S)"),
    (r"x \sim \mathrm{Uniform}(B^3)", r"P(\|x\| < 1/2) =", "1/8", "1/4"),
]
ALMOST_SURE = [
    (STANDARD, "X^2 >", "0", "X"),
    (STANDARD, r"X > 1 \Rightarrow", "X^2 > 1", "X^2 > 2"),
]
TWINS = [*ANY_LAW, *POLYNOMIALS, *ENCLOSED, *SIMULATED, *ALMOST_SURE]


@pytest.mark.parametrize(("givens", "start", "true", "false"), TWINS)
def test_a_true_claim_holds_and_its_twin_fails(finding, givens, start, true, false):
    assert finding(givens, f"{start} {true}").outcome == Outcome.HOLDS
    assert finding(givens, f"{start} {false}", Effort.THOROUGH).outcome == Outcome.FAILS


@pytest.mark.parametrize(
    ("givens", "independence", "claim"),
    [
        (XY, r"X \perp Y", "E[XY] = E[X] E[Y]"),
        (XY + r"; \operatorname{Cov}(X, Y) = 0", r"X \perp Y", "E[X^2 Y] = E[X^2] E[Y]"),
        (
            XY + r"; Z is random; X \perp Y; Y \perp Z; X \perp Z",
            r"X \perp Y \perp Z",
            "E[XYZ] = E[X] E[Y] E[Z]",
        ),
        (PAIR, r"X \perp Y", r"\operatorname{Var}(X + Y) = 5"),
        (PAIR + r"; \operatorname{Cov}(X, Y) = 0", r"X \perp Y", "E[X^2 Y^2] = 4"),
        (STANDARD + "; Y is random", r"X \perp Y", "E[XY] = 0"),
        (
            r"X \sim \mathrm{Bernoulli}(1/2); Y \sim \mathrm{Bernoulli}(1/3)",
            r"X \perp Y",
            "E[XY] = 1/6",
        ),
    ],
)
def test_independence_holds_exactly_as_far_as_it_is_given(finding, givens, independence, claim):
    assert finding(f"{givens}; {independence}", claim).outcome == Outcome.HOLDS
    assert finding(givens, claim, Effort.THOROUGH).outcome == Outcome.FAILS


def test_the_counterexample_is_a_small_table(finding):
    witness = finding("X is random", "E[X^2] = E[X]^2").witness
    assert witness.values == (("X", "{0 with chance 1/2; 1 with chance 1/2}"),)
    assert (witness.left, witness.right, witness.simulated) == ("1/2", "1/4", False)


def test_a_moment_that_diverges_has_no_finite_value(finding):
    assert finding(r"T \sim t_1", "E[T] = 0").outcome == Outcome.FAILS
    assert finding(r"T \sim t_2", "E[T] = 0").outcome == Outcome.HOLDS


def test_one_draw_with_heavy_tails_leaves_a_sum_or_a_product_without_a_mean(finding):
    sample = r"z_i \overset{iid}{\sim} t_1, i = 1, \dots, 3"
    assert finding(sample, "E[z_1 - z_2] = 0").outcome == Outcome.FAILS
    pair = r"T \sim t_2; Z \sim \mathcal{N}(0, 1); T \perp Z"
    assert finding(pair, "E[Z T^3] = 0").outcome == Outcome.FAILS
    assert finding(pair, "E[Z^3 T] = 0").outcome != Outcome.FAILS


def test_a_simulation_states_its_resolution_and_an_exact_trial_has_none(finding):
    assert 0.001 < finding(UNIFORMS + r"; n \ge 3", r"E[\min_i u_i] = 1/(n + 1)").resolution < 0.5
    assert finding(UNIFORMS, "E[u_1^2] = 1/3").resolution == 0


def test_an_estimate_without_a_bound_refutes_nothing(finding):
    givens = r"x_i \overset{iid}{\sim} \mathcal{N}(0, 1), i = 1, \dots, 5"
    assert finding(givens, r"E[\max_i x_i] = 3").outcome == Outcome.SEEMS_TO_FAIL


def test_moments_that_no_law_has_are_unmet(finding):
    assert finding("X is random; E[X] = 2; E[X^2] = 1", "E[X^3] = 7").outcome == Outcome.UNMET


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        (r"X is random; \log X \sim \mathcal{N}(0, 1)", "E[X] = 1"),
        (UNIFORMS, r"\lim_{n \to \infty} E[\max_i u_i] = 1"),
    ],
)
def test_what_cannot_be_laid_out_is_undecided(finding, givens, claim):
    assert finding(givens, claim).outcome == Outcome.UNDECIDED
