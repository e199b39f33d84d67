"""The requirements as a `needs.json` for sphinx-needs to import."""

from __future__ import annotations

import json
import re
import textwrap

from pytest_codegenie import __version__
from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.reports.matrix_text import attribute_lines
from pytest_codegenie.trace.model import Trace, TracedRequirement

# The file can hold several versions of the needs. This is the name of our only one.
_VERSION = "trace"
_NOT_ALLOWED_IN_AN_ID = re.compile(r"[^\w-]")
_PLAIN_PROSE = re.compile(
    r"""
    [^\W\d_]                    # a letter, and then any number of
    (?: [^\W_]                  # letters and digits,
      | [ ,.;'"()%/?!-]         # punctuation that means nothing to reStructuredText,
      | : (?=[ ])               # and colons before a space
    )*
    """,
    re.VERBOSE,
)


def render(trace: Trace) -> str:
    """Return the file's text, with one need per requirement."""
    ids = _need_ids([requirement.key for requirement in trace.requirements])
    needs = {ids[requirement.key]: _need(requirement, ids, trace) for requirement in trace.requirements}
    version = {
        "creator": {"program": "pytest-codegenie", "version": __version__},
        "needs": needs,
        "needs_amount": len(needs),
    }
    if trace.run.started:
        version["created"] = trace.run.started
    data = {"current_version": _VERSION, "project": "requirements", "versions": {_VERSION: version}}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _need_ids(keys: list[str]) -> dict[str, str]:
    """Return a unique ID for each key.

    Only plain characters stay, since sphinx-needs takes what follows a dot for a part of a need.
    """
    ids = {}
    taken = set(keys)
    for key in keys:
        need_id = _NOT_ALLOWED_IN_AN_ID.sub("_", key)
        while need_id != key and need_id in taken:
            need_id += "_"
        ids[key] = need_id
        taken.add(need_id)
    return ids


def _need(requirement: TracedRequirement, ids: dict[str, str], trace: Trace) -> dict[str, object]:
    tags = []
    if not trace.run.complete:
        tags.append("partial-run")
    if requirement.means:
        tags.append(requirement.means.replace(" ", "-"))
    paragraphs = [requirement.text, *evidence_lines(requirement, trace), *attribute_lines(requirement)]
    content = _as_restructured_text("\n\n".join(paragraphs))
    if requirement.source.place:
        # A search of the repository does not find an ID in a Word or Excel file.
        content += "\n\n" + _as_restructured_text(f"Source: {requirement.source}")
    return {
        "id": ids[requirement.key],
        "type": "req",
        "title": _escape(requirement.title or requirement.key),
        "content": content,
        "status": requirement.verdict,
        "tags": tags,
        "links": [ids[parent] for parent in requirement.parents if parent in ids],
    }


def _as_restructured_text(text: str) -> str:
    """Return plain prose as it is, and any other text as a literal block, so that Sphinx finds no markup."""
    text = _escape(text)
    if not text or _PLAIN_PROSE.fullmatch(text):
        return text
    return "::\n\n" + textwrap.indent(text, "   ")


def _escape(text: str) -> str:
    """Escape control characters, and break up `[[name()]]`, which sphinx-needs would call as a function."""
    return printable(text).replace("[[", "[ [")
