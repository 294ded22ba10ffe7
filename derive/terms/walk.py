"""Going through a term: its parts, substitution, and binding a variable."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial

from derive.terms.ops import Op
from derive.terms.shapes import ShapeError, derivative_shape, result_shape
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import NAMED_BIT, Apply, Bind, Named, Number, Symbol, Term

_OPS = tuple(Op)
_HIGHEST_SIZE_POWER = 9
_SIZED_BY_SHAPE = (Op.IDENTITY, Op.ONES, Op.ZEROS, Op.UNIFORM_LAW, Op.BALL_LAW)


def children(term: Term) -> tuple[Term, ...]:
    if type(term) is Apply:
        return term.args
    if type(term) is Bind:
        return (term.body, *term.args)
    return (term.body,) if type(term) is Named else ()


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct part once, the whole first."""
    seen, waiting = {term}, [term]
    while waiting:
        part = waiting.pop()
        yield part
        top = len(waiting)
        for child in children(part):
            if child not in seen:
                seen.add(child)
                waiting.insert(top, child)


def operands(op: Op, *terms: Term) -> Iterator[Term]:
    """What the terms join by `op`, however they are bracketed."""
    for term in terms:
        if isinstance(term, Apply) and term.op == op:
            yield from operands(op, *term.args)
        else:
            yield term


def conjuncts(*statements: Term) -> Iterator[Term]:
    return operands(Op.AND, *statements)


def operations(*terms: Term) -> frozenset[Op]:
    bits = 0
    for term in terms:
        bits |= term.op_bits
    return _operations(bits)


@lru_cache(maxsize=4096)
def _operations(bits: int) -> frozenset[Op]:
    return frozenset([op for op in _OPS if bits >> op & 1])


def map_children(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same node over changed children, which must keep their shapes."""
    if type(term) is Apply:
        args = tuple(map(change, term.args))
        return term if args == term.args else Apply(term.op, args, term.shape)
    if type(term) is Bind:
        body = change(term.body)
        return Bind(term.op, term.variable, body, tuple(map(change, term.args)), term.shape)
    if type(term) is Named:
        return Named(term.template, tuple(map(change, term.args)), change(term.body))
    return term


def rewrite(term: Term, change: Callable[[Term], Term]) -> Term:
    """Applies `change` to each distinct part once, from the leaves up."""
    return _rewritten(change, {}, term)


def _rewritten(change: Callable[[Term], Term], done: dict[Term, Term], part: Term) -> Term:
    found = done.get(part)
    if found is None:
        found = done[part] = change(map_children(part, partial(_rewritten, change, done)))
    return found


def replaced(term: Term, values: Mapping[Term, Term], enters: Callable[[Term], bool]) -> Term:
    """Replaces whole parts, outermost first, and looks only inside those that it `enters`.

    Under a binder, a part that holds the bound variable is another part, and stays.
    """
    if term in values:
        return values[term]
    if not enters(term):
        return term
    if isinstance(term, Bind):
        values = {old: new for old, new in values.items() if term.variable not in old.free}
    return map_children(term, lambda part: replaced(part, values, enters))


def unfold(term: Term) -> Term:
    """The term in primitives alone, as both engines take it."""
    return _unfolded({}, term)


def _unfolded(done: dict[Term, Term], part: Term) -> Term:
    while type(part) is Named:
        part = part.body
    if not part.op_bits & NAMED_BIT:
        return part
    found = done.get(part)
    if found is None:
        found = done[part] = map_children(part, partial(_unfolded, done))
    return found


def as_size(term: Term) -> Size | None:
    match term:
        case Symbol():
            return Size.of(term.name) if term == Symbol(term.name) else None
        case Number():
            return Size.of(term.value.numerator) if term.value.denominator == 1 else None
        case Named(body=body):
            return as_size(body)
        case Apply(Op.POWER, (base, Number(value))) if value in range(2, _HIGHEST_SIZE_POWER):
            return as_size(Apply(Op.MUL, (base,) * int(value), SCALAR))
        case Apply(Op.ADD | Op.MUL as op, args):
            total = Size.of(0) if op == Op.ADD else UNIT
            for size in map(as_size, args):
                if size is None:
                    return None
                total = total + size if op == Op.ADD else total * size
            return total
    return None


def substitute(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Replaces free symbols at once, without capture. Shapes stay as they are: see `resize`."""
    return _Substitution(values).of(term)


class _Substitution:
    def __init__(self, values: Mapping[Symbol, Term]) -> None:
        self._values, self._symbols = values, frozenset(values)
        self._done: dict[Term, Term] = {}

    def of(self, part: Term) -> Term:
        if type(part) is not Named and part.free.isdisjoint(self._symbols):
            return part
        if type(part) is Symbol:
            return self._values.get(part, part)
        found = self._done.get(part)
        if found is None:
            found = self._under(part) if type(part) is Bind else map_children(part, self.of)
            self._done[part] = found
        return found

    def _under(self, binder: Bind) -> Term:
        variable = binder.variable
        inner = {old: new for old, new in self._values.items() if old != variable}
        if any(variable in new.free for new in inner.values()):
            serial = 1 + max(part.highest_serial for part in (binder, *inner.values()))
            inner[binder.variable] = variable = variable.numbered(serial)
        args = tuple(map(self.of, binder.args))
        return Bind(binder.op, variable, substitute(binder.body, inner), args, binder.shape)


def size_letters(term: Term) -> frozenset[str]:
    """The letters that some shape or family range in the term depends on."""
    letters: set[str] = set()
    for part in subterms(term):
        if isinstance(part, Symbol):
            letters.update(size.name for size in part.free - {part})
        elif part.shape != SCALAR:
            letters.update(part.shape.letters)
    return frozenset(letters)


def resize(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Gives size letters new values, in shapes too. Symbols of those shapes become new symbols."""
    sizes = {letter.name: _size(value) for letter, value in values.items()}

    def reshaped(part: Term) -> Term:
        match part:
            case Symbol():
                return _resized_symbol(part, sizes)
            case Apply() if part.shape != SCALAR:
                return Apply(part.op, part.args, part.shape.replaced(sizes))
            case Bind(op, variable, body, args, shape):
                return Bind(op, _resized_symbol(variable, sizes), body, args, shape.replaced(sizes))
        return part

    return substitute(rewrite(term, reshaped), values)


def _resized_symbol(symbol: Symbol, sizes: Mapping[str, Size]) -> Symbol:
    ranges = tuple((low.replaced(sizes), high.replaced(sizes)) for low, high in symbol.ranges)
    parameters = tuple(parameter.replaced(sizes) for parameter in symbol.parameters)
    return Symbol(symbol.name, symbol.shape.replaced(sizes), ranges, parameters, symbol.serial)


def _size(term: Term) -> Size:
    size = as_size(term)
    if size is None:
        raise ShapeError("a size must be a polynomial in size letters")
    return size


def apply(op: Op, *args: Term, shape: Shape = SCALAR) -> Apply:
    """One checked operation. `shape` is for those few whose operands do not fix it."""
    checked = result_shape(op, [arg.shape for arg in args])
    return Apply(op, args, shape if op in _SIZED_BY_SHAPE else checked)


def bind(op: Op, variable: Symbol, body: Term, *args: Term) -> Bind:
    """Binds `variable` under a new serial, so that no given about the free symbol reaches it.

    A letter that shapes in the body depend on, as in a limit in a size, keeps its serial.
    """
    shape = _binder_shape(op, variable, body, args)
    if variable == Symbol(variable.name) and variable.name in size_letters(body):
        return Bind(op, variable, body, args, shape)
    serial = 1 + max(part.highest_serial for part in (variable, body, *args))
    bound = variable.numbered(serial)
    return Bind(op, bound, substitute(body, {variable: bound}), args, shape)


def instance(binder: Bind, value: Term) -> Term:
    """The body, with `value` for the bound variable."""
    return substitute(binder.body, {binder.variable: value})


def _binder_shape(op: Op, variable: Symbol, body: Term, args: tuple[Term, ...]) -> Shape:
    if op == Op.DERIVATIVE:
        result_shape(Op.EQ, [variable.shape, args[0].shape])
        return derivative_shape(body.shape, variable.shape)
    result_shape(Op.AND, [arg.shape for arg in args])
    if op == Op.STACK:
        if body.shape.rows != UNIT:
            raise ShapeError(f"cannot stack {body.shape} as a row")
        return Shape(_size(args[1]), body.shape.columns)
    if op in (Op.PRODUCT, Op.SMALLEST, Op.LARGEST) and body.shape != SCALAR:
        raise ShapeError(f"{body.shape} stands where a scalar is needed")
    return {Op.ARGMIN: variable.shape, Op.IID: SCALAR}.get(op, body.shape)
