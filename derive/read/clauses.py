"""A row as clauses: the chains that stand side by side, their ranges, and the remarks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.read.alphabet import DIGITS, LETTERS, PROSE, commands, is_name, is_word
from derive.read.errors import MAX_TOKENS
from derive.read.rows import OPERATORS, SIGNS, SPACERS, Tokens, has_sign, sign_positions
from derive.read.signs import (
    CLOSING,
    IMPLICATIONS,
    OPENING,
    RELATIONS,
    nesting,
    outer_positions,
    split_range,
)
from derive.read.spelling import is_prose
from derive.read.tokens import Token, holds_any, texts_of

_PUNCTUATION = frozenset(",;") | commands("forall therefore")
_PARTING = _PUNCTUATION | SPACERS | IMPLICATIONS
_WITHIN_CLAUSES = (
    LETTERS | DIGITS | OPERATORS | OPENING | CLOSING | RELATIONS | {"^", "_", r"\frac"}
)
_REASONS = ("\\because", "since", "because", "by", "from", "\\text{since", "\\text{because")
_QUALIFYING = ("if", "when", "for", "\\forall", "st", "suchthat", "subjectto", "given", "assum")
_EXPLAINING = ("where", "with", "其中")
_END_MARKS = commands("square blacksquare qed qedhere Box checkmark")
_BOUNDS = frozenset("<>") | commands("le ge ne in notin")


@dataclass(frozen=True)
class Clause:
    tokens: Tokens
    lead: Tokens = ()  # the punctuation, words or arrow before it
    qualifies: bool = False  # says when the rest of its row holds
    explains: bool = False  # says what a symbol of its row is

    @property
    def arrow(self) -> Token | None:
        for token in self.lead:
            if token.text in IMPLICATIONS:
                return token
        return None

    @property
    def is_aside(self) -> bool:
        return self.qualifies or self.explains


@dataclass(frozen=True)
class Row:
    clauses: tuple[Clause, ...]
    range: Tokens  # such as `, i = 1, \dots, N`
    remark: str


def read_row(tokens: Tokens) -> Row:
    """Takes a row whose brackets balance."""
    fragments = _fragments(_with_arrows(_with_commas(tokens)))
    if len(fragments) == 1 and tokens and not fragments[0].lead:
        return Row((_unlabelled(fragments[0]),), (), "")
    remark = " ".join(_words(token) for f in fragments for token in f.lead if _is_words(token))
    for number, fragment in enumerate(fragments):
        if any(token.text.startswith(_REASONS) for token in fragment.lead) and number:
            remark += " " + " ".join(_words(t) for f in fragments[number:] for t in f.tokens)
            del fragments[number:]
            break
    clauses: list[Clause] = []
    ranges: Tokens = ()
    for clause in map(_unbracketed, _merged([f for f in fragments if f.tokens])):
        if clauses and _is_range(clause):
            ranges += (clause.tokens[0]._replace(text=","), *_quantifier(clause), *clause.tokens)
        elif has_sign(clause.tokens) or not (clauses or any(map(_is_words, clause.lead))):
            clauses.append(_classified(_unlabelled(clause), clauses))
        else:
            remark += " " + " ".join(map(_words, clause.tokens))
    return Row(tuple(clauses), ranges, remark.strip())


def _words(token: Token) -> str:
    return token.text.removeprefix("\\text{").strip("},.; ")


def _is_words(token: Token) -> bool:
    return is_prose(token) or token.text == r"\because" or "\u2e80" <= token.text <= "\ud7ff"


def _with_commas(tokens: Tokens) -> Tokens:
    r"""In `a = 1 \text{, mode} = 2` the word starts a relation of its own."""
    if "\\text{," not in "".join(texts_of(tokens)):
        return tokens
    done: list[Token] = []
    for token, following in zip(tokens, (*texts_of(tokens[1:]), ""), strict=True):
        if token.text.startswith("\\text{,") and following == "=":
            done += [token._replace(text=","), token._replace(text=_words(token))]
        else:
            done.append(token)
    return tuple(done)


def _with_arrows(tokens: Tokens) -> Tokens:
    r"""Between two relations, or at the head of one, `\to` is an implication."""
    if not holds_any(tokens, {r"\to"}):
        return tokens
    signs = sign_positions(tokens)
    arrows = {at for at in signs[:-1] if tokens[at].text == r"\to" and (at == 0 or at > signs[0])}
    if any(tokens[at].text == r"\to" for at in signs[:1] if at):
        return tokens
    return tuple(
        t._replace(text=r"\Rightarrow") if n in arrows else t for n, t in enumerate(tokens)
    )


def _fragments(tokens: Tokens) -> list[Clause]:
    """Cut at everything outside brackets that may part two clauses."""
    fragments, texts = [], texts_of(tokens)
    lead = body = 0  # where those of the present fragment start
    for position in outer_positions(tokens, set(texts) - _WITHIN_CLAUSES):
        before = texts[position - 1] if position > body else ""
        if _parts(tokens[position], before, "".join(texts[position + 1 : position + 2])):
            if position > body:
                fragments.append(Clause(tokens[body:position], tokens[lead:body]))
                lead = position
            body = position + 1
    return [*fragments, Clause(tokens[body:], tokens[lead:body])]


def _parts(token: Token, before: str, after: str) -> bool:
    if before in ("^", "_"):
        return False
    if token.text == ".":
        return not after.isdigit()
    if token.text.startswith("\\text{") and not token.text[6:].startswith((*PROSE, ",", "(")):
        return not {before, after} & (OPERATORS | SIGNS | {"_", "^"})  # else it names a quantity
    return token.text in _PARTING or _is_words(token)


def _merged(fragments: Sequence[Clause]) -> list[Clause]:
    """Joins again what was only spaced, and the items of a list."""
    clauses: list[Clause] = []
    for number, fragment in enumerate(fragments):
        if clauses and len(clauses[-1].tokens) > MAX_TOKENS and not has_sign(fragment.tokens):
            continue  # more of a clause that will be refused for its length
        if clauses and (glue := _glue(clauses[-1], fragment, fragments[number + 1 : number + 4])):
            clauses[-1] = replace(clauses[-1], tokens=clauses[-1].tokens + glue)
        else:
            clauses.append(fragment)
    return clauses


def _glue(clause: Clause, fragment: Clause, later: Sequence[Clause]) -> Tokens:
    """What the fragment adds to the clause; nothing if it starts another."""
    marks = [token for token in fragment.lead if token.text not in SPACERS]
    if any(mark.text != "," for mark in marks):
        return ()
    last, first = clause.tokens[-1].text, fragment.tokens[0].text
    if last in SIGNS or last in OPERATORS or first in SIGNS:
        return fragment.tokens
    is_whole = has_sign(clause.tokens)
    is_left_side = bool(later) and later[0].tokens[0].text in SIGNS and first not in OPERATORS
    if not marks:
        stands_apart = has_sign(fragment.tokens) or _is_note(fragment.tokens) or is_left_side
        is_numbered = clause.tokens[0].text == "(" and _is_note(clause.tokens)
        return () if (is_whole and stands_apart) or is_numbered else fragment.tokens
    starts_a_relation = is_left_side or (is_name(first) and any(has_sign(f.tokens) for f in later))
    heads_a_list = starts_a_relation and last != r"\dots"
    if is_whole and (has_sign(fragment.tokens) or heads_a_list or _is_note(fragment.tokens)):
        return ()
    return (marks[0], *fragment.tokens)


def _is_note(tokens: Tokens) -> bool:
    """Set apart by a space, such as `(2)`, `(x > 0)` or a few words."""
    if (tokens[0].text, tokens[-1].text) not in (("(", ")"), ("[", "]")):
        return len(tokens) == 1 and (is_word(tokens[0].text) or tokens[0].text in _END_MARKS)
    inside = tokens[1:-1]
    is_number = all(token.text in "0123456789.*" for token in inside)
    has_words = bool(inside) and (
        _is_words(inside[0]) or (is_word(inside[0].text) and len(inside) == 1)
    )
    return is_number or has_words or has_sign(inside)


def _unbracketed(clause: Clause) -> Clause:
    if clause.lead and _is_note(clause.tokens) and has_sign(inside := clause.tokens[1:-1]):
        return clause if _is_words(inside[0]) else replace(clause, tokens=inside, qualifies=True)
    return clause


def _quantifier(clause: Clause) -> Tokens:
    found = [t for t in clause.lead if _words(t).startswith(("for", r"\forall"))]
    return tuple(token._replace(text=r"\forall") for token in found[:1])


def _is_range(clause: Clause) -> bool:
    r"""Such as `i = 1, \dots, N`, or a bare `i` after `\forall`."""
    if not has_sign(clause.tokens):
        return bool(_quantifier(clause)) and all(is_name(t.text) for t in clause.tokens[::2])
    mark = clause.tokens[0]
    return bool(split_range((mark._replace(text="="), mark._replace(text=","), *clause.tokens))[1])


def _unlabelled(clause: Clause) -> Clause:
    r"""`H_0: \mu = 0` states a case; `f: A \to B` is one declaration."""
    if not holds_any(clause.tokens, {":"}):
        return clause
    signs = sign_positions(clause.tokens)
    head = [token.text for token in clause.tokens[: signs[0] if signs else 0]]
    if ":" not in head or clause.tokens[signs[0]].text in (r"\to", r"\mapsto"):
        return clause
    colon = head.index(":")
    if sum(map(nesting, head[:colon])):
        return clause
    if head[:colon] in (["P"], ["Q"]) and clause.tokens[signs[0]].text == r"\sim":  # names a law
        sign, *law = clause.tokens[signs[0] :]
        return replace(clause, tokens=(clause.tokens[0], sign._replace(text=":="), *law))
    return replace(clause, tokens=clause.tokens[colon + 1 :], qualifies=True)


def _classified(clause: Clause, earlier: Sequence[Clause]) -> Clause:
    words = [_words(token).lstrip("(") for token in clause.lead if token.text not in SPACERS]
    if "".join(words).strip(",").startswith(_EXPLAINING):
        return replace(clause, explains=True)
    if any(word.startswith(_QUALIFYING) for word in words):
        return replace(clause, qualifies=True)
    if not earlier or clause.arrow or any(word not in ("", "and") for word in words):
        return clause
    if earlier[-1].is_aside:
        return replace(clause, qualifies=earlier[-1].qualifies, explains=earlier[-1].explains)
    return (
        replace(clause, qualifies=True)
        if _is_bound(clause) and not _is_bound(earlier[0])
        else clause
    )


def _is_bound(clause: Clause) -> bool:
    r"""Such as `0 \le x \le 1`: short, and with no equality."""
    signs = [clause.tokens[at].text for at in sign_positions(clause.tokens)]
    return _BOUNDS.issuperset(signs) and len(clause.tokens) <= 14
