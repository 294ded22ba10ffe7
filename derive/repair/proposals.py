"""The edits that are worth trying on a false step, the likeliest first."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain

from derive.interpret.readings import Reading
from derive.interpret.scope import SLOT
from derive.judge.verdict import Counterexample
from derive.read.errors import ReadError
from derive.repair.draft import Draft, Edit
from derive.repair.edits.brackets import balancing
from derive.repair.edits.side import Kind, Side
from derive.repair.edits.slips import SLIPS, other_relations
from derive.repair.edits.solving import rounded, solved
from derive.repair.edits.writing import Vocabulary

MAX_TOKENS = 300  # in a step; the number of edits grows as its square
_MOST_OTHERS = 6  # declared names that are not in the step, the latest ones
_SMALLEST = 1  # edits of this size are tried before anything is solved for
_QUESTION = 1.1  # the left side is the question, or has been checked by the step before
_STATISTIC = 0.4  # but one is built to have a law, and is nearly as often at fault


class Proposals:
    def __init__(self, draft: Draft, reading: Reading | None, case: Counterexample | None) -> None:
        self._draft, self._reading, self._case = draft, reading, case
        self._is_short = len(draft.link.tokens) <= MAX_TOKENS
        self._sides = _sides(draft, reading) if self._is_short and not draft.link.stray else {}
        self._words = _vocabulary(draft, list(self._sides.values()))

    def __iter__(self) -> Iterator[Edit]:
        if self._draft.link.stray:
            yield from balancing(self._draft) if self._is_short else ()
            return
        ranked = sorted(self._ranked(), key=_rank)
        yield from (edit for rank, edit in ranked if rank <= _SMALLEST)
        ranked = [*((edit.size, edit) for edit in self.solved), *ranked]
        yield from (edit for rank, edit in sorted(ranked, key=_rank) if rank > _SMALLEST)

    @cached_property
    def solved(self) -> list[Edit]:
        if self._reading is None or "right" not in self._sides or "right" not in self._draft.sides:
            return []
        edits = solved(self._sides["right"], self._words, self._reading)
        return sorted(edits, key=lambda edit: edit.size)

    def _ranked(self) -> Iterator[tuple[float, Edit]]:
        draft = self._draft
        for sign in dict.fromkeys((draft.link.place, draft.link.sign)):
            yield from ((0, edit) for edit in other_relations(sign))
        on_left = _STATISTIC if draft.link.sign.text == r"\sim" else _QUESTION
        for name, side in self._sides.items():
            if name == "left" and _sets_nothing_to_zero(self._case):
                continue
            edits = chain(rounded(side, self._case), *(slip(side, self._words) for slip in SLIPS))
            handicap = on_left if name == "left" else 0
            yield from ((edit.size + handicap, edit) for edit in edits if name in draft.sides)


def _sets_nothing_to_zero(case: Counterexample | None) -> bool:
    """The left of `E[X / Y] = 0` has no value. By symmetry, most edits would make it 0."""
    return case is not None and case.left.startswith("nothing") and case.right == "0"


def _rank(ranked: tuple[float, Edit]) -> float:
    return ranked[0]


def _sides(draft: Draft, reading: Reading | None) -> dict[str, Side]:
    symbols = reading.problem.statement.free if reading else frozenset()
    sides = {}
    for name, tokens in (("right", draft.link.right), ("left", draft.link.left)):
        with suppress(ReadError):
            sides[name] = Side(draft, tokens, symbols)
    return sides


def _vocabulary(draft: Draft, sides: list[Side]) -> Vocabulary:
    """The symbols of the step, and then others that are declared."""
    symbols: dict[str, Kind] = {}
    for side in sides:
        for node, kind in side.symbols.items():
            symbols.setdefault(side.typed(node), kind)
    if sides:
        names = [key for key in draft.scope.meanings if SLOT not in key and " " not in key]
        for name in names[-_MOST_OTHERS:]:
            symbols.setdefault(name, sides[0].kind_of(name))
    conditions = (condition for side in sides for condition in side.conditions)
    return Vocabulary.of(symbols, conditions, "".join(map(draft.typed, draft.sides.values())))
