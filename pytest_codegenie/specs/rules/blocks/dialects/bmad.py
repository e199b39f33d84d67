"""BMAD: a story's acceptance criteria are a numbered list, and each number is an ID."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.dialects.shared import (
    SIDE_ROLES,
    certain_candidate,
    group_into_lists,
    top_level_numbered_items,
)
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section, SectionByBlock
from pytest_codegenie.specs.rules.leading_id import WRITTEN_NUMBER, without_checkbox
from pytest_codegenie.specs.rules.styled_text import plain

# "Story 1.2: Sign in"
_STORY_HEADING = re.compile(r"(?i)\W{0,4}(?:user )?story (?P<number>\d{1,4}(?:[.-]\d{1,3}){0,2}[a-z]?)\b")


def is_story(blocks: list[Block]) -> bool:
    """Return whether the document's first heading is that of a story."""
    for block in blocks:
        if block.kind == "heading":
            return _STORY_HEADING.match(plain(block.text)) is not None
    return False


def numbered_criteria(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile, taken_blocks: set[Block]
) -> Iterator[Candidate]:
    """Yield a candidate for each criterion: `2` in a single story, or `1.3.2` among several."""
    _turn_numbered_lines_into_items(blocks, sections)
    lists = _lists_of_criteria(blocks, sections, file, taken_blocks)
    story_numbers = [_story_number(sections[items[0]]) for items in lists]

    def candidate_for(item: Block, identifier: str) -> Candidate:
        return certain_candidate(identifier, without_checkbox(item.text), item, sections[item], file)

    if len(lists) == 1:
        for item in lists[0]:
            candidate = candidate_for(item, str(item.ordinal))
            candidate.entry.aliases = [f"AC{item.ordinal}", f"AC-{item.ordinal}"]
            if story_numbers[0]:
                candidate.entry.aliases.append(f"{story_numbers[0]}.{item.ordinal}")
            yield candidate
        return
    for index, items in enumerate(lists):
        story = story_numbers[index]
        # A list that has no story number to itself goes by its position.
        if not story or story_numbers.count(story) > 1:
            story = str(index + 1)
        for item in items:
            yield candidate_for(item, f"{story}.{item.ordinal}")


def _turn_numbered_lines_into_items(blocks: list[Block], sections: SectionByBlock) -> None:
    """Make a list item of each criterion that is written like "2: CI runs"."""
    for block in blocks:
        if block.kind != "paragraph" or block.depth:
            continue
        number = WRITTEN_NUMBER.match(block.text)
        if number and number[1].isdigit() and sections[block].lists_criteria:
            block.kind = "item"
            block.depth = 1
            block.text = block.text[number.end() :]
            block.ordinal = int(number[1])
            block.starts_list = True


def _lists_of_criteria(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile, taken_blocks: set[Block]
) -> list[list[Block]]:
    """Return the lists under "Acceptance Criteria" or, in a `.story` file without any, the first list."""
    items = []
    for item in top_level_numbered_items(blocks):
        section = sections[item]
        if item in taken_blocks or section.role in SIDE_ROLES:
            continue
        if not any(above.block in taken_blocks for above in section.self_and_ancestors()):
            items.append(item)
    criteria = [item for item in items if sections[item].lists_criteria]
    if not criteria and ".story" in file.path.name:
        return group_into_lists(items)[:1]
    return group_into_lists(criteria)


def _story_number(section: Section) -> str | None:
    """Return the number of the story that the section is in."""
    for above in section.self_and_ancestors():
        found = _STORY_HEADING.match(above.title)
        if found:
            return found["number"]
    return None
