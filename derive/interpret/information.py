"""The divergence, the entropy and the mutual information of laws that have only a name."""

from collections.abc import Sequence

from derive.interpret import arrays, densities, laws, means
from derive.interpret.cursor import Cursor
from derive.interpret.density_calls import (
    RANDOM_CAPITALS,
    Argument,
    Call,
    arguments_in,
    calls_in,
    is_variable,
)
from derive.interpret.means import Law
from derive.interpret.reader import Reader
from derive.interpret.scripts import apply_scripts
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Name,
    Node,
    Scripted,
    bare,
    descendants,
    head,
    parts_of,
    scripted,
    written,
)
from derive.terms import build
from derive.terms.term import Named, Term

_OF_LAWS = frozenset("pqPQ")


def divergence(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    if term := laws.divergence(reader, name, cursor):
        return term
    group = cursor.brackets()
    sides = parts_of(group.body, Level.CONDITION, Level.COMMA) if group else ()
    if "KL" not in written(name) or len(sides) != 2 or not (pair := _laws(reader, sides)):
        return None
    with means.under(reader, pair[0]) as mean:
        term = mean(build.log(build.div(*(law.value(reader) for law in pair))))
    return _as_written(reader, name, cursor, term)


def entropy(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    r"""`H(p)`, the cross-entropy `H(p, q)`, and `H(X, Y \mid Z)`."""
    group = cursor.brackets(("(", "["))
    if group is None or bare(name) is not name.base or not _is_about_information(reader):
        return None
    if head(name) != "h" and (call := _of_variables(reader, group.body)):
        pair = [means.of_call(_jointly(call, call.arguments)), means.of_call(call)]
    else:
        sides = parts_of(group.body, Level.COMMA)
        are_laws = all(head(side) in _OF_LAWS or _is_a_density(reader, side) for side in sides)
        is_function = group.opening == "(" and not are_laws
        pair = [] if is_function or len(sides) > 2 else _laws(reader, sides)
    if not pair:
        return None
    reader.doubt(f"`{written(name)}` is an entropy", opaque=True)
    with means.under(reader, pair[0]) as mean:
        term = build.neg(mean(build.log(pair[-1].value(reader))))
    return _as_written(reader, name, cursor, term)


def mutual(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    """`I(X; Y)`; anything else after `I` is for the identity or an indicator."""
    group = cursor.brackets(("(",))
    is_pair = group and isinstance(group.body, Chain) and group.body.signs in ((";",), (",",))
    call = _of_variables(reader, group.body) if group and is_pair else None
    if call is None or bare(name) is not name.base or not _is_about_information(reader):
        return arrays.identity(reader, name, cursor)
    reader.doubt(f"`{written(name)}` is the mutual information", opaque=True)
    joint = _jointly(call, call.arguments)
    with means.under(reader, means.of_call(joint)) as mean:
        apart = (densities.value(reader, _jointly(call, [each])) for each in call.arguments)
        term = mean(build.log(build.div(densities.value(reader, joint), build.mul(*apart))))
    return _as_written(reader, name, cursor, term)


def _as_written(reader: Reader, name: Scripted, cursor: Cursor, term: Term) -> Term:
    inside, outer = cursor.take_brackets()
    return apply_scripts(reader, Named(f"{written(name)}({written(inside)})", (), term), outer)


def _is_a_density(reader: Reader, node: Node) -> bool:
    return means.spelt_out(node) is not None and any(calls_in(reader, node))


def _is_about_information(reader: Reader) -> bool:
    """`H(p)` and `h(X)` may be any functions, unless densities or their divergences are near."""
    parts = [part for node in reader.survey.nodes for part in descendants(node)]
    lists = (part.body for part in parts if isinstance(part, Group))
    return (
        any(calls_in(reader, *reader.survey.nodes))
        or any(head(part) in ("KL", r"\log", "log", "ln") for part in parts)
        or any(_is_conditional(reader, inside) for inside in lists)
    )


def _is_conditional(reader: Reader, inside: Node) -> bool:
    call = _of_variables(reader, inside)
    return call is not None and call.arguments[-1].is_given


def _of_variables(reader: Reader, inside: Node) -> Call | None:
    """The density of the random variables that are listed here."""
    arguments = arguments_in(inside)
    for each in arguments:
        if each.name is not each.value or head(each.name) not in RANDOM_CAPITALS:
            return None
    calls = (call.name for call in calls_in(reader, *reader.survey.nodes) if call.is_the_law)
    return Call(next(calls, scripted(Name(inside.start, inside.end, "p"))), arguments)


def _jointly(call: Call, arguments: Sequence[Argument]) -> Call:
    return Call(call.name, tuple(Argument(each.name, each.value) for each in arguments))


def _laws(reader: Reader, sides: Sequence[Node]) -> list[Law]:
    """Laws of the same variables, each spelt out or with a bare name; otherwise none."""
    spelt = [means.spelt_out(side) for side in sides]
    names = [_density_name(reader, side) for side in sides]
    named = [name for name in names if name is not None]
    if len(named) < len(sides):
        return []
    found = [law or means.called(reader, name) for law, name in zip(spelt, named, strict=True)]
    letters = [space.letter for space in reader.guesses.model.written.values()]
    usual = letters[:1] or [Name(sides[0].start, sides[0].end, "x")]
    variables = next((law.variables for law in found if law), usual)
    pair = [law or means.applied(name, variables) for law, name in zip(found, named, strict=True)]
    return pair if len({frozenset(map(written, law.variables)) for law in pair}) == 1 else []


def _density_name(reader: Reader, side: Node) -> Node | None:
    """The law `P` has the density `p`, unless the statement writes `P(x)`."""
    if not is_variable(side) or reader.knows(written(side)):
        return side if means.spelt_out(side) else None
    parts = scripted(side)
    if head(side) in ("P", "Q") and head(side) not in reader.survey.called:
        base = Name(side.start, side.end, head(side).lower())
        return bare(Scripted(side.start, side.end, base, parts.lower, parts.upper))
    return side
