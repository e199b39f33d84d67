"""Ranges and wildcards are limited in total, and not only one by one."""

import pytest

from pytest_codegenie import extensions
from pytest_codegenie.config import Project
from pytest_codegenie.specs import ranges
from pytest_codegenie.specs.loading import load_catalog

HEADER = "| REQ ID | Description | TEST IDs |\n|-|-|-|\n"
CASES = "".join(f"\n### TEST-{number:02} — Case\n" for number in range(1, 41))

pytestmark = pytest.mark.req("REQ-ACCOUNT-13")


def table(cell, rows, first=1):
    return HEADER + "".join(f"| REQ-{n} | It shall work. | {cell} |\n" for n in range(first, first + rows))


def refusals(catalog):
    return [str(finding.source) for finding in catalog.findings if finding.code == "unreadable-spec"]


def test_many_wide_ranges_are_refused_at_the_row_that_is_too_many(project):
    (finding,) = project.read(table("TEST-1..TEST-9999", 200)).findings
    assert (finding.code, finding.source.line) == ("unreadable-spec", 13)
    assert "more than 100,000 IDs in all" in finding.message


@pytest.mark.parametrize("cell", ["TEST-01..40", "TEST-01-40", "TEST-*"])
def test_each_short_form_counts(project, monkeypatch, cell):
    monkeypatch.setattr(ranges, "MAX_IN_ALL_RANGES", 100)
    assert refusals(project.read(table(cell, 2) + CASES)) == []
    assert refusals(project.read(table(cell, 3) + CASES)) == ["spec.md:5"]


def test_the_limit_is_for_all_files_cached_or_not(project, monkeypatch, tmp_path):
    monkeypatch.setattr(ranges, "MAX_IN_ALL_RANGES", 100)
    for number in range(3):
        project.write(f"specs/{number}.md", table("TEST-01..40", 1, first=number))
    for _ in range(2):
        catalog = load_catalog(
            Project(project.root), extensions.spec_readers(), cache_folder=tmp_path / "cache"
        )
        assert refusals(catalog) == ["specs/2.md:3"]
