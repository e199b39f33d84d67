import os
import tomllib
from pathlib import Path

import jsonschema
import pytest

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.storage.baseline_file import dump_baseline, read_trace_or_baseline
from pytest_codegenie.trace.baseline.model import Entry

from harness import REPOSITORY

pytestmark = pytest.mark.req("REQ-BASELINE-04")

SAMPLE = REPOSITORY / "fixtures/formats/baseline-1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


def test_the_sample_opens_whole():
    baseline = read_trace_or_baseline(SAMPLE)
    assert baseline.requirements["specs/files.md"]["FR-10"] == Entry("failed", "all")
    assert dump_baseline(baseline) == TEXT
    jsonschema.validate(tomllib.loads(TEXT), load_schema("baseline"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(project, encoding):
    file = project.write("base.txt", TEXT.replace("\n", "\r\n").encode(encoding))
    assert read_trace_or_baseline(file) == read_trace_or_baseline(SAMPLE)


def test_it_may_come_through_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, TEXT.encode())
    os.close(writer)
    assert read_trace_or_baseline(Path(f"/dev/fd/{reader}")) == read_trace_or_baseline(SAMPLE)
    os.close(reader)


def test_a_file_that_is_cut_anywhere_is_refused(project):
    content = TEXT.encode().rstrip()
    for length in range(len(content)):
        with pytest.raises(CodegenieError, match=r"base\.txt"):
            read_trace_or_baseline(project.write("base.txt", content[:length]))


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"FR-3"', '<<<<<<< HEAD\n"FR-3"', "base.txt:22: It holds git conflict markers."),
        ('"deferred"', '"done"', "base.txt:30: requirements.specs/größe.md.FR-2.verdict: Input should be"),
        ("ran = []", "run = []", "base.txt:22: requirements.specs/files.md.FR-3.run:"),
        ("select", "selected", "base.txt:4: selected:"),
        ('"FR-3"', '"FR-2"', "line 22"),
        ("[end]\n", '[end]\n"FR-4" = { verdict = "verified" }', "end:"),
        ("[end]\n", "", "It is cut short"),
        ("baseline/1", "baseline/2", "Upgrade pytest-codegenie."),
    ],
)
def test_a_damaged_file_is_refused(project, old, new, says):
    project.write("base.txt", TEXT.replace(old, new))
    run = project.pytest("--req-baseline=base.txt")
    assert run.status == 4
    assert says in run.words
