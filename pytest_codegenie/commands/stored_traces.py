"""Read the traces that `report` and `merge` judge, and warn where they may not be of this code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie._util.words import first_few, natural_key
from pytest_codegenie.commands.severity import with_severity
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.checkout.comparing import checkout_warnings
from pytest_codegenie.evidence.checkout.files import CODE_SUFFIXES
from pytest_codegenie.evidence.kinds import facts_in
from pytest_codegenie.storage.trace_file import read_latest_trace
from pytest_codegenie.storage.unfinished import NOTE_SUFFIX
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import GateOutcome, Trace
from pytest_codegenie.trace.versions import differing_files


class StoredTraces:
    """The trace files that one command reads."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._read: list[Path] = []
        #: What the gates said of the last one when it was written.
        self.gates: list[GateOutcome] = []
        #: How many of the traces have hashes, and how many of those have each file of code.
        self._with_hashes = 0
        self._having: Counter[str] = Counter()

    def facts_in(self, file: Path) -> Facts:
        """Return the facts of one trace, under the project's `severity`."""
        trace = read_latest_trace(file)
        self._read.append(file.absolute())
        self.gates = trace.gates
        for name in trace.run.stale_traces[:1]:
            doubt = f"{name} is of an earlier run, since the last did not finish"
            self.gates = [GateOutcome(gate.name, False, [doubt]) for gate in trace.gates]
        if trace.files:
            self._with_hashes += 1
            self._having.update({each.path for each in trace.files if each.path.endswith(CODE_SUFFIXES)})
        return with_severity(self._project, facts_in(trace))

    def warnings(self, trace: Trace, outputs: Sequence[Path]) -> list[str]:
        """Return the warnings about the trace that was judged from all of them."""
        warnings = [stale_message(name) for name in trace.run.stale_traces]
        in_some_only = [path for path, count in self._having.items() if count < self._with_hashes]
        differing = sorted({*differing_files(trace.files), *in_some_only}, key=natural_key)
        if differing:
            warnings.append(
                f"The runs are not of the same code: they differ in {first_few(differing)}. "
                "Merge only the runs of one checkout."
            )
        return warnings + checkout_warnings(self._project, trace, [*self._read, *outputs])


def stale_message(name: str) -> str:
    """Return what to say of a trace that the last run did not get to replace."""
    return (
        f"{name} is of an earlier run: the last one did not finish, or is still going. "
        f"Run it again, or delete {name}{NOTE_SUFFIX} to accept the earlier one."
    )
