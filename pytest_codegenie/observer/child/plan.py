"""The plan that the command wrote for this process, and the project's names for its files and tests."""

from __future__ import annotations

import inspect
import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from ..layout import Layout

#: Written by `Observer.environment`.
PLAN: dict[str, Any] = json.loads(Path(os.environ["CODEGENIE_PLAN"]).read_bytes())
LAYOUT = Layout(PLAN["test_files"], PLAN["source"])
ROOT = Path(PLAN["root"])
_TOP = Path(PLAN["top"])


@cache
def project_name(file: str) -> str | None:
    """Return a file's path from the project, or None if it is not one of the project's files."""
    path = Path(os.path.realpath(file))
    if file.startswith("<") or not path.is_relative_to(_TOP) or "site-packages" in path.parts:
        return None
    return path_from_root(path)


@cache
def path_from_root(path: Path) -> str:
    """Return the path from the project, with `/`."""
    return Path(os.path.relpath(path, ROOT)).as_posix()


def nodeid_of(item: pytest.Item) -> str:
    """Return the test's node ID as the trace has it, which starts at the project and not at the rootdir."""
    containers = (pytest.File, pytest.Directory, pytest.Session)
    names = [node.name for node in item.listchain() if not isinstance(node, containers)]
    return "::".join([path_from_root(item.path), *names])


def imported_project_modules() -> dict[str, str]:
    """Return the file of each of the project's modules that is imported, by the module's name."""
    files = {}
    for name, module in list(sys.modules.items()):
        # Not `getattr`, which would wake a lazy module.
        file = inspect.getattr_static(module, "__file__", None)
        if isinstance(file, str) and file.endswith(".py"):
            path = project_name(file)
            if path:
                files[name] = path
    return files
