"""The arguments of `codegenie link`, and its JSON."""

from __future__ import annotations

import argparse
import gc
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.cli.arguments import Commands, add_command, add_spec_argument, current_project, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import UsageError

if TYPE_CHECKING:
    from pytest_codegenie.commands.link.model import LinkResult, UnlinkedTest


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "link", "find what unlinked tests cite or may verify, and mark them", run)
    add = parser.add_argument
    add("tests", nargs="*", type=words, metavar="TEST", help="only this folder, file or node ID")
    add("--write", action="store_true", help="turn the IDs that tests cite into markers")
    add("--modules", action="store_true", help="and a module's, for its tests that cite none themselves")
    add("--diff", action="store_true", help="show the edits of --write or --to, and make none")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--to", action="append", type=words, metavar="ID", help="mark TEST with this ID; repeatable")
    add("--reject", action="append", type=words, metavar="ID", help="never offer it for TEST; repeatable")
    add(
        "--for",
        dest="requirement",
        type=words,
        metavar="ID",
        help="list the likeliest tests of a requirement",
    )
    parser.add_argument("--review", action="store_true", help="accept or reject suggestions one by one")
    add_spec_argument(parser)


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    with garbage_collection_paused():
        answer = _answer(options)
        # The process ends soon, and a collection would only walk through the whole suite's syntax trees.
        gc.freeze()
    return answer


def _answer(options: argparse.Namespace) -> Answer:
    from pytest_codegenie.cli import link_text
    from pytest_codegenie.commands import link

    _check_combination(options)
    project = current_project()
    places: dict[str, Any] = {"paths": options.spec or (), "base": Path.cwd()}
    text = link_text.changes
    if options.review:
        from pytest_codegenie.cli.link_review import review

        result = review(project, options.tests, options.requirement, **places)
    elif options.to:
        result = link.link_to(project, options.tests, options.to, write=not options.diff, **places)
    elif options.reject:
        result = link.reject(project, options.tests, options.reject, **places)
    elif options.write or options.diff:
        result = link.link_citations(
            project, options.tests, write=not options.diff, modules=options.modules, **places
        )
    elif options.requirement:
        result = link.link(project, options.tests, requirement=options.requirement, **places)
        text = link_text.likeliest_tests
    else:
        result = link.link(project, options.tests, **places)
        text = link_text.listing
    answer = Answer(_data(result), partial(text, result), result.warnings, result.errors)
    if options.diff:
        answer.content = result.diff
        if not result.diff and not result.errors:
            answer.warnings.append("There is no marker to add.")
    return answer


def _check_combination(options: argparse.Namespace) -> None:
    """Raise for options that contradict each other, or where one would be ignored."""
    given = {
        name for name in ("write", "modules", "diff", "to", "reject", "review", "json") if vars(options)[name]
    }
    if options.requirement:
        given.add("for")
    clashes = {
        "review": ("write", "modules", "diff", "to", "reject", "json"),
        "for": ("write", "modules", "diff"),
        "reject": ("write", "modules", "diff"),
        "to": ("modules",),
    }
    for name, others in clashes.items():
        for other in others:
            if {name, other} <= given:
                raise UsageError(f"--{name} does not go with --{other}.", "See `codegenie link --help`.")
    if options.modules and given.isdisjoint(["write", "diff"]):
        raise UsageError("--modules needs --write or --diff.")
    if options.review and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError(
            "--review needs a terminal.", "In a script, use `link TEST --to ID` or `--reject ID`."
        )


def _data(result: LinkResult) -> dict[str, Any]:
    return {
        "tests": [_test_data(test) for test in result.tests],
        "total": result.total,
        "titles": result.titles,
        "markers": result.markers,
        "files": result.files,
        "written": result.written,
        "diff": result.diff.decode(errors="replace"),
        "rejected": result.rejected,
    }


def _test_data(test: UnlinkedTest) -> dict[str, Any]:
    """Return a test as plain data, which is written much faster than its records would be."""
    return {
        "nodeid": test.nodeid,
        "source": {"path": test.source.path, "line": test.source.line},
        "cited": test.cited,
        "citations": test.citations,
        "suggested": [
            {"key": each.key, "score": each.score, "because": each.because} for each in test.suggested
        ],
    }
