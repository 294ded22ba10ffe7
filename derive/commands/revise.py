"""`derive check` with `--diff`, `--fix` or `--suggest`: what to change in the documents."""

import sys
from collections.abc import Callable, Iterator, Sequence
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


def diff(paths: Sequence[Path], options: Options) -> Status:
    """Standard output holds the patch alone. The status is that of the check."""
    tally, visit = Tally(), _Visit(partial(_mended, options, False), paths, options)
    for path, (steps, file, mended) in visit:
        tally.add(steps)
        for step, cause in mended.refused:
            complain(f"{place(step)}: not in the patch: {cause}")
        try:
            if mended.made:
                _print_patch(path, file, mended.content)
        except Unpatchable as cause:
            visit.fail(f"{path}: not in the patch: {cause}")
    passed = Status.PASSED if tally.passes(options.strict) else Status.FAILED
    return Status.FAULT if tally.faults else max(visit.status, passed)


def fix(paths: Sequence[Path], options: Options) -> Status:
    """Says on standard error what it has done, so that the report after it keeps its format."""
    visit = _Visit(partial(_mended, options, True), paths, options, reports_unreadable=False)
    for path, (_, file, mended) in visit:
        for step, cause in mended.refused:
            complain(f"{place(step)}: not fixed: {cause}")
        try:
            if mended.made:
                overwrite(path, file, mended.content)
        except Unpatchable as cause:
            visit.fail(f"{path}: not fixed: {cause}")
            continue
        for step in mended.made:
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


def _mended(
    options: Options, is_careful: bool, document: Document, tell: Tell
) -> tuple[tuple[Step, ...], File, Mended]:
    steps, file = through_cache(options, document, tell), read_file(Path(document.path))
    if not any(step.repair for step in steps):
        return steps, file, Mended(file.text)
    return steps, file, mend(document, file.text, options, is_careful)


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
