"""Names that a given has declared or defined, with their indices and arguments."""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.interpret.guesses import Choice, is_capital
from derive.interpret.naming import definitions
from derive.interpret.naming.keys import LISTS, Form, call_pattern, forms
from derive.interpret.naming.survey import free_letters, is_atom, mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.scripts import (
    apply_scripts,
    counting_to,
    index,
    is_label,
    pieces_for,
)
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import SLOT, Definition, Meaning, Variable, stem_of
from derive.read.alphabet import BOLD, LETTERS, TRANSPOSES, spaced
from derive.read.errors import MAX_ORDER, Fault, ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    head,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import apply, children

_BUILT_IN_LETTERS = spaced(r"E P B I N \Gamma \Phi")  # a family of this letter leaves them be
_FUNCTION_LETTERS = spaced("f g h p q")


def plain(reader: Reader, name: Name) -> Term | None:
    """The commonest case of `known`: a bound or declared letter with nothing on it."""
    if reader.locals and (local := reader.local(name.text)) is not None:
        return local
    meaning = reader.meaning(name.text)
    if not isinstance(meaning, Variable):
        return None
    reader.use(name.text)
    return meaning.symbol


def known(reader: Reader, name: Scripted, cursor: Cursor) -> Term | None:
    """The term for a bound, declared or defined name; it takes the brackets of a call."""
    stem = stem_of(written(name.base))
    is_local = stem in map(stem_of, reader.locals)
    if not is_local and not reader.scope.has_stem(stem):
        return None
    group = cursor.brackets(("(", "["))
    is_letter_alone = not is_local and not reader.scope.has_scripts_on(stem)
    for form in [Form(written(name.base), (), name)] if is_letter_alone else forms(name):
        if group is not None and (term := _call(reader, form, group, cursor)) is not None:
            return term
        meaning = reader.local(form.key) or _meaning(reader, form, form.key)
        if meaning is None:
            continue
        if (term := _value(reader, form, meaning)) is not None and _takes(reader, term, form.rest):
            if group is not None and _is_called(term, group, form.rest, cursor):
                return None
            return apply_scripts(reader, term, form.rest)
    is_constant = stem in ("e", r"\pi") and text_of(name.upper) not in TRANSPOSES
    is_built_in = is_constant or (group is not None and stem in _BUILT_IN_LETTERS)
    return None if is_built_in else _whole_family(reader, name)


def _meaning(reader: Reader, form: Form, key: str) -> Meaning | None:
    """Inside a sum over `k`, `a_k` or `a_{jk}` is not the one that was named for a free `k`."""
    meaning = reader.meaning(key)
    if meaning is None or not reader.locals:
        return meaning
    bound = sorted(letter for letter in form.letters if reader.local(letter) in reader.ranges)
    if not bound:
        return meaning
    if isinstance(meaning, Definition) and free_letters(meaning.source).issuperset(bound):
        return replace(meaning, follows=tuple(bound), settled=None)
    return None


def _is_called(term: Term, group: Group, rest: Scripted, cursor: Cursor) -> bool:
    """`p(x)` and `p(x \\mid y)` are no products, even where `p` is also a size."""
    if rest.upper or group.opening != "(":
        return False
    if isinstance(group.body, Chain) and group.body.level < Level.SUM:
        return group.body.level != Level.COMMA or not scripted(cursor.rest[0]).upper
    if not is_atom(group.body) or isinstance(group.body, Numeral) or term.shape != SCALAR:
        return False
    is_bare = isinstance(cursor.peek(), Group) and head(rest) not in ("n", "N")
    return is_bare or head(rest) in _FUNCTION_LETTERS


def _value(reader: Reader, form: Form, meaning: Meaning | Term) -> Term | None:
    if not isinstance(meaning, (Variable, Definition)):
        return meaning
    reader.use(form.key)
    if isinstance(meaning, Definition):
        if any(isinstance(node, Sign) for node in form.indices):
            return None
        return definitions.expand(reader, form.key, meaning, form.indices)
    if meaning.symbol.parameters:
        return None
    if not form.indices:
        return meaning.symbol
    if not all(is_index_node(reader, node) for node in form.indices):
        return None
    if "0" in map(text_of, form.indices) and _has_open_range(reader, meaning.symbol):
        return None
    term = member(reader, meaning.symbol, form.indices)
    if form.key.endswith("^{(#)}") and len(form.indices) == 1:
        return Named(form.key.replace(SLOT, "#0"), children(term)[1:], term)
    return term


def _has_open_range(reader: Reader, family: Term) -> bool:
    """Whether no given says what its index runs over. It is then taken to start at 1."""
    ends = family_bounds(family) if isinstance(family, Symbol) else []
    return any(size.name in reader.scope.invented for _, end in ends for size in end.free)


def array_of(term: Term) -> Symbol | None:
    """The symbol that a term is, or is an entry, a row or a member of."""
    match term:
        case Symbol():
            return term
        case Apply(Op.ROW | Op.TRANSPOSE | Op.MEMBER, args):
            return array_of(args[0])
        case Named(template, body=body) if template.endswith("^{(#0)}"):
            return array_of(body)
    return None


def family_bounds(family: Symbol) -> list[Bounds]:
    if family.ranges:
        return [(build.size_term(low), build.size_term(high)) for low, high in family.ranges]
    return [counting_to(size) for size in family.shape if size != UNIT] or [counting_to(UNIT)]


def member(reader: Reader, family: Symbol, nodes: Sequence[Node]) -> Term:
    bounds = family_bounds(family)
    if len(bounds) != len(nodes):
        raise ReadError(f"`{family.name}` takes {len(bounds)} indices", nodes[0])
    indices = [index(reader, node, span) for node, span in zip(nodes, bounds, strict=True)]
    if family.ranges:
        return apply(Op.MEMBER, family, *indices)
    return build.entry(family, indices[0], indices[-1])


def is_index_node(reader: Reader, node: Node) -> bool:
    """`D` in `y_D` and `new` in `x_{new}` are labels, unless they are known to be numbers."""
    return isinstance(node, Sign) or all(
        _is_integer_letter(reader, letter) for letter in mentions(node)
    )


def _is_integer_letter(reader: Reader, letter: str) -> bool:
    meaning = reader.meaning(letter)
    if reader.local(letter) is not None or isinstance(meaning, Definition):
        return True
    if isinstance(meaning, Variable):
        return meaning.symbol.shape == SCALAR
    return letter in LETTERS and (letter in "abcdijklmnpqrst" or Symbol(letter) in reader.guessed)


def _takes(reader: Reader, term: Term, rest: Scripted) -> bool:
    """Whether the scripts act on the term, and do not make a new name of it."""
    if rest.upper is not None and _is_part_of_name(reader, term, rest.upper):
        return False
    if rest.primes and term.shape == SCALAR and isinstance(term, Symbol):
        return False
    if rest.primes and term.shape != SCALAR and reader.choose(Choice.PRIME):
        return False
    return rest.lower is None or _is_entry(reader, term, head(rest), rest.lower)


def _is_part_of_name(reader: Reader, term: Term, upper: Node) -> bool:
    if isinstance(upper, Group):
        return term.shape != SCALAR or _counts_steps(upper.body)
    is_known = isinstance(upper, Run | Name) and all(map(reader.knows, mentions(upper)))
    return is_label(upper) and not is_known


def _is_entry(reader: Reader, term: Term, letter: str, lower: Node) -> bool:
    if term.shape == SCALAR or text_of(lower) == "0":
        return False
    is_declared = isinstance(term, Symbol) and term not in reader.scope.doubts
    if names_a_block(letter, lower) and not is_declared:
        return False
    if BOLD in letter and term.shape.columns == UNIT and reader.choose(Choice.MEMBER):
        return False
    pieces, needed = pieces_for(term, lower), sum(size != UNIT for size in term.shape)
    is_line = any(isinstance(piece, Sign) for piece in pieces)
    return (is_line or len(pieces) == needed) and is_index_node(reader, lower)


def names_a_block(letter: str, lower: Node) -> bool:
    r"""`\mathbf{A}_{12}` is far more often a block than an entry."""
    return (
        BOLD in letter and is_capital(letter) and all(map(str.isdigit, written(lower).split(",")))
    )


def _counts_steps(node: Node) -> bool:
    """`(i)` and `(t + 1)` above a name number its versions; `(n - k)` is an exponent."""
    return is_atom(node) or re.fullmatch(r"[ikt][+-]1", written(node)) is not None


def _whole_family(reader: Reader, name: Scripted) -> Term | None:
    """A family of scalars under its bare letter, or one of its order statistics."""
    if name.lower is not None and not isinstance(name.lower, Group):
        return None
    for pattern in ("_#", "_{#,#}", "^{(#)}"):
        key = text_of(name.base) + pattern
        whole = whole_family(reader, key)
        if whole is not None and not (isinstance(whole, Symbol) and whole.ranges):
            if _has_open_range(reader, whole) and reader.choose(Choice.BARE):
                return None
            return apply_scripts(reader, whole, name) if _takes(reader, whole, name) else None
    return None


def whole_family(reader: Reader, key: str) -> Term | None:
    meaning = reader.meaning(key)
    if meaning is not None:
        reader.use(key)
    if isinstance(meaning, Definition):
        return definitions.stacked(reader, key, meaning)
    return None if meaning is None else meaning.symbol


def _call(reader: Reader, form: Form, group: Group, cursor: Cursor) -> Term | None:
    if text_of(form.rest.upper) == "*":
        return None
    arguments = parts_of(group.body, *LISTS)
    literal, pattern = f"{form.key}({written(group.body)})", form.key + call_pattern(group.body)
    is_bound = any(reader.local(letter) is not None for letter in mentions(group.body))
    keys = (pattern, literal) if is_bound or form.rest.primes else (literal, pattern)
    if any(isinstance(node, Chain) and node.level < Level.SUM for node in arguments):
        keys = (literal, literal)
    key = next((key for key in keys if _meaning(reader, form, key) is not None), None)
    if key is None:
        return None
    meaning, rest = _meaning(reader, form, key), form.rest
    reader.use(key)
    primes = rest.primes
    if isinstance(rest.upper, Group) and text_of(rest.upper.body).isdigit():
        primes, rest = int(text_of(rest.upper.body)), replace(rest, upper=None)
        if primes > MAX_ORDER:
            raise ReadError(f"a derivative of order over {MAX_ORDER}", group, Fault.LIMIT)
    if isinstance(rest.upper, Group) or (rest.upper and written(rest.upper) == "-1"):
        return None
    outer = scripted(cursor.take())
    if isinstance(meaning, Definition):
        is_general = len(meaning.parameters) > len(form.indices)
        nodes = (*form.indices, *(arguments if is_general else ()))
        term = definitions.expand(reader, key, meaning, nodes, primes)
    else:
        assert meaning is not None
        term = _applied(reader, meaning.symbol, form.indices, arguments, primes)
    return apply_scripts(reader, apply_scripts(reader, term, replace(rest, primes=0)), outer)


def _applied(
    reader: Reader, symbol: Symbol, indices: Sequence[Node], nodes: Sequence[Node], primes: int
) -> Term:
    """An arbitrary function at its arguments, or a symbol that is merely written like a call."""
    if not symbol.parameters:
        held = (reader.local(name) for node in nodes for name in mentions(node))
        if primes or any(term in reader.ranges for term in held):
            raise ReadError(f"`{symbol.name}` is declared as one symbol, not a function", nodes[0])
        return member(reader, symbol, indices) if indices else symbol
    arguments = [reader.term(node) for node in nodes]
    if len(symbol.parameters) == 1 and len(arguments) > 1:
        arguments = [apply(Op.ABOVE, *arguments)]
    return definitions.call(reader, symbol, arguments, primes, nodes[0])
