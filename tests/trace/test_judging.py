import copy
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codegenie.evidence.kinds import facts_in
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace.facts import Evidence, Facts, Ruling
from pytest_codegenie.trace.gates import Gate, check_gates
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.merge import merge_facts
from pytest_codegenie.trace.model import Run, TracedTest

from harness import REPOSITORY

HERE = Source("spec.md", 1)
SAMPLES = [REPOSITORY / "fixtures/formats" / name for name in ("trace-1.json", "trace-1-proof.json")]


class Complaints(Evidence):
    """A kind of evidence that the package does not have."""

    def __init__(self, keys):
        self.keys = set(keys)

    def merged_with(self, other):
        return Complaints(self.keys | other.keys)

    def objection(self, requirement):
        if requirement.key in self.keys:
            return Ruling("suspect", ["a user complained"])
        return None

    def findings(self, trace):
        return [Finding.of("complaint", "A user complained.", HERE, key) for key in self.keys]


class NoComplaints(Gate):
    name = "no-complaints"

    def shortfalls(self, trace):
        return [finding.subjects[0] for finding in trace.findings if finding.code == "complaint"]


def passing_family(*evidence):
    """P has the children A and B, and each of those has a test that passed."""
    requirements = [Requirement("P", "", "", HERE, "P")]
    requirements += [Requirement(key, "", "", HERE, key, parents=["P"]) for key in "AB"]
    tests = [TracedTest(f"t.py::test_{key}", "passed", HERE, requirements=[key]) for key in "AB"]
    return Facts(Run(catalog_size=3), requirements=requirements, tests=tests, evidence=evidence)


def verdicts(trace):
    return {requirement.key: requirement.verdict for requirement in trace.requirements}


@pytest.mark.req("REQ-MODEL-01")
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda file: file.name)
def test_judging_and_merging_change_no_argument(sample):
    stored = read_trace(sample)
    untouched = copy.deepcopy(stored)
    first = judge(facts_in(stored))
    judge(merge_facts([("a", facts_in(stored)), ("b", facts_in(first))]))
    assert stored == untouched
    assert first == judge(facts_in(stored))


@pytest.mark.req("REQ-MODEL-02")
@given(st.data())
def test_the_order_of_the_kinds_does_not_matter(data):
    facts = facts_in(read_trace(SAMPLES[1]))
    kinds = [*facts.evidence, Complaints(requirement.key for requirement in facts.requirements)]
    shuffled = data.draw(st.permutations(kinds))
    assert judge(replace(facts, evidence=shuffled)) == judge(replace(facts, evidence=kinds))


@pytest.mark.req("REQ-MODEL-02")
def test_a_new_kind_of_evidence_and_a_new_gate_need_no_other_change():
    assert set(verdicts(judge(passing_family(Complaints([])))).values()) == {"verified"}
    trace = judge(passing_family(Complaints("A")))
    assert verdicts(trace) == {"P": "incomplete", "A": "suspect", "B": "verified"}
    assert [(gate.name, gate.shortfalls) for gate in check_gates(trace, [NoComplaints()])] == [
        ("no-complaints", ["A"])
    ]
    shards = [("a", passing_family(Complaints("A"))), ("b", passing_family(Complaints("B")))]
    merged = judge(merge_facts(shards))
    assert {finding.subjects for finding in merged.findings} == {("A",), ("B",)}


@pytest.mark.req("REQ-MODEL-01")
def test_report_judges_a_trace_again(project):
    project.spec("FR-1")
    project.tests('@pytest.mark.req("FR-1")\ndef test_it(): assert len("a") == 2')
    trace = project.trace().trace
    trace["requirements"][0] |= {"verdict": "verified", "reasons": []}
    trace["summary"] = {"total": 1, "verified": 1, "percent": 100, "by_verdict": {"verified": 1}}
    project.write("edited.json", json.dumps(trace))
    run = project.codegenie("report", "edited.json", "--strict", "--json", fresh=True)
    assert (run.status, run.envelope["data"]["summary"]["by_verdict"]) == (1, {"failed": 1})


@pytest.mark.req("REQ-MODEL-03")
def test_the_codes_are_those_of_the_manual():
    manual = "".join(page.read_text() for page in (REPOSITORY / "docs").glob("*.md"))
    assert [code for code in Code if f"`{code}`" not in manual] == []


@pytest.mark.req("REQ-MODEL-03")
def test_other_packages_may_have_codes_of_their_own():
    assert Finding.of("duplicate-id", "", HERE) == Code.DUPLICATE_ID.finding("", HERE)
    theirs = Finding.of("house-style", "Use shall.", HERE)
    trace = judge(replace(passing_family(), findings=[theirs]))
    assert theirs.severity == "warning"
    assert judge(merge_facts([("a", facts_in(trace))])).findings == [theirs]


@pytest.mark.req("REQ-MODEL-03")
@pytest.mark.parametrize("code", Code)
def test_an_observed_finding_outlasts_a_stored_trace_whatever_its_code(code):
    theirs = Finding(code.value, "error", "From a plugin's reader.", HERE)
    trace = judge(replace(passing_family(), findings=[theirs]))
    assert judge(facts_in(trace)).findings == [theirs]
    assert judge(merge_facts([("a", facts_in(trace))])).findings == [theirs]


@pytest.mark.req("REQ-MODEL-01")
def test_a_derived_finding_in_other_words_is_not_kept():
    facts = passing_family()
    withdrawn = [replace(requirement, status="withdrawn") for requirement in facts.requirements]
    trace = judge(replace(facts, requirements=withdrawn))
    assert [finding.code for finding in trace.findings] == ["withdrawn-linked"] * 2
    reworded = replace(
        trace, findings=[replace(finding, message="Older words.") for finding in trace.findings]
    )
    assert judge(facts_in(reworded)).findings == trace.findings
