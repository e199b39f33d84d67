"""Colours for a terminal."""

from __future__ import annotations

from collections.abc import Callable

#: Takes a text and the name of a colour, and returns the text to print.
Paint = Callable[[str, str], str]

_ANSI_CODES = {"red": 31, "green": 32, "yellow": 33, "bold": 1, "dim": 2}


def ansi(text: str, colour: str) -> str:
    """Return the text between the escape codes for a colour. An empty colour leaves it as it is."""
    if not text or not colour:
        return text
    return f"\x1b[{_ANSI_CODES[colour]}m{text}\x1b[0m"


def no_colour(text: str, colour: str) -> str:
    """Return the text as it is, for an output that shows no colours."""
    return text
