"""The ways in which a document asks for a verdict, and the memory that spares asking twice."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from derive.document.cache import fingerprint
from derive.judge.judge import by_proof, judge, relevant
from derive.judge.verdict import Judgement, Verdict
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import children, operations, subterms

Judge = Callable[[Problem], Judgement]

NOT_SHOWN = Judgement(Verdict.UNCHECKED, "not-shown", "no proof was found")
_THINLY_TESTED = Judgement(
    Verdict.UNCHECKED, "undecided", "not proved, and too costly to test well"
)
_SHORT_PROOF, _BRIEF_PROOF, _WORK_A_PART = 600, 10_000, 25  # in the prover's units of work
_FEWEST_TRIALS = 10  # a brief search that fits in fewer may have met only the smallest size
_BOUNDS = frozenset({Op.LT, Op.LE})
_DROPPING = frozenset(
    {Op.LIMIT, Op.SEQUENCE_LIMIT, Op.MINIMISE, Op.ARGMIN, Op.DERIVATIVE, Op.COVARIANCE, Op.DENSITY}
)
_RANGES = frozenset({Op.RANDOM, Op.LT, Op.LE, Op.NE})


def briefly(problem: Problem) -> Judgement:
    """A long search is worth least where no number suggests that the step is true."""
    judgement = judge(problem, _BRIEF_PROOF, _short_budget(relevant(problem).statement))
    is_thin = judgement.verdict == Verdict.TESTED and judgement.trials < _FEWEST_TRIALS
    return _THINLY_TESTED if is_thin else judgement


def proof_only(problem: Problem) -> Judgement:
    """The judge's verdict if there is a short proof. No search is made for anything less."""
    unfolded = relevant(problem)
    if loose_symbols(unfolded):
        return NOT_SHOWN
    budget = _short_budget(unfolded.statement)
    return by_proof(problem, 2 * budget, budget) or NOT_SHOWN


def _short_budget(statement: Term) -> int:
    """An equation takes work by its length. A bound passes a trial by luck, and ends no search."""
    if not _BOUNDS.isdisjoint(operations(statement)):
        return _SHORT_PROOF
    return min(_SHORT_PROOF + _WORK_A_PART * sum(1 for _ in subterms(statement)), _BRIEF_PROOF)


def loose_symbols(problem: Problem) -> list[Symbol]:
    """An equation can hardly hold if one symbol stands in it once, and no given ties it down."""
    statement = problem.statement
    if not isinstance(statement, Apply) or statement.op != Op.EQ or problem.lemmas:
        return []
    uses = Counter(part for term in subterms(statement) for part in children(term))
    shared = (term for term, count in uses.items() if count > 1 or _may_drop_symbols(term))
    ties = (f for f in problem.givens.facts if not (isinstance(f, Apply) and f.op in _RANGES))
    tied = frozenset[Symbol]().union(*(term.free for term in (*shared, *ties)))
    return [symbol for symbol in statement.free - tied if symbol in uses]


def _may_drop_symbols(term: Term) -> bool:
    if isinstance(term, Apply) and build.ZERO in term.args:
        return True
    return isinstance(term, Apply | Bind) and term.op in _DROPPING


@dataclass(frozen=True)
class Judges:
    full: Judge = judge
    quick: Judge = proof_only  # for a guess at what is meant, whose failure would show nothing
    brief: Judge = briefly  # for unprepared text, where many a relation is no claim

    def for_guesses(self) -> "Judges":
        return replace(self, full=self.quick)


@dataclass(frozen=True)
class Memo:
    """Spares the judges the steps that an edit to a file has left as they were."""

    earlier: Mapping[str, Judgement]
    used: dict[str, Judgement] = field(default_factory=dict)

    def judges(self) -> Judges:
        return Judges(*map(self._recalling, (judge, proof_only, briefly)))

    def _recalling(self, afresh: Judge) -> Judge:
        def recall(problem: Problem) -> Judgement:
            key = afresh.__name__ + fingerprint(problem)
            if key not in self.used:
                self.used[key] = self.earlier.get(key) or afresh(problem)
            return self.used[key]

        return recall
