"""Elementary, special and matrix functions, norms, and the constants `I` and `1`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derive.interpret import dots, fitting, relations, sets
from derive.interpret.cursor import Cursor
from derive.interpret.guesses import ZERO_WIDTH, Choice, Rank, Retry, core_letter, is_capital
from derive.interpret.magnitude import within_limit
from derive.interpret.names import LISTS
from derive.interpret.reader import Reader
from derive.interpret.scripts import apply_scripts, exponential, index_pieces
from derive.interpret.survey import is_atom, mentions
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import BOLD, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Group,
    Integral,
    Level,
    Name,
    Node,
    Numeral,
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
from derive.terms.shapes import result_shape
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Term
from derive.terms.walk import apply, substitute

_OPERATORS = frozenset({r"\sum", r"\prod", r"\nabla", r"\partial"})
_SIZE_LETTERS = frozenset("dkmnpqrvCDKMNT")
_INVERSES = {
    "sin": "arcsin",
    "cos": "arccos",
    "tan": "arctan",
    "tanh": "artanh",
    "erf": "erfinv",
    r"\Phi": "probit",
}


def _diag(reader: Reader, term: Term) -> Term:
    fitting.widen(reader, term)
    if term.shape == SCALAR:
        return term
    if UNIT in term.shape:
        return apply(
            Op.DIAGONAL_MATRIX, term if term.shape.columns == UNIT else build.transpose(term)
        )
    result_shape(Op.TRACE, [fitting.square(reader, term).shape])
    return notation.diagonal_of(term)


def _of_array(op: Op, reader: Reader, term: Term) -> Term:
    fitting.widen(reader, term)
    return apply(op, term)


def _entrywise(function: Callable[[Term], Term], reader: Reader, term: Term) -> Term:
    if reader.guessed and term.shape.columns != UNIT:
        fitting.scalar(reader, term)
    return function(term)


def _pooled(name: str, reader: Reader, term: Term) -> Term:
    fitting.widen(reader, term, Rank.VECTOR)
    if UNIT not in term.shape:
        reader.doubt(f"`{name}` of a matrix runs over all of its entries", opaque=True)
    return notation.derived(name, term)


_PRIMITIVES = {
    "log": Op.LOG,
    "sin": Op.SIN,
    "cos": Op.COS,
    "arcsin": Op.ARCSIN,
    "arctan": Op.ARCTAN,
    "sign": Op.SIGN,
    "abs": Op.ABS,
    "floor": Op.FLOOR,
    r"\Gamma": Op.GAMMA,
    r"\Phi": Op.NORMAL_CDF,
    "probit": Op.NORMAL_QUANTILE,
}
_OF_MATRICES: dict[str, Callable[[Reader, Term], Term]] = {
    "tr": lambda reader, term: build.trace(fitting.square(reader, term)),
    "det": lambda reader, term: build.determinant(fitting.square(reader, term)),
    "logdet": lambda reader, term: build.log(build.determinant(fitting.square(reader, term))),
    "rank": partial(_of_array, Op.RANK),
    "vec": partial(_of_array, Op.VEC),
    "sort": partial(_of_array, Op.SORTED),
    "diag": _diag,
}
OF_ONE_ARGUMENT: dict[str, Callable[[Reader, Term], Term]] = {
    **{n: partial(_entrywise, partial(notation.derived, n)) for n in notation.DERIVED_FUNCTIONS},
    **{name: partial(_entrywise, partial(apply, op)) for name, op in _PRIMITIVES.items()},
    **{name: partial(_pooled, name) for name in ("softmax", "logsumexp")},
    **_OF_MATRICES,
    "sqrt": partial(_entrywise, build.sqrt),
    "exp": exponential,
}


def ends_argument(reader: Reader, node: Node) -> bool:
    """Whether a function without brackets stops before this factor."""
    text = head(node)
    is_function = text in FUNCTION_WORDS and not reader.knows(text)
    return is_function or text in _OPERATORS or isinstance(node, Sign | Integral)


def unbracketed(reader: Reader, cursor: Cursor, takes_all: bool) -> Term:
    r"""The argument in `\log 2\pi` or `\log x_i`: up to the next sign, function or bracket."""
    first = cursor.peek()
    if first is None or isinstance(first, Sign):
        raise ReadError("this function has no argument", cursor.factors[cursor.position - 1])
    factors = [reader.factor(cursor)]
    if text_of(first) == "1" and text_of(cursor.peek()) == "/":
        cursor.take()
        return build.div(build.ONE, reader.factor(cursor))
    while cursor.peek() is not None and not ends_argument(reader, cursor.rest[0]):
        is_simple = isinstance(scripted(cursor.rest[0]).base, Name) and head(first) != ""
        is_simple &= not isinstance(scripted(cursor.factors[cursor.position - 1]).base, Group)
        is_clear = is_simple and (takes_all or isinstance(first, Numeral))
        if not is_clear and is_simple == reader.choose(Choice.ARGUMENT):
            break
        factors.append(reader.factor(cursor))
    return fitting.product(reader, factors)


def of_one_argument(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    word = FUNCTION_WORDS.get(text_of(name.base), text_of(name.base))
    is_letter = word.startswith("\\")
    if is_letter and (name.lower or not cursor.brackets(("(", "["))):
        return None
    if is_letter and text_of(name.upper) in ("T", r"\top"):
        return None
    if name.upper is not None and written(name.upper) == "-1":
        if word not in _INVERSES:
            raise ReadError(f"the inverse of `{word}` is not known", name)
        word, name = _INVERSES[word], replace(name, upper=None)
    if (
        word == "diag"
        and (group := cursor.brackets())
        and len(parts_of(group.body, Level.COMMA)) > 1
    ):
        inside, outer = cursor.take_brackets()
        return apply_scripts(reader, diagonal(reader, parts_of(inside, Level.COMMA)), outer)
    argument, outer = _argument(reader, word, cursor)
    variable = reader.fresh("u") if name.primes else None
    term = OF_ONE_ARGUMENT[word](reader, variable or argument)
    if variable is not None:
        for _ in range(name.primes):
            term = build.derivative(term, variable)
        term = substitute(term, {variable: fitting.scalar(reader, argument)})
    if word == "log" and name.lower is not None:
        term = notation.logarithm(argument, fitting.scalar(reader, reader.term(name.lower)))
        name = replace(name, lower=None)
    term = apply_scripts(reader, within_limit(term, name), replace(name, primes=0))
    return term if outer is None else apply_scripts(reader, term, outer)


def diagonal(reader: Reader, items: tuple[Node, ...]) -> Term:
    entries = dots.row_of(reader, items)
    if entries.shape.rows != UNIT:
        raise ReadError("`diag` of several matrices is not understood", items[0])
    return _diag(reader, entries)


def _argument(reader: Reader, word: str, cursor: Cursor) -> tuple[Term, Scripted | None]:
    r"""The argument, and the scripts on its brackets if they are the value's: `\log(x)^2`."""
    group = cursor.brackets()
    outer = scripted(cursor.rest[0]) if group else None
    if group is None or outer is None:
        return unbracketed(reader, cursor, word in _OF_MATRICES), None
    if text_of(outer.upper) in ("T", r"\top") and word in ("tr", "det", "exp", "log"):
        if cursor.peek(1) is not None and not reader.knows("T"):
            return reader.term(run_of(cursor.take_rest())), None
    if word == "log" and outer.upper is not None and not is_atom(group.body):
        is_inside = text_of(outer.upper) != "2"
        if is_inside != reader.choose(Choice.POWER):
            return reader.term(cursor.take()), None
    cursor.take()
    return reader.term(group.body), outer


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
    return notation.norm(term) if reader.choose(Choice.BARS) else notation.absolute(term)


_USUAL_MATRICES = frozenset({r"\Sigma", r"\Lambda", r"\Omega"})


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
    if text_of(parts.lower) == "0" or (
        is_capital(written(parts.lower)) and not reader.knows(head(parts.lower))
    ):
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
    return apply_scripts(reader, build.indicator(relations.statement(reader, event)), outer)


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
    if (
        is_call
        or name.primes
        or any(not reader.knows(n) and n not in _SIZE_LETTERS for n in letters)
    ):
        return None
    if not reader.guesses.has_matrices:
        reader.guesses.has_matrices = True
        if reader.guessed:
            raise Retry
    return apply_scripts(reader, build.identity(_sizes(reader, name)[0]), replace(name, lower=None))


def is_array(reader: Reader, parts: Scripted, cursor: Cursor) -> bool:
    r"""Whether a plain digit is used as in `1_n`, `1^T x` or `1\{x > 0\}`."""
    group = cursor.brackets()
    is_transposed = text_of(parts.upper) == r"\top" or text_of(parts.upper) == "T"
    return bool(parts.lower or is_transposed or (group and relations.is_event(group.body)))


def constant_array(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    is_zero = text_of(name.base) == BOLD + "0"
    if not is_zero and (indicator := _indicator(reader, name, cursor)) is not None:
        return indicator
    group = cursor.brackets(("(",))
    if group and is_atom(group.body) and not is_zero:
        raise ReadError("the indicator of a set is not understood", name)
    rows, *others = _sizes(reader, name)
    is_open = is_zero and name.lower is None
    columns = (
        others[0]
        if others
        else reader.guesses.size(reader.place(name) + ZERO_WIDTH)
        if is_open
        else UNIT
    )
    array = (build.zeros if is_zero else build.ones)(Shape(rows, columns))
    return apply_scripts(reader, array, replace(name, lower=None))


def beta(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets(("(",))
    if group is None or name.lower or name.upper or len(parts_of(group.body, Level.COMMA)) != 2:
        return None
    inside, outer = cursor.take_brackets()
    left, right = (fitting.scalar(reader, reader.term(n)) for n in parts_of(inside, Level.COMMA))
    return apply_scripts(reader, notation.beta(left, right), outer)


def delta(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    pieces = index_pieces(name.lower) if name.lower else ()
    if len(pieces) != 2 or text_of(name.base) != r"\delta":
        return None
    left, right = (fitting.scalar(reader, reader.term(piece)) for piece in pieces)
    return apply_scripts(reader, notation.kronecker_delta(left, right), replace(name, lower=None))


def polygamma(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    r"""`\psi(x)` of a declared scalar; of anything else it is some function."""
    group = cursor.brackets(("(",))
    if group is None or name.lower or (name.upper and not isinstance(name.upper, Group)):
        return None
    if not all(reader.knows(letter) for letter in mentions(group.body)):
        return None
    order = reader.term(name.upper) if name.upper else build.number(name.primes)
    inside, outer = cursor.take_brackets()
    reader.doubt(r"`\psi` is the digamma function")
    return apply_scripts(reader, apply(Op.POLYGAMMA, order, reader.term(inside)), outer)
