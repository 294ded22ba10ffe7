"""Reads one statement again and again until nothing more is learnt about its undeclared names."""

from collections.abc import Callable, Sequence

from derive.interpret.grammar import GRAMMAR
from derive.interpret.guesses import ZERO_WIDTH, Choice, Guesses, Retry
from derive.interpret.naming.survey import Survey, subscripts
from derive.interpret.randomness import OF_LAWS, infer_randomness
from derive.interpret.reader import Reader, free_in
from derive.interpret.scope import Doubt, Scope
from derive.interpret.stating.sizes import with_sizes
from derive.read.alphabet import BOLD, unbolded
from derive.read.errors import Fault, ReadError
from derive.read.signs import DIFFERENTIALS
from derive.read.syntax import Node
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError
from derive.terms.size import SCALAR, UNIT, Size
from derive.terms.term import Symbol, Term, is_statement
from derive.terms.walk import apply, bind, operations

MAX_PASSES = 150


def settle(
    scope: Scope,
    nodes: Sequence[Node],
    read: Callable[[Reader], list[Term]],
    alternatives: frozenset[Choice] = frozenset(),
    is_lenient: bool = False,
    choices: set[Choice] | None = None,
) -> tuple[Reader, list[Term]]:
    """The last pass and its terms. `choices` collects the points that have a second reading."""
    guesses, survey = Guesses(scope), Survey(tuple(nodes))
    revised: dict[str, Size] = {}
    for _ in range(MAX_PASSES):
        if guesses.revised != revised:
            revised = guesses.revised
            scope = with_sizes(guesses.scope, revised)
        reader = Reader(scope, guesses, survey, GRAMMAR, alternatives, is_lenient)
        try:
            terms = read(reader)
            if reader.guessed and not OF_LAWS.isdisjoint(operations(*terms)):
                infer_randomness(reader, terms)
            _close_sizes(reader, terms)
        except Retry:
            continue
        except ShapeError as error:
            raise reader.clash(error, nodes[0]) from None
        except RecursionError:
            raise ReadError(
                "its definitions are nested too deeply", nodes[0], Fault.LIMIT
            ) from None
        finally:
            if choices is not None:
                choices |= reader.choices
        return reader, terms
    raise ReadError("too much is undeclared here: give the shapes", nodes[0], Fault.LIMIT)


def for_free_indices(reader: Reader, statement: Term) -> Term:
    """A statement with a free index is about every value of it."""
    for index, bounds in reversed(reader.free_indices.items()):
        if isinstance(index, Symbol) and index in statement.free:
            statement = bind(Op.FOR_ALL, index, statement, *bounds)
    return statement


def _close_sizes(reader: Reader, terms: list[Term]) -> None:
    """A size that nothing has fixed is the formula's only size, or else keeps its own letter."""
    guesses = reader.guesses
    if guesses.has_borrowed_size:
        reader.doubt("a size that nothing fixes is the only size in the formula")
    if guesses.revised:
        reader.doubt("the sizes that earlier formulas leave open are as this one needs them")
    if max(reader.shown.values(), default=0) > 1 and reader.choose(Choice.SHOWN):
        size = max(reader.shown, key=reader.shown.__getitem__)
        guesses.solve(size, Size.of(reader.shown[size]))
    if not guesses.holes:
        return
    symbols = free_in((*terms, *reader.guessed))
    adopted = {letter for size in guesses.revised.values() for letter in size.letters}
    unknown = [hole for hole in guesses.holes if Symbol(hole) in symbols or hole in adopted]
    if widths := [hole for hole in unknown if guesses.holes[hole].endswith(ZERO_WIDTH)]:
        guesses.fix(dict.fromkeys(widths, UNIT))
    if unknown and not reader.is_guessing and any(map(is_statement, terms)):
        facts = set(reader.givens.facts)
        counts = [symbol for symbol in symbols if apply(Op.INTEGER, symbol) in facts]
        if len(counts) == 1:
            guesses.has_borrowed_size = True
            guesses.fix(dict.fromkeys(unknown, Size.of(counts[0].name)))
    reader.invented = unknown
    for letter in unknown:
        reader.count(Symbol(letter))


def _other_sense(reader: Reader, symbol: Symbol, key: str) -> str:
    """What else the author may mean, so that a counterexample would show nothing."""
    survey = reader.survey
    if symbol.shape != SCALAR:
        starts_at_zero = survey.subscripted >= {(unbolded(key), "0"), (unbolded(key), "1")}
        return ", counted from 1" if starts_at_zero else ""
    if key == "i" and key not in subscripts(*survey.nodes):
        return ", not the imaginary unit"
    if key in DIFFERENTIALS and key not in survey.ending:
        return ", not a differential"
    return ", though it is bold" if BOLD in symbol.name else ""


def guessed_doubts(reader: Reader) -> dict[Symbol, Doubt]:
    """What was assumed of each undeclared symbol."""
    doubts = {}
    for symbol, key in reader.guessed.items():
        if symbol in reader.counts or symbol in reader.free_indices:
            continue
        if symbol.parameters or key.endswith((")", " end")):
            doubts[symbol] = Doubt("an unknown piece is any function of what it holds", opaque=True)
            continue
        name = f"`{to_latex(symbol)}`"
        caveat = _other_sense(reader, symbol, key)
        chance = ", and random" if key in reader.guesses.random else ""
        subject = f"each member of {name}" if symbol.ranges else name
        doubts[symbol] = Doubt(f"{subject} is {symbol.shape}{chance}{caveat}", opaque=bool(caveat))
    for letter in reader.invented:
        is_own = any(Symbol(letter) in symbol.free for symbol in reader.guessed)
        doubts[Symbol(letter)] = Doubt(
            f"`{letter}` stands for a size that is not given", not is_own
        )
    return doubts
