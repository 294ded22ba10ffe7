"""Turns a failure that numbers only suggest into a certain one, with the prover's help.

A side is replaced by its closed form only where the numeric side agrees with that form, so a
refutation never rests on one engine alone.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from derive.judge.measure import CHANCE, Measurement
from derive.judge.no_value import has_divergent_side
from derive.judge.ties import proved_tie
from derive.prove.context import OutOfBudget
from derive.prove.prover import Prover
from derive.prove.session import Session
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement
from derive.terms.walk import (
    bind,
    children,
    map_children,
    operations,
    size_letters,
    substitute,
    subterms,
)
from numeric.search.finding import Effort, Finding, Outcome, Witness

Pins: TypeAlias = Mapping[Symbol, Term]

_ESTIMATED = CHANCE | {
    *(Op.INTEGRAL, Op.MINIMISE, Op.ARGMIN, Op.DIVERGENCE),
    *(Op.LIMIT, Op.LIMIT_FROM_ABOVE, Op.LIMIT_FROM_BELOW, Op.SEQUENCE_LIMIT),
}


def certified(measurement: Measurement, finding: Finding, budget: int) -> Witness | None:
    near, problem = finding.witness, measurement.problem
    problem = Problem(_with_limits(problem.statement), problem.givens)
    if not any(map(_needs_estimate, subterms(problem.statement))):
        return near and proved_tie(problem, near, measurement.values(near))
    fixed = {Symbol(letter) for term in _terms(problem) for letter in size_letters(term)}
    fixed |= problem.givens.random_symbols
    scalars = _exact_scalars(measurement, near) if near else {}
    exact = {s: x for s, x in scalars.items() if s not in fixed and s in problem.statement.free}
    if near and near.divergent:
        return near if has_divergent_side(_pinned(problem, exact)) else None
    for pins in ({}, exact) if exact else ({},):
        if witness := _by_closed_forms(measurement.of(_pinned(problem, pins)), budget):
            return _with_pins(witness, pins)
    return None


def _exact_scalars(measurement: Measurement, witness: Witness) -> Pins:
    return {
        symbol: build.number(rows[0][0])
        for symbol, rows in measurement.values(witness).items()
        if symbol.shape == SCALAR and isinstance(rows[0][0], Fraction)
    }


def _terms(problem: Problem) -> tuple[Term, ...]:
    return (problem.statement, *problem.givens.facts)


def _with_limits(statement: Term) -> Term:
    match statement:
        case Apply(Op.ASYMPTOTIC, (left, right, Symbol() as growing)):
            ratio = bind(Op.SEQUENCE_LIMIT, growing, build.div(left, right))
            return build.eq(ratio, build.ONE)
    return statement


def _needs_estimate(term: Term) -> bool:
    if isinstance(term, Bind) and term.op in (Op.SUM, Op.PRODUCT):
        return any(Op.INFINITY in operations(bound) for bound in term.args)
    return isinstance(term, Apply | Bind) and term.op in _ESTIMATED


def _pinned(problem: Problem, pins: Pins) -> Problem:
    statement, *facts = (substitute(term, pins) for term in _terms(problem))
    return Problem(statement, Givens(tuple(facts)))


def _with_pins(witness: Witness, pins: Pins) -> Witness:
    shown = tuple((symbol.name, to_latex(value)) for symbol, value in pins.items())
    return replace(witness, values=shown + witness.values)


def _sides(statement: Term) -> Iterator[Term]:
    for part in children(statement):
        if is_statement(part):
            yield from _sides(part)
        elif any(map(_needs_estimate, subterms(part))):
            yield part


def _replaced(statement: Term, forms: Mapping[Term, Term]) -> Term:
    return map_children(
        statement,
        lambda part: _replaced(part, forms) if is_statement(part) else forms.get(part, part),
    )


def closed_forms(problem: Problem, budget: int) -> dict[Term, Term]:
    """For each side that numbers can only estimate, one that they give exactly, if it is found."""
    forms = {}
    for side in _sides(problem.statement):
        with suppress(OutOfBudget):
            form = Prover(problem.givens, Session(budget)).simplify(side)
            if not any(map(_needs_estimate, subterms(form))):
                forms[side] = form
    return forms


def with_forms(problem: Problem, forms: Mapping[Term, Term]) -> Problem:
    closed, givens = _replaced(problem.statement, forms), problem.givens
    is_random = not givens.random_symbols.isdisjoint(closed.free)
    return Problem(closed, givens if is_random else _without_chance(givens))


def _by_closed_forms(original: Measurement, budget: int) -> Witness | None:
    problem = original.problem
    forms = closed_forms(problem, budget)
    closed = with_forms(problem, forms)
    if any(map(_needs_estimate, subterms(closed.statement))):
        return None
    measurement = original.of(closed)
    finding = measurement.finding(Effort.THOROUGH)
    if finding.outcome != Outcome.FAILS or not finding.witness:
        return None
    there = (build.eq(*pin) for pin in _exact_scalars(measurement, finding.witness).items())
    agreement = build.all_of(*(build.eq(side, form) for side, form in forms.items()))
    check = original.of(Problem(agreement, problem.givens.plus(*there)))
    if check.finding(Effort.CONFIRM).outcome != Outcome.HOLDS:
        return None
    found = " and ".join(f"{to_latex(side)} is {to_latex(form)}" for side, form in forms.items())
    return replace(finding.witness, remark=f"the step is false, since {found}")


def _without_chance(givens: Givens) -> Givens:
    random = givens.random_symbols
    return Givens(tuple(fact for fact in givens.facts if fact.free.isdisjoint(random)))
