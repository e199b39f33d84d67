"""The arguments and the output of `codegenie probes`."""

from __future__ import annotations

import argparse
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project, seconds, words
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.config.probe_terms import FLOORS
from pytest_codegenie.reports.probe_grid import coverage
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.probes import ProbesCommandResult
    from pytest_codegenie.evidence.probes.results import ProbeResult
    from pytest_codegenie.reports.terminal import Terminal
    from pytest_codegenie.trace.probe_grid import Cell

_COLOURS = {"passed": "green", "failed": "red", "promoted": "red", "escalated": "red"}
_HEADINGS = ["Entry point", "Category", "Status", "Probes"]


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "probes", "run the probes, and show what nobody has probed", run)
    parser.add_argument("--timeout", type=seconds, metavar="SECONDS", help="for one probe")
    parser.add_argument("--budget", type=seconds, metavar="SECONDS", help="for all probes and replays")
    parser.add_argument(
        "--floor",
        choices=tuple(FLOORS),
        metavar="CONSEQUENCE",
        help="the least worth promoting: user-visible (default), data or sensitive",
    )
    parser.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these entry points; repeatable"
    )
    parser.add_argument("--plan", action="store_true", help="run nothing, and list every probe as not run")
    parser.add_argument(
        "--output", type=words, metavar="PATH", help="write findings.tsv in this folder, or as this .tsv file"
    )


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.probes import probes

    result = probes(
        current_project(),
        timeout=options.timeout,
        budget=options.budget,
        floor=options.floor,
        select=options.select or (),
        plan=options.plan,
        output=Path(options.output) if options.output else None,
        base_folder=Path.cwd(),
        progress=show_progress,
    )
    settings = result.settings
    data: dict[str, Any] = {
        "probes": result.probes,
        "grid": result.grid,
        "scope": {"entry_points": result.entry_points, "plan": result.plan, "select": result.select},
        "limits": {"timeout": settings.timeout, "budget": settings.budget, "floor": settings.floor},
    }
    if result.output:
        data["output"] = str(result.output)
    return Answer(data, partial(_text, result), result.warnings, result.errors)


def _text(result: ProbesCommandResult, terminal: Terminal) -> list[str]:
    """Return the scope and limits, the grid, the probes that did not pass, and the totals."""
    lines = [*terminal.say(_scope(result)), *terminal.say(_limits(result))]
    if result.grid:
        lines += ["", *_grid_table(result.grid, terminal)]
    shown = [probe for probe in result.probes if probe.status != "passed" or terminal.verbose]
    for position, probe in enumerate(shown):
        # A plan has one line for each probe, so it needs no space between them.
        if position == 0 or not result.plan:
            lines.append("")
        lines += _probe_lines(probe, terminal, with_reason=not result.plan)
    counts = Counter(_label(probe) for probe in result.probes)
    totals = ", ".join(f"{count} {label}" for label, count in counts.items()) or "No probes"
    return [*lines, "", *terminal.say(f"{totals}. {coverage(result.grid)}.")]


def _scope(result: ProbesCommandResult) -> str:
    scope = (
        f"Scope: {plural(len(result.probes), 'probe')} of {plural(len(result.entry_points), 'entry point')}"
    )
    if result.select:
        scope += f" that match {', '.join(result.select)}"
    if result.plan:
        scope += ", planned only"
    return scope


def _limits(result: ProbesCommandResult) -> str:
    settings = result.settings
    durations = f"timeout {_duration(settings.timeout)}, budget {_duration(settings.budget)}"
    return f"Limits: {durations}, floor {settings.floor}"


def _duration(limit: float | None) -> str:
    if not limit:
        return "none"
    return f"{limit:g} s"


def _grid_table(cells: list[Cell], terminal: Terminal) -> list[str]:
    """Return a table with a row for each cell, which names each entry point once."""
    rows = []
    previous = None
    for cell in cells:
        entry_point = ""
        if cell.entry_point != previous:
            entry_point = previous = cell.entry_point
        category = cell.category
        if not cell.applies:
            category += " (fits no shape)"
        rows.append([entry_point, category, cell.status, str(len(cell.probes) or "")])

    def colour(column: int, text: str) -> str:
        if _HEADINGS[column] == "Status":
            return _painted(text, terminal)
        return text

    return table(_HEADINGS, rows, terminal.width, colour)


def _probe_lines(probe: ProbeResult, terminal: Terminal, with_reason: bool) -> list[str]:
    label = _label(probe)
    lines = terminal.say(f"{label} {probe.nodeid}")
    lines[0] = lines[0].replace(label, _painted(label, terminal), 1)
    if probe.observation:
        lines += terminal.say(f"  {probe.evidence_id}: {probe.observation}")
    if with_reason and probe.reason:
        lines += terminal.say(f"  {probe.reason}")
    return lines


def _label(probe: ProbeResult) -> str:
    """Return the one word that says what became of a probe."""
    return probe.disposition or probe.status


def _painted(label: str, terminal: Terminal) -> str:
    return terminal.paint(label, _COLOURS.get(label, "yellow"))
