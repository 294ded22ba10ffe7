"""A relation that is offered as true: what shows it, and whether its failure is evidence."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.document import conventions, support
from derive.document.conventions import Allowance
from derive.document.excuses import Case, excuse_for
from derive.document.judges import Judge
from derive.document.knowledge import Equation, Knowledge
from derive.document.prose import Cue
from derive.document.weighing import Outcome, Scales
from derive.interpret.givens import new_name, state
from derive.interpret.scope import Scope, Variable
from derive.judge.verdict import Verdict
from derive.read.chains import Link
from derive.read.errors import Fault, ReadError
from derive.terms.ops import Op
from derive.terms.term import Symbol
from derive.terms.walk import operations


@dataclass(frozen=True)
class Claim:
    link: Link
    knowledge: Knowledge
    scales: Scales
    cues: Cue = Cue.NONE
    is_prepared: bool = False  # the document has givens that were written for derive
    is_solved_later: bool = False

    def strictly(self) -> Outcome:
        """The verdict on a relation that is known to be a claim."""
        outcome = self._weighed(self.link, self.knowledge.inferred)
        return outcome if outcome.holds else self._derived(self.link, outcome) or outcome

    def on_evidence(self, may_define: bool = False) -> Outcome:
        """The verdict on a relation that may be a claim, or may be something else."""
        outcome = self._plainly(self.link)
        if outcome.holds:
            return outcome
        result = support.earlier_result(self.link, self.knowledge)
        if earlier := support.repeated(self.link, self.knowledge):
            return outcome.saying(Verdict.GIVEN, "restated", f"repeats {earlier.where}")
        resumed = self._resumed(result) if result else None
        if resumed and resumed.holds:
            return resumed
        if decided := self._supported(self.link, outcome) or resumed:
            return decided
        if may_define:
            return outcome.saying(Verdict.GIVEN, "definition", "taken as a definition")
        return self._accusing(self.link, outcome)

    def _resumed(self, result: Equation) -> Outcome | None:
        """`f = a` and later `f = b` is the step from `a` to `b`."""
        link = support.resumed(self.link, result)
        outcome = self._plainly(link)
        if not outcome.holds:
            outcome = self._supported(link, outcome) or self._accusing(link, outcome)
        if outcome.holds:
            return support.conditional(outcome, [result])
        if (
            outcome.fails
            and outcome.reading
            and self.cues & (Cue.CONSEQUENCE | Cue.CASE | Cue.DEFINITION) == Cue.CONSEQUENCE
        ):
            return outcome.suspected().resting_on(f"it goes on from {result.where}")
        return None

    def _derived(self, link: Link, outcome: Outcome) -> Outcome | None:
        """The proof from earlier equations. More are tried for a step that stands to be accused."""
        try:
            scope = support.assuming(self.knowledge.inferred, link.qualifiers)
        except ReadError:
            return None
        return support.derivation(link, scope, self.knowledge.equations, self.scales, outcome.fails)

    def _weighed(self, link: Link, scope: Scope) -> Outcome:
        try:
            local = support.assuming(scope, link.qualifiers)
        except ReadError as error:
            outcome = self.scales.weigh(scope, link.tokens)
            message = f"the condition beside it cannot be read: {error.message}"
            return (
                outcome.saying(Verdict.UNCHECKED, "unreadable", message)
                if outcome.fails
                else outcome
            )
        return self.scales.weigh(local, link.tokens)

    def _plainly(self, link: Link) -> Outcome:
        """A plain `=` that was taken for a definition may be what stands in the way.

        After `y = Xw + e`, a derivative in `w` whose result mentions `y` holds `y` fixed.
        """
        outcome = self._weighed(link, self.knowledge.inferred)
        differentiates = outcome.reading and Op.DERIVATIVE in operations(
            outcome.reading.problem.statement
        )
        if outcome.holds or (outcome.fails and outcome.reading and not differentiates):
            return outcome
        for scope in self.knowledge.plainer_scopes(link, outcome.reading is None):
            plainer = self._weighed(link, scope)
            if plainer.holds or (plainer.reading and (differentiates or not outcome.reading)):
                return plainer
        return outcome

    def _supported(self, link: Link, outcome: Outcome) -> Outcome | None:
        if outcome.reading is None:
            return None
        return self._derived(link, outcome) or self._by_custom(link, outcome)

    def _by_custom(self, link: Link, outcome: Outcome) -> Outcome | None:
        guesses = []
        scope = self.knowledge.inferred
        for definition, guess in conventions.sample_means(link.tokens):
            with suppress(ReadError):
                if new_name(scope, definition[:4]):
                    scope = state(scope, definition)
                    guesses.append(guess)
        if guesses and (outcome := self._weighed(link, scope).resting_on(*guesses)).holds:
            return _inexact(outcome)
        if outcome.reading is None:
            return None
        case = self._case(link, outcome)
        symbols = [
            s for s in sorted(case.problem.statement.free, key=repr) if s not in self._trusted
        ]
        allowance = conventions.customary(case.problem, symbols, self._has_independence)
        allowed = self._allowing(allowance, outcome, self.scales.judges.quick)
        assumed = (f"`{words}` is assumed" for words in allowance.words)
        return _inexact(allowed.resting_on(*guesses, *assumed)) if allowed.holds else None

    def _allowing(self, allowance: Allowance, outcome: Outcome, judge: Judge) -> Outcome:
        assert outcome.reading is not None
        if not allowance.facts:
            return outcome
        judgement = judge(allowance.granted(outcome.reading.problem))
        return replace(outcome, judgement=judgement).resting_on(*outcome.reading.guesses)

    def _accusing(self, link: Link, outcome: Outcome) -> Outcome:
        """Lets a failure stand only if nothing excuses it."""
        if not outcome.fails:
            return outcome
        if outcome.reading is None:
            if self.is_prepared and outcome.judgement.verdict == Verdict.REFUTED:
                return outcome
            message = f"{outcome.judgement.message}; declare the shapes that are meant"
            return outcome.saying(Verdict.UNCHECKED, Fault.GUESSED_SHAPE.value, message)
        case = self._case(link, outcome)
        if excuse := excuse_for(case):
            return outcome.saying(excuse.verdict, excuse.reason, excuse.message)
        for allowance in conventions.generous(
            case.problem, case.undeclared, self._has_independence
        ):
            allowed = self._allowing(allowance, outcome, self.scales.judges.full)
            if allowed.holds:
                givens = ", ".join(f"`{words}`" for words in allowance.words)
                message = f"it is false as read, but holds with the givens {givens}"
                return outcome.saying(Verdict.UNCHECKED, "missing-given", message)
        return outcome.suspected() if case.undeclared else outcome

    def _case(self, link: Link, outcome: Outcome) -> Case:
        assert outcome.reading is not None
        problem, judge = outcome.reading.problem, self.scales.judges.full
        return Case(link, problem, self.cues, self._trusted, self.is_solved_later, judge)

    @property
    def _has_independence(self) -> bool:
        return self.knowledge.has_independence and not self.is_prepared

    @cached_property
    def _trusted(self) -> frozenset[Symbol]:
        """The symbols of which the givens may be taken to say all."""
        meanings = self.knowledge.stated.meanings.values()
        return frozenset(meaning.symbol for meaning in meanings if isinstance(meaning, Variable))


def _inexact(outcome: Outcome) -> Outcome:
    return replace(outcome, judgement=replace(outcome.judgement, exact=False))
