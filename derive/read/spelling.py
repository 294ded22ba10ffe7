"""Tokens as typed become one token for each sign, letter and word, without typography."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice, pairwise, takewhile

from derive.read.alphabet import (
    ACCENTS,
    BOLD,
    DIGITS,
    LETTERS,
    PROSE,
    SILENT,
    SPELLINGS,
    commands,
)
from derive.read.characters import decomposed
from derive.read.errors import MAX_NESTING
from derive.read.signs import RELATIONS
from derive.read.tokens import Token

Stream = deque[Token]

_JOINED = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    (">", ">"): r"\gg",
    ("<", "<"): r"\ll",
    ("-", ">"): r"\to",
    ("=", ">"): r"\Rightarrow",
    (r"\le", ">"): r"\iff",
    (r"\not", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
    (r"\perp", r"\perp"): r"\perp",
    (".", "."): r"\dots",
    (r"\dots", "."): r"\dots",
    ("arg", "min"): "argmin",
    ("arg", "max"): "argmax",
    (r"\mathbb{V}", "ar"): "Var",
    (r"\mathbb{C}", "ov"): "Cov",
}
_JOINABLE = frozenset(second for _, second in _JOINED)
_SIDED = {
    "|": "|",
    r"\lvert": "|",
    r"\rvert": "|",
    r"\|": r"\|",
    r"\lVert": r"\|",
    r"\rVert": r"\|",
    ".": ".",
}
_UPRIGHT = {"T": r"\top", "E": r"\mathbb{E}", "d": r"\mathrm{d}"}
_ANNOTATED = {
    ("iid", r"\sim"): r"\iid",
    **dict.fromkeys(
        ((note, "=") for note in ("def", "df", r"\Delta", r"\triangle", r"\vartriangle")), ":="
    ),
    # Equal in law, or up to a constant: neither is an equality.
    **dict.fromkeys(((note, "=") for note in ("d", "D", "c", "C", "+c", "+C")), r"\doteq"),
}
_AS_TYPED = (LETTERS | DIGITS | frozenset("+-()[]{^_,|") | {r"\frac", r"\sum"}) - SPELLINGS.keys()
_TAKES_ARGUMENT = ACCENTS | {"^", "_", r"\frac", r"\sqrt", r"\binom"}


def canonical(tokens: Sequence[Token]) -> list[Token]:
    """Idempotent, and keeps spans. What it does not know it leaves for the parser to refuse."""
    stream, done = deque(tokens), []
    while stream:
        token = stream.popleft()
        if token.text in _AS_TYPED:
            done.append(token)
            continue
        if token.text in SPELLINGS:
            token = Token(SPELLINGS[token.text], token.start, token.end)
        if token.text in _COMMANDS:
            pieces = _COMMANDS[token.text](token, stream)
            if len(pieces) > 1 and done and done[-1].text in _TAKES_ARGUMENT:
                pieces = _braced(pieces)
            for piece in pieces:
                _append(done, piece)
        elif token.text not in SILENT and (token.text.isascii() or not decomposed(token, stream)):
            _append(done, token)
    return done


def is_prose(token: Token) -> bool:
    return token.text in PROSE or token.text.startswith("\\text{")


def _append(done: list[Token], token: Token) -> None:
    if token.text in _JOINABLE and done and (done[-1].text, token.text) in _JOINED:
        first = done.pop()
        token = Token(_JOINED[first.text, token.text], first.start, token.end)
    if token.text == r"\atop" and done and done[-1].text == "{":
        # `min{\atop w}` is a hand-made subscript.
        done.insert(-1, token._replace(text="_"))
        return
    if token.text == "}" and len(done) > 2 and done[-1].text == "," and done[-2].text == "{":
        # The thousands separator of `1{,}024`.
        done[-3:] = [done[-3]._replace(end=token.end)]
        return
    done.append(token)


def _braced(tokens: list[Token]) -> list[Token]:
    if not tokens:
        return []
    return [tokens[0]._replace(text="{"), *tokens, tokens[-1]._replace(text="}")]


def _argument(command: Token, stream: Stream) -> tuple[list[Token], Token]:
    """Takes a command's argument, without its braces; also gives the span of the whole."""
    if not stream or stream[0].text == "}":
        return [], command
    depth = 0
    for count, token in enumerate(stream, 1):
        depth += (token.text == "{") - (token.text == "}")
        if depth > MAX_NESTING:
            break
        if depth == 0:
            taken = [stream.popleft() for _ in range(count)]
            return taken[1:-1] if count > 1 else taken, command._replace(end=token.end)
    return [], command


def _content(command: Token, stream: Stream) -> list[Token]:
    return canonical(_argument(command, stream)[0])


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens if token.text not in ("{", "}"))


def _skip(text: str, stream: Stream) -> bool:
    found = bool(stream) and stream[0].text == text
    if found:
        stream.popleft()
    return found


def _dropped(command: Token, stream: Stream) -> list[Token]:
    _skip("*", stream)
    _argument(command, stream)
    return []


def _coloured(command: Token, stream: Stream) -> list[Token]:
    _argument(command, stream)
    return _content(command, stream)


def _labelled(command: Token, stream: Stream) -> list[Token]:
    content = _content(command, stream)
    if _skip("_", stream) or _skip("^", stream):
        label, _ = _argument(command, stream)
        if len(label) == 1 and label[0].text in _COMMANDS:
            _argument(command, stream)
    return _braced(content)


def _bold(command: Token, stream: Stream) -> list[Token]:
    argument, whole = _argument(command, stream)
    tokens = _emboldened(canonical(argument))
    return [whole._replace(text=tokens[0].text)] if len(tokens) == 1 else tokens


def _emboldened(tokens: list[Token]) -> list[Token]:
    stream, done = deque(tokens), list[Token]()
    while stream:
        token = stream.popleft()
        if token.text in ("^", "_"):
            done += [token, *_braced(_argument(token, stream)[0])]
        elif token.text in LETTERS or (token.text in ("0", "1") and len(tokens) == 1):
            done.append(token._replace(text=BOLD + token.text))
        else:
            done.append(token)
    return done


def _font(name: str) -> Callable[[Token, Stream], list[Token]]:
    def in_font(command: Token, stream: Stream) -> list[Token]:
        argument, whole = _argument(command, stream)
        content = canonical(argument)
        word = _text(content) + _text(list(islice(stream, 2)))
        if word in ("Var", "Cov") and len(content) == 1:  # only the initial is in the font
            stream.popleft()
            return [Token(word, whole.start, stream.popleft().end)]
        if len(content) == 1 or re.fullmatch("[A-Z]+", _text(content)):
            return [whole._replace(text=f"{name}{{{_text(content)}}}")]
        if content and content[0].text in LETTERS:
            content[0] = content[0]._replace(text=f"{name}{{{content[0].text}}}")
        return content

    return in_font


def _upright(command: Token, stream: Stream) -> list[Token]:
    _skip("*", stream)
    argument, whole = _argument(command, stream)
    content = canonical(argument)
    word = re.sub(r"(?<=[A-Za-z])(\.|(-|\\?_)(?=[A-Za-z]))", "", _text(content))
    if len(content) == 2 and content[0].text == "d" and command.text == r"\mathrm":
        return [content[0]._replace(text=_UPRIGHT["d"]), content[1]]
    is_sentence = word not in PROSE and _first_word(argument) in PROSE
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", word) and not is_sentence:
        return [whole._replace(text=_UPRIGHT.get(word, word))]
    is_text = command.text.startswith(r"\text") or command.text == r"\mbox"
    if is_text and len(content) > 1 and not all(t.text in DIGITS or t.text == "." for t in content):
        bare = word.strip(",.;: ")
        return [whole._replace(text=bare if bare in PROSE else f"\\text{{{word}}}")]
    return content


def _switched(command: Token, stream: Stream) -> list[Token]:
    r"""`{\rm tr}` is `\mathrm{tr}`. Before more than a word, the switch changes nothing."""
    word = list(takewhile(lambda token: token.text.isalnum() or token.text == ".", stream))
    if not word or (len(word) < len(stream) and stream[len(word)].text != "}"):
        return []
    for _ in word:
        stream.popleft()
    return _upright(command._replace(text=r"\mathrm"), deque(_braced(word)))


def _reals(command: Token, stream: Stream) -> list[Token]:
    r"""Before a term, `\Re` is its real part."""
    is_set = not stream or stream[0].text in ("^", "_", ",", ".", "}", r"\to", r"\times")
    return [command._replace(text=r"\mathbb{R}" if is_set else "Re")]


def _first_word(tokens: list[Token]) -> str:
    for count, (token, following) in enumerate(pairwise(tokens), 1):
        if token.end < following.start:
            return _text(tokens[:count])
    return ""


def _annotated(command: Token, stream: Stream) -> list[Token]:
    note, base = _content(command, stream), _content(command, stream)
    if len(base) == 1 and base[0].text in RELATIONS:
        sign, label = base[0].text, _text(note).replace(".", "").replace(r"\mathrm{d}", "d")
        unknown = r"\doteq" if sign == r"\sim" and not re.search(r"\d|ref", label) else sign
        return [base[0]._replace(text=_ANNOTATED.get((label, sign), unknown))]
    script = command._replace(text="_" if command.text == r"\underset" else "^")
    return [*base, script, *_braced(note)] if note else base


def _sided(command: Token, stream: Stream) -> list[Token]:
    if not stream:
        return []
    bracket = stream.popleft()
    text = SPELLINGS.get(bracket.text, bracket.text)
    text = command.text + _SIDED[text] if text in _SIDED else text
    text = {"<": r"\langle", ">": r"\rangle"}.get(text, text)
    return [Token(text, command.start, bracket.end)]


def _environment(command: Token, stream: Stream) -> list[Token]:
    argument, whole = _argument(command, stream)
    name = _text(argument).rstrip("*")
    if command.text == r"\begin" and name in ("array", "subarray", "alignedat"):
        _argument(command, stream)
    return [whole._replace(text=f"{command.text}{{{name}}}")]


def _stacked(command: Token, stream: Stream) -> list[Token]:
    rows = _content(command, stream)
    return [token._replace(text=",") if token.text == "\\\\" else token for token in rows]


def _enclosed(opening: str, closing: str) -> Callable[[Token, Stream], list[Token]]:
    def enclose(command: Token, stream: Stream) -> list[Token]:
        argument, whole = _argument(command, stream)
        return [command._replace(text=opening), *canonical(argument), whole._replace(text=closing)]

    return enclose


_COMMANDS: dict[str, Callable[[Token, Stream], list[Token]]] = {
    **dict.fromkeys(commands("label tag color hspace vspace phantom hphantom vphantom"), _dropped),
    **dict.fromkeys(commands("mathbf boldsymbol bm pmb bold vec textbf bf mathbfit"), _bold),
    **dict.fromkeys(commands("mathcal mathscr cal"), _font(r"\mathcal")),
    **dict.fromkeys(commands("mathbb mathbbm mathds Bbb"), _font(r"\mathbb")),
    **dict.fromkeys(commands("mathrm mathsf mathit mathtt operatorname mbox"), _upright),
    **dict.fromkeys(commands("text textrm textsf textit texttt textnormal textsc"), _upright),
    **dict.fromkeys(commands("mathop mathrel mathbin mathord boxed smash ensuremath"), _content),
    **dict.fromkeys(commands("mathclap mathnormal"), _content),
    **dict.fromkeys(commands("underbrace overbrace cancel"), _labelled),
    **dict.fromkeys(commands("overset stackrel underset"), _annotated),
    **dict.fromkeys(commands("left right"), _sided),
    **dict.fromkeys(commands("begin end"), _environment),
    **dict.fromkeys(commands("rm it sf tt"), _switched),
    r"\Re": _reals,
    r"\mathfrak": _font(r"\mathfrak"),
    r"\textcolor": _coloured,
    r"\substack": _stacked,
    r"\iint": lambda command, _: [command._replace(text=r"\int")] * 2,
    r"\iiint": lambda command, _: [command._replace(text=r"\int")] * 3,
    r"\abs": _enclosed(r"\left|", r"\right|"),
    r"\norm": _enclosed(r"\left\|", r"\right\|"),
}
