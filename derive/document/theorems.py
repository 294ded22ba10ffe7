"""Holds what a theorem states against what its proof arrives at."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from derive.document import findings
from derive.document.judges import Judge, Judges
from derive.document.knowledge import Knowledge, names_in, spelt
from derive.document.step import Step
from derive.document.weighing import Outcome, Scales
from derive.interpret.readings import readings
from derive.interpret.scope import Scope
from derive.judge.verdict import Judgement, Verdict
from derive.read.alphabet import ACCENTS
from derive.read.chains import Link, between_parameters
from derive.read.errors import ReadError
from derive.read.rows import Tokens
from derive.read.source import Source

_SLIP = 4  # tokens; results that differ by more are taken to be meant differently
_LONGEST = 400  # tokens in a side that is compared

_Subject = tuple[str, str]  # the first side of a chain, and the sign


@dataclass(frozen=True)
class _Reached:
    """How far a proof has come with one of the theorem's subjects."""

    link: Link
    where: str
    grounds: tuple[str, ...] | None  # what it rests on; None after a link that is not confirmed
    is_worked_out: bool


@dataclass
class Theorem:
    stated: dict[_Subject, tuple[Link, Source]] = field(default_factory=dict)
    reached: dict[_Subject, _Reached] = field(default_factory=dict)
    concluded: set[_Subject] = field(default_factory=set)  # what the proof may not assume

    def note(self, link: Link, source: Source, outcome: Outcome, is_stated: bool) -> None:
        subject = (spelt(link.head), link.sign.text)
        if link.is_supposed or link.premise or link.qualifiers or subject[1] not in ("=", r"\sim"):
            return
        last = self.reached.get(subject)
        if is_stated:
            self.stated[subject] = (link, source)
            self.concluded.add(subject)
        elif subject in self.stated and not (last and self._is_met(subject, last)):
            where = source.place_name(link.sign.start)
            grounds = _grounds(link, where, outcome, last)
            self.reached[subject] = _Reached(link, where, grounds, outcome.holds)

    def _is_met(self, subject: _Subject, last: _Reached) -> bool:
        return spelt(self.stated[subject][0].right) == spelt(last.link.right)

    def revisions(self, knowledge: Knowledge, judges: Judges) -> Iterator[Step]:
        """Results that the proof arrives at, and those that it misses by a slip."""
        for subject, last in self.reached.items():
            link, source = self.stated[subject]
            comparison = between_parameters(replace(link, left=last.link.right, position=1))
            is_met = self._is_met(subject, last)
            is_due = last.is_worked_out and subject in self.concluded and link.stands_alone
            if is_due and last.grounds is not None:
                more = () if is_met else _agreement(comparison, judges)
                if more is not None:
                    yield _confirmed(source, link, last.where, (*last.grounds, *more))
                    continue
            is_near = not is_met and _is_slip(link.right, last.link.right, knowledge)
            if is_near and (outcome := _difference(comparison, judges.brief)):
                message = f"the proof arrives at something else, on {last.where}"
                yield findings.of_link(source, link, outcome.suspected(message))


def _grounds(
    link: Link, where: str, outcome: Outcome, last: _Reached | None
) -> tuple[str, ...] | None:
    if outcome.judgement.verdict != Verdict.PROVED:
        is_start = not link.position and not outcome.fails and not outcome.holds
        return (f"the relation on {where} holds",) if is_start else None
    goes_on = bool(link.position) or (last is not None and outcome.link != link)
    earlier = (last.grounds if last else None) if goes_on else ()
    is_sound = earlier is not None and (link.is_equality or link.sign.text != "=")
    return (*(earlier or ()), *outcome.judgement.conditions) if is_sound else None


def _agreement(comparison: Link, judges: Judges) -> tuple[str, ...] | None:
    """The conditions under which the two results are proved equal."""
    judgement = Scales(judges.for_guesses()).weigh(Scope(), comparison).judgement
    return judgement.conditions if judgement.verdict == Verdict.PROVED else None


def _confirmed(source: Source, link: Link, where: str, grounds: tuple[str, ...]) -> Step:
    message = f"its proof arrives at it, on {where}"
    judgement = Judgement(Verdict.PROVED, "conditional", message, tuple(dict.fromkeys(grounds)))
    return findings.as_written(findings.step(source, link.place.start, judgement), link)


def _difference(comparison: Link, judge: Judge) -> Outcome | None:
    """Both sides share their guessed sizes, so only an unknown function leaves room for doubt."""
    if comparison.sign.text != "=":
        return None
    try:
        outcomes = [
            Outcome(judge(each.problem), each)
            for each in readings(Scope(), comparison.relation)
            if not any(symbol.parameters for symbol in each.problem.statement.free)
        ]
    except ReadError:
        return None
    differs = bool(outcomes) and all(outcome.fails for outcome in outcomes)
    return outcomes[0].resting_on(*outcomes[0].guesses) if differs else None


def _is_slip(stated: Tokens, reached: Tokens, knowledge: Knowledge) -> bool:
    """A small edit, in no symbol that the document sets equal to something."""
    if max(len(stated), len(reached)) > _LONGEST:
        return False
    before, after = (spelt(side).replace(" } ", " ").split() for side in (stated, reached))
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changes = [(before[a:b], after[c:d]) for kind, a, b, c, d in edits if kind != "equal"]
    size = sum(max(map(len, change)) for change in changes)
    changed = {text for change in changes for texts in change for text in texts}
    valued = (names_in(each.link.left) for each in knowledge.equations if len(each.link.left) <= 6)
    is_explained = any(names and names <= changed for names in valued)
    is_renamed = not changed.isdisjoint(ACCENTS | {"_"})
    return size <= min(_SLIP, len(before) // 2) and not is_explained and not is_renamed
