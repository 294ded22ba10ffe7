r"""Averages under a law that the statement names: `E_{q(z)}`, or `E[X]` beside `\sum_x x p(x)`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from derive.interpret import fitting, spaces
from derive.interpret.naming.keys import listed
from derive.interpret.notation.operators import real_variable
from derive.interpret.probability import densities, laws
from derive.interpret.probability.density_calls import (
    RANDOM_CAPITALS,
    Argument,
    Call,
    arguments_in,
    calls_in,
    in_lower_case,
    is_variable,
    key_of,
)
from derive.interpret.probability.model import Space
from derive.interpret.randomness import averages_in, looks_random
from derive.interpret.reader import Reader, free_in
from derive.read.alphabet import is_name
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Run,
    bare,
    branches,
    factors_of,
    head,
    parts_of,
    run_of,
    scripted,
    written,
)
from derive.terms import build
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import substitute

Mean = Callable[[Term], Term]


@dataclass(frozen=True)
class Law:
    variables: Sequence[Node]
    density: Node | Call

    def value(self, reader: Reader) -> Term:
        if isinstance(self.density, Call):
            return densities.value(reader, self.density)
        return fitting.scalar(reader, reader.term(self.density))


def of_call(call: Call) -> Law:
    return Law([argument.value for argument in call.subjects], call)


def applied(name: Node, variables: Sequence[Node]) -> Law:
    inside = listed(variables)
    assert inside is not None
    return Law(variables, run_of((name, Group(name.end, name.end, "(", inside, ")"))))


def spelt_out(node: Node) -> Law | None:
    r"""`q(z \mid x)`, or a product such as `p(x) p(y)`."""
    factors = factors_of(node)
    names, groups = factors[::2], factors[1::2]
    if not isinstance(node, Run) or len(names) != len(groups) or laws.is_law(node):
        return None
    variables: list[Node] = []
    for name, group in zip(names, groups, strict=True):
        if not isinstance(group, Group) or not is_variable(scripted(name).base):
            return None
        subject = parts_of(group.body, Level.CONDITION, Level.SEMICOLON)[0]
        variables += parts_of(subject, Level.COMMA)
    return Law(variables, node) if all(map(is_variable, variables)) else None


def called(reader: Reader, name: Node) -> Law | None:
    """The law that a bare `q` stands for, if the statement has it with one set of arguments."""
    calls = (c for c in calls_in(reader, *reader.survey.nodes) if c.label == written(name))
    distinct = {tuple(each.text for each in call.arguments): call for call in calls}
    if len(distinct) != 1:
        return None
    (call,) = distinct.values()
    is_plain = all(each.name is each.value and is_variable(each.name) for each in call.subjects)
    return of_call(call) if is_plain else None


@contextmanager
def under(reader: Reader, law: Law) -> Iterator[Mean]:
    """Binds the law's variables for as long as the bodies of averages are read."""
    found = [spaces.of_average(reader, node) for node in law.variables]
    with reader.binding({}):
        pairs: list[tuple[Space, Symbol]] = [
            (space, real_variable(reader, node))
            for space, node in zip(found, law.variables, strict=True)
        ]
        weight = law.value(reader)

        def mean(body: Term) -> Term:
            total = build.mul(weight, body)
            for space, variable in reversed(pairs):
                total = spaces.total(reader, space, variable, total)
            return total

        yield mean


def moment(reader: Reader, word: str, subscript: Node | None, inside: Node) -> Term | None:
    """None where no law is named, or where more than its variables may be random."""
    subject, *given = parts_of(inside, Level.CONDITION)
    nodes = parts_of(subject, Level.COMMA)
    if (word, len(nodes)) not in (("E", 1), ("Var", 1), ("Cov", 2)):
        return None
    if subscript is None:
        law = _implied(reader, inside) if reader.guesses.model.spaces else None
    else:
        law = None if given else _named(reader, subscript)
    if law is None:
        return None
    outer = free_in((*reader.locals.values(), *reader.dummies))
    with under(reader, law) as mean:
        variables = [real_variable(reader, node) for node in law.variables]
        bodies = [_in_one_case(reader, reader.term(node), variables, outer) for node in nodes]
        held = free_in(averages_in(bodies))
        if not held.isdisjoint(variables) or _is_left_random(reader, law, subscript, bodies):
            return None
        try:
            for node in law.variables:
                spaces.tie_parts(reader, node, subject, bodies[0])
        except ReadError:
            return None
        if word == "E":
            return shown(word, subscript, inside, mean(bodies[0]), bodies[0])
        left, right = (build.sub(body, mean(body)) for body in (bodies[0], bodies[-1]))
        spread = mean(build.times(left, build.transpose(right)))
        return shown(word, subscript, inside, spread, *bodies)


def shown(word: str, subscript: Node | None, inside: Node, term: Term, *body: Term) -> Term:
    """The average as its author wrote it."""
    name = r"\mathbb{E}" if word == "E" else rf"\operatorname{{{word}}}"
    below = "" if subscript is None else f"_{{{written(subscript)}}}"
    given = [written(node) for node in parts_of(inside, Level.CONDITION)[1:]]
    slots = ", ".join(f"#{position}" for position in range(len(body)))
    text = r" \mid ".join([slots, *given])
    return Named(rf"{name}{below}\left[{text}\right]", body, term)


def _named(reader: Reader, subscript: Node) -> Law | None:
    r"""Of `q(z)`, `z \sim q(z)`, `z \sim q` or `q`."""
    if not isinstance(subscript, Chain):
        is_density = any(calls_in(reader, subscript)) or head(factors_of(subscript)[0]) in (
            "p",
            "q",
        )
        return (
            spelt_out(subscript)
            if is_density and isinstance(subscript, Run)
            else called(reader, subscript)
        )
    *first, last = parts_of(subscript, Level.COMMA)
    if not isinstance(last, Chain) or last.signs != (r"\sim",):
        return None
    drawn, source = last.parts
    is_tuple = isinstance(drawn, Group)
    variables = [*first, *parts_of(drawn.body if isinstance(drawn, Group) else drawn, Level.COMMA)]
    if not all(map(is_variable, variables)) or (first and is_tuple):
        return None
    if law := spelt_out(source):
        is_same = list(map(key_of, law.variables)) == list(map(key_of, variables))
        return law if is_same else None
    law = applied(source, variables)
    assert not isinstance(law.density, Call)
    return law if any(calls_in(reader, law.density)) and not isinstance(source, Run) else None


def _implied(reader: Reader, inside: Node) -> Law | None:
    """The law of the variables that the statement sums over, if it has only one for them."""
    model = reader.guesses.model
    calls = {
        call.label: call
        for call in calls_in(reader, *reader.survey.nodes)
        if call.is_the_law and densities.is_summed(reader, call)
    }
    subject = parts_of(inside, Level.CONDITION)[0]
    given = [each for each in arguments_in(inside) if each.is_given]
    drawn = {key_of(n): n for n in _names_in(subject) if in_lower_case(key_of(n)) in model.written}
    if any(each.name is not each.value and key_of(each.name) in drawn for each in given):
        return None
    fixed = {key_of(each.name) for each in given}
    subjects = [Argument(node, node) for key, node in drawn.items() if key not in fixed]
    cases = {each.variable == in_lower_case(each.variable) for each in subjects}
    if len(calls) != 1 or len(cases) != 1:  # beside `Y`, the `x` of `E[x Y]` is one value
        return None
    for each in given:
        if each.name is each.value and in_lower_case(each.variable) in model.written:
            spaces.of_average(reader, each.name)
    (call,) = calls.values()
    reader.doubt(f"`{call.label}` is the law that an average is taken under", opaque=True)
    return of_call(Call(call.name, (*subjects, *given)))


def _names_in(node: Node) -> Iterator[Node]:
    """Each with its subscript and its primes, but without its power."""
    parts = scripted(node)
    if is_name(head(node)):
        yield bare(parts.with_scripts(parts.lower, None, parts.primes))
    for branch in filter(None, (parts.upper,)) if head(node) else branches(node):
        yield from _names_in(branch)


def _in_one_case(
    reader: Reader, body: Term, variables: list[Symbol], outer: frozenset[Symbol]
) -> Term:
    """`X` and `x` are one variable, unless something further out binds one of them."""
    cases = {v.name.swapcase(): v for v in variables if v.name.upper() in RANDOM_CAPITALS}
    others = {s: cases[s.name] for s in body.free - outer - {*variables} if s.name in cases}
    if any(symbol.shape != variable.shape for symbol, variable in others.items()):
        raise ReadError("one letter has two shapes in this average", reader.survey.nodes[0])
    return substitute(body, others) if others else body


def _is_left_random(reader: Reader, law: Law, subscript: Node | None, bodies: list[Term]) -> bool:
    """Whether a name that the law does not speak of may be random, or move with its variables."""
    present, variables = free_in(bodies), free_in(map(reader.term, law.variables))
    others = present - law.value(reader).free - variables
    random = others & reader.givens.random_symbols
    if subscript is not None and not present.isdisjoint(variables):
        tied = (fact.free for fact in reader.givens.facts if not fact.free.isdisjoint(variables))
        return any(not random.isdisjoint(symbols) for symbols in tied)
    undeclared = (key for s, key in reader.open_in(others).items() if not s.parameters)
    is_random = bool(random) or any(map(looks_random, undeclared))
    return is_random and (subscript is None or isinstance(law.density, Call))
