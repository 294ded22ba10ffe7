r"""Laws that are read through another: `X \sim \ln\mathcal{N}` says that `\ln X` is normal."""

import re
from collections.abc import Callable

from derive.interpret import fitting
from derive.interpret.guesses import Rank
from derive.interpret.reader import Reader
from derive.read.syntax import Group, Level, Node, factors_of, parts_of, written
from derive.terms import build
from derive.terms.build import HALF
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Term
from derive.terms.walk import apply

Reduced = tuple[Term, Term]  # a function of the draw, and the primitive law that it has


def _log_normal(draw: Term, mean: Term, variance: Term) -> Reduced:
    return build.log(draw), apply(Op.NORMAL_LAW, mean, variance)


def _inverse_gamma(draw: Term, shape: Term, scale: Term) -> Reduced:
    return build.inverse(draw), apply(Op.GAMMA_LAW, shape, scale)


def _fisher(draw: Term, above: Term, below: Term) -> Reduced:
    scaled = build.mul(above, draw)
    law = apply(Op.BETA_LAW, build.mul(HALF, above), build.mul(HALF, below))
    return build.div(scaled, build.add(scaled, below)), law


def _shifted_student(draw: Term, centre: Term, spread: Term, freedom: Term) -> Reduced:
    return build.div(build.sub(draw, centre), build.sqrt(spread)), apply(Op.STUDENT_LAW, freedom)


_OF_SCALARS: dict[tuple[str, int], Callable[..., Reduced]] = {
    (r"(ln|log|Log|L)-?(\\mathcal\{N\}|N|[Nn]ormal)|\\mathcal\{LN\}", 2): _log_normal,
    (r"IG|Inv-?Gam(ma)?", 2): _inverse_gamma,
    (r"F|\\mathcal\{F\}", 2): _fisher,
    (r"nst", 3): _shifted_student,
}


def reduced(reader: Reader, draw: Term, node: Node) -> Reduced | None:
    *name, group = factors_of(node)
    if not name or not isinstance(group, Group):
        return None
    word, nodes = "".join(map(written, name)), parts_of(group.body, Level.COMMA)
    if word in (r"\mathcal{MN}", "MN") and len(nodes) == 3:
        return _matrix_normal(reader, draw, *map(reader.term, nodes))
    for (pattern, count), reduce in _OF_SCALARS.items():
        if count == len(nodes) and re.fullmatch(pattern, word):
            terms = (draw, *map(reader.term, nodes))
            return reduce(*(fitting.shaped(reader, term, SCALAR) for term in terms))
    return None


def _matrix_normal(reader: Reader, draw: Term, mean: Term, rows: Term, columns: Term) -> Reduced:
    fitting.widen(reader, draw, Rank.MATRIX)
    for covariance, size in zip((rows, columns), draw.shape, strict=True):
        fitting.shaped(reader, covariance, build.identity(size).shape)
    centre = apply(Op.VEC, fitting.shaped(reader, mean, draw.shape))
    return apply(Op.VEC, draw), apply(Op.NORMAL_LAW, centre, apply(Op.KRONECKER, columns, rows))
