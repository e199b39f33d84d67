"""Tell from a module's text whether it may have markers that importing it did not make.

A yes only costs the parsing of that file, so a comment or a look-alike may give one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator

from pytest_codegenie.markers.source_text import may_add_marks

#: A call whose first argument looks like an ID. It may be a marker under another name.
CALL_WITH_AN_ID = re.compile(rb"""\(\s*["'][A-Z][\w.:]*-[\w.-]*\d["']""")

_SETS_PYTESTMARK = re.compile(rb"pytestmark *[:=]")
_TAKES_THE_REQUEST = re.compile(rb"def \w+\([^)]*\brequest\b")
_DECORATOR_UNDER_A_CONDITION = re.compile(
    rb"\n(?:(?:if|elif|else|try|except)\b.*(?:\n(?:[ \t\r].*)?)*?|[ \t]++(?:if|elif|else)\b.*:\s*)\n[ \t]+@"
)


class UnmadeMarkers:
    """Compares what looks like a marker with the lines that made one."""

    def __init__(self, marker_names: frozenset[str], sources: Collection[bytes]) -> None:
        """`sources` are those of all the imported modules, which show what helpers the team has."""
        names = "|".join(sorted(marker_names)).encode()
        self._marker_call = re.compile(rb"(?:%s) ?\(" % names)
        without_a_literal = re.compile(rb"""mark(?:\.(?:%s)\b(?!\(\s*["'])|,)""" % names)
        self._has_aliases = any(without_a_literal.search(source) for source in sources)
        self._has_helpers = any(
            may_add_marks(source) and self._marker_call.search(source) for source in sources
        )

    def may_be_in(self, source: bytes, made_lines: list[int], is_test_file: bool) -> bool:
        """Return whether the source may have a marker beyond those that these lines made."""
        if len(_SETS_PYTESTMARK.findall(source)) > 1:
            return True
        if self._has_helpers and _TAKES_THE_REQUEST.search(source):
            return True
        if is_test_file and _DECORATOR_UNDER_A_CONDITION.search(source):
            return True
        if self._has_aliases and not set(made_lines).issuperset(_lines_of(CALL_WITH_AN_ID, source)):
            return True
        return not Counter(_lines_of(self._marker_call, source)) <= Counter(made_lines)


def _lines_of(pattern: re.Pattern[bytes], source: bytes) -> Iterator[int]:
    line = 1
    position = 0
    for match in pattern.finditer(source):
        line += source.count(b"\n", position, match.start())
        position = match.start()
        yield line
