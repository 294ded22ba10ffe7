"""Equalities in an integer that bounds a sum or a product, by induction on it."""

from collections.abc import Iterator

from derive.prove.calculus.dependence import is_a_size
from derive.prove.conditions import is_integer, is_zero
from derive.prove.context import Context, strategy
from derive.prove.domain import domain
from derive.terms.build import ONE, add, eq, le, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, substitute, subterms


@strategy("induction", Op.EQ)
def induction(statement: Apply, context: Context) -> bool:
    binders = [
        p for p in subterms(statement) if isinstance(p, Bind) and p.op in (Op.SUM, Op.PRODUCT)
    ]
    parts = (part for binder in binders for part in subterms(binder.args[1]))
    counters = (part for part in parts if part in statement.free and part.shape == SCALAR)
    return any(
        _from(start, counter, statement, context)
        for counter in dict.fromkeys(counters)
        if isinstance(counter, Symbol) and not is_a_size(counter, statement)
        for start in _lower_bounds(counter, context)
    )


def _lower_bounds(counter: Symbol, context: Context) -> Iterator[Term]:
    for fact in context.givens.facts:
        match fact:
            case Apply(Op.LE | Op.LT as op, (bound, subject)) if subject == counter:
                if counter not in bound.free and is_integer(sub(counter, bound), context):
                    yield bound if op == Op.LE else add(bound, ONE)


def _from(start: Term, counter: Symbol, statement: Apply, context: Context) -> bool:
    """The step is in a fresh integer, so it leans on nothing else that is given of the counter."""
    n = context.fresh(counter.name)
    if not is_integer(start, context) or context.givens.random_symbols & statement.free:
        return False
    later = context.assuming(apply(Op.INTEGER, n), le(start, n))

    def sides(value: Term) -> list[Term]:
        return [substitute(side, {counter: value}) for side in statement.args]

    # A value at which a side is undefined would break the chain of steps.
    gaps = [fact for fact in domain(eq(*sides(n))) if n in fact.free]
    if not all(map(later.holds, gaps)) or not context.equal(*sides(start)):
        return False
    now, then = sides(n), sides(add(n, ONE))
    gap_is_kept = is_zero(later.simplify(sub(sub(*now), sub(*then))), later)
    return gap_is_kept or later.assuming(eq(*now)).equal(*then)
