"""Stating a given: from its tokens and a scope to the scope that follows it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.interpret import claims
from derive.interpret.lexicon import declaring, prepared
from derive.interpret.naming import names
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.notation import ranges
from derive.interpret.notation.scripts import is_label
from derive.interpret.passes import for_free_indices, settle
from derive.interpret.probability import laws
from derive.interpret.probability.averages import NOTHING_RANDOM
from derive.interpret.reader import Reader, free_in
from derive.interpret.relations import is_event
from derive.interpret.rewriting import pattern_of
from derive.interpret.scope import Doubt, Scope, Variable
from derive.interpret.sentences import (
    Link,
    Sentence,
    listed_family,
    parsed,
    range_parts,
    sentence,
    subjects_of,
)
from derive.interpret.stating import chance, declarations, sets
from derive.interpret.stating.declarations import Subject
from derive.interpret.stating.defining import defined
from derive.interpret.stating.shaping import LAW_SIGNS, known_term, shaped
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import unbolded
from derive.read.errors import Fault, ReadError
from derive.read.syntax import (
    Chain,
    Level,
    Node,
    head,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.read.tokens import Token, texts_of
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, conjuncts

_MEANS = "means"
_ORDERS = frozenset({"<", ">", r"\le", r"\ge"})
_CONSTRAINTS = _ORDERS | frozenset({r"\ne", r"\in", r"\gg", r"\ll"})
_OF_EVENTS = ("P", "I", r"\mathbb{I}", "1", r"\mathbb{1}")
_BUILT_IN_LETTERS = (r"\Gamma", r"\Phi", r"\mathcal{N}")


def state(scope: Scope, tokens: Sequence[Token], *, visible: bool = False) -> Scope:
    """The scope after one given. One in the `visible` maths has had `means` applied already."""
    if not visible:
        if "".join(texts_of(tokens)) == "reset":
            return Scope()
        if (at := _means(tokens)) is not None:
            meant = tuple(token.text for token in tokens[at + len(_MEANS) :])
            return replace(scope, rewrites={**scope.rewrites, pattern_of(tokens[:at]): meant})
        tokens = scope.rewritten(tokens)
    after = _stated(scope, prepared(tokens), visible)
    if after.early[: len(scope.early)] == scope.early:
        return after
    kept = set(after.early)
    for symbols, said in (entry for entry in scope.early if entry not in kept):
        if not symbols <= _symbols(after):
            with suppress(ReadError):  # what no longer fits the new shape is dropped with the old
                after = _stated(after, list(said), visible)
    return after


def define(scope: Scope, tokens: Sequence[Token]) -> Scope:
    """Takes `left = right` as a definition."""
    ready = prepared(tokens)
    scope = declaring(scope, ready, visible=True)
    said = sentence(scope, ready)
    link = _only_link(said)
    if link is None or len(link.sides) != 2:
        raise ReadError("this is not of the form of a definition", ready[0])
    return defined(scope, link.sides[0], link.sides[1], range_parts(said)[0])


def declares(scope: Scope, tokens: Sequence[Token]) -> bool:
    """Whether a visible relation is, by its form, a declaration or a definition."""
    try:
        ready = prepared(tokens)
        scope = declaring(scope, ready, visible=True)
        said = sentence(scope, ready)
        link = _only_link(said) and _only_link(listed_family(said))
    except ReadError:
        return False
    if link is None or link.adjectives:
        return link is not None
    sign, subjects = link.signs[0], subjects_of(link)
    if sign in (":=", "=:", r"\perp", r"\to", r"\iid"):
        return True
    if sign not in (r"\in", r"\sim") or not all(map(Subject.of, subjects)):
        return False
    if sign == r"\in" and (head(link.sides[1]) in sets.SPACES or scripted(link.sides[1]).upper):
        return True
    known = [known_term(scope, node, None) for node in subjects if not _is_built_in(node)]
    if sign == r"\in":
        return None in known
    return any(term is None or not scope.givens.randomness(term) for term in known)


def new_name(scope: Scope, tokens: Sequence[Token]) -> str | None:
    """The name, if one side of a relation is just a name that has no meaning yet."""
    try:
        ready = prepared(tokens)
        scope = declaring(scope, ready, visible=True)
        node = parsed(scope, ready, ready[0])
    except ReadError:
        return None
    subject = Subject.of(node)
    if subject is None or _is_built_in(node) or known_term(scope, node, None) is not None:
        return None
    if _is_beta_function(scope, subject):
        return None
    letter, upper = head(subject.name), subject.name.upper
    is_power = upper is not None and not is_atom(subject.name) and not is_label(upper)
    if is_power and (text_of(upper) != "2" or letter in ("e", r"\pi")):
        return None
    return None if subject.name.primes and subject.brackets else written(node)


def _is_built_in(node: Node) -> bool:
    """A text that spells out `E[X]` or `\\Gamma(x)` means the usual one; `E_{in}(w)` is its own."""
    subject = Subject.of(node)
    if subject is None or subject.brackets is None:
        return False
    letter, lower = head(subject.name), subject.name.lower
    inside = parts_of(subject.brackets.body, Level.CONDITION)[0]
    if is_event(inside) and unbolded(letter) in _OF_EVENTS:
        return True
    letter = unbolded(letter) if subject.brackets.opening == "[" else letter
    if laws.compared(subject.name, subject.brackets):
        return True
    is_labelled = lower is not None and len(written(lower)) > 1 and written(lower).isalpha()
    return not is_labelled and (letter in FUNCTION_WORDS or letter in _BUILT_IN_LETTERS)


def _is_beta_function(scope: Scope, subject: Subject) -> bool:
    """Of two declared scalars; `B(x, y)` of anything else may be a ball or a bilinear form."""
    if written(subject.name) != "B" or subject.brackets is None:
        return False
    meanings = map(scope.meaning, mentions(subject.brackets.body))
    are_scalars = all(isinstance(m, Variable) and m.symbol.shape == SCALAR for m in meanings)
    return are_scalars and len(parts_of(subject.brackets.body, Level.COMMA)) == 2


def _means(tokens: Sequence[Token]) -> int | None:
    if _MEANS not in "".join(texts_of(tokens)):
        return None
    for at in range(1, len(tokens) - len(_MEANS)):
        word = tokens[at : at + len(_MEANS)]
        is_apart = tokens[at - 1].end < word[0].start == word[-1].end - len(_MEANS)
        if is_apart and "".join(token.text for token in word) == _MEANS:
            return at
    return None


def _symbols(scope: Scope) -> set[Symbol]:
    return {meaning.symbol for meaning in scope.meanings.values() if isinstance(meaning, Variable)}


def _only_link(said: Sentence) -> Link | None:
    return said.clauses[0][0] if len(said.clauses) == len(said.clauses[0]) == 1 else None


def _stated(scope: Scope, tokens: list[Token], visible: bool) -> Scope:
    scope = declaring(scope, tokens, visible)
    said = sentence(scope, tokens)
    if said.implications or any(link.is_alternative for link in said.clauses[0]):
        return _assumed(
            scope, said, lambda reader: [claims.claim(reader, said, False)], tokens, visible
        )
    for link in said.clauses[0]:
        scope = _linked(scope, listed_family(replace(said, clauses=((link,),))), tokens, visible)
    return scope


def _linked(scope: Scope, said: Sentence, tokens: list[Token], visible: bool) -> Scope:
    link = said.clauses[0][0]
    counted = range_parts(said)[0]
    sign = link.signs[0] if len(link.signs) == 1 else ""
    if sign in (":=", "=:"):
        left, right = link.sides if sign == ":=" else link.sides[::-1]
        if visible and Subject.of(left) is None and Subject.of(right) is not None:
            left, right = right, left  # `\triangleq` names what stands before it, too
        if visible and _is_built_in(left):
            return scope
        return defined(scope, left, right, counted)
    if sign == r"\to":
        return _arrow(scope, link.sides[0], link.sides[1], visible)
    is_random = sign in LAW_SIGNS or not {"random", "iid"}.isdisjoint(link.adjectives)
    if sign == r"\in" or is_random:
        try:
            scope, counted = shaped(scope, link, counted, visible)
        except ReadError as error:
            if not visible or error.reason != Fault.UNREADABLE:
                raise
            return _unknown_kind(scope, link, is_random)
        said = replace(said, range=counted or said.range)
    elif said.range is None and (letters := _bounded_for_all(scope, link)):
        scope, counted = declarations.with_open_range(scope, link.sides[0], letters, None)
        said = replace(said, range=counted)
    return _assumed(scope, said, partial(_facts, said, visible), tokens, visible)


def _bounded_for_all(scope: Scope, link: Link) -> list[str]:
    """The `i` of `x_i > 0` or `0 < p_i < 1`, for a name that is new."""
    named = [side for side in link.sides if mentions(side)]
    subject = Subject.of(named[0]) if len(named) == 1 else None
    is_bound = bool(link.signs) and _ORDERS.issuperset(link.signs)
    if subject is None or subject.brackets or not is_bound:
        return []
    letters = declarations.unranged(scope, subject, {})
    is_new = not scope.has_stem(head(subject.name))
    return letters if is_new and {"i", "j"}.issuperset(letters) else []  # `\sigma_n` is one name


def _unknown_kind(scope: Scope, link: Link, is_random: bool) -> Scope:
    """After an unknown set or law, a counterexample may not meet it."""
    doubt = Doubt(f"`{written(link.sides[-1])}` is not understood", opaque=True)
    terms = filter(None, (known_term(scope, node, None) for node in subjects_of(link)))
    symbols = [symbol for term in terms if (symbol := names.array_of(term))]
    scope = replace(scope, doubts={**scope.doubts, **dict.fromkeys(symbols, doubt)})
    return scope.assuming(apply(Op.RANDOM, symbol) for symbol in symbols if is_random)


def _arrow(scope: Scope, left: Node, right: Node, visible: bool) -> Scope:
    if isinstance(left, Chain) and left.signs == (":",):
        return declarations.function(scope, left.parts[0], left.parts[1], right)
    if written(right).lstrip("+") != r"\infty":
        if visible:
            return scope
        raise ReadError(r"only a limit `\to \infty` can be given", right)
    reader, (symbol,) = settle(scope, [left], lambda reader: [reader.term(left)])
    if not isinstance(symbol, Symbol) or symbol.shape != SCALAR:
        raise ReadError("only a scalar symbol can grow without bound", left)
    if symbol in reader.guessed and symbol.name in "nN":
        reader.count(symbol)
    scope = declarations.adopted(reader, provisional=False, doubted=False)
    return replace(scope, growing=(*scope.growing, symbol))


def _facts(said: Sentence, visible: bool, reader: Reader) -> list[Term]:
    link = said.clauses[0][0]
    counted, premises = range_parts(said)
    with ranges.indices(reader, counted) as found:
        facts, joint = chance.facts(reader, link, subjects_of(link), found, visible)
        parts = (part for fact in facts for part in conjuncts(fact))
        each = [
            claims.quantified(reader, found, claims.supposing(reader, premises, p)) for p in parts
        ]
    if said.range is not None and counted is None and not reader.free_indices:
        raise ReadError("a given can only range over indices", said.range)
    return [*joint, *(for_free_indices(reader, fact) for fact in each)]


def _assumed(
    scope: Scope,
    said: Sentence,
    read: Callable[[Reader], list[Term]],
    tokens: list[Token],
    visible: bool,
) -> Scope:
    reader, facts = settle(scope, said.nodes, read)
    provisional = _CONSTRAINTS.isdisjoint(said.clauses[0][0].signs)
    scope = chance.without_replaced_laws(declarations.adopted(reader, provisional, visible), facts)
    marks = (fact for fact in reader.facts if isinstance(fact, Apply) and fact.op == Op.RANDOM)
    symbols = free_in((*facts, *marks))
    doubts = set(reader.doubts) - ({Doubt(NOTHING_RANDOM, opaque=True)} if not visible else set())
    if doubts and (new := doubts.difference(scope.doubts.values())):
        worst = max(
            (doubt for doubt in reader.doubts if doubt in new), key=lambda each: each.opaque
        )
        doubted = dict.fromkeys(symbols - reader.counts, worst)
        scope = replace(scope, doubts={**doubted, **scope.doubts})
    meanings = map(scope.meanings.get, reader.uses)
    provisional_ones = (m.symbol for m in meanings if isinstance(m, Variable) and m.provisional)
    if open_ := symbols.intersection(provisional_ones):
        scope = replace(scope, early=(*scope.early, (open_, tuple(tokens))))
    return scope.assuming(facts)
