"""The strategies that need nothing but the normal form. They are tried before all others."""

from collections.abc import Iterator
from itertools import product

from derive.prove.context import Context, strategy
from derive.prove.facts import MARGINS, Fact, unquantified
from derive.terms import build
from derive.terms.ops import STATEMENTS, Op
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement
from derive.terms.walk import substitute, subterms

_IMPLIED_BY = {
    Op.INVERTIBLE: (Op.POSITIVE_DEFINITE, Op.ORTHOGONAL, Op.FULL_COLUMN_RANK),
    Op.POSITIVE_SEMIDEFINITE: (Op.POSITIVE_DEFINITE,),
}
_DECIDED_BY_FORM = {Op.EQ, Op.AND, Op.FOR_ALL, Op.IID, Op.INTEGER, Op.RANDOM, *MARGINS}


@strategy("both sides have one normal form", Op.EQ)
def same_form(statement: Apply, context: Context) -> bool:
    left, right = statement.args
    return left == right or context.equal(left, right)


@strategy("the sign of the difference", *MARGINS)
def by_sign(statement: Apply, context: Context) -> bool:
    left, right = statement.args
    return context.sign(build.sub(right, left)) in MARGINS[statement.op]


@strategy("it is made of integers", Op.INTEGER)
def made_of_integers(statement: Apply, context: Context) -> bool:
    return context.is_whole(statement.args[0])


@strategy("each part holds", Op.AND)
def each_part(statement: Apply, context: Context) -> bool:
    return all(map(context.holds, statement.args))


@strategy("it holds at an arbitrary index", Op.FOR_ALL)
def any_index(statement: Bind, context: Context) -> bool:
    _, body, inner = context.inside(statement)
    return inner.holds(body)


@strategy("it is given", *sorted(STATEMENTS - _DECIDED_BY_FORM))
def is_given(statement: Apply, context: Context) -> bool:
    ops = (statement.op, *_IMPLIED_BY.get(statement.op, ()))
    for given in context.givens.facts:
        if _head(given) not in (*ops, Op.AND):
            continue
        for fact in unquantified(given, context):
            if fact.statement.op in ops and len(fact.statement.args) == len(statement.args):
                for args in _instances(fact, statement, context):
                    if all(
                        _is_same(a, b, context) for a, b in zip(args, statement.args, strict=True)
                    ):
                        return True
    return False


def _head(given: Term) -> Op | None:
    while isinstance(given, Bind) and given.op == Op.FOR_ALL:
        given = given.body
    return given.op if isinstance(given, Apply) else None


def _instances(fact: Fact, goal: Term, context: Context) -> Iterator[list[Term]]:
    """The fact's operands at the subscripts that the goal has, where these are in range."""
    parts = subterms(goal) if fact.indices else ()
    selections = (p for p in parts if isinstance(p, Apply) and p.op in (Op.MEMBER, Op.ROW))
    subscripts = dict.fromkeys(at for selection in selections for at in selection.args[1:])
    for choice in product(subscripts, repeat=len(fact.indices)):
        values = dict(zip(fact.indices, choice, strict=True))
        limits = (
            substitute(build.all_of(build.le(low, index), build.le(index, high)), values)
            for index, (low, high) in zip(fact.indices, fact.ranges, strict=True)
        )
        if all(map(context.holds, limits)):
            yield [substitute(arg, values) for arg in fact.statement.args]


def _is_same(left: Term, right: Term, context: Context) -> bool:
    if left == right:
        return True
    is_other_symbol = isinstance(left, Symbol) and isinstance(right, Symbol)
    if is_other_symbol or left.shape != right.shape or is_statement(left) != is_statement(right):
        return False
    return context.simplify(build.sub(left, right)) == build.zeros(left.shape)


STRATEGIES = (same_form, by_sign, made_of_integers, each_part, any_index, is_given)
