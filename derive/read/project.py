"""A document together with the macros that other files of its project define for it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from derive.read.file import read_file, with_doubts_marked
from derive.read.latex import scan_latex, visible_text
from derive.read.markdown import scan_markdown
from derive.read.pieces import MacroDefinition, Piece
from derive.read.source import LATEX_SUFFIXES, Source, UnreadableFile, sources_of

_INCLUSION = re.compile(
    r"\\(input|include|subfile|usepackage)\s*(?:\[[^\]\n]{0,200}\])?\{([^{}\0]{1,200})\}"
    r"|\\input +([\w./-]{1,200})"
)
MAX_INCLUSION_DEPTH = 20


@dataclass(frozen=True)
class Document:
    path: str
    sources: tuple[Source, ...]
    macros: tuple[str, ...] = ()  # definitions that stand in other files
    encoding: str = "utf-8"

    def pieces(self) -> Iterator[Piece]:
        for source in self.sources:
            for piece in scan_latex(source) if source.is_latex else scan_markdown(source):
                yield replace(piece, text=with_doubts_marked(piece.text, self.encoding))


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, it does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def _read(path: Path) -> Document:
    file = read_file(path)
    return Document(str(path), sources_of(str(path), file.text), encoding=file.encoding)


@dataclass(frozen=True)
class _Outline:
    """What one LaTeX file gives to others."""

    macros: tuple[str, ...] = ()
    inclusions: tuple[str, ...] = ()
    is_main: bool = False


class Project:
    """The files under one folder. Nothing outside it is ever opened."""

    def __init__(self, root: Path) -> None:
        self._root = real(root)
        self._outlines: dict[Path, _Outline] = {}
        self._mains: dict[Path, dict[Path, tuple[str, ...]]] = {}

    def load(self, path: Path) -> Document:
        """Raises `UnreadableFile`."""
        document, is_latex = _read(path), path.suffix.lower() in LATEX_SUFFIXES
        return replace(document, macros=self._macros_for(real(path))) if is_latex else document

    def _macros_for(self, path: Path) -> tuple[str, ...]:
        """Those of the files that it includes, or, for a chapter, those of its whole book."""
        folders = [] if self._outline(path).is_main else path.parents
        for folder in folders:
            if folder.is_relative_to(self._root) and path in self._chapters(folder):
                return self._chapters(folder)[path]
        return self._macros_in(self._family(path)[:-1])

    def _chapters(self, folder: Path) -> dict[Path, tuple[str, ...]]:
        """The macros in force in each file that a main file of this folder includes."""
        if folder not in self._mains:
            chapters = self._mains[folder] = {}
            for main in sorted(folder.glob("*.tex"), reverse=True):
                if self._outline(real(main)).is_main:
                    *family, last = self._family(real(main))
                    macros = self._outline(last).macros
                    for member in family:
                        chapters[member] = (
                            *macros,
                            *self._macros_in(self._family(member, folder)[:-1]),
                        )
                        macros = tuple(dict.fromkeys((*macros, *self._outline(member).macros)))
        return self._mains[folder]

    def _macros_in(self, paths: list[Path]) -> tuple[str, ...]:
        return tuple(macro for path in paths for macro in self._outline(path).macros)

    def _family(self, path: Path, folder: Path | None = None) -> list[Path]:
        """All that the file includes, each once and before what includes it."""
        seen, family = {path}, []

        def visit(file: Path, depth: int) -> None:
            for name in self._outline(file).inclusions if depth < MAX_INCLUSION_DEPTH else ():
                included = real((folder or path.parent) / name)
                if included not in seen:
                    seen.add(included)
                    visit(included, depth + 1)
            family.append(file)

        visit(path, 0)
        return family

    def _outline(self, path: Path) -> _Outline:
        if path not in self._outlines:
            inside = path.is_relative_to(self._root) and path.suffix.lower() in LATEX_SUFFIXES
            self._outlines[path] = _outline_of(path) if inside else _Outline()
        return self._outlines[path]


def _outline_of(path: Path) -> _Outline:
    """A file that is absent or unreadable gives nothing, and its macros show up as unknown."""
    if not os.path.isfile(path):
        return _Outline()
    try:
        document = _read(path)
    except UnreadableFile:
        return _Outline()
    text = visible_text(document.sources[0].text)
    inclusions = [
        name
        if name.endswith(LATEX_SUFFIXES)
        else name + (".sty" if how == "usepackage" else ".tex")
        for how, names, bare in _INCLUSION.findall(text)
        for name in map(str.strip, (names or bare).split(","))
    ]
    macros = [piece.text for piece in document.pieces() if isinstance(piece, MacroDefinition)]
    return _Outline(tuple(macros), tuple(inclusions), r"\documentclass" in text)
