"""What the fuzzers have in common: the seeds, the tally, and how a fault is raised."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from derive.judge.measure import Measurement
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from numeric.search.finding import Outcome
from tests.fuzz.claims import Seed


class Fault(AssertionError):
    """The product is wrong on a case. The message holds what it takes to see that again."""


@dataclass
class Campaign:
    """One fuzzer's run. A case depends on its number and the seeds alone."""

    seeds: list[Seed]
    tally: Counter[str] = field(default_factory=Counter)
    reached: Counter[str] = field(default_factory=Counter)  # rules and strategies, by name
    evaluated: set[int] = field(default_factory=set)  # hashes of problems
    number: int = 0  # of the case in hand

    def run(self, fuzzer, number):
        self.number = number
        fuzzer(Random(number), self)

    @cached_property
    def true_claims(self):
        return [seed.claim for seed in self.seeds if seed.holds]

    def evaluate(self, what, statement, givens, effort):
        """Puts what the prover vouches for to the numeric side, unless that has been done."""
        problem = Problem(statement, givens.bearing_on(statement))
        if hash(problem) in self.evaluated:
            return
        self.evaluated.add(hash(problem))
        measurement = Measurement(problem)
        finding = measurement.finding(effort)
        self.tally["confirmed" if finding.outcome == Outcome.HOLDS else "not evaluated"] += 1
        # A heavy tail misleads the estimate of a mean, so of random claims only a test counts.
        is_doubted = finding.outcome == Outcome.SEEMS_TO_FAIL and not measurement.is_random
        if finding.outcome == Outcome.FAILS or is_doubted:
            witness = finding.witness
            there = witness and (*witness.sizes, *witness.values, witness.left, witness.right)
            raise Fault(f"{what}: {described(problem)}\n{finding.outcome.name} at {there}")


def described(problem):
    return (
        f"{to_latex(problem.statement)}\ngiven {' ;; '.join(map(to_latex, problem.givens.facts))}"
    )
