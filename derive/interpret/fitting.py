"""Arithmetic on terms whose shapes may still be open: `I`, `0`, and undeclared names."""

from collections.abc import Iterable, Sequence

from derive.interpret.guesses import ZERO_WIDTH, Choice, Rank, Retry, core_letter, is_capital
from derive.interpret.reader import Reader
from derive.interpret.scope import SLOT
from derive.read.alphabet import spaced, unbolded
from derive.read.syntax import Node
from derive.terms import build
from derive.terms.build import ONE, ZERO
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import apply

# Letters that scale a vector far more often than they are one.
_COEFFICIENTS = spaced(r"\lambda \sigma \eta \gamma \tau \rho \alpha \pi c n N k m d")
_SHAPED_BY_FIRST = (Op.EXPECTATION, Op.CALL, Op.MEMBER, Op.TRANSPOSE, Op.INVERSE)


def open_names(reader: Reader, term: Term) -> list[str]:
    """The undeclared names that the term takes its shape from, the likeliest first."""
    match term:
        case Number():
            return []
        case Symbol():
            return [reader.guessed[term]] if term in reader.guessed else []
        case Named(body=body) | Bind(Op.SUM | Op.INTEGRAL, body=body):
            return open_names(reader, body)
        case Bind(Op.DERIVATIVE, args=(point,)):
            return open_names(reader, point)
        case Bind(Op.ARGMIN, variable):
            return [key for key in reader.guessed.values() if key == variable.name]
        case Apply(Op.ROW, (Symbol() as family, _)) if SLOT in reader.guessed.get(family, ""):
            return [reader.guessed[family]]
        case Apply(Op.ADD | Op.MUL | Op.ABOVE | Op.BESIDE, args):
            keys = [key for arg in reversed(args) for key in open_names(reader, arg)]
            return sorted(keys, key=lambda key: core_letter(key) in _COEFFICIENTS)
        case Apply(Op.POWER, (base, build.MINUS_ONE)):
            return open_names(reader, base)
        case Apply(op, args) if op in _SHAPED_BY_FIRST:
            return open_names(reader, args[0])
    return []


def widen(reader: Reader, term: Term, rank: Rank | None = None, eager: bool = True) -> None:
    """If the term is a scalar only for want of a declaration, makes it a vector or a matrix."""
    if term.shape != SCALAR or not reader.guessed:
        return
    for key in open_names(reader, term):
        if reader.guesses.rank(key) is None and (eager or core_letter(key) not in _COEFFICIENTS):
            usual = Rank.MATRIX if is_capital(key) else Rank.VECTOR
            reader.guesses.widen(key, rank or usual)


def scalar(reader: Reader, term: Term) -> Term:
    """A term in a place that takes only a scalar, such as an exponent or a bound."""
    if reader.guessed:
        keys = [key for key in open_names(reader, term) if key not in reader.guesses.ranks]
        reader.guesses.ranks.update(dict.fromkeys(keys, Rank.SCALAR))
        if keys and term.shape != SCALAR:
            raise Retry
    expect_shape(reader, term, SCALAR)
    return term


def agree(reader: Reader, left: Size, right: Size) -> None:
    if left != right:
        reader.guesses.solve(left, right)


def expect_shape(reader: Reader, term: Term, shape: Shape) -> None:
    if term.shape != shape:
        widen(reader, term, Rank.VECTOR if shape.columns == UNIT else Rank.MATRIX)
        agree(reader, term.shape.rows, shape.rows)
        agree(reader, term.shape.columns, shape.columns)


def shaped(reader: Reader, term: Term, shape: Shape) -> Term:
    """The term in a place that takes just this shape."""
    term = build.zeros(shape) if term == ZERO else term
    expect_shape(reader, term, shape)
    if term.shape != shape:
        raise ShapeError(f"{term.shape} stands where {shape} is needed")
    return term


def square(reader: Reader, term: Term) -> Term:
    widen(reader, term, Rank.MATRIX)
    agree(reader, *term.shape)
    return term


def _are_scalars(terms: Sequence[Term]) -> bool:
    return [term.shape for term in terms].count(SCALAR) == len(terms)


def alike(reader: Reader, terms: Sequence[Term]) -> list[Term]:
    """The terms in one shape, as far as that is open. A `0` takes the shape of the others."""
    if _are_scalars(terms):
        return list(terms)
    shape = next(term.shape for term in terms if term.shape != SCALAR)
    if reader.guessed and any(UNIT not in term.shape for term in terms):
        for term in terms:
            _widen_to_outer_product(reader, term)
    fitted = [build.zeros(shape) if term == ZERO else term for term in terms]
    for term in fitted:
        expect_shape(reader, term, shape)
    return fitted


def _widen_to_outer_product(reader: Reader, term: Term) -> None:
    """Beside a matrix, the `u` of `c u w^T` is a column, and no mere factor of the row."""
    if term.shape.rows == UNIT and term.shape != SCALAR:
        for key in open_names(reader, term):
            is_letter = not key.endswith(")") and not is_capital(key)
            if (
                is_letter
                and reader.guesses.rank(key) is None
                and core_letter(key) not in _COEFFICIENTS
            ):
                reader.guesses.widen(key, Rank.VECTOR)


def total(reader: Reader, terms: Sequence[Term]) -> Term:
    """In `1 - p` for a vector `p`, the 1 is in each entry; beside a square matrix it is unclear."""
    if _are_scalars(terms):
        return build.add(*terms)
    shape = next((term.shape for term in terms if not term.shape.is_square), None)
    if shape is not None and not reader.guesses.open_in(shape.columns):
        spread: dict[Term, Term] = {
            ONE: build.ones(shape),
            build.MINUS_ONE: build.neg(build.ones(shape)),
        }
        terms = [spread.get(term, term) for term in terms]
    return build.add(*alike(reader, terms))


def entrywise(reader: Reader, op: Op, *terms: Term) -> Term:
    alike(reader, [term for term in terms if term.shape != SCALAR])
    return apply(op, *terms)


def product(reader: Reader, factors: Sequence[Term]) -> Term:
    """Factors side by side. A part that is 1×1, like `x^T y` in `A x^T y`, scales the rest."""
    if _are_scalars(factors):
        return build.times(*factors)
    pending: list[Term] = []
    for position, factor in enumerate(factors):
        is_row = factor.shape.rows == UNIT and factor.shape != SCALAR
        is_closed = is_row and any(later.shape.columns == UNIT for later in factors[position + 1 :])
        if not pending or (is_closed and pending[-1].shape.columns != UNIT):
            pending.append(factor)
        else:
            pending[-1] = _times(reader, pending[-1], factor)
        while len(pending) > 1 and pending[-1].shape == SCALAR:
            pending[-2:] = [build.mul(*pending[-2:])]
    return build.times(*pending)


def _times(reader: Reader, left: Term, right: Term) -> Term:
    if left.shape.columns != UNIT:
        widen(reader, right, eager=left.shape.rows == UNIT)
    if SCALAR not in (left.shape, right.shape):
        agree(reader, left.shape.columns, right.shape.rows)
    return build.times(left, right)


def dotted(reader: Reader, left: Term, right: Term) -> Term:
    r"""`\cdot` is the inner product of two columns or two rows; otherwise a plain product."""
    keys = [open_names(reader, term) for term in (left, right)] if reader.guessed else []
    if _look_like_vectors(reader, keys) and not reader.choose(Choice.DOT):
        widen(reader, left)
        widen(reader, right)
    if SCALAR not in (left.shape, right.shape):
        if left.shape.columns == right.shape.columns == UNIT:
            left = build.transpose(left)
        elif left.shape.rows == right.shape.rows == UNIT:
            right = build.transpose(right)
    return _times(reader, left, right)


def _look_like_vectors(reader: Reader, sides: Sequence[Sequence[str]]) -> bool:
    r"""`w \cdot x`, or two letters that the statement also shows with an index."""
    if list(map(len, sides)) != [1, 1]:
        return False
    keys = {unbolded(keys[0]) for keys in sides}
    if any(map(is_capital, keys)) or not keys.isdisjoint(_COEFFICIENTS):
        return False
    return keys <= reader.survey.indexed or set(map(core_letter, keys)) == {"w", "x"}


def blocks(reader: Reader, rows: list[list[Term]], place: Node) -> Term:
    """A matrix of blocks, in which a `0` is as high as its row and as wide as its column."""
    is_regular = len({len(row) for row in rows}) == 1
    has_arrays = any(block.shape != SCALAR for row in rows for block in row)
    label = reader.place(place)

    def size(known: Iterable[Size], line: str) -> Size:
        return next(iter(known), None) or reader.guesses.size(f"{label} {line}{ZERO_WIDTH}")

    for i, row in enumerate(rows if has_arrays else ()):
        for j, block in enumerate(row):
            column = [other[j] for other in rows] if is_regular else []
            if block == ZERO:
                height = size((other.shape.rows for other in row if other != ZERO), f"row {i}")
                width = size((other.shape.columns for other in column if other != ZERO), f"{i},{j}")
                row[j] = build.zeros(Shape(height, width))
    for row in rows:
        for j, block in enumerate(row):
            if any(other.shape.rows != UNIT for other in row):
                widen(reader, block)
            agree(reader, block.shape.rows, row[0].shape.rows)
            if is_regular:
                agree(reader, block.shape.columns, rows[0][j].shape.columns)
    lines = [row[0] if len(row) == 1 else apply(Op.BESIDE, *row) for row in rows]
    return lines[0] if len(lines) == 1 else apply(Op.ABOVE, *lines)
