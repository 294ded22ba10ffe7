"""Checks a text, or files and folders."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeAlias

from derive.document import cache
from derive.document.directives import schedule
from derive.document.folders import documents_in, project_root
from derive.document.options import Options
from derive.document.step import Checked, Step
from derive.document.workers import Result, Tell, available_cores, in_workers, to_nobody
from derive.judge.verdict import Judgement, Verdict
from derive.read.pieces import Piece
from derive.read.project import Document, Project
from derive.read.source import UnreadableFile, sources_of

_DEFAULTS = Options()
_WORTH_A_WORKER = 1_000  # bytes; less is checked in the time that a process takes to start

_Judgements: TypeAlias = dict[str, Judgement]


def check_text(text: str, path: str = "<text>", options: Options = _DEFAULTS) -> list[Step]:
    """The suffix of `path` says whether the text is LaTeX, a notebook or Markdown."""
    return check_document(Document(path, sources_of(path, text)), options)


def check_document(document: Document, options: Options = _DEFAULTS) -> list[Step]:
    """In this process and without the cache, so that each step keeps its problem."""
    return _steps(document, options, {}, {}, to_nobody)


def check_file(path: Path, options: Options = _DEFAULTS) -> tuple[Step, ...]:
    """In this process. Raises `UnreadableFile`."""
    return through_cache(options, Project(project_root(path)).load(path), to_nobody)


def check_paths(
    paths: Sequence[Path], options: Options = _DEFAULTS, tell: Tell = to_nobody
) -> Iterator[Checked]:
    """One result for each file, in a fixed order, whatever the number of processes."""
    for file, outcome in each_document(partial(through_cache, options), paths, options, tell):
        match outcome:
            case UnreadableFile():
                yield Checked(str(file), error=str(outcome))
            case Fault(message):
                step = Step(str(file), 1, 1, Verdict.UNCHECKED, "internal", message, "")
                yield Checked(str(file), (step,))
            case steps:
                yield Checked(str(file), steps)


@dataclass(frozen=True)
class Fault:
    """The product itself went wrong on one file."""

    message: str


def each_document(
    work: Callable[[Document, Tell], Result], paths: Sequence[Path], options: Options, tell: Tell
) -> Iterator[tuple[Path, Result | UnreadableFile | Fault]]:
    """Each file is read and worked on in another process, so no file can end the run."""
    roots = documents_in(paths, options.exclude)
    sizes = [1 + (os.path.getsize(file) if os.path.isfile(file) else 0) for file in roots]
    jobs = min(options.jobs or available_cores(), 1 + sum(sizes) // _WORTH_A_WORKER)
    with closing(in_workers(_Errand(work), list(roots.items()), jobs, sizes, tell)) as outcomes:
        for file, outcome in zip(roots, outcomes, strict=True):
            died = Fault("the process that was checking this file died")
            yield file, died if outcome is None else outcome


@dataclass(frozen=True)
class _Errand(Generic[Result]):
    work: Callable[[Document, Tell], Result]
    projects: dict[Path, Project] = field(default_factory=dict)  # each reads its macros once

    def __call__(self, found: tuple[Path, Path], tell: Tell) -> Result | UnreadableFile | Fault:
        file, root = found
        try:
            return self.work(self.projects.setdefault(root, Project(root)).load(file), tell)
        except UnreadableFile as error:
            return error
        except Exception as error:  # noqa: BLE001 - reported as a fault in the product
            return Fault(f"a fault in derive itself ({type(error).__name__}: {error})")


def through_cache(options: Options, document: Document, tell: Tell) -> tuple[Step, ...]:
    folder, content = options.cache, cache.digest(document, options.strict, options.given)
    earlier = cache.load(folder, document.path) if folder else cache.Entry()
    if earlier.content == content:
        return earlier.steps
    used: _Judgements = {}
    entry = None
    try:
        steps = _steps(document, options, earlier.judgements, used, tell)
        entry = cache.Entry(content, tuple(replace(step, problem=None) for step in steps), used)
        return entry.steps
    finally:
        if folder:  # a run that is stopped keeps its judgements, and the next goes on from there
            unfinished = cache.Entry(judgements=earlier.judgements | used)
            cache.store(folder, document.path, entry or unfinished)


def _steps(
    document: Document, options: Options, earlier: _Judgements, used: _Judgements, tell: Tell
) -> list[Step]:
    # The engines take long to import, and a run that is served from the cache needs neither.
    from derive.document.advice import Adviser
    from derive.document.judges import Memo
    from derive.document.session import Session

    judges = Memo(earlier, used).judges()
    session = Session(options.strict, judges=judges, listener=Adviser(judges.full))
    given = schedule(options.given) if options.given else []
    return session.read(_telling(list(document.pieces()), tell), document.macros, given)


def _telling(pieces: Sequence[Piece], tell: Tell) -> Iterator[Piece]:
    """Tells how far the reader has come, some hundred times at most."""
    for number, piece in enumerate(pieces):
        if number % (1 + len(pieces) // 100) == 0:
            tell(number / len(pieces))
        yield piece
