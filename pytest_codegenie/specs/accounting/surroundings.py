"""What the titles above an ID, and the name of its file, say about it."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from pytest_codegenie.specs.readers.tools.item_kinds import is_no_requirement
from pytest_codegenie.specs.rules import vocabulary
from pytest_codegenie.specs.rules.status import status_of_section

#: - requirements: requirements are listed here.
#: - matrix: requirements are mapped to their tests or their progress.
#: - pointers: things that are defined elsewhere are named here.
#: - other-items: risks, tasks, decisions and the like are listed here.
Context = Literal["requirements", "matrix", "pointers", "other-items", "examples", "unknown"]

# These are narrow, since "Email templates" and "Linked accounts" are features.
_EXAMPLES = re.compile(
    r"(?:.* )?(?:examples?|e\.g)|(?:example|sample) (?:requirements?|specs?|output)|template"
    r"|code-block.*|code::.*"
)
_POINTERS = re.compile(
    r"(?:see|cf|covers|verifies|validates|refs?|traces?|refines|sources?|(?:verified|tested|superseded) by"
    r"|parents?|related|upstream|linked|depends)(?: (?:to|on|also|ids?|reqs?|requirements?))*"
)
_DIRECTIVE = re.compile(r"(?P<name>[\w -]+)::")
_PLAN_NAME = re.compile(r"(?i)tasks?|todo|task[-_]list|(?:implementation[-_])?plan|change(?:log|s)|history")
_LOG_TITLE = re.compile(
    r".*\b(?:(?:hazard|risk|decision|issue|threat) (?:log|register|model|records?)|code review)"
    r"|.*\b(?:review|verification|validation|analysis) report"
    r"|adrs?\b.*|(?:tasks|implementation plan)\b.*"
)


def context_of(titles: tuple[str, ...], path: str, is_plan: bool) -> Context:
    """Return what the nearest title that says anything says, or else what the file's name does."""
    contexts = [_context_of_title(title) for title in titles]
    # "Requirements" under "Related" or "Example" is still no list of them. The outermost title
    # may be the name of the feature, so it overrules nothing.
    for context in contexts[:-1]:
        if context in ("matrix", "pointers", "examples"):
            return context
    if is_plan or _PLAN_NAME.fullmatch(PurePosixPath(path).stem):
        return "pointers"
    if len(contexts) > 1 and contexts[-1] == "examples":
        contexts.pop()
    return next((context for context in contexts if context != "unknown"), "unknown")


@lru_cache(maxsize=1024)
def _context_of_title(title: str) -> Context:
    if _EXAMPLES.fullmatch(title):
        return "examples"
    for pattern in (vocabulary.MENTIONS, vocabulary.NON_COVERAGE, vocabulary.DOCUMENT_CONTROL, _POINTERS):
        if pattern.fullmatch(title):
            return "pointers"
    if vocabulary.OTHER_THINGS.fullmatch(title.removesuffix(" id")) or _LOG_TITLE.fullmatch(title):
        return "other-items"
    directive = _DIRECTIVE.match(title)
    if directive and is_no_requirement(directive["name"]):
        return "other-items"
    # Lists of what is out of scope hold tickets and ideas.
    if status_of_section(title) != "active" or status_of_section(f"{title})") != "active":
        return "other-items"
    if vocabulary.MATRIX.fullmatch(title):
        return "matrix"
    if vocabulary.REQUIREMENT_WORD.search(title):
        return "requirements"
    return "unknown"
