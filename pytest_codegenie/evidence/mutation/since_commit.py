"""Find the requirements that `mutate --changed` takes, and what it leaves unseen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.checkout.files import changed_sources
from pytest_codegenie.evidence.mutation.changes import CodeChanges
from pytest_codegenie.evidence.mutation.fingerprints import MISSING, FileState, read_file, with_unix_line_ends
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.specs.changes import spec_changes
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace.diff import diff_traces
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.workspace.copy import Workspace

#: By a requirement's key, the files that its tests touch, each with the functions that they run.
Runs = Mapping[str, Mapping[str, list[str]]]


class CommitComparison:
    """How a project's specs, and the files that its results rest on, differ from a commit."""

    def __init__(
        self, workspace: Workspace, trace: Trace, commit: str, files: Mapping[str, FileState]
    ) -> None:
        project = workspace.project
        self._project = project
        self._trace = trace
        self._commit = commit
        self._edited = git.changed_files(project.root, commit)
        readers = extensions.spec_readers()
        self._specs = spec_changes(project, readers, commit, self._edited, load_catalog(project, readers))
        self._uncompared_tests = git.beyond_comparison(project.root, {t.source.path for t in trace.tests})
        at_commit = git.contents_at(project.root, commit, files.keys() & self._edited)

        def read_at_commit(name: str) -> bytes:
            if name in self._edited:
                return with_unix_line_ends(at_commit.get(name, MISSING))
            return read_file(workspace.root / name)

        self._code = CodeChanges(files, read_at_commit)

    def differing(self, runs: Runs) -> set[str]:
        """Return the keys of the requirements whose text, tests or code differ, or cannot be compared."""
        keys = self._specs.keys | {key for key, ran in runs.items() if self._code.first_in(ran)}
        uncompared = {test.nodeid for test in self._trace.tests if test.source.path in self._uncompared_tests}
        return keys | {r.key for r in self._trace.requirements if not uncompared.isdisjoint(r.tests)}

    def warnings(self, runs: Runs, layout: Layout) -> Iterator[str]:
        """Yield what git could not compare, the changed code that no run reaches, and what was removed."""
        uncompared = sorted([*self._specs.uncompared, *self._uncompared_tests])
        if uncompared:
            yield f"git cannot compare {first_few(uncompared)}, so all there counts as changed."

        specs = {spec.path for spec in self._trace.specs}
        sources = changed_sources(self._project, self._commit, self._edited, [])
        production = [name for name in sources if name not in specs and layout.is_production(name)]
        unexamined = self._code.not_run(production, runs.values())
        if unexamined:
            yield (
                "Production code changed and was not looked at, since no chosen requirement's test runs it: "
                f"{first_few(unexamined)}."
            )
        yield from self._removals()

    def _removals(self) -> Iterator[str]:
        """Yield a warning if the configured baseline has requirements that the specs have lost."""
        if self._project.config.baseline is None:
            return
        try:
            baseline = read_trace(self._project.root / self._project.config.baseline)
        except CodegenieError as error:
            yield f"Cannot tell whether a requirement was removed. {error}"
            return
        removed = [change.key for change in diff_traces(baseline, self._trace).removed]
        if removed:
            yield f"Removed since the baseline: {first_few(removed)}."
