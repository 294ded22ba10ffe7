"""Small random edits of a tape, for local search."""

from collections.abc import Callable, Hashable
from typing import Any

from flint import fmpq

from numeric.sampling.tape import Choice, Tape
from numeric.scalars import rational

_LARGEST = 1e40


def nudged(tape: Tape, reach: float) -> Tape:
    """Moves one number, a few, or all of them, by about `reach`; or changes a discrete decision."""
    random = tape.random
    numbers = [key for key, decision in tape.drawn.items() if type(decision) is fmpq]
    if not numbers or random.random() < 0.08:
        return _switched(tape)
    count = random.choice((1, 1, min(2, len(numbers)), len(numbers)))
    relative, together = random.random() < 0.5, random.random() < 0.2
    step = random.gauss(0, reach)
    changes: dict[Hashable, Any] = {}
    for key in random.sample(numbers, count):
        step = step if together else random.gauss(0, reach)
        number = float(tape.drawn[key])
        moved = number * 2 ** max(min(step, 30), -30) if relative else number + step
        changes[key] = rational(max(min(moved, _LARGEST), -_LARGEST))
    return tape.edited(changes)


def _switched(tape: Tape) -> Tape:
    keys = [key for key, decision in tape.drawn.items() if type(decision) is not fmpq]
    if not keys:
        return tape.edited({})
    key = tape.random.choice(keys)
    decision = tape.drawn[key]
    if isinstance(decision, Choice):
        return tape.edited({key: Choice(tape.random.randrange(decision.options), decision.options)})
    return tape.edited({key: max(1, decision + tape.random.choice((-1, 1)))})


def descend(
    tape: Tape, height: float, measure: Callable[[Tape], float | None], steps: int
) -> tuple[Tape, float]:
    """Keeps each edit that lowers `measure`, which gives None where it has no value.

    The reach grows after a success and shrinks after a failure, and so follows the landscape.
    """
    reach = 1.0
    for _ in range(steps):
        candidate = nudged(tape, reach)
        found = measure(candidate)
        if found is not None and found < height:
            tape, height, reach = candidate, found, min(reach * 2, 1e6)
        else:
            reach = reach * 0.84 if reach > 1e-13 else 1.0
    return tape, height
