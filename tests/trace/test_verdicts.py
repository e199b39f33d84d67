import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codegenie.config import Config
from pytest_codegenie.evidence.kinds import gather_facts
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.results import Results, SuiteTest

HERE = Source("spec.md", 1)
OUTCOMES = ["passed", "failed", "skipped", "partly-skipped", "xfailed", "xpassed", "rerun", "unfinished"]


def requirement(key, *parents, status="active"):
    return Requirement(key, "", "", HERE, key, status, parents=list(parents))


def judged(requirements, outcomes):
    tests = [
        SuiteTest(f"t.py::test_{n}", HERE, [Claim(key)], [Attempt(None, outcome, 0)])
        for n, (key, outcome) in enumerate(outcomes)
    ]
    return judge(gather_facts(Catalog(requirements=requirements), Results(tests), Config()))


@pytest.mark.req("REQ-VERDICT-06")
@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ({}, "untested"),
        ({"A": "passed", "B": "passed"}, "verified"),
        ({"A": "passed"}, "incomplete"),
        ({"P": "passed"}, "incomplete"),
        ({"P": "passed", "A": "passed", "B": "skipped"}, "incomplete"),
        ({"P": "skipped", "A": "passed", "B": "passed"}, "skipped"),
        ({"P": "passed", "A": "passed", "B": "failed"}, "failed"),
        ({"A": "passed", "B": "passed", "GONE": "failed"}, "verified"),
        ({"A": "passed", "B": "passed", "LATER": "failed"}, "failed"),
    ],
)
def test_parent(outcomes, verdict):
    family = [
        requirement("P"),
        requirement("A", "P"),
        requirement("B", "P"),
        requirement("GONE", "P", status="withdrawn"),
        requirement("LATER", "P", status="deferred"),
    ]
    assert judged(family, outcomes.items()).requirements[0].verdict == verdict


@pytest.mark.req("REQ-VERDICT-06")
def test_a_parent_whose_children_do_not_count_is_untested():
    trace = judged([requirement("P"), requirement("C", "P", status="deferred")], [])
    assert [r.verdict for r in trace.requirements] == ["untested", "deferred"]


@pytest.mark.req("REQ-VERDICT-06")
def test_a_cycle_verifies_nothing():
    trace = judged([requirement("A", "B"), requirement("B", "A")], [("A", "passed"), ("B", "passed")])
    assert [r.verdict for r in trace.requirements] == ["incomplete", "incomplete"]


@pytest.mark.req("REQ-VERDICT-06")
def test_a_failure_rises_through_any_depth():
    chain = [requirement(f"R{n}", f"R{n - 1}") for n in range(3000)]
    assert judged(chain, [("R2999", "failed")]).requirements[0].verdict == "failed"


@pytest.mark.req("REQ-VERDICT-09")
@pytest.mark.parametrize(("passing", "percent"), [(0, 0), (1, 0.1), (2999, 99.9), (3000, 100)])
def test_percent(passing, percent):
    requirements = [requirement(f"R{n}") for n in range(3000)]
    assert judged(requirements, [(f"R{n}", "passed") for n in range(passing)]).summary.percent == percent


@pytest.mark.req("REQ-VERDICT-01")
@given(st.lists(st.tuples(st.sampled_from("PAB"), st.sampled_from(OUTCOMES))))
def test_verified_needs_a_pass_and_nothing_else(outcomes):
    trace = judged([requirement("P"), requirement("A", "P"), requirement("B", "P")], outcomes)
    all_passed = all(outcome == "passed" for _, outcome in outcomes)
    children_tested = {"A", "B"} <= {key for key, _ in outcomes}
    assert (trace.requirements[0].verdict == "verified") == (all_passed and children_tested)
    assert all(r.reasons for r in trace.requirements if r.verdict != "verified")


@pytest.mark.req("REQ-SAFE-06")
@given(st.lists(st.tuples(st.sampled_from("PAB"), st.sampled_from(OUTCOMES)), min_size=1), st.data())
def test_a_worse_outcome_never_improves_a_verdict(outcomes, data):
    family = [requirement("P"), requirement("A", "P"), requirement("B", "P")]
    ranks = {"passed": 0, "verified": 0, "rerun": 1, "flaky": 1, "failed": 3}
    position = data.draw(st.integers(0, len(outcomes) - 1))
    key, outcome = outcomes[position]
    worse = data.draw(st.sampled_from([o for o in OUTCOMES if ranks.get(o, 2) >= ranks.get(outcome, 2)]))
    before = judged(family, outcomes)
    after = judged(family, [*outcomes[:position], (key, worse), *outcomes[position + 1 :]])
    for old, new in zip(before.requirements, after.requirements, strict=True):
        assert ranks.get(new.verdict, 2) >= ranks.get(old.verdict, 2)
