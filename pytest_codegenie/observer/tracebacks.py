"""A short traceback from pytest's report of a failure, with no path of the machine in it."""

from __future__ import annotations

import linecache
from pathlib import Path
from typing import Any

_MOST_CALLS = 6
_MOST_CHARACTERS = 200


def short_traceback(longrepr: Any, root: Path, cwd: Path) -> tuple[str, ...]:
    """Return the test's own line and the innermost calls. `--tb` decides how many of them pytest gives."""
    entries = getattr(getattr(longrepr, "reprtraceback", None), "reprentries", ())
    places = [getattr(entry, "reprfileloc", None) for entry in entries]
    places = list(filter(None, places)) or list(filter(None, [getattr(longrepr, "reprcrash", None)]))
    if len(places) <= _MOST_CALLS:
        return tuple(_line_for(place, root, cwd) for place in places)
    first, *last = (_line_for(place, root, cwd) for place in [places[0], *places[1 - _MOST_CALLS :]])
    return first, f"[{len(places) - _MOST_CALLS} calls left out]", *last


def _line_for(place: Any, root: Path, cwd: Path) -> str:
    file = (cwd / place.path).resolve()
    name = f"…/{file.parent.name}/{file.name}"
    if file.is_relative_to(root.resolve()) and "site-packages" not in file.parts:
        name = file.relative_to(root.resolve()).as_posix()
    code = linecache.getline(str(file), place.lineno).strip()
    if len(code) > _MOST_CHARACTERS:
        code = f"{code[:_MOST_CHARACTERS]}…"
    return f"{name}:{place.lineno}: {code}".removesuffix(": ")
