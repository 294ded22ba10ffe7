"""From a term to its normal form."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Protocol

from derive.prove.algebra import inverses, matrices, powers, products, ranges, special, steps, sums
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.determinants import determinant
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import Operation, opaque, packed
from derive.prove.algebra.polynomial import ONE, ZERO, Atom, Kind, Poly, Undefined
from derive.prove.algebra.readback import Reader
from derive.prove.algebra.symbols import Symbols
from derive.prove.context import Context
from derive.prove.signs import under_squared_root
from derive.terms.ops import INDEX_BINDERS, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import children, instance, operations, size_letters

_MOST_MULTIPLIED_OUT = 12
_POWERS, _NEEDING_SIGN = (Op.POWER,), (Op.LOG, Op.ABS)


class Host(Context, Protocol):
    def rewritten(self, term: Apply | Bind) -> Term | None:
        """What the first rule that applies makes of the term."""

    def inside(self, binder: Bind) -> tuple[Symbol, Term, "Host"]: ...

    def note_sign(self, term: Term) -> None:
        """Keeps a sign that the term shows as written, and that multiplying out would hide."""


def _larger(algebra: Algebra, direction: int, left: Poly, right: Poly) -> Poly:
    gap = powers.absolute(algebra, left - right).scaled(direction)
    return (left + right + gap).scaled(Fraction(1, 2))


_ENTRYWISE: dict[Op, Callable[..., Poly]] = {
    **special.FUNCTIONS,
    Op.ONES: lambda algebra: ONE,
    Op.ZEROS: lambda algebra: ZERO,
    Op.ADD: lambda algebra, *terms: Poly.sum(terms),
    Op.MUL: lambda algebra, *factors: algebra.product(factors),
    Op.POWER: powers.power,
    Op.EXP: powers.exp,
    Op.LOG: products.log,
    Op.ABS: powers.absolute,
    Op.SIGN: steps.signum,
    Op.MAXIMUM: lambda algebra, *xs: reduce(lambda a, b: _larger(algebra, 1, a, b), xs),
    Op.MINIMUM: lambda algebra, *xs: reduce(lambda a, b: _larger(algebra, -1, a, b), xs),
}

_OF_MATRICES: dict[Op, Callable[..., Matrix]] = {
    Op.MATMUL: matrices.product,
    Op.TRANSPOSE: lambda algebra, matrix: matrix.transposed,
    Op.INVERSE: inverses.inverse,
    Op.PSEUDO_INVERSE: inverses.pseudo_inverse,
    Op.DIAGONAL_MATRIX: matrices.diagonal_matrix,
}

_SCALARS_OF_MATRICES = {Op.TRACE: matrices.trace, Op.DETERMINANT: determinant}


class Translator:
    def __init__(self, algebra: Algebra, symbols: Symbols, reader: Reader) -> None:
        self._reader = reader
        self._algebra = algebra
        self._symbols = symbols
        self._unit = symbols.blank(SCALAR)
        self._done: dict[Term, Matrix] = {}
        self._offered: set[Atom] = set()
        self.unnoted: list[tuple[Term, Host]] = []  # for `note_sign`, once a sign is asked for

    def forget(self) -> None:
        self._done.clear()

    def scalar(self, term: Term, host: Host) -> Poly:
        return self.matrix(term, host).entries

    def matrix(self, term: Term, host: Host) -> Matrix:
        found = self._done.get(term)
        if found is None:
            self._algebra.spend(1)
            found = self._done[term] = self._translate(term, host)
        return found

    def index(self, symbol: Symbol, host: Host) -> Atom:
        return self._symbols.index(symbol, lambda end: self.scalar(end, host))

    def _symbol(self, symbol: Symbol, host: Host) -> Matrix:
        if symbol.ranges or symbol.parameters:
            return self._opaque(symbol, Operation(Op.MEMBER, verbatim=symbol), [], host)
        if symbol.shape != SCALAR:
            return self._symbols.matrix(symbol)
        is_index = self._symbols.is_index(symbol)
        value = self.index(symbol, host).poly if is_index else self._symbols.plain(symbol)
        return self._unit.holding(value)

    def _translate(self, term: Term, host: Host) -> Matrix:
        if isinstance(term, Symbol):
            return self._symbol(term, host)
        if isinstance(term, Number):
            return self._unit.holding(Poly.of(term.value))
        if isinstance(term, Named):
            return self.matrix(term.body, host)
        if (simpler := host.rewritten(term)) is not None:
            return self.matrix(simpler, host)
        if isinstance(term, Bind):
            over_index = term.op in INDEX_BINDERS
            return (self._over_index if over_index else self._over_reals)(term, host)
        if term.op in _ENTRYWISE:
            return self._entrywise(term, host)
        if term.op in _OF_MATRICES:
            return _OF_MATRICES[term.op](self._algebra, *[self.matrix(a, host) for a in term.args])
        known = self._structured(term, host)
        return known or self._opaque(term, Operation(term.op), list(term.args), host)

    def _aligned(self, term: Term, frame: Matrix, host: Host) -> Poly:
        matrix = self.matrix(term, host)
        return matrix.entries if term.shape == SCALAR else matrices.on(self._algebra, matrix, frame)

    def _entrywise(self, term: Apply, host: Host) -> Matrix:
        if term.op in _POWERS and (squared := under_squared_root(term)):
            self.unnoted.append((squared, host))
            return self.matrix(squared, host)
        if term.shape == SCALAR:
            frame, args = self._unit, [self.matrix(arg, host).entries for arg in term.args]
        else:
            frame = self._symbols.blank(term.shape)
            args = [self._aligned(arg, frame, host) for arg in term.args]
        is_root = term.op in _POWERS and not isinstance(args[1].constant, int)
        if (is_root or term.op in _NEEDING_SIGN) and len(args[0]) > 1:
            self.unnoted.append((term.args[0], host))
        return frame.holding(_ENTRYWISE[term.op](self._algebra, *args))

    def _structured(self, term: Apply, host: Host) -> Matrix | None:
        algebra, frame = self._algebra, self._symbols.blank(term.shape)
        match term:
            case Apply(Op.IDENTITY):
                return matrices.identity(algebra, frame.rows)
            case Apply(Op.TRACE | Op.DETERMINANT as op, (matrix,)):
                return frame.holding(_SCALARS_OF_MATRICES[op](algebra, self.matrix(matrix, host)))
            case Apply(Op.ROW, (matrix, index)):
                whole, row = self.matrix(matrix, host), self.scalar(index, host)
                return frame.holding(matrices.at(algebra, whole, row, frame.column.poly))
            case Apply(Op.MEMBER, (Symbol() as family, *indices)):
                return self._symbols.matrix(family, tuple(self.scalar(i, host) for i in indices))
            case Apply(Op.CALL, (function, *arguments)):
                return self._opaque(term, Operation(Op.CALL, verbatim=function), arguments, host)
            case Apply(Op.MATRIX_POWER, (base, exponent)):
                return self._matrix_power(self.matrix(base, host), self.scalar(exponent, host))
            case Apply(Op.CASES, args):
                return frame.holding(self._cases(args, frame, host))
            case Apply(Op.ABOVE, blocks):
                return self._stacked([self.matrix(block, host) for block in blocks], frame)
            case Apply(Op.BESIDE, blocks):
                turned = [self.matrix(block, host).transposed for block in blocks]
                whole_turned = self._stacked(turned, frame.transposed)
                return whole_turned and whole_turned.transposed
        return None

    def _matrix_power(self, base: Matrix, exponent: Poly) -> Matrix | None:
        times = exponent.constant
        if not isinstance(times, int) or abs(times) > _MOST_MULTIPLIED_OUT:
            return None
        base = inverses.inverse(self._algebra, base) if times < 0 else base
        unit = matrices.identity(self._algebra, base.rows)
        return matrices.chain(self._algebra, [base] * abs(times) or [unit])

    def _stacked(self, blocks: list[Matrix], frame: Matrix) -> Matrix | None:
        """Blocks of a few rows in all, as a sum over those rows."""
        height = frame.rows.constant
        if height is None or height > _MOST_MULTIPLIED_OUT:
            return None
        rows = [
            matrices.at(self._algebra, block, Poly.of(place + 1), frame.column.poly)
            for block in blocks
            for place in range(int(block.rows.offset))
        ]
        masks = (
            steps.delta(self._algebra, frame.row.poly - Poly.of(k + 1)) for k in range(len(rows))
        )
        return frame.holding(Poly.sum(map(self._algebra.mul, masks, rows)))

    def _cases(self, args: tuple[Term, ...], frame: Matrix, host: Host) -> Poly:
        result, remaining = ZERO, ONE
        for value, statement in zip(args[::2], args[1::2], strict=True):
            chosen = remaining and self._algebra.mul(remaining, self._indicator(statement, host))
            if chosen:
                result += self._algebra.mul(chosen, self._aligned(value, frame, host))
            remaining -= chosen
        return result

    def _indicator(self, statement: Term, host: Host) -> Poly:
        algebra = self._algebra
        match statement:
            case Apply(Op.EQ | Op.NE | Op.LT | Op.LE as op, (left, right)) if left.shape == SCALAR:
                gap = self.scalar(right, host) - self.scalar(left, host)
                if op in (Op.LT, Op.LE):
                    return steps.positive_part(algebra, gap, or_zero=op == Op.LE)
                return steps.delta(algebra, gap) if op == Op.EQ else ONE - steps.delta(algebra, gap)
            case Apply(Op.AND, parts):
                return algebra.product(self._indicator(part, host) for part in parts)
            case Apply(Op.OR | Op.NOT as op, parts):
                none = algebra.product(ONE - self._indicator(part, host) for part in parts)
                return ONE - none if op == Op.OR else none
            case Apply(Op.ONE_OF, (left, *values)):
                options = tuple(Apply(Op.EQ, (left, value), SCALAR) for value in values)
                return self._indicator(Apply(Op.OR, options, SCALAR), host)
        args = (
            ONE,
            self.scalar(statement, host),
            ZERO,
            self.scalar(Apply(Op.AND, (), SCALAR), host),
        )
        return algebra.atom(Kind.OPAQUE, *args, label=Operation(Op.CASES)).poly

    def _over_index(self, term: Bind, host: Host) -> Matrix:
        algebra, frame = self._algebra, self._symbols.blank(term.shape)
        if any(Op.INFINITY in operations(end) for end in term.args) and term.shape != SCALAR:
            return self._over_reals(term, host)
        variable, body, inner = host.inside(term)
        index = self.index(variable, inner)
        if term.op == Op.STACK:
            row = matrices.at(algebra, self.matrix(body, inner), ONE, frame.column.poly)
            return frame.holding(algebra.renamed(row, [index], [frame.row]))
        entries = self._aligned(body, frame, inner)
        if term.op != Op.SUM or ranges.is_endless(index):
            return frame.holding(products.over(algebra, term.op, index, entries))
        total = sums.total(algebra, index, entries)
        return frame.holding(algebra.map_atoms(total, lambda atom: self._closed(atom, host)))

    def _closed(self, atom: Atom, host: Host) -> Poly:
        """A sum that is left over, and holds no family, may still have a closed form."""
        if atom.kind != Kind.SUM or atom in self._offered or any(p.word for p in atom.parts):
            return atom.poly
        self._offered.add(atom)
        try:
            term = self._reader.atom(atom)
            closed = host.rewritten(term) if isinstance(term, Bind) else None
            return atom.poly if closed is None else self.scalar(closed, host)
        finally:
            self._offered.discard(atom)

    def _over_reals(self, term: Bind, host: Host) -> Matrix:
        binds_size = term.variable.name in size_letters(term.body) and not term.variable.serial
        # A normal form may be defined at more points, and so have another minimum.
        if binds_size or term.op in (Op.MINIMISE, Op.ARGMIN):
            if any(map(self._symbols.is_index, term.free)):
                raise Undefined  # the index would be hidden from substitution
            return self._opaque(term, Operation(term.op, verbatim=term), [], host)
        serial = -_nesting(term)
        while (variable := Symbol("t", term.variable.shape, serial=serial)) in term.free:
            serial -= 1
        args = [instance(term, variable), *term.args]
        return self._opaque(term, Operation(term.op, variable), args, host)

    def _opaque(self, term: Term, operation: Operation, args: list[Term], host: Host) -> Matrix:
        frame = self._symbols.blank(term.shape)
        operands = tuple(packed(self._algebra, self.matrix(arg, host)) for arg in args)
        return opaque(self._algebra, operation, operands, frame.rows, frame.columns)


def _nesting(term: Term) -> int:
    """How deeply binders of real variables nest, which names the outermost one's variable."""
    is_real_binder = isinstance(term, Bind) and term.op not in INDEX_BINDERS
    return is_real_binder + max(map(_nesting, children(term)), default=0)
