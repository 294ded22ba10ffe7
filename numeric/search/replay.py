"""Another claim at a point that has been drawn. What the two claims share is not redone."""

from collections.abc import Callable

from flint import ctx

from numeric.evaluator import PRECISION
from numeric.graph import Node
from numeric.scope import Run
from numeric.search.finding import Outcome, Trial
from numeric.truth import Divergent, NoValue, Truth, Undefined

_LEAST_WORK = 5_000


def replaying(run: Run, truth: Callable[[Node], Truth]) -> Callable[[Node], Trial]:
    """A replay may cost about as much as the first claim did. Its failure is no certificate."""
    allowance = run.work + _LEAST_WORK

    def replay(claim: Node) -> Trial:
        before, run.limit = run.work, run.work + allowance
        try:
            with ctx.workprec(PRECISION):
                fails = truth(claim) < Truth.UNKNOWN
            outcome = Outcome.SEEMS_TO_FAIL if fails else Outcome.HOLDS
        except (Undefined, Divergent):
            outcome = Outcome.UNDEFINED
        except NoValue:
            outcome = Outcome.UNDECIDED
        return Trial(outcome, run.work - before)

    return replay
