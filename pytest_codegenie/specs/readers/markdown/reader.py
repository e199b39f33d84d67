"""One Markdown or text file to a `Document`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import is_other_item, normalise
from pytest_codegenie.specs.model import GENERATED_MARK, Document, SpecFile
from pytest_codegenie.specs.readers.markdown import about, dialects, fields, outline, pasted, sections
from pytest_codegenie.specs.readers.markdown.blocks import Block, parse
from pytest_codegenie.specs.readers.markdown.candidates import (
    Candidate,
    of_block,
    of_plain_headings,
    split_lines,
)
from pytest_codegenie.specs.readers.markdown.dialects import Sections
from pytest_codegenie.specs.readers.markdown.screening import screen
from pytest_codegenie.specs.rules.columns import header_name, header_role
from pytest_codegenie.specs.rules.entries import Entry, document_of
from pytest_codegenie.specs.rules.marked import plain
from pytest_codegenie.specs.rules.openers import Opener
from pytest_codegenie.specs.rules.tables import read_table, unnumbered
from pytest_codegenie.specs.rules.vocabulary import PLAN_OR_FEATURE

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(?=[\w#\"'])(.{0,65536}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)")
_FRONT_FIELD = re.compile(r"(?m)^([\w-]+):[ \t]*(.*(?:\n[ \t]*- .*)*)")
_FRONT_REGISTER = re.compile(r"(?m)^requirements:\s++- id:")
_PLAN_NAME = re.compile(r"(?i)tasks?|todo|task[-_]list|implementation[-_]plan|changelog|changes|history")
_PLAN_TITLE = re.compile(r"(?i)(?:tasks|task list|implementation (?:plan|tasks))(?:$|\s?[:：—–-])")
_OTHER_LOG = re.compile(
    r"(?i).*\b(?:hazard|risk|decision|issue|threat) (?:log|register|model)|ADR[- ]?\d.*"
    r"|.*\b(?:code review|(?:review|verification|validation|specification analysis) report)"
)
_CONFLICT = re.compile(r"(?m)^(?:<{7}|>{7}) ")
_PIP_FILE = re.compile(r"(?m)^(?:-[rce] |--\w|[\w.\[\],-]++ ?(?:[=~<>!]=|@ ))")


def read(file: SpecFile) -> Document | None:
    is_plain_text = file.path.suffix.lower() == ".txt"
    if file.text.startswith(GENERATED_MARK) or (is_plain_text and _is_for_pip(file)):
        return None
    if file.text.startswith("version https://git-lfs"):
        raise UnreadableError("It is a Git LFS pointer. Run `git lfs pull`.")
    text = normalise(file.text)
    front, skipped = _front_matter(text)
    lines = list(enumerate(text.split("\n"), 1))[skipped:]
    blocks = split_lines(parse(pasted.to_markdown(lines, file.ids, is_plain_text), file.ids), file.ids)
    _refuse_conflict(text, blocks)
    placed = sections.assign(blocks)
    info, design_paths = about.describe(file.name, blocks, placed)
    is_plan = any(
        (
            _PLAN_NAME.fullmatch(file.path.stem),
            _PLAN_TITLE.match(info.title),
            _OTHER_LOG.fullmatch(info.title),
        )
    )
    unread_rows: dict[Block, list[int]] = {}
    found = list(_candidates(blocks, placed, file, unread_rows))
    found += of_plain_headings(blocks, placed, found, file.ids)
    found.sort(key=lambda candidate: candidate.entry.line)
    may_be_feature = bool(PLAN_OR_FEATURE.fullmatch(file.path.stem))
    found = _without_document_name(screen(found, file.ids, is_plan, may_be_feature), file)
    if not is_plan:
        found = _with_dialects(found, blocks, placed, file)
        front = {} if front.get("requirements", "").startswith("- id:") else front
        found = _with_whole_file(found, front, info.title, blocks, placed, file)
    found.sort(key=lambda candidate: candidate.entry.line)
    outline.fill(blocks, placed, found, file.ids)
    document = document_of([c.entry for c in found if _says_something(c)], info)
    document.design_paths = design_paths
    if _FRONT_REGISTER.search(head := "\n".join(text.split("\n")[: max(skipped - 1, 0)])):
        from pytest_codegenie.specs.readers.data_register import read_yaml

        register = read_yaml(replace(file, text=re.sub(r"(?m)^id:", "file:", head)))
        document.rows += register.rows if register else []
    defining = {c.block for c in found if c.entry.kind in ("definition", "summary")}
    document.findings += [unnumbered(file.name, n) for b in defining for n in unread_rows.get(b, ())]
    return document


def _is_for_pip(file: SpecFile) -> bool:
    lines = [line for line in file.text.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    return all(
        (len(line.split("#")[0].split()) == 1 and ":" not in line) or _PIP_FILE.match(line.strip())
        for line in lines
    )


def _front_matter(text: str) -> tuple[dict[str, str], int]:
    """Its top-level fields as text, and how many lines it takes."""
    found = _FRONT_MATTER.match(text)
    pairs = _FRONT_FIELD.findall(found[1]) if found else []
    if not found or not pairs or (found[1].startswith("#") and "\n\n" in found[1]):
        return {}, 0
    values = {header_name(key): " ".join(value.split()).strip("\"'") for key, value in pairs}
    return values, found[0].rstrip("\n").count("\n") + 1


def _refuse_conflict(text: str, blocks: list[Block]) -> None:
    markers = list(_CONFLICT.finditer(text))
    quoted = sum(len(_CONFLICT.findall(block.text)) for block in blocks if block.kind == "code")
    if len(markers) - quoted > 1:
        line = text.count("\n", 0, markers[0].start()) + 1
        raise UnreadableError("It holds git conflict markers. Resolve the conflict.", line)


def _candidates(
    blocks: list[Block], placed: Sections, file: SpecFile, unread_rows: dict[Block, list[int]]
) -> Iterator[Candidate]:
    for block in blocks:
        section = placed[block]
        if block.kind == "table":
            if card := _card(block, file):
                yield Candidate(card, block, section)
                continue
            table = read_table(block.rows, file.ids)
            unread_rows[block] = [row.line for row in table.rows_without_id]
            yield from (Candidate(entry, block, section, columns=table.columns) for entry in table.entries)
        elif block.kind not in ("code", "rule") and (candidate := of_block(block, section, file.ids)):
            yield candidate


def _card(block: Block, file: SpecFile) -> Entry | None:
    """One requirement as a two-column table of its fields."""
    if any(len(row.cells) != 2 for row in block.rows):
        return None
    pairs = [(header_name(row.cells[0]), plain(row.cells[1]), row.line) for row in block.rows]
    named = [(value, line) for key, value, line in pairs if key in ("id", "req id", "requirement id")]
    texts = [value for key, value, _ in pairs if header_role(key) in ("text", "requirement")]
    if len(named) != 1 or not texts or not file.ids.accepts(named[0][0]):
        return None
    entry = Entry(*named[0], form=("card",), paragraphs=texts)
    for key, value, _ in pairs:
        entry.title = value if header_role(key) == "title" else entry.title
        fields.take_pair(entry, key, value, file.ids)
    return entry


def _without_document_name(found: list[Candidate], file: SpecFile) -> list[Candidate]:
    """`# S6-01 — Title` names a story that has requirements. It is not one of them."""
    titles = [c for c in found if c.block.level == 1]
    if len(titles) != 1 or file.ids.is_requirement(titles[0].entry.id):
        return found
    others = [c for c in found if c is not titles[0]]
    return others if any(c.entry.kind in ("definition", "summary") for c in others) else found


def _with_dialects(
    found: list[Candidate], blocks: list[Block], placed: Sections, file: SpecFile
) -> list[Candidate]:
    if file.ids.prefixes or file.ids.pattern:
        return found
    named = list(dialects.openspec(blocks, placed, file))
    taken = {candidate.block for candidate in named}
    found = [c for c in found if c.block not in taken or not c.opener]
    named += dialects.kiro(blocks, placed, file, taken | {candidate.block for candidate in found})
    defined = [c for c in found if c.entry.kind == "definition" and file.ids.is_requirement(c.entry.id)]
    if not named and (dialects.is_story(blocks) or not any(c.entry.kind == "definition" for c in found)):
        named += dialects.story(blocks, placed, file, {candidate.block for candidate in found})
    if not named and not found:
        named += dialects.numbered_statements(blocks, placed, file)
    aliases = {alias for candidate in named for alias in candidate.entry.aliases}
    for restatement in (c for c in defined if c.entry.id in aliases):
        restatement.entry.kind = "link"
    return found + named


def _with_whole_file(
    found: list[Candidate],
    front: dict[str, str],
    title: str,
    blocks: list[Block],
    placed: Sections,
    file: SpecFile,
) -> list[Candidate]:
    """One file for one requirement, whose ID is in its front matter or its name."""
    rules = file.ids
    identifier = front.get("id") or front.get("req id") or ""
    if not rules.accepts(identifier) or is_other_item(identifier):
        parts = re.split(r"(?<=\d)[-_ ](?=[A-Za-z])", file.path.stem, maxsplit=1)
        identifier = parts[0] if rules.accepts(parts[0]) and rules.is_requirement(parts[0]) else ""
        if any(c.entry.kind != "link" and not c.certain and c.entry.id != identifier for c in found):
            identifier = next((c.entry.id for c in found if c.entry.id == identifier), "")
    if not identifier or (found and not rules.is_requirement(identifier)):
        return found
    whole = next((c for c in found if c.entry.id == identifier and c.entry.kind == "definition"), None)
    if whole is None:
        found = [c for c in found if not c.certain or c.block.kind == "heading"]
        if not (blocks and blocks[0].level == 1):
            blocks.insert(0, Block("heading", 1, level=1))
            placed[blocks[0]] = sections.Section("", 0, None)
        entry = Entry(identifier, blocks[0].line, form=("heading", 1), title=front.get("title") or title)
        found = [c for c in found if c.block is not blocks[0]]
        whole = Candidate(entry, blocks[0], placed[blocks[0]], Opener(identifier), certain=True)
        found.append(whole)
    for key, value in front.items():
        fields.take_pair(whole.entry, key, value.strip("[]- "), rules)
    return found


def _says_something(candidate: Candidate) -> bool:
    """A bare ID in a list or on a line is a mention. A heading or a row defines one even without text."""
    entry = candidate.entry
    is_bare = candidate.block.kind in ("item", "paragraph") and not entry.text and entry.status == "active"
    return (
        not is_bare
        or candidate.certain
        or (
            candidate.block.kind == "paragraph"
            and entry.kind != "case"
            and bool(candidate.opener and candidate.opener.emphasised)
        )
    )
