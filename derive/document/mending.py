"""Makes the repairs of a document in its content: all of them, or only those beyond doubt."""

from dataclasses import dataclass, field, replace

from derive.document.advice import Adviser, are_neighbours
from derive.document.judges import Memo
from derive.document.options import Options
from derive.document.review import Entry, review
from derive.document.step import Step
from derive.judge.verdict import Verdict
from derive.read.project import Document
from derive.read.source import sources_of
from derive.repair.draft import Span
from derive.repair.patching import Unpatchable, patched
from derive.repair.search import OutOfWork, Repair, rivals

_SLIP = 2  # the size of an edit; a larger one can make nearly any equation true
_FALSE = (Verdict.REFUTED, Verdict.SUSPECT)
_TRUE = (Verdict.PROVED, Verdict.TESTED)


@dataclass
class Mended:
    content: str
    made: list[Step] = field(default_factory=list)  # each with its `repair`
    refused: list[tuple[Step, str]] = field(default_factory=list)


def mend(document: Document, content: str, options: Options, is_careful: bool) -> Mended:
    """`content` is the file as it is on disk. Each repair is made before the next is sought."""
    mender, mended = _Mender(document, options), Mended(content)
    entries = mender.entries(content)
    for number in range(len(entries)):
        entry = entries[number]
        repair = mender.adviser.repair(entry.occasion) if entry.step.verdict in _FALSE else None
        if repair is None:
            continue
        try:
            if is_careful:
                mender.vet(mended.content, entries, number, repair)
            mended.content, entries = mender.applied(mended.content, entries, number, repair)
            written = entry.occasion.shown.written(repair.edit)
            mended.made.append(replace(entry.step, repair=written))
        except Unpatchable as cause:
            mended.refused.append((entry.step, str(cause)))
    return mended


class _Mender:
    def __init__(self, document: Document, options: Options) -> None:
        self._document, self._options, self._judges = document, options, Memo({}).judges()
        self.adviser = Adviser(self._judges.full)

    def entries(self, content: str) -> list[Entry]:
        sources = sources_of(self._document.path, content)
        return review(replace(self._document, sources=sources), self._options, self._judges)

    def applied(
        self, content: str, entries: list[Entry], number: int, repair: Repair
    ) -> tuple[str, list[Entry]]:
        """The whole document is checked again, as its reader will find it."""
        source = entries[number].occasion.source
        text = repair.edit.applied(source.text, Span(0, len(source.text)))
        content = patched(content, source, text)
        after = self.entries(content)
        if len(after) != len(entries) or after[number].step.verdict not in _TRUE:
            raise Unpatchable("in its place, the repaired step is read in another way")
        return content, after

    def vet(self, content: str, entries: list[Entry], number: int, repair: Repair) -> None:
        """Raises `Unpatchable` unless the repair is proved, harms nothing, and has no rival."""
        if repair.edit.size > _SLIP:
            raise Unpatchable("the repair is too large to be sure that it was meant")
        after = self.applied(content, entries, number, repair)[1]
        if after[number].step.verdict != Verdict.PROVED:
            raise Unpatchable("the repair is tested, but not proved")
        if harmed := _harmed(entries, after, number):
            raise Unpatchable(f"the step on line {harmed.line} would not hold")
        occasion = entries[number].occasion
        try:
            others = rivals(occasion.failure, self._judges.full, repair)
        except OutOfWork:
            raise Unpatchable("there are too many other edits to rule them all out") from None
        for other in others:
            if self._serves(content, entries, number, other):
                raise Unpatchable(f"`{occasion.draft.written(other.edit)}` would do as well")

    def _serves(self, content: str, entries: list[Entry], number: int, repair: Repair) -> bool:
        try:
            after = self.applied(content, entries, number, repair)[1]
        except Unpatchable:
            return True  # the author could still make it
        return _harmed(entries, after, number) is None


def _harmed(before: list[Entry], after: list[Entry], number: int) -> Step | None:
    """A neighbour in the chain that is not true afterwards, or any step that is worse off."""
    for old, new in zip(before, after, strict=True):
        was, now = old.step.verdict, new.step.verdict
        is_neighbour = are_neighbours(old.occasion, before[number].occasion)
        must_hold = was in _TRUE or (is_neighbour and was != Verdict.GIVEN)
        if (must_hold and now not in _TRUE) or (now in _FALSE and was not in _FALSE):
            return new.step
    return None
