"""Names that no given explains. Each becomes a symbol or a function, and is recorded as a guess."""

from collections.abc import Sequence
from dataclasses import replace

from derive.interpret import fitting, names
from derive.interpret.cursor import Cursor
from derive.interpret.guesses import Rank, is_capital, learn
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import SLOT, Definition
from derive.interpret.scripts import apply_scripts, index_pieces, is_label, select
from derive.interpret.survey import mentions
from derive.read.alphabet import BOLD, is_word, spaced, unbolded
from derive.read.syntax import (
    Group,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    bare,
    remembered,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import ONE
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, as_size

CHANCE = Symbol(r"\omega_{\mathrm{chance}}")  # what makes an unknown function random

_ITERATION_LETTERS = frozenset("tk")
_USUALLY_AVERAGED = spaced(r"X Y Z x y z \epsilon \varepsilon \xi")


def guessed(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    if bare(name) is name.base:
        return _root_of_square(reader, name) or plain(reader, name)
    stem, rest = _own_scripts(reader, name, cursor)
    term = _root_of_square(reader, stem) or _indexed(reader, stem) or plain(reader, stem)
    return apply_scripts(reader, term, rest)


def is_matrix_of_errors(reader: Reader, name: Scripted, cursor: Cursor) -> bool:
    """Whether the `E` of `E W` is a factor, as after `Y = XB + E`, and no expectation."""
    if text_of(name.base) != "E" or name.lower or cursor.brackets():
        return False
    if reader.scope.speaks_of("E") or "E" in reader.survey.ending:
        return True
    letters = set[str]().union(*map(mentions, cursor.rest))
    is_usual = reader.givens.random_symbols or not letters.isdisjoint(_USUALLY_AVERAGED)
    return reader.guesses.has_matrices and not is_usual and "E" not in reader.survey.applied


def symbol(reader: Reader, key: str, name: str, arguments: Sequence[Term] = ()) -> Term:
    """The symbol for a key, applied to the arguments and to all else that it depends on."""
    guesses = reader.guesses
    arguments = [*arguments, *map(reader.term, guesses.depends.get(key, ()))]
    if key in guesses.random and arguments:
        arguments.append(CHANCE)
    own = Symbol(name, guesses.shape(key), parameters=tuple(arg.shape for arg in arguments))
    _register(reader, own, key, CHANCE if arguments else own)
    return apply(Op.CALL, own, *arguments) if arguments else own


def _register(reader: Reader, own: Symbol, key: str, source: Symbol) -> None:
    reader.guesses.keep_clear_of(own.name)
    reader.guessed[own] = key
    reader.uses.add(key)
    if key in reader.guesses.random:
        reader.facts.append(apply(Op.RANDOM, source))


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
    is_matrix = is_capital(key) or reader.guesses.rank(key) == Rank.VECTOR
    transposes = name.primes == 1 and is_matrix and cursor.peek() is not None and not upper
    if transposes and not reader.knows(key):
        fitting.widen(reader, plain(reader, name.with_scripts(name.lower, upper)))
    primes = int(transposes and not reader.knows(key))
    own, other = (upper, None) if owns_upper else (None, upper)
    return name.with_scripts(name.lower, own, name.primes - primes), name.with_scripts(
        None, other, primes
    )


def _is_abbreviation(reader: Reader, upper: Node | None) -> bool:
    r"""The `pcr` of `\hat\beta^{pcr}`."""
    if not isinstance(upper, Run) or not written(upper).isalpha():
        return False
    return len(upper.factors) > 2 or not any(map(reader.knows, mentions(upper)))


@remembered
def _lowered(name: Scripted) -> str:
    return written(name.with_scripts(name.lower, None))


def plain(reader: Reader, stem: Scripted) -> Term:
    key = written(stem)
    if key in reader.presumed_bound:
        learn(reader.guesses.free_letters, key)
    if key != text_of(stem.base) and reader.meaning(text_of(stem.base)) is not None:
        reader.doubt(f"`{key}` is unrelated to `{text_of(stem.base)}`", opaque=True)
    letters = sorted(mentions(stem)) if reader.locals else ()
    held = [term for letter in letters if (term := reader.local(letter))]
    if held:
        reader.doubt(f"`{key}` is an unknown function of its indices", opaque=True)
        return Named(key, (), symbol(reader, key, key, held))
    term = symbol(reader, key, key)
    return term if isinstance(term, Symbol) else Named(key, (), term)


def _root_of_square(reader: Reader, stem: Scripted) -> Term | None:
    """`S`, where only `S^2` has been defined."""
    key = written(stem) + "^2"
    meaning = reader.meaning(key)
    if meaning is None or (isinstance(meaning, Definition) and meaning.parameters):
        return None
    reader.doubt(f"`{written(stem)}` is the positive root of `{key}`")
    squared = reader.term(replace(stem, upper=Numeral(stem.start, stem.end, "2")))
    return Named(written(stem), (), build.sqrt(squared))


def _indexed(reader: Reader, stem: Scripted) -> Term | None:
    """An entry of a vector or matrix that stands elsewhere in the formula, or of a family."""
    raised = (stem.upper.body,) if isinstance(stem.upper, Group) else ()
    lowered = index_pieces(stem.lower) if stem.lower else ()
    if stem.lower and (isinstance(stem.lower, Group) or is_label(stem.lower)) and len(lowered) != 3:
        return None
    pieces = (*raised, *lowered)
    if not pieces or any(len(text_of(piece)) > 1 and is_word(text_of(piece)) for piece in pieces):
        return None
    if not raised and not stem.upper and (whole := _container(reader, stem, len(pieces))):
        return select(reader, whole, pieces)
    letter = written(stem.with_scripts(None, None if raised else stem.upper, stem.primes))
    slots = ",".join(SLOT * len(lowered))
    key = (
        letter + {0: "", 1: f"_{slots}"}.get(len(lowered), f"_{{{slots}}}") + "^{(#)}" * len(raised)
    )
    if any(reader.local(name) for piece in pieces for name in mentions(piece)):
        if key in reader.passed_over:
            learn(reader.guesses.families, key)
        reader.guesses.families.add(key)
    if key not in reader.guesses.families:
        reader.passed_over.add(key)
        return None
    if not all(
        names.is_index_node(reader, piece) and not isinstance(piece, Sign) for piece in pieces
    ):
        return None
    return _member(reader, key, letter, pieces)


def _container(reader: Reader, stem: Scripted, count: int) -> Term | None:
    r"""For `x_i` the vector `\mathbf{x}` or `x`; for `a_{ij}` also the matrix `A`."""
    letter = text_of(stem.base)
    if (BOLD in letter and count == 1) or text_of(stem.lower) == "0" or stem.primes:
        return None
    assert stem.lower is not None
    if not names.is_index_node(reader, stem.lower) or names.names_a_block(letter, stem.lower):
        return None
    letters = dict.fromkeys((letter, letter.upper() if count == 2 else letter))
    for text in (font + letter for letter in letters for font in ("", BOLD)):
        is_wide = reader.guesses.rank(text) == (Rank.MATRIX if count == 2 else Rank.VECTOR)
        is_whole = text in reader.survey.whole and text not in reader.guesses.depends
        if reader.knows(text) or (is_whole and is_wide):
            whole = reader.term(Name(stem.start, stem.end, text))
            if sum(size != UNIT for size in whole.shape) == count:
                if unbolded(text) != unbolded(letter):
                    reader.doubt(f"`{written(stem)}` is an entry of `{text}`")
                return whole
    return None


def _lies_within(span: Bounds, length: Size) -> bool:
    low, high = map(as_size, span)
    if low is None or high is None or (low.constant or 0) < 1:
        return False
    spare = (length - high).constant
    return high == UNIT or (spare is not None and spare >= 0)


def _member(reader: Reader, key: str, letter: str, pieces: Sequence[Node]) -> Term:
    """A family over 1..n where every use fits that; otherwise any function of the indices."""
    guesses = reader.guesses
    if key in guesses.sequences or key in guesses.depends or len(pieces) > 2:
        indices = [fitting.scalar(reader, reader.term(piece)) for piece in pieces]
        slots = ",".join(f"#{position}" for position in range(len(indices)))
        return Named(f"{letter}_{{{slots}}}", tuple(indices), symbol(reader, key, letter, indices))
    spans = [reader.ranges.get(reader.local(text_of(piece)) or ONE) for piece in pieces]
    ends = [as_size(span[1]) if span and span[0] == ONE else None for span in spans]
    lengths = [
        guesses.size(f"{key} {at} size", end and guesses.long_enough_for(end))
        for at, end in enumerate(ends)
    ]
    shape = guesses.shape(key)
    if shape == SCALAR:
        family = Symbol(letter, Shape(lengths[0], lengths[1] if len(lengths) > 1 else UNIT))
    else:
        family = Symbol(letter, shape, tuple((UNIT, length) for length in lengths))
    _register(reader, family, key, family)
    if len(names.family_bounds(family)) != len(pieces):
        learn(guesses.sequences, key)
    term = names.member(reader, family, pieces)
    for piece, length in zip(pieces, lengths, strict=True):
        position = reader.term(piece)
        span = reader.ranges.get(position) or reader.free_indices.get(position)
        if not _lies_within(span or (ONE, position), length):
            learn(guesses.sequences, key)
    return term
