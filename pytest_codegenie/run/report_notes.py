"""Put on a test's last report what only the process that ran it knows.

That may be an xdist worker, or a child of pytest-forked. These plugins cost time for each test, so each is
registered only once it is needed.
"""

from __future__ import annotations

from collections.abc import Generator

import pytest

from pytest_codegenie.observer.attempts import PASSED_UNREPORTED
from pytest_codegenie.run.inventory import dump_tests
from pytest_codegenie.run.worker import REMARKED
from pytest_codegenie.trace.results import SuiteTest

_ReportWrapper = Generator[None, pytest.TestReport, pytest.TestReport]


class NewMarkers:
    """Passes on the tests that gained a marker as they ran."""

    def __init__(self) -> None:
        self.tests: list[SuiteTest] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> _ReportWrapper:
        """Attach the tests, as a string that any plugin can serialise."""
        report = yield
        if self.tests:
            setattr(report, REMARKED, dump_tests(self.tests))
            self.tests.clear()
        return report


class WithheldPasses:
    """Tells a pass that the flaky package withholds, under `min_passes`, from a failure that it withholds."""

    def __init__(self) -> None:
        self._has_passed = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> _ReportWrapper:
        """Say on the teardown's report, which is never withheld, whether the call passed."""
        report = yield
        if report.when == "teardown":
            setattr(report, PASSED_UNREPORTED, self._has_passed)
        else:
            self._has_passed = report.when == "call" and report.passed
        return report
