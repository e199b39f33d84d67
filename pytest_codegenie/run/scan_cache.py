"""What an uncollected test file says, kept while neither it nor anything that it imports changes."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.written import Written

#: The entry that holds what each import resolved to. No file has this name.
_IMPORTS = ""


class SourceTest(NamedTuple):
    """One test, as its source shows it."""

    #: Its node ID below the file.
    names: str
    #: Where it is defined, which for an inherited test is another file.
    path: str
    line: int
    claims: list[Claim]
    default_spec: str | None
    #: What is wrong with its markers.
    problems: list[str]
    #: The names of all its markers. None where they are not all known.
    marker_names: set[str] | None
    docstring: str
    #: Patterns of the IDs that its computed markers could name.
    could_link: set[str]


class FileScan(NamedTuple):
    """One test file, as its source shows it."""

    #: Why it cannot be read, or empty.
    problem: str
    tests: list[SourceTest]
    #: Patterns of the IDs that it could link outside its decorators.
    side_effects: set[str]
    #: Its markers that none of its tests is seen to get.
    unclaimed: list[Written]


class ScanCache:
    """The scans of a project's test files."""

    def __init__(self, folder: Path | None, settings: object, finder: ModuleFinder) -> None:
        self._cache = Cache(folder, "tests", settings, [Claim, FileScan, SourceTest, Written])
        self._finder = finder
        # Modules are evaluated once for all their importers, so a change in any import drops every entry.
        self._answers = self._cache.get(_IMPORTS, b"")
        if self._answers is None or not finder.still_gives(self._answers):
            self._cache.clear()

    def get(self, name: str, content: bytes) -> FileScan | None:
        """Return the file's scan, if there is one for this content."""
        scan: FileScan | None = self._cache.get(name, fingerprint_of(content))
        return scan

    def put(self, name: str, content: bytes, scan: FileScan) -> None:
        """Keep the scan of a file that has this content."""
        if not scan.problem:
            self._cache.put(name, fingerprint_of(content), scan)

    def save(self) -> None:
        """Store the new scans, with the imports that they rest on."""
        if self._finder.answers != self._answers:
            self._cache.put(_IMPORTS, b"", self._finder.answers)
        self._cache.save()
