"""The document's own macros, expanded on tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from derive.read.errors import Fault
from derive.read.source import IN_DOUBT
from derive.read.tokens import MAX_FORMULA_TOKENS, Token, texts_of, tokenize

DEFINERS = (
    r"\newcommand",
    r"\renewcommand",
    r"\providecommand",
    r"\DeclareRobustCommand",
    r"\DeclareMathOperator",
    r"\DeclarePairedDelimiter",
    r"\def",
    r"\gdef",
    r"\let",
)
MAX_GROWTH = 20_000  # tokens that its macros may produce, beyond ten for each one typed

_ORIGINAL = " "  # before one of LaTeX's own commands, it keeps a later macro of that name away


class Unexpandable(Exception):
    """The formula is too long or garbled, or one of its macros cannot be applied."""

    def __init__(self, reason: Fault, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason.value, message


@dataclass(frozen=True)
class _Macro:
    body: tuple[str, ...]
    count: int = 0
    default: tuple[str, ...] | None = None  # of an optional first argument
    starred: bool = False  # a star or a size may follow the name, and changes only the look


class _Stream:
    """Tokens yet to be read, to which an expansion can be put back."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.waiting = list(reversed(tokens))
        self.last_end = 0

    def peek(self) -> str:
        return self.waiting[-1].text if self.waiting else ""

    def pop(self) -> Token:
        if not self.waiting:
            raise Unexpandable(Fault.UNREADABLE, "a macro lacks an argument or a closing brace")
        token = self.waiting.pop()
        self.last_end = token.end
        return token

    def take(self, text: str) -> bool:
        return self.peek() == text and self.pop() is not None

    def until(self, closer: str) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while (token := self.pop()).text != closer or depth:
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        return self.until("}") if self.take("{") else [self.pop()]

    def option(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None


@dataclass
class Macros:
    known: dict[str, _Macro] = field(default_factory=dict)

    def learn(self, definition: str) -> None:
        """Takes note of a definition in the prose. One that is malformed defines nothing."""
        stream = _Stream(tokenize(definition))
        try:
            self._define(stream.pop().text, stream)
        except Unexpandable:
            return

    def expand(self, tokens: Sequence[Token], learning: bool = True) -> list[Token]:
        """The tokens with each macro replaced. Definitions among them are learnt and left out."""
        if len(tokens) > MAX_FORMULA_TOKENS:
            raise Unexpandable(Fault.LIMIT, f"the formula has over {MAX_FORMULA_TOKENS:,} tokens")
        stream = _Stream(tokens)
        allowance = min(MAX_GROWTH + 10 * len(tokens), MAX_FORMULA_TOKENS)
        result = []
        while stream.waiting:
            token = stream.pop()
            if learning and token.text in DEFINERS:
                self._define(token.text, stream)
            elif token.text in self.known:
                expansion = list(islice(_applied(self.known[token.text], token, stream), allowance))
                stream.waiting.extend(reversed(expansion))
                allowance -= len(expansion) + 1
                if allowance < 0:
                    message = f"`{token.text}` expands without end, or past the limit"
                    raise Unexpandable(Fault.LIMIT, message)
            elif token.text.startswith(_ORIGINAL):
                result.append(token._replace(text=token.text.removeprefix(_ORIGINAL)))
            elif token.text == IN_DOUBT:
                message = "a character in it is in doubt or damaged; save the file as UTF-8"
                raise Unexpandable(Fault.UNREADABLE, message)
            else:
                result.append(token)
        return result

    def _define(self, definer: str, stream: _Stream) -> None:
        stream.take("*")
        name = "".join(texts_of(stream.argument()))
        macro = self._macro(definer, stream)
        if (
            macro
            and name.startswith("\\")
            and (definer != r"\providecommand" or name not in self.known)
        ):
            self.known[name] = macro

    def _macro(self, definer: str, stream: _Stream) -> _Macro | None:
        match definer:
            case r"\let":
                stream.take("=")
                target = stream.pop().text
                return self.known.get(target, _Macro((_ORIGINAL + target,)))
            case r"\DeclareMathOperator":
                return _Macro((r"\operatorname", "{", *texts_of(stream.argument()), "}"))
            case r"\DeclarePairedDelimiter":
                left, right = texts_of(stream.argument()), texts_of(stream.argument())
                return _Macro((r"\left", *left, "#", "1", r"\right", *right), 1, starred=True)
            case r"\def" | r"\gdef":
                pattern = "".join(texts_of(stream.until("{")))
                body, count = texts_of(stream.until("}")), pattern.count("#")
                is_plain = pattern == "".join(f"#{n + 1}" for n in range(count))
                return _Macro(body, count) if is_plain else None
        digit, default = "".join(texts_of(stream.option() or ())) or "0", stream.option()
        body = texts_of(stream.argument())
        if digit not in tuple("0123456789"):
            return None
        return _Macro(body, int(digit), None if default is None else texts_of(default))


def _applied(macro: _Macro, use: Token, stream: _Stream) -> Iterator[Token]:
    """Arguments keep their own spans, so that an edit to one can be made in the source."""
    arguments = []
    if macro.starred and not stream.take("*"):
        stream.option()
    if macro.default is not None:
        option = stream.option()
        arguments.append(use.spelling(macro.default) if option is None else option)
    arguments += [stream.argument() for _ in range(macro.count - len(arguments))]
    by_name = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    end = max(use.end, stream.last_end)
    body = list(reversed(macro.body))
    while body:
        text = body.pop()
        if text == "#" and body and text + body[-1] in by_name:
            yield from by_name[text + body.pop()]
        else:
            yield Token(text, use.start, end)
