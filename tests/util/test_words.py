import pytest

from pytest_codegenie._util.words import Suggester


@pytest.mark.req("REQ-FINDING-07")
def test_suggestions_among_thousands_of_ids():
    suggester = Suggester(f"REQ-{area}-{n}" for area in ("LOAN", "FINE") for n in range(1, 2501))
    assert suggester.did_you_mean("RQE-LOAN-1234") == "Did you mean REQ-LOAN-1234?"
    assert suggester.did_you_mean("REQ-FINE-2345x") == "Did you mean REQ-FINE-2345?"
    assert suggester.did_you_mean("Something else") == ""
    searched = [suggester.did_you_mean(f"REX-LOAN-{n}") for n in range(1, 2501)]
    assert (searched[0], searched[-1]) == ("Did you mean REQ-LOAN-1?", "")
    assert suggester.did_you_mean("req_fine_007") == "Did you mean REQ-FINE-7?"
