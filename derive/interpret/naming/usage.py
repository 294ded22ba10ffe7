"""What the use of an undeclared name shows: which scripts are part of it, and what it hides."""

from dataclasses import replace

from derive.interpret import fitting
from derive.interpret.guesses import Rank, is_capital, learn
from derive.interpret.naming.families import indexed
from derive.interpret.naming.survey import mentions
from derive.interpret.naming.undeclared import plain
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts, is_label
from derive.interpret.reader import Reader
from derive.interpret.scope import Definition
from derive.read.alphabet import TRANSPOSES, spaced, unbolded
from derive.read.syntax import (
    Group,
    Node,
    Numeral,
    Run,
    Scripted,
    bare,
    remembered,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.term import Named, Term

_ITERATION_LETTERS = frozenset("tk")
_USUALLY_AVERAGED = spaced(r"X Y Z x y z \epsilon \varepsilon \xi")


def guessed(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    if bare(name) is name.base:
        return _root_of_square(reader, name) or plain(reader, name)
    stem, rest = _own_scripts(reader, name, cursor)
    term = _root_of_square(reader, stem) or indexed(reader, stem) or plain(reader, stem)
    return apply_scripts(reader, term, rest)


def hides_built_in(reader: Reader, name: Scripted, cursor: Cursor) -> bool:
    """Whether use shows `e` to be a vector, as in `e^T e`, or `E` to be a matrix."""
    letter = text_of(name.base)
    if letter in ("e", r"\pi"):
        return name.upper is None and reader.guesses.ranks.get(letter) == Rank.VECTOR
    is_bare = letter == "E" and not name.lower and not cursor.brackets()
    return is_bare and _is_matrix_of_errors(reader, cursor)


def _is_matrix_of_errors(reader: Reader, cursor: Cursor) -> bool:
    """The `E` of `E W` is a factor after `Y = XB + E`, and no expectation."""
    if reader.scope.speaks_of("E") or "E" in reader.survey.ending:
        return True
    letters = set[str]().union(*map(mentions, cursor.rest))
    is_usual = reader.givens.random_symbols or not letters.isdisjoint(_USUALLY_AVERAGED)
    return reader.guesses.has_matrices and not is_usual and "E" not in reader.survey.applied


def _own_scripts(reader: Reader, name: Scripted, cursor: Cursor) -> tuple[Scripted, Scripted]:
    """Parts the scripts that belong to a name from those that act on it."""
    if name.upper is None and not name.primes:
        return name, name.with_scripts(None, None)
    key, upper = _lowered(name), name.upper
    is_iterate = (
        upper is not None
        and reader.guesses.rank(key) == Rank.VECTOR
        and bool(mentions(upper) & _ITERATION_LETTERS)
        and (cursor.peek() is None or text_of(upper) != "t")
    )
    is_estimate = text_of(name.base).startswith(r"\hat") and _is_abbreviation(reader, upper)
    owns_upper = is_label(upper) or is_estimate or isinstance(upper, Group) or is_iterate
    _note_other_senses(reader, name)
    primes = int(_is_transposed_by_prime(reader, name, cursor))
    own, other = (upper, None) if owns_upper else (None, upper)
    stem = name.with_scripts(name.lower, own, name.primes - primes)
    return stem, name.with_scripts(None, other, primes)


def _note_other_senses(reader: Reader, name: Scripted) -> None:
    if name.lower is None or name.upper is None or not is_capital(text_of(name.base)):
        return
    if text_of(name.upper) in TRANSPOSES:
        if mentions(name.lower) == {"i", "j"}:
            reader.doubt(f"`{_lowered(name)}` is a block, not an entry", opaque=True)
    elif text_of(name.base) == "C" and text_of(name.lower) in ("n", "N", "m", "k"):
        reader.doubt(f"`{written(name)}` is no binomial coefficient", opaque=True)


def _is_transposed_by_prime(reader: Reader, name: Scripted, cursor: Cursor) -> bool:
    key = _lowered(name)
    if name.primes != 1 or name.upper or reader.knows(key):
        return False
    is_array = is_capital(key) or reader.guesses.rank(key) == Rank.VECTOR
    if cursor.peek() is not None and (is_array or _starts_a_form(reader, key, cursor)):
        fitting.widen(reader, plain(reader, name.with_scripts(name.lower, None)))
        learn(reader.guesses.primed, key)
    return key in reader.guesses.primed


def _starts_a_form(reader: Reader, key: str, cursor: Cursor) -> bool:
    """The prime of `x'Ax`, or of `e'e` beside `e_i`, is a transpose."""
    following = [written(node) for node in cursor.rest[:2]]
    if following[:1] == [key]:
        return unbolded(key) in reader.survey.indexed
    return following[1:] == [key] and is_capital(following[0])


def _is_abbreviation(reader: Reader, upper: Node | None) -> bool:
    r"""The `pcr` of `\hat\beta^{pcr}`."""
    if not isinstance(upper, Run) or not written(upper).isalpha():
        return False
    return len(upper.factors) > 2 or not any(map(reader.knows, mentions(upper)))


@remembered
def _lowered(name: Scripted) -> str:
    return written(name.with_scripts(name.lower, None))


def _root_of_square(reader: Reader, stem: Scripted) -> Term | None:
    """`S`, where only `S^2` has been defined."""
    key = written(stem) + "^2"
    meaning = reader.meaning(key)
    if meaning is None or (isinstance(meaning, Definition) and meaning.parameters):
        return None
    reader.doubt(f"`{written(stem)}` is the positive root of `{key}`")
    squared = reader.term(replace(stem, upper=Numeral(stem.start, stem.end, "2")))
    return Named(written(stem), (), build.sqrt(squared))
