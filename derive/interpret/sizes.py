"""Sizes that the givens make equal, as `m = n` does, written with one letter."""

from dataclasses import replace

from derive.interpret.scope import Meaning, Scope, Variable
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import as_size, resize, size_letters


def with_equal_sizes(scope: Scope, used: tuple[Term, ...] = ()) -> Scope | None:
    """The scope with each size letter that an equation fixes replaced in all shapes, if any is."""
    symbols = [m.symbol for m in scope.meanings.values() if isinstance(m, Variable)]
    letters = frozenset[str]().union(*map(size_letters, symbols))
    for fact in scope.givens.facts:
        if isinstance(fact, Apply) and fact.op == Op.EQ and fact not in used:
            for letter, value in (fact.args, fact.args[::-1]):
                is_size = isinstance(letter, Symbol) and letter.name in letters
                if is_size and as_size(value) is not None and letter not in value.free:
                    assert isinstance(letter, Symbol)
                    merged = _resized(scope, {letter: value}, fact)
                    return with_equal_sizes(merged, (*used, fact)) or merged
    return None


def _resized(scope: Scope, values: dict[Symbol, Term], equation: Term) -> Scope:
    def resized(meaning: Meaning) -> Meaning:
        if not isinstance(meaning, Variable):
            return replace(meaning, settled=None)
        symbol = meaning.symbol if meaning.symbol in values else resize(meaning.symbol, values)
        assert isinstance(symbol, Symbol)
        return replace(meaning, symbol=symbol)

    facts = (fact if fact == equation else resize(fact, values) for fact in scope.givens.facts)
    meanings = {key: resized(meaning) for key, meaning in scope.meanings.items()}
    return replace(scope, meanings=meanings, givens=Givens(tuple(facts)))
