"""How documents are to be checked."""

from dataclasses import dataclass
from pathlib import Path

from derive.document.folders import Exclusions
from derive.read.source import Source


@dataclass(frozen=True)
class Options:
    strict: bool = False  # every relation that declares or defines nothing new is a claim
    given: Source | None = None  # statements that stand in a file of their own
    jobs: int | None = None  # worker processes; None for all cores
    cache: Path | None = None  # the folder of the cache; None for no cache
    exclude: Exclusions | None = None  # what to pass over in folders
