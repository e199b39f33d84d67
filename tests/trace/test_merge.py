import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codegenie.config import Config
from pytest_codegenie.evidence.kinds import facts_in, gather_facts
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.storage.trace_file import dump_trace
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.merge import merge_facts
from pytest_codegenie.trace.results import Results, SuiteTest

HERE = Source("spec.md", 1)
SPEC = """
| ID | Requirement | Tests |
|-|-|-|
| FR-1 | In both files | |
| FR-2 | Computed | |
| FR-3 | One parameter fails | |
| FR-4 | Two cases | TC-1, TC-2 |
| FR-5 | Named, and made by a loop | test_made |
| FR-6 | Untested | |

## TC-1: One
## TC-2: Two
"""
A, B = "tests/test_a.py", "tests/test_b.py"


@pytest.fixture
def project(project):
    project.write("specs/a.md", SPEC)
    project.tests(
        """
        @pytest.mark.req("FR-1", "TC-1")
        def test_a(): pass
        @pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.req("FR-1")), 2])
        @pytest.mark.req("FR-3")
        def test_p(n): assert n == 1
        """,
        A,
    )
    project.tests(
        """
        @pytest.mark.req("FR-1", "TC-2")
        def test_b(): pass
        @pytest.mark.req("2-RF"[::-1])
        def test_computed(): pass
        for name in ["made"]: globals()["test_" + name] = lambda: None
        """,
        B,
    )
    return project


def judged(run):
    trace = run.trace
    tests = [(test["nodeid"], test["outcome"]) for test in trace["tests"]]
    return (
        trace["requirements"],
        trace["cases"],
        trace["findings"],
        trace["summary"],
        trace["run"]["complete"],
        tests,
    )


@pytest.mark.req("REQ-MERGE-01")
@pytest.mark.parametrize(
    "shards",
    [
        [[A], [B]],
        [["-k", "test_p and 1"], ["-k", "not (test_p and 1)", "-n2"]],
        [[f"{A}::test_p[1]", B], [f"{A}::test_p[2]", f"{A}::test_a"]],
        [["--req-select=FR-[123]"], ["--req-select=FR-[456]"]],
    ],
    ids=["files", "keywords", "node-ids", "selections"],
)
def test_shards_give_the_verdicts_of_a_whole_run(project, shards):
    whole = project.trace()
    for number, args in enumerate(shards):
        project.save_trace(f"{number}.json", *args)
    assert list(whole.verdicts.values()) == [
        "verified",
        "verified",
        "failed",
        "verified",
        "verified",
        "untested",
    ]
    assert judged(project.merge("0.json", "1.json")) == judged(whole)


@pytest.mark.req("REQ-MERGE-01", "REQ-MERGE-06")
def test_a_missing_shard_fails_the_gate(project):
    project.spec("FR-1", name="specs/a.md")
    for name in (A, B):
        project.tests('@pytest.mark.req("FR-1")\ndef test_it(): pass', name)
    project.save_trace("a.json", A)
    project.save_trace("b.json", B)
    assert project.merge("a.json", "b.json", "--strict").status == 0
    for gate in ("--strict", "--req-strict", "--fail-under=1"):
        run = project.merge("a.json", "a.json", gate)
        assert (run.status, run.verdicts) == (1, {"FR-1": "incomplete"})
    project.write("codegenie.toml", "strict = true")
    statuses = [project.codegenie("report", "merged.json", *args).status for args in ([], ["--no-gate"])]
    assert (statuses, project.merge("a.json").status, project.merge("a.json", "--no-gate").status) == (
        [1, 0],
        1,
        0,
    )


@pytest.mark.req("REQ-MERGE-01")
def test_a_narrowed_shard_vouches_only_for_its_own_requirements(project):
    project.tests("def test_other(): pass", B)
    project.save_trace("narrowed.json", "--req-select=FR-1")
    project.save_trace("b.json", B)
    assert "no shard has 5 requirements" in project.merge("narrowed.json", "--strict").stderr
    verdicts = project.merge("narrowed.json", "b.json").verdicts
    assert (verdicts["FR-1"], verdicts["FR-3"]) == ("verified", "incomplete")


@pytest.mark.req("REQ-MERGE-04")
def test_labels_and_interruptions(project):
    project.save_trace("linux.json", "--req-label=linux")
    project.save_trace("mac.json", "--req-label=mac", "-x")
    assert project.merge("linux.json", "--expect=linux").trace["run"]["complete"] is True
    run = project.merge("linux.json", "mac.json")
    assert (run.status, run.trace["run"]["partial_reasons"]) == (
        0,
        ["the run stopped early (-x or --maxfail)"],
    )
    project.save_trace("bsd.json", "--req-label=bsd", "--collect-only")
    run = project.merge("linux.json", "mac.json", "bsd.json", "--expect=linux,mac,bsd")
    assert (run.status, run.trace["run"]["lost_runs"]) == (1, ["bsd", "mac"])
    assert project.codegenie("report", "merged.json", "--fail-under=0").status == 1
    run = project.merge("linux.json", "--expect=linux,windows")
    assert (run.status, "label windows" in run.stderr, run.trace["run"]["complete"]) == (1, True, False)


@pytest.mark.req("REQ-MERGE-05")
@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda project: project.commit(), "different commits"),
        (lambda project: project.write("specs/a.md", SPEC.replace("Untested", "Other")), "different specs"),
        (lambda project: project.write("codegenie.toml", "allow_skips = true"), "differ in allow_skips"),
    ],
)
def test_strangers_are_refused(project, change, says):
    project.commit()
    project.save_trace("a.json")
    change(project)
    project.save_trace("b.json")
    run = project.merge("a.json", "b.json")
    assert (run.status, says in run.stderr, run.trace_text) == (3, True, None)


def shard(label, *histories):
    catalog = Catalog(requirements=[Requirement("R", "", "", HERE, "R")])
    tests = [
        SuiteTest(
            f"t.py::test_{n}",
            HERE,
            [Claim("R")],
            [Attempt(label, o, 0) for o in history.split()],
            f"not in {label}",
        )
        for n, history in enumerate(histories)
    ]
    return judge(gather_facts(catalog, Results(tests), Config()))


def merged(*traces):
    return judge(merge_facts((str(position), facts_in(trace)) for position, trace in enumerate(traces)))


@pytest.mark.req("REQ-MERGE-02")
@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ("", "verified"),
        ("skipped", "verified"),
        ("failed", "failed"),
        ("xfailed", "skipped"),
        ("xpassed", "incomplete"),
        ("rerun passed", "flaky"),
        ("rerun failed", "failed"),
    ],
)
@pytest.mark.parametrize("labels", [("linux", "mac"), (None, None)])
def test_a_pass_beside(labels, other, verdict):
    assert merged(shard(labels[0], "passed"), shard(labels[1], other)).requirements[0].verdict == verdict


HISTORIES = st.sampled_from(["", "passed", "failed", "skipped", "xfailed", "rerun passed", "unfinished"])
SHARDS = st.lists(
    st.builds(shard, st.sampled_from(["a", "b", None]), HISTORIES, HISTORIES), min_size=2, max_size=4
)


@pytest.mark.req("REQ-MERGE-03")
@given(SHARDS, st.data())
def test_order_repeats_and_grouping_do_not_matter(traces, data):
    expected = "".join(dump_trace(merged(*traces)))
    assert "".join(dump_trace(merged(*data.draw(st.permutations([*traces, traces[0]]))))) == expected
    assert "".join(dump_trace(merged(merged(*traces[1:]), traces[0]))) == expected


@pytest.mark.req("REQ-MERGE-01")
def test_a_waiver_that_two_shards_saw_is_listed_once(project):
    project.tests('@pytest.mark.req("FR-1", waive="it must only not raise")\ndef test_a(): pass', A)
    project.save_trace("a.json", A)
    project.save_trace("b.json", B)
    (waiver,) = project.merge("a.json", "b.json").requirement("FR-1")["waivers"]
    assert (waiver["reason"], waiver["excuses_a_test"]) == ("it must only not raise", True)
