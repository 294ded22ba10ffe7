"""Named laws, their densities, and the divergence between two of them."""

from collections.abc import Callable, Sequence
from functools import partial

from derive.interpret import fitting, sets
from derive.interpret.cursor import Cursor
from derive.interpret.guesses import Rank
from derive.interpret.reader import Reader, free_in
from derive.interpret.scripts import apply_scripts
from derive.interpret.words import LAW_WORDS
from derive.read.alphabet import unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Group,
    Level,
    Node,
    Scripted,
    factors_of,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute

_OF_SCALARS: dict[tuple[str, int], Callable[..., Term]] = {
    ("Uniform", 2): partial(apply, Op.UNIFORM_LAW),
    ("Bernoulli", 1): partial(apply, Op.BERNOULLI_LAW),
    ("Binomial", 2): partial(apply, Op.BINOMIAL_LAW),
    ("Poisson", 1): partial(apply, Op.POISSON_LAW),
    ("Geometric", 1): partial(apply, Op.GEOMETRIC_LAW),
    ("Exponential", 1): notation.exponential_law,
    ("Gamma", 2): partial(apply, Op.GAMMA_LAW),
    ("Beta", 2): partial(apply, Op.BETA_LAW),
    ("Laplace", 2): partial(apply, Op.LAPLACE_LAW),
    (r"\chi", 1): notation.chi_squared_law,
    ("t", 1): partial(apply, Op.STUDENT_LAW),
}


def _word(name: Scripted) -> str | None:
    text = text_of(name.base)
    if text == r"\chi":
        return text if text_of(name.upper) == "2" else None
    return text if text == "t" else LAW_WORDS.get(text)


def is_law(node: Node) -> bool:
    name, *rest = map(scripted, factors_of(node))
    return _word(name) is not None and (len(rest) == 1 or (not rest and name.lower is not None))


def law(reader: Reader, node: Node, shape: Shape | None = None) -> Term:
    """The law after `\\sim`. `shape` is that of a draw, where it is known already."""
    name, *rest = factors_of(node)
    group = rest[0] if len(rest) == 1 and isinstance(rest[0], Group) else None
    word, lower = _word(scripted(name)), scripted(name).lower
    if word is None or (rest and group is None) or (group is None and lower is None):
        raise ReadError(f"the law `{written(node)}` is not known", node)
    inside = group.body if group else lower
    assert inside is not None
    inside = parts_of(inside, Level.CONDITION, Level.SEMICOLON)[-1]
    return _built(reader, word, parts_of(inside, Level.COMMA), shape, node)


def _built(
    reader: Reader, word: str, nodes: Sequence[Node], shape: Shape | None, place: Node
) -> Term:
    if word == "Uniform" and len(nodes) == 1:
        return _uniform_on(reader, scripted(nodes[0]))
    terms = [reader.term(node) for node in nodes]
    if word == "Normal" and len(terms) == 2:
        return _normal(reader, terms[0], terms[1], shape)
    if word == "Wishart" and len(terms) == 2:
        return apply(
            Op.WISHART_LAW, fitting.square(reader, terms[0]), fitting.scalar(reader, terms[1])
        )
    if (word, len(terms)) not in _OF_SCALARS:
        raise ReadError(f"`{word}` with {len(terms)} parameters is not known", place)
    return _OF_SCALARS[word, len(terms)](*(fitting.scalar(reader, term) for term in terms))


def _normal(reader: Reader, mean: Term, covariance: Term, shape: Shape | None) -> Term:
    keys = fitting.open_names(reader, covariance)
    if mean.shape != SCALAR or any(
        key.endswith((r"\Sigma", r"\Lambda")) or r"\Sigma_" in key for key in keys
    ):
        fitting.widen(reader, covariance, Rank.MATRIX)
    fitting.agree(reader, *covariance.shape)
    column = Shape(covariance.shape.rows, UNIT)
    if shape is not None and shape != SCALAR:
        fitting.agree(reader, column.rows, shape.rows)
    mean = build.zeros(column) if mean == build.ZERO else mean
    fitting.expect_shape(reader, mean, column)
    return apply(Op.NORMAL_LAW, mean, covariance)


def _uniform_on(reader: Reader, region: Scripted) -> Term:
    shape = sets.shape_of(reader, region.upper)
    if (
        unbolded(text_of(region.base)) in ("B", r"\mathbb{B}", r"\mathcal{B}")
        and region.upper
        and not region.lower
    ):
        return apply(Op.BALL_LAW, shape=shape)
    ends = parts_of(region.base.body, Level.COMMA) if isinstance(region.base, Group) else ()
    if len(ends) != 2 or written(region.base).startswith(r"\{") or shape.columns != UNIT:
        raise ReadError("only an interval, a cube or the unit ball is understood here", region)
    low, high = (fitting.scalar(reader, reader.term(end)) for end in ends)
    return notation.cube_law(low, high, shape.rows)


def at_any_value(reader: Reader, statement: Apply) -> Apply:
    r"""A law given `X = x`, where nothing restricts `x`, is the law given `X`."""
    restricted = free_in((*reader.givens.facts, *reader.ranges, *reader.free_indices))
    for condition in statement.args[2:]:
        match condition:
            case Apply(Op.EQ, (seen, Symbol() as value)) if value not in restricted | seen.free:
                parts = (seen if part == condition else part for part in statement.args)
                statement = apply(Op.HAS_LAW, *(substitute(part, {value: seen}) for part in parts))
    return statement


def density(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    r"""`\mathcal{N}(x \mid \mu, \Sigma)`, and the like for the other laws."""
    group, word = cursor.brackets(("(", "[")), _word(name)
    pieces = parts_of(group.body, Level.CONDITION, Level.SEMICOLON) if group else ()
    if group is None or word is None or len(pieces) != 2:
        return None
    _, outer = cursor.take_brackets()
    point = reader.term(pieces[0])
    found = _built(reader, word, parts_of(pieces[1], Level.COMMA), point.shape, group)
    point = fitting.alike(reader, [found, point])[1]
    return apply_scripts(reader, apply(Op.DENSITY, found, point), outer)


def compared(name: Scripted, group: Group | None) -> Sequence[Node]:
    """The two named laws of a Kullback-Leibler divergence, or none."""
    sides = parts_of(group.body, Level.CONDITION, Level.COMMA) if group else ()
    return sides if "KL" in written(name) and len(sides) == 2 and all(map(is_law, sides)) else ()


def divergence(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    if not (sides := compared(name, cursor.brackets())):
        return None
    _, outer = cursor.take_brackets()
    first = law(reader, sides[0])
    pair = fitting.alike(reader, [first, law(reader, sides[1], first.shape)])
    return apply_scripts(reader, apply(Op.DIVERGENCE, *pair), outer)
