"""The arguments and the output of `codegenie show`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, add_spec_argument, current_project, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.evidence_text import describe_attestation, describe_mutation
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.wrapping import wrap

if TYPE_CHECKING:
    from pytest_codegenie.commands.last_result import LastResult
    from pytest_codegenie.commands.show import Relative, ShownRequirement

_MOST_ITEMS = 10
_LABEL_WIDTH = 10
_SECONDS_IN = {"day": 86_400, "hour": 3_600, "minute": 60}
_COLOURS = {"verified": "green", "failed": "red"}


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "show", "show all that is known of a requirement; runs no test", run)
    parser.add_argument("id", type=words, metavar="ID", help="as a marker would write it")
    add_spec_argument(parser)


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.show import show

    result = show(current_project(), options.id, paths=options.spec or (), base=Path.cwd())
    return Answer({"requirements": result.requirements}, partial(_text, result.requirements), result.warnings)


def _text(requirements: list[ShownRequirement], terminal: Terminal) -> list[str]:
    lines: list[str] = []
    for shown in requirements:
        lines += ["", *_heading(shown, terminal), ""]
        colour = "yellow"
        if shown.result is not None and shown.result.current:
            colour = _COLOURS.get(shown.result.verdict, colour)
        lines += _section("Result", _result(shown.result), terminal, colour)
        sections: dict[str, list[str]] = {
            "Status": _status(shown),
            "Level": [shown.level],
            "Methods": [", ".join(shown.methods)],
            "Fields": [f"{key}: {terminal.brief(value)}" for key, value in shown.attributes.items()],
            "Aliases": _cut(shown.aliases, terminal),
            "Parents": _relatives(shown.parents, terminal),
            "Children": _relatives(shown.children, terminal),
            "Cases": _relatives(shown.cases, terminal),
            "Tests": _tests(shown, terminal),
            "Attested": _cut(
                [
                    describe_attestation(each, shown.key, shown.methods)
                    for each in reversed(shown.attestations)
                ],
                terminal,
            ),
            "Lock": _lock(shown),
            "Mutation": [describe_mutation(shown.mutation)] if shown.mutation else [],
            "Waivers": _cut([f"{waiver.reason} ({waiver.source})" for waiver in shown.waivers], terminal),
            "Code": _code(shown, terminal),
        }
        for label, items in sections.items():
            lines += _section(label, items, terminal)
    return lines[1:]


def _heading(shown: ShownRequirement, terminal: Terminal) -> list[str]:
    lines = terminal.say(f"{shown.key} ({shown.source})", "bold")
    # A title that was made of the text's first words would only repeat them.
    title = shown.title.rstrip(".…")
    if title != shown.id and not " ".join(shown.text.split()).startswith(title):
        lines += terminal.say(shown.title, "bold")
    if shown.text:
        lines += wrap(shown.text, terminal.width)
    return lines


def _section(label: str, items: list[str], terminal: Terminal, colour: str = "") -> list[str]:
    """Return the items beside their label. The first one gets the colour."""
    lines = []
    for item in items:
        for line in wrap(item, terminal.width - _LABEL_WIDTH, hang=2, terminal_width=terminal.width):
            lines.append(terminal.paint(label.ljust(_LABEL_WIDTH), "bold") + terminal.paint(line, colour))
            label = ""
        colour = ""
    return lines


def _cut(items: list[str], terminal: Terminal) -> list[str]:
    if terminal.verbose or len(items) <= _MOST_ITEMS + 1:
        return items
    return [*items[:_MOST_ITEMS], f"and {len(items) - _MOST_ITEMS} more; -v lists them"]


def _result(result: LastResult | None) -> list[str]:
    if result is None:
        return ["none is known. Run `pytest --req-matrix`."]
    words = f"{result.verdict} {_age(result.age_seconds)}"
    if result.checked is not None and result.verdict == "verified":
        words += ", and checked" if result.checked else ", but not checked"
    if result.trace:
        words += f", in {result.trace}"
    if result.current:
        return [words, *result.reasons]
    return [f"out of date; it was {words}", *result.outdated, *(f"then: {why}" for why in result.reasons)]


def _age(seconds: int) -> str:
    for unit, length in _SECONDS_IN.items():
        if seconds >= length:
            return f"{plural(seconds // length, unit)} ago"
    return f"{plural(seconds, 'second')} ago"


def _status(shown: ShownRequirement) -> list[str]:
    if shown.status_reason:
        return [f"{shown.status}: {shown.status_reason}"]
    return [shown.status]


def _relatives(relatives: list[Relative], terminal: Terminal) -> list[str]:
    items = []
    for each in relatives:
        title = terminal.brief(each.title).removeprefix(each.key)
        items.append(" ".join(f"{each.key} {title} ({each.source or 'in no spec'})".split()))
    return _cut(items, terminal)


def _tests(shown: ShownRequirement, terminal: Terminal) -> list[str]:
    items = []
    # What did not pass comes first, so that it is never cut.
    for test in sorted(shown.tests, key=lambda test: test.outcome == "passed"):
        if test.outcome is None:
            items.append(test.nodeid)
        elif shown.tests_from_source:
            items.append(f"{test.nodeid} (then: {test.outcome})")
        else:
            items.append(f"{test.nodeid} {test.outcome}")
    if not shown.tests_from_source:
        return _cut(items, terminal) or ["none"]
    heading = f"{plural(len(items), 'test')} by the source; only a run is certain"
    return [heading, *_cut(items, terminal), *_cut(shown.uncertain, terminal)]


def _lock(shown: ShownRequirement) -> list[str]:
    if shown.lock is None:
        return []
    if shown.lock == "missing":
        return ["it is not in the lock file"]
    if shown.lock == "changed":
        return shown.lock_changes
    if shown.locked_by:
        return [f"it is as {shown.locked_by} locked it on {shown.locked_at[:10]}"]
    return ["it is as it was locked"]


def _code(shown: ShownRequirement, terminal: Terminal) -> list[str]:
    if shown.code is None:
        return ["not recorded. Run `pytest --req-code`."]
    if not shown.code:
        return ["the map has no function that its tests run"]
    items = []
    for each in shown.code:
        items.append(f"{each.path}:{each.line} {each.function}{' (out of date)' if each.outdated else ''}")
    return [
        f"its tests run {plural(len(items), 'function')}, the most specific first",
        *_cut(items, terminal),
    ]
