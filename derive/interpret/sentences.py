"""The outline of a statement: its clauses, their links and sides, and its range."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from derive.interpret import relations
from derive.interpret.lexicon import with_words, without_layout
from derive.interpret.naming.survey import mentions, subscripts
from derive.interpret.notation import dots
from derive.interpret.scope import Scope
from derive.interpret.words import ADJECTIVES
from derive.read.errors import ReadError, Spanned
from derive.read.parser import parse
from derive.read.signs import (
    IMPLICATIONS,
    SEPARATORS,
    outer_positions,
    relation_positions,
    split,
    split_range,
)
from derive.read.syntax import (
    Chain,
    Level,
    Node,
    descendants,
    parts_of,
    text_of,
)
from derive.read.tokens import Token, texts_of

_OR = ("or", r"\lor")
_JOINTS = frozenset({",", ";", "and", r"\land", *_OR})
_ADJECTIVE = "|".join(ADJECTIVES)
_NOUN = "matrix|matrices|variables?|vectors?"
_SENTENCE = re.compile(rf"(is|are|has|have)(an?|of)?(({_ADJECTIVE})(,|and)*)+({_NOUN})?")


@dataclass(frozen=True)
class Link:
    """Sides with the signs between them. For `A is symmetric`, one side and its adjectives."""

    sides: tuple[Node, ...]
    signs: tuple[str, ...]
    adjectives: tuple[str, ...] = ()
    is_alternative: bool = False  # an "or" stands before it


@dataclass(frozen=True)
class Sentence:
    """Clauses with implications between them; each clause holds links joined by "and"."""

    clauses: tuple[tuple[Link, ...], ...]
    implications: tuple[str, ...]
    range: Node | None

    @property
    def nodes(self) -> list[Node]:
        sides = [side for clause in self.clauses for link in clause for side in link.sides]
        return [*sides, self.range] if self.range else sides


def sentence(scope: Scope, tokens: Sequence[Token]) -> Sentence:
    statement, trailing = split_range(tokens)
    arrows = outer_positions(statement, IMPLICATIONS)
    clauses = [_links(scope, clause, tokens[0]) for clause in split(statement, arrows)]
    signs = texts_of(map(statement.__getitem__, arrows))
    return Sentence(tuple(clauses), signs, parsed_range(scope, trailing) if trailing else None)


def _links(scope: Scope, tokens: Sequence[Token], beside: Token) -> tuple[Link, ...]:
    """Cuts `a > 0, b > 0` at the comma, but not `a, b > 0`."""
    signs = relation_positions(tokens)
    joints = outer_positions(tokens, _JOINTS) if len(signs) > 1 else []
    if not joints:
        return (_link(scope, tokens, signs, beside),)
    cuts = [
        cut for a, b in pairwise(signs) if (cut := next((at for at in joints if a < at < b), None))
    ]
    words = ("", *(tokens[at].text for at in cuts))
    return tuple(
        replace(_link(scope, part, relation_positions(part), beside), is_alternative=word in _OR)
        for word, part in zip(words, split(tokens, cuts), strict=True)
    )


def _link(scope: Scope, tokens: Sequence[Token], signs: list[int], beside: Token) -> Link:
    if signs:
        sides = [parsed(scope, side, tokens[signs[0]]) for side in split(tokens, signs)]
        return Link(tuple(sides), texts_of(map(tokens.__getitem__, signs)))
    texts = [re.sub(r"^\\text\{(.*)\}$", r"\1", token.text) for token in tokens]
    for at in range(1, len(tokens)):
        if texts[at].startswith(("i", "a", "h")):
            predicate = re.sub("[-.]", "", "".join(texts[at:]))
            if not _SENTENCE.fullmatch(predicate):
                continue
            subject = parsed(scope, tokens[:at], beside)
            return Link((subject,), (), tuple(re.findall(_ADJECTIVE, predicate)))
    raise ReadError("this is not a relation", tokens[0] if tokens else beside)


def parsed(scope: Scope, tokens: Sequence[Token], beside: Spanned) -> Node:
    kept = with_words(scope, without_layout(tokens))
    if not kept:
        raise ReadError("a side is missing here", beside)
    return _parse(tuple(kept))


# Each inner side of a chain is in two steps, and a step is read under several scopes.
_parse = lru_cache(maxsize=256)(parse)


def parsed_range(scope: Scope, tokens: Sequence[Token]) -> Node | None:
    """A trailing range as one list, whatever words and spaces part its items."""
    items: list[Token] = []
    for token in tokens:
        if token.text not in SEPARATORS and token.text != "and":
            items.append(token)
        elif items and items[-1].text != ",":
            items.append(token._replace(text=","))
    return parsed(scope, items, tokens[0]) if tokens else None


def subjects_of(link: Link) -> tuple[Node, ...]:
    return parts_of(parts_of(link.sides[0], Level.CONDITION)[0], Level.COMMA, Level.BOTH)


def listed_family(said: Sentence) -> Sentence:
    r"""`x_1, \dots, x_n \in S` as `x_i \in S, i = 1, \dots, n`."""
    (link, *others), *later = said.clauses
    if others or later or said.range or not any(map(dots.is_gap, items := subjects_of(link))):
        return said
    general, counted = dots.as_range(items)
    return Sentence(((replace(link, sides=(general, *link.sides[1:])),),), (), counted)


def range_parts(said: Sentence) -> tuple[Node | None, list[Node]]:
    r"""Parts a trailing range into what counts indices, and conditions such as `x > 0`."""
    if said.range is None:
        return None, []
    items = parts_of(said.range, Level.CONDITION, Level.COMMA)
    letters = subscripts(*said.nodes[:-1])
    if any(text_of(part) == r"\dots" for part in descendants(said.range)) or (
        mentions(items[0]) & letters and not _is_inequality(items[0])
    ):
        return said.range, []
    return None, [item for item in items if relations.is_event(item)]


def _is_inequality(node: Node) -> bool:
    return isinstance(node, Chain) and len(node.parts) == 2 and node.signs[0] not in ("=", r"\in")
