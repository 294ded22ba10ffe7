"""What a name means when nothing declares it: the table of constants, functions and operators."""

from collections.abc import Callable
from functools import partial

from derive.interpret.notation import arrays, derivatives, extremes, functions, operators, sums
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.probability import averages, densities, information, law_functions, laws
from derive.interpret.reader import Reader
from derive.interpret.words import FUNCTION_WORDS, LAW_WORDS
from derive.read.alphabet import BOLD, TRANSPOSES, is_name, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import Scripted, text_of
from derive.terms import build, notation
from derive.terms.term import Named, Term

Handler = Callable[[Reader, Scripted, Cursor], Term | None]  # None: not in its built-in sense here


def _constant(value: Term, reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    is_called = cursor.brackets(("(",)) and text_of(name.base) in reader.survey.called
    is_transposed = text_of(name.upper) in TRANSPOSES and not reader.knows("T")
    if name.lower or name.primes or is_transposed or text_of(name.upper) == "*":
        return None
    return None if is_called and not name.upper else apply_scripts(reader, value, name)


_HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(LAW_WORDS, laws.density),
    **dict.fromkeys(functions.OF_ONE_ARGUMENT, functions.of_one_argument),
    **dict.fromkeys(("E", "Var", "Cov", "Corr", "sd", "median"), averages.moment),
    **dict.fromkeys((r"\sum", r"\prod", "stack"), sums.indexed),
    **dict.fromkeys(extremes.EXTREMES, extremes.extreme),
    **dict.fromkeys((BOLD + "1", BOLD + "0", r"\mathbb{1}"), arrays.constant_array),
    **dict.fromkeys(("I", r"\mathbb{I}"), information.mutual),
    **dict.fromkeys(information.ENTROPIES, information.entropy),
    **dict.fromkeys(law_functions.LETTERS, law_functions.function),
    **dict.fromkeys(law_functions.STANDARD_MOMENTS, law_functions.standard_moment),
    **dict.fromkeys(("KL", "D", r"\mathbb{KL}", r"\mathbb{K}"), information.divergence),
    **dict.fromkeys((r"\mathcal{D}", r"\mathbb{D}"), information.divergence),
    "Id": arrays.identity,
    "e": partial(_constant, notation.E),
    r"\pi": partial(_constant, build.PI),
    r"\%": partial(_constant, Named(r"\%", (), build.number(1, 100))),
    r"\infty": partial(_constant, build.INFINITY),
    "P": averages.probability,
    "B": functions.beta,
    r"\delta": arrays.delta,
    r"\psi": functions.polygamma,
    "lim": operators.limit,
    r"\nabla": derivatives.nabla,
    r"\partial": derivatives.partial,
}


def built_in(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    text = text_of(name.base)
    key = unbolded(text) if unbolded(text) in ("I", "E", "P") else text
    handler = _HANDLERS.get(FUNCTION_WORDS.get(key, key))
    is_overridden = reader.knows(text) and text not in ("P", "E")
    call = densities.call_at(name, cursor)
    if call and call.needs_a_sum and densities.is_summed(reader, call):
        return densities.density(reader, name, call, cursor)
    if handler is not None and not is_overridden and (term := handler(reader, name, cursor)):
        return term
    if not is_name(text):
        raise ReadError(f"`{text}` is not understood here", name)
    return densities.density(reader, name, call, cursor) if call and not call.needs_a_sum else None
