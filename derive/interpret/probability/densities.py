r"""Unknown densities, built so that the sum and product rules of probability hold by algebra.

`p(x \mid y)` is `p(x, y) / p(y)`. Where nothing sums over its variables, each set of arguments has
a positive function of its own. Where the statement sums over `z`, `p(x, z)` is `p(x)` times a
positive function of `x` and `z` that is divided by its total over `z`.
"""

from collections.abc import Sequence

from derive.interpret import fitting, spaces
from derive.interpret.guesses import Rank, Retry
from derive.interpret.naming import opaque
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.naming.undeclared import symbol
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts, is_label
from derive.interpret.probability.density_calls import Argument, Call, call_of, calls_in
from derive.interpret.probability.model import Measure
from derive.interpret.reader import Reader
from derive.read.alphabet import is_name
from derive.read.syntax import Node, Scripted, head, scripted, written
from derive.terms import build, notation
from derive.terms.size import SCALAR
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import substitute


def call_at(name: Scripted, cursor: Cursor) -> Call | None:
    group = cursor.brackets(("(", "["))
    return call_of(name, group) if group else None


def is_summed(reader: Reader, call: Call) -> bool:
    """Whether the statement sums over a variable of this density, here or anywhere else."""
    model = reader.guesses.model
    if not model.spaces:
        return False
    kin = (other for other in calls_in(reader, *reader.survey.nodes) if other.label == call.label)
    found = (model.space(each.variable) for other in (call, *kin) for each in other.arguments)
    # The probability of a single value is no density under an integral.
    return any(
        space and not (call.is_of_events and space.measure == Measure.WEIGHTED) for space in found
    )


def density(reader: Reader, name: Scripted, call: Call, cursor: Cursor) -> Term | None:
    group = cursor.brackets()
    if group is None or not opaque.is_call(reader, name, group):
        return None
    inside, outer = cursor.take_brackets()
    shown = written(name.with_scripts(name.lower, call.name.upper))
    shown = f"{shown}({written(inside)})"
    if {shown, "0"} <= set(map(written, reader.survey.nodes)):  # whether it is 0 is the question
        reader.doubt(f"`{shown}` is an unknown density", opaque=True)
        size = symbol(reader, shown, shown, opaque.held_terms(reader, name, inside))
        return Named(shown, (), notation.absolute(size))
    term = Named(shown, (), value(reader, call))
    power = name.with_scripts(None, None if call.name.upper else name.upper)
    return apply_scripts(reader, apply_scripts(reader, term, power), outer)


def value(reader: Reader, call: Call) -> Term:
    reader.doubt(f"`{call.label}` is an unknown positive density", opaque=True)
    given = [argument for argument in call.arguments if argument.is_given]
    whole = _joint(reader, call, call.arguments)
    return build.div(whole, _joint(reader, call, given)) if given else whole


def _joint(reader: Reader, call: Call, arguments: Sequence[Argument]) -> Term:
    model = reader.guesses.model
    variables = [model.variable(argument.variable) for argument in call.arguments]
    is_regular = call.is_normalised and len(set(variables)) == len(variables)
    summed = {
        model.variable(each.variable): each
        for each in arguments
        if is_regular and model.space(each.variable)
    }
    others = {each.text: each for each in arguments if each not in summed.values()}
    texts = sorted(others)
    held = [term for text in texts for term in _held_by(reader, others[text])]
    held += opaque.held_terms(reader, *filter(None, (call.name.lower, call.name.upper)))
    key = f"{call.label}({','.join(texts)})"
    marginal = _positive(reader, key, held) if others else build.ONE
    if not summed:
        return marginal
    names = _together(reader, key, summed)
    label = rf"{call.label}({','.join(names)} \mid {','.join(texts)})"
    return build.mul(marginal, _share(reader, label, held, names, summed))


def _held_by(reader: Reader, argument: Argument) -> list[Term]:
    r"""`x'` and `\theta^{t-1}` are names of their own, which do not move with `x` or `\theta`."""
    name = scripted(argument.value)
    if argument.name is not argument.value or not is_name(head(name)):
        return opaque.held_terms(reader, argument.name, argument.value)
    scripts = opaque.held_terms(reader, *filter(None, (name.lower, name.upper)))
    if name.primes and not reader.knows(written(name)) and not reader.meaning(head(name)):
        return [symbol(reader, written(name), written(name)), *scripts]
    if name.primes or (name.upper and (is_atom(name) or is_label(name.upper))):
        return [reader.term(name), *scripts]
    is_iterate = argument.is_given and name.upper is not None and "t" in mentions(name.upper)
    return scripts if is_iterate else opaque.held_terms(reader, name)


def _positive(reader: Reader, key: str, arguments: Sequence[Term]) -> Term:
    reader.guesses.ranks[key] = Rank.SCALAR
    return build.exp(symbol(reader, key, opaque.LOG_DENSITY + key, arguments))


def _together(reader: Reader, key: str, summed: dict[str, Argument]) -> dict[str, Node]:
    """All the summed variables that stand, somewhere, with the same other arguments."""
    names = {variable: argument.name for variable, argument in summed.items()}
    known = reader.guesses.model.joints.setdefault(key, names)
    if not known.keys() >= names.keys():
        known.update(names)
        raise Retry
    return dict(sorted(known.items()))


def _share(
    reader: Reader, label: str, held: list[Term], names: dict[str, Node], at: dict[str, Argument]
) -> Term:
    """The density of the variables in `at`: the others are summed out, and the total is 1."""
    ranging = {variable: reader.guesses.model.spaces[variable] for variable in names}
    dummies = {}
    for variable, space in ranging.items():
        reader.doubt(f"`{written(space.letter)}` runs over all values of `{variable}`", opaque=True)
        is_index = space.measure == Measure.NUMBERED
        shape = SCALAR if is_index else reader.term(space.letter).shape
        dummies[variable] = Symbol(rf"\mathrm{{any}}({variable})", shape)
    indices = opaque.held_terms(reader, *filter(None, (scripted(n).lower for n in names.values())))
    part = _positive(reader, label, [*held, *indices, *dummies.values()])
    for variable in (variable for variable in names if variable not in at):
        part = spaces.total(reader, ranging[variable], dummies[variable], part)
    whole, values = part, {}
    for variable, argument in at.items():
        dummy = dummies[variable]
        whole = spaces.total(reader, ranging[variable], dummy, whole)
        values[dummy] = fitting.shaped(reader, reader.term(argument.value), dummy.shape)
    return build.div(substitute(part, values), whole)
