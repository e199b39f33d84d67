"""Propose `test_specs`, where each feature counts from `FR-001` and its tests are named after it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from pytest_codegenie.commands.init.marked_ids import MarkedId
from pytest_codegenie.specs.index import topic_of
from pytest_codegenie.specs.lookup import Qualifiers

_WORD = re.compile(r"[^\W_]+")


def propose_test_specs(ambiguous: Mapping[MarkedId, set[str]], spec_paths: set[str]) -> dict[str, str]:
    """Return a qualifier for each test folder or file that has the name of exactly one spec, or holds it.

    A wrong guess would give one feature another's tests, so a part of the name is not enough.
    """
    by_name: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for path in spec_paths:
        words = _words(topic_of(path))
        # `001-cart` is also `cart`.
        for name in (words, tuple(word for word in words if not word.isdigit())):
            by_name[name].add(path)
    qualifiers = Qualifiers(spec_paths)
    table = {}
    for marked, defining in ambiguous.items():
        file = PurePosixPath(marked.path)
        for place in (*reversed(file.parents[:-1]), file):
            specs = by_name.get(_words(place.stem), set())
            # In a repository of several services, each has its spec and its tests in one folder.
            specs = specs or {path for path in defining if path.startswith(f"{place}/")}
            if _words(place.stem) and len(specs) == 1 and specs <= defining:
                table[str(place)] = qualifiers.shortest(next(iter(specs)), spec_paths)
                break
    return dict(sorted(table.items()))


def _words(name: str) -> tuple[str, ...]:
    return tuple(word for word in _WORD.findall(name.lower()) if word not in ("test", "tests"))
