"""An xdist worker's side: pass what it collected to the controller, which collects nothing."""

from __future__ import annotations

import json

import pytest

from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.inventory import dump_test

INVENTORY = "codegenie_inventory"
REMARKED = "codegenie_remarked"


class WorkerRelay:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._sent = False

    # On the first report, because `workeroutput` is lost if the worker dies. As a string, because
    # anything that xdist cannot serialise ends the run with exit status 0.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not self._sent:
            self._sent = True
            setattr(report, INVENTORY, self._collector.inventory.dumps())
        if self._collector.remarked:
            setattr(report, REMARKED, json.dumps([dump_test(test) for test in self._collector.remarked]))
            self._collector.remarked.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._sent:
            session.config.workeroutput[INVENTORY] = self._collector.inventory.dumps()  # type: ignore[attr-defined]
