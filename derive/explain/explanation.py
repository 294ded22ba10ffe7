"""All that can be said of one step beyond its verdict."""

from dataclasses import dataclass

from derive.document.step import Step
from derive.explain.proofs import Chain, Outline, chain_for, outline_for
from derive.explain.workings import Working, workings
from derive.judge.verdict import Verdict

NO_CHAIN = "No short chain of textbook rules was found."


@dataclass(frozen=True)
class Explanation:
    step: Step
    chain: Chain | None = None
    outline: Outline | None = None  # of a proof that has no chain
    workings: tuple[Working, ...] = ()

    @property
    def further_conditions(self) -> list[str]:
        """Those that the lines of the chain need, and the step itself does not."""
        own = self.chain.conditions if self.chain else ()
        return [each for each in own if each not in self.step.conditions]


def explain(step: Step) -> Explanation:
    if step.problem and step.counterexample:
        return Explanation(step, workings=workings(step.problem, step.counterexample))
    if step.problem and step.verdict == Verdict.PROVED:
        chain = chain_for(step.problem)
        return Explanation(step, chain, None if chain else outline_for(step.problem))
    return Explanation(step)
