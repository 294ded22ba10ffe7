"""Terms as a reader sees them: the order of a sum and the nesting of a product do not count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import Shape
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.textbook import Product
from derive.terms.walk import children, map_children, operands

NORMS = (r"\|#0\|", r"\|#0\|_F")
VARIANCES = (r"\operatorname{Var}(#0)", r"\operatorname{Cov}(#0)")
INNER_PRODUCT = r"\langle #0, #1 \rangle"
# The notation that rules may look into, and how it is built again. All other is a closed name.
NOTATION: Mapping[str, Callable[..., Term]] = {
    NORMS[0]: notation.norm,
    NORMS[1]: notation.norm,
    VARIANCES[0]: notation.variance,
    VARIANCES[1]: notation.variance,
    INNER_PRODUCT: notation.inner_product,
    "#0 > #1": notation.greater,
    r"#0 \ge #1": notation.at_least,
}
REMEMBERED = 1 << 14  # terms in each cache


def parts(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Named):
        return term.args if term.template in NOTATION else ()
    return children(term)


def visible(term: Term) -> Iterator[Term]:
    yield term
    for part in parts(term):
        yield from visible(part)


def with_parts(term: Term, change: Callable[[Term], Term]) -> Term:
    if not isinstance(term, Named):
        return map_children(term, change)
    return NOTATION[term.template](*map(change, term.args)) if parts(term) else term


def is_a(term: Term, op: Op) -> bool:
    return isinstance(term, Apply | Bind) and term.op == op


def is_zero(term: Term) -> bool:
    return term == build.ZERO or is_a(term, Op.ZEROS)


def summands(term: Term) -> tuple[Term, ...]:
    return children(term) if is_a(term, Op.ADD) else (term,)


def letters(term: Term) -> tuple[Term, ...]:
    """The factors of a matrix product, also of one whose value is a scalar."""
    return tuple(operands(Op.MATMUL, term))


def word(factors: Iterable[Term], shape: Shape) -> Term:
    """Their product, which for none at all is the identity of that shape."""
    listed = list(factors)
    return build.times(*listed) if listed else build.identity(shape.rows)


def flipped(term: Term) -> Term:
    """The transpose, written letter by letter."""
    return build.times(*map(build.transpose, reversed(letters(term))))


def split(term: Term, varies: Callable[[Term], bool]) -> tuple[Term, Term]:
    """The scalar factors that do not vary, and the rest."""
    product = Product.of(term)
    varying = tuple(power for power in product.powers if varies(power[0]))
    fixed = tuple(power for power in product.powers if power not in varying)
    return written(Product(product.coefficient, fixed)), written(
        Product(powers=varying, word=product.word)
    )


def written(product: Product) -> Term:
    """Numbers and letters make a fraction in front; long factors follow it."""
    if any(power < 0 and not isinstance(base, Symbol) for base, power in product.powers):
        return product.term
    short = tuple(power for power in product.powers if isinstance(power[0], Symbol))
    long = (build.power(b, build.number(n)) for b, n in product.powers if (b, n) not in short)
    front = Product(abs(product.coefficient), short).term
    positive = build.mul(front, *long, build.times(*product.word))
    return build.neg(positive) if product.coefficient < 0 else positive


@lru_cache(maxsize=REMEMBERED)
def tidy(term: Term) -> Term:
    """What nobody would write a line for: brackets dropped, scalars in front, no 0, 1 or I."""
    term = with_parts(term, tidy)
    match term:
        case Apply(Op.ADD, args):
            kept = [each for arg in args for each in summands(arg) if not is_zero(each)]
            return build.add(*kept) if kept else build.zeros(term.shape)
        case Apply(Op.MUL | Op.MATMUL, args) if any(map(is_zero, args)):
            return build.zeros(term.shape)
        case Apply(Op.MATMUL, (left, right)):
            return _without_identities(Product.of(left) * Product.of(right))
        case Apply(Op.POWER, (Number(base), Number(power))) if base and power in range(-9, 10):
            return Number(base ** int(power))
        case Apply(Op.POWER, (base, Number(power))) if base == build.ZERO and power > 0:
            return base
        case Apply(Op.MUL | Op.POWER):
            return written(Product.of(term))
        case Apply(Op.TRANSPOSE, (Apply(Op.TRANSPOSE, (inner,)),)):
            return inner
        case Apply(Op.TRANSPOSE | Op.INVERSE, (Apply(Op.IDENTITY) as identity,)):
            return identity
        case Apply(Op.TRANSPOSE | Op.TRACE, (inner,)) if is_zero(inner):
            return build.zeros(term.shape)
    return term


def _without_identities(product: Product) -> Term:
    kept = tuple(letter for letter in product.word if not is_a(letter, Op.IDENTITY))
    joined = Product.of(build.times(*(kept or product.word[:1])))
    return written(replace(product, word=()) * joined)


def unscaled(term: Term) -> tuple[Fraction, Term]:
    product = Product.of(term)
    return product.coefficient, written(replace(product, coefficient=Fraction(1)))
