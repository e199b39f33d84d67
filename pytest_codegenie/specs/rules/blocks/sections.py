"""The headings and labels that each block stands under, and what they say about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pytest_codegenie.specs.model import Status
from pytest_codegenie.specs.rules import vocabulary
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.status import defers_section, is_subject_of, status_of_section
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, plain, split_lines

SectionRole = Literal[
    "requirements", "cases", "matrix", "mentions", "other-things", "non-coverage", "control", "unknown"
]

# A label ranks below every heading.
_LABEL_LEVEL = 7
_MAX_LABEL_LENGTH = 80
# An emoji, "3.2" or "Appendix A:" before the words of a heading.
_NUMBERING = re.compile(r"^[^\w(]{0,8}(?:(?:appendix \w|\d{1,3}(?:\.\d{1,3}){0,6})[.):]?\s)?")
_ROLE_PATTERNS: dict[SectionRole, re.Pattern[str]] = {
    "control": vocabulary.DOCUMENT_CONTROL,
    "non-coverage": vocabulary.NON_COVERAGE,
    "matrix": vocabulary.MATRIX,
    "mentions": vocabulary.MENTIONS,
    "cases": vocabulary.TEST_CASES,
    "other-things": vocabulary.OTHER_THINGS,
}


@dataclass(eq=False)
class Section:
    """A heading, or a label such as `**Dependencies:**` over the list that follows it.

    The defaults give the section that holds the whole document.
    """

    title: str = ""
    level: int = 0
    parent: Section | None = None
    #: The heading or label itself.
    block: Block | None = None
    #: Its first paragraph says that it is deferred.
    has_deferral_note: bool = False

    @cached_property
    def name(self) -> str:
        """The title in lower case, without its number or a closing colon."""
        name = _NUMBERING.sub("", self.title[:200].lower()).rstrip(" :：.")
        return name.removesuffix(" (mandatory)").removesuffix(" (optional)")

    @cached_property
    def role(self) -> SectionRole:
        """What the section holds, going by its name or else by the section above it."""
        for role, pattern in _ROLE_PATTERNS.items():
            if pattern.fullmatch(self.name):
                return role
        if self.parent is None:
            return "unknown"
        inherited = self.parent.role
        # "Requirements" under "Related" still only points elsewhere.
        stays_aside = inherited in ("mentions", "non-coverage") and self.parent.level > 1
        if vocabulary.REQUIREMENT_WORD.search(self.name) and not stays_aside:
            return "requirements"
        # Document Control ends at the next heading of any level.
        if inherited == "control" and self.level < _LABEL_LEVEL:
            return "unknown"
        return inherited

    def status_for(self, text: str) -> tuple[Status, str]:
        """Return the status and reason that it gives to a requirement with this text."""
        for section in self.self_and_ancestors():
            # A title such as "Deferred" or "Future Work" over a whole document is its subject.
            if section.level <= 1:
                continue
            if section.has_deferral_note:
                return "deferred", f'under "{section.title}"'
            status = status_of_section(section.name)
            if status != "active" and not is_subject_of(section.name, text):
                return status, f'under "{section.title}"'
        return "active", ""

    @cached_property
    def is_within_requirements(self) -> bool:
        """Whether it, or one above it, is about requirements. The document's title does not count."""
        return any(above.role == "requirements" and above.level > 1 for above in self.self_and_ancestors())

    @property
    def lists_requirements(self) -> bool:
        """Whether it is within requirements, and is not a part of them about something else."""
        return self.role == "requirements" and self.is_within_requirements

    @property
    def lists_criteria(self) -> bool:
        """Whether it, or one above it, holds acceptance criteria."""
        return any(
            above.level > 1 and vocabulary.CRITERIA.search(above.name) for above in self.self_and_ancestors()
        )

    def announces_requirements(self, file_stem: str) -> bool:
        """Return whether it, or else the name of its file, calls what stands here requirements."""
        if self.role == "unknown":
            return vocabulary.SPEC_NAME.search(file_stem) is not None
        return self.role == "requirements"

    def self_and_ancestors(self) -> Iterator[Section]:
        """Yield this section, and then each one above it."""
        section: Section | None = self
        while section:
            yield section
            section = section.parent


SectionByBlock = dict[Block, Section]


def assign_sections(blocks: list[Block]) -> SectionByBlock:
    """Return the section that each block stands in. A heading stands in the section above its own."""
    sections = {}
    heading = Section()
    # The labels that still apply, each with its depth in lists.
    labels: list[tuple[int, Section]] = []
    previous = None
    for block in blocks:
        if block.kind == "heading":
            while heading.parent and heading.level >= block.level:
                heading = heading.parent
        if labels:
            labels = [(depth, label) for depth, label in labels if _is_under_label(block, previous, depth)]
        section = labels[-1][1] if labels else heading
        sections[block] = section

        if block.kind == "heading":
            heading = Section(plain(block.text), block.level, heading, block)
        elif block.is_prose:
            if previous is heading.block and block.kind == "paragraph":
                heading.has_deferral_note = defers_section(plain(block.text))
            title = _label_title(block)
            if title:
                labels.append((block.depth, Section(title, _LABEL_LEVEL, section, block)))
        previous = block
    return sections


def _is_under_label(block: Block, previous: Block | None, label_depth: int) -> bool:
    """Return whether a label at that depth still applies. It covers the list or table that follows it."""
    if block.kind == "table" and previous and previous.kind == "paragraph":
        return True
    if block.kind == "item":
        return label_depth < block.depth
    return block.depth > 0 and label_depth <= block.depth


def _label_title(block: Block) -> str:
    """Return the block's last line if it is a label: short, and either all bold or ending in a colon."""
    last = split_lines(block.text)[-1]
    if len(last) > _MAX_LABEL_LENGTH:
        return ""
    is_bold = last.startswith(BOLD) and last.rstrip(":： ").endswith(END_BOLD) and last.count(BOLD) == 1
    title = plain(last)
    if is_bold or title.endswith((":", "：")):
        return title
    return ""
