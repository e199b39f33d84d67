"""Keep the results of a run. It hashes no file, since `latest` goes by the files' names and times."""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.checkout.files import input_files, spec_files
from pytest_codegenie.evidence.results.store import KeptResult, KeptRun, ResultStore, name_of
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.model import Trace, TracedRequirement


class ResultKeeper:
    """Notes the state of the project as a run begins, and stores the results at its end."""

    def __init__(
        self, cache_folder: Path, project: Project, catalog: Catalog, reports: Sequence[Path], started: int
    ) -> None:
        root = project.root
        self._store = ResultStore(cache_folder, root)
        self._store.add_note(started)
        self._run = KeptRun(
            started=started,
            finished=started,
            commit=git.head(root),
            files=sorted(input_files(root)),
            specs=spec_files(catalog),
            reports=[relative(path, root) for path in reports],
            interruptions=[],
            lost_runs=[],
        )

    def withdraw(self) -> None:
        """Leave the stored results as they were, for a run that was to run no test."""
        self._store.remove_note(self._run.started)

    def keep(self, trace: Trace) -> None:
        """Store the results that the run has. Call it once the reports are written."""
        if trace.run.only_collected:
            self.withdraw()
            return
        store = self._store
        run = self._run._replace(finished=time.time_ns(), interruptions=trace.run.interruptions)
        run = run._replace(lost_runs=trace.run.lost_runs)
        if not trace.run.complete:
            store.load()
        # If they cannot be written, the note stays and marks the earlier ones.
        with suppress(OSError):
            store.save(run, {name_of(each): result_of(each, trace) for each in _with_results(trace)})
            if trace.run.complete or run.interruptions:
                # No result is left that an earlier note would mark, or this run's note marks it too.
                for started in store.unfinished():
                    if started < run.started:
                        store.remove_note(started)
            if not run.interruptions:
                self.withdraw()


def result_of(requirement: TracedRequirement, trace: Trace) -> KeptResult:
    """Return what is kept of a requirement in a trace."""
    tests = [trace.tests_by_nodeid[nodeid] for nodeid in requirement.tests]
    return KeptResult(
        requirement.verdict,
        requirement.reasons,
        requirement.checked,
        [(test.nodeid, test.outcome, test.source.path, test.source.line) for test in tests],
        [(waiver.reason, waiver.source.path, waiver.source.line) for waiver in requirement.waivers],
    )


def _with_results(trace: Trace) -> list[TracedRequirement]:
    """Return the requirements that the run says something about.

    In a partial run they are those with a test that ran, their ancestors, and those that have no test to run.
    """
    if trace.run.complete:
        return trace.requirements
    ran = {test.nodeid for test in trace.tests if test.outcome != "not-run"}
    by_key = {requirement.key: requirement for requirement in trace.requirements}
    found = {each.key for each in trace.requirements if not each.tests and each.verdict != "incomplete"}
    waiting = [each.key for each in trace.requirements if not ran.isdisjoint(each.tests)]
    reached = set()
    while waiting:
        key = waiting.pop()
        if key in by_key and key not in reached:
            reached.add(key)
            waiting += by_key[key].parents
    return [by_key[key] for key in found | reached]
