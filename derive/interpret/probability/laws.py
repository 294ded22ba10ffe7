"""Named laws, their densities, and the divergence between two of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from derive.interpret import fitting
from derive.interpret.guesses import Rank
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.reader import Reader, free_in
from derive.interpret.scope import Definition
from derive.interpret.stating import sets
from derive.interpret.words import LAW_WORDS
from derive.read.alphabet import unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Grid,
    Group,
    Level,
    Node,
    Scripted,
    descendants,
    factors_of,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute, unfold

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
    within_support(reader, found, point, name, group)
    return apply_scripts(reader, apply(Op.DENSITY, found, point), outer)


def within_support(reader: Reader, found: Term, point: Term, name: Node, group: Group) -> None:
    """A formula for a density, with no cases and in an undeclared letter, is about its support."""
    sides = reader.survey.nodes
    if point not in reader.guessed or point in reader.dummies or point.shape != SCALAR:
        return
    is_a_side = len(sides) == 2 and written(run_of((name, group))) in map(written, sides)
    has_cases = any(isinstance(part, Grid) for side in sides for part in descendants(side))
    if is_a_side and not has_cases and (facts := _support(unfold(found), point)):
        reader.doubt(f"`{to_latex(build.all_of(*facts))}`, the support of the law", opaque=True)
        reader.facts += facts


def _support(found: Term, point: Term) -> list[Term]:
    natural = [apply(Op.INTEGER, point), build.le(build.ZERO, point)]
    match found:
        case Apply(Op.GAMMA_LAW):
            return [build.lt(build.ZERO, point)]
        case Apply(Op.BETA_LAW):
            return [build.lt(build.ZERO, point), build.lt(point, build.ONE)]
        case Apply(Op.UNIFORM_LAW, (low, high)):
            return [build.lt(low, point), build.lt(point, high)]
        case Apply(Op.POISSON_LAW):
            return natural
        case Apply(Op.BERNOULLI_LAW):
            return [apply(Op.ONE_OF, point, build.ZERO, build.ONE)]
        case Apply(Op.BINOMIAL_LAW, (count, _)):
            return [*natural, build.le(point, count)]
    return []


def labelled(reader: Reader, node: Node) -> Node:
    r"""The law that `P` or `p` stands for after `P: X \sim \mathcal{N}(0, 1)`; else the node."""
    meaning = reader.meaning(written(node).upper()) if written(node) in "PQpq" else None
    return meaning.source if isinstance(meaning, Definition) and is_law(meaning.source) else node


def compared(name: Scripted, group: Group | None) -> Sequence[Node]:
    """The two named laws of a Kullback-Leibler divergence, or none."""
    sides = parts_of(group.body, Level.CONDITION, Level.COMMA) if group else ()
    return sides if "KL" in written(name) and len(sides) == 2 and all(map(is_law, sides)) else ()


def divergence(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    group = cursor.brackets()
    if group and isinstance(group.body, Chain) and not reader.guesses.model.written:
        parts = tuple(labelled(reader, part) for part in group.body.parts)
        group = replace(group, body=replace(group.body, parts=parts))
    if not (sides := compared(name, group)):
        return None
    _, outer = cursor.take_brackets()
    first = law(reader, sides[0])
    pair = fitting.alike(reader, [first, law(reader, sides[1], first.shape)])
    return apply_scripts(reader, apply(Op.DIVERGENCE, *pair), outer)
