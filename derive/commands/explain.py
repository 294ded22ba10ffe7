"""`derive explain`: why the steps on one line hold or fail."""

from argparse import Namespace

from derive.commands import Status, complain, wants_colour
from derive.commands.documents import checked, settings_of, status_of
from derive.document.folders import project_root
from derive.explain.explanation import explain
from derive.explain.text import as_text
from derive.report.text import place


def run(call: Namespace) -> Status:
    file, cell, line, column = call.place
    options = settings_of(call).options()
    _, steps = checked(file, project_root(file), options)
    own = [step for step in steps if step.path == str(file)]
    chosen = [
        s for s in own if s.line == line and cell in (None, s.cell) and column in (None, s.column)
    ]
    if not chosen:
        nearest = min(
            own, key=lambda step: (step.cell != cell, abs(step.line - line)), default=None
        )
        hint = f"the nearest is at {place(nearest)}" if nearest else "the file has none"
        complain(f"{file}: no step stands there; {hint}")
        return Status.BAD_CALL
    print("\n\n".join(as_text(explain(step), wants_colour()) for step in chosen))
    return status_of(chosen, options.strict)
