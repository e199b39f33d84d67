"""Say when one of the project's modules is being imported."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..import_guard import ask_later_finders

#: Gives the context in which the module of this file is to run.
Around = Callable[[str], AbstractContextManager[None]]


class ImportWatcher:
    """An import finder that changes nothing but where a module's code runs: inside `around`."""

    def __init__(self, is_own: Callable[[str], bool], around: Around) -> None:
        self._is_own = is_own
        self._around = around

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as the other finders would."""
        spec = ask_later_finders(self, name, path, target)
        if spec and spec.origin and spec.origin.endswith(".py") and self._is_own(spec.origin):
            watched: Any = _WatchedLoader(spec, self._around)
            spec.loader = watched
        return spec


class _WatchedLoader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, around: Around) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._around = around

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        __tracebackhide__ = True
        self._spec.loader = module.__loader__ = self._loader
        with self._around(str(self._spec.origin)):
            self._loader.exec_module(module)
