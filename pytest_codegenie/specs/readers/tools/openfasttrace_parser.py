"""Parse the items out of an OpenFastTrace file, line by line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError

_ID = r"[A-Za-z][A-Za-z0-9]*+~\w[\w.-]*+~[0-9]++"
_ID_LINE = re.compile(rf" {{0,3}}`?(?P<id>{_ID})(?![\w~])`?(?P<rest>.*)")
# Like an ID on a line of its own, but with a part missing or malformed.
_BROKEN_ID_LINE = re.compile(r" {0,3}`[A-Za-z]++~[^`]++`")
_REFERENCE = re.compile(rf"(?<![A-Za-z0-9]){_ID}")
_HTML_ANCHOR = re.compile(r"</?a\b[^<>]*+>")
_HEADING = re.compile(r" {0,3}(?P<hashes>#{1,6})(?:[ \t](?P<title>.*))?")
_UNDERLINE = re.compile(r"={3,}+|-{3,}+")
_FENCE = re.compile(r"[ \t]*+(?P<fence>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)")
_ON_OFF_COMMENT = re.compile(r"[ \t]*+<!--[ \t]*+oft:(?P<state>on|off)\b")
_KEYWORD_LINE = re.compile(
    r" {0,3}(?P<keyword>Status|Covers|Depends|Needs|Tags|Description|Rationale|Comment):(?P<rest>.*)"
)
_BULLET = re.compile(r"[ \t]*+[-*+][ \t]")
_KEYWORDS_OF_LISTS = ("Covers", "Depends", "Needs", "Tags")


@dataclass
class OftItem:
    """An OpenFastTrace item, filled in one line at a time."""

    id: str
    line: int
    title: str
    status: str = ""
    description: list[str] = field(default_factory=list)
    covers: list[str] = field(default_factory=list)
    #: The lines under each of its other keywords.
    fields: dict[str, list[str]] = field(default_factory=dict)
    _has_text: bool = False
    #: The keyword that the coming lines belong to.
    _keyword: str = "Description"

    @property
    def kind(self) -> str:
        """The first part of its ID, such as `req` or `utest`."""
        return self.id.partition("~")[0]

    def add_line(self, line: str, is_code: bool = False) -> None:
        """Add a line to the part of the item that it belongs to."""
        found = None if is_code else _KEYWORD_LINE.fullmatch(line)
        # "Status: rejected" further down may be what the system shows, and must not withdraw the item.
        if found and found["keyword"] == "Status" and not self._has_text:
            self.status = found["rest"].strip()
            self._keyword = "Description"
            return
        if found and found["keyword"] != "Status":
            self._keyword = found["keyword"]
            line = found["rest"].strip()
        elif self._keyword in _KEYWORDS_OF_LISTS and line and not _BULLET.match(line):
            self._keyword = "Description"

        if self._keyword == "Covers":
            references = _REFERENCE.findall(line)
            # A link's target repeats its text, and a remark after it may name other items.
            if _BULLET.match(line):
                references = references[:1]
            self.covers += references
        elif self._keyword == "Description":
            self.description.append(line)
            self._has_text = self._has_text or bool(line)
        else:
            self.fields.setdefault(self._keyword, []).append(line)


class OftParser:
    """Takes the items out of a file's text, and leaves the rest for the Markdown reader."""

    def __init__(self, text: str) -> None:
        self.items: list[OftItem] = []
        self.broken_id_lines: list[int] = []
        #: The lines of the text, with the IDs, titles and keywords of the items blanked out.
        self.remaining_lines = text.split("\n")
        self._item: OftItem | None = None
        # The heading just above, which is the title of an item that starts next.
        self._title = ""
        self._title_index = 0

    def parse(self) -> None:
        """Fill `items` and `broken_id_lines`, and blank out the items in `remaining_lines`."""
        previous = ""
        for index, line, is_code in _active_lines(list(self.remaining_lines)):
            if is_code:
                self._title = ""
                if self._item:
                    self._item.add_line(line, is_code=True)
                previous = ""
            else:
                self._read_line(index, line, previous)
                previous = line

    def _read_line(self, index: int, line: str, previous: str) -> None:
        heading = _HEADING.fullmatch(line)
        id_line = _ID_LINE.fullmatch(line)
        if heading:
            self._start_section(heading["title"] or "", index)
        elif _UNDERLINE.fullmatch(line) and _may_be_underlined(previous):
            if self._item and self._item.description[-1:] == [previous]:
                self._item.description.pop()
            self._start_section(previous, index - 1)
        # A wrapped sentence may happen to have a reference at the start of a line.
        elif id_line and (self._title or not previous or not _text_after_id(id_line)):
            self._start_item(id_line, index)
        elif _BROKEN_ID_LINE.fullmatch(_HTML_ANCHOR.sub("", line).rstrip()):
            self.broken_id_lines.append(index + 1)
            self._item = None
            self._title = ""
        else:
            if line:
                self._title = ""
            if self._item:
                self._item.add_line(line)
                if _KEYWORD_LINE.match(line):
                    self.remaining_lines[index] = ""

    def _start_section(self, heading: str, index: int) -> None:
        """End the current item, and remember the heading's title."""
        title = _HTML_ANCHOR.sub("", heading).strip()
        # A heading may end in hashes too.
        if title.rstrip("#").endswith(" "):
            title = title.rstrip("#").strip()
        self._item = None
        self._title = title
        self._title_index = index

    def _start_item(self, id_line: re.Match[str], index: int) -> None:
        self._item = OftItem(id_line["id"], index + 1, self._title)
        self._item.add_line(_text_after_id(id_line).lstrip(":-–— "))
        self.items.append(self._item)
        self.remaining_lines[index] = ""
        if self._title:
            # The heading stays, since it ends what is above it, but an ID in it must not be read twice.
            heading = _HEADING.fullmatch(self.remaining_lines[self._title_index].rstrip())
            self.remaining_lines[self._title_index] = f"{heading['hashes']} Item" if heading else "Item"
        self._title = ""


def _text_after_id(id_line: re.Match[str]) -> str:
    """Return the rest of the line. An anchor or a comment does not count."""
    rest = _HTML_ANCHOR.sub("", id_line["rest"]).strip()
    if rest.startswith("<!--"):
        return ""
    return rest


def _may_be_underlined(line: str) -> bool:
    """Return whether dashes under this line would make it a heading."""
    if not line:
        return False
    return not any(pattern.match(line) for pattern in (_BULLET, _KEYWORD_LINE, _ID_LINE, _HEADING))


def _active_lines(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Yield the lines that no `oft:off` comment turns off, each with its index and whether it is code."""
    open_fence = ""
    fence_line = 0
    fence_holds_item = False
    is_off = False
    for index, line in enumerate(map(str.rstrip, lines)):
        fence = _FENCE.fullmatch(line)
        switch = _ON_OFF_COMMENT.match(line)
        if open_fence:
            if _ID_LINE.match(line):
                fence_holds_item = True
            if fence and fence["fence"].startswith(open_fence) and not fence["info"]:
                open_fence = ""
            yield index, line, True
        elif switch:
            is_off = switch["state"] == "off" and "oft:on" not in line
        elif not is_off:
            if fence:
                open_fence = fence["fence"]
                fence_line = index + 1
                fence_holds_item = False
            yield index, line, fence is not None
    if open_fence and fence_holds_item:
        message = f"This code block hides the items below it. Close it with {open_fence}."
        raise UnreadableError(message, fence_line)
