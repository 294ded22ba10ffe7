"""Looks for a short chain of named rewrites between two terms, from both ends at once."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

from derive.explain.likeness import look, worth
from derive.explain.rewrite import Known, Rewrite, head
from derive.explain.rules import RULES
from derive.explain.rules.algebra import DEFINITION
from derive.explain.view import parts, tidy, visible, with_parts
from derive.prove.context import OutOfBudget, TimedOut
from derive.terms.ops import AVERAGES, BINDERS, Op
from derive.terms.shapes import ShapeError
from derive.terms.term import Named, Term

_WORK = 6_000  # parts of the terms that are made, in all
_PATIENCE = 3  # terms still tried once a chain is found, in case one gives a better chain
_LONGEST_LINE = 160  # in visible parts
_LINE_COST = 1.5  # beside one for each part that the other end lacks
_ALGEBRA_COST = 1.6  # in lines: a named rule teaches more than "simplify"
_SIMPLIFY = "simplify"
_BACKWARDS = {
    "multiply out": "factor",
    "expand the square": "complete the square",
    "collect like terms": "add and subtract, or split a term",
    "put it over one denominator": "split the fraction",
    "write out the square": "write it as a square",
    "write out the inner product": "write it as an inner product",
}
_OPERATORS = AVERAGES | BINDERS | {Op.TRACE, Op.DETERMINANT, Op.LOG}
_BY_HEAD = {op: [rule for rule in RULES if op in rule.heads] for op in (None, *Op)}


@dataclass(frozen=True)
class _Reached:
    term: Term
    last: _Reached | None = None
    by: Rewrite | None = None
    depth: int = 0

    def path(self) -> list[_Reached]:
        return [*(self.last.path() if self.last else ()), self]


class _End:
    """All that has been reached from one side."""

    def __init__(self, start: Term, goal: Term) -> None:
        self.goal = Counter(map(look, visible(goal)))
        self.by_look: dict[int, _Reached] = {}
        self.by_worth: dict[int, list[_Reached]] = {}
        self.waiting: list[tuple[float, int, _Reached]] = []
        self.add(_Reached(start))

    def add(self, reached: _Reached) -> None:
        self.by_look[look(reached.term)] = reached
        self.by_worth.setdefault(worth(reached.term), []).append(reached)
        strangeness = sum(map(_weight, self._strange(reached.term)))
        priority = strangeness + _LINE_COST * reached.depth
        heapq.heappush(self.waiting, (priority, len(self.by_look), reached))

    def _strange(self, term: Term) -> Iterator[Term]:
        if look(term) not in self.goal:
            yield term
            for part in parts(term):
                yield from self._strange(part)


def _weight(part: Term) -> float:
    """An operator counts for all that stands under it, so moving it inward is progress."""
    if isinstance(part, Named) and not parts(part):
        return 2 * sum(1 for _ in visible(part.body))
    if head(part) in _OPERATORS or isinstance(part, Named):
        return sum(1 for _ in visible(part))
    return 0.3


def chains(left: Term, right: Term, known: Known) -> list[list[Rewrite]]:
    """Ways from `left` to `right`, the best first. The last rewrite of each gives `right`."""
    start, goal = tidy(left), tidy(right)
    if look(start) == look(goal):
        return [[Rewrite(right, "rearrange")]]
    ends, moves = (_End(start, goal), _End(goal, start)), _Moves(known)
    found = [
        (ends[0].by_look[look(start)], each) for each in ends[1].by_worth.get(worth(start), ())
    ]
    patience = _PATIENCE
    for turn in count():
        patience -= bool(found)
        if patience < 0 or moves.work > _WORK or not (ends[0].waiting or ends[1].waiting):
            break
        side = int(turn % 3 == 1)  # authors mostly work from left to right
        side = side if ends[side].waiting else 1 - side
        for reached in _advanced(ends[side], moves):
            for other in ends[1 - side].by_worth.get(worth(reached.term), ()):
                found.append((other, reached) if side else (reached, other))
    return [_joined(*pair, right) for pair in sorted(found, key=lambda pair: _cost(*pair))]


def _advanced(end: _End, moves: _Moves) -> Iterator[_Reached]:
    last = heapq.heappop(end.waiting)[2]
    for move in moves.of(last.term, end.goal):
        if look(move.term) not in end.by_look:
            end.add(reached := _Reached(move.term, last, move, last.depth + 1))
            yield reached


def _cost(forward: _Reached, backward: _Reached) -> float:
    """Lines that run backwards read less well; "simplify" alone explains least of all."""
    gap = _ALGEBRA_COST * (look(forward.term) != look(backward.term))
    gap *= 1 if forward.depth or backward.depth else 3
    return forward.depth + 1.1 * backward.depth + gap


def _joined(forward: _Reached, backward: _Reached, right: Term) -> list[Rewrite]:
    chain = [reached.by for reached in forward.path() if reached.by]
    if look(forward.term) != look(backward.term):
        chain.append(Rewrite(backward.term, _SIMPLIFY))
    for reached in reversed(backward.path()):
        if reached.last and reached.by:
            reason = _BACKWARDS.get(reached.by.reason, reached.by.reason)
            chain.append(Rewrite(reached.last.term, reason, reached.by.givens))
    return _at_textbook_pace([*chain[:-1], replace(chain[-1], term=right)])


def _at_textbook_pace(chain: list[Rewrite]) -> list[Rewrite]:
    """A rule that is used twice running takes one line, and so do definitions."""
    lines = chain[:1]
    for rewrite in chain[1:]:
        last, reason = lines[-1], rewrite.reason
        if last.reason.startswith(DEFINITION) and reason.startswith(DEFINITION):
            reason = f"{last.reason} and of {reason.removeprefix(DEFINITION)}"
        elif last.reason != reason:
            lines.append(rewrite)
            continue
        lines[-1] = Rewrite(rewrite.term, reason, (*dict.fromkeys(last.givens + rewrite.givens),))
    return lines


class _Moves:
    """One move applies one rule wherever it fits, as one line of a textbook does."""

    def __init__(self, known: Known) -> None:
        self.work = 0
        self._known = known
        self._offers: dict[Term, dict[tuple[str, int], Rewrite]] = {}

    def of(self, term: Term, goal: Counter[int]) -> Iterator[Rewrite]:
        kinds = dict.fromkeys(kind for part in visible(term) for kind in self._offered(part))
        for kind in kinds:
            sparing = self._applied(term, kind, goal)
            for move in dict.fromkeys((sparing, self._applied(term, kind, Counter()))):
                size = sum(1 for _ in visible(move.term))
                self.work += size
                if size <= _LONGEST_LINE:
                    yield move

    def _applied(self, term: Term, kind: tuple[str, int], spared: Counter[int]) -> Rewrite:
        """Parts that the other end has too are `spared`."""
        givens: dict[Term, None] = {}

        def visit(part: Term) -> Term:
            if look(part) in spared:
                return part
            if offer := self._offered(part).get(kind):
                givens.update(dict.fromkeys(offer.givens))
                return offer.term
            return with_parts(part, visit)

        return Rewrite(tidy(visit(term)), kind[0], tuple(givens))

    def _offered(self, part: Term) -> dict[tuple[str, int], Rewrite]:
        """By reason, and by number among those of one reason."""
        if part not in self._offers:
            offers = self._offers[part] = {}
            numbers: Counter[str] = Counter()
            for offer in self._rewrites(part):
                if offer.term.shape == part.shape and look(tidy(offer.term)) != look(part):
                    offers[offer.reason, numbers[offer.reason]] = offer
                    numbers[offer.reason] += 1
        return self._offers[part]

    def _rewrites(self, part: Term) -> Iterator[Rewrite]:
        for rule in _BY_HEAD[head(part)]:
            with suppress(ShapeError, OutOfBudget, TimedOut):
                yield from rule.rewrites(part, self._known)
