"""What is true in place of a false step. Each statement here has been proved."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice

from derive.interpret.givens import state
from derive.interpret.reader import by_name
from derive.judge.answer import NoClosedForm, answer
from derive.judge.judge import by_proof, relevant
from derive.judge.measure import Measurement
from derive.judge.verdict import Verdict
from derive.read.errors import ReadError
from derive.read.tokens import tokenize
from derive.repair.draft import Draft
from derive.repair.search import SHORT_PROOF
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, bind, operations, size_letters
from numeric.search.finding import Effort, Outcome

_MOST_GIVENS = 16
_MOST_SIZES = 2
_MOST_PROOFS, _MOST_PROOFS_BY_CHANCE = 8, 3  # with givens that a few trials did not rule out
# The weaker before the stronger, since only the first that serves is named.
_SQUARE = ("symmetric", "invertible", "positive semidefinite", "positive definite", "orthogonal")
_OBLONG = ("full column rank", "full row rank")
_SIGNS = (r"\ge 0", "> 0")


def nearly_true(draft: Draft, problem: Problem) -> tuple[str, ...]:
    given = lacking_given(draft, problem)
    found = (
        _in_expectation(problem),
        _in_the_limit(problem),
        given and f"it holds with the given `{given}`",
    )
    return tuple(filter(None, found))


def _in_expectation(problem: Problem) -> str | None:
    """If the means of the sides differ too, what the mean of the left one is."""
    match problem.statement:
        case Apply(Op.EQ | Op.LE | Op.LT as op, sides) if any(
            random := [bool(problem.givens.randomness(side)) for side in sides]
        ):
            means = [build.expectation(s) if r else s for s, r in zip(sides, random, strict=True)]
            if _is_proved(Problem(statement := apply(op, *means), problem.givens)):
                return f"it holds in expectation: {to_latex(statement)}"
            if op == Op.EQ and random[0]:
                with suppress(NoClosedForm):
                    value = answer(means[0], problem.givens)[0]
                    return f"what holds in expectation is {to_latex(build.eq(means[0], value))}"
    return None


def _in_the_limit(problem: Problem) -> str | None:
    match problem.statement:
        case Apply(Op.EQ, (left, right)) if not problem.givens.randomness(problem.statement):
            facts = problem.givens.facts
            counts = [s for s in _symbols(problem) if apply(Op.INTEGER, s) in facts]
            # The numeric side could not confirm a limit in the size of a matrix or a family.
            sizes = size_letters(problem.statement)
            for size in [each for each in counts if each.name not in sizes][:_MOST_SIZES]:
                growing = rf"as {size.name} \to \infty"
                if size not in right.free:
                    statement = build.eq(bind(Op.SEQUENCE_LIMIT, size, left), right)
                    found = f"it holds in the limit: the left side tends to the right {growing}"
                elif left.shape == SCALAR:
                    statement = apply(Op.ASYMPTOTIC, left, right, size)
                    found = f"it holds in the limit: the ratio of the sides tends to 1 {growing}"
                else:
                    continue
                if _is_proved(Problem(statement, problem.givens)):
                    return found
    return None


def lacking_given(draft: Draft, problem: Problem) -> str | None:
    """One more given that makes the step true, as its author would write it."""
    tried = _granted(draft, problem)
    holding = (each for each in tried if _holds_in_trials(each[1]))
    likely = islice(
        holding, _MOST_PROOFS_BY_CHANCE if problem.givens.random_symbols else _MOST_PROOFS
    )
    return next((given for given, granted in likely if _is_proved(granted)), None)


def _granted(draft: Draft, problem: Problem) -> Iterator[tuple[str, Problem]]:
    known = set(problem.givens.facts)
    for given in islice(_likely_givens(problem), _MOST_GIVENS):
        with suppress(ReadError):
            scope = state(draft.scope, tokenize(given))
            for reading in draft.readings(draft.link, scope)[:1]:
                granted = reading.problem
                is_same_step = to_latex(granted.statement) == to_latex(problem.statement)
                # A given that starts a new symbol drops what was known of the old one.
                adds = known < set(granted.givens.facts)
                if is_same_step and adds:
                    yield given, granted


def _holds_in_trials(problem: Problem) -> bool:
    return Measurement(relevant(problem)).finding(Effort.SCREEN).outcome == Outcome.HOLDS


def _is_proved(problem: Problem) -> bool:
    """Only if it has also held at some point, which shows that its givens can be met."""
    judgement = by_proof(problem, SHORT_PROOF, blind_budget=SHORT_PROOF)
    return judgement is not None and judgement.verdict == Verdict.PROVED and judgement.trials > 0


def _symbols(problem: Problem) -> list[Symbol]:
    symbols = by_name(problem.statement.free)
    return [each for each in symbols if isinstance(each, Symbol) and not each.parameters]


def _likely_givens(problem: Problem) -> Iterator[str]:
    """None that the givens have plainly settled, since each costs a numeric search."""
    symbols, chance = _symbols(problem), problem.givens.random_symbols
    yield from _of_chance([symbol for symbol in symbols if symbol in chance], problem)
    fixed = [symbol for symbol in symbols if symbol not in chance and not symbol.ranges]
    matrices = [symbol for symbol in fixed if UNIT not in symbol.shape]
    yield from _of_matrices(matrices, problem)
    reals = [s for s in fixed if s.shape == SCALAR and not _is_said(problem, {Op.INTEGER}, s)]
    unbounded = [real for real in reals if not _is_said(problem, {Op.LT, Op.LE}, real)]
    for names in _each_then_all(unbounded):
        yield from (f"{names} {sign}" for sign in _SIGNS)
    if chance:
        return
    yield from (f"|{to_latex(real)}| < 1" for real in reals)
    for vector in (to_latex(s) for s in fixed if s.shape != SCALAR and s not in matrices):
        yield rf"\|{vector}\| = 1"
        yield from (rf"\mathbf{{1}}^T {vector} = {total}" for total in (1, 0))


def _is_said(problem: Problem, kinds: Collection[Op], *symbols: Symbol) -> bool:
    """Whether one given of these kinds is about all of the symbols."""
    facts = (fact for fact in problem.givens.facts if fact.free.issuperset(symbols))
    return any(not operations(fact).isdisjoint(kinds) for fact in facts)


def _of_chance(random: Sequence[Symbol], problem: Problem) -> Iterator[str]:
    pairs = [p for p in combinations(random, 2) if not _is_said(problem, {Op.INDEPENDENT}, *p)]
    for a, b in (map(to_latex, pair) for pair in pairs if not any(s.ranges for s in pair)):
        yield rf"\operatorname{{Cov}}({a}, {b}) = 0"
    yield from (r" \perp ".join(map(to_latex, pair)) for pair in pairs)
    if len(pairs) > 1:
        yield r" \perp ".join(map(to_latex, random))
    for symbol in (each for each in random if not _is_said(problem, {Op.HAS_LAW}, each)):
        name, (rows, columns) = to_latex(symbol), symbol.shape
        is_column = columns == UNIT and rows != UNIT and not symbol.ranges
        for first, last in [(UNIT, rows)] if is_column else symbol.ranges[:1]:
            if not _is_said(problem, {Op.IID}, symbol):
                yield rf"{name}_i is iid, i = {first}, \dots, {last}"
        if not symbol.ranges and not _is_said(problem, {Op.EXPECTATION}, symbol):
            yield f"E[{name}] = 0"


def _of_matrices(matrices: Sequence[Symbol], problem: Problem) -> Iterator[str]:
    for matrix in matrices:
        if not matrix.shape.is_square and not _is_said(problem, {Op.FULL_COLUMN_RANK}, matrix):
            yield from (f"{to_latex(matrix)} is {rank}" for rank in _OBLONG)
    definite = {Op.POSITIVE_DEFINITE}
    squares = [m for m in matrices if m.shape.is_square and not _is_said(problem, definite, m)]
    for adjective in _SQUARE:
        for names in _each_then_all(squares):
            yield f"{names} {'are' if ',' in names else 'is'} {adjective}"
    for a, b in combinations((to_latex(m) for m in matrices if m.shape.is_square), 2):
        yield f"{a} {b} = {b} {a}"


def _each_then_all(symbols: Sequence[Term]) -> list[str]:
    names = list(map(to_latex, symbols))
    return [*names, ", ".join(names)] if len(names) > 1 else names
