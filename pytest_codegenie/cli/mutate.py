"""`codegenie mutate`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from typing import Any

from pytest_codegenie._util.words import first_few, plural, printable
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    add_select_and_timeout,
    current_project,
    positive,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.errors import CheckFailedError
from pytest_codegenie.evidence.mutation.mutating import Outcome, Request, mutate
from pytest_codegenie.evidence.mutation.store import Entry
from pytest_codegenie.reports.evidence_text import strength
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.trace.model import TracedRequirement

_MOST_SURVIVORS = 30
_COLOURS = {"sensitive": "green", "hollow": "red", "waived": "dim", "inconclusive": "yellow"}


def register(commands: Commands) -> None:
    mutate = add_command(
        commands,
        "mutate",
        "see whether each requirement's tests notice broken code",
        run,
    )
    add_select_and_timeout(mutate)
    mutate.add_argument(
        "--changed",
        type=words,
        metavar="REF",
        help="only requirements whose text, tests or code differ from REF",
    )
    mutate.add_argument(
        "--source", action="append", type=words, metavar="PATH", help="mutate only this; repeatable"
    )
    mutate.add_argument("--force", action="store_true", help="redo results that are up to date too")
    mutate.add_argument("--jobs", type=positive, metavar="N", help="mutants at a time; default: one per core")


def run(options: argparse.Namespace) -> Answer:
    source = [path.replace("\\", "/").removeprefix("./").rstrip("/") or "." for path in options.source or ()]
    request = Request(
        options.select or (), options.changed, source, options.force, options.jobs, options.timeout
    )
    outcome = mutate(current_project(), request, show_progress)
    rows = [_row(requirement, entry, outcome) for requirement, entry in outcome.requirements]
    set_aside = {test: why for _, entry in outcome.requirements for test, why in entry.set_aside.items()}
    data = {
        "requirements": rows,
        "survivors": _survivors(outcome),
        "set_aside": [{"nodeid": test, "reason": why} for test, why in set_aside.items()],
        "mutants_run": outcome.mutants_run,
        "findings": outcome.findings,
    }
    answer = Answer(data, partial(_text, data, outcome))
    if hollow := [row["key"] for row in rows if row["hollow"]]:
        message = f"{plural(len(hollow), 'hollow requirement')}: {first_few(hollow)}."
        hint = 'Assert on what the code does, or say why not with req(..., waive="reason").'
        answer.errors.append(CheckFailedError("HOLLOW", message, hint))
    elif rows and all(row["result"] == "inconclusive" for row in rows):
        answer.warnings.append("Every result is inconclusive, so nothing was shown.")
    return answer


def _row(requirement: TracedRequirement, entry: Entry, outcome: Outcome) -> dict[str, Any]:
    mutation, waiver = entry.mutation, next((waiver.reason for waiver in requirement.waivers), None)
    return (
        {"id": requirement.id, "key": requirement.key}
        | {name: value for name, value in asdict(mutation).items() if name != "outdated"}
        | {
            "result": "waived" if waiver and mutation.hollow else mutation.result,
            "hollow": mutation.hollow and not waiver,
            "waiver": waiver,
            "tests": requirement.tests,
            "mutants": entry.mutants,
            "reused": requirement.key not in outcome.redone,
        }
    )


def _survivors(outcome: Outcome) -> list[dict[str, Any]]:
    """Those that no requirement noticed come first."""
    missed_by: dict[str, list[str]] = defaultdict(list)
    noticed_by: dict[str, list[str]] = defaultdict(list)
    for requirement, entry in outcome.requirements:
        for name, effect in entry.mutants.items():
            (missed_by if effect == "survived" else noticed_by)[name].append(requirement.key)
    rows = [
        {"mutant": name, "path": survivor.path, "line": survivor.line, "diff": survivor.diff}
        | {"requirements": keys, "noticed_by": noticed_by[name]}
        for name, keys in missed_by.items()
        if (survivor := outcome.survivors.get(name))
    ]
    return sorted(rows, key=lambda row: (bool(row["noticed_by"]), row["path"], row["line"]))


def _text(data: dict[str, Any], outcome: Outcome, terminal: Terminal) -> list[str]:
    rows = data["requirements"]
    if not rows:
        return ["No requirement differs, so no mutant was run."]
    lines = []
    survivors = data["survivors"] if terminal.verbose else data["survivors"][:_MOST_SURVIVORS]
    for survivor in survivors:
        others = f"; noticed by {terminal.names(survivor['noticed_by'])}" if survivor["noticed_by"] else ""
        place = f"{survivor['path']}:{survivor['line']}"
        lines += terminal.say(f"{place} survives {terminal.names(survivor['requirements'])}{others}", "bold")
        for line in survivor["diff"].split("\n")[3:]:
            lines.append(terminal.paint(printable(line), "red" if line[0] == "-" else "green"))
    if hidden := len(data["survivors"]) - len(survivors):
        lines += terminal.say(f"and {plural(hidden, 'more survivor')}; -v shows all", "dim")
    lines += [""] if lines else []
    for test in data["set_aside"]:
        lines += terminal.say(f"Set aside {test['nodeid']}: {test['reason']}")
    lines += [""] if data["set_aside"] else []
    cells = [
        [row["key"], row["result"], strength(entry.mutation), _note(row)]
        for row, (_, entry) in zip(rows, outcome.requirements, strict=True)
    ]
    lines += table(
        ["Requirement", "Result", "Strength", "Notes"],
        cells,
        terminal.width,
        lambda column, line: terminal.paint(line, _COLOURS.get(line, "")) if column == 1 else line,
    )
    results = [row["result"] for row in rows]
    totals = ", ".join(f"{results.count(name)} {name}" for name in _COLOURS if name in results)
    reused = sum(row["reused"] for row in rows)
    work = f"Ran {plural(outcome.mutants_run, 'mutant')}" + (
        f", and reused {plural(reused, 'result')}" if reused else ""
    )
    return [*lines, "", *render_findings(outcome.findings, terminal), *terminal.say(f"{totals}. {work}.")]


def _note(row: dict[str, Any]) -> str:
    others = [
        plural(row[key], noun)
        for key, noun in (("crash_kills", "crash kill"), ("timeouts", "time-out"))
        if row[key]
    ]
    notes = [row["waiver"] if row["result"] == "waived" else row["reason"], ", ".join(others)]
    notes += ["still hollow from an earlier run"] if row["hollow"] and row["result"] != "hollow" else []
    return "; ".join(filter(None, notes))
