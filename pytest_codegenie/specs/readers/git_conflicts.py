"""Refuse a file that has an unresolved git conflict, since neither side of it can be trusted."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.readers.source_lines import line_at

_CONFLICT_START = re.compile(r"(?m)^<{7} ")
_CONFLICT_START_OR_END = re.compile(r"(?m)^(?:<{7}|>{7}) ")
_MESSAGE = "It holds git conflict markers. Resolve the conflict."


def check_no_conflict(text: str) -> None:
    """Raise `UnreadableError` if any line starts a conflict."""
    found = _CONFLICT_START.search(text)
    if found:
        raise UnreadableError(_MESSAGE, line_at(text, found.start()))


def check_no_conflict_in_prose(text: str, code_blocks: Iterable[str]) -> None:
    """Raise `UnreadableError` if the text has a conflict that is not an example in one of its code blocks."""
    found = list(_CONFLICT_START_OR_END.finditer(text))
    quoted = sum(len(_CONFLICT_START_OR_END.findall(code)) for code in code_blocks)
    if len(found) - quoted > 1:
        raise UnreadableError(_MESSAGE, line_at(text, found[0].start()))
