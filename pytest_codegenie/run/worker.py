"""An xdist worker's side: pass what it collected to the controller, which collects nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_codegenie.run.collector import Collector

#: The attributes of a report that carry the inventory, and the tests that gained a marker as they ran.
INVENTORY = "codegenie_inventory"
REMARKED = "codegenie_remarked"
#: With `--req-code`: the code that the test ran, and what the imports and hooks before it did.
PLACES = "codegenie_places"
IMPORTED = "codegenie_imported"


class WorkerRelay:
    """The pytest plugin that sends the collector's notes.

    They go as strings, because anything that xdist cannot serialise ends the run with exit status 0.
    """

    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._has_sent_inventory = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Attach the inventory to the first report. `workeroutput` would be lost if the worker died."""
        if not self._has_sent_inventory:
            self._has_sent_inventory = True
            setattr(report, INVENTORY, self._collector.inventory.dumps())

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Send the inventory of a worker that ran no test."""
        if not self._has_sent_inventory:
            session.config.workeroutput[INVENTORY] = self._collector.inventory.dumps()  # type: ignore[attr-defined]
