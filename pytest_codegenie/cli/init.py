"""The arguments and the text of `codegenie init`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer

if TYPE_CHECKING:
    from pytest_codegenie.commands.init import InitResult
    from pytest_codegenie.commands.init.trial import Trial
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    summary = "find the markers and specs in use, and propose the configuration"
    parser = add_command(commands, "init", summary, run)
    parser.add_argument(
        "--write", action="store_true", help="add the proposal to pyproject.toml or codegenie.toml"
    )


def run(options: argparse.Namespace) -> Answer:
    """Propose a configuration for the project that holds the working folder."""
    from pytest_codegenie.commands.init import init

    result = init(current_project(), write=options.write)
    return Answer(asdict(result), partial(_text, result))


def _text(result: InitResult, terminal: Terminal) -> list[str]:
    markers = [f"{name} ({plural(count, 'ID')})" for name, count in result.markers.items()]
    lines = terminal.say(f"Markers in use: {', '.join(markers) or 'none yet'}")
    lines += terminal.say(f"Specs: {terminal.names(result.spec_files) or 'none found'}")
    if result.trial and result.without_config:
        lines += terminal.say(f"With these settings: {_in_words(result.trial)}")
        lines += terminal.say(f"With none: {_in_words(result.without_config)}")
    by_reason = defaultdict(list)
    for name, reason in result.reasons.items():
        by_reason[reason].append(name)
    for reason, names in by_reason.items():
        lines += terminal.say(f"Left out {terminal.names(names)}: {reason.rstrip('.')}.", "yellow")
    if result.undefined_ids:
        undefined = terminal.names(result.undefined_ids)
        lines += terminal.say(f"Marked, but defined nowhere: {undefined}", "yellow")
    if result.ambiguous_ids:
        ambiguous = terminal.names(result.ambiguous_ids)
        advice = "Give each folder of tests its spec in test_specs."
        lines += terminal.say(f"Marked, but defined in several specs: {ambiguous}. {advice}", "yellow")
    if result.findings:
        first = result.findings[0]
        count = plural(len(result.findings), "error")
        lines += terminal.say(f"The specs have {count}. The first is {first.source}: {first.message}", "red")
    if result.spec_files and not result.config["specs"]:
        lines += terminal.say("An empty `specs` reads the usual places, and no other choice did better.")
    if result.spec_files:
        lines += terminal.say('To gate CI once the matrix is whole, add `require = "checked"`.')
    if result.written:
        lines += terminal.say(f"Wrote {result.file}. Now run `pytest --req-matrix`.")
    else:
        lines += terminal.say(f"Put this in {result.file}, or run `codegenie init --write`:")
    return [*lines, "", *printable(result.toml).splitlines()]


def _in_words(trial: Trial) -> str:
    parts = [plural(trial.requirements, "requirement")]
    if trial.marked:
        parts.append(f"{trial.resolved} of {plural(trial.marked, 'marked ID')} resolved")
    return ", ".join([*parts, plural(trial.errors, "error")])
