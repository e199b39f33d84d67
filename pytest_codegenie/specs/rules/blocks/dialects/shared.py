"""What the dialects share: making a certain candidate, and grouping numbered items into lists."""

from __future__ import annotations

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate, new_candidate
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section
from pytest_codegenie.specs.rules.leading_id import LeadingId
from pytest_codegenie.specs.rules.styled_text import is_struck

#: The roles of the sections in which a number is never a requirement.
SIDE_ROLES = ("mentions", "matrix", "other-things")


def certain_candidate(
    identifier: str, text: str, block: Block, section: Section, file: SpecFile, *, struck: bool = False
) -> Candidate:
    """Return a candidate that is known to define the ID. `text` is the styled text after the ID."""
    leading = LeadingId(identifier, text, separated=True, struck=struck or is_struck(text))
    candidate = new_candidate(leading, block, section, file.ids)
    candidate.is_certain = True
    return candidate


def top_level_numbered_items(blocks: list[Block]) -> list[Block]:
    """Return the items of the ordered lists that are not inside another list."""
    return [block for block in blocks if block.ordinal is not None and block.depth == 1]


def group_into_lists(items: list[Block]) -> list[list[Block]]:
    """Group numbered items by their list. A list that carries on the count joins the one before it."""
    lists: list[list[Block]] = []
    last_number = 0
    for item in items:
        number = item.ordinal or 0
        if not lists or (item.starts_list and number <= last_number):
            lists.append([])
        lists[-1].append(item)
        last_number = number
    return lists
