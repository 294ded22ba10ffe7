"""The Pratt parser: signs by their levels, runs of factors, scripts and brackets."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from derive.read.alphabet import ACCENTS, DIGITS, TRANSPOSES, commands, is_name
from derive.read.bars import EVALUATED_AT
from derive.read.errors import MAX_FACTORS, MAX_ORDER, MAX_WRITTEN_DIGITS, Fault, ReadError
from derive.read.signs import BIG_OPERATORS, OPENING, nesting
from derive.read.stream import END, LEVELS, Stream
from derive.read.syntax import (
    Chain,
    Command,
    Group,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    Unparsed,
    factors_of,
    head,
    run_of,
    text_of,
    written,
)
from derive.read.tokens import Token

_PRODUCT_SIGNS = frozenset("*/") | commands("cdot times odot otimes oslash")
_CONSTANTS = BIG_OPERATORS | commands("infty partial nabla top dagger dots vdots ddots % emptyset")
_MARKS = frozenset("+-*':") | commands("cdot perp")  # may stand alone in a script or a list
_MARKS_IN_RUNS = frozenset(":*") | commands("cdot odot")  # as in `A_{i:}` or `A_{\cdot j}`
_AMONG_FACTORS = _PRODUCT_SIGNS | _MARKS_IN_RUNS | {"-", EVALUATED_AT}
_SCRIPT_MARKS = frozenset("_^'")
_POSTFIXES = _SCRIPT_MARKS | {"!"}
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, **dict.fromkeys(ACCENTS, 1)}
_LABEL = re.compile(r"\*|[(\[](\w|\\ell)([+-]1)?[)\]]")
_AWAIT_OPERAND = BIG_OPERATORS | {"exp"}

Construct = Callable[["Parser"], Node]  # has a grammar of its own, as an integral does


class Parser(Stream):
    def __init__(
        self, tokens: Sequence[Token], depth: int, constructs: Mapping[str, Construct]
    ) -> None:
        super().__init__(tokens, depth)
        self._constructs = constructs  # by the command that starts each
        self._in_script = False

    def whole(self) -> Node:
        node = self.expression()
        if self.text != END:
            raise self.unexpected()
        return node

    def expression(self, loosest: int = Level.OVER) -> Node:
        left = self._signed()
        while (level := LEVELS.get(self.text)) and level >= loosest:
            parts, signs = [left], []
            while LEVELS.get(self.text) is level:
                signs.append(self.take().text)
                parts.append(self.expression(level + 1))
            left = Chain(left.start, parts[-1].end, level, tuple(parts), tuple(signs))
            if level == Level.OVER:
                name = r"\frac" if signs == [r"\over"] else r"\binom"
                left = Command(left.start, left.end, name, tuple(parts))
        return left

    def _signed(self) -> Node:
        if self.text in _MARKS:
            following = self.peek(1)
            if following in (",", r"\mid", ";", r"\parallel") or nesting(following) < 0:
                return self._sign()
        if self.text not in ("+", "-", r"\pm"):
            return self.run()
        sign = self.take()
        self.descend()
        operand = self._signed()
        self.depth -= 1
        return Command(sign.start, operand.end, sign.text, (operand,))

    def _sign(self) -> Sign:
        text, start, end = self.take()
        return Sign(start, end, text)

    def run(self) -> Node:
        factors: list[Node] = []
        while not (self.open_integrals and self.at_differential()):
            text = self.text
            if text in _AMONG_FACTORS:
                is_mark = text in _MARKS_IN_RUNS and (not factors or self.peek(1) == "}")
                if is_mark and self._in_script:
                    return run_of((*factors, self._sign(), *self._rest_of_run()))
                if factors and self._went_on_after(factors):
                    continue
            if text in LEVELS or text == END or nesting(text) < 0:
                break
            factor = self.scripts(self.atom())
            factors += _spliced(factor) if text == "{" else (factor,)
            if len(factors) > MAX_FACTORS:
                raise ReadError(f"more than {MAX_FACTORS} factors", factors[-1], Fault.LIMIT)
        else:
            if factors and isinstance(factors[-1], Sign):  # as in `\int f \cdot dx`
                factors.pop()
        if not factors or isinstance(factors[-1], Sign):
            raise self.unexpected()
        return factors[0] if len(factors) == 1 else run_of(tuple(factors))

    def _went_on_after(self, factors: list[Node]) -> bool:
        """Takes a sign of a product, a minus that starts an operand, or a bar of evaluation."""
        follows_sign = isinstance(factors[-1], Sign)
        if self.text in _PRODUCT_SIGNS and not follows_sign:
            factors.append(self._sign())
        elif self.text == "-" and (follows_sign or head(factors[-1]) in _AWAIT_OPERAND):
            factors.append(self._signed())
        elif self.text == EVALUATED_AT:
            body, bar = run_of(tuple(factors)), self.take()
            factors[:] = [self.scripts(Group(body.start, bar.end, r"\left.", body, r"\right|"))]
        else:
            return False
        return True

    def _rest_of_run(self) -> tuple[Node, ...]:
        if self.text == "}" or self.text in LEVELS:
            return ()
        self.descend()
        rest = factors_of(self.run())
        self.depth -= 1
        return rest

    def scripts(self, base: Node) -> Node:
        if self.text not in _POSTFIXES:
            return base
        lower, upper, primes = None, None, 0
        while (text := self.text) in _SCRIPT_MARKS:
            mark, outer, self._in_script = self.take(), self._in_script, True
            if primes >= MAX_ORDER and text == "'":
                raise ReadError(f"more than {MAX_ORDER} primes", mark, Fault.LIMIT)
            if text == "'" and upper is None:
                primes += 1
            elif text == "_" and lower is None:
                lower = self._argument()
            elif text == "^" and upper is None:
                upper = self._argument(is_exponent=True)
                marks = written(upper) if isinstance(upper, (Sign, Unparsed)) else ""
                if set(marks) == {"'"} and primes + len(marks) <= MAX_ORDER:
                    upper, primes = None, primes + len(marks)
            else:
                raise ReadError("a double script is ambiguous: add braces", mark)
            self._in_script = outer
        if lower or upper or primes:
            if isinstance(base, Scripted) and not (base.upper or base.primes or lower):
                lower, base = base.lower, base.base
            base = _label_first(Scripted(base.start, self.end_of_last, base, lower, upper, primes))
        return self._factorial(base) if self.text == "!" else base

    def _factorial(self, base: Node) -> Node:
        marks = [self.take()]
        while self.text == "!":
            marks.append(self.take())
        name = "!" if len(marks) == 1 else "!!"
        self.descend()
        node = self.scripts(Command(base.start, marks[-1].end, name, (base,)))
        self.depth -= 1
        return node

    def _argument(self, is_exponent: bool = False) -> Node:
        """One token or one pair of braces, as TeX takes it."""
        if self.text in DIGITS or self.text in _MARKS:
            token = self.take()
            if is_exponent and self.text in DIGITS:
                raise ReadError("an exponent of several characters needs braces", token)
            kind = Numeral if token.text in DIGITS else Sign
            return kind(token.start, token.end, token.text)
        node = self.atom()
        return node.body if isinstance(node, Group) and node.opening == "{" else node

    def atom(self) -> Node:
        text = self.text
        if is_name(text) or text in _CONSTANTS:
            _, start, end = self.take()
            return Name(start, end, text)
        if text in DIGITS or (text == "." and self.peek(1) in DIGITS):
            return self._numeral()
        self.descend()
        if text in OPENING:
            node = self._group()
        elif text in _ARITY:
            node = self._command()
        elif construct := self._constructs.get(text.partition("{")[0]):
            node = construct(self)
        else:
            raise self.unexpected()
        self.depth -= 1
        return node

    def _numeral(self) -> Node:
        first = last = self.take()
        text = first.text
        while self.text in DIGITS or (
            self.text == "." and self.peek(1) in DIGITS and "." not in text
        ):
            if self.tokens[self.position].start > last.end and "." not in text:
                break
            last = self.take()
            text += last.text
        if len(text) > MAX_WRITTEN_DIGITS:
            raise ReadError(f"a number of over {MAX_WRITTEN_DIGITS} digits", first, Fault.LIMIT)
        if text == "1" and self.text == "e" and self.peek(1) in DIGITS | {"-"}:
            raise ReadError(r"write a power of ten as `10^{-3}`", first)
        return Numeral(first.start, last.end, text)

    def _group(self) -> Node:
        opening = self.take()
        outer, self.open_integrals = self.open_integrals, 0
        body = self._enclosed()
        self.open_integrals = outer
        closing = self.take()
        if opening.text == "{" and isinstance(body, (Name, Numeral, Scripted, Group)):
            return body
        return Group(opening.start, closing.end, opening.text, body, closing.text)

    def _enclosed(self) -> Node:
        """All that stands before the closing bracket."""
        first, depth = self.position, self.depth
        try:
            body = self.expression()
            if nesting(self.text) >= 0:
                raise self.unexpected()
        except ReadError as error:
            if error.reason != Fault.UNREADABLE:
                raise
            self.go_back(first)
            self.depth = depth
            if not (inside := self.up_to_closing()):
                raise
            return unparsed(inside, error)
        return body

    def _command(self) -> Node:
        name = self.take()
        degree = self._group() if name.text == r"\sqrt" and self.text == "[" else None
        args = [self._argument() for _ in range(_ARITY[name.text])]
        end = self.end_of_last
        if name.text in ACCENTS and (letter := head(args[0])) and is_name(letter):
            accented = Name(name.start, end, f"{name.text}{{{letter}}}")
            if not isinstance(args[0], Scripted):
                return accented
            if args[0].upper is None or name.text == r"\hat":
                return replace(args[0], start=name.start, end=end, base=accented)
        if isinstance(degree, Group):
            args.append(degree.body)
        return Command(name.start, end, name.text, tuple(args))


def _label_first(node: Scripted) -> Scripted:
    """`x^{(i)T}` is the transpose of `x^{(i)}`, and `w^{*2}` the square of `w^*`."""
    if not isinstance(node.upper, Run) or len(node.upper.factors) != 2:
        return node
    if not isinstance(node.base, Name) or node.base.text == "e":
        return node
    label, mark = node.upper.factors
    if text_of(mark) not in (*TRANSPOSES, "2") or not _LABEL.fullmatch(written(label)):
        return node
    return Scripted(
        node.start, node.end, node.with_scripts(node.lower, label, node.primes), None, mark
    )


def unparsed(tokens: Sequence[Token], error: ReadError) -> Node:
    leaves = ((Name if is_name(text) else Sign)(start, end, text) for text, start, end in tokens)
    return Unparsed(error.start, error.end, tuple(leaves), error.message)


def _spliced(node: Node) -> tuple[Node, ...]:
    r"""Braces around `\sum_i` or `\frac{d}{dx}` alone do not end its reach."""
    match node:
        case Group(opening="{", body=Command(name=r"\frac") as fraction):
            return (fraction,)
        case Group(opening="{", body=body) if head(factors_of(body)[-1]) in BIG_OPERATORS:
            return factors_of(body)
    return (node,)
