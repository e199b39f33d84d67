"""Find out what has changed in the files that a result rests on."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.evidence.mutation.fingerprints import FileState, state_of


class CodeChanges:
    """The differences between the recorded state of some files and the content that `read` gives."""

    def __init__(self, recorded: Mapping[str, FileState], read: Callable[[str], bytes]) -> None:
        self._recorded = recorded
        #: The new state of each file whose content differs.
        self.edited: dict[str, FileState] = {}
        for name, state in recorded.items():
            content = read(name)
            if content_hash_bytes(content) != state.fingerprint:
                self.edited[name] = state_of(name, content)
        #: From each file that counts as changed throughout to the cause: itself, or a file that it imports.
        self._causes = {name: name for name in self.edited if self._differs_on_import(name)}
        self._spread_to_importers()

    def first_in(self, ran: Mapping[str, list[str]]) -> str:
        """Describe the first change to these files and their functions. It is empty if there is none."""
        for name, functions in ran.items():
            if name in self._causes or name not in self._recorded:
                return f"{self._causes.get(name, name)} has changed"
            if name not in self.edited:
                continue
            for function in functions:
                if self._function_differs(name, function):
                    return f"{function} in {name} has changed"
        return ""

    def not_run(self, changed: Iterable[str], runs: Iterable[Mapping[str, list[str]]]) -> list[str]:
        """Name the changed files, or the changed functions in them, that none of the runs got to."""
        reached: dict[str, set[str]] = defaultdict(set)
        for ran in runs:
            for name, functions in ran.items():
                reached[name].update(functions)
        missed = []
        for name in changed:
            if name in self.edited:
                recorded = self._recorded[name]
                others = sorted(set(recorded.functions) - reached[name] - set(recorded.run_on_import))
                missed += [f"{other} in {name}" for other in others if self._function_differs(name, other)]
            elif name not in self._recorded:
                missed.append(name)
        return missed

    def lines_moved(self, name: str, function: str) -> int:
        """Return how many lines down an unchanged function has moved."""
        if name not in self.edited or self._function_differs(name, function):
            return 0
        return self.edited[name].functions[function].first - self._recorded[name].functions[function].first

    def _differs_on_import(self, name: str) -> bool:
        """Return whether importing an edited file runs other code than it did."""
        recorded = self._recorded[name]
        if self.edited[name].rest != recorded.rest:
            return True
        return any(self._function_differs(name, function) for function in recorded.run_on_import)

    def _spread_to_importers(self) -> None:
        """Count each file as changed that imports a changed one, directly or not."""
        while True:
            importers = {}
            for name, state in self._recorded.items():
                changed_imports = [imported for imported in state.imports if imported in self._causes]
                if changed_imports and name not in self._causes:
                    importers[name] = self._causes[changed_imports[0]]
            if not importers:
                return
            self._causes.update(importers)

    def _function_differs(self, name: str, function: str) -> bool:
        before = self._recorded[name].functions.get(function)
        after = self.edited[name].functions.get(function)
        return before is None or after is None or before.fingerprint != after.fingerprint
