"""Tries small edits of a false step, the likeliest first, and keeps those that are judged true."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from math import inf

from derive.interpret.readings import Reading
from derive.judge.judge import CANNOT_RUN, by_proof, screen
from derive.judge.verdict import Counterexample, Judgement, Verdict
from derive.read.chains import Link
from derive.read.tokens import texts_of
from derive.repair.draft import Draft, Edit
from derive.repair.proposals import Proposals
from derive.repair.sieve import Sieve
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Named, Term
from derive.terms.textbook import length
from derive.terms.walk import operands, operations, subterms, unfold
from numeric.search.finding import Effort, Outcome

Judge = Callable[[Problem], Judgement]

# The search of one step ends when any of these is spent.
_READING = 7_000  # tokens, in all the edited steps together
_EVALUATION = 250_000  # nodes
_SEARCHES = 20  # for a new counterexample
_FAILED_PROOFS = 45_000  # in the prover's units
_THOROUGH = 10  # times all of that, before a file is changed

SHORT_PROOF, _LONGER_PROOF = 5_000, 20_000
_LAST = 2  # edits of each kind that are still tried once the work is spent
_EXPONENT = 2  # the tokens of one, which a slack bound may lose
_BOUNDS = ("<", ">", r"\le", r"\ge", r"\prec", r"\succ", r"\preceq", r"\succeq")
_BEYOND_TRIALS = frozenset({Op.LT, Op.NE, Op.RANK})  # these fail only at rare points


@dataclass(frozen=True)
class Repair:
    edit: Edit
    statement: Term


@dataclass(frozen=True)
class Failure:
    """A false step. It has no reading if its shapes clash or its brackets do not balance."""

    draft: Draft
    reading: Reading | None = None
    counterexample: Counterexample | None = None
    hint: Edit | None = None  # what has repaired the step before, which shares a side with it


class OutOfWork(Exception):
    """Edits are left that have not been tried."""


@dataclass(frozen=True)
class _Candidate:
    edit: Edit
    link: Link
    problem: Problem
    has_held: bool  # or else the numeric side could not try it


def likeliest(failure: Failure, judge: Judge) -> Repair | None:
    search = _Search(failure, judge, effort=1)
    with suppress(OutOfWork):
        if repair := next(search.repairs(), None):
            return repair
    return search.last_resort()


def rivals(failure: Failure, judge: Judge, repair: Repair) -> list[Repair]:
    """The other repairs that are no larger. Raises `OutOfWork` if some may have been missed."""
    search = _Search(failure, judge, _THOROUGH, repair.edit.size)
    found = [*search.repairs(), *filter(None, map(search.judged, search.slack))]
    return [each for each in found if each.statement != repair.statement]


class _Search:
    def __init__(self, failure: Failure, judge: Judge, effort: int, largest: float = inf) -> None:
        self._failure, self._judge, self._effort, self._largest = failure, judge, effort, largest
        link = failure.draft.link
        self._proposals = Proposals(failure.draft, failure.reading, failure.counterexample)
        self._sieve = Sieve(failure.reading.problem if failure.reading else None)
        self._seen: set[object] = set() if link.stray else {texts_of(link.tokens)}
        self._read, self._proving = 0, 0.0
        self.slack: list[_Candidate] = []  # true, perhaps, as any bound is that is loose enough

    def repairs(self) -> Iterator[Repair]:
        hints = [self._failure.hint] if self._failure.hint else []
        for edit in chain(hints, self._proposals):
            for candidate in self._survivors(edit):
                if not self._is_slack(candidate):
                    yield from filter(None, [self.judged(candidate)])
                elif self._is_plausible(candidate):
                    self.slack.append(candidate)
            if self._share_spent() >= self._effort:
                raise OutOfWork

    def last_resort(self) -> Repair | None:
        """What has been solved for is likely true, though smaller edits are left untried."""
        solved = (each for edit in self._proposals.solved[:_LAST] for each in self._survivors(edit))
        smallest = sorted(self.slack, key=lambda each: each.edit.size)
        slack = islice((each for each in smallest if self._sieve.passes(each.problem)), 2 * _LAST)
        return next(filter(None, map(self.judged, chain(solved, slack))), None)

    def judged(self, candidate: _Candidate) -> Repair | None:
        judgement = self._judgement(candidate) if self._proving < inf else None
        holds = judgement and judgement.verdict in (Verdict.PROVED, Verdict.TESTED)
        return Repair(candidate.edit, candidate.problem.statement) if holds else None

    def _judgement(self, candidate: _Candidate) -> Judgement | None:
        """A few trials say much of an equation, but little of a bound or a law."""
        problem = candidate.problem
        if not candidate.has_held:
            return self._by_proof(problem, SHORT_PROOF)
        is_equation = self._failure.draft.link.sign.text == "="
        if not is_equation and not self._sieve.passes(problem, Effort.BRIEF):
            return None
        judgement = self._by_proof(problem, _LONGER_PROOF)
        # Without a proof the judge may simulate, which takes many times the whole search.
        if judgement or problem.givens.random_symbols:
            return judgement
        if operations(unfold(problem.statement)) & _BEYOND_TRIALS:
            return None
        return self._judge(problem) if self._sieve.passes(problem, Effort.PROBE) else None

    def _by_proof(self, problem: Problem, budget: int) -> Judgement | None:
        judgement = by_proof(problem, budget)
        if judgement is None:
            self._proving += budget
        elif judgement.reason == "timeout":  # as the proofs of similar steps would be, too
            self._proving = inf
        return judgement

    def _survivors(self, edit: Edit) -> Iterator[_Candidate]:
        draft = self._failure.draft
        link = _edited(draft, edit) if edit.size <= self._largest else None
        if link is None or not self._is_new(texts_of(link.tokens)):
            return
        self._read += len(link.tokens)
        for reading in draft.readings(link):
            problem = reading.problem
            if self._is_new(problem.statement):
                outcome = self._sieve.outcome(problem)
                if outcome in (Outcome.HOLDS, *CANNOT_RUN) and self._is_fair(reading):
                    yield _Candidate(edit, link, problem, outcome == Outcome.HOLDS)

    def _is_new(self, thing: object) -> bool:
        count = len(self._seen)
        self._seen.add(thing)
        return len(self._seen) > count

    def _share_spent(self) -> float:
        numeric = (self._sieve.work / _EVALUATION, self._sieve.searches / _SEARCHES)
        return max(self._read / _READING, self._proving / _FAILED_PROOFS, *numeric)

    def _is_fair(self, reading: Reading) -> bool:
        """It guesses nothing new, and is not true merely by cancelling a part against itself."""
        original = self._failure.reading
        if original and not set(reading.guesses) <= set(original.guesses):
            return False
        before = _idle_parts(original.problem.statement) if original else 0
        return _idle_parts(reading.problem.statement) <= before

    def _is_slack(self, candidate: _Candidate) -> bool:
        """Whether a side of an inequality has been changed, and the sides are not seen to meet."""
        link, problem = self._failure.draft.link, candidate.problem
        if candidate.link.sign != link.sign or link.sign.text not in _BOUNDS or link.stray:
            return False
        sides = ((link.left, candidate.link.left), (link.right, candidate.link.right))
        is_negated = any(new[0].text == "-" != old[0].text for old, new in sides)
        strict = replace(problem, statement=_strict(problem.statement))
        is_emptied = len(candidate.link.right) == 1 < len(link.right) - _EXPONENT
        return is_negated or is_emptied or screen(strict)

    def _is_plausible(self, candidate: _Candidate) -> bool:
        """Nearly any bound is made true by negating, inverting or dropping a part of it."""
        before, after = texts_of(self._failure.draft.link.tokens), texts_of(candidate.link.tokens)
        return before.count("-") == after.count("-") and len(after) >= len(before) - _EXPONENT


def _strict(statement: Term) -> Term:
    match statement:
        case Apply(Op.LE):
            return replace(statement, op=Op.LT)
        case Bind(Op.FOR_ALL) | Named():
            return replace(statement, body=_strict(statement.body))
    return statement


def _edited(draft: Draft, edit: Edit) -> Link | None:
    link = draft.edited(edit)
    return link if link and texts_of(link.left) != texts_of(link.right) else None


def _idle_parts(statement: Term) -> int:
    """Such as `a - a`, `a / a`, `0 a`, or one side written out again within the other."""
    count = 0
    for part in subterms(unfold(statement)):
        match part:
            case Apply(Op.EQ | Op.LE | Op.IFF | Op.IMPLIES, (left, right)):
                count += left == right or (length(left) > 1 and left in subterms(right))
            case Apply(Op.ADD, (first, second)):
                count += build.ZERO in (first, second)
                pairs = product(operands(Op.ADD, first), operands(Op.ADD, second))
                count += any(build.neg(a) == b or a == build.neg(b) for a, b in pairs)
            case Apply(Op.MUL, factors):
                count += build.ZERO in factors
                count += any(build.power(f, build.MINUS_ONE) in factors for f in factors)
            case Apply(Op.POWER, (base, exponent)):
                count += exponent == build.ZERO or base == build.ONE
    return count
