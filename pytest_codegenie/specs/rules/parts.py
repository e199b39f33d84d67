"""Keep requirements apart where each part of a file, such as a sheet or a module, counts from 1."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from pytest_codegenie.specs.ids import names_area
from pytest_codegenie.specs.rules.entries import SpecEntry


def keep_apart(parts: Mapping[SpecEntry, str]) -> None:
    """Give its part to each entry whose ID another part uses, in the same form, for another text.

    Both then count, as `Pump:1` and `Valve:1`. An ID that names an area stays a duplicate.
    """
    alike: dict[tuple[object, ...], list[SpecEntry]] = defaultdict(list)
    for entry in parts:
        if not names_area(entry.id):
            alike[entry.id, entry.form].append(entry)
    # In a marker, a colon or a comma would end the name.
    names = {part: " ".join(part.replace(":", " ").replace(",", " ").split()) for part in parts.values()}
    for entries in alike.values():
        if len({parts[entry] for entry in entries}) > 1 and len({entry.text for entry in entries}) > 1:
            for entry in entries:
                entry.part = names[parts[entry]]
    if any(entry.part for entry in parts):
        # Whoever must write `Pump:1` will write `Pump:2` too.
        for entry in parts:
            if not entry.part:
                entry.aliases.append(f"{names[parts[entry]]}:{entry.id}")
