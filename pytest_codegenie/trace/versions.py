"""Tell whether all the evidence in a trace is of one version of the project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from pytest_codegenie._util.words import first_few
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.trace.evidence_records import FileHash
from pytest_codegenie.trace.model import Run, TracedTest


def mixed_evidence(run: Run, files: Sequence[FileHash], tests: Sequence[TracedTest]) -> list[str]:
    """Return the reasons to think that some results are of another version. No gate passes with any."""
    reasons = [f"{name} is of an earlier run, since the last did not finish" for name in run.stale_traces]
    differing = _differing_test_code(files, tests)
    if differing:
        reasons.append(f"the runs had different versions of {first_few(differing)}")
    return reasons


def differing_files(files: Sequence[FileHash]) -> list[str]:
    """Return the files that the runs had in more than one version."""
    versions = Counter(file.path for file in files)
    return [path for path, count in versions.items() if count > 1]


def _differing_test_code(files: Sequence[FileHash], tests: Sequence[TracedTest]) -> list[str]:
    """Return those of `differing_files` that are tests or their helpers.

    Production code is left out: a build may generate some of it, and differently on each platform.
    """
    code = [path for path in differing_files(files) if path.endswith((".py", ".feature"))]
    if not code:
        return []
    test_files = {test.source.path for test in tests} | {test.nodeid.partition("::")[0] for test in tests}
    layout = Layout(test_files)
    return [path for path in code if path.endswith(".feature") or not layout.is_production(path)]
