"""Find the tests that are new or changed since a commit.

A marker, a docstring, a new name or a move alone does not change a test.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.evidence.red.edited_source import EditedSource
from pytest_codegenie.trace.model import TracedTest
from pytest_codegenie.workspace.observing import Observer
from pytest_codegenie.workspace.run_log import RunLog


@dataclass
class NewTests:
    """The tests that may be red without the change."""

    changed: list[TracedTest] = field(default_factory=list)
    #: Unchanged themselves, in a file that changed: a constant or helper beside them may have made them red.
    beside: list[TracedTest] = field(default_factory=list)
    #: The node IDs of those whose function the commit has too, perhaps with other code or parameters.
    edited: set[str] = field(default_factory=set)


def find_new_tests(tests: Sequence[TracedTest], files: ChangedFiles, observer: Observer) -> NewTests:
    """Return those of the tests that are new or changed, and those that stand beside a change."""
    found = NewTests()
    if not files.test_side:
        return found
    source = EditedSource(files, files.test_side)
    # Only pytest can tell whether these existed at the commit, and with which parameters.
    unsure = []
    for test in tests:
        file = file_of(test.nodeid)
        is_parametrized = "[" in test.nodeid
        if file not in files.test_side and test.source.path not in files.test_side:
            if is_parametrized:
                unsure.append(test)
            continue
        key = source.key_of(test)
        if key is not None and source.existed(test.source.path, key):
            found.edited.add(test.nodeid)
        if key is None:
            # It is inherited from an unchanged file, made by a factory, or not written in Python.
            if files.is_new(file):
                found.changed.append(test)
            else:
                unsure.append(test)
                found.beside.append(test)
        elif source.has_new_code(test.source.path, key):
            found.changed.append(test)
        else:
            found.beside.append(test)
            if is_parametrized and source.existed(test.source.path, key):
                unsure.append(test)

    if unsure:
        nodeids = [test.nodeid for test in unsure]
        with files.reverted(files.changed):
            at_base = _collect(nodeids, observer)
        old = _unchanged_by_collection(nodeids, at_base, observer)
        found.changed += [test for test in unsure if test.nodeid not in old]
        # Its file is unchanged, so only its parameters can be new.
        found.edited.update(nodeid for nodeid in nodeids if file_of(nodeid) not in files.test_side)
    changed = {test.nodeid for test in found.changed}
    found.beside = [test for test in found.beside if test.nodeid not in changed]
    return found


def _unchanged_by_collection(tests: list[str], at_base: RunLog, observer: Observer) -> set[str]:
    """Return those of the tests that the commit has too, with the same parameters, or may have."""
    if at_base.collected is None:
        return set(tests)
    old = at_base.parameters
    new = _collect(tests, observer).parameters
    edited = [test for test in old if test in new and new[test] != old[test]]
    if edited:
        # A parameter such as the time differs on every run, and that is not an edit.
        again = _collect(edited, observer).parameters
        edited = [test for test in edited if again.get(test) == new[test]]
    unknown = {test for test in tests if at_base.why_uncollected(test)}
    return (set(at_base.collected) - set(edited)) | unknown


def _collect(tests: list[str], observer: Observer) -> RunLog:
    """Collect these tests with a fixed hash seed, so that a set among their parameters keeps its order."""
    seeded = replace(observer, env={**observer.env, "PYTHONHASHSEED": "0"})
    return seeded.observe(tests, "--collect-only").logs[0]
