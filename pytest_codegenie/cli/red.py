"""`codegenie red`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from functools import partial

from pytest_codegenie._util import git
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    add_select_and_timeout,
    current_project,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.errors import CheckFailedError
from pytest_codegenie.evidence.red.checking import Bench
from pytest_codegenie.evidence.red.store import NAME, Check, store_check
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.storage.locations import EVIDENCE


def register(commands: Commands) -> None:
    red = add_command(commands, "red", "see whether new tests fail without the change", run)
    red.add_argument("--base", required=True, type=words, metavar="REF", help="the commit before the change")
    add_select_and_timeout(red)


def run(options: argparse.Namespace) -> Answer:
    project = current_project()
    commit = git.resolve(project.root, options.base)
    with Scratch() as scratch:
        check = Bench(project, commit, scratch, options.timeout, show_progress).check(options.select or ())
    store_check(project.root, check, keep_others=bool(options.select))
    tests = [
        {name: value for name, value in asdict(test).items() if name != "outdated"} for test in check.tests
    ]
    data = {"base": commit, "tests": tests, "reverted": check.reverted, "steps": check.steps}
    answer = Answer(data, partial(_text, check))
    if failing := [test.nodeid for test in check.tests if not test.holds]:
        message = f"{len(failing)} of {plural(len(tests), 'test')} did not hold: {first_few(failing)}."
        answer.errors.append(CheckFailedError("NOT_RED", message))
    if not tests:
        answer.warnings.append(
            f"No linked test is new or changed since {options.base}, so nothing was shown."
        )
    elif failing and not check.reverted:
        answer.warnings.append(
            f"No production file differs from {options.base}. Name the commit before the change."
        )
    return answer


def _text(check: Check, terminal: Terminal) -> list[str]:
    if not check.tests:
        return []
    lines = terminal.say(f"Reverted to {check.base[:7]}: {terminal.names(check.reverted) or 'nothing'}")
    for test in check.tests:
        first, *rest = terminal.say(f"{test.result} {test.nodeid}")
        lines += [
            "",
            first.replace(test.result, terminal.paint(test.result, "green" if test.holds else "red"), 1),
            *rest,
        ]
        lines += terminal.say(f"  {test.reason}")
    held = f"{sum(test.holds for test in check.tests)} of {plural(len(check.tests), 'test')} held."
    return [*lines, "", *terminal.say(f"{held} The commands and their output are in {EVIDENCE}/{NAME}.")]
