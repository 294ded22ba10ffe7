"""A step about an average, simulated beside its formula as one size grows."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.explain.view import is_a, visible
from derive.judge.judge import relevant
from derive.judge.lower import Lowering
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Symbol, Term
from derive.terms.walk import children, operations, unfold
from numeric.chance.sweep import Point, swept

_VALUES = (2, 4, 6, 9, 12, 16)
_FEWEST_POINTS = 3
_SIZES_TRIED = 2
_OF_CHANCE = AVERAGES | {Op.MEDIAN}


@dataclass(frozen=True)
class Sweep:
    average: str  # LaTeX, as are the formula and the size
    formula: str
    size: str
    points: tuple[Point, ...]


def is_about_an_average(problem: Problem) -> bool:
    """Whether it equates numbers, of which one is an average and the other holds none."""
    statement = problem.statement
    if not is_a(statement, Op.EQ) or problem.givens.randomness(statement):
        return False
    left, right = children(statement)
    return left.shape == SCALAR and _is_formula(left) != _is_formula(right)


def sweep_for(problem: Problem) -> Sweep | None:
    if not is_about_an_average(problem):
        return None
    average, formula = sorted(children(problem.statement), key=_is_formula)
    givens = relevant(problem).givens
    for size in list(_sizes(formula, givens))[:_SIZES_TRIED]:
        lowering, claim = Lowering(), unfold(build.eq(average, formula))
        questions = {
            n: lowering.question(Problem(claim, givens.plus(build.eq(size, build.number(n)))))
            for n in _VALUES
        }
        if len(points := swept(questions, lowering.symbol(size))) >= _FEWEST_POINTS:
            return Sweep(to_latex(average), to_latex(formula), size.name, points)
    return None


def _is_formula(side: Term) -> bool:
    return _OF_CHANCE.isdisjoint(operations(side))


def _sizes(formula: Term, givens: Givens) -> Iterator[Symbol]:
    """The whole numbers of the step; first those that the formula shows."""
    whole = (children(fact)[0] for fact in givens.facts if is_a(fact, Op.INTEGER))
    shown = set(visible(formula))
    for size in sorted(whole, key=lambda size: size not in shown):
        if isinstance(size, Symbol):
            yield size
