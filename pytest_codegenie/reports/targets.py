"""Where each report goes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.files import absolute, why_unwritable, write_whole
from pytest_codegenie.findings import did_you_mean
from pytest_codegenie.hookspecs import ReportFormat
from pytest_codegenie.trace.model import Trace

_NEVER_REPORTS = (".py", ".toml", ".ini", ".cfg", ".lock")


@dataclass(frozen=True)
class Target:
    format: ReportFormat
    path: Path

    def write(self, trace: Trace) -> None:
        text = self.format.render(trace)
        pieces = [text] if isinstance(text, str) else text
        try:
            # A lone surrogate, from a file name or a message, must not cost the whole report.
            write_whole(self.path, (piece.encode("utf-8", "backslashreplace") for piece in pieces))
        except OSError as error:
            raise CodegenieError("REPORT_FAILED", f"Cannot write {self.path}: {error.strerror}.") from error


def parse_target(written: str, formats: Mapping[str, ReportFormat], base: Path, root: Path) -> Target:
    """Read `KIND[:PATH]`, and refuse now what would fail after the tests have run."""
    kind, colon, path = written.partition(":")
    if kind not in formats:
        hint = f"{did_you_mean(kind, formats)} The kinds are {', '.join(sorted(formats))}."
        raise UsageError(f"There is no report of the kind {kind!r}.", hint.strip())
    if colon and not path:
        raise UsageError(
            f"The report {written!r} has no path after its colon.", "Give one, or drop the colon."
        )
    report = formats[kind]
    file = absolute(base / Path(path).expanduser()) if path else root / "reports" / report.default_name
    if path.endswith(("/", "\\")):
        file /= report.default_name
    is_source = file.suffix in _NEVER_REPORTS and os.path.exists(file)
    if reason := "that would overwrite one of the project's own files" if is_source else why_unwritable(file):
        raise UsageError(f"Cannot write the {kind} report to {file}: {reason}.", "Give another path.")
    return Target(report, file)
