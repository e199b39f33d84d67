import pytest

from pytest_codegenie.config import Config
from pytest_codegenie.errors import UsageError
from pytest_codegenie.evidence.kinds import gather_facts
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.reports import html, markdown
from pytest_codegenie.reports.terminal import Terminal, render_findings, render_matrix
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.results import Results
from pytest_codegenie.trace.selection import Change, select

WIDE = Terminal(width=300)


def finding(code, place, *subjects):
    path, line = place.split(":")
    return code.finding("Wrong.", Source(path, int(line)), *subjects)


def trace_with(findings, globs=(), changed_since=None, **severity):
    """FR-1 is on line 10 of a.md, and FR-2 on line 20."""
    requirements = [
        Requirement(f"FR-{n}", "", "It works.", Source("a.md", 10 * n), f"FR-{n}") for n in (1, 2)
    ]
    catalog = Catalog(requirements=requirements, findings=findings)
    selection = None
    if globs:
        selection = select(catalog, globs)
    if changed_since:
        selection = select(catalog, (), Change(changed_since, {}))
    levels = {code.replace("_", "-"): level for code, level in severity.items()}
    return judge(gather_facts(catalog, Results(), Config(severity=levels), (), selection))


@pytest.mark.req("REQ-FINDING-04")
def test_specs_that_repeat_each_other_are_one_entry(project):
    ids = [f"FR-{n}" for n in range(1, 31)]
    project.spec(*ids, name="specs/a.md")
    project.spec(*ids, name="specs/b.md")
    project.tests("".join(f'@pytest.mark.req("{name}")\ndef test_{name[3:]}(): assert id\n' for name in ids))
    run = project.save_trace("trace.json")
    for folded in (run, project.codegenie("report", "trace.json")):
        assert folded.words.count("error ambiguous-id") == 1
        assert "30 like this, about FR-1, FR-2, " in folded.words
    assert len(run.findings) == 30
    assert project.codegenie("report", "trace.json", "-v").words.count("error ambiguous-id") == 30


@pytest.mark.req("REQ-FINDING-04")
def test_each_cause_has_its_entry():
    findings = [finding(Code.UNREAD_ID, f"a.md:{n}", f"SYS-{n}") for n in (1, 2, 3)]
    findings += [finding(Code.UNREAD_ID, "a.md:4", "HW-1"), finding(Code.UNREAD_ID, "b.md:1", "SYS-4")]
    findings += [finding(Code.UNKNOWN_ID, f"test_{n}.py:1", "FR-7") for n in (1, 2, 3)]
    findings += [finding(Code.MISSING_ID, f"c.md:{n}") for n in (5, 6, 7)]
    assert render_findings(findings, WIDE) == [
        "a.md:1: error unread-id: Wrong.",
        "  3 like this, about SYS-1, SYS-2, SYS-3; -v shows each.",
        "a.md:4: error unread-id: Wrong.",
        "b.md:1: error unread-id: Wrong.",
        "test_1.py:1: error unknown-id: Wrong.",
        "  3 like this in 3 files: test_1.py, test_2.py, test_3.py; -v shows each.",
        "c.md:5: warning missing-id: Wrong.",
        "  3 like this, on lines 5, 6, 7; -v shows each.",
    ]


@pytest.mark.req("REQ-FINDING-04")
def test_many_causes_of_one_code_hide_no_other():
    findings = [finding(Code.MISSING_ID, f"{n}.md:1") for n in range(50)]
    lines = render_findings([*findings, finding(Code.UNREAD_FILE, "srs.pdf:1")], WIDE)
    assert lines[1:] == [
        "  50 like this in 50 files: 0.md, 1.md, 2.md and 47 more; -v shows each.",
        "srs.pdf:1: warning unread-file: Wrong.",
    ]


@pytest.mark.req("REQ-FINDING-05")
def test_the_totals_count_what_was_not_read():
    findings = [
        finding(Code.UNREAD_ID, f"a.md:{line}", name) for line, name in enumerate(["A-1", "A-1", "A-2"])
    ]
    findings += [finding(Code.UNREADABLE_SPEC, f"b.md:{line}") for line in (1, 2)]
    findings += [finding(Code.UNREAD_FILE, f"{name}:1") for name in ("b.md", "c.pdf", "d.pdf")]
    trace = trace_with(findings, unread_file="ignore")
    assert render_matrix(trace, WIDE)[-1].endswith("3 ignored findings; 3 files and 2 IDs not read")
    for text in ("".join(markdown.render(trace)), html.render(trace)):
        assert "3 files and 2 IDs not read" in text
    assert (
        render_matrix(trace_with(findings, changed_since="main"), WIDE)[-1] == "3 files and 2 IDs not read."
    )
    assert "not read" not in render_matrix(trace_with([]), WIDE)[-1]


@pytest.mark.req("REQ-FINDING-06")
@pytest.mark.parametrize(
    ("glob", "place", "unread", "is_kept"),
    [
        ("FR-*", "b.md:1", "FR-3", True),
        ("FR-2,FR-[13]", "b.md:1", "FR-3", True),
        ("FR-*", "b.md:1", "HW-1", False),
        ("FR-1", "a.md:11", "AC2.Card", True),
        ("FR-1", "a.md:11", "FR-1.1", True),
        ("FR-1", "a.md:11", "FR-3", False),
        ("FR-1", "a.md:21", "AC2.Card", False),
    ],
)
def test_an_unread_id_under_a_selection(glob, place, unread, is_kept):
    unread_file = finding(Code.UNREAD_FILE, "c.pdf:1", "SW-1")
    trace = trace_with([finding(Code.UNREAD_ID, place, unread), unread_file], [glob])
    assert [each.code for each in trace.findings] == ["unread-id"] * is_kept + ["unread-file"]


@pytest.mark.req("REQ-FINDING-06")
def test_a_change_keeps_unread_ids_and_what_is_raised_to_an_error():
    findings = [finding(code, "b.md:1", "HW-1") for code in (Code.UNREAD_ID, Code.ORPHAN_CASE, Code.NOT_RED)]
    trace = trace_with(findings, changed_since="main", unread_id="warning", orphan_case="error")
    assert [(each.code, each.severity) for each in trace.findings] == [
        ("orphan-case", "error"),
        ("unread-id", "warning"),
    ]


@pytest.mark.req("REQ-FINDING-06")
def test_selecting_only_an_unread_id_points_at_it():
    with pytest.raises(UsageError, match=r"No requirement matches 'FR-3'\. b\.md:7: unread-id: Wrong"):
        trace_with([finding(Code.UNREAD_ID, "b.md:7", "FR-3")], ["FR-3"])
