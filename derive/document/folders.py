"""The documents that some files and folders stand for."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from pathspec import GitIgnoreSpec

from derive.read.source import UnreadableFile

SUFFIXES = (".md", ".markdown", ".txt", ".qmd", ".rmd", ".tex", ".ipynb")
_NEVER_NOTES = ("node_modules", "site-packages", "__pycache__")

_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]  # each with its folder, the outermost first


def documents_in(paths: Sequence[Path], exclude: Sequence[str] = ()) -> list[Path]:
    """In a fixed order, each once. A file that is named outright is never passed over."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):
            raise UnreadableFile(path, "no such file or folder")
        for file in _search(path, exclude) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def project_root(path: Path) -> Path:
    """The repository that holds the path; failing that, the working folder or its own."""
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    nearest = Path.cwd() if folder.is_relative_to(Path.cwd()) and Path.cwd().name else folder
    return _repository(folder) or nearest


def _repository(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.exists(f / ".git")), None)


def _search(folder: Path, exclude: Sequence[str]) -> Iterator[Path]:
    start = folder.resolve()
    root = _repository(start) or start
    above = [parent for parent in reversed(start.parents) if parent.is_relative_to(root)]
    inherited = tuple(ignore for parent in above for ignore in _ignore_file(parent))
    if _is_ignored(start, inherited):
        inherited = ()  # it was asked for by name
    base = Path.cwd() if start.is_relative_to(Path.cwd()) else start
    excluded = ((base, GitIgnoreSpec.from_lines(exclude)),)
    return (folder / file.relative_to(start) for file in _walk(start, inherited, excluded))


def _walk(folder: Path, ignores: _Ignores, excluded: _Ignores) -> Iterator[Path]:
    ignores += _ignore_file(folder)
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise UnreadableFile(folder, error.strerror or "cannot be listed") from error
    for entry in entries:
        if entry.name.startswith(".") or _is_ignored(entry, ignores + excluded):
            continue
        if os.path.isfile(entry) and entry.suffix.lower() in SUFFIXES:
            yield entry
        elif os.path.isdir(entry) and not entry.is_symlink() and entry.name not in _NEVER_NOTES:
            yield from _walk(entry, ignores, excluded)


def _ignore_file(folder: Path) -> _Ignores:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
        return ((folder, GitIgnoreSpec.from_lines(lines)),)
    except (OSError, ValueError):
        return ()


def _is_ignored(path: Path, ignores: _Ignores) -> bool:
    """The nearest file that speaks of the path decides."""
    slash = "/" if os.path.isdir(path) else ""
    for folder, spec in reversed(ignores):
        ignored = spec.check_file(path.relative_to(folder).as_posix() + slash).include
        if ignored is not None:
            return ignored
    return False
