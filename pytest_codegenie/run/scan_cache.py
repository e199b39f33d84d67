"""What an uncollected test file says, kept while neither it nor anything that it imports changes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.modules import ModuleFinder, content_of

_IMPORTS = ""

#: Its names below the file, the file and line that define it, its claims, their default spec, what is wrong
#: with its markers, all their names, its docstring, and what else it could link. Plain, to load quickly.
Scanned = tuple[str, str, int, list[Claim], str | None, list[str], set[str] | None, str, set[str]]


class FileScan(NamedTuple):
    problem: str
    tests: list[Scanned]
    #: What it could link outside its decorators.
    side_effects: set[str]


class ScanCache:
    def __init__(self, cache: Cache, finder: ModuleFinder) -> None:
        self._cache = cache
        self._finder = finder
        # Modules are evaluated once for all their importers, so a change in any import drops every entry.
        self._answers = cache.get(_IMPORTS, b"")
        if self._answers is None or not finder.still_gives(self._answers):
            cache.clear()

    def scan(self, name: str, file: Path, work_out: Callable[[], FileScan]) -> FileScan:
        fingerprint = fingerprint_of(content_of(file))
        if known := self._cache.get(name, fingerprint):
            return FileScan(*known)
        scan = work_out()
        # An editor may have saved it in between.
        if not scan.problem and fingerprint == fingerprint_of(content_of(file)):
            self._cache.put(name, fingerprint, tuple(scan))
        return scan

    def save(self) -> None:
        if self._finder.answers != self._answers:
            self._cache.put(_IMPORTS, b"", self._finder.answers)
        self._cache.save()
