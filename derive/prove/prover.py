"""The prover under one set of givens: it runs the rules and strategies on the normal form."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeVar

from derive.prove import basics, calculus, matrices, order, probability
from derive.prove.algebra import patterns
from derive.prove.algebra.exposing import exposed
from derive.prove.algebra.form import NormalForm
from derive.prove.algebra.fractions import factor
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import Undefined
from derive.prove.context import Rule, Sign, Strategy, Summand
from derive.prove.session import Session
from derive.prove.signs import written_sign
from derive.terms import build
from derive.terms.givens import Givens
from derive.terms.ops import INDEX_BINDERS, Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, children, instance, subterms

_DEEPEST_ATTEMPT = 24
_CONNECTIVES = (Op.IMPLIES, Op.IFF, Op.OR, Op.NOT)
_ENDLESS = frozenset({build.INFINITY, build.neg(build.INFINITY)})
_STRICT = (Sign.POSITIVE, Sign.NEGATIVE, Sign.ZERO)
Entry = TypeVar("Entry", Rule, Strategy)
# A goal shown under an index that it does not mention may rest on the range not being empty.
Goal = tuple[Term, frozenset[Symbol]]


def _by_head(entries: Iterable[Entry]) -> dict[Op, list[Entry]]:
    table: dict[Op, list[Entry]] = {}
    for entry in entries:
        for op in entry.ops:
            table.setdefault(op, []).append(entry)
    return table


_SUBJECTS = (matrices, calculus, probability, order)
_RULES = _by_head(rule for subject in _SUBJECTS for rule in subject.RULES)
_BASIC_STRATEGIES = _by_head(basics.STRATEGIES)
_STRATEGIES = _by_head(each for subject in _SUBJECTS for each in subject.STRATEGIES)


@dataclass
class _Memory:
    """What has been worked out under one set of givens. It also holds under an index binder."""

    root: Prover
    forms: dict[bool, NormalForm] = field(default_factory=dict)
    shown: set[Goal] = field(default_factory=set)
    failed: dict[Goal, int] = field(default_factory=dict)  # with the least handicap so far
    signs: dict[Term, Sign] = field(default_factory=dict)
    extensions: dict[Givens, Prover] = field(default_factory=dict)


class Prover:
    """The `Context` that rules see. All its methods may raise `OutOfBudget` and `TimedOut`."""

    def __init__(
        self, givens: Givens, session: Session | None = None, memory: _Memory | None = None
    ) -> None:
        if memory is None and givens.random_symbols:
            givens = givens.plus(*probability.implied_facts(givens))
        self.givens = givens
        self.session = session or Session()
        self._memory = memory or _Memory(self)
        self._indices: frozenset[Symbol] = frozenset()

    def close(self) -> None:
        """Frees its tables, which would otherwise be left to the far slower cycle collector."""
        memory = self._memory
        for prover in memory.extensions.values():
            prover.close()
        for form in memory.forms.values():
            form.close()
        vars(memory).clear()

    @property
    def depth(self) -> int:
        return max(self.session.open_attempts - 1, 0)

    def fresh(self, name: str, shape: Shape = SCALAR) -> Symbol:
        return self.session.fresh(name, shape)

    def spend(self, work: int = 1) -> None:
        self.session.spend(work)

    def require(self, condition: str) -> None:
        self.session.conditions.append(condition)

    def assuming(self, *facts: Term) -> Prover:
        givens, known = self.givens.plus(*facts), self._memory.extensions
        if givens is self.givens:
            return self
        if givens not in known:
            self.spend(len(givens.facts))
            known[givens] = Prover(givens, self.session)
        return known[givens]

    def inside(self, binder: Bind) -> tuple[Symbol, Term, Prover]:
        variable = self.fresh(binder.variable.name, binder.variable.shape)
        self.spend(3)
        body = instance(binder, variable)
        if binder.op not in INDEX_BINDERS:
            return variable, body, self
        low, high = binder.args
        self.session.ranges[variable] = (low, high)
        ends = [build.le(low, variable), build.le(variable, high)]
        finite = (end for end in ends if not _ENDLESS.intersection(children(end)))
        givens = Givens((*self.givens.facts, apply(Op.INTEGER, variable), *finite))
        inner = Prover(givens, self.session, self._memory)
        inner._indices = self._indices | {variable}
        return variable, body, inner

    def _form(self, *, explicit: bool = False) -> NormalForm:
        forms = self._memory.forms
        if explicit not in forms:
            forms[explicit] = NormalForm(self._memory.root, self.session, explicit=explicit)
            forms[explicit].load()
        return forms[explicit]

    def reconsider(self) -> None:
        self._memory.failed.clear()
        self._memory.signs.clear()

    def _matrix(self, term: Term) -> Matrix:
        self.session.spend(2)
        form = self._form()
        matrix = form.translator.matrix(term, self)
        return matrix.holding(form.reduce(matrix.entries))

    def rewritten(self, term: Apply | Bind) -> Term | None:
        rules, session, givens = _RULES.get(term.op), self.session, self._memory.root.givens
        if not rules or session.open_attempts > _DEEPEST_ATTEMPT:
            return None
        under_way = session.rewriting.setdefault(term, [])
        # Each context that the rule opens would load such a given, and open another.
        if under_way and (givens in under_way or self._is_in_a_given(term)):
            return None
        session.spend(len(rules))
        under_way.append(givens)
        try:
            for rule in rules:
                result: Term | None = session.attempt(rule.rewrite, term, self)
                if result is not None and result != term:
                    session.rules.append(rule.name)
                    return result
        finally:
            under_way.pop()
        return None

    def _is_in_a_given(self, term: Term) -> bool:
        return any(term in subterms(fact) for fact in self.givens.facts)

    def holds(self, statement: Term) -> bool:
        memory, depth = self._memory, self.session.open_attempts
        handicap = depth + _DEEPEST_ATTEMPT * self.session.restrictions
        goal = (statement, self._indices - statement.free)
        if goal in memory.shown or statement in self.givens:
            return True
        if not isinstance(statement, Apply | Bind) or depth > _DEEPEST_ATTEMPT:
            return False
        if memory.failed.get(goal, handicap + 1) <= handicap:
            return False
        self.spend(5)
        memory.failed[goal] = 0  # while it is open
        if self._shows(statement):
            memory.shown.add(goal)
        memory.failed[goal] = handicap
        return goal in memory.shown

    def _shows(self, statement: Apply | Bind) -> bool:
        for strategy in _BASIC_STRATEGIES.get(statement.op, ()):
            if self._succeeds(strategy, statement):
                return True
        for strategy in _STRATEGIES.get(statement.op, ()):
            if not self.session.may_search:
                break
            if statement.op in _CONNECTIVES:  # whose parts count as the claim itself
                is_shown = self._succeeds(strategy, statement)
            else:
                is_shown = bool(self.session.attempt(self._succeeds, strategy, statement))
            if is_shown:
                return True
        return False

    def _succeeds(self, strategy: Strategy, statement: Term) -> bool:
        with suppress(Undefined):
            if strategy.shows(statement, self):
                self.session.rules.append(strategy.name)
                return True
        return False

    def shows_aside(self, statement: Term, *, search: bool) -> bool:
        return self.session.aside(self.holds, statement, search=search)

    def is_whole(self, term: Term) -> bool:
        form = self._form()
        return form.is_integer(form.translator.scalar(term, self))

    def equal(self, left: Term, right: Term) -> bool:
        if left.shape != right.shape:
            return False
        difference = build.sub(left, right)
        with suppress(Undefined):
            if self._vanishes(difference, self._form()):
                return True
            if self._form().algebra.explicit_differs:
                return self._vanishes(difference, self._form(explicit=True))
        return False

    def _vanishes(self, term: Term, form: NormalForm) -> bool:
        matrix = form.translator.matrix(term, self)
        if not matrix.entries:
            return True
        entries = patterns.grid(form.algebra, matrix) or [[matrix.entries]]
        return all(form.relations.vanishes(entry) for line in entries for entry in line)

    def sign(self, term: Term) -> Sign:
        form, known = self._form(), self._memory.signs
        self.session.spend()
        if term not in known:
            known[term] = sign = Sign.ANY
            with suppress(Undefined):
                sign = form.sign(form.translator.scalar(term, self))
                if sign not in _STRICT:
                    sign &= written_sign(term, self)
                if sign not in _STRICT and not isinstance(term, Symbol):
                    sign &= form.sign(self._matrix(term).entries)
            known[term] = sign or Sign.ANY
        return known[term]

    def note_sign(self, term: Term) -> None:
        form = self._form()
        if form.sign(form.translator.scalar(term, self)) in Sign.NONNEGATIVE:
            return
        sign = written_sign(term, self)
        if sign in Sign.NONNEGATIVE:
            indices = sorted(term.free & self.session.ranges.keys(), key=lambda index: index.serial)
            form.note(tuple(indices), term, sign | Sign.POSITIVE)

    def simplify(self, term: Term) -> Term:
        try:
            return self._form().reader.matrix(self._matrix(term))
        except Undefined:
            return term

    def summands(self, scalar: Term, exposing: frozenset[Symbol] = frozenset()) -> list[Summand]:
        form, found = self._form(), []
        for own, indices, monomial in exposed(form.algebra, self._matrix(scalar).entries, exposing):
            sign, factors = form.reader.factors(monomial)
            ranges = tuple(map(form.reader.index, indices))
            found.append(Summand(Fraction(own * sign), ranges, tuple(factors)))
        return found

    def factors(self, scalar: Term) -> list[tuple[Term, Fraction]]:
        form = self._form()
        coefficient, monomial = factor(form.algebra, self._matrix(scalar).entries)
        sign, factors = form.reader.factors(monomial)
        scale = build.number(coefficient * sign)
        return factors if scale == build.ONE else [(scale, Fraction(1)), *factors]
