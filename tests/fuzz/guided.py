"""Coverage-guided fuzzing of the scanners and the parser.

The arguments are an empty folder to work in, then options for libFuzzer.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["derive.read"]):
    from derive.interpret.lexicon import prepared
    from derive.read.errors import ReadError
    from derive.read.parser import parse
    from derive.read.project import Document
    from derive.read.source import Source
    from derive.read.tokens import tokenize
    from tests.fuzz.claims import OWN, seeds_in
    from tests.fuzz.documents import PIECES, document

_KINDS = ("a.md", "a.tex", None, None)  # by the first byte: a file of that name, or a formula


def scan_or_parse(data):
    """Every place that is reported must lie within the text."""
    path, text = _KINDS[sum(data[:1]) % len(_KINDS)], data[1:].decode(errors="ignore")
    if path:
        for piece in Document(path, (Source(path, text),)).pieces():
            assert 0 <= piece.start <= len(text), piece
        return
    try:
        parse(prepared(tokenize(text)))
    except ReadError as error:
        assert 0 <= error.start <= len(text), error.message


def main(folder, *options):
    corpus, words = Path(folder, "corpus"), Path(folder, "words")
    corpus.mkdir()
    for number, seed in enumerate(seeds_in(OWN)):
        kind, claim = number % len(_KINDS), seed.claim
        text = document(_KINDS[kind], claim.says, claim.given[:1]) if _KINDS[kind] else claim.says
        (corpus / str(number)).write_bytes(bytes([kind]) + text.encode())
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PIECES)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    limits = ["-max_len=160", "-timeout=10"]
    atheris.Setup([__file__, f"-dict={words}", *limits, *options, str(corpus)], scan_or_parse)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
