"""`derive check`: documents in, a report and an exit status out."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from derive.commands import Status, complain, wants_colour
from derive.commands.documents import settings_of
from derive.document.checker import check_paths
from derive.document.options import Options
from derive.report.formats import Format, GitHub, Json, Text
from derive.report.progress import Progress
from derive.report.tally import Tally


def run(call: Namespace) -> Status:
    settings = settings_of(call)
    options = settings.options()
    status = Status.PASSED
    if call.diff or call.fix or call.suggest:
        from derive.commands import revise  # imports the engines, which a cached run does without

        if not call.fix:
            return (revise.diff if call.diff else revise.suggest)(call.paths, options)
        status = revise.fix(call.paths, options)
    formats: dict[str, Format] = {
        "text": Text(settings.strict, wants_colour(), call.verbosity),
        "json": Json(),
        "github": GitHub(settings.strict),
    }
    return max(status, _report(call.paths, options, formats[settings.format]))


def _report(paths: Sequence[Path], options: Options, output: Format) -> Status:
    tally, files, errors = Tally(), 0, []
    with Progress() as bar:
        bar.write(output.opening())
        for checked in check_paths(paths, options, bar.reach):
            tally.add(checked.steps)
            if checked.error is None:
                files += 1
            else:
                errors.append(checked.error)
            bar.write("".join(map(output.entry, checked.steps)))
    for error in errors:
        complain(error)
    print(output.closing(tally, files), end="")
    if tally.faults:
        return Status.FAULT
    if errors:
        return Status.BAD_CALL
    return Status.PASSED if tally.passes(options.strict) else Status.FAILED
