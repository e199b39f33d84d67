"""The ways in which a cell names cases and tests."""

import pytest

from spec_samples import FIVE_CASES


@pytest.mark.req("REQ-SPEC-12")
@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        ("TEST-A-01, TEST-A-03", "13"),
        ("TEST-A-01<br>TEST-A-03", "13"),
        ("TEST-A-02..TEST-A-04", "234"),
        ("`TEST-A-02`..`TEST-A-04`", "234"),
        ("TEST-A-02 ... TEST-A-04", "234"),
        ("TEST-A-02..04", "234"),
        ("TEST-A-02–04", "234"),
        ("TEST-A-02-04", "234"),
        ("TEST-A-02–TEST-A-04", "234"),
        ("TEST-A-02-TEST-A-04", "234"),
        ("TEST-A-02 - TEST-A-04", "234"),
        ("TEST-A-02 — TEST-A-04", "234"),
        ("TEST-A-02 through TEST-A-04", "234"),
        ("TEST-A-02/TEST-A-04", "24"),
        ("TEST-A-02/04", "24"),
        ("TEST-A-01, 03..04", "134"),
        ("TEST-A-*", "12345"),
        ("TEST-A-01 — 3 variants, with SHA-256", "1"),
        ("~~TEST-A-01~~ TEST-A-02", "2"),
    ],
)
def test_references_to_cases(project, cell, numbers):
    catalog = project.read(
        f"| REQ ID | Summary | TEST IDs |\n|-|-|-|\n| REQ-A-01 | Lend | {cell} |\n{FIVE_CASES}"
    )
    assert catalog.requirements[0].cases == [f"TEST-A-0{number}" for number in numbers]


@pytest.mark.req("REQ-SPEC-12")
@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("`test_one`, `test_two`", ["test_one", "test_two"]),
        ("test_one/test_two", ["test_one", "test_two"]),
        ("tests/test_a.py::TestA::test_one[x-1]", ["tests/test_a.py::TestA::test_one[x-1]"]),
        ("TestA::test_one", ["TestA::test_one"]),
        ("tests/test_a.py (test_one)", ["tests/test_a.py::test_one"]),
        ("tests/test_a.py", []),
    ],
)
def test_references_to_tests(project, cell, names):
    catalog = project.read(f"| REQ ID | Summary | Tests |\n|-|-|-|\n| REQ-A-01 | Lend | {cell} |")
    assert catalog.requirements[0].named_tests == names
