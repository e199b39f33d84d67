"""`codegenie task`: its arguments, and its results as text and JSON."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.words import percent, plural
from pytest_codegenie.cli.arguments import Commands, add_command, add_group, current_project, seconds, words
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.tasks import DEFAULT_LEASE_SECONDS, DEFAULT_TIMEOUT_SECONDS

if TYPE_CHECKING:
    from pytest_codegenie.commands.task import AdvanceResult, MetricsResult, TaskResult, TaskStatusResult
    from pytest_codegenie.reports.terminal import Terminal

_MOST_TESTS = 10


def register(commands: Commands) -> None:
    """Declare `task` and its subcommands."""
    group = add_group(commands, "task", "deliver one change through gates that gather evidence")

    def add(name: str, summary: str, run: Callable[[argparse.Namespace], Answer]) -> argparse.ArgumentParser:
        parser = add_command(group, name, summary, run)
        parser.add_argument("id", metavar="ID")
        return parser

    start = add("start", "claim a task", run_start)
    start.add_argument(
        "--base", required=True, type=words, metavar="REF", help="the commit before the change"
    )
    start.add_argument(
        "--select", required=True, action="append", type=words, metavar="GLOB", help="its requirements"
    )
    start.add_argument("--owner", required=True, type=words, metavar="NAME")
    start.add_argument(
        "--lease", type=seconds, default=DEFAULT_LEASE_SECONDS, metavar="SECONDS", help="default: 8 hours"
    )

    advance = add("advance", "gather the next gate's evidence, and take one step", run_advance)
    advance.add_argument(
        "--all", action="store_true", help="go on until a gate stays shut or a review is due"
    )
    advance.add_argument(
        "--timeout",
        type=seconds,
        default=DEFAULT_TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="for one test; default: %(default)s",
    )

    review = add("review", "record a review by someone other than the owner", run_review)
    review.add_argument("--stage", required=True, choices=("spec", "quality"))
    review.add_argument("--verdict", required=True, choices=("pass", "fail", "uncertain"))
    review.add_argument("--by", required=True, type=words, metavar="NAME")
    review.add_argument("--note", default="", metavar="TEXT")

    excuse = add("excuse", "record why the new code may fail the base's version of a test", run_excuse)
    excuse.add_argument("tests", nargs="+", type=words, metavar="TEST", help="a node ID, a file or a glob")
    excuse.add_argument("--reason", required=True, type=words, metavar="TEXT")

    disprove = add("disprove", "record a repair hypothesis that proved wrong", run_disprove)
    disprove.add_argument("hypothesis", type=words, metavar="HYPOTHESIS")
    replan = add("replan", "record a new plan, after hypotheses were disproved", run_replan)
    replan.add_argument("plan", type=words, metavar="PLAN")
    for parser in (advance, excuse, disprove, replan):
        parser.add_argument(
            "--owner", type=words, metavar="NAME", help="refuse unless this name holds the claim"
        )

    add("status", "show where a task stands against the working tree", run_status)
    bundle = add("bundle", "write a task's evidence as JSON and Markdown", run_bundle)
    bundle.add_argument("--output", type=words, metavar="FOLDER", help="default: .codegenie/evidence/bundles")
    add_command(group, "metrics", "rates over all tasks", run_metrics)


def run_start(options: argparse.Namespace) -> Answer:
    """Claim the task, and answer with its state."""
    from pytest_codegenie.commands.task import start

    result = start(
        current_project(),
        options.id,
        base=options.base,
        select=options.select,
        owner=options.owner,
        lease=options.lease,
    )
    return _state_answer(result)


def run_advance(options: argparse.Namespace) -> Answer:
    """Try the next gate, or all of them, and answer with the task's state."""
    from pytest_codegenie.commands.task import advance

    result = advance(
        current_project(),
        options.id,
        owner=options.owner,
        all_gates=options.all,
        timeout=options.timeout,
        progress=show_progress,
    )
    data = asdict(result.task) | {"gates": result.gates}
    return Answer(data, partial(_advance_text, result, options.all), result.warnings, result.errors)


def run_excuse(options: argparse.Namespace) -> Answer:
    """Record the reason, and answer with the task's state."""
    from pytest_codegenie.commands.task import excuse

    return _state_answer(
        excuse(current_project(), options.id, options.tests, reason=options.reason, owner=options.owner)
    )


def run_review(options: argparse.Namespace) -> Answer:
    """Record the review, and answer with the task's state."""
    from pytest_codegenie.commands.task import review

    result = review(
        current_project(),
        options.id,
        stage=options.stage,
        verdict=options.verdict,
        by=options.by,
        note=options.note,
    )
    return _state_answer(result)


def run_disprove(options: argparse.Namespace) -> Answer:
    """Record the hypothesis, and answer with the task's state."""
    from pytest_codegenie.commands.task import disprove

    return _state_answer(disprove(current_project(), options.id, options.hypothesis, owner=options.owner))


def run_replan(options: argparse.Namespace) -> Answer:
    """Record the plan, and answer with the task's state."""
    from pytest_codegenie.commands.task import replan

    return _state_answer(replan(current_project(), options.id, options.plan, owner=options.owner))


def run_status(options: argparse.Namespace) -> Answer:
    """Answer with the task's state: its gates as text, and its events as JSON."""
    from pytest_codegenie.commands.task import status

    result = status(current_project(), options.id)
    data = asdict(result.task) | {"gates": result.gates, "events": result.events}
    return Answer(data, partial(_status_text, result), result.warnings)


def run_bundle(options: argparse.Namespace) -> Answer:
    """Write the bundle, and answer with it and its files."""
    from pytest_codegenie.commands.task import bundle

    output = None
    if options.output:
        output = Path(options.output).resolve()
    result = bundle(current_project(), options.id, output=output)
    data = asdict(result.bundle) | {"files": [str(file) for file in result.files]}
    written = "\n".join(f"Wrote {relative(file, Path.cwd())}" for file in result.files)
    return Answer(data, lambda terminal: terminal.say(written), errors=result.errors)


def run_metrics(options: argparse.Namespace) -> Answer:
    """Answer with the rates over all tasks."""
    from pytest_codegenie.commands.task import metrics

    result = metrics(current_project())
    return Answer(dict(result.rates), partial(_metrics_text, result))


def _state_answer(result: TaskResult) -> Answer:
    return Answer(asdict(result.task), partial(_state_text, result), result.warnings, result.errors)


def _state_text(result: TaskResult, terminal: Terminal) -> list[str]:
    """Return a sentence on where the task is. An error already says what to do next."""
    sentence = f"{result.task.id} is {result.task.state}."
    if not result.errors:
        sentence += f" {result.task.next}"
    return [*_old_test_lines(result, terminal), *terminal.say(sentence)]


def _advance_text(result: AdvanceResult, lists_gates: bool, terminal: Terminal) -> list[str]:
    lines = []
    if lists_gates and result.gates:
        rows = []
        for each in result.gates:
            # The error says why a gate failed.
            rows.append([each.gate, each.evidence, "" if each.evidence == "failed" else each.details])
        lines = [*table(["Gate", "Evidence", "Details"], rows, terminal.width), ""]
    return lines + _state_text(result, terminal)


def _old_test_lines(result: TaskResult, terminal: Terminal) -> list[str]:
    """Return the base's tests that the new code fails, under the reason that each was given."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for failure in result.task.old_test_failures:
        heading = "No reason is recorded."
        if failure.reason:
            heading = f"{failure.by} says why: {failure.reason}"
        elif failure.lapsed_reason:
            heading = (
                f'The reason "{failure.lapsed_reason}" has lapsed, since the failure or the tests changed.'
            )
        by_reason[heading].append(failure.description)
    lines = []
    for heading, tests in by_reason.items():
        lines += terminal.say(
            f"The new code fails the base's version of {plural(len(tests), 'test')}. {heading}", "yellow"
        )
        shown = tests if terminal.verbose else tests[:_MOST_TESTS]
        for test in shown:
            lines += terminal.say(f"  {test}")
        if len(shown) < len(tests):
            lines += terminal.say(f"  and {len(tests) - len(shown)} more, which -v shows")
        lines.append("")
    return lines


def _status_text(result: TaskStatusResult, terminal: Terminal) -> list[str]:
    task = result.task
    claim = (
        f"Owner {task.owner} until {task.lease_ends}, base {task.base_commit[:7]}, {', '.join(task.select)}"
    )
    rows = [[each.gate, each.evidence, each.details, each.at or ""] for each in result.gates]
    return [
        *terminal.say(f"{task.id} is {task.state}", "bold"),
        *terminal.say(claim),
        "",
        *table(["Gate", "Evidence", "Details", "At"], rows, terminal.width),
        "",
        *_old_test_lines(result, terminal),
        *terminal.say(task.next),
    ]


def _metrics_text(result: MetricsResult, terminal: Terminal) -> list[str]:
    rows = []
    for name, rate in result.rates.items():
        percentage = "no data"
        if rate.of:
            percentage = f"{percent(rate.count, rate.of):g}%"
        rows.append([name.replace("_", " "), percentage, f"{rate.count} of {rate.of}"])
    return table(["Metric", "Rate", "Count"], rows, terminal.width)
