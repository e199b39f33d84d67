"""The arguments and the output of `codegenie impact`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.impact import ImpactResult

# Without -v. A comment on a pull request may have 65,536 characters.
_MOST_ROWS = 100
_MOST_REASONS = 2


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "impact", "name the requirements that a change can affect", run)
    parser.add_argument(
        "--base",
        type=words,
        metavar="REF",
        help="the git ref before the change; default: the merge base with the default branch",
    )
    parser.add_argument("--format", choices=("text", "md"), default="text", help="md suits a pull request")


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.hook.base import choose_base
    from pytest_codegenie.commands.impact import impact

    project = current_project()
    base = options.base or choose_base(project.root, None, "").commit[:10]
    result = impact(project, base)
    data = {
        "requirements": result.requirements,
        "untraced": result.untraced,
        "total": result.total,
        "everything": result.everything,
    }
    answer = Answer(data, partial(_text, result, base), result.warnings)
    if options.format == "md":
        answer.content = _markdown(result, base, options.verbose).encode(errors="backslashreplace")
    return answer


def _headline(result: ImpactResult, base: str) -> str:
    total = plural(result.total, "requirement")
    if result.everything:
        return f"The change since {base} can affect all {total}: {result.everything}."
    return f"The change since {base} can affect {len(result.requirements)} of {total}."


def _rows(result: ImpactResult, verbose: bool) -> list[list[str]]:
    """Return the key, the title and the reasons of each requirement, without the reason that all share."""
    rows = []
    for requirement in result.requirements:
        reasons = [reason for reason in requirement.because if reason != result.everything]
        if reasons:
            shown = _at_most(_MOST_REASONS, reasons, verbose)
            rows.append([requirement.key, requirement.title, "\n".join(shown)])
    return rows


def _untraced(result: ImpactResult, verbose: bool) -> list[str]:
    places = [f"{each.path}:{each.line} {each.function}".strip() for each in result.untraced]
    return _at_most(_MOST_ROWS, places, verbose)


def _at_most(limit: int, lines: list[str], verbose: bool) -> list[str]:
    if verbose or len(lines) <= limit:
        return lines
    return [*lines[:limit], f"and {len(lines) - limit} more"]


def _text(result: ImpactResult, base: str, terminal: Terminal) -> list[str]:
    lines = []
    rows = [[key, f"{title}\n{reasons}".strip()] for key, title, reasons in _rows(result, terminal.verbose)]
    if rows:
        lines += [*table(["Requirement", "Because"], rows, terminal.width), ""]
    if result.untraced:
        lines += terminal.say("Changed, and run by no requirement's tests:", "yellow")
        for place in _untraced(result, terminal.verbose):
            lines += terminal.say(f"  {place}")
        lines.append("")
    return lines + terminal.say(_headline(result, base))


def _markdown(result: ImpactResult, base: str, verbose: bool) -> str:
    from pytest_codegenie.reports import markdown
    from pytest_codegenie.reports.markdown import text

    lines = ["## Requirements that this change can affect", "", text(_headline(result, base))]
    rows = _rows(result, verbose)
    if rows:
        shown = rows
        if not verbose:
            shown = rows[:_MOST_ROWS]
        cells = [[text(cell) for cell in row] for row in shown]
        lines += [line.rstrip("\n") for line in markdown.table(["Requirement", "Title", "Because"], cells)]
        if len(shown) < len(rows):
            lines += ["", f"And {len(rows) - len(shown)} more."]
    if result.untraced:
        lines += ["", "### Changed, and run by no requirement's tests", ""]
        lines += [f"- {text(place)}" for place in _untraced(result, verbose)]
    for warning in result.warnings:
        lines += ["", text(warning)]
    return "\n".join([*lines, ""])
