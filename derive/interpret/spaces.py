r"""`\sum_x` and `\int dx` over values that the text does not list.

Both are taken over finitely many unknown points, an integral with an unknown positive weight at
each. What holds for all such points and weights holds for every sum and integral that converges.
"""

import re
from collections.abc import Iterable

from derive.interpret.guesses import Rank, Retry
from derive.interpret.naming import opaque, undeclared
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.notation import ranges
from derive.interpret.notation.dots import is_gap
from derive.interpret.probability.density_calls import calls_in, in_lower_case, key_of
from derive.interpret.probability.model import Measure, Space
from derive.interpret.randomness import averages_in
from derive.interpret.reader import Reader, free_in
from derive.interpret.scope import SLOT, stem_of
from derive.read.alphabet import unbolded
from derive.read.errors import ReadError
from derive.read.syntax import Node, Scripted, descendants, head, scripted, written
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, substitute

_COUNT = r"\mathrm{count}"
_FONT = re.compile(r"\\math[a-z]+\{(.*?)\}")
_ENTRY = re.compile("[ijk12]")
_SEVERAL = re.compile(r"^-|[:<>]|\\(le|ge|ne|neg|setminus)\b")


def declare(reader: Reader, space: Space, operand: Node) -> None:
    """Records which variables the letter takes through all of their values."""
    model, key = reader.guesses.model, key_of(space.letter)
    calls = list(calls_in(reader, operand))
    if space.measure == Measure.WEIGHTED:
        calls = [call for call in calls if not call.is_of_events]
    arguments = [argument for call in calls for argument in call.arguments]
    taking = [each for each in arguments if key_of(each.value) == key]
    if space.measure == Measure.NUMBERED:
        names = [each.variable for each in taking if not reader.knows(written(each.name))]
    else:
        names = [each.variable for each in taking] or [key]
    plain = key.rstrip("'")
    is_a_copy = plain != key and not any(
        {key, plain} <= {each.variable for each in call.arguments} for call in calls
    )
    aliases = {key: plain} if is_a_copy and key in names else {}
    known = model.written
    variables = (aliases.get(name, name) for name in names)
    new = {name: space for name in variables if name not in known and _is_whole(space, name)}
    if new or not aliases.items() <= model.aliases.items():
        model.spaces, model.joints = known | new, {}
        model.aliases |= aliases
        raise Retry


def _is_whole(space: Space, variable: str) -> bool:
    r"""`x \in \mathcal{X}` is every value of `x`, but `x \in D` is only some."""
    if space.region is None or space.measure == Measure.NUMBERED:
        return True
    name = _FONT.sub(r"\1", key_of(space.region))
    return name.lower() == variable.lower() or name in (r"\Omega", f"Val({variable.upper()})")


def of_average(reader: Reader, letter: Node) -> Space:
    """The space of a variable that an average runs over: that of a sum beside it, if any."""
    model, key = reader.guesses.model, key_of(letter)
    if space := model.space(key):
        return space
    if in_lower_case(key) in model.spaces:
        model.aliases[key] = in_lower_case(key)
    else:
        model.spaces[key] = Space(Measure.WEIGHTED, letter, is_written=False)
    raise Retry


def total(reader: Reader, space: Space, variable: Symbol, body: Term, op: Op = Op.SUM) -> Term:
    """The sum or the integral of the body, as the variable runs over the space."""
    if variable in reader.givens.random_symbols and variable in free_in(averages_in([body])):
        raise ReadError(f"`{variable.name}` is both summed over and random here", space.letter)
    # No counter names the index, so that equal totals are one term and are worked out once.
    index = Symbol(rf"i_{{{key_of(space.letter)}}}", serial=1)
    if space.measure == Measure.NUMBERED:
        assert space.region is not None
        size = ranges.bound(reader, space.region)
        return bind(op, index, substitute(body, {variable: index}), build.ONE, size)
    label = key_of(space.region) if space.region else key_of(space.letter).rstrip("'")
    if space.measure == Measure.WEIGHTED:
        reader.doubt(f"an integral over `{label}` converges, in an unknown region", opaque=True)
        label = rf"\int {label}"
    else:
        reader.doubt(f"a sum over `{label}` has finitely many unknown terms", opaque=True)
    size = Symbol(f"{_COUNT}({label})")
    reader.count(size)
    body = substitute(
        body, {variable: Named(variable.name, (), _point(label, size, variable, index))}
    )
    held = _moving_with(reader, space)
    if held and op != Op.SUM:
        raise ReadError("only a sum is understood over a set that varies", space.letter)
    if held or space.measure == Measure.WEIGHTED:
        key = f"weight {label} end"
        reader.guesses.ranks[key] = Rank.SCALAR
        weight = undeclared.symbol(reader, key, rf"\mathrm{{weight}}_{{{label}}}", [index, *held])
        body = build.mul(build.exp(weight), body)
    return bind(op, index, body, build.ONE, size)


def in_words(conditions: Iterable[str]) -> tuple[str, ...]:
    """The conditions of a proof, without the points and weights that no author wrote."""
    words = "what is summed or integrated is defined throughout"
    return tuple(dict.fromkeys(words if _COUNT in each else each for each in conditions))


def _point(label: str, count: Symbol, variable: Symbol, index: Symbol) -> Term:
    name, size = rf"\mathrm{{points}}({label})", Size.of(count.name)
    if variable.shape == SCALAR:
        return build.row(Symbol(name, Shape(size, UNIT)), index)
    return apply(Op.MEMBER, Symbol(name, variable.shape, ranges=((UNIT, size),)), index)


def _moving_with(reader: Reader, space: Space) -> list[Term]:
    """Away from densities, an integral with no bounds may be an antiderivative."""
    region = space.region
    if region is None:
        is_open = space.measure == Measure.WEIGHTED and space.is_written
        is_open = is_open and not any(calls_in(reader, *reader.survey.nodes))
        return [reader.term(space.letter)] if is_open else []
    if is_atom(region):
        return [term for name in sorted(mentions(region)) if (term := reader.local(name))]
    return opaque.held_terms(reader, region)


def tie_parts(reader: Reader, letter: Node, operand: Node, body: Term) -> None:
    """`z_1` moves with `z`, and `x_T` with `x_{1:T}`, though each is read as a name of its own."""
    parts, lower = descendants(operand), scripted(letter).lower
    bases = {id(part.base) for part in parts if isinstance(part, Scripted)}
    names = [scripted(part) for part in parts if id(part) not in bases]
    kin = {
        written(name.with_scripts(name.lower, None))
        for name in names
        if unbolded(head(name)) == unbolded(head(letter)) and _overlap(lower, name.lower)
    }
    depends, own = reader.guesses.depends, written(letter)
    is_circular = not kin.isdisjoint(map(written, depends.get(own, ())))
    if is_circular or (lower and (any(map(is_gap, parts)) or any(map(reader.knows, kin)))):
        raise ReadError(f"it is not clear what else varies with `{own}`", letter)
    has_members = lower is None or _SEVERAL.search(written(lower))
    kin |= {
        written(name.with_scripts(name.lower, None))
        for name in names
        if name.lower and key_of(letter) in map(key_of, descendants(name.lower))
    }
    moving = [
        key
        for key in reader.open_in(body.free).values()
        if key in kin or (has_members and _is_a_family(key, letter))
        if own not in map(written, depends.get(key, ()))
    ]
    if moving:
        depends.update({key: (*depends.get(key, ()), letter) for key in moving})
        raise Retry


def _is_a_family(key: str, letter: Node) -> bool:
    return SLOT in key and not key.endswith(")") and stem_of(key) == stem_of(written(letter))


def _overlap(own: Node | None, other: Node | None) -> bool:
    """Whether one letter with these two subscripts may name a whole and a part of it."""
    first, second = (written(node) if node else "" for node in (own, other))
    if first == second or second == "0":
        return False
    if not first:
        return bool(_ENTRY.match(second) or _SEVERAL.search(second))
    return not second or bool(_SEVERAL.search(first) or _SEVERAL.search(second))
