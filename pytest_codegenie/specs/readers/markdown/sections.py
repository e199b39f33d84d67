"""The headings and labels that each block stands under, and what they say about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from pytest_codegenie.specs.model import Status
from pytest_codegenie.specs.readers.markdown.blocks import Block
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules import vocabulary
from pytest_codegenie.specs.rules.marked import BOLD, END_BOLD, lines, plain

Role = Literal["requirements", "cases", "matrix", "mentions", "other", "non-coverage", "control", "unknown"]

_LABEL_LEVEL = 7
_NUMBERING = re.compile(r"^[^\w(]{0,8}(?:(?:appendix \w|\d{1,3}(?:\.\d{1,3}){0,6})[.):]?\s)?")
_ROLES: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("control", vocabulary.DOCUMENT_CONTROL),
    ("non-coverage", vocabulary.NON_COVERAGE),
    ("matrix", vocabulary.MATRIX),
    ("mentions", vocabulary.MENTIONS),
    ("cases", vocabulary.TEST_CASES),
    ("other", vocabulary.OTHER_THINGS),
)


@dataclass(eq=False)
class Section:
    """A heading, or a label such as `**Dependencies:**` over the list that follows it."""

    title: str
    level: int
    parent: Section | None
    block: Block | None = None
    postponed: bool = False

    @cached_property
    def name(self) -> str:
        name = _NUMBERING.sub("", self.title[:200].lower()).rstrip(" :：.")
        return name.removesuffix(" (mandatory)").removesuffix(" (optional)")

    @cached_property
    def role(self) -> Role:
        for role, pattern in _ROLES:
            if pattern.fullmatch(self.name):
                return role
        inherited = self.parent.role if self.parent else "unknown"
        sealed = inherited in ("mentions", "non-coverage") and self.parent and self.parent.level > 1
        if vocabulary.REQUIREMENT_WORD.search(self.name) and not sealed:
            return "requirements"
        return "unknown" if inherited == "control" and self.level < _LABEL_LEVEL else inherited

    @property
    def status(self) -> tuple[Status, str]:
        for section in self.chain():
            status = "deferred" if section.postponed else statuses.of_section(section.name)
            # A title such as "Deferred" or "Future Work" over a whole document is its subject.
            if status != "active" and section.level > 1:
                return status, f'under "{section.title}"'
        return "active", ""

    @cached_property
    def within_requirements(self) -> bool:
        """A document's title does not count: everything stands under it."""
        return any(above.role == "requirements" and above.level > 1 for above in self.chain())

    @property
    def lists_requirements(self) -> bool:
        return self.role == "requirements" and self.within_requirements

    @property
    def lists_criteria(self) -> bool:
        return any(s.level > 1 and vocabulary.CRITERIA.search(s.name) for s in self.chain())

    def chain(self) -> Iterator[Section]:
        section: Section | None = self
        while section:
            yield section
            section = section.parent


def assign(blocks: list[Block]) -> dict[Block, Section]:
    """The section of each block. A heading's is the one above it."""
    sections = {}
    heading = Section("", 0, None)
    labels: list[tuple[int, Section]] = []
    previous = None
    for block in blocks:
        if block.kind == "heading":
            while heading.parent and heading.level >= block.level:
                heading = heading.parent
        if block.kind != "table" or (previous and previous.kind != "paragraph"):
            reach = block.depth if block.kind == "item" else block.depth + (block.depth > 0)
            labels = [(depth, label) for depth, label in labels if depth < reach]
        section = sections[block] = labels[-1][1] if labels else heading
        if block.kind == "heading":
            heading = Section(plain(block.text), block.level, heading, block)
        elif block.kind in ("paragraph", "item"):
            if previous is heading.block and block.kind == "paragraph":
                heading.postponed = statuses.postpones_section(plain(block.text))
            if name := _label(block):
                labels.append((block.depth, Section(name, _LABEL_LEVEL, section, block)))
        previous = block
    return sections


def _label(block: Block) -> str:
    last = lines(block.text)[-1]
    if len(last) > 80:
        return ""
    all_bold = last.startswith(BOLD) and last.rstrip(":： ").endswith(END_BOLD) and last.count(BOLD) == 1
    name = plain(last)
    return name if all_bold or name.endswith((":", "：")) else ""
