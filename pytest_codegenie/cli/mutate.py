"""The arguments and the output of `codegenie mutate`."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    add_select_and_timeout,
    current_project,
    positive,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.evidence_text import strength
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.mutate import MutatedRequirement, MutateResult, SurvivingMutant

# Without -v: about this many survivors in all, and for each hollow requirement at least a few.
_MAX_SURVIVORS = 30
_FEW_SURVIVORS = 3
_DIFF_HEADER_LINES = 3
_COLOURS = {"sensitive": "green", "hollow": "red", "waived": "dim", "inconclusive": "yellow"}
_HEADINGS = ["Requirement", "Result", "Strength", "Notes"]


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "mutate", "see whether each requirement's tests notice broken code", run)
    add_select_and_timeout(parser)
    parser.add_argument(
        "--changed",
        type=words,
        metavar="REF",
        help="only requirements whose text, tests or code differ from REF",
    )
    parser.add_argument(
        "--source", action="append", type=words, metavar="PATH", help="mutate only this; repeatable"
    )
    parser.add_argument("--force", action="store_true", help="redo results that are up to date too")
    parser.add_argument("--jobs", type=positive, metavar="N", help="mutants at a time; default: one per core")


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.mutate import mutate

    result = mutate(
        current_project(),
        select=options.select or (),
        changed=options.changed,
        source=options.source or (),
        force=options.force,
        jobs=options.jobs,
        timeout=options.timeout,
        progress=show_progress,
    )
    data = {
        "requirements": [_requirement_data(requirement) for requirement in result.requirements],
        "survivors": result.survivors,
        "set_aside": [{"nodeid": nodeid, "reason": reason} for nodeid, reason in result.set_aside.items()],
        "not_rewritten": result.not_rewritten,
        "mutants_run": result.mutants_run,
        "findings": result.findings,
    }
    return Answer(data, partial(_text, result), result.warnings, result.errors)


def _requirement_data(requirement: MutatedRequirement) -> dict[str, Any]:
    """Return a requirement as one flat JSON object."""
    measured = asdict(requirement.mutation)
    # The command has just brought it up to date.
    del measured["outdated"]
    return {
        "id": requirement.id,
        "key": requirement.key,
        **measured,
        "result": requirement.result,
        "hollow": requirement.hollow,
        "waiver": requirement.waiver,
        "tests": requirement.tests,
        "mutants": requirement.mutants,
        "reused": requirement.reused,
        "surviving": requirement.surviving,
    }


def _text(result: MutateResult, terminal: Terminal) -> list[str]:
    """Return the survivors, what was left out, the table of results, and the totals."""
    if not result.requirements:
        return ["No requirement differs, so no mutant was run."]
    lines = _survivor_lines(result, terminal)
    for nodeid, reason in result.set_aside.items():
        lines += terminal.say(f"Set aside {nodeid}: {reason}")
    for each in result.not_rewritten:
        lines += terminal.say(f"Did not mutate {each.function} in {each.path}: {each.reason}")
    if result.set_aside or result.not_rewritten:
        lines.append("")
    lines += [*_results_table(result.requirements, terminal), ""]
    lines += render_findings(result.findings, terminal)
    lines += terminal.say(_totals(result))
    return lines


def _survivor_lines(result: MutateResult, terminal: Terminal) -> list[str]:
    """Return the survivors under their requirements, and how many are not shown."""
    survivors = {survivor.mutant: survivor for survivor in result.survivors}
    lines = []
    shown: set[str] = set()
    for requirement, names in _choose_survivors(result.requirements, terminal.verbose):
        count = plural(len(requirement.surviving), "survivor")
        heading = f"{requirement.key} is {requirement.result}, with {count}:"
        lines += terminal.say(heading, _COLOURS[requirement.result])
        for name in names:
            lines += _diff_lines(survivors[name], terminal)
        lines.append("")
        shown.update(names)
    hidden = len(survivors) - len(shown)
    if hidden:
        lines += [*terminal.say(f"and {plural(hidden, 'more survivor')}; -v shows all", "dim"), ""]
    return lines


def _choose_survivors(
    requirements: list[MutatedRequirement], verbose: bool
) -> Iterator[tuple[MutatedRequirement, list[str]]]:
    """Yield each requirement, hollow ones first, with the survivors to show under it."""
    with_survivors = [requirement for requirement in requirements if requirement.surviving]
    share = max(_MAX_SURVIVORS // max(len(with_survivors), 1), _FEW_SURVIVORS)
    shown: set[str] = set()
    for requirement in sorted(with_survivors, key=lambda each: not each.hollow):
        # A survivor is shown once, unless a hollow requirement would lose its most specific ones by that.
        own = []
        if requirement.hollow:
            own = requirement.surviving[:_FEW_SURVIVORS]
        names = own + [name for name in requirement.surviving[len(own) :] if name not in shown]
        if not verbose:
            room = min(share, _MAX_SURVIVORS - len(shown))
            names = names[: max(room, len(own))]
        if names:
            shown.update(names)
            yield requirement, names


def _diff_lines(survivor: SurvivingMutant, terminal: Terminal) -> list[str]:
    """Return one survivor's place and edit."""
    heading = f"{survivor.path}:{survivor.line} survives {terminal.names(survivor.requirements)}"
    if survivor.noticed_by:
        heading += f"; noticed by {terminal.names(survivor.noticed_by)}"
    lines = terminal.say(heading, "bold")
    for line in survivor.diff.split("\n")[_DIFF_HEADER_LINES:]:
        lines.append(terminal.paint(printable(line), "red" if line.startswith("-") else "green"))
    return lines


def _results_table(requirements: list[MutatedRequirement], terminal: Terminal) -> list[str]:
    def colour(column: int, text: str) -> str:
        if _HEADINGS[column] == "Result":
            return terminal.paint(text, _COLOURS.get(text, ""))
        return text

    rows = [[each.key, each.result, strength(each.mutation), _notes(each)] for each in requirements]
    return table(_HEADINGS, rows, terminal.width, colour)


def _notes(requirement: MutatedRequirement) -> str:
    """Return the reason for a result, and the kills that its strength does not count."""
    mutation = requirement.mutation
    notes = []
    if requirement.result == "waived" and requirement.waiver:
        notes.append(requirement.waiver)
    elif mutation.reason:
        notes.append(mutation.reason)
    other_kills = []
    if mutation.crash_kills:
        other_kills.append(plural(mutation.crash_kills, "crash kill"))
    if mutation.timeouts:
        other_kills.append(plural(mutation.timeouts, "time-out"))
    if other_kills:
        notes.append(", ".join(other_kills))
    if requirement.hollow and requirement.result != "hollow":
        notes.append("still hollow from an earlier run")
    return "; ".join(notes)


def _totals(result: MutateResult) -> str:
    counts = Counter(requirement.result for requirement in result.requirements)
    totals = ", ".join(f"{counts[name]} {name}" for name in _COLOURS if counts[name])
    work = f"Ran {plural(result.mutants_run, 'mutant')}"
    reused = sum(requirement.reused for requirement in result.requirements)
    if reused:
        work += f", and reused {plural(reused, 'result')}"
    return f"{totals}. {work}."
