"""A theorem is not applied where one of its hypotheses fails."""

import pytest

from derive.interpret.plain import problem
from derive.prove.probability import concentration
from derive.prove.prover import Prover

BOUNDED = [r"y_i \in [0, 1], i = 1, \dots, n", r"t \in \mathbb{R}"]
IID = r"y_i is iid, i = 1, \dots, n"
DEPENDENT = r"y_i is random, i = 1, \dots, n"
HOEFFDING = r"P(\sum_{i=1}^n (y_i - E[y_i]) \ge t) \le \exp(-2 t^2 / n)"
POISSON = [r"a > 0", r"K \sim \mathrm{Poisson}(a)"]
CHERNOFF = r"P(K \ge k) \le e^{-a} (e a / k)^k"
SCALED = r"P(c Z \ge c) \le e^{-1/2}"
STANDARD = r"Z \sim \mathcal{N}(0, 1)"


@pytest.mark.parametrize(
    ("claim", "given", "applies"),
    [
        (HOEFFDING, [IID, *BOUNDED, "t > 0"], True),
        (HOEFFDING, [IID, *BOUNDED], False),
        (HOEFFDING, [DEPENDENT, *BOUNDED, "t > 0"], False),
        (HOEFFDING, [IID, "t > 0"], False),
        (CHERNOFF, [*POISSON, "k > a"], True),
        (CHERNOFF, [*POISSON, "k > 0"], False),
        (SCALED, [STANDARD, "c > 0"], True),
        (SCALED, [STANDARD, r"c \ge 0"], False),
    ],
)
def test_an_exponential_bound_needs_all_its_hypotheses(claim, given, applies):
    posed = problem(claim, given).unfolded()
    assert concentration.exponential_bound.shows(posed.statement, Prover(posed.givens)) == applies
