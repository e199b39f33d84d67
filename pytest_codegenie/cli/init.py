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
    from pytest_codegenie.agents.setup import SetupResult
    from pytest_codegenie.commands.init import InitResult
    from pytest_codegenie.commands.init.trial import Trial
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    summary = "find the markers and specs in use, and propose the configuration"
    parser = add_command(commands, "init", summary, run)
    parser.add_argument(
        "--agent",
        choices=["claude", "codex"],
        help="propose this coding agent's skill, hooks and MCP server instead",
    )
    parser.add_argument(
        "--write",
        action="store_true",
        help="add the proposal to pyproject.toml or codegenie.toml, or to the agent's files",
    )


def run(options: argparse.Namespace) -> Answer:
    """Propose a configuration for the project that holds the working folder."""
    if options.agent:
        return _set_up_agent(options)
    from pytest_codegenie.commands.init import init

    result = init(current_project(), write=options.write)
    return Answer(asdict(result), partial(_text, result))


def _set_up_agent(options: argparse.Namespace) -> Answer:
    from pytest_codegenie.agents.setup import set_up

    result = set_up(current_project(), options.agent, write=options.write)
    files = [{"file": each.file, "what": each.what, "adds": each.text} for each in result.additions]
    data = {"agent": options.agent, "files": files, "written": options.write}
    return Answer(data, partial(_agent_text, result, options), result.warnings)


def _agent_text(result: SetupResult, options: argparse.Namespace, terminal: Terminal) -> list[str]:
    lines = []
    for each in result.additions:
        if not each.text:
            lines += terminal.say(f"{each.file} has {each.what} already.")
        elif options.write:
            lines += terminal.say(f"Added {each.what} to {each.file}.")
        elif each.file.endswith(".md") and not terminal.verbose:
            lines += [*terminal.say(f"{each.file} would get {each.what}, which -v shows."), ""]
        else:
            lines += [*terminal.say(f"{each.file} would get {each.what}:"), "", *each.text.splitlines(), ""]
    if not any(each.text for each in result.additions):
        return lines
    if options.write:
        return lines + terminal.say(
            "Commit these files. Start the agent anew, and approve them when it asks."
        )
    return lines + terminal.say(f"Run `codegenie init --agent {options.agent} --write` to add these.")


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
