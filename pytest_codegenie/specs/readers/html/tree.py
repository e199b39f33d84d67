"""Parse HTML into a small tree in which each element knows its line."""

from __future__ import annotations

from dataclasses import dataclass, field
from html.parser import HTMLParser

from pytest_codegenie._util.located_text import Text
from pytest_codegenie.errors import UnreadableError

MAX_DEPTH = 200

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
# HTML lets some end tags be left out. For each start tag: what it ends, and what it cannot reach past.
_ENDS: dict[str, tuple[set[str], set[str]]] = {
    "li": ({"li"}, {"ul", "ol", "table"}),
    "tr": ({"tr"}, {"table"}),
    "option": ({"option"}, {"select"}),
    "body": ({"head"}, set()),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    **dict.fromkeys(("tbody", "tfoot"), ({"thead", "tbody", "colgroup", "caption"}, {"table"})),
    **dict.fromkeys(
        ("p", "div", "ul", "ol", "dl", "table", "pre", "hr", "section", "blockquote", *_HEADINGS),
        ({"p"}, {"li", "dd", "td", "th", "div"}),
    ),
}


@dataclass(eq=False)
class Element:
    """An element, with the elements and texts in it."""

    tag: str
    line: int
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Element | Text] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    def number(self, name: str, default: int) -> int:
        """Return an attribute such as `colspan` as a number."""
        value = self.attributes.get(name, "").strip()
        if value.isdecimal() and len(value) < 10:
            return int(value)
        return default


def parse_html(text: str) -> Element:
    """Return an element that holds the whole document."""
    builder = _TreeBuilder()
    builder.feed(text)
    builder.close()
    return builder.root


class _TreeBuilder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.root = Element("", 1)
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDS:
            self._close(*_ENDS[tag])
        element = Element(tag, self.getpos()[0], {name: value or "" for name, value in attrs})
        self._open[-1].children.append(element)
        # An anchor is often left open, and would take in the rest of the page.
        if tag not in _VOID and not (tag == "a" and "href" not in element.attributes):
            self._open.append(element)
        if len(self._open) > MAX_DEPTH:
            raise UnreadableError(f"It nests deeper than {MAX_DEPTH} elements. Close its tags.", element.line)

    def handle_endtag(self, tag: str) -> None:
        if tag == "br":
            # Browsers break the line at `</br>` too.
            self.handle_starttag(tag, [])
        elif tag in _HEADINGS:
            self._close(_HEADINGS, {"table"})
        else:
            self._close({tag}, {"table"})

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self.handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(Text.at(data, self.getpos()[0]))

    def _close(self, tags: set[str], barriers: set[str]) -> None:
        """End the innermost open element with one of the tags, unless a barrier comes first."""
        for index in reversed(range(len(self._open))):
            if self._open[index].tag in tags:
                del self._open[index:]
                return
            if self._open[index].tag in barriers:
                return
