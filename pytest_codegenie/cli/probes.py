"""`codegenie probes`."""

from __future__ import annotations

import argparse
from dataclasses import astuple, fields, replace
from functools import partial
from pathlib import Path

from pytest_codegenie._util.files import why_unwritable, write_file
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    current_project,
    seconds,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.config.probe_terms import FLOORS
from pytest_codegenie.errors import CheckFailedError, UsageError
from pytest_codegenie.evidence.probes.probing import Report, Row, probe
from pytest_codegenie.reports.csv_matrix import as_text
from pytest_codegenie.reports.probe_grid import coverage
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table

_COLOURS = {"passed": "green", "failed": "red", "promoted": "red", "escalated": "red"}


def register(commands: Commands) -> None:
    probes = add_command(commands, "probes", "run the probes, and show what nobody has probed", run)
    probes.add_argument("--timeout", type=seconds, metavar="SECONDS", help="for one probe")
    probes.add_argument("--budget", type=seconds, metavar="SECONDS", help="for all probes and replays")
    probes.add_argument(
        "--floor",
        choices=tuple(FLOORS),
        metavar="CONSEQUENCE",
        help="the least worth promoting: user-visible (default), data or sensitive",
    )
    probes.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these entry points; repeatable"
    )
    probes.add_argument("--plan", action="store_true", help="run nothing, and list every probe as not run")
    probes.add_argument(
        "--output", type=words, metavar="PATH", help="write findings.tsv in this folder, or as this .tsv file"
    )


def run(options: argparse.Namespace) -> Answer:
    project = current_project()
    given = {key: value for key in ("timeout", "budget", "floor") if (value := getattr(options, key))}
    settings = replace(project.config.probes, **given)
    output = _output_file(options.output) if options.output else None
    report = probe(project, settings, options.select or (), options.plan, show_progress)
    scope = {
        "entry_points": list(dict.fromkeys(cell.entry_point for cell in report.grid)),
        "plan": options.plan,
    }
    limits = {"timeout": settings.timeout, "budget": settings.budget, "floor": settings.floor}
    data = {
        "probes": report.rows,
        "grid": report.grid,
        "scope": scope | {"select": options.select or []},
        "limits": limits,
    }
    statement = [
        f"Scope: {plural(len(report.rows), 'probe')} of {plural(len(scope['entry_points']), 'entry point')}"
        + (f" that match {', '.join(options.select)}" if options.select else "")
        + (", planned only" if options.plan else ""),
        (
            f"Limits: timeout {_seconds(settings.timeout)}, budget {_seconds(settings.budget)}, "
            f"floor {settings.floor}"
        ),
    ]
    answer = Answer(data, partial(_text, report, statement, options.plan))
    if output:
        write_file(output, _tsv(report.rows))
        answer.data["output"] = str(output)
    shortfalls = {
        "PROBE_FINDING": (
            "Promoted or escalated",
            [r.nodeid for r in report.rows if r.disposition in ("promoted", "escalated")],
        ),
        "PROBE_NOT_RUN": (
            "Not run",
            [r.nodeid for r in report.rows if r.status == "not-run" and not options.plan],
        ),
        "PROBE_NOT_REPLAYED": (
            "Failed, and not replayed",
            [r.nodeid for r in report.rows if r.disposition and r.reproduced is None],
        ),
        "COLLECTION_FAILED": ("Probes may be missing", report.unseen),
    }
    answer.errors += [
        CheckFailedError(code, f"{says}: {first_few(names)}.")
        for code, (says, names) in shortfalls.items()
        if names
    ]
    if not report.rows:
        entry_point = report.grid[0].entry_point if options.select else "ENTRY POINT"
        answer.warnings.append(f'No test is marked with probe("{entry_point}", "CATEGORY").')
    return answer


def _output_file(written: str) -> Path:
    path = Path(written)
    file = path if path.suffix == ".tsv" and not path.is_dir() else path / "findings.tsv"
    if reason := why_unwritable(file):
        raise UsageError(f"Cannot write {file}: {reason}.", "Give a folder, or a file that ends in .tsv.")
    return file


def _tsv(rows: list[Row]) -> bytes:
    def cell(value: object) -> str:
        text = as_text("" if value is None else str(value).lower() if isinstance(value, bool) else str(value))
        # A spreadsheet would take a leading quote for the start of a quoted cell.
        return (f"'{text}" if text.startswith('"') else text).replace("\n", " ")

    lines = [[field.name for field in fields(Row)], *(map(cell, astuple(row)) for row in rows)]
    return "".join("\t".join(line) + "\n" for line in lines).encode(errors="backslashreplace")


def _seconds(limit: float | None) -> str:
    return f"{limit:g} s" if limit else "none"


def _text(report: Report, statement: list[str], is_plan: bool, terminal: Terminal) -> list[str]:
    lines = [line for sentence in statement for line in terminal.say(sentence)]
    rows = [
        [
            ""
            if position and report.grid[position - 1].entry_point == cell.entry_point
            else cell.entry_point,
            cell.category + ("" if cell.applies else " (fits no shape)"),
            cell.status,
            str(len(cell.probes) or ""),
        ]
        for position, cell in enumerate(report.grid)
    ]

    def style(column: int, line: str) -> str:
        return terminal.paint(line, _COLOURS.get(line, "yellow")) if column == 2 else line

    lines += (
        ["", *table(["Entry point", "Category", "Status", "Probes"], rows, terminal.width, style)]
        if rows
        else []
    )
    for row in (row for row in report.rows if row.status != "passed" or terminal.verbose):
        label = row.disposition or row.status
        first, *rest = terminal.say(f"{label} {row.nodeid}")
        lines += [] if is_plan and row is not report.rows[0] else [""]
        lines += [first.replace(label, terminal.paint(label, _COLOURS.get(label, "yellow")), 1), *rest]
        details = [row.observation and f"{row.evidence_id}: {row.observation}", not is_plan and row.reason]
        lines += [line for detail in details if detail for line in terminal.say(f"  {detail}")]
    labels = [row.disposition or row.status for row in report.rows]
    totals = ", ".join(f"{labels.count(label)} {label}" for label in dict.fromkeys(labels)) or "No probes"
    return [*lines, "", *terminal.say(f"{totals}. {coverage(report.grid)}.")]
