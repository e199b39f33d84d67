"""pytest's node IDs, as text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable


def without_parameters(nodeid: str) -> str:
    """Return the node ID of a test's function. A path may hold brackets too."""
    path, separator, names = nodeid.partition("::")
    if not separator:
        return path.partition("[")[0]
    return path + separator + names.partition("[")[0]


def file_of(nodeid: str) -> str:
    """Return the path that a node ID starts with."""
    return nodeid.partition("::")[0]


def by_function(nodeids: Iterable[str]) -> list[str]:
    """Return the node IDs, with one name and a count for all the parameters of a test."""
    grouped: dict[str, list[str]] = defaultdict(list)
    for nodeid in nodeids:
        grouped[without_parameters(nodeid)].append(nodeid)
    names = []
    for function, members in grouped.items():
        if len(members) == 1:
            names.append(members[0])
        else:
            names.append(f"{function} (x{len(members)})")
    return names


def function_name(nodeid: str) -> str:
    """Return the last name of a node ID, without its parameters."""
    return without_parameters(nodeid).rpartition("::")[2]
