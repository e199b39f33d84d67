"""A paragraph or item such as "Requirement 3: It shall lock." defines `3`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.dialects.shared import SIDE_ROLES, certain_candidate
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import SectionByBlock
from pytest_codegenie.specs.rules.styled_text import END_BOLD, MARKS, is_struck
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

_WORDED_NUMBER = re.compile(
    rf"(?is)[{MARKS}]*(?P<words>(?:[\w-]+ ){{0,2}}?(?:{REQUIREMENT_NOUNS})(?<!s)(?: [^\W\d]+){{0,2}}?) ?#?"
    rf"(?P<number>\d{{1,4}}(?:\.\d{{1,3}}){{0,3}}[a-z]?)"
    rf"(?:[{MARKS}]* ?[:：.–—-][{MARKS}]*|{END_BOLD})(?:\s|$)(?P<text>.*)"
)
_FEWEST = 2


def requirements_in_prose(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile, taken_blocks: set[Block]
) -> Iterator[Candidate]:
    """Yield a candidate for each such block. A note that quotes one alone defines nothing."""
    found = {}
    for block in blocks:
        if (
            block.is_prose
            and block not in taken_blocks
            and sections[block].role not in (*SIDE_ROLES, "cases")
        ):
            worded = _WORDED_NUMBER.fullmatch(block.text)
            if worded:
                found[block] = worded
    series = Counter(worded["words"].casefold() for worded in found.values())
    main_series = next((words for words, count in series.items() if count >= _FEWEST), None)
    if main_series is None:
        return
    for block, worded in found.items():
        identifier = worded["number"]
        # A second series, such as "Security Requirement 1", keeps its words so that the IDs stay apart.
        if worded["words"].casefold() != main_series:
            identifier = f"{worded['words']} {identifier}"
        struck = is_struck(block.text)
        yield certain_candidate(identifier, worded["text"], block, sections[block], file, struck=struck)
