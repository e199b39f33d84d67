"""The rules themselves, in this process: mutation testing cannot see into child processes."""

import pytest

from pytest_codegenie.evidence.kinds import facts_in
from pytest_codegenie.findings import Source
from pytest_codegenie.trace.evidence_records import Attestation, Mutation, Waiver
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.model import (
    BlindSpot,
    Run,
    Trace,
    TracedCase,
    TracedRequirement,
    TracedTest,
    summarise,
)

pytestmark = pytest.mark.req("REQ-VERDICT-10")
HERE = Source("spec.md", 1)
HOLLOW = Mutation("hollow", "nothing noticed", hollow=True)


def requirement(key="R", **fields):
    return TracedRequirement(key, "", "new words", HERE, key, **fields)


def linked(*outcomes, key="R", message=""):
    return [
        TracedTest(f"t{n}", outcome, HERE, message, requirements=[key]) for n, outcome in enumerate(outcomes)
    ]


def judged_again(requirements, cases, tests, run=None):
    stored = Trace(run or Run(), summarise([]), [], requirements, list(cases), list(tests), [])
    return judge(facts_in(stored))


def decided(tests=(), *, others=(), cases=(), run=None, **fields):
    first = requirement(cases=[case.key for case in cases], **fields)
    judged = judged_again([first, *others], cases, tests, run).requirements[0]
    return judged.verdict, judged.reasons


@pytest.mark.parametrize(
    ("outcomes", "verdict", "reasons", "with_skips_allowed"),
    [
        ([], "untested", ["no test links it (spec.md:1)"], "untested"),
        (["passed"], "verified", [], "verified"),
        (["skipped", "failed"], "failed", ["t1 failed"], "failed"),
        (["skipped", "xfailed"], "skipped", ["t0 was skipped", "t1 xfailed"], "skipped"),
        (["passed", "skipped"], "incomplete", ["t1 was skipped"], "verified"),
        (["partly-skipped"], "incomplete", ["t0 skipped a subtest"], "verified"),
        (["flaky", "skipped"], "incomplete", ["t1 was skipped"], "flaky"),
        (["passed", "xfailed"], "incomplete", ["t1 xfailed"], "incomplete"),
        (["xpassed"], "incomplete", ["t0 passed, but is marked xfail"], "incomplete"),
        (["not-run", "skipped"], "incomplete", ["t0 did not run", "t1 was skipped"], "incomplete"),
        (["passed", "flaky"], "flaky", ["t1 passed only on a rerun"], "flaky"),
    ],
)
def test_outcomes(outcomes, verdict, reasons, with_skips_allowed):
    assert decided(linked(*outcomes)) == (verdict, reasons)
    allowed = decided(linked(*outcomes), run=Run(allow_skips=True))
    assert allowed == (
        with_skips_allowed,
        ["t0 passed only on a rerun"] if "flaky" in outcomes[:1] else reasons,
    )


@pytest.mark.parametrize(
    ("fields", "verdict", "reason"),
    [
        ({"status": "withdrawn"}, "withdrawn", "withdrawn (spec.md:1)"),
        ({"status": "withdrawn", "status_reason": "old"}, "withdrawn", "withdrawn: old (spec.md:1)"),
        ({"status": "deferred"}, "verified", None),
        ({"lock": "current"}, "verified", None),
        ({"lock": "missing", "mutation": HOLLOW}, "suspect", "it is not in codegenie.lock (spec.md:1)"),
        (
            {"lock": "changed", "locked_text": "old words"},
            "suspect",
            "its text changed since it was locked: [-old-]{+new+} words (spec.md:1)",
        ),
        (
            {"lock": "changed", "locked_text": ""},
            "suspect",
            "its text changed since it was locked: {+new words+} (spec.md:1)",
        ),
        ({"mutation": HOLLOW}, "hollow", "nothing noticed"),
        ({"mutation": HOLLOW, "waivers": [Waiver("smoke", HERE)]}, "verified", None),
        ({"mutation": Mutation("inconclusive")}, "verified", None),
        (
            {"mutation": Mutation("inconclusive", hollow=True, outdated="edited")},
            "hollow",
            "it was hollow, and the last run could not clear it (spec.md:1); run `codegenie mutate` again",
        ),
        (
            {"named_tests": ["a", "b"], "missing_tests": ["b"]},
            "incomplete",
            "the spec names b, which the suite lacks",
        ),
        ({"named_tests": ["b"], "missing_tests": ["b"]}, "verified", None),
    ],
)
def test_beside_a_pass(fields, verdict, reason):
    assert decided(linked("passed"), **fields) == (verdict, [reason] if reason else [])


def test_children():
    def family(*outcomes):
        return decided(linked(*outcomes, key="C"), others=[requirement("C", parents=["R"])])

    assert family() == ("untested", ["no test links it or its children (spec.md:1)"])
    assert family("failed") == ("failed", ["its child C failed"])
    assert family("flaky") == ("incomplete", ["its child C is flaky"])
    assert family("passed") == ("verified", [])
    assert decided(linked("passed"), parents=["R"]) == ("incomplete", ["its child R is also its ancestor"])
    assert decided(status="deferred") == ("deferred", ["deferred (spec.md:1)"])


def test_cases():
    cases = [TracedCase(key, "", HERE, key) for key in ("A", "B")]
    by_case = [TracedTest(f"c{key}", "failed" if key == "B" else "passed", HERE, cases=[key]) for key in "AB"]
    assert decided(cases=cases) == ("untested", ["no test links it or its cases (spec.md:1)"])
    assert decided(linked("passed"), cases=cases) == ("verified", [])
    assert decided(by_case[:1], cases=cases) == ("incomplete", ["its case B has no test (spec.md:1)"])
    assert decided([*by_case, *linked("failed")], cases=cases) == ("failed", ["cB failed", "t0 failed"])
    assert [case.tests for case in judged_again([], cases, by_case).cases] == [["cA"], ["cB"]]


def test_a_case_whose_named_test_exists_makes_every_case_count():
    cases = [TracedCase("A", "", HERE, "A", named_tests=["t0"])]
    assert decided(linked("passed"), cases=cases) == ("incomplete", ["its case A has no test (spec.md:1)"])


def inspected(subject="R", result="pass", **fields):
    return [Attestation("record.toml", subject, "inspection", result, "QA", "2026-05-04", "Seen", **fields)]


@pytest.mark.parametrize(
    ("methods", "attestations", "verdict", "reason"),
    [
        (["inspection"], inspected(), "verified", None),
        (["inspection"], [], "untested", "no inspection is attested, and no test links it (spec.md:1)"),
        (["test", "inspection"], inspected(), "untested", "no test links it (spec.md:1)"),
        (
            ["inspection"],
            inspected(result="fail"),
            "failed",
            "a failure by inspection (QA, 2026-05-04) is recorded: Seen",
        ),
        (
            ["inspection"],
            inspected(outdated="it expired"),
            "suspect",
            "the pass by inspection (QA, 2026-05-04) is out of date: it expired",
        ),
    ],
)
def test_attestations(methods, attestations, verdict, reason):
    assert decided(methods=methods, attestations=attestations) == (verdict, [reason] if reason else [])


def test_manual_cases_are_attested_one_by_one():
    cases = [TracedCase(key, "", HERE, key, manual=True) for key in "AB"]
    assert decided(cases=cases, attestations=inspected("A")) == (
        "incomplete",
        ["its case B is not attested (spec.md:1)"],
    )
    assert decided(cases=cases, attestations=inspected("A") + inspected("B")) == ("verified", [])


def test_a_requirement_lists_its_own_tests_and_those_of_its_cases():
    of_case = TracedTest("cA", "passed", HERE, cases=["A"])
    unlinked = TracedTest("other", "passed", HERE)
    cases = [TracedCase("A", "", HERE, "A")]
    trace = judged_again([requirement(cases=["A"])], cases, [of_case, unlinked, *linked("passed")])
    assert trace.requirements[0].tests == ["cA", "t0"]


@pytest.mark.parametrize("outcomes", [[], ["passed"], ["skipped"]])
@pytest.mark.parametrize("could_link", [None, ["R"], ["other"]])
def test_blind_spots(outcomes, could_link):
    verdict, reasons = decided(
        linked(*outcomes), run=Run(blind_spots=[BlindSpot(HERE, "computed", could_link)])
    )
    if could_link == ["other"]:
        assert (verdict, reasons) == decided(linked(*outcomes))
    else:
        assert (verdict, reasons[-1]) == ("incomplete", "spec.md:1 might link it: computed")


def test_long_messages_and_many_reasons_are_cut():
    for message, shown in [("a\nb\nc", "a"), ("x" * 200, "x" * 200), ("x" * 201, "x" * 199 + "…")]:
        assert decided(linked("failed", message=message))[1] == [f"t0 failed: {shown}"]
    assert decided(linked(*["failed"] * 10))[1][9:] == ["t9 failed"]
    assert decided(linked(*["failed"] * 12))[1][9:] == ["t9 failed", "and 2 more"]
