"""Where each report goes, and how it is written there."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pytest_codegenie._util.files import absolute, why_unwritable, write_atomically
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.hookspecs import ReportFormat
from pytest_codegenie.storage.unfinished import mark_finished
from pytest_codegenie.trace.model import Trace

_NEVER_REPORTS = (".py", ".toml", ".ini", ".cfg", ".lock")


@dataclass(frozen=True)
class ReportTarget:
    """A report format, and the file to write it to."""

    format: ReportFormat
    path: Path
    #: The report goes after what the file already holds.
    appends: bool = False

    @property
    def is_trace(self) -> bool:
        """Whether the report is the trace itself, which gates can be run on."""
        return self.format.kind == "json"

    def write(self, trace: Trace) -> None:
        """Write the report, whole or not at all."""
        try:
            earlier = b""
            if self.appends and self.path.is_file():
                earlier = self.path.read_bytes()
            write_atomically(self.path, chain([earlier], render_bytes(self.format, trace)))
        except OSError as error:
            raise CodegenieError("REPORT_FAILED", f"Cannot write {self.path}: {error.strerror}.") from error
        if self.is_trace:
            mark_finished(self.path)


def render_bytes(report: ReportFormat, trace: Trace) -> Iterator[bytes]:
    """Yield a report's content in pieces. Text becomes UTF-8, and bytes stay as they are."""
    content = report.render(trace)
    if isinstance(content, str | bytes | bytearray):
        content = [content]
    for piece in content:
        if isinstance(piece, str):
            # A lone surrogate, from a file name or a message, must not cost the whole report.
            yield piece.encode("utf-8", "backslashreplace")
        else:
            yield piece


def format_named(kind: str, formats: Mapping[str, ReportFormat]) -> ReportFormat:
    """Return the format of this kind. `markdown` stands for `md`."""
    if kind == "markdown":
        kind = "md"
    if kind not in formats:
        hint = f"{did_you_mean(kind, formats)} The kinds are {', '.join(sorted(formats))}."
        raise UsageError(f"There is no report of the kind {kind!r}.", hint.strip())
    formats[kind].check()
    return formats[kind]


def parse_target(written: str, formats: Mapping[str, ReportFormat], base: Path, root: Path) -> ReportTarget:
    """Return the target that `KIND[:PATH]` names.

    A path starts at `base`, and the default is under `root`.
    """
    kind, colon, path = written.partition(":")
    report = format_named(kind, formats)
    if colon and not path:
        raise UsageError(
            f"The report {written!r} has no path after its colon.", "Give one, or drop the colon."
        )
    return target_at(report, path, base) or _writable(report, root / "reports" / report.default_name)


def target_at(report: ReportFormat, path: str | None, base: Path) -> ReportTarget | None:
    """Return the target at this path, else where the format's environment variable says, else None."""
    if path:
        file = absolute(base / Path(path).expanduser())
        if path.endswith(("/", "\\")):
            file = file / report.default_name
        return _writable(report, file)
    if report.appends_to and os.environ.get(report.appends_to):
        return _writable(report, absolute(base / os.environ[report.appends_to]), appends=True)
    return None


def _writable(report: ReportFormat, file: Path, appends: bool = False) -> ReportTarget:
    """Return the target, or refuse now what would fail after the tests have run."""
    reason: str | None = "that would overwrite one of the project's own files"
    if not _is_project_file(report, file):
        reason = why_unwritable(file)
    if reason:
        raise UsageError(f"Cannot write the {report.kind} report to {file}: {reason}.", "Give another path.")
    return ReportTarget(report, file, appends)


def _is_project_file(report: ReportFormat, file: Path) -> bool:
    """Return whether the file is there, and is code or settings."""
    if file.suffix not in _NEVER_REPORTS or not os.path.exists(file):
        return False
    from pytest_codegenie.storage.baseline_file import is_baseline_file

    return not (report.kind == "baseline" and is_baseline_file(file))
