"""Import our own modules past pytest's assertion rewriting.

pytest rewrites every module of a plugin's package. Where it cannot save the result, as in many containers,
it does so on every run. The `no-bytecode` benchmark shows what this saves.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

_PACKAGE = __name__.partition(".")[0]


class _PlainFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # The kit's assertions are the ones that should read like pytest's.
        if name.startswith(f"{_PACKAGE}.") and not name.startswith(f"{_PACKAGE}.kit"):
            return PathFinder.find_spec(name, path, target)
        return None


def import_without_rewriting(config: pytest.Config) -> None:
    """Have Python import our modules in its usual way, until this pytest run ends."""
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)

    def remove_finder() -> None:
        if finder in sys.meta_path:
            sys.meta_path.remove(finder)

    config.add_cleanup(remove_finder)
