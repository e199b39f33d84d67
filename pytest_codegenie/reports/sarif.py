"""The findings as SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import json
from urllib.parse import quote

from pytest_codegenie import __version__
from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.reports.common import path_in_repository
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.trace.model import Run, Trace


def render(trace: Trace) -> str:
    proof = {r.key: lines for r in trace.requirements if (lines := evidence_lines(r, trace))}
    findings = trace.findings + [
        Code.HOLLOW.finding("; ".join([f"{r.key} is hollow", *r.reasons, *proof[r.key]]), r.source)
        for r in trace.requirements
        if r.verdict == "hollow" and r.key in proof
    ]
    levels = {finding.code: finding.severity for finding in findings}
    rules = [
        {
            "id": code,
            "shortDescription": {"text": code.replace("-", " ")},
            "defaultConfiguration": {"level": level},
        }
        for code, level in sorted(levels.items())
    ]
    notes = [
        {"level": "warning", "message": _message(f"Partial run: {why}")} for why in trace.run.partial_reasons
    ]
    run = {
        "tool": {"driver": {"name": "pytest-codegenie", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(finding, trace.run) for finding in findings],
        **({"properties": {"proof": proof}} if proof else {}),
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2, ensure_ascii=False) + "\n"


def _result(finding: Finding, run: Run) -> dict[str, object]:
    uri = quote(path_in_repository(run, finding.source.path), errors="replace")
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.source.line}}
    return {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(finding.message),
        "locations": [{"physicalLocation": location}],
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a message as a link."""
    text = printable(text)
    return {"text": text.replace("[", r"\[").replace("]", r"\]") if "](" in text else text}
