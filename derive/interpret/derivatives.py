r"""Derivatives in Leibniz's notation and with `\nabla`, in whatever the author names as variable."""

from dataclasses import replace

from derive.interpret import fitting, operators, undeclared
from derive.interpret.cursor import Cursor
from derive.interpret.guesses import Choice, core_letter
from derive.interpret.names import LISTS
from derive.interpret.reader import Reader
from derive.interpret.scope import SLOT, Definition, Variable
from derive.interpret.scripts import apply_scripts
from derive.interpret.survey import is_atom, mentions
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import is_name, unbolded
from derive.read.errors import ReadError
from derive.read.parser import BIG_OPERATORS, DIFFERENTIALS
from derive.read.syntax import (
    Chain,
    Command,
    Group,
    Level,
    Name,
    Node,
    Run,
    Scripted,
    Sign,
    bare,
    factors_of,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.build import ZERO
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import bind, rewrite, substitute, subterms, unfold

_MARKS = DIFFERENTIALS | {r"\partial"}
_MAX_ORDER = 8


def is_derivative(node: Node) -> bool:
    if not isinstance(node, Command) or node.name != r"\frac":
        return False
    above, below = map(factors_of, node.args)
    if isinstance(node.args[0], Chain):
        above = factors_of(node.args[0].parts[0])
    return head(above[0]) in _MARKS and head(below[0]) in _MARKS and len(below) > 1


def leibniz(reader: Reader, node: Node, cursor: Cursor) -> Term:
    assert isinstance(node, Command)
    mark, operand = _numerator(node.args[0])
    variables = _variables(node.args[1], _order(mark))
    if operand is None:
        return _differentiated(
            reader, _applied(reader, _reach(reader, cursor), variables), variables
        )
    applied = _applied(reader, operand, variables)
    term = _differentiated(reader, applied, variables)
    group = cursor.brackets(("(",))
    points = parts_of(group.body, Level.COMMA) if group else ()
    if points and all(map(is_atom, points)):
        if applied is operand or len(points) != len(_arguments(applied)):
            raise ReadError("it is not clear where this derivative is taken", cursor.take())
        at = zip(_arguments(applied), points, strict=True)
        term = apply_scripts(reader, _at(reader, term, list(at)), scripted(cursor.take()))
    return term


def _numerator(node: Node) -> tuple[Node, Node | None]:
    if isinstance(node, Chain):
        mark, first = _numerator(node.parts[0])
        if first is None:
            raise ReadError("this derivative has nothing to act on", node)
        return mark, replace(node, parts=(first, *node.parts[1:]))
    mark, *rest = factors_of(node)
    return mark, run_of(tuple(rest)) if rest else None


def _order(mark: Node) -> int:
    upper = scripted(mark).upper
    if upper is not None and not (text_of(upper).isdigit() and int(text_of(upper)) <= _MAX_ORDER):
        raise ReadError(f"only derivatives of a fixed order up to {_MAX_ORDER} are read", mark)
    return int(text_of(upper) or 1)


def _variables(denominator: Node, order: int) -> list[Node]:
    """In `dx^2` the 2 is the order only if the numerator asks for it."""
    groups: list[tuple[Node, list[Node]]] = []
    for factor in factors_of(denominator):
        if head(factor) in _MARKS and (not groups or groups[-1][1]):
            groups.append((factor, []))
        else:
            groups[-1][1].append(factor)
    if not groups[-1][1]:
        raise ReadError("this derivative has no variable", denominator)
    variables = [run_of(tuple(rest)) for mark, rest in groups for _ in range(_order(mark))]
    if len(variables) < order:
        variables = [
            bare(replace(parts, upper=None)) if text_of(parts.upper).isdigit() else bare(parts)
            for parts in map(scripted, variables)
            for _ in range(_order(parts) if text_of(parts.upper).isdigit() else 1)
        ]
    if len(variables) != order:
        raise ReadError("the orders above and below differ", denominator)
    return variables


def _reach(reader: Reader, cursor: Cursor) -> Node:
    """The rest of the run, up to another derivative, or just the square brackets that follow."""
    is_square = cursor.brackets(("[", r"\{")) is not None and isinstance(cursor.peek(), Group)
    taken = [cursor.take()]
    if is_square and cursor.brackets() is None:
        return taken[0]
    while (following := cursor.peek()) is not None:
        after = cursor.peek(1) if isinstance(following, Sign) else following
        is_operator = after is not None and (is_derivative(after) or head(after) == r"\nabla")
        is_closed = (
            isinstance(taken[-1], Group)
            or is_atom(taken[-1])
            and len(taken) == 1
            and head(taken[0]) not in OPERATOR_NAMES
        )
        if is_operator and is_closed and not any(head(t) in OPERATOR_NAMES for t in taken):
            break
        is_set_off = isinstance(taken[-1], Group) and text_of(following) in (r"\cdot", r"\times")
        if is_set_off and len(taken) <= 2 and reader.choose(Choice.OPERATOR):
            break
        taken.append(cursor.take())
    return run_of(tuple(taken))


OPERATOR_NAMES = BIG_OPERATORS | {r"\nabla", "log", "ln", "exp"}


def _function(reader: Reader, node: Node) -> Definition | Symbol | None:
    """The function that a bare name stands for."""
    prefix = unbolded(written(node)) + "(" + SLOT
    keys = [key for key in reader.scope.meanings if unbolded(key).startswith(prefix)]
    meaning = reader.meaning(keys[-1]) if keys and not reader.knows(written(node)) else None
    return meaning.symbol if isinstance(meaning, Variable) else meaning


def _applied(reader: Reader, operand: Node, variables: list[Node]) -> Node:
    """`J` alone, for a function defined as `J(w)`, is `J(w)`."""
    function = _function(reader, operand)
    if function is None:
        return operand
    if isinstance(function, Definition):
        inside = function.arguments
    elif len(function.parameters) == 1 and len({written(v) for v in variables}) == 1:
        inside = variables[0]
    else:
        raise ReadError(f"write out the arguments of `{function.name}`", operand)
    assert inside is not None
    return Run(
        operand.start, operand.end, (operand, Group(operand.end, operand.end, "(", inside, ")"))
    )


def _arguments(call: Node) -> tuple[Node, ...]:
    brackets = scripted(factors_of(call)[-1]).base
    return parts_of(brackets.body, *LISTS) if isinstance(brackets, Group) else ()


def _at(reader: Reader, term: Term, pairs: list[tuple[Node, Node]]) -> Term:
    values: dict[Symbol, Term] = {}
    for name, point in pairs:
        variable, value = fitting.alike(reader, [reader.term(name), reader.term(point)])
        if not isinstance(variable, Symbol):
            raise ReadError("it is not clear where this derivative is taken", point)
        build.eq(variable, value)
        values[variable] = value
    return substitute(term, values)


def _differentiated(reader: Reader, operand: Node, variables: list[Node]) -> Term:
    r"""A transposed variable, as in `\partial x^T`, fixes the layout; otherwise it is open."""
    body = reader.term(operand)
    targets = [(reader.term(node), node) for node in reversed(variables)]
    flipped = [(target, node) for target, node in targets if _is_transposed(target)]
    for target, node in (pair for pair in targets if pair not in flipped):
        is_scalar = body.shape == SCALAR
        body = derivative(reader, body, target, node)
        if (
            target.shape != SCALAR
            and not flipped
            and reader.choose(Choice.NUMERATOR_LAYOUT) == is_scalar
        ):
            body = build.transpose(body)
    for target, node in flipped:
        is_scalar = body.shape == SCALAR
        body = derivative(
            reader, body, build.transpose(target), bare(replace(scripted(node), upper=None))
        )
        body = build.transpose(body) if is_scalar else body
    return body


def _is_transposed(term: Term) -> bool:
    return isinstance(term, Apply) and term.op == Op.TRANSPOSE and isinstance(term.args[0], Symbol)


def derivative(reader: Reader, body: Term, target: Term, node: Node) -> Term:
    """The gradient, or the Jacobian with a row for each output."""
    undeclared.depend(reader, body, target, node)
    if SCALAR not in (body.shape, target.shape):
        body = build.transpose(body) if body.shape.rows == UNIT else body
        fitting.agree(reader, body.shape.columns, UNIT)
        if UNIT != body.shape.columns or target.shape.columns != UNIT:
            raise ReadError("this derivative has more than two indices", node)
    if body.free and body.free.isdisjoint(target.free):
        reader.doubt(f"what is differentiated does not depend on `{written(node)}`", opaque=True)
    if any(undeclared.is_measure(symbol) for symbol in body.free):
        raise ReadError("the law averaged over may depend on this variable", node)
    for symbol in target.free - reader.counts:
        operators.check_laws(reader, body, symbol, node)
    if isinstance(target, Symbol):
        return build.derivative(body, target)
    template = r"\frac{\partial}{\partial #0} #1" if target.shape == SCALAR else r"\nabla_{#0} #1"
    return Named(template, (target, body), _in_compound(reader, body, target, node))


def _in_compound(reader: Reader, body: Term, target: Term, node: Node) -> Term:
    step = notation.fresh("t", body, target, shape=target.shape)
    origin = build.zeros(target.shape)
    plain = unfold(target)
    if isinstance(target, Named) and _source(plain) is None:
        if target not in subterms(body):
            raise ReadError(f"this is not written in terms of `{written(node)}`", node)
        return bind(Op.DERIVATIVE, step, _replaced(body, target, step), target)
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
    elif (
        len(plain.free) == 1
        and target.shape == SCALAR
        and (only := next(iter(plain.free))).shape == SCALAR
    ):
        return build.div(build.derivative(body, only), build.derivative(plain, only))
    raise ReadError(f"`{written(node)}` cannot be the variable of a derivative", node)


def _source(term: Term) -> Symbol | None:
    """The array that a term picks an entry, a row or a column from."""
    if not isinstance(term, Apply) or term.op not in (Op.ROW, Op.TRANSPOSE, Op.MEMBER):
        return None
    inner = term.args[0]
    if isinstance(inner, Symbol):
        return inner if term.op != Op.TRANSPOSE else None
    return inner.args[0] if _is_transposed(inner) else _source(inner)


def _replaced(body: Term, old: Term, new: Term) -> Term:
    return rewrite(body, lambda part: new if part == old else part)


def _moved(body: Term, family: Symbol, indices: list[Term], step: Symbol) -> Term:
    """The body with one member of a family moved by `step`."""
    marks = [replace(step, name=f"k_{at}", shape=SCALAR) for at in range(len(indices))]

    def move(part: Term) -> Term:
        if not (isinstance(part, Apply) and part.op == Op.MEMBER and part.args[0] == family):
            return part
        same = map(build.indicator, map(build.eq, part.args[1:], marks))
        return build.add(part, build.mul(*same, step))

    return substitute(rewrite(body, move), dict(zip(marks, indices, strict=True)))


def partial(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    r"""`\partial_x f`."""
    if name.lower is None:
        raise ReadError(r"`\partial` needs a variable here", name)
    variables = [name.lower] * _order(name)
    return _differentiated(reader, _applied(reader, _reach(reader, cursor), variables), variables)


def nabla(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    order = _order(name)
    if order > 2:
        raise ReadError("only the gradient and the Hessian are understood", name)
    is_call = (
        head(cursor.rest[0]) not in FUNCTION_WORDS.keys() | OPERATOR_NAMES if cursor.rest else False
    )
    group = (
        Cursor(cursor.rest[1:]).brackets(("(",))
        if is_call and is_name(head(cursor.rest[0]))
        else None
    )
    if group is not None and not reader.knows(written(cursor.rest[0])):
        outer = scripted(cursor.rest[1])
        is_tight = (
            name.lower is None
            or text_of(outer.upper) in ("T", r"\top")
            or len(cursor.rest) == 2
            and not outer.upper
        )
        if is_tight or outer.lower:
            function, _ = cursor.take(), cursor.take()
            term = _of_function(reader, name.lower, function, group, order)
            return apply_scripts(reader, term, outer)
    operand = _applied(reader, _reach(reader, cursor), [name.lower] if name.lower else [])
    body = reader.term(operand)
    node = name.lower or _only_variable(reader, operand, body)
    return _gradient(reader, body, node, order)


def _of_function(
    reader: Reader, lower: Node | None, function: Node, group: Group, order: int
) -> Term:
    r"""`\nabla f(a)` is the gradient of `f`, taken at `a`; so is `\nabla_w f(a)` for `f(w)`."""
    call = Run(function.start, group.end, (function, group))
    arguments = parts_of(group.body, *LISTS)
    if lower is not None:
        known = _function(reader, function)
        names = [written(n) for n in known.parameters] if isinstance(known, Definition) else []
        is_open = not mentions(lower).isdisjoint(mentions(group.body)) and (
            not all(map(is_atom, arguments)) or written(lower) in map(written, arguments)
        )
        if is_open or (written(lower) not in names and len(arguments) > 1):
            return _gradient(reader, reader.term(call), lower, order)
        if written(lower) not in names and not _is_near(lower, arguments[0]):
            return _gradient(reader, reader.term(call), lower, order)
        position = names.index(written(lower)) - len(names) if written(lower) in names else 0
    elif len(parts_of(parts_of(group.body, Level.CONDITION, Level.SEMICOLON)[0], Level.COMMA)) > 1:
        raise ReadError(r"say which variable this gradient is in, as in `\nabla_w`", call)
    else:
        position = 0
    point = reader.term(arguments[position])
    slot = Name(group.start, group.end, SLOT)
    variable = reader.fresh(written(lower) if lower else "u", point.shape)
    inside = _with(group.body, arguments[position], Name(slot.start, slot.end, r"\upsilon"))
    with reader.binding({r"\upsilon": variable}):
        body = reader.term(Run(call.start, call.end, (function, replace(group, body=inside))))
        term = _gradient(reader, body, Name(slot.start, slot.end, r"\upsilon"), order)
    shown = rf"\nabla{'^2' * (order == 2)} {written(function)}(#0)"
    value = substitute(term, {variable: point})
    return Named(shown, (point,), value) if len(arguments) == 1 else value


def _is_near(variable: Node, point: Node) -> bool:
    r"""`w_0`, `w^*` and `\hat{w}` are values of `w`."""
    return is_atom(point) and core_letter(written(point)) == core_letter(written(variable))


def _with(node: Node, old: Node, new: Node) -> Node:
    if isinstance(node, Chain) and node is not old:
        return replace(node, parts=tuple(_with(part, old, new) for part in node.parts))
    return new if node is old else node


def _only_variable(reader: Reader, operand: Node, body: Term) -> Node:
    arguments = _arguments(operand) if len(factors_of(operand)) == 2 else ()
    if len(arguments) == 1 and is_atom(arguments[0]):
        return arguments[0]
    raise ReadError(r"say which variable this gradient is in, as in `\nabla_w`", operand)


def _gradient(reader: Reader, body: Term, node: Node, order: int) -> Term:
    target = reader.term(node)
    is_scalar = body.shape == SCALAR
    term = derivative(reader, body, target, node)
    if order == 2:
        second = derivative(reader, term, target, node)
        return Named(r"\nabla^2_{#0} #1", (target, body), second)
    if not is_scalar and target.shape != SCALAR and not reader.choose(Choice.NUMERATOR_LAYOUT):
        return build.transpose(term)
    return term
