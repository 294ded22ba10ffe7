"""A claim and its givens, as plain strings."""

from collections.abc import Sequence

from derive.interpret.givens import state
from derive.interpret.readings import Reading, readings
from derive.interpret.scope import Scope
from derive.read.tokens import tokenize
from derive.terms.givens import Problem


def scope_of(given: Sequence[str]) -> Scope:
    scope = Scope()
    for line in given:
        scope = state(scope, tokenize(line))
    return scope


def read(claim: str, given: Sequence[str] = (), is_lenient: bool = True) -> tuple[Reading, ...]:
    scope = scope_of(given)
    return readings(scope, scope.rewritten(tokenize(claim)), is_lenient)


def problem(claim: str, given: Sequence[str] = ()) -> Problem:
    """The likeliest reading. Raises `ReadError` if any part of it cannot be read."""
    return read(claim, given, is_lenient=False)[0].problem
