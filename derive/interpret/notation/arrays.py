"""Bars and norms, indicators, and the constant arrays `I`, `1` and `0`."""

from dataclasses import replace

from derive.interpret import fitting, relations
from derive.interpret.guesses import ZERO_WIDTH, Choice, Rank, Retry, core_letter, is_capital
from derive.interpret.naming.keys import LISTS
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts, index_pieces
from derive.interpret.reader import Reader
from derive.interpret.stating import sets
from derive.read.alphabet import BOLD, TRANSPOSES, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Group,
    Node,
    Scripted,
    head,
    parts_of,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Apply, Named, Term
from derive.terms.walk import apply, unfold

_SIZE_LETTERS = frozenset("dkmnpqrvCDKMNT")
_USUAL_MATRICES = frozenset({r"\Sigma", r"\Lambda", r"\Omega"})


def between_bars(reader: Reader, term: Term) -> Term:
    """A determinant or an absolute value."""
    if term.shape.columns != UNIT and term.shape.rows != UNIT:
        fitting.agree(reader, *term.shape)
    if term.shape == SCALAR:
        keys = fitting.open_names(reader, term)
        if any(core_letter(key) in _USUAL_MATRICES for key in keys):
            fitting.widen(reader, term, Rank.MATRIX)
        return notation.absolute(term)
    if term.shape.is_square:
        return build.determinant(term)
    if UNIT not in term.shape:
        return apply(Op.DETERMINANT, term)
    if fitting.open_names(reader, term):
        return (
            notation.absolute(term) if reader.choose(Choice.ENTRYWISE_BARS) else notation.norm(term)
        )
    return notation.norm(term) if reader.choose(Choice.BARS) else notation.absolute(term)


def is_norm(node: Node) -> bool:
    match node:
        case Group(opening=r"\left\|") | Group(opening=r"\left|", body=Group(opening=r"\left|")):
            return True
    return False


def norm(reader: Reader, parts: Scripted) -> Term:
    assert isinstance(parts.base, Group)
    inside = parts.base.body
    if parts.base.opening == r"\left|" and isinstance(inside, Group):
        inside = inside.body
    term, kind = reader.term(inside), unbolded(written(parts.lower)) if parts.lower else "2"
    fitting.widen(reader, term, Rank.MATRIX if kind == "F" else None)
    if kind in ("F", "Fro", "fro") or (kind == "2" and UNIT in term.shape):
        value = notation.norm(term)
    elif UNIT not in term.shape:
        fitting.agree(reader, term.shape.columns, UNIT)
        raise ReadError(r"of the norms of a matrix only `\|A\|_F` is understood", parts)
    elif kind == r"\infty":
        value = notation.largest_norm(term)
    else:
        value = _weighted_norm(reader, term, parts)
    return apply_scripts(reader, value, replace(parts, lower=None))


def _weighted_norm(reader: Reader, vector: Term, parts: Scripted) -> Term:
    assert parts.lower is not None
    is_unknown = is_capital(written(parts.lower)) and not reader.knows(head(parts.lower))
    if is_unknown or text_of(parts.lower) == "0":
        raise ReadError("this norm is not understood", parts)
    order = reader.term(parts.lower)
    if order.shape == SCALAR:
        return notation.p_norm(vector, fitting.scalar(reader, order))
    form = fitting.product(reader, [build.transpose(vector), order, vector])
    return Named(r"\|#0\|_{#1}", (vector, order), build.sqrt(form))


def _indicator(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    if name.lower is not None and relations.is_event(name.lower):
        event, outer = name.lower, replace(name, lower=None)
    elif (group := cursor.brackets()) and relations.is_event(group.body) and not name.lower:
        event, outer = cursor.take_brackets()
    else:
        return None
    return apply_scripts(reader, _indicating(reader, relations.statement(reader, event)), outer)


def _indicating(reader: Reader, event: Term) -> Term:
    """Like a scalar function, the indicator of an inequality acts entry by entry."""
    match unfold(event):
        case Apply(Op.LT | Op.LE as op, sides) if sides[0].shape != SCALAR:
            if not reader.choose(Choice.INDICATOR):
                i, j = reader.fresh("i"), reader.fresh("j")
                array = build.indicator(apply(op, *(build.entry(side, i, j) for side in sides)))
                for index, size in zip((j, i), sides[0].shape[::-1], strict=True):
                    line = build.transpose(array)
                    array = line if size == UNIT else build.stack(index, size, line)
                return Named(r"\mathbb{1}[#0]", (event,), array)
    return build.indicator(event)


def _sizes(reader: Reader, name: Scripted) -> list[Size]:
    r"""The sizes in `I_n` or `0_{m \times n}`; with no subscript, one size that fits."""
    if name.lower is None:
        return [reader.guesses.size(f"{reader.place(name)} size")]
    return [sets.size(reader, node) for node in sets.dimensions(name.lower)]


def identity(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    if (indicator := _indicator(reader, name, cursor)) is not None:
        return indicator
    group = cursor.brackets(("(",))
    is_call = group and (is_atom(group.body) or len(parts_of(group.body, *LISTS)) > 1)
    letters = mentions(name.lower) if name.lower else set()
    is_sized = all(reader.knows(letter) or letter in _SIZE_LETTERS for letter in letters)
    are_indices = not is_sized or any(map(reader.local, letters))
    if are_indices and len(letters) == 2 and letters <= set("ijkl") and not is_call:
        reader.doubt(f"`{written(name)}` is an entry of the identity", opaque=True)
        return _kronecker_delta(reader, name)
    if is_call or name.primes or not is_sized:
        return None
    if not reader.guesses.has_matrices:
        reader.guesses.has_matrices = True
        if reader.guessed:
            raise Retry
    return apply_scripts(reader, build.identity(_sizes(reader, name)[0]), replace(name, lower=None))


def is_array(reader: Reader, parts: Scripted, cursor: Cursor) -> bool:
    r"""Whether a plain digit is used as in `1_n`, `1^T x` or `1\{x > 0\}`."""
    group = cursor.brackets()
    is_transposed = text_of(parts.upper) in TRANSPOSES
    return bool(parts.lower or is_transposed or (group and relations.is_event(group.body)))


def constant_array(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    is_zero = text_of(name.base) == BOLD + "0"
    if not is_zero and (indicator := _indicator(reader, name, cursor)) is not None:
        return indicator
    group = cursor.brackets(("(",))
    if group and is_atom(group.body) and not is_zero:
        raise ReadError("the indicator of a set is not understood", name)
    rows, *others = _sizes(reader, name)
    columns = others[0] if others else UNIT
    if is_zero and name.lower is None:
        columns = reader.guesses.size(reader.place(name) + ZERO_WIDTH)
    array = (build.zeros if is_zero else build.ones)(Shape(rows, columns))
    return apply_scripts(reader, array, replace(name, lower=None))


def delta(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    return _kronecker_delta(reader, name) if text_of(name.base) == r"\delta" else None


def _kronecker_delta(reader: Reader, name: Scripted) -> Term | None:
    pieces = index_pieces(name.lower) if name.lower else ()
    if len(pieces) != 2:
        return None
    left, right = (fitting.scalar(reader, reader.term(piece)) for piece in pieces)
    return apply_scripts(reader, notation.kronecker_delta(left, right), replace(name, lower=None))
