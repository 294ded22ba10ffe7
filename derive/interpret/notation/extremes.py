"""Minima and maxima: of a list, over an index, or over real variables."""

from dataclasses import replace

from derive.interpret import fitting, relations
from derive.interpret.guesses import Choice
from derive.interpret.naming import opaque
from derive.interpret.naming.survey import first_name, free_letters, is_atom, mentions, subscripts
from derive.interpret.notation import dots
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.dots import Signed
from derive.interpret.notation.operators import operand_of, real_variable
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.notation.sums import INDEX_LETTERS, over_indices
from derive.interpret.reader import Reader
from derive.interpret.scope import SLOT
from derive.interpret.stating import sets
from derive.read.alphabet import is_name, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Scripted,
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
from derive.terms import build, notation
from derive.terms.build import TRUE
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, children, operations, substitute

_COUNTING = (r"1\le i\le", r"1\le j\le", r"1\le k\le")
EXTREMES = ("min", "max", "inf", "sup", "argmin", "argmax")


def extreme(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    word = head(name)
    largest = word.endswith(("max", "sup"))
    if name.lower is None:
        if word.startswith("arg"):
            raise ReadError(f"`{word}` does not say what it runs over", name)
        return _extreme_of_list(reader, cursor, largest)
    operand = operand_of(reader, name, cursor)
    if name.upper or _is_over_an_index(reader, name.lower, operand):
        if word.startswith("arg"):
            raise ReadError(f"`{word}` over an index is not understood", name)
        return over_indices(reader, Op.LARGEST if largest else Op.SMALLEST, name, operand)
    op = Op.ARGMIN if word.startswith("arg") else Op.MINIMISE
    root = _root_of_variable(name.lower)
    with reader.binding({}):
        variables, domain = _domain(reader, root or name.lower)
        body = fitting.scalar(reader, reader.term(operand))
        for variable, node in variables.items():
            opaque.depend(reader, body, variable, node)
    if root:
        (variable,) = variables
        square = reader.fresh("v")
        body = substitute(body, {variable: build.sqrt(square)})
        variables, domain = {square: root}, build.lt(build.ZERO, square)
    if len(variables) > 1 and (op == Op.ARGMIN or domain != TRUE):
        raise ReadError("an optimum in several variables at once is not understood", name)
    for variable in reversed(variables):
        optimum = notation.optimum(op, variable, body, domain, largest)
        if word in ("sup", "inf"):  # neither engine takes it that a least value is attained
            shown = bind(op, variable, apply(Op.WHERE, body, domain))
            template = rf"\{word}" + ("_{#0} #1" if domain == TRUE else "_{#0 : #2} #1")
            optimum = Named(template, (shown.variable, *children(shown.body)), optimum)
        body = optimum
    return body


def _root_of_variable(lower: Node) -> Node | None:
    r"""`\sigma`, for an optimum over `\sigma^2` or `\sigma^2 > 0`: the square is what varies."""
    if isinstance(lower, Chain) and lower.signs == (">",) and text_of(lower.parts[1]) == "0":
        lower = lower.parts[0]
    is_square = isinstance(lower, Scripted) and text_of(lower.upper) == "2" and is_name(head(lower))
    return bare(replace(scripted(lower), upper=None)) if is_square else None


def _is_over_an_index(reader: Reader, lower: Node, operand: Node) -> bool:
    """`k` in `\\max_k z_k` is an index; `\\theta` in `\\max_\\theta p_\\theta(x)` is not."""
    letter = text_of(first_name(lower))
    is_counted = any(map(dots.is_gap, descendants(lower))) or written(lower).startswith(_COUNTING)
    if is_counted or letter in subscripts(operand) & INDEX_LETTERS:
        return True
    parts = (scripted(part) for part in descendants(operand))
    bases = {head(part) for part in parts if part.lower and letter in mentions(part.lower)}
    return any(reader.knows(base) or reader.knows(f"{base}_{SLOT}") for base in bases)


def regrouped(reader: Reader, items: list[Signed]) -> list[Signed]:
    r"""In `\min_w f(w) + g(w)` the minimum takes in each later term that holds its variable."""
    for position, (sign, node) in enumerate(items[:-1]):
        factors = factors_of(node)
        operators = (at for at, factor in enumerate(factors[:-1]) if head(factor) in EXTREMES)
        at = next(operators, None)
        lower = None if at is None else scripted(factors[at]).lower
        if at is None or lower is None or reader.local(letter := head(first_name(lower))):
            continue
        holding = [
            k for k, (_, later) in enumerate(items) if unbolded(letter) in free_letters(later)
        ]
        last = max(holding, default=position)
        is_clear = head(factors[at]).startswith("arg") or not reader.knows(letter)
        if last > position and (is_clear or not reader.choose(Choice.OPERATOR)):
            signs, parts = zip(*items[position + 1 : last + 1], strict=True)
            start, end = factors[at].end, parts[-1].end
            body = Chain(start, end, Level.SUM, (run_of(factors[at + 1 :]), *parts), signs)
            whole = run_of((*factors[: at + 1], Group(start, end, "(", body, ")")))
            return [*items[:position], (sign, whole), *regrouped(reader, items[last + 1 :])]
    return items


def _domain(reader: Reader, lower: Node) -> tuple[dict[Symbol, Node], Term]:
    variables: dict[Symbol, Node] = {}
    tests: list[Term] = []
    for item in parts_of(lower, Level.CONDITION, Level.SEMICOLON, Level.COMMA):
        is_relation = isinstance(item, Chain) and item.level == Level.RELATION
        if isinstance(item, Chain) and item.signs == (r"\in",):
            found = sets.domain(reader, item.parts[1])
            variable = real_variable(reader, item.parts[0], found.shape)
            variables[variable] = item.parts[0]
            tests += found.constraint(variable)
            continue
        if not is_relation or not variables:
            node = item if not is_relation else _constrained(item)
            variables[real_variable(reader, node)] = node
        if is_relation:
            tests.append(relations.statement(reader, item))
    if not tests and is_atom(lower):
        (variable,) = variables
        declared = [
            f for f in reader.givens.facts if f.free == {variable} and not _is_about_chance(f)
        ]
        tests = declared if declared and reader.choose(Choice.DOMAIN) else []
    return variables, build.all_of(*tests)


def _is_about_chance(fact: Term) -> bool:
    return not operations(fact).isdisjoint({Op.RANDOM, Op.HAS_LAW} | AVERAGES)


def _constrained(relation: Node) -> Node:
    r"""The variable in `x > 0`, `a \le x \le b` or `\|x\| = 1`."""
    assert isinstance(relation, Chain)
    side = relation.parts[1] if len(relation.parts) > 2 else relation.parts[0]
    if is_atom(side) and is_name(head(side)):
        return side
    names = mentions(relation) - {"T", r"\top"}
    if len(names) != 1:
        raise ReadError("name the variable first, as in `x : ...`", relation)
    first = scripted(first_name(relation))
    return bare(replace(first, upper=None))


def _extreme_of_list(reader: Reader, cursor: Cursor, largest: bool) -> Term:
    inside, outer = cursor.take_brackets()
    items = parts_of(inside, Level.COMMA)
    if len(items) == 1 or any(map(dots.is_gap, items)):
        array = dots.row_of(reader, items)
        if array.shape == SCALAR:
            raise ReadError("this extreme does not say what it runs over", inside)
        term = notation.over_entries(Op.LARGEST if largest else Op.SMALLEST, array, lambda x: x)
    else:
        op = Op.MAXIMUM if largest else Op.MINIMUM
        term = fitting.entrywise(reader, op, *map(reader.term, items))
    return apply_scripts(reader, term, outer)
