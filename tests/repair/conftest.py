import pytest

from derive.document.checker import check_text
from derive.document.options import Options

GIVENS = r"""<!-- derive
a, b, c, x \in \mathbb{R}
s > 0
n \in \mathbb{N}
A, B \in \mathbb{R}^{n \times n}
X \in \mathbb{R}^{m \times n}
w, q \in \mathbb{R}^n
y \in \mathbb{R}^m
u, v is random
z \sim \mathcal{N}(0, I_n)
-->
"""


@pytest.fixture
def givens():
    return GIVENS


@pytest.fixture
def checked():
    """The steps of one formula, under the givens above and any others."""

    def check(formula, *more):
        comment = "".join(f"<!-- derive\n{given}\n-->\n" for given in more)
        return check_text(f"{GIVENS}{comment}$${formula}$$\n", "notes.md", Options(strict=True))

    return check
