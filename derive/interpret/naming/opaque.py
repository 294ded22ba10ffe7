"""Pieces that are not understood, as unknown functions of all that they might depend on."""

from derive.interpret import fitting
from derive.interpret.guesses import Retry, core_letter
from derive.interpret.naming.keys import LISTS, call_pattern, numbered
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.naming.undeclared import plain, symbol
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import apply_scripts
from derive.interpret.reader import Reader, by_name
from derive.interpret.scope import Variable
from derive.interpret.words import BUILT_IN_WORDS
from derive.read.alphabet import TRANSPOSES, is_name, is_word, spaced, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    descendants,
    parts_of,
    remembered,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import apply, substitute, subterms

_MEASURE = r"\mathrm{law}"
_FUNCTION_LETTERS = spaced(r"f g h F G L J \ell \phi \varphi \psi \Psi \sigma")
LOG_DENSITY = r"\log "  # starts the name of the logarithm of an unknown density


def _is_verb(word: str) -> bool:
    """An unknown word in lower case, such as `prox`, acts on what follows it."""
    return is_word(word) and word.islower()


def is_call(reader: Reader, name: Scripted, group: Group) -> bool:
    letter = unbolded(text_of(name.base))
    if isinstance(group.body, Chain) and group.body.level < Level.SUM:
        return True
    if is_word(letter) or letter.startswith(r"\math"):
        return True
    if text_of(name.upper) in TRANSPOSES:
        return False
    if group.opening != "(":  # nobody puts a lone name in square brackets to multiply by it
        return is_atom(group.body) and not isinstance(group.body, Numeral)
    if is_atom(group.body) or letter in reader.survey.called:
        return not isinstance(name.upper, Numeral) or letter not in reader.survey.standing
    if letter in reader.survey.standing:
        return False
    if core_letter(letter) in _FUNCTION_LETTERS and letter != r"\sigma":
        return True
    reader.doubt(f"`{letter}` multiplies the brackets after it", opaque=bare(name) is name.base)
    return False


def call(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    """An undeclared name before brackets, unless it merely multiplies them."""
    group = cursor.brackets(("(", "["))
    word, following = text_of(name.base), cursor.peek()
    if group is None and following and not isinstance(following, Sign) and _is_verb(word):
        raise ReadError(f"`{word}` has not been defined", name)
    if group is None or not is_call(reader, name, group):
        return None
    inside, outer = cursor.take_brackets()
    is_power = isinstance(name.upper, Numeral) or text_of(name.upper) in TRANSPOSES
    stem = name.with_scripts(name.lower, None if is_power else name.upper)
    term = _function(reader, stem, inside, name.primes)
    rest = Scripted(name.start, name.end, name.base, None, name.upper if is_power else None)
    return apply_scripts(reader, apply_scripts(reader, term, rest), outer)


def _function(reader: Reader, stem: Scripted, inside: Node, primes: int) -> Term:
    label = written(stem)
    key = label + call_pattern(inside)
    reader.doubt(f"`{label}` is an unknown function", opaque=True)
    nodes = parts_of(inside, *LISTS)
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
    template = numbered(label + "'" * primes + call_pattern(inside))
    return Named(template, tuple(arguments), substitute(body, {variable: arguments[0]}))


def unread(reader: Reader, node: Node, cause: str) -> Term:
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
    held += [symbol for symbol in bound_conditions(reader, subscript) if symbol not in held]
    if not held:
        return own
    return apply(Op.CALL, Symbol(label, parameters=(SCALAR, *(t.shape for t in held))), own, *held)


def bound_conditions(reader: Reader, subscript: Node) -> list[Term]:
    r"""The `z` of `E_{y \mid z}`, where an integral or an average runs over it."""
    lists = (parts_of(part, Level.CONDITION)[1:] for part in descendants(subscript))
    letters = {letter for given in lists for node in given for letter in mentions(node)}
    return by_name(symbol for symbol in reader.dummies if unbolded(symbol.name) in letters)


def is_measure(own: Symbol) -> bool:
    return own.name.startswith(_MEASURE)


def held_terms(reader: Reader, *nodes: Node) -> list[Term]:
    """A term for each name in these nodes, so that what stands for them varies with them."""
    held = []
    for key, stem in {key: stem for node in nodes for key, stem in _stems(node)}.items():
        meaning = reader.meaning(written(stem))
        if (local := reader.local(key)) is not None:
            held.append(local)
        elif isinstance(meaning, Variable):
            held += [] if meaning.symbol.ranges or meaning.symbol.parameters else [meaning.symbol]
        elif meaning is not None:
            held.append(reader.term(bare(stem)))
        elif key not in ("T", "d", "e") and key not in BUILT_IN_WORDS:
            held.append(plain(reader, stem))
    return held


@remembered
def _stems(node: Node) -> list[tuple[str, Scripted]]:
    names = (part for part in map(scripted, descendants(node)) if is_name(text_of(part.base)))
    stems = (name.with_scripts(name.lower, None, name.primes) for name in names)
    return [(unbolded(written(stem)), stem) for stem in stems]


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
    if any(isinstance(own, Symbol) and own.name.startswith(LOG_DENSITY) for own in explicit):
        reader.doubt(f"only what is written with `{written(name)}` depends on it", opaque=True)
        return
    depends = reader.guesses.depends
    present = reader.open_in(body.free).values()
    causes = {written(node) for key in present for node in depends.get(key, ())}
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
