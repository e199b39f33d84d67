"""What a marker's arguments claim."""

import pytest

from pytest_codegenie.markers.claims import Claim, Reading, combine, read_mark


def test_one_id():
    assert read_mark("req", ["FR-1"], {}) == Reading([Claim("FR-1")])


def test_keywords_apply_to_every_id():
    keywords = {"id": {"FR-3"}, "spec": "api", "waive": "why", "characterization": True, "ticket": 7}
    claims = read_mark("req", [["FR-1", "FR-2"]], keywords).claims
    assert claims == [Claim(f"FR-{number}", "api", "why", True, (("ticket", "7"),)) for number in (1, 2, 3)]


@pytest.mark.parametrize(
    ("args", "kwargs", "problem"),
    [
        ([], {}, "This req marker has no ID."),
        ([" , "], {}, "req(' , ') is not an ID."),
        ([[]], {}, "req([]) is not an ID."),
        ([object()], {}, "req(<object>) is not an ID."),
        (["FR-1"], {"spec": 3}, "req(spec=3) needs a spec's name"),
        (["FR-1"], {"waive": ""}, "req(waive='') needs a reason"),
        (["FR-1"], {"characterization": 1}, "req(characterization=1) needs True or False."),
    ],
)
def test_problems(args, kwargs, problem):
    (found,) = read_mark("req", args, kwargs).problems
    assert found.startswith(problem)


def test_the_nearest_lone_spec_qualifies_the_rest():
    readings = [
        read_mark("req", ["FR-1"], {}),
        read_mark("req", ["FR-2"], {"spec": "own"}),
        read_mark("req", [], {"spec": "near"}),
        read_mark("req", [], {"spec": "far"}),
    ]
    assert combine(readings).claims == [Claim("FR-1", "near"), Claim("FR-2", "own")]
