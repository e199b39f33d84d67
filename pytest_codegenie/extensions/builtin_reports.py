"""The report formats that ship with the package. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module

from pytest_codegenie.hookspecs import ReportFormat, hookimpl
from pytest_codegenie.trace.model import Trace


def _on_first_use(module: str, function: str = "render") -> Callable[[Trace], Iterable[str]]:
    def call(trace: Trace) -> Iterable[str]:
        pieces: Iterable[str] = getattr(import_module(f"pytest_codegenie.reports.{module}"), function)(trace)
        return pieces

    return call


@hookimpl
def codegenie_report_formats() -> list[ReportFormat]:
    return [
        ReportFormat("json", "req-trace.json", _on_first_use("json_trace")),
        ReportFormat("html", "req-matrix.html", _on_first_use("html")),
        ReportFormat("md", "req-matrix.md", _on_first_use("markdown")),
        ReportFormat("csv", "req-matrix.csv", _on_first_use("csv_matrix")),
        ReportFormat("junit", "req-junit.xml", _on_first_use("junit")),
        ReportFormat("sarif", "req-findings.sarif", _on_first_use("sarif")),
        ReportFormat("needs", "req-needs.json", _on_first_use("needs")),
        ReportFormat(
            "github",
            "req-summary.md",
            _on_first_use("github"),
            console=_on_first_use("github", "workflow_commands"),
            appends_to="GITHUB_STEP_SUMMARY",
        ),
    ]
