"""Explanations: their lines are read back from the printed text, and checked as any step is."""

import re

import pytest

import derive
from derive.cli import main
from derive.explain import proofs
from derive.explain.explanation import explain
from derive.explain.rewrite import Rewrite
from derive.explain.sweep import sweep_for
from derive.terms import build

DATA = [r"X \in \mathbb{R}^{N \times d}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^d"]
HAT = [*DATA, "X is full column rank", "H := X (X^T X)^{-1} X^T"]
NOISY = [
    *HAT,
    r"x_0 \in \mathbb{R}^d",
    r"\sigma > 0",
    r"\epsilon \sim \mathcal{N}(0, \sigma^2 I_N)",
    r"\hat{w} := (X^T X)^{-1} X^T (X w + \epsilon)",
]
NEW_INPUT = [
    *HAT,
    r"\Sigma \in \mathbb{R}^{d \times d}",
    r"X^T X = N \Sigma",
    r"x_0 \in \mathbb{R}^d",
    "x_0 is random",
    r"E[x_0 x_0^T] = \Sigma",
]
BALL = [r"z_i \overset{iid}{\sim} \mathrm{Uniform}(B^p), i = 1, \dots, N", r"R := \min_i \|z_i\|"]
SQUARE = [r"A, B \in \mathbb{R}^{n \times n}"]
REALS = [r"a, b, t \in \mathbb{R}"]
SAMPLE = [r"u_i \overset{iid}{\sim} \mathrm{Uniform}(0, 1), i = 1, \dots, n"]

# The claim, its givens, a rule that it must name, and the most lines that it may take.
CHAINS = [
    (r"\nabla_w \frac1N \|Xw - y\|^2 = \frac2N (X^T X w - X^T y)", DATA, "quadratic forms", 8),
    (r"\operatorname{tr}(I - H) = N - d", HAT, "the trace is cyclic", 8),
    (r"\operatorname{median}(R) = (1 - 2^{-1/N})^{1/p}", BALL, "independent", 10),
    (r"\operatorname{Var}(x_0^T \hat{w}) = \sigma^2 x_0^T (X^T X)^{-1} x_0", NOISY, "twice", 8),
    (r"E[\sigma^2 x_0^T (X^T X)^{-1} x_0] = \frac{d \sigma^2}{N}", NEW_INPUT, "cyclic", 10),
    (r"E[x_0^T \hat{w}] = x_0^T w", NOISY, "has mean zero", 8),
    (r"E[\|(I - H) \epsilon\|^2] = \sigma^2 \operatorname{tr}(I - H)", NOISY, "idempotent", 6),
    (r"\sum_{n=1}^N (X_{n,:} w - y_n)^2 = \|Xw - y\|^2", DATA, "one vector", 1),
    (r"\det(A B^T) = \det(A) \det(B)", SQUARE, "determinants multiply", 2),
    (r"\nabla_A \operatorname{tr}(A B) = B^T", SQUARE, "the gradient of", 1),
    ("(a + b)^2 - (a - b)^2 = 4ab", REALS, "expand the square", 3),
    (r"\frac{d}{dt} \log(1 + e^t) = \frac{1}{1 + e^{-t}}", REALS, "chain rule", 4),
    (r"\frac{d}{dt} t \sin t = \sin t + t \cos t", REALS, "product rule", 3),
    (r"\operatorname{Var}(\frac1n \sum_{i=1}^n u_i) = \frac{1}{12 n}", SAMPLE, "independent", 4),
]


def explained(claim, given):
    return explain(derive.check(claim, given).steps[-1])


@pytest.mark.parametrize(("claim", "given", "rule", "most"), CHAINS)
def test_a_chain_names_its_rules_and_every_printed_line_is_proved(claim, given, rule, most):
    chain = explained(claim, given).chain
    assert any(rule in line.reason for line in chain.lines)
    assert len(chain.lines) <= most
    letters = [each.replace("=", ":=", 1) for each in re.findall(r"Let \$(.*)\$", chain.preface)]
    printed = " = ".join([chain.start, *(line.latex for line in chain.lines)])
    assert "stack" not in printed
    steps = derive.check(printed, [*given, *letters]).steps
    assert [step.verdict for step in steps] == ["proved"] * len(chain.lines)


def test_a_line_cites_the_given_that_it_uses():
    lines = explained(r"E[y^T \epsilon] = 0", NOISY).chain.lines
    assert lines[-1].givens == (r"\epsilon \sim \mathcal{N}(\mathbf{0}, \sigma^2 I_N)",)


def test_a_chain_with_a_false_line_is_not_shown(monkeypatch):
    def detour(left, right, known):
        return [[Rewrite(build.add(left, build.ONE), "a slip"), Rewrite(right, "another")]]

    monkeypatch.setattr(proofs, "chains", detour)
    explanation = explained("(a + b)^2 = a^2 + 2ab + b^2", REALS)
    assert explanation.chain is None
    assert explanation.outline.rules


def test_without_a_chain_the_givens_that_suffice_are_named():
    outline = explained(r"a b + a^3 > 0", ["a > 0", "b > 0", "a < 7"]).outline
    assert outline.givens == ("a > 0", "b > 0")


@pytest.mark.parametrize(
    ("claim", "given", "left", "right"),
    [
        (r"(a + b)^2 \ge 5ab", ["a = 1", "b = 2"], ["3", "9"], ["10"]),
        (r"(a + b)^2 \le 4ab", ["a = 1", "b = 2"], ["3", "9"], ["8"]),
        (r"E[u_1] + n = n", [*SAMPLE, "n = 2"], ["1/2", "5/2"], ["2"]),
    ],
)
def test_a_counterexample_is_worked_through_both_sides(claim, given, left, right):
    workings = explained(claim, given).workings
    assert [[each.value for each in side.values] for side in workings] == [left, right]


@pytest.mark.parametrize(("formula", "agrees"), [("n / (n + 1)", True), ("n / (n + 2)", False)])
def test_a_sweep_tells_a_formula_from_its_false_twin(formula, agrees):
    (step,) = derive.check(rf"E[\max_i u_i] = {formula}", SAMPLE).steps
    points = sweep_for(step.problem).points
    assert [each.low <= each.formula <= each.high for each in points] == [agrees] * 6


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (
        "<!-- derive a, b \\in \\mathbb{R} -->\n$$(a + b)^2 = a^2 + 2ab + b^2 = a^2 - 2ab + b^2$$\n"
    )
    (tmp_path / "notes.md").write_text(text)


@pytest.mark.parametrize(
    ("place", "status", "shown"),
    [
        ("notes.md:2", 1, "On the left:"),
        ("notes.md:2", 1, "repair (checked)"),
        ("notes.md:2:13", 0, "[expand the square]"),
        ("notes.md:1", 2, "the nearest is at notes.md:2:13"),
        ("absent.md:1", 2, "absent.md"),
    ],
)
def test_the_command(notes, capsys, place, status, shown):
    assert main(["explain", place]) == status
    assert shown in "".join(capsys.readouterr())
