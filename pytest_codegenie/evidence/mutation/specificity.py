"""Order a requirement's survivors so that those in its own code come before those in code that all run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from pytest_codegenie.evidence.mutation.store import StoredResult, Survivor


class Specificity:
    """How many requirements' tests run each function, and meet each mutant."""

    def __init__(self, results: Iterable[StoredResult], survivors: Mapping[str, Survivor]) -> None:
        self._survivors = survivors
        self._by_function: Counter[tuple[str, str]] = Counter()
        self._by_mutant: Counter[str] = Counter()
        for result in results:
            self._by_mutant.update(result.mutants.keys())
            for path, functions in result.ran.items():
                self._by_function.update((path, function) for function in functions)

    def survivors_of(self, result: StoredResult) -> list[str]:
        """Return the names of the mutants that survive a requirement, the most specific to it first."""
        ranks = {}
        on_line: Counter[tuple[str, int]] = Counter()
        for name, effect in result.mutants.items():
            edit = self._survivors.get(name)
            if effect != "survived" or edit is None:
                continue
            place = (edit.path, edit.line)
            # One mutant of each line says more than all the mutants of the first.
            on_line[place] += 1
            sharing = self._by_function[edit.path, edit.function]
            ranks[name] = (sharing, self._by_mutant[name], on_line[place], place)
        return sorted(ranks, key=ranks.__getitem__)
