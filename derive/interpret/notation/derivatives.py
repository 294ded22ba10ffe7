r"""The notations for a derivative: Leibniz's, `\partial_x` and `\nabla`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.interpret.guesses import Choice, core_letter
from derive.interpret.naming.keys import LISTS, call_pattern, listed, numbered
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.differentiation import gradient, hessian, in_layout
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.reader import Reader
from derive.interpret.scope import Definition, Variable
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import TRANSPOSES, is_name, unbolded
from derive.read.errors import MAX_ORDER, ReadError
from derive.read.signs import BIG_OPERATORS, DIFFERENTIALS
from derive.read.syntax import (
    Chain,
    Command,
    Group,
    Level,
    Name,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    descendants,
    factors_of,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, substitute

_MARKS = DIFFERENTIALS | {r"\partial"}
_OPERATORS = BIG_OPERATORS | {r"\nabla", r"\partial", "log", "ln", "exp"}
_POINT = r"\upsilon"  # the name under which an argument is bound while it is the variable

Differentiate = Callable[[Reader, Term, Sequence[Node]], Term]


def is_derivative(node: Node) -> bool:
    if not isinstance(node, Command) or node.name != r"\frac":
        return False
    above, below = factors_of(parts_of(node.args[0], Level.SUM)[0]), factors_of(node.args[1])
    return head(above[0]) in _MARKS and head(below[0]) in _MARKS and len(below) > 1


def leibniz(reader: Reader, node: Node, cursor: Cursor) -> Term:
    assert isinstance(node, Command)
    mark, operand = _numerator(node.args[0])
    variables = _variables(node.args[1], _order(mark))
    if operand is None:
        return _of(reader, _reach(reader, cursor), variables, in_layout)
    group = cursor.brackets(("(",))
    if group is None or not all(map(is_atom, parts_of(group.body, Level.COMMA))):
        return _of(reader, operand, variables, in_layout)
    outer = scripted(cursor.take())
    if not is_atom(operand):
        raise ReadError("it is not clear where this derivative is taken", outer)
    call = run_of((operand, group))
    return apply_scripts(reader, _of(reader, call, variables, in_layout, at_point=True), outer)


def partial(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    r"""`\partial_x f`."""
    if name.lower is None:
        raise ReadError(r"`\partial` needs a variable here", name)
    return _of(reader, _reach(reader, cursor), [name.lower] * _order(name), in_layout)


def nabla(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    r"""In `\nabla f(x)^T y` the gradient is of `f` alone, and the transpose is the gradient's."""
    order, variable = _order(name), name.lower
    if variable is None and text_of(cursor.peek()) == r"\nabla":
        order += _order(cursor.take())
    if order > 2:
        raise ReadError("only the gradient and the Hessian are understood", name)
    function, group = cursor.peek(), Cursor(cursor.rest[1:]).brackets(("(",))
    if function is not None and group is not None and _names_a_function(reader, function):
        outer = scripted(cursor.rest[1])
        if variable is None or outer.lower or text_of(outer.upper) in TRANSPOSES:
            cursor.position += 2
            variables = [variable] * order if variable else []
            differentiate = gradient if order == 1 else hessian
            return apply_scripts(
                reader, _of(reader, run_of((function, group)), variables, differentiate), outer
            )
    if variable is None:
        raise ReadError(r"say which variable this gradient is in, as in `\nabla_w`", name)
    return _of(reader, _reach(reader, cursor), [variable], gradient if order == 1 else hessian)


def _names_a_function(reader: Reader, node: Node) -> bool:
    if head(node) in FUNCTION_WORDS and scripted(node).lower is None:
        return _function(reader, node) is not None
    return is_name(head(node)) and not reader.knows(written(node))


def _numerator(node: Node) -> tuple[Node, Node | None]:
    if isinstance(node, Chain):
        mark, first = _numerator(node.parts[0])
        if first is None:
            raise ReadError("this derivative has nothing to act on", node)
        return mark, replace(node, parts=(first, *node.parts[1:]))
    mark, *rest = factors_of(node)
    return mark, run_of(tuple(rest)) if rest else None


def _order(mark: Node) -> int:
    order = written(scripted(mark).upper or Numeral(mark.start, mark.end, "1"))
    if not order.isdigit() or not 1 <= int(order) <= MAX_ORDER:
        raise ReadError(f"only derivatives of a fixed order up to {MAX_ORDER} are read", mark)
    return int(order)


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
        variables = [repeat for variable in variables for repeat in _repeats(scripted(variable))]
    if len(variables) != order:
        raise ReadError("the orders above and below differ", denominator)
    return variables


def _repeats(variable: Scripted) -> list[Node]:
    if text_of(variable.upper).isdigit():
        return [bare(replace(variable, upper=None))] * _order(variable)
    return [bare(variable)]


def _reach(reader: Reader, cursor: Cursor) -> Node:
    """The rest of the run, up to another derivative, or just the square brackets that follow."""
    is_square = cursor.brackets(("[", r"\{")) is not None and isinstance(cursor.peek(), Group)
    taken = [cursor.take()]
    if is_square and cursor.brackets() is None:
        return taken[0]
    while (following := cursor.peek()) is not None:
        after = cursor.peek(1) if isinstance(following, Sign) else following
        is_open = any(head(node) in _OPERATORS or is_derivative(node) for node in taken)
        if after and (is_derivative(after) or head(after) == r"\nabla") and not is_open:
            break
        is_set_off = isinstance(taken[-1], Group) and text_of(following) in (r"\cdot", r"\times")
        if is_set_off and len(taken) <= 2 and reader.choose(Choice.OPERATOR):
            break
        taken.append(cursor.take())
    return run_of(tuple(taken))


def _of(
    reader: Reader,
    operand: Node,
    variables: Sequence[Node],
    differentiate: Differentiate,
    at_point: bool = False,
) -> Term:
    r"""In `\nabla_w L(w_0)` the function is differentiated first, and then taken at `w_0`."""
    operand = _with_arguments(reader, operand, variables)
    function, *rest = factors_of(operand)
    is_call = len(rest) == 1 and isinstance(rest[0], Group) and _names_a_function(reader, function)
    group = Cursor(tuple(rest)).brackets(("(",)) if is_call else None
    if (
        group
        and not variables
        and isinstance(group.body, Chain)
        and group.body.level == Level.COMMA
    ):
        return _in_every_argument(reader, function, group, differentiate)
    argument = group and _varied(reader, function, group.body, variables)
    if argument is None or group is None:
        if not variables or (at_point and not mentions(variables[0]) <= mentions(operand)):
            raise ReadError("it is not clear which argument this derivative is in", operand)
        return differentiate(reader, reader.term(operand), variables)
    point = reader.term(argument)
    variable = reader.fresh(written(variables[0]) if variables else "u", point.shape)
    slot = Name(group.start, group.end, _POINT)
    call = run_of((function, replace(group, body=_swapped(group.body, argument, slot))))
    with reader.binding({_POINT: variable}):
        term = differentiate(reader, reader.term(call), [slot] * max(len(variables), 1))
    value = substitute(term, {variable: point})
    if len(variables) == 1 and point.shape == SCALAR and not isinstance(point, Symbol):
        return Named(
            rf"\frac{{\partial {written(operand)}}}{{\partial {variable.name}}}", (), value
        )
    if variables or argument is not group.body:
        return value
    mark = r"\nabla" if differentiate is gradient else r"\nabla^2"
    return Named(f"{mark} {written(function)}(#0)", (point,), value)


def _in_every_argument(
    reader: Reader, function: Node, group: Group, differentiate: Differentiate
) -> Term:
    r"""`\nabla f(x, y)` of a defined function of scalars."""
    points = [reader.term(node) for node in parts_of(group.body, Level.COMMA)]
    is_defined = isinstance(_function(reader, function), Definition)
    if not is_defined or any(point.shape != SCALAR for point in points):
        raise ReadError("it is not clear which argument this derivative is in", group)
    reader.doubt(f"the gradient of `{written(function)}` is in all of its arguments")
    variable = reader.fresh("u", Shape(Size.of(len(points)), UNIT))
    entries = {
        f"{_POINT} {at}": build.row(variable, build.number(at + 1)) for at in range(len(points))
    }
    slots = listed([Name(group.start, group.end, key) for key in entries])
    assert slots is not None
    with reader.binding({**entries, _POINT: variable}):
        body = reader.term(run_of((function, replace(group, body=slots))))
        term = differentiate(reader, body, [Name(group.start, group.end, _POINT)])
    mark = r"\nabla" if differentiate is gradient else r"\nabla^2"
    template = f"{mark} {written(function)}{numbered(call_pattern(group.body))}"
    return Named(template, tuple(points), substitute(term, {variable: apply(Op.ABOVE, *points)}))


def _varied(reader: Reader, function: Node, inside: Node, variables: Sequence[Node]) -> Node | None:
    """The argument that stands for the variable, where no argument holds the variable itself."""
    arguments = parts_of(inside, *LISTS)
    if not variables:
        leading = parts_of(parts_of(inside, Level.CONDITION, Level.SEMICOLON)[0], Level.COMMA)
        return leading[0] if len(leading) == 1 else None
    name = written(variables[0])
    is_held = any(unbolded(written(part)) == unbolded(name) for part in _stems(inside))
    is_held |= any(_depends(reader, node, variables[0]) for node in arguments)
    if is_held or any(written(other) != name for other in variables):
        return None
    known = _function(reader, function)
    if isinstance(known, Definition) and known.arguments is not None:
        pairs = zip(parts_of(known.arguments, *LISTS), arguments, strict=False)
        return next((given for own, given in pairs if written(own) == name), None)
    near = [node for node in arguments if core_letter(written(node)) == core_letter(name)]
    is_whole = scripted(variables[0]).lower is None
    return near[0] if len(near) == 1 and is_atom(near[0]) and is_whole else None


def _depends(reader: Reader, argument: Node, variable: Node) -> bool:
    """Whether a defined argument rests on a declared variable."""
    if not reader.knows(written(variable)) or not any(map(reader.knows, mentions(argument))):
        return False
    return reader.term(variable).free <= reader.term(argument).free


def _stems(node: Node) -> list[Node]:
    """The names in a node, each with its subscript and its label."""
    inner = {id(p.base) for p in descendants(node) if isinstance(p, Scripted) and is_atom(p)}
    return [part for part in descendants(node) if is_atom(part) and id(part) not in inner]


def _swapped(node: Node, old: Node, new: Node) -> Node:
    if isinstance(node, Chain) and node is not old:
        return replace(node, parts=tuple(_swapped(part, old, new) for part in node.parts))
    return new if node is old else node


def _function(reader: Reader, node: Node) -> Definition | Symbol | None:
    """The function that a bare name stands for."""
    if not is_atom(node) or not reader.scope.has_stem(head(node)) or reader.knows(written(node)):
        return None
    prefix = f"{unbolded(written(node))}("
    keys = [key for key in reader.scope.meanings if unbolded(key).startswith(prefix)]
    meaning = reader.meaning(keys[-1]) if keys else None
    return meaning.symbol if isinstance(meaning, Variable) else meaning


def _with_arguments(reader: Reader, operand: Node, variables: Sequence[Node]) -> Node:
    """`J` alone, for a function defined as `J(w)`, is `J(w)`."""
    match _function(reader, operand):
        case None:
            return operand
        case Definition(arguments=inside) if inside is not None:
            pass
        case Symbol(parameters=[_]) if len(set(map(written, variables))) == 1:
            inside = variables[0]
        case _:
            raise ReadError(f"write out the arguments of `{written(operand)}`", operand)
    return run_of((operand, Group(operand.end, operand.end, "(", inside, ")")))
