"""Files that `docs/` may merely hold: a manual, a workbook of data, the sources of a web site.

Nobody has called them specs. So one counts only if it plainly defines requirements that nothing else does.
"""

from __future__ import annotations

import re

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import Document, SpecFile

#: In the order of preference: a source before what may have been made from it.
SUFFIXES = (".rst", ".rest", ".adoc", ".asciidoc", ".toml", ".xlsx", ".xlsm", ".docx", ".html", ".htm")

_SPEC_NAME = re.compile(r"(?i)requirement|requisit|anforderung|(?<![a-z])(?:srs|reqs?|prd|frs)(?![a-z])")
_TEMPLATE_NAME = re.compile(r"(?i)template|example|sample|tutorial")
# An office file starts with "PK", and its words are compressed.
_SIGN = re.compile(
    rb"\APK|:id:|item::|oft-sid|[a-z]~[\w.-]+~\d|\b(?:REQ|shall|SHALL|MUST)"
    rb"|\b(?:N?FR|AC|UC|US|SRS?|RN?F|Req)[-_ ]?\d"
)


def is_incidental(name: str) -> bool:
    """Return whether a file of this name is one that needs such proof."""
    return name.lower().endswith(SUFFIXES)


def is_named_for_requirements(name: str) -> bool:
    """Return whether the file's own name calls it a specification."""
    return _SPEC_NAME.search(name.rpartition("/")[2]) is not None


def preference(name: str) -> tuple[bool, int]:
    """Return a key that puts the likeliest source first."""
    return not _SPEC_NAME.search(name), SUFFIXES.index(name[name.rindex(".") :].lower())


def may_hold_requirements(file: SpecFile) -> bool:
    """Return False for a file that is not worth parsing. A large manual would take minutes."""
    if _TEMPLATE_NAME.search(file.name):
        return False
    try:
        return bool(_SPEC_NAME.search(file.name) or _SIGN.search(file.data))
    except UnreadableError:
        return False


def plain_ids(document: Document, file: SpecFile) -> set[str]:
    """Return the active IDs that the ID itself, a "shall" or the file's name shows to be requirements'."""
    is_named = _SPEC_NAME.search(file.name) is not None
    names = set()
    for item in document.definitions:
        demands = "shall" in item.text.casefold() or "MUST" in item.text
        if item.status == "active" and (is_named or demands or file.ids.is_requirement(item.id)):
            names.add(item.id)
    return names
