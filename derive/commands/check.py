"""`derive check`: documents in, a report and an exit status out."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from derive.commands import Status, complain, wants_colour
from derive.document.checker import check_paths
from derive.document.folders import documents_in
from derive.document.options import Options
from derive.read.source import UnreadableFile
from derive.report.formats import Format, GitHub, Json, Text
from derive.report.progress import progress
from derive.report.tally import Tally
from derive.settings import BadSettings, settings_for

_OVERRIDES = ("strict", "given", "format", "jobs", "cache")


def run(call: Namespace) -> Status:
    chosen = {name: value for name in _OVERRIDES if (value := getattr(call, name)) is not None}
    try:
        settings = replace(settings_for(Path.cwd()), **chosen)
        options = settings.options()
        documents = documents_in(call.paths, settings.exclude)
    except (BadSettings, UnreadableFile) as error:
        complain(str(error))
        return Status.BAD_CALL
    status = Status.PASSED
    if call.diff or call.fix or call.suggest:
        from derive.commands import revise  # imports the engines, which a cached run does without

        if not call.fix:
            return (revise.diff if call.diff else revise.suggest)(documents, options)
        status = revise.fix(documents, options)
    formats: dict[str, Format] = {
        "text": Text(settings.strict, wants_colour(), call.verbosity),
        "json": Json(),
        "github": GitHub(settings.strict),
    }
    return max(status, _report(documents, options, formats[settings.format]))


def _report(documents: list[Path], options: Options, output: Format) -> Status:
    tally, errors = Tally(), []
    print(output.opening(), end="", flush=True)
    with progress(len(documents), "file") as advance:
        for checked in check_paths(documents, options):
            tally.add(checked.steps)
            if checked.error is not None:
                errors.append(checked.error)
            advance("".join(map(output.entry, checked.steps)))
    for error in errors:
        complain(error)
    print(output.closing(tally, len(documents) - len(errors)), end="")
    if tally.faults:
        return Status.FAULT
    if errors:
        return Status.BAD_CALL
    return Status.PASSED if tally.passes(options.strict) else Status.FAILED
