"""References in a cell or line: IDs, ranges, wildcards and test names."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import MAX_ID_LENGTH, WORD, IdRules, family

MAX_RANGE = 10_000

_START = re.compile(r"(?<![\w./\\-])(?<!::)[\w*]|(?<=[/.])(?<![A-Za-z_/\\][/.])[A-Za-z]|(?<=\.\.)[A-Za-z]")
_TEST_NAME = re.compile(
    r"(?P<file>[\w./\\-]{1,300}\.py)(?P<inner>(?:::\w++)++(?:\[[^\]\n]{0,200}\])?)?"
    r"|(?P<name>(?:\w++::)*+test_\w++|(?:\w++::)++test\w++|Test\w++\.test\w++)(?P<id>\[[^\]\n]{0,200}\])?"
)
_SLASH_BETWEEN_TESTS = re.compile(r"\b(test_\w++)/(?=test_\w++(?!\.py|/\w++\.py))")
_WILDCARD = re.compile(rf"(?:{WORD})[-_.]?\*")
_RANGE_MARK = re.compile(r"\s?(?:\.{2,3}|…|[–—~]|--)\s?|\s(?:-|through|thru|to)\s")
_LIST_MARK = re.compile(r"\s?/\s?-?|,\s?-?")
_NUMBER = re.compile(r"(\d{1,9}[a-z]?)(?![\w-]|\.\d|\s[a-z])")
_RANGE_END = re.compile(r"(?:\d{1,9}\.)*(\d{1,18})(?![\w-])")
_NUMBERED = re.compile(r"(.*\D)(\d{1,18})")
_NUMERIC_ID = re.compile(r"(?<![\w.-])\d{1,4}(?:\.\d{1,4}){0,3}(?![\w-]|\.\d)")


@dataclass
class References:
    #: IDs, with ranges written out. A wildcard keeps its `*`.
    ids: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    #: Test files named without a test. A file alone is too vague to count as a link.
    files: list[str] = field(default_factory=list)


def find_references(text: str, rules: IdRules, line: int = 1) -> References:
    found = References()
    text = _SLASH_BETWEEN_TESTS.sub(r"\1 ", " ".join(text.replace("`", " ").split()))
    position = 0
    while start := _START.search(text, position):
        position = start.start()
        window = text[position : position + 600]
        if test := _TEST_NAME.match(window):
            if test["file"] and not test["inner"]:
                found.files.append(test["file"].replace("\\", "/"))
            else:
                found.tests.append(_as_node_id(test))
            position += test.end()
        elif (wildcard := _WILDCARD.match(window)) and _is_wildcard(wildcard[0], rules):
            found.ids.append(wildcard[0])
            position += wildcard.end()
        elif identifier := rules.opening(window):
            found.ids += _hyphen_range(identifier, line) or [identifier]
            position = _continue(text, position + len(identifier), found.ids, rules, line)
        else:
            position += 1
    found.ids = list(dict.fromkeys(found.ids))
    return found


def numeric_ids(text: str) -> list[str]:
    """Kiro's and BMAD's IDs. Ask only where the text is known to list requirements."""
    return _NUMERIC_ID.findall(text)


def _as_node_id(test: re.Match[str]) -> str:
    if test["file"]:
        return test["file"].replace("\\", "/") + test["inner"]
    return test["name"].replace(".", "::") + (test["id"] or "")


def _is_wildcard(word: str, rules: IdRules) -> bool:
    return rules.opening(word[:-1] + "1") is not None or rules.opening(word[:-1] + "-1") is not None


def _continue(text: str, position: int, ids: list[str], rules: IdRules, line: int) -> int:
    """Read what leans on the last ID: `..05`, ` through A-05`, `/06`."""
    while numbered := _NUMBERED.fullmatch(ids[-1]):
        stem, first = numbered.groups()
        if mark := _RANGE_MARK.match(text, position):
            end = mark.end()
            other = rules.opening(text[end : end + MAX_ID_LENGTH + 2])
            short = _RANGE_END.match(text, end)
            if other and other.startswith(stem) and other[len(stem) :].isdigit():
                last, end = other[len(stem) :], end + len(other)
            elif short and (mark[0].strip() not in ("-", "–", "—") or _NUMBER.match(text, end)):
                last, end = short[1], short.end()
            else:
                break
            ids += _members(stem, first, last, line)[1:] or [stem + last]
            position = end
        elif (mark := _LIST_MARK.match(text, position)) and (short := _NUMBER.match(text, mark.end())):
            if len(short[1].rstrip("abcdefghijklmnopqrstuvwxyz")) < len(first):
                break
            ids.append(stem + short[1])
            position = short.end()
        else:
            break
    return position


def _hyphen_range(word: str, line: int) -> list[str]:
    """`A-01-A-05`: one word to the eye of a pattern, but its family comes twice."""
    head, middle, last = word.rpartition("-" + family(word))
    numbered = _NUMBERED.fullmatch(head) if middle else None
    if numbered and (end := (middle[1:] + last).removeprefix(numbered[1])).isdigit():
        return _members(numbered[1], numbered[2], end, line)
    return []


def _members(stem: str, first: str, last: str, line: int) -> list[str]:
    if len(last) > 18 or int(last) - int(first) >= MAX_RANGE:
        message = f"The range {stem}{first}..{last} spans more than {MAX_RANGE:,} IDs. Correct its end."
        raise UnreadableError(message, line)
    return [f"{stem}{number:0{len(first)}}" for number in range(int(first), int(last) + 1)]
