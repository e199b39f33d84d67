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
