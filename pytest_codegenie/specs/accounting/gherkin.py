"""Find the openings of a feature file: in its names and descriptions, and in tags that may go unread."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_codegenie.specs.accounting import shapes
from pytest_codegenie.specs.accounting.model import TAG_LABEL, Opening
from pytest_codegenie.specs.accounting.openings import find_openings
from pytest_codegenie.specs.accounting.undefined import is_left_out
from pytest_codegenie.specs.feature_files import SUFFIX
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.tags import names_other_thing

_DOC_STRING_MARKS = ('"""', "```")
# Not "should" or "must", which scenarios are full of.
_SHALL = re.compile(r"(?i)\bshall\b")


def feature_openings(text: str, file: SpecFile) -> list[Opening]:
    """Return the openings in order. Comments and the data of steps have none."""
    openings: list[Opening] = []
    prose = [""] * (text.count("\n") + 1)
    tag_lines = []
    for number, line in _lines_outside_doc_strings(text):
        words = line.strip()
        if words.startswith("@"):
            tag_lines.append((number, words))
        elif words and not words.startswith(("#", "|")):
            prose[number - 1] = line
            for tag_line in tag_lines:
                openings += _doubtful_tags(*tag_line, words, file)
            tag_lines = []
    openings += find_openings("\n".join(prose), SUFFIX, file.ids)
    return sorted(openings, key=lambda opening: opening.line)


def _lines_outside_doc_strings(text: str) -> Iterator[tuple[int, str]]:
    closing_mark = ""
    for number, line in enumerate(text.split("\n"), 1):
        words = line.strip()
        if closing_mark:
            if words.startswith(closing_mark):
                closing_mark = ""
        elif words.startswith(_DOC_STRING_MARKS):
            closing_mark = words[:3]
        else:
            yield number, line


def _doubtful_tags(number: int, line: str, heading: str, file: SpecFile) -> Iterator[Opening]:
    """Yield the tags that look like a requirement's, though the reader may pass over them."""
    for tag in line.split("@"):
        for opening in find_openings(f"{tag.strip()}\n{heading}", SUFFIX, file.ids)[:1]:
            name = opening.id
            if opening.line > 1:
                continue
            is_read = tag.split()[0] == name and file.ids.accepts(name) and file.ids.is_requirement(name)
            has_signs = shapes.says_requirement(name) or (
                _SHALL.search(heading) and not names_other_thing(name)
            )
            if is_left_out(name, file) or (has_signs and not is_read):
                yield opening._replace(line=number, label=TAG_LABEL)
