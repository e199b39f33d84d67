"""The requirements whose text or tests differ from a git ref. Production code is not looked at."""

from __future__ import annotations

import ast
import os
from pathlib import Path, PurePosixPath

import pytest

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie.config import Config
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.checkout.files import changed_sources
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.run.from_source import SourceReader
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.options import RunOptions
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.unrun_scenarios import unrun_scenarios
from pytest_codegenie.specs.changes import spec_changes
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.storage.locations import ATTESTATIONS
from pytest_codegenie.trace.linking import could_link, link, requirements_behind
from pytest_codegenie.trace.results import Results, SuiteTest
from pytest_codegenie.trace.selection import Change

_EMPTY_MODULE = ast.Module([], [])


def change_since(
    config: pytest.Config, suite: Suite, catalog: Catalog, options: RunOptions, ref: str
) -> Change:
    """Return the requirements that were reworded since the ref, or that an edited test links or linked."""
    project = suite.project
    commit = git.resolve(project.root, ref)
    changed = git.changed_files(project.root, commit)
    specs = spec_changes(project, extensions.spec_readers(), commit, changed, catalog)

    test_files = [suite.name_of(file) for file in suite.test_files()]
    uncompared = git.beyond_comparison(project.root, test_files)
    python_files = [name for name in changed if name.endswith(".py") and name not in uncompared]
    old_contents = git.contents_at(project.root, commit, python_files)
    results, examined = _edited_tests(config, suite, [*python_files, *uncompared], old_contents)
    results.tests += unrun_scenarios(suite, _files_near(test_files, [*python_files, *uncompared]), catalog)

    examined.update(test_files, catalog.passed_over, (spec.path for spec in catalog.specs))
    others = changed_sources(project, commit, changed, reports_of(options, catalog))
    because = {key: ["its spec changed"] for key in specs.keys}
    for key in _linked_keys(results, catalog, project.config):
        because.setdefault(key, []).append("its tests changed")
    if os.path.lexists(project.root / ATTESTATIONS) or any(ATTESTATIONS in name for name in changed):
        from pytest_codegenie.evidence.attestations.changes import attested_and_changed

        for key, reason in attested_and_changed(project, catalog, set(changed)).items():
            because.setdefault(key, []).append(reason)
    return Change(
        ref=ref,
        because=because,
        uncompared=sorted([*specs.uncompared, *uncompared]),
        unexamined=[name for name in others if name not in examined],
    )


def reports_of(options: RunOptions, catalog: Catalog) -> list[Path]:
    """Return the files that the run writes or is gated on, whose changes affect no test."""
    reports = [target.path for target in options.targets(catalog)]
    if options.gate_options.baseline:
        reports.append(options.gate_options.baseline)
    return reports


def _files_near(test_files: list[str], changed: list[str]) -> dict[str, str]:
    """Return the test files that changed, or that are below a conftest which did. Their steps may differ."""
    folders = tuple(name.removesuffix("conftest.py") for name in changed if name.endswith("conftest.py"))
    edited = set(changed)
    return {name: "changed" for name in test_files if name in edited or name.startswith(folders)}


def _linked_keys(results: Results, catalog: Catalog, config: Config) -> set[str]:
    """Return the keys of the requirements that these tests link or may link, also through a case."""
    keys: set[str] = set()
    linking = link(catalog, results.tests, config)
    for links in linking.by_test.values():
        keys.update(links.requirements, links.cases)
    for finding in linking.findings:
        # A marker that is gone has lost its module's qualifier, so every spec with that ID is taken.
        if finding.code == Code.AMBIGUOUS_ID:
            keys.update(finding.subjects)
    for unknown in results.unknown_links:
        possible = could_link(unknown, catalog)
        if possible is None:
            return {requirement.key for requirement in catalog.requirements}
        keys.update(possible)
    return set(requirements_behind(keys, catalog))


class _Edits:
    """Which tests the edits to some Python files can bear on."""

    def __init__(self) -> None:
        #: By file, its tests that differ. None where something else does, which may bear on them all.
        self._by_file: dict[str, set[str] | None] = {}
        self._conftest_folders: list[PurePosixPath] = []
        #: An edited file has test methods, which a class in any other file may inherit.
        self.may_be_inherited = False

    def add(self, name: str, edited: set[str] | None, tree: ast.Module) -> None:
        if edited == set():
            return
        self._by_file[name] = edited
        if name.endswith("conftest.py"):
            self._conftest_folders.append(PurePosixPath(name).parent)
        for names in ModuleBodies(tree).definitions:
            if len(names) > 1 and names[-1].startswith("test"):
                self.may_be_inherited = True

    def touch_file(self, name: str) -> bool:
        return name in self._by_file or self._is_below_a_conftest(name)

    def touch_test(self, test: SuiteTest) -> bool:
        file = test.nodeid.partition("::")[0]
        function = test.nodeid.rpartition("::")[2]
        # An inherited test is defined in another file than the one that has it.
        for name in (file, test.source.path):
            edited = self._by_file.get(name, set())
            if edited is None or self._is_below_a_conftest(name):
                return True
            if any(other.rpartition("::")[2] == function for other in edited):
                return True
        return False

    def _is_below_a_conftest(self, name: str) -> bool:
        return any(PurePosixPath(name).is_relative_to(folder) for folder in self._conftest_folders)


def _edited_tests(
    config: pytest.Config, suite: Suite, changed_files: list[str], old_contents: dict[str, bytes]
) -> tuple[Results, set[str]]:
    """Return the edited tests, old and new, and the changed files that are accounted for by them.

    They are read from source, before any worker collects.
    """
    root = suite.project.root
    edits = _Edits()
    examined = set()
    stand_ins: list[SuiteTest] = []
    for name in changed_files:
        file = root / name
        if not suite.holds_file(file):
            continue
        old = _parse(old_contents.get(name, b""))
        new = _parse(file.read_bytes() if file.is_file() else b"")
        edited = _differing_tests(old, new, tuple(config.getini("python_functions")))
        edits.add(name, edited, new or _EMPTY_MODULE)
        own_tests = []
        for tree in (old, new):
            own_tests += _stand_ins(name, tree or _EMPTY_MODULE, edited, suite.project.config.marker_names)
        stand_ins += own_tests
        if edited == set() or name.endswith("conftest.py") or any(test.claims for test in own_tests):
            examined.add(name)

    scanned = Results()
    if changed_files:
        files = [
            f for f in suite.test_files() if edits.may_be_inherited or edits.touch_file(suite.name_of(f))
        ]
        SourceReader(config, suite, Inventory(), scanned).add_files(files, "changed")
    results = Results(stand_ins + [test for test in scanned.tests if edits.touch_test(test)])
    for unknown in scanned.unknown_links:
        if any(edits.touch_file(name) for name in (unknown.source.path, *unknown.files)):
            results.unknown_links.append(unknown)
    return results, examined


def _parse(source: bytes) -> ast.Module | None:
    try:
        return parse_source(source)
    except UnreadableError:
        return None


def _differing_tests(
    old: ast.Module | None, new: ast.Module | None, prefixes: tuple[str, ...]
) -> set[str] | None:
    """Return the test functions that differ, or None if anything else does or a version cannot be parsed."""
    if old is None or new is None:
        return None
    old_tests, old_rest = _tests_and_rest(old, prefixes)
    new_tests, new_rest = _tests_and_rest(new, prefixes)
    if old_rest != new_rest:
        return None
    return {
        name for name in old_tests.keys() | new_tests.keys() if old_tests.get(name) != new_tests.get(name)
    }


def _tests_and_rest(tree: ast.Module, prefixes: tuple[str, ...]) -> tuple[dict[str, object], object]:
    """Return each test function's code, and the code of all else, apart from its layout."""
    definitions = ModuleBodies(tree).definitions
    nodes = {"::".join(names): node for names, node in definitions.items() if names[-1].startswith(prefixes)}
    tests: dict[str, object] = {name: canonical(node) for name, node in nodes.items()}
    return tests, canonical(tree, leaving_out=set(nodes.values()))


def _stand_ins(
    file: str, tree: ast.Module, edited: set[str] | None, markers: frozenset[str]
) -> list[SuiteTest]:
    """Return tests for what a scan of today's files misses: deleted tests, old markers, base classes."""
    written = list(written_markers(tree, markers))
    tests = []
    for names, node in ModuleBodies(tree).definitions.items():
        function = "::".join(names)
        if edited is not None and function not in edited:
            continue
        claims = []
        for marker in written:
            if marker.span is None or marker.span[0] <= node.lineno <= marker.span[1]:
                claims += [Claim(identifier) for identifier in marker.ids]
        tests.append(SuiteTest(f"{file}::{function}", Source(file, node.lineno), claims))
    return tests
