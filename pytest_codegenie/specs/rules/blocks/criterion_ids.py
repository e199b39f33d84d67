"""Make the IDs of acceptance criteria unique, where their numbers start again under each requirement."""

from __future__ import annotations

import re
from collections import Counter

from pytest_codegenie.specs.ids import is_criterion_id, names_area, prefix
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.sections import Section

_LETTERS_AND_ONE_NUMBER = re.compile(r"[A-Za-z]+-?\d+(?:[a-z]?|\.[A-Za-z]\w+)")
_STORY_SECTION = re.compile(r"(?:user )?story \d|us ?\d|feature \d")
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*")


def qualify_criterion_ids(candidates: list[Candidate], parents: dict[Candidate, Candidate]) -> None:
    """Rename `AC1` under `FR-608` to `FR-608-AC1`, since the next requirement has an `AC1` too.

    Where the written ID is unique, it stays and the longer one becomes its alias.
    """
    scopes = {}
    for candidate in candidates:
        entry = candidate.entry
        if entry.kind != "definition" or not _is_local_criterion_id(entry.id):
            continue
        parent = parents.get(candidate)
        scope = _scope_of(candidate, parent)
        if scope:
            scopes[candidate] = scope
        elif parent:
            entry.aliases.append(f"{parent.entry.id}-{entry.id}")

    uses = {(candidate.entry.id, scope) for candidate, scope in scopes.items()}
    scope_counts = Counter(identifier for identifier, _ in uses)
    numbers_start_again = any(count > 1 for count in scope_counts.values())
    for candidate, scope in scopes.items():
        entry = candidate.entry
        qualified = f"{scope}-{entry.id}"
        is_story_number = scope[0].isdigit()
        is_plain_ac = prefix(entry.id) == "AC" and "-" not in entry.id
        if numbers_start_again or (is_plain_ac and not is_story_number):
            entry.aliases.append(entry.id)
            entry.id = qualified
        else:
            entry.aliases.append(qualified)


def _is_local_criterion_id(identifier: str) -> bool:
    """Return whether the ID is like `AC1` or `AC-2b`, which says nothing of what it belongs to."""
    if not is_criterion_id(identifier) or names_area(identifier):
        return False
    return _LETTERS_AND_ONE_NUMBER.fullmatch(identifier) is not None


def _scope_of(candidate: Candidate, parent: Candidate | None) -> str | None:
    """Return the ID of the requirement, or else the number of the story, that a criterion belongs to."""
    if parent and not is_criterion_id(parent.entry.id) and parent.block.level != 1:
        return parent.entry.id
    return _number_of_story_above(candidate.section)


def _number_of_story_above(section: Section) -> str | None:
    for above in section.self_and_ancestors():
        number = _SECTION_NUMBER.search(above.name)
        if number and _STORY_SECTION.match(above.name):
            return number[0]
    return None
