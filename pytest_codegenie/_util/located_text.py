"""A string that knows its line. It stands apart so that using it imports no parser."""

from __future__ import annotations

from typing import Self


class Text(str):
    """A string from a file, with the number of the line that it starts on."""

    line: int

    @classmethod
    def at(cls, value: str, line: int) -> Self:
        """Return `value` as a string that starts on `line`."""
        text = cls(value)
        text.line = line
        return text
