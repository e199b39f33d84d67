"""Bring the stored mutation results up to date, testing only the requirements that need it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.words import plural
from pytest_codegenie.evidence.mutation.baseline import Baseline, BaselineTest, run_baseline
from pytest_codegenie.evidence.mutation.facts import pair_results
from pytest_codegenie.evidence.mutation.judging import effects_on, failing_baseline, judge, note_mutants
from pytest_codegenie.evidence.mutation.mutmut_run import MutmutRun
from pytest_codegenie.evidence.mutation.since_commit import CommitComparison
from pytest_codegenie.evidence.mutation.store import (
    MutationStore,
    NotRewritten,
    StoredResult,
    Survivor,
    read_store,
    write_store,
)
from pytest_codegenie.specs.wording import identity_of
from pytest_codegenie.trace.model import Trace, TracedRequirement
from pytest_codegenie.workspace.copy import Workspace
from pytest_codegenie.workspace.pytest_cache import cache_files

# Raise this when a release makes other mutants or judges them otherwise, so that `mutate` redoes old results.
_RULES = 2


@dataclass(frozen=True)
class MutationOptions:
    """How to test the requirements."""

    mutmut_version: str
    #: Mutate only these paths.
    source: Sequence[str]
    #: Redo the results that are up to date too.
    force: bool
    jobs: int
    #: Seconds for one test on the unchanged code.
    timeout: float


class ResultUpdater:
    """The stored results of a project, paired with the requirements of its collected trace."""

    def __init__(
        self, workspace: Workspace, trace: Trace, options: MutationOptions, progress: Progress
    ) -> None:
        self._workspace = workspace
        self._observer = workspace.observer(trace)
        self._trace = trace
        self._options = options
        self._progress = progress
        source = options.source or workspace.project.config.source
        self._method = " ".join([f"mutmut {options.mutmut_version}", f"rules {_RULES}", *sorted(source)])
        self._store = read_store(workspace.project.root)
        self._store.note_changes(workspace.root)

        stored = self._store.requirements
        tests = [frozenset(linked_functions(requirement)) for requirement in trace.requirements]
        pairs = pair_results([result.as_mutated() for result in stored], trace.requirements, tests)
        #: By the requirement's key.
        self.results = {trace.requirements[now].key: stored[then] for now, then in pairs.items()}
        # A spec may be missing on this branch, and its hollow requirements must still be so when it is back.
        unpaired = sorted(set(range(len(stored))) - set(pairs.values()))
        self._orphans = [stored[index] for index in unpaired if stored[index].mutation.hollow]
        #: The keys of the requirements that were tested, and not taken from the store.
        self.redone: set[str] = set()
        self.mutants_run = 0
        #: What a comparison with a commit could not see.
        self.warnings: list[str] = []

    def update(self, chosen: list[TracedRequirement], commit: str | None) -> list[TracedRequirement]:
        """Bring these up to date, or with a commit only those that differ from it. Return which they are."""
        stale = [requirement for requirement in chosen if not self._is_current(requirement)]
        baseline = self._run_baseline(stale)
        if commit:
            differing = self._differing_from(commit, chosen, stale, baseline)
            chosen = [requirement for requirement in chosen if requirement.key in differing]
            stale = [requirement for requirement in stale if requirement.key in differing]
        self._test(stale, baseline)
        return chosen

    def survivors(self) -> dict[str, Survivor]:
        """Return the mutants that survive some requirement's tests, by name."""
        names: set[str] = set()
        for result in [*self.results.values(), *self._orphans]:
            names.update(name for name, effect in result.mutants.items() if effect == "survived")
        return {name: survivor for name, survivor in self._store.survivors.items() if name in names}

    def save(self) -> None:
        """Write the results to the user's project, if any is new."""
        if self.redone:
            results = [*self.results.values(), *self._orphans]
            store = MutationStore(results, self.survivors(), self._store.files)
            write_store(self._workspace.project.root, store)

    def _is_current(self, requirement: TracedRequirement) -> bool:
        """Return whether the requirement's stored result can be used as it is."""
        result = self.results.get(requirement.key)
        if result is None or self._options.force or result.mutation.outdated or not result.reusable:
            return False
        return result.tests == linked_functions(requirement) and result.method == self._method

    def _run_baseline(self, requirements: list[TracedRequirement]) -> Baseline:
        """Run their tests on the unchanged code, and keep the state of the files that those touch."""
        tests: dict[str, None] = {}
        for requirement in requirements:
            tests.update(dict.fromkeys(requirement.tests))

        def show_progress(done: int) -> None:
            self._progress(f"Running the tests on the unchanged code: {done} of {len(tests)}")

        baseline = run_baseline(self._observer, list(tests), self._options.timeout, show_progress)
        for name in cache_files(self._workspace.root, baseline.files):
            del baseline.files[name]
            for test in baseline.tests.values():
                test.ran.pop(name, None)
        for name, state in baseline.files.items():
            # The results that are not redone rest on what earlier runs saw.
            earlier = self._store.files.get(name)
            if earlier:
                state.imports = sorted({*state.imports, *earlier.imports})
                state.run_on_import = sorted({*state.run_on_import, *earlier.run_on_import})
            self._store.files[name] = state
        return baseline

    def _differing_from(
        self, commit: str, chosen: list[TracedRequirement], stale: list[TracedRequirement], baseline: Baseline
    ) -> set[str]:
        """Return the keys of the requirements whose text, tests or code differ from the commit."""
        failing = set()
        ran = {}
        for requirement in stale:
            tests = _tests_of(requirement, baseline)
            ran[requirement.key] = _functions_run_by(tests)
            # A test that fails never gets to all that it would run.
            if failing_baseline(tests):
                failing.add(requirement.key)
        for requirement in chosen:
            if requirement.key not in ran:
                ran[requirement.key] = self.results[requirement.key].ran
        comparison = CommitComparison(self._workspace, self._trace, commit, self._store.files)
        self.warnings += comparison.warnings(ran, self._observer.layout)
        return failing | comparison.differing(ran)

    def _test(self, requirements: list[TracedRequirement], baseline: Baseline) -> None:
        """Run their tests against the mutants, and give each requirement its new result."""
        for test in baseline.tests.values():
            test.narrow(self._options.source or ["*"])
        run = MutmutRun(self._observer, baseline, self._requirements_by_test(requirements, baseline))
        mutants = run.run(self._options.jobs, self._options.timeout, self._show_mutants)
        self.mutants_run = sum(1 for mutant in mutants if mutant.effects)
        note_mutants(baseline, mutants)
        by_name = {mutant.name: mutant for mutant in mutants}
        for requirement in requirements:
            tests = _tests_of(requirement, baseline)
            effects = {}
            if not failing_baseline(tests):
                effects = effects_on(tests, mutants)
            for name, effect in effects.items():
                if effect == "survived":
                    self._store.survivors[name] = run.survivor(by_name[name])
            self._record(requirement, tests, effects, run.not_rewritten)

    def _requirements_by_test(
        self, requirements: list[TracedRequirement], baseline: Baseline
    ) -> dict[str, list[str]]:
        """Return the tests that are worth running on mutants, each with the keys of its requirements."""
        keys: dict[str, list[str]] = defaultdict(list)
        for requirement in requirements:
            tests = _tests_of(requirement, baseline)
            if failing_baseline(tests):
                continue
            for nodeid, test in tests.items():
                if test.is_usable and (test.lines or not self._options.source):
                    keys[nodeid].append(requirement.key)
        return keys

    def _record(
        self,
        requirement: TracedRequirement,
        tests: Mapping[str, BaselineTest],
        effects: dict[str, str],
        not_rewritten: list[NotRewritten],
    ) -> None:
        """Judge a requirement, and replace its result."""
        mutation = judge(tests, effects)
        # Only an assertion kill clears `hollow`.
        earlier = self.results.get(requirement.key)
        if earlier and earlier.mutation.hollow and mutation.result == "inconclusive":
            mutation.hollow = True
        ran = _functions_run_by(tests)
        self.results[requirement.key] = StoredResult(
            *identity_of(requirement),
            tests=linked_functions(requirement),
            mutation=mutation,
            method=self._method,
            set_aside={nodeid: test.set_aside for nodeid, test in tests.items() if test.set_aside},
            ran=ran,
            mutants=effects,
            reusable=all(test.observation.outcome == "passed" for test in tests.values()),
            not_rewritten=[each for each in not_rewritten if each.function in ran.get(each.path, ())],
        )
        self.redone.add(requirement.key)

    def _show_mutants(self, done: int, total: int) -> None:
        if done:
            self._progress(f"Testing {plural(total, 'mutant')}: {done} done")
        else:
            self._progress("Making the mutants")


def linked_functions(requirement: TracedRequirement) -> list[str]:
    """Return the node IDs of the requirement's tests, without their parameters."""
    return sorted({without_parameters(test) for test in requirement.tests})


def _tests_of(requirement: TracedRequirement, baseline: Baseline) -> dict[str, BaselineTest]:
    return {nodeid: baseline.tests[nodeid] for nodeid in requirement.tests}


def _functions_run_by(tests: Mapping[str, BaselineTest]) -> dict[str, list[str]]:
    """Return each file that these tests touched, with the functions that they ran."""
    ran: dict[str, set[str]] = defaultdict(set)
    for test in tests.values():
        for name, functions in test.ran.items():
            ran[name].update(functions)
    return {name: sorted(ran[name]) for name in sorted(ran)}
