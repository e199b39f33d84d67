"""The few things about WordprocessingML that every part of the Word reader needs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

#: An element of lxml.
Element = Any
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def child(element: Element | None, *names: str) -> Element | None:
    """Return the element at this path below another, or None."""
    for name in names:
        if element is None:
            return None
        element = element.find(W + name)
    return element


def value_of(element: Element | None, *names: str) -> str:
    """Return the `val` of the element at this path, or nothing."""
    found = child(element, *names)
    if found is None:
        return ""
    return str(found.get(W + "val", ""))


def number_of(element: Element | None, *names: str, default: int = 0) -> int:
    """Return the `val` of the element at this path as a number."""
    value = value_of(element, *names)
    if value.isdecimal() and len(value) < 10:
        return int(value)
    return default


def children(element: Element, *names: str) -> Iterator[Element]:
    """Yield the children of these names, also from inside content controls and tracked insertions."""
    tags = [W + name for name in names]
    for part in element:
        if part.tag in tags:
            yield part
        elif part.tag in (W + "sdt", W + "sdtContent", W + "customXml", W + "ins", W + "moveTo"):
            yield from children(part, *names)


class Styles:
    """A document's styles, each with those that it is based on."""

    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(W + "styleId"): style for style in root.iterfind(W + "style")}
        self._chains: dict[str, list[Element]] = {}

    def chain(self, style_id: str) -> list[Element]:
        """Return the style, and then each one that it is based on."""
        if style_id not in self._chains:
            chain: list[Element] = []
            style = self._by_id.get(style_id)
            while style is not None and style not in chain:
                chain.append(style)
                style = self._by_id.get(value_of(style, "basedOn"))
            self._chains[style_id] = chain
        return self._chains[style_id]

    def names(self, style_id: str) -> list[str]:
        """Return the names in the style's chain, in lower case. Built-in ones are English in any Word."""
        return [value_of(style, "name").lower() for style in self.chain(style_id)] or [style_id.lower()]
