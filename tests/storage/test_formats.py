import json

import pytest

from pytest_codegenie.commands.link.rejections import REJECTED_FORMAT
from pytest_codegenie.evidence.attestations.store import ATTESTATION_FORMAT
from pytest_codegenie.evidence.code.store import CODE_FORMAT
from pytest_codegenie.evidence.kinds import facts_in
from pytest_codegenie.evidence.lock.file import LOCK_FORMAT
from pytest_codegenie.evidence.mutation.store import MUTATION_FORMAT
from pytest_codegenie.evidence.red.store import RED_FORMAT
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.storage.baseline_file import BASELINE_FORMAT
from pytest_codegenie.storage.trace_file import TRACE_FORMAT, dump_trace, read_trace
from pytest_codegenie.trace.judging import judge

from harness import REPOSITORY
from schema_check import assert_schema_matches

FORMATS = {
    "trace": TRACE_FORMAT,
    "baseline": BASELINE_FORMAT,
    "lock": LOCK_FORMAT,
    "mutation": MUTATION_FORMAT,
    "red": RED_FORMAT,
    "code": CODE_FORMAT,
    "attestation": ATTESTATION_FORMAT,
    "rejected": REJECTED_FORMAT,
}


@pytest.mark.req("REQ-MODEL-05")
@pytest.mark.parametrize("name", FORMATS)
def test_the_shipped_schema_is_that_of_the_record(name):
    versions = {"const": FORMATS[name].schema}
    if name == "lock":
        versions = {"enum": ["codegenie.lock/1", FORMATS[name].schema]}
    assert load_schema(name)["properties"]["schema"] == versions
    assert_schema_matches(name, FORMATS[name].record, converted=["metadata"])


@pytest.mark.req("REQ-MODEL-05")
def test_a_record_that_differs_from_its_schema_is_noticed():
    with pytest.raises(AssertionError, match="checks is shipped, and not declared"):
        assert_schema_matches("red", MUTATION_FORMAT.record)


@pytest.mark.req("REQ-MODEL-01")
@pytest.mark.parametrize("sample", ["trace-1.json", "trace-1-proof.json"])
def test_a_released_trace_is_judged_as_it_was(sample):
    file = REPOSITORY / "fixtures/formats" / sample
    stored = read_trace(file)
    assert judge(facts_in(stored)) == stored


@pytest.mark.req("REQ-CHANGE-07")
def test_a_released_trace_names_its_ref_only_among_its_options(project):
    project.spec("FR-1")
    project.commit()
    trace = project.trace("--req-changed=HEAD").trace
    assert trace["run"].pop("changed_since") == "HEAD"
    file = project.write("trace.json", json.dumps(trace))
    assert json.loads("".join(dump_trace(read_trace(file))))["run"]["changed_since"] == "HEAD"
    assert project.codegenie("report", "trace.json", "--strict").status == 0
    assert project.merge("trace.json", "--strict").status == 0
