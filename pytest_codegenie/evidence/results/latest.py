"""Find a requirement's last result, in pytest's cache or in a trace, and say what has outdated it."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import first_few, natural_key
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.checkout.comparing import files_unlike
from pytest_codegenie.evidence.checkout.files import input_files, output_files, spec_files
from pytest_codegenie.evidence.results.keeping import result_of
from pytest_codegenie.evidence.results.store import KeptResult, KeptRun, ResultStore, name_of
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.storage.locations import MUTATION_FILE
from pytest_codegenie.storage.trace_file import read_part_of_trace
from pytest_codegenie.storage.unfinished import NOTE_SUFFIX, is_unfinished
from pytest_codegenie.trace.model import Trace

_DEFAULT_REPORTS = "reports/req-"
_UNFINISHED = "a later run did not finish, or is still going"


@dataclass
class Latest:
    """A result, with where and when it is from."""

    result: KeptResult
    #: When its run began, or its trace was written, in nanoseconds.
    time: int
    commit: str
    #: The trace file. It is empty for a result from the cache.
    trace: str = ""
    #: Why it may no longer hold. There is no reason while it is current.
    outdated: list[str] = field(default_factory=list)


class LastResults:
    """The results in these caches and in the project's traces."""

    def __init__(self, project: Project, catalog: Catalog, cache_folders: Iterable[Path]) -> None:
        #: What kept a trace from being read.
        self.warnings: list[str] = []
        self._project = project
        self._specs = set(spec_files(catalog))
        self._stores = [ResultStore(folder, project.root) for folder in cache_folders]
        for store in self._stores:
            store.load()

    def of(self, requirement: Requirement, descendants: Sequence[Requirement]) -> Latest | None:
        """Return the newest result of a requirement, or None if none is known."""
        latest = None
        finished = 0
        kept = [found for found in (store.get(name_of(requirement)) for store in self._stores) if found]
        if kept:
            result, run = max(kept, key=lambda found: found[1].started)
            latest = Latest(result, run.started, run.commit, outdated=self._since_run(run))
            if any(test[1] == "not-run" for test in result.tests) and run.interruptions:
                latest.outdated.append(f"its run did not finish: {run.interruptions[0]}")
            if run.lost_runs:
                latest.outdated.append(f"its run lacks the results of {first_few(run.lost_runs)}")
            finished = run.finished
        for written, file in self._traces():
            traced = self._in_trace(file, written, requirement) if written > finished else None
            if traced is None:
                continue
            # A new file, as from a download, may hold an old run.
            is_of_other_code = traced.outdated and not is_unfinished(file)
            if latest is None or latest.outdated or not is_of_other_code:
                latest = traced
            break
        if latest is not None:
            latest.outdated += self._later_runs(latest, descendants)
        return latest

    def changed_since(self, time: int, names: Iterable[str]) -> list[str]:
        """Return those of the files that were written at or after a time."""
        return [name for name in names if _last_change(os.path.join(self._project.root, name)) >= time]

    @cached_property
    def _inputs(self) -> set[str]:
        return input_files(self._project.root) | self._specs

    @cached_property
    def _head(self) -> str:
        return git.head(self._project.root)

    def _without_outputs(self, names: Iterable[str], reports: Iterable[str]) -> set[str]:
        outputs = output_files(self._project, map(Path, reports))
        names = (name for name in names if not name.startswith((_DEFAULT_REPORTS, ".codegenie/")))
        return {name for name in names if name not in outputs and not name.endswith(NOTE_SUFFIX)}

    def _since_run(self, run: KeptRun) -> list[str]:
        """Return what has happened to the project since a run began."""
        then = self._without_outputs([*run.files, *run.specs], run.reports)
        now = self._without_outputs(self._inputs, run.reports)
        changed = self.changed_since(run.started, [*(then & now), MUTATION_FILE])
        gone = {name for name in then - now if not os.path.lexists(self._project.root / name)}
        # As with `--req-spec`. Another spec may hold its cases or its children.
        other_specs = (self._specs ^ set(run.specs)) - (now - then) - gone - set(changed)
        return [
            *_listing("changed", changed),
            *_listing("added", now - then),
            *_listing("removed", gone),
            *_listing("read as a spec only then or only now", other_specs),
            *self._other_commit(run.commit),
        ]

    def _other_commit(self, commit: str) -> list[str]:
        if not commit or commit == self._head:
            return []
        return [f"it is of another commit, {commit[:7]}"]

    def _later_runs(self, latest: Latest, descendants: Sequence[Requirement]) -> list[str]:
        """Return how later runs, which have no result for the requirement, bear on its result."""
        reasons = []
        outcomes = {test[0]: test[1] for test in latest.result.tests}
        for store in self._stores:
            if any(started > latest.time for started in store.unfinished()):
                reasons.append(_UNFINISHED)
            later = store.later_than(latest.time)
            for result in later.values():
                for nodeid, outcome, *_ in result.tests:
                    if outcome != "not-run" and outcomes.get(nodeid, outcome) != outcome:
                        reasons.append(f"{nodeid} has another outcome in a later run: {outcome}")
            for each in descendants:
                found = later.get(name_of(each))
                if found and latest.result.verdict == "verified" and _is_setback(found):
                    reasons.append(f"{each.key}, which it rests on, is {found.verdict} in a later run")
        return [reason for reason in dict.fromkeys(reasons) if reason not in latest.outdated]

    def _traces(self) -> list[tuple[int, Path]]:
        """Return the project's traces with the times that they were written at, the newest first."""
        root = self._project.root
        files = {root / f"{_DEFAULT_REPORTS}trace.json"}
        for written in self._project.config.reports:
            kind, _, path = written.partition(":")
            if kind == "json" and path:
                file = absolute(root / Path(path).expanduser())
                files.add(file / "req-trace.json" if path.endswith(("/", "\\")) else file)
        return sorted(((file.stat().st_mtime_ns, file) for file in files if file.is_file()), reverse=True)

    def _in_trace(self, file: Path, written: int, requirement: Requirement) -> Latest | None:
        try:
            trace = read_part_of_trace(file, requirement)
        except CodegenieError as error:
            self.warnings.append(str(error))
            return None
        traced = next((each for each in trace.requirements if name_of(each) == name_of(requirement)), None)
        if traced is None or trace.run.only_collected:
            return None
        is_left_out = bool(trace.tests) and all(test.outcome == "not-run" for test in trace.tests)
        if is_left_out and not trace.run.interruptions:
            return None
        name = relative(file, self._project.root)
        outdated = self._since_trace(trace, file, written)
        return Latest(result_of(traced, trace), written, trace.run.commit or "", name, outdated)

    def _since_trace(self, trace: Trace, file: Path, written: int) -> list[str]:
        """Return what has happened to the project since a trace's run. Its hashes count before any time."""
        unhashed = self._without_outputs(self._inputs, [str(file)]) - {each.path for each in trace.files}
        changed = {*files_unlike(trace, self._project, self._specs, [file])}
        changed.update(self.changed_since(written, [*unhashed, MUTATION_FILE]))
        reasons = [*_listing("changed", changed), *self._other_commit(trace.run.commit or "")]
        if not trace.files:
            reasons.append("its trace does not record which files were run")
        if trace.run.interruptions and any(test.outcome == "not-run" for test in trace.tests):
            reasons.append(f"its run did not finish: {trace.run.interruptions[0]}")
        if trace.run.lost_runs:
            reasons.append(f"its trace lacks the run {first_few(trace.run.lost_runs)}")
        if trace.run.stale_traces or is_unfinished(file):
            reasons.append(_UNFINISHED)
        return reasons


def _is_setback(result: KeptResult) -> bool:
    return result.verdict not in ("verified", "withdrawn", "deferred")


def _listing(what: str, names: Collection[str]) -> list[str]:
    if not names:
        return []
    return [f"{what}: {first_few(sorted(names, key=natural_key))}"]


def _last_change(path: str) -> int:
    """Return when a file, or the link to it, was last written. It is 0 for a folder or a missing file.

    A copy or a rename can keep a file's mtime, but not its ctime.
    """
    try:
        link, status = os.lstat(path), os.stat(path)
    except OSError:
        return 0
    if stat.S_ISDIR(status.st_mode):
        return 0
    return max(link.st_ctime_ns, status.st_ctime_ns, status.st_mtime_ns)
