"""Each requirement's functions, the most specific first, and those that no requirement's tests run."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from functools import cached_property

from pytest_codegenie.trace.code_map import CodeMap, Places
from pytest_codegenie.trace.evidence_records import CodePlace


class RankedCode:
    """What a map says of the production code."""

    def __init__(self, code_map: CodeMap) -> None:
        self._map = code_map
        #: Every function of the production code, by its place.
        self.functions: dict[str, CodePlace] = {}
        for path, state in sorted(code_map.files.items()):
            if state.is_production:
                for name, function in state.functions.items():
                    self.functions[f"{path}::{name}"] = CodePlace(path, name, function.line)
        #: For each requirement, how many of its tests run each function, and which of those are current.
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._current: dict[str, set[str]] = defaultdict(set)
        in_production: dict[Places, list[str]] = {}
        for test in code_map.tests.values():
            if test.places is None or not test.requirements:
                continue
            if test.places not in in_production:
                in_production[test.places] = [place for place in test.places if place in self.functions]
            for key in test.requirements:
                self._counts[key].update(in_production[test.places])
                if not test.outdated:
                    self._current[key].update(in_production[test.places])

    @cached_property
    def requirements(self) -> dict[str, list[str]]:
        """The keys of the requirements whose tests run each function, by its place."""
        keys: dict[str, list[str]] = defaultdict(list)
        for key, counts in self._counts.items():
            for place in counts:
                keys[place].append(key)
        return dict(keys)

    def is_outdated(self, key: str, place: str) -> bool:
        """Return whether only outdated tests of a requirement show that it runs a function."""
        return place not in self._current[key]

    def code_of(self, key: str) -> list[CodePlace]:
        """Return the functions that a requirement's tests run.

        One ranks higher the more of those tests run it, and the fewer other requirements' tests do.
        """
        counts = self._counts.get(key, Counter())
        total = len(self._counts) + 1

        def rank(place: str) -> tuple[float, str, int]:
            rarity = math.log(total / len(self.requirements[place]))
            function = self.functions[place]
            return -rarity * math.sqrt(counts[place]), function.path, function.line

        code = []
        for place in sorted(counts, key=rank):
            function = self.functions[place]
            if self.is_outdated(key, place):
                function = CodePlace(function.path, function.function, function.line, outdated=True)
            code.append(function)
        return code

    def untraced(self) -> list[CodePlace]:
        """Return the functions that no requirement's tests run, but for stubs and unwatched files."""
        found = []
        for place, function in self.functions.items():
            is_stub = self._map.files[function.path].functions[function.function].is_stub
            if place not in self.requirements and not is_stub and function.path not in self._map.unwatched:
                found.append(function)
        return found
