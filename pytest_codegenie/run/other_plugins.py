"""The conftests and plugins beside ours, any of which may add markers."""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType

import pytest

_PYTEST_AND_US = (pytest.Item.__module__.partition(".")[0], __name__.partition(".")[0])


def conftests(config: pytest.Config) -> list[object]:
    """Return the conftest modules that pytest has loaded."""
    plugins = config.pluginmanager.list_name_plugin()
    return [plugin for name, plugin in plugins if name.endswith("conftest.py")]


def plugin_files(config: pytest.Config) -> set[Path]:
    """Return the source files of the loaded plugins, other than conftests, pytest's own and ours."""
    files = set()
    for plugin in config.pluginmanager.get_plugins():
        module: object = plugin
        if not isinstance(plugin, ModuleType):
            module = sys.modules.get(type(plugin).__module__)
        file = Path(getattr(module, "__file__", None) or "")
        if file.suffix == ".py" and file.name != "conftest.py" and _is_other(getattr(module, "__name__", "")):
            files.add(file)
    return files


def may_mark_after_deselection(config: pytest.Config) -> bool:
    """Return whether someone's hook runs after `-k` and `-m` have taken tests away, and so misses those."""
    for hook in config.hook.pytest_collection_modifyitems.get_hookimpls():
        runs_late = hook.trylast or hook.wrapper or hook.hookwrapper
        if runs_late and _is_other(hook.function.__module__):
            return True
    return False


def _is_other(module_name: str) -> bool:
    return module_name.partition(".")[0] not in _PYTEST_AND_US
