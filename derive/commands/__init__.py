"""What each subcommand does. `derive.cli` imports one only when it is called."""

import os
import sys
from enum import IntEnum


class Status(IntEnum):
    """Exit statuses. Where several apply, the highest counts."""

    PASSED = 0
    FAILED = 1
    BAD_CALL = 2
    FAULT = 3
    INTERRUPTED = 130
    BROKEN_PIPE = 141
    TERMINATED = 143


def complain(message: str) -> None:
    from derive.report.excerpt import escaped

    print(f"derive: {escaped(message)}", file=sys.stderr)


def wants_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not plain
