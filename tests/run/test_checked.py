import re

import pytest

import check_samples as samples

NAMES = re.findall(r"def (test_\w+)", samples.TESTS)
REAL = "def test_real(): assert lib.double(1) == 2\n"
HOLLOW = "def test_hollow():\n    for name in lib.expired():\n        assert name\n"


@pytest.fixture
def sampled(project):
    """Each sample has a requirement of its own, numbered in order."""
    project.write("lib.py", samples.LIBRARY)
    project.write("support.py", samples.SUPPORT)
    project.write("tests/helpers.py", samples.HELPERS)
    project.write("tests/conftest.py", samples.CONFTEST)
    project.spec(*(f"R-{number}" for number in range(len(NAMES))))
    project.tests(
        re.sub(
            r"( *)def (test_\w+)",
            lambda found: f'{found[1]}@pytest.mark.req("R-{NAMES.index(found[2])}")\n{found[0]}',
            samples.TESTS,
        )
    )
    return project


@pytest.fixture
def pair(project):
    """R-1 has a real test, and R-2 one whose loop is empty."""
    project.write("lib.py", samples.LIBRARY)
    project.spec("R-1", "R-2")
    project.tests(f'import lib\n@pytest.mark.req("R-1")\n{REAL}@pytest.mark.req("R-2")\n{HOLLOW}')
    return project


def checked(run):
    return [requirement["checked"] for requirement in run.trace["requirements"]]


@pytest.mark.req("REQ-CHECKED-01", "REQ-CHECKED-02")
@pytest.mark.parametrize("args", [[], ["-n2"], ["--assert=plain"], ["--import-mode=importlib"]], ids=str)
def test_a_requirement_is_checked_only_by_a_check_that_could_fail(sampled, args):
    run = sampled.trace("--req-require=checked", "-o", "pythonpath=. tests", *args)
    assert set(run.verdicts.values()) == {"verified"}
    assert dict(zip(NAMES, checked(run), strict=True)) == {name: "_real_" in name for name in NAMES}
    assert run.status == 1


@pytest.mark.req("REQ-MUTATE-11", "REQ-CHECKED-06")
def test_an_ordinary_run_warns_of_what_the_source_shows(sampled):
    run = sampled.trace("--req-strict")
    warned = {finding["message"].split()[0].rpartition("::")[2] for finding in run.trace["findings"]}
    shown = {name for name in NAMES if "_shown_" in name}
    assert warned & shown == shown
    assert not [name for name in warned if "_real_" in name]
    assert (run.status, set(checked(run))) == (0, {None})
    assert f"Resting only on tests that can check nothing: {len(warned)} verified requirements" in run.words


@pytest.mark.req("REQ-CHECKED-06")
def test_one_real_test_beside_an_empty_one_is_enough_to_rest_on(project):
    project.write("lib.py", samples.LIBRARY)
    project.spec("R-1")
    project.tests(f'import lib\npytestmark = pytest.mark.req("R-1")\n{REAL}def test_empty(): pass\n')
    run = project.trace()
    assert [code for code, _ in run.findings] == ["no-assertion"]
    assert "Resting only" not in run.words


@pytest.mark.req("REQ-CHECKED-03")
def test_the_gate_names_the_requirement_and_says_why(pair):
    run = pair.trace("--req-require=checked")
    assert (run.status, run.verdicts) == (1, {"R-1": "verified", "R-2": "verified"})
    assert "not checked: tests/test_it.py::test_hollow: it reached no check" in run.words
    assert (
        "Checked: 1 of 2 verified requirements 2 of 2 requirements verified (100%); 1 of them not"
        in run.words
    )
    assert "FAILED requirements gate require=checked: 1 of 2 not checked (R-2)" in run.words


@pytest.mark.req("REQ-CHECKED-03")
def test_a_large_catalog_lists_its_unchecked_requirements(sampled):
    run = sampled.trace("--req-require=checked")
    assert "sees only the test's own mock" in run.words
    assert "has its failure swallowed" in run.words


@pytest.mark.req("REQ-CHECKED-03")
@pytest.mark.parametrize("level", ["checked", "sensitive"])
def test_a_waiver_passes_the_gate(pair, level):
    pair.write("codegenie.toml", f'require = "{level}"\nwaivers = {{ "R-*" = "it must only not raise" }}')
    run = pair.trace()
    assert (run.status, checked(run)) == (0, [True, False])
    assert f"Passed requirements gate require={level}" in run.words


@pytest.mark.req("REQ-CHECKED-03")
def test_every_level_includes_the_strict_gate(pair):
    assert pair.trace("--req-require=verified").status == 0
    pair.spec("R-1", "R-2", "R-3")
    run = pair.trace("--req-require=verified")
    assert (run.status, checked(run)) == (1, [None] * 3)
    assert "1 of 3 not verified (R-3); 1 of 3 not checked (R-2)" in pair.trace("--req-require=checked").words


@pytest.mark.req("REQ-CHECKED-03")
def test_the_option_overrules_the_setting(pair):
    pair.write("codegenie.toml", 'require = "checked"')
    assert pair.trace().status == 1
    assert pair.trace("--req-strict").status == 1
    assert pair.trace("--req-require=verified").status == 0
    assert pair.trace("--req-no-gate").status == 0


@pytest.mark.req("REQ-CHECKED-03")
def test_an_unknown_level_is_refused(pair):
    run = pair.trace("--req-require=tested")
    assert run.status == 4
    assert "must be one of verified, checked, sensitive, not 'tested'" in run.words
    pair.write("codegenie.toml", "require = true")
    assert 'codegenie.toml:1: require must be "verified", "checked" or "sensitive"' in pair.trace().words


@pytest.mark.req("REQ-CHECKED-01")
def test_only_a_passing_test_counts_and_a_parent_follows_its_children(pair):
    pair.write("specs/spec.md", "- **R-0** It shall.\n  - **R-1** It shall.\n  - **R-2** It shall.\n")
    assert checked(pair.trace("--req-require=checked")) == [False, True, False]
    pair.edit("tests/test_it.py", "lib.expired()", "lib.NAMES")
    assert checked(pair.trace("--req-require=checked")) == [True, True, True]
    pair.edit("tests/test_it.py", "== 2", "== 3")
    assert checked(pair.trace("--req-require=checked")) == [False, False, True]


@pytest.mark.req("REQ-CHECKED-04")
def test_shards_are_gated_through_merge_and_report(pair):
    for name in ("real", "hollow"):
        assert pair.save_trace(f"{name}.json", "--req-require=checked", "-k", name).status == 0
    merged = pair.merge("real.json", "hollow.json", "--require=checked")
    assert (merged.status, checked(merged)) == (1, [True, False])
    assert pair.codegenie("report", "merged.json", "--require=checked", "--no-gate").status == 1
    assert pair.codegenie("report", "merged.json", "--require=verified").status == 0


@pytest.mark.req("REQ-CHECKED-04")
def test_a_shard_that_did_not_measure_fails_the_gate(pair):
    pair.edit("tests/test_it.py", "lib.expired()", "lib.NAMES")
    pair.save_trace("real.json", "--req-require=checked", "-k", "real")
    pair.save_trace("hollow.json", "-k", "hollow")
    merged = pair.merge("real.json", "hollow.json", "--require=checked")
    assert (merged.status, checked(merged)) == (1, [True, None])
    assert "1 of 2 not measured" in merged.words


@pytest.mark.req("REQ-CHECKED-02")
def test_a_doctest_counts_if_it_expects_output(project):
    project.spec("R-1", "R-2")
    project.write("a.py", 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n')
    project.write("b.py", 'def one():\n    """\n    >>> n = one()\n    """\n    return 1\n')
    project.write(
        "conftest.py",
        """
        import pytest
        def pytest_collection_modifyitems(items):
            for number, item in enumerate(items, 1):
                item.add_marker(pytest.mark.req(f"R-{number}"))
        """,
    )
    assert checked(project.trace("--doctest-modules", "--req-require=checked")) == [True, False]


@pytest.mark.req("REQ-CHECKED-03")
def test_a_test_that_is_not_python_is_not_measured(project):
    project.spec("R-1")
    project.write("a.case", "")
    project.write(
        "conftest.py",
        """
        import pytest
        class Case(pytest.Item):
            def runtest(self): pass
        class Cases(pytest.File):
            def collect(self):
                case = Case.from_parent(self, name="case")
                case.add_marker(pytest.mark.req("R-1"))
                yield case
        def pytest_collect_file(parent, file_path):
            if file_path.suffix == ".case":
                return Cases.from_parent(parent, path=file_path)
        """,
    )
    run = project.trace("--req-require=checked")
    assert (run.status, checked(run)) == (1, [None])
    assert "its code cannot be watched" in run.words


@pytest.mark.req("REQ-CHECKED-01")
def test_code_beside_its_own_tests_is_still_production_code(project):
    project.spec("R-1")
    project.tests(
        'def double(n): return n * 2\n@pytest.mark.req("R-1")\ndef test_it(): assert double(1) == 2', "lib.py"
    )
    assert checked(project.trace("lib.py", "--req-require=checked")) == [True]


@pytest.mark.req("REQ-CHECKED-05")
def test_watching_leaves_failures_and_other_runs_as_they_were(pair):
    pair.edit("tests/test_it.py", "== 2", "== 3")
    runs = [
        pair.trace(*args, "-k", "real", PYTHONDONTWRITEBYTECODE="")
        for args in ([], ["--req-require=checked"], ["--req-require=checked"], [])
    ]
    failures = {
        re.sub(r"0x\w+", "", run.stdout).split("FAILURES")[1].split("AssertionError")[0] for run in runs
    }
    assert len(failures) == 1
    assert "where 2 = <function double" in runs[1].stdout


@pytest.mark.req("REQ-CHECKED-05")
def test_an_edit_is_seen_through_the_cache(pair):
    assert pair.trace("--req-require=checked", PYTHONDONTWRITEBYTECODE="").status == 1
    assert [name for name in pair.files() if name.endswith("opt-codegenie.pyc")]
    pair.edit("tests/test_it.py", "lib.expired()", "lib.NAMES[:9]")
    assert pair.trace("--req-require=checked", PYTHONDONTWRITEBYTECODE="").status == 0


@pytest.mark.req("REQ-CHECKED-05")
def test_nothing_is_watched_unless_it_is_asked_for(pair):
    pair.tests(
        "import sys\ndef test_plain(): assert 'pytest_codegenie.observer.checks.recorder' not in sys.modules",
        "tests/test_plain.py",
    )
    assert pair.trace("--req-strict", fresh=True).status == 0
    assert "1 failed" in pair.trace("--req-require=checked", fresh=True).words
