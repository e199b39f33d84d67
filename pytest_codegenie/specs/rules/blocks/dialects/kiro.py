"""Kiro: under `### Requirement 1`, the second acceptance criterion is `1.2`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.dialects.shared import (
    SIDE_ROLES,
    certain_candidate,
    group_into_lists,
    top_level_numbered_items,
)
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import SectionByBlock
from pytest_codegenie.specs.rules.leading_id import WRITTEN_NUMBER, without_checkbox
from pytest_codegenie.specs.rules.styled_text import is_struck, plain
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, REQUIREMENT_NOUNS

# "Requirement 1: Albums", in any language.
_NUMBERED_HEADING = re.compile(
    r"(?P<word>[^\d:：]{0,30}?)[ #-]?(?P<number>\d{1,4}(?:\.\d{1,3}){0,3}[a-z]?)(?![^\W\d])"
    r"\s?[-–—:：.)]?\s?(?P<title>.*)"
)
_REQUIREMENT_NOUN = re.compile(rf"(?i){REQUIREMENT_NOUNS}")
_QUALIFIED_NOUN = re.compile(rf"(?i)(?:[\w-]+ ){{1,2}}(?:{REQUIREMENT_NOUNS})(?<!s)")
_OTHER_NOUN = re.compile(r"(?i).*\b(?:phase|step|story|task|epic|chapter|section|part|appendix|option)")
_SHALL = re.compile(r"\b(?:SHALL|shall|MUST)\b")


class _Criterion(NamedTuple):
    """An acceptance criterion, with its whole number, such as `1.2`."""

    block: Block
    number: str
    text: str


@dataclass
class _NumberedHeading:
    """A heading that has a number, and so may be a requirement."""

    block: Block
    #: What comes before the number, such as "Requirement".
    word: str
    number: str
    title: str
    #: The paragraphs and items under it, apart from those under a deeper numbered heading.
    body: list[Block] = field(default_factory=list)
    criteria: list[_Criterion] = field(default_factory=list)


def numbered_requirements(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile, taken_blocks: set[Block]
) -> Iterator[Candidate]:
    """Yield a candidate for each numbered requirement, and for each of its criteria."""
    headings = _numbered_headings([block for block in blocks if block not in taken_blocks], sections)
    groups = _headings_over(taken_blocks, sections)
    # "2. User Stories" is a section, where the stories under it have IDs of their own.
    headings = [heading for heading in headings if heading.word or heading.block not in groups]
    requirements = [heading for heading in headings if _is_requirement(heading, sections, file)]
    usual_word = ""
    if requirements:
        [(usual_word, _)] = Counter(heading.word for heading in requirements).most_common(1)
    found_blocks = {heading.block for heading in requirements}
    uses = Counter(heading.number for heading in headings if _REQUIREMENT_NOUN.search(heading.word))
    for heading in headings:
        if heading.block not in found_blocks and heading.block not in groups and _is_qualified(heading):
            # A number that is used once needs no word to keep it apart.
            if uses[heading.number] == 1:
                heading.word = usual_word
            requirements.append(heading)
    for heading in requirements:
        section = sections[heading.block]
        if section.role in ("mentions", "matrix"):
            continue
        # A second series, such as "Security Requirement 1", keeps its word so that the IDs stay apart.
        series = "" if heading.word == usual_word else f"{heading.word} "
        struck = is_struck(heading.block.text)
        yield certain_candidate(
            series + heading.number, heading.title, heading.block, section, file, struck=struck
        )
        for block, number, text in heading.criteria:
            yield certain_candidate(series + number, text, block, sections[block], file)


def numbered_statements(blocks: list[Block], sections: SectionByBlock, file: SpecFile) -> Iterator[Candidate]:
    """Yield a candidate for each `2.1 WHEN … the system SHALL …`, for a document that has no other IDs."""
    for block in blocks:
        if not block.is_prose or sections[block].role in SIDE_ROLES:
            continue
        text = without_checkbox(block.text)
        number = WRITTEN_NUMBER.match(text)
        if number and "." in number[1] and _SHALL.search(text):
            yield certain_candidate(number[1], text[number.end() :], block, sections[block], file)


def _headings_over(blocks: set[Block], sections: SectionByBlock) -> set[Block | None]:
    """Return the headings that have one of the blocks, itself a heading, somewhere under them."""
    above: set[Block | None] = set()
    for block in blocks:
        if block.kind == "heading":
            above.update(section.block for section in sections[block].self_and_ancestors())
    return above


def _is_qualified(heading: _NumberedHeading) -> bool:
    """Return whether it is like "Conditional Requirement 1.2", over a text that demands something."""
    if not _QUALIFIED_NOUN.fullmatch(heading.word):
        return False
    return any(OBLIGATION.search(block.text) for block in heading.body)


def _numbered_headings(blocks: list[Block], sections: SectionByBlock) -> list[_NumberedHeading]:
    """Return the headings that have a number, each with its body and its criteria."""
    headings: dict[Block, _NumberedHeading] = {}
    for block in blocks:
        if block.kind == "heading":
            found = _NUMBERED_HEADING.fullmatch(plain(block.text))
            if found:
                headings[block] = _NumberedHeading(
                    block, found["word"].strip(), found["number"], found["title"]
                )
        elif block.is_prose:
            for above in sections[block].self_and_ancestors():
                if above.block and above.block in headings:
                    headings[above.block].body.append(block)
                    break
    for heading in headings.values():
        heading.criteria = _written_criteria(heading) or _listed_criteria(heading, sections)
    return list(headings.values())


def _written_criteria(heading: _NumberedHeading) -> list[_Criterion]:
    """Return the criteria that start with their whole number."""
    criteria = []
    for block in heading.body:
        text = without_checkbox(block.text)
        number = WRITTEN_NUMBER.match(text)
        if number and number[1].startswith(heading.number + "."):
            criteria.append(_Criterion(block, number[1], text[number.end() :]))
    return criteria


def _listed_criteria(heading: _NumberedHeading, sections: SectionByBlock) -> list[_Criterion]:
    """Return the numbered items under "Acceptance Criteria" or, without that label, the first list."""
    items = top_level_numbered_items(heading.body)
    labelled = [item for item in items if sections[item].lists_criteria]
    lists = group_into_lists(labelled or items)
    if not lists:
        return []
    criteria = []
    for position, item in enumerate(labelled or lists[0], 1):
        # Kiro's tasks cite a criterion by position when its list starts again under a subheading.
        number = item.ordinal if len(lists) == 1 else position
        criteria.append(_Criterion(item, f"{heading.number}.{number}", without_checkbox(item.text)))
    return criteria


def _is_requirement(heading: _NumberedHeading, sections: SectionByBlock, file: SpecFile) -> bool:
    if _REQUIREMENT_NOUN.fullmatch(heading.word):
        return True
    if not heading.criteria:
        return False
    criteria_section = sections[heading.criteria[0].block]
    if criteria_section.lists_criteria and _REQUIREMENT_NOUN.search(heading.word):
        return True
    # In a language that we do not know, the file's name and the shape have to do.
    if file.path.stem.lower() != "requirements" or _OTHER_NOUN.fullmatch(heading.word):
        return False
    criteria_have_label = criteria_section.block is not heading.block
    return criteria_have_label and (bool(heading.word) or criteria_section.lists_criteria)
