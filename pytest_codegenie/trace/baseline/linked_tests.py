"""Name the tests of a requirement that ran in few words, and tell later whether they still run.

A group is a file, a class, one set of parameters throughout a file (`test_a.py::*[local]`), a function, or
one test. The widest that fits is taken, so that most edits to the tests change no name.
"""

from __future__ import annotations

from collections.abc import Sequence

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie._util.words import first_few, natural_key
from pytest_codegenie.trace.baseline.model import Ran
from pytest_codegenie.trace.model import TracedTest

# A test with one of these outcomes cannot fail a run, whatever the code does.
_IDLE = ("not-run", "skipped", "xfailed")


class LinkedTests:
    """The tests of one requirement, as those that ran and those that were idle."""

    def __init__(self, tests: Sequence[TracedTest]) -> None:
        self._running = [test for test in tests if test.outcome not in _IDLE]
        self._idle = [test for test in tests if test.outcome in _IDLE]
        self._idle_by_group: dict[str, TracedTest] = {}
        #: The same for tests known only from source, which stand for any parameters.
        self._uncollected: dict[str, TracedTest] = {}
        for test in self._idle:
            for group in _groups_of(test.nodeid):
                self._idle_by_group.setdefault(group, test)
            if not test.collected:
                self._uncollected[test.nodeid] = test
                self._uncollected.setdefault(f"{test.nodeid.partition('::')[0]}::*", test)

    def ran(self) -> Ran:
        """Return the widest groups that hold the tests which ran, and no other."""
        if not self._idle:
            return "all"
        names = set()
        for test in self._running:
            groups = [group for group in _groups_of(test.nodeid) if not self._idle_in(group)]
            names.update(groups[:1])
        return sorted(names, key=natural_key)

    def shortfall(self, before: Ran) -> str | None:
        """Return how the tests that run now fall short of those that ran before, or None if they do not."""
        if not (self._running or self._idle):
            return "no test links it any more"
        if not self._idle:
            return None
        if before == "all":
            return describe_idle(self._idle[0])
        for group in before:
            test = self._idle_in(group)
            if test:
                return describe_idle(test)
        return self._missing_groups(before)

    def _idle_in(self, group: str) -> TracedTest | None:
        """Return a test of the group that is idle, if there is one."""
        return self._idle_by_group.get(group) or self._uncollected.get(without_parameters(group))

    def _missing_groups(self, before: list[str]) -> str | None:
        """Name the groups that are gone, unless as many others run in their place, as after a rename."""
        known = set(before)
        gone = set(before)
        others = 0
        for test in self._running:
            groups = _groups_of(test.nodeid)
            gone.difference_update(groups)
            if known.isdisjoint(groups):
                others += 1
        if len(gone) <= others:
            return None
        return f"{first_few(sorted(gone, key=natural_key), 1)} ran, and is gone"


def describe_idle(test: TracedTest) -> str:
    """Return a test's node ID with its outcome and the cause."""
    text = f"{test.nodeid} is {test.outcome}"
    if test.outcome == "not-run":
        text = f"{test.nodeid} did not run: {test.message}"
    return text


def _groups_of(nodeid: str) -> list[str]:
    """Return the groups that hold a test, the widest first."""
    function = without_parameters(nodeid)
    names = function.split("::")
    groups = ["::".join(names[:length]) for length in range(1, len(names))]
    if function == nodeid:
        return [*groups, nodeid]
    return [*groups, f"{names[0]}::*{nodeid.removeprefix(function)}", function, nodeid]
