"""Conditioning on continuous quantities, each true claim beside a false one."""

import pytest

from numeric.search.finding import Effort, Outcome

PAIR = r"U \sim \mathcal{N}(0, 1); V \sim \mathcal{N}(0, 1); U \perp V; c \in \mathbb{R}"
SIGNAL = r"U \sim \mathrm{Uniform}(0, 1); Y \mid U \sim \mathcal{N}(U, 1); c \in \mathbb{R}"
COIN = r"q \sim \mathrm{Beta}(2, 3); B \mid q \sim \mathrm{Bernoulli}(q); c \in (0, 1)"
CLASSES = r"B \sim \mathrm{Bernoulli}(1/2); U \mid B \sim \mathcal{N}(B, 1); c \in \mathbb{R}"


@pytest.mark.parametrize(
    ("givens", "mean", "right", "wrong"),
    [
        (PAIR, r"E[U^2 \mid U + V = c]", "1/2 + c^2/4", "1 + c^2/4"),
        (PAIR, r"E[U V \mid U = 2, V]", "2 V", "V"),
        (PAIR, r"P(V > U \mid U = 1)", r"\Phi(-1)", "1/2"),
        (PAIR, r"E[U \mid \max(U, 0) = 0]", r"-\sqrt{2/\pi}", "0"),
        (SIGNAL, r"E[Y \mid U = c]", "|c|", "c^2"),
        (COIN, r"P(B = 1 \mid q = c)", "c", "1 - c"),
        (PAIR, r"E[U \mid U^2]", "0", "|U|"),
        (CLASSES, r"P(B = 1 \mid U)", "1 / (1 + e^{1/2 - U})", "1 / (1 + e^{-U})"),
        (CLASSES, r"P(B = 1 \mid U = c)", "1 / (1 + e^{1/2 - c})", "1 / (1 + e^{-c})"),
    ],
)
def test_a_conditional_mean_is_told_from_a_wrong_one(finding, givens, mean, right, wrong):
    assert finding(givens, f"{mean} = {right}").outcome == Outcome.HOLDS
    assert finding(givens, f"{mean} = {wrong}", Effort.THOROUGH).outcome == Outcome.FAILS


@pytest.mark.parametrize(
    ("givens", "claim"),
    [(SIGNAL, r"E[Y \mid U = 2] = 2"), (PAIR, r"E[V \mid U = 1, 2 U = 1] = 0")],
)
def test_a_value_that_cannot_occur_has_no_conditional_mean(finding, givens, claim):
    assert finding(givens, claim).outcome == Outcome.UNDEFINED


def test_a_side_that_the_condition_does_not_fix_never_passes(finding):
    assert finding(PAIR, r"E[U \mid U^2] = U").outcome != Outcome.HOLDS
