"""A `needs.json` for sphinx-needs to import."""

from __future__ import annotations

import json
import re
import textwrap

from pytest_codegenie import __version__
from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.trace.model import Trace, TracedRequirement

_VERSION = "trace"
_PLAIN_PROSE = re.compile(r"[^\W\d_](?:[^\W_]|[ ,.;'\"()%/?!-]|:(?= ))*")


def render(trace: Trace) -> str:
    ids = _need_ids([requirement.key for requirement in trace.requirements])
    needs = {ids[r.key]: _need(r, ids, trace) for r in trace.requirements}
    version = {
        "creator": {"program": "pytest-codegenie", "version": __version__},
        "needs": needs,
        "needs_amount": len(needs),
    }
    data = {"current_version": _VERSION, "project": "requirements", "versions": {_VERSION: version}}
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def _need_ids(keys: list[str]) -> dict[str, str]:
    """sphinx-needs takes what follows a dot for a part of a need, so only plain characters stay."""
    ids, taken = {}, set(keys)
    for key in keys:
        plain = re.sub(r"[^\w-]", "_", key)
        while plain != key and plain in taken:
            plain += "_"
        ids[key] = plain
        taken.add(plain)
    return ids


def _need(requirement: TracedRequirement, ids: dict[str, str], trace: Trace) -> dict[str, object]:
    return {
        "id": ids[requirement.key],
        "type": "req",
        "title": _inert(requirement.title or requirement.key),
        "content": _content("\n\n".join([requirement.text, *evidence_lines(requirement, trace)])),
        "status": requirement.verdict,
        "tags": [] if trace.run.complete else ["partial-run"],
        "links": [ids[parent] for parent in requirement.parents if parent in ids],
    }


def _content(text: str) -> str:
    """Sphinx reads it as reStructuredText, so anything but plain prose goes into a literal block."""
    text = _inert(text)
    return text if not text or _PLAIN_PROSE.fullmatch(text) else f"::\n\n{textwrap.indent(text, '   ')}"


def _inert(text: str) -> str:
    """sphinx-needs would call `[[name()]]` as a function."""
    return printable(text).replace("[[", "[ [")
