"""Bring a map up to date: with today's files, and with what a run recorded."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.code.edits import edits_between
from pytest_codegenie.evidence.code.reach import Reach
from pytest_codegenie.evidence.code.states import current_environment, read_code, shared_inputs, states_of
from pytest_codegenie.evidence.code.store import read_map
from pytest_codegenie.evidence.mutation.fingerprints import MISSING, read_file
from pytest_codegenie.observer.layout import Layout, is_under
from pytest_codegenie.trace.code_map import HOOKS, SKIPPED, UNWATCHED, CodeMap, MappedTest, Places
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.workspace.pytest_cache import cache_files


@dataclass
class Recording:
    """What one run saw."""

    #: By node ID.
    tests: dict[str, Places] = field(default_factory=dict)
    on_import: dict[str, Places] = field(default_factory=dict)
    unwatched: set[str] = field(default_factory=set)
    #: The files and folders that skipped themselves as they were collected.
    skipped: list[str] = field(default_factory=list)


def current_map(project: Project, *, follow_kept_values: bool = True) -> CodeMap | None:
    """Return the stored map with today's files, and with the tests marked that edits have outdated.

    Following an edit through caches to the tests that read them may take parsing most of the project.
    """
    stored = read_map(project.root)
    if stored is None:
        return None
    return carried_over(stored, project, read_code(project.root), (), follow_kept_values)


def with_inputs(code: Mapping[str, bytes], code_map: CodeMap, root: Path) -> dict[str, bytes]:
    """Return the code with today's content of the other files that the map knows."""
    inputs = {name: read_file(root / name) for name in code_map.files if not name.endswith(".py")}
    return {name: content for name, content in inputs.items() if content != MISSING} | dict(code)


def layout_of(project: Project, test_files: Iterable[str]) -> Layout:
    """Return the layout that has these test files. A doctest leaves its module production code."""
    by_name = Layout([])
    named_as_tests = [name for name in test_files if not by_name.is_production(name)]
    return Layout(named_as_tests, project.config.source)


def carried_over(
    old: CodeMap,
    project: Project,
    code: Mapping[str, bytes],
    test_files: Iterable[str],
    follow_kept_values: bool = True,
) -> CodeMap:
    """Return the map with the states of this code. A test that the differences can affect is outdated."""
    root = project.root
    layout = layout_of(project, {*test_files, *map(file_of, old.tests)})
    files = states_of(with_inputs(code, old, root), layout, old.files)
    edits = edits_between(old.files, files, shared_inputs(root))
    tests = dict(old.tests)
    if edits and tests:
        readable = code if follow_kept_values else {}
        reached = Reach(old, files, lambda name: readable.get(name, b"")).of(edits)
        for nodeid, test in old.tests.items():
            if test.places is not None and not test.outdated:
                tests[nodeid] = replace(test, outdated=reached.why(nodeid, test.places))
    on_import = {path: places for path, places in old.on_import.items() if path in files or path == HOOKS}
    return CodeMap(files, tests, on_import, old.unwatched & files.keys(), old.environment)


def with_recording(old: CodeMap, recording: Recording, facts: Facts, project: Project) -> CodeMap:
    """Return a map that has today's files, with the tests of a run in place of their earlier entries."""
    root = project.root
    keys = _requirement_keys(facts)
    whole_files = set(facts.run.whole_files)
    tests = {}
    for nodeid, test in old.tests.items():
        if file_of(nodeid) not in whole_files and os.path.exists(root / file_of(nodeid)):
            tests[nodeid] = test
    is_whole = not any(test.places and SKIPPED not in test.places for test in tests.values())
    for traced in facts.tests:
        earlier = old.tests.get(traced.nodeid, MappedTest([], None))
        places = recording.tests.get(traced.nodeid)
        is_in_skipped_file = recording.skipped and is_under(file_of(traced.nodeid), recording.skipped)
        if is_in_skipped_file or traced.outcome in ("skipped", "partly-skipped", "xfailed"):
            places = frozenset({SKIPPED, *(places or ())})
            # That says nothing of what the test runs where it is not skipped.
            if earlier.places and SKIPPED not in earlier.places and not earlier.outdated:
                places = earlier.places
        if places is not None and traced.outcome == "failed":
            # It may have stopped early, for a reason that no edit takes away.
            places |= {UNWATCHED}
        if places is not None:
            tests[traced.nodeid] = MappedTest(keys[traced.nodeid], places)
        elif traced.collected:
            tests[traced.nodeid] = replace(earlier, requirements=keys[traced.nodeid])
            is_whole &= earlier.places is None
    new = CodeMap(dict(old.files), tests, old.on_import | recording.on_import, set(recording.unwatched))
    if is_whole or old.environment == current_environment():
        new.environment = current_environment()
    if not is_whole:
        new.unwatched |= old.unwatched
        new.on_import[HOOKS] = old.on_import.get(HOOKS, frozenset()) | new.on_import.get(HOOKS, frozenset())
    _note_inputs(new, root)
    return new


def _requirement_keys(facts: Facts) -> dict[str, list[str]]:
    """Return the requirements that each test links, by itself or through a case."""
    listing: dict[str, list[str]] = defaultdict(list)
    for requirement in facts.requirements:
        for case in requirement.cases:
            listing[case].append(requirement.key)
    keys = {}
    for test in facts.tests:
        through_cases = [key for case in test.cases for key in listing[case]]
        keys[test.nodeid] = list(dict.fromkeys([*test.requirements, *through_cases]))
    return keys


def _note_inputs(code_map: CodeMap, root: Path) -> None:
    """Fingerprint the files that tests read, but for what tools make, and forget those that none reads."""
    footprints = {test.places for test in code_map.tests.values() if test.places}
    places = frozenset().union(*footprints, *code_map.on_import.values())
    read = {place for place in places if "::" not in place and os.path.isfile(root / place)}
    read = {name for name in read if not name.startswith((".git/", ".codegenie/", ".hypothesis/"))}
    read -= git.ignored_among(root, read) | cache_files(root, read)
    kept = {*read, *shared_inputs(root)}
    for name in list(code_map.files):
        if not name.endswith(".py") and name not in kept:
            del code_map.files[name]
    contents = {
        name: read_file(root / name) for name in read - code_map.files.keys() if not name.endswith(".py")
    }
    code_map.files |= states_of(contents, Layout([]), {})
