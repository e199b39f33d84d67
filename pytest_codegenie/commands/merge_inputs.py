"""The inputs of `codegenie merge`: traces and other runners' JUnit XML, as the facts of shards."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie.commands.severity import with_severity
from pytest_codegenie.commands.stored_traces import StoredTraces
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.evidence.checkout.describing import describe_commit
from pytest_codegenie.evidence.kinds import gather_facts, open_evidence
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.discovery import expand
from pytest_codegenie.specs.model import Case, Catalog, Requirement
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import RunPart
from pytest_codegenie.trace.results import Results


@dataclass
class MergeInputs:
    """The files to merge."""

    traces: list[Path] = field(default_factory=list)
    #: The JUnit files of each label.
    junit: dict[str, list[Path]] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        """All of them."""
        return [*self.traces, *(file for files in self.junit.values() for file in files)]


def sort_inputs(written: Iterable[Path]) -> MergeInputs:
    """Tell traces from JUnit files. A folder, and `LABEL=` with a file, folder or glob, give JUnit files."""
    inputs = MergeInputs()
    for path in dict.fromkeys(written):
        label, has_label, pattern = str(path).partition("=")
        if os.path.lexists(path) or not has_label:
            label, pattern = path.stem, str(path)
            if path.suffix.lower() != ".xml" and not path.is_dir():
                inputs.traces.append(path)
                continue
        if not label.strip() or pattern.lower().endswith(".json"):
            hint = "LABEL=FILE is for JUnit XML. A trace has the label that --req-label gave it."
            raise UsageError(f"Cannot merge {path}.", hint)
        files = inputs.junit.setdefault(label.strip(), [])
        files += [file for file in _junit_files(pattern) if file not in files]
    return inputs


def _junit_files(pattern: str) -> list[Path]:
    files = []
    for path in expand(pattern, Path.cwd()) if pattern else ():
        files += sorted(path.rglob("*.xml")) if path.is_dir() else [path]
    if not files:
        raise UsageError(
            f"There is no JUnit file {pattern}.", "Its runner may have stopped before it wrote one."
        )
    return files


def shards_of(
    project: Project, inputs: MergeInputs, stored: StoredTraces, outputs: Sequence[Path]
) -> Iterator[tuple[str, Facts]]:
    """Yield the name and facts of each trace, and then of each label's JUnit files.

    Those are linked to the traces' requirements or, without any trace, to the project's specs.
    """
    first: Facts | None = None
    requirements: dict[str, Requirement] = {}
    cases: dict[str, Case] = {}
    for file in inputs.traces:
        facts = stored.facts_in(file)
        yield str(file), facts
        if inputs.junit:
            first = first or facts
            requirements |= {each.key: each for each in facts.requirements}
            cases |= {each.key: each for each in facts.cases}
    if not inputs.junit:
        return

    from pytest_codegenie.evidence.junit.reading import read_run
    from pytest_codegenie.specs.cited_ids import CitedIds
    from pytest_codegenie.specs.loading import load_catalog

    if first is None:
        catalog = load_catalog(
            project, extensions.spec_readers(), cache_folder=cache.default_folder(project.root)
        )
    else:
        catalog = Catalog(list(first.specs), list(requirements.values()), list(cases.values()))
    cited = CitedIds(catalog)
    for label, files in inputs.junit.items():
        results, started = read_run(label, files, project.root, cited)
        if first is None:
            facts = _of_the_project(project, catalog, results, [*inputs.files, *outputs])
        else:
            facts = _beside(first, project, catalog, results)
        part = RunPart(label, started, {"results": "JUnit XML"})
        run = replace(facts.run, labels=[label], parts=[part], started=facts.run.started or started)
        yield f"{label}={files[0]}", replace(facts, run=run)


def _of_the_project(project: Project, catalog: Catalog, results: Results, reports: list[Path]) -> Facts:
    """Return the facts of another runner's results, with the project's lock, attestations and commit."""
    facts = gather_facts(catalog, results, project.config, open_evidence(project))
    run = replace(facts.run, **describe_commit(project, [path.absolute() for path in reports]))
    return with_severity(project, replace(facts, run=run))


def _beside(trace: Facts, project: Project, catalog: Catalog, results: Results) -> Facts:
    """Return the facts of another runner's results as one more shard. The traces have all other evidence."""
    facts = gather_facts(catalog, results, project.config)
    run = replace(
        trace.run,
        blind_spots=facts.run.blind_spots,
        interruptions=facts.run.interruptions,
        only_collected=False,
        whole_files=[],
        lost_markers=[],
        followed_files=[],
        stale_traces=[],
    )
    facts = replace(facts, run=run)
    if len(catalog.requirements) < trace.run.catalog_size:
        # The traces were narrowed, so an ID that they lack may well be defined.
        findings = [finding for finding in facts.findings if finding.code != Code.UNKNOWN_ID]
        tests = [test for test in facts.tests if test.requirements or test.cases]
        facts = replace(facts, findings=findings, tests=tests)
    return facts
