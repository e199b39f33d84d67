"""Each of our parsers as a function of a file's bytes, which raises only on a fault of ours."""

from contextlib import suppress

from pytest_codegenie import extensions
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.kinds import gather_facts
from pytest_codegenie.evidence.lock.file import read_lock
from pytest_codegenie.guidance.profile import read_profile
from pytest_codegenie.guidance.transcript import Transcript
from pytest_codegenie.markers.static.collection import Conventions
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.scan import Scanner
from pytest_codegenie.reports.terminal import Terminal, render_matrix
from pytest_codegenie.skills.files import read_skill
from pytest_codegenie.skills.model import RefusedError
from pytest_codegenie.skills.providers.manifest import read_manifest
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.results import Results


def spec(file):
    """Read a spec, check that its reader did not crash, and render the result."""
    project = Project(file.parent)
    catalog = load_catalog(project, extensions.spec_readers(), [file.name], file.parent)
    faults = [finding.message for finding in catalog.findings if "Its reader failed" in finding.message]
    assert faults == []
    assert len({requirement.key for requirement in catalog.requirements}) == len(catalog.requirements)
    render_matrix(judge(gather_facts(catalog, Results(), project.config)), Terminal())


def test_source(file):
    """Scan Python source for tests and their markers."""
    evaluator = Evaluator(ModuleFinder(file.parent, [], list))
    scanner = Scanner(evaluator, Conventions(frozenset({"req"}), ("Test",), ("test",)))
    module = evaluator.module(file)
    if not module.problem:
        with suppress(RecursionError):
            list(scanner.tests(module))
            scanner.side_effects(module)


def trace(file):
    """Read a stored trace, and render every report from it."""
    stored = read_trace(file)
    render_matrix(stored, Terminal())
    for report in extensions.report_formats().values():
        # A report that is written in pieces does its work only as they are taken.
        list(report.render(stored))


def transcript(file):
    text = file.read_bytes().decode(errors="replace")
    Transcript(text, file.parent, None, None, []).class_of(file, ("CG-1", "CG-2"))


READERS = {
    "spec.md": spec,
    "spec.csv": spec,
    "spec.yaml": spec,
    "needs.json": spec,
    "spec.feature": spec,
    "spec.sdoc": spec,
    "spec.reqif": spec,
    "SYS001.yml": spec,
    "spec.rst": spec,
    "spec.adoc": spec,
    "spec.html": spec,
    "spec.toml": spec,
    "spec.docx": spec,
    "spec.xlsx": spec,
    "spec.reqifz": spec,
    "SKILL.md": lambda file: read_skill(str(file), None),
    "skill.yaml": lambda file: read_manifest(file.name, file.read_bytes()),
    "profile.yaml": read_profile,
    "codegenie.toml": lambda file: find_project(file.parent, file.parent),
    "codegenie.lock": lambda file: read_lock(file.parent),
    "trace.json": trace,
    "test_it.py": test_source,
    "transcript.txt": transcript,
}


def read(folder, name, content):
    """Give the bytes to the parser for this file name. An error that is meant for the user is fine."""
    file = folder / name
    file.write_bytes(content)
    with suppress(CodegenieError, RefusedError):
        READERS[name](file)
