"""An undeclared name with indices: an entry or a row of an array, or a member of a family."""

from collections.abc import Sequence

from derive.interpret import fitting
from derive.interpret.guesses import Choice, Rank, learn
from derive.interpret.naming import names
from derive.interpret.naming.survey import mentions
from derive.interpret.naming.undeclared import register, symbol
from derive.interpret.notation.scripts import index_pieces, is_label, select
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import SLOT
from derive.read.alphabet import BOLD, is_word, unbolded
from derive.read.syntax import (
    Group,
    Name,
    Node,
    Scripted,
    Sign,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import ONE
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import as_size


def indexed(reader: Reader, stem: Scripted) -> Term | None:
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
    subscript = {0: "", 1: f"_{slots}"}.get(len(lowered), f"_{{{slots}}}")
    key = letter + subscript + "^{(#)}" * len(raised)
    if any(reader.local(name) for piece in pieces for name in mentions(piece)):
        if key in reader.passed_over:
            learn(reader.guesses.families, key)
        reader.guesses.families.add(key)
    if key not in reader.guesses.families:
        reader.passed_over.add(key)
        return None
    if any(isinstance(piece, Sign) or not names.is_index_node(reader, piece) for piece in pieces):
        return None
    is_vector = len(pieces) == 1 and reader.guesses.rank(key) == Rank.VECTOR
    if is_vector and (line := _line_of_data(reader, letter, pieces[0])):
        return line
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


def _line_of_data(reader: Reader, name: str, piece: Node) -> Term | None:
    """Beside the matrix `X`, the vector `x_i` is its row `i`, as a column."""
    capital = unbolded(name).upper()
    text = min({capital, BOLD + capital} & reader.survey.whole, default="")
    if not text or not (reader.knows(text) or reader.guesses.rank(text) == Rank.MATRIX):
        return None
    matrix = reader.term(Name(piece.start, piece.end, text))
    if UNIT in matrix.shape or unbolded(name) == capital:
        return None
    position = reader.term(piece)
    span = reader.ranges.get(position)
    fits_columns = span is not None and as_size(span[1]) == matrix.shape.columns
    if by_columns := (fits_columns and not matrix.shape.is_square) or reader.choose(Choice.COLUMNS):
        matrix = build.transpose(matrix)
    reader.doubt(f"`{name}_i` is {'column' if by_columns else 'row'} `i` of `{text}`")
    line = build.transpose(select(reader, matrix, (piece, Sign(piece.start, piece.end, ":"))))
    return Named(f"{name}_{{#0}}", (position,), line)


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
    register(reader, family, key, family)
    if len(names.family_bounds(family)) != len(pieces):
        learn(guesses.sequences, key)
    term = names.member(reader, family, pieces)
    for piece, length in zip(pieces, lengths, strict=True):
        position = reader.term(piece)
        span = reader.ranges.get(position) or reader.free_indices.get(position)
        if not _lies_within(span or (ONE, position), length):
            learn(guesses.sequences, key)
    return term
