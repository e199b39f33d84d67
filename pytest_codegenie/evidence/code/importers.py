"""Which files import which, directly or not."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping

from pytest_codegenie.evidence.code.states import ANY_MODULE
from pytest_codegenie.trace.code_map import FileCode


class Importers:
    """The import graph of these files. `others` are more files that they may name, such as removed ones.

    A name fits every file whose path ends with it, since the import path is not known.
    """

    def __init__(self, files: Mapping[str, FileCode], others: Iterable[str] = ()) -> None:
        by_name: dict[str, list[str]] = defaultdict(list)
        for path in {*files, *others}:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            by_name["/" + "/".join(parts)].append(path)
            for start in range(len(parts)):
                by_name["/".join(parts[start:])].append(path)
        self._direct: dict[str, set[str]] = defaultdict(set)
        self._of_anything = [path for path, state in files.items() if ANY_MODULE in state.imports]
        for path, state in files.items():
            # A module's packages are imported before it.
            for name in [*state.imports, f"/{path}".rpartition("/")[0]]:
                while name:
                    for imported in by_name.get(name, ()):
                        self._direct[imported].add(path)
                    name = name.rpartition("/")[0]

    def add(self, importer: str, imported: str) -> None:
        """Add an import that a run has shown."""
        self._direct[imported].add(importer)

    def spread(self, reasons: Mapping[str, str]) -> dict[str, str]:
        """Return these files and all that import them, each with the reason of a file that it imports."""
        reached = dict(reasons)
        for path in self._of_anything:
            for reason in list(reasons.values())[:1]:
                reached.setdefault(path, reason)
        waiting = deque(reached)
        while waiting:
            path = waiting.popleft()
            for importer in sorted(self._direct[path]):
                if importer not in reached:
                    reached[importer] = reached[path]
                    waiting.append(importer)
        return reached


def loaded_with(test_file: str) -> list[str]:
    """Return a test file, and the `conftest.py` files that pytest loads for it."""
    folders = test_file.split("/")[:-1]
    return [test_file, *("/".join([*folders[:depth], "conftest.py"]) for depth in range(len(folders) + 1))]
