"""Products, least and greatest values over an index, and binders of which nothing is known."""

from derive.prove.algebra import powers, ranges
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import factor
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Poly, Rational, partition
from derive.prove.algebra.sums import total
from derive.prove.context import Sign
from derive.terms.ops import Op


def over(algebra: Algebra, op: Op, index: Atom, body: Poly) -> Poly:
    """Any binder of an index but a finite sum."""
    if ranges.is_endless(index):  # taking such a sum or product apart could change its value
        return _atom(algebra, op, index, body)
    if op == Op.PRODUCT:
        return product(algebra, index, body)
    if op in (Op.LARGEST, Op.SMALLEST):
        return _extreme(algebra, op, index, body)
    return _atom(algebra, op, index, body)


def _atom(algebra: Algebra, op: Op, index: Atom, body: Poly) -> Poly:
    names = algebra.dummies([index], body)
    named = algebra.renamed(body, [index], names)
    return algebra.atom(Kind.OVER, named, label=op, bound=names).poly


def product(algebra: Algebra, index: Atom, body: Poly) -> Poly:
    terms = ranges.listed(algebra, index, body)
    if terms is not None:
        return algebra.product(terms)
    coefficient, factors = factor(algebra, body)
    fixed, varying = partition(factors, index)
    constant = algebra.monomial(fixed, coefficient)
    results = [_product_of_atom(algebra, index, atom, own) for atom, own in varying]
    for atom, own in varying:
        if algebra.sign(atom.poly) in Sign.NONPOSITIVE and own % 2:
            constant = -constant
    return algebra.product(
        [powers.power(algebra, constant, ranges.length(algebra, index)), *results]
    )


def _product_of_atom(algebra: Algebra, index: Atom, atom: Atom, exponent: Rational) -> Poly:
    """The product of a power of one factor, or of its magnitude if it is never positive."""
    body, sign = algebra.settled(atom.poly), algebra.sign(atom.poly)
    if sign in (Sign.POSITIVE, Sign.NEGATIVE):
        return powers.exp(
            algebra, total(algebra, index, powers.log(algebra, body)).scaled(exponent)
        )
    if atom.kind == Kind.POWER and index not in atom.args[0].free:
        exponents = total(algebra, index, atom.args[1]).scaled(exponent)
        return powers.rebuilt_power(algebra, atom.args[0], exponents)
    body = -body if sign in Sign.NONPOSITIVE else body
    if moved := ranges.shifted(algebra, index, body):
        return algebra.power(product(algebra, *moved), exponent)
    pieces = ranges.prefixes(algebra, index)
    if pieces is None or not algebra.may_divide_by(body):
        return algebra.power(_atom(algebra, Op.PRODUCT, index, body), exponent)
    return algebra.product(
        algebra.power(product(algebra, piece, algebra.renamed(body, [index], [piece])), own)
        for piece, own in ((piece, direction * exponent) for direction, piece in pieces)
    )


def log(algebra: Algebra, poly: Poly) -> Poly:
    """log |poly|, with the logarithm of a product as a sum."""

    def summed(atom: Atom) -> Poly:
        inner = atom.args[0].atom if atom.kind == Kind.LOG else atom
        if inner is atom or inner.kind != Kind.OVER or inner.label != Op.PRODUCT:
            return atom.poly
        return total(algebra, inner.bound[0], log(algebra, inner.args[0]))

    return algebra.map_atoms(powers.log(algebra, poly), summed)


def _extreme(algebra: Algebra, op: Op, index: Atom, body: Poly) -> Poly:
    """What is added to every value comes out, and so does a common factor of known sign."""
    fixed = Poly({part: own for part, own in body if not partition(part, index)[1]})
    if fixed == body:
        return body
    coefficient, factors = factor(algebra, body - fixed)
    outside, inside = partition(factors, index)
    scale = algebra.monomial(outside, coefficient)
    rest = algebra.monomial(inside)
    sign = algebra.sign(scale)
    if sign in Sign.NONPOSITIVE:
        op = Op.SMALLEST if op == Op.LARGEST else Op.LARGEST
    elif sign not in Sign.NONNEGATIVE:
        scale, rest = ONE, body - fixed
    return fixed + algebra.mul(scale, _atom(algebra, op, index, rest))
