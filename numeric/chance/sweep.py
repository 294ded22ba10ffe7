"""One side of an equation simulated and the other worked out, at several values of a size."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from random import Random

from flint import arb, ctx

from numeric.chance.limits import THOROUGH
from numeric.chance.model import Model
from numeric.chance.setting.givens import Givens, Laws
from numeric.chance.sources import without_defined_symbols
from numeric.chance.statements import RULES
from numeric.evaluator import PRECISION, evaluator
from numeric.graph import Question, Symbol
from numeric.sampling.tape import Spread, Style, Tape
from numeric.truth import NoValue, Undecided, Unmet

# With no outcome to go through and no cell to cut, every average is found by drawing.
_DRAWING = replace(THOROUGH, outcomes=0, dimensions=0, draws=4_000, numbers=60_000)


@dataclass(frozen=True)
class Point:
    size: int
    formula: float
    low: float  # the interval of the simulation
    high: float
    others: tuple[tuple[str, float], ...]  # the other scalars, by name


def swept(questions: Mapping[int, Question], size: Symbol) -> tuple[Point, ...]:
    """Each question fixes `size` at its key. The points agree in all other scalars."""
    tape, points = Tape(Random(0), Style(Spread.POSITIVE, sizes=(2, 3))), []
    for value, question in questions.items():
        with suppress(NoValue, Unmet), ctx.workprec(PRECISION):
            points.append(_point(value, question, size, tape))
        tape = tape.edited({})
    usable = [each for each in points if isfinite(each.formula + each.high - each.low)]
    return tuple(each for each in usable if each.others == usable[-1].others)


def _point(value: int, question: Question, size: Symbol, tape: Tape) -> Point:
    model = Model.of(question := without_defined_symbols(question))
    run = evaluator({}, RULES, THOROUGH.work).run
    setting = Givens(model, Laws.PLAIN).setting(run, tape, THOROUGH)
    scope = replace(setting.space, limits=_DRAWING).enter(setting.parameters)
    average, formula = (arb(scope.value(model.restated(side))) for side in question.claim.args)
    if not setting.space.methods.simulated:
        raise Undecided("nothing was drawn")
    scalars = (each for each in setting.values if not each.shape and not each.ranges)
    others = tuple(
        (each.name, float(arb(setting.values[each])))
        for each in scalars
        if each != size and not each.parameters
    )
    return Point(value, float(formula), float(average.lower()), float(average.upper()), others)
