"""Names that no given explains. Each becomes a symbol or a function, and is recorded as a guess."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

from derive.interpret import fitting, names
from derive.interpret.cursor import Cursor
from derive.interpret.guesses import Rank, Retry, core_letter, is_capital, learn
from derive.interpret.reader import Reader
from derive.interpret.scope import SLOT, Definition, Variable
from derive.interpret.scripts import apply_scripts, index_pieces, is_label, select
from derive.interpret.survey import is_atom, mentions
from derive.interpret.words import BUILT_IN_WORDS
from derive.read.alphabet import BOLD, is_name, is_word, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Name,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    descendants,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import ONE
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import apply, as_size, substitute, subterms

CHANCE = Symbol(r"\omega_{\mathrm{chance}}")  # what makes an unknown function random

_MEASURE = r"\mathrm{law}"
_FUNCTION_LETTERS = frozenset(r"f g h F G L J \ell \phi \varphi \psi \Psi \sigma".split())
_DENSITY_LETTERS = frozenset({"p", "q", "P", r"\mathbb{P}"})
_ITERATION_LETTERS = frozenset("tk")


def guessed(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    group = cursor.brackets(("(", "["))
    if group is not None and _is_call(reader, name, group):
        return _call(reader, name, cursor)
    stem, rest = _own_scripts(reader, name, cursor)
    term = _root_of_square(reader, stem) or _indexed(reader, stem) or _plain(reader, stem)
    return apply_scripts(reader, term, rest)


def symbol(reader: Reader, key: str, name: str, arguments: Sequence[Term] = ()) -> Term:
    """The symbol for a key, applied to the arguments and to all else that it depends on."""
    guesses = reader.guesses
    arguments = [*arguments, *map(reader.term, guesses.depends.get(key, ()))]
    if key in guesses.random and arguments:
        arguments.append(CHANCE)
    own = Symbol(name, guesses.shape(key), parameters=tuple(arg.shape for arg in arguments))
    _register(reader, own, key, CHANCE if arguments else own)
    return apply(Op.CALL, own, *arguments) if arguments else own


def _register(reader: Reader, own: Symbol, key: str, source: Symbol) -> None:
    reader.guessed[own] = key
    reader.uses.add(key)
    if key in reader.guesses.random:
        reader.facts.append(apply(Op.RANDOM, source))


def _own_scripts(reader: Reader, name: Scripted, cursor: Cursor) -> tuple[Scripted, Scripted]:
    """Parts the scripts that belong to a name from those that act on it."""
    key = written(replace(name, upper=None, primes=0))
    upper = name.upper
    is_iterate = (
        upper is not None
        and reader.guesses.rank(key) == Rank.VECTOR
        and bool(mentions(upper) & _ITERATION_LETTERS)
        and (cursor.peek() is None or text_of(upper) != "t")
    )
    owns_upper = is_label(upper) or isinstance(upper, Group) or is_iterate
    is_matrix = is_capital(key) or reader.guesses.rank(key) == Rank.VECTOR
    transposes = name.primes == 1 and is_matrix and cursor.peek() is not None and not upper
    if transposes and not reader.knows(key):
        fitting.widen(reader, _plain(reader, replace(name, primes=0)))
    primes = int(transposes and not reader.knows(key))
    stem = replace(name, upper=upper if owns_upper else None, primes=name.primes - primes)
    return stem, Scripted(
        name.start, name.end, name.base, None, None if owns_upper else upper, primes
    )


def _plain(reader: Reader, stem: Scripted) -> Term:
    key = written(stem)
    if key in reader.presumed_bound:
        learn(reader.guesses.free_letters, key)
    if key != text_of(stem.base) and reader.meaning(text_of(stem.base)) is not None:
        reader.doubt(f"`{key}` is unrelated to `{text_of(stem.base)}`", opaque=True)
    held = [term for letter in sorted(mentions(stem)) if (term := reader.local(letter))]
    if held:
        reader.doubt(f"`{key}` is an unknown function of its indices", opaque=True)
        return Named(key, (), symbol(reader, key, key, held))
    term = symbol(reader, key, key)
    return term if isinstance(term, Symbol) else Named(key, (), term)


def _root_of_square(reader: Reader, stem: Scripted) -> Term | None:
    """`S`, where only `S^2` has been defined."""
    key = written(stem) + "^2"
    meaning = reader.meaning(key)
    if meaning is None or (isinstance(meaning, Definition) and meaning.parameters):
        return None
    reader.doubt(f"`{written(stem)}` is the positive root of `{key}`")
    squared = reader.term(replace(stem, upper=Numeral(stem.start, stem.end, "2")))
    return Named(written(stem), (), build.sqrt(squared))


def _indexed(reader: Reader, stem: Scripted) -> Term | None:
    """An entry of a vector or matrix that stands elsewhere in the formula, or of a family."""
    raised = (stem.upper.body,) if isinstance(stem.upper, Group) else ()
    lowered = index_pieces(stem.lower) if stem.lower else ()
    if stem.lower and (isinstance(stem.lower, Group) or is_label(stem.lower)) and len(lowered) != 3:
        return None
    pieces = (*raised, *lowered)
    if not pieces or any(len(text_of(piece)) > 1 and is_word(text_of(piece)) for piece in pieces):
        return None
    if not raised and not stem.upper and (whole := _container(reader, stem, len(pieces))):
        return select(reader, whole, pieces)
    letter = written(replace(stem, lower=None, upper=None if raised else stem.upper))
    slots = ",".join(SLOT * len(lowered))
    key = (
        letter + {0: "", 1: f"_{slots}"}.get(len(lowered), f"_{{{slots}}}") + "^{(#)}" * len(raised)
    )
    if any(reader.local(name) for piece in pieces for name in mentions(piece)):
        if key in reader.passed_over:
            learn(reader.guesses.families, key)
        reader.guesses.families.add(key)
    if key not in reader.guesses.families:
        reader.passed_over.add(key)
        return None
    if not all(
        names.is_index_node(reader, piece) and not isinstance(piece, Sign) for piece in pieces
    ):
        return None
    return _member(reader, key, letter, pieces)


def _container(reader: Reader, stem: Scripted, count: int) -> Term | None:
    r"""For `x_i` the vector `\mathbf{x}` or `x`; for `a_{ij}` also the matrix `A`."""
    letter = text_of(stem.base)
    if (BOLD in letter and count == 1) or text_of(stem.lower) == "0" or stem.primes:
        return None
    assert stem.lower is not None
    if not names.is_index_node(reader, stem.lower):
        return None
    letters = dict.fromkeys((letter, letter.upper() if count == 2 else letter))
    for text in (font + letter for letter in letters for font in ("", BOLD)):
        is_wide = reader.guesses.rank(text) == (Rank.MATRIX if count == 2 else Rank.VECTOR)
        is_whole = text in reader.survey.whole and text not in reader.guesses.depends
        if reader.knows(text) or (is_whole and is_wide):
            whole = reader.term(Name(stem.start, stem.end, text))
            if sum(size != UNIT for size in whole.shape) == count:
                if unbolded(text) != unbolded(letter):
                    reader.doubt(f"`{written(stem)}` is an entry of `{text}`")
                return whole
    return None


def _member(reader: Reader, key: str, letter: str, pieces: Sequence[Node]) -> Term:
    """A family over 1..n where every use fits that; otherwise any function of the indices."""
    guesses = reader.guesses
    if key in guesses.sequences or key in guesses.depends or len(pieces) > 2:
        indices = [fitting.scalar(reader, reader.term(piece)) for piece in pieces]
        slots = ",".join(f"#{position}" for position in range(len(indices)))
        return Named(f"{letter}_{{{slots}}}", tuple(indices), symbol(reader, key, letter, indices))
    spans = [reader.ranges.get(reader.local(text_of(piece)) or ONE) for piece in pieces]
    lengths = [
        guesses.size(f"{key} {at} size", as_size(span[1]) if span and span[0] == ONE else None)
        for at, span in enumerate(spans)
    ]
    shape = guesses.shape(key)
    if shape == SCALAR:
        family = Symbol(letter, Shape(lengths[0], lengths[1] if len(lengths) > 1 else UNIT))
    else:
        family = Symbol(letter, shape, tuple((UNIT, length) for length in lengths))
    _register(reader, family, key, family)
    if len(names.family_bounds(family)) != len(pieces):
        learn(guesses.sequences, key)
    term = names.member(reader, family, pieces)
    for piece, length in zip(pieces, lengths, strict=True):
        position = reader.term(piece)
        span = reader.ranges.get(position) or reader.free_indices.get(position)
        fits = span == (ONE, build.size_term(length)) or as_size(position) in (length, UNIT)
        if not fits and not (span and span[0] == ONE and as_size(span[1]) == length):
            learn(guesses.sequences, key)
    return term


def _is_call(reader: Reader, name: Scripted, group: Group) -> bool:
    letter = unbolded(text_of(name.base))
    if isinstance(group.body, Chain) and group.body.level < Level.SUM:
        return True
    if is_word(letter) or letter.startswith(r"\math"):
        return True
    if group.opening != "(" or text_of(name.upper) in ("T", r"\top"):
        return False
    if is_atom(group.body) or letter in reader.survey.called:
        return not isinstance(name.upper, Numeral) or letter not in reader.survey.standing
    if letter in reader.survey.standing:
        return False
    if core_letter(letter) in _FUNCTION_LETTERS and letter != r"\sigma":
        return True
    reader.doubt(f"`{letter}` multiplies the brackets after it", opaque=name.upper is None)
    return False


def _call(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    inside, outer = cursor.take_brackets()
    is_power = isinstance(name.upper, Numeral) or text_of(name.upper) in ("T", r"\top")
    stem = replace(name, upper=None if is_power else name.upper, primes=0)
    if core_letter(text_of(name.base)) in _DENSITY_LETTERS and not name.primes and not name.lower:
        term = density(reader, stem, inside)
    else:
        term = _function(reader, stem, inside, name.primes)
    rest = Scripted(name.start, name.end, name.base, None, name.upper if is_power else None)
    return apply_scripts(reader, apply_scripts(reader, term, rest), outer)


def _function(reader: Reader, stem: Scripted, inside: Node, primes: int) -> Term:
    label = written(stem)
    key = label + names.call_pattern(inside)
    reader.doubt(f"`{label}` is an unknown function", opaque=True)
    nodes = parts_of(inside, *names.LISTS)
    if any(isinstance(node, Chain) and node.level < Level.SUM for node in nodes):
        raise ReadError(f"`{label}` is not known to take an event", inside)
    arguments = [reader.term(node) for node in nodes]
    for other, other_key in reader.guessed.items():
        if other_key == key:
            for argument, shape in zip(arguments, other.parameters, strict=False):
                if shape != SCALAR:
                    fitting.expect_shape(reader, argument, shape)
    own = held_terms(reader, *filter(None, (stem.lower, stem.upper)))
    variable = reader.fresh("u", arguments[0].shape)
    if primes and len(arguments) > 1:
        raise ReadError("a prime needs a function of one argument", inside)
    body = symbol(reader, key, label, [variable, *arguments[1:], *own])
    for _ in range(primes):
        body = build.derivative(body, variable)
    template = names.numbered(label + "'" * primes + names.call_pattern(inside))
    return Named(template, tuple(arguments), substitute(body, {variable: arguments[0]}))


def density(reader: Reader, stem: Node, inside: Node) -> Term:
    r"""`p(x \mid y)` is `p(x, y) / p(y)`, where each set of arguments has its own function."""
    label = written(stem)
    reader.doubt(f"`{label}` is an unknown positive density", opaque=True)
    subject, *conditions = parts_of(inside, Level.CONDITION, Level.SEMICOLON)
    given = [item for part in conditions for item in parts_of(part, Level.COMMA)]

    def joint(items: Sequence[Node]) -> Term:
        ordered = dict(
            sorted(((unbolded(written(item)), item) for item in items), key=itemgetter(0))
        )
        key = f"{label}({','.join(ordered)})"
        reader.guesses.ranks[key] = Rank.SCALAR
        return build.exp(symbol(reader, key, rf"\log {key}", held_terms(reader, *ordered.values())))

    whole = joint([*parts_of(subject, Level.COMMA), *given])
    body = build.div(whole, joint(given)) if given else whole
    return Named(f"{label}({written(inside)})", (), body)


def opaque(reader: Reader, node: Node, cause: str) -> Term:
    """Notation that is not understood: some function of all that it mentions."""
    key = written(node)
    reader.doubt(f"`{key}` is left unread: {cause}", opaque=True)
    shown = key if isinstance(node, Group) else rf"\left[{key}\right]"
    return Named(shown, (), symbol(reader, key + "()", key, held_terms(reader, node)))


def measure(reader: Reader, subscript: Node) -> Term:
    r"""Stands for the unknown law in `E_q`: conditioning on it leaves only linearity to use."""
    label = written(subscript)
    reader.doubt(f"the law named by `{label}` is unknown", opaque=True)
    own = Symbol(rf"{_MEASURE}({label})")
    reader.facts.append(apply(Op.RANDOM, own))
    held = [term for letter in sorted(mentions(subscript)) if (term := reader.local(letter))]
    if not held:
        return own
    return apply(Op.CALL, Symbol(label, parameters=(SCALAR, *(t.shape for t in held))), own, *held)


def is_measure(own: Symbol) -> bool:
    return own.name.startswith(_MEASURE)


def held_terms(reader: Reader, *nodes: Node) -> list[Term]:
    """A term for each name in these nodes, so that what stands for them varies with them."""
    parts = (scripted(part) for node in nodes for part in descendants(node))
    stems = (replace(part, upper=None) for part in parts if is_name(text_of(part.base)))
    held = []
    for key, stem in {unbolded(written(stem)): stem for stem in stems}.items():
        meaning = reader.meaning(written(stem))
        if (local := reader.local(key)) is not None:
            held.append(local)
        elif isinstance(meaning, Variable):
            held += [] if meaning.symbol.ranges or meaning.symbol.parameters else [meaning.symbol]
        elif meaning is not None:
            held.append(reader.term(bare(stem)))
        elif key not in ("T", "d", "e") and key not in BUILT_IN_WORDS:
            held.append(_plain(reader, stem))
    return held


def depend(reader: Reader, body: Term, variable: Term, name: Node) -> None:
    """Unknown pieces may depend on the variable of a derivative, a limit or an optimum.

    So may undeclared letters, if the body would otherwise be constant.
    """
    if not reader.guessed:
        return
    is_constant = body.free.isdisjoint(variable.free - reader.counts or variable.free)
    explicit = {
        part.args[0]
        for part in subterms(body)
        if isinstance(part, Apply) and part.op == Op.CALL and variable.free <= part.free
    }
    depends = reader.guesses.depends
    causes = {written(node) for nodes in depends.values() for node in nodes}
    keys = [
        key
        for other, key in reader.guessed.items()
        if other in body.free - variable.free - reader.counts - explicit
        if (is_constant and key not in causes) or key.endswith(")")
        if written(name) not in map(written, depends.get(key, ()))
    ]
    if keys:
        depends.update({key: (*depends.get(key, ()), name) for key in keys})
        raise Retry
