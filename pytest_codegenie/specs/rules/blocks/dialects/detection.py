"""Decide which dialects a document is written in, and add their requirements."""

from __future__ import annotations

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.dialects import bmad, kiro, openspec, worded_numbers
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import SectionByBlock


def add_dialect_requirements(
    candidates: list[Candidate], blocks: list[Block], sections: SectionByBlock, file: SpecFile
) -> list[Candidate]:
    """Return the candidates that have a written ID, followed by those that a dialect gives one."""
    if file.ids.is_configured:
        return candidates
    added = list(openspec.named_requirements(blocks, sections, file, candidates))
    named_blocks = {candidate.block for candidate in added}
    candidates = [candidate for candidate in candidates if candidate.block not in named_blocks]
    taken_blocks = named_blocks | {candidate.block for candidate in candidates}
    added += kiro.numbered_requirements(blocks, sections, file, taken_blocks)

    definitions = [candidate.entry for candidate in candidates if candidate.entry.kind == "definition"]
    if not added and (bmad.is_story(blocks) or not definitions):
        added += bmad.numbered_criteria(blocks, sections, file, taken_blocks)
    if not added and not any(file.ids.is_requirement(entry.id) for entry in definitions):
        added += worded_numbers.requirements_in_prose(blocks, sections, file, taken_blocks)
    if not added and not candidates:
        added += kiro.numbered_statements(blocks, sections, file)

    # `AC1` further down a story is about its first criterion, and is not another requirement.
    aliases: set[str] = set()
    for candidate in added:
        aliases.update(candidate.entry.aliases)
    for entry in definitions:
        if entry.id in aliases and file.ids.is_requirement(entry.id):
            entry.kind = "link"
    return candidates + added
