"""What `codegenie mutate` does: choose the requirements, test those that changed, and store the results."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.evidence.mutation.baseline import Baseline, run_baseline
from pytest_codegenie.evidence.mutation.fingerprints import Changes, read_file
from pytest_codegenie.evidence.mutation.judging import effects_on, failing_baseline, judge, note_unmutated
from pytest_codegenie.evidence.mutation.mutmut_run import MutmutRun, mutmut_version
from pytest_codegenie.evidence.mutation.store import Entry, Store, Survivor, read_store, write_store
from pytest_codegenie.findings import Code, Finding, in_order
from pytest_codegenie.specs.changes import reworded_since
from pytest_codegenie.specs.wording import identity_of
from pytest_codegenie.storage.locations import evidence_folder
from pytest_codegenie.trace.linking import without_parameters
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement
from pytest_codegenie.trace.proving import Mutated, pair_results, unused_waivers
from pytest_codegenie.trace.records import Mutation
from pytest_codegenie.trace.selection import with_children
from pytest_codegenie.workspace.collecting import hidden_links
from pytest_codegenie.workspace.copy import Workspace

_PYTEST_SETTINGS = re.compile(rb"(?m)^\[(tool[.:])?pytest\b")
_SETTINGS_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


@dataclass(frozen=True)
class Request:
    select: Sequence[str] = ()
    changed: str | None = None
    #: Mutate only these paths.
    source: Sequence[str] = ()
    force: bool = False
    jobs: int | None = None
    #: Seconds for one test on the unchanged code.
    timeout: float = 300


@dataclass
class Outcome:
    requirements: list[tuple[TracedRequirement, Entry]]
    #: Keys of those that were tested now, and not taken from the store.
    redone: set[str]
    mutants_run: int
    survivors: dict[str, Survivor]
    findings: list[Finding]


def mutate(project: Project, request: Request, progress: Callable[[str], None]) -> Outcome:
    version = mutmut_version()
    commit = git.resolve(project.root, request.changed) if request.changed else None
    for pattern in (*request.source, *project.config.source):
        if os.path.isabs(pattern) or not (
            os.path.lexists(project.root / pattern) or any(project.root.glob(pattern))
        ):
            raise UsageError(f"The source path {pattern} matches nothing.", f"Paths start at {project.root}.")
    with Scratch() as scratch:
        progress("Copying the project")
        workspace = Workspace(project, _pytest_folder(project.root), scratch)
        # Or each of mutmut's processes would compile the rewritten files anew.
        workspace.env["PYTHONDONTWRITEBYTECODE"] = ""
        progress("Collecting the tests")
        trace = workspace.collect()
        chosen = _chosen(trace, request.select)
        try:
            with FileLock(evidence_folder(project.root) / "mutation.lock", timeout=0):
                session = _Session(workspace, trace, request, progress, version)
                return session.conclude(session.update(chosen, commit))
        except Timeout:
            message = "Another `codegenie mutate` is running in this project."
            raise CodegenieError("BUSY", message, "Wait for it to end.") from None


def _chosen(trace: Trace, globs: Sequence[str]) -> list[TracedRequirement]:
    if problems := hidden_links(trace):
        message = f"Some requirements or links cannot be seen: {first_few(problems)}"
        raise CodegenieError("COLLECTION_FAILED", f"{message.rstrip('.')}.", "Mend that first.")
    if not any(requirement.tests for requirement in trace.requirements):
        raise CodegenieError("NO_REQUIREMENTS", "No test links a requirement.", "See `pytest --req-matrix`.")
    return [r for r in with_children(trace.requirements, globs) if r.verdict not in NOT_COUNTED]


class _Session:
    def __init__(
        self,
        workspace: Workspace,
        trace: Trace,
        request: Request,
        progress: Callable[[str], None],
        version: str,
    ) -> None:
        self._workspace = workspace
        self._observer = workspace.observer(trace)
        self._trace = trace
        self._request = request
        self._progress = progress
        self._method = " ".join(
            [f"mutmut {version}", *sorted(request.source or workspace.project.config.source)]
        )
        self._store = read_store(workspace.project.root)
        self._store.note_changes(workspace.root)
        stored = self._store.requirements
        mutated = [Mutated(entry.identity, frozenset(entry.tests), entry.mutation) for entry in stored]
        pairs = pair_results(
            mutated, trace.requirements, [frozenset(_functions(r)) for r in trace.requirements]
        )
        self._entries = {trace.requirements[now].key: stored[then] for now, then in pairs.items()}
        # A spec may be missing on this branch, and its hollow requirements must still be so when it is back.
        kept = set(pairs.values())
        self._orphans = [entry for i, entry in enumerate(stored) if i not in kept and entry.mutation.hollow]
        self._redone: set[str] = set()
        self._mutants_run = 0

    def update(self, chosen: list[TracedRequirement], commit: str | None) -> list[TracedRequirement]:
        """Bring these up to date, or those of them that differ from the commit, and give them back."""
        stale = [requirement for requirement in chosen if not self._is_current(requirement)]
        tests = list(dict.fromkeys(test for requirement in stale for test in requirement.tests))
        baseline = run_baseline(
            self._observer,
            tests,
            self._request.timeout,
            lambda done: self._progress(f"Running the tests on the unchanged code: {done} of {len(tests)}"),
        )
        for name, state in baseline.files.items():
            if earlier := self._store.files.get(name):
                state.imports = sorted({*state.imports, *earlier.imports})
                state.run_on_import = sorted({*state.run_on_import, *earlier.run_on_import})
            self._store.files[name] = state
        if commit:
            ran = {r.key: _ran(r, baseline) if r in stale else self._entries[r.key].ran for r in chosen}
            # A test that fails never gets to all that it would run.
            failing = {r.key for r in stale if failing_baseline({t: baseline.tests[t] for t in r.tests})}
            differing = self._differing_from(commit, ran) | failing
            chosen, stale = ([r for r in listed if r.key in differing] for listed in (chosen, stale))
        self._test(stale, baseline)
        return chosen

    def conclude(self, chosen: list[TracedRequirement]) -> Outcome:
        entries = [*self._entries.values(), *self._orphans]
        surviving = {
            name for entry in entries for name, effect in entry.mutants.items() if effect == "survived"
        }
        survivors = {name: survivor for name, survivor in self._store.survivors.items() if name in surviving}
        if self._redone:
            write_store(self._workspace.project.root, Store(entries, survivors, self._store.files))
        for requirement in self._trace.requirements:
            if (entry := self._entries.get(requirement.key)) and entry.tests == _functions(requirement):
                requirement.mutation = entry.mutation
        keys = {requirement.key for requirement in chosen}
        findings = [f for f in unused_waivers(self._trace.requirements) if not keys.isdisjoint(f.subjects)]
        results = [(requirement, self._entries[requirement.key]) for requirement in chosen]
        return Outcome(results, self._redone, self._mutants_run, survivors, in_order(findings))

    def _is_current(self, requirement: TracedRequirement) -> bool:
        entry = self._entries.get(requirement.key)
        if entry is None or self._request.force or entry.mutation.outdated or not entry.reusable:
            return False
        return entry.tests == _functions(requirement) and entry.method == self._method

    def _differing_from(self, commit: str, ran: dict[str, dict[str, list[str]]]) -> set[str]:
        project, files = self._workspace.project, self._store.files
        edited = git.changed_files(project.root, commit)
        then = git.contents_at(project.root, commit, files.keys() & edited)

        def read(name: str) -> bytes:
            return (
                then.get(name, b"\0missing").replace(b"\r\n", b"\n")
                if name in edited
                else read_file(self._workspace.root / name)
            )

        changes = Changes(files, read)
        return {key for key in ran if changes.first_in(ran[key])} | reworded_since(
            project, extensions.spec_readers(), commit, edited
        )

    def _test(self, stale: list[TracedRequirement], baseline: Baseline) -> None:
        reaches = {r.key: {test: baseline.tests[test] for test in r.tests} for r in stale}
        source = self._request.source
        unchecked = {finding.source for finding in self._trace.findings if finding.code == Code.NO_ASSERTION}
        for test in self._trace.tests:
            if reach := baseline.tests.get(test.nodeid):
                reach.may_check = test.source not in unchecked
                reach.narrow(source or ["*"])
        owners: dict[str, list[str]] = defaultdict(list)
        for key, tests in reaches.items():
            for name, reach in () if failing_baseline(tests) else tests.items():
                if reach.is_usable and (reach.lines or not source):
                    owners[name].append(key)
        run = MutmutRun(
            self._observer, baseline, sorted({name for t in owners for name in baseline.tests[t].lines})
        )
        mutants = run.run(owners, self._request.jobs or _cores(), self._request.timeout, self._show_mutants)
        self._mutants_run = sum(bool(mutant.effects) for mutant in mutants)
        note_unmutated(baseline, mutants)
        by_name = {mutant.name: mutant for mutant in mutants}
        for requirement in stale:
            tests = reaches[requirement.key]
            effects = {} if failing_baseline(tests) else effects_on(tests, mutants)
            mutation = judge(tests, effects) if tests else Mutation("inconclusive", "no test links it")
            earlier = self._entries.get(requirement.key)
            if earlier and earlier.mutation.hollow and mutation.result == "inconclusive":
                mutation = replace(mutation, hollow=True)
            self._store.survivors |= {
                n: run.survivor(by_name[n]) for n, effect in effects.items() if effect == "survived"
            }
            self._entries[requirement.key] = Entry(
                *identity_of(requirement),
                tests=_functions(requirement),
                mutation=mutation,
                method=self._method,
                set_aside={test: reach.set_aside for test, reach in tests.items() if reach.set_aside},
                ran=_ran(requirement, baseline),
                mutants=effects,
                reusable=all(reach.observation.outcome == "passed" for reach in tests.values()),
            )
            self._redone.add(requirement.key)

    def _show_mutants(self, done: int, total: int) -> None:
        self._progress(f"Testing {plural(total, 'mutant')}: {done} done" if done else "Making the mutants")


def _functions(requirement: TracedRequirement) -> list[str]:
    return sorted({without_parameters(test) for test in requirement.tests})


def _ran(requirement: TracedRequirement, baseline: Baseline) -> dict[str, list[str]]:
    ran: dict[str, set[str]] = defaultdict(set)
    for test in requirement.tests:
        for name, functions in baseline.tests[test].ran.items():
            ran[name].update(functions)
    return {name: sorted(ran[name]) for name in sorted(ran)}


def _pytest_folder(root: Path) -> Path:
    """pytest's settings may be those of a larger tree, with the project inside it."""
    for folder in (root, *root.parents):
        if any(_PYTEST_SETTINGS.search(read_file(folder / name)) for name in _SETTINGS_FILES):
            return folder
        if (folder / ".git").exists():
            break
    return root


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
