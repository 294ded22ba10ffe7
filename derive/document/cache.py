"""What earlier runs found: one entry for each file, good for one version of the code.

An entry is JSON and lies in the user's own folder, so a project can neither supply nor run one.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from derive.document.step import Step
from derive.judge.verdict import Counterexample, Judgement, Verdict
from derive.terms.givens import Problem
from derive.terms.term import Apply, Bind, Named, Number, Term
from derive.terms.walk import children

PASSING_REASONS = ("timeout", "internal")  # another run may well end otherwise
_LIBRARIES = ("flint", "mpmath", "numpy", "scipy", "sympy")  # on which a verdict may rest
_LIFETIME = 30 * 24 * 3600  # seconds


@dataclass(frozen=True)
class Entry:
    content: str = ""  # a digest of all that the steps depend on
    steps: tuple[Step, ...] = ()
    judgements: dict[str, Judgement] = field(default_factory=dict)  # by digest of the problem


def default_folder() -> Path:
    return user_cache_path("derive-check")


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def fingerprint(problem: Problem) -> str:
    """A digest that visits each shared part once, where `repr` would write it out every time."""
    of = partial(_digest_of, {})
    return digest(
        of(problem.statement), [*map(of, problem.givens.facts)], [*map(of, problem.lemmas)]
    )


def _digest_of(digests: dict[Term, str], term: Term) -> str:
    if term not in digests:
        of = partial(_digest_of, digests)
        match term:
            case Apply() | Bind():
                bound = term.variable if isinstance(term, Bind) else None
                digests[term] = digest(term.op, term.shape, bound, *map(of, children(term)))
            case Named():
                digests[term] = digest(term.template, *map(of, (term.body, *term.args)))
            case Number(value):
                digests[term] = digest(hex(value.numerator), hex(value.denominator))
            case _:
                digests[term] = digest(term)
    return digests[term]


@cache
def _code_version() -> str:
    packages = Path(__file__).parents[2]
    files = sorted(
        file for name in ("derive", "numeric") for file in (packages / name).rglob("*.py")
    )
    code = sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
    return digest(code, sys.version, *map(_installation, _LIBRARIES))


def _installation(library: str) -> list[str]:
    """The names that give its version: `importlib.metadata` takes longer than a cached check."""
    spec = find_spec(library)
    records = (
        Path(spec.origin).parents[1].glob(f"*{library}-*-info") if spec and spec.origin else ()
    )
    return sorted(record.name for record in records)


def _place(folder: Path, path: str) -> Path:
    return folder / f"{digest(os.path.abspath(path))[:32]}.json"


def _seal(body: str) -> str:
    """Fails to match if the entry is damaged, or was written by other code."""
    return digest(_code_version(), body)


def load(folder: Path, path: str) -> Entry:
    try:
        seal, _, body = _place(folder, path).read_text("ascii").partition("\n")
    except (OSError, UnicodeDecodeError):
        return Entry()
    if seal != _seal(body):
        return Entry()
    record = json.loads(body)
    lines = record["lines"]
    steps = tuple(
        Step(**_typed(s) | {"source_line": lines[s["source_line"]]}) for s in record["steps"]
    )
    judgements = {key: Judgement(**_typed(each)) for key, each in record["judgements"].items()}
    return Entry(record["content"], steps, judgements)


def store(folder: Path, path: str, entry: Entry) -> None:
    """Writes the entry whole or not at all. A folder that cannot be written is no error."""
    lasting = {key: j for key, j in entry.judgements.items() if j.reason not in PASSING_REASONS}
    complete = len(lasting) == len(entry.judgements) and not any(
        step.reason in PASSING_REASONS for step in entry.steps
    )
    kept = entry if complete else Entry(judgements=lasting)
    # A long line may hold many steps, so each line is written once.
    numbers = {line: n for n, line in enumerate(dict.fromkeys(s.source_line for s in kept.steps))}
    record = asdict(kept)
    record["lines"] = list(numbers)
    for step in record["steps"]:
        step["source_line"] = numbers[step["source_line"]]
    body = json.dumps(record)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, "entry")
            draft.write_text(f"{_seal(body)}\n{body}", "ascii")
            draft.replace(_place(folder, path))
        _sweep(folder)


@cache
def _sweep(folder: Path) -> None:
    """Once in a process, drops old entries: their files may be long gone."""
    for entry in os.scandir(folder):
        with suppress(OSError):
            if entry.stat().st_mtime < time.time() - _LIFETIME:
                os.remove(entry)


def _typed(record: dict[str, Any]) -> dict[str, Any]:
    """The fields that a step and a judgement share, as they were before JSON."""
    case = record["counterexample"]
    if case is not None:
        pairs = {name: tuple(map(tuple, case[name])) for name in ("sizes", "values")}
        case = Counterexample(**case | pairs)
    verdict, conditions = Verdict(record["verdict"]), tuple(record["conditions"])
    nearly = {"nearly": tuple(record["nearly"])} if "nearly" in record else {}
    return record | nearly | {"verdict": verdict, "conditions": conditions, "counterexample": case}
