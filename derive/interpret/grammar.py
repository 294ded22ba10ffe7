"""From a node to a term: sums, brackets and fractions, and single factors."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from derive.interpret import fitting, relations
from derive.interpret.magnitude import within_limit
from derive.interpret.naming import names, opaque, usage
from derive.interpret.naming.built_ins import built_in
from derive.interpret.naming.keys import LISTS
from derive.interpret.notation import (
    arrays,
    derivatives,
    dots,
    extremes,
    functions,
    integrals,
    operators,
    products,
)
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.grids import grid_term
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.probability import averages
from derive.interpret.reader import Grammar, Reader
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import ACCENTS, BOLD, is_name, is_word
from derive.read.errors import Fault, ReadError
from derive.read.signs import BIG_OPERATORS
from derive.read.syntax import (
    Chain,
    Command,
    Grid,
    Group,
    Integral,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    Unparsed,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Named, Number, Term
from derive.terms.walk import apply

_PLAIN_BRACKETS = {("(", ")"), ("[", "]"), ("{", "}"), (r"\{", r"\}"), (r"\left.", r"\right.")}
_EXTREMES = frozenset(extremes.EXTREMES)


def term(reader: Reader, node: Node) -> Term:
    match node:
        case Name():
            return names.plain(reader, node) or factor(reader, Cursor((node,)))
        case Numeral():
            return _number(node.text)
        case Run():
            return products.run(reader, Cursor(node.factors))
        case Chain() if node.level is Level.SUM:
            return _sum(reader, node)
        case Command(name="-", args=(operand,)):
            return build.neg(reader.term(operand))
        case Command(name="+", args=(operand,)):
            return reader.term(operand)
        case Unparsed():
            raise ReadError(node.cause, node)
        case Chain() | Sign():
            raise ReadError(f"`{written(node)}` stands where a term is expected", node)
    return factor(reader, Cursor((node,)))


@lru_cache(maxsize=256)
def _number(text: str) -> Term:
    return Number(Fraction(text))


def _sum(reader: Reader, node: Chain) -> Term:
    items = list(zip(("+", *node.signs), node.parts, strict=True))
    series: list[Term] = []
    if any(map(_may_reach_on, node.parts)):
        series, items = dots.series(reader, extremes.regrouped(reader, items))
    terms = [reader.term(n) if sign == "+" else build.neg(reader.term(n)) for sign, n in items]
    return fitting.total(reader, [*series, *terms])


def _may_reach_on(node: Node) -> bool:
    """Whether a term of a sum has dots or an optimum, which take in the terms beside them."""
    return dots.is_gap(node) or (
        isinstance(node, Run) and not _EXTREMES.isdisjoint(map(head, node.factors))
    )


def factor(reader: Reader, cursor: Cursor) -> Term:
    """The next factor, with all that it applies to. What cannot be read is left opaque."""
    start = cursor.position
    try:
        return _factor(reader, cursor)
    except ReadError as error:
        if error.reason != Fault.UNREADABLE or not reader.is_lenient:
            raise
        if cursor.position == start + 1 and cursor.peek() is not None:
            _take_operand(cursor, cursor.factors[start])
        piece = run_of(cursor.factors[start : cursor.position])
        with reader.inside(written(piece)):  # a definition that cannot be read is just a name
            return opaque.unread(reader, piece, error.message)


def _take_operand(cursor: Cursor, unread: Node) -> None:
    """What an unread function or operator acts on is part of it, and no factor of its own."""
    text = head(unread)
    is_operator = derivatives.is_derivative(unread) or (text != "" and not is_name(text))
    if text in BIG_OPERATORS or is_operator:
        cursor.take_rest()
    elif text and cursor.brackets():
        cursor.take()
    elif is_word(text) or text in FUNCTION_WORDS:
        cursor.take_rest()


def _factor(reader: Reader, cursor: Cursor) -> Term:
    node = cursor.take()
    if isinstance(node, Name) and not cursor.brackets() and (symbol := names.plain(reader, node)):
        return symbol
    if isinstance(node, Group) and node.opening == "(":
        return _group(reader, node)
    parts = scripted(node)
    if isinstance(parts.base, Name):
        return _named(reader, parts, cursor)
    is_accented = isinstance(parts.base, Command) and parts.base.name in ACCENTS
    if is_accented and (found := names.known(reader, parts, cursor)):
        return found
    if derivatives.is_derivative(node):
        return derivatives.leibniz(reader, node, cursor)
    if arrays.is_norm(parts.base):
        return arrays.norm(reader, parts)
    if operators.is_evaluation(parts):
        return operators.evaluated(reader, parts)
    if text_of(parts.base) in ("0", "1") and arrays.is_array(reader, parts, cursor):
        bold = Name(node.start, node.end, BOLD + text_of(parts.base))
        return arrays.constant_array(reader, replace(parts, base=bold), cursor)
    if isinstance(parts.base, Group) and parts.base.opening == r"\langle":
        if len(parts_of(parts.base.body, *LISTS)) == 1:
            return averages.angle_brackets(reader, parts, parts.base.body)
        parts = replace(parts, lower=None) if text_of(parts.lower) == "F" else parts
    return apply_scripts(reader, _atom(reader, parts.base), parts)


def _named(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    """What a given says comes first, then the built-in meaning, and last a guess."""
    found = names.known(reader, name, cursor)
    if found is None and not usage.hides_built_in(reader, name, cursor):
        found = built_in(reader, name, cursor)
    return found or opaque.call(reader, name, cursor) or usage.guessed(reader, name, cursor)


def _atom(reader: Reader, node: Node) -> Term:
    match node:
        case Group():
            return _group(reader, node)
        case Command(name=name) if name not in ("+", "-"):
            return _command(reader, node)
        case Grid():
            return grid_term(reader, node)
        case Integral():
            return integrals.integral(reader, node)
    return reader.term(node)


def _group(reader: Reader, group: Group) -> Term:
    body, items = group.body, parts_of(group.body, Level.COMMA)
    match group.opening, group.closing:
        case "(", ")" if len(items) == 1:
            return reader.term(body)
        case r"\left|", r"\right|":
            return arrays.between_bars(reader, reader.term(body))
        case r"\lfloor", r"\rfloor":
            return apply(Op.FLOOR, reader.term(body))
        case r"\lceil", r"\rceil":
            return notation.ceiling(reader.term(body))
        case r"\langle", r"\rangle" if len(items) == 2:
            pair = [reader.term(item) for item in items]
            fitting.widen(reader, pair[0])
            return notation.inner_product(*fitting.alike(reader, pair))
        case r"\{", r"\right." if isinstance(body, Grid):
            return grid_term(reader, replace(body, environment="cases"))
        case "[", "]" if relations.is_event(body):
            return build.indicator(relations.statement(reader, body))
        case ("(", ")") | ("[", "]") if len(items) > 1:
            return dots.row_of(reader, items)
        case "{", "}" if isinstance(body, Chain):
            reader.doubt("braces, which do not show, group a sum", opaque=True)
            return reader.term(body)
        case brackets if brackets in _PLAIN_BRACKETS:
            return reader.term(body)
    raise ReadError(f"`{group.opening}` and `{group.closing}` enclose no term", group)


def _command(reader: Reader, node: Command) -> Term:
    if node.name == "!!":
        return functions.double_factorial(reader, node.args[0])
    if node.name not in (r"\frac", r"\sqrt", r"\binom", "!"):
        raise ReadError(f"`{written(node)}` has not been defined", node)
    first, *others = map(reader.term, node.args)
    if node.name == r"\frac":
        return products.quotient(reader, first, others[0], node)
    if node.name == r"\binom":
        return apply(Op.BINOMIAL, fitting.scalar(reader, first), fitting.scalar(reader, others[0]))
    if node.name == "!":
        return within_limit(notation.factorial(fitting.scalar(reader, first)), node)
    exponent = build.div(build.ONE, others[0]) if others else build.HALF
    if first.shape != SCALAR and reader.guessed:
        fitting.scalar(reader, first)
    if first.shape.is_square and first.shape != SCALAR:
        reader.doubt("the root of a matrix is taken entry by entry")
    if others and isinstance(others[0], Number) and others[0].value % 2 == 1:
        root = build.mul(apply(Op.SIGN, first), build.power(notation.absolute(first), exponent))
        return Named(r"\sqrt[#1]{#0}", (first, others[0]), root)
    return build.power(first, exponent)


GRAMMAR = Grammar(term, factor)
