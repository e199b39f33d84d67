"""Which tests count as new or changed."""

import pytest

from evidence_projects import add_tests, red


@pytest.mark.req("REQ-RED-04")
def test_which_tests_count(fixed):
    add_tests(
        fixed,
        """
        EXPECTED = -1
        @req("R-2")
        @pytest.mark.parametrize("b", [0])
        def test_cases(b): assert calc.add(1, b) == 1 + b
        @req("R-2")
        def test_constant(): assert calc.add(1, 2) == EXPECTED
        @req("R-2")
        def test_name(): assert calc.same(3) == 3
        def test_gets_a_marker(): assert calc.same(4) == 4
        @req("R-1")
        def test_edited(): assert calc.same(5) == 5
        """,
    )
    fixed.git("commit", "-m", "tests", "tests")
    run = red(fixed)
    assert (run.status, run.results, "nothing was shown" in run.words) == (0, {}, True)
    for old, new in [
        ("[0]", "[0, 2]"),
        ("EXPECTED = -1", "EXPECTED = 3\ndef test_unlinked(): assert calc"),
        ("test_name", "test_renamed"),
        ("def test_gets", '@req("R-2")\ndef test_gets'),
        ("same(5) == 5", "same(6) == 6"),
    ]:
        fixed.edit("tests/test_it.py", old, new)
    proven = {"test_cases[2]": "proven", "test_constant": "proven"}
    assert red(fixed).results == proven | {"test_edited": "passes-on-base"}
    run = red(fixed, "--select=R-2")
    assert (run.status, run.results, len(fixed.trace().trace["red"])) == (0, proven, 3)


@pytest.mark.req("REQ-RED-04")
def test_a_parameter_that_changes_under_its_id(fixed):
    fixed.tests("""
        import time
        import calc
        @pytest.mark.req("R-1")
        @pytest.mark.parametrize("case", [{"a": 1}, {"a": 1, "b": object()}, {"a": 1, "at": time.time()}])
        def test_it(case): assert calc.same(case["a"]) == 1
    """)
    fixed.git("commit", "-m", "tests", "tests")
    fixed.edit("tests/test_it.py", '{"a": 1}', '{"a": 2}')
    assert red(fixed).results == {"test_it[case0]": "fails-on-head"}


@pytest.mark.req("REQ-RED-10")
def test_an_edited_test_that_still_passes(fixed):
    rows = """
        @req("R-1")
        @pytest.mark.parametrize("b", [0])
        def test_rows(b): assert calc.add(0, b) == b
    """
    add_tests(fixed, rows)
    fixed.git("commit", "-m", "tests", "tests")
    fixed.edit("tests/test_it.py", "same(1) == 1", "same(2) == 2")
    assert red(fixed).rows["test_old"]["holds"] is False
    fixed.edit("tests/test_it.py", "[0]", "[0, 0.0, 2]")
    run = red(fixed)
    assert (run.status, run.results["test_old"], len(run.rows)) == (0, "passes-on-base", 3)
    assert "tests/test_it.py::test_rows[2] proves R-1" in run.rows["test_old"]["reason"]
    assert fixed.trace().findings == []
    fixed.tests(
        'import calc\n@pytest.mark.req("R-1")\ndef test_new(): assert calc.same(7) == 7', "test_new.py"
    )
    assert [name for name, row in red(fixed).rows.items() if not row["holds"]] == ["test_new"]
