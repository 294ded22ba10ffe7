"""Times whole commands from a cold start, with their peak memory, on inputs of its own.

    pip install ".[benchmark]" && python benchmarks/command.py

It prints the commands beside the peers' start-up, then how they scale with the input, the cores and
the cache. Memory is that of the largest process. It needs `os.wait4`, so not Windows.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

RUNS = 3  # of which the median counts
LONG = 2.0  # seconds; a command that takes longer is run once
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


def steps():
    return (f"$${step.replace('K', str(number))}$$" for number in count(2) for step in STEPS)


def page(formulas, length):
    return "\n\n".join([GIVENS, *islice(formulas, length)])


def chain(links):
    rows = (rf"&= (a + {k})^2 - {2 * k} a - {k * k} + 2 a b + b^2" for k in range(1, links + 1))
    return "\n".join([r"\begin{align} (a + b)^2", " \\\\\n".join(rows), r"\end{align}"])


def folder(files):
    """Of uneven lengths, as notes are."""
    formulas = steps()
    return [page(formulas, 2 + 3 * (number % 10)) for number in range(files)]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, scratch):
        self.scratch = scratch
        # Where platformdirs does not heed this, the user's own cache gets the entries.
        self.environment = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}

    def saved(self, *texts):
        notes = Path(tempfile.mkdtemp(dir=self.scratch))
        for number, text in enumerate(texts):
            (notes / f"{number:03}.md").write_text(text, encoding="utf-8")
        return notes if len(texts) > 1 else notes / "000.md"

    def check(self, name, path, jobs=1, cache="--no-cache"):
        return self.derive(name, "check", cache, "--jobs", str(jobs), path)

    def derive(self, name, *arguments):
        return self.python(name, "-m", "derive", *arguments)

    def python(self, name, *arguments):
        runs = [self._run(arguments)]
        if runs[0][0] < LONG:
            runs += [self._run(arguments) for _ in range(RUNS - 1)]
        times, megabytes, lines = zip(*runs, strict=True)
        cost = Cost(statistics.median(times), max(megabytes))
        print(
            f"{name:30}{cost.seconds:7.2f} s{cost.megabytes:5.0f} MB  {lines[0][:60]}", flush=True
        )
        return cost

    def _run(self, arguments):
        """Seconds, megabytes and the last line of output."""
        command, start = [sys.executable, *arguments], time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self.environment) as child:
            output = child.stdout.read().decode()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{command} failed:\n{output}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return time.perf_counter() - start, megabytes, output.strip().rpartition("\n")[2]


def start_up(bench):
    bench.python("Python alone", "-c", "pass")
    bench.derive("derive --help", "--help")
    ours = bench.check("one step", bench.saved(page(steps(), 1)))
    for peer, code in {"Math-Verify": VERIFY, "SymPy": SIMPLIFY}.items():
        ratio = bench.python(f"one step, by {peer}", "-c", code).seconds / ours.seconds
        print(f"  derive is {ratio:.1f} times as fast")
    return ours


def tenfold(small, large, start):
    """A slow start flatters the first ratio, so the second leaves it out."""
    net = (large.seconds - start.seconds) / (small.seconds - start.seconds)
    print(
        f"  ten times as large: {large.seconds / small.seconds:.1f} times the time"
        f" ({net:.1f} without the start), {large.megabytes / small.megabytes:.1f} times the memory"
    )


def scaling(bench, start):
    for name, make in {"document": lambda n: page(steps(), n), "chain": chain}.items():
        costs = [bench.check(f"a {name} of {n} steps", bench.saved(make(n))) for n in (100, 1000)]
        tenfold(*costs, start)
    small, large = bench.saved(*folder(10)), bench.saved(*folder(100))
    few = bench.check("a folder of 10 files", small)
    one_core = bench.check("a folder of 100 files", large)
    tenfold(few, one_core, start)
    two_cores = bench.check("the same on two cores", large, 2)
    print(f"  two cores: {one_core.seconds / two_cores.seconds:.2f} times one")
    bench.check("the same, filling the cache", large, 2, "--cache")
    bench.check("the same, from the cache", large, 2, "--cache")


def pages(bench):
    notes = bench.saved(page(steps(), 100))
    bench.derive("a report of 100 steps", "report", notes, "-o", bench.scratch / "a.html")
    bench.derive("derive results", "results")
    bench.derive("the course", "results", "--html", bench.scratch / "course")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        scaling(bench, start_up(bench))
        pages(bench)
