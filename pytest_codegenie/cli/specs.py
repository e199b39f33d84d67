"""`codegenie specs`: what the specs define, without running a test."""

from __future__ import annotations

import argparse
import os
from functools import partial

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.findings import Code
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog


def register(commands: Commands) -> None:
    parser = add_command(commands, "specs", "list the requirements, cases and findings of the specs", _run)
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="file, folder or glob; default: the project's specs"
    )


def _run(options: argparse.Namespace) -> Answer:
    project = current_project()
    # Looking at single files leaves nothing behind.
    is_a_glance = options.paths and all(map(os.path.isfile, options.paths))
    folder = None if is_a_glance else cache.default_folder(project.root)
    catalog = load_catalog(project, extensions.spec_readers(), options.paths, cache_folder=folder)
    answer = Answer(vars(catalog), partial(_text, catalog))
    errors = [finding for finding in catalog.findings if finding.severity == "error"]
    if unreadable := [str(finding.source) for finding in errors if finding.code == Code.UNREADABLE_SPEC]:
        message = f"Cannot read {first_few(unreadable)}."
        answer.errors.append(CodegenieError("SPEC_UNREADABLE", message, "The findings say why."))
    elif errors:
        message = f"The specs have {plural(len(errors), 'error finding')}."
        answer.errors.append(CheckFailedError("SPEC_ERRORS", message))
    elif not catalog.requirements:
        answer.warnings.append("No requirement was found. Name your specs, or run `codegenie init`.")
    return answer


def _text(catalog: Catalog, terminal: Terminal) -> list[str]:
    lines = []
    if catalog.requirements:
        rows = [[r.key, r.status, r.title, str(r.source)] for r in catalog.requirements]
        lines += [*table(["Requirement", "Status", "Title", "Source"], rows, terminal.width), ""]
    if catalog.cases:
        listed_by: dict[str, list[str]] = {case.key: [] for case in catalog.cases}
        for requirement in catalog.requirements:
            for key in requirement.cases:
                listed_by[key].append(requirement.key)
        rows = [[c.key, ", ".join(listed_by[c.key]), c.title, str(c.source)] for c in catalog.cases]
        lines += [*table(["Case", "Covers", "Title", "Source"], rows, terminal.width), ""]
    if catalog.findings:
        lines += [*render_findings(catalog.findings, terminal), ""]
    if catalog.specs:
        lines += terminal.say("Read " + terminal.names([spec.path for spec in catalog.specs]))
    if catalog.passed_over:
        lines += terminal.say("Nothing is defined in " + terminal.names(catalog.passed_over), "dim")
    counts = ((catalog.requirements, "requirement"), (catalog.cases, "case"), (catalog.findings, "finding"))
    return [*lines, ", ".join(plural(len(items), noun) for items, noun in counts)]
