"""Finds a lost factor or term without guessing: puts an unknown at a place, and solves for it.

Nothing here is trusted. What it writes is read again and judged like any other edit.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from difflib import SequenceMatcher
from fractions import Fraction

from derive.interpret.givens import state
from derive.interpret.readings import Reading
from derive.judge.judge import relevant
from derive.judge.verdict import Counterexample
from derive.prove.algebra.polynomial import Undefined
from derive.prove.context import OutOfBudget, TimedOut
from derive.prove.domain import domain
from derive.prove.prover import Prover
from derive.prove.session import Session
from derive.prove.summands import product_of
from derive.read.signs import outer_positions
from derive.read.spelling import canonical
from derive.read.syntax import Chain, Command, Group, Node, Numeral, Scripted
from derive.read.tokens import tokenize
from derive.repair.draft import Edit, Span
from derive.repair.edits.side import Side, Summand
from derive.repair.edits.writing import Vocabulary
from derive.terms import build
from derive.terms.latex import to_latex
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.textbook import length, textbook_form
from derive.terms.walk import operations, substitute, unfold

_UNKNOWN = Symbol(r"\jmath")  # a letter that nobody gives a quantity
_WORK = 12_000  # in the prover's units, for all the places of a step
_MOST_PLACES = 12
_LONGEST = 14  # letters and numbers in what is written
_MOST_CHANGES = 18  # tokens
_BESIDE = 0.3  # what is set beside a term reads worse than what is worked into it
_NOT_WORKED_OUT = AVERAGES | {Op.DERIVATIVE, Op.INTEGRAL, Op.INFINITY}
_NUMBER = re.compile(r"-?\d+(?:/\d+|(?:\.\d+)?(?:e[-+]?\d{1,3})?)")


def rounded(side: Side, case: Counterexample | None) -> Iterator[Edit]:
    """A lone decimal gets the value of the other side, to as many digits."""
    number = side.sums[0][0].body
    is_decimal = len(side.nodes) == 1 and isinstance(number, Numeral) and "." in number.text
    for shown in (case.left, case.right) if case and is_decimal else ():
        if found := _NUMBER.search(shown):
            value, places = Fraction(found[0]), len(side.typed(number).partition(".")[2])
            digits = Decimal(value.numerator) / Decimal(value.denominator)
            yield side.put(side.root, f"{digits:.{places}f}", 1)


def solved(side: Side, words: Vocabulary, reading: Reading) -> Iterator[Edit]:
    """Edits of the right side, in the author's own spelling of a logarithm and a transpose."""
    has_ln = r"\ln" in "".join(map(side.draft.typed, side.draft.sides.values()))
    has_sum = any(token.text == r"\sum" for token in side.tokens)
    for edit in _solved(side, reading):
        if r"\sum" in edit.text and not has_sum:  # a closed form is not repaired by the question
            continue
        text = edit.text.replace(r"^\top", "^" + words.transpose)
        yield replace(edit, text=re.sub(r"\\log\b", r"\\ln", text) if has_ln else text)


def _solved(side: Side, reading: Reading) -> Iterator[Edit]:
    problem = relevant(reading.problem)
    equation = _equation(problem.statement)
    if equation is None:
        return
    draft = side.draft
    scope = state(draft.scope, tokenize(rf"{_UNKNOWN.name} \in \mathbb{{R}}"))
    with suppress(OutOfBudget, TimedOut, RecursionError):
        prover = Prover(problem.givens.plus(*domain(problem.statement)), Session(_WORK))
        left, right = equation
        if whole := _written(prover.simplify(left), prover):
            yield from _put(side, side.root, whole)
        yield from _appended(side, _written(prover.simplify(build.sub(left, right)), prover))
        for node, summand in list(_places(side))[:_MOST_PLACES]:
            summand = None if isinstance(node, Numeral) else summand
            kept = f" {_as_factor(side, node)}" if summand else ""
            link = draft.edited(side.put(node, _UNKNOWN.name + kept, 0))
            for found in draft.readings(link, scope)[:1] if link else ():
                text = _written(_solution(unfold(found.problem.statement), prover), prover)
                if text not in ("", "0"):
                    yield from _scaled(side, summand, text) if summand else _put(side, node, text)


def _places(side: Side) -> Iterator[tuple[Node, Summand | None]]:
    """Scalars that the unknown may replace, and summands that it may multiply."""
    for summand in side.sums[0]:
        yield summand.body, summand
    if len(side.sums[0]) > 1:
        yield side.root, Summand(None, False, side.root)
    for node in side.nodes:
        match node:
            case Command(name=r"\frac" | r"\sqrt"):
                yield from ((part, None) for part in node.args)
            case Scripted(upper=upper) if upper and not _is_plain_power(side, node):
                yield upper, None
            case Group(opening="(" | "[") if not side.has_array(node):
                yield node.body, None
    for summands in side.sums:
        for summand in summands if len(summands) > 1 else ():
            yield summand.body, summand if summands is not side.sums[0] else None


def _is_plain_power(side: Side, power: Scripted) -> bool:
    """Any factor can be written as some exponent of a square, but nobody has meant that."""
    return side.has_array(power.base) or (
        isinstance(power.upper, Numeral) and not side.is_operator(power)
    )


def _equation(statement: Term) -> tuple[Term, Term] | None:
    match statement:
        case Apply(Op.EQ, (left, right)):
            return left, right
    return None


def _solution(statement: Term, prover: Prover) -> Term | None:
    equation = _equation(statement)
    if equation is None:
        return None
    known, unknown = sorted(equation, key=lambda part: _UNKNOWN in part.free)
    while unknown != _UNKNOWN and (step := _undone(unknown, known)):
        unknown, known = step
    if unknown == _UNKNOWN:
        return prover.simplify(known)
    # What cannot be undone, such as a sum or a product of matrices, is often linear.
    offset, once = (substitute(unknown, {_UNKNOWN: value}) for value in (build.ZERO, build.ONE))
    slope = build.sub(once, offset)
    above, below = (_inner(slope, part) for part in (build.sub(known, offset), slope))
    return prover.simplify(build.div(above, below))


def _undone(term: Term, value: Term) -> tuple[Term, Term] | None:
    """From `term = value`, the operand that holds the unknown, and its value."""
    if not isinstance(term, Apply):
        return None
    holding = [part for part in term.args if _UNKNOWN in part.free]
    rest = [part for part in term.args if _UNKNOWN not in part.free]
    if len(holding) != 1:
        return None
    (inner,) = holding
    match term.op:
        case Op.ADD:
            return inner, build.sub(value, build.add(*rest))
        case Op.MUL if all(part.shape == SCALAR for part in rest):
            return inner, build.div(value, build.mul(*rest))
        case Op.POWER if inner is term.args[0]:
            return inner, build.power(value, build.div(build.ONE, rest[0]))
        case Op.POWER:
            return inner, build.div(build.log(value), build.log(rest[0]))
        case Op.EXP:
            return inner, build.log(value)
        case Op.LOG:
            return inner, build.exp(value)
    return None


def _inner(left: Term, right: Term) -> Term:
    if left.shape == SCALAR:
        return right
    return build.trace(build.times(build.transpose(left), right))


def _written(term: Term | None, prover: Prover) -> str:
    """As a sum or as a product, whichever is shorter; nothing if both are long."""
    if term is None or length(term) > 6 * _LONGEST or operations(term) & _NOT_WORKED_OUT:
        return ""
    forms = [term]
    if term.shape == SCALAR:
        with suppress(Undefined):
            forms.append(product_of(prover.factors(term)))
    shortest = min(map(textbook_form, forms), key=length)
    return _plain(to_latex(shortest)) if length(shortest) <= _LONGEST else ""


def _plain(latex: str) -> str:
    return re.sub(r"\\(?:left|right)(?=[()])", "", latex)


def _appended(side: Side, text: str) -> Iterator[Edit]:
    end = side.span(side.root).end
    addition = f" - {text[1:].lstrip()}" if text.startswith("-") else f" + {text}"
    if text and (size := _size("", addition)):
        yield Edit(Span(end, end), addition, size + _BESIDE)


def _as_factor(side: Side, node: Node) -> str:
    return f"({side.typed(node)})" if isinstance(node, Chain) else side.typed(node)


def _scaled(side: Side, summand: Summand, factor: str) -> Iterator[Edit]:
    old = _as_factor(side, summand.body)
    is_sum = bool(outer_positions(canonical(tokenize(factor))[summand.sign is None :], {"+", "-"}))
    factor = f"({factor})" if is_sum else factor
    gap = r" \cdot " if old[0].isdigit() else " "
    if size := _size("", factor + gap):
        yield side.put(summand.body, factor + gap + old, size + _BESIDE)


def _put(side: Side, node: Node, text: str) -> Iterator[Edit]:
    """Nearly any place can be made to fit by a root or a logarithm, which is seldom the slip."""
    old = side.typed(node)
    is_contrived = any(name in text and name not in old for name in (r"\sqrt", r"\log"))
    if size := _size(old, text):
        yield side.put(node, text, size + 2 * is_contrived)


def _size(old: str, new: str) -> float | None:
    before, after = (
        [token.text for token in canonical(tokenize(text)) if token.text not in "{}"]
        for text in (old, new)
    )
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    changes = sum(max(b - a, d - c) for kind, a, b, c, d in steps if kind != "equal")
    return 1 + changes / 3 if 0 < changes <= _MOST_CHANGES else None
