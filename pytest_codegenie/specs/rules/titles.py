"""Make a short title for a requirement that has only text."""

from __future__ import annotations

import re

_MAX_LENGTH = 120
_LINES_TRIED = 5
_ID_FIELD = re.compile(r"(?i)(?:- )?id: \S+$")
# A full stop before a capital letter, unless it ends a common abbreviation.
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)\.\s+(?=[A-Z])|。")


def title_of(text: str) -> str:
    """Return the first sentence of the text, cut at a word if it is long."""
    line = text.partition("\n")[0][: 2 * _MAX_LENGTH]
    sentence = _SENTENCE_END.split(line, maxsplit=1)[0].strip().removesuffix(".").removesuffix(":")
    if len(sentence) <= _MAX_LENGTH:
        return sentence
    return sentence[:_MAX_LENGTH].rsplit(" ", 1)[0] + "…"


def whole_title_of(text: str) -> str:
    """Return `title_of`, but go on to the end of a code span that it cuts. A long span is closed early."""
    title = title_of(text)
    start = title.removesuffix("…")
    line = text.partition("\n")[0].strip()
    if start.count("`") % 2 == 0 or "`" not in line[len(start) :] or not line.startswith(start):
        return title
    end = line.index("`", len(start))
    if end > 2 * _MAX_LENGTH:
        return f"{start}`…"
    return f"{line[:end]}`…"


def title_without_id(text: str, identifier: str) -> str:
    """Return a title from the first line of the text that says more than the ID does."""
    for line in text.split("\n", _LINES_TRIED)[:_LINES_TRIED]:
        title = title_of(line)
        if title == identifier:
            title = title_of(line.removeprefix(identifier).lstrip(" .:"))
        if title and title != identifier and not _ID_FIELD.match(title):
            return title
    return ""
