"""The plugin that `Observer` loads into pytest. It registers the watcher that the plan asks for.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
from pathlib import Path

import pytest

from .plan import PLAN
from .watcher import Watcher


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Register the watcher. This is the first hook that pytest calls."""
    # pytest and Python collect garbage on their way out, and need not look through pytest's own modules.
    gc.freeze()
    log = Path(PLAN["log"])
    tests = None
    if PLAN["tests"] is not None:
        tests = dict.fromkeys(PLAN["tests"])
    if PLAN["footprints"]:
        from .footprints import FootprintWatcher

        config = pluginmanager.get_plugin("pytestconfig")
        assert isinstance(config, pytest.Config)
        pluginmanager.register(FootprintWatcher(config, log, tests, PLAN["limit"]))
    else:
        pluginmanager.register(Watcher(log, tests, PLAN["limit"]))
