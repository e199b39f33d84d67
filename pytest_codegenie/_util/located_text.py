"""A string that knows its line. It stands apart so that using it imports no parser."""

from __future__ import annotations

from typing import Self


class Text(str):
    """A scalar that knows its line."""

    line: int

    @classmethod
    def at(cls, value: str, line: int) -> Self:
        text = cls(value)
        text.line = line
        return text
