"""A document checked with each of its links kept, for those who go on to change or annotate it."""

from dataclasses import dataclass, replace

from derive.document.advice import Occasion
from derive.document.directives import schedule
from derive.document.judges import Judges
from derive.document.options import Options
from derive.document.session import Session
from derive.document.step import Step
from derive.read.macros import Macros
from derive.read.project import Document


@dataclass(frozen=True)
class Entry:
    step: Step
    occasion: Occasion


def review(document: Document, options: Options, judges: Judges) -> list[Entry]:
    """Each step is as it is reported, so one that is marked `expect false` is no finding."""
    heard: list[Entry] = []

    def keep(step: Step, occasion: Occasion) -> Step:
        macros = Macros(dict(occasion.macros.known))  # later text may define them anew
        heard.append(Entry(step, replace(occasion, macros=macros)))
        return step

    session = Session(options.strict, judges=judges, listener=keep)
    given = schedule(options.given) if options.given else []
    reported = {_place(s): s for s in session.read(document.pieces(), document.macros, given)}
    own = (entry for entry in heard if entry.occasion.source in document.sources)
    return [replace(entry, step=reported.get(_place(entry.step), entry.step)) for entry in own]


def _place(step: Step) -> tuple[object, ...]:
    return step.path, step.cell, step.line, step.column
