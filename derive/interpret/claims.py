"""A relation or an implication, from its outline to a statement."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from derive.interpret import fitting, relations
from derive.interpret.guesses import Rank
from derive.interpret.notation import ranges
from derive.interpret.passes import for_free_indices
from derive.interpret.probability import averages, derived_laws, laws
from derive.interpret.reader import Reader, by_name, free_in
from derive.interpret.sentences import Link, Sentence, range_parts
from derive.interpret.stating import sets
from derive.interpret.words import FUNCTION_WORDS, PROPERTIES
from derive.read.alphabet import is_name
from derive.read.errors import ReadError
from derive.read.syntax import (
    Command,
    Group,
    Level,
    Node,
    Numeral,
    Run,
    Sign,
    factors_of,
    head,
    parts_of,
    run_of,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Named, Number, Symbol, Term
from derive.terms.walk import apply, bind


def quantified(reader: Reader, found: ranges.Indices, statement: Term) -> Term:
    statement = supposing(reader, found.conditions, statement)
    for index in reversed(found.names.values()):
        if index in statement.free:
            statement = bind(Op.FOR_ALL, index, statement, *ranges.bounds_of(reader, index))
    return statement


def claim(reader: Reader, said: Sentence, rounds: bool = True) -> Term:
    """`rounds` says whether a lone decimal is taken as rounded, as it is in a claim."""
    rounds &= not said.implications
    if said.range is None:
        return for_free_indices(reader, _clauses(reader, said, rounds))
    counted, premises = range_parts(said)
    with ranges.indices(reader, counted) as found:
        statement = supposing(reader, premises, _clauses(reader, said, rounds))
        return for_free_indices(reader, quantified(reader, found, statement))


def _clauses(reader: Reader, said: Sentence, rounds: bool) -> Term:
    clauses = [_clause(reader, clause, rounds) for clause in said.clauses]
    if not said.implications:
        return clauses[0]
    return build.all_of(*map(_implication, clauses, clauses[1:], said.implications))


def _clause(reader: Reader, links: Sequence[Link], rounds: bool) -> Term:
    if len(links) == 1:
        return link_statement(reader, links[0], rounds)
    alternatives: list[list[Term]] = []
    for link in links:
        if link.is_alternative or not alternatives:
            alternatives.append([])
        alternatives[-1].append(link_statement(reader, link, rounds))
    cases = [build.all_of(*statements) for statements in alternatives]
    return cases[0] if len(cases) == 1 else apply(Op.OR, *cases)


def supposing(reader: Reader, premises: Sequence[Node], statement: Term) -> Term:
    tests = [test for node in premises if (test := relations.statement(reader, node)) != build.TRUE]
    return apply(Op.IMPLIES, build.all_of(*tests), statement) if tests else statement


def _implication(left: Term, right: Term, sign: str) -> Term:
    if sign == r"\iff":
        return apply(Op.IFF, left, right)
    return apply(Op.IMPLIES, *((left, right) if sign == r"\Rightarrow" else (right, left)))


def link_statement(reader: Reader, link: Link, rounds: bool) -> Term:
    if link.adjectives:
        subjects = parts_of(link.sides[0], Level.COMMA, Level.BOTH)
        return build.all_of(
            *(has_property(reader, s, a) for s in subjects for a in link.adjectives)
        )
    if set(link.signs) == {r"\perp"}:
        return independence(reader, link.sides)
    pairs = zip(pairwise(link.sides), link.signs, strict=True)
    return build.all_of(*(_relation(reader, a, sign, b, rounds) for (a, b), sign in pairs))


def has_property(reader: Reader, subject: Node, adjective: str) -> Term:
    if adjective not in PROPERTIES:
        raise ReadError(f"`is {adjective}` can only be given", subject)
    term = reader.term(subject)
    fitting.widen(reader, term, Rank.MATRIX)
    if PROPERTIES[adjective] != Op.FULL_COLUMN_RANK:
        fitting.square(reader, term)
    return apply(PROPERTIES[adjective], build.transpose(term) if "row" in adjective else term)


def independence(reader: Reader, sides: Sequence[Node]) -> Term:
    """Between vectors that are not random, the sign says that they are orthogonal."""
    terms = [_joint(reader, side) for side in sides]
    if (
        len(terms) == 2
        and not any(map(reader.givens.randomness, terms))
        and terms[0].shape != SCALAR
    ):
        product = build.times(build.transpose(terms[0]), terms[1])
        return build.eq(product, build.zeros(product.shape))
    return apply(Op.INDEPENDENT, *terms)


def _joint(reader: Reader, side: Node) -> Term:
    items = parts_of(side.body if isinstance(side, Group) else side, Level.COMMA)
    terms = [averages.random_term(reader, item) for item in items]
    if len(terms) == 1:
        return terms[0]
    return apply(Op.ABOVE, *(t if t.shape.columns == UNIT else apply(Op.VEC, t) for t in terms))


def _relation(reader: Reader, left: Node, sign: str, right: Node, rounds: bool) -> Term:
    if sign == r"\sim":
        return has_law(reader, left, right)
    if sign == r"\propto":
        return _proportional(reader, left, right)
    if sign == r"\approx" or (sign == "=" and rounds):
        for value, number in ((left, right), (right, left)):
            if (rounded := _rounded(reader, number, sign == r"\approx")) is not None:
                return apply(Op.ROUNDS_TO, fitting.scalar(reader, reader.term(value)), *rounded)
    if sign == r"\approx":
        return _asymptotic(reader, left, right)
    if isinstance(right, Command) and right.name == r"\pm" and sign == "=":
        return apply(Op.ONE_OF, reader.term(left), *sets.values(reader, [right]))
    subjects = parts_of(left, Level.COMMA)
    objects = parts_of(right, Level.COMMA) if sign != "=" and len(subjects) == 1 else (right,)
    return build.all_of(
        *(relations.relation(reader, a, sign, b) for a in subjects for b in objects)
    )


def _rounded(reader: Reader, node: Node, is_approximate: bool) -> tuple[Number, Number] | None:
    """A side that is one number with a decimal point, and the unit of its last digit."""
    match node:
        case Command(name="-", args=(inner,)) if found := _rounded(reader, inner, is_approximate):
            return Number(-found[0].value), found[1]
        case Numeral(text=text) if "." in text:
            return Number(Fraction(text)), Number(Fraction(1, 10 ** len(text.partition(".")[2])))
        case Numeral(text=text) if is_approximate and not reader.scope.growing:
            reader.doubt(f"{text} is rounded to a whole number", opaque=True)
            return Number(Fraction(text)), build.ONE
    if not isinstance(node, Run) or not isinstance(node.factors[0], Numeral):
        return None
    if "." not in node.factors[0].text and text_of(node.factors[1]) != r"\%":
        return None
    scale = re.fullmatch(
        r"(\d*\.\d+|\d+(?=\\%))(?:(\\%)|\\(?:times|cdot)10\^\{?(-?\d{1,3})\}?)", written(node)
    )
    if scale is None:
        return None
    factor = Fraction(10) ** (-2 if scale[2] else int(scale[3]))
    return Number(Fraction(scale[1]) * factor), Number(
        factor / 10 ** len(scale[1].partition(".")[2])
    )


def _asymptotic(reader: Reader, left: Node, right: Node) -> Term:
    sides = fitting.alike(reader, [reader.term(left), reader.term(right)])
    present = sides[0].free | sides[1].free
    tied = reader.givens.bearing_on(build.eq(*sides)).facts
    growing = [symbol for symbol in reader.scope.growing if symbol in present]
    growing = growing or [s for s in reader.scope.growing if any(s in fact.free for fact in tied)]
    if not growing:
        advice = r"`\approx` needs a limit: give one such as `N \to \infty`"
        if not reader.is_lenient:
            raise ReadError(advice, right)
        reader.doubt(f"{advice}; without one, only an exact equality is looked for", opaque=True)
        return build.eq(*sides)
    return apply(Op.ASYMPTOTIC, *sides, growing[-1])


def _proportional(reader: Reader, left: Node, right: Node) -> Term:
    sides = fitting.alike(reader, [reader.term(left), reader.term(right)])
    factors = factors_of(left)
    varying: frozenset[Symbol] = frozenset()
    if len(factors) == 2 and isinstance(call := factors[1], Group) and is_name(head(factors[0])):
        subject = parts_of(call.body, Level.CONDITION, Level.SEMICOLON)[0]
        items = (parts_of(item, Level.RELATION)[-1] for item in parts_of(subject, Level.COMMA))
        varying = free_in(map(reader.term, items))
    if not varying:
        varying = sides[1].free
        reader.doubt("the constant of proportion is free of all that is on the right", opaque=True)
    sizes = {letter for symbol in varying for letter in symbol.free - {symbol}}
    return apply(Op.PROPORTIONAL, *sides, *by_name(varying - sizes))


def has_law(reader: Reader, left: Node, right: Node) -> Term:
    subject, *given = parts_of(left, Level.CONDITION)
    term = averages.random_term(reader, subject)
    if pair := derived_laws.reduced(reader, term, right):
        shown = rf"{written(left)} \sim {written(right)}"
        return Named(shown, (), law_statement(reader, *pair, given))
    factors = factors_of(right)
    start = next((at for at in range(len(factors)) if laws.is_law(run_of(factors[at:]))), 0)
    is_multiple = start and not isinstance(factors[start - 1], Sign)
    if is_multiple and head(factors[start - 1]) not in FUNCTION_WORDS:  # `\ln N` is a law's name
        term = build.div(term, fitting.scalar(reader, reader.term(run_of(factors[:start]))))
        right = run_of(factors[start:])
    law = laws.law(
        reader, right, term.shape if term.shape.columns == UNIT else term.shape.transposed
    )
    return law_statement(reader, term, law, given)


def law_statement(reader: Reader, term: Term, law: Term, given: Sequence[Node]) -> Apply:
    """A row may have the law of a column. A law with random parameters is conditional on them."""
    if term.shape.rows == UNIT and law.shape.columns == UNIT:
        term = build.transpose(term)
    fitting.expect_shape(reader, term, law.shape)
    conditions = averages.conditions(reader, given)
    if not conditions:
        conditions = by_name(reader.givens.randomness(law))
    return laws.at_any_value(reader, apply(Op.HAS_LAW, term, law, *conditions))
