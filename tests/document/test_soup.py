"""Whatever is typed, the reader makes steps of it and finds no fault in itself."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.document.judges import NOT_SHOWN, Judges
from derive.document.session import Session
from derive.read.project import Document
from derive.read.source import Source

WORDS = r"""
    x y 1 = = = < + - , . : ( ) [ ] { } & ^ _ $ $$ % ` ? 则 check skip -->
    \\ \quad \left. \right. \Rightarrow \iff \to \sim \in \dots \forall \because \def \m
    \begin{align} \end{align} \begin{cases} \end{cases} \text{if} \text{where} \{ \}
"""
PIECES = [*WORDS.split(), "\n", "\n\n", r"\text{a few words}", "<!-- derive", "% derive:"]


@pytest.mark.parametrize("path", ["a.md", "a.tex"])
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_no_fault(path, pieces):
    document = Document(path, (Source(path, f"$${' '.join(pieces)}$$"),))
    session = Session(strict=False, judges=Judges(lambda _: NOT_SHOWN, lambda _: NOT_SHOWN))
    steps = session.read(document.pieces(), (), ())
    assert [step.message for step in steps if step.reason == "internal"] == []
