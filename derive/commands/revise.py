"""`derive check` with `--diff`, `--fix` or `--suggest`: what to change in the documents."""

import sys
from collections.abc import Iterator
from pathlib import Path

from derive.commands import Status, complain
from derive.document.checker import check_paths
from derive.document.folders import project_root
from derive.document.mending import Mended, mend
from derive.document.options import Options
from derive.document.suggestions import suggestions
from derive.read.project import Document, Project
from derive.read.source import UnreadableFile
from derive.repair.patching import Unpatchable, as_patch, overwrite
from derive.report.excerpt import escaped
from derive.report.tally import Tally
from derive.report.text import place


def diff(paths: list[Path], options: Options) -> Status:
    """Standard output holds the patch alone. The status is that of the check."""
    tally, status = Tally(), Status.PASSED
    for checked in check_paths(paths, options):
        tally.add(checked.steps)
        if checked.error is not None:
            complain(checked.error)
            status = Status.BAD_CALL
        elif any(step.repair for step in checked.steps):
            content, mended = _mended(Path(checked.path), options, is_careful=False)
            _print_patch(as_patch(Path(checked.path), content, mended.content))
    passed = Status.PASSED if tally.passes(options.strict) else Status.FAILED
    return Status.FAULT if tally.faults else max(status, passed)


def fix(paths: list[Path], options: Options) -> Status:
    """Says on standard error what it has done, so that the report after it keeps its format."""
    status = Status.PASSED
    repairable = [c.path for c in check_paths(paths, options) if any(s.repair for s in c.steps)]
    for path in map(Path, repairable):
        content, mended = _mended(path, options, is_careful=True)
        try:
            if mended.made:
                overwrite(path, content, mended.content)
        except Unpatchable as cause:
            complain(f"{path}: not fixed: {cause}")
            status = Status.BAD_CALL
            continue
        for step in mended.made:
            complain(f"{place(step)}: fixed: {step.repair}")
    return status


def suggest(paths: list[Path], options: Options) -> Status:
    status, count = Status.PASSED, 0
    for path in paths:
        try:
            blocks = list(_blocks(_loaded(path), options))
        except UnreadableFile as error:
            complain(str(error))
            status = Status.BAD_CALL
            continue
        count += len(blocks)
        print("".join(blocks), end="", flush=True)
    if not count:
        complain("no givens to suggest")
    return status


def _blocks(document: Document, options: Options) -> Iterator[str]:
    for step, givens in suggestions(document, options):
        if document.sources[0].is_latex:
            comment = [f"% derive: {given}" for given in givens]
        else:
            comment = ["<!-- derive", *givens, "-->"]
        lines = [f"{place(step)}: if they are what you mean, put these before it", *comment]
        yield "\n".join(map(escaped, lines)) + "\n\n"


def _loaded(path: Path) -> Document:
    project = Project(project_root(path))
    return (project if project.holds(path) else Project(path.parent)).load(path)


def _mended(path: Path, options: Options, is_careful: bool) -> tuple[str, Mended]:
    content = path.read_bytes().decode()
    mended = mend(_loaded(path), content, options, is_careful)
    for step, cause in mended.refused:
        complain(f"{place(step)}: not {'fixed' if is_careful else 'in the patch'}: {cause}")
    return content, mended


def _print_patch(patch: str) -> None:
    """Byte for byte, unless it is to be shown on a terminal."""
    if sys.stdout.isatty():
        print("\n".join(map(escaped, patch.replace("\r\n", "\n").split("\n"))), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch.encode())
