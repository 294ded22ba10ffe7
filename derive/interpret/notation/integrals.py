"""Integrals: between bounds, over the whole line, or over a region that is only named."""

from derive.interpret import fitting, spaces
from derive.interpret.naming.survey import mentions
from derive.interpret.notation.operators import check_laws, real_variable
from derive.interpret.probability.density_calls import calls_in, key_of
from derive.interpret.probability.model import Measure, Space
from derive.interpret.reader import Reader
from derive.interpret.stating import sets
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Integral,
    Level,
    Node,
    Scripted,
    descendants,
    head,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import INFINITY
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import bind, operations

_REALS = r"\mathbb{R}"
_WHOLE_LINE = (sets.MINUS_INFINITY, INFINITY)
_SUBSTITUTES = frozenset("utzxyvw")


def integral(reader: Reader, node: Integral) -> Term:
    """With no bounds, an integral of a known density or kernel is taken over the whole line."""
    sign = scripted(node.sign)
    if isinstance(node.variable, Group):
        return _in_a_function(reader, node, sign)
    if sign.upper is not None and not (_is_endless(sign) and _has_density(reader, node)):
        variable, body = _integrand(reader, node, node.variable, SCALAR)
        return bind(Op.INTEGRAL, variable, body, *_limits(reader, sign, node))
    space = Space(Measure.WEIGHTED, node.variable, _region(sign, node.variable))
    variable, body = _integrand(reader, node, node.variable)
    template = rf"{written(sign)} #0 \, \mathrm{{d}}{written(node.variable)}"
    if variable.shape == SCALAR and not _has_density(reader, node):
        used = operations(body)
        if text_of(sign.lower) == _REALS:
            return bind(Op.INTEGRAL, variable, body, *_WHOLE_LINE)
        if sign.lower is None and Op.CALL not in used and used & {Op.DENSITY, Op.EXP}:
            reader.doubt(f"the integral in `{variable.name}` is over the whole line", opaque=True)
            return Named(template, (body,), bind(Op.INTEGRAL, variable, body, *_WHOLE_LINE))
    spaces.declare(reader, space, node.body)
    spaces.tie_parts(reader, node.variable, node.body, body)
    return Named(template, (body,), spaces.total(reader, space, variable, body))


def _integrand(
    reader: Reader, node: Integral, letter: Node, shape: Shape | None = None
) -> tuple[Symbol, Term]:
    with reader.binding({}):
        variable = real_variable(reader, letter, shape)
        body = reader.term(node.body)
    check_laws(reader, body, variable, node)
    return variable, body


def _is_endless(sign: Scripted) -> bool:
    ends = [written(end).lstrip("+") for end in (sign.lower, sign.upper) if end]
    return ends == [r"-\infty", r"\infty"]


def _has_density(reader: Reader, node: Integral) -> bool:
    arguments = (each for call in calls_in(reader, node.body) for each in call.arguments)
    return any(key_of(each.value) == key_of(node.variable) for each in arguments)


def _region(sign: Scripted, variable: Node) -> Node | None:
    """None for every value of the variable."""
    region = sign.lower
    if isinstance(region, Chain) and region.signs == (r"\in",):
        region = region.parts[1] if key_of(region.parts[0]) == key_of(variable) else region
    if region is None or sign.upper or key_of(region) == key_of(variable):
        return None
    return None if head(region) == _REALS and scripted(region).lower is None else region


def _limits(reader: Reader, sign: Scripted, node: Integral) -> tuple[Term, Term]:
    if sign.lower is None or sign.upper is None:
        raise ReadError("this integral needs both of its bounds", node)
    ends = (parts_of(end, Level.RELATION)[-1] for end in (sign.lower, sign.upper))
    low, high = (fitting.scalar(reader, reader.term(end)) for end in ends)
    return low, high


def _in_a_function(reader: Reader, node: Integral, sign: Scripted) -> Term:
    """`d(2u)` is `2 du`, between bounds for `u`."""
    assert isinstance(node.variable, Group)
    inside = node.variable.body
    letters = mentions(inside) & mentions(node.body) & _SUBSTITUTES
    if len(letters) != 1:
        raise ReadError("it is not clear which letter this integral runs over", node.variable)
    letter = next(part for part in descendants(inside) if key_of(part) in letters)
    reader.doubt(f"the bounds of the integral are values of `{written(letter)}`", opaque=True)
    with reader.binding({}):
        variable = real_variable(reader, letter, SCALAR)
        body, function = reader.term(node.body), fitting.scalar(reader, reader.term(inside))
    check_laws(reader, body, variable, node)
    low, high = _limits(reader, sign, node)
    integrand = build.mul(body, build.derivative(function, variable))
    return Named(
        r"\int_{#2}^{#3} #0 \, \mathrm{d}\left(#1\right)",
        (body, function, low, high),
        bind(Op.INTEGRAL, variable, integrand, low, high),
    )
