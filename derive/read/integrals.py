"""An integral, wherever its author has put the differential."""

from dataclasses import replace

from derive.read.alphabet import is_name
from derive.read.errors import ReadError
from derive.read.expressions import Parser
from derive.read.signs import DIFFERENTIALS, outer_positions
from derive.read.stream import END, ends_term
from derive.read.syntax import (
    Command,
    Integral,
    Level,
    Name,
    Node,
    Numeral,
    factors_of,
    run_of,
    text_of,
)

_NO_DIFFERENTIAL = "this integral has no differential such as `dx`"


def integral(parser: Parser) -> Node:
    token, depth = parser.take(), parser.depth
    sign = parser.scripts(Name(token.start, token.end, token.text))
    _unbrace_integrand(parser)
    is_fraction = (parser.text, parser.peek(1)) == (r"\frac", "{")
    if is_fraction and not parser.has_differentials(1, parser.position):
        return _of_fraction(parser, sign)
    parser.open_integrals += 1
    body = None if parser.at_differential() else parser.expression(Level.SUM)
    found = parser.at_differential()
    parser.open_integrals -= 1
    if not found:
        raise ReadError(_NO_DIFFERENTIAL, token)
    parser.take()
    variable = parser.scripts(parser.atom())
    body = body or _after_differential(parser, Numeral(token.start, token.end, "1"))
    node = Integral(token.start, max(variable.end, body.end), sign, body, variable)
    while isinstance(sign, Name) and _has_spare_differential(parser):
        parser.descend()
        parser.take()
        variable = parser.scripts(parser.atom())
        node = Integral(token.start, variable.end, sign, node, variable)
    parser.depth = depth
    return node


def _has_spare_differential(parser: Parser) -> bool:
    r"""In `\int f dx dy` one sign stands for two."""
    return parser.text in DIFFERENTIALS and not parser.open_integrals and is_name(parser.peek(1))


def _after_differential(parser: Parser, one: Node) -> Node:
    r"""The integrand of `\int dx / x`, `\int dx f(x)` or `\int dx`."""
    if parser.text == "/":
        parser.take()
        below = parser.run()
        return Command(below.start, below.end, r"\frac", (one, below))
    is_over = ends_term(parser.text) or parser.text == END or parser.at_differential()
    return one if is_over else parser.run()


def _unbrace_integrand(parser: Parser) -> None:
    r"""`\int{f(x) dx}` has its differential inside the braces."""
    if parser.text != "{":
        return
    first = parser.position
    parser.take()
    inside, last = parser.up_to_closing(), parser.position
    if outer_positions(inside[:-1], DIFFERENTIALS) and not parser.has_differentials(1, last + 1):
        del parser.tokens[last], parser.tokens[first]
    parser.go_back(first)


def _of_fraction(parser: Parser, sign: Node) -> Node:
    r"""`\int \frac{g dx}{f}`."""
    fraction = parser.atom()
    assert isinstance(fraction, Command)
    *rest, variable = factors_of(fraction.args[0])
    if not rest or text_of(mark := rest.pop()) not in DIFFERENTIALS:
        raise ReadError(_NO_DIFFERENTIAL, sign)
    above = run_of(tuple(rest)) if rest else Numeral(mark.start, mark.end, "1")
    body = replace(fraction, args=(above, fraction.args[1]))
    return Integral(sign.start, fraction.end, sign, body, variable)
