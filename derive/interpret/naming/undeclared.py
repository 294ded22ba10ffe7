"""The symbol or function for a name that no given explains, recorded as a guess."""

from collections.abc import Sequence

from derive.interpret.guesses import learn
from derive.interpret.naming.survey import mentions
from derive.interpret.reader import Reader
from derive.read.syntax import (
    Scripted,
    text_of,
    written,
)
from derive.terms.ops import Op
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply

CHANCE = Symbol(r"\omega_{\mathrm{chance}}")  # what makes an unknown function random


def symbol(reader: Reader, key: str, name: str, arguments: Sequence[Term] = ()) -> Term:
    """The symbol for a key, applied to the arguments and to all else that it depends on."""
    guesses = reader.guesses
    arguments = [*arguments, *map(reader.term, guesses.depends.get(key, ()))]
    if key in guesses.random and arguments:
        arguments.append(CHANCE)
    own = Symbol(name, guesses.shape(key), (), tuple([arg.shape for arg in arguments]))
    register(reader, own, key, CHANCE if arguments else own)
    return apply(Op.CALL, own, *arguments) if arguments else own


def register(reader: Reader, own: Symbol, key: str, source: Symbol) -> None:
    reader.guesses.keep_clear_of(own.name)
    reader.guessed[own] = key
    reader.uses.add(key)
    if key in reader.guesses.random:
        reader.facts.append(apply(Op.RANDOM, source))


def plain(reader: Reader, stem: Scripted) -> Term:
    key = written(stem)
    if key in reader.presumed_bound:
        learn(reader.guesses.free_letters, key)
    if key != text_of(stem.base) and reader.meaning(text_of(stem.base)) is not None:
        reader.doubt(f"`{key}` is unrelated to `{text_of(stem.base)}`", opaque=True)
    letters = sorted(mentions(stem)) if reader.locals else ()
    held = [term for letter in letters if (term := reader.local(letter))]
    if held:
        reader.doubt(f"`{key}` is an unknown function of its indices", opaque=True)
        return Named(key, (), symbol(reader, key, key, held))
    term = symbol(reader, key, key)
    return term if isinstance(term, Symbol) else Named(key, (), term)
