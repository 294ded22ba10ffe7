"""Times single steps beside Math-Verify and SymPy's `simplify`, in one run.

    pip install ".[benchmark]" && python benchmarks/steps.py

Each timing uses the identity in letters that the process has not yet seen it in, so that no tool
answers from a cache. derive and Math-Verify start from LaTeX; SymPy gets terms already built.
The letters are declared once, before the timings.
"""

import statistics
import time
from itertools import pairwise, permutations

import math_verify
from latex2sympy2_extended import latex2sympy
from sympy import simplify

import derive

ROUNDS = 9
SCALAR = [  # X and Y stand for the letters of each round; the last two steps are false
    (r"(X + Y)^2", r"X^2 + 2 X Y + Y^2"),
    (r"(X - Y)(X^2 + X Y + Y^2)", r"X^3 - Y^3"),
    (r"\frac{1}{X} + \frac{1}{Y}", r"\frac{X + Y}{X Y}"),
    (r"\frac{X^2 - Y^2}{X - Y}", r"X + Y"),
    (r"1 - \frac{1}{1 + \exp(-X)}", r"\frac{1}{1 + \exp(X)}"),
    (r"\exp(X) \exp(Y)", r"\exp(X + Y)"),
    (r"\sin(X + Y)", r"\sin(X) \cos(Y) + \cos(X) \sin(Y)"),
    (r"X^2 + 6 X Y", r"(X + 3 Y)^2 - 9 Y^2"),
    (r"\frac{X}{1 + \frac{X}{Y}}", r"\frac{X Y}{X + Y}"),
    (r"\log(X^2 \exp(Y))", r"\log(X^2) + Y"),
    (r"(\sqrt{X} + \sqrt{Y})(\sqrt{X} - \sqrt{Y})", r"X - Y"),
    (r"\sum_{k=1}^{4} (X + k Y)", r"4 X + 10 Y"),
    (r"\frac{d}{dX} \log(1 + \exp(X Y))", r"\frac{Y}{1 + \exp(-X Y)}"),
    (r"(X + Y)^3", r"X^3 + 3 X^2 Y + 2 X Y^2 + Y^3"),
    (r"\frac{1}{X + Y}", r"\frac{1}{X} + \frac{1}{Y}"),
]
LETTERS = "abcstuvxyz"
SCALAR_GIVENS = [rf"{letter} \in \mathbb{{R}}" for letter in LETTERS]
MATRIX = {
    "transpose of a product": r"(X Y)^T = Y^T X^T",
    "cyclic trace": r"\operatorname{tr}(X Y X^T) = \operatorname{tr}(X^T X Y)",
    "least-squares gradient": r"\nabla_w \|X w - z\|^2 = 2 X^T (X w - z)",
    "push-through": r"(I + X Y)^{-1} X = X (I + Y X)^{-1}",
    "Woodbury": r"(X + U Y V)^{-1} = X^{-1} - X^{-1} U (Y^{-1} + V X^{-1} U)^{-1} V X^{-1}",
}
MATRIX_GIVENS = [r"A, C, M, Q, U, V \in \mathbb{R}^{n \times n}", r"w, z \in \mathbb{R}^n"]


def lettered(text, letters):
    return text.translate(str.maketrans("XY", "".join(letters)))


def median_milliseconds(action, inputs):
    """The first input only warms up. Returns the last answer too."""
    times = []
    for arguments in inputs:
        start = time.perf_counter()
        answer = action(*arguments)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:]), answer


def by_derive(left, right):
    return derive.check(f"{left} = {right}", SCALAR_GIVENS).steps[0].verdict


def by_math_verify(left, right):
    return math_verify.verify(math_verify.parse(f"${left}$"), math_verify.parse(f"${right}$"))


def by_simplify(left, right):
    return simplify(left - right) == 0


def scalar_steps():
    print(f"{'ms for a scalar step':44}{'derive':>8}{'Math-Verify':>13}{'simplify':>10}  answers")
    ratios = []
    for sides in SCALAR:
        pairs = list(pairwise(LETTERS + LETTERS[0]))[: ROUNDS + 1]
        texts = [[lettered(side, letters) for side in sides] for letters in pairs]
        built = [[latex2sympy(side).doit() for side in text] for text in texts]
        ours, verdict = median_milliseconds(by_derive, texts)
        theirs, verified = median_milliseconds(by_math_verify, texts)
        sympys, vanished = median_milliseconds(by_simplify, built)
        ratios.append((theirs / ours, sympys / ours))
        answers = f"{verdict}, {verified}, {vanished}"
        print(f"{sides[0]:44}{ours:8.2f}{theirs:13.2f}{sympys:10.2f}  {answers}")
    over_verify, over_simplify = map(statistics.median, zip(*ratios, strict=True))
    print(f"median speed: {over_verify:.1f} times Math-Verify, {over_simplify:.1f} times simplify")


def matrix_steps():
    print(f"\n{'ms for a matrix step, for all sizes':44}{'derive':>8}")
    for name, step in MATRIX.items():
        pairs = list(permutations("ACMQ", 2))[: ROUNDS + 1]
        inputs = [(lettered(step, letters), MATRIX_GIVENS) for letters in pairs]
        milliseconds, report = median_milliseconds(derive.check, inputs)
        print(f"{name:44}{milliseconds:8.2f}  {report.steps[0].verdict}")


if __name__ == "__main__":
    scalar_steps()
    matrix_steps()
