"""Each verdict and reason, and what the judge does when an engine is wrong."""

import pytest

from derive.interpret.plain import problem
from derive.judge import judge as judging
from derive.judge.judge import by_proof, judge, screen
from derive.prove.context import TimedOut
from derive.prove.proof import prove
from derive.prove.prover import Prover
from derive.read.errors import ReadError
from derive.terms.build import number

REAL = [r"x \in \mathbb{R}"]
WIDE = [r"X \in \mathbb{R}^{N \times d}"]


@pytest.mark.parametrize(
    ("givens", "claim", "verdict", "reason"),
    [
        (REAL, "(x + 1)^2 = x^2 + 2x + 1", "proved", "proof"),
        (REAL, "(x + 1)^2 = x^2 + 1", "refuted", "counterexample"),
        (REAL, r"\sum_{k=0}^\infty x^k = \frac{1}{1 - x}", "refuted", "divergent"),
        ([], r"\int_0^\infty t e^{-2t} dt = \frac12", "refuted", "counterexample"),
        (["x > 0"], r"x + 2/x > 2\sqrt{2}", "refuted", "counterexample"),
        (REAL, r"\log(-1 - x^2) = \log(-1 - x^2)", "refuted", "undefined"),
        ([r"v \in \mathbb{R}^n", r"n \ge 2"], "(v v^T)^{-1} v v^T = I", "refuted", "undefined"),
        (WIDE, "(X^T X)^{-1} X^T = X^T (X X^T)^{-1}", "refuted", "undefined"),
        ([], r"\int_0^1 dt/t - \int_0^1 dt/t = 0", "refuted", "undefined"),
        ([], r"\int_0^\infty 2 \cos t dt = 2 \int_0^\infty \cos t dt", "unchecked", "undecided"),
        (["x > 0"], r"\frac{d}{dx} \int_0^{2x} \mathbb{1}[t < x] dt = 1", "proved", "proof"),
        (
            ["x > 0"],
            r"\frac{d}{dx} \int_0^{2x} \mathbb{1}[t < x] dt = 0",
            "refuted",
            "counterexample",
        ),
        (REAL, r"\sup_t (xt - t^2/2) = x^2", "refuted", "counterexample"),
        ([], r"\inf_t e^t = 0", "tested", "trials"),
        (
            [r"Z \sim \mathrm{Bernoulli}(1/2)", *REAL, "x = 0"],
            r"\frac{d}{dx} E[|Z - x|] = -1/2",
            "unchecked",
            "undecided",
        ),
        (["x > 1", "x < 0"], "x = x", "unchecked", "unmet-givens"),
        ([r"A, B \in \mathbb{R}^{100000 \times 100000}"], "AB = BA", "unchecked", "too-large"),
    ],
)
def test_verdict(givens, claim, verdict, reason):
    judgement = judge(problem(claim, givens))
    assert (judgement.verdict, judgement.reason) == (verdict, reason)


def test_only_an_exact_proof_may_be_built_on():
    assert judge(problem(r"\frac13 + \frac16 = \frac12", [])).exact
    assert not judge(problem(r"\frac13 = 0.333", [])).exact


def test_the_same_problem_gets_the_same_counterexample():
    first, second = (judge(problem(r"\sin(2x) = 2 \sin x", REAL)) for _ in range(2))
    assert first.counterexample is not None
    assert first == second


def test_without_a_proof_a_true_step_is_tested(monkeypatch):
    monkeypatch.setattr(judging, "prove", lambda *_: None)
    judgement = judge(problem("x (x + 1) = x^2 + x", REAL))
    assert judgement.verdict == "tested"
    assert "numeric trials" in judgement.message


def test_a_proof_that_numbers_contradict_is_a_fault(monkeypatch):
    proof = prove(problem("x = x", REAL))
    monkeypatch.setattr(judging, "prove", lambda *_: proof)
    judgement = judge(problem(r"\sum_{k=1}^\infty 2^{-k} = 2", []))
    assert (judgement.verdict, judgement.reason) == ("unchecked", "internal")


def test_a_wrong_closed_form_refutes_nothing(monkeypatch):
    monkeypatch.setattr(judging, "prove", lambda *_: None)
    monkeypatch.setattr(Prover, "simplify", lambda *_: number(7))
    assert judge(problem(r"\sum_{k=1}^\infty 2^{-k} = 1", [])).verdict == "tested"
    assert judge(problem(r"\sum_{k=1}^\infty 2^{-k} = 2", [])).reason == "uncertified"


def test_a_timeout_is_reported(monkeypatch):
    def stopped(*_):
        raise TimedOut

    monkeypatch.setattr(judging, "prove", stopped)
    assert judge(problem("x = x", REAL)).reason == "timeout"


def test_screening_needs_no_proof():
    assert screen(problem(r"\cos(2x) = 1 - 2 \sin^2 x", REAL))
    assert not screen(problem(r"\cos(2x) = 1 - \sin^2 x", REAL))


def test_by_proof_gives_the_judges_verdict_or_none():
    true, false = (problem(f"(x + 1)^2 = x^2 + {slope} x + 1", REAL) for slope in (2, 3))
    assert by_proof(true, 1000) == by_proof(true, 1000, 1000) == judge(true)
    assert by_proof(false, 1000) is by_proof(false, 1000, 1000) is by_proof(true, 1) is None


@pytest.mark.parametrize(
    ("givens", "claim", "trials"),
    [
        (REAL, r"\sin 2x = 2 \sin x \cos x", 1),
        (WIDE, r"\operatorname{tr}(X^T X) = \operatorname{tr}(X X^T)", 2),
        (WIDE, r"\|X\|_F^2 = \operatorname{tr}(X X^T)", 2),
        (WIDE, r"\|2 X\|_F = 2 \|X\|_F", 3),
        (REAL, r"\sqrt{x^2} = |x|", 3),
        ([r"x, y \in \mathbb{R}", "x + y = 1"], "x^2 - y^2 = x - y", 3),
    ],
)
def test_only_an_analytic_identity_is_confirmed_in_fewer_trials(givens, claim, trials):
    assert judge(problem(claim, givens)).trials == trials


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        (REAL, r"\sqrt{x^2} = x"),
        (REAL, r"\sqrt{x^2} = -x"),
        (REAL, r"\left(\sqrt{\sqrt{x^2}}\right)^2 = x"),
        (REAL, r"\left(\sqrt{\sqrt{x^2}}\right)^2 = -x"),
        (REAL, r"\sin 2x = 2 \sin x"),
        ([r"A, B \in \mathbb{R}^{n \times n}"], "A B = B A"),
        (WIDE, r"\operatorname{tr}(I_N) = d"),
        (WIDE, r"\operatorname{tr}(I_N) = 3"),
    ],
)
def test_the_first_trials_would_catch_a_false_proof(givens, claim, monkeypatch):
    monkeypatch.setattr(Prover, "holds", lambda *_: True)
    assert judge(problem(claim, givens)).verdict == "refuted"


@pytest.mark.parametrize(
    ("givens", "claim", "conditions"),
    [
        (REAL, r"\frac{x + 1}{x + 1} = 1", (r"x + 1 \ne 0",)),
        (["x > 0"], r"\frac{x + 1}{x + 1} = 1", ()),
        (REAL, r"\frac{x x + 1}{x^2 + 1} = 1", ()),
    ],
)
def test_a_condition_is_listed_unless_it_is_evident(givens, claim, conditions):
    assert judge(problem(claim, givens)).conditions == conditions


def test_quadratures_that_agree_by_luck_do_not_contradict_a_proof():
    mean = r"\int_0^\infty x \frac{a}{b} (x/b)^{a-1} e^{-(x/b)^a} dx = b \Gamma(1 + 1/a)"
    assert judge(problem(mean, ["a = 74/61", "b = 74/61"])).verdict == "proved"


def test_the_root_of_a_matrix_with_a_tiny_eigenvalue_is_right():
    matrix = r"S := \begin{pmatrix} 2 & 0 \\ 0 & 141/61000000000000000000 \end{pmatrix}"
    assert screen(problem(r"(S^{1/2})_{1,1} = \sqrt{2}", [matrix]))


def test_draws_that_underflow_do_not_reject_a_law():
    given = ["a = 1/500000", r"b = 4 \cdot 10^{23}", "c = 10^{-20}", r"X \sim \mathrm{Gamma}(a, b)"]
    assert screen(problem(r"c X \sim \mathrm{Gamma}(a, b/c)", given))


def test_the_degrees_of_freedom_of_a_wishart_law_are_a_scalar():
    with pytest.raises(ReadError):
        problem(r"V \sim \mathrm{Wishart}(V, V)", [r"V \in \mathbb{R}^{p \times p}"])
