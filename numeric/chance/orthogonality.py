"""A conditional mean by what defines it: E[Y | C] = h just if E[Y g(C)] = E[h g(C)] for all g."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from numeric.chance.formulas import exp, height, over, scalar, width
from numeric.chance.model import chance, expectation, is_about_laws, is_event
from numeric.graph import Node, Question, Symbol, is_number, substitute
from numeric.ops import Op
from numeric.search.cases import Case


class WeightedMeans(NamedTuple):
    """Equations that follow from a claim and do without its condition."""

    cases: list[Case]
    can_confirm: bool  # only if h is a function of C: Y itself would meet every equation


def weighted_means(question: Question) -> WeightedMeans | None:
    claim = question.claim
    random = frozenset(fact.args[0] for fact in question.facts if fact.op == Op.RANDOM)
    for side, other in permutations(claim.args if claim.op == Op.EQ else (), 2):
        if side.op not in (Op.EXPECTATION, Op.PROBABILITY):
            continue
        average, value = _at_every_value(side, other, question.facts)
        subject, *conditions = average.args
        if conditions and all(map(_is_column, conditions)):
            body = chance(subject).args[0] if side.op == Op.PROBABILITY else subject
            score = _score(conditions)
            cases = [
                Case(
                    scalar(Op.EQ, expectation(weight * body), expectation(weight * value)),
                    question.facts,
                    f"the means of the sides differ when weighted by {name}, for s = {score!r}",
                )
                for name, weight in _weights(score)
            ]
            return WeightedMeans(cases, _is_known(value, conditions, random))
    return None


def _at_every_value(average: Node, value: Node, facts: Sequence[Node]) -> tuple[Node, Node]:
    """Where nothing restricts x, E[Y | X = x] = h(x) says that E[Y | X] = h(X)."""
    match average.args:
        case body, Node(op=Op.EQ, args=(seen, Symbol() as point)):
            is_free = all(point not in node.free for node in (seen, *facts))
            if is_free and not is_about_laws(body) and not is_about_laws(value):
                body, value = (substitute(node, {point: seen}) for node in (body, value))
                return Node(average.op, body, seen, shape=average.shape), value
    return average, value


def _is_known(node: Node, conditions: Sequence[Node], random: frozenset[Node]) -> bool:
    if node in conditions or random.isdisjoint(node.free):
        return True
    return bool(node.args) and all(_is_known(arg, conditions, random) for arg in node.args)


def _is_column(condition: Node) -> bool:
    is_family = isinstance(condition, Symbol) and bool(condition.ranges)
    return not is_event(condition) and not is_family and is_number(width(condition), 1)


def _score(conditions: Sequence[Node]) -> Node:
    """A sum of all their entries that is uneven, so that it tells them apart."""
    i = Symbol("i")
    totals = [
        over(Op.SUM, i, Node(Op.ROW, part, i) / i, 1, height(part)) if part.shape else part
        for part in conditions
    ]
    return sum((total / -place for place, total in enumerate(totals[1:], 2)), totals[0])


def _weights(score: Node) -> Iterator[tuple[str, Node]]:
    """They are bounded, and favour high, low and small values in turn."""
    yield "1/(1 + exp(-2s))", 1 / (exp(score * -2) + 1)
    yield "1/(1 + exp(2s))", 1 / (exp(score * 2) + 1)
    yield "1/(1 + 4s^2)", 1 / (score**2 * 4 + 1)
