"""Tell the words of a comment or docstring that claim an ID from those that only mention it."""

from __future__ import annotations

import re
from collections.abc import Iterator

# Work to do, or code that is commented out.
_NO_CLAIM = re.compile(r"\b(?:TODO|FIXME|XXX)\b|^(?:@|(?:async )?def |class \w+[(:])")
# A sentence or heading about what other tests cover, or none does.
_NOT_HERE = re.compile(
    r"""(?ix)
      (?:\bnot|n't) (?:\ yet)? \ (?:covered|tested|verified|checked)
    | \b (?: elsewhere | untested | (?:out\ of|not\ in)\ scope | see\ also | moved\ to ) \b
    | \b (?:covered|tested|verified|checked) \ (?:by|in) \ \S*test(?:s/|_)
    """
)
# The rest of a clause that says what the test does not cover.
_DENIAL = re.compile(
    r"""(?ix)
    (?: \b(?:not|never|unlike|except|excluding|instead\ of|rather\ than) (?:\ for)? :?\ (?=[^\s\d]*\d)
      | (?:\bnot|n't) (?:\ yet)? \ (?:cover|test|verif|check)\w*
    ) .*
    """
)
# `req1` is more often a variable than an ID.
_VARIABLE = re.compile(r"(?<![\w.~-])[a-z]+\d+(?![\w-])")
_CLAUSE_END = re.compile(r"(?<=[.;])\s")
_UNDERLINE = re.compile(r"[-=~]{3,}")
# A bullet, a capitalised word, or code.
_NEW_START = re.compile(r"[-*•@]|\d+[.)] |[A-Z][a-z]+\b(?!-)|TODO|FIXME|XXX|(?:async )?def |class ")
_FINISHED = re.compile(r"[.:!?)\d=-]$")


def claiming_parts(text: str) -> list[str]:
    """Return the parts of the text in which an ID is a claim of the test."""
    parts = []
    under_denying_heading = False
    previous = ""
    for statement in _statements(text):
        if statement.endswith(":"):
            under_denying_heading = any(each.search(statement) for each in (_NO_CLAIM, _NOT_HERE, _DENIAL))
        elif not statement and not previous.endswith(":"):
            under_denying_heading = False
        previous = statement
        if under_denying_heading or _NO_CLAIM.search(statement):
            continue
        for clause in _CLAUSE_END.split(statement):
            if not _NOT_HERE.search(clause):
                parts.append(_VARIABLE.sub("", _DENIAL.sub("", clause)))
    return parts


def _statements(text: str) -> Iterator[str]:
    """Yield the text's lines, with each that was wrapped joined again. An underlined one ends in a colon."""
    statement = ""
    for written in text.split("\n"):
        line = written.strip().lstrip("#").strip()
        if statement and _UNDERLINE.fullmatch(line):
            statement += ":"
        elif statement and line and not _FINISHED.search(statement) and not _NEW_START.match(line):
            statement += f" {line}"
        else:
            yield statement
            statement = line
    yield statement
