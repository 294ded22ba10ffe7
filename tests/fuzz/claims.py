"""The labelled claims that the fuzzers start from."""

import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from derive.interpret.plain import scope_of
from derive.interpret.readings import readings
from derive.judge.judge import relevant
from derive.read.tokens import tokenize

OWN = Path(__file__).parents[1] / "prove" / "claims"

_scope_of = lru_cache(maxsize=512)(scope_of)


@dataclass(frozen=True)
class Claim:
    says: str
    given: tuple[str, ...]

    def __str__(self):
        return f"given {' ;; '.join(self.given)}\n{self.says}"

    def problem(self):
        """As the engines get it. Raises `ReadError`."""
        scope = _scope_of(self.given)
        tokens = scope.rewritten(tokenize(self.says))
        return relevant(readings(scope, tokens, is_lenient=False)[0].problem)


@dataclass(frozen=True)
class Seed:
    place: str
    claim: Claim
    holds: bool


def seeds_in(folder):
    for path in sorted(folder.rglob("*.txt")):
        yield from _from_blocks(path)
    for path in sorted(folder.rglob("*.toml")):
        for entry in tomllib.loads(path.read_text("utf-8"))["claim"]:
            yield Seed(entry["id"], Claim(entry["says"], tuple(entry["given"])), entry["holds"])


def _from_blocks(path):
    """A block is a `given` line, then true (+) and false (-) claims."""
    given = ()
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        mark, _, text = line.partition(" ")
        if mark == "given":
            given = tuple(text.split(" ;; ")) if text else ()
        elif mark:
            yield Seed(f"{path.parent.name}/{path.stem}:{number}", Claim(text, given), mark == "+")
