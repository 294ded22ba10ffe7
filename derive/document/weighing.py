"""One relation in one scope: judge its candidate readings, and choose among them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive.document.judges import NOT_SHOWN, Judges
from derive.interpret.givens import state
from derive.interpret.readings import Layout, Reading, readings
from derive.interpret.scope import Scope
from derive.interpret.spaces import in_words
from derive.judge.verdict import Judgement, Verdict
from derive.read.chains import Link
from derive.read.errors import Fault, ReadError
from derive.read.syntax import typed
from derive.read.tokens import Token
from derive.terms.term import Term

ANY_LAYOUT = frozenset(Layout)
MAX_LEMMAS = 6

_STANDING = (Verdict.PROVED, Verdict.TESTED, Verdict.UNCHECKED, Verdict.REFUTED, Verdict.SUSPECT)
_FAULTS = {
    Fault.SHAPE: Verdict.REFUTED,
    Fault.GUESSED_SHAPE: Verdict.SUSPECT,
    Fault.UNBALANCED: Verdict.SUSPECT,
}


@dataclass(frozen=True)
class Outcome:
    judgement: Judgement
    reading: Reading | None = None
    layouts: frozenset[Layout] = ANY_LAYOUT  # those that the rest of its chain may still use
    scope: Scope = field(default_factory=Scope)  # in which it was read
    link: Link | None = None  # as it was weighed

    @property
    def guesses(self) -> tuple[str, ...]:
        return self.reading.guesses if self.reading else ()

    @property
    def has_counterexample(self) -> bool:
        """It fails by its values, and not by a clash of shapes."""
        return self.fails and self.reading is not None

    @property
    def holds(self) -> bool:
        return self.judgement.verdict in (Verdict.PROVED, Verdict.TESTED)

    @property
    def fails(self) -> bool:
        return self.judgement.verdict in (Verdict.REFUTED, Verdict.SUSPECT)

    def saying(self, verdict: Verdict, reason: str, message: str) -> Outcome:
        return replace(self, judgement=Judgement(verdict, reason, message))

    def if_met(self) -> Outcome:
        """Anything follows from premises that contradict each other, so numbers must meet them."""
        is_blind = self.holds and not self.judgement.trials
        return replace(self, judgement=NOT_SHOWN) if is_blind else self

    def inexact(self) -> Outcome:
        """One that later steps may not take as a lemma."""
        return replace(self, judgement=replace(self.judgement, exact=False))

    def suspected(self, message: str = "") -> Outcome:
        message = message or self.judgement.message
        return replace(
            self, judgement=replace(self.judgement, verdict=Verdict.SUSPECT, message=message)
        )

    def resting_on(self, *conditions: str) -> Outcome:
        merged = in_words((*self.judgement.conditions, *conditions))
        return replace(self, judgement=replace(self.judgement, conditions=merged))


@dataclass(frozen=True)
class Lemma:
    """A step that was proved exactly, and what its proof rested on."""

    statement: Term
    facts: frozenset[Term]
    conditions: tuple[str, ...]


def unread(error: ReadError) -> Outcome:
    verdict = _FAULTS.get(error.reason, Verdict.UNCHECKED)
    return Outcome(Judgement(verdict, error.reason.value, error.message))


def assuming(scope: Scope, relations: Sequence[Sequence[Token]]) -> Scope:
    for relation in relations:
        scope = state(scope, relation, visible=True)
    return scope


def lemma_of(outcome: Outcome) -> Lemma | None:
    reading, judgement = outcome.reading, outcome.judgement
    if reading is None or not judgement.exact or reading.layout is not None:
        return None
    statement, givens = reading.problem.statement, reading.problem.givens
    return Lemma(statement, frozenset(givens.bearing_on(statement).facts), judgement.conditions)


@dataclass(frozen=True)
class Scales:
    judges: Judges
    lemmas: Sequence[Lemma] = ()
    layouts: frozenset[Layout] = ANY_LAYOUT

    def weigh(self, scope: Scope, link: Link) -> Outcome:
        """Judges the link under the conditions that stand beside it."""
        try:
            outcome = self._best(assuming(scope, link.qualifiers), link.tokens)
            outcome = outcome.resting_on(*map(typed, link.qualifiers))
        except ReadError as error:
            outcome = self._best(scope, link.tokens)
            if outcome.fails:
                message = f"the condition beside it cannot be read: {error.message}"
                outcome = outcome.saying(Verdict.UNCHECKED, error.reason.value, message)
        return replace(outcome, scope=scope, link=link)

    def _best(self, scope: Scope, tokens: Sequence[Token]) -> Outcome:
        """The best that can be said: a relation fails only if every reading of it does."""
        try:
            candidates = readings(scope, tokens)
        except ReadError as error:
            return unread(error)
        allowed = [each for each in candidates if each.layout in (None, *self.layouts)]
        if not allowed:
            message = "the shapes fit only in another layout than the chain has used so far"
            clash = Outcome(Judgement(Verdict.REFUTED, Fault.SHAPE.value, message))
            return clash.suspected() if candidates[0].guesses else clash
        outcomes = []
        for reading in allowed:
            outcomes.append(self._judged(reading))
            is_hopeless = reading.opaque and len(outcomes) > 1
            if (outcomes[-1].holds and reading.layout is None) or is_hopeless:
                break
        best = min(outcomes, key=lambda outcome: _STANDING.index(outcome.judgement.verdict))
        fitting = {each.reading.layout for each in outcomes if each.holds and each.reading}
        if best.fails and len(allowed) < len(candidates):
            best = best.resting_on("derivatives keep the layout of the earlier steps of the chain")
        return replace(best, layouts=self.layouts & fitting or self.layouts)

    def _judged(self, reading: Reading) -> Outcome:
        judge = self.judges.quick if reading.opaque else self.judges.full
        outcome = Outcome(judge(reading.problem), reading)
        if outcome.judgement.verdict in (Verdict.TESTED, Verdict.UNCHECKED):
            outcome = self._with_lemmas(reading) or outcome
        if reading.opaque and (outcome.fails or outcome.judgement == NOT_SHOWN):
            message = f"it does not follow by algebra alone, where {'; '.join(reading.guesses)}"
            return outcome.saying(Verdict.UNCHECKED, "opaque", message)
        if outcome.fails and reading.guesses:
            outcome = outcome.suspected()
        return outcome.resting_on(*reading.guesses)

    def _with_lemmas(self, reading: Reading) -> Outcome | None:
        problem = reading.problem
        facts = frozenset(problem.givens.facts)
        usable = [
            lemma
            for lemma in self.lemmas
            if lemma.facts <= facts and not lemma.statement.free.isdisjoint(problem.statement.free)
        ][-MAX_LEMMAS:]
        if not usable or reading.opaque:
            return None
        judgement = self.judges.quick(
            replace(problem, lemmas=tuple(lemma.statement for lemma in usable))
        )
        if judgement.verdict != Verdict.PROVED:
            return None
        inherited = (condition for lemma in usable for condition in lemma.conditions)
        return Outcome(judgement, reading).resting_on(*inherited)
