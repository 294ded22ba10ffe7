"""Each row holds spellings that must all read as the same term."""

import pytest

from derive.interpret.plain import problem
from derive.terms.latex import to_latex

GIVEN = [
    r"a, b, t \in \mathbb{R}",
    r"k \in \mathbb{N}",
    r"x, y \in \mathbb{R}^n",
    r"A, B \in \mathbb{R}^{n \times n}",
    r"U is random",
    r"V is random",
    r"\sigma > 0",
]

SPELLINGS = [
    (r"A^\top", "A^T", r"A^{\mathsf{T}}", r"A^\mathrm T", r"A^\intercal", "A'", "Aᵀ", r"{\bf A}^T"),
    (r"A^\dagger", "A^†", "A^+", r"\mathbf{A}^{\dag}"),
    (r"(A^{-1})^\top", "A^{-T}", r"A^{-\top}"),
    (r"\operatorname{tr}(A B)", r"\mathrm{Tr}[AB]", "trace(AB)", r"\text{tr}\, AB", r"\tr\{AB\}"),
    (r"\det(A)", "|A|", r"\det A", r"\left\lvert A \right\rvert"),
    (r"\|x\|^2", "||x||^2", r"\lVert x \rVert_2^2", r"\big\|\vec x\big\|^{2}", "‖x‖²"),
    (r"x \odot 2 \cdot 3 y", r"x \odot ((2)(3) y)"),
    (r"x^\top y", r"x \cdot y", "x'y", r"\boldsymbol{x}^{\!\top}\mathbf y"),
    (r"A \odot B", r"A \circ B", "A ⊙ B"),
    (r"\int_1^a \frac{1}{t} dt", r"\int_1^a dt/t", r"\int_1^a \frac{dt}{t}"),
    (r"\int_1^a \frac{b t}{1 + t} dt", r"\int_1^a \frac{b t \, dt}{1 + t}"),
    ("A_{1,2}", "A_{12}", "[A]_{1, 2}"),
    ("(A^{-1})_{1,2}", "A^{-1}_{12}"),
    ("A_{k,:}", r"A_{k\cdot}", r"A_{k, \bullet}", "A_{k:}"),
    (r"\frac{a}{2 \sigma^2}", r"a/2\sigma^2", r"\dfrac a{2σ^2}", r"{a \over 2\sigma^2}"),
    (r"\frac{1}{2} a", "1/2 a", r"\tfrac12 a", r"\frac12 \times a"),
    ("a - b", "a − b", "（a） - b", r"\underbrace{a}_{\text{first}} - {\color{red} b}"),
    ("e^{a}", r"\exp a", r"\mathrm{e}^a", r"\exp\{a\}", "exp(a)"),
    (r"\log(2 \pi)", r"\ln 2\pi", r"\operatorname{log}\left(2π\right)"),
    (r"\sin(a)^2", r"\sin^2 a", r"(\sin a)^2"),
    (r"\log(a) \log(b)", r"\ln a \ln b"),
    (r"\binom{k}{2}", r"{k \choose 2}", r"\dbinom k2"),
    ("1024", "1{,}024"),
    (r"| |a| - b |t| |", r"\left| |a| - b|t| \right|", "||a| - b|t||"),
    (r"\mathbb{1}[a > 0]", r"\mathbf{1}_{\{a>0\}}", "I(a > 0)", r"1\{a > 0\}", "[a > 0]"),
    (r"\sum_{i=1}^n x_i", r"\sum_i x_i", r"\sum\limits_{1 \le i \le n} x_i", r"x_1 + \dots + x_n"),
    (r"\prod_{i=1}^k i", r"1 \cdot 2 \cdots k", r"\prod_{i \in \{1, \ldots, k\}} i"),
    (r"\sum_{i=1}^n x_i + a", r"\Bigl(\sum_{i=1}^{n} x_i\Bigr) + a", r"{\sum_{i=1}^n} x_i + a"),
    (r"\max_{1 \le i \le n} x_i", r"\max_i x_i", r"\underset{i = 1, \dots, n}{\max} x_i"),
    (r"\arg\min_u ((u - a)^2 + u)", r"\operatorname*{argmin}_{u \in \mathbb{R}} (u-a)^2 + u"),
    (
        r"\int_0^1 \frac{1}{1 + u} \, \mathrm{d}u",
        r"\int_0^1 \frac{du}{1+u}",
        r"\int_0^1{1/(1+u) du}",
    ),
    (r"x \odot 2 \cdot 3 y", r"x \odot ((2)(3) y)"),
    (r"x^\top y", r"x \cdot y", r"x^{\sf T} y", r"x^T \cdot y^T"),
    (r"\lim_{u \downarrow 0} u", r"\lim_{u \to 0^+} u", r"\lim_{u \rightarrow 0^{+}} u"),
    (r"\frac{\partial}{\partial a} a^2", r"\frac{d a^2}{da}", r"\partial_a a^2", "(a^2)'"),
    (r"\nabla_x x^\top y", r"\frac{\partial x^T y}{\partial x}", r"\nabla_{\mathbf x}[x^Ty]"),
    (r"\mathbb{E}[U^2]", "E U^2", r"\mathrm{E}(U^2)", r"\mathbb E\{U^2\}", r"\mathbf{E}[U^2]"),
    (r"\mathbb{E}[U]^2", "E(U)^2", "E^2[U]", "(E U)^2"),
    (r"\mathbb{E}[(U - a)^2]", "E(U - a)^2"),
    (r"\mathbb{E}[U V \mid V]", "E[UV|V]", r"E\left[UV \middle| V\right]"),
    (r"\operatorname{Var}(U)", "Var[U]", r"\mathbb{V}(U)", r"\text{var}(U)"),
    (r"\operatorname{Var}(V)", r"\mathbb{V}\mathrm{ar}[V]", r"\mathbb{V}ar[V]", r"{\rm Var}(V)"),
    (r"\operatorname{Cov}(U, V)", r"\mathbb{C}\text{ov}[U, V]"),
    (r"\mathbb{P}(|U| > a \mid V > 0)", "P(|U|>a | V>0)", r"\Pr[\,|U| \gt a \vert V > 0]"),
    (r"\mathcal{N}(a \mid b, \sigma^2)", r"N(a; b, \sigma^2)", r"{\cal N}(a|b,\sigma^2)"),
]


@pytest.mark.parametrize("row", SPELLINGS, ids=lambda row: row[0])
def test_spellings_read_alike(row):
    printed = {spelling: to_latex(problem(f"{spelling} = 0", GIVEN).statement) for spelling in row}
    assert len(set(printed.values())) == 1, printed
