"""Adds to a false step its smallest repair, and what is nearly true."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.document.knowledge import Knowledge
from derive.document.step import Step
from derive.document.weighing import Outcome, assuming
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.macros import Macros
from derive.read.source import Source
from derive.read.spelling import canonical
from derive.read.tokens import Token, tokenize
from derive.repair.draft import Draft
from derive.repair.nearly import lacking_given, nearly_true
from derive.repair.search import Failure, Judge, Repair, likeliest


@dataclass(frozen=True)
class Occasion:
    """A link, what was found of it, and all that it takes to read it again."""

    source: Source
    link: Link
    outcome: Outcome
    knowledge: Knowledge
    macros: Macros

    @cached_property
    def draft(self) -> Draft:
        """Of the link that was judged, which may go on from the side of an earlier formula."""
        link, scope = self.outcome.link or self.link, self.outcome.scope
        with suppress(ReadError):
            scope = assuming(scope, link.qualifiers)
        return Draft(link, self.source.text, scope, self._expanded, self.outcome.layouts)

    @cached_property
    def shown(self) -> Draft:
        """Of the link as it stands in the document."""
        return replace(self.draft, link=self.link)

    @property
    def failure(self) -> Failure:
        return Failure(self.draft, self.outcome.reading, self.outcome.judgement.counterexample)

    def _expanded(self, text: str, offset: int) -> list[Token]:
        tokens = self.macros.expand(tokenize(text, offset), learning=False)
        return canonical(self.outcome.scope.rewritten(tokens))


Listener = Callable[[Step, Occasion], Step]


class Adviser:
    """Goes along with one document, since a slip in a row spoils the steps to it and from it."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._latest: tuple[Occasion, Repair] | None = None

    def __call__(self, step: Step, occasion: Occasion) -> Step:
        if not occasion.outcome.fails:
            return step
        repair = self.repair(occasion)
        written = occasion.shown.written(repair.edit) if repair else None
        reading = occasion.outcome.reading
        nearly = nearly_true(occasion.draft, reading.problem) if reading else ()
        return replace(step, repair=written, nearly=nearly)

    def repair(self, occasion: Occasion) -> Repair | None:
        failure = occasion.failure
        if self._latest and are_neighbours(self._latest[0], occasion):
            failure = replace(failure, hint=self._latest[1].edit)
        repair = likeliest(failure, self._judge)
        if repair is None or not occasion.shown.shows(repair.edit):
            return None
        self._latest = (occasion, repair)
        return repair

    def lacking(self, occasion: Occasion) -> str | None:
        reading = occasion.outcome.reading
        return lacking_given(occasion.draft, reading.problem) if reading else None


def are_neighbours(first: Occasion, second: Occasion) -> bool:
    """Whether one goes on from the side at which the other ends."""
    one, other = first.link, second.link
    return first.source is second.source and (one.right == other.left or one.left == other.right)
