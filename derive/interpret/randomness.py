"""Which undeclared names are random."""

from collections.abc import Iterable, Sequence

from derive.interpret.guesses import core_letter, is_capital, learn
from derive.interpret.reader import Reader, free_in
from derive.read.alphabet import spaced
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Apply, Term
from derive.terms.walk import children, subterms

OF_LAWS = AVERAGES | {Op.MEDIAN}

_USUALLY_RANDOM = spaced(r"x y z \epsilon \varepsilon \xi")
_USUALLY_FIXED = spaced("A B C N")
_ESTIMATES = (r"\hat", r"\bar", r"\tilde")


def looks_random(key: str) -> bool:
    letter = core_letter(key)
    is_capital_letter = is_capital(key) and len(letter) == 1 and letter not in _USUALLY_FIXED
    is_derived = key.endswith(")") or key.startswith(_ESTIMATES)
    return is_derived or is_capital_letter or letter in _USUALLY_RANDOM


def averages_in(terms: Iterable[Term]) -> list[Apply]:
    parts = (part for term in terms for part in subterms(term))
    return [part for part in parts if isinstance(part, Apply) and part.op in OF_LAWS]


def outside_averages(terms: Sequence[Term]) -> set[Term]:
    outside, waiting = set[Term](), list(terms)
    while waiting:
        term = waiting.pop()
        if term not in outside and not (isinstance(term, Apply) and term.op in OF_LAWS):
            outside.add(term)
            waiting += children(term)
    return outside


def infer_randomness(reader: Reader, terms: Sequence[Term]) -> None:
    """A name in an average is random if it looks so and stands nowhere outside one.

    Where that leaves an average with nothing random in it, either sign alone is enough.
    """
    outside, random, keys = outside_averages(terms), set(reader.givens.random_symbols), []
    for average in averages_in(terms):
        free = free_in(average.args[: 2 if average.op == Op.COVARIANCE else 1])
        undeclared = reader.open_in(free)
        likely = [symbol for symbol, key in undeclared.items() if looks_random(key)]
        if average.op == Op.PROBABILITY:  # in `P(X < x)`, the small letter is a value
            values = {symbol.name.lower() for symbol in free if symbol.name.isupper()}
            likely = [symbol for symbol in likely if symbol.name not in values]
        chosen = [symbol for symbol in likely if symbol not in outside]
        if not chosen and free.isdisjoint(random):
            chosen = likely or [symbol for symbol in undeclared if symbol not in outside]
        keys += [undeclared[symbol] for symbol in chosen]
        random.update(chosen)
    learn(reader.guesses.random, *keys)
