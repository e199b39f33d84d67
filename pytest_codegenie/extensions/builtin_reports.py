"""The report formats that ship with the package.

Each format's module is imported only when its report is written, so that other runs do not pay for it.
"""

from __future__ import annotations

from collections.abc import Iterable
from importlib.util import find_spec

from pytest_codegenie.errors import UsageError
from pytest_codegenie.hookspecs import ReportFormat, hookimpl
from pytest_codegenie.storage.trace_file import dump_trace
from pytest_codegenie.trace.model import Trace


@hookimpl
def codegenie_report_formats() -> list[ReportFormat]:
    """Return the built-in formats, each with its default file name."""
    return [
        ReportFormat("json", "req-trace.json", dump_trace),
        ReportFormat("baseline", "req-baseline.toml", _render_baseline),
        ReportFormat("html", "req-matrix.html", _render_html),
        ReportFormat("md", "req-matrix.md", _render_markdown),
        ReportFormat("csv", "req-matrix.csv", _render_csv),
        ReportFormat("xlsx", "req-matrix.xlsx", _render_workbook, check=_check_workbook),
        ReportFormat("junit", "req-junit.xml", _render_junit),
        ReportFormat("sarif", "req-findings.sarif", _render_sarif),
        ReportFormat("needs", "req-needs.json", _render_needs),
        ReportFormat(
            "github",
            "req-summary.md",
            _render_github_summary,
            console=_render_github_annotations,
            appends_to="GITHUB_STEP_SUMMARY",
        ),
    ]


def _render_baseline(trace: Trace) -> str:
    from pytest_codegenie.storage.baseline_file import dump_baseline
    from pytest_codegenie.trace.baseline.recording import baseline_of

    return dump_baseline(baseline_of(trace))


def _render_html(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import html

    return html.render(trace)


def _render_markdown(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import markdown

    return markdown.render(trace)


def _render_csv(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import csv_matrix

    return csv_matrix.render(trace)


def _check_workbook() -> None:
    if find_spec("openpyxl") is None:
        raise UsageError("The xlsx report needs an extra.", "Run `pip install 'pytest-codegenie[office]'`.")


def _render_workbook(trace: Trace) -> bytes:
    from pytest_codegenie.reports import workbook

    return workbook.render(trace)


def _render_junit(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import junit

    return junit.render(trace)


def _render_sarif(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import sarif

    return sarif.render(trace)


def _render_needs(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import needs

    return needs.render(trace)


def _render_github_summary(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import github

    return github.render(trace)


def _render_github_annotations(trace: Trace) -> Iterable[str]:
    from pytest_codegenie.reports import github

    return github.workflow_commands(trace)
