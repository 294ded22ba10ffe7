"""What the commands that read documents share."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from derive.commands import Status
from derive.document.checker import check_document
from derive.document.options import Options
from derive.document.step import Step
from derive.read.project import Document, Project
from derive.report.tally import Tally, fails
from derive.settings import Settings, settings_for


def settings_of(call: Namespace) -> Settings:
    """Those of the project, but for what the call chooses. Raises `UnreadableFile`."""
    names = (each.name for each in fields(Settings))
    chosen = {name: own for name in names if (own := getattr(call, name, None)) is not None}
    return replace(settings_for(Path.cwd()), **chosen)


def checked(file: Path, root: Path, options: Options) -> tuple[Document, list[Step]]:
    """Afresh, so that each step can be explained. Raises `UnreadableFile`."""
    document = Project(root).load(file)
    return document, check_document(document, options)


def status_of(steps: Sequence[Step], strict: bool) -> Status:
    if Tally(steps).faults:
        return Status.FAULT
    return Status.FAILED if any(fails(step, strict) for step in steps) else Status.PASSED
