"""Expectations, variances and probabilities, with what they are conditioned on."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.interpret import fitting, relations
from derive.interpret.guesses import Choice, learn
from derive.interpret.naming import names, opaque
from derive.interpret.naming.survey import mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts, is_label
from derive.interpret.probability import draws, means
from derive.interpret.probability.density_calls import is_variable
from derive.interpret.randomness import looks_random
from derive.interpret.reader import Reader, by_name, free_in
from derive.interpret.scope import SLOT, Variable
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import BOLD, TRANSPOSES, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Scripted,
    Sign,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply

NOTHING_RANDOM = "nothing in this average is declared random"


def _covariance(left: Term, right: Term, *conditions: Term) -> Term:
    return apply(Op.COVARIANCE, left, right, *conditions)


_MOMENTS: dict[tuple[str, int], Callable[..., Term]] = {
    ("E", 1): build.expectation,
    ("Var", 1): notation.variance,
    ("Cov", 1): notation.variance,
    ("Cov", 2): _covariance,
    ("sd", 1): notation.standard_deviation,
    ("Corr", 2): notation.correlation,
}


def moment(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    text = unbolded(text_of(name.base))
    word = FUNCTION_WORDS[text]
    has_operand = cursor.peek() is not None and not isinstance(cursor.peek(), Sign)
    if not has_operand or (text == "E" and _is_letter(reader, name, cursor)):
        return None
    inside, outer = _operand(reader, name, cursor)
    term = _average(reader, word, name.lower, inside)
    term = apply_scripts(reader, term, replace(name, lower=None))
    return term if outer is None else apply_scripts(reader, term, outer)


def _average(reader: Reader, word: str, subscript: Node | None, inside: Node) -> Term:
    subject, *given = parts_of(inside, Level.CONDITION)
    drawn = (
        draws.mean(reader, subscript, subject) if subscript and word == "E" and not given else None
    )
    if term := drawn or means.moment(reader, word, subscript, inside):
        return term
    bodies = [reader.term(node) for node in parts_of(subject, Level.COMMA)]
    held = conditions(reader, given)
    if subscript is not None:
        held += _held_fixed(reader, subscript, bodies)
    _note_randomness(reader, bodies, inside)
    term = _moment(reader, word, bodies, held, inside)
    return term if subscript is None else means.shown(word, subscript, inside, term, *bodies)


def _is_letter(reader: Reader, name: Scripted, cursor: Cursor) -> bool:
    """Whether a plain `E` is a matrix or an error function, and not an expectation."""
    group = cursor.brackets()
    is_labelled = name.lower is not None and (is_label(name.lower) or written(name.lower) == "in")
    subject = group and parts_of(group.body, Level.CONDITION)[0]
    has_arguments = subject is not None and len(parts_of(subject, Level.SEMICOLON, Level.COMMA)) > 1
    is_matrix = group is None and (name.upper is not None or BOLD in text_of(name.base))
    return reader.knows("E") or is_labelled or has_arguments or is_matrix or bool(name.primes)


def _operand(reader: Reader, name: Scripted, cursor: Cursor) -> tuple[Node, Scripted | None]:
    """`E(X)^2` squares the mean, but `E(X - m)^2` is the mean of a square."""
    group = cursor.brackets()
    if group is None:
        return run_of(cursor.take_rest()), None
    outer = scripted(cursor.rest[0])
    is_sum = isinstance(group.body, Chain) and group.body.level == Level.SUM
    after = Cursor(cursor.rest[1:]).brackets(("(",))
    is_mean = FUNCTION_WORDS[unbolded(head(name))] == "E"
    if (
        is_mean
        and is_sum
        and _may_be_a_mean_square(reader, name, outer)
        and reader.choose(Choice.SQUARE)
    ):
        return cursor.take(), None
    if is_mean and group.opening == "(" and is_sum and (outer.upper or after):
        is_square = text_of(outer.upper).isdigit() or text_of(outer.upper) in TRANSPOSES
        if is_square != reader.choose(Choice.POWER):
            return run_of((cursor.take(), cursor.take()) if after else (cursor.take(),)), None
    return cursor.take_brackets()


def _may_be_a_mean_square(reader: Reader, name: Scripted, outer: Scripted) -> bool:
    """`E[X - m]^2` in loose notes, unless the statement also has `(X - m)^2`."""
    group = outer.base
    if not isinstance(group, Group) or group.opening != "[" or text_of(outer.upper) != "2":
        return False
    square = f"({written(group.body)})^2"
    is_loose = name.lower is not None or not any(map(reader.knows, mentions(group)))
    return is_loose and not any(square in written(node) for node in reader.survey.nodes)


def _moment(
    reader: Reader, word: str, bodies: list[Term], conditions: list[Term], place: Node
) -> Term:
    if word == "median" and len(bodies) == 1 and not conditions and bodies[0].shape == SCALAR:
        return apply(Op.MEDIAN, bodies[0])
    if (word, len(bodies)) not in _MOMENTS:
        raise ReadError(f"`{word}` of this is not understood", place)
    for body in bodies if word != "E" else ():
        fitting.agree(reader, body.shape.columns, UNIT)
        if body.shape.columns != UNIT or (word in ("sd", "Corr") and body.shape != SCALAR):
            raise ReadError(f"`{word}` of {body.shape} is not understood", place)
    return _MOMENTS[word, len(bodies)](*bodies, *conditions)


def conditions(reader: Reader, given: Sequence[Node]) -> list[Term]:
    terms = []
    for node in (item for part in given for item in parts_of(part, Level.SEMICOLON, Level.COMMA)):
        if relations.is_event(node):
            terms.append(relations.statement(reader, node))
            _note_randomness(reader, terms[-1:], node)
        else:
            terms.append(random_term(reader, node))
    return terms


def random_term(reader: Reader, node: Node) -> Term:
    """A term in a place where it must be random. A family goes by its bare letter."""
    key = written(node)
    family = None if reader.knows(key) else names.whole_family(reader, f"{key}_{SLOT}")
    term = family or reader.term(node)
    if not reader.givens.randomness(term):
        learn(reader.guesses.random, *reader.open_in(term.free).values())
    return term


def _held_fixed(reader: Reader, subscript: Node, bodies: list[Term]) -> list[Term]:
    """`E_X` averages over `X` alone, so it is conditioned on the other random symbols."""
    subject = parts_of(subscript, Level.CONDITION)[0]
    items = parts_of(subject, Level.COMMA)
    present = free_in(bodies)
    if isinstance(subject, Chain) and subject.signs == (r"\sim",):
        random_term(reader, subject.parts[0])
    elif all(map(is_variable, items)) and not opaque.bound_conditions(reader, subscript):
        terms = [
            random_term(reader, item) if _may_be_random(reader, item, present) else None
            for item in items
        ]
        if all(isinstance(term, Symbol) and term in reader.givens.random_symbols for term in terms):
            random = frozenset[Symbol]().union(*map(reader.givens.randomness, bodies))
            return by_name(random.difference(terms))
    return [opaque.measure(reader, subscript)]


def _may_be_random(reader: Reader, node: Node, present: frozenset[Symbol]) -> bool:
    key = written(node)
    if reader.knows(key) or reader.knows(key + "_#"):
        return True
    return looks_random(key) and any(reader.guessed.get(symbol) == key for symbol in present)


def _note_randomness(reader: Reader, bodies: list[Term], place: Node) -> None:
    """An average of constants is suspicious: the text may have called them random in words."""
    scope, symbols = reader.scope, free_in(bodies)
    may_vary = {*reader.givens.random_symbols, *reader.guessed, *reader.locals.values()}
    if not symbols or not symbols.isdisjoint(may_vary - (reader.ranges.keys() | reader.counts)):
        return
    for symbol in (symbol for symbol in symbols if looks_random(symbol.name)):
        meaning = scope.meaning(symbol.name)
        is_vague = symbol in scope.doubts or (isinstance(meaning, Variable) and meaning.provisional)
        if reader.is_lenient and (is_vague or not scope.givens.random_symbols):
            raise ReadError(NOTHING_RANDOM, place)
    reader.doubt(NOTHING_RANDOM, opaque=True)


def angle_brackets(reader: Reader, parts: Scripted, inside: Node) -> Term:
    r"""`\langle f \rangle_p` is `E_p[f]`."""
    reader.doubt("angle brackets are an expectation", opaque=True)
    term = _average(reader, "E", parts.lower, inside)
    return apply_scripts(reader, term, replace(parts, lower=None))


def probability(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets()
    if group is None or name.upper or name.primes:
        return None
    subject, *given = parts_of(group.body, Level.CONDITION)
    is_named = all(relations.is_named_event(reader, node) for node in (subject, *given))
    if not is_named and not relations.is_event(subject):
        return None
    _, outer = cursor.take_brackets()
    event = relations.statement(reader, subject)
    held = [relations.statement(reader, node) for node in given] if is_named else []
    held = held or conditions(reader, given)
    if name.lower is not None:
        held += _held_fixed(reader, name.lower, [event])
    _note_randomness(reader, [event], subject)
    return apply_scripts(reader, apply(Op.PROBABILITY, event, *held), outer)
