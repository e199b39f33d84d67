"""A command's answer, as text or as the JSON envelope."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TextIO

from pytest_codegenie._util.words import printable
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.reports.colours import ansi
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.storage.trace_file import as_data

_NARROWEST = 40


@dataclass
class Answer:
    """What a command has to say. `data` is for programs."""

    data: dict[str, Any] = field(default_factory=dict)
    #: The same for people. It is not called with `--json`.
    text: Callable[[Terminal], list[str]] = lambda terminal: []
    warnings: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)
    #: A file's content, which a pipe gets byte for byte, in place of `text`.
    content: bytes | None = None

    @property
    def exit_status(self) -> int:
        """The status of the gravest error, or 0."""
        return max((error.exit_status for error in self.errors), default=0)


def print_json(command: str, answer: Answer) -> None:
    """Print the answer as one JSON object."""
    envelope = {
        "ok": not answer.errors,
        "command": command,
        "data": answer.data,
        "warnings": answer.warnings,
        "errors": [
            {"code": error.code, "message": error.message, "hint": error.hint} for error in answer.errors
        ],
    }
    # Python's fast encoder cannot indent, and only a person needs that.
    print(json.dumps(envelope, indent=2 if sys.stdout.isatty() else None, default=as_data))


def print_text(answer: Answer, verbose: bool) -> None:
    """Print the answer for a person, with its warnings and errors on standard error."""
    if answer.content is None:
        _write(answer.text(_terminal(sys.stdout, verbose)), sys.stdout)
    elif sys.stdout.isatty():
        lines = answer.content.decode("utf-8", "replace").splitlines()
        _write([printable(line) for line in lines], sys.stdout)
    else:
        sys.stdout.buffer.write(answer.content)
    paint = _terminal(sys.stderr, verbose).paint
    warnings = [f"{paint('warning', 'yellow')}: {_one_line(warning)}" for warning in answer.warnings]
    errors = [f"{paint('error', 'red')}: {_one_line(str(error))}" for error in answer.errors]
    _write(warnings + errors, sys.stderr)


def show_progress(message: str) -> None:
    """Show one line on a terminal, in place of the one before. An empty message clears it."""
    if not sys.stderr.isatty():
        return
    width = shutil.get_terminal_size().columns - 1
    line = ""
    if message:
        line = f"{_one_line(message)} ..."[:width]
    print(f"\r{line:<{width}}\r", end="", file=sys.stderr, flush=True)


def _terminal(stream: TextIO, verbose: bool) -> Terminal:
    # A pipe has no width, and its reader would rather have whole lines.
    default_width = 80 if stream.isatty() else 200
    width = max(shutil.get_terminal_size((default_width, 24)).columns, _NARROWEST)
    if stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb":
        return Terminal(width, verbose, ansi)
    return Terminal(width, verbose)


def _one_line(message: str) -> str:
    return printable(message).replace("\n", " ")


def _write(lines: list[str], stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write("".join(f"{line}\n" for line in lines).encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()
