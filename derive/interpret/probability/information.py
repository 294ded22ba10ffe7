"""The divergence, the entropy and the mutual information of laws that have only a name."""

from collections.abc import Sequence
from itertools import pairwise

from derive.interpret.naming.survey import mentions
from derive.interpret.notation import arrays
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.probability import densities, draws, law_functions, laws, means
from derive.interpret.probability.density_calls import (
    RANDOM_CAPITALS,
    Argument,
    Call,
    arguments_in,
    calls_in,
    is_variable,
)
from derive.interpret.probability.means import Law
from derive.interpret.reader import Reader
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Name,
    Node,
    Scripted,
    bare,
    descendants,
    factors_of,
    head,
    parts_of,
    scripted,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.term import Named, Term
from derive.terms.walk import apply

ENTROPIES = ("H", "h", r"\mathbb{H}", r"\mathcal{H}")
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
    if term := _of_known_law(reader, group.body):
        reader.doubt(f"`{written(name)}` is an entropy", opaque=True)
        return _as_written(reader, name, cursor, term)
    is_plain = head(name) == "h" and not _has_several_variables(reader)
    if not is_plain and (call := _of_variables(reader, group.body)):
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


def _of_known_law(reader: Reader, inside: Node) -> Term | None:
    """The entropy of a named law, or of a symbol that has one and is the only one spoken of."""
    law: Term | None
    if laws.is_law(inside):
        law = laws.law(reader, inside)
        draw = draws.drawn_from(reader, law, written(inside))
    else:
        is_alone = not _has_several_variables(reader) and not reader.guesses.model.written
        draw = law_functions.random_symbol(reader, inside) if is_alone else None
        law = law_functions.given_law(reader, draw) if draw else None
    if draw is None or law is None:
        return None
    return build.neg(build.expectation(build.log(apply(Op.DENSITY, law, draw))))


def mutual(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    """`I(X; Y)`; anything else after `I` is for the identity or an indicator."""
    group = cursor.brackets(("(",))
    is_pair = group and isinstance(group.body, Chain) and group.body.signs in ((";",), (",",))
    call = _of_variables(reader, group.body) if group and is_pair else None
    is_meant = call and (call.arguments[-1].is_given or _is_about_information(reader))
    if call is None or bare(name) is not name.base or not is_meant:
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
    """`H(p)` and `h(X)` may be any functions, unless densities or logarithms are near."""
    nodes = reader.survey.nodes
    has_words = any(not mentions(node).isdisjoint(("KL", "log", "ln")) for node in nodes)
    return has_words or any(calls_in(reader, *nodes)) or _has_several_variables(reader)


def _has_several_variables(reader: Reader) -> bool:
    r"""Whether the statement holds something like `H(X, Y)` or `h(X \mid Y)`."""
    runs = (part for node in reader.survey.nodes for part in descendants(node))
    pairs = (pair for run in runs for pair in pairwise(factors_of(run)))
    lists = (b.body for a, b in pairs if head(a) in ENTROPIES and isinstance(b, Group))
    return any(isinstance(inside, Chain) and _of_variables(reader, inside) for inside in lists)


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
    if not is_variable(side) or _is_a_quantity(reader, side):
        return side if means.spelt_out(side) else None
    parts = scripted(side)
    if head(side) in ("P", "Q") and head(side) not in reader.survey.called:
        base = Name(side.start, side.end, head(side).lower())
        return bare(Scripted(side.start, side.end, base, parts.lower, parts.upper))
    return side


def _is_a_quantity(reader: Reader, name: Node) -> bool:
    return reader.knows(written(name)) and laws.labelled(reader, name) is name
