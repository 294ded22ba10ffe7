"""What subscripts, superscripts and primes do to a term: entries, powers, transposes."""

from collections.abc import Sequence
from dataclasses import replace

from derive.interpret import fitting
from derive.interpret.guesses import Choice, Rank, core_letter, is_capital
from derive.interpret.magnitude import within_limit
from derive.interpret.reader import Bounds, Reader
from derive.read.alphabet import TRANSPOSES, is_word, spaced, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Command,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    factors_of,
    parts_of,
    remembered,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.build import MINUS_ONE, ONE
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Size
from derive.terms.term import Number, Symbol, Term
from derive.terms.walk import apply, as_size

_RATES = spaced(r"\gamma \rho \lambda \alpha \delta r q")  # raised to a horizon T


@remembered
def index_pieces(lower: Node) -> tuple[Node, ...]:
    """The indices in `A_{i,j}`, `A_{ij}` or `A_{12}`; a lone one is a piece too."""
    listed = parts_of(lower, Level.COMMA)
    if len(listed) > 1:
        return listed
    if isinstance(lower, Numeral) and len(lower.text) == 2 and lower.text.isdigit():
        return tuple(replace(lower, text=digit) for digit in lower.text)
    return factors_of(lower)


def is_label(upper: Node | None) -> bool:
    r"""Whether a superscript is part of a name, as in `w^*` or `\beta^{ridge}`."""
    if isinstance(upper, Run):
        word = written(upper)
        is_spoken = len(word) > 2 and (word.isupper() or not set(word).isdisjoint("aeo"))
        return word.isalpha() and (is_spoken or word in ("ML", "LS", "ls"))
    return text_of(upper) == "*" or is_word(text_of(upper))


def index(reader: Reader, node: Node, bounds: Bounds) -> Term:
    """An index into a range. A letter that has no range of its own yet takes this one."""
    term = fitting.scalar(reader, reader.term(node))
    if term in reader.ranges and reader.ranges[term] is None:
        reader.ranges[term] = bounds
    elif isinstance(term, Symbol) and term in reader.guessed and term not in bounds[1].free:
        reader.free_indices.setdefault(term, bounds)
    own = reader.ranges.get(term) or reader.free_indices.get(term)
    if own and own[0] == bounds[0] and (last := as_size(own[1])) and (end := as_size(bounds[1])):
        fitting.agree(reader, reader.guesses.long_enough_for(last), end)
    if reader.guessed or reader.scope.invented:
        _note_reach(reader, own or (term, term), bounds)
    return term


def _note_reach(reader: Reader, used: Bounds, bounds: Bounds) -> None:
    """A size that is open, or that was taken from one range, has to fit the next."""
    if used == bounds or (last := as_size(used[1])) is None or (size := as_size(bounds[1])) is None:
        return
    if last.constant and reader.guesses.open_in(size):
        reader.shown[size] = max(last.constant, reader.shown.get(size, 0))
    if not reader.guessed and not reader.guesses.revised:
        return
    if ((last - size).constant or 0) > 0:
        reader.guesses.lengthen(size, last)
        reader.doubt("an index runs past the size that was guessed", opaque=True)
    if used[0] == build.ZERO and bounds[0] == ONE:
        reader.doubt("entries are counted from 1", opaque=True)


def counting_to(size: Size) -> Bounds:
    return ONE, build.size_term(size)


def select(reader: Reader, term: Term, pieces: Sequence[Node]) -> Term:
    """An entry, a row, a column or an order statistic."""
    rows, columns = term.shape
    if term.shape == SCALAR:
        raise ReadError("a subscript on a scalar is not understood", pieces[0])
    if len(pieces) == 2 and (UNIT not in term.shape or any(isinstance(p, Sign) for p in pieces)):
        if not isinstance(pieces[0], Sign):
            term = build.row(term, index(reader, pieces[0], counting_to(rows)))
        if not isinstance(pieces[1], Sign):
            term = build.column(term, index(reader, pieces[1], counting_to(columns)))
        return term
    if UNIT not in term.shape:
        raise ReadError("a matrix takes two indices, as in `A_{ij}` or `A_{i,:}`", pieces[0])
    if len(pieces) > 1:
        raise ReadError("a vector takes one index", pieces[0])
    if written(pieces[0]).startswith("(") and columns == UNIT:
        term = apply(Op.SORTED, term)
    position = index(reader, pieces[0], counting_to(rows * columns))
    return build.entry(term, position, position)


def pieces_for(term: Term, lower: Node) -> Sequence[Node]:
    """`x_{12}` and `x_{2k}` hold one index if `x` is a vector, and two if it is a matrix."""
    is_one = UNIT in term.shape and isinstance(factors_of(lower)[0], Numeral)
    return (lower,) if is_one else index_pieces(lower)


def apply_scripts(reader: Reader, term: Term, scripts: Scripted) -> Term:
    if scripts.lower is None and not scripts.primes:
        return term if scripts.upper is None else raised(reader, term, scripts.upper)
    if _acts_before_indices(reader, term, scripts):
        term = apply_scripts(reader, term, replace(scripts, lower=None))
        scripts = replace(scripts, upper=None, primes=0)
    if text_of(scripts.lower) == "+":
        term = apply(Op.MAXIMUM, term, build.ZERO)
    elif scripts.lower is not None:
        if term.shape == SCALAR:
            count = len(index_pieces(scripts.lower))
            fitting.widen(reader, term, Rank.MATRIX if count == 2 else None)
        term = select(reader, term, pieces_for(term, scripts.lower))
        if term.shape == SCALAR and scripts.upper and _transposes(reader, term, scripts.upper):
            reader.doubt("an entry is transposed, though it is a scalar", opaque=True)
    for _ in range(scripts.primes):
        term = _primed(reader, term, scripts)
    return term if scripts.upper is None else raised(reader, term, scripts.upper)


def _acts_before_indices(reader: Reader, term: Term, scripts: Scripted) -> bool:
    """`A^{-1}_{ij}` and `A^T_{ij}` are entries of the inverse and of the transpose."""
    if scripts.lower is None or scripts.upper is None or UNIT in term.shape:
        return False
    mark = written(scripts.upper)
    is_entry = not any(isinstance(piece, Sign) for piece in index_pieces(scripts.lower))
    if mark == "-1" and is_entry and term.shape.is_square:
        return (scripts.upper.start < scripts.lower.start) != reader.choose(Choice.ENTRY)
    if mark in TRANSPOSES:
        return is_entry and not reader.knows(mark)
    return mark in (r"\dagger", "+", "-T", r"-\top") or (mark == "-1" and not is_entry)


def _primed(reader: Reader, term: Term, place: Node) -> Term:
    if term.shape != SCALAR:
        return build.transpose(term)
    variables = [symbol for symbol in term.free if symbol.name == "x"] or list(term.free)
    if len(variables) == 1 and variables[0].shape == SCALAR and variables[0] != term:
        if len(term.free) > 1:
            reader.doubt("the prime is a derivative in x")
        return build.derivative(term, variables[0])
    if any(symbol.shape != SCALAR for symbol in term.free):
        return term
    if any(is_capital(key) for key in fitting.open_names(reader, term)):
        fitting.widen(reader, term)
    raise ReadError("this prime names no variable to differentiate in", place)


def _transposes(reader: Reader, term: Term, mark: Node) -> bool:
    text = unbolded(text_of(mark))
    if text == r"\top":
        return True
    if term.shape != SCALAR:
        return text == "T" or (text == "t" and not reader.knows("t") and not term.shape.is_square)
    keys = fitting.open_names(reader, term)
    is_open = any(reader.guesses.rank(k) is None and core_letter(k) not in _RATES for k in keys)
    is_horizon = reader.knows("T") or Symbol("T") in reader.guessed
    return text == "T" and (is_open or not is_horizon)


def raised(reader: Reader, term: Term, upper: Node) -> Term:
    """A superscript: a transpose, an inverse or a power."""
    match upper:
        case Numeral():
            return power(reader, term, reader.term(upper), upper)
        case Name() if _transposes(reader, term, upper):
            fitting.widen(reader, term)
            return build.transpose(term)
        case Command(name="-", args=(mark,)) if _transposes(reader, term, mark):
            return build.transpose(build.inverse(fitting.square(reader, term)))
        case Name(text=r"\dagger") | Sign(text="+"):
            if isinstance(upper, Name):
                fitting.widen(reader, term, Rank.MATRIX)
            elif UNIT in term.shape:
                return apply(Op.MAXIMUM, term, build.ZERO)
            return apply(Op.PSEUDO_INVERSE, term)
        case Run(factors=(Sign(text=r"\odot"), *rest)):
            return fitting.entrywise(reader, Op.POWER, term, reader.term(run_of(tuple(rest))))
    is_named = is_label(upper) and term != notation.E and not _all_known(reader, upper)
    if isinstance(upper, Sign) or is_named:
        raise ReadError(f"the superscript `{written(upper)}` is not understood", upper)
    return power(reader, term, reader.term(upper), upper)


def _all_known(reader: Reader, upper: Node) -> bool:
    names = (unbolded(written(scripted(factor).base)) for factor in factors_of(upper))
    return all(reader.knows(name) for name in names)


def power(reader: Reader, base: Term, exponent: Term, place: Node) -> Term:
    if base == notation.E:
        return exponential(reader, exponent)
    if base.shape == SCALAR and exponent.shape == SCALAR:
        fitting.scalar(reader, exponent)
        if exponent == MINUS_ONE and _looks_like_matrix(reader, base):
            fitting.widen(reader, base, Rank.MATRIX)
        return within_limit(build.power(base, exponent), place)
    if base.shape == SCALAR:
        return build.power(base, exponent)
    fitting.scalar(reader, exponent)
    if base.shape.columns != UNIT:
        fitting.agree(reader, *base.shape)
    if exponent == MINUS_ONE:
        fitting.agree(reader, *base.shape)
        return build.inverse(base)
    if base.shape.is_square:
        return apply(Op.MATRIX_POWER, base, exponent)
    if reader.is_guessing or not isinstance(exponent, Number):
        reader.doubt("a power of a vector is taken entry by entry", opaque=True)
    return build.power(base, exponent)


def exponential(reader: Reader, term: Term) -> Term:
    if term.shape.is_square and term.shape != SCALAR:
        reader.doubt("the exponential of a matrix is taken entry by entry")
    return build.exp(term)


def _looks_like_matrix(reader: Reader, term: Term) -> bool:
    keys = fitting.open_names(reader, term)
    return bool(keys) and all(is_capital(key) and core_letter(key) != "N" for key in keys)
