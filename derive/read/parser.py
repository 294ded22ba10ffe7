"""A Pratt parser from canonical tokens to a syntax tree. It knows nothing of what is declared."""

from collections.abc import Sequence
from dataclasses import replace

from derive.read.alphabet import ACCENTS, DIGITS, commands, is_name
from derive.read.bars import EVALUATED_AT, resolve_bars
from derive.read.errors import (
    MAX_FACTORS,
    MAX_NESTING,
    MAX_ORDER,
    MAX_WRITTEN_DIGITS,
    Fault,
    ReadError,
)
from derive.read.signs import (
    IMPLICATIONS,
    OPENING,
    RELATIONS,
    nesting,
    outer_positions,
    split,
)
from derive.read.syntax import (
    Chain,
    Command,
    Grid,
    Group,
    Integral,
    Level,
    Name,
    Node,
    Numeral,
    Scripted,
    Sign,
    Unparsed,
    factors_of,
    head,
    run_of,
    text_of,
)
from derive.read.tokens import Token

BIG_OPERATORS = commands("sum prod") | {"lim", "min", "max", "sup", "inf", "argmin", "argmax"}
DIFFERENTIALS = frozenset({"d", r"\mathrm{d}"})
PRODUCT_SIGNS = frozenset("*/") | commands("cdot times odot otimes oslash")

_LEVELS = {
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
_CONSTANTS = BIG_OPERATORS | commands("infty partial nabla top dagger dots vdots ddots %")
_MARKS = frozenset("+-*':") | commands("cdot perp")  # may stand alone in a script or a list
_MARKS_IN_RUNS = frozenset(":*") | commands("cdot odot")  # as in `A_{i:}` or `A_{\cdot j}`
_ARITY = {r"\frac": 2, r"\binom": 2, r"\sqrt": 1, **dict.fromkeys(ACCENTS, 1)}
_CASE_WORDS = frozenset({"if", "for", "when", "&"})
_AWAIT_OPERAND = BIG_OPERATORS | {"exp"}
_END = ""


def parse(tokens: Sequence[Token], depth: int = 0) -> Node:
    """The tree of one or more tokens whose brackets balance."""
    return _Parser(resolve_bars(tokens), depth).whole()


class _Parser:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        self.tokens = [*tokens, *[tokens[-1]._replace(text=_END)] * 3]
        self.position = 0
        self.depth = depth
        self.open_integrals = 0
        self.in_script = False

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead].text

    def take(self) -> Token:
        if self.peek() == _END:
            raise self.unexpected()
        self.position += 1
        return self.tokens[self.position - 1]

    def unexpected(self) -> ReadError:
        token = self.tokens[self.position]
        if token.text == _END:
            return ReadError("the formula ends where a term is expected", token)
        return ReadError(f"`{token.text}` is not understood here", token)

    def whole(self) -> Node:
        node = self.expression(Level.OVER)
        if self.peek() != _END:
            raise self.unexpected()
        return node

    def expression(self, loosest: int) -> Node:
        left = self.signed()
        while (level := _LEVELS.get(self.peek())) and level >= loosest:
            parts, signs = [left], []
            while _LEVELS.get(self.peek()) == level:
                signs.append(self.take().text)
                parts.append(self.expression(level + 1))
            left = Chain(left.start, parts[-1].end, level, tuple(parts), tuple(signs))
            if level == Level.OVER:
                name = r"\frac" if signs == [r"\over"] else r"\binom"
                left = Command(left.start, left.end, name, tuple(parts))
        return left

    def signed(self) -> Node:
        following = self.peek(1)
        is_alone = following in (",", r"\mid", ";", r"\parallel") or nesting(following) < 0
        if self.peek() in _MARKS and is_alone:
            mark = self.take()
            return Sign(mark.start, mark.end, mark.text)
        if self.peek() not in ("+", "-", r"\pm"):
            return self.run()
        sign = self.take()
        self.descend()
        operand = self.signed()
        self.depth -= 1
        return Command(sign.start, operand.end, sign.text, (operand,))

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            place = self.tokens[self.position]
            raise ReadError(f"nested more than {MAX_NESTING} deep", place, Fault.LIMIT)

    def run(self) -> Node:
        factors: list[Node] = []
        while not self.at_differential():
            text = self.peek()
            awaits = bool(factors) and (
                isinstance(factors[-1], Sign) or head(factors[-1]) in _AWAIT_OPERAND
            )
            is_mark = text in _MARKS_IN_RUNS and (not factors or self.peek(1) == "}")
            if is_mark and self.in_script:
                mark = self.take()
                return run_of(
                    (*factors, Sign(mark.start, mark.end, mark.text), *self.rest_of_run())
                )
            if text in PRODUCT_SIGNS and factors and not isinstance(factors[-1], Sign):
                sign = self.take()
                factors.append(Sign(sign.start, sign.end, sign.text))
            elif text == "-" and awaits:
                factors.append(self.signed())
            elif text == EVALUATED_AT and factors:
                body, bar = run_of(tuple(factors)), self.take()
                factors = [self.scripts(Group(body.start, bar.end, r"\left.", body, r"\right|"))]
            elif text in _LEVELS or text == _END or nesting(text) < 0:
                break
            else:
                factors += _spliced(self.scripts(self.atom()))
            if len(factors) > MAX_FACTORS:
                raise ReadError(f"more than {MAX_FACTORS} factors", factors[-1], Fault.LIMIT)
        if factors and isinstance(factors[-1], Sign) and self.at_differential():
            factors.pop()
        if not factors or isinstance(factors[-1], Sign):
            raise self.unexpected()
        return run_of(tuple(factors))

    def rest_of_run(self) -> tuple[Node, ...]:
        return () if self.peek() == "}" or self.peek() in _LEVELS else factors_of(self.run())

    def scripts(self, base: Node) -> Node:
        lower, upper, primes = None, None, 0
        while (text := self.peek()) in ("_", "^", "'"):
            mark, outer, self.in_script = self.take(), self.in_script, True
            if primes == MAX_ORDER and text == "'":
                raise ReadError(f"more than {MAX_ORDER} primes", mark, Fault.LIMIT)
            if text == "'" and upper is None:
                primes += 1
            elif text == "_" and lower is None:
                lower = self.argument()
            elif text == "^" and upper is None:
                upper = self.argument(is_exponent=True)
                if text_of(upper) == "'":
                    upper, primes = None, primes + 1
            else:
                raise ReadError("a double script is ambiguous: add braces", mark)
            self.in_script = outer
        if lower or upper or primes:
            end = self.tokens[self.position - 1].end
            if isinstance(base, Scripted) and not (base.upper or base.primes or lower):
                lower = base.lower
                base = base.base
            base = Scripted(base.start, end, base, lower, upper, primes)
        if self.peek() == "!":
            marks = [self.take()]
            while self.peek() == "!":
                marks.append(self.take())
            name = "!" if len(marks) == 1 else "!!"
            self.descend()
            base = self.scripts(Command(base.start, marks[-1].end, name, (base,)))
            self.depth -= 1
        return base

    def argument(self, is_exponent: bool = False) -> Node:
        """One token or one pair of braces, as TeX takes it."""
        token = self.tokens[self.position]
        if token.text in DIGITS or token.text in _MARKS:
            self.take()
            if is_exponent and self.peek() in DIGITS:
                raise ReadError("an exponent of several characters needs braces", token)
            kind = Numeral if token.text in DIGITS else Sign
            return kind(token.start, token.end, token.text)
        node = self.atom()
        return node.body if isinstance(node, Group) and node.opening == "{" else node

    def atom(self) -> Node:
        text = self.peek()
        if is_name(text) or text in _CONSTANTS:
            token = self.take()
            return Name(token.start, token.end, text)
        if text in DIGITS or (text == "." and self.peek(1) in DIGITS):
            return self.numeral()
        self.descend()
        if text in OPENING:
            node = self.group()
        elif text in _ARITY:
            node = self.command()
        elif text == r"\int":
            node = self.integral()
        elif text.startswith("\\begin{"):
            node = self.grid()
        else:
            raise self.unexpected()
        self.depth -= 1
        return node

    def numeral(self) -> Node:
        first = last = self.take()
        text = first.text
        while self.peek() in DIGITS or (
            self.peek() == "." and self.peek(1) in DIGITS and "." not in text
        ):
            if self.tokens[self.position].start > last.end and "." not in text:
                break
            last = self.take()
            text += last.text
        if len(text) > MAX_WRITTEN_DIGITS:
            raise ReadError(f"a number of over {MAX_WRITTEN_DIGITS} digits", first, Fault.LIMIT)
        if text == "1" and self.peek() == "e" and self.peek(1) in DIGITS | {"-"}:
            raise ReadError(r"write a power of ten as `10^{-3}`", first)
        return Numeral(first.start, last.end, text)

    def group(self) -> Node:
        opening = self.take()
        outer, self.open_integrals = self.open_integrals, 0
        body = self.enclosed()
        self.open_integrals = outer
        closing = self.take()
        if opening.text == "{" and isinstance(body, Name | Numeral | Scripted | Group):
            return body
        return Group(opening.start, closing.end, opening.text, body, closing.text)

    def enclosed(self) -> Node:
        """All that stands before the closing bracket."""
        first, depth = self.position, self.depth
        try:
            body = self.expression(Level.OVER)
            if nesting(self.peek()) >= 0:
                raise self.unexpected()
        except ReadError as error:
            self.position, self.depth = first, depth
            inside = self.up_to_closing()
            if error.reason != Fault.UNREADABLE or not inside:
                raise
            leaves = ((Name if is_name(t.text) else Sign)(t.start, t.end, t.text) for t in inside)
            return Unparsed(error.start, error.end, tuple(leaves), error.message)
        return body

    def up_to_closing(self) -> Sequence[Token]:
        first, depth = self.position, 0
        while depth or nesting(self.peek()) >= 0:
            depth += nesting(self.take().text)
        return self.tokens[first : self.position]

    def command(self) -> Node:
        name = self.take()
        degree = self.group() if name.text == r"\sqrt" and self.peek() == "[" else None
        args = [self.argument() for _ in range(_ARITY[name.text])]
        end = self.tokens[self.position - 1].end
        if name.text in ACCENTS and (letter := head(args[0])) and is_name(letter):
            accented = Name(name.start, end, f"{name.text}{{{letter}}}")
            if not isinstance(args[0], Scripted):
                return accented
            if args[0].upper is None or name.text == r"\hat":
                return replace(args[0], start=name.start, end=end, base=accented)
        if isinstance(degree, Group):
            args.append(degree.body)
        return Command(name.start, end, name.text, tuple(args))

    def at_differential(self) -> bool:
        """Whether a `d` here ends an integrand. A size called `d` has another `d` after it."""
        if not self.open_integrals or self.peek() not in DIFFERENTIALS:
            return False
        if not (is_name(self.peek(1)) or self.peek(1) in ACCENTS) or self.peek(1) in DIFFERENTIALS:
            return False
        ends_term = self.peek(2) in _LEVELS or nesting(self.peek(2)) < 0
        others = self.differentials_from(self.position + 2)
        return self.peek() != "d" or ends_term or others < self.open_integrals

    def differentials_from(self, position: int) -> int:
        """How many `d` stand before a name, outside brackets, up to the next integral."""
        rest = self.tokens[position:]
        stops = outer_positions(rest, DIFFERENTIALS | RELATIONS | {r"\int", _END})
        later = [rest[at].text in DIFFERENTIALS and is_name(rest[at + 1].text) for at in stops]
        return [*later, False].index(False)

    def integral(self) -> Node:
        token = self.take()
        sign = self.scripts(Name(token.start, token.end, token.text))
        self.unbrace_integrand()
        is_fraction = (self.peek(), self.peek(1)) == (r"\frac", "{")
        if is_fraction and not self.differentials_from(self.position):
            return self.integral_of_fraction(sign)
        self.open_integrals += 1
        body = None if self.at_differential() else self.expression(Level.SUM)
        found = self.at_differential()
        self.open_integrals -= 1
        if not found:
            raise ReadError("this integral has no differential such as `dx`", token)
        self.take()
        variable = self.scripts(self.atom())
        if body is None and self.peek() == "/":
            self.take()
            below, one = self.run(), Numeral(token.start, token.end, "1")
            body = Command(below.start, below.end, r"\frac", (one, below))
        if body is None:
            follows = self.peek() not in _LEVELS and nesting(self.peek()) >= 0
            has_body = follows and self.peek() != _END and not self.at_differential()
            body = self.run() if has_body else Numeral(token.start, token.end, "1")
        return Integral(token.start, max(variable.end, body.end), sign, body, variable)

    def unbrace_integrand(self) -> None:
        r"""`\int{f(x) dx}` has its differential inside the braces."""
        if self.peek() == "{":
            first = self.position
            self.take()
            inside, last = self.up_to_closing(), self.position
            if outer_positions(inside[:-1], DIFFERENTIALS) and not self.differentials_from(
                last + 1
            ):
                del self.tokens[last], self.tokens[first]
            self.position = first

    def integral_of_fraction(self, sign: Node) -> Node:
        r"""`\int \frac{g dx}{f}`."""
        fraction = self.atom()
        assert isinstance(fraction, Command)
        *rest, variable = factors_of(fraction.args[0])
        if not rest or text_of(mark := rest.pop()) not in DIFFERENTIALS:
            raise ReadError("this integral has no differential such as `dx`", sign)
        above = run_of(tuple(rest)) if rest else Numeral(mark.start, mark.end, "1")
        body = replace(fraction, args=(above, fraction.args[1]))
        return Integral(sign.start, fraction.end, sign, body, variable)

    def grid(self) -> Node:
        begin = self.take()
        inside, end = self.up_to_closing(), self.take().end
        name = begin.text.removeprefix("\\begin{").removesuffix("}")
        rows = [self.cells(row) for row in split(inside, outer_positions(inside, {"\\\\"}))]
        if not any(rows):
            raise ReadError("an empty environment", begin)
        return Grid(begin.start, end, name, tuple(filter(None, rows)))

    def cells(self, row: Sequence[Token]) -> tuple[Node, ...]:
        found: list[Node] = []
        for cell in split(row, outer_positions(row, _CASE_WORDS)):
            while cell and cell[-1].text in (",", ".", ";"):
                cell = cell[:-1]
            while cell and cell[0].text in (",", ":"):
                cell = cell[1:]
            if len(cell) == 1 and cell[0].text in ("otherwise", "else"):
                found.append(Name(cell[0].start, cell[0].end, "otherwise"))
            elif cell:
                found.append(parse(cell, self.depth))
        return tuple(found)


def _spliced(node: Node) -> tuple[Node, ...]:
    r"""Braces around `\sum_i` or `\frac{d}{dx}` alone do not end its reach."""
    match node:
        case Group(opening="{", body=Command(name=r"\frac") as fraction):
            return (fraction,)
        case Group(opening="{", body=body) if head(factors_of(body)[-1]) in BIG_OPERATORS:
            return factors_of(body)
    return (node,)
