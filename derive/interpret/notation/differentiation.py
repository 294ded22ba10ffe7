"""The derivative in whatever the author names as variable: a symbol, an entry, `σ²`."""

from collections.abc import Sequence
from dataclasses import replace

from derive.interpret import fitting
from derive.interpret.guesses import Choice
from derive.interpret.naming import opaque
from derive.interpret.naming.names import array_of
from derive.interpret.notation import operators
from derive.interpret.reader import Reader
from derive.read.errors import ReadError
from derive.read.syntax import Node, bare, scripted, written
from derive.terms import build, notation
from derive.terms.build import ZERO
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import bind, rewrite, size_letters, substitute, subterms, unfold


def _is_transposed(term: Term) -> bool:
    return isinstance(term, Apply) and term.op == Op.TRANSPOSE and isinstance(term.args[0], Symbol)


def derivative(reader: Reader, body: Term, target: Term, node: Node) -> Term:
    """The gradient, or the Jacobian with a row for each output."""
    opaque.depend(reader, body, target, node)
    if SCALAR not in (body.shape, target.shape):
        body = build.transpose(body) if body.shape.rows == UNIT else body
        fitting.agree(reader, body.shape.columns, UNIT)
        if body.shape.columns != UNIT or target.shape.columns != UNIT:
            raise ReadError("this derivative has more than two indices", node)
    if body.free and body.free.isdisjoint(target.free):
        reader.doubt(f"what is differentiated does not depend on `{written(node)}`", opaque=True)
    if any(opaque.is_measure(symbol) for symbol in body.free):
        raise ReadError("the law averaged over may depend on this variable", node)
    for symbol in target.free - reader.counts:
        operators.check_laws(reader, body, symbol, node)
    if isinstance(target, Symbol):
        return build.derivative(body, target)
    template = r"\frac{\partial}{\partial #0} #1" if target.shape == SCALAR else r"\nabla_{#0} #1"
    return Named(template, (target, body), _in_compound(reader, body, target, node))


def in_layout(reader: Reader, body: Term, variables: Sequence[Node]) -> Term:
    r"""A transposed variable, as in `\partial x^T`, fixes the layout; otherwise it is open."""
    targets = [(reader.term(node), node) for node in reversed(variables)]
    is_open = not any(_is_transposed(target) for target, _ in targets)
    for target, node in sorted(targets, key=lambda pair: _is_transposed(pair[0])):
        is_scalar = body.shape == SCALAR
        if _is_transposed(target):
            column = bare(replace(scripted(node), upper=None))
            body, is_numerator = derivative(reader, body, build.transpose(target), column), True
        else:
            body = derivative(reader, body, target, node)
            if target.shape == SCALAR or not is_open:
                continue
            is_numerator = reader.choose(Choice.NUMERATOR_LAYOUT)
        body = build.transpose(body) if is_numerator == is_scalar else body
    return body


def gradient(reader: Reader, body: Term, variables: Sequence[Node]) -> Term:
    if body.shape != SCALAR:
        return in_layout(reader, body, variables)
    return derivative(reader, body, reader.term(variables[0]), variables[0])


def hessian(reader: Reader, body: Term, variables: Sequence[Node]) -> Term:
    target = reader.term(variables[0])
    second = derivative(
        reader, derivative(reader, body, target, variables[0]), target, variables[0]
    )
    return Named(r"\nabla^2_{#0} #1", (target, body), second)


def _in_compound(reader: Reader, body: Term, target: Term, node: Node) -> Term:
    step = notation.fresh("t", body, target, shape=target.shape)
    origin = build.zeros(target.shape)
    plain = unfold(target)
    if isinstance(target, Named) and _source(plain) is None:
        return bind(Op.DERIVATIVE, step, _in_terms_of(reader, body, target, step, node), target)
    match plain:
        case Apply(Op.MEMBER, (Symbol() as family, *indices)):
            return bind(Op.DERIVATIVE, step, _moved(body, family, indices, step), origin)
        case Apply(Op.INVERSE, (Symbol() as matrix,)):
            return bind(Op.DERIVATIVE, step, substitute(body, {matrix: build.inverse(step)}), plain)
    if (array := _source(plain)) is not None:
        if body.shape == SCALAR:
            return substitute(plain, {array: build.derivative(body, array)})
        # The entries that the target picks, as the derivative of the target itself shows them.
        if target.shape == SCALAR:
            direction = build.derivative(plain, array)
            moved = substitute(body, {array: build.add(array, build.mul(step, direction))})
            return bind(Op.DERIVATIVE, step, moved, ZERO)
    elif [part.shape for part in (*plain.free, target)] == [SCALAR, SCALAR]:
        (only,) = plain.free
        return build.div(build.derivative(body, only), build.derivative(plain, only))
    raise ReadError(f"`{written(node)}` cannot be the variable of a derivative", node)


def _source(term: Term) -> Symbol | None:
    """The array that a term picks an entry, a row or a column from."""
    is_whole = isinstance(term, Symbol) or _is_transposed(term)
    return None if is_whole else array_of(term)


def _in_terms_of(reader: Reader, body: Term, defined: Named, step: Symbol, node: Node) -> Term:
    """The body with `step` for a defined symbol, wherever that stands by its name."""
    changed = rewrite(body, lambda part: step if part == defined else part)
    is_missed = any(
        isinstance(p, Named) and p.template == defined.template for p in subterms(changed)
    )
    if step not in changed.free or is_missed:
        raise ReadError(f"this is not written in terms of `{written(node)}`", node)
    if {symbol.name for symbol in changed.free & defined.free} - size_letters(defined):
        reader.doubt(f"all else is held fixed while `{written(node)}` varies", opaque=True)
    return changed


def _moved(body: Term, family: Symbol, indices: list[Term], step: Symbol) -> Term:
    """The body with one member of a family moved by `step`."""
    marks = [replace(step, name=f"k_{at}", shape=SCALAR) for at in range(len(indices))]

    def move(part: Term) -> Term:
        if not (isinstance(part, Apply) and part.op == Op.MEMBER and part.args[0] == family):
            return part
        same = map(build.indicator, map(build.eq, part.args[1:], marks))
        return build.add(part, build.mul(*same, step))

    return substitute(rewrite(body, move), dict(zip(marks, indices, strict=True)))
