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


def scan_and_parse(data):
    """The text as a file of each kind and as a formula. Every place must lie within it."""
    text = data.decode(errors="ignore")
    for path in ("a.md", "a.tex"):
        for piece in Document(path, (Source(path, text),)).pieces():
            assert 0 <= piece.start <= len(text), piece
    try:
        parse(prepared(tokenize(text)))
    except ReadError as error:
        assert 0 <= error.start <= len(text), error.message


def main(folder, *options):
    corpus, words = Path(folder, "corpus"), Path(folder, "words")
    corpus.mkdir()
    for number, seed in enumerate(seeds_in(OWN)):
        says, given = seed.claim.says, seed.claim.given[:1]
        text = says if number % 4 else document("a.md" if number % 8 else "a.tex", says, given)
        (corpus / str(number)).write_text(text, "utf-8")
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PIECES)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    limits = ["-max_len=160", "-timeout=10"]
    atheris.Setup([__file__, f"-dict={words}", *limits, *options, str(corpus)], scan_and_parse)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
