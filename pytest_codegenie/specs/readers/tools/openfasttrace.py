"""OpenFastTrace: Markdown in which a line with `type~name~revision` opens an item."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.markdown import reader as markdown
from pytest_codegenie.specs.readers.tools.items import is_evidence, new_entry
from pytest_codegenie.specs.rules.entries import Entry, document_of

_ID = r"[A-Za-z][A-Za-z0-9]*+~\w[\w.-]*+~[0-9]++"
_MAY_HOLD_ITEM = re.compile(r"(?m)^ {0,3}`?[A-Za-z][A-Za-z0-9]*+~\w")
_ID_LINE = re.compile(rf" {{0,3}}`?({_ID})(?![\w~])`?(.*)")
_BROKEN_ID_LINE = re.compile(r" {0,3}`[A-Za-z]++~[^`]++`")
_REFERENCE = re.compile(rf"(?<![A-Za-z0-9]){_ID}")
_ANCHOR = re.compile(r"</?a\b[^<>]*+>")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t](.*))?")
_UNDERLINE = re.compile(r"={3,}+|-{3,}+")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_SWITCH = re.compile(r"[ \t]*+<!--[ \t]*+oft:(on|off)\b")
_KEYWORD = re.compile(r" {0,3}(Status|Covers|Depends|Needs|Tags|Description|Rationale|Comment):(.*)")
_BULLET = re.compile(r"[ \t]*+[-*+][ \t]")
_LISTS = ("Covers", "Depends", "Needs", "Tags")


@dataclass
class _Item:
    id: str
    line: int
    title: str
    status: str = ""
    description: list[str] = field(default_factory=list)
    has_text: bool = False
    covers: list[str] = field(default_factory=list)
    #: The keyword that the coming lines belong to.
    part: str = "Description"

    def take(self, line: str, is_code: bool = False) -> None:
        keyword = None if is_code else _KEYWORD.fullmatch(line)
        # "Status: rejected" further down may be what the system shows, and must not withdraw the item.
        if keyword and not (keyword[1] == "Status" and self.has_text):
            self.part, line = keyword[1], keyword[2].strip()
            if self.part == "Status":
                self.status, self.part = line, "Description"
                return
        elif self.part in _LISTS and line and not _BULLET.match(line):
            self.part = "Description"
        if self.part == "Covers":
            # A link's target repeats its text, and a remark after it may name other items.
            references = _REFERENCE.findall(line)
            self.covers += references[:1] if _BULLET.match(line) else references
        elif self.part == "Description":
            self.description.append(line)
            self.has_text = self.has_text or bool(line)


def read(file: SpecFile) -> Document | None:
    if file.path.suffix.lower() not in (".md", ".markdown") or "~" not in file.text:
        return None
    text = normalise(file.text)
    if not _MAY_HOLD_ITEM.search(text):
        return None
    lines = text.split("\n")
    items, broken = _take_items(lines)
    if not (items or broken):
        return None
    # The same file may also define requirements in the ordinary ways.
    document = markdown.read(replace(file, text="\n".join(lines)))
    if document is None:  # one of our own reports
        return None
    entries = [_entry(item, file) for item in items if not is_evidence(item.id.partition("~")[0])]
    own = document_of(entries, document.info)
    document.requirements += own.requirements
    message = "This is not a whole OpenFastTrace ID, so it is not counted. Write type~name~revision."
    document.findings += own.findings + [
        Code.MISSING_ID.finding(message, Source(file.name, n)) for n in broken
    ]
    return document


def _take_items(lines: list[str]) -> tuple[list[_Item], list[int]]:
    """The items, and the lines of broken IDs. Blanks the items' IDs, titles and keywords in `lines`."""
    items: list[_Item] = []
    broken: list[int] = []
    item = None
    title, title_index, previous = "", 0, ""
    for index, line, is_code in _scanned(list(lines)):
        opening = None if is_code else _ID_LINE.fullmatch(line)
        rest = _ANCHOR.sub("", opening[2]).strip() if opening else ""
        if is_code:
            title = ""
            if item:
                item.take(line, is_code=True)
        elif heading := _HEADING.fullmatch(line):
            item, title, title_index = None, _title(heading[2] or ""), index
        elif _UNDERLINE.fullmatch(line) and _may_be_underlined(previous):
            if item and item.description[-1:] == [previous]:
                item.description.pop()
            item, title, title_index = None, _title(previous), index - 1
        # A wrapped sentence may happen to have a reference at the start of a line.
        elif opening and (title or not previous or not rest or rest.startswith("<!--")):
            item = _Item(opening[1], index + 1, title)
            items.append(item)
            item.take("" if rest.startswith("<!--") else rest.lstrip(":-–— "))
            lines[index] = ""
            if title:
                marks = _HEADING.fullmatch(lines[title_index].rstrip())
                lines[title_index] = f"{marks[1]} Item" if marks else "Item"
            title = ""
        elif _BROKEN_ID_LINE.fullmatch(_ANCHOR.sub("", line).rstrip()):
            broken.append(index + 1)
            item, title = None, ""
        else:
            title = "" if line else title
            if item:
                item.take(line)
                if _KEYWORD.match(line):
                    lines[index] = ""
        previous = "" if is_code else line
    return items, broken


def _scanned(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """The lines that OpenFastTrace is not told to skip, each with its index and whether it is code."""
    fence, fence_line, hides_item, is_off = "", 0, False, False
    for index, line in enumerate(line.rstrip() for line in lines):
        marks = _FENCE.fullmatch(line)
        if not fence and (switch := _SWITCH.match(line)):
            is_off = switch[1] == "off" and "oft:on" not in line
        elif fence:
            hides_item = hides_item or _ID_LINE.match(line) is not None
            if marks and marks[1].startswith(fence) and not marks[2]:
                fence = ""
            yield index, line, True
        elif not is_off:
            if marks:
                fence, fence_line, hides_item = marks[1], index + 1, False
            yield index, line, bool(marks)
    if fence and hides_item:
        raise UnreadableError(f"This code block hides the items below it. Close it with {fence}.", fence_line)


def _may_be_underlined(line: str) -> bool:
    return bool(line) and not any(p.match(line) for p in (_BULLET, _KEYWORD, _ID_LINE, _HEADING))


def _title(heading: str) -> str:
    title = _ANCHOR.sub("", heading).strip()
    unclosed = title.rstrip("#")
    return unclosed.strip() if unclosed.endswith(" ") else title


def _entry(item: _Item, file: SpecFile) -> Entry:
    entry = new_entry(item.id, item.line, item.title, "\n".join(item.description), item.status)
    entry.parents = item.covers
    entry.aliases = [item.id.rpartition("~")[0]]
    if (in_title := file.ids.opening(entry.title)) and file.ids.is_requirement(in_title):
        entry.aliases.append(in_title)
    return entry
