"""Runs trials in varied styles, then presses on the nearest misses. All work is counted."""

from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from flint import ctx

from numeric.evaluator import PRECISION
from numeric.sampling.moves import descend
from numeric.sampling.tape import Spread, Style, Tape
from numeric.search.finding import Effort, Experiment, Finding, Outcome, Trial
from numeric.search.shrink import Shrinker, snapped

_ORDINARY = (
    Style(Spread.GENERIC, (3, 2, 4)),
    Style(Spread.ROUND, (2, 1, 3), oddness=0.25),
    Style(Spread.POSITIVE, (2, 3, 1)),
    Style(Spread.SMALL, (1,)),
    Style(Spread.GENERIC, (2,), oddness=0.3),
    Style(Spread.ROUND, (1,), oddness=0.1),
    Style(Spread.GENERIC, (4, 3, 2), oddness=0.15),
    Style(Spread.ROUND, (3,), oddness=0.3),
    Style(Spread.POSITIVE, (1, 2), oddness=0.1),
    Style(Spread.GENERIC, (2, 4, 5, 3)),
    Style(Spread.SMALL, (3, 1, 2), oddness=0.2),
    Style(Spread.ROUND, (2,), oddness=0.5),
    Style(Spread.GENERIC, (5, 2, 3), oddness=0.1),
)
_WILD = (
    Style(Spread.WIDE, (2, 3), oddness=0.1),
    Style(Spread.EXTREME, (1, 2)),
    Style(Spread.WIDE, (1, 2)),
    Style(Spread.CLOSE, (3, 2)),
    Style(Spread.EXTREME, (2, 3), oddness=0.1),
    Style(Spread.WIDE, (4, 2, 3), oddness=0.2),
)
_LARGE_SIZES = (6, 7, 9, 13, 20, 33, 60, 150, 400, 1500, 10_000, 1_000_000)

GLANCE_WORK = 20_000
CONFIRMATIONS = 3
_ATTEMPTS = 40  # to find them
_QUICK_WORK = 3_000  # once this is spent, one confirmation is enough
_ORDINARY_TRIALS, _WILD_TRIALS, _DESCENTS, _DESCENT_STEPS = 156, 120, 6, 130
_PHASE_WORK, _BRIEF_PHASE_WORK = 120_000, 12_000
_LARGE_TRIAL = 2_500
_NEAR_TIE = 1e-4
_LEFT_AS_FOUND = (Effort.GLANCE, Effort.SCREEN, Effort.PROBE)


def search(
    experiments: Sequence[Experiment],
    effort: Effort,
    optional: Sequence[Experiment] = (),
    confirmations: int = CONFIRMATIONS,
) -> Finding:
    """A failure of any experiment is the finding. To hold, all but the optional ones must."""
    with ctx.workprec(PRECISION):
        findings = []
        for experiment in (*optional, *experiments):
            finding = _Search(experiment, effort, confirmations).finding()
            if finding.outcome == Outcome.FAILS:
                return finding
            findings.append(finding)
    return _combined(findings[len(optional) :], findings)


def _combined(required: list[Finding], findings: list[Finding]) -> Finding:
    if len(findings) == 1:
        return findings[0]
    held = [finding for finding in findings if finding.outcome == Outcome.HOLDS]
    for finding in findings:
        if finding.outcome == Outcome.SEEMS_TO_FAIL:
            return finding
    for finding in required if held else findings[::-1]:
        if held and finding.outcome in (Outcome.UNMET, Outcome.UNDEFINED):
            return Finding(Outcome.UNDECIDED, cause="no point was found for one of its cases")
        if finding.outcome != Outcome.HOLDS:
            return finding
    trials, resolution = sum(f.trials for f in held), max(f.resolution for f in held)
    return Finding(Outcome.HOLDS, trials, resolution, held[-1].cause)


class _Failed(Exception):
    """Ends a search at its first certain failure."""

    def __init__(self, tape: Tape, trial: Trial) -> None:
        self.tape, self.trial = tape, trial


class _Search:
    def __init__(self, experiment: Experiment, effort: Effort, confirmations: int) -> None:
        self.experiment, self.effort, self.confirmations = experiment, effort, confirmations
        self.phase_work = _BRIEF_PHASE_WORK if effort.is_brief else _PHASE_WORK
        self.random = Random(0)
        self.held = 0
        self.first: dict[Outcome, tuple[Tape, Trial]] = {}
        self.near_misses: list[tuple[float, Tape]] = []
        self.nearest: Trial | None = None
        self.work, self.resolution = 0, 0.0

    def finding(self) -> Finding:
        effort = self.effort
        try:
            if effort.explores:
                self._explore()
            elif effort == Effort.GLANCE:
                self._glance()
            else:
                self._confirm()
        except _Failed as failure:
            return self._shrunk(failure.tape, failure.trial, effort not in _LEFT_AS_FOUND)
        if Outcome.SEEMS_TO_FAIL in self.first:
            is_shown = effort.explores and effort not in _LEFT_AS_FOUND
            return self._shrunk(*self.first[Outcome.SEEMS_TO_FAIL], is_shown)
        outcome = next(outcome for outcome in _PRECEDENCE if outcome in self.first)
        hint = self.nearest.witness() if self.nearest and self.nearest.witness else None
        cause = self.first[outcome][1].cause
        return Finding(outcome, self.held, self.resolution, cause, hint)

    def _shrunk(self, tape: Tape, trial: Trial, worthwhile: bool) -> Finding:
        work = self.phase_work // 2
        if trial.outcome == Outcome.FAILS:  # a reader will check this one by hand
            work = min(max(work, 80 * trial.work), 8 * work)
        trial = Shrinker(self.experiment, tape, trial, work if worthwhile else 0).smallest()
        witness = trial.witness() if trial.witness else None
        return Finding(trial.outcome, self.held, 0.0, trial.cause, witness)

    def _try(self, tape: Tape, ordinary: bool) -> Trial:
        trial = self.experiment.run(tape)
        self.work += trial.cost
        outcome = trial.outcome
        if outcome is Outcome.HOLDS:
            self.held += 1
        elif outcome is Outcome.FAILS:
            raise _Failed(tape, trial)
        elif outcome is Outcome.SEEMS_TO_FAIL and not ordinary:
            return trial  # at extreme values an estimate is more likely wrong than the claim
        elif outcome is Outcome.UNDECIDED and ordinary and trial.witness:
            self.nearest = self.nearest or trial
        self.first.setdefault(outcome, (tape, trial))
        self.resolution = max(self.resolution, trial.resolution)
        if trial.margin is not None and not tape.fixed:
            self.near_misses.append((trial.margin, tape))
        return trial

    def _glance(self) -> None:
        for style in _ORDINARY:
            tape = Tape(self.random, style)
            missed = self._try(tape, ordinary=True).outcome in (Outcome.UNMET, Outcome.UNDEFINED)
            if not (missed and tape.drawn) or self.work > GLANCE_WORK:
                return

    def _confirm(self) -> None:
        for style in islice(cycle(_ORDINARY), _ATTEMPTS):
            tape = Tape(self.random, style)
            self._try(tape, ordinary=True)
            if not tape.drawn or self.work > _PHASE_WORK or Outcome.SEEMS_TO_FAIL in self.first:
                return
            if self.held >= self.confirmations or (self.held and self.work > _QUICK_WORK):
                break
        if self.near_misses:  # a false inequality holds at many points, so a few say little
            for style in (*_ORDINARY[CONFIRMATIONS:], *_WILD * 4):
                if self.work <= _QUICK_WORK:
                    self._try(Tape(self.random, style), ordinary=style in _ORDINARY)

    def _explore(self) -> None:
        if not self._sweep(_ORDINARY, _ORDINARY_TRIALS, ordinary=True):
            return
        if self.effort.is_brief and self.work > 3 * self.phase_work:
            return
        self._sweep(_WILD, _WILD_TRIALS, ordinary=False)
        for large_one in range(3):
            self._grow(large_one)
        self._press()

    def _sweep(self, styles: Sequence[Style], trials: int, ordinary: bool) -> bool:
        """False if there is nothing to vary, or no more to learn."""
        start = self.work
        for number, style in enumerate(islice(cycle(styles), trials)):
            tape = Tape(self.random, style)
            trial = self._try(tape, ordinary)
            is_hopeless = trial.outcome is Outcome.TOO_LARGE and trial.work > self.phase_work
            if not tape.drawn or (is_hopeless and not self.held and not tape.has_sizes):
                return False
            if self._has_enough_doubt():
                return False
            spent = self.work - start
            if spent > self.phase_work * (3 if ordinary and number < len(styles) else 1):
                break
        return True

    def _has_enough_doubt(self) -> bool:
        """Only cheap trials are worth going on with in the hope of an exact failure."""
        return Outcome.SEEMS_TO_FAIL in self.first and self.work > 10 * _QUICK_WORK

    def _grow(self, pattern: int) -> None:
        """Larger and larger sizes, for as long as they are cheap: all, the first, or the rest."""
        for size in _LARGE_SIZES:
            sizes = ((size, size + 1), (size, 2, 1, 3), (2, size, size + 1))[pattern]
            for spread in (Spread.GENERIC, Spread.SMALL):
                tape = Tape(self.random, Style(spread, sizes))
                trial = self._try(tape, ordinary=False)
                is_costly = trial.work > _LARGE_TRIAL or trial.outcome == Outcome.TOO_LARGE
                if is_costly or not tape.has_sizes:
                    return

    def _press(self) -> None:
        """Descends on the margin of an inequality, from near misses and from typical points."""
        limit = self.work + 2 * self.phase_work

        def measure(tape: Tape) -> float | None:
            return self._try(tape, ordinary=False).margin if self.work < limit else None

        slack = [miss for miss in self.near_misses if miss[0] > _NEAR_TIE]
        closest = sorted(slack, key=lambda miss: miss[0])
        for height, start in (*slack[: _DESCENTS // 2], *closest[: _DESCENTS // 2]):
            tape, height = descend(start, height, measure, _DESCENT_STEPS)
            if height < _NEAR_TIE and not self.nearest:
                tape, height = descend(tape, height, measure, 3 * _DESCENT_STEPS)
                self.nearest = self.experiment.run(tape.edited({}))
            for denominator in (4, 30, 1000) if height < _NEAR_TIE else ():
                measure(snapped(tape, denominator))


_PRECEDENCE = (
    Outcome.HOLDS,
    Outcome.UNDECIDED,
    Outcome.TOO_LARGE,
    Outcome.UNDEFINED,
    Outcome.UNMET,
)
