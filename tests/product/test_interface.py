import pytest

from harness import REPOSITORY
from interface import interface


@pytest.mark.req("REQ-COMPAT-03")
def test_the_public_interface_is_the_pinned_one():
    """Pin an addition with `python tests/interface.py > fixtures/interface.txt`. Never drop a name."""
    assert interface() == (REPOSITORY / "fixtures/interface.txt").read_text(encoding="utf-8").splitlines()
