"""Times `check_many` on short answers, no two alike, a third of them wrong.

python benchmarks/batch.py [COUNT]
"""

import resource
import sys
import time
from collections import Counter

import derive


def answer(number):
    """The answer, and whether it is right."""
    a, b = 1 + number // 300, 2 + number % 300
    slip = number % 3 == 0
    forms = (
        rf"(x + {a})(x + {b}) = x^2 + {a + b} x + {a * b + slip}",
        rf"\frac{{1}}{{{a}}} + \frac{{1}}{{{b}}} = \frac{{{a + b + slip}}}{{{a * b}}}",
        rf"\frac{{d}}{{dx}} ({a} x^2 + {b} x) = {2 * a + slip} x + {b}",
        rf"\frac{{{a} x + {a * b}}}{{x + {b + slip}}} = {a}",
    )
    return forms[number % len(forms)], not slip


def main(count):
    start = time.perf_counter()
    answers = (answer(number)[0] for number in range(count))
    reports = derive.check_many(answers, given=[r"x \in \mathbb{R}"])
    verdicts = Counter(
        ("right" if answer(number)[1] else "wrong", str(report.steps[0].verdict))
        for number, report in enumerate(reports)
    )
    seconds = time.perf_counter() - start
    unit = 2**20 if sys.platform == "darwin" else 2**10
    own, worker = (
        resource.getrusage(who).ru_maxrss / unit
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"{count} answers in {seconds:.1f} s: {count / seconds:.0f} a second")
    print(f"peak memory: {own:.0f} MB in the caller, {worker:.0f} MB in the largest worker")
    print(*(f"{kind}, {verdict}: {n}" for (kind, verdict), n in sorted(verdicts.items())), sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
