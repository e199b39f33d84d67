"""Work out what a run may have missed, and read the source only for that."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from pytest_codegenie.config.packages import is_build_output
from pytest_codegenie.markers.source_text import may_add_marks
from pytest_codegenie.run import causes
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.other_plugins import plugin_files
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.results import Results


def add_what_the_run_missed(
    suite: Suite, inventory: Inventory, results: Results, stopped: str | None, catalog: Catalog
) -> None:
    """Add the tests, links and lost markers that this run could not show, if there may be any."""
    root = suite.project.root
    test_files = {suite.name_of(file): file for file in suite.test_files()}
    uncollected = _uncollected_files(test_files, suite, inventory)
    unseen_by_hooks = [root / name for name in sorted(set(inventory.unseen_by_hooks))]

    cut_short = inventory.cut_short()
    nodeids = {test.nodeid for test in cut_short}
    marked_while_running = _files_that_add_marks(_files_of(nodeids), suite)
    marking_fixtures = {}
    for fixture, users in inventory.marking_fixtures.items():
        if not nodeids.isdisjoint(users):
            marking_fixtures[fixture] = _files_of(nodeids.intersection(users))

    markers = inventory.markers
    # A module that a test imports as it runs is followed too, once one of its markers is seen to arrive.
    results.followed_files = list({*markers.files, *(place.path for place in markers.reached)} - {""})
    other_files = _other_marked_files(suite, {*test_files, *markers.files, *inventory.dropped})
    in_doubt = {*markers.made_lines, *(place.path for place in markers.unreached)}
    if not any((uncollected, unseen_by_hooks, marked_while_running, marking_fixtures, in_doubt, other_files)):
        return

    # Only now, since a whole run has no use for the code that reads source.
    from pytest_codegenie.run.from_source import SourceReader
    from pytest_codegenie.run.lost_markers import MarkerAccount
    from pytest_codegenie.run.unrun_scenarios import unrun_scenarios

    why_uncollected = causes.why_left_out(suite.pytest_config)
    if stopped and not (inventory.tests or inventory.whole_files):
        why_uncollected = stopped
    reader = SourceReader(suite.pytest_config, suite, inventory, results)
    reader.add_files(uncollected, why_uncollected, catalog)
    results.tests += unrun_scenarios(suite, reader.why_not_run, catalog)
    reader.added_marks.add_run_time_marks(marked_while_running, cut_short)
    reader.added_marks.add_collection_hooks(unseen_by_hooks)
    reader.added_marks.add_fixture_marks(marking_fixtures)

    account = MarkerAccount(suite, inventory, results, reader)
    account.add_imported_files()
    account.add_uncollected_files()
    account.add_other_files(other_files)


def _files_of(nodeids: set[str]) -> list[str]:
    return sorted({nodeid.partition("::")[0] for nodeid in nodeids})


def _other_marked_files(suite: Suite, known: set[str]) -> list[str]:
    """Return the project's files that may have markers, and are neither test files nor imported."""
    files = suite.files
    found = []
    for name in files.names:
        if name in known or any(map(is_build_output, name.split("/")[:-1])):
            continue
        has_tests = b"def test" in files.source_of(name)
        is_marked = files.names_a_marker(name) or (has_tests and files.may_hold_markers(name))
        if is_marked and suite.holds_file(suite.project.root / name):
            found.append(name)
    return found


def _uncollected_files(test_files: dict[str, Path], suite: Suite, inventory: Inventory) -> list[Path]:
    files = dict(test_files)
    # A broken file on the command line is evidence that went missing, even outside `testpaths`.
    for name, dropped in inventory.dropped.items():
        file = suite.project.root / name
        if dropped.how != "left-out" and name.endswith(".py") and suite.holds_file(file):
            files[suite.name_of(file)] = file
    whole = set(inventory.whole_files)
    return [file for name, file in files.items() if name not in whole]


def _files_that_add_marks(names: list[str], suite: Suite) -> list[Path]:
    """Return the files whose tests may be marked as they run, by their own code or a plugin's."""
    if not names:
        return []
    root = suite.project.root

    @cache
    def adds_marks(file: Path) -> bool:
        return may_add_marks(suite.files.source_of(suite.name_of(file)))

    own_plugins = [file for file in plugin_files(suite.pytest_config) if suite.own_name(str(file))]
    found = []
    for file in [root / name for name in names if name.endswith(".py")]:
        conftests = [folder / "conftest.py" for folder in file.parents if folder.is_relative_to(root)]
        if any(adds_marks(each) for each in (file, *conftests, *own_plugins)):
            found.append(file)
    return found
