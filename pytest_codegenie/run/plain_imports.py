"""Import our own modules past pytest's assertion rewriting."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest


class _PlainFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # The kit's assertions are the ones that should read like pytest's.
        is_ours = name.startswith("pytest_codegenie.") and not name.startswith("pytest_codegenie.kit")
        return PathFinder.find_spec(name, path, target) if is_ours else None


def import_without_rewriting(config: pytest.Config) -> None:
    """pytest recompiles a plugin's whole package, on every run where it cannot write its own cache."""
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)
    config.add_cleanup(lambda: sys.meta_path.remove(finder) if finder in sys.meta_path else None)
