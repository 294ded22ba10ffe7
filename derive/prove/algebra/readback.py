"""From a normal form back to a term, as near to textbook notation as it goes."""

from collections.abc import Iterator
from fractions import Fraction

from derive.prove.algebra import matrices, patterns, sums
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import cancel, has_denominator, numerator
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import Operation, unpacked
from derive.prove.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Letter,
    Monomial,
    Poly,
    Rational,
    Word,
    degree,
    merged,
    partition,
    raised,
)
from derive.prove.algebra.symbols import Symbols, family_sides
from derive.prove.algebra.words import is_ones
from derive.prove.context import Sign
from derive.terms import build
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, as_size, bind

Factors = list[tuple[Term, Fraction]]


class Reader:
    def __init__(self, algebra: Algebra, symbols: Symbols) -> None:
        self._algebra = algebra
        self._symbols = symbols
        self._atoms: dict[Atom, Term] = {}

    def scalar(self, poly: Poly) -> Term:
        if len(poly) > 1 and has_denominator(poly):
            above, below = numerator(self._algebra, cancel(self._algebra, poly))
            sign, factors = self.factors(raised(below, -1))
            return _product(1, [(self._sum(above.scaled(sign)), Fraction(1)), *factors])
        return self._sum(poly)

    def _sum(self, poly: Poly) -> Term:
        terms = [(self.factors(monomial), own, degree(monomial)) for monomial, own in poly]
        terms.sort(key=lambda term: (term[0][0] * term[1] < 0, -term[2]))
        return build.add(*(_product(sign * own, factors) for (sign, factors), own, _ in terms))

    def factors(self, monomial: Monomial) -> tuple[int, Factors]:
        """A sign and powers, with all the powers of one base joined."""
        self._algebra.spend(1)
        sign = 1
        exponents: dict[Poly | None, Poly] = {}
        for atom, own in monomial:
            base, exponent = self._as_power(atom)
            if atom.kind == Kind.GROUP and self._is_better_negated(atom, own):
                sign, base = sign * (-1 if own % 2 else 1), -atom.args[0]
            exponents[base] = exponents.get(base, ZERO) + exponent.scaled(own)
        return sign, [self._power(base, exponent) for base, exponent in exponents.items()]

    def _is_better_negated(self, group: Atom, exponent: Rational) -> bool:
        return exponent.denominator == 1 and self._algebra.sign(group.poly) in Sign.NONPOSITIVE

    def _as_power(self, atom: Atom) -> tuple[Poly | None, Poly]:
        """The atom as a base, which is None for e, and an exponent."""
        if atom.kind == Kind.POWER:
            return atom.args[0], atom.args[1]
        if atom.kind == Kind.NEGATED:
            return -self._algebra.settled(atom.args[0]), ONE
        if atom.kind != Kind.EXP:
            return self._algebra.settled(atom.poly), ONE
        ((monomial, _),) = atom.args[0]
        logs = [factor for factor in monomial if factor[0].kind == Kind.LOG]
        if len(logs) == 1 and logs[0][1] == 1 and (base := self._unsigned(logs[0][0].args[0])):
            return base, Poly.of(1, merged(monomial, raised(tuple(logs), -1)))
        return None, atom.args[0]

    def _unsigned(self, poly: Poly) -> Poly | None:
        poly = self._algebra.settled(poly)
        sign = self._algebra.sign(poly)
        return poly if sign in Sign.NONNEGATIVE else -poly if sign in Sign.NONPOSITIVE else None

    def _power(self, base: Poly | None, exponent: Poly) -> tuple[Term, Fraction]:
        if base is None:
            return build.exp(self.scalar(exponent)), Fraction(1)
        term = self.atom(base.atom) if base.is_atom(*_PLAIN_KINDS) else self.scalar(base)
        if exponent.constant is None:
            return build.power(term, self.scalar(exponent)), Fraction(1)
        return term, Fraction(exponent.constant)

    def atom(self, atom: Atom) -> Term:
        if atom not in self._atoms:
            self._atoms[atom] = self._word_atom(atom) if atom.word else self._other_atom(atom)
        return self._atoms[atom]

    def index(self, index: Atom) -> tuple[Symbol, Term, Term]:
        low, high = map(self.scalar, index.args)
        return self._symbols.symbol(index, self.scalar), low, high

    def _other_atom(self, atom: Atom) -> Term:
        match atom.kind, atom.label:
            case Kind.SYMBOL, Symbol() as symbol:
                return symbol
            case Kind.INDEX, _:
                return self.index(atom)[0]
            case Kind.LOG, _:
                inner = self._unsigned(atom.args[0])
                signed = self.scalar(inner or self._algebra.settled(atom.args[0]))
                return build.log(signed if inner else apply(Op.ABS, signed))
            case Kind.DELTA, _:
                left = Poly({monomial: own for monomial, own in atom.args[0] if own > 0})
                return build.indicator(
                    build.eq(self.scalar(left), self.scalar(left - atom.args[0]))
                )
            case Kind.SUM | Kind.OVER, label:
                body = self.scalar(atom.args[0])
                for variable, low, high in map(self.index, reversed(atom.bound)):
                    body = bind(
                        label if isinstance(label, Op) else Op.SUM, variable, body, low, high
                    )
                return body
            case Kind.OPAQUE, Operation() as operation:
                return self._operation(operation, atom.args, SCALAR)
        op = atom.label if isinstance(atom.label, Op) else Op[atom.kind.name]
        return apply(op, *(self._operand(self._algebra.settled(arg)) for arg in atom.args))

    def _operand(self, poly: Poly) -> Term:
        return self.matrix(unpacked(self._algebra, poly))

    def _operation(self, operation: Operation, args: tuple[Poly, ...], shape: Shape) -> Term:
        operands = [self._operand(arg) for arg in args]
        if operation.verbatim is not None:
            is_call = operation.op == Op.CALL
            return apply(Op.CALL, operation.verbatim, *operands) if is_call else operation.verbatim
        if operation.variable is not None:
            return bind(operation.op, operation.variable, *operands)
        return apply(operation.op, *operands, shape=shape)

    def _word_atom(self, atom: Atom) -> Term:
        if atom.kind == Kind.PATH:
            row, column = map(self.scalar, atom.args)
            return build.entry(self._word(atom.word, row, column), row, column)
        if not family_sides(atom.word[0])[0] and not family_sides(atom.word[-1])[1]:
            return build.trace(self._word(atom.word, build.ONE, build.ONE))
        index, low, high = self.index(self._algebra.index(ONE, atom.word[0].rows))
        body = build.entry(self._word(atom.word, index, index), index, index)
        return build.summation(index, low, high, body)

    def _word(self, word: Word, row: Term, column: Term) -> Term:
        """The product. At an end that runs over a family, only that row or column of it."""
        for place in range(1, len(word)):
            if family_sides(word[place - 1])[1] or family_sides(word[place])[0]:
                index, low, high = self.index(self._algebra.index(ONE, word[place].rows))
                left, right = (
                    self._word(word[:place], row, index),
                    self._word(word[place:], index, column),
                )
                left = left if left.shape.columns == UNIT else build.column(left, index)
                right = right if right.shape.rows == UNIT else build.row(right, index)
                return build.summation(index, low, high, build.times(left, right))
        if len(word) > 1 and matrices.is_weight(word[-2]) and is_ones(word[-1]):
            weights = self._by_entries(matrices.operand(word[-2]))
            return build.times(self._word(word[:-2], row, column), weights)
        return build.times(*(self._letter(letter, row, column) for letter in word))

    def _letter(self, letter: Letter, row: Term, column: Term) -> Term:
        if letter.flipped:
            return build.transpose(self._letter(letter.transpose, column, row))
        match letter.label:
            case Symbol() as symbol if any(sides := family_sides(letter)):
                places = [at for at, is_used in zip((row, column), sides, strict=True) if is_used]
                return apply(Op.MEMBER, symbol, *map(_unshifted, places, symbol.ranges))
            case Symbol() as symbol:
                return (
                    apply(Op.MEMBER, symbol, *map(self.scalar, letter.args))
                    if letter.args
                    else symbol
                )
            case Op.DIAGONAL_MATRIX:
                return apply(Op.DIAGONAL_MATRIX, self._by_entries(matrices.operand(letter)))
        operation = Operation(letter.label) if isinstance(letter.label, Op) else letter.label
        assert isinstance(operation, Operation)
        return self._operation(operation, letter.args, self._shape(letter.rows, letter.columns))

    def _shape(self, rows: Poly, columns: Poly) -> Shape:
        first, second = (as_size(self.scalar(size)) for size in (rows, columns))
        assert first and second
        return Shape(first, second)

    def matrix(self, matrix: Matrix) -> Term:
        if matrix.rows == ONE:
            is_scalar = matrix.columns == ONE
            return (
                self.scalar(matrix.entries)
                if is_scalar
                else build.transpose(self.matrix(matrix.transposed))
            )
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, coefficient in matrix.entries:
            fixed, varying = partition(monomial, matrix.row, matrix.column)
            groups.setdefault(varying, {})[fixed] = coefficient
        ordered = sorted(groups.items(), key=lambda group: Poly(group[1]).leads_negative)
        terms = [
            build.mul(self.scalar(Poly(scale)), self._term(matrix.holding(Poly.of(1, varying))))
            for varying, scale in ordered
        ]
        return build.add(*terms) if terms else build.zeros(self._shape(matrix.rows, matrix.columns))

    def _term(self, matrix: Matrix) -> Term:
        """One monomial, all of whose factors have the row or the column in them."""
        return next(self._readings(matrix), None) or self._by_entries(matrix)

    def _readings(self, matrix: Matrix) -> Iterator[Term]:
        algebra, shape = self._algebra, self._shape(matrix.rows, matrix.columns)
        ((monomial, _),) = matrix.entries
        if not monomial:
            yield build.ones(shape)
        for word, sign in matrices.words(algebra, matrix, weighted=True).coefficients.items():
            if not word:
                yield build.identity(shape.rows)
            elif _is_legible(word):
                yield build.mul(self.scalar(sign), self._word(word, build.ONE, build.ONE))
        if matrix.columns != ONE and (pair := patterns.outer_factors(algebra, matrix)):
            yield build.times(*map(self.matrix, pair))
        indices, body = sums.opened(algebra, monomial, lambda atom: len(monomial) == 1)
        if indices and all(index.free.isdisjoint((matrix.row, matrix.column)) for index in indices):
            term = self.matrix(matrix.holding(body))
            for index in reversed(indices):
                term = build.summation(*self.index(index), term)
            yield term

    def _by_entries(self, matrix: Matrix) -> Term:
        shape = self._shape(matrix.rows, matrix.columns)
        indices = [self._algebra.index(*axis.args) for axis in (matrix.row, matrix.column)]
        body = self.scalar(
            self._algebra.renamed(matrix.entries, (matrix.row, matrix.column), indices)
        )
        row, column = (self.index(index)[0] for index in indices)
        lifted = _lifted(body, row, column, shape)
        if lifted is not None:
            return _broadcast(lifted, shape)
        line = (
            body
            if shape.columns == UNIT
            else build.transpose(build.stack(column, shape.columns, body))
        )
        return build.stack(row, shape.rows, line)


_PLAIN_KINDS = frozenset(Kind) - {Kind.EXP, Kind.POWER, Kind.NEGATED, Kind.GROUP, Kind.PRIME}


def _product(coefficient: Rational, factors: Factors) -> Term:
    powers = (build.power(base, build.number(exponent)) for base, exponent in factors if exponent)
    return build.mul(build.number(coefficient), *powers)


def _unshifted(position: Term, bounds: tuple[Size, Size]) -> Term:
    return position if bounds[0] == UNIT else build.add(position, build.size_term(bounds[0] - UNIT))


def _is_legible(word: Word) -> bool:
    """Whether the word needs no index from outside, and has no weight beside a family."""
    has_family = any(any(family_sides(letter)) for letter in word)
    has_open_end = family_sides(word[0])[0] or family_sides(word[-1])[1]
    return not has_open_end and not (has_family and any(map(matrices.is_weight, word)))


def _broadcast(term: Term, shape: Shape) -> Term:
    return term if term.shape == shape else build.mul(term, build.ones(shape))


def _lifted(body: Term, row: Symbol, column: Symbol, shape: Shape) -> Term | None:
    """The matrix with this entry, if functions that act entry by entry are enough to write it."""
    if body.free.isdisjoint((row, column)):
        return body
    if isinstance(body, Apply) and body.op in ENTRYWISE:
        args = [_lifted(arg, row, column, shape) for arg in body.args]
        found = [_broadcast(arg, shape) if body.op == Op.ADD else arg for arg in args if arg]
        return apply(body.op, *found) if len(found) == len(args) else None
    whole = body
    while isinstance(whole, Apply) and not whole.free.isdisjoint((row, column)) and whole.args:
        whole = whole.args[0]
    for candidate in (whole, build.transpose(whole)):
        is_fitting = candidate.shape == shape and whole.free.isdisjoint((row, column))
        if is_fitting and body in (
            build.entry(candidate, row, column),
            build.entry(build.transpose(candidate), column, row),
        ):
            return candidate
    return None
