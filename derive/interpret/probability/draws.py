r"""Averages under a law with a standard name, such as `E_{x \sim \mathcal{N}(0, 1)}`."""

from derive.interpret import spaces
from derive.interpret.notation.operators import real_variable
from derive.interpret.probability import laws, means
from derive.interpret.probability.density_calls import is_variable
from derive.interpret.randomness import averages_in
from derive.interpret.reader import Reader, free_in
from derive.interpret.words import FUNCTION_WORDS
from derive.read.syntax import (
    Chain,
    Group,
    Node,
    descendants,
    factors_of,
    head,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply, substitute


def mean(reader: Reader, subscript: Node, subject: Node) -> Term | None:
    """The variable becomes a new random symbol with that law."""
    node, source = _drawn(reader, subscript, subject)
    if not is_variable(node) or not laws.is_law(source):
        return None
    law = laws.law(reader, source)
    with reader.binding({}):
        variable = real_variable(reader, node, law.shape)
        body = reader.term(subject)
    others = reader.givens.randomness(body) - {variable}
    if others or variable in law.free | free_in(averages_in([body])):
        return None
    if (draw := drawn_from(reader, law, written(source))) is None:
        return None
    spaces.tie_parts(reader, node, subject, body)
    reader.doubt(f"only `{written(node)}` is random in `{written(subject)}`", opaque=True)
    term = build.expectation(substitute(body, {variable: draw}))
    return means.shown("E", subscript, subject, term, body)


def _drawn(reader: Reader, subscript: Node, subject: Node) -> tuple[Node, Node]:
    r"""The variable and its law, where `p(x)` may stand for the law that was labelled `P`."""
    node, source = subject, subscript
    if isinstance(subscript, Chain) and subscript.signs == (r"\sim",):
        node, source = subscript.parts
    elif (named := means.spelt_out(subscript)) and len(named.variables) == 1:
        node, source = named.variables[0], factors_of(subscript)[0]
    law = laws.labelled(reader, source)
    return node, law if law is not source and _is_evaluated(reader) else source


def _is_evaluated(reader: Reader) -> bool:
    """Steps between two averages are algebra, which is easier under an unknown law."""
    has_average = (any(map(_is_average, descendants(side))) for side in reader.survey.nodes)
    return not reader.guesses.model.written and not all(has_average)


def _is_average(node: Node) -> bool:
    is_angled = isinstance(node, Group) and node.opening == r"\langle"
    return is_angled or FUNCTION_WORDS.get(head(node)) == "E"


def drawn_from(reader: Reader, law: Term, label: str) -> Symbol | None:
    """A new random symbol. Its law is a given, so it cannot hold a bound or a random letter."""
    bound = free_in((*reader.locals.values(), *reader.dummies, *reader.free_indices))
    if reader.givens.randomness(law) or not (law.free - reader.counts).isdisjoint(bound):
        return None
    draw = Symbol(f"X_{{{label}}}", law.shape)
    reader.facts += [apply(Op.RANDOM, draw), apply(Op.HAS_LAW, draw, law)]
    return draw
