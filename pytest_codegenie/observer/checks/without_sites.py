"""The tests that are checked by something other than their own code, and those that cannot be watched."""

from __future__ import annotations

import inspect

import pytest

from .sources import SOURCES

_MARKS_THAT_CHECK = frozenset({"peak_memory", "limit_memory", "limit_leaks", "mpl_image_compare"})


def is_checked_without_a_site(item: pytest.Item) -> bool:
    """Return whether this is a doctest that expects some output, or a marker checks it."""
    doctest = getattr(item, "dtest", None)
    if doctest is not None:
        return any(example.want or example.source.startswith("assert") for example in doctest.examples)
    for mark in item.iter_markers():
        if mark.name in _MARKS_THAT_CHECK:
            return True
        if mark.name == "filterwarnings" and any(str(each).startswith("error") for each in mark.args):
            return mark in item.own_markers
    return False


def is_measurable(item: pytest.Item) -> bool:
    """Return whether the test's checks would have been seen."""
    if hasattr(item, "dtest"):
        return True
    if not isinstance(item, pytest.Function) or str(item.path) not in SOURCES:
        return False
    # An inherited test may be defined in an installed package. pytest-bdd's steps are the tests' own.
    code = getattr(inspect.unwrap(item.function), "__code__", None)
    return code is None or code.co_filename in SOURCES or "pytest_bdd" in code.co_filename
