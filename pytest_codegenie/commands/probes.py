"""`codegenie probes`: run the probes, and show what nobody has probed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie._util.files import why_unwritable, write_file
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.config import Project
from pytest_codegenie.config.settings import ProbeSettings
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.evidence.probes.results import ProbeResult, as_tsv
from pytest_codegenie.evidence.probes.running import ProbeRunner
from pytest_codegenie.evidence.probes.uncollected import uncollected_probes
from pytest_codegenie.findings import Code
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.probe_grid import Cell, grid
from pytest_codegenie.workspace.collecting import collect_trace
from pytest_codegenie.workspace.observing import Observer

_COLLECTION_SECONDS = 300
_MAX_BAD_MARKERS = 5


@dataclass
class ProbesCommandResult:
    """What `probes` found, and within which scope and limits."""

    probes: list[ProbeResult]
    grid: list[Cell]
    #: The project's settings, with the limits that were given laid over them.
    settings: ProbeSettings
    select: list[str]
    plan: bool
    #: The file that was written. It is relative if the path that was given is.
    output: Path | None = None
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def entry_points(self) -> list[str]:
        """The entry points that were in scope."""
        return list(dict.fromkeys(cell.entry_point for cell in self.grid))


def probes(
    project: Project,
    *,
    timeout: float | None = None,
    budget: float | None = None,
    floor: str | None = None,
    select: Sequence[str] = (),
    plan: bool = False,
    output: Path | None = None,
    base_folder: Path | None = None,
    progress: Progress = no_progress,
) -> ProbesCommandResult:
    """Run the probes of the selected entry points, replay each failure, and return the results.

    `timeout`, `budget` and `floor` overrule the settings. With `plan`, nothing runs. `output` is a `.tsv`
    file or a folder for one; a relative path starts at `base_folder`, or else at the project.
    """
    configured = project.config.probes
    settings = replace(
        configured,
        timeout=timeout or configured.timeout,
        budget=budget or configured.budget,
        floor=floor or configured.floor,
    )
    base_folder = base_folder or project.root
    if output is not None:
        output = _output_file(output, base_folder)
    if not plan:
        _check_limits(settings)

    with Scratch() as scratch:
        progress("Collecting the probes")
        trace = collect_trace(scratch, project.root, {}, timeout=_COLLECTION_SECONDS)
        _check_markers(trace)
        uncollected = uncollected_probes(trace, project.root)
        found = sorted([*trace.probes, *uncollected], key=lambda probe: probe.source)
        in_scope = _select([*settings.entry_points, *(probe.entry_point for probe in found)], select)
        chosen = [probe for probe in found if probe.entry_point in in_scope]
        ran = {}
        if not plan:
            root = project.root.resolve()
            runner = ProbeRunner(Observer(scratch, root, root, Layout([])), settings, progress)
            ran = runner.run([probe for probe in chosen if probe not in uncollected])

    results = []
    for probe in chosen:
        if probe in ran:
            results.append(ran[probe])
        else:
            results.append(ProbeResult.not_run(probe, uncollected.get(probe, "--plan runs nothing")))
    if output is not None:
        write_file(base_folder / output, as_tsv(results))
    shapes = {name: listed for name, listed in settings.entry_points.items() if name in in_scope}
    cells = grid(shapes, chosen, {result.nodeid: result.status for result in results})
    result = ProbesCommandResult(results, cells, settings, list(select), plan, output)
    _add_shortfalls(result, trace)
    return result


def _output_file(path: Path, base_folder: Path) -> Path:
    """Return the file that a path to a file or folder stands for, if it can be written."""
    if path.suffix != ".tsv" or (base_folder / path).is_dir():
        path = path / "findings.tsv"
    reason = why_unwritable(base_folder / path)
    if reason:
        raise UsageError(f"Cannot write {path}: {reason}.", "Give a folder, or a file that ends in .tsv.")
    return path


def _check_limits(settings: ProbeSettings) -> None:
    """Raise an error if nothing would stop a probe that hangs."""
    if not (settings.timeout or settings.budget):
        hint = (
            "Give --timeout SECONDS per probe or --budget SECONDS in all, "
            "or set either under probes in the configuration."
        )
        raise UsageError("The run has neither a timeout nor a budget.", hint)


def _check_markers(trace: Trace) -> None:
    """Raise an error if a `probe` marker is wrong, since a slip could dismiss a finding."""
    bad = [finding for finding in trace.all_findings if finding.code == Code.BAD_PROBE]
    if bad:
        raise UsageError(
            " ".join(f"{finding.source}: {finding.message}" for finding in bad[:_MAX_BAD_MARKERS])
        )


def _select(entry_points: list[str], globs: Sequence[str]) -> set[str]:
    """Return the entry points that match the globs, or all of them if there is no glob."""
    if not globs:
        return set(entry_points)
    selected: set[str] = set()
    for glob in globs:
        matches = [name for name in entry_points if name == glob or fnmatchcase(name, glob)]
        if not matches:
            raise UsageError(f"No entry point matches {glob!r}.", did_you_mean(glob, entry_points))
        selected.update(matches)
    return selected


def _add_shortfalls(result: ProbesCommandResult, trace: Trace) -> None:
    """Fill in the result's errors and warnings."""

    def fail(code: str, heading: str, names: Sequence[str]) -> None:
        if names:
            result.errors.append(CheckFailedError(code, f"{heading}: {first_few(names)}."))

    failed = [probe for probe in result.probes if probe.status == "failed"]
    serious = [probe.nodeid for probe in failed if probe.disposition in ("promoted", "escalated")]
    fail("PROBE_FINDING", "Promoted or escalated", serious)
    if not result.plan:
        fail(
            "PROBE_NOT_RUN", "Not run", [probe.nodeid for probe in result.probes if probe.status == "not-run"]
        )
    not_replayed = [probe.nodeid for probe in failed if probe.reproduced is None]
    fail("PROBE_NOT_REPLAYED", "Failed, and not replayed", not_replayed)
    fail("COLLECTION_FAILED", "Probes may be missing", trace.run.interruptions)
    if not result.probes:
        example = result.entry_points[0] if result.select else "ENTRY POINT"
        result.warnings.append(f'No test is marked with probe("{example}", "CATEGORY").')
