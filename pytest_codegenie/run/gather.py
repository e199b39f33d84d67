"""Join the inventory, the attempts and what only the source can tell into the results of the whole suite."""

from __future__ import annotations

from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import ADDS_MARKS
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.run import causes
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.other_plugins import plugin_files
from pytest_codegenie.run.packages import is_build_output
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.results import Results, UnknownLinks

_ANY_ID = frozenset("*")


def gather_results(
    config: pytest.Config,
    suite: Suite,
    inventory: Inventory,
    attempts: dict[str, list[Attempt]],
    stopped: str | None,
    catalog: Catalog,
) -> Results:
    """Return the results of the whole suite. `stopped` says why the run ended early, if it did."""
    for test in inventory.remarked:
        inventory.tests[test.nodeid].claims = test.claims
    why_none_ran = causes.why_no_test_ran(config)
    results = Results(
        tests=list(inventory.tests.values()),
        findings=inventory.findings,
        interruptions=_interruptions(inventory, stopped),
        whole_files=inventory.whole_files,
        only_collected=why_none_ran is not None,
        probes=inventory.probes,
    )
    for fault in set(inventory.faults):
        results.unknown_links.append(UnknownLinks(Source(".", 1), fault, _ANY_ID))

    why_not_started = why_none_ran or stopped or "pytest gave no result for it"
    unmatched = _give_tests_their_attempts(inventory, attempts, why_not_started)
    _add_from_source(config, suite, inventory, results, stopped, catalog)
    _match_crashes(unmatched, results, suite)

    for folder in suite.unreadable_folders:
        source = Source(suite.name_of(folder), 1)
        results.unknown_links.append(UnknownLinks(source, "it cannot be read", _ANY_ID))
    return results


def _interruptions(inventory: Inventory, stopped: str | None) -> list[str]:
    failures = sorted(dropped.reason for dropped in inventory.dropped.values() if dropped.how == "failed")
    if stopped:
        return [stopped, *failures]
    return failures


def _give_tests_their_attempts(
    inventory: Inventory, attempts: dict[str, list[Attempt]], why_not_started: str
) -> dict[str, list[Attempt]]:
    """Give each selected test its attempts, and return those that belong to none."""
    sharing = Counter(inventory.reported_as.values())
    unmatched = dict(attempts)
    for test in inventory.tests.values():
        if test.why_not_run:
            continue
        reported = inventory.reported_as.get(test.nodeid, test.nodeid)
        unmatched.pop(reported, None)
        test.attempts = attempts.get(reported, [])
        test.why_not_run = why_not_started
        if len(test.attempts) < sharing.get(reported, 0):
            # Files outside the rootdir can share a node ID, and then a pass may be the other's.
            test.attempts = [attempt for attempt in test.attempts if attempt.outcome != "passed"]
    return unmatched


def _add_from_source(
    config: pytest.Config,
    suite: Suite,
    inventory: Inventory,
    results: Results,
    stopped: str | None,
    catalog: Catalog,
) -> None:
    """Add the tests and links that this run could not show, if there may be any."""
    root = suite.project.root
    test_files = {suite.name_of(file): file for file in suite.test_files()}
    uncollected = _uncollected_files(test_files, suite, inventory)
    cut_short = {test.nodeid for test in inventory.cut_short()}
    marked_while_running = _files_that_add_marks(
        [root / name for name in _files_of(cut_short)], config, suite
    )
    marking_fixtures = {}
    for fixture, users in inventory.marking_fixtures.items():
        if not cut_short.isdisjoint(users):
            marking_fixtures[fixture] = _files_of(cut_short.intersection(users))
    unseen_by_hooks = [root / name for name in sorted(set(inventory.unseen_by_hooks))]

    markers = inventory.markers
    markers.reached += [place for test in inventory.remarked for place in test.marked_at]
    # A module that a test imports as it runs is followed too, once one of its markers is seen to arrive.
    results.followed_files = list({*markers.files, *(place.path for place in markers.reached)} - {""})
    other_files = _other_marked_files(suite, {*test_files, *markers.files, *inventory.dropped})
    in_doubt = {*markers.made_lines, *(place.path for place in markers.unreached)}
    if not (
        uncollected or marked_while_running or marking_fixtures or unseen_by_hooks or in_doubt or other_files
    ):
        return

    # Only now, since a whole run has no use for the code that reads source.
    from pytest_codegenie.run.from_source import SourceReader
    from pytest_codegenie.run.lost_markers import MarkerAccount

    why_uncollected = causes.why_left_out(config)
    if stopped and not (inventory.tests or inventory.whole_files):
        why_uncollected = stopped
    reader = SourceReader(config, suite, inventory, results)
    reader.add_files(uncollected, why_uncollected, catalog)
    reader.add_run_time_marks(marked_while_running)
    reader.add_collection_hooks(unseen_by_hooks)
    reader.add_fixture_marks(marking_fixtures)
    reader.add_lost_tests([root / name for name in sorted(in_doubt.intersection(inventory.whole_files))])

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


def _files_that_add_marks(files: list[Path], config: pytest.Config, suite: Suite) -> list[Path]:
    """Return the files whose tests may be marked as they run, by their own code or a plugin's."""
    if not files:
        return []
    root = suite.project.root
    own_plugins = [file for file in plugin_files(config) if suite.own_name(str(file))]

    @cache
    def adds_marks(file: Path) -> bool:
        try:
            source = file.read_bytes()
        except OSError:
            return False
        return any(call.encode() in source for call in ADDS_MARKS)

    found = []
    for file in files:
        conftests = [folder / "conftest.py" for folder in file.parents if folder.is_relative_to(root)]
        if file.suffix == ".py" and any(adds_marks(each) for each in (file, *conftests, *own_plugins)):
            found.append(file)
    return found


def _match_crashes(unmatched: dict[str, list[Attempt]], results: Results, suite: Suite) -> None:
    """Give tests known only from source their crashes. Workers that die at once send no inventory."""
    if not unmatched:
        return
    from_source = {test.nodeid: test for test in results.tests if not test.collected}
    for reported, attempts in unmatched.items():
        path, _, names = reported.partition("::")
        test = from_source.get(f"{suite.name_from_rootdir(path)}::{names.partition('[')[0]}")
        if test:
            test.attempts += [attempt for attempt in attempts if attempt.outcome == "failed"]
