"""Unicode characters that stand for several tokens, such as ², ₁ and ŷ."""

import unicodedata
from collections import deque

from derive.read.tokens import Token

_NO_SCRIPTS = "™℠ªº"  # raised letters that are signs of their own


def decomposed(token: Token, stream: deque[Token]) -> bool:
    """Puts back the plain form of the character, if it has one."""
    character = token.text[-1]
    plain = unicodedata.normalize("NFKD", character)
    if plain == token.text or len(token.text) > 1 or character in _NO_SCRIPTS:
        return False
    kind = unicodedata.decomposition(character).partition(" ")[0]
    texts = list(plain.strip())
    if kind in ("<super>", "<sub>"):
        while stream and unicodedata.decomposition(stream[0].text[-1]).startswith(kind):
            texts += unicodedata.normalize("NFKD", stream.popleft().text)
        texts = ["^" if kind == "<super>" else "_", "{", *texts, "}"]
    elif accent := {"\u0302": r"\hat", "\u0304": r"\bar", "\u0303": r"\tilde"}.get(plain[1:]):
        texts = [accent, plain[0]]
    elif len(plain) > 1:
        return False
    stream.extendleft(token.spelling(reversed(texts)))
    return True
