"""The parser's place among the tokens, and what can be seen from there without parsing."""

from collections.abc import Sequence

from derive.read.alphabet import ACCENTS, commands, is_name
from derive.read.errors import MAX_NESTING, Fault, ReadError
from derive.read.signs import DIFFERENTIALS, IMPLICATIONS, RELATIONS, nesting
from derive.read.syntax import Level
from derive.read.tokens import Token

END = ""
LEVELS = {
    **dict.fromkeys(commands("over choose"), Level.OVER),
    **dict.fromkeys(IMPLICATIONS, Level.IMPLICATION),
    **dict.fromkeys((r"\mid", r"\parallel", ":"), Level.CONDITION),
    ";": Level.SEMICOLON,
    ",": Level.COMMA,
    **dict.fromkeys((r"\lor", "or"), Level.EITHER),
    **dict.fromkeys((r"\land", "and"), Level.BOTH),
    **dict.fromkeys(RELATIONS, Level.RELATION),
    **dict.fromkeys("+-", Level.SUM),
}
_END_INTEGRANDS = RELATIONS | {r"\int", END}


def ends_term(text: str) -> bool:
    return text in LEVELS or nesting(text) < 0


class Stream:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        end = Token(END, tokens[-1].start, tokens[-1].end)
        self.tokens = [*tokens, end, end, end, end]
        self.position = 0
        self.text = tokens[0].text  # of the token that comes next
        self.depth = depth
        self.open_integrals = 0

    def peek(self, ahead: int) -> str:
        return self.tokens[self.position + ahead].text

    def take(self) -> Token:
        if self.text == END:
            raise self.unexpected()
        token = self.tokens[self.position]
        self.position += 1
        self.text = self.tokens[self.position].text
        return token

    def go_back(self, position: int) -> None:
        self.position, self.text = position, self.tokens[position].text

    @property
    def end_of_last(self) -> int:
        return self.tokens[self.position - 1].end

    def unexpected(self) -> ReadError:
        token = self.tokens[self.position]
        if token.text == END:
            return ReadError("the formula ends where a term is expected", token)
        return ReadError(f"`{token.text}` is not understood here", token)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            place = self.tokens[self.position]
            raise ReadError(f"nested more than {MAX_NESTING} deep", place, Fault.LIMIT)

    def up_to_closing(self) -> Sequence[Token]:
        first, depth = self.position, 0
        while depth or nesting(self.text) >= 0:
            depth += nesting(self.take().text)
        return self.tokens[first : self.position]

    def at_differential(self) -> bool:
        """Whether a `d` here ends an integrand. A size called `d` has another `d` after it."""
        if not self.open_integrals or self.text not in DIFFERENTIALS:
            return False
        if self.peek(1) in ("(", "["):
            return self._at_last_brackets()
        if not (is_name(self.peek(1)) or self.peek(1) in ACCENTS) or self.peek(1) in DIFFERENTIALS:
            return False
        is_listed = self.peek(2) in DIFFERENTIALS and self.peek(3) != self.peek(1)
        if self.text != "d" or ends_term(self.peek(2)) or is_listed:
            return True
        return not self.has_differentials(self.open_integrals, self.position + 2)

    def _at_last_brackets(self) -> bool:
        """Whether the brackets after this token end their term, as those of `d(2u)` do."""
        first = self.position
        self.go_back(first + 2)
        self.up_to_closing()
        is_last = ends_term(self.peek(1)) or self.peek(1) == END
        is_last &= not self.has_differentials(1, self.position + 1)
        self.go_back(first)
        return is_last

    def has_differentials(self, count: int, position: int) -> bool:
        """Whether so many `d` stand before a name, outside brackets, up to the next integral."""
        depth = 0
        for at in range(position, len(self.tokens) - 1):
            text = self.tokens[at].text
            if not depth and text in DIFFERENTIALS and is_name(self.tokens[at + 1].text):
                count -= 1
            elif not depth and (text in DIFFERENTIALS or text in _END_INTEGRANDS):
                break
            depth += nesting(text)
            if not count or depth < 0:
                break
        return not count
