"""A scope with other sizes: those that an equation fixes, or that a formula shows."""

from collections.abc import Mapping
from dataclasses import replace

from derive.interpret.reader import free_in
from derive.interpret.scope import Meaning, Scope, Variable
from derive.terms.build import size_term
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.size import Size
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import as_size, resize, size_letters


def with_equal_sizes(scope: Scope, used: tuple[Term, ...] = ()) -> Scope | None:
    """The scope with each size letter that an equation fixes replaced in all shapes, if any is."""
    equations = [f for f in scope.givens.facts if isinstance(f, Apply) and f.op == Op.EQ]
    if not any(isinstance(side, Symbol) for equation in equations for side in equation.args):
        return None
    symbols = [m.symbol for m in scope.meanings.values() if isinstance(m, Variable)]
    letters = frozenset[str]().union(*map(size_letters, symbols))
    for fact in equations:
        if fact not in used:
            for letter, value in (fact.args, fact.args[::-1]):
                is_size = isinstance(letter, Symbol) and letter.name in letters
                if is_size and as_size(value) is not None and letter not in value.free:
                    assert isinstance(letter, Symbol)
                    merged = _resized(scope, {letter: value}, fact)
                    return with_equal_sizes(merged, (*used, fact)) or merged
    return None


def with_sizes(scope: Scope, sizes: Mapping[str, Size]) -> Scope:
    """The scope in which sizes that were open have these values."""
    values = {Symbol(letter): size_term(size) for letter, size in sizes.items()}
    return replace(_resized(scope, values), invented=scope.invented.difference(sizes))


def _resized(scope: Scope, values: dict[Symbol, Term], equation: Term | None = None) -> Scope:
    letters = frozenset(values)

    def term(old: Term) -> Term:
        return old if old.free.isdisjoint(letters) or old == equation else resize(old, values)

    def symbol(old: Symbol) -> Symbol:
        new = old if old in values else term(old)
        assert isinstance(new, Symbol)
        return new

    def meaning(old: Meaning) -> Meaning:
        if isinstance(old, Variable):
            new = symbol(old.symbol)
            return old if new is old.symbol else replace(old, symbol=new)
        held = free_in((*old.settled[0], old.settled[1])) if old.settled else frozenset()
        return old if held.isdisjoint(letters) else replace(old, settled=None)

    facts = ((term(fact), fact) for fact in scope.givens.facts)
    return replace(
        scope,
        meanings={key: meaning(old) for key, old in scope.meanings.items()},
        givens=Givens().plus(*(new for new, old in facts if new.free or not old.free)),
        doubts={symbol(old): doubt for old, doubt in scope.doubts.items()},
        early=tuple((frozenset(map(symbol, held)), said) for held, said in scope.early),
    )
