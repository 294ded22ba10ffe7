"""Holds what a theorem states against what its proof arrives at."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from derive.document import findings
from derive.document.judges import Judge
from derive.document.knowledge import Knowledge, names_in, spelt
from derive.document.step import Step
from derive.document.weighing import Outcome
from derive.interpret.readings import readings
from derive.interpret.scope import Scope
from derive.read.alphabet import ACCENTS
from derive.read.chains import Link, between_parameters
from derive.read.errors import ReadError
from derive.read.rows import Tokens
from derive.read.source import Source

_SLIP = 4  # tokens; results that differ by more are taken to be meant differently
_LONGEST = 400  # tokens in a side that is compared

_Subject = tuple[str, str]  # the first side of a chain, and the sign


@dataclass
class Theorem:
    stated: dict[_Subject, tuple[Link, Source]] = field(default_factory=dict)
    reached: dict[_Subject, tuple[Link, str]] = field(default_factory=dict)

    def note(self, link: Link, source: Source, is_stated: bool) -> None:
        subject = (spelt(link.head), link.sign.text)
        if link.is_supposed or link.premise or link.qualifiers or subject[1] not in ("=", r"\sim"):
            return
        if is_stated:
            self.stated[subject] = (link, source)
        elif subject in self.stated and spelt(self.stated[subject][0].right) == spelt(link.right):
            del self.stated[subject]
        elif subject in self.stated:
            self.reached[subject] = (link, source.place_name(link.sign.start))

    def disagreements(self, knowledge: Knowledge, judge: Judge) -> Iterator[Step]:
        """Results that are nearly the same text, and yet not equal."""
        for subject, (link, source) in self.stated.items():
            last, where = self.reached.get(subject, (None, ""))
            if last is None or not _is_slip(link.right, last.right, knowledge):
                continue
            comparison = between_parameters(replace(link, left=last.right, position=1))
            if comparison.sign.text == "=" and (outcome := _difference(comparison, judge)):
                message = f"the proof arrives at something else, on {where}"
                yield findings.of_link(source, link, outcome.suspected(message))


def _difference(comparison: Link, judge: Judge) -> Outcome | None:
    """Both sides share their guessed sizes, so only an unknown function leaves room for doubt."""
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
    before, after = spelt(stated).split(), spelt(reached).split()
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changes = [(before[a:b], after[c:d]) for kind, a, b, c, d in edits if kind != "equal"]
    size = sum(max(map(len, change)) for change in changes)
    changed = {text for change in changes for texts in change for text in texts}
    valued = (names_in(each.link.left) for each in knowledge.equations if len(each.link.left) <= 6)
    is_explained = any(names and names <= changed for names in valued)
    is_renamed = not changed.isdisjoint(ACCENTS | {"_"})
    return size <= min(_SLIP, len(before) // 2) and not is_explained and not is_renamed
