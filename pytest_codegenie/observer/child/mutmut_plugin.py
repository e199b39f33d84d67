"""The plugin inside `mutmut run`, which starts pytest once for each of its checks and each mutant.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os

import pytest

from .mutmut_watchers import watcher_for


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """Register the watcher for this run. This is the first hook that pytest calls."""
    pluginmanager.register(watcher_for(os.environ.get("MUTANT_UNDER_TEST", "")))
