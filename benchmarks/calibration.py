"""Puts true claims about random quantities to the numeric side alone. None may be refuted.

Each run fills a template with its own numbers and has its own seed. Skewed laws, heavy tails,
rare jackpots and tight inequalities are over-represented, since they are what misleads a test.

    python benchmarks/calibration.py [--runs 10000] [--seed 0]
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass
from random import Random
from string import Template
from time import process_time

from derive.interpret.plain import problem
from derive.judge.lower import Lowering
from numeric.chance.examine import examine
from numeric.search.finding import Effort, Outcome

_IID = r"x_i \overset{iid}{\sim} %s, i = 1, \dots, $n"
_ANY = (r"X is random", r"E[X] = $b", r"\operatorname{Var}(X) = $a")

# $a and $b are positive, $p is a chance, $n is a small count and $big is a power of ten.
TEMPLATES: tuple[tuple[str, ...], ...] = (
    (r"E[e^{$a X}] = e^{$a^2/2}", r"X \sim \mathcal{N}(0, 1)"),
    (r"E[e^{\sum_{i=1}^{$n} x_i}] = e^{$n $a/2}", _IID % r"\mathcal{N}(0, $a)"),
    (r"\operatorname{Var}(e^X) = (e^{$a} - 1) e^{$a}", r"X \sim \mathcal{N}(0, $a)"),
    (r"\operatorname{median}(e^X) = e^{$b}", r"X \sim \mathcal{N}($b, $a)"),
    (r"E[|X|] = \sqrt{2 $a/\pi}", r"X \sim \mathcal{N}(0, $a)"),
    (r"P(X > $a $n) = \Phi(-$a $n)", r"X \sim \mathcal{N}(0, 1)"),
    (r"E[U^{-$p}] = 1/(1 - $p)", r"U \sim \mathrm{Uniform}(0, 1)"),
    (r"E[\prod_{i=1}^{$n} x_i^{-$p}] = (1 - $p)^{-$n}", _IID % r"\mathrm{Uniform}(0, 1)"),
    (r"E[1/\min_i x_i^{$p}] = $n B(1 - $p, $n)", _IID % r"\mathrm{Uniform}(0, 1)"),
    (r"E[\max_i x_i] = $n/($n + 1)", _IID % r"\mathrm{Uniform}(0, 1)"),
    (r"P(\max_i x_i < $p) = $p^{$n}", _IID % r"\mathrm{Uniform}(0, 1)"),
    (r"\min_i x_i \sim \mathrm{Beta}(1, $n)", _IID % r"\mathrm{Uniform}(0, 1)"),
    (r"E[\max_i x_i] = \sum_{k=1}^{$n} \frac{1}{k $a}", _IID % r"\mathrm{Exponential}($a)"),
    (r"\operatorname{median}(\min_i x_i) = \log(2)/($n $a)", _IID % r"\mathrm{Exponential}($a)"),
    (r"\sum_{i=1}^{$n} x_i \sim \mathrm{Gamma}($n $p, $b)", _IID % r"\mathrm{Gamma}($p, $b)"),
    (r"E[1/\sum_{i=1}^{$n} x_i] = $b/($n + $n $p - 1)", _IID % r"\mathrm{Gamma}(1 + $p, $b)"),
    (r"P(\min_i x_i > 0) = 1", _IID % r"\mathrm{Gamma}($p/50, 1)"),
    (r"E[\sqrt{X}] = \Gamma($p + 1/2)/\Gamma($p)", r"X \sim \mathrm{Gamma}($p, 1)"),
    (r"E[e^{$p X}] = (1 - $p)^{-$a}", r"X \sim \mathrm{Gamma}($a, 1)"),
    (r"1 - X \sim \mathrm{Beta}($a, $p)", r"X \sim \mathrm{Beta}($p, $a)"),
    (r"E[X^3] = $p ($p + 1) ($p + 2)/$b^3", r"X \sim \mathrm{Gamma}($p, $b)"),
    (r"\operatorname{Var}(T) = (2 + $p)/$p", r"T \sim t_{2 + $p}"),
    (r"E[\max_i x_i + \min_i x_i] = 0", _IID % r"t_{1 + $p}"),
    (r"\frac{1}{$n} \sum_{i=1}^{$n} x_i \sim t_1", _IID % r"t_1"),
    (r"P(\max_i x_i < 0) = 2^{-$n}", _IID % r"t_{$p}"),
    (r"E[\min_i |x_i|] = $b/$n", _IID % r"\mathrm{Laplace}(0, $b)"),
    (r"E[$b^K] = e^{$a ($b - 1)}", r"K \sim \mathrm{Poisson}($a)"),
    (r"\sum_{i=1}^{$n} x_i \sim \mathrm{Poisson}($n $p)", _IID % r"\mathrm{Poisson}($p)"),
    (r"E[\min_i x_i] = 1/(1 - (1 - $p)^{$n})", _IID % r"\mathrm{Geometric}($p)"),
    (r"P(\min_i \|x_i\| > $p) = (1 - $p^3)^{$n}", _IID % r"\mathrm{Uniform}(B^3)"),
    (
        r"E[\min_i x_i + $big Z] = 1/$n + 1",
        _IID % r"\mathrm{Exponential}(1)",
        r"Z \sim \mathrm{Bernoulli}(1/$big)",
    ),
    (
        r"E[\max_i x_i + $big \mathbb{1}[x_1 < 1/$big]] = $n/($n + 1) + 1",
        _IID % r"\mathrm{Uniform}(0, 1)",
    ),
    (
        r"\lambda \mid K \sim \mathrm{Gamma}($a + K, $b + 1)",
        r"\lambda \sim \mathrm{Gamma}($a, $b)",
        r"K \mid \lambda \sim \mathrm{Poisson}(\lambda)",
    ),
    (
        r"E[\theta \mid y] = y $a/($a + $b)",
        r"\theta \sim \mathcal{N}(0, $a)",
        r"y \mid \theta \sim \mathcal{N}(\theta, $b)",
    ),
    (r"P(X - $b \ge $n) \le $a/($a + $n^2)", *_ANY),
    (r"P(|X - $b| \ge $n) \le $a/$n^2", *_ANY),
    (r"E[(X - $p)^2] = $a + ($b - $p)^2", *_ANY),
)


@dataclass(frozen=True)
class Run:
    claim: str
    givens: tuple[str, ...]
    outcome: Outcome


def run(seed: int) -> Run:
    random = Random(seed)
    numbers = {
        "a": rf"\frac{{{random.randint(1, 80)}}}{{16}}",
        "b": rf"\frac{{{random.randint(1, 80)}}}{{16}}",
        "p": rf"\frac{{{random.randint(1, 31)}}}{{32}}",
        "n": str(random.randint(1, 6)),
        "big": f"10^{{{random.randint(2, 12)}}}",
    }

    def filled(text: str) -> str:
        # A count stands bare as the end of a range, and in brackets as a factor.
        text = text.replace(r"\dots, $n", rf"\dots, {numbers['n']}")
        return Template(text).substitute({name: f"({value})" for name, value in numbers.items()})

    claim, *givens = map(filled, TEMPLATES[seed % len(TEMPLATES)])
    question = Lowering().question(problem(claim, givens).unfolded())
    return Run(claim, tuple(givens), examine(question, Effort.CONFIRM, seed).outcome)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    counts: Counter[Outcome] = Counter()
    for result in map(run, range(options.seed, options.seed + options.runs)):
        counts[result.outcome] += 1
        if result.outcome == Outcome.FAILS:
            print("refuted:", result.claim, "given", "; ".join(result.givens))
    for outcome, count in counts.most_common():
        print(f"{count:7,} {outcome.name.lower().replace('_', ' ')}")
    print(f"{counts[Outcome.FAILS]} of {options.runs:,} refuted, in {process_time():.0f} s of CPU")
    return 1 if counts[Outcome.FAILS] else 0


if __name__ == "__main__":
    sys.exit(main())
