"""The arguments of `codegenie task`."""

from __future__ import annotations

import argparse

from pytest_codegenie.cli.commands import Commands, add_command, add_group, on_first_use, seconds, words


def register(commands: Commands) -> None:
    group = add_group(commands, "task", "deliver one change through gates that gather evidence")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        parser = add_command(group, name, summary, on_first_use(f"tasks.{name}"))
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
    add_command(group, "metrics", "rates over all tasks", on_first_use("tasks.metrics"))
