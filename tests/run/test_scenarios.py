"""Real runs of pytest-bdd, whose tests have no markers."""

import sys
from pathlib import Path

import pytest

OTHERS = Path(sys.prefix, "company")
FEATURE = """
    Feature: Kettle
      @REQ-1
      Scenario: Stop
        Given it is fine

      @REQ-2
      Rule: Sound
        Scenario Outline: Beep
          Given it is <state>

          @REQ-3
          Examples:
            | state |
            | fine  |

          @REQ-4
          Examples:
            | state  |
            | broken |
"""
STEPS = """
    from pytest_bdd import given, parsers
    @given(parsers.parse("it is {state}"))
    def _(state): assert state == "fine"
"""
WHOLE = {"REQ-1": "verified", "REQ-2": "failed", "REQ-3": "verified", "REQ-4": "failed", "REQ-5": "verified"}
BINDS_ALL = 'from pytest_bdd import scenarios\nscenarios("features/k.feature")'


@pytest.fixture
def kettle(project):
    """REQ-1 has a marked test too, which alone would verify it."""
    if not (OTHERS / "pytest_bdd").is_dir():
        pytest.skip("`make test` installs pytest-bdd")
    project.env |= {"PYTHONPATH": str(OTHERS), "PYTEST_PLUGINS": "pytest_bdd.plugin"}
    project.spec(*WHOLE)
    project.write("tests/features/k.feature", FEATURE)
    project.write("tests/conftest.py", STEPS)
    project.write("tests/test_k.py", BINDS_ALL)
    project.tests('@pytest.mark.req("REQ-1", "REQ-5")\ndef test_plain(): assert len("a") == 1')
    return project


@pytest.mark.req("REQ-GHERKIN-05")
@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["serial", "xdist"])
def test_tags_link_the_tests(kettle, workers):
    run = kettle.trace(*workers)
    assert (run.verdicts, run.findings) == (WHOLE, [])
    assert run.requirement("REQ-3")["tests"] == ["tests/test_k.py::test_beep[fine]"]


@pytest.mark.req("REQ-GHERKIN-05")
def test_a_selection_runs_only_its_scenarios(kettle):
    run = kettle.trace("--req-select=REQ-3", "--req-strict")
    assert (run.status, run.verdicts) == (0, {"REQ-3": "verified"})
    assert "1 passed, 3 deselected" in run.words


@pytest.mark.req("REQ-GHERKIN-05")
def test_an_edited_scenario_or_step_selects_its_requirements(kettle):
    kettle.commit()
    kettle.edit("tests/features/k.feature", "Given it is fine", "Given it is cracked")
    assert kettle.trace("--req-changed=HEAD").verdicts == {"REQ-1": "failed"}
    kettle.commit()
    kettle.write("tests/test_k.py", f"{BINDS_ALL}\nLIMIT = 1")
    assert list(kettle.trace("--req-changed=HEAD").verdicts) == ["REQ-1", "REQ-2", "REQ-3", "REQ-4"]


@pytest.mark.req("REQ-GHERKIN-05")
@pytest.mark.parametrize("link", ["tests/features", "specs/features"])
def test_a_folder_that_is_reached_through_a_link(kettle, link):
    if link == "tests/features":
        (kettle.root / link).rename(kettle.root / "specs/bdd")
        (kettle.root / link).symlink_to("../specs/bdd")
    else:
        (kettle.root / link).symlink_to("../tests/features")
    assert kettle.trace().verdicts == WHOLE
    assert kettle.trace("tests/test_it.py").verdicts["REQ-1"] == "incomplete"


@pytest.mark.req("REQ-GHERKIN-05", "REQ-GHERKIN-07")
def test_shards_merge_to_the_whole(kettle):
    plain = kettle.save_trace("a.json", "tests/test_it.py")
    assert (plain.verdicts["REQ-1"], plain.findings) == ("incomplete", [])
    assert "tests/test_k.py::(scenarios) did not run: outside the paths" in plain.reasons("REQ-1")
    kettle.save_trace("b.json", "tests/test_k.py", "-k", "stop")
    assert kettle.merge("a.json", "b.json").verdicts["REQ-3"] == "incomplete"
    kettle.save_trace("c.json", "tests/test_k.py", "-k", "beep")
    merged = kettle.merge("a.json", "b.json", "c.json")
    assert (merged.verdicts, merged.findings, merged.trace["run"]["complete"]) == (WHOLE, [], True)


@pytest.mark.req("REQ-GHERKIN-06")
def test_scenarios_that_no_test_runs(kettle):
    again = "Feature: More\n  @REQ-3\n  Scenario: Same\n    Given it is broken\n"
    kettle.write("tests/features/twice.feature", f"{again}  Scenario: Same\n    Given it is fine\n")
    kettle.write("specs/later.feature", "Feature: Later\n  @REQ-5 @REQ-6\n  Scenario: Warm\n")
    kettle.write("tests/test_k.py", 'from pytest_bdd import scenarios\nscenarios("features")')
    run = kettle.trace()
    assert run.verdicts == WHOLE | {"REQ-3": "incomplete", "REQ-6": "untested"}
    places = ["specs/later.feature:3", "tests/features/twice.feature:3"]
    assert run.findings == [("unbound-case", place) for place in places]
    kettle.tests('@pytest.mark.req("later.feature#Warm")\ndef test_it(): assert len("a")', "tests/test_w.py")
    assert kettle.trace().verdicts["REQ-6"] == "verified"


@pytest.mark.req("REQ-GHERKIN-04")
def test_samples_in_docs_and_unused_plans_change_no_verdict(kettle):
    kettle.write("docs/k.feature", FEATURE)
    kettle.write("specs/cases.md", "### TEST-01: Boil it\n\nCovers: REQ-1\n")
    run = kettle.trace()
    assert (run.verdicts, run.findings) == (WHOLE, [("unbound-case", "specs/cases.md:1")])


@pytest.mark.req("REQ-GHERKIN-07")
@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (BINDS_ALL, ["-k", "plain"]),
        (BINDS_ALL, ["--ignore=tests/test_k.py", "-n2"]),
        (f"import no_such_module\n{BINDS_ALL}", ["--continue-on-collection-errors"]),
        (f"import pytest\npytest.importorskip('no_such_module')\n{BINDS_ALL}", []),
    ],
    ids=["-k", "xdist", "import-error", "skipped-module"],
)
def test_a_partial_run_does_not_verify(kettle, source, arguments):
    kettle.write("tests/test_k.py", source)
    assert kettle.trace(*arguments).verdicts == dict.fromkeys(WHOLE, "incomplete") | {"REQ-5": "verified"}


@pytest.mark.req("REQ-GHERKIN-07")
def test_what_an_uncollected_file_may_bind(kettle):
    sources = {
        "alias": "from pytest_bdd import scenarios as bind\nbind('features')",
        "computed": "import pytest_bdd as bdd\nbdd.scenarios(FOLDER / 'k.feature')",
        "handed_on": "from pytest_bdd import *\nbind = partial(scenario, 'features/k.feature')",
        "helper": "from binding import bind\nbind('k')",
        "one": "from pytest_bdd import scenario\n@scenario('features/k.feature', 'Stop')\ndef test_it(): ...",
        "other_base": "from pytest_bdd import scenarios\nscenarios('u.feature', features_base_dir=BASE)",
        "only_steps": "from pytest_bdd import given\ndef test_it(scenario): ...",
        "untagged": "from pytest_bdd import scenarios\nscenarios('u.feature')",
    }
    for name, source in sources.items():
        kettle.write(f"tests/test_{name}.py", source)
    kettle.write("tests/binding.py", "from pytest_bdd import scenarios\ndef bind(name): scenarios(name)")
    kettle.write("tests/u.feature", "Feature: Untagged\n  Scenario: Stop\n")
    run = kettle.trace("tests/test_it.py", "tests/test_k.py")

    def waiting(key):
        tests = [test for test in run.requirement(key)["tests"] if test.endswith("(scenarios)")]
        return [Path(test.partition("::")[0]).stem.removeprefix("test_") for test in tests]

    assert waiting("REQ-1") == ["alias", "computed", "handed_on", "helper", "one", "other_base"]
    assert waiting("REQ-3") == ["alias", "computed", "handed_on", "helper", "other_base"]


@pytest.mark.req("REQ-GHERKIN-07")
def test_the_lock_in_a_partial_run(kettle):
    kettle.write("pytest.ini", "[pytest]\nbdd_features_base_dir = tests/features")
    kettle.write("tests/test_k.py", 'from pytest_bdd import scenarios\nscenarios("k.feature")')
    assert kettle.codegenie("lock", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").status == 0
    run = kettle.trace("tests/test_it.py")
    assert (run.verdicts["REQ-1"], run.findings) == ("incomplete", [])
    kettle.write("tests/test_k.py", "")
    assert "test-weakened" in dict(kettle.trace().findings)


@pytest.mark.req("REQ-GHERKIN-08")
def test_strict_markers(kettle):
    assert "2 passed" in kettle.pytest("--strict-markers", "-Werror", "tests/test_k.py").words
    assert kettle.trace("--strict-markers").verdicts == WHOLE
    kettle.edit("tests/features/k.feature", "@REQ-1", "@REQ-1 @smoek")
    assert "'smoek' not found in `markers`" in kettle.pytest("--strict-markers").words
