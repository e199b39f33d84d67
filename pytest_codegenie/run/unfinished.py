"""Mark the traces that a run will replace, before a `conftest.py` or a usage error can stop it."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.extensions.builtin_reports import codegenie_report_formats
from pytest_codegenie.reports.targets import parse_target
from pytest_codegenie.run.early_settings import written_setting
from pytest_codegenie.storage.unfinished import mark_finished, mark_unfinished


def mark_expected_traces(config: pytest.Config) -> list[Path]:
    """Mark the traces that the arguments or settings ask for, and return those that had no mark yet.

    No mistake is reported here. The run does that later, if it gets so far.
    """
    known = config.known_args_namespace
    if known.req_no_report:
        return []
    cwd = config.invocation_params.dir
    root, configured = written_setting(config, "reports")
    base = cwd if known.req_report else root
    # Other packages' formats may need what a conftest.py sets up, so they are not loaded yet.
    formats = {report.kind: report for report in codegenie_report_formats()}
    marked = []
    for written in known.req_report or configured:
        if written.partition(":")[0] != "json":
            continue
        with suppress(CodegenieError):
            trace = parse_target(written, formats, base, root).path
            if mark_unfinished(trace):
                marked.append(trace)
    return marked


def correct_marks(marked: Iterable[Path], traces: list[Path]) -> None:
    """Mark the traces that the run will really write, since a plugin may have changed the options."""
    for trace in traces:
        mark_unfinished(trace)
    for trace in set(marked).difference(traces):
        mark_finished(trace)
