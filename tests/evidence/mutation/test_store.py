"""What `mutation.json` keeps, and what happens when it is damaged."""

import json
import shutil

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from evidence_projects import mutate
from harness import REPOSITORY


@pytest.mark.req("REQ-MUTATE-09")
def test_only_an_assertion_kill_clears_hollow(mutated):
    (mutated.root / "specs/spec.md").rename(mutated.root / "specs/moved.md")
    # No mutant changes a name, so this is inconclusive.
    check = "assert total.__name__ == 'total'"
    mutated.edit(
        "tests/test_it.py", "def test_twin():\n    total([1, 2])", f"def test_renamed():\n    {check}"
    )
    assert mutated.trace().verdicts["R-2"] == "hollow"
    run = mutate(mutated)
    assert (run.status, run.results["R-2"], mutated.trace().verdicts["R-2"]) == (1, "inconclusive", "hollow")
    mutated.edit("tests/test_it.py", check, "assert double(2) == 4")
    assert mutated.trace().verdicts["R-2"] == "hollow"
    assert (mutate(mutated).status, mutated.trace().verdicts["R-2"]) == (0, "verified")


@pytest.mark.req("REQ-MUTATE-09")
def test_a_new_id_and_new_words_do_not_clear_hollow(mutated):
    mutated.edit("specs/spec.md", "R-2** The system", "R-20** The shop")
    mutated.edit("tests/test_it.py", "R-2", "R-20")
    assert mutated.trace().verdicts["R-20"] == "hollow"
    mutated.edit("tests/test_it.py", "    total([1, 2])", "    pass")
    assert (mutate(mutated).status, mutated.trace().verdicts["R-20"]) == (1, "hollow")


@pytest.mark.req("REQ-MUTATE-09")
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [("]", "", "not whole JSON"), ("mutation/1", "mutation/2", "Upgrade"), ('"hollow",', '"x",', "result")],
)
def test_a_damaged_store_is_refused(mutated, old, new, says):
    mutated.edit(".codegenie/evidence/mutation.json", old, new)
    for run, status in ((mutated.pytest("--req-matrix"), 4), (mutated.codegenie("mutate"), 3)):
        assert (run.status, says in run.words, "mutation.json" in run.words) == (status, True, True)


@pytest.mark.req("REQ-MUTATE-09")
def test_stored_results_fit_their_schema_and_the_first_format_opens(mutated):
    stored = mutated.root / ".codegenie/evidence/mutation.json"
    jsonschema.validate(json.loads(stored.read_text()), load_schema("mutation"))
    shutil.copyfile(REPOSITORY / "fixtures/formats/mutation-1.json", stored)
    twin = mutated.trace().requirement("R-2")
    assert (twin["verdict"], twin["mutation"]["outdated"]) == ("hollow", "")
