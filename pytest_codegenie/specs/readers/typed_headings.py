"""Find the headings of a document whose author made them bold or numbered them, and gave them no style."""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.status import status_of_section
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, REQUIREMENT_WORD

_SECTION_NUMBER = re.compile(r"(?:\d{1,2}((?:\.\d{1,2}){0,3})\.?|[IVX]{1,4}\.) +(?=[^\W\d])")
_MOST_WORDS = 8
_UNNUMBERED_LEVEL = 6


def promote_typed_headings(blocks: list[Block], id_rules: IdRules) -> None:
    """Make headings of such paragraphs. Beside real ones, they only end a section such as "Out of scope"."""
    has_headings = sum(block.kind == "heading" for block in blocks) > 1
    # The level of the section that we are in, if it takes its requirements out of the total.
    aside_level = 0
    for block in blocks:
        level = 0
        if block.kind == "heading":
            is_aside = status_of_section(Section(plain(block.text)).name) != "active"
            aside_level = block.level if is_aside else 0
        elif not has_headings:
            level = _level_of(block)
        elif aside_level and REQUIREMENT_WORD.search(block.text) and _level_of(block):
            level = aside_level
        if level and not parse_leading_id(block.text, id_rules):
            block.kind = "heading"
            block.level = level
            block.depth = 0
            block.ordinal = None


def _level_of(block: Block) -> int:
    """Return the level of a paragraph that looks like a heading, or else 0."""
    words = plain(block.text)
    if not block.is_prose or len(words.split()) > _MOST_WORDS or "\n" in words or OBLIGATION.search(words):
        return 0
    names_requirements = REQUIREMENT_WORD.search(words) is not None
    number = _SECTION_NUMBER.match(words)
    if number and (block.is_all_bold or not words.endswith(".")):
        return 2 + (number[1] or "").count(".")
    if block.is_all_bold and block.ordinal is not None:
        return min(1 + block.depth, _UNNUMBERED_LEVEL)
    # "Description:" labels a part of a requirement.
    if block.is_all_bold and block.kind == "paragraph" and (names_requirements or ":" not in words):
        return _UNNUMBERED_LEVEL
    return 0
