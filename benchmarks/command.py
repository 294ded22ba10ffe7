"""Times whole commands from a cold start, with their peak memory, beside the peers' start-up.

    pip install ".[benchmark]" && python benchmarks/command.py

Memory is that of the largest process. It needs `os.wait4`, so not Windows.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 5
GIVENS = r"""<!-- derive
X \in \mathbb{R}^{N \times d}
X is full column rank
y \in \mathbb{R}^N
w \in \mathbb{R}^d
\sigma > 0
\epsilon \sim \mathcal{N}(0, \sigma^2 I_N)
-->"""
STEPS = [  # K stands for a number, so that no two steps of the page are the same
    r"(a + K b)^2 - (a - K b)^2 = 4 \cdot K a b",
    r"\frac{d}{dt} \log(1 + e^{K t}) = \frac{K}{1 + e^{-K t}}",
    r"\sum_{i=1}^n (i + K) = \frac{n (n + 1)}{2} + K n",
    r"a^2 + K^2 b^2 \ge 2 \cdot K a b",
    r"\nabla_w (\|Xw - y\|^2 + K w^T w) = 2 X^T (Xw - y) + 2 \cdot K w",
    r"\operatorname{tr}(K I - X (X^T X)^{-1} X^T) = K N - d",
    r"(X^T X + K I)^{-1} X^T = X^T (X X^T + K I)^{-1}",
    r"\sum_{i=1}^N (y_i - K)^2 = \|y - K \mathbf{1}\|^2",
    r"E[\|y + K \epsilon\|^2] = \|y\|^2 + K^2 N \sigma^2",
    r"\operatorname{Cov}(K X^T \epsilon) = K^2 \sigma^2 X^T X",
]
VERIFY = "import math_verify as m; print(m.verify(m.parse('$(a+b)^2$'), m.parse('$a^2+2ab+b^2$')))"
SIMPLIFY = "import sympy; a, b = sympy.symbols('a b'); print(sympy.simplify((a+b)**2 - a*a - b*b))"


def page(steps):
    formulas = [step.replace("K", str(number)) for number in range(2, 99) for step in STEPS]
    return "\n\n".join([GIVENS, *(f"$${formula}$$" for formula in formulas[:steps])])


def measured(arguments):
    """Seconds, megabytes and the last line of output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as child:
        output = child.stdout.read()
        usage = os.wait4(child.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, megabytes, output.strip().rpartition("\n")[2]


def main(folder):
    def checking(steps):
        file = Path(folder, f"{steps}.md")
        file.write_text(page(steps), encoding="utf-8")
        return ["-m", "derive", "check", "--no-cache", str(file)]

    commands = {
        "Python alone": ["-c", "pass"],
        "derive --help": ["-m", "derive", "--help"],
        "derive, one step": checking(1),
        "Math-Verify, one step": ["-c", VERIFY],
        "SymPy, one step": ["-c", SIMPLIFY],
        "derive, 50 steps": checking(50),
        "derive, 500 steps": checking(500),
        "derive results": ["-m", "derive", "results"],
        "a report, 100 steps": [
            "-m",
            "derive",
            "report",
            checking(100)[-1],
            "-o",
            f"{folder}/a.html",
        ],
        "the course": ["-m", "derive", "results", "--html", folder],
    }
    seconds = {}
    for name, arguments in commands.items():
        times, megabytes, lines = zip(*(measured(arguments) for _ in range(RUNS)), strict=True)
        seconds[name] = statistics.median(times)
        print(f"{name:24}{seconds[name]:7.2f} s{max(megabytes):6.0f} MB  {lines[0][:90]}")
    for peer in ("Math-Verify", "SymPy"):
        ratio = seconds[f"{peer}, one step"] / seconds["derive, one step"]
        print(f"one step from a cold start: {ratio:.1f} times as fast as {peer}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
