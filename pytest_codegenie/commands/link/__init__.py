"""`codegenie link`: what each unlinked test cites and may verify, and the edits that link it.

It reads the tests from their source, and imports none. `suite` finds them, `citations` the IDs that they
name, and `candidates` the likely requirements. `marking` and `editing` write the markers.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.commands.link.linker import Linker
from pytest_codegenie.commands.link.model import LinkResult, Marker
from pytest_codegenie.commands.link.suite import WrittenTest
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.specs.lookup import Item

_TESTS_PER_REQUIREMENT = 10


def link(
    project: Project,
    tests: Sequence[str] = (),
    *,
    requirement: str | None = None,
    paths: Sequence[str] = (),
    base: Path | None = None,
) -> LinkResult:
    """Return the unlinked tests with their citations and suggestions. It changes nothing.

    `tests` are folders, files and node IDs, and `paths` replace the project's specs. Both start at `base`,
    else at the project. With `requirement`, the result has the likeliest tests for that ID, the best first.
    """
    with garbage_collection_paused():
        linker = Linker(project, paths, base)
        selected = linker.select(tests)
        unlinked = [test for test in selected if not test.is_linked]
        result = LinkResult(total=len(selected), warnings=linker.warnings)
        if requirement is None:
            result.tests = [linker.describe(test) for test in unlinked]
        else:
            wanted = linker.requirement_to_test(requirement)
            result.tests = linker.likeliest_tests(wanted, unlinked)[:_TESTS_PER_REQUIREMENT]
        _add_titles(result, linker)
    return result


def link_citations(
    project: Project,
    tests: Sequence[str] = (),
    *,
    write: bool,
    modules: bool = False,
    paths: Sequence[str] = (),
    base: Path | None = None,
) -> LinkResult:
    """Turn the citations of unlinked tests into markers. Without `write`, only work out the edits.

    With `modules`, a test that cites nothing itself gets what its module cites.
    """
    with garbage_collection_paused():
        linker = Linker(project, paths, base)
        selected = linker.select(tests)
        result = LinkResult(total=len(selected), warnings=linker.warnings)
        wanted = {}
        for test in selected:
            if not test.is_linked:
                result.tests.append(linker.describe(test))
                wanted[test] = [linker.items[key] for key in linker.keys_to_write(test, modules=modules)]
        result.add_failures(linker.mark(wanted, result, write=write))
        _add_titles(result, linker)
    return result


def link_to(
    project: Project,
    tests: Sequence[str],
    ids: Sequence[str],
    *,
    write: bool,
    paths: Sequence[str] = (),
    base: Path | None = None,
) -> LinkResult:
    """Give each of the tests a marker for each ID that it lacks. Without `write`, only work out the edits."""
    with garbage_collection_paused():
        linker, wanted = _pairs(project, tests, ids, paths, base)
        result = LinkResult(total=len(wanted), warnings=linker.warnings)
        result.add_failures(linker.mark(wanted, result, write=write))
    return result


def reject(
    project: Project,
    tests: Sequence[str],
    ids: Sequence[str],
    *,
    paths: Sequence[str] = (),
    base: Path | None = None,
) -> LinkResult:
    """Record that the tests do not verify these IDs, so that neither is offered for the other again."""
    with garbage_collection_paused():
        linker, unwanted = _pairs(project, tests, ids, paths, base)
    pairs = [(test, item) for test, items in unwanted.items() for item in items]
    linker.reject(pairs)
    rejected = [Marker(test.nodeid, item.key) for test, item in pairs]
    return LinkResult(total=len(unwanted), rejected=rejected, warnings=linker.warnings)


def _pairs(
    project: Project, tests: Sequence[str], ids: Sequence[str], paths: Sequence[str], base: Path | None
) -> tuple[Linker, dict[WrittenTest, list[Item]]]:
    """Return the named tests, each with what the IDs mean in its file."""
    if not tests:
        raise UsageError("No test is named.", "Give one first, as in tests/test_a.py::test_one.")
    linker = Linker(project, paths, base)
    pairs = {}
    for test in linker.select(tests):
        items = {item.key: item for written in ids for item in linker.resolve(written, test)}
        pairs[test] = list(items.values())
    return linker, pairs


def _add_titles(result: LinkResult, linker: Linker) -> None:
    for test in result.tests:
        for key in (*test.cited, *(suggestion.key for suggestion in test.suggested)):
            result.titles[key] = linker.items[key].title
