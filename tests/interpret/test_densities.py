"""The notation of densities and laws: each true step is proved, and its false twin is not."""

import pytest

from derive.document.checker import check_text
from derive.interpret.plain import read
from derive.judge.judge import by_proof
from derive.terms.latex import to_latex

BUDGET = 20_000
NORMAL = r"X \sim \mathcal{N}(m, s^2)"
LAWS = (r"P := \mathrm{Bern}(a)", r"Q := \mathrm{Bern}(b)")

# What both steps start with, how the true one ends, how the false one ends, and the givens.
TWINS = [
    # Marginals and totals.
    (r"\sum_u p(u, v) =", "p(v)", "p(u)"),
    (r"\sum_u p(", r"u \mid v) = 1", r"v \mid u) = 1"),
    (r"\int", r" p(w) dw = 1", r"_a^b p(w) dw = 1"),
    (r"\sum_{w \in", r" \mathcal{W}} p(w) = 1", " D} p(w) = 1"),
    (r"\sum_{w", "} p(w) = 1", " > 0} p(w) = 1"),
    (r"\sum_w", " p(w) = 1", r" \tilde p(w) = 1"),
    (r"\sum_{c=1}^", "C p(y = c) = 1", "{C-1} p(y = c) = 1"),
    (r"\sum_x P(X", " = x) = 1", r" \le x) = 1"),
    (r"\sum_y P(X = x, Y = y) =", "P(X = x)", "P(Y = x)"),
    (r"\int f_{X,Y}(x, y) dy =", "f_X(x)", "f_Y(x)"),
    (r"p_\eta(x) = \int p_\eta(x \mid h)", r"p_\eta(h) dh", r"q_\eta(h) dh"),
    (r"p(s \mid o) \sum_{s'} p(o \mid s')", "p(s') = p(s, o)", " = p(s, o)"),
    (r"\sum_s p(s)", r"p(s' \mid s) = p(s')", r"p(s \mid s') = p(s')"),
    (r"\sum_{h_1} \sum_{h_2} p(h_1, h_2, v) =", "p(v)", "p(h_1)"),
    (r"\sum_a \sum_b p(a) p(b \mid a) p(c \mid", " b) = p(c)", " b) = p(b)"),
    # Means against a density.
    (r"E[XY] = \sum_x \sum_y x y", "f_{X,Y}(x, y)", "f_X(x) f_Y(y)"),
    (r"E[g(X)] = \int g(x)", "p(x) dx", r"p(x \mid y) dx"),
    (r"E[X + ", r"c] = \sum_x x p(x) + c", r"Y] = \sum_x x p(x) + Y"),
    (r"Var(X) = \sum_x p(x)", "(x - E[X])^2", "x^2"),
    (r"E_{w \sim p}[g(w)] = E_{w \sim q}[g(w)", r"\frac{p(w)}{q(w)}]", "]"),
    (
        r"\nabla_a E_{p_\eta(x \mid a)}[g(x)] =",
        r"E_{p_\eta(x \mid a)}[g(x) \nabla_a \log p_\eta(x \mid a)]",
        "0",
    ),
    (r"E_{u \sim \mathcal{N}(1, 4)}[u^2] =", "5", "4"),
    # Divergences and entropies.
    (r"\sum_w q(w) \log \frac{q(w)}{p(w)} =", r"KL(q \| p)", r"KL(p \| q)"),
    (r"KL(P \| Q) + H(P) =", "H(P, Q)", "H(Q, P)"),
    (r"\log p(v) - E_{q(h)}[\log \frac{p(v, h)}{q(h)}] = KL(q(h) \|", r"p(h \mid v))", "p(h))"),
    (r"H(X, Y) - H(X) =", r"H(Y \mid X)", r"H(X \mid Y)"),
    (r"I(X; Y) + H(Y \mid X) =", "H(Y)", "H(X)"),
    (
        r"KL(P \| Q) - (1-a) \log \frac{1-a}{1-b} =",
        r"a \log \frac{a}{b}",
        r"b \log \frac{a}{b}",
        *LAWS,
    ),
    (r"0 \le", r" KL(q \| p)", r" KL(g \| p)"),
    (r"\log p(v)", r" \ge E_q[\log \frac{p(v, h)}{q(h)}]", r" \le E_q[\log \frac{p(v, h)}{q(h)}]"),
    # Integrals with no bounds.
    (r"\int (g(t) + 2 h(t)) dt = \int g(t) dt +", r"2 \int h(t) dt", r"2 \sum_t h(t)"),
    (r"\int_A g(t) dt + \int_A g(t) dt = 2 \int_", "A g(t) dt", "{A'} g(t) dt"),
    (
        r"\int \mathbf{w}^T (\mathbf{w} + \mathbf{c}) p(\mathbf{w}) d\mathbf{w} = \int",
        r"(\|\mathbf{w}\|^2 + \mathbf{c}^T \mathbf{w}) p(\mathbf{w}) d\mathbf{w}",
        r"\|\mathbf{w}\|^2 p(\mathbf{w}) d\mathbf{w}",
    ),
    (r"\int_0^1 u \, d(3u) =", r"\frac{3}{2}", r"\frac{1}{2}"),
    (r"[r_1 \theta^2]_0^2 =", "4 r_1", r"2 \theta^2"),
    # The functions of a law, and laws that are read through another.
    (r"f_X(x) = ", r"\lambda e^{-\lambda x}", r"e^{-\lambda x}", r"X \sim \mathrm{Exp}(\lambda)"),
    (r"F_X(x) = \Phi(x", " - m)", " + m)", r"X \sim \mathcal{N}(m, 1)"),
    ("F_X(x) = P(X", r" \le x)", " > x)", NORMAL),
    (
        r"\mathcal{N}(y; m, I_n) = (2 \pi)^{-n/2} \exp(-",
        r"\|y - m\|^2 / 2)",
        r"\|y - m\|^2)",
        r"m \in \mathbb{R}^n",
    ),
    (r"\log M_X(t) = m t +", r"\frac{s^2 t^2}{2}", "s^2 t^2", NORMAL),
    (r"M_X''(0) =", "E[X^2]", "Var(X)"),
    (r"G_X(z) =", "1 - a + a z", "a + z", r"X \sim \mathrm{Bern}(a)"),
    (r"Kurt(X) =", "3", "0", NORMAL),
    (r"h(X) = \frac{1}{2} \log(2 \pi s^2", " e)", ")", NORMAL),
    (
        r"Y \sim \ln \mathcal{N}(a, b) \Rightarrow ",
        r"\ln Y \sim \mathcal{N}(a, b)",
        r"Y \sim \mathcal{N}(a, b)",
    ),
    # Other notation.
    (r"E[X - c]^2 = E[X^2] - 2 c E[X]", "+ c^2", "- c^2"),
    (r"\nabla g(1, 2) =", "(2, 1)", "(1, 2)", "g(u, v) := u v"),
    (r"\frac{d L(\hat m, s^2)}{d s^2} =", r"\hat m", "m", "L(m, s^2) := m s^2"),
    (r"\Gamma_p(x) =", r"\sqrt{\pi} \Gamma(x) \Gamma(x - \frac{1}{2})", r"\Gamma(x)^2", "p = 2"),
    ("7!! + 6!! =", "153", "5760"),
]

# Each would follow if something that moves with the variable were taken for a constant.
HIDDEN_DEPENDENCE = [
    (r"\int p(z) \mu_z dz = \mu_z",),
    (r"E_{q(z)}[\sum_{i=1}^n z_i] = \sum_{i=1}^n z_i",),
    (r"E_{q(x_{1:T})}[\log p(x_T)] = \log p(x_T)",),
    (r"\sum_{x_1} p(x) q(x_1) = p(x)",),
    (r"\int Var(y \mid x) p(x) dx = Var(y)",),
    (r"E_{q(z)}[E_{y \mid z}[y]] = E_{y \mid z}[y]",),
    (r"\int E[X] p(m) dm = m", r"X \sim \mathcal{N}(m, 1)"),
    (r"\frac{d}{dm} E_{x \sim \mathcal{N}(m, 1)}[x] = 0",),
    (r"\frac{d}{dt} \int_{B(t)} g(x) dx = 0",),
    (r"\frac{d}{dx} (x \int x^2 dx) = \int x^2 dx",),
    (r"\sum_{i=1}^n \sum_{x \in A_i} g(x) = n \sum_{x \in A_i} g(x)",),
    (r"\sum_x \sum_y p(x, y) E[x Y] = E[X Y]",),
    (r"E_{q(z)}[z^2] = E_{q(z)}[z]^2",),
    (r"E[(X + Y)^2] = E[X + Y]^2",),
    (r"\sum_{k=1}^K P(X = k) = 1", r"X \sim \mathrm{Bin}(K, a)"),
    (r"\int P(X = x) dx = 1",),
    (r"p(x) > 0",),
    (r"\sum E_k[p(k)] = 1",),
    (r"\int_0^1 x \, d(\mathbf{x}^T y) = 0",),
]


def is_proved(claim, givens=()):
    judgements = (by_proof(each.problem, BUDGET, BUDGET) for each in read(claim, givens))
    return any(each and each.verdict == "proved" for each in judgements)


@pytest.mark.parametrize("case", TWINS, ids=lambda case: case[0] + case[1])
def test_only_the_true_twin_is_proved(case):
    start, true, false, *givens = case
    assert is_proved(start + true, givens)
    assert not is_proved(start + false, givens)


@pytest.mark.parametrize("case", HIDDEN_DEPENDENCE, ids=lambda case: case[0])
def test_nothing_is_assumed_out_of_sight(case):
    assert not is_proved(case[0], case[1:])


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum_{w\in\mathcal{W}} p(w) = 1",
        r"\sum_i a_i = c",
        r"\int_A g(t) \, \mathrm{d}t = c",
        r"\mathbb{E}_{q(h)}\left[g(h)\right] = c",
        r"\mathbb{E}_{\tau}\left[y\right] = c",
    ],
)
def test_it_prints_as_written(claim):
    assert to_latex(read(claim)[0].problem.statement) == claim


def test_a_proof_names_what_it_takes_a_sum_to_cover():
    (step,) = check_text(r"$$\sum_u p(u \mid v) = 1$$")
    assert step.verdict == "proved"
    assert "`u` runs over all values of `u`" in step.conditions


def test_a_label_names_a_law():
    text = r"$$P: X \sim \mathrm{Exp}(1)$$ $$Q: X \sim \mathrm{Exp}(2)$$ $$KL[P || Q] = 1 - \ln 2$$"
    assert check_text(text)[-1].verdict == "proved"
