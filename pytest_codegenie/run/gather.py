"""Join the inventory, the attempts and what only the source can tell into the results of the whole suite."""

from __future__ import annotations

from collections import Counter

import pytest

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.run import causes
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.missed import add_what_the_run_missed
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.default_specs import unknown_qualifiers, unused_paths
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
        inventory.markers.reached += test.marked_at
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
    add_what_the_run_missed(suite, inventory, results, stopped, catalog)
    _match_crashes(unmatched, results, suite)

    if suite.project.config.test_specs:
        results.findings += _check_test_specs(suite, inventory, catalog)

    for folder in suite.unreadable_folders:
        source = Source(suite.name_of(folder), 1)
        results.unknown_links.append(UnknownLinks(source, "it cannot be read", _ANY_ID))
    return results


def _check_test_specs(suite: Suite, inventory: Inventory, catalog: Catalog) -> list[Finding]:
    files = {suite.name_of(file) for file in suite.test_files()}
    files.update(nodeid.partition("::")[0] for nodeid in inventory.tests)
    return unknown_qualifiers(catalog, suite.project) + unused_paths(files, suite.project)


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
