"""Elementary, special and matrix functions, norms, and the constants `I` and `1`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from derive.interpret import fitting
from derive.interpret.guesses import Choice, Rank
from derive.interpret.magnitude import within_limit
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.notation import dots, ranges
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts, exponential
from derive.interpret.reader import Reader
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import TRANSPOSES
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
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Named, Term
from derive.terms.walk import apply, bind, substitute

_OPERATORS = frozenset({r"\sum", r"\prod", r"\nabla", r"\partial"})
_DIMENSIONS = frozenset("pvdD")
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
        column = term if term.shape.columns == UNIT else build.transpose(term)
        return apply(Op.DIAGONAL_MATRIX, column)
    result_shape(Op.TRACE, [fitting.square(reader, term).shape])
    entries = notation.diagonal_of(term)
    return apply(Op.DIAGONAL_MATRIX, entries) if reader.choose(Choice.DIAGONAL) else entries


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


def _unbracketed(reader: Reader, cursor: Cursor) -> Term:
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
        is_clear = is_simple and isinstance(first, Numeral)
        if not is_clear and is_simple == reader.choose(Choice.ARGUMENT):
            break
        factors.append(reader.factor(cursor))
    divisor = cursor.peek(1) if text_of(cursor.peek()) == "/" else None
    if divisor and not ends_argument(reader, divisor) and reader.choose(Choice.ARGUMENT):
        cursor.take()
        below = fitting.scalar(reader, reader.factor(cursor))
        return build.div(fitting.product(reader, factors), below)
    return fitting.product(reader, factors)


def of_one_argument(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    word = FUNCTION_WORDS.get(text_of(name.base), text_of(name.base))
    is_letter = word.startswith("\\")
    if word == r"\Gamma" and text_of(name.lower) in _DIMENSIONS and cursor.brackets(("(",)):
        return _multivariate_gamma(reader, name, cursor)
    if is_letter and (name.lower or not cursor.brackets(("(", "["))):
        return None
    if is_letter and text_of(name.upper) in TRANSPOSES:
        return None
    if name.upper is not None and written(name.upper) == "-1":
        if word not in _INVERSES:
            raise ReadError(f"the inverse of `{word}` is not known", name)
        word, name = _INVERSES[word], replace(name, upper=None)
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


def _argument(reader: Reader, word: str, cursor: Cursor) -> tuple[Term, Scripted | None]:
    r"""The argument, and the scripts on its brackets if they are the value's: `\log(x)^2`."""
    group = cursor.brackets()
    outer = scripted(cursor.rest[0]) if group else None
    if group is None or outer is None:
        return _unbracketed(reader, cursor), None
    is_row = text_of(outer.upper) in TRANSPOSES and not reader.knows("T")
    if is_row and cursor.peek(1) is not None and word in ("tr", "det"):
        return reader.term(run_of(cursor.take_rest())), None
    if word == "diag" and len(items := parts_of(group.body, Level.COMMA)) > 1:
        cursor.take()
        entries = dots.row_of(reader, items)
        if entries.shape.rows != UNIT:
            raise ReadError("`diag` of several matrices is not understood", group)
        return entries, outer
    if word == "log" and outer.upper is not None and not is_row and not is_atom(group.body):
        is_inside = text_of(outer.upper) != "2"
        if is_inside != reader.choose(Choice.POWER):
            return reader.term(cursor.take()), None
    cursor.take()
    return reader.term(group.body), outer


def _multivariate_gamma(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    assert name.lower is not None
    inside, outer = cursor.take_brackets()
    size, point = ranges.bound(reader, name.lower), fitting.scalar(reader, reader.term(inside))
    reader.doubt(f"`{written(name)}` is the multivariate gamma function", opaque=True)
    index = notation.fresh("j", size, point)
    shifted = build.add(point, build.mul(build.HALF, build.sub(build.ONE, index)))
    product = bind(Op.PRODUCT, index, apply(Op.GAMMA, shifted), build.ONE, size)
    exponent = build.mul(build.number(1, 4), size, build.sub(size, build.ONE))
    term = Named(
        r"\Gamma_{#0}(#1)", (size, point), build.mul(build.power(build.PI, exponent), product)
    )
    return apply_scripts(
        reader, apply_scripts(reader, term, name.with_scripts(None, name.upper)), outer
    )


def double_factorial(reader: Reader, node: Node) -> Term:
    top = fitting.scalar(reader, reader.term(node))
    if not top.free.isdisjoint(reader.ranges):
        raise ReadError("`!!` is not understood under a sum", node)
    reader.doubt("`!!` is the double factorial of a whole number", opaque=True)
    half, quarter = build.mul(build.HALF, top), build.number(1, 4)
    oddness = build.mul(quarter, build.sub(build.ONE, build.power(build.MINUS_ONE, top)))
    constant = build.power(build.div(build.TWO, build.PI), oddness)
    value = build.mul(constant, build.power(build.TWO, half), notation.factorial(half))
    return Named("#0!!", (top,), value)


def beta(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets(("(",))
    if group is None or name.lower or name.upper or len(parts_of(group.body, Level.COMMA)) != 2:
        return None
    inside, outer = cursor.take_brackets()
    left, right = (fitting.scalar(reader, reader.term(n)) for n in parts_of(inside, Level.COMMA))
    return apply_scripts(reader, notation.beta(left, right), outer)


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
