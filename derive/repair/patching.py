"""Carries an edit of a document's text over to its file, in which no other byte changes."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from difflib import diff_bytes, unified_diff
from itertools import chain, repeat
from pathlib import Path

from derive.read.file import File
from derive.read.source import NEWLINE, Source, sources_of

_TEXT_UNIT = re.compile(r"\r\n|.", re.DOTALL)  # what one character of the text is in the file
_JSON_UNIT = re.compile(r"\\r\\n|\\u[dD][89abAB]..\\u....|\\u....|\\.|.")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_ODD_IN_A_NAME = re.compile(rb'[\0-\x1f\x7f"\\]')


class Unpatchable(Exception):
    """The message says why the file is left as it is."""


def patched(raw: str, source: Source, text: str) -> str:
    """The file's content once `source`, which is the file or a cell of it, has become `text`."""
    start = _shared(source.text, text)
    kept = _shared(source.text[start:][::-1], text[start:][::-1])
    end, new = len(source.text) - kept, text[start : len(text) - kept]
    if source.cell is None:
        first, last = _offsets(_TEXT_UNIT, raw, 0, start, end)
        newlines = chain(NEWLINE.findall(raw, first, last), repeat("\n"))
        return raw[:first] + re.sub("\n", lambda _: next(newlines), new) + raw[last:]
    for content in _in_strings(raw, source, start, end, new):
        if Source(source.path, text, source.cell) in sources_of(source.path, content):
            return content
    raise Unpatchable("in a notebook, only an edit within one line is made")


def _shared(one: str, other: str) -> int:
    """How many characters the two start with alike."""
    unlike = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unlike, min(len(one), len(other)))


def _in_strings(raw: str, source: Source, start: int, end: int, new: str) -> Iterator[str]:
    """The edit, at each place in the notebook's JSON where its line stands."""
    number = source.line_of(start) - 1
    line, origin = source.lines[number], source.line_starts[number]
    if end > origin + len(line):
        return
    for string in _JSON_TOKEN.finditer(raw):
        for found in re.finditer(re.escape(line), NEWLINE.sub("\n", json.loads(string[0]))):
            ends = (found.start() + place - origin for place in (start, end))
            first, last = _offsets(_JSON_UNIT, raw, string.start() + 1, *ends)
            yield raw[:first] + json.dumps(new, ensure_ascii=raw.isascii())[1:-1] + raw[last:]


def _offsets(unit: re.Pattern[str], raw: str, origin: int, *places: int) -> list[int]:
    """Where the characters with these numbers, counted from `origin`, start in the file."""
    starts = chain((each.start() for each in unit.finditer(raw, origin)), [len(raw)])
    wanted = zip(range(max(places) + 1), starts, strict=False)
    found = {number: start for number, start in wanted if number in places}
    return [found[place] for place in places]


def encoded(file: File, text: str) -> bytes:
    """The file's bytes once it holds `text`."""
    with suppress(UnicodeEncodeError):
        if file.encoded(file.text) == file.content:
            return file.encoded(text)
    raise Unpatchable(f"it cannot be written again in {file.encoding}; save it as UTF-8")


def as_patch(path: Path, before: bytes, after: bytes) -> bytes:
    """A unified diff for `git apply` or `patch -p1`."""
    name = Path(os.path.relpath(path)).as_posix()
    old, new = (_quoted(os.fsencode(f"{side}/{name}")) for side in "ab")
    lines = diff_bytes(unified_diff, _LINE.findall(before), _LINE.findall(after), old, new)
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def _quoted(name: bytes) -> bytes:
    """As git writes a name that would otherwise end early, or end the line."""
    if not _ODD_IN_A_NAME.search(name) and b" " not in name:
        return name
    return b'"%s"' % _ODD_IN_A_NAME.sub(lambda odd: b"\\%03o" % odd[0][0], name)


def overwrite(path: Path, file: File, text: str) -> None:
    """Whole or not at all. A link stays a link, and the file keeps its permissions."""
    target, content = path.resolve(), encoded(file, text)
    try:
        if not os.access(target, os.W_OK):
            raise Unpatchable("it is read-only")
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derive-") as scratch:
            draft = Path(scratch, target.name)
            with draft.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            shutil.copymode(target, draft)
            if target.read_bytes() != file.content:
                raise Unpatchable("it has changed since it was read")
            draft.replace(target)
    except OSError as error:
        raise Unpatchable(error.strerror or "it cannot be written") from error
