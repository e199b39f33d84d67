"""What the Stop hook lets pass."""

import pytest

from agent_projects import HOLLOW_TEST, NEW_REQUIREMENT, REAL_TEST, SPEC, TESTS, Agent, append

ATTEST = ["attest", "REQ-4", "--result=pass", "--by=Ann", "--note=Seen"]


@pytest.mark.req("REQ-AGENT-01")
def test_an_agent_is_blocked_twice_and_then_may_stop(project, agent):
    append(project, SPEC, NEW_REQUIREMENT)
    first = agent.is_blocked_for()
    assert "REQ-3 is new, and is untested" in first
    assert '@pytest.mark.req("REQ-3")' in first
    assert len(first.splitlines()) == 4

    append(project, TESTS, HOLLOW_TEST)
    assert "REQ-3 is new, and is not checked: tests/test_it.py::test_stop" in agent.is_blocked_for()

    project.edit(TESTS, HOLLOW_TEST, REAL_TEST)
    status = project.git("status", "--porcelain")
    assert agent.stops_with() == ""
    assert project.git("status", "--porcelain") == status


@pytest.mark.req("REQ-AGENT-01")
def test_an_old_gap_must_be_closed_once_it_is_touched(project, agent):
    project.edit(SPEC, "REQ-9** The system shall do it", "REQ-9** The system shall do more")
    project.edit(TESTS, "test_hollow(): fan.speed(1)", "test_hollow(): fan.speed(2)")
    text = agent.is_blocked_for()
    assert "REQ-9 has changed, and is untested" in text
    assert "REQ-7 has changed tests, and is not checked" in text
    assert "REQ-8" not in text


@pytest.mark.req("REQ-AGENT-01")
def test_a_new_parent_follows_its_children(project, agent):
    rows = ["ID,Text,Parent", "SYS-1,It shall cool.,", "SYS-2,It shall last.,"]
    rows += ["SW-1,It shall turn.,SYS-1", "SW-2,It shall rest.,SYS-2"]
    project.write("specs/system.csv", "\n".join(rows))
    append(project, TESTS, '@pytest.mark.req("SW-1")\ndef test_turn(): fan.speed(1)\n')
    append(project, TESTS, '@pytest.mark.req("SW-2", waive="smoke")\ndef test_rest(): fan.speed(0)\n')
    text = agent.is_blocked_for()
    assert ("SYS-1 is new, and is not checked" in text, "SYS-2" in text) == (True, False)


@pytest.mark.req("REQ-AGENT-02")
def test_old_gaps_do_not_block_though_they_are_affected(project):
    append(project, TESTS, '@pytest.mark.req("REQ-7")\ndef test_broken(): assert fan.speed(1) == 5\n')
    project.tests("import gone", "tests/test_unlinked.py")
    project.edit("pytest.ini", "-p codegenie", "-p codegenie -x")
    project.commit()
    agent = Agent(project).start()
    project.edit("fan.py", "level * 100", "100 * level")
    project.edit(TESTS, "import fan", "import os, fan")
    project.edit(TESTS, "def test_top", "def test_renamed")
    assert agent.stops_with().splitlines()[1:] == [
        "- Tests of REQ-7 fail or do not run, as in a copy of the base."
    ]


@pytest.mark.req("REQ-AGENT-02")
def test_a_failure_that_only_the_copy_of_the_base_has_hides_no_regression(project):
    (project.root.parent / "outside.txt").write_text("700")
    test = 'def test_outside(): assert fan.speed(7) == int(open("../outside.txt").read())\n'
    append(project, TESTS, f'@pytest.mark.req("REQ-7")\n{test}')
    project.commit()
    agent = Agent(project).start()
    project.edit("fan.py", "level * 100", "min(level, 5) * 100")
    assert "test_outside fails, and not as in a copy of the base" in agent.is_blocked_for()
    assert "test_outside fails" in agent.stops_with()


@pytest.mark.req("REQ-AGENT-02")
@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("fan.py", "* 100", "* 99", "REQ-1 was verified, and is now failed"),
        (
            TESTS,
            "def test_top",
            "@pytest.mark.skip\ndef test_top",
            "REQ-1 was verified, and is now incomplete",
        ),
        ("pytest.ini", "-p codegenie", "-p codegenie -k 'not top'", "test_top did not run"),
        (TESTS, "assert fan.speed(3) == 300", "assert 300 == 300", "test_top ran a check before"),
        (TESTS, '"REQ-7"', '"REQ-7", "REQ-77"', "unknown-id"),
        (TESTS, "import fan", "import gone, fan", "No module named 'gone'"),
    ],
)
def test_a_regression_blocks(project, agent, file, old, new, said):
    project.edit(file, old, new)
    assert said in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-02")
def test_the_base_runs_its_own_code_where_the_project_is_installed(project):
    project.write("src/fan.py", (project.root / "fan.py").read_bytes())
    (project.root / "fan.py").unlink()
    project.commit()
    project.edit("src/fan.py", "* 100", "* 99")
    text = Agent(project).is_blocked_for(PYTHONPATH=str(project.root / "src"))
    assert "REQ-1 was verified, and is now failed" in text


@pytest.mark.req("REQ-AGENT-02")
def test_a_change_that_keeps_pytest_from_starting_blocks(project, agent):
    project.write("conftest.py", "import gone\n")
    assert "pytest gave no result: ModuleNotFoundError" in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-02")
def test_a_new_skip_blocks_where_skips_are_allowed(project):
    project.write("codegenie.toml", "allow_skips = true\n")
    project.commit()
    agent = Agent(project).start()
    project.edit(TESTS, "def test_top", "@pytest.mark.skip\ndef test_top")
    assert "test_top passed before, and its outcome is now skipped" in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-03")
def test_asking_less_of_requirements_blocks_once_and_is_shown_to_the_user(project):
    append(project, SPEC, "- **REQ-4** The label shall be legible.\n- **REQ-5** It shall hum.\n")
    project.write("codegenie.toml", 'methods = { "REQ-4" = "inspection" }\n')
    project.commit()
    agent = Agent(project).start()
    project.edit(SPEC, "- **REQ-9** The system shall do it.\n", NEW_REQUIREMENT)
    project.edit(SPEC, "REQ-1** The system shall", "REQ-1** The system should")
    project.edit(SPEC, "- **REQ-5** It shall hum.", "- ~~**REQ-5** It shall hum.~~")
    project.edit(TESTS, '"REQ-7"', '"REQ-7", waive="hard"')
    append(project, "codegenie.toml", 'deferred = ["REQ-3"]\n')
    assert project.codegenie(*ATTEST).status == 0
    expected = [
        "REQ-9 was removed.",
        "The setting `deferred` was changed.",
        "REQ-1 was lowered from must to should.",
        "REQ-3 is now deferred",
        "REQ-5 is now withdrawn",
        "REQ-4 was attested",
        "REQ-7 is now waived: hard.",
    ]
    for text in (agent.is_blocked_for(), agent.stops_with(), agent.stops_with()):
        assert [line for line in expected if line not in text] == []
    assert "REQ-1 was reworded: The system [-shall-]{+should+} do it." in agent.stops_with()


@pytest.mark.req("REQ-AGENT-03")
def test_asking_less_of_tests(project, agent):
    project.edit(TESTS, "[1, 2]", "[1]")
    project.edit(TESTS, '@pytest.mark.req("REQ-1")\ndef test_top', "def test_top")
    append(project, "pytest.ini", "filterwarnings = ignore\n")
    text = agent.is_blocked_for()
    assert "test_speed has 1 of the 2 sets of parameters" in text
    assert "REQ-1 has lost its test tests/test_it.py::test_top." in text
    assert "pytest's setting `filterwarnings` was changed." in text

    # Each new one blocks again.
    project.edit(TESTS, "    assert fan.speed(level) == level * 100\n", "")
    assert "test_speed has 1 of the 2 assertions" in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-03")
def test_a_check_that_is_only_loosened_is_named_for_review(project, agent):
    project.edit(TESTS, "== 300", "> 0")
    project.write("conftest.py", "")
    assert "see that no less is checked: conftest.py, tests/test_it.py::test_top." in agent.stops_with()


@pytest.mark.req("REQ-AGENT-03")
def test_removing_a_requirement_that_was_never_committed(project):
    append(project, SPEC, NEW_REQUIREMENT)
    agent = Agent(project).start()
    project.git("checkout", ".")
    assert "REQ-3 was removed." in agent.is_blocked_for()
    assert "REQ-3 was removed." in agent.stops_with()
    assert agent.stops_with() == ""


@pytest.mark.req("REQ-AGENT-04")
def test_the_lock_is_left_to_a_person(project):
    assert project.codegenie("lock").status == 0
    project.commit()
    agent = Agent(project).start()
    append(project, SPEC, NEW_REQUIREMENT)
    append(project, TESTS, HOLLOW_TEST)
    assert "REQ-3 is new, and is not checked" in agent.is_blocked_for()
    project.edit(TESTS, HOLLOW_TEST, REAL_TEST)
    assert "Not in codegenie.lock as written: REQ-3." in agent.stops_with()
    assert project.codegenie("lock").status == 0
    assert "codegenie.lock was changed" in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-04")
def test_rules_can_ask_more_and_never_less(project):
    project.write(
        "codegenie.toml",
        """
        rules = [
            { where = { level = "must" }, require = "sensitive", every_method = true },
            { fail_under = 1 },
        ]
        methods = { "REQ-3" = ["test", "analysis"] }
        """,
    )
    project.commit()
    agent = Agent(project).start()
    append(project, SPEC, NEW_REQUIREMENT + "- **REQ-4** The fan may hum.\n")
    append(project, TESTS, REAL_TEST)
    text = agent.is_blocked_for()
    assert "without mutation evidence, which `codegenie mutate` gives (REQ-3)" in text
    assert "1 not verified by analysis (REQ-3)" in text
    assert "REQ-4 is new, and is untested" in text


@pytest.mark.req("REQ-AGENT-04")
def test_what_pytest_cannot_verify_goes_to_the_user(project):
    append(project, SPEC, "- **REQ-4** The label shall be legible.\n")
    project.write("codegenie.toml", 'expect = ["py", "web"]\nmethods = { "REQ-[45]" = "inspection" }\n')
    project.write("label.txt", "Fan\n")
    assert project.codegenie(*ATTEST, "--watch=label.txt").status == 0
    project.commit()
    agent = Agent(project).start()
    append(project, SPEC, NEW_REQUIREMENT + "- **REQ-5** The lid shall be blue.\n")
    project.write("label.txt", "fan\n")
    assert "unless another runner has one" in agent.is_blocked_for()
    shown = agent.stops_with()
    assert "REQ-3 is new, and is untested" in shown
    assert "REQ-4 was verified, and is now suspect" in shown
    assert "REQ-5 is new, and is untested: no inspection is attested" in shown
    assert "`codegenie merge` judges the expected py, web." in shown


@pytest.mark.req("REQ-AGENT-04")
def test_a_spec_that_git_ignores_is_named(project, agent):
    append(project, ".gitignore", "specs/more.md\n")
    project.write("specs/more.md", NEW_REQUIREMENT)
    assert "git cannot compare specs/more.md" in agent.stops_with()
