"""Parse reStructuredText with docutils, in such a way that no directive can run.

Each directive is first turned into a comment of the same width. The reader takes it apart from there.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from pytest_codegenie.errors import UnreadableError

MAX_LINE_LENGTH = 100_000

# A noncharacter, in place of a directive's second colon.
_COLON = "\ufdd8"
# The same, in place of the first bar of `.. |name| replace:: text`.
_BAR = "\ufdd9"
_DIRECTIVE_START = re.compile(r"(\.\. ++[\w.:+-]{1,100}? ?:):(?=[\s|]|$)")
_SUBSTITUTION_START = re.compile(r"(\.\. ++)\|")
_DIRECTIVE = re.compile(rf"(?P<name>[\w.:+-]+?) ?:{_COLON}(?P<argument>.*)")
_SUBSTITUTION = re.compile(rf"{_BAR}([^|\n]++)\| ++replace:: ++(.*)")
# docutils would count these as line ends.
_OTHER_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")


def without_directives(text: str) -> str:
    """Return the text with each directive and substitution turned into a comment."""
    text = _OTHER_LINE_ENDS.sub(" ", text).expandtabs(8)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise UnreadableError(f"This line has over {MAX_LINE_LENGTH:,} characters. Break it.", number)
    return _SUBSTITUTION_START.sub(rf"\1{_BAR}", _DIRECTIVE_START.sub(rf"\1{_COLON}", text))


def as_written(text: str) -> str:
    """Undo `without_directives`, for a text that only shows a directive."""
    return text.replace(_COLON, ":").replace(_BAR, "|")


def directive_start(comment: str) -> re.Match[str] | None:
    """Return the `name` and `argument` of a comment that was a directive."""
    return _DIRECTIVE.match(comment)


def substitutions_in(text: str) -> dict[str, str]:
    """Return the text that each `replace` substitution stands for."""
    return dict(_SUBSTITUTION.findall(text))


def parse(text: str) -> nodes.document:
    """Return the tree of a text that `without_directives` gave, or of a part of one."""
    document = utils.new_document("", _settings())
    try:
        Parser().parse(text, document)
    except RecursionError as error:
        raise UnreadableError("It nests too deeply. Flatten it.") from error
    return document


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = False
    settings.raw_enabled = False
    settings.line_length_limit = MAX_LINE_LENGTH
    # Above the gravest level: Sphinx's own roles are faults to docutils.
    settings.report_level = 5
    settings.halt_level = 5
    return settings
