"""The documents that some files and folders stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.read.project import real

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".md", ".markdown", ".txt", ".qmd", ".rmd", ".tex", ".ipynb")
_NEVER_NOTES = ("node_modules", "site-packages", "__pycache__")

_Ignores: TypeAlias = "tuple[tuple[Path, GitIgnoreSpec], ...]"  # by folder, the outermost first


@dataclass(frozen=True)
class Exclusions:
    """What to pass over, as the lines of a .gitignore in that folder."""

    folder: Path
    patterns: tuple[str, ...]


def documents_in(paths: Sequence[Path], exclude: Exclusions | None = None) -> dict[Path, Path]:
    """Each with the root of its project, once, in a fixed order.

    A file that is named outright is never passed over. What is absent or cannot be listed is
    there too, so that its reader reports it in its turn.
    """
    found: dict[Path, tuple[Path, Path]] = {}
    for path in paths:
        root = project_root(path)
        for file in _search(path, exclude) if os.path.isdir(path) else [path]:
            found.setdefault(real(file), (file, root))
    return dict(found.values())


def project_root(path: Path) -> Path:
    """The repository that holds the path; failing that, the working folder or its own."""
    path = real(path)
    folder = path if os.path.isdir(path) else path.parent
    nearest = Path.cwd() if folder.is_relative_to(Path.cwd()) and Path.cwd().name else folder
    return _repository(folder) or nearest


def _repository(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.exists(f / ".git")), None)


def _search(folder: Path, exclude: Exclusions | None) -> Iterator[Path]:
    start = real(folder)
    root = _repository(start) or start
    above = [parent for parent in reversed(start.parents) if parent.is_relative_to(root)]
    inherited = tuple(ignore for parent in above for ignore in _ignore_file(parent))
    if _is_ignored(start, inherited):
        inherited = ()  # it was asked for by name
    excluded: _Ignores = ()
    if exclude:
        base = exclude.folder if start.is_relative_to(exclude.folder) else start
        excluded = _ignores(base, exclude.patterns)
    return (folder / file.relative_to(start) for file in _walk(start, inherited, excluded))


def _walk(start: Path, inherited: _Ignores, excluded: _Ignores) -> Iterator[Path]:
    """A link to a folder is not followed, so there are no loops."""
    waiting = [(start, inherited)]
    while waiting:
        path, ignores = waiting.pop()
        try:
            entries = sorted(path.iterdir(), reverse=True)
        except OSError:  # a file, or a folder that cannot be listed
            yield path
            continue
        ignores += _ignore_file(path)
        waiting += [
            (entry, ignores)
            for entry in entries
            if _may_hold_notes(entry) and not _is_ignored(entry, ignores + excluded)
        ]


def _may_hold_notes(path: Path) -> bool:
    if path.name.startswith("."):
        return False
    if os.path.isdir(path):
        return not path.is_symlink() and path.name not in _NEVER_NOTES
    return path.suffix.lower() in SUFFIXES and os.path.isfile(path)


def _ignore_file(folder: Path) -> _Ignores:
    """As git reads it: never through a link, and with names as the file system has them."""
    file = folder / ".gitignore"
    if os.path.isfile(file) and not file.is_symlink():
        with suppress(OSError):
            return _ignores(folder, file.read_text("utf-8-sig", "surrogateescape").split("\n"))
    return ()


def _ignores(folder: Path, lines: Iterable[str]) -> _Ignores:
    from pathspec import GitIgnoreSpec  # slow to import, and only a search needs it

    patterns: list[Any] = []  # their type differs between releases of pathspec
    for line in lines:
        with suppress(ValueError):  # git too passes over a line that is no pattern
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return ((folder, GitIgnoreSpec(patterns)),)


def _is_ignored(path: Path, ignores: _Ignores) -> bool:
    """The nearest file that speaks of the path decides."""
    slash = "/" if os.path.isdir(path) else ""
    for folder, spec in reversed(ignores):
        ignored = spec.check_file(path.relative_to(folder).as_posix() + slash).include
        if ignored is not None:
            return ignored
    return False
