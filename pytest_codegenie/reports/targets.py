"""Where each report goes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pytest_codegenie._util.files import absolute, why_unwritable, write_atomically
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.hookspecs import ReportFormat
from pytest_codegenie.trace.model import Trace

_NEVER_REPORTS = (".py", ".toml", ".ini", ".cfg", ".lock")


@dataclass(frozen=True)
class Target:
    format: ReportFormat
    path: Path
    appends: bool = False

    def console_lines(self, trace: Trace) -> list[str]:
        return list(self.format.console(trace))

    def write(self, trace: Trace) -> None:
        text = self.format.render(trace)
        pieces = [text] if isinstance(text, str) else text
        try:
            # A lone surrogate, from a file name or a message, must not cost the whole report.
            encoded = (piece.encode("utf-8", "backslashreplace") for piece in pieces)
            earlier = [self.path.read_bytes()] if self.appends and self.path.is_file() else []
            write_atomically(self.path, chain(earlier, encoded))
        except OSError as error:
            raise CodegenieError("REPORT_FAILED", f"Cannot write {self.path}: {error.strerror}.") from error


def format_named(kind: str, formats: Mapping[str, ReportFormat]) -> ReportFormat:
    if found := formats.get("md" if kind == "markdown" else kind):
        return found
    hint = f"{did_you_mean(kind, formats)} The kinds are {', '.join(sorted(formats))}."
    raise UsageError(f"There is no report of the kind {kind!r}.", hint.strip())


def parse_target(written: str, formats: Mapping[str, ReportFormat], base: Path, root: Path) -> Target:
    """Read `KIND[:PATH]`."""
    kind, colon, path = written.partition(":")
    report = format_named(kind, formats)
    if colon and not path:
        raise UsageError(
            f"The report {written!r} has no path after its colon.", "Give one, or drop the colon."
        )
    return target_at(report, path, base) or _checked(Target(report, root / "reports" / report.default_name))


def target_at(report: ReportFormat, path: str | None, base: Path) -> Target | None:
    """None where neither the user nor the environment names a file."""
    if path:
        file = absolute(base / Path(path).expanduser())
        return _checked(Target(report, file / report.default_name if path.endswith(("/", "\\")) else file))
    named = os.environ.get(report.appends_to) if report.appends_to else None
    return _checked(Target(report, absolute(base / named), appends=True)) if named else None


def _checked(target: Target) -> Target:
    """Refuse now what would fail after the tests have run."""
    file = target.path
    is_source = file.suffix in _NEVER_REPORTS and os.path.exists(file)
    if reason := "that would overwrite one of the project's own files" if is_source else why_unwritable(file):
        raise UsageError(
            f"Cannot write the {target.format.kind} report to {file}: {reason}.", "Give another path."
        )
    return target
