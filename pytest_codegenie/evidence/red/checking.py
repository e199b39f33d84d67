"""What `codegenie red` does: run the new tests without the change, with it, and without it again."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, natural_key, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.red.judging import judge
from pytest_codegenie.evidence.red.new_tests import NewTests, new_tests
from pytest_codegenie.evidence.red.sides import Sides
from pytest_codegenie.evidence.red.store import Check, Step, fingerprint_of
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.model import Trace, TracedTest
from pytest_codegenie.trace.records import RedResult
from pytest_codegenie.trace.selection import with_children
from pytest_codegenie.workspace.copy import Workspace
from pytest_codegenie.workspace.observing import Log, Observation, Observer

_MOST_OUTPUT = 50_000
# Docs, and the reports that the next traced run writes again.
_NO_INPUT = re.compile(r"\.(md|rst)$|^reports/(?!.*\.py$)|__pycache__|\.pytest_cache")
_SAYS = {"base": "without the change", "head": "with the change", "revert": "with the change reverted"}


class Bench:
    """A copy of the repository with today's tests, and production code from either side."""

    def __init__(
        self, project: Project, commit: str, scratch: Scratch, limit: float, progress: Callable[[str], None]
    ) -> None:
        self.commit = commit
        self.steps: list[Step] = []
        self._limit = limit
        self._progress = progress
        progress("Copying the repository")
        repository = git.top_folder(project.root)
        self.workspace = Workspace(project, repository, scratch)
        git.lend_history(repository, self.workspace.top)
        # Python takes a file for unchanged if its size and second are, as they can be across a revert.
        self.workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self.sides = Sides(self.workspace, repository, commit, lambda: self.observer.layout)

    @cached_property
    def trace(self) -> Trace:
        self._progress("Collecting the tests")
        return self.workspace.collect()

    @cached_property
    def observer(self) -> Observer:
        return self.workspace.observer(self.trace)

    def new_tests(self, globs: Sequence[str]) -> NewTests:
        """Of those that link these requirements, or any."""
        trace = self.trace
        whole = set(trace.run.whole_files)
        unsure = [f"{f.source}: {f.message}" for f in trace.findings if f.code == Code.UNREADABLE_SPEC] + [
            f"{spot.source}: {spot.reason}"
            for spot in trace.run.blind_spots
            if any(name in self.sides.test_side and name not in whole for name in spot.files)
        ]
        if unsure:
            message = f"Some requirements or links cannot be seen: {first_few(unsure)}"
            raise CodegenieError("COLLECTION_FAILED", f"{message.rstrip('.')}.", "Mend that first.")
        wanted = {
            test for requirement in with_children(trace.requirements, globs) for test in requirement.tests
        }
        # A mistyped ID must not let a test through unchecked.
        linked = [test for test in trace.tests if test.nodeid in wanted or (test.claims and not globs)]
        return new_tests(linked, self.sides, self.workspace.root, self._collect_at_base)

    def run(
        self, step: Literal["base", "head", "revert"], tests: Sequence[TracedTest]
    ) -> dict[str, Observation]:
        self._progress(f"Running {plural(len(tests), 'test')} {_SAYS[step]}")
        self.sides.revert([] if step == "head" else self.sides.production)
        names = [test.nodeid for test in tests]
        # One at a time on revert, since a test that fails may leave state behind for the next.
        groups = [[name] for name in names] if step == "revert" else [names]
        results = [self.observer.observe(group, limit=self._limit) for group in groups]
        observations = {name: seen for observed in results for name, seen in observed.tests.items()}
        self.sides.restore()
        for run in (run for observed in results for run in observed.runs):
            output = run.output.replace(str(self.workspace.root), ".")[-_MOST_OUTPUT:]
            self.steps.append(Step(step, run.command, run.exit_status, output))
        for seen in observations.values():
            seen.message = seen.message.replace(f"{self.workspace.root}/", "")
        return observations

    def check(self, globs: Sequence[str]) -> Check:
        found = self.new_tests(globs)
        root, tests = self.workspace.root, [*found.changed, *found.beside]
        watched = {*self._shared_files(), *(t.nodeid.partition("::")[0] for t in tests)}
        files = {name: fingerprint_of(root / name) for name in sorted(watched)}
        base = self.run("base", tests)
        tests = [*found.changed, *(test for test in found.beside if base[test.nodeid].outcome == "failed")]
        head = self.run("head", tests)
        turned = [
            t for t in tests if (base[t.nodeid].outcome, head[t.nodeid].outcome) == ("failed", "passed")
        ]
        reverted = self.run("revert", turned)
        results = []
        for test in tests:
            name, is_kept = test.nodeid, is_characterization(test)
            result, reason = judge(base[name], head[name], reverted.get(name), is_kept, self.sides.is_new)
            holds = result == ("passes-on-base" if is_kept else "proven")
            if result == "proven" or test in found.changed:
                results.append(RedResult(name, result, holds, reason, self.commit, is_kept))
        results.sort(key=lambda result: natural_key(result.nodeid))
        listed = {result.nodeid.partition("::")[0] for result in results}
        unlisted = {test.nodeid.partition("::")[0] for test in found.beside} - listed
        files = {name: value for name, value in files.items() if name not in unlisted}
        return Check(self.commit, results, self.steps, self.sides.production, files)

    def _shared_files(self) -> list[str]:
        """What any test's result may rest on: the change, and the tests' helpers."""
        root, layout = self.workspace.root, self.observer.layout
        modules = (relative(path, root) for path in root.rglob("*.py"))
        names = [*self.sides.changed, *(name for name in modules if not layout.is_production(name))]
        return [name for name in names if name not in layout.test_files and not _NO_INPUT.search(name)]

    def _collect_at_base(self, tests: list[str]) -> set[str] | None:
        """Those of the tests that the commit has too, with the same parameters, or may have."""
        self.sides.revert([*self.sides.production, *self.sides.test_side])
        then = self._collect(tests)
        self.sides.restore()
        if then.collected is None:
            return None
        old, new = then.others["parameters"], self._collect(tests).others.get("parameters", {})
        edited = [test for test in old if old[test] != new.get(test, old[test])]
        # A parameter such as the time differs on every run.
        again = self._collect(edited).others.get("parameters", {}) if edited else {}
        same = set(then.collected) - {test for test in edited if again.get(test) == new[test]}
        return same | {test for test in tests if then.why_uncollected(test)}

    def _collect(self, tests: list[str]) -> Log:
        observer = replace(self.observer, env={**self.observer.env, "PYTHONHASHSEED": "0"})
        return observer.observe(tests, "--collect-only").logs[0]


def is_characterization(test: TracedTest) -> bool:
    return any(claim.characterization for claim in test.claims)
