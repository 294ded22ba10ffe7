"""The `derive` command: its arguments, and how a run ends. Nothing heavy is imported here."""

import gc
import io
import os
import re
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from derive import __version__
from derive.commands import Status, complain
from derive.report import FORMATS

_CHECK_EPILOG = """Exit status: 0 if nothing is refuted or suspect; 1 if something is (with
--strict, also if something is unchecked or there is no step); 2 for a wrong call or a file that
cannot be read; 3 for a fault in derive itself. Defaults come from [tool.derive] in pyproject.toml.
"""


def main(arguments: Sequence[str] | None = None) -> int:
    call = _parser().parse_args(arguments)
    from derive.read.source import UnreadableFile

    # The matrices are small and the work is spread over processes: BLAS threads only cost.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(150_000)  # terms are many and seldom form cycles
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(Status.TERMINATED))  # and tidy up
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: Status = import_module(f"derive.commands.{call.command}").run(call)
        sys.stdout.flush()
    except KeyboardInterrupt:
        complain("interrupted")
        return Status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.BROKEN_PIPE
    except (UnreadableFile, OSError) as error:  # a wrong setting, say, or a full disk
        complain(str(error))
        return Status.BAD_CALL
    except Exception as error:  # Python's own status, 1, would read as a finding
        if sys.flags.dev_mode:
            raise
        complain(f"internal fault: {error!r}; set PYTHONDEVMODE=1 for the traceback")
        return Status.FAULT
    return status


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="derive", description="Prove or refute each step of a mathematical derivation."
    )
    parser.add_argument("--version", action="version", version=f"derive {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    summary = "check the steps in Markdown, LaTeX and notebook files"
    _check_arguments(
        commands.add_parser("check", help=summary, description=summary, epilog=_CHECK_EPILOG)
    )
    summary = "show why the steps on one line hold or fail"
    _explain_arguments(commands.add_parser("explain", help=summary, description=summary))
    summary = "write one HTML page of the documents, with each step explained"
    _report_arguments(commands.add_parser("report", help=summary, description=summary))
    summary = "prove the standard results, and hold each against a simulation"
    _results_arguments(commands.add_parser("results", help=summary, description=summary))
    return parser


def _reading_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--strict",
        action=BooleanOptionalAction,
        help="take every relation for a claim, and fail on a step that is unchecked",
    )
    add("--given", type=Path, metavar="FILE", help="a file of givens, one a line")


def _explain_arguments(parser: ArgumentParser) -> None:
    meaning = "or a place as `derive check` prints it, with its column"
    parser.add_argument("place", type=_place, metavar="FILE:LINE", help=meaning)
    _reading_arguments(parser)


def _report_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to search")
    add("-o", "--output", type=Path, required=True, metavar="OUT.html", help="the page to write")
    _reading_arguments(parser)


def _check_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a file, or a folder to search")
    _reading_arguments(parser)
    add("--format", choices=FORMATS, help="default: text")
    add("--jobs", type=_positive, metavar="N", help="processes to use (default: one for each core)")
    add("--cache", action=BooleanOptionalAction, help="reuse earlier verdicts (default: yes)")
    revision = parser.add_mutually_exclusive_group()
    for name, meaning in (
        ("diff", "print the repairs as a patch, in place of the report"),
        ("fix", "make each repair that is proved, harms no other step and has no rival"),
        ("suggest", "print the givens that were guessed or are lacking, in place of the report"),
    ):
        revision.add_argument(f"--{name}", action="store_true", help=meaning)
    detail = parser.add_mutually_exclusive_group()
    for flags, level, meaning in (
        (("-v", "--verbose"), 1, "show every step, how it was read and what it rests on"),
        (("-q", "--quiet"), -1, "show only the steps that fail"),
    ):
        detail.add_argument(
            *flags, dest="verbosity", action="store_const", const=level, default=0, help=meaning
        )


def _results_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the results to run (default: all)")
    add("--list", action="store_true", help="list the results and their sizes, and run nothing")
    add(
        "--set",
        dest="sizes",
        type=_assignment,
        action="append",
        default=[],
        metavar="SIZE=VALUE",
        help="a size or parameter, such as points=50; may be repeated",
    )
    add("--seed", type=_natural, default=0, metavar="N", help="of the simulations (default: 0)")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add("-v", "--verbose", action="store_true", help="show the steps of each derivation")
    add("--html", type=Path, metavar="FOLDER", help="write them there as a course, with figures")


def _place(text: str) -> tuple[Path, int | None, int, int | None]:
    """The file, the cell, the line and the column."""
    if not (found := re.fullmatch(r"(.+?):(?:cell (\d+):)?(\d+)(?::(\d+))?:?", text)):
        raise ArgumentTypeError(f"{text!r} is not of the form notes.md:14")
    cell, column = (int(part) if part else None for part in (found[2], found[4]))
    return Path(found[1]), cell, int(found[3]), column


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _positive(text: str) -> int:
    if not (number := _natural(text)):
        raise ArgumentTypeError("it must be at least 1")
    return number


def _assignment(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name, float(value)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not of the form points=50") from None
