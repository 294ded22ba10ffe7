"""The bytes of a file, and the text that they stand for."""

import re
from codecs import BOM_UTF16_BE
from dataclasses import dataclass
from pathlib import Path

from derive.read.source import IN_DOUBT, UnreadableFile

MAX_FILE_BYTES = 100_000_000  # notebooks carry their pictures

_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
# The encodings that are read, each with the characters that a wrong guess could have made.
_DOUBTED: dict[str, re.Pattern[str] | None] = {
    **dict.fromkeys(("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    "cp1252": re.compile(r"[^\0-\x7f]{2,}"),  # the `²` of a damaged UTF-8 file comes out as `Â²`
    "gb18030": None,
    # A short note is easily taken for one of these, and the `×` of GBK is the `≠` of Korean.
    **dict.fromkeys(("big5hkscs", "cp932", "euc_jis_2004", "cp949"), _BEYOND_ASCII),
}


@dataclass(frozen=True)
class File:
    content: bytes
    encoding: str
    text: str  # without a byte-order mark, and with its line ends as they are

    def encoded(self, text: str) -> bytes:
        """The content that the file would have with this text."""
        if self.content.startswith(BOM_UTF16_BE):  # Python writes only its own byte order
            return BOM_UTF16_BE + text.encode("utf-16-be")
        return text.encode(self.encoding)


def read_file(path: Path) -> File:
    import chardet  # slow to import, and a formula that is given in Python needs none of it

    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(path, error.strerror or "cannot be read") from error
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableFile(path, f"larger than the limit of {MAX_FILE_BYTES:,} bytes")
    encoding = chardet.detect(
        content,
        max_bytes=MAX_FILE_BYTES,
        include_encodings=_DOUBTED,
        no_match_encoding=None,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise UnreadableFile(path, "not text in any usual encoding; save it as UTF-8")
    return File(content, encoding, content.decode(encoding, errors="replace"))


def with_doubts_marked(maths: str, encoding: str) -> str:
    """A wrong guess at the encoding must not turn one claim into another."""
    doubted = _DOUBTED[encoding]
    return doubted.sub(lambda run: IN_DOUBT * len(run[0]), maths) if doubted else maths
