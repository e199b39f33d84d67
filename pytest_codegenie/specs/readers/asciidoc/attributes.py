"""The attributes of an AsciiDoc document, and the lists of them in brackets above a block."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.readers.source_lines import NumberedLine

MAX_VALUE_LENGTH = 10_000

_ENTRY = re.compile(r":(?P<name>!?\w[\w-]*!?):(?:\s+(?P<value>.*))?")
_REFERENCE = re.compile(r"(?<!\\)\{(?:(?P<counter>counter2?):)?(?P<name>\w[\w-]*)(?::(?P<start>\w{1,9}))?\}")
_BUILT_IN = {
    "nbsp": " ",
    "sp": " ",
    "empty": "",
    "blank": "",
    "zwsp": "",
    "plus": "+",
    "deg": "°",
    "amp": "&",
}
_BUILT_IN |= {"lt": "<", "gt": ">", "startsb": "[", "endsb": "]", "tilde": "~", "vbar": "\\|"}
_CONDITION = re.compile(r"(?:ifn?def|ifeval|endif)::[^\[\]]*+\[(?P<content>.*)\]")
_LIST_PART = re.compile(r"""\s*+(?:(?P<name>[\w-]++)\s*+=\s*+)?(?P<value>"[^"]*+"|'[^']*+'|[^,]*+)\s*+,?""")
_SHORTHAND = re.compile(r"([#.%])([^#.%]+)")
# `<<name>>` shows the label that `[[name,label]]` gives.
_LABELLED_ANCHOR = re.compile(r"\[\[([\w:.-]++), ?([^\[\]\n,{]{1,200}+)\]\]")
_CROSS_REFERENCE = re.compile(r"<<([\w:.-]++)>>")
_COMMENT_BLOCK = re.compile(r"/{4,}")


@dataclass
class BlockAttributes:
    """What the lines in brackets say about the block under them."""

    #: Such as `source` or `NOTE`.
    style: str = ""
    anchor: str = ""
    roles: list[str] = field(default_factory=list)
    named: dict[str, str] = field(default_factory=dict)
    #: The first of those lines.
    line: int = 0

    def add(self, written: str) -> None:
        """Add what stands between one pair of brackets."""
        if written.startswith("["):
            self.anchor = written.strip("[]").partition(",")[0].strip()
            return
        for index, part in enumerate(_LIST_PART.finditer(written)):
            value = part["value"].strip().strip("\"'")
            if part["name"]:
                self.named[part["name"]] = value
            elif index == 0:
                self._add_shorthand(value)
        self.anchor = self.named.get("id", self.anchor)
        self.roles += self.named.get("role", "").split()

    def _add_shorthand(self, value: str) -> None:
        """Read `style#anchor.role%option`."""
        self.style = re.split(r"[#.%]", value)[0] or self.style
        for sign, name in _SHORTHAND.findall(value):
            if sign == "#":
                self.anchor = name
            elif sign == ".":
                self.roles.append(name)


def expanded_lines(text: str) -> list[NumberedLine]:
    """Return the lines without comments, and with each attribute and counter replaced by its value.

    Both branches of a condition stay, since the build that decides between them is not known.
    """
    values = dict(_BUILT_IN)
    labels = dict(_LABELLED_ANCHOR.findall(text))
    lines = []
    comment: NumberedLine | None = None
    for number, line in enumerate(map(str.rstrip, text.split("\n")), 1):
        if comment:
            if line == comment[1]:
                comment = None
            continue
        if _COMMENT_BLOCK.fullmatch(line):
            comment = number, line
            continue
        condition = _CONDITION.fullmatch(line)
        if line.startswith("//") or (condition and (not condition["content"] or line.startswith("ifeval"))):
            continue
        if condition:
            line = condition["content"]
        if "{" in line:
            line = _REFERENCE.sub(lambda reference: _value_of(reference, values), line)
        if labels and "<<" in line:
            line = _CROSS_REFERENCE.sub(lambda name: f"<<{labels.get(name[1], name[1])}>>", line)
        entry = _ENTRY.fullmatch(line)
        if entry:
            values[entry["name"]] = (entry["value"] or "")[:MAX_VALUE_LENGTH]
        else:
            lines.append((number, line))
    if comment and comment[0] <= text.rstrip().count("\n"):
        raise UnreadableError(
            f"A comment opens here and never closes. Close it with {comment[1]}.", comment[0]
        )
    return lines


def _value_of(reference: re.Match[str], values: dict[str, str]) -> str:
    name = reference["name"]
    if not reference["counter"]:
        return values.get(name, reference[0])
    last = values.get(name, "")
    if last.isdecimal():
        values[name] = str(int(last[:9]) + 1)
    elif len(last) == 1:
        values[name] = chr(ord(last) + 1)
    else:
        values[name] = reference["start"] or "1"
    if reference["counter"] == "counter2":
        return ""
    return values[name]
