"""`derive check` with `--diff`, `--fix` or `--suggest`: what to change in the documents."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic

from derive.commands import Status, complain
from derive.document.checker import Fault, each_document, through_cache
from derive.document.mending import Mended, mend
from derive.document.options import Options
from derive.document.step import Step
from derive.document.suggestions import suggestions
from derive.document.workers import Result, Tell
from derive.read.file import File, read_file
from derive.read.project import Document
from derive.read.source import UnreadableFile
from derive.repair.patching import Unpatchable, as_patch, encoded, overwrite
from derive.report.excerpt import escaped
from derive.report.progress import Progress
from derive.report.tally import Tally
from derive.report.text import place


@dataclass(frozen=True)
class _Revision:
    steps: tuple[Step, ...]  # before any repair
    file: File | None = None  # if there is a repair to look into
    mended: Mended = field(default_factory=lambda: Mended(""))


def diff(paths: Sequence[Path], options: Options) -> Status:
    """Standard output holds the patch alone. The status is that of the check."""
    tally, visit = Tally(), _Visit(partial(_revision, options, False), paths, options)
    for path, revision in visit:
        tally.add(revision.steps)
        _carry_out(_print_patch, path, revision, visit, "not in the patch")
    passed = Status.PASSED if tally.passes(options.strict) else Status.FAILED
    return Status.FAULT if tally.faults else max(visit.status, passed)


def fix(paths: Sequence[Path], options: Options) -> Status:
    """Says on standard error what it has done, so that the report after it keeps its format."""
    visit = _Visit(partial(_revision, options, True), paths, options, reports_unreadable=False)
    for path, revision in visit:
        for step in _carry_out(overwrite, path, revision, visit, "not fixed"):
            complain(f"{place(step)}: fixed: {step.repair}")
    return visit.status


def suggest(paths: Sequence[Path], options: Options) -> Status:
    count, visit = 0, _Visit(partial(_blocks, options), paths, options)
    for _, blocks in visit:
        count += len(blocks)
        print("".join(blocks), end="", flush=True)
    if not count:
        complain("no givens to suggest")
    return visit.status


class _Visit(Generic[Result]):
    """The result for each document that has one. The others are reported, and set the status."""

    def __init__(
        self,
        work: Callable[[Document, Tell], Result],
        paths: Sequence[Path],
        options: Options,
        reports_unreadable: bool = True,
    ) -> None:
        self._outcomes = partial(each_document, work, paths, options)
        self._reports_unreadable = reports_unreadable
        self.status = Status.PASSED

    def __iter__(self) -> Iterator[tuple[Path, Result]]:
        with Progress() as bar:
            for path, outcome in self._outcomes(bar.reach):
                bar.clear()
                if isinstance(outcome, Fault):
                    self.fail(f"{path}: {outcome.message}", Status.FAULT)
                elif not isinstance(outcome, UnreadableFile):
                    yield path, outcome
                elif self._reports_unreadable:
                    self.fail(str(outcome))

    def fail(self, message: str, status: Status = Status.BAD_CALL) -> None:
        complain(message)
        self.status = max(self.status, status)


def _revision(options: Options, is_careful: bool, document: Document, tell: Tell) -> _Revision:
    steps = through_cache(options, document, tell)
    if not any(step.repair for step in steps):
        return _Revision(steps)
    file = read_file(Path(document.path))
    return _Revision(steps, file, mend(document, file.text, options, is_careful))


def _carry_out(
    write: Callable[[Path, File, str], None],
    path: Path,
    revision: _Revision,
    visit: _Visit[_Revision],
    failing: str,
) -> list[Step]:
    """The steps whose repairs were written."""
    for step, cause in revision.mended.refused:
        complain(f"{place(step)}: {failing}: {cause}")
    try:
        if revision.file and revision.mended.made:
            write(path, revision.file, revision.mended.content)
    except Unpatchable as cause:
        visit.fail(f"{path}: {failing}: {cause}")
        return []
    return revision.mended.made


def _blocks(options: Options, document: Document, _: Tell) -> list[str]:
    blocks = []
    for step, givens in suggestions(document, options):
        if document.sources[0].is_latex:
            comment = [f"% derive: {given}" for given in givens]
        else:
            comment = ["<!-- derive", *givens, "-->"]
        lines = [f"{place(step)}: if they are what you mean, put these before it", *comment]
        blocks.append("\n".join(map(escaped, lines)) + "\n\n")
    return blocks


def _print_patch(path: Path, file: File, text: str) -> None:
    """In the file's own bytes, unless it is to be shown on a terminal."""
    if sys.stdout.isatty():
        patch = as_patch(path, file.text.encode(), text.encode()).decode(errors="replace")
        print("\n".join(map(escaped, patch.replace("\r\n", "\n").split("\n"))), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(as_patch(path, file.content, encoded(file, text)))
