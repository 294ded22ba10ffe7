"""What describes the law of a random symbol: `f_X`, `F_X`, `M_X`, `G_X`, skewness, kurtosis."""

from collections.abc import Callable

from derive.interpret import fitting
from derive.interpret.naming.keys import LISTS
from derive.interpret.naming.survey import mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.probability import averages, laws
from derive.interpret.probability.density_calls import RANDOM_CAPITALS
from derive.interpret.reader import Reader
from derive.read.errors import ReadError
from derive.read.syntax import Node, Scripted, head, parts_of, text_of, written
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import apply, substitute

_OF_SCALARS: dict[str, tuple[str, Callable[[Symbol, Term], Term]]] = {
    "F": ("distribution", lambda x, at: apply(Op.PROBABILITY, build.le(x, at))),
    "M": ("moment-generating", lambda x, at: build.expectation(build.exp(build.mul(at, x)))),
    "G": ("probability-generating", lambda x, at: build.expectation(build.power(at, x))),
}
LETTERS = ("f", *_OF_SCALARS)
STANDARD_MOMENTS = {"Skew": 3, "Kurt": 4}


def random_symbol(reader: Reader, node: Node | None, may_guess: bool = False) -> Symbol | None:
    if node is None or not text_of(node).isupper():
        return None
    if not reader.knows(written(node)) and not (may_guess and text_of(node) in RANDOM_CAPITALS):
        return None
    term = averages.random_term(reader, node) if may_guess else reader.term(node)
    return term if isinstance(term, Symbol) and term in reader.givens.random_symbols else None


def given_law(reader: Reader, symbol: Symbol) -> Term | None:
    """The law that the givens state, where it is conditional on nothing."""
    for fact in reversed(reader.givens.facts):
        match fact:
            case Apply(Op.HAS_LAW, (subject, law)) if subject == symbol:
                return law
    return None


def function(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets(("(",))
    if name.lower is None or group is None or name.upper:
        return None
    letter = head(name)
    # In a regression, `M_X (y - e)` is a product of matrices.
    may_guess = letter == "M" and (text_of(group.body) == "0" or "t" in mentions(group))
    symbol = random_symbol(reader, name.lower, may_guess)
    if symbol is None or len(parts_of(group.body, *LISTS)) > 1:
        return None
    law = given_law(reader, symbol)
    is_defined = symbol.shape == SCALAR or (letter == "f" and not name.primes)
    if not is_defined or (law is None and letter != "M"):
        return None
    inside, outer = cursor.take_brackets()
    point = fitting.shaped(reader, reader.term(inside), symbol.shape)
    if reader.givens.randomness(point) and letter != "f":
        raise ReadError("a random argument would be averaged over here", inside)
    variable = reader.fresh("u", symbol.shape)
    body: Term
    if letter == "f" and law is not None:
        words, body = "density", apply(Op.DENSITY, law, variable)
    else:
        words, at = _OF_SCALARS[letter]
        body = at(symbol, variable)
    if law is not None and letter in "fF":
        laws.within_support(reader, law, point, name, group)
    for _ in range(name.primes):
        body = build.derivative(body, variable)
    reader.doubt(
        f"`{letter}_{symbol.name}` is the {words} function of `{symbol.name}`", opaque=True
    )
    term = Named(f"{written(name)}(#0)", (point,), substitute(body, {variable: point}))
    return apply_scripts(reader, term, outer)


def standard_moment(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets(("(", "["))
    symbol = random_symbol(reader, group.body, may_guess=True) if group else None
    if symbol is None or symbol.shape != SCALAR or name.lower or name.upper:
        return None
    _, outer = cursor.take_brackets()
    order = STANDARD_MOMENTS[head(name)]
    reader.doubt(f"`{head(name)}` is the standardised moment of order {order}", opaque=True)
    central = build.power(build.sub(symbol, build.expectation(symbol)), build.number(order))
    scale = build.power(notation.variance(symbol), build.number(order, 2))
    term = Named(f"{head(name)}(#0)", (symbol,), build.div(build.expectation(central), scale))
    return apply_scripts(reader, term, outer)
