"""Rows as chains of links. A chain may go on from one formula into the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from derive.read.clauses import Clause, read_row
from derive.read.rows import OPERATORS, Tokens, has_sign, rows_of, sign_positions, without_strays
from derive.read.signs import outer_positions, split
from derive.read.tokens import Token, texts_of


@dataclass(frozen=True)
class Link:
    """One relation. Its tokens keep their spans, so its source text can be found and edited."""

    left: Tokens
    sign: Token
    right: Tokens
    head: Tokens  # the first side of its chain
    position: int = 0  # in its chain, from 0
    is_last: bool = True
    is_equality: bool = True  # so is each link of its chain up to here
    range: Tokens = ()
    premise: Tokens = ()  # what an implication starts from, with the arrow at its end
    qualifiers: tuple[Tokens, ...] = ()  # what its row says under `if` or `for`
    is_supposed: bool = False  # a qualifier or a premise, not a statement of its own
    explains: bool = False  # stands under `where`
    remark: str = ""
    may_be_cut: bool = False  # a neighbouring row may be more of one of its sides
    stray: Token | None = None  # a bracket without a partner in a row that it touches

    @property
    def relation(self) -> Tokens:
        return (*self.left, self.sign, *self.right)

    @property
    def tokens(self) -> Tokens:
        return (*self.premise, *self.relation, *self.range)

    @property
    def place(self) -> Token:
        """The sign at which it is reported: for an implication, the arrow."""
        return self.premise[-1] if self.premise and not self.position else self.sign

    @property
    def stands_alone(self) -> bool:
        return self.position == 0 and self.is_last


@dataclass(frozen=True)
class Tail:
    """Where a chain has come to."""

    side: Tokens = ()
    head: Tokens = ()
    length: int = 0
    relation: Tokens = ()  # what the whole chain says, as a premise for what follows
    premise: Tokens = ()
    stray: Token | None = None
    is_equality: bool = True
    may_be_cut: bool = False


@dataclass(frozen=True)
class Chains:
    links: tuple[Link, ...]
    tail: Tail
    strays: tuple[Token, ...]


class _Setting(NamedTuple):
    """What the links of one clause share."""

    remark: str
    stray: Token | None
    qualifiers: tuple[Tokens, ...] = ()
    range: Tokens = ()
    is_supposed: bool = False
    explains: bool = False


def read_chains(tokens: Sequence[Token], tail: Tail) -> Chains:
    """Takes a formula's canonical tokens, and what a leading relation sign would continue."""
    reader = _Reader(tail)
    for row in rows_of(tokens):
        reader.read(*without_strays(row))
    return Chains(tuple(reader.links), reader.tail, tuple(reader.strays))


def between_parameters(link: Link) -> Link:
    r"""In `x \sim N(a, b) \sim N(a, c)` the second link says that `b = c`."""
    if link.sign.text != r"\sim" or not link.position:
        return link
    (law, before), (other, after) = _as_call(link.left), _as_call(link.right)
    if not law or law != other or len(before) != len(after):
        return link
    equals, both = link.sign._replace(text="="), link.sign._replace(text=r"\land")
    pairs = list(zip(before, after, strict=True))
    (left, right), *others = [(a, b) for a, b in pairs if texts_of(a) != texts_of(b)] or pairs
    rest = (token for a, b in others for token in (both, *a, equals, *b))
    return replace(link, left=left, sign=equals, right=(*right, *rest))


def _as_call(side: Tokens) -> tuple[tuple[str, ...], list[Tokens]]:
    """The name before the brackets that end the side, and the arguments in them."""
    openings = outer_positions(side, {"("})
    if len(openings) != 1 or side[-1].text != ")":
        return (), []
    inside = side[openings[0] + 1 : -1]
    arguments = split(inside, outer_positions(inside, {","}))
    return texts_of(side[: openings[0]]), list(map(tuple, arguments))


class _Reader:
    def __init__(self, tail: Tail) -> None:
        self.tail = tail
        self.links: list[Link] = []
        self.strays: list[Token] = []
        self._chain: list[int] = []  # where in `links` the present chain stands
        self._has_rows = False

    def read(self, tokens: Tokens, stray: Token | None) -> None:
        self.strays += [stray] if stray else []
        if len(tokens) == 1 and has_sign(tokens):
            return  # the sign is spoken of, not used
        row = read_row(tokens)
        qualifiers = tuple([clause.tokens for clause in row.clauses if clause.qualifies])
        premises: list[Clause] = []
        first = len(self.links)
        for clause in row.clauses:
            if clause.is_aside:
                aside = _Setting(
                    row.remark, stray, (), row.range, clause.qualifies, clause.explains
                )
                self.links += _links(clause.tokens, sign_positions(clause.tokens), Tail(), aside)[0]
                continue
            premise = self._premise(clause, premises, first)
            self._extend(clause, premise, _Setting(row.remark, stray, qualifiers, row.range))
            premises, first = (
                ([clause], len(self.links)) if premise else ([*premises, clause], first)
            )

    def _premise(self, clause: Clause, earlier: Sequence[Clause], first: int) -> Tokens:
        """Also marks the relations before the arrow as supposed, unless they are a calculation."""
        if clause.arrow is None or not self.tail.relation or not has_sign(clause.tokens):
            return ()
        both = clause.arrow._replace(text=r"\land")
        others = [t for each in earlier[:-1] if has_sign(each.tokens) for t in (*each.tokens, both)]
        is_calculation = self.tail.length > 1 and self.tail.is_equality
        if not is_calculation and not self.tail.premise:
            self._change({*self._chain, *range(first, len(self.links))}, is_supposed=True)
        return (*others, *self.tail.relation, clause.arrow)

    def _extend(self, clause: Clause, premise: Tokens, setting: _Setting) -> None:
        signs = sign_positions(clause.tokens)
        if signs[:1] == [0] and not premise:
            self._change(self._chain[-1:], is_last=False)
            start = self.tail
        else:
            leads_on = OPERATORS if self.tail.length > 1 else OPERATORS - {"-"}
            dangles = bool(self._chain) and (not signs or clause.tokens[0].text in leads_on)
            if dangles:
                self._change(self._chain[-1:], may_be_cut=True)
            follows_a_term = bool(self.tail.side) and not self.tail.length and self._has_rows
            start = Tail(premise=premise, may_be_cut=dangles or follows_a_term)
            self._chain = []
        if setting.range:
            self._change(self._chain, range=setting.range)
        links, self.tail = _links(clause.tokens, signs, start, setting)
        self._chain += range(len(self.links), len(self.links) + len(links))
        self.links += links
        self._has_rows = True

    def _change(self, places: Iterable[int], **changes: Any) -> None:
        for place in places:
            self.links[place] = replace(self.links[place], **changes)


def _links(
    tokens: Tokens, signs: list[int], tail: Tail, setting: _Setting
) -> tuple[list[Link], Tail]:
    """The links of one clause, and where its chain then stands."""
    is_one_statement = bool(tail.premise) and tail.premise[-1].text != r"\Rightarrow"
    if len(signs) > 1 and (is_one_statement or {tokens[at].text for at in signs} == {r"\perp"}):
        signs = signs[:1]
    first, *sides = map(tuple, split(tokens, signs))
    if first:
        tail = Tail(first, first, 0, (), tail.premise, setting.stray, may_be_cut=tail.may_be_cut)
    links = []
    for at, side in zip(signs, sides, strict=True):
        if at != signs[-1] and texts_of(side) in ((), (r"\dots",)):
            continue
        link = Link(
            left=tail.side,
            sign=tokens[at],
            right=side,
            head=tail.head,
            position=tail.length,
            is_last=at == signs[-1],
            is_equality=tail.is_equality and tokens[at].text in ("=", ":="),
            range=setting.range,
            premise=tail.premise,
            qualifiers=setting.qualifiers,
            is_supposed=setting.is_supposed,
            explains=setting.explains,
            remark=setting.remark,
            may_be_cut=tail.may_be_cut,
            stray=setting.stray or tail.stray,
        )
        links.append(link)
        said = _said(tail, link)
        tail = Tail(
            side, tail.head, tail.length + 1, said, tail.premise, setting.stray, link.is_equality
        )
    return links, tail


def _said(tail: Tail, link: Link) -> Tokens:
    """Of equalities only the two ends matter, and of other relations the last two."""
    if link.is_equality:
        return (*tail.head, link.sign, *link.right)
    return (*(tail.relation if tail.length == 1 else link.left), link.sign, *link.right)
