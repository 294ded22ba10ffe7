r"""`\sum_x` and `\int dx` over values that the text does not list.

Both are taken over finitely many unknown points, an integral with an unknown positive weight at
each. What holds for all such points and weights holds for every sum and integral that converges.
"""

import re

from derive.interpret import opaque, ranges, undeclared
from derive.interpret.density_calls import calls_in, in_lower_case, key_of
from derive.interpret.dots import is_gap
from derive.interpret.guesses import Rank, Retry, core_letter
from derive.interpret.model import Measure, Space
from derive.interpret.reader import Reader
from derive.interpret.scope import stem_of
from derive.interpret.survey import is_atom, mentions
from derive.read.alphabet import unbolded
from derive.read.errors import ReadError
from derive.read.syntax import Node, Scripted, descendants, head, scripted, written
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, substitute

_FONT = re.compile(r"\\math[a-z]+\{(.*?)\}")
_ENTRY = re.compile(r"_\{?[#ijk12]|\^\{\(#")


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
    # No counter names the index, so that equal totals are one term and are worked out once.
    index = Symbol(rf"i_{{{key_of(space.letter)}}}", serial=1)
    if space.measure == Measure.NUMBERED:
        assert space.region is not None
        size = ranges.bound(reader, space.region)
        return bind(op, index, substitute(body, {variable: index}), build.ONE, size)
    label = key_of(space.region or space.letter).rstrip("'")
    if space.measure == Measure.WEIGHTED:
        reader.doubt(f"an integral over `{label}` converges, in an unknown region", opaque=True)
        label = rf"\int {label}"
    else:
        reader.doubt(f"a sum over `{label}` has finitely many unknown terms", opaque=True)
    size = Symbol(rf"\mathrm{{count}}({label})")
    reader.count(size)
    points = Symbol(rf"\mathrm{{point}}_{{{label}}}", variable.shape, parameters=(SCALAR,))
    body = substitute(body, {variable: Named(variable.name, (), apply(Op.CALL, points, index))})
    held = _moving_with(reader, space.region)
    if held and op != Op.SUM:
        raise ReadError("only a sum is understood over a set that varies", space.letter)
    if held or space.measure == Measure.WEIGHTED:
        key = f"weight {label} end"
        reader.guesses.ranks[key] = Rank.SCALAR
        weight = undeclared.symbol(reader, key, rf"\mathrm{{weight}}_{{{label}}}", [index, *held])
        body = build.mul(build.exp(weight), body)
    return bind(op, index, body, build.ONE, size)


def _moving_with(reader: Reader, region: Node | None) -> list[Term]:
    if region is None:
        return []
    if is_atom(region):
        return [term for name in sorted(mentions(region)) if (term := reader.local(name))]
    return opaque.held_terms(reader, region)


def check_parts(reader: Reader, letter: Node, operand: Node, body: Term) -> None:
    """`z` and `z_i` would be taken for unrelated names, so that one stays as the other runs."""
    key = key_of(letter)
    stem = stem_of(key)
    if scripted(letter).lower is None:
        others = (other for other in reader.open_in(body.free).values() if stem_of(other) == stem)
        is_mixed = any(
            _ENTRY.match(unbolded(other), len(stem)) and not other.endswith(")") for other in others
        )
    else:
        parts = descendants(operand)
        lowered = {id(p.base): p.lower for p in parts if isinstance(p, Scripted) and p.lower}
        kin = (lowered.get(id(p)) for p in parts if key_of(p) == stem and head(p))
        is_mixed = any(map(is_gap, parts)) or any(
            lower is None or {":", "-"} & set(written(lower)) for lower in kin
        )
    if is_mixed:
        raise ReadError(f"it is not clear what else varies with `{core_letter(key)}`", letter)
