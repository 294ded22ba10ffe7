"""Whatever is typed, the reader makes steps of it and finds no fault in itself."""

from derive.document.judges import NOT_SHOWN, Judges
from derive.document.session import Session
from derive.read.project import Document
from derive.read.source import Source
from derive.read.tokens import tokenize
from tests.fuzz.campaign import Fault

_WORDS = r"""
    x y 1 0 = = = < + - , . ; : ' ! | \| ( ) [ ] { } & ^ _ $ $$ % ` ? 则 d E P I check skip -->
    \\ \quad \left. \right. \Rightarrow \iff \to \sim \in \dots \forall \because \def \m \mid \nabla
    \int \begin{align} \end{align} \begin{cases} \end{cases} \text{if} \text{where} \{ \} \[ \] #1
"""
PIECES = [*_WORDS.split(), "\n", "\n\n", r"\text{a few words}", "<!-- derive", "% derive:", "```"]
_NO_JUDGES = Judges(*[lambda _: NOT_SHOWN] * 3)


def documents(rng, campaign):
    """A claim with a few tokens changed, or mere soup, goes the whole way to the judge's door."""
    claim = rng.choice(campaign.seeds).claim
    pieces = [token.text for token in tokenize(claim.says)] if rng.random() < 0.6 else ["="]
    for _ in range(rng.randint(1, 3 if len(pieces) > 1 else 14)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.randint(0, 1)] = [rng.choice(PIECES + pieces)]
    path = rng.choice(["a.md", "a.tex"])
    text = document(path, " ".join(pieces), claim.given if rng.random() < 0.3 else ())
    session = Session(strict=rng.random() < 0.3, judges=_NO_JUDGES)
    for step in session.read(Document(path, (Source(path, text),)).pieces(), (), ()):
        if step.reason == "internal":
            raise Fault(f"{path}: {text!r}\n{step.message}")
    campaign.tally["confirmed"] += 1


def document(path, formula, given):
    comment = "% derive: {}\n" if path.endswith(".tex") else "<!-- derive\n{}\n-->\n"
    return "".join(map(comment.format, given)) + f"$${formula}$$"
