"""Checks a text, or files and folders."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from derive.document import cache
from derive.document.directives import schedule
from derive.document.folders import documents_in, project_root
from derive.document.options import Options
from derive.document.step import Checked, Step
from derive.document.workers import available_cores, in_workers
from derive.judge.verdict import Judgement, Verdict
from derive.read.project import Document, Project
from derive.read.source import UnreadableFile, sources_of

_DEFAULTS = Options()
_WORTH_A_POOL = 40  # equals signs, in all the files that are still to be checked


@dataclass(frozen=True)
class _Task:
    document: Document
    options: Options

    @property
    def content(self) -> str:
        return cache.digest(self.document, self.options.strict, self.options.given)

    def cached(self) -> cache.Entry:
        folder = self.options.cache
        return cache.load(folder, self.document.path) if folder else cache.Entry()


def check_text(text: str, path: str = "<text>", options: Options = _DEFAULTS) -> list[Step]:
    """The suffix of `path` says whether the text is LaTeX, a notebook or Markdown."""
    return check_document(Document(path, sources_of(path, text)), options)


def check_document(document: Document, options: Options = _DEFAULTS) -> list[Step]:
    """In this process and without the cache, so that each step keeps its problem."""
    return _checked(document, options, {})[0]


def check_paths(paths: Sequence[Path], options: Options = _DEFAULTS) -> Iterator[Checked]:
    """One result for each file, in a fixed order, whatever the number of processes."""
    files = documents_in(paths, options.exclude)
    projects = [Project(root) for root in sorted({project_root(path) for path in paths})]
    return _results([_plan(file, projects, options) for file in files], options)


def _plan(file: Path, projects: Sequence[Project], options: Options) -> Checked | _Task:
    project = next((each for each in projects if each.holds(file)), Project(file.parent))
    try:
        task = _Task(project.load(file), options)
    except UnreadableFile as error:
        return Checked(str(file), error=str(error))
    entry = task.cached()
    return Checked(str(file), entry.steps) if entry.content == task.content else task


def _results(plans: Sequence[Checked | _Task], options: Options) -> Iterator[Checked]:
    tasks = [plan for plan in plans if isinstance(plan, _Task)]
    jobs = min(options.jobs or available_cores(), len(tasks))
    size = sum(source.text.count("=") for task in tasks for source in task.document.sources)
    results = in_workers(_run, tasks, jobs if size >= _WORTH_A_POOL else 1)
    with closing(results):
        for plan in plans:
            yield plan if isinstance(plan, Checked) else next(results) or _crashed(plan)


def _crashed(task: _Task) -> Checked:
    path, message = task.document.path, "the process that was checking this file died"
    return Checked(path, (Step(path, 1, 1, Verdict.UNCHECKED, "internal", message, ""),))


def _run(task: _Task) -> Checked:
    document, folder = task.document, task.options.cache
    steps, used = _checked(document, task.options, task.cached().judgements)
    kept = tuple(replace(step, problem=None) for step in steps)
    if folder:
        cache.store(folder, document.path, cache.Entry(task.content, kept, used))
    return Checked(document.path, kept)


def _checked(
    document: Document, options: Options, earlier: Mapping[str, Judgement]
) -> tuple[list[Step], Mapping[str, Judgement]]:
    """The steps, and the judgements to keep for next time."""
    # The engines take long to import, and a run that is served from the cache needs neither.
    from derive.document.advice import Adviser
    from derive.document.judges import Memo
    from derive.document.session import Session

    memo = Memo(earlier)
    judges = memo.judges()
    session = Session(options.strict, judges=judges, listener=Adviser(judges.full))
    given = schedule(options.given) if options.given else []
    return session.read(document.pieces(), document.macros, given), memo.used
