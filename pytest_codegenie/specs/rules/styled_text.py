"""Styled text: a string that shows where its emphasis, strikes, links and soft line breaks are.

Readers produce it, so that the rules need not know any file's own markup. The marks are Unicode
noncharacters, which are set aside for a program's own use.
"""

from __future__ import annotations

import re

#: Around any emphasis, italics included.
BOLD, END_BOLD = "\ufdd0", "\ufdd1"
STRIKE, END_STRIKE = "\ufdd2", "\ufdd3"
LINK, END_LINK = "\ufdd4", "\ufdd5"
#: A line break that comes from wrapping. A break that the author meant is "\n".
WRAP = "\ufdd6"
#: Starts Markdown's `<sup>`, or 10³ would read 103. It is shown, but is no word: stored hashes lack it.
RAISED = "\u02c4"
MARKS = BOLD + END_BOLD + STRIKE + END_STRIKE + LINK + END_LINK

_MARK = re.compile(f"[{MARKS}]")
_STRUCK_WORDS = re.compile(f"{STRIKE}[^{STRIKE}{END_STRIKE}]*{END_STRIKE}")


def plain(styled: str) -> str:
    """Return the words alone. A strike over part of the text changes its meaning, so it stays as `~~`."""
    if STRIKE in styled and styled.count(STRIKE) == styled.count(END_STRIKE) and not is_struck(styled):
        styled = styled.replace(STRIKE, "~~").replace(END_STRIKE, "~~")
    text = _MARK.sub("", styled).replace(WRAP, " ")
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()


def without_struck(styled: str) -> str:
    """Return the text without the words that are struck out."""
    return _STRUCK_WORDS.sub(" ", styled)


def is_struck(styled: str) -> bool:
    """Return whether every word of the text is struck out."""
    return STRIKE in styled and not any(character.isalnum() for character in without_struck(styled))


def split_lines(styled: str) -> list[str]:
    """Split the text at every line break, wrapped or meant."""
    return styled.replace(WRAP, "\n").split("\n")
