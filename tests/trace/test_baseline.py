"""The baseline report, and the gate that holds a later run to it."""

import pytest

WRITE = "--req-report=baseline:base.toml"
GATE = "--req-baseline=base.toml"
PASSED = "Passed requirements gate baseline"
CORE = "tests/conformance/test_core.py"
UNIT = "tests/unit/test_unit.py"
CONFORMANCE = ["tests/conformance"]


@pytest.fixture
def project(project):
    """FR-1 has tests in one folder, FR-2 in both, FR-3 in the other, and FR-4 none. OLD-9 is an old error."""
    project.spec("FR-1", "FR-2", "FR-3", "FR-4")
    project.tests(
        """
        @pytest.mark.req("FR-1", "OLD-9")
        def test_open(): assert len("a")
        @pytest.mark.req("FR-2")
        def test_read(): assert len("b")
        @pytest.mark.req("FR-2")
        def test_write(): assert len("c")
        def test_unlinked(): assert len("d")
        """,
        CORE,
    )
    project.tests('@pytest.mark.req("FR-2", "FR-3")\ndef test_cloud(): assert len("e")\n', UNIT)
    return project


def written(project, *args):
    run = project.pytest(WRITE, *args)
    assert "Wrote base.toml" in run.words
    return (project.root / "base.toml").read_bytes()


def assert_gate(project, args, says):
    run = project.pytest(GATE, *args)
    assert says in run.words
    assert (run.status == 0) == (says == PASSED)


@pytest.mark.req("REQ-BASELINE-01")
@pytest.mark.parametrize("scope", [[], CONFORMANCE])
def test_the_same_verdicts_give_the_same_bytes(project, scope):
    first = written(project, *scope)
    project.spec("FR-4", "FR-3", "FR-2", "FR-1")
    project.edit("specs/spec.md", "do it", "do that")
    project.edit(CORE, "import pytest", "import pytest\n\n")
    project.edit(CORE, "test_read", "test_get")
    project.commit()
    assert written(project, *scope, "-n2", "--req-label=other") == first
    project.save_trace("trace.json", *scope)
    assert project.codegenie("report", "trace.json", "--format=baseline").stdout.encode() == first


@pytest.mark.req("REQ-BASELINE-01")
def test_merged_shards_give_the_baseline_of_the_whole_run(project):
    project.save_trace("a.json", "tests/conformance")
    project.save_trace("b.json", "tests/unit")
    assert project.merge("b.json", "a.json", "--report=baseline").status == 0
    assert (project.root / "reports/req-baseline.toml").read_bytes() == written(project)
    assert project.merge("a.json", "b.json", "--baseline=base.toml").status == 0
    assert "FR-3: verified to incomplete" in project.merge("a.json", "--baseline=base.toml").words
    assert project.merge("a.json", "--report=baseline:a.json").status == 2


@pytest.mark.req("REQ-BASELINE-01")
def test_git_merges_changes_to_neighbouring_requirements(project):
    project.spec("FR-1", "FR-2", "FR-3", "FR-4", "FR-5")
    written(project)
    start = project.commit()
    for number in (4, 5):
        project.git("checkout", "-b", f"fr-{number}", start)
        project.tests(f'@pytest.mark.req("FR-{number}")\ndef test_a(): pass', f"tests/test_{number}.py")
        written(project)
        project.commit()
    project.git("merge", "fr-4")
    assert (project.root / "base.toml").read_bytes() == written(project)


@pytest.mark.req("REQ-BASELINE-02")
@pytest.mark.parametrize(
    ("before", "after", "says"),
    [
        (CONFORMANCE, CONFORMANCE, PASSED),
        (CONFORMANCE, [], PASSED),
        (CONFORMANCE, ["-k", "not cloud and not unlinked"], PASSED),
        (CONFORMANCE, ["-k", "not read"], f"FR-2: {CORE}::test_read did not run: deselected by -k"),
        (CONFORMANCE, [f"--deselect={CORE}::test_write"], "covers less of 1 requirement"),
        (CONFORMANCE, [f"{CORE}::test_open", UNIT], "covers less of 1 requirement"),
        (CONFORMANCE, ["--collect-only"], "narrower than the baseline, by an option that runs no test"),
        (["-k", "read"], ["-k", "write"], "test_read did not run"),
        ([], CONFORMANCE, "FR-2: verified to incomplete"),
        ([], ["--req-select=FR-1"], "narrower than the baseline, by --req-select=FR-1"),
        ([], ["--req-changed=HEAD"], "narrower than the baseline, by --req-changed=HEAD"),
        ([], ["--req-select=FR-*"], PASSED),
        (["--req-select=FR-2,FR-3"], ["--req-select=FR-3", "--req-select=FR-2"], PASSED),
        (["--req-select=FR-2,FR-3"], [], PASSED),
        (["--req-select=FR-2,FR-3"], ["--req-select=FR-2"], "narrower than the baseline"),
    ],
)
def test_the_scope_of_a_later_run(project, before, after, says):
    project.commit()
    written(project, *before)
    assert_gate(project, after, says)


@pytest.mark.req("REQ-BASELINE-02")
@pytest.mark.parametrize(
    ("name", "old", "new", "says"),
    [
        (CORE, "test_read", "test_get", PASSED),
        (UNIT, "test_cloud", "test_sky", PASSED),
        (
            UNIT,
            "import pytest",
            'import pytest\n@pytest.mark.req("FR-2", "FR-4")\ndef test_b(): pass',
            PASSED,
        ),
        (CORE, 'assert len("b")', "pytest.skip()", "test_read is skipped"),
        (CORE, 'assert len("b")', "pytest.xfail()", "test_read is xfailed"),
        (CORE, 'assert len("b")', "assert 0", "FR-2: incomplete to failed"),
        (CORE, '@pytest.mark.req("FR-2")', "", f"FR-2: {CORE} ran, and is gone"),
        (UNIT, ', "FR-3"', "", "FR-3: no test links it any more"),
        (CORE, "import pytest", "import pytest, no_such_sdk", "FR-1: verified to incomplete"),
        (CORE, '"FR-2"', '"FR-2", "OLD-9"', "2 new errors (unknown-id"),
        ("specs/spec.md", "FR-4", "FR-5", "1 regression (FR-4: untested to removed); 1 new gap (FR-5)"),
        (
            "codegenie.toml",
            "#",
            'exclude_tests = ["tests/unit"]',
            "by exclude_tests, which now has tests/unit",
        ),
    ],
)
def test_a_change_within_the_same_scope(project, name, old, new, says):
    project.write("codegenie.toml", "strict = true\n#")
    written(project, *CONFORMANCE)
    project.edit(name, old, new)
    assert_gate(project, CONFORMANCE, says)


@pytest.mark.req("REQ-BASELINE-02")
def test_files_that_move(project):
    written(project, *CONFORMANCE)
    (project.root / "specs/spec.md").rename(project.root / "specs/moved.md")
    moved = (project.root / CORE).rename(project.root / "tests/conformance/test_moved.py")
    assert_gate(project, CONFORMANCE, PASSED)
    moved.rename(project.root / "tests/unit/test_moved.py")
    assert_gate(project, ["-k", "open"], f"FR-2: {CORE} ran, and is gone")


@pytest.mark.req("REQ-BASELINE-02")
def test_a_new_gap_counts_within_the_selection_only(project):
    project.spec("FR-1", "FR-2", "FR-3", "NFR-1")
    written(project, "--req-select=FR-*")
    project.spec("FR-1", "FR-2", "FR-3", "FR-5", "NFR-1", "NFR-2")
    assert_gate(project, [], "baseline: 1 new gap (FR-5)")


@pytest.mark.req("REQ-BASELINE-02")
def test_an_optional_back_end(project):
    project.tests(
        """
        import os
        pytestmark = pytest.mark.req("FR-4")
        @pytest.fixture(params=["disk", "s3"])
        def store(request):
            if request.param not in os.environ.get("STORES", "disk"):
                pytest.skip()
        def test_get(store): assert len("a")
        def test_put(store): assert len("b")
        """
    )
    assert b'ran = ["tests/test_it.py::*[disk]"]' in written(project)
    assert_gate(project, ["-k", "not s3"], PASSED)
    assert_gate(
        project, ["tests/conformance", UNIT, "tests/test_it.py::test_get"], "test_put[disk] did not run"
    )
    for stores, says in (("disk s3", PASSED), ("s3", "test_get[disk] is skipped")):
        project.env["STORES"] = stores
        assert_gate(project, [], says)


@pytest.mark.req("REQ-BASELINE-02")
@pytest.mark.parametrize("body", ["assert 0", "pytest.xfail()"])
def test_an_old_failure_cannot_be_deselected(project, body):
    project.tests(f'@pytest.mark.req("FR-4")\ndef test_broken(): {body}')
    written(project)
    assert PASSED in project.pytest(GATE).words
    assert_gate(project, ["-k", "not broken"], "FR-4: tests/test_it.py::test_broken did not run")


@pytest.mark.req("REQ-BASELINE-02")
def test_only_the_blind_spots_of_the_baseline_pass(project):
    computed = '@pytest.mark.req(bytes.fromhex("46522d32").decode())'
    project.edit(UNIT, '@pytest.mark.req("FR-2", "FR-3")', computed)
    project.edit(CORE, '@pytest.mark.req("FR-2")\ndef test_read', f"{computed}\ndef test_read")
    assert b"[blind_spots]" in written(project, *CONFORMANCE)
    assert_gate(project, CONFORMANCE, PASSED)
    assert_gate(project, [], PASSED)
    assert_gate(project, [*CONFORMANCE, "--req-fail-under=0"], "fail-under=0: cannot tell")
    assert_gate(project, [*CONFORMANCE, "-k", "not open"], "test_open did not run")
    assert_gate(project, [f"{CORE}::test_open", f"{CORE}::test_write"], "test_read did not run")
    project.tests(f'{computed}\ndef test_new(): assert len("f")\n', "tests/test_new.py")
    assert_gate(project, CONFORMANCE, "what the tests in tests/test_new.py link")


@pytest.mark.req("REQ-BASELINE-03")
@pytest.mark.parametrize(
    ("name", "content", "args", "says"),
    [
        ("tests/a_test.py", "def test_a(): assert 0", ["-x"], "the run stopped early"),
        ("tests/a_test.py", "import no_such_sdk", [], "errors in collection stopped the run"),
        ("specs/b.md", b"\0\0\1", [], "cannot read specs/b.md"),
        ("notes", "", ["--collect-only"], "no test ran"),
        ("notes", "", ["-k", "misspelt"], "no test ran"),
        ("notes", "", ["--req-changed=HEAD"], "a run that is narrowed to a change covers"),
    ],
)
def test_a_run_that_gives_no_baseline_leaves_the_old_one(project, name, content, args, says):
    first = written(project)
    project.commit()
    project.write(name, content)
    run = project.pytest(WRITE, *args)
    assert run.status != 0
    assert f"This run gives no baseline: {says}" in run.words
    assert (project.root / "base.toml").read_bytes() == first


@pytest.mark.req("REQ-CHANGE-06")
def test_what_a_baseline_may_overwrite(project):
    written(project)
    project.write("codegenie.toml", 'baseline = "base.toml"')
    assert "give --req-no-gate" in project.pytest(WRITE).words
    assert written(project, "--req-no-gate")
    assert (
        "project's own files" in project.pytest("--req-no-gate", "--req-report=baseline:codegenie.toml").words
    )


@pytest.mark.req("REQ-BASELINE-01")
@pytest.mark.parametrize("name", ["specs/base.toml", "specs/base.txt"])
def test_a_baseline_is_not_read_as_a_spec(project, name):
    project.pytest(f"--req-report=baseline:{name}")
    assert (project.root / name).exists()
    project.spec("FR-1")
    catalog = project.catalog()
    assert ([requirement.id for requirement in catalog.requirements], catalog.findings) == (["FR-1"], [])


@pytest.mark.req("REQ-BASELINE-05")
def test_diff_since_a_baseline(project):
    written(project, *CONFORMANCE)
    project.save_trace("new.json", "-k", "not read")
    run = project.codegenie("diff", "base.toml", "new.json", "--json")
    keys = [
        [change["key"] for change in run.envelope["data"][name]]
        for name in ("less_covered", "newly_verified")
    ]
    assert (run.status, keys, run.envelope["data"]["reworded"]) == (1, [["FR-2"], ["FR-3"]], [])
    assert "### Less covered (1)" in project.codegenie("diff", "base.toml", "new.json", "--format=md").stdout
    assert "can only be OLD" in project.codegenie("diff", "new.json", "base.toml").words
