"""The plugin of a plain run. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from pathlib import Path

import pytest

from .footprints import FootprintWatcher
from .places import PLAN
from .watcher import Watcher


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    kind = FootprintWatcher if PLAN["footprints"] else Watcher
    tests = None if PLAN["tests"] is None else dict.fromkeys(PLAN["tests"])
    pluginmanager.register(kind(Path(PLAN["log"]), tests, PLAN["limit"]))
