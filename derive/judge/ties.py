"""A strict relation fails where its sides are equal, which no ball can show but a proof can."""

from dataclasses import replace
from fractions import Fraction
from math import exp, log, pi

from derive.judge.measure import Measurement, Rows
from derive.prove.proof import prove
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, resize, substitute
from numeric.search.finding import Effort, Outcome, Witness

_LARGEST_DENOMINATOR = 60
_RECOGNISED = 2e-5
_MOST_ENTRIES = 9


def proved_tie(problem: Problem, near: Witness, values: dict[Symbol, Rows]) -> Witness | None:
    """Guesses the exact point that a search has come near to, and proves the sides equal there."""
    statement = problem.statement
    if not isinstance(statement, Apply) or statement.op not in (Op.LT, Op.NE):
        return None
    sizes: dict[Symbol, Term] = {Symbol(name): build.number(size) for name, size in near.sizes}
    guesses: dict[Symbol, Term] = {}
    for symbol, rows in values.items():
        resized, guess = resize(symbol, sizes), _literal(rows)
        if guess is None:
            return None
        if isinstance(resized, Symbol):
            guesses[resized] = guess
    terms = (build.eq(*statement.args), build.lt(*statement.args[:1] * 2), *problem.givens.facts)
    tie, absurdity, *facts = (substitute(resize(term, sizes), guesses) for term in terms)
    givens = Givens(tuple(facts))
    if Measurement(Problem(tie, givens)).finding(Effort.CONFIRM).outcome != Outcome.HOLDS:
        return None
    # "left < left" fails for certain only where the givens are met and the left is defined.
    there = Measurement(Problem(absurdity, givens)).finding(Effort.CONFIRM)
    if there.outcome != Outcome.FAILS or not there.witness or not prove(Problem(tie, givens)):
        return None
    shown = tuple((symbol.name, to_latex(guess)) for symbol, guess in guesses.items())
    values_shown = shown + there.witness.values
    return replace(
        there.witness, sizes=near.sizes, values=values_shown, remark="the sides are equal"
    )


def _literal(rows: Rows) -> Term | None:
    guesses = [[guess for entry in row if (guess := _recognised(entry))] for row in rows]
    if not sum(map(len, guesses)) == sum(map(len, rows)) <= _MOST_ENTRIES:
        return None
    lines = [apply(Op.BESIDE, *row) if len(row) > 1 else row[0] for row in guesses]
    return apply(Op.ABOVE, *lines) if len(lines) > 1 else lines[0]


def _recognised(value: Fraction | float) -> Term | None:
    """A simple closed form near the value: a guess, which is then proved or dropped."""
    if isinstance(value, Fraction) and value.denominator <= _LARGEST_DENOMINATOR:
        return build.number(value)
    size, sign = abs(float(min(max(value, -1e3), 1e3))), build.ONE if value > 0 else build.MINUS_ONE
    if not 1e-6 < size < 700:
        return None
    readings = (
        (size, lambda q: q),
        (size**2, build.sqrt),
        (log(size), build.exp),
        (exp(size), build.log),
        (size / pi, lambda q: build.mul(q, build.PI)),
        (size**3, lambda q: build.power(q, build.number(1, 3))),
    )
    for target, undo in readings:
        near = Fraction(target).limit_denominator(_LARGEST_DENOMINATOR)
        if abs(near.numerator) < 1000 and abs(near - target) < _RECOGNISED * abs(target):
            return build.mul(sign, undo(build.number(near)))
    return None
