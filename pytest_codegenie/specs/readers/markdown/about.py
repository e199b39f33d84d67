"""What a test spec says of itself: Document Control and Explicit Non-Coverage."""

from __future__ import annotations

import re
from urllib.parse import unquote

from pytest_codegenie.specs.model import SpecInfo
from pytest_codegenie.specs.readers.markdown.blocks import Block
from pytest_codegenie.specs.readers.markdown.sections import Section
from pytest_codegenie.specs.rules.marked import lines, plain

_HEADER_WORDS = {"field", "item", "key", "property", "attribute", ""}
_DESIGN_KEY = re.compile(r"(?i)(?:related |source )?design(?: doc(?:ument)?s?| specs?| specification)?")
_ENDING = r"\.(?:md|markdown|txt|csv|ya?ml|json)"
_PATH_FORMS = (
    re.compile(rf"\]\(<?([^()<>#\n]{{1,300}}{_ENDING})[#>) ]"),
    re.compile(rf"`([^`#\n]{{1,300}}{_ENDING})[#`]"),
    re.compile(rf"(?<![^\s|(,;])([^\s|(),;`]{{1,300}}{_ENDING})\b"),
)


def describe(
    path: str, blocks: list[Block], sections: dict[Block, Section]
) -> tuple[SpecInfo, dict[str, int]]:
    """The spec's own details, and the design documents that it names, with their lines."""
    title = next((plain(b.text) for b in blocks if b.kind == "heading" and b.level == 1), "")
    info = SpecInfo(path, title)
    design_paths: dict[str, int] = {}
    not_covered = [b for b in blocks if sections[b].role == "non-coverage" and b.kind != "heading"]
    items = [block for block in not_covered if block.kind == "item"]
    for block in items or not_covered:
        rows = [" — ".join(plain(cell) for cell in row.cells) for row in block.rows[1:]]
        info.non_coverage += filter(None, rows or [plain(block.text)])
    for block in blocks:
        role = sections[block].role
        # A translated heading still has the table, and the table still has the row.
        if role == "control" or (block.kind == "table" and any(_names_design(p[0]) for p in _pairs(block))):
            for key, value, source, line in _pairs(block):
                info.control.setdefault(key, value.replace("`", ""))
                if _names_design(key):
                    design_paths |= dict.fromkeys(_paths(source), line)
    return info, design_paths


def _names_design(key: str) -> bool:
    return _DESIGN_KEY.fullmatch(key) is not None


def _pairs(block: Block) -> list[tuple[str, str, str, int]]:
    """Key, value, the Markdown that they came from, and its line."""
    sources = block.source.split("\n")
    if block.kind != "table":
        split = (plain(line).partition(":") for line in lines(block.text))
        return [
            (key, value.strip(), sources[min(i, len(sources) - 1)], block.line + i)
            for i, (key, _, value) in enumerate(split)
            if value.strip() and len(key) < 40
        ]
    if len(block.rows[0].cells) > 2:
        if len(block.rows) != 2:
            return []
        keys, values = block.rows
        cells = zip(keys.cells, values.cells, strict=False)
        return [
            (plain(key), plain(value), _part(sources[1], i), values.line)
            for i, (key, value) in enumerate(cells)
        ]
    pairs = [
        (plain(row.cells[0]).rstrip(":"), plain(row.cells[1]), source, row.line)
        for row, source in zip(block.rows, sources, strict=False)
        if len(row.cells) == 2
    ]
    return [pair for i, pair in enumerate(pairs) if pair[0] and (i or pair[0].lower() not in _HEADER_WORDS)]


def _part(row: str, index: int) -> str:
    return "".join(row.strip().strip("|").split("|")[index : index + 1])


def _paths(source: str) -> list[str]:
    found = next(filter(None, (form.findall(source) for form in _PATH_FORMS)), [])
    return [unquote(path).replace("\\", "/") for path in found if "://" not in path]
