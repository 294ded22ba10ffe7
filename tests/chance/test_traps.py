"""False claims that hold for the usual joint laws and for light tails, and their true twins."""

import pytest

from numeric.search.finding import Effort, Outcome

NORMALS = r"X \sim N(0, 1); Y \sim N(0, 1)"
UNIFORMS = r"X \sim \mathrm{Uniform}(0, 1); Y \sim \mathrm{Uniform}(0, 1)"
COINS = "; ".join(rf"{name} \sim \mathrm{{Bernoulli}}(1/2)" for name in "XYZ")
UNCORRELATED = r"; \operatorname{Cov}(X, Y) = 0"
IN_PAIRS = r"; X \perp Y; Y \perp Z; X \perp Z"
STANDARD = r"X is random; E[X] = 0; \operatorname{Var}(X) = 1"
HIERARCHY = r"Z \sim N(0, 1); X \mid Z \sim N(Z, 1)"

FALSE = [
    (NORMALS + UNCORRELATED, "E[X^2 Y] = 0"),
    (UNIFORMS + UNCORRELATED, "E[X^2 Y] = 1/6"),
    (UNIFORMS, r"P(X < Y) \le 1/2"),
    (COINS + IN_PAIRS, "E[XYZ] = 1/8"),
    (NORMALS + r"; Z \sim N(0, 1)" + IN_PAIRS, "E[XYZ] = 0"),
    (HIERARCHY + r"; Y \sim N(0, 1); Y \perp Z", "E[XY] = 0"),
    (
        r"n > 1; x_i is iid, i = 1, \dots, n; y_i is iid, i = 1, \dots, n",
        "E[x_1 y_2] = E[x_1] E[y_2]",
    ),
    (r"X is random; Y is random; X^2 \perp Y", r"\operatorname{Cov}(X, Y) = 0"),
    (STANDARD + "; k > 2", r"P(|X| \ge k) \le 4 / (9 k^2)"),
    (STANDARD + "; k > 1", r"P(|X| \ge k) < 1 / k^2"),
    (r"X \sim N(10, 1)", r"E[1/X] \le 1"),
    (NORMALS + r"; X \perp Y", "E[X/Y] = 0"),
    (UNIFORMS + r"; X \perp Y", "E[1/(X - Y)] = 0"),
]
# A tilt must leave each of these laws as it is given.
TRUE_UNDER_ANY_DEPENDENCE = [
    (NORMALS, "E[X^4 + Y^3 + (X + Y)^2 - 2XY] = 5"),
    (r"X \sim \mathrm{Gamma}(3/2, 2); Y \sim \mathrm{Beta}(2, 3)", "E[X^2 + Y^2] = 91/80"),
    (r"X \sim \mathrm{Poisson}(2); Y \sim \mathrm{Geometric}(1/3)", "E[X^2 + Y^2] = 21"),
    (r"X \sim \mathrm{Laplace}(0, 1); Y \sim \mathrm{Uniform}(0, 1)", "E[X^2 + 3 Y^2] = 3"),
    (HIERARCHY + r"; Y \sim N(0, 1)", "E[XZ + Y] = 1"),
    (COINS + IN_PAIRS, "E[XY + YZ] = 1/2"),
]


@pytest.mark.parametrize(("givens", "claim"), FALSE)
def test_it_is_refuted(finding, givens, claim):
    assert finding(givens, claim, Effort.PROBE).outcome == Outcome.FAILS


@pytest.mark.parametrize(("givens", "claim"), TRUE_UNDER_ANY_DEPENDENCE)
def test_trials_of_an_open_dependence_neither_refute_nor_vouch(finding, givens, claim):
    found = finding(givens, claim, Effort.PROBE)
    assert found.outcome == Outcome.UNDECIDED
    assert found.trials
    assert "leave open" in found.cause


def test_a_brief_search_does_not_vouch_for_an_open_dependence(finding):
    assert finding(NORMALS, "E[X^2 Y] = 0", Effort.BRIEF).outcome == Outcome.UNDECIDED


def test_a_failure_just_at_zero_has_no_chance(finding):
    found = finding(r"X \sim N(0, 1)", r"\mathbb{1}[X > 0] = \mathbb{1}[X \ge 0]", Effort.PROBE)
    assert found.outcome == Outcome.HOLDS


def test_an_odd_exponent_too_long_for_a_float_keeps_its_sign(finding):
    found = finding(r"U \sim \mathrm{Uniform}(-2, -1)", "E[U^{9007199254740993}] < 0")
    assert found.outcome != Outcome.FAILS


def test_a_settled_joint_law_is_vouched_for(finding):
    assert finding(HIERARCHY, "E[XZ] = 1", Effort.PROBE).outcome == Outcome.HOLDS


def test_a_rare_zero_in_a_divisor_leaves_no_mean(finding):
    assert finding(r"X \sim \mathrm{Poisson}(20)", r"E[1/X] \le 1").outcome == Outcome.UNDEFINED


def test_a_divisor_that_cancels_leaves_the_mean(finding):
    assert finding(r"X \sim N(0, 1)", "E[X^3 / X] = 1").outcome != Outcome.FAILS


@pytest.mark.parametrize(
    ("more", "outcome"), [("", Outcome.UNDECIDED), (r"; n \ge 2", Outcome.HOLDS)]
)
def test_larger_samples_do_not_vouch_for_a_sample_of_one(finding, more, outcome):
    sample = r"x_i \overset{iid}{\sim} \mathrm{Uniform}(0, 1), i = 1, \dots, n"
    found = finding(sample + more, r"P(\min_i x_i < \max_i x_i) = 1", Effort.PROBE)
    assert found.outcome == outcome
