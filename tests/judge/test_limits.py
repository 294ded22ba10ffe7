"""Steps that would take hours if their work were not counted."""

from fractions import Fraction

import pytest

from derive.interpret.plain import problem
from derive.judge.judge import judge
from derive.terms.latex import to_latex
from derive.terms.term import Number

REAL = [r"x \in \mathbb{R}"]


@pytest.mark.parametrize(
    ("givens", "claim", "reason"),
    [
        (REAL, r"\frac{d}{dx}" * 30 + r"\tan(e^{x^2}) = x", "too-large"),
        ([r"A \in \mathbb{R}^{30 \times 30}"], r"A^{1000000000} = A", "too-large"),
        ([], r"\sum_{i=1}^{1900} \sum_{j=1}^{1900} \frac{1}{i + j} = 1", "too-large"),
        (REAL, r"((10^{900} x + 7^{1000})^{30} + 1)^{30} \ge 0", "proof"),
    ],
)
def test_huge_work_is_avoided_or_refused(givens, claim, reason):
    assert judge(problem(claim, givens), budget=5000).reason == reason


def test_a_number_of_any_length_is_printed():
    assert to_latex(Number(Fraction(10**9000))) == "1" + "0" * 9000


def test_a_brief_judgement_makes_fewer_trials_and_still_refutes():
    unproved = problem(r"\cos^{1000000} x \le 1", REAL)
    assert 0 < judge(unproved, 100, blind_budget=100).trials < judge(unproved, 100).trials
    assert judge(problem(r"x^2 \ge x", REAL), 100, blind_budget=100).verdict == "refuted"


def test_the_ways_to_be_undefined_share_one_budget():
    tower = problem(r"\log " * 30 + "x = 1", REAL)
    assert judge(tower, budget=5000).reason == "undefined"
