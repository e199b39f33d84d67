"""The directives of MyST, which are code fences with a name in braces."""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.readers.directives import Directive, parse_directive
from pytest_codegenie.specs.rules.leading_id import parse_leading_id

_INFO = re.compile(r"\s*\{(?P<name>[\w:-]+)\}(?P<argument>.*)")
_YAML_OPTION = re.compile(r"(?P<name>[\w-]+):\s*(?P<value>.*)")
_DECLARES_ITEM = re.compile(r"(?m)^\s*(?::id:|\.\. item::|[`~:]{3,}\{item\})")
_LINE_MARKUP = re.compile(r"(?m)^(?:[#>*+ \t-]|\d{1,3}\.)*+|\*\*")


def directive_in_fence(info: str, content: str, line: int) -> Directive | None:
    """Return the directive that a fence is, or None if it is code."""
    found = _INFO.fullmatch(info)
    if not found:
        return None
    lines = [text.rstrip() for text in content.split("\n")]
    # Options may also be YAML between two lines of dashes.
    if lines[0] == "---" and "---" in lines[1:]:
        end = lines.index("---", 1)
        options = [_YAML_OPTION.fullmatch(text) for text in lines[1:end]]
        directive = parse_directive(found["name"], line, found["argument"], ["", *lines[end + 1 :]])
        directive.options = {option["name"]: option["value"].strip("[]\"'") for option in options if option}
        directive.body_line += end
        return directive
    return parse_directive(found["name"], line, found["argument"], lines)


def shows_definition(directive: Directive, id_rules: IdRules) -> bool:
    """Return whether a directive such as `{note}` has a requirement in its text."""
    if not directive.holds_prose:
        return False
    if _DECLARES_ITEM.search(directive.body):
        return True
    for line in _LINE_MARKUP.sub("", directive.body).split("\n"):
        leading = parse_leading_id(line, id_rules)
        if leading and leading.reads_as_definition and id_rules.is_requirement(leading.id):
            return True
    return False
