"""Sums, inner products, integrals and expectations as one thing: a total of a body."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from derive.prove.calculus.smoothness import is_continuous
from derive.prove.order.formula import has_head
from derive.prove.order.knowledge import Knowledge
from derive.prove.order.words import closed_word, joined
from derive.prove.probability.existence import has_mean
from derive.terms.build import (
    INFINITY,
    ONE,
    column,
    entry,
    expectation,
    indicator,
    le,
    lt,
    mul,
    neg,
    row,
    size_term,
    sub,
    trace,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind, instance, operations


@dataclass(frozen=True)
class Measure:
    """A way to total that is linear, and keeps the order of bodies."""

    op: Op  # SUM, INTEGRAL or EXPECTATION
    args: tuple[Term, ...]  # the bounds, or the conditions
    point: Symbol | None = None  # what the bodies are written in; an outcome has no name

    def total(self, body: Term) -> Term:
        if self.point is None:
            return expectation(body, *self.args)
        return bind(self.op, self.point, body, *self.args)

    @property
    def is_finite(self) -> bool:
        return not any(Op.INFINITY in operations(bound) for bound in self.args)

    @property
    def range(self) -> tuple[Term, ...]:
        """What is known of the point. Single points do not matter to an integral."""
        if self.point is None:
            return ()
        before = le if self.op == Op.SUM else lt
        sides = (before(self.args[0], self.point), before(self.point, self.args[1]))
        bounded = tuple(side for side in sides if Op.INFINITY not in operations(side))
        return (apply(Op.INTEGER, self.point), *bounded) if self.op == Op.SUM else bounded

    def varies(self, term: Term, known: Knowledge) -> bool:
        return known.is_random(term) if self.point is None else self.point in term.free

    def has_total(self, body: Term, known: Knowledge) -> bool:
        """Whether a body that is defined at each point is sure to have a finite total."""
        if self.point is None:
            return has_mean(body, known.context)
        if self.op == Op.INTEGRAL and not is_continuous(body, self.point, known.context):
            return False
        return self.is_finite

    def is_occupied(self, known: Knowledge) -> bool:
        """Whether the total of a positive body is positive."""
        if self.point is None or not self.is_finite:
            return True
        return known.is_positive(sub(self.args[1], self.args[0]), strict=self.op == Op.INTEGRAL)


def readings(atom: Term, known: Knowledge) -> dict[Measure, Term]:
    """The measures under which the atom is a total, each with its body."""
    match atom:
        case Apply(Op.EXPECTATION, (body, *conditions)):
            return {Measure(Op.EXPECTATION, tuple(conditions)): body}
        case Apply(Op.PROBABILITY, (event, *conditions)):
            return {Measure(Op.EXPECTATION, tuple(conditions)): indicator(event)}
        case Bind(Op.SUM | Op.INTEGRAL as op, _, _, bounds):
            point = known.point(bounds)
            if point not in atom.free and (op == Op.SUM or _runs_forwards(bounds, known)):
                return {Measure(op, bounds, point): instance(atom, point)}
        case Apply(Op.TRACE, (matrix,)):
            bounds = (ONE, size_term(matrix.shape.rows))
            point = known.point(bounds)
            diagonal = {Measure(Op.SUM, bounds, point): entry(matrix, point, point)}
            return diagonal | _through_a_letter(atom, known)
        case Apply(Op.MATMUL | Op.ROW):
            return _inner_products(atom, known) | _through_a_letter(atom, known)
    return {}


def _through_a_letter(form: Term, known: Knowledge) -> dict[Measure, Term]:
    """A form or a trace is linear in each letter, and so is a total if one of those is."""
    word = closed_word(form)
    found = {}
    for place, letter in enumerate(word):
        before, after = word[:place], word[place + 1 :]
        if has_head(letter, Op.SUM, Op.EXPECTATION):
            for measure, body in readings(letter, known).items():
                if not any(measure.varies(other, known) for other in (*before, *after)):
                    found[measure] = trace(joined((*before, body, *after)))
    return found


def _runs_forwards(bounds: tuple[Term, ...], known: Knowledge) -> bool:
    low, high = bounds
    if Op.INFINITY not in operations(sub(high, low)):
        return known.is_positive(sub(high, low), strict=False)
    return high == INFINITY or low == neg(INFINITY)


def _inner_products(form: Term, known: Knowledge) -> dict[Measure, Term]:
    """A row times a column is a sum; of the cuts at one size, that nearest the middle counts."""
    word = closed_word(form)
    found: dict[Measure, Term] = {}
    first = 2 if has_head(form, Op.ROW) else 1  # the first letter of an entry only selects it
    for cut in sorted(range(first, len(word)), key=lambda cut: abs(2 * cut - len(word))):
        left, right = joined(word[:cut]), joined(word[cut:])
        if right.shape != SCALAR and right.shape.columns == UNIT:
            bounds = (ONE, size_term(right.shape.rows))
            point = known.point(bounds)
            body = mul(column(left, point), row(right, point))
            found.setdefault(Measure(Op.SUM, bounds, point), body)
    return found


def totals(atoms: Iterable[Term], known: Knowledge) -> dict[Measure, dict[Term, Term]]:
    """For each measure, those of the atoms that are totals under it, with their bodies."""
    found: dict[Measure, dict[Term, Term]] = {}
    for atom in atoms:
        for measure, body in readings(atom, known).items():
            found.setdefault(measure, {})[atom] = body
    return found
