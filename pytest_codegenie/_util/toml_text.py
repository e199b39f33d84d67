"""Helpers for the TOML files that we write and users commit."""

from __future__ import annotations

import json
import re

_CONFLICT_MARKER = re.compile(r"(?m)^(?:<{7}|={7}|>{7}|\|{7})")


def quoted(text: str) -> str:
    """Return a TOML string. A JSON string is one, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def conflict_line(text: str) -> int | None:
    """Return the line of the first git conflict marker, or None if there is none."""
    marker = _CONFLICT_MARKER.search(text)
    if marker is None:
        return None
    return text.count("\n", 0, marker.start()) + 1


def line_of_keys(text: str, keys: tuple[str, ...]) -> int:
    """Return the line of the table that the keys lead into, or of the first key, as we write them. Else 1."""
    starts = [f"\n{key} = " for key in keys[:1]]
    for length in range(2, len(keys) + 1):
        starts.append(f"\n[{'.'.join([keys[0], *map(quoted, keys[1:length])])}]")
    position = max((text.find(start) for start in starts), default=-1)
    return text.count("\n", 0, position + 1) + 1
