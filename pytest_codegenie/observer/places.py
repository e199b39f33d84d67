"""The plan that the parent wrote, and the project's name for a file or a test."""

from __future__ import annotations

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .layout import Layout

PLAN: dict[str, Any] = json.loads(Path(os.environ["CODEGENIE_PLAN"]).read_bytes())
LAYOUT = Layout(PLAN["test_files"], PLAN["source"])
ROOT, _TOP = Path(PLAN["root"]), Path(PLAN["top"])


@cache
def project_name(file: str) -> str | None:
    """None for a file that is not the project's."""
    path = Path(os.path.realpath(file))
    if file.startswith("<") or not path.is_relative_to(_TOP) or "site-packages" in path.parts:
        return None
    return Path(os.path.relpath(path, ROOT)).as_posix()


@cache
def file_name(path: Path) -> str:
    return Path(os.path.relpath(path, ROOT)).as_posix()


def name_of(item: pytest.Item) -> str:
    """As the trace names it."""
    above = (pytest.File, pytest.Directory, pytest.Session)
    return "::".join([file_name(item.path), *(n.name for n in item.listchain() if not isinstance(n, above))])
