"""`codegenie task`."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pytest_codegenie._util.files import relative, write_file
from pytest_codegenie._util.words import percent
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    add_group,
    current_project,
    seconds,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.storage.locations import evidence_folder
from pytest_codegenie.tasks import metrics as task_metrics
from pytest_codegenie.tasks.bundle import as_markdown, bundle_of, in_words
from pytest_codegenie.tasks.log import transaction
from pytest_codegenie.tasks.task import GATES
from pytest_codegenie.tasks.ties import is_bundle
from pytest_codegenie.tasks.workflow import Standing, Workflow, timestamp


def register(commands: Commands) -> None:
    group = add_group(commands, "task", "deliver one change through gates that gather evidence")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        parser = add_command(group, name, summary, globals()[name])
        parser.add_argument("id", metavar="ID")
        return parser

    start = add("start", "claim a task")
    start.add_argument(
        "--base", required=True, type=words, metavar="REF", help="the commit before the change"
    )
    start.add_argument(
        "--select", required=True, action="append", type=words, metavar="GLOB", help="its requirements"
    )
    start.add_argument("--owner", required=True, type=words, metavar="NAME")
    start.add_argument("--lease", type=seconds, default=8 * 3600, metavar="SECONDS", help="default: 8 hours")

    advance = add("advance", "gather the next gate's evidence, and take one step")
    advance.add_argument(
        "--timeout", type=seconds, default=300, metavar="SECONDS", help="for one test; default: 300"
    )

    review = add("review", "record a review by someone other than the owner")
    review.add_argument("--stage", required=True, choices=("spec", "quality"))
    review.add_argument("--verdict", required=True, choices=("pass", "fail", "uncertain"))
    review.add_argument("--by", required=True, type=words, metavar="NAME")
    review.add_argument("--note", default="", metavar="TEXT")

    disprove = add("disprove", "record a repair hypothesis that proved wrong")
    disprove.add_argument("hypothesis", type=words, metavar="HYPOTHESIS")
    replan = add("replan", "record a new plan, after hypotheses were disproved")
    replan.add_argument("plan", type=words, metavar="PLAN")
    for parser in (advance, disprove, replan):
        parser.add_argument(
            "--owner", type=words, metavar="NAME", help="refuse unless this name holds the claim"
        )

    add("status", "show where a task stands against the working tree")
    bundle = add("bundle", "write a task's evidence as JSON and Markdown")
    bundle.add_argument("--output", type=words, metavar="FOLDER", help="default: .codegenie/evidence/bundles")
    add_command(group, "metrics", "rates over all tasks", metrics)


def start(options: argparse.Namespace) -> Answer:
    return _after(
        options, lambda flow: flow.start(options.base, options.select, options.owner, options.lease)
    )


def advance(options: argparse.Namespace) -> Answer:
    return _after(options, lambda flow: flow.advance(options.owner, options.timeout, show_progress))


def review(options: argparse.Namespace) -> Answer:
    return _after(options, lambda flow: flow.review(options.stage, options.verdict, options.by, options.note))


def disprove(options: argparse.Namespace) -> Answer:
    return _after(options, lambda flow: flow.disprove(options.hypothesis, options.owner))


def replan(options: argparse.Namespace) -> Answer:
    return _after(options, lambda flow: flow.replan(options.plan, options.owner))


def status(options: argparse.Namespace) -> Answer:
    standing = Workflow(current_project(), options.id).standing()
    answer = _answer(standing)
    answer.text = partial(_status_text, standing)
    answer.data["events"] = [
        {"at": timestamp(event.at), "kind": event.kind}
        | {
            key: value
            for key, value in event.details.items()
            if isinstance(value, str | bool) and key != "tie"
        }
        for event in standing.task.events
    ]
    return answer


def bundle(options: argparse.Namespace) -> Answer:
    project = current_project()
    flow = Workflow(project, options.id)
    standing = flow.standing()
    data = bundle_of(standing)
    folder = Path(options.output).resolve() if options.output else evidence_folder(project.root) / "bundles"
    contents = {
        folder / f"{options.id}.json": json.dumps(data, indent=2) + "\n",
        folder / f"{options.id}.md": "".join(as_markdown(data)),
    }
    for file in contents:
        if os.path.lexists(file) and not is_bundle(file):
            raise UsageError(
                f"The bundle would overwrite {file}, which is no bundle.", "Give another --output."
            )
    # First, so that the bundle never counts as an edit of the tree.
    flow.record("bundled", files=[relative(file.resolve(), project.root.resolve()) for file in contents])
    for file, content in contents.items():
        write_file(file, content.encode(errors="backslashreplace"))
    lines = [f"Wrote {relative(file, Path.cwd())}" for file in contents]
    answer = Answer(
        data | {"files": list(map(str, contents))}, lambda terminal: terminal.say("\n".join(lines))
    )
    if standing.state != "READY_FOR_TEST":
        message = f"{options.id} is {standing.state}, and the bundle says so."
        answer.errors.append(CheckFailedError("NOT_DELIVERED", message, standing.next_step))
    return answer


def metrics(options: argparse.Namespace) -> Answer:
    with transaction(current_project().root) as log:
        rates = task_metrics.metrics(log.events())
    rows = [
        [
            name.replace("_", " "),
            f"{percent(r.count, r.of):g}%" if r.of else "no data",
            f"{r.count} of {r.of}",
        ]
        for name, r in rates.items()
    ]
    return Answer(dict(rates), lambda terminal: table(["Metric", "Rate", "Count"], rows, terminal.width))


def _after(options: argparse.Namespace, act: Callable[[Workflow], None]) -> Answer:
    """A refusal also says where the task stands."""
    flow = Workflow(current_project(), options.id)
    errors: list[CodegenieError] = []
    try:
        act(flow)
    except CheckFailedError as error:
        errors.append(error)
    answer = _answer(standing := flow.standing())
    answer.warnings[:0], answer.errors = flow.warnings, errors
    sentence = f"{options.id} is {standing.state}. {'' if errors else standing.next_step}"
    answer.text = lambda terminal: terminal.say(sentence.strip())
    return answer


def _answer(standing: Standing) -> Answer:
    task = standing.task
    data = {
        "id": task.id,
        "state": standing.state,
        "owner": task.owner,
        "lease_ends": timestamp(task.lease_ends),
        "base_commit": task.base,
        "select": task.select,
        "stale": standing.stale,
        "earlier_failures": task.evidence.get("BASELINE_VERIFIED", {}).get("earlier_failures", []),
        "disproved_hypotheses": task.hypotheses,
        "next": standing.next_step,
    }
    return Answer(data, warnings=[standing.why_stale] if standing.stale else [])


def _status_text(standing: Standing, terminal: Terminal) -> list[str]:
    task = standing.task
    problems = {details["gate"]: details["problem"] for details in task.details("gate")}
    rows = []
    for gate in GATES:
        details = task.evidence.get(gate, {})
        word = (
            "stale"
            if gate in standing.stale
            else "passed"
            if details
            else "failed"
            if problems.get(gate)
            else ""
        )
        counts = in_words(details.get("counts", {}))
        reviewed = f"{details['stage']} review by {details['by']}" if "by" in details else ""
        rows.append([gate, word, problems[gate] if word == "failed" else counts or reviewed])
    facts = (
        f"Owner {task.owner} until {timestamp(task.lease_ends)}, base {task.base[:7]}, "
        f"{', '.join(task.select)}"
    )
    return [
        *terminal.say(f"{task.id} is {standing.state}", "bold"),
        *terminal.say(facts),
        "",
        *table(["Gate", "Evidence", "Details"], rows, terminal.width),
        "",
        *terminal.say(standing.next_step),
    ]
