"""Letters in subscripts: which are bound, and what they range over."""

import pytest

from derive.interpret.plain import problem, read, scope_of
from derive.read.errors import Fault, ReadError
from derive.terms.latex import to_latex
from derive.terms.term import Symbol
from derive.terms.walk import unfold

TABLE = r"y \in \mathbb{R}^{a \times b}"


def printed(claim, given):
    return to_latex(unfold(problem(claim, given).statement))


@pytest.mark.parametrize(
    ("given", "term", "meant"),
    [
        (r"s_{i \cdot} := \sum_{j=1}^b y_{ij}", r"s_{k \cdot}", r"\sum_{j=1}^b y_{kj}"),
        (r"s_{\bullet j} := y_{1j}^2", r"s_{\cdot k}", r"y_{1k}^2"),
        (r"r_{ijl} := l y_{ij}", r"r_{k,k,2}", r"2 y_{kk}"),
        (r"M_{y_k}(t) := t y_{k1}", r"M_{y_k}(3)", r"3 y_{k1}"),
    ],
)
def test_an_index_of_a_defined_name_follows_the_sum(given, term, meant):
    total = r"\sum_{k=1}^a %s = 0"
    assert printed(total % term, [TABLE, given]) == printed(total % meant, [TABLE])


def test_the_names_of_arrays_are_no_indices():
    assert list(scope_of([r"s_{xy} := \sum_{i=1}^n x_i y_i"]).meanings) == ["s_{xy}"]


@pytest.mark.parametrize("name", ["E_{in}", "w_{init}", "n_{tr}"])
def test_a_word_in_a_subscript_does_not_vary_with_a_sum(name):
    body = (
        unfold(problem(rf"\sum_{{i,t=1}}^m {name} = 0", [f"{name} > 0"]).statement)
        .args[0]
        .body.body
    )
    assert body.name == name


def test_a_name_with_free_indices_is_not_the_one_under_a_sum():
    body = unfold(problem(r"\sum_{i=1}^n c_{ijk} = 0", ["c_{ijk} > 0"]).statement).args[0]
    assert body.variable in body.body.free


def test_the_end_of_a_ragged_range_is_a_positive_integer():
    facts = problem(r"\sum_{i=1}^k \sum_{j=1}^{n_i} 1 = 0").givens.facts
    assert r"1 \le n_i, \; i = 1, \dots, k" in map(to_latex, facts)


@pytest.mark.parametrize("given", [[], [r"x_i \in \mathbb{R}"], ["x_i > 0"]])
def test_a_guessed_family_is_as_long_as_its_longest_range(given):
    (reading,) = read(r"\sum_{i=1}^{n-1} x_i + x_n = \sum_{i=1}^{n+1} x_i", given)
    (family,) = (symbol for symbol in reading.problem.statement.free if symbol.name == "x")
    assert (str(family.shape.rows), reading.opaque) == ("n + 1", False)


def test_a_bound_on_a_new_indexed_name_holds_for_each_member():
    facts = problem(r"\sum_{i=1}^n x_i > 0", ["x_i > 0"]).givens.facts
    assert r"x_i > 0, \; i = 1, \dots, n" in map(to_latex, facts)


@pytest.mark.parametrize("letter", "in")
def test_a_bound_with_no_range_leaves_the_bare_letter_free(letter):
    found = read(r"\sigma \sigma = \sigma^2", [rf"\sigma_{letter} > 0"])
    assert Symbol(r"\sigma") in found[0].problem.statement.free


def test_member_zero_of_a_family_with_no_range_is_a_name_of_its_own():
    assert Symbol("a_0") in problem("a_0 > 0", ["a_i > 0"]).statement.free


def test_a_list_with_dots_is_a_family():
    assert printed(r"x_1, \dots, x_n > 0", []) == printed(r"x_i > 0, i = 1, \dots, n", [])


def test_rows_with_dots_are_stacked():
    rows = r"\begin{pmatrix} 1 & x_1 \\ \vdots & \vdots \\ 1 & x_n \end{pmatrix}"
    assert str(problem(f"{rows} = 0").statement.args[0].shape) == "a n×2 matrix"


def test_definitions_that_double_are_refused():
    doubling = [f"f_{{{i + 1}}}(t) := f_{{{i}}}(f_{{{i}}}(t))" for i in range(30)]
    with pytest.raises(ReadError) as refusal:
        scope_of(["f_0(t) := t + 1", *doubling])
    assert refusal.value.reason == Fault.LIMIT
