"""Products of scalar factors, and the part of a term through which its randomness flows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from derive.prove.context import Context, Summand
from derive.prove.probability.model import is_average, is_family, model_of
from derive.prove.summands import product_of, summed
from derive.terms import walk
from derive.terms.build import TWO, add, power
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term, is_statement
from derive.terms.walk import children, operations, subterms

Factors: TypeAlias = tuple[tuple[Term, Fraction], ...]

_MOST_COPIES = 64


def split(factors: Factors, chosen: Callable[[Term], object]) -> tuple[Factors, Factors]:
    """The factors whose base is chosen, and the others."""
    taken = tuple(factor for factor in factors if chosen(factor[0]))
    return taken, tuple(factor for factor in factors if factor not in taken)


def opened(term: Term, symbols: frozenset[Symbol], context: Context) -> list[Summand]:
    """The summands that expose the symbols. A sum whose length depends on them stays closed."""
    return [
        summand
        if all(symbols.isdisjoint(low.free | high.free) for _, low, high in summand.indices)
        else Summand(
            Fraction(1), (), ((summed(summand, product_of(summand.factors)), Fraction(1)),)
        )
        for summand in context.summands(term, symbols)
    ]


def linearly(
    body: Term, variable: Symbol, mean: Callable[[Factors], Term | None], context: Context
) -> Term | None:
    """Applies a linear functional of `variable`, which is given on products."""
    parts = []
    for summand in opened(body, frozenset({variable}), context):
        varying, fixed = split(summand.factors, lambda base: variable in base.free)
        value = mean(varying)
        if value is None:
            return None
        parts.append(summed(summand, product_of(fixed), value))
    return add(*parts)


def repeated(factors: Factors) -> list[Term] | None:
    """Each base as often as its exponent says, if all exponents are small natural numbers."""
    if any(count.denominator != 1 or not 0 <= count <= _MOST_COPIES for _, count in factors):
        return None
    return [base for base, exponent in factors for _ in range(int(exponent))]


def polynomial_coefficients(term: Term, variable: Symbol, context: Context) -> list[Term] | None:
    """Those of a polynomial in a scalar, from the constant up."""
    parts: defaultdict[int, list[Term]] = defaultdict(list)
    for summand in opened(term, frozenset({variable}), context):
        varying, fixed = split(summand.factors, lambda base: variable in base.free)
        bases = repeated(varying)
        if bases is None or any(base != variable for base in bases):
            return None
        parts[len(bases)].append(summed(summand, product_of(fixed)))
    return [add(*parts[order]) for order in range(max(parts, default=0) + 1)]


def as_matrix_entry(term: Term) -> tuple[Term, Term, Term] | None:
    match term:
        case Apply(Op.ROW, (Apply(Op.TRANSPOSE, (Apply(Op.ROW, (matrix, down)),)), across)):
            return matrix, down, across
    return None


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces parts as values. In an average they stand for a law, and are left as they are."""
    return walk.replaced(term, values, enters=lambda part: not is_average(part))


def statistics_of(
    term: Term, conditions: Sequence[Term], context: Context
) -> Iterator[tuple[Term, Symbol, Term]]:
    """Each part that carries all that is unknown in the term, the innermost first.

    With it come a fresh variable and the term as a function of that variable.
    """
    model = model_of(context.givens)
    unknown = model.unknown(term, conditions)
    for part in reversed(list(subterms(term))):
        if is_statement(part) or is_family(part) or not part.free <= term.free:
            continue
        if model.unknown(part, conditions) == unknown:
            context.spend()
            variable = context.fresh("v", part.shape)
            function = replaced(term, {part: variable})
            if not model.unknown(function, conditions):
                yield part, variable, function


_LINEAR = (Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAGONAL_MATRIX, Op.ROW, Op.MEMBER)


def degree(term: Term, varies: Callable[[Term], object]) -> int | None:
    """A bound on the degree of a polynomial in the symbols that vary; None for other terms."""
    if not varies(term):
        return 0
    if isinstance(term, Symbol):
        return 1
    inner = [degree(part, varies) for part in children(term)]
    degrees = [found for found in inner if found is not None]
    if len(degrees) < len(inner):
        return None
    match term:
        case Apply(Op.ADD | Op.ABOVE | Op.BESIDE):
            return max(degrees)
        case Apply(Op.MUL | Op.MATMUL | Op.KRONECKER):
            return sum(degrees)
        case Apply(Op.POWER, (_, Number(exponent))) if exponent.denominator == 1 and exponent > 0:
            return degrees[0] * int(exponent)
        case Apply(op) | Bind(op) if op in (*_LINEAR, Op.SUM, Op.STACK) and not any(degrees[1:]):
            return degrees[0]
    return None


def has_operation(term: Term, *ops: Op) -> bool:
    return not operations(term).isdisjoint(ops)


def all_hold(statements: Iterable[Term], context: Context) -> bool:
    return all(context.holds(statement) for statement in statements)


def is_closed(term: Term, context: Context) -> bool:
    """Whether the term evaluates to something finite with no integral or series left in it."""
    return not has_operation(context.simplify(term), Op.INTEGRAL, Op.INFINITY)


def written_factors(term: Term, exponent: Fraction) -> Factors:
    """The factors of a product as it is written. Only whole powers are distributed."""
    match term:
        case Apply(Op.MUL, parts) if exponent.denominator == 1:
            return tuple(factor for part in parts for factor in written_factors(part, exponent))
        case Apply(Op.POWER, (base, Number(count))) if exponent.denominator == 1:
            return written_factors(base, exponent * count)
        case Apply(Op.ABS, (inner,)) if exponent == -1:
            return ((power(inner, TWO), Fraction(-1, 2)),)
    return ((term, exponent),)
