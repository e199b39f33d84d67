"""Signs that a collected module has marked tests which pytest never made into items."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator
from functools import reduce

import pytest

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.claims import replaced_test


def has_unused_markers(source: bytes, items: Iterable[pytest.Item], names: frozenset[str]) -> bool:
    """More markers are written than collected. It is cheap, and only says whether to read the source."""
    written = len(re.findall(rb"\n[ \t]*+@[\w.]*\b(?:%s)\b" % _either(names), source))
    functions = [item for item in items if isinstance(item, pytest.Function)]
    classes = {item.parent.obj for item in functions if isinstance(item.parent, pytest.Class)}
    owners = classes | {item.function for item in functions}
    marks = (getattr(owner, "__dict__", {}).get("pytestmark") for owner in owners)
    used = sum(getattr(mark, "name", "") in names for own in marks if isinstance(own, list) for mark in own)
    return written > used


def replaced_tests(source: bytes, module: pytest.Module, names: frozenset[str]) -> Iterator[tuple[int, str]]:
    """`req(some_function)` marks that function and calls it on the test, which then vanishes."""
    if not re.search(rb"(?:%s)\(\s*+[A-Za-z_][\w.]*+\s*+,?\s*+\)" % _either(names), source):
        return
    from pytest_codegenie.markers.static.locate import written_markers
    from pytest_codegenie.markers.static.modules import parse_file

    try:
        markers = list(written_markers(parse_file(module.path), names))
    except UnreadableError:
        return
    for marker in markers:
        if marker.lone_name and marker.is_decorator:
            first, *rest = marker.lone_name.split(".")
            root = vars(module.obj).get(first, vars(builtins).get(first))
            value = reduce(lambda owner, name: getattr(owner, name, None), rest, root)
            if callable(value) and getattr(value, "__name__", "<lambda>") != "<lambda>":
                yield marker.line, replaced_test(marker.name, marker.lone_name)


def _either(names: frozenset[str]) -> bytes:
    return "|".join(sorted(names)).encode()
