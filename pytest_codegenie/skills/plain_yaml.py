"""A short cut for the frontmatter that nearly every skill has. The YAML parser would double the cost.

It takes only text that is certain to be valid YAML with no tag, alias or escape, and leaves the rest
to the parser. A property test holds the two to the same answers.
"""

from __future__ import annotations

import re

_KEY = r"[A-Za-z][\w-]{0,99}+"
# What YAML forbids in a document, or takes for a line break.
_ODD = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
_QUOTED = rf""""[^"\\{_ODD}]*+"|'[^'{_ODD}]*+'"""
_PLAIN = rf"[^\W_][^:#{_ODD}]*+(?:(?::(?![ \n]|\Z)|(?<! )#)[^:#{_ODD}]*+)*+"
_FLOW_SCALAR = rf"(?:{_QUOTED}|[^\W_][\w .+/-]*+)"


def _flow(item: str) -> str:
    pair = rf'(?:"[\w-]{{1,99}}+"|{_KEY}): {item}'
    return rf"\[ ?(?:{item}(?:, ?{item})*+ ?)?\]|\{{ ?(?:{pair}(?:, ?{pair})*+ ?)?\}}"


_FLOW = _flow(f"(?:{_FLOW_SCALAR}|{_flow(f'(?:{_FLOW_SCALAR}|{_flow(_FLOW_SCALAR)})')})")
_VALUE = rf"(?:{_PLAIN}|{_QUOTED}|{_FLOW}) *+"
_BLOCK = rf"(?:(?:\n  {_KEY}: {_VALUE})++|(?:\n  - {_VALUE})++)"
_ENTRY = re.compile(rf"\n({_KEY}):(?: ({_VALUE})|{_BLOCK})(?=\n[A-Za-z]|\Z)")
_NAME_LIST = re.compile(r"""\[(?:(?:[a-z][\w+-]*+|"[\w+*-]++")(?:, ?|(?=\])))++\]""")
_NULLS = ("null", "Null", "NULL")


def read_plain(text: str, texts: tuple[str, ...], lists: tuple[str, ...]) -> dict[str, object] | None:
    """The keys named in `texts` and `lists`, with None for the others. None where the parser is needed."""
    fields: dict[str, object] = {}
    position = 0
    while entry := _ENTRY.match(text, position):
        key, value = entry.groups()
        if key in fields:
            return None
        if key in texts:
            if value is None or value[0] in "[{" or (value := value.rstrip(" ")) in _NULLS:
                return None
            fields[key] = value[1:-1] if value[0] in "\"'" else value
        elif key in lists:
            if value is None or not _NAME_LIST.fullmatch(value) or "null" in value:
                return None
            fields[key] = [name.strip(' "') for name in value[1:-1].split(",")]
        else:
            fields[key] = None
        position = entry.end()
    return fields if position == len(text) else None
