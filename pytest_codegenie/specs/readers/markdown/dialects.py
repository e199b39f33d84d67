"""Requirements that carry no written ID: OpenSpec's names, and Kiro's and BMAD's numbers."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.readers.markdown.blocks import Block
from pytest_codegenie.specs.readers.markdown.candidates import WRITTEN_NUMBER, Candidate, entry_of
from pytest_codegenie.specs.readers.markdown.sections import Section
from pytest_codegenie.specs.rules.marked import STRIKE, is_struck, plain
from pytest_codegenie.specs.rules.openers import CHECKBOX, Opener
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

Sections = dict[Block, Section]

_NAMED = re.compile(rf"(?i)(?:{REQUIREMENT_NOUNS})\s?[:：]\s?(\S.*)")
_NUMBERED = re.compile(
    r"(?P<word>[^\d:：]{0,30}?)[ #-]?(?P<number>\d{1,4}(?:\.\d{1,3}){0,3}[a-z]?)(?![^\W\d])"
    r"\s?[-–—:：.)]?\s?(?P<title>.*)"
)
_REQUIREMENT_NOUN = re.compile(rf"(?i){REQUIREMENT_NOUNS}")
_NOT_A_REQUIREMENT = re.compile(
    r"(?i).*\b(?:phase|step|story|task|epic|chapter|section|part|appendix|option)"
)
_BINDING = re.compile(r"\b(?:SHALL|shall|MUST)\b")
_STORY = re.compile(r"(?i)\W{0,4}(?:user )?story (\d{1,4}(?:[.-]\d{1,3}){0,2}[a-z]?)\b")


def openspec(blocks: list[Block], sections: Sections, file: SpecFile) -> Iterator[Candidate]:
    """`### Requirement: Name`, where the name is the ID."""
    has_scenarios = any(block.kind == "heading" and block.text.startswith("Scenario:") for block in blocks)
    for block in blocks:
        found = _NAMED.fullmatch(plain(block.text).replace("~~", "")) if block.kind == "heading" else None
        if found and (block.level > 1 or plain(block.text).startswith("Requirement:")):
            name = found[1]
            candidate = _certain(Opener(name, struck=STRIKE in block.text), block, sections, file)
            candidate.entry.title = name
            if (written := file.ids.opening(name)) and written != name:
                candidate.entry.aliases.append(written)
            # Outside OpenSpec, "Requirement: FR-2 Logout" is FR-2.
            if not written or (has_scenarios and block.level > 1):
                yield candidate


def kiro(blocks: list[Block], sections: Sections, file: SpecFile, taken: set[Block]) -> Iterator[Candidate]:
    """`### Requirement 1`, whose second acceptance criterion is `1.2`."""
    headings = {
        block: found
        for block in blocks
        if block.kind == "heading"
        and block not in taken
        and (found := _NUMBERED.fullmatch(plain(block.text)))
    }
    under: dict[Block, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.kind in ("item", "paragraph") and block not in taken:
            nearest = next((s.block for s in sections[block].chain() if s.block in headings), None)
            if nearest:
                under[nearest].append(block)
    accepted = {}
    for block, found in headings.items():
        word, criteria = found["word"].strip(), _criteria(under[block], found["number"], sections)
        has_own_label = bool(criteria) and sections[criteria[0][0]].block is not block
        says_criteria = bool(criteria) and sections[criteria[0][0]].lists_criteria
        # In a language that we do not know, the file's name and the shape have to do.
        by_shape = file.path.stem.lower() == "requirements" and has_own_label and (word or says_criteria)
        says_so = _REQUIREMENT_NOUN.fullmatch(word) or (says_criteria and _REQUIREMENT_NOUN.search(word))
        if says_so or (by_shape and not _NOT_A_REQUIREMENT.fullmatch(word)):
            accepted[block] = word, criteria
    usual_word = Counter(word for word, _ in accepted.values()).most_common(1)
    for block, (word, criteria) in accepted.items():
        if sections[block].role in ("mentions", "matrix"):
            continue
        found = headings[block]
        lead = "" if word == usual_word[0][0] else f"{word} "
        opener = Opener(lead + found["number"], found["title"], struck=is_struck(block.text))
        yield _certain(opener, block, sections, file)
        for item, number, text in criteria:
            yield _certain(Opener(lead + number, text, struck=is_struck(text)), item, sections, file)


def _criteria(blocks: list[Block], parent: str, sections: Sections) -> list[tuple[Block, str, str]]:
    written = [
        (block, found[1], _unticked(block)[found.end() :])
        for block in blocks
        if (found := WRITTEN_NUMBER.match(_unticked(block))) and found[1].startswith(parent + ".")
    ]
    if written:
        return written
    items = [block for block in blocks if block.ordinal is not None and block.depth == 1]
    labelled = [item for item in items if sections[item].lists_criteria]
    runs = _runs(labelled or items)
    # Kiro's tasks cite a criterion by position when its list starts again under a subheading.
    chosen = [item for run in (runs if labelled else runs[:1]) for item in run]
    numbers = [item.ordinal for item in chosen] if len(runs) == 1 else range(1, len(chosen) + 1)
    return [(item, f"{parent}.{n}", _unticked(item)) for item, n in zip(chosen, numbers, strict=True)]


def story(blocks: list[Block], sections: Sections, file: SpecFile, taken: set[Block]) -> Iterator[Candidate]:
    """A story whose acceptance criteria are a numbered list. Each number is an ID."""
    for block in blocks:
        found = WRITTEN_NUMBER.match(block.text) if block.kind == "paragraph" and not block.depth else None
        if found and found[1].isdigit() and sections[block].lists_criteria:
            block.kind, block.depth, block.text = "item", 1, block.text[found.end() :]
            block.ordinal, block.starts_list = int(found[1]), True
    items = [b for b in blocks if b.ordinal is not None and b.depth == 1 and b not in taken]
    items = [b for b in items if sections[b].role not in ("mentions", "matrix", "other")]
    items = [b for b in items if taken.isdisjoint(above.block for above in sections[b].chain())]
    criteria = [item for item in items if sections[item].lists_criteria]
    if not criteria and ".story" in file.path.name:
        criteria = next(iter(_runs(items)), [])
    runs = _runs(criteria)
    stories = [_story_number(sections[run[0]]) for run in runs]
    for position, (run, number) in enumerate(zip(runs, stories, strict=True), 1):
        group = number if number and stories.count(number) == 1 else str(position)
        for item in run:
            identifier = str(item.ordinal) if len(runs) == 1 else f"{group}.{item.ordinal}"
            text = _unticked(item)
            candidate = _certain(Opener(identifier, text, struck=is_struck(text)), item, sections, file)
            if len(runs) == 1:
                candidate.entry.aliases = [f"AC{item.ordinal}", f"AC-{item.ordinal}"]
                candidate.entry.aliases += [f"{number}.{item.ordinal}"] if number else []
            yield candidate


def numbered_statements(blocks: list[Block], sections: Sections, file: SpecFile) -> Iterator[Candidate]:
    """`2.1 WHEN … the system SHALL …`, in a document that has no other IDs."""
    for block in blocks:
        text = _unticked(block)
        found = WRITTEN_NUMBER.match(text) if block.kind in ("paragraph", "item") else None
        is_aside = sections[block].role in ("mentions", "matrix", "other")
        if found and "." in found[1] and not is_aside and _BINDING.search(text):
            rest = text[found.end() :]
            yield _certain(Opener(found[1], rest, struck=is_struck(rest)), block, sections, file)


def is_story(blocks: list[Block]) -> bool:
    title = next((block for block in blocks if block.kind == "heading"), None)
    return title is not None and _STORY.match(plain(title.text)) is not None


def _story_number(section: Section) -> str | None:
    return next((found[1] for above in section.chain() if (found := _STORY.match(above.title))), None)


def _runs(items: list[Block]) -> list[list[Block]]:
    """Group items into lists, taking one that carries on the count as part of the one before."""
    runs: list[list[Block]] = []
    for item in items:
        if not runs or (item.starts_list and (item.ordinal or 0) <= (runs[-1][-1].ordinal or 0)):
            runs.append([])
        runs[-1].append(item)
    return runs


def _unticked(block: Block) -> str:
    box = CHECKBOX.match(block.text)
    return block.text[box.end() :] if box else block.text


def _certain(opener: Opener, block: Block, sections: Sections, file: SpecFile) -> Candidate:
    opener = replace(opener, separated=True)
    return Candidate(entry_of(opener, block, file.ids), block, sections[block], opener, certain=True)
