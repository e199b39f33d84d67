"""The report formats that ship with the package."""

from __future__ import annotations

from pytest_codegenie.hookspecs import ReportFormat, hookimpl
from pytest_codegenie.reports import json_trace


@hookimpl
def codegenie_report_formats() -> list[ReportFormat]:
    return [ReportFormat("json", "req-trace.json", json_trace.render)]
