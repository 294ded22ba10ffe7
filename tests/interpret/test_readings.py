"""What is told of a reading, and what is no new name."""

import pytest

from derive.interpret.givens import new_name
from derive.interpret.plain import read
from derive.interpret.scope import Scope
from derive.read.tokens import tokenize
from derive.terms.latex import to_latex

GIVEN = ["a, b > 0", "X is random"]


@pytest.mark.parametrize("claim", ["a/2b = 1", r"\log a b = 1", "E(X - a)^2 = 1"])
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
