"""The inventory and the attempts, joined into the results of the whole suite."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import pytest

from pytest_codegenie.findings import Source
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.run import causes
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.trace.results import Results, Unknown

_ADDS_MARKS = (b"applymarker", b"add_marker")


def gather(
    config: pytest.Config,
    suite: Suite,
    inventory: Inventory,
    attempts: dict[str, list[Attempt]],
    stopped: str | None,
) -> Results:
    """`stopped` says why the run ended early, if it did."""
    results = Results(list(inventory.tests.values()), findings=inventory.findings)
    results.whole_files = inventory.whole_files
    results.probes = inventory.probes
    results.only_collected = causes.why_no_test_ran(config) is not None
    results.interruptions += [stopped] if stopped else []
    results.interruptions += sorted(
        why for name, why in inventory.dropped.items() if why.startswith(f"{name} could not")
    )
    results.unknowns += [Unknown(Source(".", 1), fault, frozenset("*")) for fault in set(inventory.faults)]
    never_started = causes.why_no_test_ran(config) or stopped or "pytest gave no result for it"
    sharing = Counter(inventory.reported_as.values())
    unclaimed = dict(attempts)
    for test in results.tests:
        if not test.why_not_run:
            reported = inventory.reported_as.get(test.nodeid, test.nodeid)
            unclaimed.pop(reported, None)
            test.attempts, test.why_not_run = attempts.get(reported, []), never_started
            if len(test.attempts) < sharing[reported]:
                # Files outside the rootdir can share a node ID, and then a pass may be the other's.
                test.attempts = [attempt for attempt in test.attempts if attempt.outcome != "passed"]
    whole = set(inventory.whole_files)
    root = suite.project.root
    # A broken file on the command line is evidence that went missing, even outside `testpaths`.
    broken = (
        root / name
        for name, why in inventory.dropped.items()
        if name.endswith(".py") and why.startswith(name)
    )
    by_name = {suite.name_of(file): file for file in (*suite.test_files(), *filter(suite.holds_file, broken))}
    files = [file for name, file in by_name.items() if name not in whole]
    cut_short = {test.nodeid.partition("::")[0] for test in results.tests if not test.ran_to_its_end}
    marking = _adding_marks([root / name for name in sorted(cut_short)], root)
    unhooked = [root / name for name in sorted(set(inventory.unseen_by_hooks))]
    doubtful = [root / name for name in sorted(whole.intersection(inventory.with_unused_markers))]
    if files or marking or unhooked or doubtful:
        from pytest_codegenie.run.unseen import Unseen

        unseen = Unseen(config, suite, inventory, results)
        nothing_collected = stopped and not (inventory.tests or inventory.whole_files)
        unseen.add_files(files, stopped if stopped and nothing_collected else causes.why_left_out(config))
        unseen.add_run_time_marks(marking)
        unseen.add_collection_hooks(unhooked)
        unseen.add_lost_tests(doubtful)
        _attach(unclaimed, results, suite)
    for folder in suite.unreadable_folders:
        results.unknowns.append(
            Unknown(Source(suite.name_of(folder), 1), "it cannot be read", frozenset("*"))
        )
    return results


def _adding_marks(files: list[Path], root: Path) -> list[Path]:
    """The files whose tests may be marked as they run, by their own code or a conftest's."""
    verdicts: dict[Path, bool] = {}

    def adds_marks(file: Path) -> bool:
        if file not in verdicts:
            try:
                source = file.read_bytes()
            except OSError:
                source = b""
            verdicts[file] = any(word in source for word in _ADDS_MARKS)
        return verdicts[file]

    return [
        file
        for file in files
        if file.suffix == ".py"
        and (
            adds_marks(file)
            or any(adds_marks(f / "conftest.py") for f in file.parents if f.is_relative_to(root))
        )
    ]


def _attach(unclaimed: dict[str, list[Attempt]], results: Results, suite: Suite) -> None:
    """If every worker dies before its first report, the crashes come with no inventory to match them to."""
    from_source = {test.nodeid: test for test in results.tests if not test.collected}
    for reported, attempts in unclaimed.items():
        path, _, names = reported.partition("::")
        if test := from_source.get(f"{suite.name_from_rootdir(path)}::{names.partition('[')[0]}"):
            test.attempts += [attempt for attempt in attempts if attempt.outcome == "failed"]
