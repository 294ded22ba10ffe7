"""The `[tool.derive]` table of the nearest `pyproject.toml`."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from derive.document.cache import default_folder
from derive.document.folders import Exclusions
from derive.document.options import Options
from derive.read.file import read_file, with_doubts_marked
from derive.read.source import Source, UnreadableFile, source_of
from derive.report import FORMATS


@dataclass(frozen=True)
class Settings:
    strict: bool = False
    given: Path | None = None
    format: str = "text"
    jobs: int | None = None
    cache: bool = True
    exclude: Exclusions | None = None

    def options(self) -> Options:
        """Raises `UnreadableFile` if the file of givens cannot be read."""
        given = _givens(self.given) if self.given else None
        cache = default_folder() if self.cache else None
        return Options(self.strict, given, self.jobs, cache, self.exclude)


def _givens(path: Path) -> Source:
    file = read_file(path)
    return source_of(str(path), with_doubts_marked(file.text, file.encoding))


def _is_patterns(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(pattern, str) for pattern in value)


_ALLOWED: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "strict": ("true or false", lambda value: isinstance(value, bool)),
    "given": ("the path of a file", lambda value: isinstance(value, str) and "\0" not in value),
    "format": (f"one of {', '.join(FORMATS)}", lambda value: value in FORMATS),
    "jobs": ("a whole number from 1", lambda value: type(value) is int and value > 0),
    "cache": ("true or false", lambda value: isinstance(value, bool)),
    "exclude": ("a list of patterns", _is_patterns),
}


def settings_for(folder: Path) -> Settings:
    """Raises `UnreadableFile` for a wrong setting too."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        if (file := root / "pyproject.toml").is_file():
            table = _table(file)
            if "given" in table:
                table["given"] = root / table["given"]
            if "exclude" in table:
                table["exclude"] = Exclusions(root, tuple(table["exclude"]))
            return Settings(**table)
    return Settings()


def _table(file: Path) -> dict[str, Any]:
    try:
        tools = tomllib.loads(read_file(file).text).get("tool", {})
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(file, str(error)) from error
    table = tools.get("derive", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise UnreadableFile(file, "tool.derive must be a table")
    for name, value in table.items():
        if name not in _ALLOWED:
            raise UnreadableFile(file, f"no setting `{name}`; there are {', '.join(_ALLOWED)}")
        wanted, accepts = _ALLOWED[name]
        if not accepts(value):
            raise UnreadableFile(file, f"`{name}` must be {wanted}")
    return table
