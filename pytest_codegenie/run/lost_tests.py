"""Find the tests of a collected module that a malformed marker replaced."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterator
from types import ModuleType

import pytest

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.claims import replaced_test


def replaced_tests(source: bytes, module: pytest.Module, names: frozenset[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and the problem of each `req(some_function)`.

    It calls that on the test, which vanishes.
    """
    call_with_a_lone_name = rb"(?:%s)\(\s*+[A-Za-z_][\w.]*+\s*+,?\s*+\)" % _any_of(names)
    if not re.search(call_with_a_lone_name, source):
        return
    from pytest_codegenie.markers.static.locate import written_markers
    from pytest_codegenie.markers.static.modules import parse_file

    try:
        markers = list(written_markers(parse_file(module.path), names))
    except UnreadableError:
        return
    for marker in markers:
        if marker.lone_name and marker.is_decorator:
            value = _look_up(marker.lone_name, module.obj)
            # pytest takes a lambda for an argument.
            if callable(value) and getattr(value, "__name__", "<lambda>") != "<lambda>":
                yield marker.line, replaced_test(marker.name, marker.lone_name)


def _look_up(dotted_name: str, module: ModuleType) -> object:
    first, *attributes = dotted_name.split(".")
    value = vars(module).get(first, vars(builtins).get(first))
    for attribute in attributes:
        value = getattr(value, attribute, None)
    return value


def _any_of(names: frozenset[str]) -> bytes:
    return "|".join(sorted(names)).encode()
