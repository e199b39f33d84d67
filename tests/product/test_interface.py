import pytest

from interface import interface, pinned_promises, promises


@pytest.mark.req("REQ-COMPAT-03")
def test_the_public_interface_is_the_pinned_one():
    assert sorted(promises(interface())) == sorted(pinned_promises())
