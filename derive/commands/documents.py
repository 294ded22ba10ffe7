"""Documents checked afresh, for the commands that go on to explain their steps."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from derive.commands import Status
from derive.document.checker import check_document
from derive.document.folders import project_root
from derive.document.step import Step
from derive.read.project import Document, Project
from derive.report.tally import Tally, fails
from derive.settings import Settings, settings_for


def settings_of(call: Namespace) -> Settings:
    """Raises `BadSettings`."""
    chosen = {name: own for name in ("strict", "given") if (own := getattr(call, name)) is not None}
    return replace(settings_for(Path.cwd()), **chosen)


def checked(file: Path, settings: Settings) -> tuple[Document, list[Step]]:
    """Raises `UnreadableFile`."""
    document = Project(project_root(file)).load(file)
    return document, check_document(document, settings.options())


def status_of(steps: Sequence[Step], strict: bool) -> Status:
    if Tally(steps).faults:
        return Status.FAULT
    return Status.FAILED if any(fails(step, strict) for step in steps) else Status.PASSED
