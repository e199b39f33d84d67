"""Find the parts of requirements that a marker may name: numbered clauses, and OpenSpec's scenarios."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from pytest_codegenie.findings import Source
from pytest_codegenie.specs.model import Document, Requirement
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.leading_id import without_checkbox
from pytest_codegenie.specs.rules.status import status_of_text
from pytest_codegenie.specs.rules.styled_text import is_struck, plain
from pytest_codegenie.specs.rules.titles import title_of
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_SCENARIO = re.compile(r"Scenario\s?[:：]\s?(\S.*)")


def find_clauses(document: Document, candidates: list[Candidate]) -> list[Requirement]:
    """Return the clauses of the document's requirements. Each has the name of its owner as its parent."""
    owners = {(item.source.line, item.id): item for item in document.requirements}
    clauses = []
    for candidate in candidates:
        owner = owners.get((candidate.entry.line, candidate.entry.id))
        if owner is None:
            continue
        scenarios = _scenarios(candidate.body)
        for name, blocks in scenarios or _numbered_items(owner.id, candidate.body):
            clause = _new_clause(name, blocks, owner, document)
            # Many requirements have a scenario of one name, such as "Success".
            if scenarios:
                clause.aliases.append(f"{owner.name_in_file}:{name}")
            clauses.append(clause)
    return clauses


def _scenarios(body: list[Block]) -> list[tuple[str, list[Block]]]:
    """Return the name and the blocks of each scenario."""
    starts = [index for index, block in enumerate(body) if block.kind == "heading"]
    scenarios = []
    for start, end in pairwise([*starts, len(body)]):
        heading = _SCENARIO.fullmatch(plain(body[start].text))
        if heading:
            scenarios.append((heading[1], body[start:end]))
    # Two of one name are told apart by their places.
    uses: Counter[str] = Counter()
    for index, (name, blocks) in enumerate(scenarios):
        uses[name] += 1
        if uses[name] > 1:
            scenarios[index] = f"{name} ({uses[name]})", blocks
    return scenarios


def _numbered_items(owner_id: str, body: list[Block]) -> list[tuple[str, list[Block]]]:
    """Return the ID and the blocks of each item of the outermost numbered lists, counted on."""
    depth = min((block.depth for block in body if block.ordinal is not None), default=0)
    items: list[tuple[str, list[Block]]] = []
    last_number = -1
    offset = 0
    is_open = False
    for index, block in enumerate(body):
        if block.ordinal is not None and block.depth == depth:
            # A list that counts from 1 again holds steps or examples, unless it demands something.
            if block.ordinal + offset <= last_number:
                if not any(OBLIGATION.search(later.text) for later in body[index:] if later.ordinal):
                    break
                offset = last_number + 1 - block.ordinal
            last_number = block.ordinal + offset
            items.append((f"{owner_id}.{last_number}", [block]))
            is_open = True
        elif is_open and (block.depth > depth or (block.depth == depth and block.kind != "item")):
            items[-1][1].append(block)
        else:
            is_open = False
    return items


def _new_clause(name: str, blocks: list[Block], owner: Requirement, document: Document) -> Requirement:
    first = blocks[0]
    text = "\n".join(_lines_of(blocks))
    source = Source(owner.source.path, first.line, document.places.get(first.line, ""))
    clause = Requirement(name, title_of(text), text, source, parents=[owner.name_in_file])
    clause.status, clause.status_reason = status_of_text(text)
    if is_struck(first.text):
        clause.status, clause.status_reason = "withdrawn", "struck out"
    return clause


def _lines_of(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if block.kind != "heading" and block.text:
            yield plain(without_checkbox(block.text))
        for row in block.rows:
            yield " | ".join(map(plain, row.cells))
