"""The arguments and the text of `codegenie specs`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.specs import SpecsResult
    from pytest_codegenie.specs.accounting.model import Decision
    from pytest_codegenie.specs.model import Catalog


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "specs", "list the requirements, cases and findings of the specs", run)
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="file, folder or glob; default: the project's specs"
    )
    parser.add_argument(
        "--explain",
        nargs="?",
        const="",
        metavar="ID|FILE",
        help="say what was decided about each file and ID, or about this one, and by which rule",
    )


def run(options: argparse.Namespace) -> Answer:
    """Read the specs, with paths that start at the working folder."""
    from pytest_codegenie.commands.specs import specs

    result = specs(current_project(), paths=options.paths, base=Path.cwd(), explain=options.explain)
    data = dict(vars(result.catalog))
    text = partial(_text, result)
    if options.explain is not None:
        data["decisions"] = [_decision_data(decision) for decision in result.decisions]
        text = partial(_explanation, result)
    return Answer(data, text, warnings=result.warnings, errors=result.errors)


def _decision_data(decision: Decision) -> dict[str, object]:
    return {
        "kind": decision.kind,
        "name": decision.name,
        "source": decision.source,
        "outcome": decision.outcome,
        "rule": decision.rule.value,
        "reason": decision.reason,
    }


def _explanation(result: SpecsResult, terminal: Terminal) -> list[str]:
    """Return a table of the decisions, then the findings that came of them."""
    rows = []
    for decision in result.decisions:
        if decision.kind == "file":
            place, name = decision.name, "(the file)"
        else:
            place, name = str(decision.source), decision.name
        rows.append([place, name, decision.outcome, decision.rule.value, decision.reason])
    lines = []
    if rows:
        lines += [*table(["Place", "ID", "Decision", "Rule", "Why"], rows, terminal.width), ""]
    places = {decision.source for decision in result.decisions if decision.outcome == "reported"}
    findings = [finding for finding in result.catalog.findings if finding.source in places]
    if findings:
        lines += [*render_findings(findings, terminal), ""]
    return [*lines, _totals(result)]


def _text(result: SpecsResult, terminal: Terminal) -> list[str]:
    catalog = result.catalog
    lines = []
    if catalog.requirements:
        lines += [*_requirements_table(catalog, terminal.width), ""]
    if catalog.cases:
        lines += [*_cases_table(catalog, terminal.width), ""]
    if catalog.findings:
        lines += [*render_findings(catalog.findings, terminal), ""]
    if catalog.specs:
        lines += terminal.say("Read " + terminal.names([spec.path for spec in catalog.specs]))
    if catalog.passed_over:
        lines += terminal.say("Nothing is defined in " + terminal.names(catalog.passed_over), "dim")
    return [*lines, _totals(result)]


def _totals(result: SpecsResult) -> str:
    catalog = result.catalog
    counts = [
        plural(len(catalog.requirements), "requirement"),
        plural(len(catalog.cases), "case"),
        plural(len(catalog.findings), "finding"),
    ]
    return "; ".join(filter(None, [", ".join(counts), result.not_read]))


def _requirements_table(catalog: Catalog, width: int) -> list[str]:
    rows = [[item.key, item.status, item.title, str(item.source)] for item in catalog.requirements]
    return table(["Requirement", "Status", "Title", "Source"], rows, width)


def _cases_table(catalog: Catalog, width: int) -> list[str]:
    covers: dict[str, list[str]] = {case.key: [] for case in catalog.cases}
    for requirement in catalog.requirements:
        for key in requirement.cases:
            covers[key].append(requirement.key)
    rows = [[case.key, ", ".join(covers[case.key]), case.title, str(case.source)] for case in catalog.cases]
    return table(["Case", "Covers", "Title", "Source"], rows, width)
