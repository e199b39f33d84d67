"""The requirements whose text or tests differ from a git ref. Production code is not looked at."""

from __future__ import annotations

import ast
from pathlib import PurePosixPath

import pytest

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.unseen import Unseen
from pytest_codegenie.specs.changes import reworded_since
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.linking import could_link, link
from pytest_codegenie.trace.results import Results, SuiteTest

_NOTHING = ast.Module([], [])


def changed_requirements(
    config: pytest.Config, suite: Suite, catalog: Catalog, ref: str
) -> list[Requirement]:
    project = suite.project
    commit = git.resolve(project.root, ref)
    changed = git.changed_files(project.root, commit)
    keys = reworded_since(project, extensions.spec_readers(), commit, changed, catalog)
    results = _changed_tests(config, suite, commit, [name for name in changed if name.endswith(".py")])
    linking = link(catalog, results.tests, project.config)
    keys |= {key for links in linking.by_test.values() for key in (*links.requirements, *links.cases)}
    # A marker that is gone has lost its module's qualifier, so every spec with that ID is taken.
    keys |= {
        key
        for finding, _ in linking.findings
        if finding.code == Code.AMBIGUOUS_ID
        for key in finding.subjects
    }
    for unknown in results.unknowns:
        reached = could_link(unknown, catalog)
        keys.update((r.key for r in catalog.requirements) if reached is None else reached)
    return [r for r in catalog.requirements if r.key in keys or not keys.isdisjoint(r.cases)]


def _changed_tests(config: pytest.Config, suite: Suite, commit: str, changed: list[str]) -> Results:
    """Read from source, since the selection must be known before any worker collects."""
    root, before = suite.project.root, git.contents_at(suite.project.root, commit, changed)
    edits: dict[str, set[str] | None] = {}
    gone: list[SuiteTest] = []
    has_methods = False
    for name in (name for name in changed if suite.holds_file(root / name)):
        file = root / name
        old, new = _tree(before.get(name)), _tree(file.read_bytes() if file.is_file() else None)
        edited = edits[name] = _edited_tests(old, new, tuple(config.getini("python_functions")))
        methods = (names[-1] for names in ModuleBodies(new or _NOTHING).definitions if len(names) > 1)
        has_methods |= edited != set() and any(method.startswith("test") for method in methods)
        for tree in (old, new):
            gone += _written_links(name, tree or _NOTHING, edited, suite.project.config.marker_names)
    conftests = [
        PurePosixPath(n).parent
        for n, edited in edits.items()
        if n.endswith("conftest.py") and edited != set()
    ]

    def is_edited(name: str, test: str | None = None) -> bool:
        if any(PurePosixPath(name).is_relative_to(folder) for folder in conftests):
            return True
        edited = edits.get(name, set())
        return edited is None or (
            bool(edited) if test is None else any(e.rpartition("::")[2] == test for e in edited)
        )

    results = Results()
    # A test class in any file may inherit an edited method.
    files = [f for f in suite.test_files() if has_methods or is_edited(suite.name_of(f))] if edits else []
    Unseen(config, suite, Inventory(), results).add_files(files, "changed")
    results.tests = gone + [
        test
        for test in results.tests
        for name in {test.nodeid.partition("::")[0], test.source.path}
        if is_edited(name, test.nodeid.rpartition("::")[2])
    ]
    results.unknowns = [u for u in results.unknowns if any(map(is_edited, (u.source.path, *u.files)))]
    return results


def _tree(source: bytes | None) -> ast.Module | None:
    """None where it cannot be parsed."""
    try:
        return _NOTHING if source is None else parse_source(source)
    except UnreadableError:
        return None


def _edited_tests(
    old: ast.Module | None, new: ast.Module | None, prefixes: tuple[str, ...]
) -> set[str] | None:
    """The test functions that differ. None if anything else does, since that may bear on them all."""
    if old is None or new is None:
        return None
    versions, rest = [], []
    for tree in (old, new):
        tests = {
            names: node
            for names, node in ModuleBodies(tree).definitions.items()
            if names[-1].startswith(prefixes)
        }
        versions.append({"::".join(names): canonical(node) for names, node in tests.items()})
        rest.append(canonical(tree, leaving_out=set(tests.values())))
    if rest[0] != rest[1]:
        return None
    return {name for name, _ in versions[0].items() ^ versions[1].items()}


def _written_links(
    name: str, tree: ast.Module, edited: set[str] | None, markers: frozenset[str]
) -> list[SuiteTest]:
    """Stand-ins for what a scan of today's test files misses: deleted tests, old markers and base classes."""
    definitions = {"::".join(names): node for names, node in ModuleBodies(tree).definitions.items()}
    written = list(written_markers(tree, markers))
    tests = []
    for function, node in definitions.items():
        if edited is None or function in edited:
            over_it = (m for m in written if m.span is None or m.span[0] <= node.lineno <= m.span[1])
            claims = [Claim(identifier) for marker in over_it for identifier in marker.ids]
            tests.append(SuiteTest(f"{name}::{function}", Source(name, node.lineno), claims))
    return tests
