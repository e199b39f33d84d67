"""Find what a cell or line refers to: IDs, ranges, wildcards and test names."""

from __future__ import annotations

import re
import string
from dataclasses import dataclass, field

from pytest_codegenie.specs.ids import MAX_ID_LENGTH, WORD, IdRules, family, is_case_id
from pytest_codegenie.specs.ranges import expand_range

_REFERENCE_START = re.compile(
    r"""
      (?<![\w./\\-]) (?<!::) [\w*]                # the start of a word
    | (?<=[/.]) (?<![A-Za-z_/\\][/.]) [A-Za-z]    # after the slash of `A-1/A-2`, but not inside a path
    | (?<=\.\.) [A-Za-z]                          # after the dots of a range
    """,
    re.VERBOSE,
)
_TEST_NAME = re.compile(
    # `tests/test_a.py` or `tests/test_a.py::test_one[x]`
    r"(?P<file>[\w./\\-]{1,300}\.py)(?P<inner>(?:::\w++)++(?:\[[^\]\n]{0,200}\])?)?"
    # `test_one`, `TestA::testOne` or `TestA.testOne`
    r"|(?P<name>(?:\w++::)*+test_\w++|(?:\w++::)++test\w++|Test\w++\.test\w++)"
    r"(?P<parameters>\[[^\]\n]{0,200}\])?"
)
# `test_one/test_two`, which is not a path.
_SLASH_BETWEEN_TESTS = re.compile(r"\b(test_\w++)/(?=test_\w++(?!\.py|/\w++\.py))")
_WILDCARD = re.compile(rf"(?:{WORD})[-_.]?\*")
_RANGE_MARK = re.compile(r"\s?(?:\.{2,3}|…|[–—~]|--)\s?|\s(?:-|through|thru|to)\s")
_LIST_MARK = re.compile(r"\s?/\s?-?|,\s?-?")
# A number on its own. One that a word follows counts something, as in "3 variants".
_LONE_NUMBER = re.compile(r"(\d{1,9}[a-z]?)(?![\w-]|\.\d|\s[a-z])")
# The `05` of `A-01..05`, or the `1.5` of `A-1.1..1.5`.
_SHORT_RANGE_END = re.compile(r"(?:\d{1,9}\.)*(\d{1,18})(?![\w-])")
_STEM_AND_NUMBER = re.compile(r"(.*\D)(\d{1,18})")
_NUMERIC_ID = re.compile(r"(?<![\w.-])\d{1,4}(?:\.\d{1,4}){0,3}(?![\w-]|\.\d)")
_ONLY_NUMBERS = re.compile(r"[\d.,;\s]+")
# What may stand between the names in a list of tests.
_FILLER = re.compile(r"(?i)\b(?:and|see|by|in|via|through|covered|verified|tested)\b|[\W\d_]")


@dataclass
class References:
    """Everything that a piece of text refers to."""

    #: IDs, with ranges written out. A wildcard keeps its `*`.
    ids: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    #: Test files named without a test. A file alone is too vague to count as a link.
    files: list[str] = field(default_factory=list)


def find_references(text: str, id_rules: IdRules, line: int | None = 1) -> References:
    """Return the IDs, tests and test files that the text names.

    `line` is for an error message. A caller that only looks at what kind of text it is gives None, and gets
    just the ends of each range.
    """
    found = References()
    text = " ".join(text.replace("`", " ").split())
    text = _SLASH_BETWEEN_TESTS.sub(r"\1 ", text)
    start = _REFERENCE_START.search(text)
    while start:
        end = _read_reference(text, start.start(), found, id_rules, line)
        start = _REFERENCE_START.search(text, end)
    found.ids = list(dict.fromkeys(found.ids))
    return found


def numeric_ids(text: str) -> list[str]:
    """Return the IDs such as `1.2` that Kiro and BMAD use.

    Any number looks like one, so call this only where the text is known to list requirements.
    """
    return _NUMERIC_ID.findall(text)


def listed_requirements(text: str, id_rules: IdRules, line: int) -> list[str]:
    """Return the IDs in a cell or line that is known to list requirements."""
    if _ONLY_NUMBERS.fullmatch(text):
        return numeric_ids(text)
    return find_references(text, id_rules, line).ids


def names_only_tests(text: str, id_rules: IdRules) -> bool:
    """Return whether the text is a list of tests, test files or cases, and says nothing else."""
    if len(text) > 2000 or not ("test" in text.lower() or "TC" in text):
        return False
    found = find_references(text, id_rules, line=None)
    names = [*found.files, *found.tests, *filter(is_case_id, found.ids)]
    if not names:
        return False
    parts = set("::".join(names).split("::"))
    # The longest goes first, since a shorter name may be a part of it.
    for part in sorted(parts, key=len, reverse=True):
        text = text.replace(part, " ")
    return not _FILLER.sub("", text)


def _read_reference(text: str, position: int, found: References, id_rules: IdRules, line: int | None) -> int:
    """Add the reference at `position`, if there is one, to `found`. Return where to look next."""
    window = text[position : position + 600]
    test = _TEST_NAME.match(window)
    if test:
        _add_test(test, found)
        return position + test.end()
    wildcard = _WILDCARD.match(window)
    if wildcard and _is_wildcard_id(wildcard[0], id_rules):
        found.ids.append(wildcard[0])
        return position + wildcard.end()
    identifier = id_rules.opening(window)
    if identifier:
        found.ids += _expand_hyphen_range(identifier, id_rules, line) or [identifier]
        return _read_shorthands(text, position + len(identifier), found.ids, id_rules, line)
    return position + 1


def _add_test(test: re.Match[str], found: References) -> None:
    """Add a test file, or a test written the way that a node ID is."""
    if not test["file"]:
        found.tests.append(test["name"].replace(".", "::") + (test["parameters"] or ""))
        return
    path = test["file"].replace("\\", "/")
    if test["inner"]:
        found.tests.append(path + test["inner"])
    else:
        found.files.append(path)


def _is_wildcard_id(word: str, id_rules: IdRules) -> bool:
    """Return whether the word would be an ID with a number in place of its `*`."""
    stem = word[:-1]
    return id_rules.opening(stem + "1") is not None or id_rules.opening(stem + "-1") is not None


def _read_shorthands(text: str, position: int, ids: list[str], id_rules: IdRules, line: int | None) -> int:
    """Add the IDs that build on the last one: `..05`, ` through A-05` or `/06`. Return where they end."""
    while True:
        numbered = _STEM_AND_NUMBER.fullmatch(ids[-1])
        if not numbered:
            return position
        stem, first = numbered.groups()
        range_mark = _RANGE_MARK.match(text, position)
        if range_mark:
            range_end = _range_end(text, range_mark, stem, id_rules)
            if range_end is None:
                return position
            last, position = range_end
            ids += _expand_range(stem, first, last, id_rules, line)[1:] or [stem + last]
            continue
        list_mark = _LIST_MARK.match(text, position)
        number = list_mark and _LONE_NUMBER.match(text, list_mark.end())
        if not number or len(number[1].rstrip(string.ascii_lowercase)) < len(first):
            return position
        ids.append(stem + number[1])
        position = number.end()


def _range_end(text: str, mark: re.Match[str], stem: str, id_rules: IdRules) -> tuple[str, int] | None:
    """Return the last number of a range and the position after it, or None if the mark starts no range."""
    start = mark.end()
    whole_id = id_rules.opening(text[start : start + MAX_ID_LENGTH + 2])
    if whole_id and whole_id.startswith(stem) and whole_id[len(stem) :].isdigit():
        return whole_id[len(stem) :], start + len(whole_id)
    short_end = _SHORT_RANGE_END.match(text, start)
    if not short_end:
        return None
    # A dash may also start a remark: "TEST-A-01 — 3 variants".
    if mark[0].strip() in ("-", "–", "—") and not _LONE_NUMBER.match(text, start):
        return None
    return short_end[1], short_end.end()


def _expand_hyphen_range(word: str, id_rules: IdRules, line: int | None) -> list[str]:
    """Return the IDs of a range such as `A-01-A-05`, which looks like one ID but has its family twice."""
    first_id, second_family, ending = word.rpartition("-" + family(word))
    numbered = _STEM_AND_NUMBER.fullmatch(first_id)
    if not numbered:
        return []
    stem, first = numbered.groups()
    last = (second_family[1:] + ending).removeprefix(stem)
    if not last.isdigit():
        return []
    return _expand_range(stem, first, last, id_rules, line)


def _expand_range(stem: str, first: str, last: str, id_rules: IdRules, line: int | None) -> list[str]:
    if line is None:
        return [stem + first, stem + last]
    return expand_range(stem, first, last, line, id_rules.ranges)
