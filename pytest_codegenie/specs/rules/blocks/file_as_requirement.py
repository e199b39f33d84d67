"""Recognise a file that is one requirement, whose ID is in its metadata or its name."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pytest_codegenie.specs.ids import is_other_item
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.fields import read_labelled_value
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section, SectionByBlock
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import LeadingId

# Where the ID ends in a file name such as `REQ-UX-007-list`.
_END_OF_ID = re.compile(r"(?<=\d)[-_ ](?=[A-Za-z])")


def add_file_as_requirement(
    candidates: list[Candidate],
    blocks: list[Block],
    sections: SectionByBlock,
    file: SpecFile,
    title: str,
    metadata: Mapping[str, str],
) -> list[Candidate]:
    """Return the candidates, with one for the whole file if the file is a requirement.

    If such a file does not start with a top-level heading, one is added to `blocks` and `sections`.
    """
    identifier = _id_from_metadata(metadata, file) or _id_from_file_name(candidates, file)
    if not identifier or (candidates and not file.ids.is_requirement(identifier)):
        return candidates

    entry = _definition_of(identifier, candidates)
    if entry is None:
        heading = _ensure_top_heading(blocks, sections)
        entry = SpecEntry(identifier, heading.line, form=("heading", 1), title=metadata.get("title") or title)
        candidates = [candidate for candidate in candidates if not _is_absorbed(candidate, heading)]
        candidates.append(
            Candidate(entry, heading, sections[heading], LeadingId(identifier), is_certain=True)
        )
    for name, value in metadata.items():
        read_labelled_value(entry, name, value.strip("[]- "), file.ids)
        if name not in ("id", "req id", "title"):
            entry.add_attribute(name, value.strip("[]- "))
    return candidates


def _id_from_metadata(metadata: Mapping[str, str], file: SpecFile) -> str | None:
    identifier = metadata.get("id") or metadata.get("req id") or ""
    if file.ids.accepts(identifier) and (
        file.ids.is_listed_hazard(identifier) or not is_other_item(identifier)
    ):
        return identifier
    return None


def _id_from_file_name(candidates: list[Candidate], file: SpecFile) -> str | None:
    """Return the requirement ID that the file's name starts with, unless the file only has other IDs."""
    identifier = _END_OF_ID.split(file.path.stem, maxsplit=1)[0]
    if not (file.ids.accepts(identifier) and file.ids.is_requirement(identifier)):
        return None
    if any(candidate.entry.id == identifier for candidate in candidates):
        return identifier
    if any(candidate.entry.kind != "link" and not candidate.is_certain for candidate in candidates):
        return None
    return identifier


def _definition_of(identifier: str, candidates: list[Candidate]) -> SpecEntry | None:
    for candidate in candidates:
        if candidate.entry.id == identifier and candidate.entry.kind == "definition":
            return candidate.entry
    return None


def _ensure_top_heading(blocks: list[Block], sections: SectionByBlock) -> Block:
    """Return the top-level heading that the document starts with, after adding one if need be."""
    if not blocks or blocks[0].level != 1:
        blocks.insert(0, Block("heading", 1, level=1))
        sections[blocks[0]] = Section()
    return blocks[0]


def _is_absorbed(candidate: Candidate, heading: Block) -> bool:
    """Return whether the candidate is a part of the file's own requirement: its title, or a criterion."""
    return candidate.block is heading or (candidate.is_certain and candidate.block.kind != "heading")
