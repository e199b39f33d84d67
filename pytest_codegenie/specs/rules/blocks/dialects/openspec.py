"""OpenSpec: in `### Requirement: Name`, the name is the ID."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.dialects.shared import certain_candidate
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import SectionByBlock
from pytest_codegenie.specs.rules.styled_text import STRIKE, plain, without_struck
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

_NAMED_HEADING = re.compile(rf"(?i)(?:{REQUIREMENT_NOUNS})\s?[:：]\s?(?P<name>\S.*)")


def named_requirements(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile, with_ids: list[Candidate]
) -> Iterator[Candidate]:
    """Yield a candidate for each heading that names a requirement. `with_ids` are those with a written ID."""
    own_ids = {candidate.block: candidate.entry.id for candidate in with_ids}
    headings = [block for block in blocks if block.kind == "heading"]
    has_scenarios = any(heading.text.startswith("Scenario:") for heading in headings)
    for heading in headings:
        words = plain(heading.text)
        found = _NAMED_HEADING.fullmatch(words.replace("~~", ""))
        is_title = heading.level <= 1
        # "Requirements: Login" as the title is the name of the document.
        if not found or (is_title and not words.startswith("Requirement:")):
            continue
        if words.startswith("Requirements") and with_ids and not has_scenarios:
            continue
        name = found["name"]
        written_id = file.ids.opening(name)
        # Outside OpenSpec, "Requirement: FR-2 Logout" is FR-2.
        if written_id and (is_title or not has_scenarios):
            continue
        # A strike over a part of the name is only an edit.
        struck = STRIKE in heading.text and not _NAMED_HEADING.fullmatch(plain(without_struck(heading.text)))
        candidate = certain_candidate(name, "", heading, sections[heading], file, struck=struck)
        candidate.entry.title = name
        # The heading may have an `ID:` line under it.
        written_id = written_id or own_ids.get(heading)
        if written_id and written_id != name:
            candidate.entry.aliases.append(written_id)
        yield candidate
