"""The facts in a given, and most of all in one that makes something random."""

from collections.abc import Sequence
from dataclasses import replace

from derive.interpret import claims
from derive.interpret.naming.names import array_of
from derive.interpret.notation import ranges
from derive.interpret.probability import averages, laws
from derive.interpret.reader import Reader
from derive.interpret.scope import Scope
from derive.interpret.sentences import Link
from derive.read.errors import ReadError
from derive.read.syntax import Group, Level, Node, parts_of
from derive.terms import build
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement
from derive.terms.walk import apply, as_size, bind, children

_MUCH = {r"\gg": ">", r"\ll": "<"}


def as_drawn(term: Term) -> Term:
    return build.transpose(term) if term.shape.rows == UNIT else term


def facts(
    reader: Reader, link: Link, subjects: Sequence[Node], found: ranges.Indices, visible: bool
) -> tuple[list[Term], list[Term]]:
    """What holds for each value of the indices, and what holds of them all together."""
    if set(link.signs) == {r"\perp"}:
        return [_independence(reader, link.sides, visible)], []
    is_iid = link.signs == (r"\iid",) or "iid" in link.adjectives
    has_law = link.signs in ((r"\iid",), (r"\sim",))
    if "independent" in link.adjectives and len(subjects) > 1:
        return facts(reader, Link(tuple(subjects), (r"\perp",)), subjects, found, visible)
    if not (is_iid or has_law or "random" in link.adjectives):
        signs = tuple(_MUCH.get(sign, sign) for sign in link.signs)
        return [claims.link_statement(reader, replace(link, signs=signs), rounds=False)], []
    terms = [averages.random_term(reader, node) for node in subjects]
    for term in terms:
        _make_random(reader, term)
    others = [word for word in link.adjectives if word not in ("random", "iid")]
    each = [claims.has_property(reader, node, word) for node in subjects for word in others]
    if has_law:
        given = parts_of(link.sides[0], Level.CONDITION)[1:]
        for condition in averages.conditions(reader, given):
            is_value = isinstance(condition, Apply) and condition.op == Op.EQ
            _make_random(reader, children(condition)[0] if is_value else condition)
        law = laws.law(reader, link.sides[1], as_drawn(terms[0]).shape)
        statements = [claims.law_statement(reader, term, law, given) for term in terms]
        if any(map(is_statement, statements[0].args[2:])):
            reader.doubt("a law that is given on one event alone is not used", opaque=True)
            return each, []
        each += statements
        if is_iid and (
            len(statements[0].args) > 2 or not law.free.isdisjoint(found.names.values())
        ):
            return each, [_joint_normal(reader, statements, found, link.sides[1])]
        terms = [statement.args[0] for statement in statements]
    return each, _identical(reader, terms, found, has_law, subjects[0]) if is_iid else []


def _independence(reader: Reader, sides: Sequence[Node], visible: bool) -> Term:
    r"""`x_i \perp x_j` is about different members. A given makes what it names random."""
    terms = [averages.random_term(reader, side) for side in sides if not isinstance(side, Group)]
    for term in terms:
        if not visible or term.shape == SCALAR:
            _make_random(reader, term)
    statement = claims.independence(reader, sides)
    match terms:
        case [Apply(Op.ROW | Op.MEMBER, (a, i)), Apply(Op.ROW | Op.MEMBER, (b, j))] if a == b:
            return apply(Op.IMPLIES, apply(Op.NE, i, j), statement)
    return statement


def _make_random(reader: Reader, term: Term) -> None:
    if (symbol := array_of(term)) is not None:
        reader.facts.append(apply(Op.RANDOM, symbol))


def _identical(
    reader: Reader, terms: list[Term], found: ranges.Indices, has_law: bool, place: Node
) -> list[Term]:
    """Independence and one law: along each index, and between the names that are listed."""
    joint: list[Term] = []
    for term in terms:
        spans = [(index, ranges.bounds_of(reader, index)) for index in found.names.values()]
        spans += [(i, span) for i, span in reader.free_indices.items() if isinstance(i, Symbol)]
        spans = [(index, span) for index, span in spans if index in term.free]
        if len(spans) > 2 or (not spans and not (has_law and len(terms) > 1)):
            raise ReadError(r"`iid` needs a range, such as `i = 1, \dots, n`", place)
        if len(spans) == 2:
            (row, rows), (column, columns) = spans
            joint.append(bind(Op.FOR_ALL, row, bind(Op.IID, column, term, *columns), *rows))
            term = bind(Op.STACK, column, build.transpose(term), *columns)
        joint += [bind(Op.IID, index, term, *span) for index, span in spans[:1]]
    if len(terms) > 1:
        joint.append(apply(Op.INDEPENDENT, *(array_of(term) or term for term in terms)))
    return joint


def _joint_normal(
    reader: Reader, statements: list[Apply], found: ranges.Indices, place: Node
) -> Term:
    """Gaussian scalars that are independent given their parameters, which may differ."""
    term, law, *conditions = statements[0].args
    indices = list(found.names.values())
    if len(statements) == len(indices) == 1 and isinstance(law, Apply) and law.op == Op.NORMAL_LAW:
        low, high = ranges.bounds_of(reader, indices[0])
        is_shared = all(indices[0] not in condition.free for condition in conditions)
        if term.shape == SCALAR and low == build.ONE and is_shared and (size := as_size(high)):
            draws, means, variances = (
                build.stack(indices[0], size, part) for part in (term, *law.args)
            )
            joint = apply(Op.NORMAL_LAW, means, apply(Op.DIAGONAL_MATRIX, variances))
            array = array_of(term)
            whole = array if array is not None and array.shape == draws.shape else draws
            return apply(Op.HAS_LAW, whole, joint, *conditions)
    raise ReadError("`iid` with a law that varies is understood only for Gaussian scalars", place)


def _subject_of_law(fact: Term) -> tuple[Symbol | None, tuple[Term, ...]] | None:
    while isinstance(fact, Bind) and fact.op == Op.FOR_ALL:
        fact = fact.body
    if isinstance(fact, Apply) and fact.op == Op.HAS_LAW and isinstance(fact.args[0], Symbol):
        return fact.args[0], fact.args[2:]
    return None


def without_replaced_laws(scope: Scope, new: Sequence[Term]) -> Scope:
    """A second law for the same symbol replaces the first."""
    subjects = set(filter(None, map(_subject_of_law, new)))
    if not subjects:
        return scope
    kept = (fact for fact in scope.givens.facts if _subject_of_law(fact) not in subjects)
    return replace(scope, givens=Givens(tuple(kept)))
