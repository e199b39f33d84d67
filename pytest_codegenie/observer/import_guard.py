"""Make every Python process that the tests start import the scratch copy of the project.

This file is installed as `sitecustomize`. Without it, an editable install would lead to the user's own
folder, and a plain install would hold today's code.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any

#: The file beside this one that holds the arguments of `CopyFinder`.
SETTINGS_FILE = "import_guard.json"


class CopyFinder:
    """An import finder that redirects the project's modules to the copy."""

    def __init__(self, original: str, copy: str, import_folders: dict[str, str]) -> None:
        self._original = Path(original)
        self._copy = Path(copy)
        #: From each top-level module of the project to the folder of the copy that holds it.
        self._import_folders = import_folders
        #: These may lie inside the user's folder, and are still not part of the project.
        self._foreign_folders = [self._copy]
        for prefix in (Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()):
            if not self._original.is_relative_to(prefix):
                self._foreign_folders.append(prefix)

    def in_copy(self, place: str) -> Path | None:
        """Return the copy's counterpart of a place in the user's folder, or None for any other place."""
        path = Path(place).resolve()
        if not path.is_relative_to(self._original) or "site-packages" in path.parts:
            return None
        if any(path.is_relative_to(folder) for folder in self._foreign_folders):
            return None
        return self._copy / path.relative_to(self._original)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find a module as Python would, and then in the copy if it turns out to be the project's."""
        spec = ask_later_finders(self, name, path, target)
        if spec is None:
            return None
        folder = self._folder_in_copy(name, spec)
        if folder is None:
            return spec
        redirected = PathFinder.find_spec(name, [folder], target)
        if redirected is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return redirected

    def _folder_in_copy(self, name: str, spec: ModuleSpec) -> str | None:
        """Return the folder to import a module from, or None if it was found in the right place."""
        package_folders = list(spec.submodule_search_locations or ())
        if package_folders:
            place = package_folders[0]
        elif spec.has_location and spec.origin is not None:
            place = spec.origin
        else:
            return None
        counterpart = self.in_copy(place)
        if counterpart is not None:
            return str(counterpart.parent)
        if name in self._import_folders and not Path(place).resolve().is_relative_to(self._copy):
            return self._import_folders[name]
        return None


def ask_later_finders(
    first: Any, name: str, path: Sequence[str] | None, target: ModuleType | None
) -> ModuleSpec | None:
    """Find a module as Python would without this finder and those before it."""
    for finder in sys.meta_path[sys.meta_path.index(first) + 1 :]:
        if hasattr(finder, "find_spec"):
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                return spec
    return None


def _install() -> None:
    """Redirect this process's import path and imports to the copy."""
    here = os.path.dirname(__file__)
    finder = CopyFinder(**json.loads(Path(here, SETTINGS_FILE).read_bytes()))
    sys.path[:] = [str(finder.in_copy(entry) or entry) for entry in sys.path]
    sys.meta_path.insert(0, finder)
    if here in sys.path:
        _run_hidden_sitecustomize(sys.path[sys.path.index(here) + 1 :])


def _run_hidden_sitecustomize(folders: list[str]) -> None:
    """Run the environment's own `sitecustomize`, which this module hides."""
    spec = PathFinder.find_spec("sitecustomize", folders)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    _install()
