"""The map from tests to the code that they run, and the form in which it is stored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

#: What a test or an import touched. `PATH::NAME` is a function that ran, and `PATH::` other code of a file.
#: `PATH` is a file that was read, and `PATH/` a folder that was listed. The signs below may be there too.
Places = frozenset[str]

CHILD_PROCESS = "!child-process"
#: The test ran while nothing was measured.
UNWATCHED = "!unwatched"
#: The test did not get to its end here, and may elsewhere.
SKIPPED = "!skipped"
#: In place of a module's file: what ran outside any test or import, such as hooks.
HOOKS = ""


@dataclass
class FunctionCode:
    """One function or method. Those inside it are part of it, and those of one name count as one."""

    line: int
    #: Fingerprints of its decorators, signature and docstring, and of the rest.
    header: str
    body: str
    #: Its body does nothing, as in a protocol.
    is_stub: bool = False
    #: It is a test, and nothing else in its file uses it.
    is_test: bool = False


@dataclass
class FileCode:
    """One file. Only a Python file has more than the fingerprint of its content."""

    fingerprint: str
    #: The fingerprint of what importing it runs and defines, without plain functions and tests.
    top: str = ""
    functions: dict[str, FunctionCode] = field(default_factory=dict)
    #: The modules that it may import, with `/` for `.`. One that starts with `/` starts at the project.
    imports: list[str] = field(default_factory=list)
    is_production: bool = False


@dataclass
class MappedTest:
    """One test, with the keys of its requirements."""

    requirements: list[str]
    #: None if it has not run yet.
    places: Places | None
    #: What has changed since it ran. Empty while its places are current.
    outdated: str = ""


@dataclass
class CodeMap:
    """What each test ran, and the files as they were then."""

    files: dict[str, FileCode] = field(default_factory=dict)
    tests: dict[str, MappedTest] = field(default_factory=dict)
    #: What each module ran as it was imported, by its file.
    on_import: dict[str, Places] = field(default_factory=dict)
    #: The imported files whose lines were not all seen, as where `--cov` names other files.
    unwatched: set[str] = field(default_factory=set)
    #: A fingerprint of the platform and packages that the tests ran with. Empty if they ran with several.
    environment: str = ""

    def is_watched(self, path: str) -> bool:
        """Return whether the map knows every test that runs a function of this file."""
        return path in self.on_import and path not in self.unwatched


@dataclass
class StoredTest:
    """A `MappedTest`, with the number of its footprint."""

    nodeid: str
    requirements: list[str]
    footprint: int | None
    outdated: str = ""


@dataclass
class StoredCodeMap:
    """A `CodeMap` that has each place, and each set of places, only once."""

    files: dict[str, FileCode]
    places: list[str]
    #: Each is a list of positions in `places`.
    footprints: list[list[int]]
    tests: list[StoredTest]
    on_import: dict[str, int]
    unwatched: list[str]
    environment: str

    def __post_init__(self) -> None:
        numbers = [*self.on_import.values(), *(t.footprint for t in self.tests if t.footprint is not None)]
        is_whole = _are_below(numbers, len(self.footprints))
        if not is_whole or not all(_are_below(each, len(self.places)) for each in self.footprints):
            raise ValueError("it refers to a footprint or a place that it lacks")


def pack(code_map: CodeMap) -> StoredCodeMap:
    """Return the map in the form that is stored."""
    tests = sorted(code_map.tests.items())
    on_import = sorted(code_map.on_import.items())
    used = [*(places for _, places in on_import), *(test.places for _, test in tests)]
    numbers = {
        places: number for number, places in enumerate(dict.fromkeys(p for p in used if p is not None))
    }
    names = sorted(frozenset().union(*numbers))
    positions = {name: position for position, name in enumerate(names)}
    stored_tests = []
    for nodeid, test in tests:
        footprint = None
        if test.places is not None:
            footprint = numbers[test.places]
        stored_tests.append(StoredTest(nodeid, test.requirements, footprint, test.outdated))
    return StoredCodeMap(
        files=dict(sorted(code_map.files.items())),
        places=names,
        footprints=[sorted(positions[name] for name in places) for places in numbers],
        tests=stored_tests,
        on_import={path: numbers[places] for path, places in on_import},
        unwatched=sorted(code_map.unwatched),
        environment=code_map.environment,
    )


def unpack(stored: StoredCodeMap) -> CodeMap:
    """Return the map that was stored."""
    footprints = [frozenset(stored.places[position] for position in each) for each in stored.footprints]
    tests = {}
    for test in stored.tests:
        places = None
        if test.footprint is not None:
            places = footprints[test.footprint]
        tests[test.nodeid] = MappedTest(test.requirements, places, test.outdated)
    on_import = {path: footprints[number] for path, number in stored.on_import.items()}
    return CodeMap(stored.files, tests, on_import, set(stored.unwatched), stored.environment)


def _are_below(numbers: Iterable[int], limit: int) -> bool:
    numbers = list(numbers)
    return not numbers or (min(numbers) >= 0 and max(numbers) < limit)
