"""Installed as `sitecustomize`: every Python process that the tests start gets the copy of the project.

An editable install leads to the user's own folder, and a plain one holds today's code.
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

SETTINGS = "import_guard.json"


class Guard:
    def __init__(self, original: str, copy: str, own_names: dict[str, str]) -> None:
        self._original, self._copy = Path(original), Path(copy)
        #: From each top-level module of the project to the folder that it is imported from.
        self._own_names = own_names
        prefixes = (Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix))
        self._not_ours = [self._copy, *(p for p in prefixes if not self._original.is_relative_to(p))]

    def twin(self, place: str) -> Path | None:
        """The copy's counterpart of a place in the user's folder."""
        path = Path(place).resolve()
        if not path.is_relative_to(self._original) or "site-packages" in path.parts:
            return None
        if any(map(path.is_relative_to, self._not_ours)):
            return None
        return self._copy / path.relative_to(self._original)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = (finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :])
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None:
            return None
        folders = list(spec.submodule_search_locations or ())
        place = folders[0] if folders else spec.origin if spec.has_location else None
        if place is None:
            return spec
        if twin := self.twin(place):
            folder = str(twin.parent)
        elif name in self._own_names and not Path(place).resolve().is_relative_to(self._copy):
            folder = self._own_names[name]
        else:
            return spec
        if found := PathFinder.find_spec(name, [folder], target):
            return found
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def _install() -> None:
    here = os.path.dirname(__file__)
    guard = Guard(**json.loads(Path(here, SETTINGS).read_bytes()))
    sys.path[:] = [str(guard.twin(entry) or entry) for entry in sys.path]
    sys.meta_path.insert(0, guard)
    # This module hides the environment's own.
    rest = sys.path[sys.path.index(here) + 1 :] if here in sys.path else []
    if (hidden := PathFinder.find_spec("sitecustomize", rest)) and hidden.loader:
        module = module_from_spec(hidden)
        hidden.loader.exec_module(module)


if __name__ == "sitecustomize":
    _install()
