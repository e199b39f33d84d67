"""`codegenie mutate`: see whether each requirement's tests notice broken code."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_codegenie._util import git
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.evidence.mutation.copying import copy_project
from pytest_codegenie.evidence.mutation.fingerprints import real_name
from pytest_codegenie.evidence.mutation.mutmut_run import mutmut_version
from pytest_codegenie.evidence.mutation.specificity import Specificity
from pytest_codegenie.evidence.mutation.store import NotRewritten, StoredResult, Survivor
from pytest_codegenie.evidence.mutation.updating import MutationOptions, ResultUpdater, linked_functions
from pytest_codegenie.evidence.waivers.facts import unused_waivers
from pytest_codegenie.findings import Finding, apply_severity
from pytest_codegenie.storage.locations import make_evidence_folder
from pytest_codegenie.trace.evidence_records import Mutation
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement
from pytest_codegenie.trace.selection import with_children
from pytest_codegenie.workspace.collecting import hidden_links, refuse_hidden_links


@dataclass
class MutatedRequirement:
    """One requirement's result."""

    id: str
    key: str
    #: That of `mutation`, or `waived`.
    result: str
    #: It is hollow, by this run or an earlier one, and has no waiver.
    hollow: bool
    #: What was measured, with no regard to waivers.
    mutation: Mutation
    waiver: str | None
    tests: list[str]
    #: From a mutant's name to its effect.
    mutants: dict[str, str]
    #: The stored result was up to date, so no test ran for it.
    reused: bool
    #: The names of the mutants that survive it. Those in code that few other requirements run come first.
    surviving: list[str]


@dataclass
class SurvivingMutant:
    """A mutant that the tests of some requirements did not notice."""

    mutant: str
    path: str
    line: int
    diff: str
    #: The keys of the requirements that it survives, and of those that noticed it.
    requirements: list[str]
    noticed_by: list[str]
    #: The function or method that it is in.
    function: str


@dataclass
class MutateResult:
    """What `mutate` found."""

    requirements: list[MutatedRequirement]
    #: Those that no requirement noticed come first.
    survivors: list[SurvivingMutant]
    #: From each test that could not be run on mutants to the reason.
    set_aside: dict[str, str]
    mutants_run: int
    findings: list[Finding]
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: The functions that their tests run, and that could not be mutated.
    not_rewritten: list[NotRewritten] = field(default_factory=list)


def mutate(
    project: Project,
    *,
    select: Sequence[str] = (),
    changed: str | None = None,
    source: Sequence[str] = (),
    force: bool = False,
    jobs: int | None = None,
    timeout: float = 300,
    progress: Progress = no_progress,
) -> MutateResult:
    """Test the requirements whose results are out of date, store the results, and return them.

    `select` keeps to some requirements, `changed` to those that differ from a git ref, and `source` to some
    paths, which start at the project. `timeout` is in seconds for one test on the unchanged code.
    """
    source = [_normalised(path) for path in source]
    options = MutationOptions(mutmut_version(), source, force, jobs or _count_cores(), timeout)
    commit = None
    if changed:
        commit = git.resolve(project.root, changed)
    _check_sources(project.root, [*source, *project.config.source])
    with Scratch() as scratch:
        progress("Copying the project")
        workspace = copy_project(project, scratch)
        # Or each of mutmut's processes would compile the rewritten files anew.
        workspace.env["PYTHONDONTWRITEBYTECODE"] = ""
        progress("Collecting the tests")
        trace = workspace.collect()
        chosen = _choose_requirements(trace, select)
        with _only_run_in(project.root):
            updater = ResultUpdater(workspace, trace, options, progress)
            chosen = updater.update(chosen, commit)
            updater.save()
    return _summarise(updater, trace, chosen)


def _normalised(path: str) -> str:
    """Return a path as the project names its files: with `/`, and none at the end."""
    return path.replace("\\", "/").removeprefix("./").rstrip("/") or "."


def _count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _check_sources(root: Path, patterns: Sequence[str]) -> None:
    """Raise an error for a path or glob that matches nothing in the project."""
    for pattern in patterns:
        if os.path.isabs(pattern) or not (os.path.lexists(root / pattern) or any(root.glob(pattern))):
            raise UsageError(f"The source path {pattern} matches nothing.", f"Paths start at {root}.")


def _choose_requirements(trace: Trace, globs: Sequence[str]) -> list[TracedRequirement]:
    """Return the counted requirements that match the globs, with their children."""
    refuse_hidden_links(hidden_links(trace))
    if not any(requirement.tests for requirement in trace.requirements):
        raise CodegenieError("NO_REQUIREMENTS", "No test links a requirement.", "See `pytest --req-matrix`.")
    matching = with_children(trace.requirements, globs)
    return [requirement for requirement in matching if requirement.verdict not in NOT_COUNTED]


@contextmanager
def _only_run_in(root: Path) -> Iterator[None]:
    """Keep a second run out of the project, since one would overwrite the other's results."""
    try:
        with FileLock(make_evidence_folder(root) / "mutation.lock", timeout=0):
            yield
    except Timeout:
        message = "Another `codegenie mutate` is running in this project."
        raise CodegenieError("BUSY", message, "Wait for it to end.") from None


def _summarise(updater: ResultUpdater, trace: Trace, chosen: list[TracedRequirement]) -> MutateResult:
    """Return the results of the chosen requirements, and what falls short in them."""
    requirements = []
    set_aside: dict[str, str] = {}
    edits = updater.survivors()
    # Of every stored result, so that a narrowed run has the same order.
    specificity = Specificity(updater.results.values(), edits)
    for requirement in chosen:
        stored = updater.results[requirement.key]
        is_reused = requirement.key not in updater.redone
        requirements.append(_with_waiver(requirement, stored, is_reused, specificity.survivors_of(stored)))
        set_aside.update(stored.set_aside)
    survivors = _surviving_mutants(requirements, edits)
    findings = _unused_waivers(trace, updater.results, {requirement.key for requirement in chosen})
    result = MutateResult(requirements, survivors, set_aside, updater.mutants_run, findings)
    result.warnings += updater.warnings
    result.not_rewritten += _not_rewritten(updater.results[requirement.key] for requirement in chosen)

    hollow = [requirement.key for requirement in requirements if requirement.hollow]
    if hollow:
        message = f"{plural(len(hollow), 'hollow requirement')}: {first_few(hollow)}."
        hint = 'Assert on what the code does, or say why not with req(..., waive="reason").'
        result.errors.append(CheckFailedError("HOLLOW", message, hint))
    elif requirements and all(requirement.result == "inconclusive" for requirement in requirements):
        result.warnings.append("Every result is inconclusive, so nothing was shown.")
    return result


def _not_rewritten(results: Iterable[StoredResult]) -> list[NotRewritten]:
    """Return the functions that could not be rewritten for any of these results, each once."""
    functions = {}
    for result in results:
        for each in result.not_rewritten:
            functions[each.path, each.function] = replace(each, function=real_name(each.function))
    return [functions[key] for key in sorted(functions)]


def _with_waiver(
    requirement: TracedRequirement, stored: StoredResult, reused: bool, surviving: list[str]
) -> MutatedRequirement:
    """Return a requirement's result, which its waiver lifts if it is hollow."""
    mutation = stored.mutation
    waiver = None
    if requirement.waivers:
        waiver = requirement.waivers[0].reason
    return MutatedRequirement(
        id=requirement.id,
        key=requirement.key,
        result="waived" if waiver and mutation.hollow else mutation.result,
        hollow=mutation.hollow and not waiver,
        mutation=mutation,
        waiver=waiver,
        tests=requirement.tests,
        mutants=stored.mutants,
        reused=reused,
        surviving=surviving,
    )


def _surviving_mutants(
    requirements: list[MutatedRequirement], survivors: Mapping[str, Survivor]
) -> list[SurvivingMutant]:
    """Return the mutants that survive any of these requirements, with those that none noticed first."""
    missed_by: dict[str, list[str]] = defaultdict(list)
    noticed_by: dict[str, list[str]] = defaultdict(list)
    for requirement in requirements:
        for name, effect in requirement.mutants.items():
            if effect == "survived":
                missed_by[name].append(requirement.key)
            else:
                noticed_by[name].append(requirement.key)
    mutants = []
    for name, keys in missed_by.items():
        if name in survivors:
            edit = survivors[name]
            function = real_name(edit.function)
            mutants.append(
                SurvivingMutant(name, edit.path, edit.line, edit.diff, keys, noticed_by[name], function)
            )
    return sorted(mutants, key=lambda mutant: (bool(mutant.noticed_by), mutant.path, mutant.line))


def _unused_waivers(trace: Trace, results: Mapping[str, StoredResult], keys: set[str]) -> list[Finding]:
    """Return the findings about waivers of these requirements that the results make needless."""
    # One waiver may cover requirements that were not chosen, so every requirement gets its result.
    for requirement in trace.requirements:
        stored = results.get(requirement.key)
        if stored and stored.tests == linked_functions(requirement):
            requirement.mutation = stored.mutation
    findings, _ = apply_severity(unused_waivers(trace.requirements), trace.run.severity)
    return [finding for finding in findings if not keys.isdisjoint(finding.subjects)]
